//! The pass table. Most rows have LLVM's name, and run one of the engines with only that part on.

use super::fold::Tier;
use super::inline::Mode;
use super::module::{Whole, arguments, dead, globals};
use super::{
    Context, calls, dce, flow, fold, forms, inline, limits, lint, loops, module, promote, show, simplify, stores,
};
use crate::ir::Module;

pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub(super) run: Run,
    /// What it still does to a function that is `optnone`.
    pub(super) on_optnone: Option<fn(&mut Context)>,
}

#[derive(Clone, Copy)]
pub(super) enum Run {
    /// Changes one function.
    Function(fn(&mut Context)),

    /// Looks at one function, even one that is `optnone`.
    Show(fn(&mut Context)),
    /// Changes one function once its callees are finished.
    BottomUp(fn(&mut Context)),
    /// Needs no bodies.
    Skeleton(fn(&mut Module)),
    Program(fn(&mut Whole)),
}

const fn pass(name: &'static str, summary: &'static str, run: Run) -> Pass {
    Pass { name, summary, run, on_optnone: None }
}

/// As in opt, what is `alwaysinline` is inlined even into a function that is `optnone`.
const fn inliner(name: &'static str, summary: &'static str, run: Run) -> Pass {
    Pass { on_optnone: Some(|cx| inline::run(cx, Mode::Always)), ..pass(name, summary, run) }
}

use Run::*;

/// Every pass. The table drives `-passes=`, the bare flags, `--help` and the timing report.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    pass("verify", "Change nothing; the input is always verified", Function(|_| {})),
    pass("fold-casts", "Fold casts, and the arithmetic that hides them", Function(|cx| fold::run(cx, Tier::Casts))),
    pass("instcombine", "Apply every fold, and simplify known calls", Function(combine)),
    pass("instsimplify", "Replace instructions by values that exist already", Function(|cx| fold::run(cx, Tier::Simplifying))),
    pass("reassociate", "Gather the constants of sums, and what a loop does not change", Function(reassociate)),
    pass("mem2reg", "Promote stack slots to SSA values", Function(promote::mem2reg::run)),
    pass("sroa", "Split stack slots into their fields, and promote those", Function(promote::run)),
    pass("early-cse", "Reuse values that were computed or loaded before", Function(|cx| simplify::run(cx, simplify::Parts::NUMBERS))),
    pass("gvn", "The same, and merge what each path has left in memory", Function(|cx| simplify::run(cx, simplify::Parts::NUMBERS | simplify::Parts::MERGES))),
    pass("correlated-propagation", "Use what branches and assumptions have shown", Function(|cx| simplify::run(cx, simplify::Parts::CONDITIONS))),
    pass("simplify", "instcombine, early-cse and correlated-propagation in one walk", Function(|cx| simplify_all(cx, simplify::Parts::all() - simplify::Parts::MERGES))),
    pass("late-simplify", "The same, with gvn", Function(|cx| simplify_all(cx, simplify::Parts::all()))),
    pass("sccp", "Find the constants that go round loops", Function(flow::sccp::run)),
    pass("dce", "Remove instructions whose results are never needed", Function(dce::run)),
    pass("adce", "The same, and the branches and loops that then do nothing", Function(remove_dead_flow)),
    pass("simplifycfg", "Join blocks, and make selects and switches", Function(|cx| flow::run(cx, flow::Parts::TIDY))),
    pass("jump-threading", "Skip a branch that the way to it decides", Function(|cx| flow::run(cx, flow::Parts::THREAD))),
    pass("flow", "simplifycfg and jump-threading together", Function(|cx| flow::run(cx, flow::Parts::TIDY | flow::Parts::THREAD))),
    pass("late-flow", "The same, and turn switches into tables and share tails", Function(late_flow)),
    pass("lower-expect", "Turn llvm.expect into branch weights", Function(calls::lower_expect)),
    pass("lower-constant-intrinsics", "Answer llvm.is.constant and llvm.objectsize", Function(calls::lower_constant_intrinsics)),
    pass("tailcallelim", "Turn tail recursion into loops, and mark tail calls", Function(|cx| [calls::tail::remove_recursion, calls::tail::mark].iter().for_each(|part| part(cx)))),
    pass("tail-recursion", "Only turn tail recursion into loops", Function(calls::tail::remove_recursion)),
    pass("dse", "Remove stores that nothing reads", Function(stores::remove_dead)),
    pass("memcpyopt", "Shorten chains of copies", Function(stores::copies::run)),
    pass("stores", "memcpyopt and dse together", Function(stores::run_all)),
    pass("loop-simplify", "Give each loop a preheader and exits of its own", Function(|cx| loops::run(cx, loops::Parts::empty()))),
    pass("loop-rotate", "Move each loop's test to its bottom", Function(|cx| loops::run(cx, loops::Parts::ROTATE))),
    pass("licm", "Hoist what a loop does not change, and keep its stores in registers", Function(|cx| loops::run(cx, loops::Parts::HOIST))),
    pass("indvars", "Join and widen counters, and work out their final values", Function(|cx| loops::run(cx, loops::Parts::COUNTERS | loops::Parts::FINISH))),
    pass("loop-idiom", "Turn loops that fill or copy into memset and memcpy", Function(|cx| loops::run(cx, loops::Parts::IDIOMS))),
    pass("loop-load-elim", "Keep in a register what one turn stores and the next loads", Function(|cx| loops::run(cx, loops::Parts::FORWARD))),
    pass("loop-deletion", "Delete loops that do nothing", Function(|cx| loops::run(cx, loops::Parts::DELETE))),
    pass("loop-unroll", "Unroll loops that run a few times", Function(|cx| loops::run(cx, loops::Parts::UNROLL))),
    pass("simple-loop-unswitch", "Move branches on invariants out of loops", Function(|cx| loops::run(cx, loops::Parts::UNSWITCH))),
    pass("loop-vectorize", "Do several turns of a loop at once, where the target has vectors", Function(loops::vectorize::run)),
    pass("loops", "All the loop passes, but for widening and vectorising", Function(loops::run_all)),
    inliner("inline", "Inline the calls for which that pays", BottomUp(|cx| inline::run(cx, Mode::All))),
    inliner("always-inline", "Inline only what is alwaysinline", BottomUp(|cx| inline::run(cx, Mode::Always))),
    pass("refine", "sroa, simplify and flow, and again if that uncovers a call to inline", Function(refine)),
    pass("function-attrs", "Infer what each function does to memory and to its arguments", BottomUp(module::infer)),
    pass("inferattrs", "Give the C library's functions their attributes", Skeleton(calls::infer_attributes)),
    pass("ipsccp", "Pass into local functions the constants that all calls give", Program(arguments::propagate_constants)),
    pass("deadargelim", "Remove the unused parameters and results of local functions", Program(arguments::remove_unused)),
    pass("globalopt", "Find constant and unread variables; use fastcc", Program(globals::optimize)),
    pass("globaldce", "Remove the globals that nothing needs", Program(dead::remove_unreferenced)),
    pass("elim-avail-extern", "Drop available_externally definitions", Program(dead::drop_available_externally)),
    pass("internalize", "Hide all but main and -internalize-public-api-list", Program(globals::internalize)),
    pass("instnamer", "Name the values and blocks that have only numbers", Function(forms::names::name_all)),
    pass("reg2mem", "Demote phis, and values that leave their block, to stack slots", Function(forms::reg2mem::run)),
    pass("lower-switch", "Turn switches into branches", Function(forms::lower_switch::run)),
    pass("mergereturn", "Leave each function one ret and one unreachable", Function(forms::merge_returns::run)),
    pass("lcssa", "Take each value out of its loop through a phi", Function(forms::lcssa::run)),
    pass("break-crit-edges", "Put a block on each critical edge", Function(forms::critical_edges::run)),
    pass("strip-debug", "Remove all debug information", Program(forms::strip_debug::run)),
    pass("lint", "Warn of what is certain to be undefined or a mistake", Show(lint::run)),
    pass("dot-cfg", "Write each function's control flow to .NAME.dot", Show(show::control_flow)),
    pass("dot-dom", "Write each function's dominator tree to dom.NAME.dot", Show(show::dominator_graph)),
    pass("dot-callgraph", "Write the graph of direct calls to callgraph.dot", Program(show::call_graph)),
    pass("print<domtree>", "Print each function's dominator tree", Show(show::dominator_tree)),
    pass("print<loops>", "Print each function's loops", Show(show::loops)),
];

