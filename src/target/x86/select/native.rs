//! The `llvm.x86` intrinsics, each as the row that its entry names.

use super::float::unordered_test;
use super::*;
use crate::target::x86::intrinsics::{ENTRIES, Text, Usage};

impl Select<'_, '_> {
    /// The arguments of `node`. If `ends_in_immediate`, so does the instruction.
    fn sources(&self, args: &[Value], ends_in_immediate: bool) -> SmallVec<[Source; 4]> {
        let mut sources: SmallVec<[Source; 4]> = args.iter().map(|&arg| arg.into()).collect();
        if let (true, Some(&last)) = (ends_in_immediate, args.last()) {
            sources[args.len() - 1] = Source::Immediate(self.constant_byte(last).into());
        }
        sources
    }

    fn constant_byte(&self, value: Value) -> u8 {
        self.func.as_int(value).expect("the legaliser checks immediates") as u8
    }

    fn memory_at(&mut self, address: Value) -> Source {
        Source::Memory(self.address(address, 0))
    }

    pub(super) fn native(&mut self, node: Value, index: u16) {
        let (entry, args) = (&ENTRIES[usize::from(index)], self.func.args(node));
        let (row, result) = ((entry.opcode, entry.size), VReg::from(node));
        match entry.usage {
            Usage::Value | Usage::Second => {
                let mut sources = self.sources(args, entry.ends_in_immediate());
                // From memory, it reads one float and not the lane that its immediate names.
                if entry.opcode == Opcode::Insertps {
                    sources[1] = Source::Register(self.register(args[1]));
                }
                self.simd(row, result, &sources);
            }
            Usage::Swapped => self.simd(row, result, &[args[1].into(), args[0].into()]),
            Usage::Twice => {
                let source = Source::Register(self.register(args[0]));
                self.simd(row, result, &[source, source]);
            }
            Usage::Load => {
                let (mut sources, memory) = (self.sources(&args[1..], false), self.memory_at(args[0]));
                sources.push(memory);
                self.simd(row, result, &sources);
            }
            Usage::Store if entry.opcode.row().variants.is_empty() => {
                let memory = Input::Memory(self.address(args[0], 0));
                self.plain(entry.opcode, entry.size, &[], &[memory]);
            }
            Usage::Store => {
                let mut sources = self.sources(args, false);
                sources[0] = self.memory_at(args[0]);
                self.emit_variant(row, None, &sources, &[]);
            }
            Usage::StoreBytes => {
                let address = Operand::read(self.register(args[2])).within(DI);
                self.emit_variant(row, None, &self.sources(&args[..2], false), &[address]);
            }
            Usage::Fixed(inputs, outputs) => {
                let mut operands: Vec<Operand> =
                    outputs.iter().enumerate().map(|(at, &reg)| Operand::write(node.result(at)).within(reg)).collect();
                operands
                    .extend(args.iter().zip(inputs).map(|(&arg, &reg)| Operand::read(self.register(arg)).within(reg)));
                self.plain(entry.opcode, Size::Bare, &operands, &[]);
            }
            Usage::Zeroing(vex) => {
                let (args, memory) = ([Arg::None; 4], Memory::at(Anchor::Zero, 0));
                let plain = Plain { opcode: entry.opcode, size: Size::Bare, args, vex, immediate: 0, memory };
                self.cx.emit(Instruction::Plain(plain), &[]).clobbers = self.x86.classes()[1];
            }
            Usage::Gather => self.gather_lanes(node, row),
            Usage::Text { .. } => _ = self.native_test(node, index),
            Usage::Carry => self.with_carry(node, entry.opcode),
            Usage::Random => {
                let (size, succeeded) = (entry.size, node.result(1).into());
                self.plain(entry.opcode, Size::Bare, &[Operand::write(node)], &[Input::Leading(0, size)]);
                self.set(succeeded, Cond::B);
            }
            Usage::Shift(_) | Usage::Test(_) | Usage::Compare(_) => unreachable!("this is another kind of node"),
        }
    }

    /// Emits an intrinsic that sets the flags, and returns what then holds if it gives a condition that does.
    pub(super) fn native_test(&mut self, node: Value, index: u16) -> Cond {
        let (entry, args) = (&ENTRIES[usize::from(index)], self.func.args(node));
        let (mut sources, mut implicit) = (self.sources(args, entry.ends_in_immediate()), Vec::new());
        let cond = match entry.usage {
            Usage::Test(cond) => cond,
            Usage::Compare(predicate) => {
                let (swap, cond) = unordered_test(predicate);
                sources.rotate_left(swap.into());
                cond
            }
            Usage::Text { has_lengths, gives } => {
                let (output, cond) = match gives {
                    Text::Index => (Operand::write(node).within(CX), Cond::B),
                    Text::Mask => (Operand::write(node).within(xmm(0)), Cond::B),
                    Text::Flag(cond) => (Operand::write(self.cx.temp(Ty::I32)).within(CX), cond),
                };
                implicit.push(output);
                if has_lengths {
                    implicit
                        .extend([(1, AX), (3, DX)].map(|(at, reg)| Operand::read(self.register(args[at])).within(reg)));
                    sources = [0, 2, 4].into_iter().map(|at| sources[at]).collect();
                }
                cond
            }
            _ => unreachable!("only a test gives a condition"),
        };
        self.emit_variant((entry.opcode, entry.size), None, &sources, &implicit);
        cond
    }

    /// The instruction overwrites its mask, and its three vectors must be in three registers.
    fn gather_lanes(&mut self, node: Value, (opcode, size): (Opcode, Size)) {
        let &[kept, base, indices, mask, scale] = self.func.args(node) else {
            unreachable!("a gather has five arguments")
        };
        let vex = if self.ty(indices).is_wide() { Vex::Ymm } else { self.vex_for(self.ty(node)) };
        let scratch = self.cx.temp(self.ty(mask));
        let mut operands = vec![Operand::new(Role::EarlyDef, node), Operand::new(Role::EarlyDef, scratch)];
        operands.extend([kept, mask, base, indices].map(|value| Operand::read(self.register(value))));
        self.cx.emit(Instruction::Gather(opcode, size, vex, self.constant_byte(scale)), &operands);
    }

    /// Arguments: the carry and two numbers. Results: the carry and the sum or the difference.
    fn with_carry(&mut self, node: Value, opcode: Opcode) {
        let &[carry, left, right] = self.func.args(node) else { unreachable!("a carry goes with two numbers") };
        let (size, sum) = (self.size(left), node.result(1).into());
        let (left, right) = if opcode == Opcode::Adc { self.memory_last((left, right), size) } else { (left, right) };
        let (left, right) = (self.register(left), self.any(right, size));
        if self.func.as_int(carry) == Some(0) {
            self.update(if opcode == Opcode::Adc { Opcode::Add } else { Opcode::Sub }, size, sum, left, right);
        } else {
            let carry = Operand::read(self.register(carry));
            self.cx.emit(Instruction::LoadCarry, &[carry]);
            self.update(opcode, size, sum, left, right);
        }
        match self.cx.use_count(node) {
            0 => {}
            1 => _ = self.cx.emit(Instruction::SaveCarry, &[Operand::write(node).within(self.sized(Size::Byte))]),
            _ => self.set(node.into(), Cond::B),
        }
    }
}
