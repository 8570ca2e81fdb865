//! One walk down the dominator tree, which applies the fold rules, reuses equal values, forwards loads and decides
//! what the branches so far have settled.
//!
//! The walk sees a block after all that lead to it but for back edges. It leaves the edges as they are until it is
//! done, and skips the blocks that a decided branch has cut off.

mod correlate;
mod loads;
mod merges;
mod numbers;

use std::rc::Rc;

use bitflags::bitflags;
use loads::Loads;
use numbers::Numbers;
use smallvec::SmallVec;

use super::conditions::Conditions;
use super::fold::{Folder, Tier};
use super::{Context, Log, cfg, dce, limits};
use crate::analysis::{Dominators, Effect, Graph};
use crate::edit::Editor;
use crate::ir::*;

bitflags! {
    #[derive(Clone, Copy)]
    pub struct Parts: u8 {
        const RULES = 1;
        /// Reuses a dominating computation, or what a dominating access shows that memory holds.
        const NUMBERS = 1 << 1;
        /// Replaces a load by a phi of what each path has left in memory.
        const MERGES = 1 << 2;
        const CONDITIONS = 1 << 3;
    }
}

/// Where control can go from a block.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Unvisited,
    /// The block itself never runs.
    Nowhere,
    Only(Block),
    Anywhere,
}

/// The graph as it was when the walk began, and which of its edges can still be taken.
struct Flow {
    graph: Rc<Graph>,
    dominators: Rc<Dominators>,
    exits: Vec<Exit>,
    /// For each block that the walk has put on an edge, the edge's source.
    sources: Vec<Block>,
}

impl Flow {
    /// The block of the graph that stands for `block`.
    #[inline]
    fn origin(&self, block: Block) -> Block {
        let added = (block.as_u32() as usize).checked_sub(self.graph.node_count());
        added.map_or(block, |index| self.sources[index])
    }

    #[inline]
    fn dominates(&self, above: Block, below: Block) -> bool {
        (above.as_u32() as usize) < self.graph.node_count()
            && self.dominators.dominates(above.as_u32(), self.origin(below).as_u32())
    }

    fn is_open(&self, from: Block, to: Block) -> bool {
        match self.exits[self.origin(from).as_u32() as usize] {
            Exit::Nowhere => false,
            Exit::Only(target) => target == to || self.origin(from) != from,
            Exit::Unvisited | Exit::Anywhere => true,
        }
    }

    /// Whether `value` is computed before `block` is entered, on every path.
    fn is_above(&self, function: &Function, value: Value, block: Block) -> bool {
        value.as_inst().is_none()
            || function.home_of(value).is_some_and(|home| home != block && self.dominates(home, block))
    }
}

struct Walk<'a, 'f, 'l> {
    folder: Folder<'a, 'f>,
    log: &'a mut Log<'l>,
    parts: Parts,
    flow: Flow,
    conditions: Conditions,
    numbers: Numbers,
    loads: Option<Loads<'a>>,
    /// Whether the current block is sure to get as far as the current instruction. Only merging needs to know.
    is_certain: bool,
    /// How many more users deep the changes at each instruction may let a rule apply.
    reach: Vec<u8>,
}

