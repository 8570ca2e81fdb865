//! What a function does, as terms over its inputs and its choices.
//!
//! A value is a flat list of scalar lanes, each with its bits and the condition under which it is poison. Whatever the
//! LangRef leaves open is a choice variable. Those that stand for undef are renamed at each use of a value, and
//! `freeze` renames them to ones that stay. Anything without a model here is [`Unsupported`], never guessed.

mod attribute;
mod constant;
mod control;
mod conversion;
mod float;
mod format;
mod integer;
mod intrinsic;
mod operation;
mod pointer;
mod vector;

use hashbrown::HashMap;

pub use self::control::Behaviour;
use self::format::Format;
use super::smt::{Choice, Marks, Origin, Sort, Term, Terms};
use crate::diagnostic::Span;
use crate::ir::{AttrSet, DenormalModes, Function, Module, Signature, Type, TypeKind, Value, ValueKind};
use crate::opt::Fact;

const MAX_LANES: usize = 1 << 12;
const MAX_WIDTH: u32 = 1 << 14;
const MAX_TERMS: usize = 1 << 19;
/// The lanes of all the operands together. Moving one makes no term, but takes memory.
const MAX_USED_LANES: usize = 1 << 21;
/// How many bits tell objects apart.
const OBJECT_BITS: u32 = 16;

/// Why a function has no model.
#[derive(Clone, Debug)]
pub struct Unsupported {
    pub reason: String,
    pub span: Option<Span>,
}

type Result<T> = std::result::Result<T, Unsupported>;

fn unsupported<T>(reason: impl Into<String>) -> Result<T> {
    Err(Unsupported { reason: reason.into(), span: None })
}

/// One integer, float or pointer.
#[derive(Clone, Copy)]
pub struct Lane<'t> {
    pub bits: Term<'t>,
    pub poison: Term<'t>,
}

impl<'t> Lane<'t> {
    /// The same lane, but poison also when `condition` holds.
    fn poisoned_if(self, condition: Term<'t>) -> Lane<'t> {
        Lane { bits: self.bits, poison: self.poison | condition }
    }

    fn select(condition: Term<'t>, a: Lane<'t>, b: Lane<'t>) -> Lane<'t> {
        Lane { bits: condition.select(a.bits, b.bits), poison: condition.select(a.poison, b.poison) }
    }
}

/// A value of any type, with aggregates and vectors flattened in order.
#[derive(Clone)]
pub struct Lanes<'t> {
    pub ty: Type,
    pub lanes: Vec<Lane<'t>>,
}

/// How to take the passages that the LangRef and Alive2 read differently. A verdict must hold under both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    LangRef,
    Alive2,
}

/// What a pointer's lane holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointers {
    /// Its address. That is enough to show that two functions differ, but not that they agree.
    Addresses,
    /// Its address, and above that a number for the object that it is based on; 0 for none.
    WithProvenance,
}

impl Pointers {
    /// The bits in each lane of the scalar or vector type `ty`.
    pub fn lane_width(self, module: &Module, ty: Type) -> u32 {
        let has_object = self == Pointers::WithProvenance && ty.address_space().is_some();
        module.types.layout().scalar_bits(ty) + if has_object { OBJECT_BITS } else { 0 }
    }
}

/// The scalar type of each lane of `ty`. A scalable vector gets the lanes that it has when `vscale` is 1.
pub fn lane_types(module: &Module, ty: Type) -> Result<Vec<Type>> {
    let (mut lanes, mut pending, mut budget) = (Vec::new(), vec![ty], 4 * MAX_LANES as u64);
    while let Some(ty) = pending.pop() {
        match (ty.kind(), module.types.element_count(ty)) {
            (TypeKind::Void, _) => {}
            (TypeKind::Int(bits), _) if bits > MAX_WIDTH => {
                return unsupported(format!("an integer is wider than {MAX_WIDTH} bits"));
            }
            (TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Ptr(_), _) => lanes.push(ty),
            (_, Some(count)) if count > budget.min(MAX_LANES.saturating_sub(lanes.len()) as u64) => {
                return unsupported(format!("a value has more than {MAX_LANES} elements"));
            }
            (_, Some(count)) => {
                budget -= count;
                pending.extend((0..count).rev().filter_map(|index| module.types.element(ty, index)));
            }
            _ => return unsupported("a value has a type whose contents are hidden"),
        }
    }
    Ok(lanes)
}

