//! The side tables of one sweep: who uses each instruction, and which instructions are waiting for a visit.
//!
//! A list of users only grows; an entry whose user has been removed is skipped. Counts are exact. Debug records have
//! a list of their own, which only [`Uses::replace`] reads, so they never change what is folded or in which order.

use std::collections::VecDeque;

use super::rule::root_of;
use crate::analysis::Facts;
use crate::ir::*;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    count: u32,
    first: u32,
    first_record: u32,
    queued: bool,
    /// The clock when it was last visited.
    visited: u32,
}

const UNUSED: Entry = Entry { count: 0, first: END, first_record: END, queued: false, visited: 0 };

#[derive(Clone, Copy)]
struct Link {
    user: Inst,
    operand: u32,
    next: u32,
}

/// The instructions in the list that starts at `first`, removed ones included.
fn users(links: &[Link], first: u32) -> impl Iterator<Item = Inst> {
    std::iter::successors(links.get(first as usize), |link| links.get(link.next as usize)).map(|link| link.user)
}

/// Use counts, lists of users, and the queue of instructions to visit.
pub struct Uses {
    entries: Vec<Entry>,
    links: Vec<Link>,
    queue: VecDeque<Inst>,
    /// How many visits there have been.
    clock: u32,
    /// The instructions whose operands or use counts have changed, and when.
    changed: Vec<(Inst, u32)>,
}

impl Uses {
    /// The tables for `blocks`, whose instructions are queued in order.
    pub fn new(function: &Function, blocks: impl Iterator<Item = Block>) -> Uses {
        let len = function.insts.len();
        let (links, queue) = (Vec::with_capacity(len + len / 2), VecDeque::with_capacity(len));
        let mut uses = Uses { entries: vec![UNUSED; len], links, queue, clock: 0, changed: Vec::new() };
        for inst in blocks.flat_map(|block| function.insts_of(block)) {
            uses.add_operands(function, inst);
            uses.visit_later(function, inst);
        }
        uses
    }

    fn entry(&mut self, inst: Inst) -> &mut Entry {
        &mut self.entries[inst.as_u32() as usize]
    }

    /// How many operands are `inst`; none for one that is only proposed.
    #[inline]
    pub fn count(&self, inst: Inst) -> u32 {
        self.entries.get(inst.as_u32() as usize).map_or(0, |entry| entry.count)
    }

    /// Whether `inst` has no use but as one or both operands of a single instruction.
    #[inline]
    pub fn has_one_user(&self, function: &Function, inst: Inst) -> bool {
        let both = || {
            let is_use = |&user: &Inst| function.block_of(user).is_some();
            let user = users(&self.links, self.entries[inst.as_u32() as usize].first).find(is_use);
            user.is_some_and(|user| function.operands(user) == [inst.into(); 2])
        };
        self.count(inst) <= 1 || self.count(inst) == 2 && both()
    }

    /// Whether a branch or a switch uses `inst`.
    pub fn steers(&self, function: &Function, inst: Inst) -> bool {
        let mut users = users(&self.links, self.entries[inst.as_u32() as usize].first);
        users.any(|user| matches!(function[user].op, Op::CondBr | Op::Switch))
    }

    #[inline]
    fn add_use(&mut self, function: &Function, used: Inst, user: Inst, operand: u32) {
        let link = self.links.len() as u32;
        let entry = self.entry(used);
        let is_record = matches!(function[user].op, Op::Debug(_));
        entry.count += u32::from(!is_record);
        let next = std::mem::replace(if is_record { &mut entry.first_record } else { &mut entry.first }, link);
        self.links.push(Link { user, operand, next });
    }

    #[inline]
    fn add_operands(&mut self, function: &Function, user: Inst) {
        for (index, operand) in (0..).zip(function.operands(user)) {
            if let Some(used) = operand.as_inst() {
                self.add_use(function, used, user, index);
            }
        }
    }

    /// Takes in a new instruction, which is the next to be visited.
    pub fn add(&mut self, function: &Function, inst: Inst) {
        self.entries.resize(function.insts.len(), UNUSED);
        self.add_operands(function, inst);
        self.entry(inst).queued = true;
        self.queue.push_front(inst);
    }

