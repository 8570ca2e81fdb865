//! The few source lines that one message shows, made fit for a terminal.
//!
//! codespan-reporting wants UTF-8 and prints whole lines, while IR may hold any bytes and lines of megabytes. An
//! excerpt gives it a cleaned and shortened copy that still answers with the source's line and column numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use codespan_reporting::files::{Error, Files};

use super::{Source, Span};

/// How many bytes are kept on each side of a cut.
const CONTEXT: usize = 70;
/// Lines of up to this many bytes are never cut.
const WHOLE_LINE: usize = 240;

/// One excerpt for each file that a message points into.
pub struct Excerpts<'a>(Vec<Excerpt<'a>>);

impl<'a> Excerpts<'a> {
    /// The excerpts for `places`, and where each of those is: the index of its excerpt, and a range of that.
    pub fn new(places: &[(&'a Source, Span)]) -> (Excerpts<'a>, Vec<(usize, Range<usize>)>) {
        let mut files: Vec<Excerpt> = Vec::new();
        let mut find = |&(source, span): &(&'a Source, Span)| {
            let index = files.iter().position(|file| std::ptr::eq(file.source, source)).unwrap_or_else(|| {
                let own = places.iter().filter(|(other, _)| std::ptr::eq(*other, source));
                files.push(Excerpt::new(source, &own.map(|&(_, span)| source.marked(span)).collect::<Vec<_>>()));
                files.len() - 1
            });
            (index, files[index].range_of(&source.marked(span)))
        };
        let marks = places.iter().map(&mut find).collect();
        (Excerpts(files), marks)
    }
}

struct Excerpt<'a> {
    source: &'a Source,
    text: String,
    /// Where each shown line is in `text`, by its index in the source.
    lines: BTreeMap<usize, Range<usize>>,
    /// The offset in `text` of each end of a mark, by its offset in the source.
    offsets: BTreeMap<usize, usize>,
}

impl<'a> Excerpt<'a> {
    /// The lines of `marks`, each of which lies within one line.
    fn new(source: &'a Source, marks: &[Range<usize>]) -> Excerpt<'a> {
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
    fn range_of(&self, mark: &Range<usize>) -> Range<usize> {
        self.offsets[&mark.start]..self.offsets[&mark.end]
    }
}

/// `text` without the control characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t' && c != '\n', "\u{fffd}")
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(self.0[file].source.name())
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        let found = self.0[file].lines.iter().find(|(_, line)| line.contains(&offset));
        found.map(|(&index, _)| index).ok_or(Error::FileMissing)
    }

    fn column_number(&'a self, file: usize, _line: usize, offset: usize) -> Result<usize, Error> {
        let Excerpt { offsets, source, .. } = &self.0[file];
        let (&original, _) = offsets.iter().find(|&(_, &shown)| shown == offset).ok_or(Error::FileMissing)?;
        Ok(source.position(original as u32).1)
    }

    fn line_range(&'a self, file: usize, index: usize) -> Result<Range<usize>, Error> {
        self.0[file].lines.get(&index).cloned().ok_or(Error::FileMissing)
    }
}
