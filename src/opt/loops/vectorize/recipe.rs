//! The body of a vector loop as a straight list of rows, for any number of lanes. Branches have become masks, and every
//! change of width is spelled out, so the list serves both to price the loop and to emit it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::dependence::Memory;
use super::narrow::{Width, Widths};
use super::phis::{Carried, Phis};
use super::{Candidate, Refusal};
use crate::edit::{Editor, distinct};
use crate::ir::{BinaryOp::*, *};

pub const NO_LANE: Refusal = "it computes with a type that no vector holds";

/// How many operations on truths are done again in bytes.
const MAX_TRUTH_DEPTH: usize = 3;

/// What a row makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Make {
    /// An invariant in every lane, truncated to the row's type.
    Splat(Value),
    Number(i64),
    /// The counter with this index in [`Phis::counters`].
    Counter(usize),
    /// The phi with this index in [`Phis::carried`]. Unless it is a reduction, its argument is its next value.
    Carried(usize),
    /// The access with this index in [`Memory::touches`].
    Load(usize),
    Store(usize),
    Op(Op),
    Call(Intrinsic),
}

pub struct Row {
    pub make: Make,
    /// That of one lane, of the result or of what is stored.
    pub ty: Type,
    pub flags: Flags,
    /// Earlier rows.
    pub args: SmallVec<[usize; 3]>,
    /// The instruction that lends it its place in the source.
    pub model: Inst,
    /// Whether it is the same in every lane of every turn, and so is made before the loop.
    pub is_fixed: bool,
    /// Whether it is a constant too, once the folds have seen it.
    pub is_constant: bool,
}

pub struct Recipe {
    pub rows: Vec<Row>,
    /// The row of the next value of each of [`Phis::carried`].
    pub nexts: Vec<usize>,
    /// Whether the first turn is in the last lane, so that a loop that goes down through memory needs no shuffles.
    pub is_mirrored: bool,
}

pub fn is_lane(ty: Type) -> bool {
    [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE, Type::PTR].contains(&ty)
}

/// How many arguments of an intrinsic that works lane by lane are vectors.
pub fn lane_operands(intrinsic: Intrinsic) -> Option<usize> {
    use Intrinsic::*;
    match intrinsic {
        Abs | Ctlz | Cttz | Ctpop | Bswap | Bitreverse => Some(1),
        Fabs | Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Roundeven => Some(1),
        Smin | Smax | Umin | Umax | SaddSat | SsubSat | UaddSat | UsubSat | Copysign | Minnum | Maxnum => Some(2),
        Fshl | Fshr | Fma | Fmuladd => Some(3),
        _ => None,
    }
}

/// The lanes that run a block or take an edge; `None` for all.
type Mask = Option<usize>;

struct Cook<'a> {
    editor: &'a Editor<'a>,
    candidate: Candidate<'a>,
    phis: &'a Phis,
    memory: &'a Memory,
    widths: &'a Widths,
    rows: Vec<Row>,
    /// The row that holds each value, and whether its sign extends it. `None` while that is being made.
    made: HashMap<Inst, Option<(usize, bool)>>,
    masks: HashMap<Block, Mask>,
    /// The instruction that rows are being made for.
    model: Inst,
}

impl Recipe {
    pub fn of(
        editor: &Editor,
        candidate: Candidate,
        phis: &Phis,
        memory: &Memory,
        widths: &Widths,
    ) -> Result<Recipe, Refusal> {
        let ((rows, made, masks), model) = (Default::default(), editor.terminator(candidate.latch));
        let mut cook = Cook { editor, candidate, phis, memory, widths, rows, made, masks, model };
        for inst in candidate.shape.insts(editor).filter(|&inst| !candidate.is_header_phi(editor, inst)) {
            if let Some(&width) = widths.get(&inst).filter(|_| !editor[inst].op.is_terminator()) {
                cook.model = inst;
                cook.instruction(inst, width)?;
            }
        }
        let nexts = phis.carried.iter().map(|own| cook.next_of(own)).collect::<Result<_, _>>()?;
        let consecutive = || memory.touches.iter().filter(|touch| touch.is_consecutive());
        let is_mirrored = consecutive().filter(|touch| touch.goes_down()).count() * 2 > consecutive().count()
            && phis.carried.iter().all(|own| own.reduction.is_some());
        Ok(Recipe { rows: cook.rows, nexts, is_mirrored })
    }
}

