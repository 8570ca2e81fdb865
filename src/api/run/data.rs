//! The values that pass between a running program and its host.

use crate::ir::{ApFloat, ApInt, Module, Type, TypeKind, Types};
use crate::run::{self, Fault, Flow, Scalar, Slot, Slots, limbs, to_f64};
use crate::text::type_text;

/// An address in a running program, which remembers the object that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Pointer(pub(super) Slot);

impl Pointer {
    /// `null`
    pub const NULL: Pointer = Pointer(Slot::ZERO);

    /// What `ptrtoint` gives.
    pub fn address(self) -> u64 {
        self.0.bits
    }

    /// The pointer that is `bytes` further on in the same object.
    pub fn offset(self, bytes: i64) -> Pointer {
        Pointer(self.0.plus(bytes as u64))
    }
}

impl PartialEq for Pointer {
    fn eq(&self, other: &Pointer) -> bool {
        self.address() == other.address()
    }
}

/// An argument or a result. Its type is that of the parameter or the result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// The result of a `void` function.
    Void,
    /// An integer. It is wrapped to its type when passed, and is signed when read, but `true` is 1. Only the low 128
    /// bits of a wider one are read.
    Int(i128),
    /// A float, rounded to its type when passed and to `f64` when read.
    Float(f64),
    /// A pointer.
    Pointer(Pointer),
    /// The elements of an array, struct or vector.
    Aggregate(Vec<Datum>),
    /// A scalar that is poison, or has undefined bits. It cannot be passed.
    Undefined,
}

/// The types of the elements of an array, struct or vector.
fn elements(types: &Types, ty: Type) -> Option<impl Iterator<Item = Type>> {
    let count = types.element_count(ty).filter(|_| types.store_size(ty) > 0).or(ty.is_aggregate().then_some(0))?;
    Some((0..count).map(move |index| types.element(ty, index).unwrap_or(ty.scalar())))
}

impl Datum {
    pub(super) fn read(types: &Types, datum: &run::Datum) -> Datum {
        Datum::take(types, datum.ty, &mut &datum.slots[..])
    }

    /// The value at the start of `slots`, which are moved past it.
    fn take(types: &Types, ty: Type, slots: &mut &[Slot]) -> Datum {
        if let Some(elements) = elements(types, ty) {
            return Datum::Aggregate(elements.map(|element| Datum::take(types, element, slots)).collect());
        }
        let width = types.layout().scalar_bits(ty);
        let Some(own) = slots.split_off(..limbs(width)).filter(|own| !own.is_empty()) else { return Datum::Void };
        let value = Scalar::read(own, width);
        match ty.kind() {
            _ if !value.is_known() => Datum::Undefined,
            TypeKind::Int(1) => Datum::Int(value.bits.is_one().into()),
            TypeKind::Float(format) => Datum::Float(to_f64(ApFloat::new(format, &value.bits))),
            TypeKind::Ptr(_) => Datum::Pointer(Pointer(own[0])),
            _ => Datum::Int(value.bits.sext_or_trunc(128).to_i128().expect("128 bits fit")),
        }
    }

    /// This as a value of type `ty`. `what` is what a message calls it.
    pub(super) fn write(&self, module: &Module, ty: Type, what: &str) -> Flow<run::Datum> {
        let mut slots = Slots::new();
        match self.push(&module.types, ty, &mut slots) {
            Some(()) => Ok(run::Datum { ty, slots }),
            None => Fault::undefined(format!("{what} has type `{}`, but is given as {self:?}", type_text(module, ty)))
                .into(),
        }
    }

    fn push(&self, types: &Types, ty: Type, slots: &mut Slots) -> Option<()> {
        match (self, ty.kind()) {
            (Datum::Void, TypeKind::Void) => {}
            (&Datum::Int(value), TypeKind::Int(width)) => slots.extend(Scalar::of(ApInt::signed(width, value)).slots()),
            (&Datum::Float(value), TypeKind::Float(format)) => {
                slots.extend(Scalar::of(ApFloat::from_f64(value).convert(format).0.encoding()).slots())
            }
            (Datum::Pointer(pointer), TypeKind::Ptr(_)) => slots.push(pointer.0),
            (Datum::Aggregate(parts), _) => {
                let mut own = elements(types, ty)?;
                parts.iter().try_for_each(|part| part.push(types, own.next()?, slots))?;
                return own.next().is_none().then_some(());
            }
            _ => return None,
        }
        Some(())
    }
}
