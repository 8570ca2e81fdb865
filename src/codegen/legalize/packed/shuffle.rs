//! Shuffles and insertions, planned for one register at a time from where each of its bytes comes from.
//!
//! A plan of 16 bytes over wide registers does the same in both halves. A byte that must be zero comes from its own
//! place in a register of zeros.

use std::array::from_fn;

use super::*;

/// For each piece of a register, the register and the piece that it copies, or `None` if any will do.
pub(super) type Plan<const N: usize> = [Option<(Value, u8)>; N];

/// The same plan in `N` larger pieces, if it moves them whole.
pub(super) fn coarser<const N: usize>(bytes: &[Option<(Value, u8)>]) -> Option<Plan<N>> {
    let (size, mut pieces) = ((bytes.len() / N) as u8, [None; N]);
    for (position, (register, byte)) in (0..).zip(bytes).filter_map(|(position, &from)| Some((position, from?))) {
        let piece = (register, byte / size);
        if byte % size != position % size || *pieces[usize::from(position / size)].get_or_insert(piece) != piece {
            return None;
        }
    }
    Some(pieces)
}

/// Whether each byte that matters comes from where `source` says.
pub(super) fn follows(bytes: &[Option<(Value, u8)>], source: impl Fn(u8) -> (Value, u8)) -> bool {
    (0..).zip(bytes).all(|(position, from)| from.is_none_or(|from| from == source(position)))
}

/// The registers that a plan reads, with repeats.
pub(super) fn sources(bytes: &[Option<(Value, u8)>]) -> impl Iterator<Item = Value> + Clone {
    bytes.iter().flatten().map(|&(register, _)| register)
}

/// A bit for each piece that comes from `second`, if all stay in their places within each `period` of them.
pub(super) fn blend_bits(pieces: &[Option<(Value, u8)>], period: u8, second: Value) -> Option<u8> {
    (0..).zip(pieces).try_fold(0, |bits, (position, from): (u8, _)| match *from {
        Some((register, piece)) => {
            (piece == position % period).then_some(bits | u8::from(register == second) << position)
        }
        None => Some(bits),
    })
}

/// The immediate that chooses four pieces out of four.
pub(super) fn order(choices: [Option<u8>; 4]) -> u8 {
    (0..).zip(choices).map(|(position, choice)| choice.unwrap_or(position) << (2 * position)).sum()
}

/// The first and the last of the distinct items, if there are one or two.
pub(super) fn at_most_two<T: Copy + PartialEq>(mut items: impl Iterator<Item = T> + Clone) -> Option<(T, T)> {
    let first = items.clone().next()?;
    let second = items.clone().find(|&item| item != first).unwrap_or(first);
    items.all(|item| item == first || item == second).then_some((first, second))
}

