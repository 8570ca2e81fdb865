//! Operations on whole vectors: the row that each is, and the processors that have it.

use super::variant::Row;
use super::*;
use crate::codegen::lir::{VectorOp, VectorOp as V};
use crate::target::x86::families::LANES;
use crate::target::x86::features::Level;

/// The suffix of an instruction on the lanes of `ty`.
pub(super) fn lane_size(ty: Ty) -> Size {
    if ty.has_float_lanes() { Size::of(ty) } else { LANES[ty.lane_bytes().ilog2() as usize] }
}

pub(super) fn interleave(lane_bytes: u32, high: bool) -> Row {
    use Opcode::*;
    let opcodes = if high {
        [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq]
    } else {
        [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]
    };
    (opcodes[lane_bytes.ilog2() as usize], Size::Bare)
}

/// The first level that has `op` for `ty`, if any has.
pub fn least_level(op: VectorOp, ty: Ty) -> Option<Level> {
    let (lane, is_float) = (ty.lane_bytes(), ty.has_float_lanes());
    let narrow = match (op, lane) {
        (V::Min { .. } | V::Max { .. }, _) if is_float => Level::Sse2,
        (V::Min { signed } | V::Max { signed }, 1 | 2) if signed == (lane == 2) => Level::Sse2,
        (V::Insert(_) | V::Mul, 2) | (V::Blend(0b01 | 0b11), 4) => Level::Sse2,
        (V::Insert(_), 8) if is_float => return None,
        (V::Min { .. } | V::Max { .. } | V::Abs | V::AShr | V::AShrEach | V::Mul | V::Blend(_), 8)
        | (V::Shl | V::LShr | V::AShr | V::Mul | V::Blend(_), 1)
        | (V::ShlEach | V::LShrEach | V::AShrEach, 1 | 2)
        | (V::BlendBySign, 2)
        | (V::AddSaturating { .. } | V::SubSaturating { .. } | V::Average | V::Pack { .. }, 4 | 8) => return None,
        (V::Abs | V::AlignBytes(_) | V::ShuffleBytes, _) => Level::Ssse3,
        (V::Min { .. } | V::Max { .. } | V::Insert(_) | V::Mul | V::MulHalves { signed: true }, _)
        | (V::Blend(_) | V::BlendBySign | V::Extend { .. }, _)
        | (V::Equal, 8)
        | (V::Pack { signed: false }, 2) => Level::Sse41,
        (V::Greater, 8) => Level::Sse42,
        (V::Half { .. } | V::Join | V::HalfToFloat | V::FloatToHalf, _) => Level::Avx,
        (V::Broadcast | V::ShlEach | V::LShrEach | V::AShrEach, _) => Level::Avx2,
        _ => Level::Sse2,
    };
    // AVX has wide forms of the instructions on floats, which can move and mask integers too.
    let is_in_avx = match op {
        V::Build | V::Join | V::And | V::Or | V::Xor | V::AndNot | V::Shuffle(_) | V::ShuffleTwo(_) => true,
        V::ShuffleQwords(_) => true,
        V::IntToFloat | V::FloatToInt | V::FConvert | V::HalfToFloat | V::FCmp(_) => true,
        V::Signs | V::Interleave { .. } | V::Blend(_) | V::BlendBySign => lane >= 4,
        V::Min { .. } | V::Max { .. } => is_float,
        _ => false,
    };
    Some(match (ty.is_wide(), is_in_avx) {
        (false, _) => narrow,
        (true, true) => Level::Avx,
        (true, false) => Level::Avx2,
    })
}

fn commutes(op: VectorOp, ty: Ty) -> bool {
    match op {
        V::Add | V::AddSaturating { .. } | V::Average | V::And | V::Or | V::Xor | V::Equal => true,
        V::Mul | V::MulHalves { .. } | V::MulHigh { .. } | V::MulAdd => true,
        V::Min { .. } | V::Max { .. } => !ty.has_float_lanes(),
        _ => false,
    }
}

impl Select<'_, '_> {
    pub(super) fn has_level(&self, level: Level) -> bool {
        self.x86.features().level() >= level
    }

    /// Whether to move or mask `value` with the instructions for floats: passing between the two kinds takes time.
    pub(super) fn is_among_floats(&self, value: Value) -> bool {
        let ty = self.ty(self.func.uncast(value));
        ty.has_float_lanes() || ty.is_wide() && !self.has_level(Level::Avx2)
    }

