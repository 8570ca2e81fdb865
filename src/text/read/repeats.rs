//! Remembers what the parser made of each line of a body, because most lines repeat an earlier one but for their names.
//!
//! A line is remembered if it gave exactly one instruction, and each of its [holes](crate::text::shape) became that
//! instruction's name, a whole operand or an attached node. Other names in those holes lex as the same kinds of token,
//! so the parser would take the same steps, and only the names are left to resolve. Lines are whole statements and the
//! grammar is unambiguous, so reading them one by one gives what reading them together would.

use hashbrown::HashTable;

use super::*;
use crate::text::shape::{self, Hole, Line, Piece};

/// When this many shapes are known, all are forgotten, which bounds their memory.
const MAX_TEMPLATES: usize = 3500;
/// After this many new lines in a row the text is unlikely to repeat, and the parser gets ever longer stretches of it.
const PATIENCE: usize = 48;
const MAX_STRETCH_BYTES: usize = 32 << 10;
/// A longer label is left to the parser.
const MAX_LABEL_BYTES: usize = 256;

/// A place in a line, as a distance past the end of one of its holes.
#[derive(Clone, Copy)]
struct Place {
    hole: u16,
    distance: u16,
}

impl Place {
    fn of(holes: &[Hole], at: u32) -> Option<Place> {
        let hole = holes.iter().rposition(|hole| hole.end <= at)?;
        Some(Place { hole: hole.try_into().ok()?, distance: (at - holes[hole].end).try_into().ok()? })
    }

    #[inline]
    fn within(self, holes: &[Hole]) -> u32 {
        holes[usize::from(self.hole)].end + u32::from(self.distance)
    }
}

/// An operand or an attachment. Each but a constant takes the next hole.
#[derive(Clone, Copy)]
enum Part {
    Local(Type),
    Global(Type),
    /// In [`Repeats::constants`].
    Constant(Const, Place),
    Attachment(Symbol),
}

/// The instruction that every line of one shape stands for.
struct Template {
    hash: u64,
    shape: Box<[Piece]>,
    op: Op,
    flags: Flags,
    ty: Type,
    /// Whether the first hole is its name.
    is_named: bool,
    end: Place,
    parts: Box<[Part]>,
    call: Option<Box<(CallSite, Box<[AttrSet]>)>>,
}

/// The shapes that one thread has met in one module.
pub(super) struct Repeats<'a> {
    line: Line<'a>,
    templates: HashTable<Box<Template>>,
    constants: Constants,
    /// For each of `constants`, the start of the last body that used it, and its id there.
    in_body: Vec<(u32, Const)>,
    /// How many lines have been new since the last known one.
    novelties: usize,
}

impl<'a> Repeats<'a> {
    pub fn new(module: &'a Module, source: &'a [u8]) -> Repeats<'a> {
        Repeats {
            line: Line::new(module, source),
            templates: HashTable::new(),
            constants: Constants::default(),
            in_body: Vec::new(),
            novelties: 0,
        }
    }

    /// Remembers `inst`, which is all that the last line held, if nothing but its holes can differ next time.
    fn learn(&mut self, reader: &Reader, inst: Inst) -> Option<()> {
        let (function, source) = (&reader.function, reader.source);
        if self.templates.len() == MAX_TEMPLATES {
            self.templates.clear();
            self.constants.clear();
            self.in_body.clear();
        }
        let (holes, data) = (self.line.holes(), &function[inst]);
        let mut unused = holes[1..].iter().peekable();
        let is_named = unused.next_if(|hole| hole.start == data.span.start).is_some();
        (is_named == (source[data.span.start as usize] == b'%') && !matches!(data.op, Op::Debug(_))).then_some(())?;
        let (operands, attachments) = (function.operands(inst), &function.attachments[data.attachments.range()]);
        let mut parts = Vec::with_capacity(operands.len() + attachments.len());
        for (index, &value) in operands.iter().enumerate() {
            let (ty, at) = (reader.type_of(value), function.operand_span(inst, index).start);
            parts.push(match (unused.next_if(|hole| hole.start == at), function.constant(value)) {
                (Some(_), None) => Part::Local(ty),
                (Some(_), Some(Constant::Global(_))) => Part::Global(ty),
                (None, Some(constant)) if is_simple(constant) => {
                    Part::Constant(self.constants.intern(ty, constant.clone()), Place::of(holes, at)?)
                }
                _ => return None,
            });
        }
        for attachment in attachments {
            let hole = unused.next().filter(|hole| source[hole.start as usize] == b'!')?;
            (attachment.node == Metadata::Ref(hole.name.number()?)).then_some(())?;
            parts.push(Part::Attachment(attachment.kind));
        }
        let site = data.op.call().map(|site| &function.calls[site]);
        // What a `musttail` call may be depends on the function that it is in.
        (unused.next().is_none() && site.is_none_or(|site| site.tail != Some(TailKind::MustTail))).then_some(())?;
        let template = Template {
            hash: self.line.hash,
            shape: self.line.shape().into(),
            op: data.op,
            flags: data.flags,
            ty: data.ty,
            is_named,
            end: Place::of(holes, data.span.end)?,
            parts: parts.into(),
            call: site.map(|site| Box::new((site.clone(), function.arg_attrs[site.arg_attrs.range()].into()))),
        };
        self.in_body.resize(self.constants.ids().len(), (0, Const::from_u32(0)));
        self.templates.insert_unique(template.hash, Box::new(template), |template| template.hash);
        Some(())
    }
}

/// Whether `constant` means the same in any pool.
fn is_simple(constant: &Constant) -> bool {
    use Constant::*;
    matches!(constant, Int(_) | Float(_) | Zero | Undef | Poison | Global(_))
}

