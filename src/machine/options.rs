//! What the user chose about code generation.

use std::path::PathBuf;

use super::code_model::CodeModel;
use crate::ir::keywords;

keywords! {
    /// The assembler that the output is for. SPIM and MARS get the same text, and warnings about their own limits.
    Dialect { Gnu = "gnu", Spim = "spim", Mars = "mars", }
}

impl Dialect {
    /// Whether this is SPIM or MARS.
    pub fn is_simulator(self) -> bool {
        self != Dialect::Gnu
    }
}

/// When a function keeps a frame pointer that its code does not need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    Never,
    /// If it calls. If it does not, it may still have to leave the register alone.
    NonLeaf {
        reserved: bool,
    },
    Always,
}

impl FramePointer {
    /// What a value of the attribute `"frame-pointer"` asks for.
    pub fn from_name(name: &[u8]) -> FramePointer {
        match name {
            b"all" | b"reserved" => FramePointer::Always,
            b"non-leaf" => FramePointer::NonLeaf { reserved: true },
            b"non-leaf-no-reserve" => FramePointer::NonLeaf { reserved: false },
            _ => FramePointer::Never,
        }
    }
}

/// The flags of `irc-llc`, as given. A target checks the ones that it reads.
#[derive(Clone, Debug)]
pub struct Options {
    /// `-march`
    pub march: Option<String>,
    /// `-mtriple`
    pub triple: Option<String>,
    /// `-mcpu`
    pub cpu: Option<String>,
    /// The entries of `-mattr`, each with its sign.
    pub features: Vec<String>,
    /// False at `-O0`.
    pub optimize: bool,
    /// False for `-relocation-model=static`.
    pub pic: bool,
    /// Whether the user chose `pic`. If not, a module that rules it out gets static code.
    pub pic_is_chosen: bool,
    /// `-float-abi=soft`
    pub soft_float: bool,
    pub dialect: Dialect,
    /// `-asm-verbose`: each IR instruction as a comment above its code.
    pub verbose: bool,
    /// `-verify-machineinstrs`: check the back end's forms between its phases.
    pub verify: bool,
    /// `-filetype=obj`
    pub object: bool,
    /// `-assembler`: what makes the object of a module that has inline assembly.
    pub assembler: Option<PathBuf>,
    /// Where the assembler looks for included files.
    pub include_folders: Vec<String>,
    /// More flags for the assembler. With any, it makes the object.
    pub assembler_flags: Vec<String>,
    pub function_sections: bool,
    pub data_sections: bool,
    /// `-addrsig`: tell the linker whose addresses matter.
    pub address_significance: bool,
    /// `-code-model`, in place of the module's.
    pub code_model: Option<CodeModel>,
    /// `-frame-pointer`, for functions that do not say.
    pub frame_pointer: FramePointer,
    /// `-tailcallopt`: `fastcc` and `ghccc` functions remove their stack arguments, so that any tail call can be a jump.
    pub tail_call_opt: bool,
    /// `-dwarf-version`, in place of the module's.
    pub dwarf_version: Option<u16>,
    /// `-target-abi`
    pub abi: Option<String>,
    /// False for `-mno-check-zero-division`.
    pub check_zero_division: bool,
    /// `-x86-asm-syntax=intel`
    pub intel_syntax: bool,
    /// With `-mgpopt`, `-mips-ssection-threshold`; otherwise 0.
    pub small_data_bytes: u32,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            march: None,
            triple: None,
            cpu: None,
            features: Vec::new(),
            optimize: true,
            pic: true,
            pic_is_chosen: false,
            soft_float: false,
            dialect: Dialect::Gnu,
            verbose: false,
            verify: false,
            object: false,
            assembler: None,
            include_folders: Vec::new(),
            assembler_flags: Vec::new(),
            function_sections: false,
            data_sections: false,
            address_significance: false,
            code_model: None,
            frame_pointer: FramePointer::Never,
            tail_call_opt: false,
            dwarf_version: None,
            abi: None,
            check_zero_division: true,
            intel_syntax: false,
            small_data_bytes: 0,
        }
    }
}
