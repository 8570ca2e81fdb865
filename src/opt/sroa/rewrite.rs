//! Gives each piece of a slot an `alloca` of its own, and redoes every use of the slot on the pieces.

use super::survey::{Piece, Plan, Use, UseKind, pieces_within};
use crate::edit::Editor;
use crate::ir::*;

/// Inserts instructions before the one that they stand for.
struct Rewriter<'a, 'f> {
    module: &'a Module,
    function: &'a mut Editor<'f>,
    old: Inst,
}

pub fn apply(function: &mut Editor, plans: &[Plan]) {
    for plan in plans {
        let mut rewriter = Rewriter { module: function.module, function, old: plan.alloca };
        let slots: Vec<Value> = plan.pieces.iter().map(|piece| rewriter.slot_for(piece)).collect();
        for used in &plan.uses {
            rewriter.old = used.inst;
            let range = pieces_within(&plan.pieces, &used.bytes);
            match rewriter.redo(used, plan.pieces[range.clone()].iter().zip(slots[range].iter().copied())) {
                Some(loaded) => rewriter.function.replace(used.inst, loaded),
                None => rewriter.function.erase_dead(used.inst),
            }
        }
        plan.leftovers.iter().chain([&plan.alloca]).for_each(|&inst| function.erase_dead(inst));
    }
}

fn bits_in(bytes: &std::ops::Range<u64>) -> u32 {
    8 * (bytes.end - bytes.start) as u32
}

