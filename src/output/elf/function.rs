//! Encodes one function with its tables, and settles every reference to its own labels.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::encoder::{Encoder, own_symbol};
use super::format::{Field, Format, Rule};
use super::piece::{Fixup, MAX_BYTES, Piece, Target, labels_of, no_distances, too_large};
use super::relax::{Filling, Gap, Mark, SHORT_BRANCH_BYTES, relax};
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, GlobalId, Module, Symbol};
use crate::machine::{
    Data, Description, Encoded, FrameNote, Kind, Label, Line, Listing, Personality, Place, Symbols, Tag,
};

/// A target whose instructions are `I`, as its processor reads them.
pub trait Encode<I> {
    fn encode(&self, inst: &I, out: &mut Encoder);
}

/// An encoded function. Offsets count from the start of its code, which its prefix data is part of.
pub struct Function {
    pub(super) id: GlobalId,
    /// The code, and then each table.
    pub(super) pieces: SmallVec<[(Kind, Align, Piece); 1]>,
    /// Where its symbol is.
    pub(super) start: u32,
    /// The labels that others may name.
    pub(super) places: Vec<(u32, Place)>,
    pub(super) frame: Option<Vec<(u32, FrameNote)>>,
    /// With the piece that is its exception table.
    pub(super) personality: Option<(Personality, u32)>,
    pub(super) description: Option<Box<Description>>,
}

/// Where the function's own labels are: for each tag and number, the piece and the point in it.
#[derive(Default)]
struct Labels {
    spots: [Vec<(u32, Mark)>; Tag::ALL.len()],
    /// What [`relax`] gave, once it has run.
    shifts: Vec<u32>,
}

impl Labels {
    #[inline]
    fn set(&mut self, label: Label, piece: u32, mark: Mark) {
        let (spots, index) = (&mut self.spots[label.tag() as usize], label.number() as usize);
        if spots.len() <= index {
            spots.resize((index + 1).next_power_of_two().max(16), Default::default());
        }
        spots[index] = (piece, mark);
    }

    #[inline]
    fn get(&self, label: Label) -> (u32, Mark) {
        self.spots[label.tag() as usize][label.number() as usize]
    }

    #[inline]
    fn settle(&self, mark: Mark) -> u32 {
        mark.offset + self.shifts[mark.gaps as usize]
    }

    #[inline]
    fn offset(&self, label: Label) -> u32 {
        self.settle(self.get(label).1)
    }

    fn settle_all<T>(&self, marked: Vec<(Mark, T)>) -> Vec<(u32, T)> {
        marked.into_iter().map(|(mark, value)| (self.settle(mark), value)).collect()
    }

    /// Places the labels of the table `piece`. The size of a distance may depend on those, and only ever grows.
    fn lay_out(&mut self, data: &Data, piece: u32) {
        let mut found = labels_of(data, |_, _| 0);
        loop {
            for &(place, offset) in &found {
                let Place::Label(label) = place else { unreachable!("a table has only its function's labels") };
                self.set(label, piece, Mark { offset, gaps: 0 });
            }
            let again = labels_of(data, |to, from| self.offset(to) - self.offset(from));
            if std::mem::replace(&mut found, again) == found {
                return;
            }
        }
    }

    /// `target` as a piece and an offset, if it is one of these labels.
    #[inline]
    fn resolve(&self, target: Target) -> (Target, i64) {
        match target {
            Target::Place(Place::Label(label)) => (Target::Piece(self.get(label).0), self.offset(label).into()),
            _ => (target, 0),
        }
    }
}

