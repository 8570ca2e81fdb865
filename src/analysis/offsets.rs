//! The bytes that each index of a `getelementptr` stands for.

use smallvec::SmallVec;

use super::Facts;
use crate::ir::{Sizes, Type, TypeKind, Value};

/// What one index adds to an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OffsetStep {
    /// This many bytes, to reach a struct's field.
    Field(u64),
    /// The index times this many bytes.
    Stride(u64),
}

impl Facts<'_> {
    /// A step for each index into `source`, unless one depends on `vscale` or on the target, or goes inside a vector.
    pub fn offset_steps(self, source: Type, indices: &[Value]) -> Option<SmallVec<[OffsetStep; 4]>> {
        self.module.types.agreed(|sizes| self.steps_under(sizes, source, indices))?
    }

    /// The same, under one layout.
    pub fn steps_under(self, sizes: Sizes, source: Type, indices: &[Value]) -> Option<SmallVec<[OffsetStep; 4]>> {
        let (types, mut indexed) = (&self.module.types, source);
        (!types.holds_scalable(source)).then_some(())?;
        let step = |(position, &index): (usize, &Value)| {
            if position > 0 && indexed.kind() == TypeKind::Struct {
                let (outer, field) = (indexed, self.function.as_int(index)?.to_u64()?);
                indexed = types.element(outer, field)?;
                return Some(OffsetStep::Field(sizes.field_offset(outer, field as usize)));
            }
            if position > 0 {
                indexed = types.as_array(indexed)?.0;
            }
            Some(OffsetStep::Stride(sizes.alloc_size(indexed)))
        };
        indices.iter().enumerate().map(step).collect()
    }

    /// The bytes that constant indices into `source` add up to.
    pub fn constant_offset(self, sizes: Sizes, source: Type, indices: &[Value]) -> Option<i64> {
        let steps = self.steps_under(sizes, source, indices)?;
        steps.into_iter().zip(indices).try_fold(0i64, |sum, (step, &index)| match step {
            OffsetStep::Field(offset) => sum.checked_add_unsigned(offset),
            OffsetStep::Stride(size) => {
                sum.checked_add(self.function.as_int(index)?.to_i64()?.checked_mul(size.try_into().ok()?)?)
            }
        })
    }
}
