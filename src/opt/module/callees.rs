//! What a function is shown of the others while all are worked on at once.
//!
//! The functions are started in one fixed order. Each sees only those before it, and waits for one that is unfinished.
//! So nothing deadlocks, and timing cannot change what a function sees.

use std::sync::OnceLock;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{References, Usage, Whole, order, state_facts};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::inline::{Inheritance, Outline};
use crate::opt::limits;

/// A function that all the passes of the step are done with.
pub struct Finished {
    pub function: Function,
    pub outline: Outline,
    pub references: References,
    pub facts: CallFacts,
    /// The number or the null that it always returns.
    pub result: Option<(Type, Constant)>,
    pub inheritance: Inheritance,
}

#[derive(Default)]
pub struct Schedule {
    /// The places of the functions, in the order in which they start.
    pub order: Vec<usize>,
    turns: SecondaryMap<GlobalId, Option<u32>>,
    /// By turn. It is `None` if the work failed.
    finished: Vec<OnceLock<Option<Box<Finished>>>>,
    /// The local functions that one call is the only use of.
    called_once: EntitySet<GlobalId>,
    /// The functions that have a personality only so that what has one can be inlined into them.
    lent_personalities: Vec<GlobalId>,
}

impl Schedule {
    pub fn new(whole: &mut Whole) -> Schedule {
        let mut schedule = Schedule::default();
        let usage = whole.usage();
        let mut counts = SecondaryMap::<GlobalId, u32>::new();
        let is_forced =
            |module: &Module, id: GlobalId| module.has_attr(module.signature(id).fn_attrs, AttrKind::AlwaysInline);
        for (function, references) in whole.functions.iter().zip(whole.references.iter()) {
            // Each copy of a function that is always inlined makes its calls again.
            let copies = if is_forced(whole.module, function.id) { 2 } else { 1 };
            references.calls.iter().for_each(|&(callee, _)| counts[callee] += copies);
        }
        counts
            .iter()
            .filter(|&(id, &count)| count == 1 && usage[id] == Usage::CALLED)
            .for_each(|(id, _)| _ = schedule.called_once.insert(id));
        let may_be_inlined = |(function, references): (&Function, &References)| {
            references.size as i64 <= limits::INLINE_IN_LOOP
                || schedule.called_once.contains(function.id)
                || is_forced(whole.module, function.id)
        };
        let wanted: Vec<bool> = whole.functions.iter().zip(whole.references.iter()).map(may_be_inlined).collect();
        schedule.order = order::callees_first(whole, &|place| wanted[place]);
        for (turn, &place) in (0..).zip(&schedule.order) {
            let id = whole.functions[place].id;
            schedule.turns[id] = Some(turn);
            schedule.finished.push(OnceLock::new());
            let of_callee = |&(callee, _): &(GlobalId, Usage)| whole.module.global(callee).signature()?.personality;
            let personality = whole.references[place].globals.iter().find_map(of_callee);
            if let (None, Some(_)) = (whole.module.signature(id).personality, personality) {
                whole.module.signature_mut(id).personality = personality;
                schedule.lent_personalities.push(id);
            }
        }
        schedule
    }

    pub fn callees(&self, turn: usize) -> Callees<'_> {
        Callees { schedule: Some(self), turn }
    }

    pub fn publish(&self, turn: usize, finished: Option<Finished>) {
        _ = self.finished[turn].set(finished.map(Box::new));
    }

    /// Gives each function the attributes that its body has turned out to need or allow, and returns the bodies in the
    /// module's order.
    pub fn finish(mut self, module: &mut Module) -> (Vec<Function>, Vec<References>) {
        for &id in &self.lent_personalities {
            if self.callees(self.order.len()).finished(id).is_some_and(|own| !own.outline.needs_personality()) {
                module.signature_mut(id).personality = None;
            }
        }
        let mut turns = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(turn, &place)| turns[place] = turn);
        let unpack = |turn: usize| {
            let finished = self.finished[turn].take().flatten().expect("the work on every function has succeeded");
            let Finished { mut function, references, facts, inheritance, .. } = *finished;
            let mut signature = module.signature(function.id).clone();
            signature.fn_attrs = inheritance.apply(module, signature.fn_attrs);
            state_facts(module, &mut signature, &facts, Captured::ADDRESS);
            if module.signature(function.id).fn_attrs != signature.fn_attrs {
                module.attribute_groups.add(signature.fn_attrs);
            }
            *module.signature_mut(function.id) = signature;
            function.calls.values_mut().for_each(|site| site.inferred = CallFacts::default());
            (function, references)
        };
        turns.into_iter().map(unpack).unzip()
    }
}

/// The functions that one function sees. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Callees<'a> {
    schedule: Option<&'a Schedule>,
    turn: usize,
}

impl<'a> Callees<'a> {
    pub fn is_defined(self, id: GlobalId) -> bool {
        self.schedule.is_some_and(|schedule| schedule.turns[id].is_some())
    }

    pub fn is_called_once(self, id: GlobalId) -> bool {
        self.schedule.is_some_and(|schedule| schedule.called_once.contains(id))
    }

    pub fn finished(self, id: GlobalId) -> Option<&'a Finished> {
        let schedule = self.schedule?;
        let turn = schedule.turns[id].filter(|&turn| (turn as usize) < self.turn)?;
        schedule.finished[turn as usize].wait().as_deref()
    }

    /// Gives `call` what is known of its callee, and its users the result if that is fixed.
    pub fn tell(self, editor: &mut Editor, call: Inst) {
        let callee = editor.callee(call).and_then(|callee| self.finished(callee));
        let Some(callee) = callee.filter(|_| editor.facts().callee_signature(call).is_some()) else { return };
        if editor.site(call).inferred != callee.facts {
            editor.site_mut(call).inferred = callee.facts;
            editor.touch(call);
        }
        if let Some((ty, result)) = callee.result.clone().filter(|_| !crate::opt::cfg::must_jump(editor, call)) {
            let result = editor.pool().intern(ty, result);
            editor.replace_uses(call.into(), result.into());
        }
    }
}
