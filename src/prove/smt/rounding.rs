//! Identities of IEEE arithmetic. z3 needs minutes to find most of them at real sizes, so they are applied as terms
//! are built, and the tests have z3 prove each at a small size.

use super::term::{Head, Sort, Term};
use crate::ir::ApInt;

const ROUNDED_ONCE: [&str; 4] = ["fp.add RNE", "fp.mul RNE", "fp.div RNE", "fp.sqrt RNE"];

/// The same number as `term` in the narrower `sort`, if it plainly has one.
fn narrowed(term: Term, sort: Sort) -> Option<Term> {
    match term.head() {
        Head::Apply(name @ ("fp.neg" | "fp.abs")) => Some(narrowed_plain(term.operand(0), sort)?.apply(name, &[])),
        _ => narrowed_plain(term, sort),
    }
}

fn narrowed_plain(term: Term, sort: Sort) -> Option<Term> {
    if *term.head() != Head::Decode {
        return term.as_widened().filter(|source| sort.contains(source.sort())).map(|source| source.round(sort));
    }
    let (bits, Sort::Float(e, p), Sort::Float(f, q)) = (term.operand(0).as_constant()?, term.sort(), sort) else {
        return None;
    };
    let exponent = bits.lshr(p - 1).zext_or_trunc(e).to_u64()? as i128 - (1 << (e - 1)) + (1 << (f - 1));
    let is_zero = bits.shl(1).is_zero();
    if !(is_zero || (1..(1 << f) - 1).contains(&exponent) && bits.trailing_zeros() >= p - q) {
        return None;
    }
    let [sign, exponent] = [(1, bits.is_negative().into()), (f, if is_zero { 0 } else { exponent })]
        .map(|(width, value)| term.terms.int(width, value));
    Some(sign.concat(exponent).concat(term.operand(0).extract(p - q, q - 1)).decode(sort))
}

/// `operate` on both arms of `term`, if it is a selection and `wanted` holds of one.
fn on_arms<'t>(
    term: Term<'t>,
    wanted: impl Fn(Term) -> bool,
    operate: impl Fn(Term<'t>) -> Term<'t>,
) -> Option<Term<'t>> {
    let [condition, a, b] = (*term.head() == Head::Apply("ite")).then(|| [0, 1, 2].map(|index| term.operand(index)))?;
    (wanted(a) || wanted(b)).then(|| condition.select(operate(a), operate(b)))
}

pub fn decode(bits: Term, sort: Sort) -> Option<Term> {
    match bits.head() {
        Head::Encode if bits.operand(0).sort() == sort => Some(bits.operand(0)),
        Head::Apply("bvxor") if *bits.operand(1).as_constant()? == ApInt::signed_min(bits.width()) => {
            Some(-bits.operand(0).decode(sort))
        }
        _ => on_arms(bits, |arm| arm.as_encoded().is_some(), |arm| arm.decode(sort)),
    }
}

pub fn round(term: Term, sort: Sort) -> Option<Term> {
    let (Sort::Float(e, p), Sort::Float(f, q)) = (term.sort(), sort) else { return None };
    match term.head() {
        _ if term.sort() == sort => Some(term),
        Head::Round => term.as_widened().map(|source| source.round(sort)),
        Head::Apply("fp.neg") => Some(-term.operand(0).round(sort)),
        // With over twice the precision, and range to spare, rounding twice gives what rounding once does.
        Head::Apply(name) if ROUNDED_ONCE.contains(name) && p >= 2 * q + 2 && e >= f + 3 => {
            let operands: Vec<_> =
                term.operands().iter().map(|&operand| narrowed(operand, sort)).collect::<Option<_>>()?;
            Some(operands[0].apply(name, &operands[1..]))
        }
        _ => on_arms(term, |arm| arm.as_widened().is_some(), |arm| arm.round(sort)),
    }
}

/// Rounding to nearest is symmetric, so a sign can leave a product or a quotient.
pub fn product<'t>(name: &'static str, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    match [a, b].map(|term| *term.head() == Head::Apply("fp.neg")) {
        [true, _] => Some(-(-a).apply(name, &[b])),
        [_, true] => Some(-a.apply(name, &[-b])),
        _ => None,
    }
}

/// Whether `term` is NaN, from its operands alone, so that the solver need not work out a product to tell.
pub fn is_nan(term: Term) -> Option<Term> {
    let operands = term.operands();
    let is = |name, index: usize| operands[index].test(name, &[]);
    let (nan, infinite, zero) = ("fp.isNaN", "fp.isInfinite", "fp.isZero");
    let invalid = match term.head() {
        Head::Round | Head::RoundUnsigned if matches!(operands[0].sort(), Sort::Bits(_)) => {
            return Some(term.terms.bool(false));
        }
        Head::Round | Head::Apply("fp.neg" | "fp.abs") => term.terms.bool(false),
        Head::Apply("fp.add RNE") => {
            is(infinite, 0) & is(infinite, 1) & is("fp.isNegative", 0).differs(is("fp.isNegative", 1))
        }
        Head::Apply("fp.mul RNE") => is(infinite, 0) & is(zero, 1) | is(zero, 0) & is(infinite, 1),
        Head::Apply("fp.div RNE") => is(infinite, 0) & is(infinite, 1) | is(zero, 0) & is(zero, 1),
        Head::Apply("fp.sqrt RNE") => is("fp.isNegative", 0) & !is(zero, 0),
        _ => return None,
    };
    Some(term.terms.any((0..operands.len()).map(|index| is(nan, index))) | invalid)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::super::{Outcome, Solver, Terms, search};
    use super::*;

    const NARROW: Sort = Sort::Float(3, 4);
    const WIDE: Sort = Sort::Float(6, 10);

    #[test]
    fn each_identity_holds_in_a_small_format() {
        if std::process::Command::new("z3").arg("-version").output().is_err() {
            return eprintln!("skipped, since z3 is not installed");
        }
        let (terms, mut solver) = (Terms::default(), Solver::default());
        let mut check = |head: Head, operands: &[Term], sort| {
            let operands: Vec<_> = operands.iter().map(|operand| Term { terms: &terms, id: operand.id }).collect();
            let (plain, simple) =
                (terms.intern(head.clone(), &operands, sort), terms.make(head.clone(), &operands, sort));
            assert!(plain != simple, "no identity applies to {head:?}");
            let outcome = search(&mut solver, plain.differs(simple), Instant::now() + Duration::from_secs(600));
            assert!(matches!(outcome, Ok(Outcome::Impossible)), "an identity of {head:?} is not proved");
        };
        let [x, y] = [(); 2].map(|()| terms.variable(Sort::Bits(7), None).decode(NARROW));
        let (wide_x, wide_y) = (x.round(WIDE), y.round(WIDE));
        let minus_three = terms.int(16, 0xc100).decode(WIDE);
        for name in ROUNDED_ONCE {
            let others = usize::from(name != "fp.sqrt RNE");
            check(Head::Round, &[wide_x.apply(name, &[wide_y][..others])], NARROW);
            check(Head::Round, &[wide_x.apply("fp.abs", &[]).apply(name, &[minus_three][..others])], NARROW);
            check(Head::Apply("fp.isNaN"), &[x.apply(name, &[y][..others])], Sort::Bool);
        }
        check(Head::Apply("fp.div RNE"), &[-x, -y], NARROW);
        check(Head::Round, &[-wide_x], Sort::Float(2, 3));
        check(Head::Round, &[x.test("fp.lt", &[y]).select(wide_x, minus_three)], NARROW);
        check(Head::Decode, &[x.operand(0) ^ terms.int(7, 0x40)], NARROW);
    }
}
