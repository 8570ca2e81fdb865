//! What the user is told when a run ends: the fault with its call stack and history, the leaks, and the profile.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::fault::{Fault, FaultKind};
use super::machine::{Frame, Machine};
use super::memory::bytes;
use super::site::{Site, Sites};
use crate::diagnostic::{Diagnostic, Locate, Severity};
use crate::ir::{Function, Inst, Metadata, MetadataNode, Module, Node};
use crate::program::Program;
use crate::text::global_text;

/// How many lines of a call stack are shown at each of its ends.
const SHOWN_CALLS: usize = 12;
/// Broken metadata may go round in a circle.
const MAX_SCOPES: usize = 100;

#[derive(Debug)]
pub enum Ending {
    Exited(i32),
    Stopped(Stopped),
}

impl Ending {
    pub fn status(&self) -> u8 {
        match self {
            Ending::Exited(status) => *status as u8,
            Ending::Stopped(stopped) => stopped.kind.status(),
        }
    }
}

/// A fault, as an error and the notes after it.
#[derive(Debug)]
pub struct Stopped {
    pub kind: FaultKind,
    pub messages: Vec<Diagnostic>,
}

impl From<Fault> for Stopped {
    fn from(fault: Fault) -> Stopped {
        Stopped { kind: fault.kind, messages: vec![Diagnostic::new(Severity::Error, fault.message)] }
    }
}

/// `file:line:column` in the IR.
pub fn place(program: &Program, sites: &Sites, site: Site) -> Option<String> {
    let (file, span) = program.sources.locate(sites.span(site)?).filter(|(file, span)| file.call(*span).is_none())?;
    let (line, column) = file.position(span.start);
    Some(format!("{}:{line}:{column}", file.name()))
}

/// Where `inst` is in the program's source, and then each call that it was inlined through.
fn source_places(module: &Module, function: &Function, inst: Inst) -> Vec<String> {
    let field = |node: &'_ MetadataNode, key: &str| node.field(module.symbols.find(key.as_bytes())?).cloned();
    let generic = |value: Option<Metadata>| {
        if let Metadata::Ref(id) = value? { function.node(module, id)?.generic() } else { None }
    };
    let text = |value: Option<Metadata>| {
        if let Metadata::String(text) = value? { Some(String::from_utf8_lossy(module.symbols.get(text))) } else { None }
    };
    let outer = |inner: &crate::ir::Location| {
        if let Node::Location(outer) = function.node(module, inner.inlined_at.expand()?)? { Some(*outer) } else { None }
    };
    let describe = |location: crate::ir::Location| {
        let scope = function.node(module, location.scope)?.generic()?;
        let file = text(field(generic(field(scope, "file"))?, "filename"))?;
        let mut scopes = std::iter::successors(Some(scope), |scope| generic(field(scope, "scope"))).take(MAX_SCOPES);
        let name = scopes.find_map(|scope| text(field(scope, "name"))).map(|name| format!(" in {name}"));
        let line = if location.line == 0 { String::new() } else { format!(":{}:{}", location.line, location.column) };
        Some(format!("{file}{line}{}", name.unwrap_or_default()))
    };
    std::iter::successors(function.location(module, inst), outer).take(MAX_SCOPES).filter_map(describe).collect()
}

fn source_place(program: &Program, sites: &Sites, site: Site) -> Option<String> {
    let (function, inst) = sites.instruction(site)?;
    Some(source_places(&program.module, function, inst).join(", inlined at ")).filter(|text| !text.is_empty())
}

fn at_site(program: &Program, sites: &Sites, site: Site, severity: Severity, message: String) -> Diagnostic {
    let diagnostic = Diagnostic::new(severity, message);
    let Some(span) = sites.span(site) else { return diagnostic };
    diagnostic.at(span, source_place(program, sites, site).map(|place| format!("from {place}")).unwrap_or_default())
}

