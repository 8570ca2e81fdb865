//! i686 or x86-64, as one function may use it.

use super::abi::SystemV;
use super::features::Features;
use super::real::Address;
use super::registers::*;
use crate::codegen::lir::{Func, Ty};
use crate::codegen::{Reg, RegSet};
use crate::ir::Align;

#[derive(Clone, Copy)]
pub struct X86 {
    pub(super) word: Ty,
    pub(super) pic: bool,
    pub(super) abi: SystemV,
    pub(super) stack_align: Align,
    pub(super) call_align: Align,
    /// Where in a segment the stack protector's secret is; `None` if it is an ordinary variable.
    pub(super) guard: Option<Address>,
    /// The large code model: code and constants may be any distance away.
    pub(super) is_large: bool,
    /// Whether the target of an indirect jump or call must be an `endbr`.
    pub(super) tracks_branches: bool,
    pub(super) has_shadow_stack: bool,
    /// Whether the function's entry is such a target.
    pub(super) marks_entry: bool,
    pub(super) calls_fentry: bool,
    /// Whether an interrupt handler returns with `uiret`.
    pub(super) has_user_interrupts: bool,
    pub(super) intel_syntax: bool,
}

impl X86 {
    pub(super) fn features(&self) -> Features {
        self.abi.features
    }

    pub(super) fn is_64_bit(&self) -> bool {
        self.word == Ty::I64
    }

    /// The integer registers but the stack pointer, and the `xmm` ones.
    pub(super) fn classes(&self) -> [RegSet; 2] {
        let last = if self.is_64_bit() { 15 } else { 7 };
        [RegSet::span(AX, Reg(last)) - SP, RegSet::span(xmm(0), xmm(last))]
    }

    pub(super) fn callee_saved(&self) -> RegSet {
        RegSet::of(&[BX, BP]) | if self.is_64_bit() { RegSet::span(Reg(12), Reg(15)) } else { RegSet::of(&[SI, DI]) }
    }

    /// The registers that `func` must return intact.
    pub(super) fn kept_by(&self, func: &Func) -> RegSet {
        (self.callee_saved() - func.saving.spoils) | func.preserved
    }

    pub(super) fn caller_saved(&self) -> RegSet {
        let [integers, vectors] = self.classes();
        (integers | vectors) - self.callee_saved()
    }
}
