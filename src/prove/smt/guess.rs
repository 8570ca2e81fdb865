//! Terms that the source's choices might usefully equal. A bad guess costs time, and never changes a verdict.

use hashbrown::HashMap;

use super::search::Model;
use super::term::{Head, Marks, Origin, Sort, Term};
use crate::ir::ApInt;

/// How many guesses of one kind a choice gets.
const PER_KIND: usize = 6;

/// The guesses for the source's choices in one formula. None of them contains such a choice.
pub struct Guesses<'t> {
    openings: [Model<'t>; 3],
    lists: Vec<Vec<Term<'t>>>,
}

impl<'t> Guesses<'t> {
    pub fn new(formula: Term<'t>, choices: &[Term<'t>]) -> Guesses<'t> {
        let parts = formula.terms.within(&[formula], Marks::empty());
        let mut peers: HashMap<_, Vec<_>> = HashMap::new();
        let mut others: HashMap<_, Vec<_>> = HashMap::new();
        for &part in parts.iter().filter(|part| part.has(Marks::VARIABLE) && !part.has(Marks::SOURCE)) {
            others.entry(part.sort()).or_default().push(part);
            peers.entry(family(part)).or_default().push(part);
        }
        let mirrored = mirror(choices, &peers);
        let mirror = Model::new(choices, mirrored.iter().copied());
        let wishes = wishes(&parts, &mirror);
        let mut lists = Vec::new();
        for (&choice, &mirrored) in choices.iter().zip(&mirrored) {
            let mut list = Vec::new();
            let kinds =
                [wishes.get(&choice.id), Some(&vec![mirrored]), peers.get(&family(choice))].map(Option::<&_>::cloned);
            for kind in kinds.into_iter().flatten().chain([extremes(choice)]).chain(others.get(&choice.sort()).cloned())
            {
                let new: Vec<_> = kind.into_iter().filter(|guess| !list.contains(guess)).take(PER_KIND).collect();
                list.extend(new);
            }
            lists.push(list);
        }
        // Each wish takes the other choices to be mirrored, so two wishes about one sum spoil each other.
        let last = choices.iter().rposition(|choice| wishes.contains_key(&choice.id));
        let one_wish =
            (0..choices.len()).map(|index| if Some(index) == last { lists[index][0] } else { mirrored[index] });
        let openings = [mirror, Model::new(choices, lists.iter().map(|list| list[0])), Model::new(choices, one_wish)];
        Guesses { openings, lists }
    }

    /// The strategies to start with: copy the target, and aim at its result with every choice or with one.
    pub fn openings(&self) -> &[Model<'t>] {
        &self.openings
    }

    /// The guesses for each choice, best first.
    pub fn lists(&self) -> &[Vec<Term<'t>>] {
        &self.lists
    }
}

fn family(term: Term) -> Option<(Origin, Sort)> {
    term.as_choice().map(|choice| (choice.origin, term.sort()))
}

/// Pairs the source's nth choice of each family with the target's nth, or else its last.
fn mirror<'t>(choices: &[Term<'t>], peers: &HashMap<Option<(Origin, Sort)>, Vec<Term<'t>>>) -> Vec<Term<'t>> {
    let mut seen = HashMap::new();
    let counterpart = |&choice: &Term<'t>| {
        let index = *seen.entry(family(choice)).and_modify(|count| *count += 1).or_insert(0);
        peers.get(&family(choice)).map_or_else(|| choice.default_choice(), |peers| peers[index.min(peers.len() - 1)])
    };
    choices.iter().map(counterpart).collect()
}

fn extremes(choice: Term) -> Vec<Term> {
    let terms = choice.terms;
    match choice.sort() {
        Sort::Bits(width) => {
            let signed = [ApInt::signed_min(width), ApInt::signed_max(width)].map(|value| terms.constant(value));
            [0, -1, 1, 2].map(|value| choice.like(value)).into_iter().chain(signed).collect()
        }
        _ => vec![terms.bool(false), terms.bool(true)],
    }
}

