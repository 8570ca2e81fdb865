//! Shuffles that make or read wide registers. Most instructions keep each half apart, and few cross between them.

use std::array::from_fn;

use super::shuffle::*;
use super::*;

/// The plan that does what each of two does, if they agree wherever both matter.
fn agreed(low: &[Option<(Value, u8)>], high: &[Option<(Value, u8)>]) -> Option<Plan<16>> {
    let is_one = low.iter().zip(high).all(|(low, high)| low.is_none() || high.is_none() || low == high);
    is_one.then(|| from_fn(|place| low[place].or(high[place])))
}

impl Legalizer<'_> {
    /// A register of type `ty` that holds `bytes`, whose sources have either width.
    pub(super) fn arrange_register(&mut self, bytes: &Plan<32>, ty: Ty) -> Option<Value> {
        let in_chunks = self.plan_in_chunks(bytes);
        let halves: [Plan<16>; 2] = from_fn(|half| from_fn(|place| in_chunks[16 * half + place]));
        if !ty.is_wide() {
            return self.arrange(&halves[0]);
        }
        let is_whole = |half: &Plan<16>| sources(half).next().is_none_or(|first| follows(half, |byte| (first, byte)));
        let is_simple = halves.iter().all(is_whole) || sources(&halves[1]).next().is_none();
        let at_once = if is_simple {
            None
        } else {
            (self.within_halves(bytes).or_else(|| self.across_halves(bytes))).or_else(|| self.after_pairing(&halves))
        };
        at_once.or_else(|| {
            let (low, high) = (self.arrange(&halves[0])?, self.arrange(&halves[1])?);
            Some(self.join(low, high))
        })
    }

    /// The same plan over narrow registers.
    fn plan_in_chunks(&mut self, bytes: &Plan<32>) -> Plan<32> {
        let mut made: Vec<((Value, bool), Value)> = Vec::new();
        bytes.map(|from| {
            let (register, byte) = from?;
            if !self.b.ty(register).is_wide() {
                return from;
            }
            let key = (register, byte >= 16);
            let known = made.iter().find(|&&(own, _)| own == key).map(|&(_, half)| half);
            let half = known.unwrap_or_else(|| made.push_mut((key, self.half(register, key.1))).1);
            Some((half, byte % 16))
        })
    }

    /// A plan in which no byte leaves its half.
    fn within_halves(&mut self, bytes: &Plan<32>) -> Option<Value> {
        let (zero, mut local) = (self.splat(Ty::I32x8, 0), *bytes);
        for (place, (register, byte)) in (0..).zip(&mut local).filter_map(|(place, from)| Some((place, from.as_mut()?)))
        {
            if self.b.func.is_filled_with(*register, 0) {
                *register = zero;
            } else if !self.b.ty(*register).is_wide() || *byte / 16 != place / 16 {
                return None;
            }
            *byte %= 16;
        }
        if let Some(both) = agreed(&local[..16], &local[16..]) {
            return self.arrange(&both);
        }
        if let Some((first, second)) = at_most_two(sources(&local))
            && let Some(bits) = coarser::<8>(&local).and_then(|dwords| blend_bits(&dwords, 4, second))
        {
            return Some(self.packed(V::Blend(bits), Ty::I32x8, &[first, second]));
        }
        self.alternate_qwords(&local).or_else(|| self.look_up_bytes(&local))
    }

    /// A plan within halves whose even 64-bit lanes have one source, and whose odd ones have one too.
    fn alternate_qwords(&mut self, bytes: &Plan<32>) -> Option<Value> {
        let qwords = coarser::<4>(bytes)?;
        let source = |first: usize| {
            let own = [qwords[first], qwords[first + 2]];
            at_most_two(sources(&own)).filter(|(one, other)| one == other).map(|(one, _)| one)
        };
        let bits = (0..).zip(qwords).map(|(lane, from): (u8, _)| from.map_or(0, |(_, qword)| qword << lane)).sum();
        Some(self.packed(V::ShuffleQwords(bits), Ty::I64x4, &[source(0)?, source(1)?]))
    }

    /// A plan with one source that one instruction of AVX2 carries out.
    fn across_halves(&mut self, bytes: &Plan<32>) -> Option<Value> {
        let (source, _) = at_most_two(sources(bytes)).filter(|(first, second)| first == second)?;
        self.is_legal(Op::Vector(V::PermuteDwords), Ty::I32x8).then_some(())?;
        let is_wide = self.b.ty(source).is_wide();
        if let Some(size) = [1, 2, 4, 8].into_iter().find(|&size| follows(bytes, |byte| (source, byte % size))) {
            let low = if is_wide { self.half(source, false) } else { source };
            return Some(self.across(V::Broadcast, Ty::of_lanes(size.into()).with_width(true), &[low]));
        }
        let dwords = coarser::<8>(bytes)?;
        let unused = self.b.undef(Ty::I32x4);
        let whole = if is_wide { source } else { self.join(source, unused) };
        if let Some(qwords) = coarser::<4>(bytes) {
            return Some(self.across(V::PermuteQwords(order(qwords.map(|from| Some(from?.1)))), Ty::I64x4, &[whole]));
        }
        let indices =
            self.byte_constant(true, |place| dwords[place / 4].filter(|_| place % 4 == 0).map_or(0, |from| from.1));
        Some(self.across(V::PermuteDwords, Ty::I32x8, &[indices, whole]))
    }

    /// Two halves that do the same to different chunks, which are first joined into wide registers.
    fn after_pairing(&mut self, halves: &[Plan<16>; 2]) -> Option<Value> {
        let (low, high) = (at_most_two(sources(&halves[0]))?, at_most_two(sources(&halves[1]))?);
        let as_low =
            halves[1].map(|from| from.map(|(chunk, byte)| (if chunk == high.0 { low.0 } else { low.1 }, byte)));
        let both = agreed(&halves[0], &as_low).filter(|_| (low.0 == low.1) == (high.0 == high.1) && low != high)?;
        let first = self.join(low.0, high.0);
        let second = if low.0 == low.1 { first } else { self.join(low.1, high.1) };
        self.arrange(&both.map(|from| from.map(|(chunk, byte)| (if chunk == low.0 { first } else { second }, byte))))
    }
}
