//! Which binding holds for each part of each variable, where each IR block starts.

use cranelift_entity::SecondaryMap;

use super::MAX_SWEEPS;
use super::records::{Piece, Variables};
use crate::analysis::Graph;
use crate::ir::{Block, Function};
use crate::machine::Files;
use crate::machine::vocabulary::DiReader;

/// From this many pieces on, those whose scopes are over are forgotten.
const TIDY_PIECES: usize = 24;
/// The most pieces that all the blocks of a function start with. Any more are optimised out.
const MAX_PIECES: usize = 1 << 22;

/// Pieces that have a binding, in order, none of which overlap.
#[derive(Clone, Default, PartialEq)]
pub(super) struct State(pub Vec<Piece>);

impl State {
    fn span(&self, variable: u32) -> std::ops::Range<usize> {
        let first = self.0.partition_point(|piece| piece.variable < variable);
        first..first + self.0[first..].iter().take_while(|piece| piece.variable == variable).count()
    }

    pub fn of(&self, variable: u32) -> &[Piece] {
        &self.0[self.span(variable)]
    }

    /// What `event` leaves of a piece in memory is still there. What it leaves of a value is lost.
    pub fn apply(&mut self, event: Piece, variables: &Variables) {
        let own = self.span(event.variable);
        let first = own.start + self.0[own.clone()].partition_point(|piece| piece.end <= event.start);
        let end = own.start + self.0[own].partition_point(|piece| piece.start < event.end);
        if let ([old], Some(_)) = (&mut self.0[first..end], event.binding)
            && (old.start, old.end) == (event.start, event.end)
        {
            *old = event;
            return;
        }
        let is_left = |piece: &Piece| piece.start < piece.end && is_memory(piece, variables);
        let before = self.0[first..end].first().map(|&old| Piece { end: event.start, ..old }).filter(is_left);
        let after = self.0[first..end].last().map(|&old| Piece { start: event.end, ..old }).filter(is_left);
        self.0.splice(first..end, [before, event.binding.map(|_| event), after].into_iter().flatten());
    }

    /// What both `self` and `other` say.
    fn meet(&self, other: &State, variables: &Variables) -> State {
        let (mut both, mut mine, mut theirs) = (Vec::with_capacity(self.0.len()), &self.0[..], &other.0[..]);
        while let ([one, my_rest @ ..], [another, their_rest @ ..]) = (mine, theirs) {
            let common = Piece { start: one.start.max(another.start), end: one.end.min(another.end), ..*one };
            let agree = (one.variable, one.binding) == (another.variable, another.binding) && common.start < common.end;
            if agree && (one == another || is_memory(one, variables)) {
                both.push(common);
            }
            if (one.variable, one.end) <= (another.variable, another.end) {
                mine = my_rest;
            } else {
                theirs = their_rest;
            }
        }
        State(both)
    }
}

fn is_memory(piece: &Piece, variables: &Variables) -> bool {
    piece.binding.is_some_and(|binding| variables.bindings[binding as usize].memory.is_some())
}

/// For each scope, one more than the rank of the last block that has code in it.
fn scope_ends(variables: &mut Variables, reader: DiReader, files: &Files, graph: &Graph) -> Vec<u32> {
    let (function, scopes, mut ends) = (reader.function.expect("it has records"), &mut variables.scopes, Vec::new());
    for (&block, end) in graph.order().iter().zip(1..) {
        for location in function.insts_of(Block::from_u32(block)).filter_map(|at| function.location(reader.module, at))
        {
            let scope = scopes.locate(reader, files, location).0;
            ends.resize(scopes.count(), 0);
            ends[scope as usize] = end;
        }
    }
    ends.resize(scopes.count(), 0);
    for scope in (1..scopes.count()).rev() {
        let parent = scopes.parent(scope as u32) as usize;
        ends[parent] = ends[parent].max(ends[scope]);
    }
    ends[0] = u32::MAX;
    ends
}

/// The state at the start of each block that can run.
pub(super) fn entries(
    variables: &mut Variables,
    reader: DiReader,
    files: &Files,
    function: &Function,
) -> SecondaryMap<Block, Option<State>> {
    let graph = Graph::of(function);
    let is_small = variables.all.len() < TIDY_PIECES || graph.order().len() == 1;
    let ends = if is_small { Vec::new() } else { scope_ends(variables, reader, files, &graph) };
    let (mut entries, mut is_due) = (SecondaryMap::<Block, Option<State>>::new(), vec![false; graph.node_count()]);
    (entries[function.entry()], is_due[function.entry().as_u32() as usize]) = (Some(State::default()), true);
    for sweep in 0.. {
        if !is_due.contains(&true) {
            break;
        } else if sweep == MAX_SWEEPS {
            entries.values_mut().flatten().for_each(|state| state.0.clear());
            break;
        }
        for (&block, rank) in graph.order().iter().zip(1..) {
            if !std::mem::take(&mut is_due[block as usize]) {
                continue;
            }
            let mut state = entries[Block::from_u32(block)].clone().expect("a block is due once it is reached");
            let events = &variables.events[variables.events_of[Block::from_u32(block)].range()];
            events.iter().for_each(|&event| state.apply(event, variables));
            if state.0.len() >= TIDY_PIECES && !is_small {
                state.0.retain(|piece| ends[variables.all[piece.variable as usize].scope as usize] >= rank);
            }
            state.0.truncate(MAX_PIECES / graph.order().len());
            for &next in graph.successors(block) {
                let known = &mut entries[Block::from_u32(next)];
                let new = Some(known.as_ref().map_or_else(|| state.clone(), |known| known.meet(&state, variables)));
                is_due[next as usize] |= *known != new;
                *known = new;
            }
        }
    }
    entries
}
