//! The bytes of the address space, and beside them what a [`Slot`] keeps beside its bits.
//!
//! There is one tag for each aligned pointer's worth of bytes. Writing anything else over a pointer drops its tag, and
//! a pointer without one is only checked less closely. So tags never accuse a sound program.

use std::ops::Range;

use crate::run::value::{Slot, Tag};

/// Runs of this many zero elements are neither copied nor cleared, so the host need not supply pages for them.
const CHUNK: usize = 4096;

pub struct Cells {
    pub bytes: Vec<u8>,
    pub unknown: Vec<u8>,
    tags: Vec<u64>,
    /// The logarithm of the bytes that share a tag.
    grain: u32,
    pub big_endian: bool,
}

fn is_zero<T: Copy + Default + PartialEq>(chunk: &[T]) -> bool {
    chunk.iter().fold(true, |all, &each| all & (each == T::default()))
}

fn clear<T: Copy + Default + PartialEq>(part: &mut [T]) {
    part.chunks_mut(CHUNK)
        .filter(|chunk| chunk.len() < CHUNK || !is_zero(chunk))
        .for_each(|own| own.fill(T::default()));
}

fn grow<T: Copy + Default + PartialEq>(old: &mut Vec<T>, len: usize) -> Option<()> {
    // Only `vec!` gets memory that is zero without being touched, and it cannot fail softly.
    Vec::<T>::new().try_reserve_exact(len).ok()?;
    let mut new = vec![T::default(); len];
    for (to, from) in new.chunks_mut(CHUNK).zip(old.chunks(CHUNK)).filter(|(_, from)| !is_zero(from)) {
        to[..from.len()].copy_from_slice(from);
    }
    *old = new;
    Some(())
}

impl Cells {
    pub fn new(pointer_bytes: u32, big_endian: bool) -> Cells {
        Cells { bytes: Vec::new(), unknown: Vec::new(), tags: Vec::new(), grain: pointer_bytes.ilog2(), big_endian }
    }

    /// Makes all addresses below `end` exist. `None` if the host has no memory for that.
    pub fn reach(&mut self, end: usize) -> Option<()> {
        if end > self.bytes.len() {
            let len = end.max(self.bytes.len().saturating_mul(2));
            grow(&mut self.tags, len >> self.grain)?;
            grow(&mut self.unknown, len)?;
            grow(&mut self.bytes, len)?;
        }
        Some(())
    }

    /// The tags of any byte in `range`.
    #[inline]
    fn tags_over(&self, range: &Range<usize>) -> Range<usize> {
        range.start >> self.grain..if range.is_empty() {
            range.start >> self.grain
        } else {
            ((range.end - 1) >> self.grain) + 1
        }
    }

    /// Makes `range` zero, or else never written.
    pub fn reset(&mut self, range: Range<usize>, is_known: bool) {
        let tags = self.tags_over(&range);
        clear(&mut self.tags[tags]);
        clear(&mut self.bytes[range.clone()]);
        if is_known { clear(&mut self.unknown[range]) } else { self.unknown[range].fill(0xff) }
    }

    /// Drops the tags of the pointers that `range` overlaps. Origins stay, for the bytes next to it.
    #[inline]
    fn drop_pointers(&mut self, range: Range<usize>) {
        let tags = self.tags_over(&range);
        self.tags[tags].iter_mut().filter(|tag| Tag(**tag).names_object()).for_each(|tag| *tag = 0);
    }

    /// The bytes of `range`, which are about to be given known values.
    pub fn overwrite(&mut self, range: Range<usize>) -> &mut [u8] {
        self.drop_pointers(range.clone());
        clear(&mut self.unknown[range.clone()]);
        &mut self.bytes[range]
    }

    /// Makes `range`, which may be part of an object, zero.
    pub fn zero(&mut self, range: Range<usize>) {
        clear(self.overwrite(range));
    }

    /// Notes why bytes in `range` are unknown.
    pub fn explain(&mut self, range: Range<usize>, tag: Tag) {
        let tags = self.tags_over(&range);
        self.tags[tags].fill(tag.0);
    }

    /// Why the byte at `address` is unknown, unless it has never been written.
    pub fn explanation(&self, address: usize) -> Option<Tag> {
        Some(Tag(self.tags[address >> self.grain])).filter(|tag| tag.origin().is_some())
    }

    /// Whether a pointer of `size` bytes at `address` has a tag to itself.
    #[inline(always)]
    fn holds_tag(&self, address: usize, size: usize) -> bool {
        size == 1 << self.grain && address.is_multiple_of(size)
    }

