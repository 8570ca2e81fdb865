//! The passes over loops. Each first gives every loop one form, and then works from the innermost outwards.

mod counters;
mod deletion;
mod forwarding;
mod idiom;
mod indvars;
mod licm;
mod linear;
mod promotion;
mod reassociate;
mod rotate;
mod shape;
mod unroll;
mod unswitch;
pub mod vectorize;
mod widen;

use bitflags::bitflags;
pub use shape::must_progress;
use shape::{Exits, Nest, Shape};

use super::{Context, Goal, cfg, flow, limits, promote, simplify};
use crate::analysis::Loops;
use crate::ir::Op;

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Parts: u16 {
        const ROTATE = 1;
        const HOIST = 1 << 1;
        const REGROUP = 1 << 2;
        const UNSWITCH = 1 << 3;
        /// Joins equal counters, and works out what they are after the loop.
        const COUNTERS = 1 << 4;
        const IDIOMS = 1 << 5;
        const DELETE = 1 << 6;
        const UNROLL = 1 << 7;
        /// Widens counters, and tests them for equality. That suits the machine, and tells other passes less.
        const FINISH = 1 << 8;
        const FORWARD = 1 << 9;
        /// Leaves a loop that could be unrolled to the vectoriser, if that does better.
        const SPARE = 1 << 10;
    }
}

/// Changes one loop that has none inside it, and tells whether it did.
type Step = fn(&mut Context, &Nest, &Shape) -> Option<()>;

/// After one of these, the nest no longer describes the loop.
const RESHAPING: [(Parts, Step, &str); 3] = [
    (Parts::DELETE, deletion::delete, "Number of loops deleted"),
    (Parts::UNROLL, unroll::unroll, "Number of loops unrolled"),
    (Parts::UNSWITCH, unswitch::unswitch, "Number of loops unswitched"),
];

/// Runs `parts`. With no parts, it only gives the loops their form.
pub fn run(cx: &mut Context, parts: Parts) {
    round(cx, parts);
}

/// Runs every part but [`Parts::FINISH`], and tidies up in between, while that uncovers more.
pub fn run_all(cx: &mut Context) {
    for left in (0..limits::LOOP_ROUNDS).rev() {
        if !round(cx, Parts::all() - Parts::FINISH) || left == 0 {
            break;
        }
        promote::run(cx);
        simplify::run(cx, simplify::Parts::RULES | simplify::Parts::CONDITIONS);
        flow::run(cx, flow::Parts::TIDY | flow::Parts::THREAD);
    }
}

/// Tells whether a loop has been reshaped that was inside another, or that may have used a stack slot.
fn round(cx: &mut Context, parts: Parts) -> bool {
    cfg::remove_unreachable(cx);
    if cx.editor.graph().retreating_edges().next().is_none() {
        return false;
    }
    let block_count = cx.editor.blocks.len();
    if parts.contains(Parts::ROTATE) {
        let nest = Nest::new(&mut cx.editor, Exits::AsTheyAre);
        rotate::rotate_all(cx, &nest);
        cfg::remove_unreachable(cx);
    }
    let exits = match () {
        _ if parts.is_empty() => Exits::All,
        _ if parts.contains(Parts::HOIST) => Exits::ForStores,
        _ => Exits::AsTheyAre,
    };
    let nest = Nest::new(&mut cx.editor, exits);
    if parts.intersects(Parts::HOIST | Parts::REGROUP) {
        licm::run(cx, &nest, parts);
    }
    let (mut is_reshaped, mut is_stale) = (false, vec![false; nest.tree.loops.len()]);
    for shape in &nest.shapes {
        parts.contains(Parts::COUNTERS).then(|| indvars::simplify(cx, &nest, shape));
        parts.contains(Parts::IDIOMS).then(|| idiom::replace_stores(cx, &nest, shape));
        parts.contains(Parts::FORWARD).then(|| forwarding::forward_stores(cx, &nest, shape));
        parts.contains(Parts::FINISH).then(|| indvars::finish(cx, &nest, shape));
    }
    for shape in &nest.shapes {
        let is_fresh = !is_stale[shape.id as usize];
        let is_spared = is_fresh && parts.contains(Parts::SPARE) && vectorize::will_take_whole(cx, &nest, shape);
        let parts = if is_spared { parts - Parts::UNROLL } else { parts };
        let mut steps = RESHAPING.iter().filter(|(part, ..)| parts.contains(*part) && is_fresh);
        let done = steps.find(|(_, step, _)| step(cx, &nest, shape).is_some());
        done.inspect(|(.., what)| cx.log.count(what, 1));
        let has_slots = || matches!(cx.editor[cx.editor.leader(cx.editor.entry())].op, Op::Alloca { .. });
        is_reshaped |= done.is_some() && (nest.tree.get(shape.id).parent != Loops::ROOT || has_slots());
        let mut outer = shape.id;
        while done.is_some() && !std::mem::replace(&mut is_stale[outer as usize], true) {
            outer = nest.tree.get(outer).parent;
        }
    }
    cx.editor.drop_empty_blocks();
    cfg::remove_unreachable(cx);
    if cx.editor.blocks.len() > block_count {
        cx.editor.arrange_blocks();
    }
    is_reshaped
}

/// Whether code may grow to gain speed.
fn may_grow(cx: &mut Context, instructions: usize) -> bool {
    let left = cx.growth.checked_sub(instructions).filter(|_| cx.goal == Goal::Speed);
    cx.log.count("Number of loops left for the growth limit", usize::from(left.is_none() && cx.goal == Goal::Speed));
    left.map(|left| cx.growth = left).is_some()
}
