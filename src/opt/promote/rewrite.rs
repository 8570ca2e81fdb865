//! Gives each piece of a slot an `alloca` of its own, and redoes every use of the slot on the pieces.

use super::survey::{Piece, Plan, Use, UseKind, pieces_within};
use crate::edit::{Editor, Emitter};
use crate::ir::*;
use crate::opt::memory::{Address, Transfer};

/// Inserts instructions before the one that they stand for.
struct Rewriter<'a, 'f> {
    emit: Emitter<'a, 'f>,
    old: Inst,
}

/// Returns the other slots that it has given new uses.
pub fn apply(editor: &mut Editor, plan: &Plan) -> Vec<Inst> {
    let Op::Alloca { align, .. } = editor[plan.alloca].op else { unreachable!("a plan is for an alloca") };
    let slot_for = |piece: &Piece| {
        let element =
            piece.ty.unwrap_or_else(|| editor.module.types.array(Type::I8, piece.bytes.end - piece.bytes.start));
        let slot = editor.before(plan.alloca).alloca(element, align.unwrap_or_default().at_offset(piece.bytes.start));
        editor.set_type(slot, editor[plan.alloca].ty);
        editor.set_name(slot, editor[plan.alloca].name);
        slot.into()
    };
    let (slots, mut others): (Vec<Value>, _) = (plan.pieces.iter().map(slot_for).collect(), Vec::new());
    editor.split_homes(plan.alloca, slots.iter().zip(&plan.pieces).map(|(&slot, piece)| (slot, piece.bytes.clone())));
    for used in &plan.uses {
        if let UseKind::Copy(arg) = used.kind {
            let other = Address::of(editor.facts(), editor.call_args(used.inst)[1 - arg]).root.as_inst();
            others.extend(other.filter(|&other| editor.block_of(other) == Some(editor.entry())));
        }
        let range = pieces_within(&plan.pieces, &used.bytes);
        let mut rewriter = Rewriter { emit: editor.before(used.inst), old: used.inst };
        match rewriter.redo(used, plan.pieces[range.clone()].iter().zip(slots[range].iter().copied())) {
            Some(loaded) => editor.replace(used.inst, loaded),
            None => editor.erase_dead(used.inst),
        }
    }
    plan.leftovers.iter().chain([&plan.alloca]).for_each(|&inst| editor.erase_dead(inst));
    others
}

fn bits_in(bytes: &std::ops::Range<u64>) -> u32 {
    8 * (bytes.end - bytes.start) as u32
}

impl Rewriter<'_, '_> {
    /// Moves an integer that holds all of `used` so that `piece` comes to the bottom, or goes from there to its place.
    fn shift(&mut self, op: BinaryOp, whole: Value, used: &Use, piece: &Piece) -> Value {
        let big_endian = self.emit.editor.module.types.layout().big_endian;
        let below = if big_endian { piece.bytes.end..used.bytes.end } else { used.bytes.start..piece.bytes.start };
        self.emit.binary_int(op, whole, bits_in(&below).into())
    }

