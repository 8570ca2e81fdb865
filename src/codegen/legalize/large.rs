//! Values of many parts, whose cost would otherwise be their size times the instructions that mention them.
//!
//! - A load that is only stored again never becomes parts: it is a block copy.
//! - A chain of insertions works in one list of parts, since nothing else sees the values on the way.
//! - What still grows is stopped by a limit on the size of the function.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::copy::Expansion;
use super::memory::Pointer;
use super::*;
use crate::ir::{Access, Constant};

/// A value of more parts than this is large. No debugger is told where its parts are.
pub(super) const MANY_PARTS: u32 = 64;
/// The nodes and parts that a function may come to, besides [`SIZE_PER_OPERAND`] for each operand in its IR.
const MAX_SIZE: usize = 1 << 20;
const SIZE_PER_OPERAND: usize = 64;
/// The largest block that is copied, which is also the largest frame.
const MAX_COPIED_BYTES: u64 = 1 << 30;
/// How far after a load its store is looked for.
const MAX_COPY_DISTANCE: usize = 16;

/// How the result of an instruction is used.
#[derive(Clone, Copy, Default)]
struct Uses {
    stores: u32,
    others: u32,
}

/// Where the bytes of a load are, when its stores come to copy them.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Where they were, which may overlap the destination.
    Original(Pointer),
    /// In a slot of their own.
    Saved(Pointer),
}

/// What is known of one function's large values. A function that has none fills in nothing.
#[derive(Default)]
pub(super) struct Large {
    uses: OnceCell<Vec<Uses>>,
    copies: HashMap<Inst, Source>,
    /// The insertion whose result is the list of parts at each place in the pool.
    owners: HashMap<u32, Inst>,
    field_starts: RefCell<HashMap<Type, Rc<[u32]>>>,
    allowance: OnceCell<usize>,
    /// The parts that edges have passed.
    pub passed: usize,
}

