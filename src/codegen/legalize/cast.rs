//! The casts, and the view of any scalar or vector as the integer of its bits.

use super::*;

impl Legalizer<'_> {
    /// A cast of a scalar.
    pub(super) fn cast(&mut self, op: CastOp, flags: Flags, val: Val, ty: Type) -> Val {
        let non_negative = flags.contains(Flags::NNEG);
        match op {
            CastOp::ZExt => {
                let sign_is_free =
                    self.bits(val.ty) < 32 && self.is_extended(val, true) && !self.is_extended(val, false);
                self.resize(val, ty, non_negative && sign_is_free)
            }
            CastOp::SExt => self.resize(val, ty, true),
            CastOp::Trunc | CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => self.resize(val, ty, false),
            CastOp::AddrSpaceCast => self.resize(val, ty, is_signed_pointer(val.ty)),
            CastOp::BitCast => self.bitcast(val, ty),
            CastOp::FpTrunc | CastOp::FpExt => self.float_convert(val, ty),
            CastOp::FpToUi | CastOp::FpToSi => self.float_to_int(val, ty, op == CastOp::FpToSi),
            CastOp::UiToFp | CastOp::SiToFp => self.int_to_float(val, ty, op == CastOp::SiToFp || non_negative),
        }
    }

    /// The address that a pointer operand holds.
    #[inline]
    pub(super) fn address(&mut self, pointer: ir::Value) -> Value {
        let pointer = self.get(pointer);
        if pointer.ty == Type::PTR && self.has_plain_pointers { pointer.one() } else { self.address_in(pointer) }
    }

    pub(super) fn address_in(&mut self, pointer: Val) -> Value {
        if let Some(space) = pointer.ty.address_space().filter(|&space| space != 0 && self.cx.abi.is_segment(space)) {
            self.refuse(format_args!(
                "this use of a pointer into `addrspace({space})`, which names a segment register"
            ));
        }
        self.as_register(pointer, self.b.word, is_signed_pointer(pointer.ty))
    }

    /// An address, as a pointer of type `ty`.
    pub(super) fn pointer(&mut self, ty: Type, address: Value) -> Val {
        self.unsigned(ty, address)
    }

    pub(super) fn bitcast(&mut self, val: Val, ty: Type) -> Val {
        if val.ty == ty {
            return val;
        }
        if ir::bitcast_changes_size(val.ty, ty, self.types.layout()) {
            return self.refuse_value("a `bitcast` between bytes and a pointer of another size", ty);
        }
        if let (Some(_), Some(packed)) = (self.packed_type(val.ty), self.packed_type(ty)) {
            return self.build(ty, val.count, |this, index| this.b.op(Op::Bitcast, packed, &[this.part(val, index)]));
        }
        let bits = self.encoding(val);
        self.decode(bits, ty)
    }

    /// The integer type as wide as a whole scalar or vector.
    pub(super) fn encoding_type(&self, ty: Type) -> Type {
        Type::int(self.bits(ty) * ty.vector_len().unwrap_or(1))
    }

    /// The integer that `bitcast` makes of a scalar or a vector.
    pub(super) fn encoding(&mut self, val: Val) -> Val {
        let ty = self.encoding_type(val.ty);
        let (part, count) = self.shape(ty);
        match self.b.ty(self.part(val, 0)) {
            held if held.is_vector() => self.build(ty, count, |this, index| this.packed_word(val, part, index)),
            _ if val.ty.is_vector() => {
                let mut lanes: Vec<Val> = self.lanes(val).into_iter().map(|lane| self.encoding(lane)).collect();
                if self.big_endian {
                    lanes.reverse();
                }
                self.join_fields(ty, &lanes)
            }
            Ty::F64 if count == 2 => {
                self.build(ty, 2, |this, index| this.b.op(Op::DoubleHalf { high: index == 1 }, part, &[val.one()]))
            }
            Ty::F32 | Ty::F64 => Val::single(ty, self.b.op(Op::Bitcast, part, &[val.one()])),
            _ => val.retyped(ty),
        }
    }

    /// The scalar or vector of type `ty` that `bitcast` makes of an integer.
    pub(super) fn decode(&mut self, bits: Val, ty: Type) -> Val {
        let (part, count) = self.shape(ty);
        let limbs = self.parts(bits);
        match ty.vector_len() {
            Some(_) if part.is_vector() => {
                let per_part = (part.bytes() / self.b.ty(limbs[0]).bytes()) as usize;
                self.build(ty, count, |this, index| {
                    this.pack_words(part, limbs.chunks(per_part).nth(index as usize).expect("both are of one size"))
                })
            }
            Some(len) => {
                let width = self.bits(ty);
                let lanes: Vec<Val> = (0..len)
                    .map(|lane| {
                        let position = if self.big_endian { len - 1 - lane } else { lane };
                        let field = self.field(&limbs, position * width, Type::int(width));
                        self.decode(field, ty.scalar())
                    })
                    .collect();
                self.concat(ty, &lanes)
            }
            None if part.is_float() => {
                Val::single(ty, self.b.op(if bits.count == 2 { Op::MakeDouble } else { Op::Bitcast }, part, &limbs))
            }
            None => bits.retyped(ty),
        }
    }

    /// The integer of type `ty` that starts at bit `offset` of `limbs`.
    pub(super) fn field(&mut self, limbs: &[Value], offset: u32, ty: Type) -> Val {
        let ((part, count), width) = (self.shape(ty), self.b.ty(limbs[0]).bits());
        let limbs = &limbs[..limbs.len().min((offset + self.bits(ty)).div_ceil(width) as usize)];
        let field = self.build(ty, count, |this, index| {
            let word = this.word_at(limbs, offset + index * width);
            this.b.resize(word, part, false)
        });
        if count == 1 { self.truncated(ty, field.one()) } else { field }
    }

    /// The integer of type `ty` that holds the integers `fields` side by side, the first in its lowest bits.
    pub(super) fn join_fields(&mut self, ty: Type, fields: &[Val]) -> Val {
        let (part, zero) = (self.shape(ty).0, self.zero(ty));
        let (mut limbs, width) = (self.parts(zero), part.bits());
        let mut offset = 0;
        for &field in fields {
            let end = offset + self.bits(field.ty);
            let at_top = end.is_multiple_of(width) && field.count == 1 || end == self.bits(ty);
            let clean = if at_top && self.bits(field.ty) <= width - offset % width {
                field
            } else {
                self.extended(field, false)
            };
            for (index, piece) in (offset / width..).zip(self.parts(clean)) {
                let (piece, shift) = (self.b.resize(piece, part, false), offset % width);
                let low = self.b.binary_int(Op::Shl, piece, shift.into());
                limbs[index as usize] = self.b.binary(Op::Or, limbs[index as usize], low);
                if shift != 0 && (index + 1) * width < end {
                    limbs[index as usize + 1] = self.b.binary_int(Op::LShr, piece, (width - shift).into());
                }
            }
            offset = end;
        }
        self.val(ty, &limbs)
    }
}

/// Whether a pointer that is narrower than an address extends its sign, as x86's `__ptr32 __sptr` does.
fn is_signed_pointer(ty: Type) -> bool {
    ty.address_space() == Some(270)
}
