//! The arguments that source and target share. Each lane is a number, or wholly poison, or wholly undef.

use super::encode::{Lane, Lanes, Pointers, Subject, Unsupported, lane_types, valid_bits};
use super::smt::{Choice, Marks, Origin, Sort, Term, Terms};
use crate::ir::{AttrKind, Type};

/// How ill-defined an argument may be. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Defined,
    Poison,
    Undef,
}

/// One lane of an argument.
pub struct Input<'t> {
    pub ty: Type,
    pub variable: Term<'t>,
    pub is_poison: Term<'t>,
    pub is_undef: Term<'t>,
}

impl<'t> Input<'t> {
    /// Its value when it is defined.
    pub fn bits(&self) -> Term<'t> {
        valid_bits(self.ty, self.variable)
    }
}

/// The lanes of each parameter of `source`.
pub fn inputs<'t>(
    terms: &'t Terms,
    source: Subject,
    domain: Domain,
    pointers: Pointers,
) -> Result<Vec<Vec<Input<'t>>>, Unsupported> {
    let mut inputs = Vec::new();
    for (index, param) in source.function.params.iter().enumerate() {
        // The source allows anything when such a parameter is ill-defined, so that case needs no checking.
        let is_noundef = source.module.has_attr(source.param_attrs(index), AttrKind::NoUndef);
        let flag =
            |level| if domain >= level && !is_noundef { terms.variable(Sort::Bool, None) } else { terms.bool(false) };
        let input = |ty| Input {
            ty,
            variable: terms.variable(Sort::Bits(pointers.lane_width(source.module, ty)), None),
            is_poison: flag(Domain::Poison),
            is_undef: flag(Domain::Undef),
        };
        let types =
            lane_types(source.module, param.ty).map_err(|error| Unsupported { span: Some(param.span), ..error })?;
        inputs.push(types.into_iter().map(input).collect());
    }
    Ok(inputs)
}

/// `inputs` as the arguments of `subject`, whose choices are marked with `side`.
pub fn arguments<'t>(inputs: &[Vec<Input<'t>>], subject: Subject, side: Marks) -> Vec<Lanes<'t>> {
    let lane = |input: &Input<'t>| {
        let choice = Choice { marks: side | Marks::UNDEF, origin: Origin::Input(input.variable.id()) };
        let undef = input.variable.terms().variable(input.variable.sort(), Some(choice));
        Lane { bits: valid_bits(input.ty, input.is_undef.select(undef, input.variable)), poison: input.is_poison }
    };
    let params = subject.function.params.iter().zip(inputs);
    params.map(|(param, lanes)| Lanes { ty: param.ty, lanes: lanes.iter().map(lane).collect() }).collect()
}
