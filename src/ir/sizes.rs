//! The sizes, alignments and offsets that follow from a data layout.
//!
//! Sizes are asked only of types that are not recursive. An unsized type has size 0, and sizes saturate.

use super::{Align, Compound, DataLayout, Type, TypeKind, Types};

/// The size and alignment of an array or struct, and a struct's field offsets.
#[derive(Clone, Default)]
pub(super) struct CompoundLayout {
    size: u64,
    align: Align,
    offsets: Box<[u64]>,
    /// The same under each of [`DataLayout::rivals`].
    rivals: Box<[CompoundLayout]>,
}

/// Measures types under the module's layout, or under one of its rivals.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    types: &'a Types,
    rival: Option<usize>,
}

impl<'a> Sizes<'a> {
    #[inline]
    fn layout(self) -> &'a DataLayout {
        self.rival.map_or(self.types.layout(), |index| &self.types.layout().rivals[index])
    }

    #[inline]
    fn compound(self, ty: Type) -> Option<&'a CompoundLayout> {
        let own = self.types.entry(ty)?.layout.get_or_init(|| CompoundLayout {
            rivals: self.types.rival_sizes().map(|rival| rival.lay_out(ty)).collect(),
            ..self.types.sizes().lay_out(ty)
        });
        Some(self.rival.map_or(own, |index| &own.rivals[index]))
    }

    fn lay_out(self, ty: Type) -> CompoundLayout {
        if let Some(&Compound::Array { element, len }) = self.types.compound(ty) {
            let size = self.alloc_size(element).saturating_mul(len);
            return CompoundLayout { size, align: self.align(element), ..CompoundLayout::default() };
        }
        let Some(body) = self.types.struct_body(ty) else { return CompoundLayout::default() };
        let (mut size, mut align) = (0, Align::ONE);
        let place = |&field: &Type| {
            let field_align = if body.packed { Align::ONE } else { self.align(field) };
            let offset = field_align.round_up(size);
            (size, align) = (offset.saturating_add(self.alloc_size(field)), align.max(field_align));
            offset
        };
        let offsets = body.fields.iter().map(place).collect();
        let required = if body.packed { align } else { align.max(self.layout().aggregate.abi) };
        CompoundLayout { size: align.round_up(size), align: required, offsets, rivals: Box::default() }
    }

    /// The bytes that a load or store of `ty` touches.
    #[inline]
    pub fn store_size(self, ty: Type) -> u64 {
        self.compound(ty).map_or_else(|| self.layout().bits(ty).div_ceil(8), |layout| layout.size)
    }

    /// The distance between neighbours in an array of `ty`.
    #[inline]
    pub fn alloc_size(self, ty: Type) -> u64 {
        self.align(ty).round_up(self.store_size(ty))
    }

    /// The alignment that the ABI requires.
    #[inline]
    pub fn align(self, ty: Type) -> Align {
        self.compound(ty).map_or_else(|| self.layout().align(ty).abi, |layout| layout.align)
    }

    /// Where field `index` of the struct `ty` starts.
    #[inline]
    pub fn field_offset(self, ty: Type, index: usize) -> u64 {
        self.compound(ty).expect("only structs have fields").offsets[index]
    }

    /// The last field of `ty` that starts at or before `offset`, if it is a struct with any.
    pub fn field_at(self, ty: Type, offset: u64) -> Option<usize> {
        self.compound(ty)?.offsets.partition_point(|&start| start <= offset).checked_sub(1)
    }
}

impl Types {
    /// Measures under the module's layout.
    #[inline]
    pub fn sizes(&self) -> Sizes<'_> {
        Sizes { types: self, rival: None }
    }

    /// Measures under each other layout that the module may be compiled with. A pass must be right under these too.
    pub fn rival_sizes(&self) -> impl Iterator<Item = Sizes<'_>> {
        (0..self.layout().rivals.len()).map(|index| Sizes { types: self, rival: Some(index) })
    }

    /// What `measure` gives, if that is the same under every layout that the module may be compiled with.
    pub fn agreed<T: PartialEq>(&self, mut measure: impl FnMut(Sizes) -> T) -> Option<T> {
        let own = measure(self.sizes());
        self.rival_sizes().all(|rival| measure(rival) == own).then_some(own)
    }

    /// The most that `measure` gives under any layout that the module may be compiled with.
    pub fn most<T: Ord>(&self, measure: impl Fn(Sizes) -> T) -> T {
        self.rival_sizes().map(&measure).fold(measure(self.sizes()), T::max)
    }

    /// See [`Sizes::store_size`].
    pub fn store_size(&self, ty: Type) -> u64 {
        self.sizes().store_size(ty)
    }

    /// See [`Sizes::alloc_size`].
    pub fn alloc_size(&self, ty: Type) -> u64 {
        self.sizes().alloc_size(ty)
    }

    /// See [`Sizes::align`].
    pub fn align(&self, ty: Type) -> Align {
        self.sizes().align(ty)
    }

    /// The alignment that a variable gets when it states none.
    pub fn preferred_align(&self, ty: Type) -> Align {
        match ty.kind() {
            TypeKind::Array => self.as_array(ty).map_or(Align::ONE, |(element, _)| self.preferred_align(element)),
            TypeKind::Struct => self.align(ty).max(self.layout().aggregate.preferred),
            _ => self.layout().align(ty).preferred,
        }
    }

    /// See [`Sizes::field_offset`].
    pub fn field_offset(&self, ty: Type, index: usize) -> u64 {
        self.sizes().field_offset(ty, index)
    }
}
