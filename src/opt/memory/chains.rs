//! The writes of a function, each linked to the state of memory before it. Paths meet in merges.

use super::{Aliasing, Place};
use crate::analysis::{Effect, Graph};
use crate::edit::Editor;
use crate::ir::*;

/// What memory holds at some points: all that one [`Link`] has left there.
pub type State = u32;

/// What made a state.
#[derive(Clone, Copy)]
pub enum Link {
    Entry,
    /// The start of a block whose edges bring different states, or that has phis.
    Merge(Block),
    /// An instruction that may write, unless it has gone, and the state before it.
    Write(Option<Inst>, State),
}

pub struct Chains {
    links: Vec<Link>,
    /// What each plain store writes, once that has been asked.
    places: Vec<Option<Place>>,
    /// The states at the start and at the end of each block, and the one that its first write makes.
    blocks: Vec<[State; 3]>,
}

impl Chains {
    /// All the blocks are reachable.
    pub fn new(editor: &Editor, graph: &Graph) -> Chains {
        let (mut links, mut blocks) = (vec![Link::Entry], vec![[0; 3]; graph.node_count()]);
        for &node in graph.order() {
            let (block, sources) = (Block::from_u32(node), graph.predecessors(node));
            let brought = |&from: &u32| (graph.rank(from) < graph.rank(node)).then(|| blocks[from as usize][1]);
            let has_phis = editor.phis(block).next().is_some();
            let shared = sources.first().map_or(Some(0), brought);
            let is_shared = sources.len() < 2 || !has_phis && sources.iter().all(|from| brought(from) == shared);
            let start = shared.filter(|_| is_shared).unwrap_or_else(|| {
                links.push(Link::Merge(block));
                links.len() as State - 1
            });
            let (mut state, first_write) = (start, links.len() as State);
            for inst in editor.insts_of(block).filter(|&inst| editor.facts().effect(inst) == Effect::Writes) {
                links.push(Link::Write(Some(inst), state));
                state = links.len() as State - 1;
            }
            blocks[node as usize] = [start, state, first_write];
        }
        Chains { places: vec![None; links.len()], links, blocks }
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub fn link(&self, state: State) -> Link {
        self.links[state as usize]
    }

    pub fn at_start(&self, block: Block) -> State {
        self.blocks[block.as_u32() as usize][0]
    }

    pub fn at_end(&self, block: Block) -> State {
        self.blocks[block.as_u32() as usize][1]
    }

    /// The state that `inst` of `block` makes from `state`, if it is one of the writes.
    #[inline]
    pub fn after(&self, block: Block, state: State, inst: Inst) -> Option<State> {
        let [start, _, first_write] = self.blocks[block.as_u32() as usize];
        let next = if state == start { first_write } else { state + 1 };
        matches!(self.links.get(next as usize), Some(&Link::Write(Some(own), _)) if own == inst).then_some(next)
    }

    /// Says that the write which made `state` is now `inst`, or is gone.
    pub fn replace(&mut self, state: State, inst: Option<Inst>) {
        if let Link::Write(own, _) = &mut self.links[state as usize] {
            (*own, self.places[state as usize]) = (inst, None);
        }
    }

    /// What the plain store that made `state` writes.
    #[inline]
    pub fn place(&mut self, editor: &Editor, aliasing: &mut Aliasing, state: State, store: Inst) -> &Place {
        self.places[state as usize].get_or_insert_with(|| aliasing.place_of(editor, store))
    }

    pub fn set_place(&mut self, state: State, place: Place) {
        self.places[state as usize] = Some(place);
    }

    /// Whether `inst`, which made `state`, may write `place`.
    #[inline]
    pub fn clobbers(
        &mut self,
        editor: &Editor,
        aliasing: &mut Aliasing,
        state: State,
        inst: Inst,
        place: &Place,
    ) -> bool {
        if matches!(editor[inst].op, Op::Store(Access { ordering: None, .. })) {
            let own = *self.place(editor, aliasing, state, inst);
            aliasing.may_alias(editor, &own, place)
        } else {
            aliasing.access(editor, inst, place, ModRef::Write).writes()
        }
    }
}
