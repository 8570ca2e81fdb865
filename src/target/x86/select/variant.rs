//! Emits any row that has variants. The row says which operand may be in memory, and whether the destination is a source.

use super::*;
use crate::analysis::Loops;
use crate::codegen::lir::VectorOp;
use crate::target::x86::variant::{self, Class, Field, Variant};

/// What an instruction reads.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Value(Value),
    /// Never read from memory.
    Register(VReg),
    Immediate(i32),
    Memory(Address),
}

impl From<Value> for Source {
    fn from(value: Value) -> Source {
        Source::Value(value)
    }
}

/// An opcode with its suffix.
pub(super) type Row = (Opcode, Size);

impl Select<'_, '_> {
    /// Runs `emit` with vector instructions encoded as `vex` says.
    pub(super) fn encoded(&mut self, vex: Vex, emit: impl FnOnce(&mut Self)) {
        let usual = std::mem::replace(&mut self.vex, vex);
        emit(self);
        self.vex = usual;
    }

    /// `result = row(sources)`, with the sources in Intel's order. It is as wide as the widest of them.
    pub(super) fn simd(&mut self, row: Row, result: VReg, sources: &[Source]) {
        self.emit_variant(row, Some(Operand::new(Role::Tied(1), result)), sources, &[]);
    }

    /// Like [`Select::simd`], into a new register.
    pub(super) fn simd_temp(&mut self, row: Row, ty: Ty, sources: &[Source]) -> VReg {
        let result = self.cx.temp(ty);
        self.simd(row, result, sources);
        result
    }

    /// Like [`Select::simd`], for a `node` whose two arguments may trade places.
    pub(super) fn simd_commutative(&mut self, row: Row, node: Value) {
        let ((left, right), bytes) = (self.pair(node), self.ty(node).bytes() as u8);
        let stays = |value: Value| self.memory_holding(value, bytes).is_some();
        let sources = if stays(left) && !stays(right) { [right, left] } else { [left, right] };
        self.emit_variant(row, Some(Operand::new(Role::TiedEither(1), node)), &sources.map(Source::Value), &[]);
    }

    /// The role of `result` applies if the destination is a source. `implicit` are registers that the text leaves out.
    pub(super) fn emit_variant(&mut self, row: Row, result: Option<Operand>, sources: &[Source], implicit: &[Operand]) {
        let all: SmallVec<[Source; 5]> =
            result.map(|result| Source::Register(result.vreg)).into_iter().chain(sources.iter().copied()).collect();
        let (variant, vex) = self.choose_variant(row, &all);
        let (mut leading, mut inputs) = (SmallVec::<[Operand; 4]>::new(), SmallVec::<[Input; 4]>::new());
        if let Some(result) = result {
            inputs.push(Input::Leading(0, variant.operands[0].class.size(vex)));
            if variant.operands.iter().take(2).any(|operand| variant.hides(operand, vex)) {
                leading.extend([result, Operand::read(self.in_register(sources[0]))]);
            } else {
                leading.push(Operand { role: Role::Def, ..result });
            }
        }
        for (operand, &source) in variant.operands.iter().zip(&all).skip(leading.len()) {
            inputs.push(self.input_for(operand, vex, source));
        }
        inputs.reverse();
        if let (Some(result), Input::Memory(_)) = (leading.get_mut(0), inputs[0])
            && result.role == Role::TiedEither(1)
        {
            result.role = Role::Tied(1);
        }
        leading.extend_from_slice(implicit);
        self.encoded(vex, |this| this.plain(row.0, row.1, &leading, &inputs));
    }

    fn type_in(&self, source: Source) -> Ty {
        match source {
            Source::Value(value) => self.ty(value),
            Source::Register(vreg) => self.cx.type_of(vreg),
            Source::Immediate(_) | Source::Memory(_) => Ty::None,
        }
    }

