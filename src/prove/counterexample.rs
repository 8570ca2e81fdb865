//! A counterexample as a person reads it: the inputs, then each function's path with the value of each instruction.

use std::fmt::Write;

use hashbrown::HashMap;

use super::encode::{Behaviour, Lane, Subject};
use super::refine::Runs;
use super::smt::{SolverError, Term};
use crate::ir::{ApFloat, ApInt, FloatType, Module, Param, Type, TypeKind, Value};
use crate::opt::Fact;
use crate::text::{FunctionText, type_text};

/// Longer instructions do not push the column of values further right.
const MAX_COLUMN: usize = 64;

/// Inputs on which the target does something that the source cannot.
#[derive(Clone)]
pub struct Counterexample {
    pub complaint: &'static str,
    /// The inputs and both runs, as lines of text.
    pub trace: String,
    pub has_poison_input: bool,
}

impl Counterexample {
    /// `evaluate` gives the constant that each term comes to, unless that takes too long.
    pub fn new<'t>(
        runs: &Runs<'_, 't>,
        complaint: &'static str,
        evaluate: impl FnOnce(&[Term<'t>]) -> Result<Option<Vec<Term<'t>>>, SolverError>,
    ) -> Result<Counterexample, SolverError> {
        let inputs = runs.inputs.iter().flatten();
        let mut wanted: Vec<_> =
            inputs.clone().flat_map(|input| [input.bits(), input.is_poison, input.is_undef]).collect();
        for behaviour in [&runs.source, &runs.target] {
            wanted.extend(behaviour.faults.iter().map(|fault| fault.condition));
            for step in &behaviour.steps {
                wanted.extend(step.value.lanes.iter().flat_map(|lane| [lane.bits, lane.poison]).chain([step.reached]));
            }
        }
        let Some(constants) = evaluate(&wanted)? else {
            let trace = "The solver ran out of time working out the values.\n".to_owned();
            return Ok(Counterexample { complaint, trace, has_poison_input: false });
        };
        let values = Values(wanted.iter().map(|term| term.id()).zip(constants).collect());
        let has_poison_input = inputs.clone().any(|input| values.holds(input.is_poison));
        let mut trace = table(&[
            ("Inputs", values.inputs(runs)),
            ("Known", facts(runs.subjects[0])),
            ("Source", values.path(runs.subjects[0], &runs.source)),
            ("Target", values.path(runs.subjects[1], &runs.target)),
        ]);
        if inputs.clone().any(|input| values.holds(input.is_undef)) {
            trace += "An undef input can have another value at each use.\n";
        }
        Ok(Counterexample { complaint, trace, has_poison_input })
    }
}

/// A line of IR, and what it comes to.
type Row = (String, String);

fn facts(Subject { module, function, facts, .. }: Subject) -> Vec<Row> {
    let printer = FunctionText::new(module, function);
    let claim = |fact: &Fact| match fact {
        Fact::Bits(known) => format!("bits {:#X} are clear and {:#X} set", known.zeros.to_big(), known.ones.to_big()),
        Fact::SignBits(count) => format!("the top {count} bits are equal"),
        Fact::WellDefined => "neither undef nor poison".to_owned(),
    };
    facts.iter().map(|(value, fact)| (printer.value(*value), claim(fact))).collect()
}

fn table(sections: &[(&str, Vec<Row>)]) -> String {
    let widths = sections.iter().flat_map(|(_, rows)| rows).map(|(code, _)| code.chars().count());
    let column = widths.filter(|&width| width <= MAX_COLUMN).max().unwrap_or(0);
    let mut text = String::new();
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("{title}:\n");
        for (code, value) in rows {
            let written = if value.is_empty() {
                writeln!(text, "  {code}")
            } else {
                writeln!(text, "  {code:column$}  ; {value}")
            };
            written.expect("a string takes any text");
        }
    }
    text
}