/// The function, and the names that it uses and the module does not define. A statement that only an assembler can read is
/// left out.
pub fn encode_function<I>(
    target: &impl Encode<I>,
    format: &Format,
    module: &Module,
    symbols: &Symbols,
    listing: &mut Listing<I>,
) -> Result<(Function, Vec<Symbol>), Diagnostic> {
    if listing.data.iter().map(Data::size).fold(listing.prefix.size(), u64::saturating_add) > MAX_BYTES {
        return Err(too_large(module.global(listing.id).span));
    }
    let (mut out, mut labels) = (Encoder::new(symbols, listing.id, 16 + 5 * listing.lines.len()), Labels::default());
    let (mut places, mut notes, mut rows, mut points) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    out.code.append(&listing.prefix, format, no_distances);
    let start = out.mark();
    labels.set(own_symbol(), 0, start);
    for line in &listing.lines {
        match *line {
            Line::Inst(ref inst) => target.encode(inst, &mut out),
            Line::Label(Place::Label(label)) => labels.set(label, 0, out.mark()),
            Line::Label(place) => places.push((out.mark(), place)),
            Line::Align(align) => out.align(align),
            Line::Frame(note) => notes.push((out.mark(), note)),
            Line::Location(location, ends_prologue) => rows.push((out.mark(), (location, ends_prologue))),
            Line::Point(_) => points.push(out.mark()),
            Line::Statement(index) => {
                for line in listing.statements[index as usize].code.iter().flatten() {
                    match *line {
                        Line::Inst(ref inst) => target.encode(inst, &mut out),
                        Line::Align(align) => out.align(align),
                        Line::Label(Place::Label(label)) => labels.set(label, 0, out.mark()),
                        _ => unreachable!("a statement is instructions, labels and alignments"),
                    }
                }
            }
            Line::Data(index) => out.code.append(&listing.data[index as usize], format, no_distances),
        }
    }
    labels.shifts = relax(&mut out.gaps, |label| labels.get(label).1);
    let mut pieces = SmallVec::from([(Kind::Text, listing.align, fill_gaps(out.code, &out.gaps, &labels, format))]);
    for (table, number) in listing.tables.iter().zip(1..) {
        let mut piece = Piece::default();
        labels.lay_out(&table.data, number);
        piece.append(&table.data, format, |to, from| labels.offset(to) - labels.offset(from));
        pieces.push((table.kind, table.align, piece));
    }
    for ((.., piece), number) in pieces.iter_mut().zip(0..) {
        resolve_labels(piece, number, &labels, format);
    }
    let fixups = &mut pieces[0].2.fixups;
    pair_halves(fixups);
    let name =
        |fixup: &Fixup| if let Target::Place(place) = fixup.target { symbols.undefined_name(place) } else { None };
    let wanted = fixups.iter().filter_map(name).collect();
    let description = listing.description.take().map(|description| {
        let distance = |mark: Mark| labels.settle(mark) - start.offset;
        let rows = rows.into_iter().map(|(mark, row)| (distance(mark), row)).collect();
        let encoded = Some(Encoded { points: points.into_iter().map(distance).collect(), rows });
        Box::new(Description { encoded, ..description })
    });
    let function = Function {
        id: listing.id,
        pieces,
        start: start.offset,
        places: labels.settle_all(places),
        frame: listing.unwinds.then(|| labels.settle_all(notes)),
        personality: listing.personality.map(|routine| (routine, labels.get(Label::new(Tag::Exceptions, 0)).0)),
        description,
    };
    Ok((function, wanted))
}

/// The whole code. It is held until the end, so it has no memory to spare.
fn fill_gaps(Piece { bytes: parts, mut fixups }: Piece, gaps: &[Gap], labels: &Labels, format: &Format) -> Piece {
    let mut bytes = Vec::with_capacity(parts.len() + labels.shifts[gaps.len()] as usize);
    let mut done = 0;
    for gap in gaps {
        bytes.extend_from_slice(&parts[std::mem::replace(&mut done, gap.offset as usize)..done]);
        match gap.filling {
            Filling::Padding(_) => (format.pad)(gap.size as usize, &mut bytes),
            Filling::Branch(branch, label) => {
                let distance = labels.offset(label).wrapping_sub(bytes.len() as u32 + gap.size);
                if gap.size == SHORT_BRANCH_BYTES {
                    bytes.extend([branch.short, distance as u8]);
                } else {
                    bytes.extend(branch.long);
                    bytes.extend(distance.to_le_bytes());
                }
            }
        }
    }
    bytes.extend_from_slice(&parts[done..]);
    let mut passed = 0;
    for fixup in &mut fixups {
        passed += gaps[passed..].iter().take_while(|gap| gap.offset <= fixup.offset).count();
        fixup.offset += labels.shifts[passed];
    }
    Piece { bytes, fixups }
}

/// Turns each label into a piece and an offset, and fills in the distances within the piece `number` itself.
fn resolve_labels(Piece { bytes, fixups }: &mut Piece, number: u32, labels: &Labels, format: &Format) {
    fixups.retain_mut(|fixup| {
        let ((target, plus), base) = (labels.resolve(fixup.target), fixup.base.map(|base| labels.resolve(base)));
        let addend = fixup.addend.wrapping_add(plus - base.map_or(0, |(_, minus)| minus));
        *fixup = Fixup { target, base: base.map(|(base, _)| base), addend, ..*fixup };
        let is_known = target == Target::Piece(number) && base.is_none() && fixup.kind.rule == Rule::Relative;
        if is_known {
            let distance = addend - i64::from(fixup.offset);
            assert!(fixup.kind.field != Field::Words(16) || i16::try_from(distance >> 2).is_ok(), "a branch reaches");
            fixup.kind.field.fill(&mut bytes[fixup.offset as usize..], distance, format.big_endian);
        }
        !is_known
    });
}

/// A MIPS linker finds the rest of a high half's addend in the next low half of the same symbol. So each high half
/// goes just before a low one of the same place, wherever the two are in the code. One that has none is never used.
fn pair_halves(fixups: &mut Vec<Fixup>) {
    if !fixups.iter().any(|fixup| fixup.kind.field == Field::High) {
        return;
    }
    let lows = fixups.iter().filter(|fixup| fixup.kind.field == Field::Low && fixup.kind.rule == Rule::Address);
    let lows: HashMap<(Target, i64), u32> = lows.map(|low| ((low.target, low.addend), low.offset)).collect();
    let order = |fixup: &Fixup| match fixup.kind.field {
        Field::High => lows.get(&(fixup.target, fixup.addend)).map(|&low| (low, false)),
        _ => Some((fixup.offset, true)),
    };
    let mut ordered: Vec<_> = fixups.iter().filter_map(|fixup| Some((order(fixup)?, *fixup))).collect();
    ordered.sort_by_key(|&(key, _)| key);
    *fixups = ordered.into_iter().map(|(_, fixup)| fixup).collect();
}