    pub(super) fn vector(&mut self, node: Value, op: VectorOp) {
        let (ty, args) = (self.ty(node), self.func.args(node));
        let (row, immediate) = match op {
            V::Build => return self.build(node),
            V::Extract(lane) => return self.extract(node, lane),
            V::Half { high } => return self.half(node, high),
            V::Join => return self.join(node),
            V::Shl | V::LShr | V::AShr => return self.shift_lanes(node, op),
            V::FCmp(predicate) => return self.compare_to_mask(node.into(), predicate, self.pair(node), lane_size(ty)),
            _ => self.vector_row(node, op),
        };
        if commutes(op, ty) {
            return self.simd_commutative(row, node);
        }
        let mut sources: SmallVec<[Source; 4]> = args.iter().map(|&arg| arg.into()).collect();
        if row.0 == Opcode::Shuf && args.len() == 1 {
            sources = SmallVec::from_elem(Source::Register(self.register(args[0])), 2);
        }
        sources.extend(immediate.map(|value| Source::Immediate(value.into())));
        self.simd(row, node.into(), &sources);
    }

    /// The row that takes the arguments of `node` in their order, and the immediate that follows them.
    fn vector_row(&self, node: Value, op: VectorOp) -> (Row, Option<u8>) {
        use Opcode::*;
        let (ty, first) = (self.ty(node), self.func.arg(node, 0));
        let (lanes, lane, from) = (lane_size(ty), ty.lane_bytes(), self.ty(first));
        let as_floats = ty.has_float_lanes() || self.is_among_floats(first);
        let floats = if lane == 8 { Size::Doubles } else { Size::Singles };
        let either = |condition: bool, this: Opcode, that: Opcode| if condition { this } else { that };
        let bare = |opcode: Opcode| (opcode, Size::Bare);
        let bitwise = |float: Opcode, int: Opcode| if as_floats { (float, Size::Singles) } else { bare(int) };
        let row = match op {
            V::Signs if from.lane_bytes() == 1 => bare(Pmovmskb),
            V::Signs => (Movmsk, if from.lane_bytes() == 8 { Size::Doubles } else { Size::Singles }),
            V::Insert(index) if ty.has_float_lanes() => return (bare(Insertps), Some(index << 4)),
            V::Insert(index) => return ((Pinsr, lanes), Some(index)),
            V::Broadcast if as_floats && lane == 4 => (Broadcast, Size::Single),
            V::Broadcast if as_floats && lane == 8 && ty.is_wide() => (Broadcast, Size::Double),
            V::Broadcast => (Pbroadcast, LANES[lane.ilog2() as usize]),
            V::PermuteQwords(order) => {
                return ((Perm, if as_floats { Size::Doubles } else { Size::Quad }), Some(order));
            }
            V::PermuteDwords => {
                (Perm, if self.is_among_floats(self.func.arg(node, 1)) { Size::Singles } else { Size::Dword })
            }
            V::Extend { signed, from } => {
                let opcodes = if signed { [Pmovsxb, Pmovsxw, Pmovsxd] } else { [Pmovzxb, Pmovzxw, Pmovzxd] };
                (opcodes[from.ilog2() as usize], lanes)
            }
            V::IntToFloat => bare(either(lane == 8, Cvtdq2pd, Cvtdq2ps)),
            V::FloatToInt => bare(either(from.lane_bytes() == 8, Cvttpd2dq, Cvttps2dq)),
            V::FConvert => bare(either(lane == 8, Cvtps2pd, Cvtpd2ps)),
            V::HalfToFloat => bare(Cvtph2ps),
            // It rounds as the rounding mode says.
            V::FloatToHalf => return (bare(Cvtps2ph), Some(4)),

            V::Add => (Padd, lanes),
            V::Sub => (Psub, lanes),
            V::AddSaturating { signed } => (either(signed, Padds, Paddus), lanes),
            V::SubSaturating { signed } => (either(signed, Psubs, Psubus), lanes),
            V::Average => (Pavg, lanes),
            V::Mul => (Pmull, lanes),
            V::MulHalves { signed } => bare(either(signed, Pmuldq, Pmuludq)),
            V::MulHigh { signed } => bare(either(signed, Pmulhw, Pmulhuw)),
            V::MulAdd => bare(Pmaddwd),
            V::Abs => (Pabs, lanes),
            V::And => bitwise(And, Pand),
            V::Or => bitwise(Or, Por),
            V::Xor => bitwise(Xor, Pxor),
            V::AndNot => bitwise(Andn, Pandn),
            V::Min { signed } => (either(ty.has_float_lanes(), Min, either(signed, Pmins, Pminu)), lanes),
            V::Max { signed } => (either(ty.has_float_lanes(), Max, either(signed, Pmaxs, Pmaxu)), lanes),
            V::Equal => (Pcmpeq, lanes),
            V::Greater => (Pcmpgt, lanes),
            V::ShlEach => (Psllv, lanes),
            V::LShrEach => (Psrlv, lanes),
            V::AShrEach => (Psrav, lanes),

            V::BlendBySign if lane == 1 => (Pblendv, lanes),
            V::BlendBySign => (Blendv, floats),
            V::Blend(bits) if !self.has_level(Level::Sse41) => {
                (Movs, if bits == 1 { Size::Single } else { Size::Double })
            }
            V::Blend(bits) if lane == 2 || !as_floats && self.has_level(Level::Avx2) => {
                return ((Pblend, lanes), Some(bits));
            }
            V::Blend(bits) => return ((Blend, floats), Some(bits)),
            V::ShiftBytes(count) => return (bare(either(count > 0, Pslldq, Psrldq)), Some(count.unsigned_abs())),
            V::AlignBytes(count) => return (bare(Palignr), Some(count)),
            V::Interleave { high } if as_floats && lane >= 4 => (either(high, Unpckh, Unpckl), floats),
            V::Interleave { high } => interleave(lane, high),
            V::Pack { signed: true } => bare(either(lane == 2, Packssdw, Packsswb)),
            V::Pack { signed: false } => bare(either(lane == 2, Packusdw, Packuswb)),
            V::Shuffle(order) if as_floats => {
                return ((either(self.vex == Vex::None, Shuf, Permil), Size::Singles), Some(order));
            }
            V::Shuffle(order) => return (bare(Pshufd), Some(order)),
            V::ShuffleHalf { high, order } => return (bare(either(high, Pshufhw, Pshuflw)), Some(order)),
            V::ShuffleTwo(order) => return ((Shuf, Size::Singles), Some(order)),
            V::ShuffleQwords(bits) => return ((Shuf, Size::Doubles), Some(bits)),
            V::ShuffleBytes => bare(Pshufb),
            V::Build | V::Extract(_) | V::Half { .. } | V::Join | V::Shl | V::LShr | V::AShr | V::FCmp(_) => {
                unreachable!("{op:?} is more than a row")
            }
        };
        (row, None)
    }

