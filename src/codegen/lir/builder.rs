//! Appends nodes to a function, simplifying them on the way.
//!
//! The builder folds constants, drops masks and extensions that change nothing, moves constant offsets into
//! addresses, and expands division by a constant. So a caller can write the general case of an expansion, and get
//! the short one where the operands allow it. A method may therefore return a node that exists already.

use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashMap;

use super::*;
use crate::codegen::Isa;
use crate::ir::IntPredicate;

/// A function under construction, and the place where its next node goes.
pub struct Builder<'a> {
    pub func: Func,
    pub isa: &'a dyn Isa,
    /// The type of an address.
    pub word: Ty,
    /// What new nodes stand for.
    pub origin: Origin,
    /// Whether a switch may become a jump table.
    pub jump_tables: bool,
    block: Block,
    floating: HashMap<(u64, u64), Value>,
    /// The `I32` and the `I64` constants from 0 up, which are too common to hash.
    small: [[PackedOption<Value>; 65]; 2],
}

impl<'a> Builder<'a> {
    /// An empty function, positioned in its entry block. `expected_nodes` sizes the arenas.
    pub fn new(isa: &'a dyn Isa, expected_nodes: usize) -> Builder<'a> {
        let mut func = Func::default();
        func.nodes.reserve(expected_nodes);
        func.args.reserve(2 * expected_nodes);
        func.slots.reserve(16);
        func.slots.push(SlotData::default());
        func.slots.push(SlotData::default());
        func.blocks.reserve(expected_nodes / 8);
        func.blocks.push(BlockData::default());
        Builder {
            floating: HashMap::with_capacity((expected_nodes / 6).clamp(14, 1 << 10)),
            ..Builder::resume(func, isa)
        }
    }

    /// A builder that goes on with `func`.
    pub fn resume(func: Func, isa: &'a dyn Isa) -> Builder<'a> {
        Builder {
            func,
            isa,
            word: isa.word(),
            origin: None.into(),
            jump_tables: true,
            block: Block::ENTRY,
            floating: HashMap::new(),
            small: [[None.into(); 65]; 2],
        }
    }

    pub fn create_block(&mut self) -> Block {
        self.func.blocks.push(BlockData::default())
    }

    /// Makes `block` the one that nodes are appended to.
    pub fn switch_to(&mut self, block: Block) {
        self.block = block;
    }

    pub fn current_block(&self) -> Block {
        self.block
    }

    pub fn add_param(&mut self, block: Block, ty: Ty) -> Value {
        let param = self.create(Op::Param, ty, &[], block);
        self.func.blocks[block].params.push(param);
        param
    }

    pub fn create_slot(&mut self, size: u32, align: Align) -> Slot {
        self.func.slots.push(SlotData { size, align })
    }

    /// Makes the outgoing argument area at least `size` bytes.
    pub fn reserve_outgoing(&mut self, size: u32) {
        let area = &mut self.func.slots[Slot::OUTGOING];
        area.size = area.size.max(size);
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.func[value].ty
    }

    #[inline(always)]
    fn create(&mut self, op: Op, ty: Ty, args: &[Value], block: Block) -> Value {
        let known = Known::of(&self.func, op, ty, args);
        self.create_known(op, ty, known, args, block)
    }

    #[inline(always)]
    fn create_known(&mut self, op: Op, ty: Ty, known: Known, args: &[Value], block: Block) -> Value {
        let start = self.func.args.len();
        args.iter().for_each(|&arg| self.func.args.push(arg));
        let args = Run::since(start, &self.func.args);
        self.func.nodes.push(Node { op, ty, known, block, origin: self.origin, args })
    }

    /// Appends a node exactly as given.
    #[inline(never)]
    pub fn append(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        let value = self.create(op, ty, args, self.block);
        self.place(value)
    }

    #[inline(always)]
    fn place(&mut self, value: Value) -> Value {
        let nodes = &mut self.func.blocks[self.block].nodes;
        if nodes.capacity() == 0 {
            *nodes = Vec::with_capacity(16);
        }
        nodes.push(value);
        value
    }

    /// Appends a node with any number of results, exactly as given. [`Value::result`] names them.
    pub fn multi(&mut self, op: Op, results: &[Ty], args: &[Value]) -> Value {
        let value = self.append(op, results.first().copied().unwrap_or(Ty::None), args);
        for &ty in results.iter().skip(1) {
            self.create(Op::Result, ty, &[value], self.block);
        }
        value
    }

    /// A node with one result, simplified.
    #[inline]
    pub fn op(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        self.simplify(op, ty, args).unwrap_or_else(|| self.append(op, ty, args))
    }

    /// A node with two results of its first argument's type, such as `MulWide`, simplified.
    pub fn pair(&mut self, op: Op, args: &[Value]) -> (Value, Value) {
        self.simplify_pair(op, args).unwrap_or_else(|| {
            let value = self.multi(op, &[self.ty(args[0]); 2], args);
            (value, value.result(1))
        })
    }

    /// A node that is in no block.
    #[inline(always)]
    pub fn floating(&mut self, op: Op, ty: Ty) -> Value {
        let pair = |high: u32, low: i32| u64::from(high) << 32 | u64::from(low as u32);
        // Two words hash far faster than an `Op` does.
        let (kind, payload) = match op {
            Op::Int(value) => (0, value as u64),
            Op::Float(bits) => (1, bits),
            Op::Slot(slot, offset) => (2, pair(slot.as_u32(), offset)),
            Op::Address(Sym::Global(id), offset) => (3, pair(id.as_u32(), offset)),
            Op::Address(Sym::Runtime(name), offset) => (4, pair(name.index() as u32, offset)),
            Op::Address(Sym::Label(number), offset) => (5, pair(number, offset)),
            Op::Undef => (6, 0),
            _ => unreachable!("{op:?} belongs in a block"),
        };
        let key = (payload, pair(kind, ty as i32));
        if let Some(&value) = self.floating.get(&key) {
            return value;
        }
        let value = self.create(op, ty, &[], Block::ENTRY);
        self.floating.insert(key, value);
        value
    }

    /// The low bits of `value`, as an integer constant.
    #[inline(never)]
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        let value = ty.wrap(value);
        if !ty.is_int() || !(0..=64).contains(&value) {
            return self.floating(Op::Int(value), ty);
        }
        let (row, column) = (usize::from(ty == Ty::I64), value as usize);
        let constant =
            self.small[row][column].expand().unwrap_or_else(|| self.create(Op::Int(value), ty, &[], Block::ENTRY));
        self.small[row][column] = constant.into();
        constant
    }

    #[inline(never)]
    pub fn float(&mut self, ty: Ty, bits: u64) -> Value {
        self.floating(Op::Float(bits), ty)
    }

    #[inline(never)]
    pub fn undef(&mut self, ty: Ty) -> Value {
        self.floating(Op::Undef, ty)
    }

    #[inline(never)]
    pub fn address(&mut self, sym: Sym, offset: i32) -> Value {
        self.floating(Op::Address(sym, offset), self.word)
    }

    #[inline(never)]
    pub fn slot_address(&mut self, slot: Slot, offset: i32) -> Value {
        self.floating(Op::Slot(slot, offset), self.word)
    }

    /// An operation whose result has the type of `left`.
    #[inline]
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.op(op, self.ty(left), &[left, right])
    }

