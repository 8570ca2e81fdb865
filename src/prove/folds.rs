//! Checks the folds that the optimiser applied, each as a local rewrite under the facts that its rule was told.
//!
//! Folds that differ only in names are checked once.

use hashbrown::HashMap;

use super::encode::{Pointers, Subject};
use super::refine::{Prover, Verdict};
use super::smt::SolverError;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{AttrSet, CastOp, Constant, Flags, Function, Module, Op, Signature, Type, Value};
use crate::opt::Fold;

/// All of a function that its meaning depends on.
#[derive(PartialEq, Eq, Hash)]
struct Shape<'f> {
    params: Vec<Type>,
    constants: Vec<(Type, &'f Constant)>,
    instructions: Vec<(Op, Flags, Type, &'f [Value])>,
    attributes: Vec<AttrSet>,
}

impl Shape<'_> {
    fn of(function: &Function) -> Shape<'_> {
        let instruction = |inst| (function[inst].op, function[inst].flags, function[inst].ty, function.operands(inst));
        let pool = &function.constants;
        let site_attributes = function.calls.values().flat_map(|site| [site.fn_attrs, site.result_attrs]);
        Shape {
            params: function.params.iter().map(|param| param.ty).collect(),
            constants: pool.ids().map(|id| (pool.type_of(id), pool.get(id))).collect(),
            instructions: function.all_insts().map(instruction).collect(),
            attributes: site_attributes.chain(function.arg_attrs.iter().copied()).collect(),
        }
    }
}

/// A fold that stands for all those of its rule and shape.
pub struct Rewrite<'f> {
    pub fold: &'f Fold,
    pub count: usize,
}

/// The distinct rewrites among `folds`, in the order of their first use.
pub fn distinct_rewrites(folds: &[Fold]) -> Vec<Rewrite<'_>> {
    let (mut rewrites, mut seen) = (Vec::new(), HashMap::new());
    for fold in folds {
        let key = (fold.rule.name, Shape::of(&fold.before), Shape::of(&fold.after), &fold.facts, fold.denormals);
        let index = *seen.entry(key).or_insert(rewrites.len());
        if index == rewrites.len() {
            rewrites.push(Rewrite { fold, count: 0 });
        }
        rewrites[index].count += 1;
    }
    rewrites
}

impl Rewrite<'_> {
    /// Whether the rewrite is right for all inputs that fit its facts.
    pub fn check(&self, module: &Module, prover: &mut Prover) -> Result<Verdict, SolverError> {
        let Fold { before, after, facts, .. } = self.fold;
        let (signature, denormals) = (&Signature::default(), self.fold.denormals);
        // The LangRef bases `inttoptr (ptrtoint p)` on `p`, and the folds follow it. The model has no such rule.
        let has = |op| before.all_insts().any(|inst| before[inst].op == Op::Cast(op));
        let is_round_trip = has(CastOp::PtrToInt) && has(CastOp::IntToPtr);
        let pointers = if is_round_trip { Pointers::Addresses } else { Pointers::WithProvenance };
        let source = Subject { module, function: before, signature, denormals, facts };
        prover.check([source, Subject { function: after, facts: &[], ..source }], pointers)
    }

    /// An error if the verdict is that it is wrong, and a warning if that is unknown.
    pub fn diagnostic(&self, verdict: &Verdict) -> Option<Diagnostic> {
        let Fold { rule, span, matched, .. } = self.fold;
        let diagnostic = match verdict {
            Verdict::Proved => return None,
            Verdict::Wrong(example) => {
                let message = format!("the rule `{}` is wrong: {}", rule.name, example.complaint);
                Diagnostic::new(Severity::Error, message).note(example.trace.trim_end())
            }
            Verdict::Unknown { reason, .. } => {
                Diagnostic::new(Severity::Warning, format!("a fold by `{}` is not proved: {reason}", rule.name))
            }
        };
        Some(matched.iter().fold(diagnostic.at(*span, rule.identity), |all, &span| all.related(span, "")))
    }
}
