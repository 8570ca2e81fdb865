//! The least and the greatest that an integer of up to 64 bits can be, both signed and unsigned.

use crate::ir::{ApInt, BinaryOp, CastOp, Flags, IntPredicate};

/// From the first number to the second, both included.
pub type Span = (i128, i128);

/// These hold unless the value is poison. A span that is empty means that the code never runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    width: u32,
    pub signed: Span,
    pub unsigned: Span,
}

fn within(inner: Span, outer: Span) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

fn overlap(one: Span, other: Span) -> Span {
    (one.0.max(other.0), one.1.min(other.1))
}

impl Bounds {
    pub fn full(width: u32) -> Bounds {
        let half = 1 << (width - 1);
        Bounds { width, signed: (-half, half - 1), unsigned: (0, 2 * half - 1) }
    }

    pub fn exactly(value: &ApInt) -> Bounds {
        let unsigned = i128::from(value.word(0));
        let signed = unsigned - if value.is_negative() { 1 << value.width() } else { 0 };
        Bounds { width: value.width(), signed: (signed, signed), unsigned: (unsigned, unsigned) }
    }

    pub fn span(self, signed: bool) -> Span {
        if signed { self.signed } else { self.unsigned }
    }

    /// These bounds, for a value that also lies in `span`.
    pub fn narrowed(mut self, signed: bool, span: Span) -> Bounds {
        let (all, own) = (1 << self.width, if signed { &mut self.signed } else { &mut self.unsigned });
        *own = overlap(*own, span);
        for _ in 0..2 {
            let Bounds { signed, unsigned, .. } = self;
            self.unsigned = match signed {
                (0.., _) => overlap(unsigned, signed),
                (_, ..0) => overlap(unsigned, (signed.0 + all, signed.1 + all)),
                _ => unsigned,
            };
            self.signed = match unsigned {
                (_, most) if most < all / 2 => overlap(signed, unsigned),
                (least, _) if least >= all / 2 => overlap(signed, (unsigned.0 - all, unsigned.1 - all)),
                _ => signed,
            };
        }
        self
    }

    pub fn both(self, other: Bounds) -> Bounds {
        Bounds { signed: overlap(self.signed, other.signed), ..self }.narrowed(false, other.unsigned)
    }

    pub fn either(self, other: Bounds) -> Bounds {
        let hull = |one: Span, other: Span| (one.0.min(other.0), one.1.max(other.1));
        Bounds { signed: hull(self.signed, other.signed), unsigned: hull(self.unsigned, other.unsigned), ..self }
    }

    pub fn is_non_negative(self) -> bool {
        self.signed.0 >= 0
    }

