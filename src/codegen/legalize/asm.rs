//! Calls to inline assembly.

use super::*;
use crate::ir::InlineAsm;

impl Legalizer<'_> {
    pub(super) fn inline_asm(&mut self, inst: Inst, _: &InlineAsm) -> Val {
        self.refuse_value("inline assembly", self.function[inst].ty)
    }
}
