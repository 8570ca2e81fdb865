//! Variadic functions: `llvm.va_start`, `llvm.va_copy` and `va_arg`.

use super::memory::Pointer;
use super::passing::{Area, Items};
use super::*;
use crate::codegen::Reg;
use crate::codegen::abi::{Item, Marks, Place, Usage, VaList};
use crate::ir::Intrinsic;

// The fields of a `VaList::SaveArea`.
const INT_OFFSET: u32 = 0;
const FLOAT_OFFSET: u32 = 4;
const STACK_POINTER: u32 = 8;
const SAVE_AREA: u32 = 16;
const LIST_SIZE: i64 = 24;

impl Legalizer<'_> {
    /// The shape of every `va_list` in this function.
    fn va_list(&self) -> VaList {
        self.cx.abi.va_list(self.signature.conv)
    }

    /// The registers in which the arguments past the named ones may arrive.
    pub(super) fn spare_registers(&self, usage: &Usage) -> Vec<(Reg, Ty)> {
        let ints = usage.spare_ints.iter().map(|&reg| (reg, self.b.word));
        let floats = usage.spare_floats.iter().filter(|_| self.has_vectors).map(|&reg| (reg, Ty::I64x2));
        let count =
            if let VaList::SaveArea { float_count, .. } = self.va_list() { Some((float_count, Ty::I32)) } else { None };
        ints.chain(floats).chain(count).collect()
    }

    /// Stores the spare registers where `va_arg` looks for them, if the function has a `llvm.va_start`.
    pub(super) fn save_variadic_registers(&mut self) {
        if !self.function.all_insts().any(|inst| self.function.intrinsic(self.module, inst) == Some(Intrinsic::VaStart))
        {
            return;
        }
        let usage = self.entry.layout.usage;
        let values: Vec<Value> = self.entry.spare.iter().map(|&(_, value)| value).collect();
        let (spare_ints, rest) = values.split_at(usage.spare_ints.len());
        let VaList::SaveArea { ints, floats, .. } = self.va_list() else {
            let homes = self.argument_area(Area::INCOMING).at(usage.end);
            return self.store_in_row(spare_ints, homes);
        };
        let size = 8 * ints + 16 * floats;
        let base = self.local(size, self.cx.isa.stack_align());
        self.entry.save_area = Some(base);
        let area = self.on_stack(base);
        self.store_in_row(spare_ints, area.at(8 * (ints - spare_ints.len() as u32)));
        let (&count, spare_floats) = rest.split_last().expect("the count of float registers arrives last");
        if spare_floats.is_empty() {
            return;
        }
        let any = self.compare_int(IntPredicate::Ne, Val::single(Type::I8, count), 0);
        self.when(any, |this| this.store_in_row(spare_floats, area.at(size - 16 * spare_floats.len() as u32)));
    }

    pub(super) fn store_in_row(&mut self, values: &[Value], to: Pointer) {
        for (index, &value) in (0..).zip(values) {
            let size = self.b.ty(value).bytes();
            self.store_part(value, size, to.at(index * size));
        }
    }

    fn list_at(&self, list: Value) -> Pointer {
        self.memory(list, Mem::new(self.b.word.bytes()).align)
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let (list, usage) = (self.list_at(list), self.entry.layout.usage);
        let stack = self.b.slot_address(Slot::INCOMING, usage.end as i32);
        let VaList::SaveArea { ints, floats, .. } = self.va_list() else {
            return self.store_in_row(&[stack], list);
        };
        let Some(area) = self.entry.save_area else {
            return self.refuse("`llvm.va_start` in a function that is not variadic");
        };
        let used =
            [8 * (ints - usage.spare_ints.len() as u32), 8 * ints + 16 * (floats - usage.spare_floats.len() as u32)];
        let offsets = used.map(|offset| self.b.int(Ty::I32, offset.into()));
        self.store_in_row(&offsets, list.at(INT_OFFSET));
        self.store_in_row(&[stack, area], list.at(STACK_POINTER));
    }

    pub(super) fn va_copy(&mut self, to: Value, from: Value) {
        let size = if self.va_list() == VaList::Pointer { self.b.word.bytes().into() } else { LIST_SIZE };
        let size = self.int(Type::I32, size);
        self.copy_memory(self.list_at(to), self.list_at(from), size, copy::Expansion::Always);
    }

    pub(super) fn va_arg(&mut self, list: Value, ty: Type) -> Val {
        let (list, mut items) = (self.list_at(list), Items::new());
        self.describe(ty, Marks::empty(), false, &mut items);
        let mut items = items.into_iter();
        self.join_items(ty, |this| {
            // Placing it as a first argument shows its alignment, and whether it can be in registers.
            let mut item = [items.next().expect("every part belongs to an item")];
            this.cx.abi.place_arguments(this.cx.abi.va_arg_convention(this.signature.conv), true, &mut item);
            let address = this.next_argument(list, &item[0]);
            let from = this.memory(address, item[0].align);
            let place = Place { by_address: item[0].place.by_address, ..Place::default() };
            this.take(&Item { place, ..item[0] }, Parts::new(), from)
        })
    }

    /// The address of the next argument, which `list` is moved past.
    fn next_argument(&mut self, list: Pointer, item: &Item) -> Value {
        let VaList::SaveArea { ints, floats, .. } = self.va_list() else {
            return self.next_on_stack(list, item);
        };
        if !item.is_in_registers() {
            return self.next_on_stack(list.at(STACK_POINTER), item);
        }
        let (field, size, end) = match item.part.is_int() {
            true => (list.at(INT_OFFSET), 8 * item.count, 8 * ints),
            false => (list.at(FLOAT_OFFSET), 16 * item.count, 8 * ints + 16 * floats),
        };
        let (offset, word) = (self.load(Type::I32, field), self.word_type());
        let fits = self.compare_int(IntPredicate::Ule, offset, (end - size).into());
        let address = self.either(fits, word, |this, fits| {
            if !fits {
                return Val::single(word, this.next_on_stack(list.at(STACK_POINTER), item));
            }
            let next = this.arith_int(BinaryOp::Add, offset, size.into());
            this.store(next, field);
            let (area, offset) = (this.load(word, list.at(SAVE_AREA)), this.resize(offset, word, false));
            this.arith(BinaryOp::Add, area, offset)
        });
        address.one()
    }

    fn next_on_stack(&mut self, cursor: Pointer, item: &Item) -> Value {
        let (word, align) = (self.b.word.bytes(), item.align.bytes() as i64);
        let mut address = self.load_part(self.b.word, word, cursor);
        if align > word.into() {
            let raised = self.b.binary_int(Op::Add, address, align - 1);
            address = self.b.binary_int(Op::And, raised, -align);
        }
        let next = self.b.binary_int(Op::Add, address, item.size().next_multiple_of(word).into());
        self.store_part(next, word, cursor);
        address
    }
}
