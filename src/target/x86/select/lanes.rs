//! Making vectors out of scalars and of halves, and taking them apart.

use super::vector::{interleave, lane_size};
use super::*;
use crate::codegen::mir::Kind;
use crate::target::x86::families::LANES;
use crate::target::x86::features::Level;

impl Select<'_, '_> {
    /// An `xmm` register whose lowest lane is the scalar `value`. After an integer, the rest are zero.
    pub(super) fn in_low_lane(&mut self, value: Value) -> VReg {
        let ty = self.ty(value);
        if !ty.is_int() {
            return self.register(value);
        }
        let result = self.cx.temp(Ty::I32x4);
        if let Some(address) = self.memory_operand(value, Size::of(ty)) {
            self.define(Opcode::Movx, LANES[ty.bytes().ilog2() as usize], result, Input::Memory(address));
        } else {
            let scalar = self.register(value);
            self.cross(result, scalar, ty.bytes());
        }
        result
    }

    /// A vector whose lanes are all ones, shifted as [`Instruction::Ones`] says.
    pub(super) fn ones(&mut self, lane: Size, shift: i8, is_wide: bool) -> VReg {
        let ty = Ty::I32x4.with_width(is_wide);
        self.cx.constant(Instruction::Ones(lane, shift, self.vex_for(ty)), ty, 1 + u8::from(shift != 0))
    }

    fn is_defined(&self, lane: Value) -> bool {
        !self.func[lane].op.is(Op::Undef)
    }

    pub(super) fn build(&mut self, node: Value) {
        let (lanes, ty) = (self.func.args(node), self.ty(node));
        let vector = match self.func.vector_bytes(node) {
            Some(_) if self.func.is_filled_with(node, 0) => {
                self.cx.constant(Instruction::Zeros, Ty::I32x4.with_width(ty.is_wide()), 1)
            }
            Some(_) if self.func.is_filled_with(node, 0xff) => self.ones(Size::Dword, 0, ty.is_wide()),
            Some(_) => self.number(node),
            None => {
                let mut defined = lanes.iter().copied().filter(|&lane| self.is_defined(lane));
                let first = defined.next().expect("some lane is not constant");
                let is_splat = defined.clone().next().is_some() && defined.all(|lane| lane == first);
                let built = if is_splat { self.broadcast(first, ty) } else { self.assemble(lanes, ty) };
                if self.cx.type_of(built).bytes() != ty.bytes() {
                    return self.copy(node, built);
                }
                built
            }
        };
        self.cx.alias(node, vector);
    }

    /// Unlike an alias, this can join values of two sizes, whose spill slots differ.
    fn copy(&mut self, node: Value, source: VReg) {
        self.cx.emit_kind(Kind::Move { narrow: false }, &[Operand::new(Role::DefNear(1), node), Operand::read(source)]);
    }

    fn broadcast(&mut self, scalar: Value, ty: Ty) -> VReg {
        let (bytes, has_avx2) = (ty.lane_bytes(), self.has_level(Level::Avx2));
        let as_float = (bytes == 4 || bytes == 8 && ty.is_wide()) && (ty.has_float_lanes() || !has_avx2);
        let row = match as_float {
            true => (Opcode::Broadcast, if bytes == 4 { Size::Single } else { Size::Double }),
            false => (Opcode::Pbroadcast, LANES[bytes.ilog2() as usize]),
        };
        if (has_avx2 || as_float && self.has_level(Level::Avx))
            && let Some(address) = self.memory_operand(scalar, Size::of_bytes(bytes as u8))
        {
            return self.simd_temp(row, ty, &[Source::Memory(address)]);
        }
        let mut vector = Source::Register(self.in_low_lane(scalar));
        if has_avx2 {
            return self.simd_temp(row, ty, &[vector]);
        }
        for bytes in [1, 2].into_iter().filter(|&doubled| doubled >= bytes) {
            vector = Source::Register(self.simd_temp(interleave(bytes, false), Ty::I32x4, &[vector, vector]));
        }
        let whole = self.shuffled(vector, if bytes == 8 { 0b01_00_01_00 } else { 0 });
        if ty.is_wide() { self.joined(ty, whole, Source::Register(whole)) } else { whole }
    }

    /// A register that starts with `lanes`, which are those of `ty`.
    fn assemble(&mut self, lanes: &[Value], ty: Ty) -> VReg {
        if ty.is_wide() {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            let [low, high] = [low, high]
                .map(|half| half.iter().any(|&lane| self.is_defined(lane)).then(|| self.assemble(half, ty.narrow())));
            let Some(high) = high else { return low.expect("some lane is defined") };
            return self.joined(ty, low.unwrap_or(high), Source::Register(high));
        }
        if let Some(vector) = self.float_then_zeros(lanes) {
            return vector;
        }
        let inserts = ty == Ty::I16x8 || !ty.has_float_lanes() && self.has_level(Level::Sse41);
        let is_clean = self.func[lanes[0]].known.active_bits() <= 8 * ty.lane_bytes();
        let needs_code =
            |this: &Self, lane: Value| this.is_defined(lane) && !(is_clean && this.func.as_int(lane) == Some(0));
        if !inserts && (ty.has_float_lanes() || lanes[1..].iter().any(|&lane| needs_code(self, lane))) {
            return self.gather(lanes, ty.lane_bytes()).expect("some lane is defined");
        }
        let mut vector = self.in_low_lane(lanes[0]);
        for (index, &lane) in (1..).zip(&lanes[1..]) {
            if needs_code(self, lane) {
                let sources = [Source::Register(vector), lane.into(), Source::Immediate(index)];
                vector = self.simd_temp((Opcode::Pinsr, lane_size(ty)), ty, &sources);
            }
        }
        vector
    }

