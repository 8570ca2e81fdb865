//! Intrinsics: what each becomes, or which family computes it.

use smallvec::SmallVec;

use super::copy::Expansion;
use super::memory::Pointer;
use super::*;
use crate::codegen::lir::StateOp;
use crate::ir::Intrinsic::{self, *};
use crate::ir::RmwOp;

/// Whether an intrinsic only informs an optimiser, and has no result.
fn is_hint(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Assume | Donothing | ExperimentalNoaliasScopeDecl | FakeUse | InvariantEnd | Sideeffect | VaEnd)
        || matches!(intrinsic, LifetimeStart | LifetimeEnd | CodeviewAnnotation | Pseudoprobe | VarAnnotation)
}

impl Legalizer<'_> {
    /// Whether `inst` is a call that needs no code.
    pub(super) fn is_hint(&self, inst: Inst) -> bool {
        matches!(self.function[inst].op, ir::Op::Call(_))
            && self.function.intrinsic(self.module, inst).is_some_and(is_hint)
    }

    pub(super) fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic) -> Val {
        if is_hint(intrinsic) {
            return Val::VOID;
        }
        let (data, operands) = (&self.function[inst], self.function.call_args(inst));
        let (ty, flags) = (data.ty, data.flags);
        let args: SmallVec<[Val; 4]> = operands.iter().map(|&operand| self.get(operand)).collect();
        let result = match intrinsic {
            Expect | ExpectWithProbability | LaunderInvariantGroup | StripInvariantGroup | ThreadlocalAddress => {
                Some(args[0])
            }
            Annotation | PtrAnnotation | ArithmeticFence => args.first().copied().filter(|arg| arg.ty == ty),
            AllowRuntimeCheck | AllowUbsanCheck => (ty == Type::I1).then(|| self.int(ty, 1)),
            MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | MaskedExpandload | MaskedCompressstore => {
                self.masked_access(inst, intrinsic, &args)
            }
            VectorReverse => args.first().filter(|arg| arg.ty == ty && ty.is_vector()).map(|&vector| {
                let lanes: Vec<Val> = self.lanes(vector).into_iter().rev().collect();
                self.vector(ty, &lanes)
            }),
            X86Sse2Pause | X86Xgetbv => Some(self.native(inst, intrinsic.name())),
            AdjustTrampoline => Some(args[0].retyped(ty)),
            InitTrampoline => self.init_trampoline(operands[1], &args),
            EhSjljSetjmp => self.set_jump(args[0]),
            EhSjljLongjmp => self.long_jump(args[0]),
            InvariantStart => Some(self.undef(ty)),
            IsConstant => {
                let is_number = matches!(
                    self.function.constant(operands[0]),
                    Some(ir::Constant::Int(_) | ir::Constant::Float(_) | ir::Constant::Zero)
                );
                Some(self.int(ty, is_number.into()))
            }
            Objectsize => Some(self.int(ty, if self.is_set(args[1]) { 0 } else { -1 })),
            EhTypeidFor => operands[0].as_const().map(|clause| {
                let table = self.type_table.get_or_insert_with(|| TypeTable::new(self.module, self.function));
                let id = table.id(self.function, clause);
                self.int(ty, id.into())
            }),
            ExperimentalConstrained => self.constrained(inst, &args),
            GetRounding => Some(self.rounding_mode()),
            GetFpenv | GetFpmode | SetFpenv | SetFpmode | ResetFpenv | ResetFpmode => {
                Some(self.float_state(intrinsic, ty, &args))
            }
            ReadRegister | ReadVolatileRegister => Some(self.read_register(operands[0], ty)),
            Readcyclecounter => Some(self.cycles()),
            // No target has such a counter.
            Readsteadycounter => Some(self.zero(ty)),
            X86AtomicAddCc => self.atomic_test(RmwOp::Add, &args),
            X86AtomicAndCc => self.atomic_test(RmwOp::And, &args),
            X86AtomicOrCc => self.atomic_test(RmwOp::Or, &args),
            X86AtomicSubCc => self.atomic_test(RmwOp::Sub, &args),
            X86AtomicXorCc => self.atomic_test(RmwOp::Xor, &args),
            Objc => self.call_objc_runtime(inst, &args),
            _ if ty == Type::VOID => self.effect(inst, intrinsic, &args).map(|()| Val::VOID),
            _ => (self.machine_value(intrinsic, ty, &args))
                .or_else(|| self.reduce(intrinsic, flags, &args))
                .or_else(|| self.elementwise(intrinsic, flags, ty, &args)),
        };
        result.unwrap_or_else(|| {
            self.refuse_value(format_args!("this use of `llvm.{}` for this target", intrinsic.name()), ty)
        })
    }

    /// `llvm.objc.sync.enter` is `objc_sync_enter`, and so on. Those under `clang.arc` only keep a value alive.
    fn call_objc_runtime(&mut self, inst: Inst, args: &[Val]) -> Option<Val> {
        let name = self.module.name_of(self.module.global(self.function.callee(inst)?))?;
        let (name, ty) = (str::from_utf8(name).ok()?.strip_prefix("llvm.")?, self.function[inst].ty);
        if name.starts_with("objc.clang.arc.") {
            return (ty == Type::VOID).then_some(Val::VOID);
        }
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'.');
        (is_plain && args.iter().all(|arg| arg.ty == Type::PTR))
            .then(|| self.call_routine(&name.replace('.', "_"), args, ty))
    }

    /// Whether an immediate argument is not zero.
    fn is_set(&self, flag: Val) -> bool {
        self.as_u64(flag) != Some(0)
    }

    /// The `align` attribute of argument `index` of a call.
    pub(super) fn stated_align(&self, inst: Inst, index: usize) -> Option<Align> {
        self.module.attr_align(self.function.arg_attrs[self.site(inst).arg_attrs.range()][index], AttrKind::Align)
    }

    /// The memory that argument `index` of a memory intrinsic points to.
    fn block_argument(&mut self, inst: Inst, args: &[Val], index: usize) -> Pointer {
        let align = self.stated_align(inst, index);
        let base = self.access_address(args[index]);
        Pointer { volatile: self.is_set(args[args.len() - 1]), ..self.memory(base, align.unwrap_or(Align::ONE)) }
    }

    /// An intrinsic with no result, or `None` if the target cannot do it.
    fn effect(&mut self, inst: Inst, intrinsic: Intrinsic, args: &[Val]) -> Option<()> {
        let expansion =
            if matches!(intrinsic, MemcpyInline | MemsetInline) { Expansion::Always } else { Expansion::IfShort };
        match intrinsic {
            Memcpy | MemcpyInline | Memmove => {
                let [to, from] = [0, 1].map(|index| self.block_argument(inst, args, index));
                if intrinsic == Memmove {
                    self.move_memory(to, from, args[2])
                } else {
                    self.copy_memory(to, from, args[2], expansion)
                }
            }
            Memset | MemsetInline => {
                let to = self.block_argument(inst, args, 0);
                self.set_memory(to, args[1], args[2], expansion);
            }
            ExperimentalMemsetPattern if self.types.is_sized(args[1].ty) => {
                let to = self.block_argument(inst, args, 0);
                self.repeat(to, args[1], args[2]);
            }
            // A language's own runtime has these, as it must for llc.
            MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic | MemsetElementUnorderedAtomic => {
                let name = format!("__llvm_{}_{}", intrinsic.name().replace('.', "_"), self.as_u64(args[3])?);
                let size = self.resize(args[2], self.word_type(), false);
                self.call_routine(&name, &[args[0], args[1], size], Type::VOID);
            }
            SetRounding => self.set_rounding_mode(args[0])?,
            WriteRegister => self.write_register(self.function.call_args(inst)[0], args[1]),
            EhUnwindInit => self.save_all_registers(),
            VaStart => {
                let list = self.address_in(args[0]);
                self.va_start(list);
            }
            VaCopy => {
                let [to, from] = [0, 1].map(|index| self.address_in(args[index]));
                self.va_copy(to, from);
            }
            Stackrestore => {
                self.b.func.frame_pointer = true;
                let saved = self.address_in(args[0]);
                self.b.append(Op::SetStackPointer, Ty::None, &[saved]);
            }
            Prefetch => {
                let op = Op::Prefetch { write: self.is_set(args[1]), locality: self.as_u64(args[2])? as u8 };
                if args.get(3).is_none_or(|&is_data| self.is_set(is_data)) && self.is_legal(op, Ty::None) {
                    let address = self.access_address(args[0]);
                    self.b.append(op, Ty::None, &[address]);
                }
            }
            // A strongly ordered processor keeps its instruction cache coherent too.
            ClearCache if self.cx.isa.is_strongly_ordered() => {}
            ClearCache => _ = self.call_routine("__clear_cache", args, Type::VOID),
            Trap | Ubsantrap => self.trap(inst, Op::Trap, args),
            CondLoop | Looptrap => {
                let spins = args.first().map_or_else(|| self.int(Type::I1, 1), |&condition| condition);
                let (spins, (head, [])) = (self.compare_int(IntPredicate::Ne, spins, 0), self.begin_loop([]));
                self.end_loop(head, spins, []);
            }
            Debugtrap => self.trap(inst, Op::DebugTrap, args),
            _ => return None,
        }
        Some(())
    }

    /// An intrinsic that reads the machine's state or memory, or `None` if `intrinsic` is of another kind.
    fn machine_value(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Val]) -> Option<Val> {
        let address = match intrinsic {
            Stacksave | Stackaddress => self.b.append(Op::StackPointer, self.b.word, &[]),
            GetDynamicAreaOffset => self.dynamic_area_offset(),
            ThreadPointer => self.state(StateOp::ThreadPointer, &[self.b.word], &[])?,
            Addressofreturnaddress if self.cx.abi.has_frame_chain() => self.b.append(Op::ReturnSlot, self.b.word, &[]),
            Frameaddress | Returnaddress => self.caller_frame(self.as_u64(args[0])?, intrinsic == Returnaddress),
            EhDwarfCfa => self.b.slot_address(Slot::INCOMING, self.as_u64(args[0])? as i16 as i32),
            LoadRelative => {
                let (base, offset) = (self.address_in(args[0]), self.as_register(args[1], self.b.word, true));
                let entry = self.b.binary(Op::Add, base, offset);
                let distance = self.b.load(Ty::I32, Mem::new(4), entry);
                let distance = self.b.resize(distance, self.b.word, true);
                self.b.binary(Op::Add, base, distance)
            }
            _ => return None,
        };
        Some(self.pointer(ty, address))
    }

    /// An intrinsic that works on scalars, or on each lane of vectors.
    fn elementwise(&mut self, intrinsic: Intrinsic, flags: Flags, ty: Type, args: &[Val]) -> Option<Val> {
        if !args.first()?.ty.is_vector() {
            // An expansion may read an argument twice.
            let args = &args.iter().map(|&arg| self.freeze(arg)).collect::<SmallVec<[Val; 3]>>();
            return (self.rounded_once(intrinsic, ty, args))
                .or_else(|| self.int_intrinsic(intrinsic, ty, args))
                .or_else(|| self.float_intrinsic(intrinsic, flags, ty, args));
        }
        let mut known = true;
        let result = self.lanewise(ty, args, |this, ty, lanes| {
            let lane = this.elementwise(intrinsic, flags, ty, lanes);
            known &= lane.is_some();
            lane.unwrap_or_else(|| this.undef(ty))
        });
        known.then_some(result)
    }

    fn int_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Val]) -> Option<Val> {
        let overflowing = |this: &mut Self, op, signed| {
            let (result, overflowed) = this.overflowing(op, signed, args[0], args[1]);
            this.concat(ty, &[result, Val::flag(overflowed)])
        };
        Some(match intrinsic {
            Abs => self.magnitude(args[0]),
            Smax => self.extreme(IntPredicate::Sgt, args[0], args[1]),
            Smin => self.extreme(IntPredicate::Slt, args[0], args[1]),
            Umax => self.extreme(IntPredicate::Ugt, args[0], args[1]),
            Umin => self.extreme(IntPredicate::Ult, args[0], args[1]),
            Scmp => self.three_way(IntPredicate::Slt, args[0], args[1], ty),
            Ucmp => self.three_way(IntPredicate::Ult, args[0], args[1], ty),
            Bswap => self.reverse(args[0], 8),
            Bitreverse => self.reverse(args[0], 1),
            Ctpop | Ctlz | Cttz => {
                let count = match intrinsic {
                    Ctpop => self.count_ones(args[0]),
                    Ctlz => self.leading_zeros(args[0], self.is_set(args[1])),
                    _ => self.trailing_zeros(args[0], self.is_set(args[1])),
                };
                self.unsigned(ty, count)
            }
            Clmul | Pdep | Pext => self.for_each_set_bit(intrinsic, args[0], args[1]),
            MaskedSdiv | MaskedSrem | MaskedUdiv | MaskedUrem => {
                let (is_on, one) = (self.compare_int(IntPredicate::Ne, args[2], 0), self.int(ty, 1));
                let divisor = self.choose(is_on, args[1], one);
                self.arith(intrinsic.masked_division()?, args[0], divisor)
            }
            Fshl | Fshr => self.funnel_shift(intrinsic == Fshl, args[0], args[1], args[2]),
            SaddWithOverflow | UaddWithOverflow => overflowing(self, BinaryOp::Add, intrinsic == SaddWithOverflow),
            SsubWithOverflow | UsubWithOverflow => overflowing(self, BinaryOp::Sub, intrinsic == SsubWithOverflow),
            SmulWithOverflow | UmulWithOverflow => overflowing(self, BinaryOp::Mul, intrinsic == SmulWithOverflow),
            SaddSat | UaddSat => self.saturating(BinaryOp::Add, intrinsic == SaddSat, args[0], args[1]),
            SsubSat | UsubSat => self.saturating(BinaryOp::Sub, intrinsic == SsubSat, args[0], args[1]),
            SshlSat | UshlSat => self.saturating(BinaryOp::Shl, intrinsic == SshlSat, args[0], args[1]),
            Ptrmask => {
                let mask = self.resize(args[1], ty, true);
                self.arith(BinaryOp::And, args[0], mask)
            }
            _ => return None,
        })
    }
}
