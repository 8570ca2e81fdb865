//! The `llvm.experimental.constrained` intrinsics: float operations that may depend on the rounding mode, and whose
//! exceptions a program may observe. Each takes its operands, and then strings of metadata.

use super::*;

/// What a constrained intrinsic computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constrained {
    Binary(BinaryOp),
    Cast(CastOp),
    /// One that `signals` is invalid on any NaN, and the other only on a signalling one.
    Compare {
        signals: bool,
    },
    /// The same as a plain intrinsic.
    Math(Intrinsic),
}

impl Constrained {
    /// The operation of the function `callee`.
    pub fn of(module: &Module, callee: GlobalId) -> Option<Constrained> {
        use CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SiToFp, UiToFp};
        use Intrinsic::*;
        let rest = module.name_of(module.global(callee))?.strip_prefix(b"llvm.experimental.constrained.")?;
        let name = str::from_utf8(rest).ok()?.split('.').next()?;
        if let Some(op) = BinaryOp::from_name(name) {
            return op.is_float().then_some(Constrained::Binary(op));
        }
        if let Some(op @ (FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp)) = CastOp::from_name(name) {
            return Some(Constrained::Cast(op));
        }
        if matches!(name, "fcmp" | "fcmps") {
            return Some(Constrained::Compare { signals: name == "fcmps" });
        }
        const MATH: &[Intrinsic] = &[
            Acos, Asin, Atan, Atan2, Ceil, Cos, Cosh, Exp, Exp2, Floor, Fma, Fmuladd, Ldexp, Llrint, Llround, Log,
            Log10, Log2, Lrint, Lround, Maximum, Maxnum, Minimum, Minnum, Nearbyint, Pow, Powi, Rint, Round, Roundeven,
            Sin, Sinh, Sqrt, Tan, Tanh, Trunc,
        ];
        Intrinsic::from_name(name).filter(|intrinsic| MATH.contains(intrinsic)).map(Constrained::Math)
    }

    /// The predicate that the first string of a verified comparison names.
    pub fn predicate(module: &Module, function: &Function, string: Value) -> FloatPredicate {
        let name = function.metadata(module, string).and_then(Item::string).and_then(|name| str::from_utf8(name).ok());
        name.and_then(FloatPredicate::from_name).expect("the verifier checks a constrained comparison's predicate")
    }

    /// Whether it states a rounding mode, ahead of what it assumes of exceptions.
    pub fn rounds(self) -> bool {
        use Intrinsic::*;
        !matches!(
            self,
            Constrained::Cast(CastOp::FpExt | CastOp::FpToUi | CastOp::FpToSi)
                | Constrained::Compare { .. }
                | Constrained::Math(Ceil | Floor | Round | Roundeven | Trunc | Llround | Lround)
                | Constrained::Math(Maximum | Maxnum | Minimum | Minnum)
        )
    }

    /// How many strings follow its operands. The first of a comparison's is the predicate.
    pub fn strings(self) -> usize {
        1 + usize::from(self.rounds() || matches!(self, Constrained::Compare { .. }))
    }
}
