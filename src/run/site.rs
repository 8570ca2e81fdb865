//! One number for each global and each instruction of a program, so that a tag has room for a place.

use crate::diagnostic::Span;
use crate::ir::{Function, GlobalId, Inst};
use crate::program::Program;

/// A global or an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

impl Site {
    pub const BITS: u32 = 24;
    /// For what the interpreter makes before the program starts.
    pub const NONE: Site = Site(0);

    pub fn of_global(id: GlobalId) -> Site {
        Site(id.as_u32() + 1)
    }

    /// The global, if this is the site of one.
    pub fn global(self) -> Option<GlobalId> {
        self.0.checked_sub(1).map(GlobalId::from_u32)
    }

    /// The site of `inst`, in the function whose first site this is.
    pub fn plus(self, inst: Inst) -> Site {
        Site(self.0 + inst.as_u32())
    }
}

pub struct Sites<'p> {
    program: &'p Program,
    /// The first site of each body.
    starts: Vec<u32>,
}

impl<'p> Sites<'p> {
    /// `None` if the program has more sites than a tag has room for.
    pub fn new(program: &'p Program) -> Option<Sites<'p>> {
        let mut next = program.module.global_count() + 1;
        let start = |function: &Function| {
            next += function.insts.len();
            (next - function.insts.len()) as u32
        };
        let starts = program.functions().iter().map(start).collect();
        (next < 1 << Site::BITS).then_some(Sites { program, starts })
    }

    /// The first site of body number `index`.
    pub fn start(&self, index: usize) -> Site {
        Site(self.starts[index])
    }

    pub fn instruction(&self, site: Site) -> Option<(&'p Function, Inst)> {
        let index = self.starts.partition_point(|&start| start <= site.0).checked_sub(1)?;
        Some((&self.program.functions()[index], Inst::from_u32(site.0 - self.starts[index])))
    }

    pub fn span(&self, site: Site) -> Option<Span> {
        Some(match self.instruction(site) {
            Some((function, inst)) => function[inst].span,
            None => self.program.module.global(site.global()?).span,
        })
    }
}
