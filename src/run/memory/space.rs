//! Gives out addresses, in blocks that each have a place in the table of objects.
//!
//! A small block shares a page with others of its size, and a large one has whole pages. So a division finds the block
//! at any address. Addresses stay below 4 GiB on every target.

use std::collections::{BTreeMap, BTreeSet};

use crate::run::value::Tag;

pub const PAGE: u64 = 1 << 14;
/// Nothing is below this, so that a null pointer with an offset points at nothing.
pub const FIRST_ADDRESS: u64 = 1 << 16;
const PAGES: u64 = (1 << 32) / PAGE - 1;
/// The smallest block, and the least alignment of any.
const GRAIN: u64 = 16;
const LARGEST_SMALL: u64 = PAGE / 4;

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub index: u32,
    pub start: u32,
    pub capacity: u32,
}

#[derive(Clone, Copy, Default)]
struct Page {
    /// The index of its first block; 0 if it has none.
    first: u32,
    /// The size of its blocks.
    stride: u32,
}

pub struct Space {
    pages: Vec<Page>,
    max_pages: u64,
    /// The free small blocks, by their size in grains.
    small: Vec<Vec<Block>>,
    /// The free runs of pages: the length of each by its first page, and the same ordered by length.
    runs: BTreeMap<u64, u64>,
    runs_by_length: BTreeSet<(u64, u64)>,
    /// Indices that large blocks have had.
    spare_indices: Vec<u32>,
    /// One more than the highest index. Index 0 is no block.
    pub index_count: u32,
}

impl Space {
    /// Addresses stay below `end`.
    pub fn new(end: u64) -> Space {
        Space {
            max_pages: (end / PAGE).min(PAGES),
            pages: vec![Page::default(); (FIRST_ADDRESS / PAGE) as usize],
            small: vec![Vec::new(); (LARGEST_SMALL / GRAIN) as usize + 1],
            runs: BTreeMap::new(),
            runs_by_length: BTreeSet::new(),
            spare_indices: Vec::new(),
            index_count: 1,
        }
    }

    /// One past the highest address that was ever given out.
    pub fn end(&self) -> u64 {
        self.pages.len() as u64 * PAGE
    }

    /// The index of the block at `address`; 0 if there is none.
    #[inline]
    pub fn index_at(&self, address: u64) -> usize {
        match usize::try_from(address / PAGE).ok().and_then(|page| self.pages.get(page)) {
            Some(page) if page.first != 0 => (page.first + (address % PAGE) as u32 / page.stride) as usize,
            _ => 0,
        }
    }

    /// A block of at least `size` bytes, unless addresses or indices have run out.
    #[inline]
    pub fn take(&mut self, size: u64, align: u64) -> Option<Block> {
        // Past 128 bytes there are four sizes to each power of two.
        let step = (size.checked_next_power_of_two()? / 8).max(GRAIN).max(align);
        let rounded = size.checked_next_multiple_of(step)?;
        if rounded > LARGEST_SMALL {
            return self.take_large(size.div_ceil(PAGE), align.div_ceil(PAGE));
        }
        self.small[(rounded / GRAIN) as usize].pop().or_else(|| self.split_page(rounded as u32))
    }

    #[inline]
    pub fn give_back(&mut self, block: Block) {
        let (start, capacity) = (u64::from(block.start), u64::from(block.capacity));
        if capacity <= LARGEST_SMALL {
            return self.small[(capacity / GRAIN) as usize].push(block);
        }
        self.pages[(start / PAGE) as usize..][..(capacity / PAGE) as usize].fill(Page::default());
        self.spare_indices.push(block.index);
        self.free_run(start / PAGE, capacity / PAGE);
    }

    fn new_indices(&mut self, count: u32) -> Option<u32> {
        let first = Some(self.index_count).filter(|first| first + count < 1 << Tag::OBJECT_BITS)?;
        self.index_count += count;
        Some(first)
    }

    /// Makes a page into free blocks, and takes the first.
    fn split_page(&mut self, stride: u32) -> Option<Block> {
        // The rest of the page has an index too, which no object gets.
        let (page, first) = (self.take_run(1)?, self.new_indices((PAGE as u32).div_ceil(stride))?);
        self.pages[page as usize] = Page { first, stride };
        let block = |at: u32| Block { index: first + at, start: (page * PAGE) as u32 + at * stride, capacity: stride };
        self.small[stride as usize / GRAIN as usize].extend((1..PAGE as u32 / stride).rev().map(block));
        Some(block(0))
    }

    fn take_large(&mut self, count: u64, align: u64) -> Option<Block> {
        let taken = self.take_run(count + align - 1)?;
        let first = taken.next_multiple_of(align);
        self.free_run(taken, first - taken);
        self.free_run(first + count, taken + align - 1 - first);
        let index = self.spare_indices.pop().or_else(|| self.new_indices(1))?;
        self.pages[first as usize..][..count as usize].fill(Page { first: index, stride: PAGE as u32 });
        Some(Block { index, start: (first * PAGE) as u32, capacity: (count * PAGE) as u32 })
    }

    /// The first page of the shortest free run that is long enough, or else of new pages.
    fn take_run(&mut self, count: u64) -> Option<u64> {
        if let Some(&(length, first)) = self.runs_by_length.range((count, 0)..).next() {
            self.remove_run(first, length);
            self.free_run(first + count, length - count);
            return Some(first);
        }
        let end = self.pages.len() as u64;
        let last = self.runs.last_key_value().map(|(&first, &length)| (first, length));
        let (first, length) = last.filter(|(first, length)| first + length == end).unwrap_or((end, 0));
        self.pages.resize(first.checked_add(count).filter(|&end| end <= self.max_pages)? as usize, Page::default());
        self.remove_run(first, length);
        Some(first)
    }

    fn remove_run(&mut self, first: u64, length: u64) {
        self.runs.remove(&first);
        self.runs_by_length.remove(&(length, first));
    }

    /// Joins the run with its free neighbours.
    fn free_run(&mut self, mut first: u64, mut length: u64) {
        if length == 0 {
            return;
        }
        if let Some(&after) = self.runs.get(&(first + length)) {
            self.remove_run(first + length, after);
            length += after;
        }
        if let Some((&start, &before)) = self.runs.range(..first).next_back().filter(|run| run.0 + run.1 == first) {
            self.remove_run(start, before);
            (first, length) = (start, length + before);
        }
        self.runs.insert(first, length);
        self.runs_by_length.insert((length, first));
    }
}
