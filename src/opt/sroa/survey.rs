//! Finds how each stack slot is used, and decides where to cut it.

use std::ops::Range;

use crate::analysis::{Facts, Graph};
use crate::ir::*;
use crate::opt::mem2reg::{is_lifetime_marker, single_element};

/// A slot is left whole if it would fall into more pieces than this.
const MAX_PIECES: usize = 64;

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

/// Part of a slot. Bytes that are only ever copied and filled have no type, and stay in memory.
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
    size: u64,
    stays: bool,
}

/// The slots that are worth cutting. No two of them are the ends of one copy.
pub fn plans(facts: Facts, graph: &Graph) -> Vec<Plan> {
    let mut plans = surveyed(facts, graph, facts.module.types.sizes());
    for rival in facts.module.types.rival_sizes() {
        for (plan, other) in plans.iter_mut().zip(surveyed(facts, graph, rival)) {
            plan.stays = plan.stays || other.stays || !overlap_alike(&plan.uses, &other.uses);
        }
    }
    let mut claimed = vec![false; facts.function.insts.len()];
    plans.retain_mut(|plan| {
        let is_free = !plan.stays && plan.uses.iter().all(|used| !claimed[used.inst.as_u32() as usize]);
        let Some(pieces) = is_free.then(|| pieces(&facts.module.types, &plan.uses)).flatten() else { return false };
        plan.pieces = pieces;
        plan.uses.iter().for_each(|used| claimed[used.inst.as_u32() as usize] = true);
        true
    });
    plans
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

fn surveyed(facts: Facts, graph: &Graph, sizes: Sizes) -> Vec<Plan> {
    let (function, types) = (facts.function, &facts.module.types);
    let mut plans: Vec<Plan> = Vec::new();
    // For each pointer into a slot, the slot's plan and the offset.
    let mut places: Vec<Option<(usize, u64)>> = vec![None; function.insts.len()];
    let place_of = |places: &[Option<(usize, u64)>], value: Value| places[value.as_inst()?.as_u32() as usize];
    let insts = || graph.order().iter().flat_map(|&node| function.insts_of(Block::from_u32(node)));
    for inst in insts() {
        if let Some(element) =
            single_element(function, inst).filter(|_| function.block_of(inst) == Some(function.entry()))
        {
            places[inst.as_u32() as usize] = Some((plans.len(), 0));
            let (size, stays) = (sizes.alloc_size(element), types.holds_scalable(element));
            plans.push(Plan { alloca: inst, uses: vec![], leftovers: vec![], pieces: vec![], size, stays });
        } else if let Op::GetElementPtr { source } = function[inst].op
            && let Some((plan, base)) = place_of(&places, function.operands(inst)[0])
        {
            let offset = facts
                .constant_offset(sizes, source, &function.operands(inst)[1..])
                .filter(|_| function[inst].ty.is_ptr());
            places[inst.as_u32() as usize] = offset.and_then(|offset| Some((plan, base.checked_add_signed(offset)?)));
        }
    }
    for inst in insts() {
        for (index, &operand) in function.operands(inst).iter().enumerate() {
            let Some((plan, start)) = place_of(&places, operand) else { continue };
            let plan = &mut plans[plan];
            if places[inst.as_u32() as usize].is_some() || is_lifetime_marker(facts.module, function, inst) {
                plan.leftovers.push(inst);
                continue;
            }
            let found = use_of(facts, sizes, inst, index).map(|(kind, len)| Use {
                inst,
                kind,
                bytes: start..start.saturating_add(len),
            });
            let is_first = plan.uses.last().is_none_or(|last| last.inst != inst);
            match found.filter(|used| !used.bytes.is_empty() && used.bytes.end <= plan.size && is_first) {
                Some(used) => plan.uses.push(used),
                None => plan.stays = true,
            }
        }
    }
    plans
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
fn is_plain_bytes(types: &Types, ty: Type) -> bool {
    let fills_its_bytes =
        ty.scalar_bits().is_some_and(|bits| bits % 8 == 0) && ty.float_type() != Some(FloatType::PpcFp128);
    !ty.is_vector() && (fills_its_bytes || integral_bits(ty, types.layout()).is_some_and(|bits| bits % 8 == 0))
}

/// The pieces that overlap `bytes`, whose ends are ends of pieces.
pub fn pieces_within(pieces: &[Piece], bytes: &Range<u64>) -> Range<usize> {
    let index = |offset| pieces.partition_point(|piece| piece.bytes.start < offset);
    index(bytes.start)..index(bytes.end)
}

fn pieces(types: &Types, uses: &[Use]) -> Option<Vec<Piece>> {
    let mut cuts: Vec<u64> = uses.iter().flat_map(|used| [used.bytes.start, used.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    (cuts.len() <= MAX_PIECES).then_some(())?;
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
            piece.ty = if own.is_ptr() { Some(own) } else { piece.ty.or(Some(own)) };
        }
    }
    let can_convert = |used: &Use| {
        let within = &pieces[pieces_within(&pieces, &used.bytes)];
        let own = if let UseKind::Access(ty) = used.kind { Some(ty) } else { None };
        matches!(within, [only] if only.ty == own)
            || (within.len() == 1 || types.layout().specified)
                && within.iter().filter_map(|piece| piece.ty).chain(own).all(|ty| is_plain_bytes(types, ty))
    };
    let small = accesses().all(|(used, _)| used.bytes.end - used.bytes.start < 1 << 16);
    (small && (uses.is_empty() || accesses().next().is_some()) && uses.iter().all(can_convert)).then_some(pieces)
}