    pub fn as_constant(self) -> Option<i128> {
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0)
    }

    /// These bounds, for a value that also passes `predicate` against one within `other`.
    pub fn given(self, predicate: IntPredicate, other: Bounds) -> Bounds {
        use IntPredicate::*;
        let (signed, full) = (predicate.is_signed(), Bounds::full(self.width).span(predicate.is_signed()));
        let (least, most) = other.span(signed);
        match predicate {
            Eq => self.both(other),
            Ne => [false, true].into_iter().filter(|_| least == most).fold(self, |bounds, signed| {
                let ((low, high), gone) = (bounds.span(signed), other.span(signed).0);
                bounds.narrowed(signed, (low + i128::from(low == gone), high - i128::from(high == gone)))
            }),
            Ult | Slt => self.narrowed(signed, (full.0, most - 1)),
            Ule | Sle => self.narrowed(signed, (full.0, most)),
            Ugt | Sgt => self.narrowed(signed, (least + 1, full.1)),
            Uge | Sge => self.narrowed(signed, (least, full.1)),
        }
    }

    /// Whether every value within these bounds passes `predicate` against every one within `other`.
    pub fn always(self, predicate: IntPredicate, other: Bounds) -> bool {
        use IntPredicate::*;
        let (own, theirs) = (self.span(predicate.is_signed()), other.span(predicate.is_signed()));
        match predicate {
            Eq => own.0 == own.1 && own == theirs,
            Ne => [Ult, Ugt, Slt, Sgt].into_iter().any(|order| self.always(order, other)),
            Ult | Slt => own.1 < theirs.0,
            Ule | Sle => own.1 <= theirs.0,
            Ugt | Sgt => own.0 > theirs.1,
            Uge | Sge => own.0 >= theirs.1,
        }
    }

    /// The bounds of an `add`, `sub` or `mul` in whole numbers, which may lie outside the type.
    fn exact(self, op: BinaryOp, other: Bounds, signed: bool) -> Option<Span> {
        let (own, theirs) = (self.span(signed), other.span(signed));
        Some(match op {
            BinaryOp::Add => (own.0 + theirs.0, own.1 + theirs.1),
            BinaryOp::Sub => (own.0 - theirs.1, own.1 - theirs.0),
            BinaryOp::Mul => {
                let corners = [(own.0, theirs.0), (own.0, theirs.1), (own.1, theirs.0), (own.1, theirs.1)];
                let products = corners.map(|(left, right)| left.saturating_mul(right));
                (products.into_iter().min()?, products.into_iter().max()?)
            }
            _ => return None,
        })
    }

    /// Whether an `add`, `sub` or `mul` is sure not to overflow.
    pub fn never_wraps(self, op: BinaryOp, other: Bounds, signed: bool) -> bool {
        self.exact(op, other, signed).is_some_and(|span| within(span, Bounds::full(self.width).span(signed)))
    }

    pub fn binary(self, op: BinaryOp, flags: Flags, other: Bounds) -> Bounds {
        use BinaryOp::*;
        let full = Bounds::full(self.width);
        let count = other.as_constant().filter(|count| (0..self.width.into()).contains(count));
        let ((least, most), divisor) = (self.unsigned, other.signed);
        match (op, count) {
            (Add | Sub | Mul, _) => {
                [(false, Flags::NUW), (true, Flags::NSW)].into_iter().fold(full, |bounds, (signed, flag)| {
                    let span = self
                        .exact(op, other, signed)
                        .filter(|&span| flags.contains(flag) || within(span, full.span(signed)));
                    span.map_or(bounds, |span| bounds.narrowed(signed, span))
                })
            }
            (Shl, Some(count)) if count < i128::from(self.width) - 1 => {
                self.binary(Mul, flags, full.narrowed(false, (1 << count, 1 << count)))
            }
            (LShr, Some(count)) => full.narrowed(false, (least >> count, most >> count)),
            (AShr, Some(count)) => full.narrowed(true, (self.signed.0 >> count, self.signed.1 >> count)),
            (LShr, None) => full.narrowed(false, (0, most)),
            (And, _) => full.narrowed(false, (0, most.min(other.unsigned.1))),
            (Or | Xor, _) => {
                let ones = (1i128 << (128 - most.max(other.unsigned.1).max(0).leading_zeros())) - 1;
                full.narrowed(false, (if op == Or { least.max(other.unsigned.0) } else { 0 }, ones))
            }
            (UDiv, _) => full.narrowed(false, (least / other.unsigned.1.max(1), most / other.unsigned.0.max(1))),
            (URem, _) => full.narrowed(false, (0, most.min((other.unsigned.1 - 1).max(0)))),
            (SDiv, _) if divisor.0 > 0 => {
                full.narrowed(true, ((self.signed.0 / divisor.0).min(0), (self.signed.1 / divisor.0).max(0)))
            }
            (SRem, _) => {
                let largest = (divisor.0.abs().max(divisor.1.abs()) - 1).max(0);
                full.narrowed(true, (self.signed.0.clamp(-largest, 0), self.signed.1.clamp(0, largest)))
            }
            _ => full,
        }
    }

    /// The bounds after a `trunc`, `zext` or `sext`.
    pub fn cast(self, op: CastOp, width: u32) -> Bounds {
        let full = Bounds::full(width);
        let keeps = |signed: bool| match op {
            CastOp::Trunc => within(self.span(signed), full.span(signed)),
            _ => signed == (op == CastOp::SExt),
        };
        [false, true]
            .into_iter()
            .filter(|&signed| keeps(signed))
            .fold(full, |bounds, signed| bounds.narrowed(signed, self.span(signed)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{int_binary, int_cast, int_compare};

    const WIDTH: u32 = 3;

    fn holds(bounds: Bounds, value: &ApInt) -> bool {
        let own = Bounds::exactly(value);
        within(own.signed, bounds.signed) && within(own.unsigned, bounds.unsigned)
    }

    /// Every signed and unsigned span, with the values in it.
    fn every_bounds() -> Vec<(Bounds, Vec<ApInt>)> {
        let spans =
            (0..8).flat_map(|low| (low..8).flat_map(move |high| [(false, (low, high)), (true, (low - 4, high - 4))]));
        let members =
            |bounds| (0..8).map(|value| ApInt::new(WIDTH, value)).filter(|value| holds(bounds, value)).collect();
        spans
            .map(|(signed, span)| Bounds::full(WIDTH).narrowed(signed, span))
            .map(|bounds| (bounds, members(bounds)))
            .collect()
    }

    #[test]
    fn bounds_hold_every_result() {
        let all = every_bounds();
        for ((left, lefts), (right, rights)) in all.iter().flat_map(|left| all.iter().map(move |right| (left, right))) {
            let pairs = || lefts.iter().flat_map(|x| rights.iter().map(move |y| (x, y)));
            for &op in BinaryOp::ALL.iter().filter(|op| !op.is_float()) {
                for flags in [Flags::empty(), Flags::NSW, Flags::NUW] {
                    let bounds = left.binary(op, flags, *right);
                    let mut results = pairs().filter_map(|(x, y)| int_binary(op, flags, x, y));
                    assert!(results.all(|result| holds(bounds, &result)), "{left:?} {op:?} {flags:?} {right:?}");
                }
            }
            for &predicate in IntPredicate::ALL {
                let mut passing = pairs().filter(|(x, y)| int_compare(predicate, x, y));
                assert!(!left.always(predicate, *right) || passing.clone().count() == pairs().count());
                assert!(passing.all(|(x, _)| holds(left.given(predicate, *right), x)));
            }
        }
        for (bounds, values) in &all {
            for (op, width) in [(CastOp::Trunc, 2), (CastOp::ZExt, 5), (CastOp::SExt, 5)] {
                let mut results = values.iter().filter_map(|value| int_cast(op, Flags::empty(), value, width));
                assert!(results.all(|result| holds(bounds.cast(op, width), &result)));
            }
        }
    }
}
