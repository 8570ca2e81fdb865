//! Runs any step, in any case.

use std::rc::Rc;

use super::eval::{Evaluator, Operand, regroup};
use super::fault::{Fault, Flow, Halt, known};
use super::machine::Machine;
use super::memory::{Kind, State};
use super::quick::{self, Quick};
use super::step::{Place, Step};
use super::value::{Cause, Reg, Scalar, Slot, Slots, lanes, limbs, mask, scalars_of};
use crate::ir::Intrinsic::{self, *};
use crate::ir::{ApInt, Type};

/// What `llvm.frameaddress` gives in the outermost call.
const FRAMES_TOP: u64 = 0xf000_0000;

impl<'p> Machine<'p> {
    /// Runs until the frame at depth `floor` returns, and gives its result.
    pub(super) fn execute(&mut self, floor: usize) -> Flow<Slots> {
        loop {
            let frame = self.frames.last_mut().expect("a function is running");
            frame.pc = quick::run(&frame.code.quick, frame.pc, &mut frame.regs, &mut self.memory, &mut self.fuel);
            let pc = frame.pc as usize;
            let may_be_poison = self.options.is_checked && !matches!(frame.code.quick[pc], Quick::Slow);
            if may_be_poison && quick::poison(&frame.code.quick[pc], &mut frame.regs, frame.code.sites[pc]) {
                frame.pc += 1;
                continue;
            }
            let code = Rc::clone(&frame.code);
            let result = match &code.steps[pc] {
                &Step::Return { from, len } if self.frames.len() == floor + 1 => {
                    let result = self.slots(from, len).into();
                    self.pop_frame();
                    return Ok(result);
                }
                &Step::Return { from, len } => {
                    self.return_to_caller(from, len);
                    continue;
                }
                Step::Call(call) => self.call(call),
                step => self.step(step),
            };
            match result {
                Err(Halt::Unwind(depth)) if depth >= floor => {}
                other => other?,
            }
            self.pay_for_traffic()?;
        }
    }

    #[inline]
    pub(super) fn slots(&mut self, reg: Reg, len: u32) -> &[Slot] {
        &self.frame().regs[reg as usize..][..len as usize]
    }

    fn slot(&mut self, reg: Reg) -> Slot {
        self.frame().regs[reg as usize]
    }

    fn pointer(&mut self, place: Place) -> Slot {
        let base = self.slot(place.address);
        self.memory.past(base, place.offset)
    }

    fn width(&self, ty: Type) -> u32 {
        self.module.types.layout().scalar_bits(ty)
    }

    fn scalar(&mut self, operand: Operand) -> Scalar {
        let width = self.width(operand.ty);
        Scalar::read(&self.frame().regs[operand.reg as usize..], width)
    }

    fn set(&mut self, reg: Reg, value: &Scalar) {
        value.write(&mut self.frame().regs[reg as usize..]);
    }

    /// An unsigned number on which `what` depends. One that does not fit becomes the greatest.
    fn amount(&mut self, operand: Operand, what: &str) -> Flow<u64> {
        let value = self.scalar(operand);
        if value.is_known() {
            Ok(value.bits.to_u64().unwrap_or(u64::MAX))
        } else {
            Fault::unknown(what, value.tag).into()
        }
    }

