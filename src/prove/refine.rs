//! Decides refinement: wherever the source is free of undefined behaviour, so is the target, and whatever the target
//! can return, the source can return too, or else poison.

use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};

use super::contract;
use super::counterexample::Counterexample;
use super::encode::{Behaviour, Encoder, Lane, Pointers, Reading, Subject, Unsupported, choose_again};
use super::inputs::{Domain, Input, arguments, inputs};
use super::smt::{Marks, Origin, Outcome, Solver, SolverError, Term, Terms, search};
use crate::diagnostic::Span;

/// The time allowed for making a counterexample simpler, and again for working out its values.
const EXPLAINING: Duration = Duration::from_secs(2);

/// One of the two functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Source,
    Target,
}

/// Whether the target refines the source.
#[derive(Clone)]
pub enum Verdict {
    Proved,
    Wrong(Counterexample),
    Unknown { reason: String, place: Option<(Side, Span)> },
}

impl Verdict {
    pub fn unknown(reason: impl Into<String>) -> Verdict {
        Verdict::Unknown { reason: reason.into(), place: None }
    }
}

/// Both functions, run on the same inputs.
pub struct Runs<'m, 't> {
    pub subjects: [Subject<'m>; 2],
    pub inputs: Vec<Vec<Input<'t>>>,
    pub source: Behaviour<'t>,
    pub target: Behaviour<'t>,
}

/// A way for refinement to fail.
struct Question<'t> {
    failure: Term<'t>,
    complaint: &'static str,
    /// Whether a later question covers this one, which is asked first for being easier.
    is_shortcut: bool,
}

/// A solver, with the limits of its work.
pub struct Prover {
    solver: Solver,
    time_limit: Duration,
    domain: Domain,
}

impl Prover {
    /// Each check may take `time_limit`, and covers the inputs in `domain`.
    pub fn new(time_limit: Duration, domain: Domain) -> Prover {
        Prover { solver: Solver::default(), time_limit, domain }
    }

    /// Whether the second of `subjects` refines the first. Their parameters and results must have the same lanes.
    ///
    /// A counterexample is sought among addresses. A proof must then hold with `pointers` too.
    pub fn check(&mut self, subjects: [Subject; 2], pointers: Pointers) -> Result<Verdict, SolverError> {
        self.solver.forget();
        let mut check = Check {
            solver: &mut self.solver,
            subjects,
            deadline: Instant::now() + self.time_limit,
            reading: Reading::LangRef,
            pointers: Pointers::Addresses,
            disputed: None,
            has_pointers: false,
        };
        let verdict = check.under_both_readings(self.domain)?;
        let Verdict::Proved = verdict else { return Ok(verdict) };
        if let Some(reason) = contract::difference(subjects) {
            return Ok(Verdict::unknown(reason));
        }
        check.pointers = pointers;
        if check.has_pointers && pointers == Pointers::WithProvenance {
            check.under_both_readings(self.domain)
        } else {
            Ok(verdict)
        }
    }
}

struct Check<'a, 'm> {
    solver: &'a mut Solver,
    subjects: [Subject<'m>; 2],
    deadline: Instant,
    reading: Reading,
    pointers: Pointers,
    disputed: Option<&'static str>,
    has_pointers: bool,
}

impl<'m> Check<'_, 'm> {
    fn under_both_readings(&mut self, domain: Domain) -> Result<Verdict, SolverError> {
        self.reading = Reading::LangRef;
        let first = self.up_to(domain)?;
        let Some(disputed) = self.disputed.filter(|_| !matches!(first, Verdict::Unknown { .. })) else {
            return Ok(first);
        };
        self.reading = Reading::Alive2;
        Ok(match (first, self.up_to(domain)?) {
            (first @ Verdict::Proved, Verdict::Proved) | (first @ Verdict::Wrong(_), Verdict::Wrong(_)) => first,
            (_, unknown @ Verdict::Unknown { .. }) => unknown,
            _ => Verdict::unknown(format!("the answer depends on {disputed}, which the LangRef leaves unclear")),
        })
    }