/// `bits` as a value of the scalar type `ty`. Every pattern is one, except among x87 floats.
pub fn valid_bits(ty: Type, bits: Term) -> Term {
    match ty.float_type().map(Format::new) {
        Some(Ok(format)) => format.canonical(bits),
        _ => bits,
    }
}

/// `lanes` with each undef choice replaced by `replace`.
fn replace_undef<'t>(terms: &'t Terms, lanes: &[Lane<'t>], replace: impl FnMut(Term<'t>) -> Term<'t>) -> Vec<Lane<'t>> {
    let roots: Vec<_> = lanes.iter().flat_map(|lane| [lane.bits, lane.poison]).collect();
    let new = terms.substitute(&roots, Marks::UNDEF, replace);
    new.chunks_exact(2).map(|pair| Lane { bits: pair[0], poison: pair[1] }).collect()
}

/// `lanes` with each undef choice replaced by a new choice of the kind `when`.
pub fn choose_again<'t>(terms: &'t Terms, lanes: &[Lane<'t>], when: Marks) -> Vec<Lane<'t>> {
    replace_undef(terms, lanes, |old| {
        let again = |choice: Choice| Choice { marks: choice.marks.difference(Marks::UNDEF) | when, ..choice };
        terms.variable(old.sort(), old.as_choice().map(again))
    })
}

/// A function with what it needs from its module.
#[derive(Clone, Copy)]
pub struct Subject<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    pub signature: &'m Signature,
    pub denormals: DenormalModes,
    /// What may be assumed of its values.
    pub facts: &'m [(Value, Fact)],
}

impl Subject<'_> {
    pub fn param_attrs(&self, index: usize) -> AttrSet {
        self.signature.param_attrs.get(index).copied().unwrap_or_default()
    }
}

/// The state of encoding one function.
pub struct Encoder<'m, 't> {
    subject: Subject<'m>,
    terms: &'t Terms,
    /// [`Marks::SOURCE`] or [`Marks::TARGET`].
    side: Marks,
    reading: Reading,
    pointers: Pointers,
    /// Each value so far, and whether it has had a use.
    values: HashMap<Value, (Lanes<'t>, bool)>,
    /// Whether control gets to the current instruction.
    reached: Term<'t>,
    behaviour: Behaviour<'t>,
    used_lanes: usize,
}

impl<'m, 't> Encoder<'m, 't> {
    pub fn new(subject: Subject<'m>, terms: &'t Terms, side: Marks, reading: Reading, pointers: Pointers) -> Self {
        let (values, reached, behaviour) = (HashMap::new(), terms.bool(true), Behaviour::default());
        Encoder { subject, terms, side, reading, pointers, values, reached, behaviour, used_lanes: 0 }
    }

    fn lane_types(&self, ty: Type) -> Result<Vec<Type>> {
        lane_types(self.subject.module, ty)
    }

    fn width(&self, scalar: Type) -> u32 {
        self.pointers.lane_width(self.subject.module, scalar)
    }

    fn defined(&self, bits: Term<'t>) -> Lane<'t> {
        Lane { bits, poison: self.terms.bool(false) }
    }

    fn poison(&self, scalar: Type) -> Lane<'t> {
        Lane { bits: self.terms.int(self.width(scalar), 0), poison: self.terms.bool(true) }
    }

