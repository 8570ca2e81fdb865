//! Intrinsics. Each answers `None` if irc-run does not have it, or not with these types.

use super::*;
use crate::ir::Intrinsic::*;
use crate::run::eval::is_elementwise;
use crate::run::step::{Promise, type_id};

impl Decoder<'_> {
    pub(super) fn intrinsic(&mut self, inst: Inst, callee: GlobalId) -> Flow<Option<()>> {
        let function = self.function;
        let (values, flags) = (function.call_args(inst), function[inst].flags);
        if let Some(operation) = Constrained::of(self.module, callee) {
            return self.constrained(inst, operation).map(Some);
        }
        let (result, args) = (self.operand(inst.into())?, self.operands(values)?);
        let Some(intrinsic) = self.function.intrinsic(self.module, inst) else {
            return self.other_intrinsic(callee, result, &args);
        };
        match intrinsic {
            Donothing | ExperimentalNoaliasScopeDecl | FakeUse | InvariantEnd | Sideeffect | VaEnd | Prefetch => {}
            CodeviewAnnotation | Pseudoprobe | VarAnnotation | ClearCache | X86Sse2Pause => {}
            LifetimeStart | LifetimeEnd if !self.globals.is_checked => {}
            Expect
            | ExpectWithProbability
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress
            | Annotation
            | PtrAnnotation
            | ArithmeticFence => {
                return Ok(args.first().filter(|arg| arg.ty == result.ty).map(|&arg| self.copy(result.reg, arg)));
            }
            // Nothing that can run here changes the rounding mode from 1, which is to nearest.
            AllowRuntimeCheck | AllowUbsanCheck | GetRounding => return self.give(result, 1),
            GetDynamicAreaOffset => return self.give(result, 0),
            EhUnwindInit => {}
            ExperimentalMemsetPattern => {
                self.emit(Step::Repeat { address: args[0].reg, from: args[1], count: args[2] })
            }
            InvariantStart => return self.give(result, 0),
            IsConstant => {
                let is_number = matches!(
                    self.function.constant(values[0]),
                    Some(Constant::Int(_) | Constant::Float(_) | Constant::Zero)
                );
                return self.give(result, is_number.into());
            }
            Objectsize => {
                return self
                    .give(result, if self.function.as_int(values[1]).is_some_and(ApInt::is_one) { 0 } else { -1 });
            }
            EhTypeidFor if values[0].as_const().is_some() => {
                return self.give(result, type_id(self.out.frame[args[0].reg as usize].bits) as i64);
            }
            Assume => self.assume(inst, args[0])?,
            Trap | Debugtrap | Looptrap | Ubsantrap => {
                return Fault::new(FaultKind::TRAP, format!("the program called `llvm.{}`", intrinsic.name())).into();
            }
            CondLoop => {
                self.emit(Step::SkipUnless { condition: args[0].reg, steps: 1 });
                self.emit(Step::Stop(Box::new(Fault::new(FaultKind::TRAP, "`llvm.cond.loop` would spin for ever"))));
            }
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                let promised = |(&arg, &attrs)| self.as_promised(arg, [attrs, AttrSet::EMPTY]);
                let args = args[..3].iter().zip(function.attrs_of_args(inst)).map(promised).collect::<Flow<_>>()?;
                self.emit(Step::Effect { intrinsic, to: result.reg, args });
            }
            LifetimeStart | LifetimeEnd => {
                self.emit(Step::Effect { intrinsic, to: result.reg, args: args[args.len() - 1..].into() })
            }
            VaStart | VaCopy | Stacksave | Stackrestore | Frameaddress | Returnaddress | EhDwarfCfa => {
                self.emit(Step::Effect { intrinsic, to: result.reg, args: args.into() })
            }
            LoadRelative => {
                let distance = self.fresh(Type::I32)?;
                self.emit(Step::Offset { to: result, base: args[0].reg, bytes: 0, index: Some((args[1], 1)) });
                self.emit(Step::Load { to: distance, place: Place::at(result.reg, 1) });
                self.emit(Step::Offset { to: result, base: args[0].reg, bytes: 0, index: Some((distance, 1)) });
                // The result is in another object, so it must not keep the table's tag.
                let address = self.compute(Type::I64, Op::Cast(CastOp::PtrToInt), &[result])?;
                self.compute_into(result, What::Instruction(Op::Cast(CastOp::IntToPtr)), Flags::empty(), &[address]);
            }
            MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | MaskedExpandload | MaskedCompressstore => {
                return self.masked_access(intrinsic, result, &args);
            }
            MaskedSdiv | MaskedSrem | MaskedUdiv | MaskedUrem => {
                let (op, one) = (intrinsic.masked_division().expect("it is one"), self.number(result.ty.scalar(), 1)?);
                let divisor = self.compute(result.ty, Op::Select, &[args[2], args[1], one])?;
                self.compute_into(result, What::Instruction(Op::Binary(op)), flags, &[args[0], divisor]);
            }
            VectorReverse => {
                let Some(&vector) = args.first().filter(|arg| arg.ty == result.ty) else { return Ok(None) };
                let count = lanes(result.ty);
                (0..count)
                    .for_each(|index| self.copy(self.lane(result, index).reg, self.lane(vector, count - 1 - index)));
            }
            Fmuladd => self.multiply_add(result, flags, &args)?,
            _ if is_elementwise(intrinsic) && result.ty.is_aggregate() => {
                for part in 0..2 {
                    let field = self.field(result, part.into());
                    self.compute_into(field, What::Intrinsic(intrinsic, part), flags, &args);
                }
            }
            _ if is_elementwise(intrinsic) => self.compute_into(result, What::Intrinsic(intrinsic, 0), flags, &args),
            _ => return Ok(reduction(intrinsic).map(|what| self.reduce(result, what, flags, &args))),
        }
        Ok(Some(()))
    }

    /// A constrained operation is the plain one, since nothing here changes the mode or reads the flags.
    fn constrained(&mut self, inst: Inst, operation: Constrained) -> Flow<()> {
        let (function, values) = (self.function, self.function.call_args(inst));
        let (values, strings) = values.split_at(values.len() - operation.strings());
        let (result, args, flags) = (self.operand(inst.into())?, self.operands(values)?, function[inst].flags);
        let what = match operation {
            Constrained::Binary(op) => What::Instruction(Op::Binary(op)),
            Constrained::Cast(op) => What::Instruction(Op::Cast(op)),
            Constrained::Compare { .. } => {
                What::Instruction(Op::FCmp(Constrained::predicate(self.module, function, strings[0])))
            }
            Constrained::Math(Fmuladd) => return self.multiply_add(result, flags, &args),
            Constrained::Math(intrinsic) => What::Intrinsic(intrinsic, 0),
        };
        self.compute_into(result, what, flags, &args);
        Ok(())
    }

    /// Not fused, as on irc's targets without FMA.
    fn multiply_add(&mut self, result: Operand, flags: Flags, args: &[Operand]) -> Flow<()> {
        let product = self.fresh(result.ty)?;
        self.compute_into(product, What::Instruction(Op::Binary(BinaryOp::FMul)), flags, &args[..2]);
        self.compute_into(result, What::Instruction(Op::Binary(BinaryOp::FAdd)), flags, &[product, args[2]]);
        Ok(())
    }

    /// Those that only the interpreter knows.
    fn other_intrinsic(&mut self, callee: GlobalId, result: Operand, args: &[Operand]) -> Flow<Option<()>> {
        let name = self.module.name_of(self.module.global(callee)).unwrap_or_default();
        match *args {
            [] if name.starts_with(b"llvm.vscale") => self.give(result, 1),
            _ => Ok(None),
        }
    }

    fn give(&mut self, result: Operand, value: i64) -> Flow<Option<()>> {
        if !result.ty.is_int() && !result.ty.is_ptr() {
            return Ok(None);
        }
        let value = self.number(result.ty, value)?;
        self.copy(result.reg, value);
        Ok(Some(()))
    }

    /// The arguments are a vector, after a first value if the reduction has one.
    fn reduce(&mut self, result: Operand, what: What, flags: Flags, args: &[Operand]) {
        let vector = args[args.len() - 1];
        self.copy(result.reg, self.lane(args[0], 0));
        for index in u32::from(args.len() == 1)..lanes(vector.ty) {
            self.compute_into(result, what, flags, &[result, self.lane(vector, index)]);
        }
    }

    fn assume(&mut self, inst: Inst, condition: Operand) -> Flow<()> {
        if !self.globals.is_checked {
            return Ok(());
        }
        self.emit(Step::Assume { from: condition, promise: Promise::not_zero(1) });
        let mut rest = &self.function.operands(inst)[2..];
        for &(tag, count) in &self.function.site(inst).bundles {
            let own = rest.split_off(..count as usize).expect("a bundle's operands follow the arguments");
            let (value, is_nonnull, align) = match (self.module.symbols.get(tag), own) {
                (b"nonnull", &[pointer]) => (pointer, true, None),
                (b"align", &[pointer, align]) => {
                    (pointer, false, self.function.as_int(align).and_then(|own| Align::new(own.word(0))))
                }
                _ => continue,
            };
            let from = self.operand(value)?;
            if let Some(promise) = self.promise(from.ty, Vec::new(), is_nonnull, align).filter(|_| from.ty.is_ptr()) {
                self.emit(Step::Assume { from, promise });
            }
        }
        Ok(())
    }

    fn masked_access(&mut self, intrinsic: Intrinsic, result: Operand, args: &[Operand]) -> Flow<Option<()>> {
        let stores = matches!(intrinsic, MaskedStore | MaskedScatter | MaskedCompressstore);
        // Before LLVM 22, the alignment was an argument after the pointer.
        let (data, pointer, mask) = match *args {
            [data, pointer, .., mask] if stores => (data, pointer, mask),
            [pointer, .., mask, data] if !stores && data.ty == result.ty => (data, pointer, mask),
            _ => return Ok(None),
        };
        let pointers_fit =
            pointer.ty.address_space().is_some() && (pointer.ty.is_ptr() || pointer.ty.same_shape(data.ty));
        let width = self.width(data.ty);
        if !data.ty.is_vector() || mask.ty != data.ty.with_scalar(Type::I1) || !pointers_fit || !width.is_multiple_of(8)
        {
            return Ok(None);
        }
        let (cursor, is_dense) =
            (self.fresh(pointer.ty.scalar())?, matches!(intrinsic, MaskedExpandload | MaskedCompressstore));
        self.copy(cursor.reg, self.lane(pointer, 0));
        if !stores {
            self.copy(result.reg, data);
        }
        for index in 0..lanes(data.ty) {
            let address = if pointer.ty.is_vector() { self.lane(pointer, index).reg } else { cursor.reg };
            self.emit(Step::SkipUnless { condition: self.lane(mask, index).reg, steps: 1 + u32::from(is_dense) });
            self.emit(match stores {
                true => Step::Store { from: self.lane(data, index), place: Place::at(address, 1) },
                false => Step::Load { to: self.lane(result, index), place: Place::at(address, 1) },
            });
            self.emit(Step::Offset { to: cursor, base: cursor.reg, bytes: (width / 8).into(), index: None });
        }
        Ok(Some(()))
    }
}

/// What a vector reduction does to each lane.
fn reduction(intrinsic: Intrinsic) -> Option<What> {
    let (binary, other) = (|op| What::Instruction(Op::Binary(op)), |intrinsic| What::Intrinsic(intrinsic, 0));
    Some(match intrinsic {
        VectorReduceAdd => binary(BinaryOp::Add),
        VectorReduceMul => binary(BinaryOp::Mul),
        VectorReduceAnd => binary(BinaryOp::And),
        VectorReduceOr => binary(BinaryOp::Or),
        VectorReduceXor => binary(BinaryOp::Xor),
        VectorReduceFadd => binary(BinaryOp::FAdd),
        VectorReduceFmul => binary(BinaryOp::FMul),
        VectorReduceSmax => other(Smax),
        VectorReduceSmin => other(Smin),
        VectorReduceUmax => other(Umax),
        VectorReduceUmin => other(Umin),
        VectorReduceFmax => other(Maxnum),
        VectorReduceFmin => other(Minnum),
        VectorReduceFmaximum => other(Maximum),
        VectorReduceFminimum => other(Minimum),
        _ => return None,
    })
}