    /// A register with one float and then zeros, if that is what `lanes` are.
    fn float_then_zeros(&mut self, lanes: &[Value]) -> Option<VReg> {
        lanes[1..].iter().all(|&lane| self.func[lane].op == Op::Float(0)).then_some(())?;
        let size = self.size(lanes[0]);
        if let Some(address) = self.memory_operand(lanes[0], size) {
            return Some(self.simd_temp((Opcode::Movs, size), Ty::F32x4, &[Source::Memory(address)]));
        }
        let [zeros, scalar] =
            [self.cx.constant(Instruction::Zeros, Ty::I32x4, 1), self.register(lanes[0])].map(Source::Register);
        Some(match self.vex {
            Vex::None => self.simd_temp((Opcode::Movs, size), Ty::F32x4, &[zeros, scalar]),
            _ => {
                let first = Source::Immediate(if size == Size::Single { 0b01 } else { 0b11 });
                self.simd_temp((Opcode::Blend, Size::Singles), Ty::F32x4, &[zeros, scalar, first])
            }
        })
    }

    /// A register that starts with `lanes`, of `bytes` each, unless all are undefined.
    fn gather(&mut self, lanes: &[Value], bytes: u32) -> Option<VReg> {
        if let &[lane] = lanes {
            return self.is_defined(lane).then(|| self.in_low_lane(lane));
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let (row, low) = (interleave(bytes * low.len() as u32, false), self.gather(low, bytes));
        let Some(high) = self.gather(high, bytes) else { return low };
        Some(self.simd_temp(row, Ty::I32x4, &[low.unwrap_or(high), high].map(Source::Register)))
    }

    fn shuffled(&mut self, vector: Source, order: u8) -> VReg {
        self.simd_temp((Opcode::Pshufd, Size::Bare), Ty::I32x4, &[vector, Source::Immediate(order.into())])
    }

    /// The row for floats or the one for integers, which only AVX2 has.
    fn for_halves(&self, ty: Ty, floats: Opcode, ints: Opcode) -> (Opcode, Size) {
        (if ty.has_float_lanes() || !self.has_level(Level::Avx2) { floats } else { ints }, Size::Bare)
    }

    /// A wide register with the first 128 bits of `low`, and then those of `high`.
    fn joined(&mut self, ty: Ty, low: VReg, high: Source) -> VReg {
        let row = self.for_halves(ty, Opcode::Insertf128, Opcode::Inserti128);
        self.simd_temp(row, ty, &[Source::Register(low), high, Source::Immediate(1)])
    }

    pub(super) fn half(&mut self, node: Value, high: bool) {
        let whole = self.register(self.func.arg(node, 0));
        if !high {
            return self.copy(node, whole);
        }
        let row = self.for_halves(self.ty(node), Opcode::Extractf128, Opcode::Extracti128);
        self.simd(row, node.into(), &[Source::Register(whole), Source::Immediate(1)]);
    }

    pub(super) fn join(&mut self, node: Value) {
        let ((low, high), ty) = (self.pair(node), self.ty(node));
        if !self.is_defined(high) {
            let low = self.register(low);
            return self.copy(node, low);
        }
        // A narrow register is the low half of a wide one.
        let [(first, is_first_high), (second, is_second_high)] =
            [low, high].map(|half| self.func.as_half(half).unwrap_or((half, false)));
        let first = self.register(first);
        let whole = match (is_first_high, is_second_high) {
            (false, false) => self.joined(ty, first, second.into()),
            (false, true) => {
                let sources = [Source::Register(first), second.into(), Source::Immediate(0xf0)];
                self.simd_temp((Opcode::Blend, Size::Singles), ty, &sources)
            }
            _ => {
                let choice = Source::Immediate(if is_second_high { 0x31 } else { 0x21 });
                let row = self.for_halves(ty, Opcode::Perm2f128, Opcode::Perm2i128);
                self.simd_temp(row, ty, &[Source::Register(first), second.into(), choice])
            }
        };
        self.cx.alias(node, whole);
    }

    /// A register that starts with the 32-bit lane `first` of `value`, and the one after it.
    fn starting_at(&mut self, value: Value, first: u8) -> VReg {
        let vector = self.register(value);
        if first == 0 { vector } else { self.shuffled(Source::Register(vector), first | ((first + 1) % 4) << 2) }
    }

    pub(super) fn extract_dword(&mut self, result: VReg, value: Value, lane: u8) {
        let source = self.starting_at(value, lane);
        self.cross(result, source, 4);
    }

    pub(super) fn extract(&mut self, node: Value, lane: u8) {
        let (vector, ty) = (self.func.arg(node, 0), self.ty(node));
        let (size, has_extracts) = (lane_size(self.ty(vector)), self.has_level(Level::Sse41));
        let at = |lane: u8| [vector.into(), Source::Immediate(lane.into())];
        match size {
            Size::Byte if !has_extracts => {
                let word = self.simd_temp((Opcode::Pextr, Size::Word), Ty::I32, &at(lane / 2));
                let (opcode, operand) = if lane.is_multiple_of(2) { (Opcode::And, 0xff) } else { (Opcode::Shr, 8) };
                self.update(opcode, Size::Long, node.into(), word, Input::Immediate(operand));
            }
            Size::Byte | Size::Word => self.simd((Opcode::Pextr, size), node.into(), &at(lane)),
            Size::Dword | Size::Quad if has_extracts && lane > 0 => {
                self.simd((Opcode::Pextr, size), node.into(), &at(lane))
            }
            _ => {
                let source = self.starting_at(vector, lane * ty.bytes() as u8 / 4);
                if ty.is_int() { self.cross(node.into(), source, ty.bytes()) } else { self.copy(node, source) }
            }
        }
    }
}
