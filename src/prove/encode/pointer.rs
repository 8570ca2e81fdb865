//! Pointers, as [`Pointers`] describes them. What depends on the objects behind them is an unknown function.

use super::{Encoder, Lane, OBJECT_BITS, Pointers, Result, integer, unsupported};
use crate::ir::{BinaryOp, Flags, GlobalId, Name, Type, TypeKind};
use crate::prove::smt::{Sort, Term};

impl<'t> Encoder<'_, 't> {
    pub(super) fn address_of(&self, global: GlobalId, ty: Type) -> Lane<'t> {
        let module = self.subject.module;
        let name = match module.global(global).name {
            Name::Text(symbol) => format!("\"{}\"", module.symbols.get(symbol).escape_ascii()),
            Name::Number(number) => number.to_string(),
        };
        self.defined(self.terms.opaque(format!("the address of @{name}"), &[], Sort::Bits(self.width(ty))))
    }

    /// `bits`, which are a lane of `ty`, without any provenance.
    pub(super) fn address(&self, ty: Type, bits: Term<'t>) -> Term<'t> {
        bits.resize(self.subject.module.types.layout().scalar_bits(ty), false)
    }

    /// The result of `inttoptr`. Null is based on no object, and any other address on one that is not known.
    pub(super) fn pointer_to(&self, ty: Type, integer: Term<'t>) -> Lane<'t> {
        let address = self.address(ty, integer);
        if self.pointers == Pointers::Addresses {
            return self.defined(address);
        }
        let object = self.terms.opaque("the object at an address".to_owned(), &[address], Sort::Bits(OBJECT_BITS));
        self.defined(address.is(0).select(object.like(0), object).concat(address))
    }

    pub(super) fn is_non_integral(&self, ty: Type) -> bool {
        ty.address_space().is_some_and(|space| self.subject.module.types.layout().non_integral.contains(&space))
    }

    pub(super) fn change_address_space(&self, from: Type, to: Type, bits: Term<'t>) -> Lane<'t> {
        let [from_space, to_space] = [from, to].map(|ty| ty.address_space().unwrap_or(0));
        let name = format!("how address space {from_space} maps to {to_space}");
        self.defined(self.terms.opaque(name, &[bits], Sort::Bits(self.width(to))))
    }

    /// One lane of a `getelementptr` whose operands are `x`.
    pub(super) fn element_address(&self, source: Type, flags: Flags, ty: Type, x: &[Term<'t>]) -> Result<Lane<'t>> {
        let terms = self.terms;
        let width = self.subject.module.types.layout().pointer(ty.address_space().unwrap_or(0)).index_bits;
        let no_signed_wrap = terms.bool(flags.intersects(Flags::NUSW | Flags::INBOUNDS));
        let no_unsigned_wrap = terms.bool(flags.contains(Flags::NUW));
        let wraps = |op, a, b| {
            no_signed_wrap & integer::overflows(op, a, b, true) | no_unsigned_wrap & integer::overflows(op, a, b, false)
        };
        let (mut address, mut total, mut poison) = (x[0].extract(0, width), terms.int(width, 0), terms.bool(false));
        let high = x[0].width() - width;
        let at = |address: Term<'t>| if high == 0 { address } else { x[0].extract(width, high).concat(address) };
        let is_outside =
            |address: Term<'t>| terms.opaque("the bounds of an object".to_owned(), &[at(address)], Sort::Bool);
        for (index, size) in self.strides(source, &x[1..])? {
            let (count, size) = (index.resize(width, true), terms.int(width, size.into()));
            let offset = count * size;
            let moved = address.resize(width + 2, false) + offset.resize(width + 2, true);
            let outside = is_outside(address) | is_outside(address + offset);
            poison = terms.any([
                poison,
                no_signed_wrap & !(index.fits(width, true) & moved.fits(width, false)),
                no_unsigned_wrap
                    & (!index.fits(width, false) | integer::overflows(BinaryOp::Add, address, offset, false)),
                wraps(BinaryOp::Mul, count, size) | wraps(BinaryOp::Add, total, offset),
                terms.bool(flags.contains(Flags::INBOUNDS)) & !(index.is(0) | size.is(0)) & outside,
            ]);
            (address, total) = (address + offset, total + offset);
        }
        Ok(Lane { bits: at(address), poison })
    }

    /// Each index with the number of bytes that it counts in. A field is one step of its offset.
    fn strides(&self, source: Type, indices: &[Term<'t>]) -> Result<Vec<(Term<'t>, u64)>> {
        let types = &self.subject.module.types;
        let (mut strides, mut outer) = (Vec::new(), None::<Type>);
        for &index in indices {
            let field = index.as_constant().and_then(|index| index.to_u64()).unwrap_or(0);
            let inner = outer.map_or(Some(source), |outer| types.element(outer, field));
            let Some(inner) = inner.filter(|&inner| !self.has_scalable_part(inner)) else {
                return unsupported("an address depends on `vscale`");
            };
            strides.push(match outer.filter(|outer| outer.kind() == TypeKind::Struct) {
                Some(outer) => (self.terms.int(2, 1), types.field_offset(outer, field as usize)),
                None => (index, types.alloc_size(inner)),
            });
            outer = Some(inner);
        }
        Ok(strides)
    }

    fn has_scalable_part(&self, mut ty: Type) -> bool {
        let types = &self.subject.module.types;
        // A struct that holds a scalable vector holds nothing else.
        while let Some(first) = types.element(ty, 0).filter(|_| ty.is_aggregate()) {
            ty = first;
        }
        ty.is_scalable()
    }
}
