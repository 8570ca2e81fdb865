//! Makes instructions ahead of one that lends them its place in the source.

use smallvec::SmallVec;

use super::Editor;
use crate::ir::*;

/// Inserts instructions, in order, before one instruction. Integer operations on constants give constants.
pub struct Emitter<'e, 'f> {
    pub editor: &'e mut Editor<'f>,
    anchor: Inst,
    /// What lends them its place, which is the anchor unless [`Emitter::located_at`] names another.
    model: Inst,
    /// Whether they go ahead of the debug records there, which may come to describe them.
    is_ahead: bool,
}

impl<'f> Editor<'f> {
    pub fn before(&mut self, anchor: Inst) -> Emitter<'_, 'f> {
        Emitter { editor: self, anchor, model: anchor, is_ahead: false }
    }

    /// Emits just ahead of the terminator of `block`.
    pub fn at_end(&mut self, block: Block) -> Emitter<'_, 'f> {
        self.before(self.terminator(block))
    }

    /// Emits past the phis of `block` and any `landingpad`. The block has no other kind of pad.
    pub fn at_start(&mut self, block: Block) -> Emitter<'_, 'f> {
        let leader = self.leader(block);
        let anchor =
            if self[leader].op.is_pad() { self.next(leader).expect("a pad ends no such block") } else { leader };
        Emitter { editor: self, anchor, model: anchor, is_ahead: true }
    }

    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.pool().int(ty, value).into()
    }

    /// A phi at the start of `block`, with the place and the name of `model`.
    pub fn add_phi(&mut self, block: Block, model: Inst, ty: Type, operands: &[Value]) -> Inst {
        let phi = self.create(Op::Phi, ty, operands, self[model].span);
        self.set_name(phi, self[model].name);
        self.insert(phi, Position::Start(block));
        phi
    }

    /// The integer type in which offsets from a `pointer` are computed.
    pub fn index_type(&self, pointer: Type) -> Type {
        Type::int(self.module.types.layout().pointer(pointer.address_space().unwrap_or(0)).index_bits)
    }
}

impl Emitter<'_, '_> {
    /// Gives what follows the place in the source of `model`.
    pub fn located_at(&mut self, model: Inst) -> &mut Self {
        self.model = model;
        self
    }

    pub fn instruction(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.editor.create_for(self.model, op, ty, operands);
        self.editor.set_flags(inst, flags);
        let position = match (self.editor.previous(self.anchor), self.editor.block_of(self.anchor)) {
            (Some(previous), _) if self.is_ahead => Position::After(previous),
            (None, Some(block)) if self.is_ahead => Position::Start(block),
            _ => Position::Before(self.anchor),
        };
        self.editor.insert(inst, position);
        inst
    }

    pub fn op(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let types = &self.editor.module.types;
        let is_int = |operand: &&Value| self.editor.as_int(**operand).is_some();
        let constants: SmallVec<[Const; 3]> =
            operands.iter().filter(is_int).filter_map(|operand| operand.as_const()).collect();
        let is_known = constants.len() == operands.len() && ty.is_int();
        match is_known.then(|| self.editor.pool().evaluate(types, op, flags, ty, &constants)).flatten() {
            Some(constant) => constant.into(),
            None => self.instruction(op, flags, ty, operands).into(),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.op(Op::Binary(op), Flags::empty(), self.editor.type_of(left), &[left, right])
    }

    /// `left op right`, or just `left` where that changes nothing.
    pub fn binary_int(&mut self, op: BinaryOp, left: Value, right: i128) -> Value {
        let neutral = match op {
            BinaryOp::Mul | BinaryOp::UDiv | BinaryOp::SDiv => 1,
            BinaryOp::And => -1,
            _ => 0,
        };
        let constant = self.editor.int(self.editor.type_of(left), right);
        if right == neutral { left } else { self.binary(op, left, constant) }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::ICmp(predicate), Flags::empty(), Type::I1, &[left, right])
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.op(Op::Select, Flags::empty(), self.editor.type_of(yes), &[condition, yes, no])
    }

    /// A cast, or `source` itself if it has the type already.
    pub fn cast(&mut self, op: CastOp, source: Value, to: Type) -> Value {
        if self.editor.type_of(source) == to { source } else { self.op(Op::Cast(op), Flags::empty(), to, &[source]) }
    }

    /// The integer `source`, truncated to `to` or extended to it by `ext`.
    pub fn resize(&mut self, ext: CastOp, source: Value, to: Type) -> Value {
        self.cast(if to.int_bits() < self.editor.type_of(source).int_bits() { CastOp::Trunc } else { ext }, source, to)
    }

    /// The bits of a scalar, as an integer.
    pub fn as_integer(&mut self, value: Value) -> Value {
        let bits = self.editor.module.types.layout().scalar_bits(self.editor.type_of(value));
        self.convert(value, Type::int(bits))
    }