/// A line for each call, the innermost first. Recursion is counted, and the middle of a long stack is left out.
fn call_stack(program: &Program, sites: &Sites, stack: &[Site]) -> Vec<String> {
    let runs: Vec<&[Site]> = stack.chunk_by(|one, other| one == other).collect();
    let line = |(index, run): (usize, &&[Site])| {
        let (function, _) = sites.instruction(run[0])?;
        let mut line = format!(
            "{} `{}`",
            if index == 0 { "in" } else { "called from" },
            global_text(&program.module, function.id)
        );
        line.extend(place(program, sites, run[0]).map(|place| format!(" at {place}")));
        line.extend(source_place(program, sites, run[0]).map(|place| format!(" ({place})")));
        line.extend((run.len() > 1).then(|| format!(", {} times", run.len())));
        Some(line)
    };
    let hidden = if runs.len() > 2 * SHOWN_CALLS { SHOWN_CALLS..runs.len() - SHOWN_CALLS } else { 0..0 };
    let gap = (!hidden.is_empty())
        .then(|| format!("... {} more calls ...", runs[hidden.clone()].iter().map(|run| run.len()).sum::<usize>()));
    let lines = runs.iter().enumerate();
    lines
        .clone()
        .take(hidden.start)
        .filter_map(line)
        .chain(gap)
        .chain(lines.skip(hidden.end).filter_map(line))
        .collect()
}

/// `stack` starts with the place of the fault.
pub fn describe(program: &Program, sites: &Sites, fault: &Fault, stack: &[Site]) -> Stopped {
    let routine = fault.routine.as_ref().map(|name| format!("in `{name}`"));
    let start = match (fault.kind, routine) {
        (FaultKind::Undefined, Some(routine)) => format!("undefined behaviour {routine}: "),
        (FaultKind::Undefined, None) => "undefined behaviour: ".into(),
        (_, routine) => routine.map(|routine| routine + ": ").unwrap_or_default(),
    };
    let error =
        at_site(program, sites, stack.first().copied().unwrap_or_default(), Severity::Error, start + &fault.message);
    let error = call_stack(program, sites, stack).into_iter().chain(fault.hint.clone()).fold(error, Diagnostic::note);
    let history = fault.history.iter().filter(|(site, _)| *site != Site::NONE);
    let notes = history.map(|&(site, event)| at_site(program, sites, site, Severity::Note, event.into()));
    Stopped { kind: fault.kind, messages: std::iter::once(error).chain(notes).collect() }
}

impl Machine<'_> {
    pub(super) fn stopped(&self, mut fault: Fault) -> Stopped {
        if !self.options.is_checked && fault.kind == FaultKind::Undefined {
            fault.kind = fault.signal;
        }
        let stack: Vec<Site> = self.frames.iter().rev().map(Frame::site).collect();
        describe(self.program, &self.sites, &fault, &stack)
    }

    /// A warning for each place that made blocks which were never freed, the most bytes first.
    pub fn leaks(&self) -> Vec<Diagnostic> {
        let mut by_site = BTreeMap::<Site, (u64, u64)>::new();
        for object in self.memory.leaks() {
            let (size, count) = by_site.entry(object.tag.site()).or_default();
            (*size, *count) = (*size + u64::from(object.size), *count + 1);
        }
        let mut rows: Vec<(Site, (u64, u64))> = by_site.into_iter().collect();
        rows.sort_by_key(|&(_, (size, _))| std::cmp::Reverse(size));
        let warning = |(site, (size, count)): (Site, (u64, u64))| {
            let message = match count {
                1 => format!("a block of {} that was made here was never freed", bytes(size)),
                _ => format!("{count} blocks of {} in all that were made here were never freed", bytes(size)),
            };
            at_site(self.program, &self.sites, site, Severity::Warning, message)
        };
        rows.into_iter().map(warning).collect()
    }

    /// A table of the instructions that each function has run, the most first.
    pub fn profile(&self) -> String {
        // An ifunc shares the code of the function that it chose.
        let by_function: BTreeMap<_, _> =
            self.codes().map(|code| (code.id, (code.executed.get(), code.calls.get()))).collect();
        let mut rows: Vec<((u64, u64), String)> =
            by_function.into_iter().map(|(id, counts)| (counts, global_text(self.module, id))).collect();
        rows.sort_by(|one, other| other.0.0.cmp(&one.0.0).then_with(|| one.1.cmp(&other.1)));
        let (total, mut table) = (
            self.steps() - self.traffic_steps,
            format!("{:>14} {:>7} {:>12}  function\n", "instructions", "share", "calls"),
        );
        for ((executed, calls), name) in rows {
            let _ = writeln!(
                table,
                "{executed:>14} {:>6.1}% {calls:>12}  {name}",
                100.0 * executed as f64 / total.max(1) as f64
            );
        }
        table + &format!("{total:>14} {:>6.1}% {:>12}  in all\n", 100.0, "")
    }
}