    fn choose_variant(&self, (opcode, size): Row, all: &[Source]) -> (&'static Variant, Vex) {
        let suits = |(operand, &source): (&variant::Operand, &Source)| match (source, operand.class) {
            (Source::Immediate(_), _) => operand.field == Field::Immediate,
            (Source::Memory(_), _) => operand.bytes[0] != 0,
            (_, Class::None) => false,
            _ if operand.field == Field::Tied => true,
            // A count is read from the low end of a register of either size.
            (_, Class::Int(own)) => {
                let ty = self.type_in(source);
                ty.is_int() && (operand.field == Field::Vvvv || (own == Size::Quad) == (ty == Ty::I64))
            }
            _ => !self.type_in(source).is_int(),
        };
        let widest = if all.iter().any(|&source| self.type_in(source).is_wide()) { Vex::Ymm } else { self.vex };
        let found = [widest, Vex::None].into_iter().find_map(|vex| {
            let fits = |variant: &&Variant| {
                let operands = variant.operands;
                variant.size == size
                    && variant.has(vex)
                    && operands.len() == all.len()
                    && operands.iter().zip(all).all(suits)
            };
            Some((opcode.row().variants.iter().find(fits)?, vex))
        });
        found.unwrap_or_else(|| unreachable!("{opcode:?} is selected with the operands of its row"))
    }

    fn in_register(&mut self, source: Source) -> VReg {
        match source {
            // The low half of a wide register is a narrow one.
            Source::Value(value) if let Some((whole, false)) = self.func.as_half(value) => self.register(whole),
            Source::Value(value) => self.register(value),
            Source::Register(vreg) => vreg,
            Source::Immediate(_) | Source::Memory(_) => unreachable!("only a value can be in a register"),
        }
    }

    fn input_for(&mut self, operand: &variant::Operand, vex: Vex, source: Source) -> Input {
        let (bytes, size) = (operand.bytes(vex), operand.class.size(vex));
        // Without VEX a whole vector in memory must be aligned, and a spill slot is only as aligned as the stack.
        let is_aligned = |align: u64| bytes < 16 || vex != Vex::None || align >= 16;
        let held = match source {
            Source::Immediate(value) => return Input::Immediate(value),
            Source::Memory(address) => return Input::Memory(address),
            Source::Value(value) if bytes != 0 => self.memory_holding(value, bytes),
            _ => None,
        };
        match held.map(|held| (held, self.func[held].op)) {
            Some((load, Op::Load(mem))) if is_aligned(mem.align.bytes()) => {
                Input::Memory(self.address(self.func.arg(load, 0), mem.offset))
            }
            Some((constant, Op::Float(_) | Op::Vector(_))) => {
                Input::Memory(self.local(Anchor::Number(constant), false))
            }
            _ => {
                let vreg = self.in_register(source);
                if operand.field == Field::Xmm0 {
                    return Input::Register(Operand::read(vreg).within(xmm(0)), size);
                }
                let fills =
                    matches!(source, Source::Value(_)) && (1..=self.cx.type_of(vreg).bytes()).contains(&bytes.into());
                let role = if fills && is_aligned(self.x86.stack_align.bytes()) { Role::UseOrSlot } else { Role::Use };
                self.input(role, vreg, size)
            }
        }
    }

    /// The load or the constant from whose memory this instruction can read the first `bytes` of `value`.
    pub(super) fn memory_holding(&self, value: Value, bytes: u8) -> Option<Value> {
        let (func, ty) = (self.func, self.ty(value));
        let inner = func.uncast(value);
        match func[inner].op {
            _ if ty.bytes() < bytes.into() => None,
            Op::Float(bits) => (bits != 0).then_some(value),
            // In a loop, a constant is better kept in a register.
            Op::Vector(VectorOp::Build) if func.vector_bytes(inner).is_some() => {
                let is_trivial = func.is_filled_with(inner, 0) || func.is_filled_with(inner, 0xff);
                (!is_trivial && self.cx.flow.loop_of(self.cx.block) == Loops::ROOT).then_some(inner)
            }
            _ if inner != value && self.cx.use_count(value) != 1 => None,
            Op::Vector(VectorOp::Build)
                if self.cx.use_count(inner) == 1 && func[inner].ty.lane_bytes() >= bytes.into() =>
            {
                self.memory_holding(func.arg(inner, 0), bytes)
            }
            _ => self.foldable_load(inner).filter(|mem| mem.bytes >= bytes).map(|_| inner),
        }
    }
}
