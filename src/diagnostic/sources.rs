//! Several inputs in one range of offsets, so that a [`Span`] knows its file and stays eight bytes.

use std::sync::Arc;

use super::{Source, Span};

/// What spans point into.
pub trait Locate {
    /// The file that holds `span`, and the span within that file. `None` for a span that is in no text.
    fn locate(&self, span: Span) -> Option<(&Source, Span)>;
}

impl Locate for Source {
    fn locate(&self, span: Span) -> Option<(&Source, Span)> {
        (span != Span::NOWHERE).then_some((self, span))
    }
}

/// The inputs of one program. The first starts at offset 0, and a copy shares their texts.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<(u32, Arc<Source>)>,
}

impl From<Source> for Sources {
    fn from(source: Source) -> Sources {
        Sources { files: vec![(0, Arc::new(source))] }
    }
}

impl Sources {
    pub fn first(&self) -> Option<&Source> {
        self.files.first().map(|(_, source)| &**source)
    }

    /// One past the last offset. The end of a file is a place in that file.
    pub fn end(&self) -> u32 {
        self.files.last().map_or(0, |(start, source)| start + source.extent() + 1)
    }

    /// Adds the files of `later`, and returns how far its spans move. `None` if the offsets run out.
    pub fn append(&mut self, later: &Sources) -> Option<u32> {
        let distance = self.end();
        distance.checked_add(later.end()).filter(|&end| end < Span::NOWHERE.start)?;
        self.files.extend(later.files.iter().map(|(start, source)| (start + distance, Arc::clone(source))));
        Some(distance)
    }

    /// The text at `span`; empty if there is none.
    pub fn text(&self, span: Span) -> &[u8] {
        let text = self.locate(span).and_then(|(file, own)| file.bytes().get(own.start as usize..own.end as usize));
        text.unwrap_or_default()
    }
}

impl Locate for Sources {
    fn locate(&self, span: Span) -> Option<(&Source, Span)> {
        let count = self.files.partition_point(|&(start, _)| start <= span.start);
        let (start, source) = self.files[..count].last().filter(|_| span != Span::NOWHERE)?;
        Some((source, Span::new(span.start - start, span.end - start)))
    }
}