    pub(super) fn float_lanes(&mut self, node: Value) {
        let size = self.size(node);
        let opcode = match self.func[node].op {
            Op::FAdd => return self.simd_commutative((Opcode::Add, size), node),
            Op::FMul => return self.simd_commutative((Opcode::Mul, size), node),
            Op::FSub => Opcode::Sub,
            Op::FDiv => Opcode::Div,
            _ => Opcode::Sqrt,
        };
        let sources: SmallVec<[Source; 2]> = self.func.args(node).iter().map(|&arg| arg.into()).collect();
        self.simd((opcode, size), node.into(), &sources);
    }

    pub(super) fn masked_access(&mut self, node: Value) {
        let &[ref stored @ .., address, mask] = self.func.args(node) else {
            unreachable!("it has an address and a mask")
        };
        let size = if self.ty(mask).lane_bytes() == 8 { Size::Doubles } else { Size::Singles };
        let memory = Source::Memory(self.address(address, 0));
        match *stored {
            [value] => self.emit_variant((Opcode::Maskstore, size), None, &[memory, mask.into(), value.into()], &[]),
            _ => self.simd((Opcode::Maskload, size), node.into(), &[mask.into(), memory]),
        }
    }

    fn shift_lanes(&mut self, node: Value, op: VectorOp) {
        let opcode = match op {
            V::Shl => Opcode::Psll,
            V::LShr => Opcode::Psrl,
            _ => Opcode::Psra,
        };
        let (value, count) = self.pair(node);
        let count = match self.func.as_int(count) {
            Some(count) => Source::Immediate((count as u32).min(64) as i32),
            None => Source::Register(self.in_low_lane(count)),
        };
        self.simd((opcode, lane_size(self.ty(node))), node.into(), &[value.into(), count]);
    }
}
