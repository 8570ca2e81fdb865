//! Weighing what a rule proposes, and putting it into the function.

use smallvec::{SmallVec, smallvec};

use super::{Folder, Node, Payoff, Rule};
use crate::ir::*;
use crate::opt::cfg::{keep_attachments, past_leaders};

/// Weighing a proposal follows what it frees through no more instructions than this.
const MAX_FREED: usize = 128;

/// The attachments that still hold when an instruction does its job at another type.
const TYPELESS_ATTACHMENTS: [&[u8]; 11] = [
    b"dbg",
    b"prof",
    b"unpredictable",
    b"tbaa",
    b"alias.scope",
    b"noalias",
    b"nontemporal",
    b"invariant.load",
    b"llvm.access.group",
    b"llvm.loop",
    b"DIAssignID",
];

impl Folder<'_> {
    /// The first of `rules` that applies to the root and pays off, and what it would replace the root with.
    #[inline(never)]
    pub(super) fn propose<'r>(&mut self, rules: &[&'r Rule], root: &Node) -> Option<(&'r Rule, Value)> {
        let is_tracing = self.trace.is_some();
        for &rule in rules {
            self.built.clear();
            if is_tracing {
                self.forget_trace();
            }
            if let Some(result) = (rule.apply)(self, root).and_then(|result| self.weigh(rule, root, result)) {
                return Some((rule, result));
            }
        }
        None
    }

    #[cold]
    fn forget_trace(&mut self) {
        self.trace = Some(Default::default());
    }

    #[inline(never)]
    fn weigh(&mut self, rule: &Rule, root: &Node, result: Value) -> Option<Value> {
        (result != root.value).then_some(())?;
        debug_assert_eq!(self.ty(result), root.ty, "`{}` keeps the type of its root", rule.name);
        self.mark_live(result);
        if rule.payoff > Payoff::Merge {
            let (casts, instructions) = self.growth(result);
            rule.payoff.accepts(casts, instructions).then_some(())?;
        }
        self.declare_callees();
        Some(result)
    }

    /// Drops the proposed instructions that `result` does not need. Each was built after its operands.
    fn mark_live(&mut self, result: Value) {
        let Some(first) = self.built.first().map(|built| built.inst.as_u32()) else { return };
        let slot = |value: &Value| Some(value.as_inst()?.as_u32().checked_sub(first)? as usize);
        if let Some(slot) = slot(&result) {
            self.built[slot].live = true;
        }
        for index in (0..self.built.len()).rev() {
            if self.built[index].live {
                let operands = self.function.operands(self.built[index].inst);
                operands.iter().filter_map(slot).for_each(|slot| self.built[slot].live = true);
            }
        }
        self.built.retain(|built| built.live);
    }

    /// How many more casts, and how many more instructions, the function would have.
    fn growth(&self, result: Value) -> (i32, i32) {
        let function = &*self.function;
        let is_cast = |inst: Inst| i32::from(matches!(function[inst].op, Op::Cast(_)));
        let mut growth = (self.built.iter().map(|built| is_cast(built.inst)).sum(), self.built.len() as i32);
        let is_kept = |value: Value| {
            value == result || self.built.iter().any(|built| function.operands(built.inst).contains(&value))
        };
        let mut lost_uses: SmallVec<[Inst; 16]> = SmallVec::new();
        let mut freed: SmallVec<[Inst; 8]> = smallvec![self.root];
        while let Some(inst) = freed.pop() {
            growth = (growth.0 - is_cast(inst), growth.1 - 1);
            for used in function.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if lost_uses.len() == MAX_FREED {
                    return growth;
                }
                lost_uses.push(used);
                let lost = lost_uses.iter().filter(|&&other| other == used).count() as u32;
                let unused = lost == self.uses.count(used) && used != self.root && !is_kept(used.into());
                if unused && self.facts().is_removable(used) {
                    freed.push(used);
                }
            }
        }
        growth
    }

    fn declare_callees(&mut self) {
        for built in &self.built {
            let (Some(intrinsic), Op::Call(site)) = (built.intrinsic, self.function[built.inst].op) else { continue };
            let name = format!("llvm.{}{}", intrinsic.name(), type_suffix(self.function[built.inst].ty));
            let callee = self.module.declare_intrinsic(&name, self.function.calls[site].ty);
            let callee = self.function.constants.intern(Type::PTR, Constant::Global(callee));
            self.function.operands_mut(built.inst)[0] = callee.into();
        }
    }

    /// Inserts the proposal, replaces the root with `result`, and removes what that leaves unused.
    pub(super) fn commit(&mut self, result: Value) {
        let mut built = std::mem::take(&mut self.built);
        for new in &mut built {
            self.function[new.inst].attachments = self.function[new.model.unwrap_or(self.root)].attachments;
            let keep = |kind: &[u8]| kind == b"dbg" || new.model.is_some() && TYPELESS_ATTACHMENTS.contains(&kind);
            keep_attachments(self.module, self.function, new.inst, keep);
            if self.function[new.inst].op != Op::Phi && self.function[new.place].op == Op::Phi {
                new.place = self.after_phis(new.place);
            }
        }
        for new in &built {
            let block = self.function.block_of(new.place).expect("a rule builds beside live instructions");
            self.function.insert(block, new.inst, Some(new.place));
            if result == new.inst.into() {
                self.function[new.inst].name = self.function[self.root].name;
            }
        }
        built.drain(..).rev().for_each(|new| self.uses.add(self.function, new.inst));
        self.built = built;
        self.replace_root(result);
    }

    /// Replaces the root with a value that exists, and removes what that leaves unused.
    pub(super) fn replace_root(&mut self, result: Value) {
        self.uses.replace(self.function, self.root, result);
        self.uses.erase(self.module, self.function, self.root);
    }

    /// The first instruction in the block of `phi` that others can be put before.
    fn after_phis(&mut self, phi: Inst) -> Inst {
        let function = &*self.function;
        let start = self.last_phi.filter(|&last| function.block_of(last) == function.block_of(phi)).unwrap_or(phi);
        let rest = std::iter::successors(Some(start), |&inst| function.next(inst));
        self.last_phi = rest.take_while(|&inst| function[inst].op == Op::Phi).last();
        self.last_phi.and_then(|last| past_leaders(function, last)).expect("no rule builds beside a `catchswitch`")
    }
}
