//! The instructions that are waiting for a visit in one sweep, and the edits that put their neighbours among them.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;

use super::rule::root_of;
use crate::edit::Editor;
use crate::ir::*;

#[derive(Clone, Copy, Default)]
struct Entry {
    queued: bool,
    /// The clock when it was last visited.
    visited: u32,
}

pub struct Queue {
    entries: SecondaryMap<Inst, Entry>,
    waiting: VecDeque<Inst>,
    /// How many visits there have been.
    clock: u32,
    /// The instructions whose operands or use counts have changed, and when.
    changed: Vec<(Inst, u32)>,
}

impl Queue {
    /// The instructions of the reachable blocks, definitions before uses, but for the `old` first that were made.
    pub fn new(editor: &Editor, old: usize) -> Queue {
        let mut entries = SecondaryMap::new();
        entries.resize(editor.insts.len());
        let mut queue =
            Queue { entries, waiting: VecDeque::with_capacity(editor.insts.len()), clock: 0, changed: Vec::new() };
        for &node in editor.graph().order() {
            let insts = editor.insts_of(Block::from_u32(node));
            insts.filter(|inst| inst.as_u32() as usize >= old).for_each(|inst| queue.visit_later(editor, inst));
        }
        queue
    }

    pub fn visit_next(&mut self, inst: Inst) {
        self.entries[inst].queued = true;
        self.waiting.push_front(inst);
    }

    #[inline]
    fn visit_later(&mut self, function: &Function, inst: Inst) {
        if root_of(function[inst].op) != 0 && !std::mem::replace(&mut self.entries[inst].queued, true) {
            self.waiting.push_back(inst);
        }
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    #[inline]
    pub fn next_to_visit(&mut self, function: &Function) -> Option<Inst> {
        loop {
            let inst = self.waiting.pop_front()?;
            self.clock += 1;
            self.entries[inst] = Entry { queued: false, visited: self.clock };
            if function.block_of(inst).is_some() {
                return Some(inst);
            }
        }
    }

    /// Replaces `root` by `value`, queues its users, and removes whatever that leaves unused.
    pub fn replace(&mut self, editor: &mut Editor, root: Inst, value: Value) {
        for user in editor.users(root.into()) {
            self.visit_later(editor, user);
            self.changed.push((user, self.clock));
        }
        editor.replace_uses(root.into(), value);
        let mut dead: smallvec::SmallVec<[Inst; 8]> = smallvec::smallvec![root];
        while let Some(inst) = dead.pop() {
            if editor.block_of(inst).is_none() {
                continue;
            }
            editor.erase_dead(inst);
            for used in editor.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                self.changed.push((used, self.clock));
                match editor.use_count(used.into()) {
                    0 if editor.facts().is_removable(used) => dead.push(used),
                    1 => self.visit_last_users(editor, used),
                    _ => {}
                }
            }
        }
    }

    /// Queues each instruction that has not been visited since something that it is computed from changed.
    ///
    /// The latest changes go first, so that each instruction is reached once, with the time that matters.
    pub fn add_affected(&mut self, editor: &Editor) {
        let mut reached = vec![false; if self.changed.is_empty() { 0 } else { editor.insts.len() }];
        while let Some((inst, time)) = self.changed.pop() {
            let is_gone = editor.block_of(inst).is_none();
            if is_gone || std::mem::replace(&mut reached[inst.as_u32() as usize], true) {
                continue;
            }
            let sees_operands = |user: &Inst| !matches!(editor[*user].op, Op::Load(_));
            self.changed.extend(editor.users(inst.into()).filter(sees_operands).map(|user| (user, time)));
            if self.entries[inst].visited <= time {
                self.visit_later(editor, inst);
            }
        }
    }

    /// A fold near the last user of an instruction may pay off now that it would free that instruction too.
    fn visit_last_users(&mut self, editor: &Editor, mut used: Inst) {
        for _ in 0..2 {
            let Some(user) = editor.users(used.into()).next() else { return };
            self.visit_later(editor, user);
            used = user;
        }
    }
}