    fn choose(&self, when: Marks, about: &'static str, sort: Sort) -> Term<'t> {
        self.terms.variable(sort, Some(Choice { marks: self.side | when, origin: Origin::Named(about) }))
    }

    /// Any value of the type `scalar`.
    fn choose_value(&self, when: Marks, about: &'static str, scalar: Type) -> Term<'t> {
        valid_bits(scalar, self.choose(when, about, Sort::Bits(self.width(scalar))))
    }

    /// A yes or no that floating-point arithmetic leaves open.
    fn either(&self, about: &'static str) -> Term<'t> {
        self.choose(Marks::LOOSE, about, Sort::Bool)
    }

    /// Notes that the readings differ about `subject`, and says whether to follow the LangRef's.
    fn by_langref(&mut self, subject: &'static str) -> bool {
        self.behaviour.disputed = Some(subject);
        self.reading == Reading::LangRef
    }

    /// One use of `value`.
    fn operand(&mut self, value: Value) -> Result<Lanes<'t>> {
        if self.terms.count() > MAX_TERMS || self.used_lanes > MAX_USED_LANES {
            return unsupported("the formula is too large");
        }
        if let ValueKind::Const(constant) = value.kind() {
            return self.constant(constant);
        }
        let (lanes, used) = self.values.get_mut(&value).expect("a definition is encoded before its uses");
        self.used_lanes += lanes.lanes.len();
        if !std::mem::replace(used, true) {
            return Ok(lanes.clone());
        }
        Ok(Lanes { ty: lanes.ty, lanes: choose_again(self.terms, &lanes.lanes, Marks::UNDEF) })
    }

    fn undefined_if(&mut self, condition: Term<'t>, cause: &'static str) {
        let condition = self.reached & condition;
        if condition.as_bool() != Some(false) {
            self.behaviour.faults.push(control::Fault { condition, cause, step: Some(self.behaviour.steps.len()) });
        }
    }

    /// `lanes`, where it is undefined behaviour for them to be poison or to depend on undef.
    fn well_defined(&mut self, lanes: &[Lane<'t>], cause: &'static str) -> Vec<Lane<'t>> {
        let settled = replace_undef(self.terms, lanes, Term::default_choice);
        for (lane, settled) in lanes.iter().zip(&settled) {
            self.behaviour.tests_undef |= lane.bits.has(Marks::UNDEF);
            self.undefined_if(lane.poison | lane.bits.differs(settled.bits), cause);
        }
        settled.iter().map(|lane| self.defined(lane.bits)).collect()
    }

    fn freeze(&self, value: &Lanes<'t>) -> Result<Vec<Lane<'t>>> {
        let fixed = choose_again(self.terms, &value.lanes, Marks::FROZEN);
        let freeze = |(lane, ty): (Lane<'t>, Type)| {
            self.defined(lane.poison.select(self.choose_value(Marks::FROZEN, "freeze", ty), lane.bits))
        };
        Ok(fixed.into_iter().zip(self.lane_types(value.ty)?).map(freeze).collect())
    }

    /// Applies `operate` to the bits of each lane of the operands, of which a scalar one serves every lane.
    /// A result is poison if one of its operands is.
    fn lanewise(
        &mut self,
        operands: &[Lanes<'t>],
        mut operate: impl FnMut(&mut Self, &[Term<'t>]) -> Result<Lane<'t>>,
    ) -> Result<Vec<Lane<'t>>> {
        if let Some(vector) = operands.iter().find(|operand| operand.ty.is_scalable()) {
            let mut scalars =
                operands.iter().filter(|operand| !operand.ty.is_vector()).flat_map(|scalar| &scalar.lanes);
            scalars.try_for_each(|lane| self.check_shared(vector.ty, &[lane.bits, lane.poison]))?;
        }
        let count = operands.iter().map(|operand| operand.lanes.len()).max().unwrap_or(0);
        let lane = |index: usize| {
            let inputs = operands.iter().map(|operand| operand.lanes[index % operand.lanes.len()]);
            let poison = self.terms.any(inputs.clone().map(|input| input.poison));
            let result = operate(self, &inputs.map(|input| input.bits).collect::<Vec<_>>())?;
            if self.terms.count() > MAX_TERMS {
                return unsupported("the formula is too large");
            }
            Ok(result.poisoned_if(poison))
        };
        (0..count).map(lane).collect()
    }
}