impl Legalizer<'_> {
    /// Whether a register's lanes are at hand as scalars, so that a new one is best built from those.
    fn is_built(&self, register: Value) -> bool {
        let (func, inner) = (&self.b.func, self.b.func.uncast(register));
        // On a 32-bit target, 64-bit lanes are built of words.
        let has_own_lanes = inner == register || func[register].ty.lane_bytes() > self.b.word.bytes();
        matches!(func[inner].op, Op::Vector(V::Build) | Op::Undef) && has_own_lanes
            || func.vector_bytes(register).is_some()
    }

    pub(super) fn packed_shuffle(&mut self, ty: Type, sources: [Val; 2], mask: ir::Value) -> Option<Val> {
        let (packed, size, len) = (self.packed_type(ty)?, self.bits(ty) / 8, len_of(sources[0].ty));
        let (width, zero) = (self.packed_type(sources[0].ty)?.bytes(), self.splat(Ty::I32x4, 0));
        let mut parts = Parts::new();
        for lanes in self.shuffle_mask(mask).chunks(packed.lane_count() as usize) {
            let (mut bytes, mut are_built): (Plan<32>, _) = ([None; 32], true);
            for (first, lane) in (0..).step_by(size as usize).zip(lanes).filter_map(|(at, &lane)| Some((at, lane?))) {
                let (start, places) = (lane % len * size, first..first + size as usize);
                let register = self.part(sources[(lane / len) as usize], start / width);
                let is_zero = self.b.func.is_filled_with(register, 0);
                are_built &= self.is_built(register);
                for (place, byte) in places.zip(start % width..).filter(|_| self.b.func[register].op != Op::Undef) {
                    bytes[place] = Some(if is_zero { (zero, place as u8 % 16) } else { (register, byte as u8) });
                }
            }
            if are_built && bytes.iter().any(Option::is_some) {
                return None;
            }
            let register = self.arrange_register(&bytes, packed)?;
            parts.push(self.recast(register, packed));
        }
        Some(self.val(ty, &parts))
    }

    /// Moves the bytes of each lane among themselves: `source` gives the one that each place takes.
    pub(super) fn permute_within_lanes(&mut self, vector: Val, source: impl Fn(u32) -> u32) -> Option<Val> {
        let (ty, size) = (self.shape(vector.ty).0, self.bits(vector.ty) / 8);
        self.each_register([vector], |this, [register]| {
            let byte = |place: u32| (place - place % size + source(place % size)) as u8;
            let moved = this.arrange(&from_fn(|place| Some((register, byte(place as u32)))))?;
            Some(this.recast(moved, ty))
        })
    }

    pub(super) fn packed_insert(&mut self, vector: Val, element: Val, index: Val) -> Option<Val> {
        let (ty, size) = (self.packed_type(vector.ty)?, self.bits(vector.ty) / 8);
        let start = self.as_u64(index).filter(|&index| index < len_of(vector.ty).into())? as u32 * size;
        let whole = Some(self.part(vector, start / ty.bytes())).filter(|&whole| !self.is_built(whole))?;
        let (old, first, narrow) = (self.chunk(vector, start / 16), (start % 16) as u8, ty.narrow());
        let op = V::Insert(first / size as u8);
        let new = if element.count == 1 && self.has(op, narrow) {
            self.across(op, narrow, &[old, element.one()])
        } else {
            let (alone, place) = (self.pack(narrow, &[element]), first..first + size as u8);
            let source = |byte: u8| if place.contains(&byte) { (alone, byte - first) } else { (old, byte) };
            self.arrange(&from_fn(|byte| Some(source(byte as u8))))?
        };
        let new = match (ty.is_wide(), start % 32 >= 16) {
            (false, _) => new,
            (true, is_high) => {
                let other = self.half(whole, !is_high);
                if is_high { self.join(other, new) } else { self.join(new, other) }
            }
        };
        let new = self.recast(new, ty);
        Some(self.replace(vector, start / ty.bytes(), &[new]))
    }

    /// A register that holds `bytes`, if a few instructions can make it. Its sources are of one width.
    pub(super) fn arrange(&mut self, bytes: &Plan<16>) -> Option<Value> {
        let dwords = coarser::<4>(bytes);
        let Some((first, second)) = at_most_two(sources(bytes)) else {
            return match dwords {
                _ if sources(bytes).next().is_none() => Some(self.b.undef(Ty::I32x4)),
                Some(dwords) => Some(self.arrange_dwords(dwords)),
                None => self.look_up_bytes(bytes),
            };
        };
        if first == second {
            return match dwords {
                _ if follows(bytes, |byte| (first, byte)) => Some(first),
                Some(dwords) => {
                    Some(self.packed(V::Shuffle(order(dwords.map(|from| Some(from?.1)))), Ty::I32x4, &[first]))
                }
                None => self.interleave(bytes, [first, first]).or_else(|| self.arrange_within(bytes, first)),
            };
        }
        let orders = [[first, second], [second, first]];
        if let Some([source, zero]) = orders.into_iter().find(|pair| self.b.func.is_filled_with(pair[1], 0))
            && let Some(arranged) = self.arrange_with_zeros(bytes, source, zero)
        {
            return Some(arranged);
        }
        (orders.into_iter().find_map(|pair| self.blend_in_place(bytes, pair)))
            .or_else(|| orders.into_iter().find_map(|pair| self.interleave(bytes, pair)))
            .or_else(|| orders.into_iter().find_map(|pair| self.align(bytes, pair, dwords.is_none())))
            .or_else(|| dwords.map(|dwords| self.arrange_dwords(dwords)))
            .or_else(|| orders.into_iter().find_map(|pair| self.every_other(bytes, pair)))
            .or_else(|| self.merge(bytes, [first, second]))
    }

    fn arrange_with_zeros(&mut self, bytes: &Plan<16>, source: Value, zero: Value) -> Option<Value> {
        let (place, from) = (0..)
            .zip(bytes)
            .find_map(|(place, &from): (i8, _)| Some((place, from.filter(|from| from.0 == source)?.1)))?;
        let count = place - from as i8;
        let is_shifted = |lane: u8| {
            let stays_in_lane = |byte: u8| (0..lane as i8).contains(&((byte % lane) as i8 - count));
            follows(
                bytes,
                |byte| if stays_in_lane(byte) { (source, byte.wrapping_sub(count as u8)) } else { (zero, byte) },
            )
        };
        match [8, 4, 2, 16].into_iter().find(|&lane| is_shifted(lane)) {
            Some(16) => return Some(self.packed(V::ShiftBytes(count), Ty::I8x16, &[source])),
            Some(lane) => {
                let (op, bits) = (if count > 0 { V::Shl } else { V::LShr }, 8 * u32::from(count.unsigned_abs()));
                return Some(self.shifted(op, Ty::of_lanes(lane.into()), source, bits));
            }
            None => {}
        }
        if (0..).zip(bytes).all(|(place, from)| from.is_none_or(|(_, byte)| byte == place)) {
            let mask = self.mask_of_source(bytes, source);
            return Some(self.pairwise(V::And, source, mask));
        }
        (self.interleave(bytes, [source, zero]).or_else(|| self.interleave(bytes, [zero, source])))
            .or_else(|| self.look_up_bytes(bytes))
    }

    /// A constant with ones in the bytes that come from `source`.
    fn mask_of_source(&mut self, bytes: &Plan<16>, source: Value) -> Value {
        let is_own = |place: usize| bytes[place % 16].is_some_and(|(register, _)| register == source);
        self.byte_constant(self.b.ty(source).is_wide(), |place| if is_own(place) { 0xff } else { 0 })
    }

    fn blend_in_place(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let by_dwords = coarser::<4>(bytes).and_then(|dwords| blend_bits(&dwords, 4, pair[1]));
        let (bits, ty) = match by_dwords {
            Some(bits) => (if self.b.ty(pair[0]).is_wide() { bits << 4 | bits } else { bits }, Ty::I32x4),
            None => (blend_bits(&coarser::<8>(bytes)?, 8, pair[1])?, Ty::I16x8),
        };
        self.has(V::Blend(bits), ty).then(|| self.packed(V::Blend(bits), ty, &pair))
    }

    fn interleave(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let is_zero = pair.map(|source| self.b.func.is_filled_with(source, 0));
        let mut ways = [8, 4, 2, 1].into_iter().flat_map(|size| [(size, false), (size, true)]);
        let (size, high) = ways.find(|&(size, high): &(u8, bool)| {
            follows(bytes, |byte| {
                let (side, from) =
                    (usize::from(byte / size % 2), 8 * u8::from(high) + byte / size / 2 * size + byte % size);
                (pair[side], if is_zero[side] { byte } else { from })
            })
        })?;
        Some(self.packed(V::Interleave { high }, Ty::of_lanes(size.into()), &pair))
    }

    /// The top of `low`, then the bottom of `high`. Without an instruction for that, only if `at_any_cost`.
    fn align(&mut self, bytes: &Plan<16>, [high, low]: [Value; 2], at_any_cost: bool) -> Option<Value> {
        let from = |count: u8, byte: u8| (if byte + count < 16 { low } else { high }, (byte + count) % 16);
        let count = (1..16).find(|&count| follows(bytes, |byte| from(count, byte)))?;
        if self.has(V::AlignBytes(count), Ty::I8x16) {
            return Some(self.packed(V::AlignBytes(count), Ty::I8x16, &[high, low]));
        }
        at_any_cost.then(|| {
            let moves = [(high, 16 - count as i8), (low, -(count as i8))];
            let sides = moves.map(|(source, count)| self.packed(V::ShiftBytes(count), Ty::I8x16, &[source]));
            self.packed(V::Or, Ty::I8x16, &sides)
        })
    }

    /// The even or the odd bytes or words of a pair of registers, which a pack collects.
    fn every_other(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let mut ways = [1, 2].into_iter().flat_map(|size| [(size, false), (size, true)]);
        let (size, odd) = ways.find(|&(size, odd): &(u8, bool)| {
            follows(bytes, |byte| {
                (pair[usize::from(byte / 8)], (byte % 8 / size * 2 + u8::from(odd)) * size + byte % size)
            })
        })?;
        let (lanes, bits, signed) = (Ty::of_lanes(2 * u32::from(size)), 8 * u32::from(size), size == 2);
        let fitted = pair.map(|source| {
            let raised = if odd { source } else { self.shifted(V::Shl, lanes, source, bits) };
            self.shifted(if signed { V::AShr } else { V::LShr }, lanes, raised, bits)
        });
        Some(self.packed(V::Pack { signed }, Ty::of_lanes(size.into()), &fitted))
    }

    /// Any plan, for one half or for both, with a table of places for each source.
    pub(super) fn look_up_bytes(&mut self, bytes: &[Option<(Value, u8)>]) -> Option<Value> {
        self.has(V::ShuffleBytes, Ty::I8x16).then_some(())?;
        let (mut seen, mut total) = (Parts::new(), None);
        for source in sources(bytes) {
            if !seen.contains(&source) && !self.b.func.is_filled_with(source, 0) {
                let own = |place: usize| bytes[place % bytes.len()].filter(|&(register, _)| register == source);
                let table =
                    self.byte_constant(self.b.ty(source).is_wide(), |place| own(place).map_or(0x80, |from| from.1));
                let share = self.packed(V::ShuffleBytes, Ty::I8x16, &[source, table]);
                total = Some(total.map_or(share, |total| self.pairwise(V::Or, total, share)));
                seen.push(source);
            }
        }
        total
    }

    /// Each half of the result has one source, which a first shuffle makes if there are two.
    fn arrange_dwords(&mut self, dwords: Plan<4>) -> Value {
        let [low, high] = [0, 2].map(|start| match (dwords[start], dwords[start + 1]) {
            (Some((a, i)), Some((b, j))) if a != b => (
                self.packed(V::ShuffleTwo(order([Some(i), None, Some(j), None])), Ty::I32x4, &[a, b]),
                [Some(0), Some(2)],
            ),
            (first, second) => {
                let (source, _) = first.or(second).or(dwords.into_iter().flatten().next()).expect("some lane matters");
                (source, [first, second].map(|from| Some(from?.1)))
            }
        });
        self.packed(V::ShuffleTwo(order([low.1[0], low.1[1], high.1[0], high.1[1]])), Ty::I32x4, &[low.0, high.0])
    }

    /// Arranges each of two sources by itself, and blends them.
    fn merge(&mut self, bytes: &Plan<16>, pair: [Value; 2]) -> Option<Value> {
        let share = |source: Value| bytes.map(|from| from.filter(|&(register, _)| register == source));
        let moves = |source: Value| !follows(&share(source), |byte| (source, byte));
        if moves(pair[0])
            && moves(pair[1])
            && let Some(merged) = self.look_up_bytes(bytes)
        {
            return Some(merged);
        }
        let arranged = [self.arrange(&share(pair[0]))?, self.arrange(&share(pair[1]))?];
        let [first, second] = arranged.map(|register| self.recast(register, Ty::I8x16));
        let mask = self.mask_of_source(bytes, pair[0]);
        Some(self.blend(mask, first, second))
    }

    fn arrange_within(&mut self, bytes: &Plan<16>, source: Value) -> Option<Value> {
        let shifted_by = |count: i8| follows(bytes, |byte| (source, byte.wrapping_sub(count as u8)));
        if let Some(count) = (-15..16).find(|&count| shifted_by(count)) {
            return Some(self.packed(V::ShiftBytes(count), Ty::I8x16, &[source]));
        }
        let words = coarser::<8>(bytes).map(|words| words.map(|from| Some(from?.1)));
        let keeps_a_half = |words: [Option<u8>; 8]| {
            let stays = |start: u8| (start..start + 4).all(|at| words[usize::from(at)].is_none_or(|word| word == at));
            let is_local = (0..).zip(words).all(|(at, word): (u8, _)| word.is_none_or(|word| word / 4 == at / 4));
            is_local && (stays(0) || stays(4))
        };
        if !words.is_some_and(keeps_a_half)
            && let Some(arranged) = self.align(bytes, [source; 2], false).or_else(|| self.look_up_bytes(bytes))
        {
            return Some(arranged);
        }
        if let Some(words) = words {
            return self.arrange_words(words, source);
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
