//! Masked loads and stores. Without an instruction for them each lane is a branch, since one that is off must not touch memory.

use super::vector::len_of;
use super::*;
use crate::ir::Intrinsic::{self, *};

impl Legalizer<'_> {
    /// An `llvm.masked` intrinsic, or `None` if its arguments have the wrong types.
    pub(super) fn masked_access(&mut self, inst: Inst, intrinsic: Intrinsic, args: &[Val]) -> Option<Val> {
        let stores = matches!(intrinsic, MaskedStore | MaskedScatter | MaskedCompressstore);
        // Before LLVM 22, the alignment was an argument after the pointer.
        let (data, pointer, mask) = match *args {
            [data, pointer, .., mask] if stores => (data, pointer, mask),
            [pointer, .., mask, data] if !stores && data.ty == self.function[inst].ty => (data, pointer, mask),
            _ => return None,
        };
        let pointers_fit =
            pointer.ty.address_space().is_some() && (pointer.ty.is_ptr() || pointer.ty.same_shape(data.ty));
        let (element, bytes) = (data.ty.scalar(), self.bits(data.ty) / 8);
        if !data.ty.is_vector()
            || mask.ty != data.ty.with_scalar(Type::I1)
            || !pointers_fit
            || 8 * bytes != self.bits(data.ty)
        {
            return None;
        }
        if matches!(intrinsic, MaskedLoad | MaskedStore)
            && let Some(result) = self.packed_masked_access(inst, data, pointer, stores)
        {
            return Some(result);
        }
        let stated = self
            .stated_align(inst, stores.into())
            .or_else(|| Align::new(self.as_u64(args[1 + usize::from(stores)])?).filter(|_| args.len() == 4));
        let align = stated.unwrap_or(Align::ONE).at_offset(bytes.into());
        let (mut next, mut lanes) = (pointer, Vec::new());
        for index in 0..len_of(data.ty) {
            let (is_on, lane) = (self.lane(mask, index).one(), self.lane(data, index));
            let here = if pointer.ty.is_vector() { self.lane(pointer, index) } else { next };
            let address = self.access_address(here);
            let at = self.memory(address, align);
            if stores {
                self.when(is_on, |this| this.store(lane, at));
            } else {
                lanes.push(self.either(
                    is_on,
                    element,
                    |this, is_on| if is_on { this.load(element, at) } else { lane },
                ));
            }
            let is_dense = matches!(intrinsic, MaskedExpandload | MaskedCompressstore);
            let steps = if is_dense { self.unsigned(here.ty, is_on) } else { self.int(here.ty, 1) };
            let distance = self.arith_int(BinaryOp::Mul, steps, bytes.into());
            next = self.arith(BinaryOp::Add, here, distance);
        }
        Some(if stores { Val::VOID } else { self.vector(data.ty, &lanes) })
    }
}
