//! Tail calls: which calls become jumps, and how their arguments take the place of the function's own.
//!
//! A `musttail` call always does. A `tail` call does if its convention guarantees that, or else, when optimising, if it
//! is a *sibling call*, which leaves the stack arguments as they are.

use smallvec::SmallVec;

use super::call::Prepared;
use super::control::block_operand;
use super::passing::Area;
use super::*;
use crate::codegen::abi::{Item, Marks};
use crate::ir::Constant;
use crate::machine::Binding;

/// The most instructions between a guaranteed tail call and its `ret`.
const MAX_DETOUR: usize = 1000;

/// Why a call is a jump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    /// It is `musttail`, and so passes on any variadic arguments.
    Required,
    Guaranteed,
    Sibling,
}

/// Each block that is entered on the way to a `ret`, and the block before it.
type Way = SmallVec<[(ir::Block, ir::Block); 2]>;

impl Legalizer<'_> {
    /// Whether the convention promises that the `tail` call `inst` is a jump, and the target can keep that promise.
    pub(super) fn is_guaranteed(&self, inst: Inst, call: &Prepared) -> bool {
        let (ours, theirs) = (&self.entry.layout, &call.layout);
        theirs.conv.guarantees_tail_calls(self.cx.options.tail_call_opt)
            && theirs.conv == ours.conv
            && ours.usage.resizable == theirs.usage.resizable
            && self.obstacle(call).is_none()
            && !theirs.usage.has_addresses
            && self.may_jump(inst, call)
            && self.is_last(inst, call)
    }

    /// What rules out a jump to the callee, however its arguments are passed.
    fn obstacle(&self, call: &Prepared) -> Option<&'static str> {
        let (ours, theirs) = (&self.entry.layout.usage, &call.layout.usage);
        let is_in_instruction = matches!(self.b.func[call.callee].op, Op::Address(sym, 0)
            if !self.cx.options.pic || self.cx.symbols.binding(sym) != Binding::Dynamic);
        if theirs.area > ours.area && !theirs.resizable {
            Some("that needs more stack than its caller was given")
        } else if !(self.b.func.preserved - theirs.saving.keeps).is_empty() {
            Some("from a function that must preserve its argument registers")
        } else if theirs.crowded && !is_in_instruction {
            Some("whose arguments leave no register for the callee's address")
        } else {
            None
        }
    }

    /// Whether the attributes and the target let a `tail` call be a jump.
    fn may_jump(&self, inst: Inst, call: &Prepared) -> bool {
        let (module, function) = (self.module, self.function);
        !(self.cx.requests.no_sibling_calls || call.kinds.has(AttrKind::NoCfCheck))
            && self.cx.isa.allows_sibling_call(module, self.cx.symbols, function.id, function.callee(inst))
    }

    /// Whether nothing is left to do after `inst`, but to return its result as the callee would.
    fn is_last(&self, inst: Inst, call: &Prepared) -> bool {
        let (ours, theirs, mut way) = (&self.entry.layout, &call.layout, Way::new());
        let Some(end) = self.end_after(inst, &mut way) else { return false };
        match self.function.operands(end).first() {
            Some(&value) if !self.is_undefined(self.arriving(value, &way)) => {
                ours.result_in_memory == theirs.result_in_memory
                    && results_agree(&ours.results, &theirs.results)
                    && self.is_result_of(inst, value, &way)
            }
            _ if theirs.result_in_memory => self.function[inst].ty == self.own_result_type(),
            _ => x87_count(&ours.results) == x87_count(&theirs.results),
        }
    }

    fn own_result_type(&self) -> Type {
        let ty = self.types.as_function(self.module.global(self.function.id).value_type);
        ty.expect("a function has a function type").result
    }

    fn is_undefined(&self, value: ir::Value) -> bool {
        matches!(self.function.constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// The `ret` or the `unreachable` that follows `inst` with no effect in between.
    fn end_after(&self, inst: Inst, way: &mut Way) -> Option<Inst> {
        use ir::Op::*;
        let (function, mut at) = (self.function, inst);
        for _ in 0..MAX_DETOUR {
            at = match function[at].op {
                Ret | Unreachable => return Some(at),
                Br => {
                    let target = block_operand(function.operands(at)[0]);
                    way.push((target, function.block_of(at)?));
                    function.first(target)?
                }
                Phi
                | Binary(_)
                | FNeg
                | Cast(_)
                | ICmp(_)
                | FCmp(_)
                | Select
                | Freeze
                | GetElementPtr { .. }
                | ExtractValue
                | InsertValue => function.next(at)?,
                _ if at == inst || self.is_hint(at) => function.next(at)?,
                _ => return None,
            };
        }
        None
    }

    /// What `value` is, if it is a phi that is entered along `way`.
    fn arriving(&self, value: ir::Value, way: &[(ir::Block, ir::Block)]) -> ir::Value {
        way.iter().rev().fold(value, |value, &(block, from)| match value.as_inst() {
            Some(phi) if self.function[phi].op == ir::Op::Phi && self.function.block_of(phi) == Some(block) => {
                self.incoming_value(phi, from)
            }
            _ => value,
        })
    }

    /// Whether `value` is the result of `call`, perhaps cast, or taken apart and put together again.
    fn is_result_of(&self, call: Inst, value: ir::Value, way: &Way) -> bool {
        let function = self.function;
        let same = |a: &ir::Value, b: &ir::Value| function.as_int(*a) == function.as_int(*b);
        // Each value must be the member of the result that its indices lead to.
        let mut pending = vec![(value, Vec::new())];
        for _ in 0..MAX_DETOUR {
            let Some((value, mut path)) = pending.pop() else { return true };
            let value = self.arriving(value, way);
            let Some(inst) = value.as_inst() else { if self.is_undefined(value) { continue } else { return false } };
            let (ty, operands) = (function[inst].ty, function.operands(inst));
            match function[inst].op {
                _ if inst == call && path.is_empty() && (!ty.is_aggregate() || ty == self.own_result_type()) => {}
                ir::Op::Cast(op) if self.keeps_register(op, function.type_of(operands[0]), ty) => {
                    pending.push((operands[0], path))
                }
                ir::Op::InsertValue => {
                    pending.extend([(operands[0], path.clone()), (operands[1], [&path[..], &operands[2..]].concat())])
                }
                ir::Op::ExtractValue
                    if let Some(outer) = path.len().checked_sub(operands.len() - 1)
                        && path[outer..].iter().zip(&operands[1..]).all(|(a, b)| same(a, b)) =>
                {
                    path.truncate(outer);
                    pending.push((operands[0], path));
                }
                _ => return false,
            }
        }
        false
    }

    /// Whether a cast leaves the bits that its result needs where they are.
    fn keeps_register(&self, op: CastOp, from: Type, to: Type) -> bool {
        let is_scalar = |ty: Type| (ty.is_int() || ty.is_ptr()) && self.bits(ty) <= self.b.word.bits();
        matches!(op, CastOp::BitCast | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr)
            && is_scalar(from)
            && is_scalar(to)
            && self.bits(to) <= self.bits(from)
    }

    /// The value that the function returns straight after `inst`: `Some(None)` for `ret void`.
    fn returned_after(&self, inst: Inst) -> Option<Option<ir::Value>> {
        let (function, next) = (self.function, self.next_effective(self.function.next(inst))?);
        let target = (function[next].op == ir::Op::Br).then(|| block_operand(function.operands(next)[0]));
        let last = target.map_or(Some(next), |target| self.next_effective(function.first(target)))?;
        let through_phi = |value: ir::Value| match value.as_inst() {
            Some(phi) if function[phi].op == ir::Op::Phi && function.block_of(phi) == target => {
                self.incoming_value(phi, function.block_of(inst).expect("a call is in a block"))
            }
            _ => value,
        };
        (function[last].op == ir::Op::Ret).then(|| function.operands(last).first().copied().map(through_phi))
    }

    /// Whether the callee can return straight to this function's caller, with the stack arguments left as they are.
    pub(super) fn can_be_sibling(&self, inst: Inst, call: &Prepared) -> bool {
        let (ours, theirs) = (&self.entry.layout, &call.layout);
        let same_results = match self.returned_after(inst) {
            None => return false,
            Some(None) => x87_count(&theirs.results) == 0,
            Some(Some(value)) => value == inst.into() && results_agree(&ours.results, &theirs.results),
        };
        same_results
            && self.may_jump(inst, call)
            && self.obstacle(call).is_none()
            && self.entry.sret.is_none()
            && !(theirs.result_in_memory || theirs.usage.resizable || theirs.usage.has_addresses)
            && !(self.frame.is_guarded() || self.b.func.returns_twice)
            && ours.usage.callee_pops == theirs.usage.callee_pops
            && (theirs.usage.saving.spoils - ours.usage.saving.spoils).is_empty()
            && self.cx.requests.realign.is_none()
            && theirs.args.iter().zip(&call.pieces).all(|(item, &piece)| self.is_in_place(item, piece))
    }

    /// Whether an argument needs no store: it goes in registers, or is the parameter that came in the same place.
    fn is_in_place(&self, item: &Item, val: Val) -> bool {
        let (func, size) = (&self.b.func, item.part.bytes());
        let came_from = |(index, part): (u32, Value)| {
            let position = if self.big_endian { item.count - 1 - index } else { index };
            let same =
                |mem: Mem| mem.offset as u32 == item.place.offset + position * size && u32::from(mem.bytes) == size;
            self.entry.loads.contains(&part.as_u32()) && matches!(func[part].op, Op::Load(mem) if same(mem))
        };
        let is_plain = item.ty == item.carrier && self.bits(item.ty) == 8 * item.size() && item.place.regs.is_empty();
        !item.marks.contains(Marks::BY_VAL)
            && (item.is_in_registers() || is_plain && (0..).zip(self.parts(val)).all(came_from))
    }

    pub(super) fn emit_must_tail(&mut self, mut call: Prepared) {
        if let Some(obstacle) = self.obstacle(&call) {
            return self.refuse(format_args!("a `musttail` call {obstacle}"));
        }
        self.forward_by_address(&mut call);
        self.emit_tail_call(call, Jump::Required);
    }

    /// Ends the block with a jump to the callee.
    pub(super) fn emit_tail_call(&mut self, mut call: Prepared, kind: Jump) {
        let usage = call.layout.usage;
        if let Some(address) = self.entry.sret.filter(|_| call.layout.result_in_memory) {
            call.pieces[0] = Val::single(self.word_type(), address);
        }
        // The memory may be this function's own arguments, which are about to be overwritten.
        for (item, piece) in call.layout.args.iter().zip(&mut call.pieces) {
            if item.marks.contains(Marks::BY_VAL) {
                *piece = self.set_aside(item, *piece);
            }
        }
        self.check_protector();
        if usage.passes_frame_pointer {
            self.lend_frame_pointer();
        }
        let shift = if usage.resizable { self.entry.layout.usage.area as i32 - usage.area as i32 } else { 0 };
        self.b.func.argument_growth = self.b.func.argument_growth.max(shift.min(0).unsigned_abs());
        let forwards = kind == Jump::Required && std::mem::take(&mut call.variadic);
        let mut out = self.send_arguments(&call, Area(Slot::INCOMING, shift), kind == Jump::Sibling);
        if forwards {
            self.entry.spare.iter().for_each(|&(reg, value)| out.push(reg, value));
        }
        out.record.shift = shift;
        let record = self.b.func.calls.push(out.record);
        self.b.terminate(Op::TailCall(record), &out.values, []);
    }

    /// The address of a copy of the `byval` memory at `pointer`.
    pub(super) fn set_aside(&mut self, item: &Item, pointer: Val) -> Val {
        let copy = self.temporary(item.bytes, item.source_align);
        self.copy_by_value(item, copy, pointer);
        self.pointer(pointer.ty, copy)
    }

    /// Whether this function should keep a frame pointer for the sake of unwinding through `call`. If tail calls have
    /// resized the callee's arguments, an unwinder cannot tell where the stack pointer was.
    pub(super) fn unwinds_by_frame_pointer(&self, call: &Prepared) -> bool {
        let usage = &call.layout.usage;
        usage.resizable && !(usage.spoils_frame_pointer || self.frame.shuns_pointer || self.b.func.naked)
    }
}

/// Whether a caller that expects `ours` finds them, as extended as it was promised, where `theirs` are.
fn results_agree(ours: &[Item], theirs: &[Item]) -> bool {
    let extension = |item: &Item| item.marks & (Marks::SIGN_EXT | Marks::ZERO_EXT);
    ours.iter().zip(theirs).all(|(a, b)| {
        (a.place.regs, a.place.x87) == (b.place.regs, b.place.x87)
            && (extension(a).is_empty() || a.ty == b.ty && extension(b).contains(extension(a)))
    })
}

fn x87_count(results: &[Item]) -> usize {
    results.iter().filter(|item| item.place.x87).count()
}
