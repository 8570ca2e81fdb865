//! Moving arguments and results between values and the places that the ABI gives them.

use smallvec::SmallVec;

use super::float::x87_format;
use super::memory::Pointer;
use super::vector::len_of;
use super::*;
use crate::codegen::Reg;
use crate::codegen::abi::{Half, Item, Marks, Place, Usage};
use crate::codegen::lir::Call;
use crate::ir::{AttrSet, Attribute, CallingConv};

/// The most bytes of `byval` memory in one call, so that offsets into the frame stay small.
const MAX_BY_VALUE: u64 = 1 << 28;

pub(super) type Items = SmallVec<[Item; 8]>;

/// What the attributes of an argument or a result say about passing it.
#[derive(Clone, Copy, Default)]
pub(super) struct Passing {
    pub marks: Marks,
    /// The type and the alignment of `byval` memory.
    pub memory: Option<Type>,
    pub align: Option<Align>,
}

/// The places of one signature's arguments and results.
#[derive(Default)]
pub(super) struct Layout {
    pub conv: CallingConv,
    /// If the result goes through memory, the first is its address.
    pub args: Items,
    pub results: SmallVec<[Item; 2]>,
    pub result_in_memory: bool,
    pub usage: Usage,
}

/// Where some stack arguments start: this far into a slot.
#[derive(Clone, Copy)]
pub(super) struct Area(pub Slot, pub i32);

impl Area {
    pub const OUTGOING: Area = Area(Slot::OUTGOING, 0);
    pub const INCOMING: Area = Area(Slot::INCOMING, 0);
}

/// The registers that are being filled for a call or a return, and their values.
#[derive(Default)]
pub(super) struct Outgoing {
    pub record: Call,
    pub values: SmallVec<[Value; 8]>,
}

impl Outgoing {
    pub fn push(&mut self, reg: Reg, value: Value) {
        self.record.arg_regs.push(reg);
        self.values.push(value);
    }
}

