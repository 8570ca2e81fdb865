//! Identities applied as terms are built. They drop choices that cannot matter, and make the two sides share costly
//! operations. Arithmetic on constants is left to the solver, so that no fold is checked by the code that made it.

use super::rounding;
use super::term::{Head, Node, Sort, Term, Terms};

/// How deep one identity may lead to others.
const MAX_DEPTH: u32 = 32;
const COMMUTATIVE: [&str; 12] =
    ["=", "and", "or", "xor", "bvand", "bvor", "bvxor", "bvadd", "bvmul", "fp.eq", "fp.add RNE", "fp.mul RNE"];

impl Terms {
    /// The term, or a simpler one that equals it.
    pub(super) fn make<'t>(&'t self, head: Head, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        let node = Node::new(head, operands, sort);
        if let Some(&id) = self.simplified.borrow().get(&node) {
            return Term { terms: self, id };
        }
        self.depth.update(|depth| depth + 1);
        let simpler = (self.depth.get() <= MAX_DEPTH).then(|| simplify(&node.head, operands, sort)).flatten();
        self.depth.update(|depth| depth - 1);
        let Some(simpler) = simpler else { return self.add(node) };
        self.simplified.borrow_mut().insert(node, simpler.id);
        simpler
    }
}

fn simplify<'t>(head: &Head, operands: &[Term<'t>], sort: Sort) -> Option<Term<'t>> {
    match (head, operands) {
        // Constants go last, and otherwise the older operand first.
        (&Head::Apply(name), &[a, b]) if rank(a) > rank(b) && COMMUTATIVE.contains(&name) => {
            Some(a.terms.make(head.clone(), &[b, a], sort))
        }
        (&Head::Apply(name), &[a]) => unary(name, a),
        (&Head::Apply(name), &[a, b]) => binary(name, a, b),
        (Head::Apply("ite"), &[condition, a, b]) => select(condition, a, b),
        (&Head::Extract(low), &[a]) => extract(a, low, sort),
        (Head::Decode, &[a]) => rounding::decode(a, sort),
        (Head::Round, &[a]) => rounding::round(a, sort),
        _ => None,
    }
}

fn rank(term: Term) -> (bool, u32) {
    (matches!(term.head(), Head::Bool(_) | Head::Bits(_)), term.id)
}

/// The operand of `term`, if it applies the unary function `name`.
fn inner<'t>(term: Term<'t>, name: &'static str) -> Option<Term<'t>> {
    (*term.head() == Head::Apply(name)).then(|| term.operand(0))
}

fn unary<'t>(name: &'static str, a: Term<'t>) -> Option<Term<'t>> {
    match name {
        "not" => a.as_bool().map(|value| a.terms.bool(!value)).or_else(|| inner(a, name)),
        "fp.neg" => inner(a, name),
        "fp.isNaN" => rounding::is_nan(a),
        _ => None,
    }
}

fn binary<'t>(name: &'static str, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let terms = a.terms;
    match name {
        "and" | "or" => {
            let decisive = name == "or";
            if b.as_bool() == Some(decisive) || inner(b, "not") == Some(a) {
                return Some(terms.bool(decisive));
            }
            (a == b || b.as_bool().is_some()).then_some(a)
        }
        "=" => equation(a, b),
        "concat" => {
            let (high, low) = (a.as_constant()?, b.as_constant()?);
            let width = high.width() + low.width();
            Some(terms.constant(high.zext_or_trunc(width).shl(low.width()).or(&low.zext_or_trunc(width))))
        }
        "bvult" => Some(terms.bool(a.as_constant()?.unsigned_cmp(b.as_constant()?).is_lt())),
        "fp.mul RNE" | "fp.div RNE" => rounding::product(name, a, b),
        _ => None,
    }
}

fn equation<'t>(a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if a == b || rank(a).0 && rank(b).0 {
        return Some(a.terms.bool(a == b));
    }
    if let (Some((x, x_nan)), Some((y, y_nan))) = (a.as_encoded(), b.as_encoded())
        && x.sort() == y.sort()
    {
        return Some(x.equals(y) & (!x.test("fp.isNaN", &[]) | x_nan.equals(y_nan)));
    }
    let picks_constants = *a.head() == Head::Apply("ite") && rank(a.operand(1)).0 && rank(a.operand(2)).0;
    (picks_constants && rank(b).0).then(|| a.operand(0).select(a.operand(1).equals(b), a.operand(2).equals(b)))
}

fn select<'t>(condition: Term<'t>, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    if let Some(condition) = condition.as_bool() {
        return Some(if condition { a } else { b });
    }
    if let (Some((x, x_nan)), Some((y, y_nan))) = (a.as_encoded(), b.as_encoded())
        && x.sort() == y.sort()
    {
        return Some(condition.select(x, y).encode(condition.select(x_nan, y_nan)));
    }
    match (a.as_bool(), b.as_bool()) {
        _ if a == b => Some(a),
        (Some(value), _) => Some(if value { condition | b } else { !condition & b }),
        (_, Some(value)) => Some(if value { !condition | a } else { condition & a }),
        _ => None,
    }
}

fn extract(a: Term, low: u32, sort: Sort) -> Option<Term> {
    let Sort::Bits(width) = sort else { return None };
    match a.head() {
        _ if width == a.width() => Some(a),
        Head::Bits(value) => Some(a.terms.constant(value.lshr(low).zext_or_trunc(width))),
        Head::Extract(start) => Some(a.operand(0).extract(start + low, width)),
        _ => None,
    }
}
