//! The stack frame: allocas, temporaries, the stack protector, and the attributes that shape the frame.

use super::*;
use crate::codegen::requests::FramePointer;
use crate::ir::TypeKind;

/// The most bytes of allocas that get slots. Any more grow the stack when they run, so that offsets stay small.
const MAX_STATIC_BYTES: u64 = 1 << 28;

/// What the legaliser tracks of the frame.
#[derive(Default)]
pub(super) struct Frame {
    /// Slots for values that live only within one instruction.
    scratch: Vec<Slot>,
    pub scratch_in_use: usize,
    static_bytes: u64,
    guarded: Option<Guarded>,
    /// The slots of the allocas that may share one.
    pub shared: HashMap<Inst, Slot>,
    /// The slots that hold pointers for a debugger.
    pub kept: HashMap<ir::Value, Slot>,
    pub has_calls: bool,
    /// Whether the IR writes the stack pointer by name.
    pub sets_stack_pointer: bool,
    /// Whether the code turned out to need a frame pointer whose register had not been set aside.
    pub has_late_pointer: bool,
    /// The first place at which a convention has another use for the frame pointer's register.
    pub lends_pointer: Option<Span>,
    /// Whether that is known from the start, so that there is a frame pointer only if the code cannot do without.
    pub shuns_pointer: bool,
}

/// One slot that holds the arrays, with the stack protector's secret just past them.
#[derive(Clone, Copy)]
struct Guarded {
    slot: Slot,
    /// Where the lowest array so far starts; they are placed downward from the secret.
    floor: u32,
    secret: u32,
}

impl Frame {
    pub fn is_guarded(&self) -> bool {
        self.guarded.is_some()
    }
}

