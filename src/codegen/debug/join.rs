//! The steps of code that stands for two copies of itself. A variable is only where both copies have it.

use hashbrown::HashMap;

use super::trail::{Found, Step, Trail};
use crate::codegen::lir::Origin;
use crate::ir::{self, Run};

/// Where the variables are in one copy, as far as its changes have been replayed.
#[derive(Default)]
struct Replay {
    /// The first step of the block, and the next of the changes.
    first: Option<u32>,
    next: usize,
    found: HashMap<u32, Found>,
}

impl Replay {
    /// Goes on to the end of `changes`, which belong to a block that starts at `first`, and lists what has moved.
    fn advance(&mut self, trail: &Trail, first: u32, changes: Run, moved: &mut Vec<u32>) {
        let end = changes.range().end;
        if self.first.replace(first) != Some(first) || end < self.next {
            moved.extend(self.found.drain().map(|(variable, _)| variable));
            self.next = trail.steps[first as usize].before.start as usize;
        }
        for &(variable, found) in &trail.changes[std::mem::replace(&mut self.next, end)..end] {
            self.found.insert(variable, found);
            moved.push(variable);
        }
    }
}

impl Trail {
    /// Takes the origins of some instructions in order, each with that of a copy which it now stands for too. The lines
    /// stay those of the first.
    pub fn join<'a>(&mut self, origins: impl Iterator<Item = (&'a mut Origin, Origin)>) {
        let first = self.steps.len() as u32;
        if first == 0 {
            return;
        }
        let (mut replays, mut moved) = ([Replay::default(), Replay::default()], Vec::new());
        for (kept, dropped) in origins {
            let numbers = [*kept, dropped].map(|origin| origin.expand().expect("it is a step").as_u32() as usize);
            let [before, during] = [|step: &Step| step.before, |step: &Step| step.during].map(|phase| {
                for (replay, number) in replays.iter_mut().zip(numbers) {
                    replay.advance(self, self.steps[number].first, phase(&self.steps[number]), &mut moved);
                }
                moved.sort_unstable();
                moved.dedup();
                let common = |variable: u32| {
                    let [a, b] =
                        replays.each_ref().map(|replay| replay.found.get(&variable).copied().unwrap_or_default());
                    (
                        variable,
                        if self.tokens[a.tokens.range()] == self.tokens[b.tokens.range()] {
                            a
                        } else {
                            Found::default()
                        },
                    )
                };
                Run::push(&mut self.changes, moved.drain(..).map(common))
            });
            *kept = ir::Inst::from_u32(self.steps.len() as u32).into();
            self.steps.push(Step { origin: self.steps[numbers[0]].origin, first, before, during });
        }
    }
}
