//! The `llvm.x86` intrinsics up to AVX2 that LLVM has dropped for plain IR, and the atomic ones on single bits.

use super::*;

const EXTENSIONS: [&str; 9] = ["sse", "sse2", "ssse3", "sse41", "sse42", "sse4a", "avx", "avx2", "fma"];

/// The starts of the names that are a general intrinsic.
const GENERAL: [(&str, Intrinsic); 8] = [
    ("padds.", Intrinsic::SaddSat),
    ("paddus.", Intrinsic::UaddSat),
    ("psubs.", Intrinsic::SsubSat),
    ("psubus.", Intrinsic::UsubSat),
    ("pmaxs", Intrinsic::Smax),
    ("pmaxu", Intrinsic::Umax),
    ("pmins", Intrinsic::Smin),
    ("pminu", Intrinsic::Umin),
];

impl Rewriter<'_, '_> {
    pub(super) fn old_x86(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        if let ("rdtscp", &[place]) = (name, args) {
            let both =
                self.call_named("x86.rdtscp", self.out.editor.module.types.structure(&[Type::I64, Type::I32]), &[]);
            let [first, second] = [self.int(Type::I32, 0)?, self.int(Type::I32, 1)?];
            let processor = self.op(Op::ExtractValue, Type::I32, &[both, second]);
            self.out.store(processor, place, Some(Align::ONE));
            return Some(self.op(Op::ExtractValue, Type::I64, &[both, first]));
        }
        match (name.split_once('.')?, args) {
            (("atomic", test), &[pointer, bit]) => self.atomic_bit(test, pointer, bit),
            (("addcarry" | "addcarryx", "u32" | "u64"), _) => self.with_carry(BinaryOp::Add, args),
            (("subborrow", "u32" | "u64"), _) => self.with_carry(BinaryOp::Sub, args),
            (("sse42", "crc32.64.8"), &[sum, byte]) => {
                let sum = self.cast(CastOp::Trunc, sum, Type::I32);
                let sum = self.call_named("x86.sse42.crc32.32.8", Type::I32, &[sum, byte]);
                Some(self.cast(CastOp::ZExt, sum, self.ty))
            }
            (("vcvtph2ps", "128" | "256"), &[bits]) => {
                let halves =
                    self.cast(CastOp::BitCast, bits, self.type_of(bits).with_scalar(Type::float(FloatType::Half)));
                self.convert_low_lanes(CastOp::FpExt, halves)
            }
            ((extension, _), _) if !EXTENSIONS.contains(&extension) => None,
            ((_, name), _) if self.ty == Type::VOID => self.old_store(name, args),
            // MMX's are on one lane.
            ((_, name), _) if self.ty.vector_len()? > 1 => (self.old_arithmetic(name, args))
                .or_else(|| self.old_conversion(name, args))
                .or_else(|| self.old_shuffle(name, args)),
            _ => None,
        }
    }

    /// `bts`, `btc` or `btr`. With a constant it gives that bit in its place, and with a register, 0 or 1.
    fn atomic_bit(&mut self, name: &str, pointer: Value, bit: Value) -> Option<Value> {
        let (name, is_variable) = name.strip_suffix(".rm").map_or((name, false), |name| (name, true));
        let op =
            [("bts", RmwOp::Or), ("btc", RmwOp::Xor), ("btr", RmwOp::And)].into_iter().find(|row| row.0 == name)?.1;
        let ty = if is_variable { self.type_of(bit) } else { self.ty };
        let bits = ty.int_bits().filter(|bits| matches!(bits, 16 | 32 | 64))?;
        let (bit, one) = (self.resize(CastOp::ZExt, bit, ty), self.int(ty, 1)?);
        // A register's high bits count whole words from the address.
        let words =
            if is_variable { self.binary_int(BinaryOp::AShr, bit, bits.ilog2().into())? } else { self.int(ty, 0)? };
        let pointer = self.op(Op::GetElementPtr { source: ty }, self.type_of(pointer), &[pointer, words]);
        let position = self.binary_int(BinaryOp::And, bit, (bits - 1).into())?;
        let mask = self.binary(BinaryOp::Shl, one, position);
        let operand = if op == RmwOp::And { self.binary_int(BinaryOp::Xor, mask, -1)? } else { mask };
        let access = Access { ordering: Some(AtomicOrdering::SeqCst), ..Access::default() };
        let old = self.op(Op::AtomicRmw(op, access), ty, &[pointer, operand]);
        let kept = self.binary(BinaryOp::And, old, mask);
        let result = if is_variable { self.binary(BinaryOp::LShr, kept, position) } else { kept };
        Some(self.resize(CastOp::ZExt, result, self.ty))
    }