impl Legalizer<'_> {
    /// The address of `size` bytes, aligned like the stack, that last until the end of this instruction.
    pub(super) fn scratch(&mut self, size: u32) -> Value {
        if self.frame.scratch_in_use == self.frame.scratch.len() {
            self.frame.scratch.push(self.b.create_slot(0, self.cx.isa.stack_align()));
        }
        let slot = self.frame.scratch[self.frame.scratch_in_use];
        self.frame.scratch_in_use += 1;
        self.b.func.slots[slot].size = self.b.func.slots[slot].size.max(size);
        self.b.slot_address(slot, 0)
    }

    /// Like [`Legalizer::scratch`], for a `ty` that other code may take to be aligned.
    pub(super) fn room_for(&mut self, ty: Type) -> Value {
        self.temporary(self.types.alloc_size(ty) as u32, self.types.preferred_align(ty))
    }

    /// Like [`Legalizer::scratch`], at any alignment.
    pub(super) fn temporary(&mut self, size: u32, align: Align) -> Value {
        if self.slack(align) == 0 { self.scratch(size) } else { self.local(size, align) }
    }

    /// The address of a copy of `val` that lasts until the end of this instruction.
    pub(super) fn spill(&mut self, val: Val) -> Value {
        let address = self.scratch(self.types.alloc_size(val.ty) as u32);
        self.store(val, self.on_stack(address));
        address
    }

    /// The size of an `alloca`, with room to align it, if it runs once and can be part of the frame.
    pub(super) fn static_size(&self, inst: Inst) -> Option<u64> {
        let ir::Op::Alloca { element, align } = self.function[inst].op else { return None };
        let count =
            self.function.operands(inst).first().map_or(Some(1), |&count| self.function.as_int(count)?.to_u64())?;
        let size = self.types.alloc_size(element).checked_mul(count)?.max(1);
        let size = size.checked_add(self.slack(self.alloca_align(inst, element, align)))?;
        (self.function.block_of(inst) == Some(self.function.entry()) && size <= MAX_STATIC_BYTES).then_some(size)
    }

    /// C programs take the memory of `alloca()` to suit any type. For clang that includes `__attribute__((aligned))`,
    /// which is 16 bytes, though on MIPS it asks for only 8.
    fn alloca_align(&self, inst: Inst, element: Type, stated: Option<Align>) -> Align {
        let align = stated.unwrap_or_else(|| self.types.preferred_align(element));
        let is_raw_memory = element == Type::I8 && !self.function.operands(inst).is_empty();
        if is_raw_memory && align.bytes() == 8 { Align::from_log2(4) } else { align }
    }

    /// The extra bytes within which an address that is aligned like the stack can be raised to `align`.
    fn slack(&self, align: Align) -> u64 {
        align.bytes().saturating_sub(self.cx.isa.stack_align().bytes())
    }

    fn align_up(&mut self, address: Value, align: Align) -> Value {
        if self.slack(align) == 0 {
            return address;
        }
        let raised = self.b.binary_int(Op::Add, address, self.slack(align) as i64);
        self.b.binary_int(Op::And, raised, -(align.bytes() as i64))
    }

    /// The address of a new part of the frame.
    pub(super) fn local(&mut self, size: u32, align: Align) -> Value {
        let slot = self.b.create_slot(size + self.slack(align) as u32, align.min(self.cx.isa.stack_align()));
        let address = self.b.slot_address(slot, 0);
        self.align_up(address, align)
    }

    pub(super) fn alloca(&mut self, inst: Inst, element: Type, align: Option<Align>) -> Val {
        let ty = self.function[inst].ty;
        if self.function[inst].flags.intersects(Flags::INALLOCA | Flags::SWIFTERROR) {
            return self.refuse_value("an `inalloca` or `swifterror` alloca", ty);
        } else if !self.admit_sized(element) {
            return self.undef(ty);
        }
        let align = self.alloca_align(inst, element, align);
        if let Some(&slot) = self.frame.shared.get(&inst) {
            let start = self.b.slot_address(slot, 0);
            let address = self.align_up(start, align);
            return self.pointer(ty, address);
        }
        let Some(size) = self.static_size(inst).filter(|size| self.frame.static_bytes + size <= MAX_STATIC_BYTES)
        else {
            let address = self.grow_stack(inst, element, align);
            let val = self.pointer(ty, address);
            self.keep_address(inst.into(), val);
            return val;
        };
        self.frame.static_bytes += size;
        let address = match self.frame.guarded {
            Some(guarded) if self.is_array(inst, 1, false) => {
                let floor = guarded.floor - self.cx.isa.stack_align().round_up(size) as u32;
                self.frame.guarded = Some(Guarded { floor, ..guarded });
                let address = self.b.slot_address(guarded.slot, floor as i32);
                self.align_up(address, align)
            }
            // Aligned words make the copies of a small array or struct wider.
            _ => {
                let useful = Align::from_log2(size.ilog2().min(self.b.word.bytes().ilog2()) as u8);
                self.local((size - self.slack(align)) as u32, align.max(useful))
            }
        };
        self.pointer(ty, address)
    }

    fn grow_stack(&mut self, inst: Inst, element: Type, align: Align) -> Value {
        self.b.func.frame_pointer = true;
        let word = self.word_type();
        let count =
            self.function.operands(inst).first().map(|&count| self.get(count)).unwrap_or_else(|| self.int(word, 1));
        let least = self.as_u64(count).unwrap_or(1).saturating_mul(self.types.alloc_size(element));
        if least.saturating_add(align.bytes() + self.cx.isa.call_align().bytes()) >> self.b.word.bits().min(63) != 0 {
            self.refuse("an `alloca` that is larger than the target's address space");
        }
        let (count, unit) = (self.resize(count, word, false), self.cx.isa.call_align().bytes() as i64);
        let size = self.arith_int(BinaryOp::Mul, count, self.types.alloc_size(element) as i64);
        let size = self.arith_int(BinaryOp::Add, size, self.slack(align) as i64 + unit - 1);
        let mut size = self.arith_int(BinaryOp::And, size, -unit);
        if let Some(step) = self.b.func.probe_step {
            size = self.probe_pages(size, unit.max(step.into()));
        }
        let address = self.b.append(Op::Alloca, self.b.word, &[size.one()]);
        self.touch(address);
        self.align_up(address, align)
    }

    /// `llvm.get.dynamic.area.offset`: how far the latest dynamic `alloca` is above the stack pointer. The outgoing
    /// arguments lie between them, and only an allocation of nothing shows their final size.
    pub(super) fn dynamic_area_offset(&mut self) -> Value {
        self.b.func.frame_pointer = true;
        let nothing = self.b.int(self.b.word, 0);
        let area = self.b.append(Op::Alloca, self.b.word, &[nothing]);
        let top = self.b.append(Op::StackPointer, self.b.word, &[]);
        self.b.binary(Op::Sub, area, top)
    }

    /// Grows the stack by `step` at a time until less than that is left of `size`, and gives what is left.
    fn probe_pages(&mut self, size: Val, step: i64) -> Val {
        let any = self.compare_int(IntPredicate::Uge, size, step);
        self.when(any, |this| {
            let (head, [left]) = this.begin_loop([size]);
            let page = this.b.int(this.b.word, step);
            let address = this.b.append(Op::Alloca, this.b.word, &[page]);
            this.touch(address);
            let left = this.arith_int(BinaryOp::Sub, left, step);
            let again = this.compare_int(IntPredicate::Uge, left, step);
            this.end_loop(head, again, [left]);
        });
        self.arith_int(BinaryOp::And, size, step - 1)
    }

    fn touch(&mut self, address: Value) {
        if self.b.func.probe_step.is_some() {
            self.b.load(Ty::I32, Mem { volatile: true, ..Mem::new(4) }, address);
        }
    }

    /// Has the stack pointer aligned to at least `align` at every call.
    pub(super) fn realign_stack(&mut self, align: Align) {
        self.b.func.realign = self.b.func.realign.max(Some(align.max(self.cx.isa.call_align())));
        self.b.func.frame_pointer = true;
    }

    /// Whether `inst` allocates an array of at least `size` bytes, or something that holds one.
    fn is_array(&self, inst: Inst, size: u64, only_bytes: bool) -> bool {
        let ir::Op::Alloca { element, .. } = self.function[inst].op else { return false };
        let counted = |&count: &ir::Value| self.function.as_int(count).is_none_or(|count| count.word(0) >= size.max(2));
        let is_buffer = |ty: Type| {
            ty.kind() == TypeKind::Array
                && self.types.alloc_size(ty) >= size
                && (!only_bytes || self.types.element(ty, 0) == Some(Type::I8))
        };
        self.function.operands(inst).first().is_some_and(counted) || self.types.contains(element, &is_buffer)
    }

    /// Whether `inst` uses the address of an `alloca` for more than to load from it or store to it.
    fn exposes_alloca(&self, inst: Inst) -> bool {
        let operands = self.function.operands(inst);
        let exposed = match self.function[inst].op {
            ir::Op::Load(_) => &[],
            ir::Op::Store(_) => &operands[..1],
            _ if self.is_hint(inst) => &[],
            _ => operands,
        };
        exposed
            .iter()
            .filter_map(|value| value.as_inst())
            .any(|def| matches!(self.function[def].op, ir::Op::Alloca { .. }))
    }

    fn wants_protector(&self) -> bool {
        let attrs = self.signature.fn_attrs;
        let levels = [AttrKind::SspReq, AttrKind::SspStrong, AttrKind::Ssp].map(Some);
        let mut insts = self.function.all_insts();
        match self.module.attrs(attrs).map(|attribute| attribute.kind()).find(|kind| levels.contains(kind)).flatten() {
            None => false,
            Some(AttrKind::SspReq) => true,
            Some(AttrKind::SspStrong) => insts.any(|inst| self.is_array(inst, 0, false) || self.exposes_alloca(inst)),
            Some(_) => {
                let stated = self.module.attr_string(attrs, "stack-protector-buffer-size");
                let size = stated.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(8);
                insts.any(|inst| self.is_array(inst, size, true))
            }
        }
    }

    pub(super) fn stack_secret(&mut self) -> Value {
        if self.is_legal(Op::StackGuard, self.b.word) {
            return self.b.append(Op::StackGuard, self.b.word, &[]);
        }
        let address = self.library_address("__stack_chk_guard");
        self.b.load(self.b.word, self.secret_access(0), address)
    }

    fn secret_access(&self, offset: u32) -> Mem {
        Mem { offset: offset as i32, volatile: true, ..Mem::new(self.b.word.bytes()) }
    }

    pub(super) fn begin_frame(&mut self) {
        let (requests, func) = (self.cx.requests, &mut self.b.func);
        (func.naked, func.no_red_zone, func.probe_step) = (requests.naked, requests.no_red_zone, requests.probe_step);
        if requests.naked {
            return;
        }
        let wish = if self.frame.shuns_pointer { FramePointer::Never } else { requests.frame_pointer };
        func.frame_pointer |= wish == FramePointer::Always;
        func.reserves_frame_pointer |= func.frame_pointer || wish == FramePointer::NonLeaf { reserved: true };
        func.no_red_zone |= func.is_handler;
        if let Some(align) = requests.realign.or(func.is_handler.then_some(Align::ONE)) {
            self.realign_stack(align);
        }
        if !self.wants_protector() {
            return;
        }
        let align = self.cx.isa.stack_align();
        let arrays = self.function.insts_of(self.function.entry()).filter(|&inst| self.is_array(inst, 1, false));
        let bytes: u64 = arrays.filter_map(|inst| self.static_size(inst)).map(|size| align.round_up(size)).sum();
        let secret = bytes.min(2 * MAX_STATIC_BYTES) as u32;
        let slot = self.b.create_slot(secret + self.b.word.bytes(), align);
        self.frame.guarded = Some(Guarded { slot, floor: secret, secret });
        let (value, address) = (self.stack_secret(), self.b.slot_address(slot, 0));
        self.b.store(self.secret_access(secret), value, address);
    }

    /// Stops the program if the stack protector's secret has been overwritten.
    pub(super) fn check_protector(&mut self) {
        let Some(guarded) = self.frame.guarded else { return };
        let address = self.b.slot_address(guarded.slot, 0);
        let (kept, secret) =
            (self.b.load(self.b.word, self.secret_access(guarded.secret), address), self.stack_secret());
        let differs = self.b.cmp(IntPredicate::Ne, kept, secret);
        self.stop_if(differs, "__stack_chk_fail");
    }

    /// Notes that the current call, or the function itself, takes the frame pointer's register.
    pub(super) fn lend_frame_pointer(&mut self) {
        self.frame.lends_pointer = self.frame.lends_pointer.or(Some(self.span()));
    }

    pub(super) fn end_frame(&mut self) {
        let func = &mut self.b.func;
        let if_calling = matches!(self.cx.requests.frame_pointer, FramePointer::NonLeaf { .. }) && !func.naked;
        func.frame_pointer |= (if_calling || self.frame.sets_stack_pointer && !func.naked)
            && self.frame.has_calls
            && !self.frame.shuns_pointer;
        if let Some(span) = self.frame.lends_pointer.filter(|_| func.frame_pointer && self.frame.shuns_pointer) {
            let error = Diagnostic::error(span, "cannot compile `ghccc` in a function that needs a frame pointer");
            self.error.get_or_insert(error.note("the convention takes the frame pointer's register for itself"));
        }
        self.frame.has_late_pointer = func.frame_pointer && !func.reserves_frame_pointer;
        func.reserves_frame_pointer |= func.frame_pointer;
    }

    /// `llvm.frameaddress` or `llvm.returnaddress`, `depth` frames up; null where the ABI leaves no trail to follow.
    pub(super) fn caller_frame(&mut self, depth: u64, return_address: bool) -> Value {
        let word = self.b.word;
        if depth == 0 && return_address {
            return self.b.op(Op::ReturnAddress, word, &[]);
        } else if depth > 0 && !self.cx.abi.has_frame_chain() || depth > u16::MAX.into() {
            return self.b.int(word, 0);
        }
        self.b.func.frame_pointer = true;
        let own = self.b.op(Op::FrameAddress, word, &[]);
        let frame = (0..depth).fold(own, |frame, _| self.b.load(word, Mem::new(word.bytes()), frame));
        if return_address {
            self.b.load(word, Mem { offset: word.bytes() as i32, ..Mem::new(word.bytes()) }, frame)
        } else {
            frame
        }
    }
}
