//! Which globals each function and each initialiser refers to, and what it does with them.

use bitflags::bitflags;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::Whole;
use crate::ir::*;
use crate::opt::{cfg, limits};

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        /// Called with its own type and convention.
        const CALLED = 1;
        const READ = 1 << 1;
        /// By a plain store, a copy or a fill.
        const WRITTEN = 1 << 2;
        /// Its address may be kept, or other modules know it. Anything may then be done with it.
        const ESCAPED = 1 << 3;
    }
}

#[derive(Default)]
pub struct References {
    /// Each global once, in an order that debug information does not change.
    pub globals: Vec<(GlobalId, Usage)>,
    /// Each call that counts as [`Usage::CALLED`], of a function that the module defines.
    pub calls: Vec<(GlobalId, Inst)>,
    /// Each instruction that counts as [`Usage::WRITTEN`].
    pub writes: Vec<(GlobalId, Inst)>,
    pub has_musttail: bool,
    /// How many instructions the function has.
    pub size: usize,
}

/// Calls `visit` on each global in `constant`, unless `seen` has the part that it is in.
pub fn each_global(pool: &Constants, constant: Const, seen: &mut EntitySet<Const>, visit: &mut impl FnMut(GlobalId)) {
    let mut pending: smallvec::SmallVec<[Const; 8]> = smallvec::smallvec![constant];
    while let Some(next) = pending.pop() {
        let own = pool.get(next);
        own.global().map(&mut *visit);
        if !own.parts().is_empty() && seen.insert(next) {
            let is_plain =
                |&part: &Const| matches!(pool.get(part), Constant::Int(_) | Constant::Float(_) | Constant::Zero);
            pending.extend(own.parts().iter().rev().copied().filter(|part| !is_plain(part)));
        }
        if let Constant::Metadata(value) = own
            && let Metadata::Const(wrapped) = **value
        {
            pending.push(wrapped);
        }
    }
}

/// The global that `pointer` is at some offset from, and how many instructions lie between them.
fn addressed_global(function: &Function, mut pointer: Value) -> Option<(GlobalId, usize)> {
    for steps in 0..limits::OBJECT_STEPS {
        pointer = match pointer.kind() {
            ValueKind::Inst(inst) => function
                .operands(inst)
                .first()
                .copied()
                .filter(|_| matches!(function[inst].op, Op::GetElementPtr { .. }))?,
            ValueKind::Const(constant) => {
                let Constant::Expr(expr) = function.constants.get(constant) else {
                    return if let &Constant::Global(id) = function.constants.get(constant) {
                        Some((id, steps))
                    } else {
                        None
                    };
                };
                let is_offset = matches!(expr.op, Op::GetElementPtr { .. })
                    && expr.operands[1..].iter().all(|&index| function.constants.as_int(index).is_some());
                is_offset.then_some(expr.operands[0].into())?
            }
            _ => return None,
        };
    }
    None
}

impl References {
    pub fn of(module: &Module, function: &Function) -> References {
        let (mut found, mut seen) = (References::default(), EntitySet::new());
        let mut places = hashbrown::HashMap::new();
        let mut note = |globals: &mut Vec<(GlobalId, Usage)>, id: GlobalId, usage: Usage| {
            // Most functions name so few globals that a search is quicker than a table.
            let (first, count) = (&globals[..globals.len().min(16)], globals.len());
            let place = first
                .iter()
                .position(|own| own.0 == id)
                .unwrap_or_else(|| if count < 16 { count } else { *places.entry(id).or_insert(count) });
            match globals.get_mut(place) {
                Some(entry) => entry.1 |= usage,
                None => globals.push((id, usage)),
            }
        };
        for inst in function.all_insts() {
            found.size += 1;
            found.has_musttail |= cfg::is_musttail(function, inst);
            for (index, &operand) in function.operands(inst).iter().enumerate() {
                if let Some((id, steps)) = addressed_global(function, operand) {
                    let usage = usage_by(module, function, inst, index, (id, steps));
                    note(&mut found.globals, id, usage);
                    found.calls.extend((usage == Usage::CALLED && module.signature(id).defined).then_some((id, inst)));
                    found.writes.extend((usage == Usage::WRITTEN).then_some((id, inst)));
                } else if let Some(constant) = operand.as_const().filter(|_| function.as_int(operand).is_none()) {
                    each_global(&function.constants, constant, &mut seen, &mut |id| {
                        note(&mut found.globals, id, Usage::ESCAPED)
                    });
                }
            }
        }
        found
    }
}

/// What `inst` does with its operand `index`, which is so many steps from the address of a global.
fn usage_by(module: &Module, function: &Function, inst: Inst, index: usize, (id, steps): (GlobalId, usize)) -> Usage {
    let (global, facts) = (module.global(id), crate::analysis::Facts { module, function });
    match function[inst].op {
        Op::GetElementPtr { .. }
            if steps + 2 < limits::OBJECT_STEPS && function[inst].ty.is_ptr() && global.variable().is_some() =>
        {
            Usage::empty()
        }
        Op::Load(_) if facts.is_plain_access(inst) => Usage::READ,
        Op::Store(_) if index == 1 && facts.is_plain_access(inst) => Usage::WRITTEN,
        Op::Call(_) | Op::Invoke(_) if index == 0 && steps == 0 => {
            let fits = facts.callee_signature(inst).is_some_and(|callee| callee.conv == function.site(inst).conv);
            if fits && !cfg::is_musttail(function, inst) { Usage::CALLED } else { Usage::ESCAPED }
        }
        Op::Call(_)
            if matches!(index, 1 | 2)
                && function
                    .operands(inst)
                    .get(4)
                    .and_then(|&volatile| function.as_int(volatile))
                    .is_some_and(ApInt::is_zero) =>
        {
            match function.intrinsic(module, inst) {
                Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset) => {
                    [Usage::WRITTEN, Usage::READ][index - 1]
                }
                _ => Usage::ESCAPED,
            }
        }
        _ => Usage::ESCAPED,
    }
}

impl Whole<'_> {
    /// All that is done with each global.
    pub fn usage(&mut self) -> SecondaryMap<GlobalId, Usage> {
        self.survey();
        let (mut usage, mut seen) = (SecondaryMap::<GlobalId, Usage>::new(), EntitySet::new());
        self.references.iter().flat_map(|references| &references.globals).for_each(|&(id, own)| usage[id] |= own);
        for &id in &self.module.order {
            let global = self.module.global(id);
            // A section's contents can be reached through the linker's symbols for its ends.
            let is_known_outside = !global.linkage.is_local()
                || global.variable().is_some_and(|own| own.externally_initialized || global.section.is_some());
            usage[id] |= if is_known_outside { Usage::ESCAPED } else { Usage::empty() };
            for constant in global.constants() {
                each_global(&self.module.constants, constant, &mut seen, &mut |held| usage[held] |= Usage::ESCAPED);
            }
        }
        usage
    }
}
