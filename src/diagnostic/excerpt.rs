//! The few source lines that one message shows, made fit for a terminal.
//!
//! codespan-reporting wants UTF-8 and prints whole lines, while IR may hold any bytes and lines of megabytes. An
//! excerpt gives it a cleaned and shortened copy that still answers with the source's line and column numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use super::Source;

/// How many bytes are kept on each side of a cut.
const CONTEXT: usize = 70;
/// Lines of up to this many bytes are never cut.
const WHOLE_LINE: usize = 240;

pub struct Excerpt<'a> {
    source: &'a Source,
    text: String,
    /// Where each shown line is in `text`, by its index in the source.
    lines: BTreeMap<usize, Range<usize>>,
    /// The offset in `text` of each end of a mark, by its offset in the source.
    offsets: BTreeMap<usize, usize>,
}

impl<'a> Excerpt<'a> {
    /// The lines of `marks`, each of which lies within one line.
    pub fn new(source: &'a Source, marks: &[Range<usize>]) -> Excerpt<'a> {
        let mut ends_by_line = BTreeMap::<usize, Vec<usize>>::new();
        for mark in marks {
            let index = source.line_index(mark.start as u32);
            ends_by_line.entry(index).or_default().extend([mark.start, mark.end]);
            // A single line between two marked ones is shown too.
            ends_by_line.entry(index + 1).or_default();
        }
        let mut excerpt = Excerpt { source, text: String::new(), lines: BTreeMap::new(), offsets: BTreeMap::new() };
        for (index, mut ends) in ends_by_line {
            ends.sort_unstable();
            excerpt.add_line(index, &ends);
        }
        excerpt
    }

    fn add_line(&mut self, index: usize, ends: &[usize]) {
        let line = self.source.line_range(index);
        let first = self.text.len();
        let context = if line.len() <= WHOLE_LINE { WHOLE_LINE } else { CONTEXT };
        let mut from = line.start;
        for &end in ends {
            self.add_piece(from..end, if from == line.start { 0 } else { context }, context);
            self.offsets.insert(end, self.text.len());
            from = end;
        }
        self.add_piece(from..line.end, context, 0);
        self.text.push('\n');
        self.lines.insert(index, first..self.text.len());
    }

    /// Adds the source's `piece`, or only its first `head` and last `tail` bytes if it is longer than those.
    fn add_piece(&mut self, piece: Range<usize>, head: usize, tail: usize) {
        let bytes = &self.source.bytes()[piece];
        if bytes.len() <= head + tail {
            self.text += &printable(&String::from_utf8_lossy(bytes));
        } else {
            self.text += &printable(&String::from_utf8_lossy(&bytes[..head]));
            self.text.push('…');
            self.text += &printable(&String::from_utf8_lossy(&bytes[bytes.len() - tail..]));
        }
    }

    /// Where one of the marks is in the excerpt.
    pub fn range_of(&self, mark: &Range<usize>) -> Range<usize> {
        self.offsets[&mark.start]..self.offsets[&mark.end]
    }
}

/// `text` without the control characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}

impl<'a> Files<'a> for Excerpt<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.source.name())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), offset: usize) -> Result<usize, Error> {
        self.lines.iter().find(|(_, line)| line.contains(&offset)).map(|(&index, _)| index).ok_or(Error::FileMissing)
    }

    fn column_number(&'a self, (): (), _line: usize, offset: usize) -> Result<usize, Error> {
        let (&original, _) = self.offsets.iter().find(|&(_, &shown)| shown == offset).ok_or(Error::FileMissing)?;
        Ok(self.source.position(original as u32).1)
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, Error> {
        self.lines.get(&index).cloned().ok_or(Error::FileMissing)
    }
}