    #[inline]
    fn visit_later(&mut self, function: &Function, inst: Inst) {
        if root_of(function[inst].op) != 0 && !std::mem::replace(&mut self.entry(inst).queued, true) {
            self.queue.push_back(inst);
        }
    }

    pub fn queue_len(&self) -> usize {
        self.queue.len()
    }

    #[inline]
    pub fn next_to_visit(&mut self, function: &Function) -> Option<Inst> {
        loop {
            let inst = self.queue.pop_front()?;
            self.clock += 1;
            (self.entry(inst).queued, self.entry(inst).visited) = (false, self.clock);
            if function.block_of(inst).is_some() {
                return Some(inst);
            }
        }
    }

    /// The newest entry in the list of `used` that is still a use. Drops the stale ones before it.
    fn first_link(&mut self, function: &Function, used: Inst) -> Option<Link> {
        loop {
            let link = *self.links.get(self.entries[used.as_u32() as usize].first as usize)?;
            if function.block_of(link.user).is_some() {
                return Some(link);
            }
            self.entry(used).first = link.next;
        }
    }

    /// Makes every use of `old` a use of `new`, and queues the users.
    pub fn replace(&mut self, function: &mut Function, old: Inst, new: Value) {
        while let Some(link) = self.first_link(function, old) {
            self.entry(old).first = link.next;
            function.operands_mut(link.user)[link.operand as usize] = new;
            if let Some(used) = new.as_inst() {
                self.add_use(function, used, link.user, link.operand);
            }
            self.visit_later(function, link.user);
            self.changed.push((link.user, self.clock));
        }
        self.entry(old).count = 0;
        while let Some(&link) = self.links.get(self.entries[old.as_u32() as usize].first_record as usize) {
            self.entry(old).first_record = link.next;
            function.operands_mut(link.user)[link.operand as usize] = new;
            if let Some(used) = new.as_inst() {
                self.add_use(function, used, link.user, link.operand);
            }
        }
    }

    /// Removes `root`, which has no uses, and whatever that leaves unused.
    pub fn erase(&mut self, module: &Module, function: &mut Function, root: Inst) {
        let mut dead: smallvec::SmallVec<[Inst; 8]> = smallvec::smallvec![root];
        while let Some(inst) = dead.pop() {
            function.remove(inst);
            if self.first_link(function, inst).is_some() || self.entry(inst).first_record != END {
                let poison = function.constants.intern(function[inst].ty, Constant::Poison);
                self.replace(function, inst, poison.into());
            }
            for used in function.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if function.block_of(used).is_none() {
                    continue;
                }
                self.entry(used).count -= 1;
                self.changed.push((used, self.clock));
                match self.count(used) {
                    0 if Facts { module, function }.is_removable(used) => dead.push(used),
                    1 => self.visit_last_users(function, used),
                    _ => {}
                }
            }
        }
    }

    /// Queues each instruction that has not been visited since something that it is computed from changed.
    ///
    /// The latest changes go first, so that each instruction is reached once, with the time that matters.
    pub fn queue_affected(&mut self, function: &Function) {
        let mut reached = vec![false; if self.changed.is_empty() { 0 } else { self.entries.len() }];
        while let Some((inst, time)) = self.changed.pop() {
            let is_gone = function.block_of(inst).is_none();
            if is_gone || std::mem::replace(&mut reached[inst.as_u32() as usize], true) {
                continue;
            }
            let users = users(&self.links, self.entries[inst.as_u32() as usize].first);
            let sees_operands = |user: &Inst| !matches!(function[*user].op, Op::Load(_));
            self.changed.extend(users.filter(sees_operands).map(|user| (user, time)));
            if self.entry(inst).visited <= time {
                self.visit_later(function, inst);
            }
        }
    }

    /// A fold near the last user of an instruction may pay off now that it would free that instruction too.
    fn visit_last_users(&mut self, function: &Function, mut used: Inst) {
        for _ in 0..2 {
            let Some(link) = self.first_link(function, used) else { return };
            self.visit_later(function, link.user);
            used = link.user;
        }
    }
}
