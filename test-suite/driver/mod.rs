//! What all tools promise about their files, flags and threads.

mod library;
mod saved;
mod threads;

use crate::harness::Trial;

pub fn tests() -> Vec<Trial> {
    [library::tests(), saved::tests(), threads::tests()].into_iter().flatten().collect()
}
