//! What a loop's `!llvm.loop` says about vectorising it.

use super::Refusal;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;

/// The hint that both the vector loop and what is left of the scalar one get.
pub const DONE: &[u8] = b"llvm.loop.isvectorized";

#[derive(Default)]
pub struct Hints {
    /// Whether to vectorise whatever it costs. That does not allow floats to be reordered.
    pub is_forced: bool,
    /// `vectorize.width`
    pub width: Option<u32>,
    /// `interleave.count`: how many vectors of that width each turn takes.
    pub copies: Option<u32>,
}

impl Hints {
    pub fn of(editor: &Editor, latch: Block) -> Result<Hints, Refusal> {
        let (mut hints, mut needs_forcing) = (Hints::default(), false);
        let all = editor.attachment(editor.module, editor.terminator(latch), "llvm.loop").and_then(Item::tuple);
        for hint in all.into_iter().flatten().skip(1).filter_map(Item::tuple) {
            let Some(name) = hint.first().and_then(|name| name.string()) else { continue };
            let number = hint.get(1).and_then(|number| number.int()?.to_u64());
            let count =
                number.filter(|own| own.is_power_of_two() && *own <= limits::LANES.into()).map(|own| own as u32);
            match (name, number) {
                (DONE, Some(1..)) => return Err("it is vectorised already"),
                (b"llvm.loop.vectorize.enable", Some(0))
                | (b"llvm.loop.vectorize.disable", _)
                | (b"llvm.loop.vectorize.width", Some(1)) => return Err("its metadata forbids that"),
                (b"llvm.loop.vectorize.enable", _) => hints.is_forced = true,
                (b"llvm.loop.vectorize.width", _) => hints.width = count,
                (b"llvm.loop.interleave.count", _) => hints.copies = count,
                (b"llvm.loop.disable_nonforced", _) => needs_forcing = true,
                _ => {}
            }
        }
        hints.is_forced |= hints.width.is_some();
        if needs_forcing && !hints.is_forced { Err("its metadata forbids that") } else { Ok(hints) }
    }
}
