//! Finds how each stack slot is used, and decides where to cut it.

use std::ops::Range;

use super::single_element;
use crate::analysis::Facts;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;

/// What an instruction does with some bytes of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    /// Loads or stores a value of this type.
    Access(Type),
    /// Sets them to one constant byte.
    Fill,
    /// Copies to or from them; the slot is this argument of the call.
    Copy(usize),
}

pub struct Use {
    pub inst: Inst,
    pub bytes: Range<u64>,
    pub kind: UseKind,
}

/// Part of a slot. Many bytes that are only ever copied and filled have no type, and stay in memory.
pub struct Piece {
    pub bytes: Range<u64>,
    pub ty: Option<Type>,
}

/// A slot, and how to cut it.
pub struct Plan {
    pub alloca: Inst,
    pub uses: Vec<Use>,
    /// The offsets and lifetime markers that go with the slot.
    pub leftovers: Vec<Inst>,
    pub pieces: Vec<Piece>,
}

/// How to cut the slot `alloca`, if that is worth it.
pub fn plan(editor: &Editor, alloca: Inst) -> Option<Plan> {
    let (types, element) = (&editor.module.types, single_element(editor, alloca)?);
    let mut plan = surveyed(editor, alloca, element, types.sizes()).filter(|_| !types.holds_scalable(element))?;
    for rival in types.rival_sizes() {
        overlap_alike(&plan.uses, &surveyed(editor, alloca, element, rival)?.uses).then_some(())?;
    }
    plan.pieces = pieces(types, element, &plan.uses)?;
    Some(plan)
}

/// Whether a slot falls into the same pieces under two layouts: its uses are at the same bytes, or else they are loads
/// and stores that either coincide or are apart, and do so alike under both.
fn overlap_alike(own: &[Use], other: &[Use]) -> bool {
    let ends = |used: &Use| (used.bytes.start, used.bytes.end);
    let mut places: Vec<[(u64, u64); 2]> = own.iter().zip(other).map(|(own, other)| [ends(own), ends(other)]).collect();
    if places.iter().all(|[own, other]| own == other) {
        return true;
    }
    places.sort_unstable();
    places.dedup();
    own.iter().all(|used| matches!(used.kind, UseKind::Access(_)))
        && places.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(first, next)| first.1 <= next.0))
}

fn surveyed(editor: &Editor, alloca: Inst, element: Type, sizes: Sizes) -> Option<Plan> {
    let (facts, size) = (editor.facts(), sizes.alloc_size(element));
    let mut plan = Plan { alloca, uses: Vec::new(), leftovers: Vec::new(), pieces: Vec::new() };
    let mut pending: smallvec::SmallVec<[(Inst, u64); 8]> = smallvec::smallvec![(alloca, 0)];
    while let Some((pointer, start)) = pending.pop() {
        for crate::edit::Use { user: inst, index } in editor.uses(pointer.into()) {
            if let Op::GetElementPtr { source } = editor[inst].op {
                let offset = facts
                    .constant_offset(sizes, source, &editor.operands(inst)[1..])
                    .filter(|_| editor[inst].ty.is_ptr())?;
                pending.push((inst, start.checked_add_signed(offset)?));
                plan.leftovers.push(inst);
            } else if facts.is_lifetime_marker(inst) {
                plan.leftovers.push(inst);
            } else {
                let (kind, len) = use_of(facts, sizes, inst, index).filter(|&(_, len)| len > 0)?;
                let end = start.checked_add(len).filter(|&end| end <= size)?;
                plan.uses.push(Use { inst, kind, bytes: start..end });
            }
        }
    }
    // A copy within the slot cannot be done piece by piece.
    plan.uses.sort_by_key(|used| used.inst);
    plan.uses.windows(2).all(|pair| pair[0].inst != pair[1].inst).then_some(plan)
}

