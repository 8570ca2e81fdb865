//! Errors and warnings, already rendered, so that they outlive the text that they point into.

use std::fmt;

use crate::diagnostic::{Colors, Diagnostic, Locate, Severity, Sources, render};
use crate::driver::Session;

/// One error or warning. It displays as the tools print it, with the source lines.
#[derive(Clone, Debug)]
pub struct Message {
    text: String,
    position: Option<(usize, usize)>,
    rendered: String,
}

impl Message {
    pub(super) fn new(source: &Sources, diagnostic: &Diagnostic) -> Message {
        Message {
            text: diagnostic.message().to_owned(),
            position: diagnostic
                .span()
                .and_then(|span| source.locate(span))
                .map(|(file, span)| file.position(span.start)),
            rendered: render(source, std::slice::from_ref(diagnostic), Colors::Off),
        }
    }

    /// What is wrong, in one line.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column at fault, counted from 1, if the fault has a place.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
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

    pub(super) fn of(session: &Session) -> Error {
        Error::new(&session.sources, &session.log.diagnostics)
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
