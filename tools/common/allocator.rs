//! mimalloc, behind a few freed blocks of each size that every thread keeps for itself.
//!
//! Each function's tables are freed just before the next function's are made. mimalloc hands a freed block out again
//! only after the rest of its page, by when it has left the cache; here the last block freed is the next one used.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

use mimalloc::MiMalloc;

/// The alignment of every kept block, and the least size.
const ALIGN: usize = 16;
const MAX_BYTES: usize = 128 << 10;
/// How many bytes of each size a thread keeps. A thread that ends leaves them unused.
const KEPT_BYTES: usize = 128 << 10;
const CLASSES: usize = class(MAX_BYTES).0 + 1;

/// The index and the size of the smallest class that holds `size` bytes. There are two for each power of two.
#[inline(always)]
const fn class(size: usize) -> (usize, usize) {
    let last = size - 1;
    let shift = (last | (2 * ALIGN)).ilog2() as usize - 1;
    (2 * (shift - ALIGN.ilog2() as usize) + (last >> shift), ((last >> shift) + 1) << shift)
}

/// The freed blocks of one class. Each starts with the address of the next.
struct Kept {
    first: Cell<*mut u8>,
    bytes: Cell<usize>,
}

thread_local! {
    static KEPT: [Kept; CLASSES] =
        const { [const { Kept { first: Cell::new(ptr::null_mut()), bytes: Cell::new(0) } }; CLASSES] };
}

pub struct Allocator;

/// A block of this size, such as a large input, comes from the system, which takes back what is cut off it. mimalloc
/// would copy the rest, and hold both.
const HUGE_BYTES: usize = 32 << 20;

/// Where the blocks of a layout that has no class come from.
#[inline(always)]
fn supplier(layout: Layout) -> &'static dyn GlobalAlloc {
    if layout.size() >= HUGE_BYTES { &System } else { &MiMalloc }
}

/// The class of `layout` and the layout of that class's blocks, unless it is too large for one.
#[inline(always)]
fn rounded(layout: Layout) -> Option<(usize, Layout)> {
    (layout.size().wrapping_sub(1) < MAX_BYTES && layout.align() <= ALIGN).then_some(())?;
    let (index, size) = class(layout.size());
    Some((index, Layout::from_size_align(size, ALIGN).ok()?))
}

// SAFETY: a block always has the layout that `rounded` gives for the caller's, or else the caller's own, and its
// supplier sees that same layout when it is made and freed. A kept block is in one thread's list, and has no other
// owner.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty.
        let Some((index, block)) = rounded(layout) else { return unsafe { supplier(layout).alloc(layout) } };
        KEPT.with(|kept| {
            let (kept, first) = (&kept[index], kept[index].first.get());
            if first.is_null() {
                // SAFETY: no class is empty.
                return unsafe { MiMalloc.alloc(block) };
            }
            // SAFETY: `dealloc` wrote this address.
            kept.first.set(unsafe { first.cast::<*mut u8>().read() });
            kept.bytes.set(kept.bytes.get() - block.size());
            first
        })
    }

    #[inline]
    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: this supplier made the block with this layout.
        let Some((index, block)) = rounded(layout) else { return unsafe { supplier(layout).dealloc(address, layout) } };
        KEPT.with(|kept| {
            let kept = &kept[index];
            if kept.bytes.get() >= KEPT_BYTES {
                // SAFETY: mimalloc made the block with its class's layout.
                return unsafe { MiMalloc.dealloc(address, block) };
            }
            // SAFETY: the block is no longer the caller's, and has the size and alignment for an address.
            unsafe { address.cast::<*mut u8>().write(kept.first.replace(address)) };
            kept.bytes.set(kept.bytes.get() + block.size());
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty, and a block that is not null has room for it.
        unsafe {
            if rounded(layout).is_none() {
                return supplier(layout).alloc_zeroed(layout);
            }
            let address = self.alloc(layout);
            if !address.is_null() {
                address.write_bytes(0, layout.size());
            }
            address
        }
    }

    #[inline]
    unsafe fn realloc(&self, address: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new layout is valid, and that `address` is a live block of the old one.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (rounded(old), rounded(new)) {
                (None, None) if (old.size() < HUGE_BYTES) == (size < HUGE_BYTES) => {
                    supplier(old).realloc(address, old, size)
                }
                (old_class @ Some(_), new_class) if old_class == new_class => address,
                _ if old.size() >= HUGE_BYTES => {
                    // The new block takes no memory until it is written, and by then the old one has been cut.
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        let cut = System.realloc(address, old, size);
                        let (rest, layout) = if cut.is_null() { (address, old) } else { (cut, new) };
                        moved.copy_from_nonoverlapping(rest, size);
                        System.dealloc(rest, layout);
                    }
                    moved
                }
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(address, size.min(old.size()));
                        self.dealloc(address, old);
                    }
                    moved
                }
            }
        }
    }
}
