//! Address modes: base + index * scale + displacement, and how symbols and constants are reached.

use super::*;
use crate::analysis::Loops;
use crate::codegen::lir::{Block, Mem, Sym};
use crate::machine::Binding;
use crate::target::x86::real::Segment;

/// How many additions deep an address is searched for its terms.
const MAX_DEPTH: u32 = 3;
/// With sixteen registers, a sum with this few users is taken apart even in other blocks.
const MAX_FAR_USES: u8 = 2;
/// A stack argument with more uses than this deserves a register.
const MAX_RELOADED_USES: u8 = 5;
/// Leaves room in a displacement for a slot's or a symbol's own place.
const MAX_ANCHORED_OFFSET: u32 = 1 << 29;

/// A memory operand with its registers.
#[derive(Clone, Copy)]
pub struct Address {
    anchor: Anchor,
    relocation: Relocation,
    offset: i32,
    base: Option<VReg>,
    index: Option<(VReg, u8)>,
}

impl Address {
    pub fn at(anchor: Anchor, offset: i32) -> Address {
        Address { anchor, relocation: Relocation::None, offset, base: None, index: None }
    }

    pub fn based(base: VReg, offset: i32) -> Address {
        Address { base: Some(base), ..Address::at(Anchor::Zero, offset) }
    }

    pub fn relocated(sym: Sym, relocation: Relocation, base: Option<VReg>) -> Address {
        Address { relocation, base, ..Address::at(Anchor::Symbol(sym), 0) }
    }

    pub fn indexed(self, index: VReg, scale: u8) -> Address {
        Address { index: Some((index, scale)), ..self }
    }

    pub fn plus(self, bytes: i32) -> Address {
        Address { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn memory(&self) -> Memory {
        let scale = self.index.map_or(0, |(_, scale)| scale);
        Memory {
            anchor: self.anchor,
            relocation: self.relocation,
            offset: self.offset,
            has_base: self.base.is_some(),
            scale,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        self.base.into_iter().chain(self.index.map(|(index, _)| index)).map(Operand::read)
    }
}

/// A sum that one address mode can compute.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub base: Option<Value>,
    pub index: Option<(Value, u8)>,
    pub offset: i32,
}

impl Terms {
    fn with_register(self, value: Value) -> Option<Terms> {
        match (self.base, self.index) {
            (None, _) => Some(Terms { base: Some(value), ..self }),
            (_, None) => Some(Terms { index: Some((value, 1)), ..self }),
            _ => None,
        }
    }

    fn with_offset(self, ty: Ty, offset: i64) -> Option<Terms> {
        let offset = i32::try_from(ty.wrap(offset.checked_add(self.offset.into())?)).ok()?;
        Some(Terms { offset, ..self })
    }
}

/// What a sum is for, which decides whether a node with other users is worth computing again inside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Access,
    Arithmetic,
}

impl Select<'_, '_> {
    /// The operands of an addition, or of an `or` that never carries.
    pub(super) fn as_sum(&self, value: Value) -> Option<(Value, Value)> {
        let disjoint = |&(left, right): &(Value, Value)| self.func[left].known.ones & self.func[right].known.ones == 0;
        self.func.as_binary(value, Op::Add).or_else(|| self.func.as_binary(value, Op::Or).filter(disjoint))
    }

    /// Whether to take `value` apart. That trades its register for its operands', so it must not lengthen their
    /// lives by much.
    fn dissolves(&self, value: Value, purpose: Purpose) -> bool {
        let is_near = |block: Block| {
            let same_loop = || self.cx.flow.loop_of(block) == self.cx.flow.loop_of(self.cx.block);
            block == self.cx.block || self.x86.is_64_bit() && self.cx.use_count(value) <= MAX_FAR_USES && same_loop()
        };
        self.cx.can_fold(value)
            || purpose == Purpose::Access && !self.cx.is_needed(value) && is_near(self.func[value].block)
    }

    /// `terms` plus both of `sides`, if one mode holds them all.
    pub(super) fn with_sum(&self, terms: Terms, sides: (Value, Value), purpose: Purpose, depth: u32) -> Option<Terms> {
        let (left, right) = sides;
        let add = |terms: Terms, value: Value| self.with_term(terms, value, purpose, depth + 1);
        add(terms, left)
            .and_then(|terms| add(terms, right))
            .or_else(|| add(terms.with_register(left)?, right))
            .or_else(|| add(terms.with_register(right)?, left))
            .or_else(|| terms.with_register(left)?.with_register(right))
    }

