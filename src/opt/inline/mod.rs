//! Inlining. Callees are finished before their callers, so what is copied is optimised already. [`legal`] says whether
//! a call may be inlined, [`cost`] whether it should be, and [`graft`] does it.

mod cost;
mod graft;
mod legal;

use cost::{Site, Verdict};
pub use legal::Inheritance;

use super::module::Finished;
use super::{Context, cfg, limits};
use crate::edit::Editor;
use crate::ir::*;

/// What a caller needs to know of a finished function's body.
pub struct Outline {
    /// Its blocks in reverse postorder.
    order: Vec<Block>,
    /// Whether each of its cycles has one way in.
    is_reducible: bool,
    /// Its cost with no arguments known.
    cost: i64,
    /// Why it can be inlined nowhere.
    obstacle: Option<&'static str>,
    has_pads: bool,
    has_feature_bound_call: bool,
    traits: legal::Traits,
}

impl Outline {
    pub fn of(editor: &Editor) -> Outline {
        let graph = editor.graph();
        let order: Vec<Block> = graph.order().iter().map(|&node| Block::from_u32(node)).collect();
        Outline {
            is_reducible: graph.retreating_edges().all(|(from, to)| editor.dominators().dominates(to, from)),
            cost: cost::of_body(editor.facts(), &order),
            obstacle: legal::obstacle(editor, &order),
            has_pads: order.iter().any(|&block| {
                editor[editor.leader(block)].op.is_pad() || editor[editor.terminator(block)].op == Op::Resume
            }),
            has_feature_bound_call: legal::has_feature_bound_call(editor, &order),
            traits: legal::Traits::of(editor.module, editor.facts().signature()),
            order,
        }
    }

    pub fn needs_personality(&self) -> bool {
        self.has_pads
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Only what is marked `alwaysinline`.
    Always,
    /// Whatever pays.
    All,
    /// Only the calls that have come to name their callee since the last run.
    Uncovered,
}

struct Candidate {
    call: Inst,
    site: Site,
    /// How many copies deep it is.
    depth: usize,
}

pub fn run(cx: &mut Context, mode: Mode) {
    let editor = &cx.editor;
    let is_candidate = |&call: &Inst| {
        editor.block_of(call).is_some() && editor.callee(call).is_some_and(|callee| cx.callees.is_defined(callee))
    };
    let mut calls: Vec<Inst> = match mode {
        Mode::Uncovered => std::mem::take(&mut cx.indirect_calls),
        _ => editor.all_insts().filter(|&inst| editor[inst].op.call().is_some()).collect(),
    };
    calls.retain(is_candidate);
    calls.retain(|&call| mode != Mode::Always || editor.facts().call_kinds(call).has(AttrKind::AlwaysInline));
    if !calls.is_empty() {
        cfg::remove_unreachable(cx);
        let pending = cost::sites(&cx.editor, &calls).map(|(call, site)| Candidate { call, site, depth: 0 }).collect();
        inline_all(cx, mode, pending);
    }
    let editor = &cx.editor;
    let is_indirect = |&inst: &Inst| {
        editor[inst].op.call().is_some()
            && editor.block_of(inst).is_some()
            && editor.operands(inst)[0].as_const().is_none()
    };
    cx.indirect_calls = editor.insts.keys().filter(is_indirect).collect();
}

/// What cutting the block of `call` costs in the long phis that follow it, counted like instructions that are added.
fn renaming_cost(editor: &Editor, call: Inst) -> i64 {
    let successors = editor.block_of(call).into_iter().flat_map(|block| editor.successors(block));
    let phis = successors.take(limits::EDGES_PER_BLOCK).filter_map(|next| editor.phis(next).next());
    let edges = phis.map(|phi| editor.operands(phi).len() / 2).filter(|&edges| edges > limits::INLINING_FREE_EDGES);
    (edges.sum::<usize>() / limits::EDGES_PER_INLINED) as i64
}

/// The last call goes first, so that cutting a block at a call moves only what is left between two calls.
fn inline_all(cx: &mut Context, mode: Mode, mut pending: Vec<Candidate>) {
    let (callees, block_count) = (cx.callees, cx.editor.blocks.len());
    let traits = legal::Traits::of(cx.editor.module, cx.editor.facts().signature());
    let flattens = cx.editor.module.has_attr(cx.editor.facts().signature().fn_attrs, AttrKind::Flatten);
    let mut room = limits::INLINED_INTO_ONE + limits::INLINED_PER_INSTRUCTION * cx.editor.insts.len() as i64;
    while let Some(Candidate { call, site, depth }) = pending.pop() {
        let Some(id) =
            cx.editor.callee(call).filter(|&id| cx.editor.block_of(call).is_some() && callees.is_defined(id))
        else {
            continue;
        };
        callees.tell(&mut cx.editor, call);
        let is_forced = flattens || cx.editor.facts().call_kinds(call).has(AttrKind::AlwaysInline);
        if mode == Mode::Always && !is_forced {
            continue;
        }
        let (span, name) = (cx.editor[call].span, || crate::text::global_text(cx.editor.module, id));
        let decide = |callee: &Finished| {
            legal::check(cx, call, &traits, callee)?;
            (depth < limits::INLINING_DEPTH).then_some(()).ok_or("it is too many inlined calls deep")?;
            let size = callee.function.insts.len() as i64;
            (room > if is_forced { size - limits::FORCED_INLINING } else { 0 })
                .then_some(())
                .ok_or("the caller has grown too much")?;
            Ok(if is_forced {
                Verdict::forced(&callee.outline)
            } else {
                cost::weigh(&cx.editor, call, site, callee, cx.goal, callees.is_called_once(id))
            })
        };
        let callee = callees.finished(id).ok_or("it is in a cycle of calls with its caller");
        let (callee, verdict) = match callee.and_then(|callee| Ok((callee, decide(callee)?))) {
            Ok((callee, verdict)) if verdict.pays() => (callee, verdict),
            refusal => {
                cx.log.remark(span, || {
                    (
                        format!("did not inline `{}`", name()),
                        refusal.map_or_else(str::to_owned, |(_, verdict)| verdict.to_string()),
                    )
                });
                cx.log.count("Number of calls left for the growth limit", usize::from(room <= 0));
                continue;
            }
        };
        cx.log.remark(span, || (format!("inlined `{}`", name()), verdict.to_string()));
        cx.log.count("Number of calls inlined", 1);
        let before = cx.editor.insts.len();
        room -= renaming_cost(&cx.editor, call);
        let calls = graft::graft(&mut cx.editor, call, callee);
        room -= (cx.editor.insts.len() - before) as i64;
        cx.inheritance.take_from(cx.editor.module, callee);
        // The others were weighed in the callee, and nothing more is known of them here.
        pending.extend(calls.into_iter().map(|call| Candidate { call, site, depth: depth + 1 }));
    }
    cx.editor.drop_empty_blocks();
    if cx.editor.blocks.len() > block_count {
        cfg::remove_unreachable(cx);
        cx.editor.arrange_blocks();
    }
}