pub fn run(cx: &mut Context, parts: Parts) {
    cfg::remove_unreachable(cx);
    let (graph, dominators) = (cx.editor.graph(), cx.editor.dominators());
    let loads = parts.contains(Parts::NUMBERS).then(|| Loads::new(cx, &graph));
    let conditions = Conditions::new(&cx.editor);
    let (order, numbers) = (cfg::dominator_order(&graph, &dominators), Numbers::new(cx.editor.insts.len()));
    let (edits, reach) = (cx.editor.edits(), vec![0; cx.editor.insts.len()]);
    let mut walk = Walk {
        folder: Folder::new(&mut cx.editor, Tier::Everyday, cx.log.options.record_folds),
        log: &mut cx.log,
        parts,
        flow: Flow { exits: vec![Exit::Unvisited; graph.node_count()], graph, dominators, sources: Vec::new() },
        conditions,
        numbers,
        loads,
        is_certain: true,
        reach,
    };
    let mut path: Vec<(Block, usize)> = Vec::new();
    for block in order.into_iter().map(Block::from_u32) {
        while let Some((_, mark)) = path.pop_if(|(above, _)| !walk.flow.dominates(*above, block)) {
            walk.conditions.undo_to(mark);
        }
        path.push((block, walk.conditions.mark()));
        walk.block(block);
    }
    let has_split_edges = !walk.flow.sources.is_empty();
    if cx.editor.order.len() > 1 && (cfg::prune(cx) || cx.editor.edits() != edits) {
        dce::run(cx);
    }
    has_split_edges.then(|| cx.editor.arrange_blocks());
}

