//! Calls, and the calls that exceptions pass through.

use smallvec::SmallVec;

use super::control::block_operand;
use super::float::x87_format;
use super::passing::{Area, Layout, Outgoing, Passing, registers};
use super::tail::Jump;
use super::*;
use crate::codegen::abi::{Item, Marks, VaList};
use crate::codegen::requests::FORBIDS_CALLS;
use crate::codegen::{Dialect, runtime};
use crate::ir::{AttrSet, CallingConv, Constant, Kinds, TailKind};

/// A call whose arguments are computed and placed.
pub(super) struct Prepared {
    pub callee: Value,
    pub layout: Layout,
    /// The value of each argument item.
    pub pieces: SmallVec<[Val; 8]>,
    result: Type,
    pub variadic: bool,
    may_unwind: bool,
    /// The keywords on the call and on its callee.
    pub kinds: Kinds,
    is_mcount: bool,
}

impl<'a> Legalizer<'a> {
    #[inline(always)]
    fn prepare(
        &mut self,
        callee: Value,
        conv: CallingConv,
        variadic: bool,
        result: (Type, Marks),
        args: &[(Val, Passing)],
    ) -> Prepared {
        let layout = self.lay_out(conv, variadic, result, args.iter().map(|&(val, passing)| (val.ty, passing)));
        let room = layout.result_in_memory.then(|| Val::single(self.word_type(), self.room_for(result.0)));
        let (pieces, kinds) =
            (self.split_items(room.into_iter().chain(args.iter().map(|arg| arg.0))), Kinds::default());
        Prepared { callee, layout, pieces, result: result.0, variadic, may_unwind: false, kinds, is_mcount: false }
    }

    /// A call with the C convention, whose leading integers take up to `registers` registers more than that gives them.
    fn prepare_routine(&mut self, callee: Value, args: &[Val], result: Type, mut registers: u32) -> Prepared {
        let mut passing = |val: Val| {
            let mut marks = if val.ty.is_int() { Marks::ZERO_EXT } else { Marks::empty() };
            if registers > 0 && (val.ty.is_int() || val.ty.is_ptr()) && val.count <= 2 {
                marks.set(Marks::IN_REG, val.count <= registers);
                registers = registers.saturating_sub(val.count);
            }
            Passing { marks, ..Passing::default() }
        };
        let args: SmallVec<[_; 4]> = args.iter().map(|&val| (val, passing(val))).collect();
        self.prepare(callee, CallingConv::C, false, (result, Marks::empty()), &args)
    }

    /// Calls a function of the C library.
    pub(super) fn call_routine(&mut self, name: &str, args: &[Val], result: Type) -> Val {
        // irc's own routines are shared among modules, and llc's calls of libatomic take no notice of `-mregparm`.
        let is_standard = name.starts_with(runtime::PREFIX) || name.starts_with("__atomic");
        let (callee, registers) =
            (self.library_address(name), if is_standard { 0 } else { self.cx.abi.library_registers() });
        let call = self.prepare_routine(callee, args, result, registers);
        self.emit_call(&call, None)
    }

    /// Calls the function that an attribute names.
    pub(super) fn call_named(&mut self, name: &str, args: &[Val]) {
        let callee = match self.module.find_named(name.as_bytes()) {
            Some(own) => self.b.address(Sym::Global(own), 0),
            None => self.library_address(name),
        };
        let call = Prepared { is_mcount: name == "_mcount", ..self.prepare_routine(callee, args, Type::VOID, 0) };
        self.emit_call(&call, None);
    }

    /// Whether the target's libgcc and libm can be relied on for values of type `ty`.
    pub(super) fn libraries_cover(&self, ty: Type) -> bool {
        match self.bits(ty) {
            16 => false,
            128 if ty.is_int() => self.b.word == Ty::I64,
            80 => self.has_x87(),
            // On x86-64 the libraries pass these in vector registers.
            _ if self.b.word == Ty::I64 && ty.is_float() => self.has_vectors,
            128 => self.has_x87(),
            _ => (self.hard_float || self.has_x87()) && self.cx.options.dialect == Dialect::Gnu,
        }
    }

    /// Calls libgcc's `__name`, or where that is missing irc's own version, which takes floats as their encodings.
    pub(super) fn call_libgcc(&mut self, name: &str, args: &[Val], result: Type) -> Val {
        if self.libraries_cover(result) && args.iter().all(|arg| self.libraries_cover(arg.ty)) {
            return self.call_routine(&format!("__{name}"), args, result);
        }
        let args: SmallVec<[Val; 2]> = args.iter().map(|&arg| self.encoding(arg)).collect();
        let bits = self.call_routine(&format!("{}{name}", runtime::PREFIX), &args, self.encoding_type(result));
        self.decode(bits, result)
    }

