//! Operations that move lanes, or bits between lanes.
//!
//! Those that treat every part of a vector alike are right at any `vscale` if they are right at 1, so long as the
//! source can choose for each part apart. The others refuse scalable vectors.

use std::ops::Range;

use super::{Encoder, Lane, Lanes, Result, choose_again, unsupported};
use crate::ir::Type;
use crate::prove::smt::{Marks, Term};

/// The lanes of a vector whose length is known.
pub(super) fn fixed<'a, 't>(vector: &'a Lanes<'t>) -> Result<&'a [Lane<'t>]> {
    if vector.ty.is_scalable() { unsupported("the result depends on `vscale`") } else { Ok(&vector.lanes) }
}

pub(super) fn constant_index(index: Lane) -> Option<usize> {
    usize::try_from(index.bits.as_constant().filter(|_| index.poison.as_bool() == Some(false))?.to_u64()?).ok()
}

impl<'t> Encoder<'_, 't> {
    /// Refuses a value of type `ty` whose parts all follow `shared`, if it is scalable and the source has a say in that.
    pub(super) fn check_shared(&self, ty: Type, shared: &[Term<'t>]) -> Result<()> {
        if shared.iter().any(|term| term.has(Marks::SOURCE)) && self.subject.module.types.holds_scalable(ty) {
            return unsupported("one choice holds for every lane, and their number depends on `vscale`");
        }
        Ok(())
    }

    /// A lane of the result is poison if any of its bits comes from a poison lane.
    pub(super) fn bitcast(&self, source: &Lanes<'t>, to: Type) -> Result<Vec<Lane<'t>>> {
        let count = self.lane_types(to)?.len();
        let (old, new) = (self.width(source.ty), self.width(to));
        let big_endian = self.subject.module.types.layout().big_endian;
        let mut lanes = source.lanes.clone();
        if big_endian {
            lanes.reverse();
        }
        let piece = |index: u32, bits: &Range<u32>| {
            let (low, high) = (bits.start.max(index * old), bits.end.min((index + 1) * old));
            Lane { bits: lanes[index as usize].bits.extract(low - index * old, high - low), ..lanes[index as usize] }
        };
        let join =
            |low: Lane<'t>, high: Lane<'t>| Lane { bits: high.bits.concat(low.bits), poison: high.poison | low.poison };
        let gather =
            |bits: Range<u32>| (bits.start / old..bits.end.div_ceil(old)).map(|index| piece(index, &bits)).reduce(join);
        let mut result: Vec<_> = (0..count as u32).filter_map(|index| gather(index * new..(index + 1) * new)).collect();
        if big_endian {
            result.reverse();
        }
        Ok(result)
    }

    pub(super) fn extract_element(&self, vector: &Lanes<'t>, index: Lane<'t>) -> Result<Vec<Lane<'t>>> {
        let pick = |rest, (position, &lane)| Lane::select(Self::is_at(index, position), lane, rest);
        let lane = fixed(vector)?.iter().enumerate().fold(self.poison(vector.ty.scalar()), pick);
        Ok(vec![lane.poisoned_if(index.poison)])
    }

    pub(super) fn insert_element(
        &self,
        vector: &Lanes<'t>,
        element: Lane<'t>,
        index: Lane<'t>,
    ) -> Result<Vec<Lane<'t>>> {
        let invalid = index.poison | !index.bits.is_below(vector.lanes.len() as u64);
        let put = |(position, &lane)| Lane::select(Self::is_at(index, position), element, lane).poisoned_if(invalid);
        Ok(fixed(vector)?.iter().enumerate().map(put).collect())
    }

    fn is_at(index: Lane<'t>, position: usize) -> Term<'t> {
        index.bits.resize(index.bits.width().max(32), false).is(position as i128)
    }

    /// A lane whose mask element is undef or poison is poison. Each copy of a lane is a use of its own.
    pub(super) fn shuffle(&self, left: &Lanes<'t>, right: &Lanes<'t>, mask: &Lanes<'t>) -> Result<Vec<Lane<'t>>> {
        let both = [fixed(left)?, fixed(right)?].concat();
        let mut used = vec![false; both.len()];
        let pick = |&index| match constant_index(index) {
            None => self.poison(left.ty.scalar()),
            Some(index) if !std::mem::replace(&mut used[index], true) => both[index],
            Some(index) => choose_again(self.terms, &[both[index]], Marks::UNDEF)[0],
        };
        Ok(mask.lanes.iter().map(pick).collect())
    }

    /// The lanes of an aggregate of type `ty` that hold the member at `indices`.
    pub(super) fn member(&self, mut ty: Type, indices: &[Lanes<'t>]) -> Result<Range<usize>> {
        let types = &self.subject.module.types;
        let mut start = 0;
        for index in indices {
            let index = constant_index(index.lanes[0]).expect("an aggregate's indices are constants") as u64;
            let element = |index| types.element(ty, index).expect("an aggregate's indices are in range");
            for earlier in 0..index {
                start += self.lane_types(element(earlier))?.len();
            }
            ty = element(index);
        }
        Ok(start..start + self.lane_types(ty)?.len())
    }
}