    /// Undef inputs come last, since they bring choices to every use.
    fn up_to(&mut self, domain: Domain) -> Result<Verdict, SolverError> {
        match self.within(domain.min(Domain::Poison))? {
            Verdict::Proved if domain == Domain::Undef => self.within(domain),
            Verdict::Wrong(example) if example.has_poison_input => {
                let deadline = self.deadline;
                self.deadline = deadline.min(Instant::now() + EXPLAINING);
                let plainer = self.within(Domain::Defined)?;
                self.deadline = deadline;
                Ok(if let Verdict::Wrong(_) = plainer { plainer } else { Verdict::Wrong(example) })
            }
            verdict => Ok(verdict),
        }
    }

    fn run<'t>(&self, terms: &'t Terms, domain: Domain) -> Result<Runs<'m, 't>, (Side, Unsupported)> {
        let inputs = inputs(terms, self.subjects[0], domain, self.pointers).map_err(|error| (Side::Source, error))?;
        let run = |side: Side, marks| {
            let subject = self.subjects[side as usize];
            let encoder = Encoder::new(subject, terms, marks, self.reading, self.pointers);
            encoder.run(arguments(&inputs, subject, marks)).map_err(|error| (side, error))
        };
        let (source, target) = (run(Side::Source, Marks::SOURCE)?, run(Side::Target, Marks::TARGET)?);
        Ok(Runs { subjects: self.subjects, inputs, source, target })
    }

    fn within(&mut self, domain: Domain) -> Result<Verdict, SolverError> {
        let terms = Terms::default();
        let runs = match self.run(&terms, domain) {
            Ok(runs) => runs,
            Err((side, Unsupported { reason, span })) => {
                return Ok(Verdict::Unknown { reason, place: span.map(|span| (side, span)) });
            }
        };
        self.disputed = self.disputed.or(runs.source.disputed).or(runs.target.disputed);
        self.has_pointers |= runs.source.has_pointers || runs.target.has_pointers;
        let mut premise = !terms.any(runs.source.faults.iter().map(|fault| fault.condition));
        if domain == Domain::Undef {
            if undef_inputs_add_nothing(&terms, &runs) {
                return Ok(Verdict::Proved);
            }
            premise = premise & terms.any(runs.inputs.iter().flatten().map(|input| input.is_undef));
        }
        let mut verdict = Verdict::Proved;
        for question in questions(&terms, &runs) {
            match self.ask(&runs, premise, &question)? {
                wrong @ Verdict::Wrong(_) => return Ok(wrong),
                unknown @ Verdict::Unknown { .. } if !question.is_shortcut => verdict = unknown,
                _ => {}
            }
            if Instant::now() >= self.deadline && matches!(verdict, Verdict::Unknown { .. }) {
                break;
            }
        }
        Ok(verdict)
    }

    fn ask<'t>(
        &mut self,
        runs: &Runs<'_, 't>,
        premise: Term<'t>,
        question: &Question<'t>,
    ) -> Result<Verdict, SolverError> {
        let (formula, now) = (premise & question.failure, Instant::now());
        let share = if question.is_shortcut { 4 } else { 1 };
        let outcome = search(self.solver, formula, now + self.deadline.saturating_duration_since(now) / share)?;
        Ok(match (outcome, formula.approximation()) {
            (Outcome::Impossible, _) => Verdict::Proved,
            (Outcome::Found(_), _) if self.pointers == Pointers::WithProvenance => {
                Verdict::unknown("the answer may depend on provenance: which object a pointer is based on")
            }
            (Outcome::Found(_), Some(subject)) => Verdict::unknown(format!("the answer may depend on {subject}")),
            (Outcome::Unknown(reason), _) => Verdict::unknown(reason),
            (Outcome::Found(model), None) => {
                let evaluate = |wanted: &[Term<'t>]| model.evaluate(self.solver, wanted, Instant::now() + EXPLAINING);
                Verdict::Wrong(Counterexample::new(runs, question.complaint, evaluate)?)
            }
        })
    }
}

