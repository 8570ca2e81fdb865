//! What the passes did: counts for `-stats`, folds for `--explain` and `--prove`, and files to write.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::Fold;
use crate::diagnostic::Diagnostic;

/// The results of running a pipeline, over one function or, after [`Report::absorb`], over many.
#[derive(Default)]
pub struct Report {
    /// Each applied fold in order, if the pipeline records them.
    pub folds: Vec<Fold>,
    /// What was inlined or moved, and what was not, if the pipeline keeps that.
    pub remarks: Vec<Diagnostic>,
    /// What `lint` has found. The driver moves these to its messages.
    pub warnings: Vec<Diagnostic>,
    /// What the passes print for the user.
    pub text: String,
    /// The name and contents of each file that a pass asks to have written.
    pub files: Vec<(String, String)>,
    /// The latest pass that ran, if the pipeline numbers them.
    pub last_started: Option<Started>,
    counts: BTreeMap<(&'static str, &'static str), usize>,
}

/// One run of a pass, on one function or on the module.
pub struct Started {
    /// From 1, as `-opt-bisect-limit` counts.
    pub number: u64,
    pub pass: &'static str,
    pub subject: String,
}

impl Report {
    pub(super) fn count(&mut self, pass: &'static str, what: &'static str, amount: usize) {
        if amount > 0 {
            *self.counts.entry((pass, what)).or_default() += amount;
        }
    }

    /// Adds the report of a later function.
    pub fn absorb(&mut self, later: Report) {
        self.folds.extend(later.folds);
        self.remarks.extend(later.remarks);
        self.warnings.extend(later.warnings);
        self.text += &later.text;
        self.files.extend(later.files);
        self.last_started = self.last_started.take().into_iter().chain(later.last_started).max_by_key(|own| own.number);
        later.counts.into_iter().for_each(|((pass, what), amount)| self.count(pass, what, amount));
    }

    /// The table that `-stats` prints, laid out as opt's is. A fold is listed by its rule's name.
    pub fn statistics(&self) -> String {
        let rule = format!("==={}===", "-".repeat(73));
        let mut text = format!("{rule}\n{:>54}\n{rule}\n\n", "... Statistics Collected ...");
        let digits = self.counts.values().map(|amount| amount.to_string().len()).max().unwrap_or(0);
        let letters = self.counts.keys().map(|(pass, _)| pass.len()).max().unwrap_or(0);
        for ((pass, what), amount) in &self.counts {
            let _ = writeln!(text, "{amount:digits$} {pass:letters$} - {what}");
        }
        text + "\n"
    }
}