    /// An integer operation with a constant on the right.
    pub fn binary_int(&mut self, op: Op, left: Value, right: i64) -> Value {
        let is_shift = matches!(op, Op::Shl | Op::LShr | Op::AShr | Op::RotateRight);
        let right = self.int(if is_shift { Ty::I32 } else { self.ty(left) }, right);
        self.binary(op, left, right)
    }

    /// An operation whose result has the type of `value`.
    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.op(op, self.ty(value), &[value])
    }

    pub fn neg(&mut self, value: Value) -> Value {
        let zero = self.int(self.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    pub fn cmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::Cmp(predicate), Ty::I32, &[left, right])
    }

    pub fn cmp_int(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Value {
        let right = self.int(self.ty(left), right);
        self.cmp(predicate, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// `value` with all but its low `bits` cleared.
    pub fn zero_extend(&mut self, value: Value, bits: u32) -> Value {
        let mask = u64::MAX.unbounded_shr(64 - bits.min(64));
        if self.func[value].known.ones & !mask == 0 { value } else { self.binary_int(Op::And, value, mask as i64) }
    }

    /// `value` with the sign of its low `bits` copied through the register.
    pub fn sign_extend(&mut self, value: Value, bits: u32) -> Value {
        let spare = self.ty(value).bits().saturating_sub(bits);
        if u32::from(self.func[value].known.sign_bits) > spare {
            value
        } else if matches!(bits, 8 | 16 | 32) {
            self.unary(Op::SignExtend(bits as u8), value)
        } else if bits == 1 && self.func[value].known.ones == 1 {
            self.neg(value)
        } else {
            let high = self.binary_int(Op::Shl, value, spare.into());
            self.binary_int(Op::AShr, high, spare.into())
        }
    }

    /// An integer as `ty`: itself, widened or narrowed.
    pub fn resize(&mut self, value: Value, ty: Ty, signed: bool) -> Value {
        match (self.ty(value), ty) {
            (Ty::I32, Ty::I64) => self.op(Op::Widen { signed }, ty, &[value]),
            (Ty::I64, Ty::I32) => self.op(Op::Narrow, ty, &[value]),
            _ => value,
        }
    }

    /// Records that a parameter, a result or a load is the extension of its low `bits`, as its producer promises.
    pub fn assume_extended(&mut self, value: Value, bits: u32, signed: bool) {
        let node = &mut self.func[value];
        node.known = node.known.meet(Known::extended(node.ty, bits, signed));
    }

    #[inline]
    pub fn load(&mut self, ty: Ty, mut mem: Mem, address: Value) -> Value {
        let base = self.split_address(address, &mut mem);
        let bits = 8 * u32::from(mem.bytes);
        let known =
            if ty.is_int() && bits < ty.bits() { Known::extended(ty, bits, mem.signed) } else { Known::any(ty) };
        let value = self.create_known(Op::Load(mem), ty, known, &[base], self.block);
        self.place(value)
    }

    pub fn store(&mut self, mut mem: Mem, value: Value, address: Value) {
        let base = self.split_address(address, &mut mem);
        let value = if self.ty(value).is_int() { self.low_bits(value, 8 * u32::from(mem.bytes)) } else { value };
        let store = self.create_known(Op::Store(mem), Ty::None, Known::any(Ty::None), &[value, base], self.block);
        self.place(store);
    }

    /// Ends the current block.
    pub fn terminate(&mut self, op: Op, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        let terminator = self.create_known(op, Ty::None, Known::any(Ty::None), args, self.block);
        self.place(terminator);
        let own = &mut self.func.blocks[self.block].edges;
        own.clear();
        edges.into_iter().for_each(|edge| own.push(edge));
    }

    pub fn jump(&mut self, edge: Edge) {
        self.terminate(Op::Jump, &[], [edge]);
    }

    pub fn branch(&mut self, condition: Value, if_true: Edge, if_false: Edge) {
        if let Some(constant) = self.func.as_int(condition) {
            self.jump(if constant != 0 { if_true } else { if_false });
        } else if let Some((opposite, 1)) = self.func.as_binary_int(condition, Op::Xor) {
            self.terminate(Op::Branch, &[opposite], [if_false, if_true]);
        } else {
            self.terminate(Op::Branch, &[condition], [if_true, if_false]);
        }
    }
}