impl Legalizer<'_> {
    /// What `sets`, the attributes of one argument or result, say together.
    #[inline]
    pub(super) fn passing(&mut self, sets: &[AttrSet]) -> Passing {
        use AttrKind::*;
        const TELLING: ir::Kinds = ir::Kinds::of(&[
            SignExt,
            ZeroExt,
            InReg,
            SRet,
            Nest,
            ByVal,
            InAlloca,
            Preallocated,
            SwiftError,
            SwiftAsync,
            SwiftSelf,
        ]);
        let is_telling = sets.iter().any(|&set| self.module.attr_kinds(set).intersects(TELLING));
        if is_telling { self.marked_passing(sets) } else { Passing::default() }
    }

    fn marked_passing(&mut self, sets: &[AttrSet]) -> Passing {
        let mut passing = Passing::default();
        let mut stack_align = None;
        for attribute in sets.iter().flat_map(|&set| self.module.attrs(set)) {
            match (attribute.kind(), attribute) {
                (Some(AttrKind::SignExt), _) if !passing.marks.contains(Marks::ZERO_EXT) => {
                    passing.marks |= Marks::SIGN_EXT
                }
                (Some(AttrKind::ZeroExt), _) if !passing.marks.contains(Marks::SIGN_EXT) => {
                    passing.marks |= Marks::ZERO_EXT
                }
                (Some(AttrKind::InReg), _) => passing.marks |= Marks::IN_REG,
                (Some(AttrKind::SRet), _) => passing.marks |= Marks::SRET,
                (Some(AttrKind::Nest), _) => passing.marks |= Marks::NEST,
                (_, Attribute::Type(AttrKind::ByVal, ty)) => passing.memory = passing.memory.or(Some(ty)),
                (_, Attribute::Int(AttrKind::Align, bytes)) => passing.align = passing.align.or(Align::new(bytes)),
                (_, Attribute::Int(AttrKind::AlignStack, bytes)) => stack_align = Align::new(bytes),
                (
                    Some(
                        kind @ (AttrKind::InAlloca
                        | AttrKind::Preallocated
                        | AttrKind::SwiftError
                        | AttrKind::SwiftSelf
                        | AttrKind::SwiftAsync),
                    ),
                    _,
                ) => {
                    self.refuse(format_args!("an argument marked `{}`", kind.name()));
                }
                _ => {}
            }
        }
        Passing { align: stack_align.or(passing.align), ..passing }
    }

    #[inline(always)]
    pub(super) fn item(&self, ty: Type, carrier: Type, marks: Marks) -> Item {
        let (part, count) = self.shape(carrier);
        let align = if count == 1 && part == Ty::I32 { Align::ONE } else { self.types.align(ty) };
        let (source_align, start_align, place) = (align, align, Place::default());
        Item { ty, carrier, part, count, bytes: 0, source_align, align, start_align, marks, place }
    }

    /// The type that a scalar or a vector is converted to for a call, or `None` if it goes a lane at a time.
    fn carrier(&self, ty: Type) -> Option<Type> {
        if !ty.is_vector() && (!ty.is_float() || matches!(ty, Type::FLOAT | Type::DOUBLE)) {
            return Some(ty);
        }
        let carrier = self.cx.abi.carrier(ty, self.types.layout());
        let is_whole = || self.packed_type(carrier).is_some() && !self.cx.abi.splits(carrier, self.types.layout());
        (!carrier.is_vector() || is_whole()).then_some(carrier)
    }

    /// Adds the items of a value of type `ty`: one for each scalar or vector in it, or for each lane.
    #[inline(always)]
    pub(super) fn describe(
        &mut self,
        ty: Type,
        marks: Marks,
        is_result: bool,
        items: &mut SmallVec<impl smallvec::Array<Item = Item>>,
    ) {
        match ty {
            Type::VOID => {}
            _ if self.is_word(ty) => items.push(self.item(ty, ty, marks)),
            _ => self.describe_any(ty, marks, is_result, items),
        }
    }

    fn describe_any(&mut self, ty: Type, marks: Marks, is_result: bool, items: &mut impl Extend<Item>) {
        if ty.is_aggregate() {
            return self
                .leaves(ty)
                .into_iter()
                .for_each(|(leaf, _)| self.describe_any(leaf, marks | Marks::MEMBER, is_result, items));
        }
        if (ty.is_float() || ty.is_vector())
            && let Some(construct) = self.cx.abi.refusal(ty, is_result, self.types.layout())
        {
            self.refuse(construct);
        }
        match self.carrier(ty) {
            Some(carrier) => items.extend(Some(self.item(ty, carrier, marks)).filter(|item| item.count > 0)),
            None => {
                let mut lane = Items::new();
                self.describe(ty.scalar(), marks | Marks::LANE, is_result, &mut lane);
                let start_align = |index: u32| if index == 0 { self.types.align(ty) } else { Align::ONE };
                items.extend((0..len_of(ty)).map(|index| Item { start_align: start_align(index), ..lane[0] }));
            }
        }
    }

    /// Where a function of this signature finds its arguments and leaves its result.
    #[inline(always)]
    pub(super) fn lay_out(
        &mut self,
        conv: CallingConv,
        variadic: bool,
        result: (Type, Marks),
        args: impl Iterator<Item = (Type, Passing)>,
    ) -> Layout {
        if !self.cx.abi.supports(conv, variadic) {
            let name = conv.name().map_or_else(|| format!("cc {}", conv.0), str::to_owned);
            let limit = if self.cx.abi.supports(conv, false) { "with variadic arguments" } else { "for this target" };
            self.refuse(format_args!("the calling convention `{name}` {limit}"));
        }
        let mut layout = Layout { conv, ..Layout::default() };
        let ignored = !self.cx.abi.extends_short_results() && matches!(result.0, Type::I8 | Type::I16);
        let marks = if ignored { result.1 - Marks::SIGN_EXT - Marks::ZERO_EXT } else { result.1 };
        self.describe(result.0, marks, true, &mut layout.results);
        if !self.cx.abi.place_results(conv, &mut layout.results) {
            layout.results.clear();
            layout.result_in_memory = true;
            self.describe(self.word_type(), Marks::SRET, false, &mut layout.args);
        }
        let mut by_value = 0u64;
        for (ty, passing) in args {
            let Some(memory) = passing.memory else {
                self.describe(ty, passing.marks, false, &mut layout.args);
                continue;
            };
            let (part, size) = (self.b.word, self.types.alloc_size(memory));
            by_value = by_value.saturating_add(size);
            if by_value > MAX_BY_VALUE {
                self.refuse(format_args!("more than {MAX_BY_VALUE} bytes of `byval` arguments"));
            }
            let (bytes, align) = (
                if by_value > MAX_BY_VALUE { 0 } else { size as u32 },
                passing.align.unwrap_or_else(|| self.types.align(memory)),
            );
            let item = self.item(ty, ty, passing.marks | Marks::BY_VAL);
            layout.args.push(Item {
                part,
                count: bytes.div_ceil(part.bytes()),
                bytes,
                source_align: align,
                start_align: align,
                align,
                ..item
            });
        }
        layout.usage = self.cx.abi.place_arguments(conv, variadic, &mut layout.args);
        layout
    }

    /// The start of an area of stack arguments.
    pub(super) fn argument_area(&mut self, Area(slot, offset): Area) -> Pointer {
        let base = self.b.slot_address(slot, offset);
        self.on_stack(base)
    }

    /// `val` as the type `ty`, one of which carries the other.
    fn recarry(&mut self, val: Val, ty: Type) -> Val {
        if val.ty == ty {
            val
        } else if ty.is_vector() && ty.same_shape(val.ty) {
            self.lanewise(ty, &[val], |this, ty, lanes| this.resize(lanes[0], ty, false))
        } else {
            let bits = self.encoding(val);
            let bits = self.resize(bits, self.encoding_type(ty), false);
            self.decode(bits, ty)
        }
    }

    /// The parts that carry `val` as `item`, in memory order.
    pub(super) fn carried(&mut self, item: &Item, val: Val) -> Parts {
        let mut val = self.recarry(val, item.carrier);
        if self.b.ty(self.part(val, 0)) != item.part {
            val = self.encoding(val);
        } else if item.place.high {
            val = Val::single(val.ty, self.b.binary_int(Op::Shl, val.one(), (32 - self.bits(val.ty)).into()));
        } else if item.marks.intersects(Marks::SIGN_EXT | Marks::ZERO_EXT) && item.part.is_int() {
            let signed = item.marks.contains(Marks::SIGN_EXT);
            val = if item.place.widened { self.resize(val, Type::I64, signed) } else { self.extended(val, signed) };
        }
        let mut parts = self.parts(val);
        if self.big_endian {
            parts.reverse();
        }
        parts
    }

    /// The inverse of [`Legalizer::carried`].
    pub(super) fn arrived(&mut self, item: &Item, mut parts: Parts) -> Val {
        if self.is_word(item.ty) {
            return Val::single(item.ty, parts[0]);
        }
        if self.big_endian {
            parts.reverse();
        }
        let mut val = self.val(item.carrier, &parts);
        if self.shape(item.carrier).0 != item.part {
            val = self.decode(val, item.carrier);
        } else if item.place.high {
            val = Val::single(val.ty, self.b.binary_int(Op::LShr, val.one(), (32 - self.bits(val.ty)).into()));
        } else if item.marks.intersects(Marks::SIGN_EXT | Marks::ZERO_EXT)
            && item.part.is_int()
            && item.is_in_registers()
            && !item.place.unextended
        {
            self.b.assume_extended(self.top(val), self.top_bits(val), item.marks.contains(Marks::SIGN_EXT));
        }
        if val.ty == Type::I1 { self.truncated(val.ty, val.one()) } else { self.recarry(val, item.ty) }
    }

    /// Splits `vals` into a value for each of the items that describe them.
    #[inline]
    pub(super) fn split_items(&mut self, vals: impl IntoIterator<Item = Val>) -> SmallVec<[Val; 8]> {
        let mut pieces = SmallVec::new();
        for val in vals {
            if self.is_word(val.ty) { pieces.push(val) } else { self.add_pieces(val, &mut pieces) }
        }
        pieces
    }

    fn add_pieces(&mut self, val: Val, pieces: &mut SmallVec<[Val; 8]>) {
        if val.ty.is_aggregate() {
            let mut start = 0;
            for (leaf, _) in self.leaves(val.ty) {
                let member = self.slice(val, start, leaf);
                self.add_pieces(member, pieces);
                start += member.count;
            }
        } else if val.ty.is_vector() && self.carrier(val.ty).is_none() {
            pieces.extend(self.lanes(val));
        } else if val.count > 0 {
            pieces.push(val);
        }
    }

    /// The next value of type `ty`, from the values of its items that `next` gives.
    pub(super) fn join_items(&mut self, ty: Type, mut next: impl FnMut(&mut Self) -> Val) -> Val {
        if ty == Type::VOID {
            return Val::VOID;
        }
        let mut leaf = |this: &mut Self, ty: Type| {
            if !ty.is_vector() || this.carrier(ty).is_some() {
                return next(this).retyped(ty);
            }
            let lanes: Vec<Val> = (0..len_of(ty)).map(|_| next(this)).collect();
            this.vector(ty, &lanes)
        };
        if !ty.is_aggregate() && self.part_count(ty) > 0 {
            return leaf(self, ty);
        }
        let members: SmallVec<[Val; 2]> = self.leaves(ty).into_iter().map(|(ty, _)| leaf(self, ty)).collect();
        self.concat(ty, &members)
    }

    /// Puts a `float` in one half of a register that it shares.
    fn send_half(&mut self, reg: Reg, half: Half, val: Val, out: &mut Outgoing) {
        let bits = self.encoding(val).one();
        if half == Half::Low {
            return out.push(reg, self.b.op(Op::MakeDouble, Ty::F64, &[bits, bits]));
        }
        let index = out.record.arg_regs.iter().position(|&each| each == reg).expect("the low half comes first");
        let index = out.values.len() - out.record.arg_regs.len() + index;
        let low = self.b.op(Op::DoubleHalf { high: false }, Ty::I32, &[out.values[index]]);
        out.values[index] = self.b.op(Op::MakeDouble, Ty::F64, &[low, bits]);
    }

    /// The inverse of [`Legalizer::send_half`].
    pub(super) fn take_half(&mut self, item: &Item, pair: Value) -> Val {
        let bits = self.b.op(Op::DoubleHalf { high: item.place.half == Some(Half::High) }, Ty::I32, &[pair]);
        self.decode(Val::single(Type::I32, bits), item.ty)
    }

    /// Puts `val` in the place of `item`. `area` gives the stack arguments, if there can be any.
    #[inline]
    pub(super) fn send(&mut self, item: &Item, val: Val, area: Area, out: &mut Outgoing) {
        match *item.place.regs {
            [reg] if self.is_word(val.ty) && !item.place.widened => out.push(reg, val.one()),
            [] if self.is_word(val.ty) => {
                let to = self.argument_area(area).at(item.place.offset);
                self.store_part(val.one(), item.part.bytes(), to);
            }
            _ => self.send_any(item, val, area, out),
        }
    }

    fn send_any(&mut self, item: &Item, val: Val, area: Area, out: &mut Outgoing) {
        if item.place.x87 {
            let address = self.spill(val);
            return out.record.x87.push((self.slot_at(address), x87_format(item.ty)));
        }
        if let Some(half) = item.place.half {
            return self.send_half(item.place.regs[0], half, val, out);
        }
        let parts = self.carried(item, val);
        let (in_registers, on_stack) = parts.split_at(item.place.regs.len());
        item.place.regs.iter().zip(in_registers).for_each(|(&reg, &part)| out.push(reg, part));
        for (index, &part) in (0..).zip(on_stack) {
            let to = self.argument_area(area).at(item.place.offset + index * item.part.bytes());
            self.store_part(part, item.part.bytes(), to);
        }
    }

    /// The slot that starts at `address`.
    pub(super) fn slot_at(&self, address: Value) -> Slot {
        let Op::Slot(slot, 0) = self.b.func[address].op else { unreachable!("a temporary is a whole slot") };
        slot
    }

    /// The value of `item`, from the results that `next` counts through.
    pub(super) fn take_registers(&mut self, item: &Item, next: &mut Value) -> Val {
        self.arrived(item, next_results(item, next))
    }

    /// The value of `item`, whose first `parts` came in registers, and the rest in the stack arguments at `area`.
    pub(super) fn take(&mut self, item: &Item, mut parts: Parts, area: Pointer) -> Val {
        if item.place.by_address {
            let addresses = self.take_addresses(item, parts, area);
            return self.load_by_address(item, &addresses);
        }
        let (from, size) = (area.at(item.place.offset), item.part.bytes());
        if parts.is_empty() && !item.place.high && matches!(item.carrier, Type::I8 | Type::I16) {
            let bytes = self.bits(item.carrier) / 8;
            let mem = from.at(if self.big_endian { size - bytes } else { 0 }).mem(bytes);
            parts.push(self.b.load(item.part, Mem { signed: item.marks.contains(Marks::SIGN_EXT), ..mem }, from.base));
        }
        for index in 0..item.count - parts.len() as u32 {
            parts.push(self.b.load(item.part, from.at(index * size).mem(size), from.base));
        }
        self.arrived(item, parts)
    }
}

/// The registers of `items`, and the type that each holds.
pub(super) fn registers(items: &[Item]) -> impl Iterator<Item = (Reg, Ty)> {
    let owners = items.iter().filter(|item| item.place.half != Some(Half::High));
    owners.flat_map(|item| item.place.regs.iter().map(|&reg| (reg, item.part)))
}

/// The results from `next` on that are the registers of `item`. Moves `next` past them.
pub(super) fn next_results(item: &Item, next: &mut Value) -> Parts {
    let parts: Parts = (0..item.place.regs.len()).map(|index| next.result(index)).collect();
    *next = next.result(parts.len());
    parts
}
