//! What all tools promise about their files, flags and threads.

mod allocator;
mod output;
mod saved;
mod threads;

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    [allocator::tests(), output::tests(), saved::tests(), threads::tests()].into_iter().flatten().collect()
}
