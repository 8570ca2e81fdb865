//! For each parameter and instruction, the operands that hold it, as a doubly linked list through the pool of operands.

use cranelift_entity::EntityRef;

use crate::ir::{Function, Run, Value, ValueKind};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Head {
    first: u32,
    count: u32,
}

const UNUSED: Head = Head { first: END, count: 0 };

#[derive(Clone, Copy)]
struct Link<User> {
    user: User,
    previous: u32,
    next: u32,
}

/// `User` is what owns operands: an instruction or a debug record.
pub struct UseTable<User> {
    params: usize,
    /// The parameters, then the instructions.
    heads: Vec<Head>,
    /// One for each slot of the pool. Only those that are on a list mean anything.
    links: Vec<Link<User>>,
}

impl<User: EntityRef> UseTable<User> {
    #[inline(never)]
    pub fn new(function: &Function, users: impl Iterator<Item = (User, Run)>) -> UseTable<User> {
        let mut table = UseTable { params: function.params.len(), heads: Vec::new(), links: Vec::new() };
        table.grow(function);
        users.for_each(|(user, run)| table.add_all(function, user, run));
        table
    }

    /// Makes room for all that `function` has, and a little more.
    #[cold]
    fn grow(&mut self, function: &Function) {
        let roomy = |count: usize| count + count / 8 + 8;
        self.heads.resize(roomy(self.params + function.insts.len()), UNUSED);
        self.links.resize(roomy(function.slot_count()), Link { user: User::new(0), previous: END, next: END });
    }

    #[inline]
    fn place(&self, value: Value) -> Option<usize> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.params + inst.index()),
            ValueKind::Param(index) => Some(index as usize),
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    #[inline]
    fn head(&self, value: Value) -> Head {
        self.place(value).and_then(|place| self.heads.get(place)).copied().unwrap_or(UNUSED)
    }

    #[inline]
    pub fn count(&self, value: Value) -> u32 {
        self.head(value).count
    }

    #[inline]
    fn list(&self, head: Head) -> impl Iterator<Item = (User, u32)> + '_ {
        let mut slot = head.first;
        std::iter::from_fn(move || {
            let link = self.links.get(slot as usize)?;
            Some((link.user, std::mem::replace(&mut slot, link.next)))
        })
    }

    /// Each slot that holds `value`, after its user. The newest comes first.
    #[inline]
    pub fn of(&self, value: Value) -> impl Iterator<Item = (User, u32)> + '_ {
        self.list(self.head(value))
    }

    #[inline]
    fn add(&mut self, function: &Function, user: User, slot: u32, value: Value) {
        let Some(place) = self.place(value) else { return };
        if place >= self.heads.len() || slot as usize >= self.links.len() {
            self.grow(function);
        }
        let head = &mut self.heads[place];
        let next = std::mem::replace(&mut head.first, slot);
        head.count += 1;
        self.links[slot as usize] = Link { user, previous: END, next };
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = slot;
        }
    }

    #[inline]
    pub fn add_all(&mut self, function: &Function, user: User, run: Run) {
        (run.start..).zip(function.slots(run)).for_each(|(slot, &value)| self.add(function, user, slot, value));
    }

    #[inline]
    pub fn remove_all(&mut self, function: &Function, run: Run) {
        for (slot, &value) in run.range().zip(function.slots(run)) {
            let Some(place) = self.place(value) else { continue };
            let (Link { previous, next, .. }, head) = (self.links[slot], &mut self.heads[place]);
            head.count -= 1;
            *self.links.get_mut(previous as usize).map_or(&mut head.first, |link| &mut link.next) = next;
            if let Some(link) = self.links.get_mut(next as usize) {
                link.previous = previous;
            }
        }
    }

    /// Writes `new` into every slot that holds `old`, and calls `changed` on the user of each.
    pub fn replace(&mut self, function: &mut Function, old: Value, new: Value, changed: impl Fn(&mut Function, User)) {
        let Some(head) = self.place(old).and_then(|place| self.heads.get_mut(place)) else { return };
        let mut slot = std::mem::replace(head, UNUSED).first;
        while let Some(&Link { user, next, .. }) = self.links.get(slot as usize) {
            function.set_slot(slot, new);
            changed(function, user);
            self.add(function, user, slot, new);
            slot = next;
        }
    }

    /// Whether both have the same uses of every value, in any order.
    pub fn lists_the_same_as(&self, other: &UseTable<User>) -> bool {
        let sorted = |table: &UseTable<User>, place: usize| {
            let head = table.heads.get(place).copied().unwrap_or(UNUSED);
            let mut all: Vec<_> = table.list(head).map(|(user, slot)| (slot, user.index())).collect();
            all.sort_unstable();
            (head.count, all)
        };
        (0..self.heads.len().max(other.heads.len())).all(|place| sorted(self, place) == sorted(other, place))
    }
}
