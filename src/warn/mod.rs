//! Warnings of verified IR that is legal, and almost surely not what was meant.
//!
//! They are about the input as its author wrote it, so they run once, before any pass. Each must stay silent on what
//! clang and rustc make of a right program. Those that need the text, such as `i8 300`, are the reader's.

mod formats;
mod library;

use cranelift_entity::SecondaryMap;
use hashbrown::HashSet;

use crate::analysis::{Dominators, Graph, Loops};
use crate::diagnostic::{Diagnostic, Warning};
use crate::ir::*;
use crate::text::{limits, type_text};

/// What the checks of one module share.
pub struct Warner<'m> {
    module: &'m Module,
    widths: CWidths,
    /// The C functions that the module declares.
    library: SecondaryMap<GlobalId, Option<(&'static str, Prototype)>>,
}

impl<'m> Warner<'m> {
    /// `assumed_pointer_bits` is for a module that names no target.
    pub fn new(module: &'m Module, assumed_pointer_bits: Option<u32>) -> Warner<'m> {
        let widths = module.c_widths(assumed_pointer_bits);
        let mut library = SecondaryMap::new();
        // Where pointers have another width, so has `int`.
        for (name, prototype) in Prototype::all().filter(|_| matches!(widths.pointer, None | Some(32 | 64))) {
            let is_declared = |&id: &GlobalId| module.global(id).signature().is_some_and(|own| !own.defined);
            if let Some(id) = module.find_named(name.as_bytes()).filter(is_declared) {
                library[id] = Some((name, prototype));
            }
        }
        Warner { module, widths, library }
    }

    /// The warnings outside function bodies, in text order.
    pub fn skeleton(&self) -> Vec<Diagnostic> {
        let declared = self.library.iter().filter_map(|(id, known)| Some((id, (*known)?)));
        let mut found: Vec<_> = declared.filter_map(|(id, (name, own))| self.declaration(id, name, own)).collect();
        found.sort_by_key(|warning| warning.span().map(|span| span.start));
        found
    }

    pub fn body(&self, function: &Function) -> Vec<Diagnostic> {
        let (mut found, mut late_slots) = (Vec::new(), Vec::new());
        for (inst, data) in function.insts.iter() {
            match data.op {
                Op::Call(_) | Op::Invoke(_) if found.len() < limits::ERRORS => found.extend(self.call(function, inst)),
                Op::Alloca { .. } if function.block_of(inst) != Some(function.entry()) => late_slots.push(inst),
                _ => {}
            }
        }
        if !late_slots.is_empty() {
            found.extend(self.slots_in_loops(function, &late_slots).into_iter().take(limits::ERRORS));
            found.sort_by_key(|warning| warning.span().map(|span| span.start));
        }
        found
    }

    fn show(&self, ty: Type) -> String {
        type_text(self.module, ty)
    }

    /// Each turn of a loop takes new stack for these, and only a return frees it. C asks for that with a count, as in
    /// `alloca(n)`, and a function that restores the stack frees its own. A slot whose address is kept, in memory or in a
    /// phi, may be needed beside the next turn's, as in a list on the stack.
    #[cold]
    fn slots_in_loops(&self, function: &Function, slots: &[Inst]) -> Vec<Diagnostic> {
        let restores = |inst: Inst| {
            function[inst].op.call().is_some() && function.intrinsic(self.module, inst) == Some(Intrinsic::Stackrestore)
        };
        if function.all_insts().any(restores) {
            return Vec::new();
        }
        let kept_by = |inst: Inst| match function[inst].op {
            Op::Phi => function.operands(inst),
            Op::Store(_) => &function.operands(inst)[..1],
            _ => &[],
        };
        let kept: HashSet<Inst> = function.all_insts().flat_map(kept_by).filter_map(|value| value.as_inst()).collect();
        let graph = Graph::of(function);
        let loops = Loops::new(&graph, &Dominators::new(&graph));
        let is_repeated = |&&slot: &&Inst| {
            let is_variable = match (function[slot].op, function.operands(slot)) {
                (Op::Alloca { element, .. }, &[count]) => element != Type::I8 && count.as_const().is_some(),
                _ => true,
            };
            let block = function.block_of(slot).map(|block| block.as_u32()).filter(|&node| graph.is_reachable(node));
            is_variable && !kept.contains(&slot) && block.is_some_and(|node| loops.of(node) != Loops::ROOT)
        };
        let warn = |&slot: &Inst| {
            Warning::AllocaInLoop
                .at(function[slot].span, "this `alloca` is in a loop, so each turn takes more of the stack")
                .note("move it to the function's first block, which is also the only one that `mem2reg` looks in")
        };
        slots.iter().filter(is_repeated).map(warn).collect()
    }
}
