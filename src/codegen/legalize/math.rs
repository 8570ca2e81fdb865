//! The float intrinsics: minimum and maximum, classes, and what the C library computes.

use super::convert::Fields;
use super::float::{Unit, format_of, mode, x87_format};
use super::*;
use crate::codegen::lir::X87Op;
use crate::ir::{ApInt, FloatPredicate, FloatType, Intrinsic};

impl Legalizer<'_> {
    /// Calls the C library's `name`, with the suffix for the format of the first argument. Where the library lacks
    /// that format, the exactly rounded functions come from irc's own routines.
    pub(super) fn math(&mut self, name: &str, args: &[Val], ty: Type) -> Val {
        let work = match self.unit(args[0].ty) {
            Unit::Promoted if name == "fma" => return self.narrow_fma(args, ty),
            Unit::Promoted => Type::FLOAT,
            _ => args[0].ty,
        };
        let suffix = match format_of(work) {
            FloatType::Double => "",
            FloatType::X86Fp80 => "l",
            FloatType::Fp128 => "f128",
            _ => "f",
        };
        let args: Vec<Val> =
            args.iter().map(|&arg| if arg.ty.is_float() { self.float_convert(arg, work) } else { arg }).collect();
        let own = match name {
            _ if self.libraries_cover(work) => None,
            "sqrt" | "fmod" | "fma" | "trunc" | "floor" | "ceil" | "round" | "roundeven" => Some(name),
            "rint" | "nearbyint" => Some("rint"),
            _ => None,
        };
        let result = match own {
            Some(name) => self.call_libgcc(&format!("{name}{}{}", mode(work), args.len() + 1), &args, work),
            None => self.call_routine(&format!("{name}{suffix}"), &args, if ty.is_float() { work } else { ty }),
        };
        if ty.is_float() { self.float_convert(result, ty) } else { result }
    }

    /// A float intrinsic on scalars, or `None` if `intrinsic` is of another kind.
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        ty: Type,
        args: &[Val],
    ) -> Option<Val> {
        use Intrinsic::*;
        Some(match intrinsic {
            Acos | Asin | Atan | Atan2 | Ceil | Cos | Cosh | Exp | Exp10 | Exp2 | Floor | Fma | Log | Log10 | Log2
            | Nearbyint | Pow | Rint | Round | Roundeven | Sin | Sinh | Tan | Tanh | Trunc => {
                self.math(intrinsic.name(), args, ty)
            }
            Fabs => self.float_abs(args[0]),
            Copysign => self.copy_sign(args[0], args[1]),
            Sqrt => self.square_root(args[0]),
            Canonicalize => {
                let one = self.float(ty, 1.0);
                self.float_binary(BinaryOp::FMul, args[0], one)
            }
            // -a * b + c = c - a * b
            Fmuladd if args[0].count == 1 && self.b.func[args[0].one()].op == Op::FNeg => {
                let positive = Val::single(args[0].ty, self.b.func.arg(args[0].one(), 0));
                let product = self.float_binary(BinaryOp::FMul, positive, args[1]);
                self.float_binary(BinaryOp::FSub, args[2], product)
            }
            Fmuladd => {
                let product = self.float_binary(BinaryOp::FMul, args[0], args[1]);
                self.float_binary(BinaryOp::FAdd, product, args[2])
            }
            Minnum | Maxnum | Minimum | Maximum | Minimumnum | Maximumnum => {
                self.float_extreme(intrinsic, flags, args[0], args[1])
            }
            Lrint | Llrint | Lround | Llround => {
                let name = if matches!(intrinsic, Lrint | Llrint) { "llrint" } else { "llround" };
                let long = self.math(name, args, Type::I64);
                self.resize(long, ty, true)
            }
            Ldexp => {
                let exponent = self.clamp_to_int(args[1]);
                self.math("ldexp", &[args[0], exponent], ty)
            }
            Powi => {
                self.unit(ty);
                let (base, exponent) = (self.promote(args[0]), self.clamp_to_int(args[1]));
                let power = self.call_libgcc(&format!("powi{}2", mode(base.ty)), &[base, exponent], base.ty);
                self.float_convert(power, ty)
            }
            Frexp | Modf => self.split_float(intrinsic, ty, args[0]),
            Sincos => {
                let both = ["sin", "cos"].map(|name| self.math(name, args, args[0].ty));
                self.concat(ty, &both)
            }
            FptosiSat | FptouiSat => self.float_to_int_saturating(args[0], ty, intrinsic == FptosiSat),
            IsFpclass => Val::flag(self.is_in_classes(args[0], self.as_u64(args[1])? as u32)),
            _ => return None,
        })
    }

    /// `fma` of `half` or `bfloat`. In a `double` the product is exact, and a sum can be wrongly rounded to a tie only
    /// if the addend is far below the product's last bit. Then a larger one of its sign breaks the tie as well.
    fn narrow_fma(&mut self, args: &[Val], ty: Type) -> Val {
        let [a, b, addend] = [0, 1, 2].map(|index| self.float_convert(args[index], Type::DOUBLE));
        let product = self.float_binary(BinaryOp::FMul, a, b);
        let [least, raised] = [(product, -32), (addend, 400)].map(|(val, power)| {
            let (size, scale) = (self.float_abs(val), self.float(Type::DOUBLE, 2f64.powi(power)));
            self.float_binary(BinaryOp::FMul, size, scale)
        });
        // `raised` is the smaller only for a zero addend, which stays zero, or beside an infinite product.
        let is_capped = self.float_compare(FloatPredicate::Olt, raised, least);
        let (least, size) = (self.choose(is_capped, raised, least), self.float_abs(addend));
        let (is_tiny, larger) = (self.float_compare(FloatPredicate::Olt, size, least), self.copy_sign(least, addend));
        let addend = self.choose(is_tiny, larger, addend);
        let sum = self.float_binary(BinaryOp::FAdd, product, addend);
        self.float_convert(sum, ty)
    }

    fn square_root(&mut self, val: Val) -> Val {
        let work = self.promote(val);
        let root = match self.unit(work.ty) {
            Unit::Hardware if self.is_legal(Op::FSqrt, self.b.ty(work.one())) => {
                Val::single(work.ty, self.b.unary(Op::FSqrt, work.one()))
            }
            Unit::X87 => self.x87(X87Op::Sqrt(x87_format(work.ty)), &[work], work.ty),
            _ => self.math("sqrt", &[work], work.ty),
        };
        self.float_convert(root, val.ty)
    }

    /// A signed integer as the nearest `i32`.
    fn clamp_to_int(&mut self, mut val: Val) -> Val {
        if self.bits(val.ty) > 32 {
            for (predicate, limit) in [(IntPredicate::Slt, i32::MAX), (IntPredicate::Sgt, i32::MIN)] {
                let limit = self.int(val.ty, limit.into());
                val = self.extreme(predicate, val, limit);
            }
        }
        self.resize(val, Type::I32, true)
    }

    /// `llvm.frexp` or `llvm.modf`, whose C forms give their second result through a pointer.
    fn split_float(&mut self, intrinsic: Intrinsic, ty: Type, val: Val) -> Val {
        let (work, out) = (self.promote(val), self.scratch(16));
        let first = self.math(intrinsic.name(), &[work, Val::single(self.word_type(), out)], work.ty);
        let second = if intrinsic == Intrinsic::Frexp {
            let exponent = self.load(Type::I32, self.on_stack(out));
            self.resize(exponent, self.fields(ty)[1].scalar(), true)
        } else {
            let whole = self.load(work.ty, self.on_stack(out));
            self.float_convert(whole, val.ty)
        };
        let first = self.float_convert(first, val.ty);
        self.concat(ty, &[first, second])
    }

    /// One of the six minimum and maximum intrinsics.
    pub(super) fn float_extreme(&mut self, intrinsic: Intrinsic, flags: Flags, left: Val, right: Val) -> Val {
        use Intrinsic::*;
        let is_minimum = matches!(intrinsic, Minnum | Minimum | Minimumnum);
        let beats = self.float_compare(if is_minimum { FloatPredicate::Olt } else { FloatPredicate::Ogt }, right, left);
        let mut result = self.choose(beats, right, left);
        if !matches!(intrinsic, Minnum | Maxnum) && !flags.contains(Flags::NSZ) {
            // Equal numbers differ at most in the sign of zero.
            let (tied, a, b) =
                (self.float_compare(FloatPredicate::Oeq, left, right), self.encoding(left), self.encoding(right));
            let merged = self.arith(if is_minimum { BinaryOp::Or } else { BinaryOp::And }, a, b);
            let merged = self.decode(merged, left.ty);
            result = self.choose(tied, merged, result);
        }
        if flags.contains(Flags::NNAN) {
            return result;
        }
        // So far a NaN on either side has given the left.
        let takes_right = self.is_nan(if matches!(intrinsic, Minimum | Maximum) { right } else { left });
        self.choose(takes_right, right, result)
    }

    /// `llvm.is.fpclass`. Each class is a range of magnitudes, and `classes` has a bit for each sign of it.
    fn is_in_classes(&mut self, val: Val, classes: u32) -> Value {
        self.unit(val.ty);
        let fields = Fields::of(val.ty);
        let (negative, magnitude) = self.unpack_float(val);
        let width = self.bits(magnitude.ty);
        let (one, infinity) = (ApInt::new(width, 1), fields.infinity());
        let (normal, quiet) = (one.shl(fields.fraction), infinity.or(&one.shl(fields.fraction - 1)));
        let starts =
            [ApInt::zero(width), one.clone(), normal, infinity.clone(), infinity.add(&one), quiet, ApInt::zero(width)];
        let [if_negative, if_positive] =
            [[5, 4, 3, 2, 0, 1], [6, 7, 8, 9, 0, 1]].map(|order| order.map(|bit| classes >> bit & 1 != 0));
        let mut test = |wanted: [bool; 6]| {
            let (mut found, mut first) = (self.b.int(Ty::I32, 0), 0);
            for run in wanted.chunk_by(|a, b| a == b) {
                let (start, end) = (&starts[first], &starts[first + run.len()]);
                first += run.len();
                if run[0] {
                    let (last, start) =
                        (self.number(magnitude.ty, &end.sub(start).sub(&one)), self.number(magnitude.ty, start));
                    let offset = self.arith(BinaryOp::Sub, magnitude, start);
                    let inside = self.compare(IntPredicate::Ule, offset, last);
                    found = self.b.binary(Op::Or, found, inside);
                }
            }
            found
        };
        let positive_match = test(if_positive);
        let negative_match = if if_negative == if_positive { positive_match } else { test(if_negative) };
        self.b.select(negative, negative_match, positive_match)
    }
}
