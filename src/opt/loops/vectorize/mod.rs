//! Puts before a counted inner loop a copy that does several of its turns at once, one in each lane of a vector.
//!
//! The loop itself stays as it is, and does whatever turns are left: all of them if there are few, or if a check before
//! it fails. So the copy need be right only for turns that are sure to run, under the conditions that were checked.
//!
//! The copy does each instruction for all its lanes before the next. That keeps the order within a turn, and
//! [`dependence`] limits the lanes so that no two accesses of different turns that it exchanges touch the same bytes.
//! Both arms of a branch run in every lane, so they must be harmless, and selects then drop what they should not have
//! computed, poison included.

mod body;
mod checks;
mod cost;
mod dependence;
mod hints;
mod narrow;
mod phis;
mod recipe;
mod skeleton;
mod turns;

pub use cost::VectorUnit;
use dependence::{Memory, Touch};
use hints::Hints;
use phis::Phis;
use recipe::Recipe;
use turns::Turns;

use super::counters::Test;
use super::shape::Candidate;
use super::{Exits, Nest, Parts, Shape};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::memory::Aliasing;
use crate::opt::{Context, Goal, cfg, dce, fold, limits, simplify, stores};

/// Why a loop is left as it is.
type Refusal = &'static str;

/// All that is decided before anything changes.
struct Plan {
    turns: Turns,
    phis: Phis,
    memory: Memory,
    recipe: Recipe,
    /// The lanes of each vector loop. A second one takes some of the turns that the first leaves.
    stages: Vec<u32>,
    /// With fewer turns than this, the vector loops do not repay what comes before and after them.
    least_turns: u64,
}

pub fn run(cx: &mut Context) {
    let has_loops = cx.editor.graph().retreating_edges().next().is_some();
    let Some(unit) = has_loops.then(|| vector_unit(cx)).flatten() else { return };
    cfg::remove_unreachable(cx);
    let nest = Nest::new(&mut cx.editor, Exits::AsTheyAre);
    let (mut count, mut leftovers, old) = (0, Leftovers::default(), cx.editor.insts.len());
    for shape in nest.shapes.iter().filter(|shape| shape.is_innermost) {
        let span = cx.editor[cx.editor.terminator(shape.latch.unwrap_or(shape.header))].span;
        match plan(cx, &nest, shape, unit) {
            Ok((candidate, plan)) => {
                skeleton::build(&mut cx.editor, candidate, &plan);
                cx.log.remark(span, || ("vectorised a loop".into(), plan.describe()));
                leftovers.note(&plan);
                count += 1;
            }
            Err(why) => cx.log.remark(span, || ("left a loop scalar".into(), why.into())),
        }
    }
    cx.log.count("Number of loops vectorised", count);
    if count > 0 {
        cx.editor.arrange_blocks();
        fold::run_on_new(cx, old);
        leftovers.tidy(cx);
    }
}

/// Whether vectors will do all of a loop that could be unrolled, with nothing to check. Unrolling is still better if it
/// lets a slot be promoted or a table be read.
pub fn will_take_whole(cx: &mut Context, nest: &Nest, shape: &Shape) -> bool {
    let test = shape.is_innermost.then(|| Test::only(&cx.editor, nest, shape)).flatten();
    let runs = test.and_then(|test| test.constant_runs(&cx.editor, limits::UNROLLED_TURNS));
    let unit = runs.filter(|&runs| runs >= limits::TURNS_FOR_VECTORS).and_then(|_| vector_unit(cx));
    let Some((_, plan)) = unit.and_then(|unit| plan(cx, nest, shape, unit).ok()) else { return false };
    let (editor, mut aliasing) = (&cx.editor, Aliasing::new(cx.editor.module, cx.memory));
    let folds = |touch: &Touch| {
        let place = aliasing.place_of(editor, touch.inst);
        Aliasing::dies_on_return(editor, place.object) || Aliasing::is_constant(editor, &place)
    };
    plan.memory.checks.is_empty()
        && runs.is_some_and(|runs| plan.turns.is_whole && runs.is_multiple_of(plan.stages[0] as usize))
        && !plan.memory.touches.iter().any(folds)
}

/// The vector registers, if the function may use them unasked.
fn vector_unit(cx: &Context) -> Option<VectorUnit> {
    const FORBIDDING: Kinds = Kinds::of(&[AttrKind::NoImplicitFloat, AttrKind::StrictFp]);
    let (module, attrs) = (cx.editor.module, cx.editor.facts().signature().fn_attrs);
    (cx.vector_unit)(module, attrs).filter(|_| !module.attr_kinds(attrs).intersects(FORBIDDING))
}

