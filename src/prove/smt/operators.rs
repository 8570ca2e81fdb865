//! The operators that terms are built with. `!`, `&`, `|` and `^` apply to booleans and to bit vectors alike.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use super::term::{Head, Sort, Term, Terms};

impl Terms {
    pub fn any<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.bool(false), |either, condition| either | condition)
    }

    pub fn all<'t>(&'t self, conditions: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        conditions.into_iter().fold(self.bool(true), |both, condition| both & condition)
    }
}

impl<'t> Term<'t> {
    /// The SMT-LIB function `name` of this term and `rest`, whose result has this term's sort.
    pub fn apply(self, name: &'static str, rest: &[Term<'t>]) -> Term<'t> {
        self.terms.make(Head::Apply(name), &[&[self], rest].concat(), self.sort())
    }

    /// The SMT-LIB predicate `name` of this term and `rest`.
    pub fn test(self, name: &'static str, rest: &[Term<'t>]) -> Term<'t> {
        self.terms.make(Head::Apply(name), &[&[self], rest].concat(), Sort::Bool)
    }

    /// A constant as wide as this term.
    pub fn like(self, value: i128) -> Term<'t> {
        self.terms.int(self.width(), value)
    }

    pub fn equals(self, other: Term<'t>) -> Term<'t> {
        self.test("=", &[other])
    }

    pub fn differs(self, other: Term<'t>) -> Term<'t> {
        !self.equals(other)
    }

    pub fn is(self, value: i128) -> Term<'t> {
        self.equals(self.like(value))
    }

    pub fn less(self, other: Term<'t>, signed: bool) -> Term<'t> {
        self.test(if signed { "bvslt" } else { "bvult" }, &[other])
    }

    /// Whether the unsigned value is below `bound`, which need not fit the width.
    pub fn is_below(self, bound: u64) -> Term<'t> {
        if bound.checked_shr(self.width()).is_some_and(|excess| excess != 0) {
            return self.terms.bool(true);
        }
        self.less(self.like(bound.into()), false)
    }

    pub fn select(self, if_true: Term<'t>, if_false: Term<'t>) -> Term<'t> {
        self.terms.make(Head::Apply("ite"), &[self, if_true, if_false], if_true.sort())
    }

    /// A boolean as one bit.
    pub fn to_bit(self) -> Term<'t> {
        self.select(self.terms.int(1, 1), self.terms.int(1, 0))
    }

    /// `width` bits, from bit `low` up.
    pub fn extract(self, low: u32, width: u32) -> Term<'t> {
        self.terms.make(Head::Extract(low), &[self], Sort::Bits(width))
    }

    pub fn bit(self, index: u32) -> Term<'t> {
        self.extract(index, 1).is(1)
    }

    /// Whether the top bit is set.
    pub fn is_negative(self) -> Term<'t> {
        self.bit(self.width() - 1)
    }

    /// This term above `low`.
    pub fn concat(self, low: Term<'t>) -> Term<'t> {
        self.terms.make(Head::Apply("concat"), &[self, low], Sort::Bits(self.width() + low.width()))
    }

    /// Truncates or extends to `width`.
    pub fn resize(self, width: u32, signed: bool) -> Term<'t> {
        if width <= self.width() {
            self.extract(0, width)
        } else if signed {
            self.terms.make(Head::SignExtend, &[self], Sort::Bits(width))
        } else {
            self.terms.int(width - self.width(), 0).concat(self)
        }
    }

    /// Whether truncating to `width` keeps the value.
    pub fn fits(self, width: u32, signed: bool) -> Term<'t> {
        self.resize(width, signed).resize(self.width(), signed).equals(self)
    }

    pub fn shl(self, count: Term<'t>) -> Term<'t> {
        self.apply("bvshl", &[count])
    }

    pub fn shr(self, count: Term<'t>, signed: bool) -> Term<'t> {
        self.apply(if signed { "bvashr" } else { "bvlshr" }, &[count])
    }

    /// The float of `sort` that these bits encode.
    pub fn decode(self, sort: Sort) -> Term<'t> {
        self.terms.make(Head::Decode, &[self], sort)
    }

    /// The bits of this float, with `nan`, which must encode a NaN, standing for NaN.
    pub fn encode(self, nan: Term<'t>) -> Term<'t> {
        self.terms.make(Head::Encode, &[self, nan], nan.sort())
    }

    /// The float of `sort` nearest to this float or signed integer, ties to even.
    pub fn round(self, sort: Sort) -> Term<'t> {
        self.terms.make(Head::Round, &[self], sort)
    }

    /// The float of `sort` nearest to this unsigned integer, ties to even.
    pub fn round_unsigned(self, sort: Sort) -> Term<'t> {
        self.terms.make(Head::RoundUnsigned, &[self], sort)
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $on_bool:literal $on_bits:literal,)*) => {$(
        impl<'t> $operator for Term<'t> {
            type Output = Term<'t>;

            fn $method(self, other: Term<'t>) -> Term<'t> {
                self.apply(if self.sort() == Sort::Bool { $on_bool } else { $on_bits }, &[other])
            }
        }
    )*};
}

binary_operators! {
    BitAnd bitand "and" "bvand",
    BitOr bitor "or" "bvor",
    BitXor bitxor "xor" "bvxor",
    Add add "xor" "bvadd",
    Sub sub "xor" "bvsub",
    Mul mul "and" "bvmul",
}

impl<'t> Not for Term<'t> {
    type Output = Term<'t>;

    fn not(self) -> Term<'t> {
        self.apply(if self.sort() == Sort::Bool { "not" } else { "bvnot" }, &[])
    }
}

impl<'t> Neg for Term<'t> {
    type Output = Term<'t>;

    fn neg(self) -> Term<'t> {
        self.apply(if let Sort::Float(..) = self.sort() { "fp.neg" } else { "bvneg" }, &[])
    }
}
