//! 128-bit vectors in SSE2 registers.

use super::*;
use crate::codegen::lir::VectorOp;
use crate::codegen::mir::Kind;

/// The suffix of an instruction on the lanes of `ty`.
fn lane_size(ty: Ty) -> Size {
    match ty {
        Ty::I8x16 => Size::Byte,
        Ty::I16x8 => Size::Word,
        Ty::I32x4 => Size::Dword,
        Ty::I64x2 => Size::Quad,
        _ => Size::of(ty),
    }
}

fn interleave(lane_bytes: u32, high: bool) -> Opcode {
    use Opcode::*;
    let opcodes = if high {
        [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq]
    } else {
        [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]
    };
    opcodes[lane_bytes.ilog2() as usize]
}

impl Select<'_, '_> {
    pub(super) fn vector(&mut self, node: Value, op: VectorOp) {
        use {Opcode::*, VectorOp as V};
        let (ty, first) = (self.ty(node), self.func.arg(node, 0));
        let (lanes, bare) = (lane_size(ty), Size::Bare);
        let either = |condition: bool, this: Opcode, that: Opcode| if condition { this } else { that };
        let ordered = |unsigned: Opcode, signed: Opcode, float: Opcode| match ty {
            Ty::I8x16 => unsigned,
            Ty::I16x8 => signed,
            _ => float,
        };
        match op {
            V::Build => self.build(node),
            V::Extract(lane) => self.extract(node, lane),
            V::Insert(lane) => {
                let vector = self.register(first);
                self.insert_word(node.into(), vector, self.func.arg(node, 1), lane);
            }
            V::Signs => {
                let opcode = match self.ty(first) {
                    Ty::I8x16 => Pmovmskb,
                    Ty::I64x2 | Ty::F64x2 => Movmskpd,
                    _ => Movmskps,
                };
                let inputs = [self.read(first, bare), Input::Leading(0, Size::Long)];
                self.plain(opcode, bare, &[Operand::write(node)], &inputs);
            }
            V::Add => self.commutative_sized(Padd, lanes, node),
            V::Sub => self.lanewise(Psub, lanes, node),
            V::AddSaturating { signed } => self.commutative_sized(either(signed, Padds, Paddus), lanes, node),
            V::SubSaturating { signed } => self.lanewise(either(signed, Psubs, Psubus), lanes, node),
            V::Mul => self.commutative_sized(Pmull, lanes, node),
            V::MulHalves => self.commutative_sized(Pmuludq, bare, node),
            V::And => self.commutative_sized(Pand, bare, node),
            V::Or => self.commutative_sized(Por, bare, node),
            V::Xor => self.commutative_sized(Pxor, bare, node),
            V::AndNot => self.lanewise(Pandn, bare, node),
            V::Min => self.lanewise(ordered(Pminu, Pmins, Min), lanes, node),
            V::Max => self.lanewise(ordered(Pmaxu, Pmaxs, Max), lanes, node),
            V::Equal => self.commutative_sized(Pcmpeq, lanes, node),
            V::Greater => self.lanewise(Pcmpgt, lanes, node),
            V::FCmp(predicate) => self.compare_to_mask(node.into(), predicate, self.pair(node), lanes),
            V::Shl => self.shift_lanes(Psll, node),
            V::LShr => self.shift_lanes(Psrl, node),
            V::AShr => self.shift_lanes(Psra, node),
            V::ShiftBytes(count) => {
                self.combine(either(count > 0, Pslldq, Psrldq), bare, node, &[Input::Immediate(count.abs().into())]);
            }
            V::Interleave { high } => self.lanewise(interleave(ty.lane_bytes(), high), bare, node),
            V::Pack { signed } => {
                self.lanewise(either(ty == Ty::I16x8, Packssdw, either(signed, Packsswb, Packuswb)), bare, node)
            }
            V::Shuffle(order) => self.shuffle(Pshufd, node.into(), first, order),
            V::ShuffleHalf { high, order } => self.shuffle(either(high, Pshufhw, Pshuflw), node.into(), first, order),
            V::ShuffleTwo(order) => {
                let inputs = [Input::Immediate(order.into()), self.source(self.func.arg(node, 1), bare)];
                self.combine(Shuf, Size::Singles, node, &inputs);
            }
            V::IntToFloat => self.convert_lanes(either(ty == Ty::F64x2, Cvtdq2pd, Cvtdq2ps), node),
            V::FloatToInt => self.convert_lanes(either(self.ty(first) == Ty::F64x2, Cvttpd2dq, Cvttps2dq), node),
            V::FConvert => self.convert_lanes(either(ty == Ty::F64x2, Cvtps2pd, Cvtpd2ps), node),
        }
    }

