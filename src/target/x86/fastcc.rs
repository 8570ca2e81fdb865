//! `fastcc` calls between 32-bit functions with and without SSE2.
//!
//! Only a function with SSE2 takes its floats in `xmm` registers, so the two ends of such a call disagree. LLVM's
//! optimiser makes these calls from ordinary C, and llc miscompiles them. irc gives the callee the C convention.

use std::collections::BTreeSet;

use super::X86;
use crate::codegen::Subtargets;
use crate::codegen::lir::Ty;
use crate::diagnostic::Diagnostic;
use crate::ir::{CallingConv, Function, GlobalId, Module, TailKind, Type};
use crate::machine::globals::is_external;

/// The callees of `function` that need the C convention. Those in `changed` already have it.
pub fn mismatched_callees(
    subtargets: &Subtargets<X86>,
    module: &Module,
    function: &Function,
    changed: &BTreeSet<GlobalId>,
) -> Result<Vec<GlobalId>, Diagnostic> {
    let (common, mut callees) = (&subtargets.common.machine, Vec::new());
    if common.word == Ty::I64 || common.features().has_sse2() {
        return Ok(callees);
    }
    let has_sse2 = |id: GlobalId| subtargets.of(module, id).machine.features().has_sse2();
    for inst in function.all_insts() {
        let Some(site) = function[inst].op.call().map(|call| &function.calls[call]) else { continue };
        let mut types = function.call_args(inst).iter().map(|&arg| function.type_of(arg)).chain([function[inst].ty]);
        if site.conv != CallingConv::FAST || !types.any(|ty| module.types.contains(ty, &Type::is_float)) {
            continue;
        }
        let refuse = |what: &str| {
            Err(Diagnostic::error(function[inst].span, format!("cannot compile {what}"))
                .note("`fastcc` passes floats in different places with and without SSE2; the C convention does not"))
        };
        let Some(callee) = function.callee(inst).filter(|&id| module.global(id).signature().is_some()) else {
            if changed.is_empty() {
                continue;
            }
            return refuse("an indirect `fastcc` call with floats, beside one between functions with and without SSE2");
        };
        if site.tail == Some(TailKind::MustTail) && changed.contains(&callee) != changed.contains(&function.id) {
            return refuse("a `musttail` call with floats among `fastcc` functions with and without SSE2");
        }
        let global = module.global(callee);
        if !is_external(global) && has_sse2(callee) != has_sse2(function.id) {
            if !global.linkage.is_local() {
                return refuse("a call of an exported `fastcc` function with floats, where only one end has SSE2");
            }
            callees.push(callee);
        }
    }
    Ok(callees)
}
