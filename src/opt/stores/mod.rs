//! The passes that remove and shorten writes to memory.

pub mod copies;
pub mod dead;
pub mod unused;

use super::Context;

pub fn run_all(cx: &mut Context) {
    copies::run(cx);
    remove_dead(cx);
}

pub fn remove_dead(cx: &mut Context) {
    dead::run(cx);
    unused::run(cx);
}