    fn with_term(&self, terms: Terms, value: Value, purpose: Purpose, depth: u32) -> Option<Terms> {
        let parts = match self.func[value].op {
            Op::Int(constant) => terms.with_offset(self.ty(value), constant),
            Op::Add | Op::Or if depth < MAX_DEPTH && self.dissolves(value, purpose) => {
                self.as_sum(value).and_then(|sides| self.with_sum(terms, sides, purpose, depth))
            }
            Op::Shl if !self.cx.is_needed(value) => self.with_scaled(terms, value, purpose),
            Op::Mul if terms.base.is_none() && terms.index.is_none() && self.cx.can_fold(value) => {
                let small = self.func.as_binary_int(value, Op::Mul).filter(|(_, factor)| matches!(factor, 3 | 5 | 9));
                small.map(|(value, factor)| Terms {
                    base: Some(value),
                    index: Some((value, factor as u8 - 1)),
                    ..terms
                })
            }
            _ => None,
        };
        parts.or_else(|| terms.with_register(value))
    }

    fn with_scaled(&self, mut terms: Terms, shift: Value, purpose: Purpose) -> Option<Terms> {
        let (mut index, count @ 1..=3) = self.func.as_binary_int(shift, Op::Shl)? else { return None };
        if terms.index.is_some() {
            return None;
        }
        if let Some((inner, step)) = self.func.as_binary_int(index, Op::Add)
            && self.dissolves(index, purpose)
            && let Some(moved) = terms.with_offset(self.ty(index), step.wrapping_shl(count as u32))
        {
            (terms, index) = (moved, inner);
        }
        Some(Terms { index: Some((index, 1 << count)), ..terms })
    }

    /// The address `value + offset`.
    pub(super) fn address(&mut self, value: Value, offset: i32) -> Address {
        if let Op::Slot(slot, start) = self.func[value].op
            && offset.unsigned_abs() < MAX_ANCHORED_OFFSET
        {
            return Address::at(Anchor::Slot(slot), start).plus(offset);
        }
        if let Op::Segment(space) = self.func[value].op {
            return self.in_segment(space, self.func.arg(value, 0), offset);
        }
        let terms = self.with_term(Terms { offset, ..Terms::default() }, value, Purpose::Access, 0);
        self.resolve(terms.expect("an empty sum has room for a register"))
    }

    /// The place at `value + offset` in the segment of an address space. A symbol's value is an offset like any other.
    #[cold]
    fn in_segment(&mut self, space: u16, value: Value, offset: i32) -> Address {
        let segment = [Segment::Gs, Segment::Fs, Segment::Ss][usize::from(space - 256)];
        let terms = self.with_term(Terms { offset, ..Terms::default() }, value, Purpose::Access, 0);
        let Terms { base, index, offset } = terms.expect("an empty sum has room for a register");
        let (base, index) =
            (base.map(|base| self.register(base)), index.map(|(index, scale)| (self.register(index), scale)));
        Address { base, index, ..Address::at(Anchor::Segment(segment), offset) }
    }

    /// Gives each term its register, or its place in the displacement.
    pub(super) fn resolve(&mut self, mut terms: Terms) -> Address {
        if let (Some(base), Some((index, 1))) = (terms.base, terms.index)
            && matches!(self.func[index].op, Op::Slot(..) | Op::Address(..))
        {
            (terms.base, terms.index) = (Some(index), Some((base, 1)));
        }
        let near = terms.offset.unsigned_abs() < MAX_ANCHORED_OFFSET;
        let start = match terms.base.map(|base| (base, self.func[base].op)) {
            Some((_, Op::Slot(slot, offset))) if near => Address::at(Anchor::Slot(slot), offset),
            Some((_, Op::Address(sym, offset))) if near => self.symbol(sym, terms.index.is_some()).plus(offset),
            Some((base, _)) => Address::based(self.register(base), 0),
            None => Address::at(Anchor::Zero, 0),
        };
        let index = terms.index.map(|(index, scale)| (self.register(index), scale));
        Address { index, ..start.plus(terms.offset) }
    }

    pub(super) fn got_base(&mut self) -> VReg {
        self.cx.shared(Instruction::GotBase, self.x86.word)
    }

    /// Whether the code model lets something be out of the reach of 32 bits.
    pub(super) fn is_far(&self, anchor: Anchor) -> bool {
        match anchor {
            Anchor::Symbol(sym) => self.x86.is_64_bit() && self.cx.symbols.is_far(sym),
            _ => self.x86.is_large,
        }
    }

    /// The place that is as far from the global offset table as `relocation` of `anchor` says.
    fn beyond_got(&mut self, anchor: Anchor, relocation: Relocation) -> Address {
        let distance = self.cx.constant(Instruction::Far(anchor, relocation), Ty::I64, 1);
        Address::based(self.got_base(), 0).indexed(distance, 1)
    }

    fn far(&mut self, anchor: Anchor) -> VReg {
        if !self.x86.pic {
            return self.cx.constant(Instruction::Far(anchor, Relocation::None), Ty::I64, 1);
        }
        let address = self.beyond_got(anchor, Relocation::GotOff);
        self.computed(Opcode::Lea, Ty::I64, address)
    }