/// What `inst` does through its operand `index`, and to how many bytes, if that can be done piece by piece.
fn use_of(facts: Facts, sizes: Sizes, inst: Inst, index: usize) -> Option<(UseKind, u64)> {
    let (function, types) = (facts.function, &facts.module.types);
    let operands = function.operands(inst);
    let ty = match function[inst].op {
        Op::Load(_) => function[inst].ty,
        Op::Store(_) if index == 1 => function.type_of(operands[0]),
        Op::Call(site) if function.calls[site].bundles.is_empty() && types.layout().specified => {
            let kind = match function.intrinsic(facts.module, inst)? {
                Intrinsic::Memcpy | Intrinsic::Memmove => UseKind::Copy(index - 1),
                Intrinsic::Memset => function.as_int(operands[2]).map(|_| UseKind::Fill)?,
                _ => return None,
            };
            let &[_, _, _, len, volatile] = operands else { return None };
            return function.as_int(volatile)?.is_zero().then_some((kind, function.as_int(len)?.to_u64()?));
        }
        _ => return None,
    };
    let is_simple = facts.is_plain_access(inst) && !ty.is_aggregate() && !types.holds_scalable(ty);
    is_simple.then(|| (UseKind::Access(ty), sizes.store_size(ty)))
}

/// Whether a value of `ty` is just its bytes, and so can be converted to and from an integer.
pub fn is_plain_bytes(types: &Types, ty: Type) -> bool {
    let fills_its_bytes =
        ty.scalar_bits().is_some_and(|bits| bits % 8 == 0) && ty.float_type() != Some(FloatType::PpcFp128);
    // An integer would lose the pointer that a byte type may hold.
    !ty.is_vector()
        && !ty.is_bytes()
        && (fills_its_bytes || integral_bits(ty, types.layout()).is_some_and(|bits| bits % 8 == 0))
}

/// Whether a vector's lanes are just their bytes, so that a `bitcast` does what a store and a load would.
fn is_plain_vector(types: &Types, ty: Type) -> bool {
    ty.is_vector() && matches!(ty.scalar_bits(), Some(8 | 16 | 32 | 64)) && is_plain_bytes(types, ty.scalar())
}

/// More cuts, so that a vector access which is cut at all falls into equal parts. Only a pair is worth taking apart and
/// rebuilding, and that cannot spread poison. A longer vector must be the slot's only one.
fn lane_cuts(uses: &[Use], cuts: &[u64]) -> Option<Vec<u64>> {
    let vectors = || {
        uses.iter().filter_map(|used| match used.kind {
            UseKind::Access(ty) => Some((&used.bytes, ty.vector_len()?)),
            _ => None,
        })
    };
    let is_short = |(bytes, lanes): (&Range<u64>, u32)| lanes <= 2 && bytes.end - bytes.start <= 8;
    let (mut more, may_cut) = (Vec::new(), vectors().nth(1).is_none() || vectors().all(is_short));
    for (bytes, _) in vectors() {
        let inside = cuts.iter().filter(|&&cut| bytes.start < cut && cut < bytes.end);
        let units = inside.map(|cut| 1 << (cut - bytes.start).trailing_zeros());
        if let Some(unit) = units.min() {
            (unit <= 8 && bytes.end - bytes.start <= 64 && may_cut).then_some(())?;
            more.extend(bytes.clone().step_by(unit));
        }
    }
    Some(more)
}

/// The pieces that overlap `bytes`, whose ends are ends of pieces.
pub fn pieces_within(pieces: &[Piece], bytes: &Range<u64>) -> Range<usize> {
    let index = |offset| pieces.partition_point(|piece| piece.bytes.start < offset);
    index(bytes.start)..index(bytes.end)
}

/// Adds the scalars of a `ty` that starts at `start` to `found`, unless there are too many.
fn add_scalars(types: &Types, ty: Type, start: u64, found: &mut Vec<Piece>, room: &mut u64) -> Option<()> {
    *room = room.checked_sub(1)?;
    if !ty.is_aggregate() {
        found.push(Piece {
            bytes: start..start + types.store_size(ty),
            ty: Some(ty).filter(|&ty| is_plain_bytes(types, ty)),
        });
        return Some(());
    }
    (0..types.element_count(ty)?).try_for_each(|index| {
        let element = types.element(ty, index).filter(|&element| element != Type::I8 || ty.kind() != TypeKind::Array);
        let Some(element) = element else { return (index < limits::AGGREGATE_FIELDS).then_some(()) };
        let offset = if ty.kind() == TypeKind::Array {
            index * types.alloc_size(element)
        } else {
            types.field_offset(ty, index as usize)
        };
        add_scalars(types, element, start + offset, found, room)
    })
}

