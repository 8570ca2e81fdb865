//! Chooses the recipe and the number of lanes, or finds that the scalar loop is as quick.
//!
//! A cost is about a number of simple x86 instructions. Vectors that are wider than a register stand for interleaving:
//! they share the loop's overhead, and give a reduction several totals that do not wait for each other.

use super::dependence::{Memory, Stream, Touch};
use super::hints::Hints;
use super::recipe::{Make, Recipe, Row};
use super::{Candidate, Refusal};
use crate::edit::Editor;
use crate::ir::{BinaryOp::*, *};
use crate::opt::limits;

/// The vector registers that a function's processor has.
#[derive(Clone, Copy)]
pub struct VectorUnit {
    pub bits: u32,
    pub registers: u32,
    /// SSE4.1's products, extremes, blends and rounding.
    pub has_sse41: bool,
    /// With its shifts by a count for each lane.
    pub has_avx2: bool,
}

impl VectorUnit {
    /// Whether it is sure to have an entry of `"target-features"`.
    pub fn has(self, feature: &[u8]) -> bool {
        match feature {
            b"+sse" | b"+sse2" => true,
            b"+sse3" | b"+ssse3" | b"+sse4.1" => self.has_sse41,
            b"+sse4.2" | b"+avx" | b"+avx2" => self.has_avx2,
            _ => false,
        }
    }
}

/// Stepping, testing and branching.
const TURN: u64 = 2;
/// Taking a lane out of a register, or putting one in.
const LANE_MOVE: u64 = 2;
/// A branch on data, which is often mispredicted.
const BRANCH: u64 = 2;
const CHECK: u64 = 4;
/// Joining the lanes of a reduction.
const JOIN: u64 = 6;
/// The share of the scalar cost, in hundredths, that a vector loop must stay under, since all this is a guess.
const MARGIN: u64 = 85;
/// How many lanes make it worth a second, narrower loop for the turns that are left.
const LANES_FOR_TWO_STAGES: u32 = 32;

pub struct Choice {
    pub recipe: usize,
    pub stages: Vec<u32>,
    pub least_turns: u64,
}

pub struct Model<'a> {
    pub editor: &'a Editor<'a>,
    pub unit: VectorUnit,
    pub memory: &'a Memory,
}

/// What one scalar operation costs. Extensions and addresses are mostly part of another instruction.
fn scalar_cost(make: Make, is_by_constant: bool) -> u64 {
    match make {
        Make::Op(Op::Binary(UDiv | SDiv | URem | SRem)) => [12, 4][usize::from(is_by_constant)],
        Make::Op(Op::Binary(FDiv)) | Make::Call(Intrinsic::Sqrt) => 8,
        Make::Op(Op::Binary(FRem)) => 40,
        Make::Op(Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr)) => 0,
        Make::Op(Op::Phi | Op::GetElementPtr { .. } | Op::Br | Op::Freeze) => 0,
        Make::Call(Intrinsic::Assume | Intrinsic::ExperimentalNoaliasScopeDecl) => 0,
        Make::Op(Op::CondBr | Op::Switch) => BRANCH,
        Make::Call(Intrinsic::Fabs | Intrinsic::Bswap | Intrinsic::Fshl | Intrinsic::Fshr) => 1,
        Make::Call(Intrinsic::SaddSat | Intrinsic::SsubSat | Intrinsic::UaddSat | Intrinsic::UsubSat) => 3,
        Make::Call(Intrinsic::Minnum | Intrinsic::Maxnum | Intrinsic::Ctpop) => 5,
        Make::Call(_) | Make::Op(Op::Cast(CastOp::SiToFp | CastOp::UiToFp)) => 2,
        _ => 1,
    }
}