/// The type in which a phi hands on a `ty`. A truth fills a byte.
pub fn held_as(ty: Type) -> Type {
    if ty == Type::I1 { Type::I8 } else { ty }
}

/// `ty`, or a narrower integer of `bits`.
fn at_most(ty: Type, bits: u32) -> Type {
    if ty.int_bits() > Some(bits) { Type::int(bits) } else { ty }
}

impl Cook<'_> {
    fn row(&mut self, make: Make, ty: Type, flags: Flags, args: &[usize]) -> usize {
        let is_same = |row: &Row| (row.make, row.ty, row.flags) == (make, ty, flags) && row.args[..] == *args;
        let is_access = matches!(make, Make::Load(_) | Make::Store(_));
        if let Some(index) = self.rows.iter().position(is_same).filter(|_| !is_access) {
            return index;
        }
        let is_fixed = match make {
            Make::Splat(_) | Make::Number(_) => true,
            Make::Load(touch) => self.memory.touches[touch].is_fixed(),
            Make::Op(_) | Make::Call(_) => args.iter().all(|&arg| self.rows[arg].is_fixed),
            Make::Counter(_) | Make::Carried(_) | Make::Store(_) => false,
        };
        let is_constant = match make {
            Make::Splat(value) => value.as_const().is_some(),
            Make::Load(_) => false,
            _ => is_fixed && args.iter().all(|&arg| self.rows[arg].is_constant),
        };
        self.rows.push(Row { make, ty, flags, args: args.into(), model: self.model, is_fixed, is_constant });
        self.rows.len() - 1
    }

    fn op(&mut self, op: Op, ty: Type, args: &[usize]) -> usize {
        self.row(Make::Op(op), ty, Flags::empty(), args)
    }

    fn number(&mut self, ty: Type, number: i64) -> usize {
        self.row(Make::Number(number), ty, Flags::empty(), &[])
    }

    fn resize(&mut self, row: usize, to: Type, is_signed: bool) -> usize {
        let (from, extension) = (self.rows[row].ty, if is_signed { CastOp::SExt } else { CastOp::ZExt });
        match (self.rows[row].make, to.int_bits().cmp(&from.int_bits())) {
            (_, std::cmp::Ordering::Equal) => row,
            (_, std::cmp::Ordering::Greater) => self.op(Op::Cast(extension), to, &[row]),
            (Make::Op(Op::Cast(inner @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc))), _) => {
                self.resize(self.rows[row].args[0], to, inner == CastOp::SExt)
            }
            _ => self.op(Op::Cast(CastOp::Trunc), to, &[row]),
        }
    }

    /// The row of `value`; for an integer, of its low `bits`.
    fn get(&mut self, value: Value, bits: u32) -> Result<usize, Refusal> {
        let whole = Some(self.editor.type_of(value)).filter(|&ty| is_lane(ty)).ok_or(NO_LANE)?;
        let Some(inst) = value.as_inst().filter(|_| !self.candidate.is_invariant(self.editor, value)) else {
            return Ok(self.row(Make::Splat(value), at_most(whole, bits), Flags::empty(), &[]));
        };
        if self.candidate.is_header_phi(self.editor, inst) && self.made.try_insert(inst, None).is_ok() {
            let row = self.header_phi(inst)?;
            self.made.insert(inst, Some((row, false)));
        }
        let made = self.made.get(&inst).copied().flatten();
        let (row, is_signed) = made.ok_or("it uses a value of the turn before, ahead of computing the next")?;
        Ok(self.resize(row, at_most(whole, bits), is_signed))
    }

    fn header_phi(&mut self, phi: Inst) -> Result<usize, Refusal> {
        let ty = at_most(self.editor[phi].ty, self.widths[&phi].result);
        let Some(index) = self.phis.carried.iter().position(|own| own.phi == phi) else {
            let index = self.phis.counters.iter().position(|own| own.phi == phi).filter(|_| ty.int_bits() > Some(1));
            return Ok(self.row(Make::Counter(index.ok_or(NO_LANE)?), ty, Flags::empty(), &[]));
        };
        let carried = &self.phis.carried[index];
        let next = carried.reduction.is_none().then(|| self.next_of(carried)).transpose()?;
        let row = self.row(Make::Carried(index), held_as(ty), Flags::empty(), next.as_slice());
        Ok(if ty == Type::I1 { self.is_not_zero(row) } else { row })
    }

    fn next_of(&mut self, carried: &Carried) -> Result<usize, Refusal> {
        let row = self.get(carried.next, u32::MAX)?;
        Ok(if self.rows[row].ty == Type::I1 { self.as_byte(row, MAX_TRUTH_DEPTH) } else { row })
    }

    /// Computes a truth in bytes from the phi that holds it, so that the folds do not make that a phi of truths again.
    fn as_byte(&mut self, row: usize, depth: usize) -> usize {
        let is_truth =
            |make: Make| matches!(make, Make::Carried(own) if self.editor[self.phis.carried[own].phi].ty == Type::I1);
        match (self.rows[row].make, &self.rows[row].args[..]) {
            (Make::Op(Op::ICmp(_)), &[byte, _]) if is_truth(self.rows[byte].make) => byte,
            (Make::Op(op @ Op::Binary(And | Or | Xor)), &[left, right]) if depth > 0 => {
                let args = [left, right].map(|arg| self.as_byte(arg, depth - 1));
                self.op(op, Type::I8, &args)
            }
            _ => self.resize(row, Type::I8, true),
        }
    }

    fn is_not_zero(&mut self, row: usize) -> usize {
        let zero = self.number(self.rows[row].ty, 0);
        self.op(Op::ICmp(IntPredicate::Ne), Type::I1, &[row, zero])
    }

    fn edge_mask(&mut self, from: Block, to: Block) -> Result<Mask, Refusal> {
        let (mask, Candidate { nest, shape, .. }) = (self.block_mask(from)?, self.candidate);
        // No lane takes a way out.
        if nest.is_exiting(self.editor, shape, from) || self.editor.successors(from).all(|own| own == to) {
            return Ok(mask);
        }
        let (editor, end) = (self.editor, self.editor.terminator(from));
        let (operands, truths) = (editor.operands(end), [0, 1].map(|truth| self.number(Type::I1, truth)));
        let (mut taken, is_first) = (self.get(operands[0], u32::MAX)?, operands[1] == to.into());
        if editor[end].op == Op::Switch {
            // The default's lanes are those that no case leads elsewhere.
            let (tested, mut any) = (taken, None);
            for case in operands[2..].chunks_exact(2).filter(|case| (case[1] == to.into()) != is_first) {
                let number = self.get(case[0], u32::MAX)?;
                let hit = self.op(Op::ICmp(IntPredicate::Eq), Type::I1, &[tested, number]);
                any = Some(any.map_or(hit, |any| self.op(Op::Binary(Or), Type::I1, &[any, hit])));
            }
            taken = any.unwrap_or(truths[0]);
        }
        if is_first == (editor[end].op == Op::Switch) {
            taken = self.op(Op::Binary(Xor), Type::I1, &[taken, truths[1]]);
        }
        // The condition may be poison in the lanes that do not get to it.
        Ok(Some(mask.map_or(taken, |mask| self.op(Op::Select, Type::I1, &[mask, taken, truths[0]]))))
    }

    fn block_mask(&mut self, block: Block) -> Result<Mask, Refusal> {
        if let Some(&mask) = self.masks.get(&block) {
            return Ok(mask);
        }
        let mut mask = None;
        if !self.candidate.nest.dominates(block, self.candidate.latch) {
            for from in distinct(self.editor.predecessors(block).iter().copied()) {
                let edge = self.edge_mask(from, block)?.unwrap_or_else(|| self.number(Type::I1, 1));
                mask = Some(mask.map_or(edge, |mask| self.op(Op::Binary(Or), Type::I1, &[mask, edge])));
            }
        }
        self.masks.insert(block, mask);
        Ok(mask)
    }

    fn select(&mut self, mask: Mask, yes: usize, no: usize) -> usize {
        let Some(mask) = mask.filter(|_| yes != no) else { return yes };
        let args = match (self.rows[mask].make, &self.rows[mask].args[..]) {
            (Make::Op(Op::Binary(Xor)), &[inner, ones]) if self.rows[ones].make == Make::Number(1) => [inner, no, yes],
            _ => [mask, yes, no],
        };
        self.op(Op::Select, self.rows[yes].ty, &args)
    }

    /// Each lane takes one edge into a phi's block. The value that most edges bring needs no mask.
    fn blend(&mut self, phi: Inst, block: Block, bits: u32) -> Result<usize, Refusal> {
        let entries: Vec<(Value, Block)> = self.editor.incoming(phi).collect();
        let edges = |value: &Value| entries.iter().filter(|entry| entry.0 == *value).count();
        let commonest = entries.iter().map(|entry| entry.0).max_by_key(edges).expect("a phi has an entry");
        let mut result = self.get(commonest, bits)?;
        for &(value, from) in entries.iter().filter(|entry| entry.0 != commonest) {
            let (mask, value) = (self.edge_mask(from, block)?, self.get(value, bits)?);
            result = self.select(mask, value, result);
        }
        Ok(result)
    }

    fn store(&mut self, store: Inst, block: Block) -> Result<(), Refusal> {
        let touch = self.memory.index_of(store);
        if self.memory.touches[touch].is_fixed() {
            return Err("it stores to one address on every turn");
        }
        let mut value = self.get(self.editor.operands(store)[0], u32::MAX)?;
        let ty = self.rows[value].ty;
        if let Some(mask) = self.block_mask(block)? {
            let old = self.row(Make::Load(touch), ty, Flags::empty(), &[]);
            value = self.select(Some(mask), value, old);
        }
        self.row(Make::Store(touch), ty, Flags::empty(), &[value]);
        Ok(())
    }

    fn instruction(&mut self, inst: Inst, width: Width) -> Result<(), Refusal> {
        let (editor, bits) = (self.editor, width.operands);
        let (Instruction { op, ty: whole, flags, .. }, operands) = (editor[inst].clone(), editor.operands(inst));
        let (ty, block) = (at_most(whole, bits), editor.block_of(inst).expect("the instruction is in the loop"));
        let is_narrowed =
            operands.iter().map(|&own| editor.type_of(own)).chain([whole]).any(|own| at_most(own, bits) != own);
        let flags = match () {
            _ if is_narrowed => Flags::empty(),
            _ if self.phis.totals.contains(&inst) => flags & Flags::FAST,
            _ => flags,
        };
        let row = match op {
            Op::Store(_) => return self.store(inst, block),
            _ if !is_lane(whole) => return Err(NO_LANE),
            Op::GetElementPtr { .. } => return Err("it uses an address as a value"),
            Op::Load(_) => self.row(Make::Load(self.memory.index_of(inst)), whole, Flags::empty(), &[]),
            Op::Phi => self.blend(inst, block, bits)?,
            Op::Binary(_) if self.candidate.is_conditional(editor, inst) && !editor.facts().is_speculatable(inst) => {
                return Err("it divides on only some turns, and that could trap on the others");
            }
            // The back end divides nothing narrower than a word.
            Op::Binary(division @ (UDiv | URem | SDiv | SRem)) if ty == Type::I8 => {
                let [left, right] = [self.get(operands[0], bits)?, self.get(operands[1], bits)?];
                let args = [left, right].map(|row| self.resize(row, Type::I16, matches!(division, SDiv | SRem)));
                let wide = self.op(op, Type::I16, &args);
                self.resize(wide, ty, false)
            }
            // Only a compare makes a mask.
            Op::Cast(CastOp::Trunc) if whole == Type::I1 => {
                let source = self.get(operands[0], bits)?;
                let one = self.number(self.rows[source].ty, 1);
                let bit = self.op(Op::Binary(And), self.rows[source].ty, &[source, one]);
                self.is_not_zero(bit)
            }
            Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt | CastOp::Trunc)) => {
                let source = self.get(operands[0], bits)?;
                self.resize(source, ty, cast == CastOp::SExt)
            }
            _ => {
                let intrinsic = editor.intrinsic(editor.module, inst);
                let inputs = intrinsic.and_then(lane_operands).map_or(operands, |count| &operands[1..=count]);
                let args: SmallVec<[usize; 3]> =
                    inputs.iter().map(|&own| self.get(own, bits)).collect::<Result<_, _>>()?;
                self.row(intrinsic.map_or(Make::Op(op), Make::Call), ty, flags, &args)
            }
        };
        let row = self.resize(row, at_most(whole, width.result), width.is_signed);
        self.made.insert(inst, Some((row, width.is_signed)));
        Ok(())
    }
}
