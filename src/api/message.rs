//! Errors and warnings, already rendered, so that they outlive the text that they point into.

use std::fmt;

use crate::diagnostic::{Call, Colors, Diagnostic, Locate, Severity, Sources, render};
use crate::driver::{Program, Session};
use crate::text::{FunctionText, global_text, limits};

/// One error or warning. It displays as the tools print it, with the source lines.
#[derive(Clone, Debug)]
pub struct Message {
    text: String,
    position: Option<(usize, usize)>,
    call: Option<Call>,
    rendered: String,
}

impl Message {
    pub(super) fn new(source: &Sources, diagnostic: &Diagnostic) -> Message {
        let place = diagnostic.span().and_then(|span| source.locate(span));
        let call = place.and_then(|(file, span)| file.call(span));
        Message {
            call,
            text: diagnostic.message().to_owned(),
            position: place.filter(|_| call.is_none()).map(|(file, span)| file.position(span.start)),
            rendered: render(source, std::slice::from_ref(diagnostic), Colors::Off),
        }
    }

    /// What is wrong, in one line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column at fault, counted from 1, if the fault has a place in some text.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }

    /// The builder's method that made what is at fault, such as `Body::ret`, and where your code called it.
    pub fn call(&self) -> Option<(&'static str, &'static std::panic::Location<'static>)> {
        self.call.map(|call| (call.method, call.caller))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.rendered)
    }
}

/// Why an input was refused.
///
/// ```
/// let module = irc::Module::parse("cast.ll", "define i8 @f(i8 %x) {\n  %y = trunc i8 %x to i8\n  ret i8 %y\n}");
/// let error = module.and_then(|module| module.verify()).unwrap_err();
/// assert_eq!(error.messages()[0].position().map(|(line, _)| line), Some(2));
/// assert!(error.to_string().contains("cast.ll:2:"));
/// ```
#[derive(Clone)]
pub struct Error(Vec<Message>);

impl Error {
    pub(super) fn new(source: &Sources, diagnostics: &[Diagnostic]) -> Error {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        Error(errors.map(|error| Message::new(source, error)).collect())
    }

    /// Like [`Error::new`], with the notes among `diagnostics` too.
    pub(super) fn with_notes(source: &Sources, diagnostics: &[Diagnostic]) -> Error {
        Error(diagnostics.iter().map(|diagnostic| Message::new(source, diagnostic)).collect())
    }

    pub(super) fn of(session: &Session) -> Error {
        Error::new(&session.sources, &session.log.diagnostics)
    }

    /// Like [`Error::of`]. An instruction of `program` that was built has no line to show, so it is quoted.
    pub(super) fn about(program: &Program, session: &Session) -> Error {
        let quoting = |diagnostic: &Diagnostic| {
            let span = diagnostic.span()?;
            program.sources.locate(span).and_then(|(file, span)| file.call(span))?;
            let mut all = program.functions().iter().flat_map(|body| body.all_insts().map(move |inst| (body, inst)));
            let (body, inst) = all.find(|&(body, inst)| body[inst].span.start == span.start)?;
            let text = FunctionText::new(&program.module, body).instruction(inst);
            Some(diagnostic.clone().note(format!("`{}` has it as: {text}", global_text(&program.module, body.id))))
        };
        let errors = session.log.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).enumerate();
        // Each search takes time linear in the program.
        let quoted = errors.map(|(index, error)| {
            (index < limits::ERRORS).then(|| quoting(error)).flatten().unwrap_or_else(|| error.clone())
        });
        Error::new(&session.sources, &quoted.collect::<Vec<_>>())
    }

    pub(super) fn without_place(text: String) -> Error {
        Error::new(&Sources::default(), &[Diagnostic::new(Severity::Error, text)])
    }

    /// The errors, in source order. There is at least one.
    pub fn messages(&self) -> &[Message] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|message| message.fmt(out))
    }
}

/// The same text as `Display`, so that `unwrap`, or `?` in `main`, prints something readable.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Error {}