    /// The result of a `call`, or `None` if it became a tail call, which ends the block.
    pub(super) fn call(&mut self, inst: Inst) -> Option<Val> {
        if let Some(result) = self.call_inline(inst) {
            return Some(result);
        }
        let tail = self.site(inst).tail;
        if tail == Some(TailKind::MustTail) {
            self.call_hooks(&self.cx.requests.exit_hooks);
        }
        let mut call = self.prepare_site(inst);
        match tail {
            Some(TailKind::MustTail) => self.emit_must_tail(call),
            Some(TailKind::Tail) if self.is_guaranteed(inst, &call) => self.emit_tail_call(call, Jump::Guaranteed),
            Some(TailKind::Tail) if self.cx.options.optimize && self.can_be_sibling(inst, &call) => {
                self.emit_tail_call(call, Jump::Sibling)
            }
            _ => {
                self.copy_by_address(&mut call);
                return Some(self.emit_call(&call, None));
            }
        }
        None
    }

    pub(super) fn site(&self, inst: Inst) -> &'a ir::CallSite {
        &self.function.calls[self.function[inst].op.call().expect("only calls have sites")]
    }

    /// The result of a call that needs no callee: an intrinsic, inline assembly, or a short `bcmp`.
    fn call_inline(&mut self, inst: Inst) -> Option<Val> {
        let (function, ty) = (self.function, self.function[inst].ty);
        let global = match function.constant(function.operands(inst)[0])? {
            Constant::InlineAsm(asm) => return Some(self.inline_asm(inst, asm)),
            &Constant::Global(global) => self.module.global(global),
            _ => return None,
        };
        if let Some(intrinsic) = global.signature()?.intrinsic {
            return Some(self.intrinsic(inst, intrinsic));
        }
        let ir::Name::Text(name) = global.name else { return None };
        match (self.module.symbols.get(name), function.call_args(inst)) {
            (name, _) if let Some(name) = name.strip_prefix(b"llvm.") => {
                Some(self.native(inst, &String::from_utf8_lossy(name)))
            }
            (b"bcmp", &[left, right, size])
                if global.is_declaration() && ty == Type::I32 && self.allows_builtins(inst) =>
            {
                let is_standard = [left, right].iter().all(|&block| function.type_of(block) == Type::PTR)
                    && function.type_of(size).is_int();
                let [left, right] = is_standard.then_some([left, right])?.map(|block| self.address(block));
                let size = self.get(size);
                Some(Val::single(
                    ty,
                    self.blocks_differ(self.memory(left, Align::ONE), self.memory(right, Align::ONE), size)?,
                ))
            }
            _ => None,
        }
    }

    fn allows_builtins(&self, inst: Inst) -> bool {
        self.cx.options.optimize
            && !self.cx.requests.no_inline_bcmp
            && !self.module.has_attr(self.site(inst).fn_attrs, AttrKind::NoBuiltin)
    }

    /// The convention of a function, or of a call of it, that names `conv`.
    pub(super) fn convention(&self, conv: CallingConv, function: Option<ir::GlobalId>) -> CallingConv {
        if function.is_some_and(|id| self.cx.c_callees.contains(&id)) { CallingConv::C } else { conv }
    }

    fn prepare_site(&mut self, inst: Inst) -> Prepared {
        let (function, site) = (self.function, self.site(inst));
        if let Some(&(tag, _)) = site.bundles.first() {
            self.refuse(format_args!(
                "a call with the operand bundle \"{}\"",
                String::from_utf8_lossy(self.module.symbols.get(tag))
            ));
        }
        let direct = function.callee(inst);
        let callee = direct.map(|global| self.module.global(global));
        let declared = callee.filter(|global| global.value_type == site.ty).and_then(|global| global.signature());
        let mut args = SmallVec::<[_; 8]>::new();
        for (index, (&arg, &own)) in
            function.call_args(inst).iter().zip(&function.arg_attrs[site.arg_attrs.range()]).enumerate()
        {
            let inherited =
                declared.and_then(|signature| signature.param_attrs.get(index)).copied().filter(|&set| set != own);
            args.push((self.get(arg), self.passing(&[own, inherited.unwrap_or_default()])));
        }
        let marks = self
            .passing(&[site.result_attrs, declared.map_or(AttrSet::EMPTY, |signature| signature.result_attrs)])
            .marks;
        let variadic = self.types.as_function(site.ty).is_some_and(|ty| ty.variadic);
        let address = self.address(function.operands(inst)[0]);
        let conv = self.convention(site.conv, direct);
        let mut call = self.prepare(address, conv, variadic, (function[inst].ty, marks), &args);
        let callee_attrs =
            callee.and_then(|global| global.signature()).map_or(AttrSet::EMPTY, |signature| signature.fn_attrs);
        if self.cx.requests.has_forbidden_callees
            && let Some(why) = self.module.attr_string(callee_attrs, FORBIDS_CALLS)
        {
            self.refuse(format_args!("a call of a function that must not be called: {}", String::from_utf8_lossy(why)));
        }
        let kinds = self.module.attr_kinds(site.fn_attrs).union(self.module.attr_kinds(callee_attrs));
        let block = self.b.current_block();
        (call.may_unwind, call.kinds) = (!kinds.has(AttrKind::NoUnwind), kinds);
        self.b.func.blocks[block].cold |= kinds.has(AttrKind::Cold);
        self.b.func.returns_twice |= kinds.has(AttrKind::ReturnsTwice);
        call
    }

    /// Copies `byval` memory to its place, and loads the words of it that go in registers.
    fn send_memory(&mut self, item: &Item, pointer: Val, area: Area, out: &mut Outgoing) {
        let (word, address) = (item.part.bytes(), self.address_in(pointer));
        let from = self.memory(address, item.source_align);
        let in_registers = item.bytes.min(item.place.regs.len() as u32 * word);
        if in_registers < item.bytes {
            let (to, size) = (
                self.argument_area(area).at(item.place.offset),
                self.int(Type::I32, (item.bytes - in_registers).into()),
            );
            self.copy_memory(to, from.at(in_registers), size, copy::Expansion::Always);
        }
        for (&reg, offset) in item.place.regs.iter().zip((0..).step_by(word as usize)) {
            let bytes = word.min(item.bytes - offset);
            let value = self.load_part(item.part, bytes, from.at(offset));
            out.push(
                reg,
                self.b.binary_int(Op::Shl, value, if self.big_endian { (8 * (word - bytes)).into() } else { 0 }),
            );
        }
    }

    /// Puts the arguments in their places, with those for the stack in `area`. The callee is the first value.
    pub(super) fn send_arguments(&mut self, call: &Prepared, area: Area, skips_stack: bool) -> Outgoing {
        let mut out = Outgoing::default();
        out.values.push(call.callee);
        (out.record.callee_pops, out.record.may_unwind) = (call.layout.usage.callee_pops, call.may_unwind);
        (out.record.returns_twice, out.record.is_mcount) = (call.kinds.has(AttrKind::ReturnsTwice), call.is_mcount);
        self.b.func.keeps_calls_apart |= call.kinds.has(AttrKind::NoMerge);
        (out.record.untracked, out.record.saving) = (call.kinds.has(AttrKind::NoCfCheck), call.layout.usage.saving);
        for (item, &piece) in call.layout.args.iter().zip(&call.pieces) {
            if item.marks.contains(Marks::BY_VAL) {
                self.send_memory(item, piece, area, &mut out);
            } else if !skips_stack || item.is_in_registers() {
                self.send(item, piece, area, &mut out);
            }
        }
        if call.variadic {
            self.announce_floats(call, &mut out);
        }
        out
    }

    /// Lets a variadic callee find the floats in registers: by their count, or by copies in integer registers.
    fn announce_floats(&mut self, call: &Prepared, out: &mut Outgoing) {
        if let VaList::SaveArea { floats, float_count, .. } = self.cx.abi.va_list(call.layout.conv) {
            return out.push(
                float_count,
                self.b.int(Ty::I32, i64::from(floats) - call.layout.usage.spare_floats.len() as i64),
            );
        }
        for (item, &piece) in call.layout.args.iter().zip(&call.pieces) {
            if let Some(reg) = item.place.mirror {
                out.push(reg, self.encoding(piece).one());
            }
        }
    }

    /// Makes the call. If it has a `landing_pad`, the code goes on in a new block.
    fn emit_call(&mut self, call: &Prepared, landing_pad: Option<lir::Block>) -> Val {
        self.frame.has_calls = true;
        self.b.reserve_outgoing(call.layout.usage.area);
        if call.layout.usage.align > self.cx.isa.call_align() {
            self.realign_stack(call.layout.usage.align);
        }
        if call.layout.usage.spoils_frame_pointer {
            self.lend_frame_pointer();
        }
        self.b.func.frame_pointer |= self.unwinds_by_frame_pointer(call);
        let mut out = self.send_arguments(call, Area::OUTGOING, false);
        let types: SmallVec<[Ty; 4]>;
        (out.record.result_regs, types) = registers(&call.layout.results).unzip();
        let mut popped = Parts::new();
        for item in call.layout.results.iter().filter(|item| item.place.x87) {
            popped.insert(0, self.scratch(16));
            out.record.x87.push((self.slot_at(popped[0]), x87_format(item.ty)));
        }
        out.record.invoked = landing_pad.is_some();
        let record = self.b.func.calls.push(out.record);
        let mut next = self.b.multi(Op::Call(record), &types, &out.values);
        if let Some(pad) = landing_pad {
            let after = self.b.create_block();
            self.b.terminate(Op::Invoke, &[], [Edge::new(after, &[]), Edge::new(pad, &[])]);
            self.b.switch_to(after);
        }
        if call.layout.result_in_memory {
            return self.load(call.result, self.on_stack(call.pieces[0].one()));
        }
        let mut items = call.layout.results.iter();
        self.join_items(call.result, |this| match items.next().expect("every part belongs to an item") {
            item if item.place.x87 => {
                this.load(item.ty, this.on_stack(popped.pop().expect("each x87 result has a slot")))
            }
            item => this.take_registers(item, &mut next),
        })
    }

    pub(super) fn invoke(&mut self, inst: Inst, from: ir::Block) {
        let &[.., normal, unwind] = self.function.operands(inst) else { unreachable!("an invoke has two targets") };
        self.results[inst.index()] = self.call_inline(inst).unwrap_or_else(|| {
            let (mut call, pad) = (Prepared { may_unwind: true, ..self.prepare_site(inst) }, self.b.create_block());
            self.copy_by_address(&mut call);
            let stack = self.unwinds_by_frame_pointer(&call).then(|| self.b.append(Op::StackPointer, self.b.word, &[]));
            let here = self.b.current_block();
            self.b.switch_to(pad);
            self.land(from, block_operand(unwind), stack);
            self.b.switch_to(here);
            self.emit_call(&call, Some(pad))
        });
        let edge = self.edge(from, block_operand(normal));
        self.b.jump(edge);
    }

    /// Fills the current block, which one invoke unwinds to: it takes the exception and goes on to the IR's pad.
    /// `stack` is the stack pointer, if the unwinder may leave that wrong.
    fn land(&mut self, from: ir::Block, to: ir::Block, stack: Option<Value>) {
        let pad = self.next_effective(self.function.first(to)).expect("a block has a terminator");
        if self.function[pad].op != ir::Op::LandingPad {
            return self.refuse(format_args!(
                "an `invoke` that unwinds to `{}`, a Windows exception pad",
                self.function[pad].op.name()
            ));
        }
        let (block, [exception, selector]) = (self.b.current_block(), self.cx.abi.exception_registers());
        self.b.func.blocks[block].landing_pad = Some(pad);
        let first = self.receive([(exception, self.b.word), (selector, Ty::I32)].into_iter());
        if let Some(stack) = stack {
            self.b.append(Op::SetStackPointer, Ty::None, &[stack]);
        }
        let mut edge = self.edge(from, to);
        for (index, (leaf, _)) in self.leaves(self.function[pad].ty).into_iter().enumerate() {
            let arrives = index < 2 && (leaf.is_int() || leaf.is_ptr());
            let val = if arrives { self.unsigned(leaf, first.result(index)) } else { self.undef(leaf) };
            edge.args.extend(self.parts(val));
        }
        self.b.jump(edge);
    }

    pub(super) fn resume(&mut self, value: ir::Value) {
        let val = self.get(value);
        let Some(&(leaf, _)) = self.leaves(val.ty).first().filter(|(leaf, _)| leaf.is_ptr() || leaf.is_int()) else {
            return self.refuse("a `resume` whose value does not start with the exception's address");
        };
        let exception = self.resize(self.slice(val, 0, leaf), self.word_type(), false);
        let callee = self.library_address("_Unwind_Resume");
        let call = Prepared { may_unwind: true, ..self.prepare_routine(callee, &[exception], Type::VOID, 0) };
        self.emit_call(&call, None);
        self.b.terminate(Op::Unreachable, &[], []);
    }
}