impl Rewriter<'_, '_> {
    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let new = self.function.create_for(self.old, op, ty, operands);
        self.function.insert(new, Position::Before(self.old));
        new.into()
    }

    fn slot_for(&mut self, piece: &Piece) -> Value {
        let types = &self.module.types;
        let element = piece.ty.unwrap_or_else(|| types.array(Type::I8, piece.bytes.end - piece.bytes.start));
        let Op::Alloca { align, .. } = self.function[self.old].op else { unreachable!("a plan is for an alloca") };
        let align = align.unwrap_or_default().at_offset(piece.bytes.start).max(types.align(element));
        let align = types.rival_sizes().fold(align, |most, rival| most.max(rival.align(element)));
        let slot = self.emit(Op::Alloca { element, align: Some(align) }, self.function[self.old].ty, &[]);
        if let Some(inst) = slot.as_inst() {
            self.function.set_name(inst, self.function[self.old].name);
        }
        slot
    }

    fn load(&mut self, ty: Type, pointer: Value, align: Option<Align>) -> Value {
        self.emit(Op::Load(Access { align, ..Access::default() }), ty, &[pointer])
    }

    fn store(&mut self, value: Value, pointer: Value, align: Option<Align>) {
        self.emit(Op::Store(Access { align, ..Access::default() }), Type::VOID, &[value, pointer]);
    }

    /// `value` as a scalar of type `to`. Integers may differ in width; anything else keeps its size.
    fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.type_of(value);
        let op = match (from.kind(), to.kind()) {
            _ if from == to => return value,
            (TypeKind::Int(from), TypeKind::Int(to)) if from < to => CastOp::ZExt,
            (TypeKind::Int(_), TypeKind::Int(_)) => CastOp::Trunc,
            (TypeKind::Int(_), TypeKind::Ptr(_)) => CastOp::IntToPtr,
            (TypeKind::Ptr(_), TypeKind::Int(_)) => CastOp::PtrToInt,
            (TypeKind::Ptr(_), _) | (_, TypeKind::Ptr(_)) => {
                let bits = self.as_integer(value);
                return self.convert(bits, to);
            }
            _ => CastOp::BitCast,
        };
        self.emit(Op::Cast(op), to, &[value])
    }

    fn as_integer(&mut self, value: Value) -> Value {
        self.convert(value, Type::int(self.module.types.layout().scalar_bits(self.function.type_of(value))))
    }

    /// Moves an integer that holds all of `used` so that `piece` comes to the bottom, or goes from there to its place.
    fn shift(&mut self, op: BinaryOp, whole: Value, used: &Use, piece: &Piece) -> Value {
        let big_endian = self.module.types.layout().big_endian;
        let below = if big_endian { piece.bytes.end..used.bytes.end } else { used.bytes.start..piece.bytes.start };
        let ty = self.function.type_of(whole);
        let count = self.function.pool().int(ty, bits_in(&below).into()).into();
        if below.is_empty() { whole } else { self.emit(Op::Binary(op), ty, &[whole, count]) }
    }

    /// Does `used` on each piece and its slot. Returns the value of a load.
    fn redo<'p>(&mut self, used: &Use, pieces: impl Iterator<Item = (&'p Piece, Value)>) -> Option<Value> {
        let mut loaded = None;
        for (piece, slot) in pieces {
            match (used.kind, piece.ty, self.function[used.inst].op) {
                (UseKind::Access(_), Some(ty), Op::Load(_)) => {
                    loaded = Some(self.load_part(used, piece, ty, slot, loaded))
                }
                (UseKind::Access(_), Some(ty), _) => self.store_part(used, piece, ty, slot),
                (UseKind::Fill, Some(ty), _) => self.fill(piece, ty, slot),
                (UseKind::Copy(arg), ..) => self.copy(used, arg, piece, slot),
                _ => self.call_on(piece, [slot, self.function.operands(used.inst)[2]], [None; 2]),
            }
        }
        loaded.map(|value| self.convert(value, self.function[used.inst].ty))
    }

    fn load_part(&mut self, used: &Use, piece: &Piece, ty: Type, slot: Value, rest: Option<Value>) -> Value {
        let part = self.load(ty, slot, None);
        if piece.bytes == used.bytes {
            return part;
        }
        let (part, whole) = (self.as_integer(part), Type::int(bits_in(&used.bytes)));
        let part = self.convert(part, whole);
        let part = self.shift(BinaryOp::Shl, part, used, piece);
        rest.map_or(part, |rest| self.emit(Op::Binary(BinaryOp::Or), whole, &[rest, part]))
    }

    fn store_part(&mut self, used: &Use, piece: &Piece, ty: Type, slot: Value) {
        let mut part = self.function.operands(used.inst)[0];
        if piece.bytes != used.bytes {
            part = self.as_integer(part);
            part = self.shift(BinaryOp::LShr, part, used, piece);
            part = self.convert(part, Type::int(bits_in(&piece.bytes)));
        }
        let part = self.convert(part, ty);
        self.store(part, slot, None);
    }

    fn fill(&mut self, piece: &Piece, ty: Type, slot: Value) {
        let (bits, byte) = (bits_in(&piece.bytes), self.function.operands(self.old)[2]);
        let byte = self.function.as_int(byte).expect("the survey takes only constant fills").zext_or_trunc(bits);
        let pattern = (0..bits).step_by(8).fold(ApInt::zero(bits), |pattern, place| pattern.or(&byte.shl(place)));
        let pool = self.function.pool();
        let value = if pattern.is_zero() { pool.zero(ty) } else { pool.number(Type::int(bits), pattern) };
        let value = self.convert(value.into(), ty);
        self.store(value, slot, None);
    }

    fn copy(&mut self, used: &Use, arg: usize, piece: &Piece, slot: Value) {
        let site = &self.function.calls[self.function[used.inst].op.call().expect("a copy is a call")];
        let stated = self.module.attr_align(self.function.arg_attrs[site.arg_attrs.range()][1 - arg], AttrKind::Align);
        let offset = piece.bytes.start - used.bytes.start;
        let (mut other, align) =
            (self.function.call_args(used.inst)[1 - arg], Some(stated.unwrap_or_default().at_offset(offset)));
        if offset > 0 {
            let pointer = self.function.type_of(other);
            let index = Type::int(self.module.types.layout().pointer(pointer.address_space().unwrap_or(0)).index_bits);
            let offset = self.function.pool().int(index, offset.into()).into();
            other = self.emit(Op::GetElementPtr { source: Type::I8 }, pointer, &[other, offset]);
        }
        let mut ends = [(other, align); 2];
        ends[arg] = (slot, None);
        let [(to, to_align), (from, from_align)] = ends;
        match piece.ty {
            Some(ty) => {
                let value = self.load(ty, from, from_align);
                self.store(value, to, to_align);
            }
            None => self.call_on(piece, [to, from], [to_align, from_align]),
        }
    }

    /// Calls the old `memcpy`, `memmove` or `memset` again, for the bytes of `piece` alone.
    fn call_on(&mut self, piece: &Piece, args: [Value; 2], aligns: [Option<Align>; 2]) {
        let (Op::Call(site), &[callee, _, _, len, volatile]) =
            (self.function[self.old].op, self.function.operands(self.old))
        else {
            unreachable!("only copies and fills touch a piece that has no type")
        };
        let size_type = self.function.type_of(len);
        let len = self.function.pool().int(size_type, (piece.bytes.end - piece.bytes.start).into());
        let attrs = aligns.into_iter().chain([None; 2]).map(|align| {
            self.module.attr_sets.intern(align.map(|align| Attribute::Int(AttrKind::Align, align.bytes())).as_slice())
        });
        let site = self.function.create_call_site(self.function.calls[site].clone(), attrs);
        self.emit(Op::Call(site), Type::VOID, &[callee, args[0], args[1], len.into(), volatile]);
    }
}
