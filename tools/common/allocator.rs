//! mimalloc, but for huge blocks, which come from the system.
//!
//! The reader lets go of the end of a large input. The system takes back what is cut off a block, where mimalloc would
//! copy the rest and hold both.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const HUGE_BYTES: usize = 32 << 20;

pub struct Allocator;

#[inline(always)]
fn supplier(size: usize) -> &'static dyn GlobalAlloc {
    if size >= HUGE_BYTES { &System } else { &MiMalloc }
}

// SAFETY: each call goes, with the caller's promises, to the supplier that the block's size chooses.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { supplier(layout.size()).alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { supplier(layout.size()).alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        unsafe { supplier(layout.size()).dealloc(address, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, address: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the new layout is valid, and that `address` is a live block of the old one.
        unsafe {
            let (new, from) = (Layout::from_size_align_unchecked(size, old.align()), supplier(old.size()));
            if (old.size() < HUGE_BYTES) == (size < HUGE_BYTES) {
                return from.realloc(address, old, size);
            }
            // The new block takes no memory until it is written, and by then the old one has been cut.
            let moved = self.alloc(new);
            if !moved.is_null() {
                let cut = if size < old.size() { from.realloc(address, old, size) } else { std::ptr::null_mut() };
                let (rest, layout) = if cut.is_null() { (address, old) } else { (cut, new) };
                moved.copy_from_nonoverlapping(rest, size.min(old.size()));
                from.dealloc(rest, layout);
            }
            moved
        }
    }
}
