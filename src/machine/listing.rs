//! A finished function: its real instructions in order, with all that stands among them and around them.

use gimli::DwEhPe;

use super::data::Data;
use super::description::Description;
use super::files::Location;
use super::place::Place;
use super::section::Kind;
use crate::diagnostic::Span;
use crate::ir::{Align, GlobalId, Symbol};

/// Tells an unwinder how the frame has changed. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug)]
pub enum FrameNote {
    /// The canonical frame address is this register plus this.
    Base(u8, i32),
    /// It is the same register as before, plus this.
    Offset(i32),
    /// The register is saved this far from that address.
    Saved(u8, i32),
    Restored(u8),
}

/// One line of a function whose instructions are `I`.
#[derive(Clone, Copy, Debug)]
pub enum Line<I> {
    Inst(I),
    Label(Place),
    /// No more than the function's own alignment.
    Align(Align),
    Frame(FrameNote),
    /// Where the next instruction is from, and whether it is the first past the prologue.
    Location(Location, bool),
    /// The label of the [`Point`](super::Point) with this number.
    Point(u32),
    /// An entry of [`Listing::statements`].
    Statement(u32),
    /// An entry of [`Listing::data`].
    Data(u32),
}

/// Whole lines of text: inline assembly, or a comment.
pub struct Statement<I> {
    pub text: Vec<u8>,
    /// The IR that it comes from.
    pub span: Span,
    /// The instructions, labels and alignments that it stands for; `None` if only an assembler can tell.
    pub code: Option<Vec<Line<I>>>,
}

/// Data in another section, which the linker keeps or drops with the function.
pub struct Table {
    pub kind: Kind,
    pub align: Align,
    pub data: Data,
}

/// The routine that reads a function's exception table.
#[derive(Clone, Copy)]
pub struct Personality {
    /// A word that holds its address.
    pub pointer: Place,
    /// The size of a distance that reaches that word, or the table.
    pub distance_bytes: u8,
}

impl Personality {
    /// How the table's address is held: as a distance, which needs no relocation at load time.
    pub fn table_encoding(self) -> DwEhPe {
        gimli::DW_EH_PE_pcrel | if self.distance_bytes == 8 { gimli::DW_EH_PE_sdata8 } else { gimli::DW_EH_PE_sdata4 }
    }

    /// How the addresses of the routine and of the types are held: as distances to words that hold them.
    pub fn pointer_encoding(self) -> DwEhPe {
        self.table_encoding() | gimli::DW_EH_PE_indirect
    }
}

/// One function. Frames, peepholes and delay slots are settled.
pub struct Listing<I> {
    pub id: GlobalId,
    pub align: Align,
    /// What comes just before its symbol.
    pub prefix: Data,
    pub lines: Vec<Line<I>>,
    pub statements: Vec<Statement<I>>,
    pub data: Vec<Data>,
    pub tables: Vec<Table>,
    /// Whether an unwinder or a debugger may have to walk through it. If not, it has no frame notes.
    pub unwinds: bool,
    /// With one, label 0 of [`Tag::Exceptions`](super::Tag::Exceptions) starts its exception table.
    pub personality: Option<Personality>,
    /// What to add to each block's label for a reader; empty if nothing.
    pub block_names: Vec<Vec<u8>>,
    /// The names that its statements use and the module does not define.
    pub wanted: Vec<Symbol>,
    pub description: Option<Description>,
}

impl<I> Listing<I> {
    /// A function with nothing in it.
    pub fn new(id: GlobalId, align: Align) -> Listing<I> {
        Listing {
            id,
            align,
            prefix: Data::default(),
            lines: Vec::new(),
            statements: Vec::new(),
            data: Vec::new(),
            tables: Vec::new(),
            unwinds: false,
            personality: None,
            block_names: Vec::new(),
            wanted: Vec::new(),
            description: None,
        }
    }
}
