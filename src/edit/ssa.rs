//! Restores SSA form once a value has several definitions, and removes the phis that merge one value.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{Editor, Use};
use crate::analysis::Graph;
use crate::ir::*;

/// The search for the definitions that reach some uses. It goes back from each use, and makes a phi at each join.
struct Repair<'a> {
    graph: &'a Graph,
    /// The first definition, which lends the phis their type and name.
    model: Inst,
    /// The last definition of each block that has one.
    at_end: HashMap<Block, Inst>,
    at_start: HashMap<Block, Value>,
    phis: Vec<Inst>,
}

impl Repair<'_> {
    fn leaving(&mut self, editor: &mut Editor, block: Block) -> Value {
        self.at_end.get(&block).map(|&inst| inst.into()).unwrap_or_else(|| self.entering(editor, block))
    }

    fn entering(&mut self, editor: &mut Editor, mut block: Block) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_start.get(&block) {
                break known;
            }
            passed.push(block);
            match *self.graph.predecessors(block.as_u32()) {
                _ if block == editor.entry() || !self.graph.is_reachable(block.as_u32()) => {
                    break editor.filler(self.model);
                }
                [only] => block = Block::from_u32(only),
                _ => break self.new_phi(editor, block).into(),
            }
            if let Some(&inst) = self.at_end.get(&block) {
                break inst.into();
            }
        };
        self.at_start.extend(passed.into_iter().map(|block| (block, value)));
        value
    }

    fn new_phi(&mut self, editor: &mut Editor, block: Block) -> Inst {
        let phi = editor.create(Op::Phi, editor[self.model].ty, &[], editor[self.model].span);
        editor.set_name(phi, editor[self.model].name);
        editor.insert(phi, Position::Start(block));
        self.phis.push(phi);
        phi
    }
}

impl Editor<'_> {
    /// Takes `definitions` as assignments to one variable, and makes each use of any of them a use of the one that
    /// reaches it, through new phis where need be. Where none does, the value is poison.
    pub fn repair_ssa(&mut self, definitions: &[Inst]) {
        let Some(&model) = definitions.first() else { return };
        let graph = self.graph();
        let mut repair =
            Repair { graph: &graph, model, at_end: HashMap::new(), at_start: HashMap::new(), phis: Vec::new() };
        let home = |editor: &Editor, inst| editor.block_of(inst).expect("definitions and users are in blocks");
        let last_from = |editor: &Editor, start: Option<Inst>| {
            std::iter::successors(start, |&inst| editor.previous(inst)).find(|inst| definitions.contains(inst))
        };
        for &inst in definitions {
            let block = home(self, inst);
            repair.at_end.extend(last_from(self, self.last(block)).map(|last| (block, last)));
        }
        let uses: Vec<Use> = definitions.iter().flat_map(|&inst| self.uses(inst.into())).collect();
        for used in uses {
            let block = home(self, used.user);
            let value = if self[used.user].op == Op::Phi {
                let from = self.operands(used.user)[used.index + 1].as_block().expect("a phi pairs values with blocks");
                repair.leaving(self, from)
            } else {
                let start = self.previous(used.user).filter(|_| repair.at_end.contains_key(&block));
                last_from(self, start).map_or_else(|| repair.entering(self, block), Value::from)
            };
            self.set_operand(used, value);
        }
        let mut filled = 0;
        while let Some(&phi) = repair.phis.get(filled) {
            for from in graph.predecessors(home(self, phi).as_u32()).iter().map(|&node| Block::from_u32(node)) {
                let value = repair.leaving(self, from);
                self.add_incoming(phi, value, from);
            }
            filled += 1;
        }
        let first_new = repair.phis.first().copied();
        self.remove_trivial_phis(repair.phis, |phi| Some(phi) >= first_new);
    }

    /// Replaces each of `phis` that has one value besides itself by that value, and then any phi that this leaves so,
    /// if `may_go` allows it.
    pub fn remove_trivial_phis(&mut self, phis: Vec<Inst>, may_go: impl Fn(Inst) -> bool) {
        let mut pending = VecDeque::from(phis);
        while let Some(phi) = pending.pop_front() {
            let only = {
                let mut others = self.incoming(phi).map(|(value, _)| value).filter(|&value| value != phi.into());
                others.next().filter(|&first| self.block_of(phi).is_some() && others.all(|value| value == first))
            };
            if let Some(value) = only {
                pending.extend(self.users(phi.into()).filter(|&user| self[user].op == Op::Phi && may_go(user)));
                self.replace(phi, value);
            }
        }
    }
}
