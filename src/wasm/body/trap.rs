//! Traps. Each function has one block at its end for each reason, which all its checks share.

use super::*;

keywords! {
    /// Why execution stops, in the words of the specification's tests.
    Trap {
        Unreachable = "unreachable",
        DivideByZero = "integer divide by zero",
        Overflow = "integer overflow",
        InvalidConversion = "invalid conversion to integer",
        MemoryBounds = "out of bounds memory access",
        TableBounds = "out of bounds table access",
        UndefinedElement = "undefined element",
        UninitializedElement = "uninitialized element",
        TypeMismatch = "indirect call type mismatch",
        StackExhausted = "call stack exhausted",
    }
}

impl Trap {
    /// The name of its blocks and of its text.
    pub fn label(self) -> String {
        format!("trap.{}", self.name().replace(' ', "_"))
    }
}

impl Translator<'_> {
    fn trap_block(&mut self, trap: Trap) -> Block {
        *self.trap_blocks[trap as usize].get_or_insert_with(|| self.ir.create_block(&trap.label()))
    }

    pub(super) fn trap_if(&mut self, condition: Value, trap: Trap) {
        let (trap, next) = (self.trap_block(trap), self.ir.create_block(""));
        self.ir.cond_br(condition, trap, next);
        self.ir.enter(next);
    }

    pub(super) fn trap_if_compare(&mut self, predicate: IntPredicate, left: Value, right: Value, trap: Trap) {
        let condition = self.ir.icmp(predicate, left, right);
        self.trap_if(condition, trap);
    }

    pub(super) fn unreachable(&mut self) {
        let trap = self.trap_block(Trap::Unreachable);
        self.ir.br(trap);
        self.skipped = Some(0);
    }

    /// Traps if this frame is past the limit. The runtime leaves room beyond it, and traps too if a frame outgrows that.
    pub(super) fn check_stack(&mut self) {
        let frame = self.ir.alloca(Type::I8);
        self.ir.set_name(frame, "frame");
        let address = self.ir.global(self.skeleton.traps.stack_limit);
        let limit = self.ir.load(Type::PTR, address, None);
        self.trap_if_compare(IntPredicate::Ult, frame, limit, Trap::StackExhausted);
    }

    pub(super) fn append_trap_blocks(&mut self) {
        let traps = &self.skeleton.traps;
        for (block, &reason) in self.trap_blocks.into_iter().zip(&traps.reasons) {
            let Some(block) = block else { continue };
            self.ir.enter(block);
            let reason = self.ir.global(reason);
            self.ir.call(traps.handler, &[reason]);
            self.ir.unreachable();
        }
    }
}