/// The lists that `-O1` and `-O2` stand for. `-O3`, `-Os` and `-Oz` run that of `-O2`.
pub(super) const LEVELS: [&str; 2] = [
    "inferattrs,lower-expect,sroa,simplify,simplifycfg,globaldce,\
     inline,sroa,simplify,flow,function-attrs,elim-avail-extern,globaldce,lower-constant-intrinsics,simplifycfg",
    "inferattrs,lower-expect,sroa,globaldce,ipsccp,globalopt,\
     inline,refine,tail-recursion,stores,function-attrs,\
     elim-avail-extern,globaldce,globalopt,deadargelim,\
     lower-constant-intrinsics,loops,late-simplify,indvars,dce,loop-vectorize,late-flow,tailcallelim",
];

/// Cleans up after inlining. That may make a call direct or a slot promotable, and then it goes round again.
fn refine(cx: &mut Context) {
    promote::run(cx);
    for _ in 0..limits::REFINING_ROUNDS {
        simplify_all(cx, simplify::Parts::all() - simplify::Parts::MERGES);
        flow::run(cx, flow::Parts::TIDY | flow::Parts::THREAD);
        let edits = cx.editor.edits();
        inline::run(cx, Mode::Uncovered);
        promote::run(cx);
        if cx.editor.edits() == edits {
            break;
        }
    }
}

fn combine(cx: &mut Context) {
    calls::simplify(cx);
    fold::run(cx, Tier::Everyday);
}

fn reassociate(cx: &mut Context) {
    simplify::run(cx, simplify::Parts::RULES);
    loops::run(cx, loops::Parts::REGROUP);
}

pub(super) fn simplify_all(cx: &mut Context, parts: simplify::Parts) {
    calls::simplify(cx);
    simplify::run(cx, parts);
    cx.editor.drop_overridden_records();
}

fn late_flow(cx: &mut Context) {
    flow::run(cx, flow::Parts::all());
    cx.editor.drop_overridden_records();
}

fn remove_dead_flow(cx: &mut Context) {
    dce::run(cx);
    loops::run(cx, loops::Parts::DELETE);
    flow::run(cx, flow::Parts::TIDY);
    dce::run(cx);
}