/// Whether a result that `freeze` has fixed in the source may vary between uses in the target.
fn may_thaw(source: &Lane, target: &Lane) -> bool {
    source.bits.has(Marks::FROZEN) && target.bits.has(Marks::UNDEF)
}

/// If the target looks at each undef input once, the source can take the same value at every use, and the case is one
/// of those with defined inputs.
fn undef_inputs_add_nothing(terms: &Terms, runs: &Runs) -> bool {
    let results = runs.target.result.iter().flat_map(|lane| [lane.bits, lane.poison]);
    let roots: Vec<_> = results.chain(runs.target.faults.iter().map(|fault| fault.condition)).collect();
    let origins =
        terms.variables(&roots, Marks::TARGET).into_iter().filter_map(|variable| Some(variable.as_choice()?.origin));
    let mut seen = HashSet::new();
    origins.filter(|origin| matches!(origin, Origin::Input(_))).all(|origin| seen.insert(origin))
        && !runs.target.tests_undef
        && !runs.source.result.iter().zip(&runs.target.result).any(|(source, target)| may_thaw(source, target))
}

fn mismatch<'t>(source: &Lane<'t>, target: &Lane<'t>) -> Term<'t> {
    !source.poison & (target.poison | source.bits.differs(target.bits))
}

/// The ways that refinement could fail, the easier to decide first.
fn questions<'t>(terms: &'t Terms, runs: &Runs<'_, 't>) -> Vec<Question<'t>> {
    let question = |complaint, is_shortcut| move |failure| Question { failure, complaint, is_shortcut };
    let faults = terms.any(runs.target.faults.iter().map(|fault| fault.condition));
    let mut questions = vec![question("the target has undefined behaviour where the source has none", false)(faults)];
    let (source, target) = (&runs.source.result, &runs.target.result);
    let pairs = || source.iter().zip(target);
    let poison = pairs().map(|(source, target)| !source.poison & target.poison);
    questions.extend(poison.map(question("the target returns poison where the source does not", true)));
    let values = grouped(terms, pairs().map(|(source, target)| mismatch(source, target)));
    questions.extend(values.into_iter().map(question("the target returns a value that the source cannot", false)));
    if pairs().any(|(source, target)| may_thaw(source, target)) {
        let again = [source, target].map(|lanes| choose_again(terms, lanes, Marks::UNDEF));
        let twice =
            pairs().zip(again[0].iter().zip(&again[1])).filter(|((source, target), _)| may_thaw(source, target));
        let failures = twice.map(|(first, second)| {
            // Arithmetic on undef may well choose afresh at each use, which the encoding does not let it do.
            let doubt =
                first.0.bits.has(Marks::LOOSE | Marks::UNDEF).then(|| {
                    terms.opaque("whether a NaN made from undef is fixed".to_owned(), &[], first.0.poison.sort())
                });
            (mismatch(first.0, first.1) | mismatch(second.0, second.1)) & terms.all(doubt)
        });
        let complaint = "the target's result can change from one use to the next where the source's cannot";
        questions.extend(grouped(terms, failures).into_iter().map(question(complaint, false)));
    }
    questions.retain(|question| question.failure.as_bool() != Some(false));
    questions
}

/// Joins the `failures` that share a choice of the source. It can avoid all of them if it can avoid each group.
fn grouped<'t>(terms: &'t Terms, failures: impl Iterator<Item = Term<'t>>) -> Vec<Term<'t>> {
    let (mut groups, mut merged_into, mut owners) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, mut failure) in failures.enumerate() {
        merged_into.push(index);
        for variable in terms.variables(&[failure], Marks::SOURCE) {
            let mut owner = owners.insert(variable.id(), index).unwrap_or(index);
            while owner != index {
                failure = failure | std::mem::replace(&mut groups[owner], terms.bool(false));
                owner = std::mem::replace(&mut merged_into[owner], index);
            }
        }
        groups.push(failure);
    }
    groups
}
