//! What an instruction does besides computing its result.

use super::Facts;
use crate::ir::*;

/// The most that an instruction can do, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Its result depends on its operands alone.
    None,
    /// It reads memory or makes a fresh object, and can go if its result is unused.
    Reads,
    /// It must stay, but leaves memory as it is.
    Control,
    /// It may write memory, or order other accesses.
    Writes,
}

impl Facts<'_> {
    #[inline]
    pub fn effect(self, inst: Inst) -> Effect {
        let data = &self.function[inst];
        match data.op {
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {
                Effect::None
            }
            Op::Phi | Op::GetElementPtr { .. } | Op::ExtractValue | Op::InsertValue => Effect::None,
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => Effect::None,
            Op::Alloca { .. } if !data.flags.contains(Flags::INALLOCA) => Effect::Reads,
            Op::Load(_) if self.is_plain_access(inst) => Effect::Reads,
            Op::Load(Access { ordering: Some(AtomicOrdering::Unordered), .. })
                if !data.flags.contains(Flags::VOLATILE) =>
            {
                Effect::Reads
            }
            Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::Ret | Op::Unreachable => Effect::Control,
            Op::Call(site) => self.call_effect(inst, &self.function.calls[site]),
            _ => Effect::Writes,
        }
    }

    /// Whether `inst` can go if its result is unused.
    pub fn is_removable(self, inst: Inst) -> bool {
        self.effect(inst) <= Effect::Reads
    }

    /// Whether `inst` is a load or store that is neither volatile nor atomic.
    pub fn is_plain_access(self, inst: Inst) -> bool {
        let data = &self.function[inst];
        matches!(data.op, Op::Load(Access { ordering: None, .. }) | Op::Store(Access { ordering: None, .. }))
            && !data.flags.contains(Flags::VOLATILE)
    }

    #[inline(never)]
    fn call_effect(self, inst: Inst, site: &CallSite) -> Effect {
        if !site.bundles.is_empty() || site.tail == Some(TailKind::MustTail) {
            return Effect::Writes;
        }
        let Some(callee) = self.function.callee(inst).and_then(|callee| self.module.global(callee).signature()) else {
            return Effect::Writes;
        };
        if let Some(intrinsic) = callee.intrinsic {
            return intrinsic_effect(intrinsic.effects());
        }
        let kinds = self.module.attr_kinds(site.fn_attrs).union(self.module.attr_kinds(callee.fn_attrs));
        let only_reads =
            !self.module.attr_memory(site.fn_attrs).both(self.module.attr_memory(callee.fn_attrs)).writes();
        match (only_reads, kinds.has(AttrKind::NoUnwind) && kinds.has(AttrKind::WillReturn)) {
            (false, _) => Effect::Writes,
            (true, false) => Effect::Control,
            (true, true) => Effect::Reads,
        }
    }
}

fn intrinsic_effect(effects: MemoryEffects) -> Effect {
    match effects {
        MemoryEffects::NONE => Effect::None,
        _ if !effects.writes() => Effect::Reads,
        _ if !effects.with(MemoryKind::Inaccessible, ModRef::None).writes() => Effect::Control,
        _ => Effect::Writes,
    }
}