impl Model<'_> {
    pub fn choose(
        &self,
        candidate: Candidate,
        recipes: &[Recipe],
        hints: &Hints,
        turns: Option<u64>,
        must_be_small: bool,
    ) -> Result<Choice, Refusal> {
        let scalar = self.scalar_turn(candidate);
        let most = u64::from(self.memory.most_lanes).min(turns.unwrap_or(u64::MAX));
        let asked = hints.width.map(|width| width * hints.copies.unwrap_or(1));
        // The recipe, its lanes, and the cost of a thousand turns.
        let mut best: Option<(usize, u32, u64)> = None;
        for (index, recipe) in recipes.iter().enumerate() {
            let copies = hints.copies.unwrap_or(if must_be_small { 1 } else { 2 });
            let widest = asked.unwrap_or_else(|| self.most_useful_lanes(recipe, copies));
            for lanes in (1..=u64::from(widest).min(most).max(1).ilog2()).map(|log| 1u32 << log) {
                let left = turns.map_or(0, |turns| turns % u64::from(lanes));
                let mut cost = self.vector_turn(recipe, lanes) * 1000 / u64::from(lanes);
                if let Some(turns) = turns.filter(|&turns| turns < 1000) {
                    cost = (cost * (turns - left) + scalar * 1000 * left) / turns;
                }
                // More lanes leave more turns to the scalar loop, so they have to gain something.
                let beats = |&(_, other, least): &(usize, u32, u64)| match asked {
                    Some(_) if lanes != other => lanes > other,
                    _ => cost * if lanes > other { 103 } else { 100 } < least * 100,
                };
                if (!must_be_small || left == 0) && best.as_ref().is_none_or(beats) {
                    best = Some((index, lanes, cost));
                }
            }
        }
        let (recipe, lanes, cost) = best.ok_or(match must_be_small {
            true => "the function is to be small, and the scalar loop would have to stay",
            false => "it has too few turns",
        })?;
        let mut stages = vec![lanes];
        if hints.is_forced {
            return Ok(Choice { recipe, stages, least_turns: lanes.into() });
        }
        if cost * 100 > scalar * 1000 * MARGIN {
            return Err("vectors would not be quicker");
        }
        let (narrower, rows) = (lanes / 4, &recipes[recipe]);
        if lanes >= LANES_FOR_TWO_STAGES
            && turns.is_none_or(|turns| turns % u64::from(lanes) >= narrower.into())
            && self.vector_turn(rows, narrower) * 100 < scalar * u64::from(narrower) * MARGIN
        {
            stages.push(narrower);
        }
        let repaid = (self.setup(rows) * 1000).div_ceil(scalar * 1000 - cost);
        let least_turns = repaid.max(stages[stages.len() - 1].into());
        if turns.is_some_and(|turns| turns < least_turns) {
            return Err("it has too few turns");
        }
        Ok(Choice { recipe, stages, least_turns })
    }

    fn scalar_turn(&self, candidate: Candidate) -> u64 {
        let (editor, Candidate { nest, shape, .. }) = (self.editor, candidate);
        let mut halves = 0;
        for inst in shape.insts(editor) {
            let (op, operands) = (editor[inst].op, editor.operands(inst));
            let make = editor.intrinsic(editor.module, inst).map_or(Make::Op(op), Make::Call);
            let is_exit = |inst: Inst| {
                editor[inst].op == Op::CondBr
                    && editor.block_of(inst).is_some_and(|own| nest.is_exiting(editor, shape, own))
            };
            // What only steps a counter or makes an address mostly goes into the addresses.
            let is_overhead = |user: Inst| {
                matches!(editor[user].op, Op::GetElementPtr { .. })
                    || candidate.is_header_phi(editor, user)
                        && operands.get(1).is_some_and(|own| own.as_const().is_some())
                    || editor[user].ty == Type::I1 && editor.users(user.into()).all(is_exit)
            };
            if !is_exit(inst) && (editor[inst].ty == Type::VOID || !editor.users(inst.into()).all(is_overhead)) {
                let cost = scalar_cost(make, operands.get(1).is_some_and(|&own| editor.as_int(own).is_some()));
                halves += cost * if candidate.is_conditional(editor, inst) { 1 } else { 2 };
            }
        }
        // An address that x86 cannot scale needs a counter of its own.
        let is_stepped = |stream: &&Stream| stream.linear.stride.is_some() || stream.linear.step.abs() > 8;
        halves / 2 + 1 + self.memory.streams.iter().filter(is_stepped).count() as u64
    }

    /// What comes before and after the vector loop.
    fn setup(&self, recipe: &Recipe) -> u64 {
        let each = |row: &Row| match row.make {
            Make::Carried(_) => JOIN,
            _ if row.is_constant => 0,
            _ => u64::from(row.is_fixed) * LANE_MOVE,
        };
        TURN + CHECK * self.memory.checks.len() as u64 + recipe.rows.iter().map(each).sum::<u64>()
    }

    /// The bits of a lane. A mask has those of what was compared.
    fn bits(&self, rows: &[Row], mut index: usize) -> u32 {
        while rows[index].ty == Type::I1 {
            let Some(&source) = rows[index].args.iter().find(|&&arg| !rows[arg].is_fixed) else { return 8 };
            index = source;
        }
        self.editor.module.types.layout().scalar_bits(rows[index].ty)
    }

    /// Enough to give the widest type `copies` registers, or up to twice that if the narrowest then fills just one.
    fn most_useful_lanes(&self, recipe: &Recipe, copies: u32) -> u32 {
        let varying = (0..recipe.rows.len()).filter(|&index| !recipe.rows[index].is_fixed);
        let widths = varying.map(|index| self.bits(&recipe.rows, index));
        let (narrowest, widest) = widths.fold((64, 8), |(least, most), own| (own.min(least), own.max(most)));
        let by_widest = self.unit.bits * copies / widest;
        (self.unit.bits / narrowest).clamp(by_widest, 2 * by_widest).min(limits::LANES)
    }

    fn registers(&self, bits: u32, lanes: u32) -> u64 {
        (bits * lanes).div_ceil(self.unit.bits).into()
    }

    fn vector_turn(&self, recipe: &Recipe, lanes: u32) -> u64 {
        let rows = &recipe.rows;
        let mut last_use = vec![0; rows.len()];
        for (index, row) in rows.iter().enumerate() {
            row.args.iter().for_each(|&arg| last_use[arg] = index);
        }
        recipe.nexts.iter().for_each(|&next| last_use[next] = rows.len());
        // Fixed values are left out of the pressure, since an instruction can read one from memory.
        let (mut total, mut live, mut most_live, mut ending) = (TURN, 0, 0, vec![0; rows.len() + 1]);
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_fixed) {
            total += self.row_cost(recipe, index, lanes);
            live -= ending[index];
            if last_use[index] > index {
                let own = self.registers(self.bits(rows, index), lanes);
                ending[if matches!(row.make, Make::Counter(_)) { rows.len() } else { last_use[index] }] += own;
                live += own;
            }
            most_live = most_live.max(live);
        }
        total + 2 * (most_live + 2).saturating_sub(self.unit.registers.into())
    }

    /// Widening and narrowing go by halves, with `each` instructions for each register of the wider side.
    fn resize_cost(&self, one: u32, other: u32, lanes: u32, each: u64) -> u64 {
        let steps = one.min(other).ilog2() + 1..=one.max(other).ilog2();
        steps.map(|log| each * self.registers(1 << log, lanes)).sum()
    }

    fn access_cost(&self, touch: &Touch, is_mirrored: bool, lanes: u32) -> u64 {
        let reversal = match touch.size {
            _ if touch.goes_down() == is_mirrored => 0,
            1 => 8,
            2 => 3,
            _ => 1,
        };
        match touch.is_consecutive() {
            true => (1 + reversal) * self.registers(8 * touch.size as u32, lanes),
            false => {
                u64::from(lanes)
                    * if touch.size == 1 || touch.is_store && touch.size < 8 { 1 + LANE_MOVE } else { LANE_MOVE }
            }
        }
    }

    fn row_cost(&self, recipe: &Recipe, index: usize, lanes: u32) -> u64 {
        use CastOp::*;
        let (rows, row) = (&recipe.rows[..], &recipe.rows[index]);
        let bits = self.bits(rows, index);
        let (registers, from) =
            (self.registers(bits, lanes), row.args.first().map_or(bits, |&arg| self.bits(rows, arg)));
        let masks = row.args.iter().filter(|&&arg| rows[arg].ty == Type::I1 && !rows[arg].is_fixed);
        let fitting: u64 = masks.map(|&mask| self.resize_cost(self.bits(rows, mask), bits, lanes, 1)).sum();
        let is_from_mask = row.args.first().is_some_and(|&arg| rows[arg].ty == Type::I1);
        let last = row.args.last().map(|&arg| &rows[arg]);
        let is_by_constant = last.is_some_and(|last| last.is_constant);
        let packed = match row.make {
            Make::Load(touch) | Make::Store(touch) => {
                Some(self.access_cost(&self.memory.touches[touch], recipe.is_mirrored, lanes))
            }
            Make::Carried(_) => Some(3 * registers * row.args.len() as u64),
            Make::Op(Op::Cast(ZExt | SExt)) if is_from_mask => Some(registers),
            Make::Op(Op::Cast(_) | Op::ICmp(_)) if is_from_mask => None,
            Make::Op(Op::Select | Op::Freeze | Op::ICmp(_) | Op::FCmp(_) | Op::Binary(And | Or | Xor))
                if row.ty == Type::I1 =>
            {
                self.register_cost(row.make, bits, false, false).map(|each| each * registers)
            }
            _ if row.ty == Type::I1 => None,
            Make::Op(Op::Cast(ZExt | FpExt | FpTrunc | BitCast | PtrToInt | IntToPtr)) => {
                Some(self.resize_cost(from, bits, lanes, 1))
            }
            Make::Op(Op::Cast(SExt | Trunc)) => Some(self.resize_cost(from, bits, lanes, 2)),
            // One instruction multiplies halves into whole lanes.
            Make::Op(Op::Binary(Mul)) if bits >= 32 && row.args.iter().all(|&arg| self.is_half(rows, arg)) => {
                Some(2 * registers)
            }
            Make::Op(Op::Binary(UDiv | SDiv | URem | SRem)) => {
                self.division_cost(rows, row).map(|each| each * registers)
            }
            // The processor converts only signed lanes of 32 bits.
            Make::Op(Op::Cast(cast @ (SiToFp | UiToFp | FpToSi | FpToUi))) => {
                let (integer, float) = if row.ty.is_int() { (bits, from) } else { (from, bits) };
                let is_direct = integer < 32 || integer == 32 && matches!(cast, SiToFp | FpToSi);
                is_direct.then(|| {
                    self.resize_cost(integer, 32, lanes, 2)
                        + self.resize_cost(float, 32, lanes, 1)
                        + self.registers(32, lanes)
                })
            }
            make => self
                .register_cost(make, bits, last.is_some_and(|last| last.is_fixed), is_by_constant)
                .map(|each| each * registers),
        };
        let moved = 1 + row.args.iter().filter(|&&arg| !rows[arg].is_fixed).count() as u64;
        fitting + packed.unwrap_or(u64::from(lanes) * (scalar_cost(row.make, is_by_constant) + moved * LANE_MOVE))
    }

    /// The number in every lane of a row that is a constant of the loop, or its extension.
    fn number(&self, rows: &[Row], index: usize) -> Option<i64> {
        match rows[index].make {
            Make::Splat(value) => self.editor.as_int(value)?.to_i64(),
            Make::Op(Op::Cast(CastOp::ZExt | CastOp::SExt)) => self.number(rows, rows[index].args[0]),
            _ => None,
        }
    }

    /// Whether a factor fits the multiplier of half its width: signed words, or unsigned double words.
    fn is_half(&self, rows: &[Row], index: usize) -> bool {
        let widths = (self.bits(rows, index), rows[index].args.first().map(|&source| self.bits(rows, source)));
        match (rows[index].make, widths) {
            (Make::Op(Op::Cast(CastOp::SExt)), (32, _)) => true,
            (Make::Op(Op::Cast(CastOp::ZExt)), (32, Some(8)) | (64, _)) => true,
            _ => self.number(rows, index).is_some_and(|number| (0..1 << (widths.0 / 2 - 1)).contains(&number)),
        }
    }

    /// For one register. Only a positive constant divides a whole one, by shifts or by the high half of a product.
    fn division_cost(&self, rows: &[Row], row: &Row) -> Option<u64> {
        let divisor = self.number(rows, row.args[1]).filter(|&divisor| divisor > 1)?;
        let bits = row.ty.int_bits().filter(|&bits| bits <= 32)?;
        let quotient = if divisor.count_ones() == 1 { 4 } else { 5 + if bits == 16 { 1 } else { 5 } };
        let is_remainder = matches!(row.make, Make::Op(Op::Binary(URem | SRem)));
        let product =
            self.register_cost(Make::Op(Op::Binary(if quotient == 4 { Shl } else { Mul })), bits, true, true)?;
        Some(quotient + if is_remainder { product + 1 } else { 0 })
    }

    /// What an operation on one register costs, unless it is done lane by lane. The two truths are of its last operand.
    fn register_cost(&self, make: Make, bits: u32, is_uniform: bool, is_constant: bool) -> Option<u64> {
        use Intrinsic::*;
        let has_sse41 = self.unit.has_sse41;
        Some(match (make, bits) {
            (Make::Op(Op::Binary(Mul)), 8) => 6,
            (Make::Op(Op::Binary(Mul)), 32) => [6, 2][usize::from(has_sse41)],
            (Make::Op(Op::Binary(Mul)), 64) => 9,
            (Make::Op(Op::Binary(Shl | LShr)), 8) if is_constant => 2,
            (Make::Op(Op::Binary(AShr)), 8 | 64) => is_constant.then_some(4)?,
            (Make::Op(Op::Binary(Shl | LShr | AShr)), _) => {
                (is_uniform && bits > 8 || self.unit.has_avx2 && bits >= 32).then_some(1)?
            }
            (Make::Op(Op::Binary(FRem)), _) => return None,
            (Make::Op(Op::Binary(FDiv)) | Make::Call(Sqrt), _) => 8,
            (Make::Op(Op::ICmp(predicate)), _) => {
                let plain = if bits < 64 {
                    1
                } else if predicate.is_equality() {
                    3
                } else {
                    7
                };
                plain + if predicate.is_equality() || predicate.is_signed() { 0 } else { 2 }
            }
            (Make::Op(Op::Select), _) => [3, 2][usize::from(has_sse41)],
            (Make::Op(Op::Freeze), _) => 0,
            (Make::Call(Umin | Umax), 8) | (Make::Call(Smin | Smax), 16) => 1,
            (Make::Call(Umin | Umax | Smin | Smax), 64) => 11,
            (Make::Call(Umin | Umax | Smin | Smax | Abs), ..64) if has_sse41 => 1,
            (Make::Call(Umin | Umax), 16) | (Make::Call(Fmuladd), _) => 2,
            (Make::Call(Smin | Smax | Abs), _) => 4,
            (Make::Call(Umin | Umax), _) => 6,
            (Make::Call(SaddSat | SsubSat | UaddSat | UsubSat), ..32) | (Make::Call(Fabs), _) => 1,
            (Make::Call(UaddSat | UsubSat), 32) => 5,
            (Make::Call(Fshl | Fshr), 16..) if is_constant => 4,
            (Make::Call(Minnum | Maxnum), _) => 5,
            (Make::Call(Copysign), _) => 3,
            (Make::Call(Ctpop), _) => [12, 6][usize::from(has_sse41)] + 2 * u64::from(bits.ilog2() - 3),
            (Make::Call(Bswap | Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven), _) if has_sse41 => 1,
            (Make::Call(_), _) => return None,
            _ => 1,
        })
    }
}
