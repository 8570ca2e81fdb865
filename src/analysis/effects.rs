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
        if let Some(intrinsic) = self.function.intrinsic(self.module, inst) {
            return intrinsic_effect(self.intrinsic_memory(intrinsic));
        }
        let CallFacts { memory, promises, .. } = self.call_facts(inst);
        match (memory.writes(), promises.contains(Promises::GOES_ON)) {
            (true, _) => Effect::Writes,
            (false, false) => Effect::Control,
            (false, true) => Effect::Reads,
        }
    }

    /// Whether control may fail to reach the instruction after `inst`, which is not a terminator.
    #[inline]
    pub fn may_leave(self, inst: Inst) -> bool {
        match self.function[inst].op {
            Op::Call(_) => !self.call_facts(inst).promises.contains(Promises::GOES_ON),
            _ => self.function[inst].flags.contains(Flags::VOLATILE),
        }
    }

    /// Whether `inst` touches no memory, and is harmless on any operands. It may still give poison.
    pub fn is_speculatable(self, inst: Inst) -> bool {
        let (function, op) = (self.function, self.function[inst].op);
        let divisor = || function.as_int(function.operands(inst)[1]).filter(|divisor| !divisor.is_zero());
        match op {
            Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => divisor().is_some(),
            Op::Binary(BinaryOp::SDiv | BinaryOp::SRem) => divisor().is_some_and(|divisor| !divisor.is_all_ones()),
            Op::Phi => false,
            Op::Call(site) => {
                const BINDING: Kinds = Kinds::of(&[AttrKind::NoUndef, AttrKind::Dereferenceable]);
                let binds = |&set: &AttrSet| self.module.attr_kinds(set).intersects(BINDING);
                self.effect(inst) == Effect::None
                    && !function.attrs_of_args(inst).iter().chain([&function.calls[site].result_attrs]).any(binds)
                    && !matches!(
                        function.intrinsic(self.module, inst),
                        Some(Intrinsic::Frameaddress | Intrinsic::Returnaddress | Intrinsic::IsConstant)
                    )
            }
            _ => self.effect(inst) == Effect::None,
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