/// The constant that each term comes to, by its id.
struct Values<'t>(HashMap<u32, Term<'t>>);

impl<'t> Values<'t> {
    fn holds(&self, condition: Term) -> bool {
        self.0[&condition.id()].as_bool() == Some(true)
    }

    fn lane(&self, lane: Lane, ty: Type) -> String {
        let bits = self.0[&lane.bits.id()].as_constant().expect("a lane's bits come to a number");
        if self.holds(lane.poison) { "poison".to_owned() } else { scalar(ty, bits) }
    }

    fn inputs(&self, runs: &Runs) -> Vec<Row> {
        let Subject { module, function, .. } = runs.subjects[0];
        let printer = FunctionText::new(module, function);
        let row = |(index, param): (usize, &Param)| {
            let mut lanes = runs.inputs[index].iter();
            let value = nested(module, param.ty, &mut |ty| match lanes.next().expect("each scalar has a lane") {
                input if self.holds(input.is_undef) && !self.holds(input.is_poison) => "undef".to_owned(),
                input => self.lane(Lane { bits: input.bits(), poison: input.is_poison }, ty),
            });
            (format!("{} {}", type_text(module, param.ty), printer.value(Value::param(index as u32))), value)
        };
        function.params.iter().enumerate().map(row).collect()
    }

    /// The instructions that run, up to the first with undefined behaviour.
    fn path(&self, Subject { module, function, .. }: Subject, behaviour: &Behaviour) -> Vec<Row> {
        let printer = FunctionText::new(module, function);
        let fault = behaviour.faults.iter().find(|fault| self.holds(fault.condition));
        let mut rows = Vec::new();
        for (index, step) in behaviour.steps.iter().enumerate().filter(|(_, step)| self.holds(step.reached)) {
            if let Some(fault) = fault.filter(|fault| fault.step.is_none_or(|at| at == index)) {
                let place = if fault.step.is_some() { printer.instruction(step.inst) } else { "on entry".to_owned() };
                rows.push((place, format!("undefined behaviour: {}", fault.cause)));
                break;
            }
            let mut lanes = step.value.lanes.iter();
            let value =
                nested(module, step.value.ty, &mut |ty| self.lane(*lanes.next().expect("each scalar has a lane"), ty));
            rows.push((printer.instruction(step.inst), value));
        }
        rows
    }
}

/// A value of type `ty` in brackets as IR has them, with each scalar from `next`.
fn nested(module: &Module, ty: Type, next: &mut dyn FnMut(Type) -> String) -> String {
    let (open, close) = match ty.kind() {
        TypeKind::Void => return String::new(),
        TypeKind::Vector { .. } => ("<", ">"),
        TypeKind::Array => ("[", "]"),
        TypeKind::Struct => ("{", "}"),
        _ => return next(ty),
    };
    let elements = (0..module.types.element_count(ty).unwrap_or(0)).filter_map(|index| module.types.element(ty, index));
    format!("{open}{}{close}", elements.map(|element| nested(module, element, next)).collect::<Vec<_>>().join(", "))
}

fn scalar(ty: Type, bits: &ApInt) -> String {
    let hex = format!("0x{:0digits$X}", bits.to_big(), digits = bits.width().div_ceil(4) as usize);
    match ty.kind() {
        TypeKind::Int(1) => bits.is_one().to_string(),
        TypeKind::Int(_) if bits.is_negative() || bits.active_bits() > 8 => format!("{} ({hex})", bits.to_big_signed()),
        TypeKind::Int(_) => bits.to_big().to_string(),
        TypeKind::Float(format) if format != FloatType::PpcFp128 => {
            let number = f64::from_bits(ApFloat::new(format, bits).convert(FloatType::Double).0.bits as u64);
            if format.bits() <= 32 { format!("{:?} ({hex})", number as f32) } else { format!("{number:?} ({hex})") }
        }
        _ => hex,
    }
}
