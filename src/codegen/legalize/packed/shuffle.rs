//! Shuffles and insertions, planned for one register at a time from where each of its bytes comes from.

use std::array::from_fn;

use super::*;

/// For each piece of a register, the register and the piece that it copies, or `None` if any will do.
type Plan<const N: usize> = [Option<(Value, u8)>; N];

/// The same plan in `N` larger pieces, if it moves them whole.
fn coarser<const N: usize>(bytes: &Plan<16>) -> Option<Plan<N>> {
    let (size, mut pieces) = (16 / N as u8, [None; N]);
    for (position, (register, byte)) in (0..).zip(bytes).filter_map(|(position, &from)| Some((position, from?))) {
        let piece = (register, byte / size);
        if byte % size != position % size || *pieces[usize::from(position / size)].get_or_insert(piece) != piece {
            return None;
        }
    }
    Some(pieces)
}

/// Whether each byte that matters comes from where `source` says.
fn follows(bytes: &Plan<16>, source: impl Fn(u8) -> (Value, u8)) -> bool {
    (0..).zip(bytes).all(|(position, from)| from.is_none_or(|from| from == source(position)))
}

/// The immediate that chooses four pieces out of four.
fn order(choices: [Option<u8>; 4]) -> u8 {
    (0..).zip(choices).map(|(position, choice)| choice.unwrap_or(position) << (2 * position)).sum()
}

/// The first and the last of the distinct items, if there are one or two.
fn at_most_two<T: Copy + PartialEq>(mut items: impl Iterator<Item = T> + Clone) -> Option<(T, T)> {
    let first = items.clone().next()?;
    let second = items.clone().find(|&item| item != first).unwrap_or(first);
    items.all(|item| item == first || item == second).then_some((first, second))
}

