//! Stack slots, addresses, loads, stores and atomics. An access that states no alignment has that of its type.

use super::globals::alignment;
use super::{Attempt, Body, require};
use crate::api::*;
use crate::ir::{self, Access, Op, Position};

fn ordered(ordering: AtomicOrdering) -> Access {
    Access { ordering: Some(ordering), ..Access::default() }
}

impl Body<'_> {
    fn stack_pointer(&self) -> ir::Type {
        ir::Type::ptr(self.builder.module.types.layout().alloca_space)
    }

    /// A slot that is made once for each call of the function.
    pub(super) fn entry_slot(&mut self, element: ir::Type, align: Option<ir::Align>) -> Attempt<Value> {
        self.emit_at(Position::Start(self.function.entry()), Op::Alloca { element, align }, self.stack_pointer(), &[])
    }

    /// Stack space for a local variable. It is made in the entry block, wherever the current place is, so it costs
    /// nothing in a loop and `mem2reg` can promote it.
    #[track_caller]
    pub fn local(&mut self, ty: Type) -> Value {
        self.attempt("Body::local", |body| body.sized(ty).and_then(|element| body.entry_slot(element, None)))
    }

    /// Stack space for `count` values of type `element`, made anew each time that control gets here.
    #[track_caller]
    pub fn alloca(&mut self, element: Type, count: u64) -> Value {
        self.attempt("Body::alloca", |body| {
            let element = body.sized(if count == 1 { element } else { Type::array(element, count) })?;
            body.emit(Op::Alloca { element, align: None }, body.stack_pointer(), &[])
        })
    }

    /// Like [`Body::alloca`], for a count that is known only as the program runs.
    #[track_caller]
    pub fn dynamic_alloca(&mut self, element: Type, count: Value) -> Value {
        self.attempt("Body::dynamic_alloca", |body| {
            let element = body.sized(element)?;
            body.emit(Op::Alloca { element, align: None }, body.stack_pointer(), &[body.operand(count)?])
        })
    }

    fn address_in(&mut self, source: Type, operands: &[Value]) -> Attempt<Value> {
        self.sized(source).and_then(|source| self.emit_on(Op::GetElementPtr { source }, operands))
    }

    /// `getelementptr`. The first index steps over whole values of type `source`, and each later one into a part.
    #[track_caller]
    pub fn get_element_ptr(&mut self, source: Type, pointer: Value, indices: &[Value]) -> Value {
        self.attempt("Body::get_element_ptr", |body| body.address_in(source, &[&[pointer], indices].concat()))
    }

    /// The address of item `index` in the array of `element` at `pointer`.
    #[track_caller]
    pub fn element_pointer(&mut self, element: Type, pointer: Value, index: Value) -> Value {
        self.attempt("Body::element_pointer", |body| body.address_in(element, &[pointer, index]))
    }

    /// The address of a field of the struct at `pointer`.
    #[track_caller]
    pub fn field_pointer(&mut self, structure: Type, pointer: Value, field: u32) -> Value {
        self.attempt("Body::field_pointer", |body| {
            require(matches!(structure.kind(), TypeKind::Struct { .. }), &format!("`{structure}` is not a struct"))?;
            let [first, field] = [body.index(0), body.index(field)].map(|index| body.wrap(index));
            body.address_in(structure, &[pointer, first, field])
        })
    }

    pub(super) fn own_load(&mut self, ty: ir::Type, pointer: Value) -> Attempt<Value> {
        self.emit(Op::Load(Access::default()), ty, &[self.operand(pointer)?])
    }

    pub(super) fn own_store(&mut self, value: Value, pointer: Value) -> Attempt<()> {
        self.emit_on(Op::Store(Access::default()), &[value, pointer]).map(drop)
    }

    /// `load`, from an address that is aligned for `ty`.
    #[track_caller]
    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        self.attempt("Body::load", |body| body.sized(ty).and_then(|ty| body.own_load(ty, pointer)))
    }

    /// `store`, to an address that is aligned for the value's type.
    #[track_caller]
    pub fn store(&mut self, value: Value, pointer: Value) {
        self.attempt("Body::store", |body| body.own_store(value, pointer))
    }

    /// States the alignment in bytes of an `alloca`, or of the address of a load, a store or an atomic.
    #[track_caller]
    pub fn set_align(&mut self, instruction: Value, bytes: u64) {
        self.attempt("Body::set_align", |body| {
            let (inst, given) = (body.changing(instruction)?, Some(alignment(bytes)?));
            match &mut body.function[inst].op {
                Op::Load(access) | Op::Store(access) | Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access) => {
                    access.align = given
                }
                Op::Alloca { align, .. } => *align = given,
                op => return Err(format!("`{}` takes no alignment", op.name()).into()),
            }
            Ok(())
        })
    }

    /// Makes a load or a store atomic. Its address is aligned to its size, unless [`Body::set_align`] says otherwise.
    #[track_caller]
    pub fn set_atomic(&mut self, instruction: Value, ordering: AtomicOrdering) {
        self.attempt("Body::set_atomic", |body| {
            let (inst, types) = (body.changing(instruction)?, &body.builder.module.types);
            let ty = match body.function[inst].op {
                Op::Load(_) => body.function[inst].ty,
                Op::Store(_) => body.function.type_of(body.function.operands(inst)[0]),
                _ => return Err("only a load or a store is made atomic".into()),
            };
            let is_known = ty.address_space().is_none() || types.layout().specified;
            let size = (is_known && types.is_sized(ty)).then(|| ir::Align::new(types.store_size(ty))).flatten();
            if let Op::Load(access) | Op::Store(access) = &mut body.function[inst].op {
                let align = access
                    .align
                    .or(size)
                    .ok_or("the size is not known to be a power of two; call `set_align` first")?;
                (access.align, access.ordering) = (Some(align), Some(ordering));
            }
            Ok(())
        })
    }

    /// `atomicrmw`, which gives the value that was there before.
    #[track_caller]
    pub fn atomic_rmw(&mut self, op: RmwOp, pointer: Value, value: Value, ordering: AtomicOrdering) -> Value {
        self.attempt("Body::atomic_rmw", |body| body.emit_on(Op::AtomicRmw(op, ordered(ordering)), &[pointer, value]))
    }

    /// `cmpxchg`, with the orderings of success and of failure. It gives `{ the old value, whether it stored }`.
    #[track_caller]
    pub fn compare_exchange(
        &mut self,
        pointer: Value,
        expected: Value,
        new: Value,
        orderings: [AtomicOrdering; 2],
    ) -> Value {
        let op = Op::CmpXchg { access: ordered(orderings[0]), failure: orderings[1] };
        self.attempt("Body::compare_exchange", |body| body.emit_on(op, &[pointer, expected, new]))
    }

    /// `fence`
    #[track_caller]
    pub fn fence(&mut self, ordering: AtomicOrdering) {
        self.attempt("Body::fence", |body| body.emit_on(Op::Fence(ordered(ordering)), &[]).map(drop))
    }

    /// `va_arg`: the next argument of the list at `list`, which `llvm.va_start` has set up.
    #[track_caller]
    pub fn va_arg(&mut self, ty: Type, list: Value) -> Value {
        self.attempt("Body::va_arg", |body| {
            let (ty, list) = (body.sized(ty)?, body.operand(list)?);
            require(body.function.type_of(list).is_ptr(), "`va_arg` needs a pointer to the list")?;
            body.emit(Op::VaArg, ty, &[list])
        })
    }
}
