//! What a pass over one function works on, and how it reports.

use std::cell::OnceCell;

use super::inline::Inheritance;
use super::memory::ModuleMemory;
use super::module::Callees;
use super::{Report, VectorUnit};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::edit::Editor;
use crate::ir::*;

/// What the code is to be good at.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    #[default]
    Speed,
    /// `-Os` and `optsize`
    Small,
    /// `-Oz` and `minsize`
    Smallest,
}

/// After which passes the IR is printed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Printing {
    #[default]
    Never,
    IfChanged,
    Always,
}

/// How a pipeline is run.
#[derive(Clone, Default)]
pub struct Options {
    /// Checks the function after each pass, for `-verify-each`.
    pub verifier: Option<fn(&Module, &Function) -> Vec<Diagnostic>>,
    /// Whether to keep a [`Fold`](super::Fold) for each applied rule, in [`Report::folds`].
    pub record_folds: bool,
    /// Whether to say what was inlined or moved, in [`Report::remarks`].
    pub keep_remarks: bool,
    /// Whether to count what the passes do, for [`Report::statistics`].
    pub keep_counts: bool,
    pub printing: Printing,
    /// Only this many passes run, counting each on each function; all are numbered in [`Report::text`].
    pub bisect_limit: Option<u64>,
    /// What `internalize` leaves visible.
    pub public_names: Vec<String>,
    /// Whether `loop-vectorize` takes only the loops whose metadata asks for it.
    pub vectorizes_only_on_request: bool,
    /// At most this many; 0 for one per core.
    pub threads: usize,
}

/// Where the running pass says what it does.
pub struct Log<'a> {
    pub report: &'a mut Report,
    pub options: &'a Options,
    pub pass: &'static str,
}

impl Log<'_> {
    /// Adds to a line of `-stats`.
    #[inline]
    pub fn count(&mut self, what: &'static str, amount: usize) {
        if self.options.keep_counts {
            self.report.count(self.pass, what, amount);
        }
    }

    /// Adds a note for `--explain`. `words` gives what happened, and why.
    #[inline]
    pub fn remark(&mut self, span: Span, words: impl FnOnce() -> (String, String)) {
        if self.options.keep_remarks {
            let (what, why) = words();
            self.report.remarks.push(Diagnostic::new(Severity::Note, what).at(span, why));
        }
    }
}

/// The vector registers that a function with these attributes has. Only the targets know, and they lie above.
pub type VectorProbe = fn(&Module, AttrSet) -> Option<VectorUnit>;

pub struct Context<'a> {
    pub editor: Editor<'a>,
    pub log: Log<'a>,
    pub goal: Goal,
    calls_setjmp: OnceCell<bool>,
    pub memory: &'a ModuleMemory,
    pub callees: Callees<'a>,
    pub vector_unit: VectorProbe,
    /// How many more instructions copies of loops may add.
    pub growth: usize,
    /// The calls that did not name their callees when the inliner last ran.
    pub indirect_calls: Vec<Inst>,
    pub inheritance: Inheritance,
    /// What the function's callers may rely on, and the constant that it always returns.
    pub inferred: (CallFacts, Option<Const>),
    /// The number that was last added to a name to make it distinct.
    pub last_suffix: u64,
}

impl<'a> Context<'a> {
    /// Whether the function may call `setjmp`. No function that does is inlined.
    pub fn calls_setjmp(&self) -> bool {
        *self.calls_setjmp.get_or_init(|| self.editor.facts().calls_setjmp())
    }
    pub fn new(
        editor: Editor<'a>,
        log: Log<'a>,
        goal: Goal,
        memory: &'a ModuleMemory,
        callees: Callees<'a>,
    ) -> Context<'a> {
        let kinds = editor.module.attr_kinds(editor.facts().signature().fn_attrs);
        let own = match () {
            _ if kinds.has(AttrKind::MinSize) => Goal::Smallest,
            _ if kinds.has(AttrKind::OptSize) || kinds.has(AttrKind::Cold) => Goal::Small,
            _ => Goal::Speed,
        };
        let growth = super::limits::LOOP_GROWTH + editor.insts.len() / 2;
        let (indirect_calls, inheritance, inferred) = Default::default();
        Context {
            calls_setjmp: OnceCell::new(),
            editor,
            log,
            goal: goal.max(own),
            memory,
            callees,
            vector_unit: |_, _| None,
            growth,
            indirect_calls,
            inheritance,
            inferred,
            last_suffix: 0,
        }
    }
}