    /// The forms that store the sum, and give the carry.
    fn with_carry(&mut self, op: BinaryOp, args: &[Value]) -> Option<Value> {
        let &[carry, left, right, place] = args else { return None };
        let ty = self.type_of(left);
        let (bits, zero) = (ty.int_bits().filter(|&bits| bits <= 64)?, self.int(self.type_of(carry), 0)?);
        let carry = self.compare(IntPredicate::Ne, carry, zero);
        let [left, right, carry] = [left, right, carry].map(|term| self.cast(CastOp::ZExt, term, Type::int(bits + 1)));
        let sum = self.binary(op, left, right);
        let sum = self.binary(op, sum, carry);
        let (low, high) = (self.cast(CastOp::Trunc, sum, ty), self.binary_int(BinaryOp::LShr, sum, bits.into())?);
        self.out.store(low, place, Some(Align::ONE));
        Some(self.resize(CastOp::ZExt, high, self.ty))
    }

    /// That a store bypasses the caches is only a hint.
    fn old_store(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let &[place, value] = args else { return None };
        let stored = match name {
            "storel.dq" => {
                let halves = self.cast(CastOp::BitCast, value, Type::vector(Type::I64, 2));
                self.lane(halves, 0)
            }
            "movnt.ss" | "movnt.sd" => self.lane(value, 0),
            _ if name.starts_with("storeu.") || name.starts_with("movnt.") => value,
            _ => return None,
        };
        Some(self.out.store(stored, place, Some(Align::ONE)).into())
    }

    fn old_arithmetic(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let ty = self.ty;
        Some(match (name, args) {
            (_, [_, _]) if let Some(&(_, general)) = GENERAL.iter().find(|row| name.starts_with(row.0)) => {
                self.intrinsic(general, ty, args)
            }
            (_, &[value]) if name.starts_with("pabs.") => {
                let overflow_is_poison = self.int(Type::I1, 0)?;
                self.intrinsic(Intrinsic::Abs, ty, &[value, overflow_is_poison])
            }
            (_, &[left, right]) if name.starts_with("pcmpeq") || name.starts_with("pcmpgt") => {
                let holds = self.compare(
                    if name.starts_with("pcmpeq") { IntPredicate::Eq } else { IntPredicate::Sgt },
                    left,
                    right,
                );
                self.cast(CastOp::SExt, holds, ty)
            }
            ("pmulu.dq" | "pmul.dq" | "pmuldq", &[left, right]) => {
                let [left, right] = [left, right].map(|side| {
                    let lanes = self.cast(CastOp::BitCast, side, ty);
                    if name == "pmulu.dq" {
                        return self.binary_int(BinaryOp::And, lanes, u32::MAX.into());
                    }
                    let raised = self.binary_int(BinaryOp::Shl, lanes, 32)?;
                    self.binary_int(BinaryOp::AShr, raised, 32)
                });
                self.binary(BinaryOp::Mul, left?, right?)
            }
            (_, &[value]) if name.starts_with("sqrt.p") => self.intrinsic(Intrinsic::Sqrt, ty, &[value]),
            ("sqrt.ss" | "sqrt.sd", &[value]) => {
                let lane = self.lane(value, 0);
                let root = self.intrinsic(Intrinsic::Sqrt, ty.scalar(), &[lane]);
                self.with_first_lane(value, root)
            }
            (_, &[left, right])
                if let Some((op @ ("add" | "sub" | "mul" | "div"), "ss" | "sd")) = name.split_once('.') =>
            {
                let (first, second) = (self.lane(left, 0), self.lane(right, 0));
                let result = self.binary(BinaryOp::from_name(&format!("f{op}"))?, first, second);
                self.with_first_lane(left, result)
            }
            (_, &[left, right, addend]) if name.starts_with("vf") => self.old_fused(name, [left, right, addend])?,
            _ => return None,
        })
    }

    fn old_fused(&mut self, name: &str, mut terms: [Value; 3]) -> Option<Value> {
        let ((kind, format), first) = (name.split_once('.')?, terms[0]);
        if format.starts_with('s') {
            terms = terms.map(|term| self.lane(term, 0));
        }
        let ty = self.type_of(terms[0]);
        let fused = |this: &mut Self, negates: [bool; 3]| {
            let sign = |(term, negates)| if negates { this.op(Op::FNeg, ty, &[term]) } else { term };
            let signed: Vec<Value> = terms.into_iter().zip(negates).map(sign).collect();
            this.intrinsic(Intrinsic::Fma, ty, &signed)
        };
        let result = match kind {
            "vfmadd" | "vfmsub" | "vfnmadd" | "vfnmsub" => {
                fused(self, [kind.starts_with("vfn"), false, kind.ends_with("sub")])
            }
            "vfmsubadd" => {
                let (even, odd, len) = (fused(self, [false; 3]), fused(self, [false, false, true]), ty.vector_len()?);
                self.shuffle(even, odd, len, |lane| lane + lane % 2 * len)?
            }
            _ => return None,
        };
        Some(if ty.is_vector() { result } else { self.with_first_lane(first, result) })
    }