    /// An instruction that overwrites the first argument of `node`, after one or two other `inputs`.
    fn combine(&mut self, opcode: Opcode, size: Size, node: Value, inputs: &[Input]) {
        let tied = [Operand::new(Role::Tied(1), node), Operand::read(self.register(self.func.arg(node, 0)))];
        let mut all = [Input::Leading(0, size); 3];
        all[..inputs.len()].copy_from_slice(inputs);
        self.plain(opcode, size, &tied, &all[..=inputs.len()]);
    }

    fn lanewise(&mut self, opcode: Opcode, size: Size, node: Value) {
        let right = self.source(self.func.arg(node, 1), size);
        self.combine(opcode, size, node, &[right]);
    }

    fn convert_lanes(&mut self, opcode: Opcode, node: Value) {
        let source = self.source(self.func.arg(node, 0), Size::Bare);
        self.define(opcode, Size::Bare, node.into(), source);
    }

    fn shift_lanes(&mut self, opcode: Opcode, node: Value) {
        let count = self.func.arg(node, 1);
        let count = match self.func.as_int(count) {
            Some(count) => Input::Immediate((count as u32).min(64) as i32),
            None => Input::Register(Operand::read(self.in_low_lane(count)), Size::Bare),
        };
        self.combine(opcode, lane_size(self.ty(node)), node, &[count]);
    }

    /// An `xmm` register whose lowest lane is the scalar `value`.
    pub(super) fn in_low_lane(&mut self, value: Value) -> VReg {
        let ty = self.ty(value);
        if !ty.is_int() {
            return self.register(value);
        }
        let result = self.cx.temp(Ty::I32x4);
        if let Some(address) = self.memory_operand(value, Size::of(ty)) {
            self.define(
                Opcode::Movx,
                if ty == Ty::I64 { Size::Quad } else { Size::Dword },
                result,
                Input::Memory(address),
            );
        } else {
            let scalar = self.register(value);
            self.cross(result, scalar, ty.bytes());
        }
        result
    }

    fn build(&mut self, node: Value) {
        let (lanes, ty) = (self.func.args(node), self.ty(node));
        let all = |holds: fn(Op) -> bool| {
            lanes.iter().all(|&lane| self.func[lane].op.is(Op::Undef) || holds(self.func[lane].op))
        };
        let vector = if all(|op| matches!(op, Op::Int(0) | Op::Float(0))) {
            self.cx.constant(Instruction::Zeros, ty, 1)
        } else if all(|op| op == Op::Int(-1)) {
            self.cx.constant(Instruction::Ones(Size::Dword, 0), ty, 1)
        } else if all(|op| matches!(op, Op::Int(_) | Op::Float(_))) {
            self.number(node)
        } else {
            let mut defined = lanes.iter().copied().filter(|&lane| !self.func[lane].op.is(Op::Undef));
            let first = defined.next().expect("some lane is not constant");
            let gathered = if defined.clone().next().is_some() && defined.all(|lane| lane == first) {
                self.broadcast(first, ty.lane_bytes())
            } else if ty == Ty::I16x8 {
                self.insert_words(lanes)
            } else {
                self.gather(lanes, ty.lane_bytes()).expect("some lane is defined")
            };
            return self.copy(node, gathered);
        };
        self.cx.alias(node, vector);
    }

    /// Unlike an alias, this can join a scalar and a vector, whose spill slots differ.
    fn copy(&mut self, node: Value, source: VReg) {
        self.cx.emit_kind(Kind::Move, &[Operand::new(Role::DefNear(1), node), Operand::read(source)]);
    }

