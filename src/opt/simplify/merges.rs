//! Replaces a load by phis of what each path to it has left in memory. If one edge into the load's own block brings
//! nothing, the load moves onto that edge.
//!
//! Going back over an edge, a phi of the block stands for what it takes on that edge, so the address is always spelled
//! in the values of the turn of the loop whose writes it is compared with. Nothing changes until the search has ended.

use smallvec::SmallVec;

use super::Flow;
use super::loads::{Content, Key, Loads, accessed_value};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;
use crate::opt::memory::{Address, Link, Object, Place, State};

#[derive(Clone, Copy)]
enum Source {
    /// An earlier access.
    Seen(Inst),
    /// What this write leaves.
    Written(Inst, Content),
    /// The planned phi with this index.
    Phi(usize),
}

struct Planned {
    block: Block,
    address: Address,
    /// One for each edge. A closed edge has none, nor has the one that the load moves to.
    sources: SmallVec<[(Block, Option<Source>); 4]>,
}

struct Search<'s, 'a, 'f> {
    loads: &'s mut Loads<'a>,
    editor: &'s mut Editor<'f>,
    flow: &'s Flow,
    ty: Type,
    phis: Vec<Planned>,
    steps: usize,
}

/// Where a search along a straight line ends.
enum End {
    Found(Source),
    Merge(Block),
}

impl Search<'_, '_, '_> {
    /// Goes back from `state`, which holds in `block`.
    fn along_line(&mut self, mut state: State, block: Block, place: &Place) -> Option<End> {
        let nearest = self.loads.nearest(self.editor, self.flow, &Key::new(place.address, self.ty), block);
        loop {
            if let Some(seen) = nearest.filter(|seen| seen.state == state) {
                return Some(End::Found(Source::Seen(seen.inst)));
            }
            self.steps += 1;
            match self.loads.chains.link(state) {
                _ if self.steps > limits::MERGE_STEPS => return None,
                Link::Entry => return None,
                Link::Merge(block) => return Some(End::Merge(block)),
                Link::Write(Some(write), _) if self.loads.clobbers(self.editor, state, write, place) => {
                    let content = self.loads.content(self.editor, state, write, place, self.ty)?;
                    return Some(End::Found(Source::Written(write, content)));
                }
                Link::Write(_, before) => state = before,
            }
        }
    }

    /// What `place` holds on the edge from `from` to `block`.
    fn on_edge(&mut self, from: Block, block: Block, place: &Place) -> Option<Source> {
        let (place, origin) = (self.translated(from, block, place)?, self.flow.origin(from));
        let merge = match self.along_line(self.loads.chains.at_end(origin), origin, &place)? {
            End::Found(source) => return Some(source),
            End::Merge(merge) => merge,
        };
        if let Some(index) = self.phis.iter().position(|phi| phi.block == merge) {
            return (self.phis[index].address == place.address).then_some(Source::Phi(index));
        }
        let index = self.plan(merge, &place)?;
        for edge in 0..self.phis[index].sources.len() {
            let from = self.phis[index].sources[edge].0;
            if self.flow.is_open(from, merge) {
                self.phis[index].sources[edge].1 = Some(self.on_edge(from, merge, &place)?);
            }
        }
        Some(Source::Phi(index))
    }

    fn plan(&mut self, block: Block, place: &Place) -> Option<usize> {
        let edges = self.editor.predecessors(block);
        self.steps += edges.len();
        (self.steps <= limits::MERGE_STEPS).then_some(())?;
        self.phis.push(Planned {
            block,
            address: place.address,
            sources: edges.iter().map(|&from| (from, None)).collect(),
        });
        Some(self.phis.len() - 1)
    }

    /// `place` as it is spelled at the end of `from`, which leads to `block`.
    fn translated(&mut self, from: Block, block: Block, place: &Place) -> Option<Place> {
        let (editor, old) = (&*self.editor, place.address);
        if old.parts().all(|part| self.flow.is_above(editor, part, block)) {
            return Some(*place);
        }
        let on_edge = |part: Value| match part.as_inst().filter(|&inst| matches!(editor[inst].op, Op::Phi)) {
            Some(phi) if editor.block_of(phi) == Some(block) => Some(editor.incoming_from(phi, from)),
            _ => self.flow.is_above(editor, part, block).then_some(part),
        };
        let index_bits = editor.index_type(editor.type_of(old.root)).int_bits()?;
        let mut address = Address { root: on_edge(old.root)?, terms: [None; 2], offset: old.offset };
        for (index, scale) in old.terms.into_iter().flatten() {
            address = address.plus(editor, on_edge(index)?, scale, index_bits)?;
        }
        let address = address.resolved(editor.facts());
        Some(Place { address, object: self.loads.aliasing.object(editor, address.root), ..*place })
    }

    /// Makes the planned phis, and returns the first.
    fn build(&mut self, load: Inst, moved: Option<(Block, Value)>) -> Value {
        let editor = &mut *self.editor;
        let phis: Vec<Inst> = self.phis.iter().map(|phi| editor.add_phi(phi.block, load, self.ty, &[])).collect();
        for (index, (planned, &phi)) in self.phis.iter().zip(&phis).enumerate() {
            let mut operands: SmallVec<[Value; 8]> = SmallVec::new();
            for &(from, source) in &planned.sources {
                let earlier = operands.chunks_exact(2).find(|pair| pair[1] == from.into()).map(|pair| pair[0]);
                let value = earlier.unwrap_or_else(|| match source {
                    Some(Source::Seen(access)) => {
                        editor.keep_loose_attachments(access, load);
                        accessed_value(editor, access)
                    }
                    Some(Source::Written(write, content)) => content.value(editor, write, self.ty),
                    Some(Source::Phi(index)) => phis[index].into(),
                    None => moved
                        .filter(|moved| index == 0 && moved.0 == from)
                        .map_or_else(|| editor.filler(load), |moved| moved.1),
                });
                operands.extend([value, from.into()]);
            }
            editor.set_operands(phi, &operands);
        }
        let first = phis[0];
        editor.remove_trivial_phis(phis[1..].iter().rev().copied().collect(), |phi| phi > first);
        first.into()
    }
}

