//! The tools' allocator: blocks are aligned, do not overlap, and keep their contents when they are resized.

#[path = "../../tools/common/allocator.rs"]
mod tested;

use std::alloc::{GlobalAlloc, Layout};

use tested::Allocator;

use crate::harness::{Rng, Trial, seeds, test};

pub fn tests() -> Vec<Trial> {
    vec![
        test("driver/allocator", &[], |_| seeds(4).for_each(|seed| exercise(&mut Rng::with_seed(seed)))),
        test("driver/allocator-huge", &[], |_| resize_across_suppliers()),
    ]
}

fn resize_across_suppliers() {
    let mut layout = Layout::from_size_align(100, 1).unwrap();
    // SAFETY: the block is used within its layout, and is resized and freed with that layout.
    unsafe {
        let mut block = Allocator.alloc(layout);
        block.write_bytes(7, layout.size());
        for size in [40 << 20, 50 << 20, 33 << 20, 20 << 20, 32 << 20, 50] {
            block = Allocator.realloc(block, layout, size);
            let kept = std::slice::from_raw_parts(block, layout.size().min(size));
            assert!(kept.iter().all(|&byte| byte == 7), "{layout:?} to {size} lost its contents");
            layout = Layout::from_size_align(size, 1).unwrap();
            block.write_bytes(7, size);
        }
        Allocator.dealloc(block, layout);
    }
}

/// Sizes on both sides of each class's border, and of the largest kept size.
fn size(rng: &mut Rng) -> usize {
    ((rng.usize(2..4) << rng.usize(..18)) + rng.usize(..3) - 1).max(1)
}

fn exercise(rng: &mut Rng) {
    // Each live block is filled with its own byte.
    let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
    // SAFETY: each block is used within its layout, and is freed or resized once, with that layout.
    unsafe {
        let holds = |block: *mut u8, length, byte| std::slice::from_raw_parts(block, length) == vec![byte; length];
        for step in 0..6000 {
            let taken = (step >= 5000 || rng.usize(..200) < live.len()) && !live.is_empty();
            let (block, layout) = if taken {
                let (block, layout, byte) = live.swap_remove(rng.usize(..live.len()));
                assert!(holds(block, layout.size(), byte), "a block of {layout:?} was overwritten");
                if step >= 5000 || rng.bool() {
                    Allocator.dealloc(block, layout);
                    continue;
                }
                let new = Layout::from_size_align(size(rng), layout.align()).unwrap();
                let moved = Allocator.realloc(block, layout, new.size());
                assert!(holds(moved, layout.size().min(new.size()), byte), "{layout:?} to {new:?} lost its contents");
                (moved, new)
            } else {
                let layout = Layout::from_size_align(size(rng), 1 << rng.usize(..7)).unwrap();
                let block = Allocator.alloc_zeroed(layout);
                assert!(holds(block, layout.size(), 0), "a block of {layout:?} is not zero");
                (block, layout)
            };
            assert!(block.addr().is_multiple_of(layout.align()), "a block of {layout:?} is not aligned");
            let byte = rng.u8(1..);
            block.write_bytes(byte, layout.size());
            live.push((block, layout, byte));
        }
    }
}
