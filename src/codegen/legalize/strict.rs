//! Constrained floats: operations that follow the rounding mode, and raise just the exceptions that they should.
//!
//! Operands and results pass through an [`Op::Pin`], so each operation runs once, where it stands. The mode that a call
//! states is only a promise, and needs no code. Most then expand as the plain operation does. The rest are here because
//! that expansion computes something that it may not need, or rounds with integers.

use super::float::{Unit, format_of, mode};
use super::*;
use crate::ir::{Constrained, FloatPredicate, FloatType, Intrinsic};

impl Legalizer<'_> {
    /// A call of `llvm.experimental.constrained.*`, or `None` if irc knows no such operation.
    pub(super) fn constrained(&mut self, inst: Inst, args: &[Val]) -> Option<Val> {
        let (function, ty, flags) = (self.function, self.function[inst].ty, self.function[inst].flags);
        let operation = Constrained::of(self.module, function.callee(inst)?)?;
        let (operands, strings) = function.call_args(inst).split_at(args.len() - operation.strings());
        let is_observed = function.metadata(self.module, *strings.last()?)?.string() != Some(b"fpexcept.ignore");
        let args: Vec<Val> = args[..operands.len()].iter().map(|&arg| self.pin(arg)).collect();
        let scalar = |this: &mut Self, ty: Type, args: &[Val]| {
            let result = match operation {
                Constrained::Compare { signals } => {
                    let predicate = Constrained::predicate(this.module, function, strings[0]);
                    this.strict_compare(predicate, signals && is_observed, args[0], args[1])
                }
                Constrained::Cast(op) => this.strict_cast(op, args[0], ty),
                Constrained::Binary(op) => {
                    this.in_float(ty, args, |this, args| this.float_binary(op, args[0], args[1]))
                }
                Constrained::Math(intrinsic) => this.strict_math(intrinsic, flags, ty, args),
            };
            this.pin(result)
        };
        Some(match operation {
            Constrained::Binary(op) if let Some(result) = self.on_full_registers(op, args[0], args[1]) => {
                self.pin(result)
            }
            _ if ty.is_vector() => self.lanewise(ty, &args, scalar),
            _ => scalar(self, ty, &args),
        })
    }

    fn pin(&mut self, val: Val) -> Val {
        let val = self.freeze(val);
        self.build(val.ty, val.count, |this, index| {
            let part = this.part(val, index);
            this.b.append(Op::Pin, this.b.ty(part), &[part])
        })
    }

    /// Arithmetic on vectors that leave no lane of a register spare, since one could raise anything.
    fn on_full_registers(&mut self, op: BinaryOp, left: Val, right: Val) -> Option<Val> {
        let op = match op {
            BinaryOp::FAdd => Op::FAdd,
            BinaryOp::FSub => Op::FSub,
            BinaryOp::FMul => Op::FMul,
            BinaryOp::FDiv => Op::FDiv,
            _ => return None,
        };
        let (register, bits) = (self.b.ty(self.top(left)), self.bits(left.ty));
        let is_full = register.is_vector() && bits > 16 && bits * left.ty.vector_len()? == left.count * register.bits();
        is_full.then(|| {
            self.build(left.ty, left.count, |this, index| {
                this.b.binary(op, this.part(left, index), this.part(right, index))
            })
        })
    }

    /// Raises the exception for an invalid operation, if `condition` holds and the target has flags.
    fn invalid_if(&mut self, condition: Value) {
        if self.unit(Type::FLOAT) != Unit::Library {
            self.when(condition, |this| {
                let zero = this.zero(Type::FLOAT);
                let zero = this.pin(zero);
                let nan = this.float_binary(BinaryOp::FDiv, zero, zero);
                this.pin(nan);
            });
        }
    }

    fn strict_compare(&mut self, predicate: FloatPredicate, signals: bool, left: Val, right: Val) -> Val {
        if signals {
            let unordered = self.float_compare(FloatPredicate::Uno, left, right);
            self.invalid_if(unordered);
        }
        Val::flag(self.float_compare(predicate, left, right))
    }

    /// What `compute` makes of `args`, as a `ty`. It gets floats in place of `half` and `bfloat`.
    fn in_float(&mut self, ty: Type, args: &[Val], compute: impl FnOnce(&mut Self, &[Val]) -> Val) -> Val {
        let args: Vec<Val> = args.iter().map(|&arg| self.promote(arg)).collect();
        let result = compute(self, &args);
        self.strict_convert(result, ty)
    }

    /// `fpext` or `fptrunc`. The inline code for `bfloat` rounds to nearest, and of the routines for `half` only
    /// libgcc's, on x86, raises flags.
    fn strict_convert(&mut self, val: Val, ty: Type) -> Val {
        match format_of(ty) {
            FloatType::Half if self.has_vectors && self.bits(val.ty) > 16 && self.libraries_cover(val.ty) => {
                self.call_routine(&format!("__trunc{}hf2", mode(val.ty)), &[val], ty)
            }
            FloatType::BFloat if self.bits(val.ty) > 16 => {
                self.call_libgcc(&format!("trunc{}bf2", mode(val.ty)), &[val], ty)
            }
            _ => self.float_convert(val, ty),
        }
    }

    fn strict_math(&mut self, intrinsic: Intrinsic, flags: Flags, ty: Type, args: &[Val]) -> Val {
        use Intrinsic::*;
        let plain = |this: &mut Self, flags: Flags, ty: Type, args: &[Val]| {
            this.float_intrinsic(intrinsic, flags, ty, args).expect("each constrained intrinsic has a plain one")
        };
        match intrinsic {
            Sqrt => self.in_float(ty, args, |this, args| plain(this, flags, args[0].ty, args)),
            Fmuladd => {
                let product =
                    self.in_float(ty, &args[..2], |this, args| this.float_binary(BinaryOp::FMul, args[0], args[1]));
                self.in_float(ty, &[product, args[2]], |this, args| this.float_binary(BinaryOp::FAdd, args[0], args[1]))
            }
            // x86's instructions for these are invalid on a quiet NaN.
            Maximum | Maxnum | Minimum | Minnum => {
                let unordered = self.float_compare(FloatPredicate::Uno, args[0], args[1]);
                self.either(unordered, ty, |this, has_nan| match intrinsic {
                    _ if !has_nan => plain(this, flags | Flags::NNAN, ty, args),
                    Maximum | Minimum => this.float_binary(BinaryOp::FAdd, args[0], args[1]),
                    _ => {
                        let skips_first = this.is_nan(args[0]);
                        this.choose(skips_first, args[1], args[0])
                    }
                })
            }
            _ => plain(self, flags, ty, args),
        }
    }

    fn strict_cast(&mut self, op: CastOp, val: Val, ty: Type) -> Val {
        match op {
            CastOp::FpToSi | CastOp::FpToUi => {
                let val = self.promote(val);
                self.strict_to_int(val, ty, op == CastOp::FpToSi)
            }
            // A `float` is exact wherever a `half` is finite.
            CastOp::SiToFp | CastOp::UiToFp if format_of(ty) == FloatType::Half => {
                let single = self.strict_cast(op, val, Type::FLOAT);
                self.strict_convert(single, ty)
            }
            CastOp::SiToFp | CastOp::UiToFp => self.strict_to_float(val, ty, op == CastOp::SiToFp),
            _ => self.strict_convert(val, ty),
        }
    }

    fn strict_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (bits, unit) = (self.bits(ty), self.unit(val.ty));
        let widest = match unit {
            Unit::Library | Unit::Promoted => 0,
            _ if self.has_x87() => 64,
            _ => self.b.word.bits(),
        };
        if bits > widest {
            let floor = if signed { self.power_of_two(val.ty, bits - 1, true) } else { self.float(val.ty, -1.0) };
            let ceiling = self.power_of_two(val.ty, bits - u32::from(signed), false);
            let below = self.float_compare(if signed { FloatPredicate::Ult } else { FloatPredicate::Ule }, val, floor);
            let above = self.float_compare(FloatPredicate::Oge, val, ceiling);
            let outside = self.b.binary(Op::Or, below, above);
            self.invalid_if(outside);
            return self.float_to_int(val, ty, signed);
        }
        let truncate = |this: &mut Self, val: Val| match bits + u32::from(!signed) {
            ..=32 => this.float_to_int(val, Type::I32, true),
            _ if widest > this.b.word.bits() => this.x87_convert(val, Type::I64),
            _ => this.float_to_int(val, Type::int(widest), true),
        };
        if signed || bits < widest {
            let whole = truncate(self, val);
            return self.resize(whole, ty, signed);
        }
        // The upper half of the unsigned range loses its top bit first, which is exact.
        let (half, zero) = (self.power_of_two(val.ty, bits - 1, false), self.zero(val.ty));
        let is_large = self.float_compare(FloatPredicate::Oge, val, half);
        let excess = self.choose(is_large, half, zero);
        let rest = self.float_binary(BinaryOp::FSub, val, excess);
        let (low, top) = (truncate(self, rest), self.unsigned(ty, is_large));
        let top = self.shift_by(Op::Shl, top, bits - 1);
        self.arith(BinaryOp::Xor, low, top)
    }

    fn strict_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let (bits, precision) = (self.bits(val.ty), format_of(ty).precision());
        let needed = bits + u32::from(!signed);
        match self.unit(ty) {
            Unit::Hardware if needed <= self.b.word.bits() => self.int_to_float(val, ty, signed),
            // This takes a bias away again, which leaves -0.0 of zero when rounding downward.
            Unit::Hardware if bits <= 64 && self.hard_double => {
                let (converted, zero) = (self.int_to_float(val, ty, signed), self.zero(ty));
                let is_zero = self.compare_int(IntPredicate::Eq, val, 0);
                self.choose(is_zero, zero, converted)
            }
            Unit::X87 if needed <= 64 => self.int_to_float(val, ty, signed),
            _ if bits <= precision => self.int_to_float(val, ty, signed),
            _ => self.sum_of_exact_parts(val, ty, signed),
        }
    }

    /// Converts the bits that fit the significand, and apart from them the next bit with a sticky one. Both are exact,
    /// so only their sum rounds. Beyond the float's range, both are its highest power of two, so that the sum overflows.
    fn sum_of_exact_parts(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let negative = if signed { self.is_negative(val) } else { self.b.int(Ty::I32, 0) };
        let size = if signed { self.magnitude(val) } else { val };
        let zeros = Val::single(Type::I32, self.leading_zeros(size, false));
        let most = self.int(Type::I32, i64::from(self.bits(val.ty)) - i64::from(format_of(ty).precision() + 2));
        let (lost, none, one) = (self.arith(BinaryOp::Sub, most, zeros), self.zero(Type::I32), self.int(val.ty, 1));
        let lost = self.extreme(IntPredicate::Sgt, lost, none);
        let sticky = self.shift(Op::Shl, one, lost);
        let below = self.arith_int(BinaryOp::Sub, sticky, 1);
        // Adding the mask to the bits under it carries into the sticky bit unless they are all zero.
        let dropped = self.arith(BinaryOp::And, size, below);
        let carried = self.arith(BinaryOp::Add, dropped, below);
        let marked = self.arith(BinaryOp::Or, size, carried);
        let masks = [-4, 3].map(|factor| self.arith_int(BinaryOp::Mul, sticky, factor));
        let (bits, highest) = (self.bits(val.ty), (1 << (format_of(ty).exponent_bits() - 1)) - 1);
        let beyond =
            (bits > highest + 1).then(|| self.compare_int(IntPredicate::Ult, zeros, (bits - highest - 1).into()));
        let parts = masks.map(|mask| {
            let part = self.arith(BinaryOp::And, marked, mask);
            let mut positive = self.int_to_float(part, ty, false);
            if let Some(beyond) = beyond {
                let power = self.power_of_two(ty, highest, false);
                positive = self.choose(beyond, power, positive);
            }
            let negated = self.float_negate(positive);
            self.choose(negative, negated, positive)
        });
        self.in_float(ty, &parts, |this, parts| this.float_binary(BinaryOp::FAdd, parts[0], parts[1]))
    }
}