/// Cuts a few bytes that are only copied into the scalars that the slot's type has there, and integers between those.
fn typed_parts(scalars: &[Piece], bytes: Range<u64>) -> Option<Vec<Piece>> {
    let (mut parts, mut start) = (Vec::new(), bytes.start);
    while start < bytes.end {
        let next = scalars
            .iter()
            .find(|scalar| scalar.bytes.start >= start && scalar.bytes.end <= bytes.end && scalar.ty.is_some());
        let gap = next.map_or(bytes.end, |next| next.bytes.start) - start;
        let (size, ty) = match next {
            Some(next) if gap == 0 => (next.bytes.end - start, next.ty),
            _ if gap > 8 => return None,
            _ => (1 << gap.ilog2(), Some(Type::int(8 << gap.ilog2()))),
        };
        parts.push(Piece { bytes: start..start + size, ty });
        start += size;
    }
    (parts.len() <= limits::COPIED_SCALARS).then_some(parts)
}

fn pieces(types: &Types, element: Type, uses: &[Use]) -> Option<Vec<Piece>> {
    let mut cuts: Vec<u64> = uses.iter().flat_map(|used| [used.bytes.start, used.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    (cuts.len() <= limits::SLOT_PIECES).then_some(())?;
    cuts.extend(lane_cuts(uses, &cuts)?);
    cuts.sort_unstable();
    cuts.dedup();
    (cuts.len() <= limits::SLOT_PIECES).then_some(())?;
    let mut pieces: Vec<Piece> = cuts.windows(2).map(|pair| Piece { bytes: pair[0]..pair[1], ty: None }).collect();
    let accesses =
        || uses.iter().filter_map(|used| if let UseKind::Access(ty) = used.kind { Some((used, ty)) } else { None });
    for (used, ty) in accesses() {
        let range = pieces_within(&pieces, &used.bytes);
        for piece in &mut pieces[range] {
            let own = if piece.bytes == used.bytes {
                ty
            } else {
                Type::int(8 * (piece.bytes.end - piece.bytes.start).min(1 << 16) as u32)
            };
            // A pointer keeps its provenance only in a piece that is a pointer.
            // In the narrowest lanes, poison spreads no further than it would in memory.
            let is_finer = own.is_vector() && piece.ty.is_some_and(|old| old.scalar_bits() > own.scalar_bits());
            piece.ty = if own.is_ptr() || is_finer { Some(own) } else { piece.ty.or(Some(own)) };
        }
    }
    if types.layout().rivals.is_empty() && pieces.iter().any(|piece| piece.ty.is_none()) {
        let mut scalars = Vec::new();
        if add_scalars(types, element, 0, &mut scalars, &mut { limits::AGGREGATE_FIELDS }).is_none() {
            scalars.clear();
        }
        let retyped = |piece: Piece| {
            piece
                .ty
                .is_none()
                .then(|| typed_parts(&scalars, piece.bytes.clone()))
                .flatten()
                .unwrap_or_else(|| vec![piece])
        };
        pieces = pieces.into_iter().flat_map(retyped).collect();
    }
    let can_convert = |used: &Use| {
        let within = &pieces[pieces_within(&pieces, &used.bytes)];
        let own = if let UseKind::Access(ty) = used.kind { Some(ty) } else { None };
        let (len, is_plain) = (|piece: &Piece| piece.bytes.end - piece.bytes.start, |ty| is_plain_bytes(types, ty));
        // Only an access of one whole piece can convert a vector there, and only equal parts make up a vector.
        let fits_piece = |ty: Type| is_plain(ty) || is_plain_vector(types, ty) && (within.len() == 1 || own.is_none());
        let fits_use = |ty: Type| {
            is_plain(ty) || is_plain_vector(types, ty) && within.iter().all(|piece| len(piece) == len(&within[0]))
        };
        matches!(within, [only] if only.ty == own)
            || (within.len() == 1 || types.layout().specified)
                && within.iter().filter_map(|piece| piece.ty).all(fits_piece)
                && own.is_none_or(fits_use)
    };
    let small = accesses().all(|(used, _)| used.bytes.end - used.bytes.start < 1 << 16);
    (small && (uses.is_empty() || pieces.iter().any(|piece| piece.ty.is_some())) && uses.iter().all(can_convert))
        .then_some(pieces)
}
