//! Replacing instructions by values without use lists: note each replacement, then rewrite all operands once.

use crate::ir::{Constant, Function, Inst, Type, Value};

/// The value that stands for each replaced instruction.
#[derive(Default)]
pub struct Aliases {
    targets: Vec<Option<Value>>,
}

impl Aliases {
    /// Removes `inst`, whose uses become uses of `value`. That must not lead back to `inst`.
    pub fn replace(&mut self, function: &mut Function, inst: Inst, value: Value) {
        self.targets.resize(function.insts.len(), None);
        self.targets[inst.as_u32() as usize] = Some(value);
        function.remove(inst);
    }

    /// Removes `inst`, which only dead code and debug records still mention.
    pub fn discard(&mut self, function: &mut Function, inst: Inst) {
        if function[inst].ty == Type::VOID {
            return function.remove(inst);
        }
        let filler = if function[inst].ty == Type::TOKEN { Constant::Zero } else { Constant::Poison };
        let filler = function.constants.intern(function[inst].ty, filler);
        self.replace(function, inst, filler.into());
    }

    #[inline]
    fn slot(&mut self, value: Value) -> Option<&mut Value> {
        self.targets.get_mut(value.as_inst()?.as_u32() as usize)?.as_mut()
    }

    /// The value that stands for `value` now.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.slot(last) {
            last = *next;
        }
        let mut step = value;
        while let Some(next) = self.slot(step) {
            step = std::mem::replace(next, last);
        }
        last
    }

    /// Brings the operands of `inst` up to date.
    #[inline]
    pub fn update(&mut self, function: &mut Function, inst: Inst) {
        function.operands_mut(inst).iter_mut().for_each(|operand| *operand = self.resolve(*operand));
    }

    /// Brings every operand up to date.
    pub fn apply(mut self, function: &mut Function) {
        if self.targets.is_empty() {
            return;
        }
        for inst in function.insts.keys() {
            if function.block_of(inst).is_some() {
                self.update(function, inst);
            }
        }
    }
}