    /// `value` as a scalar or a vector of type `to`. Integers may differ in width; anything else keeps its size.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let op = match (self.editor.type_of(value).kind(), to.kind()) {
            (from, to) if from == to => return value,
            (TypeKind::Int(_), TypeKind::Int(_)) => return self.resize(CastOp::ZExt, value, to),
            (TypeKind::Int(_), TypeKind::Ptr(_)) => CastOp::IntToPtr,
            (TypeKind::Ptr(_), TypeKind::Int(_)) => CastOp::PtrToInt,
            (TypeKind::Ptr(_), _) | (_, TypeKind::Ptr(_)) => {
                let pointer = if to.is_ptr() { to } else { self.editor.type_of(value) };
                let bits = self.convert(value, Type::int(self.editor.module.types.layout().scalar_bits(pointer)));
                return self.convert(bits, to);
            }
            _ => CastOp::BitCast,
        };
        self.cast(op, value, to)
    }

    /// The address that is `bytes` past `pointer`.
    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        let ty = self.editor.type_of(pointer);
        let index = self.editor.int(self.editor.index_type(ty), bytes.into());
        if bytes == 0 {
            pointer
        } else {
            self.op(Op::GetElementPtr { source: Type::I8 }, Flags::empty(), ty, &[pointer, index])
        }
    }

    /// A plain load; with no `align`, from an address that has the alignment of `ty`.
    pub fn load(&mut self, ty: Type, pointer: Value, align: Option<Align>) -> Inst {
        self.instruction(Op::Load(Access { align, ..Access::default() }), Flags::empty(), ty, &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: Option<Align>) -> Inst {
        self.instruction(
            Op::Store(Access { align, ..Access::default() }),
            Flags::empty(),
            Type::VOID,
            &[value, pointer],
        )
    }

    /// A slot for one `element`, aligned to at least `align` and as any target wants it.
    pub fn alloca(&mut self, element: Type, align: Align) -> Inst {
        let types = &self.editor.module.types;
        let op = Op::Alloca { element, align: Some(types.most(|sizes| sizes.align(element)).max(align)) };
        self.instruction(op, Flags::empty(), Type::ptr(types.layout().alloca_space), &[])
    }

    /// Calls an intrinsic whose name ends in the types `suffixes`.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, suffixes: &[Type], result: Type, args: &[Value]) -> Inst {
        let module = self.editor.module;
        let suffix: String = suffixes.iter().map(|&ty| type_suffix(ty)).collect();
        let params: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.editor.type_of(arg)).collect();
        let ty = module.types.function(result, &params, false);
        let callee = module.declare_function(&format!("llvm.{}{suffix}", intrinsic.name()), ty);
        let callee = self.editor.pool().intern(Type::PTR, Constant::Global(callee)).into();
        let operands: SmallVec<[Value; 5]> = [callee].iter().chain(args).copied().collect();
        let site = self.editor.plain_call_site(ty, args.len());
        self.instruction(Op::Call(site), Flags::empty(), result, &operands)
    }

    /// A `memcpy`, `memmove` or `memset` of `len` bytes. Its first two operands come with their alignments.
    pub fn block_operation(&mut self, intrinsic: Intrinsic, ends: [(Value, Option<Align>); 2], len: Value) -> Inst {
        let args = [ends[0].0, ends[1].0, len, self.editor.int(Type::I1, 0)];
        let [to, from, size, _] = args.map(|arg| self.editor.type_of(arg));
        let suffixes: &[Type] = if from.is_ptr() { &[to, from, size] } else { &[to, size] };
        let call = self.intrinsic(intrinsic, suffixes, Type::VOID, &args);
        for (slot, (_, align)) in self.editor.site(call).arg_attrs.range().zip(ends) {
            let align = align.map(|align| Attribute::Int(AttrKind::Align, align.bytes()));
            self.editor.function.arg_attrs[slot] = self.editor.module.attr_sets.intern(align.as_slice());
        }
        call
    }

    /// Marks the start or the end of the life of `slot`, as the module's other markers do: with a size until LLVM 22.
    pub fn lifetime(&mut self, marker: Intrinsic, slot: Value) {
        let (module, ty) = (self.editor.module, self.editor.type_of(slot));
        let takes_size = |name: &str| {
            let declared = module.find_named(format!("llvm.lifetime.{name}{}", type_suffix(ty)).as_bytes());
            declared.and_then(|id| module.global(id).signature()).map(|signature| signature.param_attrs.len() == 2)
        };
        let own = if marker == Intrinsic::LifetimeStart { "start" } else { "end" };
        let size = takes_size(own)
            .unwrap_or(module.predates(Release::LIFETIME_WITHOUT_SIZE))
            .then(|| self.editor.int(Type::I64, -1));
        let args: SmallVec<[Value; 2]> = size.into_iter().chain([slot]).collect();
        self.intrinsic(marker, &[ty], Type::VOID, &args);
    }
}
