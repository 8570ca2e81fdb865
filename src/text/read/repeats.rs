//! Remembers what the parser made of each line of a body, because most lines repeat an earlier one but for their names.
//!
//! A line is remembered if it gave exactly one instruction, and each of its [holes](crate::text::shape) became that
//! instruction's name, a whole operand or an attached node. Other names in those holes lex as the same kinds of token,
//! so the parser would take the same steps, and only the names are left to resolve.

use cranelift_entity::PrimaryMap;
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::*;
use crate::text::shape::{self, Hole, Line, Piece, Shapes};

/// When this many shapes are known, all are forgotten, which bounds their memory.
const MAX_TEMPLATES: usize = 3500;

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
    /// In [`Known::constants`].
    Constant(Const, Place),
    Attachment(Symbol),
    Location,
}

/// The instruction that every line of one shape stands for.
struct Template {
    hash: u64,
    /// In [`Known::pieces`].
    shape: Run,
    op: Op,
    flags: Flags,
    ty: Type,
    /// Whether the first hole is its name.
    is_named: bool,
    end: Place,
    /// In [`Known::parts`].
    parts: Run,
}

/// The templates, and the pools that they point into. A call's site is in `calls`.
#[derive(Default)]
struct Known {
    index: HashTable<u16>,
    templates: Vec<Template>,
    pieces: Vec<Piece>,
    parts: Vec<Part>,
    calls: PrimaryMap<CallId, CallSite>,
    arg_attrs: Vec<AttrSet>,
    constants: Constants,
}

impl Known {
    #[inline]
    fn find(&self, line: &Line) -> Option<&Template> {
        let template = |&index: &u16| &self.templates[usize::from(index)];
        let is_same = |index: &u16| shape::is_same(&self.pieces[template(index).shape.range()], line.shape());
        self.index.find(line.hash, is_same).map(template)
    }
}

/// `op`, with the site of a call copied from one pair of pools to another.
#[inline]
fn copy_call(
    mut op: Op,
    (calls, attrs): (&PrimaryMap<CallId, CallSite>, &[AttrSet]),
    (new_calls, new_attrs): (&mut PrimaryMap<CallId, CallSite>, &mut Vec<AttrSet>),
) -> Op {
    if let Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) = &mut op {
        let arg_attrs = Run::push(new_attrs, attrs[calls[*id].arg_attrs.range()].iter().copied());
        *id = new_calls.push(CallSite { arg_attrs, ..calls[*id].clone() });
    }
    op
}

/// The shapes that one thread has met in one module.
pub(super) struct Repeats<'a> {
    pub line: Line<'a>,
    pub records: Shapes<super::record_shapes::Template>,
    known: Known,
    /// For each known constant, the start of the last body that used it, and its id there.
    in_body: Vec<(u32, Const)>,
    /// How many lines have been new since the last known one.
    pub novelties: usize,
}

