//! The pass table, and the pipeline that runs passes over one verified function at a time.

mod cfg;
mod dce;
mod dot_cfg;
mod early_cse;
mod fold;
mod mem2reg;
mod report;
mod simplify_cfg;
mod sroa;

#[cfg(test)]
pub use fold::careless_folds;
pub use fold::{Fact, Fold, Rule, rules};
pub use report::Report;

use crate::diagnostic::{Diagnostic, Timer};
use crate::edit::Editor;
use crate::ir::{AttrKind, Function, Module, Op};

/// A transformation of one function.
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    run: fn(&mut Context),
}

/// Every pass. The table drives `-passes=`, the bare flags, `--help` and the timing report.
pub const PASSES: &[Pass] = &[
    Pass { name: "verify", summary: "Change nothing; the input is always verified", run: |_| {} },
    Pass { name: "instcombine", summary: "Fold casts, and the arithmetic that hides them", run: fold::combine },
    Pass { name: "instsimplify", summary: "Replace instructions by values that exist already", run: fold::simplify },
    Pass { name: "mem2reg", summary: "Promote stack slots to SSA values", run: mem2reg::run },
    Pass { name: "sroa", summary: "Split stack slots into their fields, and promote those", run: sroa::run },
    Pass { name: "early-cse", summary: "Reuse values that were computed or loaded before", run: early_cse::run },
    Pass { name: "simplifycfg", summary: "Join blocks, and turn small branches into selects", run: simplify_cfg::run },
    Pass { name: "dot-cfg", summary: "Write each function's control flow to .NAME.dot", run: dot_cfg::run },
    Pass { name: "dce", summary: "Remove instructions whose results are never needed", run: dce::run },
];

/// What `-O1` and above run.
const OPTIMIZE: &str = "sroa,early-cse,simplifycfg,instcombine,simplifycfg,early-cse,instcombine";

/// What a pass works on.
struct Context<'a> {
    editor: Editor<'a>,
    report: &'a mut Report,
    /// The running pass's name.
    pass: &'static str,
    record_folds: bool,
    keep_counts: bool,
}

impl Context<'_> {
    /// Adds to a line of `-stats`.
    fn count(&mut self, what: &'static str, amount: usize) {
        if self.keep_counts {
            self.report.count(self.pass, what, amount);
        }
    }
}

/// A list of passes, and how to run them. The default one folds casts.
#[derive(Clone)]
pub struct Pipeline {
    passes: Vec<&'static Pass>,
    /// Checks the function after each pass, for `-verify-each`.
    pub verifier: Option<fn(&Module, &Function) -> Vec<Diagnostic>>,
    /// Whether to keep a [`Fold`] for each applied rule, in [`Report::folds`].
    pub record_folds: bool,
    /// Whether to count what the passes do, for [`Report::statistics`].
    pub keep_counts: bool,
}

impl Default for Pipeline {
    fn default() -> Pipeline {
        Pipeline::parse("instcombine").expect("the default pass is in the table")
    }
}

impl Pipeline {
    /// The pipeline of `-O<level>`. Level 0 has no passes.
    pub fn for_level(level: u8) -> Pipeline {
        Pipeline::parse(if level == 0 { "" } else { OPTIMIZE }).expect("the fixed pipeline's passes are in the table")
    }

    /// Reads a list such as `sroa,instcombine`. The error lists the known passes.
    ///
    /// As in opt, `default<O2>` stands for a level, and passes may be grouped in `function(...)` or `module(...)`.
    /// A pass's parameters, in angle brackets, tune LLVM's version of it and are ignored.
    pub fn parse(text: &str) -> Result<Pipeline, String> {
        let mut passes = Vec::new();
        let flat = text.replace("function(", "").replace("module(", "").replace(')', "");
        for item in flat.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            match item.split_once('<').unwrap_or((item, "")) {
                ("default", "O0>") => {}
                ("default", "O1>" | "O2>" | "O3>" | "Os>" | "Oz>") => passes.extend(Pipeline::for_level(2).passes),
                (name, _) => passes.push(PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| {
                    let known: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
                    format!("unknown pass `{item}`; the passes are {}", known.join(", "))
                })?),
            }
        }
        Ok(Pipeline { passes, verifier: None, record_folds: false, keep_counts: false })
    }

    /// Runs the passes over a verified function, and adds what they did to `report`.
    ///
    /// As in opt, an `optnone` function is left as it is. The error is what the verifier found after a pass.
    pub fn run(
        &self,
        module: &Module,
        function: &mut Function,
        report: &mut Report,
        timer: &mut Timer,
    ) -> Result<(), Vec<Diagnostic>> {
        let signature = module.global(function.id).signature();
        let optnone = signature.is_some_and(|signature| module.has_attr(signature.fn_attrs, AttrKind::OptNone));
        let Pipeline { record_folds, keep_counts, .. } = *self;
        let mut cx = Context { editor: Editor::new(module, function), report, pass: "", record_folds, keep_counts };
        for pass in self.passes.iter().filter(|pass| !optnone || pass.name == "dot-cfg") {
            cx.pass = pass.name;
            (pass.run)(&mut cx);
            timer.lap(pass.name);
            if let Some(verify) = self.verifier {
                let mut faults = verify(module, &cx.editor);
                timer.lap("verify");
                faults.retain(|fault| fault.severity() == crate::diagnostic::Severity::Error);
                if !faults.is_empty() {
                    let blame = format!("the input was valid: this is a fault in the `{}` pass", pass.name);
                    return Err(faults.into_iter().map(|fault| fault.note(blame.clone())).collect());
                }
                assert!(cx.editor.is_consistent(), "the editor's tables are exact after `{}`", pass.name);
            }
        }
        Ok(())
    }
}

/// Removes what a front end that emits freely leaves behind: phis that merge one value, and dead code.
pub fn tidy(module: &Module, function: &mut Function) {
    let mut editor = Editor::new(module, function);
    let phis = editor.all_insts().filter(|&inst| editor[inst].op == Op::Phi).collect();
    editor.remove_trivial_phis(phis, |_| true);
    dce::remove_dead_code(&mut editor);
}