    /// The address of something in this link unit, with room for an index if `indexed`.
    pub(super) fn local(&mut self, anchor: Anchor, indexed: bool) -> Address {
        if self.is_far(anchor) {
            return Address::based(self.far(anchor), 0);
        }
        let address = Address::at(anchor, 0);
        match (self.x86.pic, self.x86.is_64_bit()) {
            (true, false) => Address { relocation: Relocation::GotOff, base: Some(self.got_base()), ..address },
            (true, true) if indexed => Address::based(self.computed(Opcode::Lea, Ty::I64, address), 0),
            _ => address,
        }
    }

    pub(super) fn is_dynamic(&self, sym: Sym) -> bool {
        self.x86.pic && self.cx.symbols.binding(sym) == Binding::Dynamic
    }

    /// Where the global offset table holds the address of `sym`.
    pub(super) fn got_entry(&mut self, sym: Sym) -> Address {
        match self.x86.is_64_bit() {
            true if self.x86.is_large => self.beyond_got(Anchor::Symbol(sym), Relocation::Got),
            true => Address::relocated(sym, Relocation::GotPcRel, None),
            false => Address::relocated(sym, Relocation::Got, Some(self.got_base())),
        }
    }

    fn symbol(&mut self, sym: Sym, indexed: bool) -> Address {
        if !self.is_dynamic(sym) {
            return self.local(Anchor::Symbol(sym), indexed);
        }
        let entry = self.got_entry(sym);
        Address::based(self.computed(Opcode::Mov, self.x86.word, entry), 0)
    }

    pub(super) fn symbol_address(&mut self, sym: Sym, offset: i32) -> VReg {
        match self.symbol(sym, false).plus(offset) {
            Address { anchor: Anchor::Zero, offset: 0, base: Some(base), .. } => base,
            address => self.computed(Opcode::Lea, self.x86.word, address),
        }
    }

    /// A register that holds `opcode` of `address`, where any memory that this reads never changes.
    pub(super) fn computed(&mut self, opcode: Opcode, ty: Ty, address: Address) -> VReg {
        let (size, vex) = (Size::of(ty), self.vex_for(ty));
        if address.operands().next().is_none() {
            let args = [Arg::Memory(1), Arg::Operand(0, size), Arg::None, Arg::None];
            let plain = Plain { opcode, size, args, vex, immediate: 0, memory: address.memory() };
            return self.cx.constant(Instruction::Plain(plain), ty, 1);
        }
        let result = self.cx.temp(ty);
        self.encoded(vex, |this| this.define(opcode, size, result, Input::Memory(address)));
        result
    }

    /// A register that holds a constant float or vector.
    pub(super) fn number(&mut self, value: Value) -> VReg {
        let (ty, address) = (self.ty(value), self.local(Anchor::Number(value), false));
        self.computed(if ty.is_vector() { Opcode::Mova } else { Opcode::Movs }, ty, address)
    }

    /// Whether `value` is a stack argument that is best loaded again wherever it is needed.
    pub(super) fn is_reloaded(&self, value: Value) -> bool {
        self.cx.is_fixed_argument(value) && (self.cx.use_count(value) <= MAX_RELOADED_USES || !self.func.is_optimized)
    }

    /// The access of a load that may happen at the node being selected instead.
    pub(super) fn foldable_load(&self, value: Value) -> Option<Mem> {
        let Op::Load(mem) = self.func[value].op else { return None };
        let is_repeatable = || self.cx.is_fixed_argument(value) && self.cx.flow.loop_of(self.cx.block) == Loops::ROOT;
        (self.cx.can_fold_load(value) || self.cx.use_count(value) == 1 && is_repeatable()).then_some(mem)
    }

    /// Whether an instruction of this size can read the scalar `value` straight from memory.
    #[inline]
    pub(super) fn is_in_memory(&self, value: Value, size: Size) -> bool {
        let ty = self.ty(value);
        match self.func[value].op {
            Op::Float(bits) => bits != 0,
            // Reading it takes fewer bytes than `movabs` alone does, and no register.
            Op::Int(constant) => {
                let is_wide = i32::try_from(constant).is_err() && u32::try_from(constant).is_err();
                is_wide && size == Size::Quad && self.func.is_optimized && !self.x86.is_large
            }
            Op::Load(_) => self.foldable_load(value).is_some_and(|mem| match ty.is_int() {
                true => mem.bytes >= size.bytes(),
                false => u32::from(mem.bytes) == ty.bytes(),
            }),
            _ => false,
        }
    }

    #[inline]
    pub(super) fn memory_operand(&mut self, value: Value, size: Size) -> Option<Address> {
        self.is_in_memory(value, size).then(|| match self.func[value].op {
            Op::Load(mem) => self.address(self.func.arg(value, 0), mem.offset),
            _ => self.local(Anchor::Number(value), false),
        })
    }
}