/// What the vector loops of a function need besides the folds. Each takes a walk over all of it.
#[derive(Default)]
struct Leftovers {
    /// A vector loop or a remainder has a few turns, and a constant number.
    has_short_loops: bool,
    /// Both arms of a branch have stored to one place.
    has_repeated_stores: bool,
}

impl Leftovers {
    fn note(&mut self, plan: &Plan) {
        let lanes = u64::from(plan.stages[0]);
        let is_short = |turns: u64| !turns.is_multiple_of(lanes) || turns / lanes <= limits::UNROLLED_TURNS as u64;
        self.has_short_loops |= plan.turns.constant().is_some_and(is_short);
        self.has_repeated_stores |= plan.memory.touches.iter().any(|touch| touch.is_store && touch.is_conditional);
    }

    fn tidy(self, cx: &mut Context) {
        if self.has_short_loops {
            super::run(cx, Parts::UNROLL);
        }
        if self.has_short_loops || self.has_repeated_stores {
            simplify::run(cx, simplify::Parts::RULES | simplify::Parts::NUMBERS);
        }
        if self.has_repeated_stores {
            stores::remove_dead(cx);
        }
        dce::run(cx);
    }
}

/// Turns most loops away at a glance.
fn scan(editor: &Editor, shape: &Shape) -> Result<(), Refusal> {
    for (index, inst) in shape.insts(editor).enumerate() {
        match editor[inst].op {
            _ if index >= limits::VECTORIZED_INSTRUCTIONS => return Err("it is too long"),
            Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => {}
            Op::Phi | Op::GetElementPtr { .. } | Op::Br | Op::CondBr => {}
            Op::Load(_) | Op::Store(_) if editor.facts().is_plain_access(inst) => {}
            Op::Load(_) | Op::Store(_) => return Err("it has a volatile or atomic access"),
            Op::Call(_) | Op::Invoke(_) => match editor.intrinsic(editor.module, inst) {
                Some(Intrinsic::Assume | Intrinsic::ExperimentalNoaliasScopeDecl) => {}
                Some(own) if recipe::lane_operands(own).is_some() && editor.facts().is_removable(inst) => {}
                _ => return Err("it calls a function that has no vector form"),
            },
            Op::Switch if editor.operands(inst).len() <= 2 + 2 * limits::VECTORIZED_CASES => {}
            Op::Switch => return Err("it has a switch with many cases"),
            _ => return Err("it has an instruction that has no vector form"),
        }
    }
    Ok(())
}

fn plan<'a>(
    cx: &mut Context,
    nest: &'a Nest,
    shape: &'a Shape,
    unit: VectorUnit,
) -> Result<(Candidate<'a>, Plan), Refusal> {
    let editor = &mut cx.editor;
    scan(editor, shape)?;
    let candidate = Candidate::of(editor, nest, shape).ok_or("it has more than one way round")?;
    let hints = Hints::of(editor, candidate.latch)?;
    if cx.log.options.vectorizes_only_on_request && !hints.is_forced {
        return Err("vectorising is off, and its metadata does not ask for it");
    }
    let mut turns = Turns::of(editor, candidate)?;
    let phis = Phis::of(editor, candidate)?;
    let memory = Memory::of(editor, cx.memory, candidate)?;
    if memory.has_fixed_store() && !turns.ends_at_latch(candidate) {
        return Err("it stores to one address on every turn, and may leave early");
    }
    if memory.has_fixed_store() || !skeleton::has_only_carried_results(editor, candidate) {
        turns.leave_last();
    }
    let must_be_small = cx.goal != Goal::Speed && !hints.is_forced;
    if must_be_small && (turns.constant().is_none() || !turns.is_whole || !memory.checks.is_empty()) {
        return Err("the function is to be small, and the scalar loop would have to stay");
    }
    let mut recipes = Vec::new();
    for widths in narrow::choices(editor, candidate, &phis) {
        recipes.push(Recipe::of(editor, candidate, &phis, &memory, &widths)?);
    }
    let model = cost::Model { editor, unit, memory: &memory };
    let choice = model.choose(candidate, &recipes, &hints, turns.constant(), must_be_small)?;
    let (recipe, stages, least_turns) = (recipes.swap_remove(choice.recipe), choice.stages, choice.least_turns);
    Ok((candidate, Plan { turns, phis, memory, recipe, stages, least_turns }))
}

impl Plan {
    fn describe(&self) -> String {
        let checks = match self.memory.checks.len() {
            0 => String::new(),
            1 => ", after a check of its addresses".into(),
            count => format!(", after {count} checks of its addresses"),
        };
        format!("it does {} turns at once{checks}", self.stages[0])
    }
}
