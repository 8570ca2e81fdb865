//! Messages for text that the grammar does not accept.

use lalrpop_util::ParseError;

use super::*;

pub(super) fn check_is_text(source: &[u8]) -> Result<(), Diagnostic> {
    if source.len() > limits::FILE_BYTES {
        return Err(Diagnostic::error(Span::new(0, 1), "this file is larger than the limit of 2 GiB"));
    }
    Ok(())
}

impl Reader<'_> {
    pub(super) fn syntax_error(&mut self, error: ParseError<u32, Token, &'static str>) {
        let span = match error {
            ParseError::UnrecognizedToken { token: (start, _, end), .. } => Span::new(start, end),
            ParseError::UnrecognizedEof { location, .. } => Span::new(location.saturating_sub(1), location),
            _ => unreachable!("the lexer and the actions never fail, and nothing can follow a whole text"),
        };
        self.report(Diagnostic::error(span, format!("unexpected `{}`", self.lossy(span))));
    }
}
