//! Calls, of which only those to intrinsics without side effects have a model.

use super::format::Format;
use super::vector::{constant_index, fixed};
use super::{Encoder, Lane, Lanes, Result, integer, unsupported};
use crate::ir::{AttrKind, BinaryOp, CallSite, Flags, Inst, Intrinsic, Name, Op, Type};
use crate::prove::contract;
use crate::prove::smt::{Marks, Sort, Term};

impl<'t> Encoder<'_, 't> {
    pub(super) fn call(&mut self, inst: Inst, site: &CallSite) -> Result<Vec<Lane<'t>>> {
        let (module, function) = (self.subject.module, self.subject.function);
        let Some(Name::Text(name)) = function.callee(inst).map(|callee| module.global(callee).name) else {
            return unsupported("calls are not modelled");
        };
        let name = String::from_utf8_lossy(module.symbols.get(name));
        let refusal = || unsupported(format!("the call to `@{}` is not modelled", name.escape_debug()));
        if !name.starts_with("llvm.") || !site.bundles.is_empty() || module.has_attr(site.fn_attrs, AttrKind::StrictFp)
        {
            return refusal();
        }
        if let Some(term) = contract::unmodelled_at_call(module, function, inst, site) {
            return unsupported(format!("{term} is not modelled on a call"));
        }
        let mut args = Vec::new();
        for (&value, &attrs) in function.call_args(inst).iter().zip(&function.arg_attrs[site.arg_attrs.range()]) {
            let value = self.operand(value)?;
            args.push(self.apply_attributes(value, attrs)?);
        }
        let (ty, flags) = (function[inst].ty, function[inst].flags);
        let mut lanes = self.rare_intrinsic(&name["llvm.".len()..], ty, flags, &args)?;
        if let (None, Some(intrinsic)) = (&lanes, function.intrinsic(module, inst)) {
            lanes = self.intrinsic(intrinsic, ty, flags, &args)?;
        }
        let Some(lanes) = lanes else { return refusal() };
        self.undefined_if(
            self.terms.bool(module.has_attr(site.fn_attrs, AttrKind::NoReturn)),
            "the call is `noreturn`",
        );
        Ok(self.apply_attributes(Lanes { ty, lanes }, site.result_attrs)?.lanes)
    }

    /// `None` if `intrinsic` has no model.
    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        flags: Flags,
        args: &[Lanes<'t>],
    ) -> Result<Option<Vec<Lane<'t>>>> {
        use Intrinsic::*;
        let from = args.first().map_or(Type::VOID, |first| first.ty);
        let lanes = match intrinsic {
            Donothing => Vec::new(),
            Assume => {
                let holds = self.well_defined(&args[0].lanes, "the assumption is undef or poison")[0].bits;
                self.undefined_if(holds.is(0), "the assumption is false");
                Vec::new()
            }
            Expect | ExpectWithProbability => args[0].lanes.clone(),
            ArithmeticFence if from == ty => self.passed_through(args[0].lanes.clone(), ty, flags)?,
            VectorReverse if from == ty => {
                self.passed_through(fixed(&args[0])?.iter().rev().copied().collect(), ty, flags)?
            }
            IsConstant => vec![self.is_constant(&args[0])],
            SaddWithOverflow | UaddWithOverflow => {
                self.with_overflow(BinaryOp::Add, intrinsic == SaddWithOverflow, args)?
            }
            SsubWithOverflow | UsubWithOverflow => {
                self.with_overflow(BinaryOp::Sub, intrinsic == SsubWithOverflow, args)?
            }
            SmulWithOverflow | UmulWithOverflow => {
                self.with_overflow(BinaryOp::Mul, intrinsic == SmulWithOverflow, args)?
            }
            Abs | Smax | Smin | Umax | Umin | Scmp | Ucmp | Bswap | Bitreverse | Ctpop | Ctlz | Cttz | Fshl | Fshr
            | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat => {
                self.lanewise(args, |this, x| Ok(integer::intrinsic(this.terms, intrinsic, x, this.width(ty))))?
            }
            Ptrmask => self.lanewise(args, |this, x| Ok(this.defined(x[0] & !(!x[1]).resize(x[0].width(), false))))?,
            FptosiSat | FptouiSat => {
                self.lanewise(args, |this, x| this.saturating_conversion(from, ty, x[0], intrinsic == FptosiSat))?
            }
            Lrint | Llrint | Lround | Llround if flags.is_empty() => {
                self.lanewise(args, |this, x| this.rounding_conversion(intrinsic, from, ty, x[0]))?
            }
            IsFpclass => {
                let Some(mask) = constant_index(args[1].lanes[0]) else { return Ok(None) };
                self.lanewise(args, |this, x| {
                    Ok(this.defined(Format::of(from)?.is_in_class(x[0], mask as u32).to_bit()))
                })?
            }
            Fabs => self.lanewise(args, |this, x| this.on_sign(ty, flags, x, |x| Self::absolute(x[0])))?,
            Copysign => self
                .lanewise(args, |this, x| this.on_sign(ty, flags, x, |x| Self::with_sign(x[1].is_negative(), x[0])))?,
            Ldexp => self.lanewise(args, |this, x| this.ldexp(ty, flags, x))?,
            Sqrt | Fma | Fmuladd | Ceil | Floor | Trunc | Round | Roundeven | Rint | Nearbyint | Canonicalize
            | Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum | Sin | Cos | Tan | Asin | Acos | Atan
            | Atan2 | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow => {
                self.lanewise(args, |this, x| Ok(this.float_intrinsic(intrinsic, Format::of(ty)?, flags, x)))?
            }
            _ => return self.reduce(intrinsic, ty, flags, args),
        };
        Ok(Some(lanes))
    }

    /// True of a literal. Whether anything else has become a constant is up to the optimiser.
    fn is_constant(&self, value: &Lanes<'t>) -> Lane<'t> {
        let known = self.terms.bool(value.lanes.iter().all(|lane| lane.bits.as_constant().is_some()));
        self.defined((known | self.choose(Marks::FROZEN, "is.constant", Sort::Bool)).to_bit())
    }

    fn with_overflow(&mut self, op: BinaryOp, signed: bool, args: &[Lanes<'t>]) -> Result<Vec<Lane<'t>>> {
        let mut lanes = self.operation(Op::Binary(op), Flags::empty(), args[0].ty, args)?;
        lanes.extend(
            self.lanewise(args, |this, x| Ok(this.defined(integer::overflows(op, x[0], x[1], signed).to_bit())))?,
        );
        Ok(lanes)
    }

    fn float_intrinsic(&mut self, intrinsic: Intrinsic, format: Format, flags: Flags, x: &[Term<'t>]) -> Lane<'t> {
        use Intrinsic::*;
        let mut lane = self.arithmetic((format, format), flags, x, |this, x| {
            let number = |index: usize| format.decode(x[index]);
            let fused = || number(0).apply("fp.fma RNE", &[number(1), number(2)]);
            match intrinsic {
                Sqrt => number(0).apply("fp.sqrt RNE", &[]),
                Fma => fused(),
                Fmuladd => {
                    let apart = number(0).apply("fp.mul RNE", &[number(1)]).apply("fp.add RNE", &[number(2)]);
                    this.either("fusing").select(fused(), apart)
                }
                Ceil => number(0).apply("fp.roundToIntegral RTP", &[]),
                Floor => number(0).apply("fp.roundToIntegral RTN", &[]),
                Trunc => number(0).apply("fp.roundToIntegral RTZ", &[]),
                Round => number(0).apply("fp.roundToIntegral RNA", &[]),
                Roundeven | Rint | Nearbyint => number(0).apply("fp.roundToIntegral RNE", &[]),
                Canonicalize => number(0),
                Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => this.extremum(intrinsic, format, x),
                _ => this.function_of(format!("the value of `llvm.{}`", intrinsic.name()), format, x),
            }
        });
        if intrinsic == Canonicalize && self.by_langref("whether `canonicalize` must quiet a NaN") {
            let quiet = lane.bits | lane.bits.like(1 << (format.fraction_bits - 1));
            lane.bits = format.is_nan(lane.bits).select(quiet, lane.bits);
        }
        lane
    }

    /// A `llvm.vector.reduce` intrinsic, from the first lane to the last; `None` for any other.
    fn reduce(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        flags: Flags,
        args: &[Lanes<'t>],
    ) -> Result<Option<Vec<Lane<'t>>>> {
        let Some(name) = intrinsic.name().strip_prefix("vector.reduce.") else { return Ok(None) };
        let name = match name {
            "fmax" => "maxnum",
            "fmin" => "minnum",
            "fmaximum" | "fminimum" => &name[1..],
            _ => name,
        };
        let mut lanes = args.iter().map(fixed).collect::<Result<Vec<_>>>()?.concat();
        if lanes.len() == 1 && ty.is_float() {
            lanes.push(lanes[0]);
        }
        let mut total = vec![lanes[0]];
        for &lane in &lanes[1..] {
            let pair = [Lanes { ty, lanes: total }, Lanes { ty, lanes: vec![lane] }];
            total = match (BinaryOp::from_name(name), Intrinsic::from_name(name)) {
                (Some(op), _) => self.operation(Op::Binary(op), flags, ty, &pair)?,
                (_, step) => {
                    let step = step.expect("each reduction repeats an operator or an intrinsic");
                    self.intrinsic(step, ty, flags, &pair)?.expect("the minima and maxima have models")
                }
            };
        }
        Ok(Some(total))
    }

    /// The intrinsics that have a model although irc does not compile them. `name` follows `llvm.`.
    fn rare_intrinsic(
        &mut self,
        name: &str,
        ty: Type,
        flags: Flags,
        args: &[Lanes<'t>],
    ) -> Result<Option<Vec<Lane<'t>>>> {
        let words: Vec<_> = name.split('.').collect();
        Ok(match (&words[..], args) {
            (["ssa", "copy", ..], [value]) if value.ty == ty => {
                Some(self.passed_through(value.lanes.clone(), ty, flags)?)
            }
            ([kind @ ("smul" | "umul"), "fix", rest @ ..], [a, b, scale]) if a.ty == ty && b.ty == ty => {
                let scale = scale.lanes.first().and_then(|&scale| constant_index(scale));
                let Some((scale, _)) = scale.zip(ty.int_bits()).filter(|&(scale, bits)| scale <= bits as usize) else {
                    return Ok(None);
                };
                let (signed, saturates) = (*kind == "smul", rest.first() == Some(&"sat"));
                Some(self.lanewise(&args[..2], |this, x| Ok(this.fixed_product(x, scale as u32, signed, saturates)))?)
            }
            _ => None,
        })
    }

    fn fixed_product(&mut self, x: &[Term<'t>], scale: u32, signed: bool, saturates: bool) -> Lane<'t> {
        let width = x[0].width();
        let product = x[0].resize(2 * width, signed) * x[1].resize(2 * width, signed);
        let mut rounded = product.shr(product.like(scale.into()), signed);
        if scale > 0 && self.by_langref("which way a fixed-point product rounds") {
            let up = !product.extract(0, scale).is(0) & self.either("rounding up");
            rounded = rounded + up.to_bit().resize(2 * width, false);
        }
        if saturates {
            return self.defined(integer::saturate(self.terms, rounded, width, signed));
        }
        Lane { bits: rounded.extract(0, width), poison: !rounded.fits(width, signed) }
    }
}