impl<'f> Walk<'_, 'f, '_> {
    #[inline]
    fn editor(&mut self) -> &mut Editor<'f> {
        self.folder.editor()
    }

    fn block(&mut self, block: Block) {
        let (flow, node) = (&self.flow, block.as_u32());
        let sources = flow.graph.predecessors(node).iter().map(|&from| Block::from_u32(from));
        let mut entries = sources.filter(|&from| flow.is_open(from, block) && !flow.dominates(block, from));
        let (first, second) = (entries.next(), entries.next());
        if first.is_none() && block != self.folder.editor().entry() {
            self.flow.exits[node as usize] = Exit::Nowhere;
            return;
        }
        if let (Some(from), None, true) = (first, second, self.parts.contains(Parts::CONDITIONS))
            && self.flow.dominates(from, block)
        {
            self.enter(from, block);
        }
        self.loads.iter_mut().for_each(|loads| loads.enter(block));
        self.is_certain = self.parts.contains(Parts::MERGES);
        let mut next = self.editor().first(block);
        while let Some(inst) = next {
            if self.editor().block_of(inst).is_some() {
                self.visit(block, inst);
            }
            next = self.editor().next(inst);
        }
        let editor = self.folder.editor();
        self.flow.exits[node as usize] =
            cfg::only_target(editor, editor.terminator(block)).map_or(Exit::Anywhere, Exit::Only);
    }

    /// Simplifies `first`, and then whatever a rule has built in its place.
    fn visit(&mut self, block: Block, first: Inst) {
        let write = self.loads.as_ref().and_then(|loads| loads.state_after(block, first));
        let (mut next, mut pending, mut folds) = (Some(first), SmallVec::<[Inst; 4]>::new(), 0);
        while let Some(inst) = next.take().or_else(|| pending.pop()) {
            let editor = self.folder.editor();
            if editor.block_of(inst).is_none() {
                continue;
            }
            if write.is_none() && editor[inst].ty != Type::VOID && editor.is_dead(inst) {
                editor.erase_with_operands(inst);
                continue;
            }
            let op = editor[inst].op;
            if matches!(op, Op::Phi) && self.settle_phi(block, inst) {
                continue;
            }
            if self.parts.contains(Parts::CONDITIONS) {
                self.use_known_operands(inst);
            }
            let is_recent = self.is_recent(inst);
            if is_recent
                && self.parts.contains(Parts::RULES)
                && folds < limits::FOLDS_PER_INSTRUCTION
                && let Some(result) = self.folder.fold(inst, self.log)
            {
                folds += 1;
                pending.extend(self.folder.built_before(inst).filter(|_| !matches!(op, Op::Phi)).rev());
                if let (Op::Store(_), Some(state), Some(loads)) = (op, write, &mut self.loads) {
                    loads.chains.replace(state, result.as_inst());
                }
                self.replace(inst, result);
                continue;
            }
            if self.parts.contains(Parts::CONDITIONS) && self.correlate(inst, is_recent, &mut pending) {
                continue;
            }
            match op {
                _ if !self.parts.contains(Parts::NUMBERS) => {}
                Op::Load(_) if write.is_none() => self.load(block, inst),
                Op::Store(_) => write.into_iter().for_each(|state| self.store(block, inst, state)),
                _ if write.is_none() => self.number(block, inst),
                _ => {}
            }
        }
        if let (Some(state), Some(loads)) = (write, &mut self.loads) {
            loads.state = state;
        }
        let editor = self.folder.editor();
        self.is_certain = self.is_certain && (editor.block_of(first).is_none() || !editor.facts().may_leave(first));
    }

    /// Whether `inst`, or something that it is computed from, has changed since a walk with every rule last saw it.
    #[inline]
    fn is_recent(&mut self, inst: Inst) -> bool {
        if !self.parts.contains(Parts::RULES | Parts::CONDITIONS) {
            return true;
        }
        let editor = self.folder.editor();
        let reach_of = |operand: &Value| {
            Some(self.reach.get(operand.as_inst()?.as_u32() as usize).copied().unwrap_or(limits::CHANGE_REACH))
        };
        let own = if editor.settle(inst) {
            limits::CHANGE_REACH + 1
        } else {
            editor.operands(inst).iter().filter_map(reach_of).max().unwrap_or(0)
        };
        if let Some(reach) =
            self.reach.get_mut(inst.as_u32() as usize).filter(|_| !matches!(editor[inst].op, Op::Load(_)))
        {
            *reach = own.saturating_sub(1);
        }
        own > 0
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        self.editor().replace_uses(inst.into(), value);
        self.editor().erase_with_operands(inst);
    }

    /// Replaces a phi that takes one value on every open edge. That may dominate it only once the closed edges are
    /// gone.
    fn settle_phi(&mut self, block: Block, phi: Inst) -> bool {
        let (editor, flow) = (&*self.folder.editor(), &self.flow);
        let open = || editor.incoming(phi).filter(|&(value, from)| value != phi.into() && flow.is_open(from, block));
        let filler =
            |value: Value| editor.constant(value).filter(|own| matches!(own, Constant::Undef | Constant::Poison));
        let Some((only, _)) = open().find(|&(value, _)| filler(value).is_none()) else { return false };
        let is_forward = |from: Block| flow.exits[flow.origin(from).as_u32() as usize] != Exit::Unvisited;
        let stands_in = |value: Value| {
            filler(value).is_some_and(|own| *own == Constant::Poison || editor.facts().is_well_defined(only))
                && flow.is_above(editor, only, block)
        };
        let is_settled = open().all(|(value, _)| value == only || stands_in(value))
            && (open().any(|(value, from)| value == only && is_forward(from)) || flow.is_above(editor, only, block));
        is_settled.then(|| self.replace(phi, only)).is_some()
    }

    fn number(&mut self, block: Block, inst: Inst) {
        let editor = self.folder.editor();
        let state = match (editor[inst].op, editor.facts().effect(inst)) {
            (_, Effect::None) => 0,
            (Op::Call(_), Effect::Reads | Effect::Control) if editor[inst].ty != Type::VOID => {
                let facts = editor.facts().call_facts(inst);
                match facts.memory {
                    _ if facts.memory.writes() || facts.promises.contains(Promises::FRESH_RESULT) => return,
                    MemoryEffects::NONE
                        if !(0..editor.call_args(inst).len())
                            .any(|arg| editor.facts().argument_kinds(inst, arg).has(AttrKind::ByVal)) =>
                    {
                        0
                    }
                    _ => self.loads.as_ref().map_or(0, |loads| loads.state + 1),
                }
            }
            _ => return,
        };
        let flow = &self.flow;
        if let Some(earlier) = self.numbers.find_or_add(editor, inst, state, |home| flow.dominates(home, block)) {
            editor.merge(earlier, inst);
            self.log.count("Number of instructions replaced by an earlier one", 1);
        }
    }
}
