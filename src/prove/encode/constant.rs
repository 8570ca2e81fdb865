//! Constants. Each use of `undef` gets choices of its own.

use super::{Encoder, Lane, Lanes, Result, unsupported};
use crate::ir::{Const, Constant};
use crate::prove::smt::Marks;

const MAX_DEPTH: u32 = 64;

impl<'t> Encoder<'_, 't> {
    pub(super) fn constant(&mut self, id: Const) -> Result<Lanes<'t>> {
        self.nested_constant(id, &mut 0, 0)
    }

    /// `visits` bounds the work on expressions that share their parts.
    fn nested_constant(&mut self, id: Const, visits: &mut usize, depth: u32) -> Result<Lanes<'t>> {
        *visits += 1;
        if depth > MAX_DEPTH || *visits > super::MAX_TERMS {
            return unsupported("a constant is too deeply nested");
        }
        let (pool, terms) = (&self.subject.function.constants, self.terms);
        let ty = pool.type_of(id);
        let types = self.lane_types(ty)?;
        let mut parts = |ids: &[Const]| -> Result<Vec<Lanes<'t>>> {
            ids.iter().map(|&part| self.nested_constant(part, visits, depth + 1)).collect()
        };
        let lanes: Vec<Lane> = match pool.get(id) {
            Constant::Int(bits) | Constant::Float(bits) => vec![self.defined(terms.constant(bits.clone()))],
            Constant::Zero => types.iter().map(|&ty| self.defined(terms.int(self.width(ty), 0))).collect(),
            Constant::Undef => {
                types.iter().map(|&ty| self.defined(self.choose_value(Marks::UNDEF, "undef", ty))).collect()
            }
            Constant::Poison => types.iter().map(|&ty| self.poison(ty)).collect(),
            Constant::Splat(lane) => parts(&[*lane])?[0].lanes.repeat(types.len()),
            Constant::Aggregate(elements) => parts(elements)?.into_iter().flat_map(|part| part.lanes).collect(),
            Constant::Bytes(bytes) => bytes.iter().map(|&byte| self.defined(terms.int(8, byte.into()))).collect(),
            Constant::Global(global) => vec![self.address_of(*global, ty)],
            Constant::Expr(expr) if expr.in_range.is_some() => return unsupported("`inrange` is not modelled"),
            Constant::Expr(expr) => {
                let operands = parts(&expr.operands)?;
                self.operation(expr.op, expr.flags, ty, &operands)?
            }
            _ => return unsupported("this kind of constant is not modelled"),
        };
        Ok(Lanes { ty, lanes })
    }
}
