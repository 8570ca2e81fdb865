//! Sets of consecutive integers that may wrap around, which is what one `add` and one `icmp` can test for.

use crate::ir::{ApInt, IntPredicate};

/// A set of integers of one width.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Interval {
    Empty,
    Full,
    /// From the first number up to but not including the second, which differs from it.
    Span(ApInt, ApInt),
}

impl Interval {
    /// From `start` up to but not including `end`; `if_equal` where those are the same.
    pub fn new(start: ApInt, end: ApInt, if_equal: Interval) -> Interval {
        if start == end { if_equal } else { Interval::Span(start, end) }
    }

    /// The values of `x` for which `x predicate bound` holds.
    pub fn satisfying(predicate: IntPredicate, bound: &ApInt) -> Interval {
        use IntPredicate::*;
        let width = bound.width();
        let next = bound.add(&ApInt::new(width, 1));
        let least = if predicate.is_signed() { ApInt::signed_min(width) } else { ApInt::zero(width) };
        match predicate {
            Eq => Interval::Span(bound.clone(), next),
            Ult | Slt => Interval::new(least, bound.clone(), Interval::Empty),
            Ule | Sle => Interval::new(least, next, Interval::Full),
            Ne | Uge | Sge | Ugt | Sgt => Interval::satisfying(predicate.inverse(), bound).complement(),
        }
    }

    pub fn complement(self) -> Interval {
        match self {
            Interval::Empty => Interval::Full,
            Interval::Full => Interval::Empty,
            Interval::Span(start, end) => Interval::Span(end, start),
        }
    }

    pub fn contains(&self, value: &ApInt) -> bool {
        match self {
            Interval::Span(start, end) => value.sub(start).unsigned_cmp(&end.sub(start)).is_lt(),
            other => *other == Interval::Full,
        }
    }

    /// The values of `x` for which `x + offset` is in the set.
    pub fn before_adding(self, offset: &ApInt) -> Interval {
        match self {
            Interval::Span(start, end) => Interval::Span(start.sub(offset), end.sub(offset)),
            other => other,
        }
    }

    /// The values of `x` for which `minuend - x` is in the set.
    pub fn before_subtracting_from(self, minuend: &ApInt) -> Interval {
        let past = minuend.add(&ApInt::new(minuend.width(), 1));
        match self {
            Interval::Span(start, end) => Interval::Span(past.sub(&end), past.sub(&start)),
            other => other,
        }
    }

    /// The values of `width` bits whose extension is in the set.
    pub fn before_extending(self, width: u32, signed: bool) -> Interval {
        let Interval::Span(start, end) = &self else { return self };
        let least = if signed { ApInt::signed_min(width) } else { ApInt::zero(width) };
        let wide_least = least.sext_or_trunc(start.width());
        // An end that no extension reaches stands for the seam between the greatest narrow value and the least.
        let narrow = |bound: &ApInt| match bound.sub(&wide_least).active_bits() <= width {
            true => bound.zext_or_trunc(width),
            false => least.clone(),
        };
        let all_or_none = if self.contains(&wide_least) { Interval::Full } else { Interval::Empty };
        Interval::new(narrow(start), narrow(end), all_or_none)
    }

    /// The values in both sets, unless they lie in two pieces.
    pub fn intersection(&self, other: &Interval) -> Option<Interval> {
        let (Interval::Span(start, end), Interval::Span(other_start, other_end)) = (self, other) else {
            return Some(if *self == Interval::Full || *other == Interval::Empty { other } else { self }.clone());
        };
        let first = match (self.contains(other_start), other.contains(start)) {
            (true, true) if start != other_start => return None,
            (true, _) => other_start,
            (false, true) => start,
            (false, false) => return Some(Interval::Empty),
        };
        let nearer = if end.sub(first).unsigned_cmp(&other_end.sub(first)).is_le() { end } else { other_end };
        Some(Interval::Span(first.clone(), nearer.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::int_compare;

    fn values(width: u32) -> impl Iterator<Item = ApInt> + Clone {
        (0..1 << width).map(move |value| ApInt::new(width, value))
    }

    fn every_interval(width: u32) -> impl Iterator<Item = Interval> + Clone {
        let from = move |start: ApInt| values(width).map(move |end| Interval::new(start.clone(), end, Interval::Full));
        values(width).flat_map(from).chain([Interval::Empty])
    }

    #[test]
    fn sets_agree_with_the_compares_they_stand_for() {
        for (&predicate, bound) in IntPredicate::ALL.iter().flat_map(|p| values(3).map(move |bound| (p, bound))) {
            let set = Interval::satisfying(predicate, &bound);
            assert!(values(3).all(|x| set.contains(&x) == int_compare(predicate, &x, &bound)));
        }
    }

    #[test]
    fn narrowing_and_intersection_are_exact() {
        for set in every_interval(4) {
            let (signed, unsigned) = (set.clone().before_extending(2, true), set.clone().before_extending(2, false));
            assert!(values(2).all(|x| signed.contains(&x) == set.contains(&x.sext_or_trunc(4))));
            assert!(values(2).all(|x| unsigned.contains(&x) == set.contains(&x.zext_or_trunc(4))));
            for (other, both) in every_interval(4).filter_map(|other| Some((other.clone(), set.intersection(&other)?)))
            {
                assert!(values(4).all(|x| both.contains(&x) == (set.contains(&x) && other.contains(&x))));
            }
        }
    }
}