    /// Does `used` on each piece and its slot. Returns the value of a load.
    fn redo<'p>(&mut self, used: &Use, pieces: impl Iterator<Item = (&'p Piece, Value)>) -> Option<Value> {
        let (mut loaded, Instruction { op, ty, .. }) = (None, self.emit.editor[self.old].clone());
        for (piece, slot) in pieces {
            match (used.kind, piece.ty, op) {
                (UseKind::Access(_), Some(ty), Op::Load(_)) => {
                    loaded = Some(self.load_part(used, piece, ty, slot, loaded))
                }
                (UseKind::Access(_), Some(ty), _) => self.store_part(used, piece, ty, slot),
                (UseKind::Fill, Some(ty), _) => self.fill(piece, ty, slot),
                (UseKind::Copy(arg), ..) => self.copy(used, arg, piece, slot),
                _ => self.call_on(piece, [(slot, None), (self.emit.editor.operands(self.old)[2], None)]),
            }
        }
        loaded.map(|value| self.emit.convert(value, ty))
    }

    /// If `used` is of a vector, that as one lane for each piece, and the lane of `piece`.
    fn as_lanes(&mut self, used: &Use, piece: &Piece) -> Option<(Type, Value)> {
        let (UseKind::Access(ty), bits) = (used.kind, bits_in(&piece.bytes)) else { return None };
        let lane = if ty.scalar_bits() == Some(bits) { ty.scalar() } else { Type::int(bits) };
        let index = bits_in(&(used.bytes.start..piece.bytes.start)) / bits;
        ty.is_vector()
            .then(|| (Type::vector(lane, bits_in(&used.bytes) / bits), self.emit.editor.int(Type::I32, index.into())))
    }

    fn load_part(&mut self, used: &Use, piece: &Piece, ty: Type, slot: Value, rest: Option<Value>) -> Value {
        let part = self.emit.load(ty, slot, None).into();
        if piece.bytes == used.bytes {
            return part;
        }
        if let Some((lanes, index)) = self.as_lanes(used, piece) {
            let part = self.emit.convert(part, lanes.scalar());
            let rest = rest.unwrap_or_else(|| self.emit.editor.pool().intern(lanes, Constant::Poison).into());
            return self.emit.op(Op::InsertElement, Flags::empty(), lanes, &[rest, part, index]);
        }
        let part = self.emit.as_integer(part);
        let part = self.emit.convert(part, Type::int(bits_in(&used.bytes)));
        let part = self.shift(BinaryOp::Shl, part, used, piece);
        rest.map_or(part, |rest| self.emit.binary(BinaryOp::Or, rest, part))
    }

    fn store_part(&mut self, used: &Use, piece: &Piece, ty: Type, slot: Value) {
        let mut part = self.emit.editor.operands(self.old)[0];
        if let Some((lanes, index)) = (piece.bytes != used.bytes).then(|| self.as_lanes(used, piece)).flatten() {
            part = self.emit.convert(part, lanes);
            part = self.emit.op(Op::ExtractElement, Flags::empty(), lanes.scalar(), &[part, index]);
        } else if piece.bytes != used.bytes {
            part = self.emit.as_integer(part);
            part = self.shift(BinaryOp::LShr, part, used, piece);
            part = self.emit.convert(part, Type::int(bits_in(&piece.bytes)));
        }
        let part = self.emit.convert(part, ty);
        self.emit.store(part, slot, None);
    }

    fn fill(&mut self, piece: &Piece, ty: Type, slot: Value) {
        let (editor, bits) = (&mut *self.emit.editor, bits_in(&piece.bytes));
        let byte = editor
            .as_int(editor.operands(self.old)[2])
            .expect("the survey takes only constant fills")
            .zext_or_trunc(bits);
        let pattern = (0..bits).step_by(8).fold(ApInt::zero(bits), |pattern, place| pattern.or(&byte.shl(place)));
        let value =
            if pattern.is_zero() { editor.pool().zero(ty) } else { editor.pool().number(Type::int(bits), pattern) };
        let value = self.emit.convert(value.into(), ty);
        self.emit.store(value, slot, None);
    }

    fn copy(&mut self, used: &Use, arg: usize, piece: &Piece, slot: Value) {
        let (editor, offset) = (&*self.emit.editor, piece.bytes.start - used.bytes.start);
        let (other, align) =
            (editor.call_args(self.old)[1 - arg], Transfer::align(editor, self.old, 1 - arg).at_offset(offset));
        let mut ends = [(self.emit.offset(other, offset as i64), Some(align)); 2];
        ends[arg] = (slot, None);
        let [(to, to_align), (from, from_align)] = ends;
        match piece.ty {
            Some(ty) => {
                let value = self.emit.load(ty, from, from_align);
                self.emit.store(value.into(), to, to_align);
            }
            None => self.call_on(piece, ends),
        }
    }

    /// Calls the old `memcpy`, `memmove` or `memset` again, for the bytes of `piece` alone.
    fn call_on(&mut self, piece: &Piece, ends: [(Value, Option<Align>); 2]) {
        let editor = &mut *self.emit.editor;
        let intrinsic =
            editor.intrinsic(editor.module, self.old).expect("only copies and fills touch a piece that has no type");
        let len =
            editor.int(editor.type_of(editor.call_args(self.old)[2]), (piece.bytes.end - piece.bytes.start).into());
        self.emit.block_operation(intrinsic, ends, len);
    }
}
