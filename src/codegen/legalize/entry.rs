//! A function's own side of the calling convention: its parameters and its returns.

use smallvec::SmallVec;

use super::memory::Pointer;
use super::passing::{Area, Layout, Outgoing, Passing, next_results, registers};
use super::*;
use crate::codegen::Reg;
use crate::codegen::abi::{Half, Item, Marks};
use crate::codegen::lir::Call;

/// What a function's entry leaves for the rest of it.
#[derive(Default)]
pub(super) struct Entry {
    pub layout: Layout,
    /// The address at which the caller wants the result.
    pub sret: Option<Value>,
    /// The registers that may hold variadic arguments, and what arrived in them.
    pub spare: Vec<(Reg, Value)>,
    /// The register save area of a `va_list` that has one.
    pub save_area: Option<Value>,
    /// The addresses that arrived for each item that is passed by address.
    pub addresses: Vec<Parts>,
    /// The nodes that load the parameters.
    pub loads: std::ops::Range<u32>,
}

impl Legalizer<'_> {
    /// Starts the current block with the arrival of `regs`.
    pub(super) fn receive(&mut self, regs: impl Iterator<Item = (Reg, Ty)>) -> Value {
        let (result_regs, types): (_, SmallVec<[Ty; 8]>) = regs.unzip();
        let record = self.b.func.calls.push(Call { result_regs, ..Call::default() });
        self.b.multi(Op::Receive(record), &types, &[])
    }

    pub(super) fn receive_params(&mut self) {
        let (function, signature) = (self.function, self.signature);
        let ty =
            self.types.as_function(self.module.global(function.id).value_type).expect("a function has a function type");
        if !self.admit(ty.result) || !ty.params.iter().all(|&param| self.admit(param)) {
            return;
        }
        if self.cx.abi.is_interrupt(signature.conv) {
            return self.receive_interrupt(ty.result, &ty.params);
        }
        let passings: SmallVec<[Passing; 8]> = signature.param_attrs.iter().map(|&set| self.passing(&[set])).collect();
        let result = (ty.result, self.passing(&[signature.result_attrs]).marks);
        let conv = self.convention(signature.conv, Some(function.id));
        let layout = self.lay_out(conv, ty.variadic, result, ty.params.iter().copied().zip(passings.iter().copied()));
        let spare = if ty.variadic { self.spare_registers(&layout.usage) } else { Vec::new() };
        let mut next = self.receive(registers(&layout.args).chain(spare.iter().copied()));
        let first = next.as_u32();
        let area = self.argument_area(Area::INCOMING);
        let mut items = layout.args.iter();
        let (mut by_value, mut pair) = (Vec::new(), None);
        let mut take = |this: &mut Self| {
            let item = items.next().expect("every parameter has its items");
            if item.place.half == Some(Half::High) {
                return this.take_half(item, pair.expect("the low half comes first"));
            }
            let parts = next_results(item, &mut next);
            if item.place.half == Some(Half::Low) {
                return this.take_half(item, *pair.insert(parts[0]));
            }
            if item.place.by_address {
                let addresses = this.take_addresses(item, parts, area);
                this.entry.addresses.push(addresses.clone());
                return this.load_by_address(item, &addresses);
            }
            if !item.marks.contains(Marks::BY_VAL) {
                let val = this.take(item, parts, area);
                this.entry.sret = this.entry.sret.or(item.marks.contains(Marks::SRET).then(|| this.address_in(val)));
                return val;
            }
            by_value.push((this.params.len(), item, parts));
            this.undef(item.ty)
        };
        if layout.result_in_memory {
            take(self);
        }
        for &param in &ty.params {
            let val = self.join_items(param, &mut take);
            self.params.push(val);
        }
        self.entry.loads = first..self.b.func.nodes.len() as u32;
        for (index, item, words) in by_value {
            let address = self.receive_memory(item, &words, area);
            self.params[index] = self.pointer(item.ty, address);
        }
        self.entry.spare = spare.iter().enumerate().map(|(index, &(reg, _))| (reg, next.result(index))).collect();
        if layout.usage.passes_frame_pointer {
            self.lend_frame_pointer();
        }
        self.b.func.saving = layout.usage.saving;
        self.entry.layout = layout;
        self.preserve_registers();
        if ty.variadic {
            self.save_variadic_registers();
        }
    }

    /// The parameters of a handler: the address of the saved state, and the error code that is just below it.
    fn receive_interrupt(&mut self, result: Type, params: &[Type]) {
        let (word, has_code) = (self.b.word, params.len() == 2);
        if result != Type::VOID || params != &[Type::PTR, self.word_type()][..if has_code { 2 } else { 1 }] {
            return self
                .refuse("an interrupt handler other than `void (ptr byval)`, or that with a word-sized error code");
        }
        self.receive(std::iter::empty());
        let top = self.b.slot_address(Slot::INCOMING, -(word.bytes() as i32));
        let state = if has_code { self.b.slot_address(Slot::INCOMING, 0) } else { top };
        self.params.push(Val::single(Type::PTR, state));
        if has_code {
            let code = self.b.load(word, Mem::new(word.bytes()), top);
            self.params.push(Val::single(params[1], code));
            self.entry.loads = code.as_u32()..code.as_u32() + 1;
            self.entry.layout.usage.callee_pops = word.bytes();
        }
        self.b.func.is_handler = true;
        self.preserve_registers();
    }

    /// Notes the registers that the convention makes this function keep beyond the usual: all but its results'.
    fn preserve_registers(&mut self) {
        match self.cx.abi.preserved(self.signature.conv, self.cx.requests.keeps_all_registers || self.b.func.is_handler)
        {
            Ok(kept) => {
                let kept = kept | self.b.func.saving.keeps;
                self.b.func.preserved = registers(&self.entry.layout.results).fold(kept, |kept, (reg, _)| kept - reg)
            }
            Err(construct) => self.refuse(construct),
        }
    }

    /// The address of a `byval` parameter. The words that came in registers are first stored just before the rest.
    fn receive_memory(&mut self, item: &Item, words: &[Value], area: Pointer) -> Value {
        let (home, align) = (area.at(item.place.offset - words.len() as u32 * item.part.bytes()), item.source_align);
        self.store_in_row(words, home);
        if align <= home.align {
            return self.b.binary_int(Op::Add, home.base, home.offset.into());
        }
        let (copy, size) = (self.local(item.bytes, align), self.int(Type::I32, item.bytes.into()));
        self.copy_memory(self.memory(copy, align), home, size, copy::Expansion::Always);
        copy
    }

    /// Returns `val`.
    pub(super) fn leave(&mut self, val: Val) {
        self.call_hooks(&self.cx.requests.exit_hooks);
        self.check_protector();
        let mut out = Outgoing::default();
        out.record.callee_pops = self.entry.layout.usage.callee_pops;
        let results = self.entry.layout.results.clone();
        match self.entry.sret {
            Some(address) if results.is_empty() => {
                if self.entry.layout.result_in_memory {
                    let align = self.types.align(val.ty).min(self.cx.isa.stack_align());
                    self.store(val, self.memory(address, align));
                }
                out.push(self.cx.abi.sret_register(), address);
            }
            _ => {
                for (item, piece) in results.iter().zip(self.split_items([val])) {
                    self.send(item, piece, Area::OUTGOING, &mut out);
                }
            }
        }
        let record = self.b.func.calls.push(out.record);
        self.b.terminate(Op::Return(record), &out.values, []);
    }
}