/// Whether `value`, as `block` computes it, can be computed on the edges into it.
fn can_translate(editor: &Editor, flow: &Flow, value: Value, block: Block, depth: u32) -> bool {
    let Some(inst) = value.as_inst().filter(|_| !flow.is_above(editor, value, block)) else { return true };
    match editor[inst].op {
        Op::Phi => true,
        Op::GetElementPtr { .. } | Op::Cast(_) | Op::Binary(BinaryOp::Add | BinaryOp::Shl) => {
            depth > 0
                && editor.operands(inst).iter().all(|&operand| can_translate(editor, flow, operand, block, depth - 1))
        }
        _ => false,
    }
}

impl Loads<'_> {
    /// `is_certain` tells whether `load` runs whenever its block is entered.
    pub(super) fn merge_paths(
        &mut self,
        editor: &mut Editor,
        flow: &mut Flow,
        load: Inst,
        place: &Place,
        is_certain: bool,
    ) -> Option<Value> {
        let (ty, home, state) = (editor[load].ty, editor.block_of(load)?, self.state);
        let is_own = matches!(place.object, Object::Own(_));
        let has_seen = self.newest(&Key::new(place.address, ty)).is_some();
        let is_phi = |part: Value| {
            part.as_inst().is_some_and(|inst| matches!(editor[inst].op, Op::Phi) && editor.block_of(inst) == Some(home))
        };
        let is_header = || {
            flow.graph
                .predecessors(home.as_u32())
                .iter()
                .any(|&from| flow.graph.rank(from) >= flow.graph.rank(home.as_u32()))
        };
        // Otherwise no path has an access that the walk knows of, nor one on a back edge that it is likely to find.
        (has_seen || is_own || place.address.parts().any(is_phi) || is_header()).then_some(())?;
        let mut search = Search { loads: self, editor, flow, ty, phis: Vec::new(), steps: 0 };
        let block = match search.along_line(state, home, place)? {
            End::Merge(block) => block,
            End::Found(Source::Written(write, content)) => return Some(content.value(editor, write, ty)),
            End::Found(_) => return None,
        };
        search.plan(block, place)?;
        let (mut lacking, mut is_useful) = (None, false);
        for edge in 0..search.phis[0].sources.len() {
            let (from, planned) = (search.phis[0].sources[edge].0, search.phis.len());
            if !flow.is_open(from, block) {
                continue;
            }
            // Edges from one block bring the same, though a second search might run out of steps.
            let earlier = search.phis[0].sources[..edge].iter().find(|source| source.0 == from).map(|source| source.1);
            let source = earlier.unwrap_or_else(|| search.on_edge(from, block, place));
            search.phis[0].sources[edge].1 = source;
            is_useful |= source.is_some();
            if source.is_none() {
                search.phis.truncate(planned);
                (lacking.replace(edge).is_none() && block == home && is_certain).then_some(())?;
            }
        }
        is_useful.then_some(())?;
        let Some(edge) = lacking else { return Some(search.build(load, None)) };
        let (editor, from) = (&mut *search.editor, search.phis[0].sources[edge].0);
        let needs_block = editor.jump_target(from).is_none();
        let can_split =
            matches!(editor[editor.terminator(from)].op, Op::CondBr | Op::Switch) && editor.can_redirect(from, block);
        (!flow.dominates(block, from) && (!needs_block || can_split)).then_some(())?;
        can_translate(editor, flow, editor.operands(load)[0], block, 2).then_some(())?;
        let place_of_load = if needs_block { editor.gather_edges(&[from], block) } else { from };
        let moved = editor.translate(load.into(), block, place_of_load);
        search.phis[0].sources[edge].0 = place_of_load;
        let value = search.build(load, Some((place_of_load, moved)));
        flow.sources.extend(needs_block.then_some(from));
        Some(value)
    }
}