    /// The tag of the known pointer of `size` bytes at `address`.
    #[inline(always)]
    pub fn pointer_tag(&self, address: usize, size: usize) -> Tag {
        let tag = Tag(self.tags[address >> self.grain]);
        if tag.names_object() && self.holds_tag(address, size) { tag } else { Tag::NONE }
    }

    #[inline(always)]
    pub fn set_pointer_tag(&mut self, address: usize, size: usize, tag: Tag) {
        if self.holds_tag(address, size) {
            self.tags[address >> self.grain] = tag.0;
        }
    }

    /// The number in the `N` bytes at `address`, if all are known.
    #[inline(always)]
    pub fn read<const N: usize>(&self, address: usize) -> Option<u64> {
        (*self.unknown.get(address..)?.first_chunk::<N>()? == [0; N]).then_some(())?;
        let mut word = [0; 8];
        word[..N].copy_from_slice(self.bytes.get(address..)?.first_chunk::<N>()?);
        Some(if self.big_endian { u64::from_be_bytes(word) >> (64 - 8 * N) } else { u64::from_le_bytes(word) })
    }

    /// Writes a known number of `N` bytes.
    #[inline(always)]
    pub fn write<const N: usize>(&mut self, address: usize, bits: u64) {
        let word = if self.big_endian { (bits << (64 - 8 * N)).to_be_bytes() } else { bits.to_le_bytes() };
        self.bytes[address..address + N].copy_from_slice(&word[..N]);
        self.unknown[address..address + N].fill(0);
        // No pointer is shorter than four bytes, so these touch every tag.
        for offset in [0, N / 2, N - 1] {
            let tag = &mut self.tags[(address + offset) >> self.grain];
            if Tag(*tag).names_object() {
                *tag = 0;
            }
        }
    }

    /// Where byte `index` of a number is, counted from its lowest.
    fn byte_of(&self, range: &Range<usize>, index: usize) -> usize {
        if self.big_endian { range.end - 1 - index } else { range.start + index }
    }

    /// Reads the number in `range` into `limbs`, without tags.
    pub fn read_limbs(&self, range: Range<usize>, limbs: &mut [Slot]) {
        limbs.fill(Slot::ZERO);
        for index in 0..range.len() {
            let (address, limb, shift) = (self.byte_of(&range, index), &mut limbs[index / 8], index % 8 * 8);
            limb.bits |= u64::from(self.bytes[address]) << shift;
            limb.unknown |= u64::from(self.unknown[address]) << shift;
        }
    }

    /// Writes the number in `limbs` to `range`.
    pub fn write_limbs(&mut self, range: Range<usize>, limbs: &[Slot]) {
        self.drop_pointers(range.clone());
        for index in 0..range.len() {
            let (address, limb, shift) = (self.byte_of(&range, index), limbs[index / 8], index % 8 * 8);
            (self.bytes[address], self.unknown[address]) = ((limb.bits >> shift) as u8, (limb.unknown >> shift) as u8);
            if self.unknown[address] != 0 {
                self.tags[address >> self.grain] = limb.tag.0;
            }
        }
    }

    /// Copies bytes with all that is known about them, as `memmove` does. `unwritten` explains those that nothing does.
    pub fn copy(&mut self, from: Range<usize>, to: usize, unwritten: Tag) {
        let (target, size) = (to..to + from.len(), 1 << self.grain);
        let first_unknown = (!is_zero(&self.unknown[from.clone()]))
            .then(|| from.clone().find(|&address| self.unknown[address] != 0))
            .flatten();
        let explanation = first_unknown.map(|address| self.explanation(address).unwrap_or(unwritten));
        let whole = from.start.next_multiple_of(size)..from.end / size * size;
        if from.start.abs_diff(to).is_multiple_of(size) && !whole.is_empty() {
            let (tags, start) = (self.tags_over(&whole), whole.start - from.start + to);
            self.tags.copy_within(tags, start >> self.grain);
            self.drop_pointers(to..start);
            self.drop_pointers(start + whole.len()..target.end);
        } else {
            self.drop_pointers(target.clone());
        }
        self.bytes.copy_within(from.clone(), to);
        self.unknown.copy_within(from, to);
        if let Some(explanation) = explanation {
            for address in target.filter(|&address| self.unknown[address] != 0) {
                let tag = &mut self.tags[address >> self.grain];
                *tag = if *tag == 0 { explanation.0 } else { *tag };
            }
        }
    }
}