impl Legalizer<'_> {
    /// Whether a register's lanes are at hand as scalars, so that a new one is best built from those.
    fn is_built(&self, register: Value) -> bool {
        let func = &self.b.func;
        let register = if func[register].op == Op::Bitcast { func.arg(register, 0) } else { register };
        matches!(func[register].op, Op::Vector(V::Build) | Op::Undef)
    }

    pub(super) fn packed_shuffle(&mut self, ty: Type, sources: [Val; 2], mask: ir::Value) -> Option<Val> {
        let (packed, size, len) = (self.packed_type(ty)?, self.bits(ty) / 8, len_of(sources[0].ty));
        self.packed_type(sources[0].ty)?;
        let mut parts = Parts::new();
        for lanes in self.shuffle_mask(mask).chunks(16 / size as usize) {
            let bytes: Plan<16> = from_fn(|position| {
                let lane = (*lanes.get(position / size as usize)?)?;
                let byte = lane % len * size + position as u32 % size;
                let register = self.part(sources[(lane / len) as usize], byte / 16);
                (self.b.func[register].op != Op::Undef).then_some((register, (byte % 16) as u8))
            });
            if bytes.iter().flatten().all(|&(register, _)| self.is_built(register)) {
                return None;
            }
            let register = self.arrange(&bytes)?;
            parts.push(self.b.op(Op::Bitcast, packed, &[register]));
        }
        Some(self.val(ty, &parts))
    }

    pub(super) fn packed_insert(&mut self, vector: Val, element: Val, index: Val) -> Option<Val> {
        let (ty, size) = (self.packed_type(vector.ty)?, self.bits(vector.ty) / 8);
        let start = self.as_u64(index).filter(|&index| index < len_of(vector.ty).into())? as u32 * size;
        let (old, first) =
            (Some(self.part(vector, start / 16)).filter(|&old| !self.is_built(old))?, (start % 16) as u8);
        let new = if size == 2 {
            self.packed(V::Insert(first / 2), ty, &[old, element.one()])
        } else {
            let (alone, place) = (self.pack(ty, &[element]), first..first + size as u8);
            let source = |byte: u8| if place.contains(&byte) { (alone, byte - first) } else { (old, byte) };
            self.arrange(&from_fn(|byte| Some(source(byte as u8))))?
        };
        let new = self.b.op(Op::Bitcast, ty, &[new]);
        Some(self.replace(vector, start / 16, &[new]))
    }

    /// A register that holds `bytes`, if a few instructions can make it.
    fn arrange(&mut self, bytes: &Plan<16>) -> Option<Value> {
        let Some((first, second)) = at_most_two(bytes.iter().flatten().map(|&(register, _)| register)) else {
            return coarser(bytes).map(|dwords| self.arrange_dwords(dwords));
        };
        if first == second && follows(bytes, |byte| (first, byte)) {
            return Some(first);
        }
        let dwords = coarser::<4>(bytes);
        if let (true, Some(dwords)) = (first == second, dwords) {
            return Some(self.packed(V::Shuffle(order(dwords.map(|from| Some(from?.1)))), Ty::I32x4, &[first]));
        }
        (self.interleave(bytes, [first, second]).or_else(|| self.interleave(bytes, [second, first])))
            .or_else(|| dwords.map(|dwords| self.arrange_dwords(dwords)))
            .or_else(|| {
                if first == second { self.arrange_within(bytes, first) } else { self.merge(bytes, [first, second]) }
            })
    }

    fn interleave(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let mut ways =
            [Ty::I8x16, Ty::I16x8, Ty::I32x4, Ty::I64x2].into_iter().flat_map(|ty| [(ty, false), (ty, true)]);
        let (ty, high) = ways.find(|&(ty, high)| {
            let (size, start) = (ty.lane_bytes() as u8, 8 * u8::from(high));
            follows(bytes, |byte| (pair[usize::from(byte / size % 2)], start + byte / size / 2 * size + byte % size))
        })?;
        Some(self.packed(V::Interleave { high }, ty, &pair))
    }

    /// Each half of the result has one source, which a first shuffle makes if there are two.
    fn arrange_dwords(&mut self, dwords: Plan<4>) -> Value {
        let [low, high] = [0, 2].map(|start| match (dwords[start], dwords[start + 1]) {
            (Some((a, i)), Some((b, j))) if a != b => (
                self.packed(V::ShuffleTwo(order([Some(i), None, Some(j), None])), Ty::I32x4, &[a, b]),
                [Some(0), Some(2)],
            ),
            (first, second) => {
                let source = first.or(second).map_or_else(|| self.b.undef(Ty::I32x4), |(register, _)| register);
                (source, [first, second].map(|from| Some(from?.1)))
            }
        });
        self.packed(V::ShuffleTwo(order([low.1[0], low.1[1], high.1[0], high.1[1]])), Ty::I32x4, &[low.0, high.0])
    }

    /// Arranges each of two sources by itself, and blends them.
    fn merge(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let share = |source: Value| bytes.map(|from| from.filter(|&(register, _)| register == source));
        let (first, second) = (self.arrange(&share(pair[0]))?, self.arrange(&share(pair[1]))?);
        let mask = share(pair[0]).map(|from| self.b.int(Ty::I32, if from.is_some() { 0xff } else { 0 }));
        let mask = self.packed(V::Build, Ty::I8x16, &mask);
        Some(self.blend(mask, first, second))
    }

    fn arrange_within(&mut self, bytes: &Plan<16>, source: Value) -> Option<Value> {
        let shifted_by = |count: i8| follows(bytes, |byte| (source, byte.wrapping_sub(count as u8)));
        if let Some(count) = (-15..16).find(|&count| shifted_by(count)) {
            return Some(self.packed(V::ShiftBytes(count), Ty::I8x16, &[source]));
        }
        if let Some(words) = coarser::<8>(bytes) {
            return self.arrange_words(words.map(|from| Some(from?.1)), source);
        }
        // Bytes move as words, and are packed again.
        let zero = self.splat(Ty::I32x4, 0);
        let widened = [false, true].map(|high| self.packed(V::Interleave { high }, Ty::I8x16, &[source, zero]));
        let mut half = |start: usize| {
            let word = |byte: usize| {
                bytes[start + byte / 2].map(|(_, from)| (widened[usize::from(from / 8)], from % 8 * 2 + byte as u8 % 2))
            };
            self.arrange(&from_fn(word))
        };
        let halves = [half(0)?, half(8)?];
        Some(self.packed(V::Pack { signed: false }, Ty::I8x16, &halves))
    }

    /// Brings to each half the two 32-bit lanes that it needs, then orders its words.
    fn arrange_words(&mut self, words: [Option<u8>; 8], source: Value) -> Option<Value> {
        let needs = |start: usize| match words[start..start + 4].iter().flatten().map(|word| word / 2) {
            needed if needed.clone().all(|dword| usize::from(dword / 2) == start / 4) => {
                Some((start as u8 / 2, start as u8 / 2 + 1))
            }
            needed => at_most_two(needed),
        };
        let (low, high) = (needs(0)?, needs(4)?);
        let steps = [(false, low.0), (true, high.0)].map(|(high, first)| {
            let choose = |position: usize| {
                words[4 * usize::from(high) + position].map(|word| 2 * u8::from(word / 2 != first) + word % 2)
            };
            V::ShuffleHalf { high, order: order(from_fn(choose)) }
        });
        let gather = V::Shuffle(order([low.0, low.1, high.0, high.1].map(Some)));
        let moves = |op: &V| !matches!(op, V::Shuffle(IN_PLACE) | V::ShuffleHalf { order: IN_PLACE, .. });
        Some(
            [gather]
                .into_iter()
                .chain(steps)
                .filter(moves)
                .fold(source, |value, op| self.packed(op, Ty::I16x8, &[value])),
        )
    }
}