    fn broadcast(&mut self, scalar: Value, bytes: u32) -> VReg {
        let mut vector = self.in_low_lane(scalar);
        for bytes in [1, 2].into_iter().filter(|&doubled| doubled >= bytes) {
            let (narrow, again) = (vector, self.input(Role::Use, vector, Size::Bare));
            vector = self.cx.temp(Ty::I32x4);
            self.update(interleave(bytes, false), Size::Bare, vector, narrow, again);
        }
        let (result, order) = (self.cx.temp(Ty::I32x4), if bytes == 8 { 0b01_00_01_00 } else { 0 });
        let inputs =
            [Input::Immediate(order), self.input(Role::Use, vector, Size::Bare), Input::Leading(0, Size::Bare)];
        self.plain(Opcode::Pshufd, Size::Bare, &[Operand::write(result)], &inputs);
        result
    }

    fn insert_words(&mut self, lanes: &[Value]) -> VReg {
        let mut vector = self.in_low_lane(lanes[0]);
        for (position, &lane) in (1..).zip(&lanes[1..]).filter(|&(_, &lane)| !self.func[lane].op.is(Op::Undef)) {
            let before = std::mem::replace(&mut vector, self.cx.temp(Ty::I16x8));
            self.insert_word(vector, before, lane, position);
        }
        vector
    }

    fn insert_word(&mut self, result: VReg, vector: VReg, scalar: Value, lane: u8) {
        let scalar = match self.source(scalar, Size::Word) {
            Input::Register(operand, _) => Input::Register(operand, Size::Long),
            memory => memory,
        };
        let tied = [Operand::new(Role::Tied(1), result), Operand::read(vector)];
        self.plain(
            Opcode::Pinsrw,
            Size::Bare,
            &tied,
            &[Input::Immediate(lane.into()), scalar, Input::Leading(0, Size::Bare)],
        );
    }

    /// A register that starts with `lanes`, of `bytes` each, unless all are undefined.
    fn gather(&mut self, lanes: &[Value], bytes: u32) -> Option<VReg> {
        if let &[lane] = lanes {
            return (!self.func[lane].op.is(Op::Undef)).then(|| self.in_low_lane(lane));
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let (opcode, low) = (interleave(bytes * low.len() as u32, false), self.gather(low, bytes));
        let Some(high) = self.gather(high, bytes) else { return low };
        let result = self.cx.temp(Ty::I32x4);
        self.update(opcode, Size::Bare, result, low.unwrap_or(high), self.input(Role::Use, high, Size::Bare));
        Some(result)
    }

    fn shuffle(&mut self, opcode: Opcode, result: VReg, value: Value, order: u8) {
        let inputs = [Input::Immediate(order.into()), self.read(value, Size::Bare), Input::Leading(0, Size::Bare)];
        self.plain(opcode, Size::Bare, &[Operand::write(result)], &inputs);
    }

    /// A register that starts with the 32-bit lane `first` of `value`, and the one after it.
    fn starting_at(&mut self, value: Value, first: u8) -> VReg {
        if first == 0 {
            return self.register(value);
        }
        let result = self.cx.temp(Ty::I32x4);
        self.shuffle(Opcode::Pshufd, result, value, first | ((first + 1) % 4) << 2);
        result
    }

    pub(super) fn extract_dword(&mut self, result: VReg, value: Value, lane: u8) {
        let source = self.starting_at(value, lane);
        self.cross(result, source, 4);
    }

    fn extract_word(&mut self, result: VReg, value: Value, lane: u8) {
        let inputs = [Input::Immediate(lane.into()), self.read(value, Size::Bare), Input::Leading(0, Size::Long)];
        self.plain(Opcode::Pextrw, Size::Bare, &[Operand::write(result)], &inputs);
    }

    fn extract(&mut self, node: Value, lane: u8) {
        let (vector, ty) = (self.func.arg(node, 0), self.ty(node));
        match self.ty(vector) {
            Ty::I8x16 => {
                let word = self.cx.temp(Ty::I32);
                self.extract_word(word, vector, lane / 2);
                let (opcode, operand) = if lane.is_multiple_of(2) { (Opcode::And, 0xff) } else { (Opcode::Shr, 8) };
                self.update(opcode, Size::Long, node.into(), word, Input::Immediate(operand));
            }
            Ty::I16x8 => self.extract_word(node.into(), vector, lane),
            _ if ty.is_int() => {
                let source = self.starting_at(vector, lane * ty.bytes() as u8 / 4);
                self.cross(node.into(), source, ty.bytes());
            }
            _ => {
                let source = self.starting_at(vector, lane * ty.bytes() as u8 / 4);
                self.copy(node, source);
            }
        }
    }
}
