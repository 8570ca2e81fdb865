//! Looks for inputs and target choices that make a formula hold whatever the source chooses.
//!
//! z3 is weak on quantified bit vectors, so the quantifier is unfolded here. The solver proposes inputs that beat every
//! source strategy tried so far; then it looks for source choices that answer those inputs, and they become one more
//! strategy. No proposal means a proof, and no answer means a counterexample. A strategy gives each choice a term over
//! the inputs and the target's choices, so that one of them covers many inputs.

use std::time::Instant;

use hashbrown::HashMap;

use super::guess::Guesses;
use super::script::Script;
use super::solver::{Answer, Solver, SolverError};
use super::term::{Marks, Term};

/// The round at which z3's own handling of quantifiers gets a try.
const QUANTIFIER_ROUND: usize = 16;
const MAX_ROUNDS: usize = 400;
const COUNT_BITS: u32 = 8;

/// A term for each of some variables.
#[derive(Clone, Default)]
pub struct Model<'t>(HashMap<u32, Term<'t>>);

impl<'t> Model<'t> {
    pub(super) fn new(variables: &[Term<'t>], values: impl IntoIterator<Item = Term<'t>>) -> Model<'t> {
        Model(variables.iter().map(|variable| variable.id).zip(values).collect())
    }

    pub(super) fn apply_all(&self, roots: &[Term<'t>]) -> Vec<Term<'t>> {
        let replace = |variable: Term<'t>| self.0.get(&variable.id).copied().unwrap_or(variable);
        roots.first().map_or_else(Vec::new, |root| root.terms.substitute(roots, Marks::empty(), replace))
    }

    pub(super) fn apply(&self, term: Term<'t>) -> Term<'t> {
        self.apply_all(&[term])[0]
    }

    /// The constant that each of `wanted` comes to, with the variables that the model leaves open at their defaults.
    pub fn evaluate(
        &self,
        solver: &mut Solver,
        wanted: &[Term<'t>],
        deadline: Instant,
    ) -> Result<Option<Vec<Term<'t>>>, SolverError> {
        let Some(terms) = wanted.first().map(|term| term.terms) else { return Ok(Some(Vec::new())) };
        let mut wanted = wanted.to_vec();
        // The default of an undef input is that input's own variable, which takes a second pass.
        for _ in 0..2 {
            wanted = terms.substitute(&self.apply_all(&wanted), Marks::empty(), Term::default_choice);
        }
        let script = Script { formula: terms.bool(true), quantified: false, wanted: &wanted };
        Ok(if let Answer::Sat(values) = solver.check(&script, deadline)? { Some(values) } else { None })
    }
}

/// How a search ended.
pub enum Outcome<'t> {
    /// The source always has a way to make the formula false.
    Impossible,
    /// With these inputs and target choices, it has none. If the formula has unknown functions, that is not certain.
    Found(Model<'t>),
    Unknown(String),
}

struct Search<'a, 't> {
    solver: &'a mut Solver,
    formula: Term<'t>,
    /// The source's choices.
    choices: Vec<Term<'t>>,
    guesses: Guesses<'t>,
    deadline: Instant,
}

/// Searches for a way to make `formula` hold for all of the source's choices.
pub fn search<'t>(solver: &mut Solver, formula: Term<'t>, deadline: Instant) -> Result<Outcome<'t>, SolverError> {
    let terms = formula.terms;
    // Whether to use an unknown function is no choice worth searching: the source does as the target does.
    let pinned = terms.variables(&[formula], Marks::SOURCE | Marks::OPAQUE);
    let formula = Guesses::new(formula, &pinned).openings()[0].apply(formula);
    let choices = terms.variables(&[formula], Marks::SOURCE);
    let guesses = Guesses::new(formula, &choices);
    let mut beaten: Vec<_> = guesses.openings().iter().map(|strategy| strategy.apply(formula)).collect();
    let mut search = Search { solver, formula, choices, guesses, deadline };
    for round in 0..MAX_ROUNDS {
        let model = match search.propose(terms.all(beaten.iter().copied()), round)? {
            Outcome::Found(model) => model,
            other => return Ok(other),
        };
        let strategy = match search.answer(&model)? {
            Answer::Sat(strategy) => Model::new(&search.choices, strategy),
            Answer::Unsat => return Ok(Outcome::Found(model)),
            Answer::Unknown(reason) => return Ok(Outcome::Unknown(reason)),
        };
        let instance = strategy.apply(formula);
        // The replay leaves unknown functions free, so it can undo a proposal that rests on them.
        if formula.has(Marks::OPAQUE) && (beaten.contains(&instance) || round == QUANTIFIER_ROUND - 1) {
            return Ok(Outcome::Found(model));
        }
        if beaten.contains(&instance) {
            return Ok(Outcome::Unknown("the solver's counterexample did not hold when it was replayed".to_owned()));
        }
        beaten.push(instance);
    }
    Ok(Outcome::Unknown("the source has too many ways to choose".to_owned()))
}

impl<'t> Search<'_, 't> {
    /// Inputs and target choices under which `beaten` holds.
    fn propose(&mut self, beaten: Term<'t>, round: usize) -> Result<Outcome<'t>, SolverError> {
        let mut wanted = self.formula.terms.discover(&[self.formula, beaten], Marks::VARIABLE);
        wanted.retain(|term| term.operands().is_empty() && !term.has(Marks::SOURCE));
        let mut answer = Answer::Unknown(String::new());
        if round == QUANTIFIER_ROUND {
            let now = Instant::now();
            let script = Script { formula: self.formula & beaten, quantified: true, wanted: &wanted };
            answer = self.solver.check(&script, now + self.deadline.saturating_duration_since(now) / 4)?;
        }
        if let Answer::Unknown(_) = answer {
            let script = Script { formula: beaten, quantified: false, wanted: &wanted };
            answer = self.solver.check(&script, self.deadline)?;
        }
        Ok(match answer {
            Answer::Sat(values) => Outcome::Found(Model::new(&wanted, values)),
            Answer::Unsat => Outcome::Impossible,
            Answer::Unknown(reason) => Outcome::Unknown(reason),
        })
    }

    /// A term for each choice that makes the formula false under `model`. With no choices, this replays the model.
    fn answer(&mut self, model: &Model<'t>) -> Result<Answer<Term<'t>>, SolverError> {
        let terms = self.formula.terms;
        let escapes = !model.apply(self.formula);
        let mut wanted = self.choices.clone();
        let (mut guessed, mut departures) = (terms.bool(true), terms.int(COUNT_BITS, 0));
        for (&choice, guesses) in self.choices.iter().zip(self.guesses.lists()) {
            let matches: Vec<_> = model.apply_all(guesses).into_iter().map(|guess| choice.equals(guess)).collect();
            guessed = guessed & terms.any(matches.iter().copied());
            departures = departures + (!matches[0]).to_bit().resize(COUNT_BITS, false);
            wanted.extend(matches);
        }
        let mut check =
            |formula| self.solver.check(&Script { formula, quantified: false, wanted: &wanted }, self.deadline);
        // An answer that stays near the best guesses is the likeliest to serve other inputs too.
        let limits = [2, 4].into_iter().filter(|&limit| limit < self.choices.len() as u64);
        let mut answer = Answer::Unsat;
        for wish in limits.map(|limit| guessed & departures.is_below(limit)).chain([guessed, terms.bool(true)]) {
            if let Answer::Unsat = answer {
                answer = check(escapes & wish)?;
            }
        }
        let Answer::Sat(values) = answer else { return Ok(answer) };
        let (constants, mut matches) = values.split_at(self.choices.len());
        let generalise = |(&constant, guesses): (&Term<'t>, &Vec<Term<'t>>)| {
            let own = matches.split_off(..guesses.len()).expect("each guess was compared");
            own.iter().position(|equal| equal.as_bool() == Some(true)).map_or(constant, |index| guesses[index])
        };
        Ok(Answer::Sat(constants.iter().zip(self.guesses.lists()).map(generalise).collect()))
    }
}