    fn old_conversion(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        match (name, args) {
            (_, &[value]) if name.starts_with("pmovsx") => self.convert_low_lanes(CastOp::SExt, value),
            (_, &[value]) if name.starts_with("pmovzx") => self.convert_low_lanes(CastOp::ZExt, value),
            (_, &[value]) if name.starts_with("cvtdq2") => self.convert_low_lanes(CastOp::SiToFp, value),
            ("cvtps2pd" | "cvt.ps2.pd.256", &[value]) => self.convert_low_lanes(CastOp::FpExt, value),
            ("cvtsi2ss" | "cvtsi642ss" | "cvtsi2sd" | "cvtsi642sd" | "cvtss2sd", &[vector, source]) => {
                let (op, source) =
                    if name == "cvtss2sd" { (CastOp::FpExt, self.lane(source, 0)) } else { (CastOp::SiToFp, source) };
                let lane = self.cast(op, source, self.ty.scalar());
                Some(self.with_first_lane(vector, lane))
            }
            ("movntdqa", &[place]) => Some(self.out.load(self.ty, place, None).into()),
            _ => None,
        }
    }

    fn convert_low_lanes(&mut self, op: CastOp, vector: Value) -> Option<Value> {
        let low = self.shuffle(vector, vector, self.ty.vector_len()?, |lane| lane)?;
        Some(self.cast(op, low, self.ty))
    }

    fn old_shuffle(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let (len, starts) =
            (self.ty.vector_len()?, |starts: &[&str]| starts.iter().any(|start| name.starts_with(start)));
        if starts(&["pbroadcast", "vbroadcast"]) {
            return self.broadcast(name.contains("128") && !name.starts_with('p'), *args.first()?);
        }
        let &[ref vectors @ .., control] = args else { return None };
        let control = self.immediate(control)?;
        let in_fours = |lane: u32| lane & !3 | control >> (2 * (lane % 4)) & 3;
        match (name, vectors) {
            ("psll.dq" | "psrl.dq", &[value]) => self.shift_bytes(name == "psll.dq", value, control / 8),
            ("psll.dq.bs" | "psrl.dq.bs", &[value]) => self.shift_bytes(name == "psll.dq.bs", value, control),
            ("pshuf.d" | "vpermil.ps" | "vpermil.ps.256", &[value]) => self.shuffle(value, value, len, in_fours),
            ("pshufl.w" | "pshufh.w", &[value]) => self.shuffle(value, value, len, |lane| {
                if (lane % 8 >= 4) == (name == "pshufh.w") { in_fours(lane) } else { lane }
            }),
            ("vpermil.pd" | "vpermil.pd.256", &[value]) => {
                self.shuffle(value, value, len, |lane| lane & !1 | control >> (lane % 8) & 1)
            }
            (_, &[first, second]) if starts(&["pblendw", "pblendd", "blendp", "blend.p"]) => {
                self.shuffle(first, second, len, |lane| lane + (control >> (lane % 8) & 1) * len)
            }
            (_, &[value]) if starts(&["vextractf128", "vextracti128"]) => {
                self.shuffle(value, value, len, |lane| lane + control % 2 * len)
            }
            (_, &[vector, half]) if starts(&["vinsertf128", "vinserti128"]) => {
                self.insert(vector, half, control % 2 * len / 2)
            }
            (_, &[first, second]) if starts(&["vperm2f128", "vperm2i128"]) => {
                let (half, zero) = (len / 2, self.out.editor.pool().zero(self.ty).into());
                let field = |lane: u32| control >> (4 * (lane / half).min(1));
                let picked = self.shuffle(first, second, len, |lane| field(lane) % 4 * half + lane % half)?;
                self.shuffle(picked, zero, len, |lane| lane + (field(lane) >> 3 & 1) * len)
            }
            _ => None,
        }
    }

    /// Repeats the first lane, or the first half, of a vector or of the memory at a pointer.
    fn broadcast(&mut self, is_half: bool, source: Value) -> Option<Value> {
        let len = self.ty.vector_len()?;
        let count = if is_half { len / 2 } else { 1 };
        let source = match self.type_of(source).is_ptr() {
            true => self.out.load(Type::vector(self.ty.scalar(), count), source, Some(Align::ONE)).into(),
            false => source,
        };
        self.shuffle(source, source, len, |lane| lane % count)
    }

    /// Shifts each 16 bytes by `count` of them.
    fn shift_bytes(&mut self, is_left: bool, value: Value, count: u32) -> Option<Value> {
        let len = u32::try_from(self.ty.primitive_bits()? / 8).ok().filter(|len| matches!(len, 16 | 32))?;
        let ty = Type::vector(Type::I8, len);
        let (bytes, zero) = (self.cast(CastOp::BitCast, value, ty), self.int(ty, 0)?);
        let shifted = self.shuffle(bytes, zero, len, |lane| {
            let source = if is_left { (lane % 16).checked_sub(count) } else { (lane % 16).checked_add(count) };
            source.filter(|&source| source < 16).map_or(len, |source| lane & !15 | source)
        })?;
        Some(self.cast(CastOp::BitCast, shifted, self.ty))
    }
}