impl Reader<'_> {
    /// Reads the body at `span` line by line. Fails, without saying why, on a mistake or an unusual line break.
    pub(super) fn read_lines(&mut self, span: Span, repeats: &mut Repeats) -> Option<()> {
        let (mut at, end) = (span.start as usize, span.end as usize - 1);
        let text = &self.source[..end];
        while at < end {
            let indent = shape::indent(&text[at..]);
            let start = at + indent;
            at = match text.get(start) {
                None | Some(b'\n') => start + 1,
                Some(b'#') => self.parse_lines(start, start + shape::rest_of_line(&text[start..], indent))?,
                _ if indent == 0
                    && let Some(next) = self.read_margin(text, start) =>
                {
                    next
                }
                _ => self.read_line(text, start, indent, repeats)?,
            };
        }
        self.end_body(end as u32);
        Some(())
    }

    /// Reads the label or the line comment at `start`, if there is one, and returns its end.
    #[inline]
    fn read_margin(&mut self, text: &[u8], start: usize) -> Option<usize> {
        let mut at = start;
        if !matches!(text[start], b';' | b'\r') {
            let margin = Span::new(start as u32, text.len().min(start + MAX_LABEL_BYTES) as u32);
            let (start, Token::Label(name), end) = Tokens::new(text, margin).next()? else { return None };
            self.label(name, Span::new(start, end));
            at = end as usize;
        }
        Some(at + lexer::comment_length(&text[at..]))
    }

    /// Reads the line whose first word is at `start`, and returns its end.
    #[inline]
    fn read_line(&mut self, text: &[u8], start: usize, indent: usize, repeats: &mut Repeats) -> Option<usize> {
        let Repeats { line, templates, .. } = repeats;
        let is_cut = line.cut(start as u32, indent).is_some() && line.end as usize <= text.len();
        let is_same = |template: &Template| *template.shape == *line.shape();
        if is_cut && let Some(template) = templates.find(line.hash, |template| is_same(template)) {
            self.replay(template, line.holes(), &repeats.constants, &mut repeats.in_body);
            repeats.novelties = 0;
            return Some(line.end as usize);
        }
        self.read_new_line(text, start, indent, Some(repeats).filter(|_| is_cut))
    }

    /// `repeats` is given if its last line is this one.
    #[inline(never)]
    fn read_new_line(
        &mut self,
        text: &[u8],
        start: usize,
        indent: usize,
        repeats: Option<&mut Repeats>,
    ) -> Option<usize> {
        let line_end = |from: usize| from + shape::rest_of_line(&text[from..], indent);
        let Some(repeats) = repeats else { return self.parse_lines(start, line_end(start)) };
        let (inst, end) = (self.function.insts.next_key(), repeats.line.end);
        self.parse_lines(start, end as usize)?;
        let is_alone = |span: Span| {
            let has_no_more = || Tokens::new(text, Span::new(span.end, end)).next().is_none();
            span.start as usize == start && (span.end + 1 == end || has_no_more())
        };
        if self.function.insts.get(inst).is_some_and(|data| is_alone(data.span)) {
            repeats.learn(self, inst);
        }
        repeats.novelties += 1;
        let stretch = (repeats.novelties.saturating_sub(PATIENCE) * 256).min(MAX_STRETCH_BYTES);
        if stretch == 0 {
            return Some(end as usize);
        }
        self.parse_lines(end as usize, line_end(text.len().min(end as usize + stretch)))
    }

    fn parse_lines(&mut self, start: usize, end: usize) -> Option<usize> {
        let tokens = Tokens::of_lines(self.source, Span::new(start as u32, end as u32));
        (self.parse(tokens).is_ok() && self.errors.is_empty()).then_some(end)
    }

    /// Adds the instruction that `template` gives with `holes`.
    #[inline]
    fn replay(&mut self, template: &Template, holes: &[Hole], constants: &Constants, in_body: &mut [(u32, Const)]) {
        let mut unused = holes[1..].iter();
        let mut next = || unused.next().expect("lines of one shape have the same number of holes");
        let name = template.is_named.then(|| next().name);
        for part in &template.parts {
            match *part {
                Part::Local(ty) => {
                    let hole = next();
                    self.push_local(ty, hole.name, hole.start);
                }
                Part::Global(ty) => {
                    let hole = next();
                    self.push_value(ty, Raw::Global(hole.name), hole.start);
                }
                Part::Constant(id, place) => {
                    let (ty, known) = (constants.type_of(id), &mut in_body[id.as_u32() as usize]);
                    if known.0 != self.top.body_start {
                        *known = (self.top.body_start, self.function.constants.intern(ty, constants.get(id).clone()));
                    }
                    self.push(known.1.into(), ty, place.within(holes));
                }
                Part::Attachment(kind) => {
                    let hole = next();
                    let node = self.reference(hole.name.number().expect("a node's hole is a number"), hole.start);
                    self.function.attachments.push(Attachment { kind, node });
                }
            }
        }
        let mut op = template.op;
        if let (Op::Call(id) | Op::Invoke(id) | Op::CallBr(id), Some(call)) = (&mut op, &template.call) {
            let arg_attrs = Run::push(&mut self.function.arg_attrs, call.1.iter().copied());
            *id = self.function.calls.push(CallSite { arg_attrs, ..call.0.clone() });
        }
        let span = Span::new(holes[0].start, template.end.within(holes));
        let inst = self.append(op, template.flags, template.ty, span);
        if template.ty != Type::VOID {
            self.function[inst].name = self.define(name, inst.into(), template.ty, span.start);
        }
    }
}
