//! The target's own intrinsics, and the float intrinsics that some processors have an instruction for.

use super::*;
use crate::codegen::lir::{NativeKind, Rounding, VectorOp};
use crate::codegen::{Held, Native};
use crate::ir::Intrinsic;

impl Legalizer<'_> {
    /// A call of `llvm.NAME`, which is of no other kind. The verifier has not checked its signature.
    pub(super) fn native(&mut self, inst: Inst, name: &str) -> Val {
        let reason = match self.cx.isa.native(name).map(|native| self.native_call(inst, native)) {
            Ok(Some(result)) => return result,
            Ok(None) => " with these arguments and this result".to_owned(),
            Err(reason) => reason,
        };
        self.refuse_value(format_args!("the intrinsic `llvm.{name}`{reason}"), self.function[inst].ty)
    }

    fn native_call(&mut self, inst: Inst, mut native: Native) -> Option<Val> {
        // Such a call may read the rounding mode and raise exceptions.
        if let Op::Native(_, kind @ NativeKind::Pure) = &mut native.op
            && self.module.has_attr(self.site(inst).fn_attrs, AttrKind::StrictFp)
        {
            *kind = NativeKind::Effect;
        }
        let native = &native;
        let (ty, operands) = (self.function[inst].ty, self.function.call_args(inst));
        let args: Vec<Val> = operands.iter().map(|&operand| self.get(operand)).collect();
        if !native.is_doubled {
            return self.native_node(native, ty, &args);
        }
        let halved = |this: &Self, ty: Type| {
            let len = ty.vector_len().filter(|_| this.part_count(ty) == 2)?;
            Some(Type::vector(ty.scalar(), len.div_ceil(2))).filter(|&half| this.part_count(half) == 1)
        };
        let mut halves = Vec::new();
        for index in 0..2 {
            let half = |&arg: &Val| {
                if arg.ty.is_vector() {
                    Some(Val::single(halved(self, arg.ty)?, self.part(arg, index)))
                } else {
                    Some(arg)
                }
            };
            let args: Vec<Val> = args.iter().map(half).collect::<Option<_>>()?;
            halves.push(self.native_node(native, halved(self, ty)?, &args)?);
        }
        Some(self.concat(ty, &halves))
    }

    fn native_node(&mut self, native: &Native, ty: Type, args: &[Val]) -> Option<Val> {
        (args.len() == native.params.len()).then_some(())?;
        let args: Parts =
            args.iter().zip(&native.params).map(|(&arg, &held)| self.hold(arg, held)).collect::<Option<_>>()?;
        // A gather's last argument is the scale of an address.
        if let ([.., Held::Address, _, _, Held::Immediate], Some(&scale)) = (&native.params[..], args.last()) {
            matches!(self.b.func.as_int(scale), Some(1 | 2 | 4 | 8)).then_some(())?;
        }
        let fields: Vec<Type> =
            if ty == Type::VOID { Vec::new() } else { self.leaves(ty).iter().map(|&(field, _)| field).collect() };
        let (mut results, mut types) = (&native.results[..], Vec::new());
        let mut counts = Vec::new();
        for &field in &fields {
            let count = if field == Type::I64 && results.first() != Some(&Held::Register(Ty::I64)) { 2 } else { 1 };
            for &held in results.split_off(..count)? {
                types.push(self.register_for(if count == 2 { Type::I32 } else { field }, held)?);
            }
            counts.push(count);
        }
        results.is_empty().then_some(())?;
        if let (Op::Vector(op), &[result]) = (native.op, &types[..]) {
            return self.native_shift(op, ty, result, &args);
        }
        let node = self.b.multi(native.op, &types, &args);
        for (index, _) in native.results.iter().enumerate().filter(|&(_, &held)| held == Held::Flag) {
            self.b.assume_extended(node.result(index), 1, false);
        }
        let (mut members, mut next) = (Vec::new(), node);
        for (field, count) in fields.into_iter().zip(counts) {
            members.push(match count {
                1 => Val::single(field, next),
                _ => self.join_fields(field, &[next, next.result(1)].map(|half| Val::single(Type::I32, half))),
            });
            next = next.result(count);
        }
        Some(self.concat(ty, &members))
    }

    fn native_shift(&mut self, op: VectorOp, ty: Type, result: Ty, args: &[Value]) -> Option<Val> {
        let is_legal = !result.has_float_lanes() && self.is_legal(Op::Vector(op), result);
        is_legal.then(|| Val::single(ty, self.b.op(Op::Vector(op), result, args)))
    }

    /// The type of the register that holds a `ty` as `held` says, if one can.
    fn register_for(&self, ty: Type, held: Held) -> Option<Ty> {
        let (part, count) = if ty.is_aggregate() { return None } else { self.shape(ty) };
        let fits = match held {
            Held::Register(own) if own.is_vector() => part.bytes() == own.bytes(),
            Held::Register(own) => ty.is_int() && part == own,
            Held::Flag | Held::Immediate => ty.is_int() && part == Ty::I32,
            Held::Address => ty.is_ptr(),
        };
        (fits && count == 1).then_some(part)
    }

    fn hold(&mut self, val: Val, held: Held) -> Option<Value> {
        self.register_for(val.ty, held)?;
        Some(match held {
            Held::Register(_) => val.one(),
            Held::Address => self.address_in(val),
            Held::Immediate => self.b.func.as_int(val.one()).map(|_| val.one())?,
            Held::Flag => self.compare_int(IntPredicate::Ne, val, 0),
        })
    }

    /// A rounding to whole numbers or a fused multiply-add, of scalars or vectors, if that is one node for each part.
    pub(super) fn rounded_once(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Val]) -> Option<Val> {
        let op = match intrinsic {
            Intrinsic::Fma | Intrinsic::Fmuladd => Op::Fma,
            Intrinsic::Roundeven => Op::FRound(Rounding::NearestEven),
            Intrinsic::Floor => Op::FRound(Rounding::Down),
            Intrinsic::Ceil => Op::FRound(Rounding::Up),
            Intrinsic::Trunc => Op::FRound(Rounding::TowardZero),
            Intrinsic::Rint | Intrinsic::Nearbyint => {
                Op::FRound(Rounding::Current { signals: intrinsic == Intrinsic::Rint })
            }
            _ => return None,
        };
        let (part, count) = self.shape(ty);
        ((part.is_float() || part.has_float_lanes()) && self.is_legal(op, part)).then(|| {
            self.build(ty, count, |this, index| {
                let parts: Parts = args.iter().map(|&arg| this.part(arg, index)).collect();
                this.b.op(op, part, &parts)
            })
        })
    }
}