    fn evaluator(&self) -> Evaluator<'p> {
        Evaluator { layout: self.module.types.layout(), site: self.site(), is_checked: self.options.is_checked }
    }

    #[inline(never)]
    fn step(&mut self, step: &Step) -> Flow<()> {
        let types = &self.module.types;
        match *step {
            Step::Move { to, from, len } => {
                self.memory.count_traffic(8 * u64::from(len));
                self.frame().regs.copy_within(from as usize..(from + len) as usize, to as usize);
            }
            Step::Compute(ref operation) => self.evaluator().run(operation, &mut self.frame().regs)?,
            Step::Regroup { to, from } => {
                let [(to_width, to_len), (width, len)] =
                    [to.ty, from.ty].map(|ty| (self.width(ty), limbs(self.width(ty)) * lanes(ty) as usize));
                let source: Vec<Slot> = self.slots(from.reg, len as u32).into();
                regroup(
                    &source,
                    width,
                    &mut self.frame().regs[to.reg as usize..][..to_len],
                    to_width,
                    types.layout().big_endian,
                );
            }
            Step::Offset { to, base, bytes, index } => self.offset(to, base, bytes, index),
            Step::ExtractLane { to, vector, index } => {
                let lane = self.lane(vector, index).map_or_else(|unknown| unknown, |lane| self.scalar(lane));
                self.set(to, &lane);
            }
            Step::InsertLane { vector, from, index } => match self.lane(vector, index) {
                Ok(lane) => {
                    let value = self.scalar(Operand { reg: from, ..lane });
                    self.set(lane.reg, &value);
                }
                Err(unknown) => (0..lanes(vector.ty))
                    .for_each(|at| self.set(vector.reg + at * limbs(unknown.width()) as u32, &unknown)),
            },
            Step::Load { to, place } => self.load(to, place)?,
            Step::Store { from, place } => {
                let pointer = self.pointer(place);
                let regs = &self.frames.last().expect("a function is running").regs;
                self.memory.store(types, pointer, from.ty, place.align, &regs[from.reg as usize..])?;
            }
            Step::Clear { address, size, align } => {
                let pointer = self.slot(address);
                self.memory.fill(pointer, Slot::ZERO, size, align)?;
            }
            Step::Repeat { address, from, count } => {
                let (count, stride) = (self.amount(count, "the count")?, types.alloc_size(from.ty));
                let regs = &self.frames.last().expect("a function is running").regs;
                for index in 0..if stride == 0 { 0 } else { count } {
                    self.memory.store(
                        types,
                        regs[address as usize].plus(index * stride),
                        from.ty,
                        1,
                        &regs[from.reg as usize..],
                    )?;
                }
            }
            Step::Alloca { to, size, count, align, is_dormant } => {
                let count = count.map_or(Ok(1), |count| self.amount(count, "the size of an `alloca`"))?;
                let pointer = self.push_object(Kind::Stack, size.saturating_mul(count), align)?;
                if is_dormant {
                    self.memory.set_lifetime(pointer, State::Dormant, Default::default());
                }
                self.frame().regs[to as usize] = pointer;
            }
            Step::VaArg { to, list } => {
                let list = self.slot(list);
                let place = self.next_variadic(list, to.ty)?;
                let regs = &mut self.frames.last_mut().expect("a function is running").regs;
                self.memory.load(types, place, to.ty, 1, &mut regs[to.reg as usize..])?;
            }
            Step::Effect { intrinsic, to, ref args } => self.effect(intrinsic, to, args)?,
            Step::Require { from, len, what } => {
                self.slots(from, len).iter().try_for_each(|&slot| known(slot, what).map(drop))?
            }
            Step::Restrict { to, from, ref promise } => {
                let value = self.scalar(from);
                let is_broken = value.is_known() && !promise.holds(&value.bits);
                self.set(to, &if is_broken { self.evaluator().poison(value.width(), Cause::Promise) } else { value });
            }
            Step::Assume { from, ref promise } => match self.scalar(from) {
                value if !value.is_known() => return Fault::unknown("an `llvm.assume`", value.tag).into(),
                value if !promise.holds(&value.bits) => {
                    return Fault::undefined("what `llvm.assume` states is false").into();
                }
                _ => {}
            },
            Step::SkipUnless { condition, steps } => {
                if known(self.slot(condition), "the mask")? == 0 {
                    self.frame().pc += steps;
                }
            }
            Step::Jump(edge) => return self.follow(edge),
            Step::Branch { condition, edges } => {
                let edge = edges[usize::from(known(self.slot(condition), "a branch")? == 0)];
                return self.follow(edge);
            }
            Step::Switch(ref switch) => {
                let edge = switch.edge_for(known(self.slot(switch.value), "a `switch`")?);
                return self.follow(edge);
            }
            Step::IndirectJump { address, ref targets } => {
                let address = known(self.slot(address), "an `indirectbr`")?;
                return match targets.iter().find(|target| target.0 == address) {
                    Some(&(_, edge)) => self.follow(edge),
                    None => Fault::undefined("an `indirectbr` leads to none of the blocks that it lists").into(),
                };
            }
            Step::Resume { exception } => {
                let exception = self.slot(exception);
                return Err(self.unwind(exception)?);
            }
            Step::Stop(ref fault) => return Err(Halt::Fault(fault.clone())),
            Step::Trace(value) => self.trace(value)?,
            Step::Call(_) | Step::Return { .. } => unreachable!("the main loop does these"),
        }
        self.frame().pc += 1;
        Ok(())
    }

    /// Only the bits of the index's width change. `inbounds` and its kin are not checked, since the access is.
    fn offset(&mut self, to: Operand, base: Reg, bytes: u64, index: Option<(Operand, u64)>) {
        let spec = self.module.types.layout().pointer(to.ty.address_space().expect("the result is a pointer"));
        let (base, width) = (self.scalar(Operand { reg: base, ..to }), spec.size.bits);
        let (index, scale) =
            index.map_or((Scalar::of(ApInt::zero(1)), 0), |(index, scale)| (self.scalar(index), scale));
        let result = match [&base, &index].into_iter().find(|part| !part.is_known()) {
            Some(unknown) if unknown.is_poison() => Scalar::poison(width, unknown.tag),
            Some(unknown) => Scalar::undefined(width, unknown.tag),
            None => {
                let (start, changed) = (base.bits.word(0), mask(spec.index_bits));
                let sum =
                    start.wrapping_add(bytes).wrapping_add(index.bits.sext_or_trunc(64).word(0).wrapping_mul(scale));
                Scalar { tag: base.tag, ..Scalar::of(ApInt::new(width, (start & !changed | sum & changed).into())) }
            }
        };
        self.set(to.reg, &result);
    }

    /// The lane that `index` names, or else what each lane of the result is.
    fn lane(&mut self, vector: Operand, index: Operand) -> Result<Operand, Scalar> {
        let (index, width) = (self.scalar(index), self.width(vector.ty));
        match index.bits.to_u64().filter(|&lane| lane < lanes(vector.ty).into()) {
            _ if !index.is_known() => Err(Scalar::poison(width, index.tag)),
            Some(lane) => Ok(Operand { reg: vector.reg + lane as u32 * limbs(width) as u32, ty: vector.ty.scalar() }),
            None => Err(self.evaluator().poison(width, Cause::Lane)),
        }
    }

    /// As the LangRef says, a load from a stack slot outside its lifetime gives poison, since passes move loads there.
    fn load(&mut self, to: Operand, place: Place) -> Flow<()> {
        let (types, pointer) = (&self.module.types, self.pointer(place));
        let regs = &mut self.frames.last_mut().expect("a function is running").regs;
        let Err(halt) = self.memory.load(types, pointer, to.ty, place.align, &mut regs[to.reg as usize..]) else {
            return Ok(());
        };
        if !self.memory.is_dormant(pointer, types.store_size(to.ty)) {
            return Err(halt);
        }
        let mut reg = to.reg;
        for ty in scalars_of(types, to.ty) {
            self.set(reg, &self.evaluator().poison(self.width(ty), Cause::Dead));
            reg += limbs(self.width(ty)) as u32;
        }
        Ok(())
    }

    /// Nothing can be read at these. A frame's address falls as the stack grows, and a call returns into its caller.
    fn frame_address(&self, intrinsic: Intrinsic, level: usize) -> Flow<u64> {
        let Some(depth) = (self.frames.len() - 1).checked_sub(level) else { return Ok(0) };
        match (intrinsic, self.frames[..depth].last()) {
            (Returnaddress, Some(caller)) => Ok(self.globals.address(caller.code.id)?.bits + 4),
            _ => Ok(FRAMES_TOP.saturating_sub(16 * depth as u64)),
        }
    }

    fn effect(&mut self, intrinsic: Intrinsic, to: Reg, args: &[Operand]) -> Flow<()> {
        let [first, second] = [0, 1].map(|index| args.get(index).map_or(Slot::ZERO, |arg| self.slot(arg.reg)));
        match intrinsic {
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                let size = self.amount(args[2], "the size")?;
                match intrinsic {
                    Memcpy | MemcpyInline | Memmove if self.memory.is_dormant(second, size) => {
                        self.memory.fill(first, self.evaluator().poison(8, Cause::Dead).slots()[0], size, 1)
                    }
                    Memcpy | MemcpyInline => self.memory.copy_apart(first, second, size),
                    Memmove => self.memory.copy(first, second, size),
                    _ => self.memory.fill(first, second, size, 1),
                }
            }
            LifetimeStart | LifetimeEnd => {
                self.memory.set_lifetime(
                    first,
                    if intrinsic == LifetimeStart { State::Live } else { State::Dormant },
                    self.site(),
                );
                Ok(())
            }
            VaStart => self.start_variadic(first),
            VaCopy => self.copy_variadic(first, second),
            Frameaddress | Returnaddress | EhDwarfCfa => {
                let address =
                    self.frame_address(intrinsic, if intrinsic == EhDwarfCfa { 0 } else { first.bits as usize })?;
                self.frame().regs[to as usize] = Slot::of(address);
                Ok(())
            }
            // The pointer is one more than the number of stack slots, so that it is not null.
            Stacksave => {
                self.frame().regs[to as usize] = Slot::of(self.stack_objects.len() as u64 + 1);
                Ok(())
            }
            Stackrestore => {
                let kept = known(first, "`llvm.stackrestore`")?.wrapping_sub(1);
                if !(self.frame().older_objects as u64..=self.stack_objects.len() as u64).contains(&kept) {
                    return Fault::undefined("`llvm.stackrestore` is given no state that this call has saved").into();
                }
                self.release_objects(kept as usize);
                Ok(())
            }
            _ => unreachable!("`llvm.{}` is not decoded as an effect", intrinsic.name()),
        }
    }
}