impl<'a> Repeats<'a> {
    pub fn new(module: &'a Module, source: &'a [u8]) -> Repeats<'a> {
        Repeats {
            line: Line::new(module, source),
            records: Shapes::default(),
            known: Known::default(),
            in_body: Vec::new(),
            novelties: 0,
        }
    }

    /// Remembers `inst`, which is all that the last line held, if nothing but its holes can differ next time.
    pub fn learn(&mut self, reader: &Reader, inst: Inst) -> Option<()> {
        let (function, source) = (&reader.function, reader.source);
        if self.known.templates.len() == MAX_TEMPLATES {
            (self.known, self.in_body) = Default::default();
        }
        let (known, holes, data) = (&mut self.known, self.line.holes(), &function[inst]);
        let mut unused = holes[1..].iter().peekable();
        let is_named = unused.next_if(|hole| hole.start == data.span.start).is_some();
        (is_named == (source[data.span.start as usize] == b'%')).then_some(())?;
        let (operands, attachments) = (function.operands(inst), function.attachments_of(inst));
        let mut parts = SmallVec::<[Part; 8]>::new();
        for (index, &value) in operands.iter().enumerate() {
            let (ty, at) = (reader.type_of(value), function.operand_span(inst, index).start);
            parts.push(match (unused.next_if(|hole| hole.start == at), function.constant(value)) {
                (Some(_), None) => Part::Local(ty),
                (Some(_), Some(Constant::Global(_))) => Part::Global(ty),
                (None, Some(constant)) if is_simple(constant) => {
                    Part::Constant(known.constants.intern(ty, constant.clone()), Place::of(holes, at)?)
                }
                _ => return None,
            });
        }
        // An attachment does not know its place. But if each node's number is a hole, and no hole is left over below,
        // then none of them is in a comment or a string.
        let mut nodes: SmallVec<[(Part, Metadata); 4]> =
            attachments.iter().map(|pair| (Part::Attachment(pair.kind), pair.node.clone())).collect();
        if let Some(location) = data.location.expand() {
            let place = reader.metadata.location_place - data.attachments.start as usize;
            nodes.insert(place, (Part::Location, Metadata::Ref(location)));
        }
        (nodes.is_empty() || !self.line.has_long_number()).then_some(())?;
        for (part, node) in nodes {
            let hole = unused.next().filter(|hole| source[hole.start as usize] == b'!')?;
            matches!(node, Metadata::Ref(id) if Some(id.as_u32()) == hole.name.number()).then_some(())?;
            parts.push(part);
        }
        let site = data.op.call().map(|site| &function.calls[site]);
        // What a `musttail` call may be depends on the function that it is in.
        (unused.next().is_none() && site.is_none_or(|site| site.tail != Some(TailKind::MustTail))).then_some(())?;
        let (hash, end) = (self.line.hash, Place::of(holes, data.span.end)?);
        known
            .index
            .insert_unique(hash, known.templates.len() as u16, |&index| known.templates[usize::from(index)].hash);
        known.templates.push(Template {
            hash,
            shape: Run::push(&mut known.pieces, self.line.shape().iter().copied()),
            op: copy_call(data.op, (&function.calls, &function.arg_attrs), (&mut known.calls, &mut known.arg_attrs)),
            flags: data.flags,
            ty: data.ty,
            is_named,
            end,
            parts: Run::push(&mut known.parts, parts),
        });
        self.in_body.resize(known.constants.ids().len(), (0, Const::from_u32(0)));
        Some(())
    }
}

/// Whether `constant` means the same in any pool. A wide integer is read each time, since it counts towards a limit.
pub(super) fn is_simple(constant: &Constant) -> bool {
    use Constant::*;
    matches!(constant, Float(_) | Zero | Undef | Poison | Global(_))
        || matches!(constant, Int(value) if value.width() <= crate::text::limits::WIDE_BITS)
}

impl Reader<'_> {
    /// Adds the instruction of the last line that was cut, if its shape is known.
    #[inline]
    pub(super) fn replay(&mut self, Repeats { line, known, in_body, .. }: &mut Repeats) -> Option<()> {
        let (template, holes) = (known.find(line)?, line.holes());
        let mut unused = holes[1..].iter();
        let mut next = || unused.next().expect("lines of one shape have the same number of holes");
        let name = template.is_named.then(|| next().name);
        for part in &known.parts[template.parts.range()] {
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
                    let (ty, (body, own)) = (known.constants.type_of(id), &mut in_body[id.as_u32() as usize]);
                    if std::mem::replace(body, self.top.body_start) != self.top.body_start {
                        *own = self.function.constants.intern(ty, known.constants.get(id).clone());
                    }
                    self.push((*own).into(), ty, place.within(holes));
                }
                Part::Attachment(kind) => {
                    let hole = next();
                    let node = self.reference(hole.name.number().expect("a node's hole is a number"), hole.start);
                    self.function.attachments.push(Attachment { kind, node: Metadata::Ref(node) });
                }
                Part::Location => {
                    let hole = next();
                    let node = self.reference(hole.name.number().expect("a node's hole is a number"), hole.start);
                    self.metadata.location = Some(node);
                }
            }
        }
        let pools = (&mut self.function.calls, &mut self.function.arg_attrs);
        let op = match template.op.call() {
            Some(_) => copy_call(template.op, (&known.calls, &known.arg_attrs), pools),
            None => template.op,
        };
        let span = Span::new(holes[0].start, template.end.within(holes));
        let inst = self.append(op, template.flags, template.ty, span);
        if template.ty != Type::VOID {
            self.function[inst].name = self.define(name, inst.into(), template.ty, span.start);
        }
        Some(())
    }
}