impl Legalizer<'_> {
    fn uses(&self, inst: Inst) -> Uses {
        let count = || {
            let mut uses = vec![Uses::default(); self.function.insts.len()];
            for user in self.function.all_insts() {
                let is_store = matches!(self.function[user].op, ir::Op::Store(_));
                for used in self.function.operands(user).iter().filter_map(|operand| operand.as_inst()) {
                    let uses = &mut uses[used.index()];
                    *(if is_store { &mut uses.stores } else { &mut uses.others }) += 1;
                }
            }
            uses
        };
        self.large.uses.get_or_init(count)[inst.index()]
    }

    /// The first part of each field of the struct `ty`, and then the number of all its parts.
    pub(super) fn field_starts(&self, ty: Type) -> Rc<[u32]> {
        if let Some(starts) = self.large.field_starts.borrow().get(&ty) {
            return starts.clone();
        }
        let ends = self.fields(ty).iter().scan(0, |end, &field| {
            *end = self.part_count(field).saturating_add(*end);
            Some(*end)
        });
        let starts: Rc<[u32]> = std::iter::once(0).chain(ends).collect();
        self.large.field_starts.borrow_mut().insert(ty, starts.clone());
        starts
    }

    /// Translates the `load` of an aggregate as the first half of a block copy, if it is large and is only stored.
    pub(super) fn begin_block_copy(&mut self, load: Inst, access: Access) -> bool {
        let (ty, pointer) = (self.function[load].ty, self.function.operands(load)[0]);
        if self.part_count(ty) <= MANY_PARTS
            || self.types.store_size(ty) > MAX_COPIED_BYTES
            || self.types.holds_scalable(ty)
            || !matches!(self.uses(load), Uses { stores: 1.., others: 0 })
        {
            return false;
        }
        let from = self.accessed(load, pointer, ty, access);
        let source = if self.is_plain_pointer(load, pointer) && self.is_stored_at_once(load) {
            Source::Original(from)
        } else {
            let align = self.cx.isa.stack_align();
            let slot = self.b.create_slot(self.types.store_size(ty) as u32, align);
            let address = self.b.slot_address(slot, 0);
            let saved = self.on_stack(address);
            self.copy_block(saved, from, ty);
            Source::Saved(saved)
        };
        self.large.copies.insert(load, source);
        true
    }

    /// Whether the C library can do what `access` does through `pointer`.
    fn is_plain_pointer(&self, access: Inst, pointer: ir::Value) -> bool {
        self.function.type_of(pointer) == Type::PTR && !self.function[access].flags.contains(Flags::VOLATILE)
    }

    /// Whether the only store of `load` is a plain one, and comes before anything else can touch memory.
    fn is_stored_at_once(&self, load: Inst) -> bool {
        let function = self.function;
        let only_computes = |inst: Inst| {
            matches!(function[inst].op, ir::Op::GetElementPtr { .. } | ir::Op::Cast(_) | ir::Op::Binary(_))
        };
        let is_its_store = |inst: Inst| match (function[inst].op, function.operands(inst)) {
            (ir::Op::Store(_), &[value, pointer]) => value == load.into() && self.is_plain_pointer(inst, pointer),
            _ => false,
        };
        let later = std::iter::successors(function.next(load), |&inst| function.next(inst));
        self.uses(load).stores == 1
            && later.take(MAX_COPY_DISTANCE).find(|&inst| !only_computes(inst)).is_some_and(is_its_store)
    }

    /// Where `value` is, if [`Legalizer::begin_block_copy`] has left it in memory.
    pub(super) fn block_source(&self, value: ir::Value) -> Option<Source> {
        self.large.copies.get(&value.as_inst()?).copied()
    }

    /// The second half of a block copy of a `ty`.
    pub(super) fn finish_block_copy(&mut self, to: Pointer, source: Source, ty: Type) {
        match source {
            Source::Original(from) => {
                let size = self.int(self.word_type(), self.types.store_size(ty) as i64);
                self.move_memory(to, from, size);
            }
            Source::Saved(from) => self.copy_block(to, from, ty),
        }
    }

    /// Copies a `ty` between places that do not overlap.
    fn copy_block(&mut self, to: Pointer, from: Pointer, ty: Type) {
        let size = self.int(self.word_type(), self.types.store_size(ty) as i64);
        self.copy_memory(
            to,
            from,
            size,
            if to.volatile || from.volatile { Expansion::Always } else { Expansion::IfShort },
        );
    }

    /// A value with the parts of the large `val`, which the current instruction may change: `val` itself, if this is
    /// an insertion and the only user of an earlier one that made it.
    pub(super) fn writable(&mut self, val: Val) -> Val {
        let function = self.function;
        let inserts = |&inst: &Inst| {
            matches!(function[inst].op, ir::Op::InsertValue | ir::Op::InsertElement)
                // The parts of a constant expression are kept for its other users.
                && !matches!(function.constant(function.operands(inst)[0]), Some(Constant::Expr(_)))
        };
        let insertion = self.b.origin.expand().filter(inserts);
        let is_handed_on = |&earlier: &Inst| {
            insertion.is_some_and(|inst| function.operands(inst)[0] == earlier.into())
                && matches!(self.uses(earlier), Uses { stores: 0, others: 1 })
        };
        let own = match self.large.owners.get(&val.first).is_some_and(is_handed_on) {
            true => val,
            false => self.val(val.ty, &self.parts(val)),
        };
        self.large.owners.extend(insertion.map(|inst| (own.first, inst)));
        own
    }

    /// Refuses a function that has grown out of all proportion to its IR.
    #[inline(always)]
    pub(super) fn check_size(&mut self) {
        let size = self.b.func.nodes.len() + self.pool.len() + self.large.passed;
        if size > MAX_SIZE {
            self.check_allowance(size - MAX_SIZE);
        }
    }

    #[cold]
    fn check_allowance(&mut self, excess: usize) {
        let operands = || self.function.all_insts().map(|inst| self.function.operands(inst).len()).sum::<usize>();
        if excess > *self.large.allowance.get_or_init(|| SIZE_PER_OPERAND * operands()) {
            self.refuse(format_args!(
                "so many large values in one function: by here they pass the limit of {MAX_SIZE} registers"
            ));
        }
    }
}
