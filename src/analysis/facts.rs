//! What a value's definition says about it: known bits, and whether it is free of undef and poison.
//!
//! Every question looks a bounded number of instructions deep, and keeps no state, so it costs constant time.

use super::KnownBits;
use crate::ir::*;

/// How many instructions deep a question looks.
pub(super) const MAX_DEPTH: u32 = 6;
/// A phi with more edges than this says nothing.
pub(super) const MAX_EDGES: usize = 8;

/// The questions that can be asked about the values of one function.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl Facts<'_> {
    /// The known bits of an integer or an integer vector.
    pub fn known_bits(self, value: Value) -> KnownBits {
        self.bits_at(value, 0)
    }

    #[inline]
    pub(super) fn width(self, value: Value) -> u32 {
        self.function.type_of(value).int_bits().expect("only integers have known bits")
    }

    pub(super) fn bits_at(self, value: Value, depth: u32) -> KnownBits {
        let width = self.width(value);
        let bits = match value.kind() {
            ValueKind::Const(constant) => self.constant_bits(constant),
            ValueKind::Param(index) => self.range_bits(self.param_attrs(index)),
            ValueKind::Inst(inst) if depth < MAX_DEPTH => self.inst_bits(inst, width, depth + 1),
            _ => None,
        };
        bits.unwrap_or_else(|| KnownBits::unknown(width))
    }

    /// The lanes of an integer constant that are not poison; `None` for one that is not a number.
    pub(super) fn lanes(&self, constant: Const) -> impl Iterator<Item = Option<&ApInt>> {
        let pool = &self.function.constants;
        let (whole, lanes) = match pool.get(constant) {
            Constant::Aggregate(lanes) => (None, &lanes[..]),
            _ => (Some(constant), &[][..]),
        };
        let lanes = lanes.iter().copied().filter(|&lane| *pool.get(lane) != Constant::Poison);
        whole.into_iter().chain(lanes).map(|lane| pool.as_int(lane))
    }

    fn constant_bits(self, constant: Const) -> Option<KnownBits> {
        if let Some(value) = self.function.constants.as_int(constant) {
            return Some(KnownBits::constant(value));
        }
        self.lanes(constant).map(|lane| lane.map(KnownBits::constant)).reduce(|all, lane| Some(all?.either(&lane?)))?
    }

    pub fn param_attrs(self, index: u32) -> AttrSet {
        let signature = self.module.global(self.function.id).signature();
        signature.and_then(|signature| signature.param_attrs.get(index as usize).copied()).unwrap_or_default()
    }

    #[inline(never)]
    fn range_bits(self, attrs: AttrSet) -> Option<KnownBits> {
        let [low, end] = self.module.attr_range(attrs)?;
        half_open_bits(low, end)
    }

    #[inline(never)]
    fn range_metadata_bits(self, inst: Inst) -> Option<KnownBits> {
        let bounds = self.function.attachment(self.module, inst, "range")?.integers()?;
        let each = bounds.chunks_exact(2).map(|pair| half_open_bits(pair[0], pair[1]));
        each.reduce(|all, next| Some(all?.either(&next?)))?
    }

    fn inst_bits(self, inst: Inst, width: u32, depth: u32) -> Option<KnownBits> {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        let operand = |index: usize| self.bits_at(operands[index], depth);
        Some(match data.op {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)) => {
                let left = Some(operand(0)).filter(|left| !left.is_unknown())?;
                left.binary(op, data.flags, &operand(1))
            }
            Op::Binary(op) => operand(0).binary(op, data.flags, &operand(1)),
            Op::Cast(CastOp::ZExt) if data.flags.contains(Flags::NNEG) => {
                operand(0).non_negative().zext_or_trunc(width)
            }
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => operand(0).zext_or_trunc(width),
            Op::Cast(CastOp::SExt) => operand(0).map(|bits| bits.sext_or_trunc(width)),
            Op::Select => operand(1).either(&operand(2)),
            Op::InsertElement | Op::ShuffleVector => self.either_bits(&operands[..2], depth)?,
            Op::ExtractElement => operand(0),
            Op::Phi if operands.len() <= 2 * MAX_EDGES => self.either_bits(operands, depth.max(MAX_DEPTH - 2))?,
            Op::Load(_) if data.attachments.len == 0 => return None,
            Op::Load(_) => self.range_metadata_bits(inst)?,
            Op::Call(site) | Op::Invoke(site) => self
                .intrinsic_bits(inst, width, depth)
                .or_else(|| self.range_bits(self.function.calls[site].result_attrs))
                .or_else(|| self.range_metadata_bits(inst))?,
            _ => return None,
        })
    }

    /// The operands that can supply a result: neither blocks nor poison.
    pub(super) fn choices(self, operands: &[Value]) -> impl Iterator<Item = Value> {
        let supplies = move |value: &Value| self.function.constant(*value) != Some(&Constant::Poison);
        operands.iter().copied().filter(|value| value.as_block().is_none()).filter(supplies)
    }

    #[inline(never)]
    fn either_bits(self, operands: &[Value], depth: u32) -> Option<KnownBits> {
        let mut each = self.choices(operands).map(|value| self.bits_at(value, depth));
        let mut all = each.next()?;
        while !all.is_unknown()
            && let Some(next) = each.next()
        {
            all = all.either(&next);
        }
        Some(all)
    }

    #[inline(never)]
    fn intrinsic_bits(self, inst: Inst, width: u32, depth: u32) -> Option<KnownBits> {
        let intrinsic = self.function.intrinsic(self.module, inst)?;
        let args = self.function.call_args(inst);
        let arg = |index: usize| self.bits_at(args[index], depth);
        Some(match intrinsic {
            Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop if width > 1 => {
                let skips_zero = args.get(1).and_then(|&flag| self.function.as_int(flag)).is_some_and(ApInt::is_one);
                KnownBits::at_most(&ApInt::new(width, (width - u32::from(skips_zero)).into()))
            }
            Intrinsic::Umin | Intrinsic::Umax | Intrinsic::Smin | Intrinsic::Smax => {
                let (left, right) = (arg(0), arg(1));
                let either = left.either(&right);
                match intrinsic {
                    Intrinsic::Umin => {
                        either.both(&KnownBits::at_most(&left.max()).both(&KnownBits::at_most(&right.max())))
                    }
                    Intrinsic::Smax if left.is_non_negative() || right.is_non_negative() => either.non_negative(),
                    _ => either,
                }
            }
            Intrinsic::UsubSat => KnownBits::at_most(&arg(0).max()),
            Intrinsic::Abs if self.function.as_int(args[1])?.is_one() => KnownBits::unknown(width).non_negative(),
            _ => return None,
        })
    }

    /// Whether `value` is neither undef nor poison, in any lane.
    pub fn is_well_defined(self, value: Value) -> bool {
        self.well_defined_at(value, 0)
    }

    fn well_defined_at(self, value: Value, depth: u32) -> bool {
        let function = self.function;
        match value.kind() {
            ValueKind::Const(constant) => match function.constants.get(constant) {
                Constant::Int(_) | Constant::Float(_) | Constant::Zero | Constant::Global(_) => true,
                &Constant::Splat(lane) => self.well_defined_at(lane.into(), depth),
                Constant::Aggregate(lanes) if function.type_of(value).is_vector() => {
                    lanes.iter().all(|&lane| self.well_defined_at(lane.into(), depth))
                }
                _ => false,
            },
            ValueKind::Param(index) => self.module.has_attr(self.param_attrs(index), AttrKind::NoUndef),
            ValueKind::Inst(inst) => match function[inst].op {
                Op::Freeze | Op::Alloca { .. } => true,
                Op::Call(site) => self.module.has_attr(function.calls[site].result_attrs, AttrKind::NoUndef),
                Op::Binary(
                    BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor,
                )
                | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::BitCast)
                | Op::ICmp(_)
                | Op::Select => {
                    depth < MAX_DEPTH
                        && function[inst].flags.is_empty()
                        && function.operands(inst).iter().all(|&operand| self.well_defined_at(operand, depth + 1))
                }
                _ => false,
            },
            ValueKind::Block(_) => false,
        }
    }
}

/// What the numbers from `low` up to but not including `end` share, if they do not wrap.
fn half_open_bits(low: &ApInt, end: &ApInt) -> Option<KnownBits> {
    let high = end.sub(&ApInt::new(end.width(), 1));
    low.unsigned_cmp(&high).is_le().then(|| KnownBits::between(low, &high))
}
