//! Writes the text of one inline assembly statement.

use super::comments::respell_comments;
use crate::codegen::lir::asm::{Operand, Piece};
use crate::ir::{Module, Symbol};
use crate::machine::{Place, Sym, Symbols, Text};

pub struct Speller<'a> {
    module: &'a Module,
    pub symbols: &'a Symbols,
    /// A number that no other statement of the module has.
    unique: u64,
    text: Vec<u8>,
    /// Gets the names that the statement uses and the module does not define.
    wanted: &'a mut Vec<Symbol>,
}

impl<'a> Speller<'a> {
    pub fn new(module: &'a Module, symbols: &'a Symbols, unique: u64, wanted: &'a mut Vec<Symbol>) -> Speller<'a> {
        Speller { module, symbols, unique, text: Vec::new(), wanted }
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.text.put(text);
        self
    }

    pub fn int(&mut self, value: i64) -> &mut Self {
        self.text.number(value);
        self
    }

    pub fn symbol_offset(&mut self, sym: Sym, offset: i32) -> &mut Self {
        self.wanted.extend(self.symbols.undefined_name(Place::Symbol(sym)));
        self.symbols.spell(self.module, Place::Symbol(sym), &mut self.text);
        self.text.offset(offset.into());
        self
    }

    /// Writes `pieces` as whole lines. `operand` writes one, given its modifier and whether the dialect is Intel's.
    pub fn pieces(&mut self, pieces: &[Piece], mut operand: impl FnMut(&mut Speller, &Operand, u8, bool)) {
        let ([enter, leave], mut intel) = (self.symbols.style.around_asm, false);
        let start = self.text(enter).text("\t").text.len();
        for piece in pieces {
            match piece {
                Piece::Text(text) => _ = self.text.put(text),
                Piece::Operand(Operand::Name { text, unique: true }, _) => _ = self.text.put(text).number(self.unique),
                Piece::Operand(value, modifier) => operand(self, value, *modifier, intel),
                Piece::Unique => _ = self.text.number(self.unique),
                Piece::Intel(on) => {
                    intel = *on;
                    self.text(if intel { ".intel_syntax noprefix\n\t" } else { "\n\t.att_syntax" });
                }
            }
        }
        respell_comments(&mut self.text[start..]);
        self.text("\n").text(leave);
    }

    pub fn finish(self) -> Vec<u8> {
        self.text
    }
}