/// For each choice, the values that would solve some equation in the formula, the outermost equations first.
fn wishes<'t>(parts: &[Term<'t>], mirror: &Model<'t>) -> HashMap<u32, Vec<Term<'t>>> {
    let chosen: Vec<_> = parts.iter().copied().filter(|part| part.has(Marks::SOURCE)).collect();
    let mirrored: HashMap<_, _> = chosen.iter().map(|part| part.id).zip(mirror.apply_all(&chosen)).collect();
    let settled = |term: Term<'t>| mirrored.get(&term.id).copied().unwrap_or(term);
    let mut wishes: HashMap<u32, Vec<Term>> = HashMap::new();
    for &part in chosen.iter().rev() {
        let mut requests = Vec::new();
        if *part.head() == Head::Apply("=") {
            let [a, b] = [part.operand(0), part.operand(1)];
            requests.extend([(a, settled(b)), (b, settled(a))].into_iter().filter(|pair| pair.1.has(Marks::VARIABLE)));
        } else if let Some(wanted) = wishes.get(&part.id) {
            for (index, operand) in part.operands().into_iter().enumerate() {
                requests
                    .extend(wanted.iter().filter_map(|&value| Some((operand, invert(part, index, value, settled)?))));
            }
        }
        for (term, value) in requests.into_iter().filter(|(term, _)| term.has(Marks::SOURCE)) {
            let list = wishes.entry(term.id).or_default();
            if list.len() < PER_KIND && !list.contains(&value) {
                list.push(value);
            }
        }
    }
    wishes
}

/// A value for operand `index` of `term` that tends to make it `value`, with the other operands `settled`.
fn invert<'t>(
    term: Term<'t>,
    index: usize,
    value: Term<'t>,
    settled: impl Fn(Term<'t>) -> Term<'t>,
) -> Option<Term<'t>> {
    let operand = term.operand(index);
    let other = || settled(term.operand(1 - index));
    Some(match (term.head(), index) {
        (Head::Apply("ite"), 0) => return None,
        (Head::Apply("bvadd"), _) => value - other(),
        (Head::Apply("bvsub"), 0) => value + other(),
        (Head::Apply("bvsub"), _) => other() - value,
        (Head::Apply("bvxor"), _) => value ^ other(),
        (Head::Apply("bvmul"), _) => inverse_product(value, other()),
        (Head::Apply("bvudiv" | "bvsdiv"), 0) => value * other(),
        (Head::Apply("bvshl"), 0) => value.shr(other(), false),
        (Head::Apply("bvlshr" | "bvashr"), 0) => value.shl(other()),
        (Head::Apply(name @ ("bvnot" | "bvneg" | "fp.neg")), _) => value.apply(name, &[]),
        (Head::Apply("concat"), 0) => value.extract(term.operand(1).width(), operand.width()),
        (Head::Apply("concat") | Head::SignExtend, _) => value.extract(0, operand.width()),
        (&Head::Extract(low), _) => {
            let place = |bits: Term<'t>| bits.resize(operand.width(), false).shl(operand.like(low.into()));
            place(value) | settled(operand) & !place(value.like(-1))
        }
        (Head::Decode, _) => value.encode(operand.terms.int(operand.width(), -1)),
        (Head::Encode, 0) => value.decode(operand.sort()),
        (Head::Round, _) if matches!(operand.sort(), Sort::Float(..)) => value.round(operand.sort()),
        _ => return (operand.sort() == value.sort()).then_some(value),
    })
}

/// A number that gives `product` when multiplied by `factor`, if the factor is a constant and there is one.
fn inverse_product<'t>(product: Term<'t>, factor: Term<'t>) -> Term<'t> {
    let Some(constant) = factor.as_constant().filter(|constant| !constant.is_zero()) else { return product };
    let twos = constant.trailing_zeros();
    let odd = constant.lshr(twos);
    // Each step of Newton's method doubles the number of right bits.
    let step = |inverse: ApInt, _| inverse.add(&inverse).sub(&odd.mul(&inverse).mul(&inverse));
    let inverse = (0..odd.width().ilog2()).fold(odd.clone(), step);
    product.shr(product.like(twos.into()), false) * product.terms.constant(inverse)
}
