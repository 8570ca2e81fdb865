//! What the user chose about code generation.

use crate::ir::keywords;

keywords! {
    /// The assembler that the output is for.
    Dialect { Gnu = "gnu", Spim = "spim", }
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
        }
    }
}
