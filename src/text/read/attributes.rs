//! Attributes. They gather in a list until the parameter, result or function that they belong to takes them.

use smallvec::SmallVec;

use super::*;

#[derive(Default)]
pub(super) struct Pending {
    list: Vec<Attribute>,
    /// Where each of `list` is written.
    places: Vec<u32>,
    /// Each `#N` beside `list`, and where it is written.
    groups: SmallVec<[(u32, u32); 2]>,
    /// The groups of globals, which are defined only further down.
    postponed: Vec<(GlobalId, u32)>,
    /// The pointee that was given to an attribute without a type: where that pointer ends, and where the attribute is.
    borrowed: Option<(u32, u32)>,
    /// The last set taken for a parameter, which is likely to be the next one too.
    last: AttrSet,
}

impl Pending {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty() && self.groups.is_empty()
    }
}

impl Reader<'_> {
    #[inline]
    fn push_attribute(&mut self, attribute: Attribute, at: u32) {
        if self.attributes.list.len() == limits::ATTRIBUTES {
            return self.error(at, format!("this list is longer than the limit of {} attributes", limits::ATTRIBUTES));
        }
        self.attributes.list.push(attribute);
        self.attributes.places.push(at);
    }

    /// A keyword, and the bracketed text that `span` may hold after it.
    #[inline]
    pub(in crate::text) fn attribute(&mut self, kind: AttrKind, span: Span) {
        let attribute = match self.source[span.end as usize - 1] {
            b')' => self.attribute_with_argument(kind, span),
            _ if kind != AttrKind::NoUndef && arguments::is_needed(kind) => None,
            _ => Some(Attribute::Flag(kind)),
        };
        match attribute {
            Some(attribute) => self.push_attribute(attribute, span.start),
            None => self.report(arguments::malformed(kind, span)),
        }
    }

    fn attribute_with_argument(&mut self, kind: AttrKind, span: Span) -> Option<Attribute> {
        let open = span.start + self.text(span).iter().position(|&byte| byte == b'(')? as u32;
        match arguments::parse(&self.module, self.source, kind, Span::new(open + 1, span.end - 1))? {
            Attribute::Int(AttrKind::AlignStack | AttrKind::PrefAlign, bytes) => {
                self.alignment(bytes, span).map(|_| Attribute::Int(kind, bytes))
            }
            attribute => Some(attribute),
        }
    }

    pub(in crate::text) fn int_attribute(&mut self, kind: AttrKind, bytes: u64, span: Span) {
        if !matches!(kind, AttrKind::Align | AttrKind::AlignStack) {
            self.error(span.start, format!("`{}` takes no `=`", kind.name()));
        }
        self.alignment(bytes, span);
        self.push_attribute(Attribute::Int(kind, bytes), span.start);
    }

    /// Before LLVM 12 some of these had no type, and meant the pointee of the parameter.
    pub(in crate::text) fn type_attribute(&mut self, kind: AttrKind, ty: Option<Type>, at: u32) {
        if ty == Some(Type::VOID) {
            self.error(at, format!("`{}` cannot take `void`", kind.name()));
        } else if ty.is_none() {
            let once_untyped = matches!(kind, AttrKind::ByVal | AttrKind::SRet | AttrKind::InAlloca);
            self.attributes.borrowed = Some((if once_untyped { self.pointee.1 } else { 0 }, at));
        }
        self.push_attribute(Attribute::Type(kind, ty.unwrap_or(self.pointee.0)), at);
    }

    pub(in crate::text) fn string_attribute(&mut self, key: Span, value: Option<Span>) {
        self.push_attribute(Attribute::String(self.string(key), value.map(|value| self.string(value))), key.start);
    }

    pub(in crate::text) fn group_attribute(&mut self, number: u32, at: u32) {
        self.attributes.groups.push((number, at));
    }

    /// The attributes of a parameter or argument whose type ends at `type_end`.
    #[inline]
    pub(super) fn take_parameter_attributes(&mut self, type_end: u32) -> AttrSet {
        if self.attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        self.attributes.borrowed.take_if(|(end, _)| *end == type_end);
        let is_plain = self.attributes.borrowed.is_none() && self.attributes.groups.is_empty();
        if is_plain && self.module.attr_sets.get(self.attributes.last) == self.attributes.list {
            self.attributes.list.clear();
            self.attributes.places.clear();
        } else {
            self.attributes.last = self.take_attributes(AttrPosition::Parameter);
        }
        self.attributes.last
    }

    #[inline]
    pub(super) fn take_attributes(&mut self, position: AttrPosition) -> AttrSet {
        if self.attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        self.check_attributes(position, None);
        self.take_unchecked()
    }

    /// A variable takes a function's attributes. An `align` among them, which has no comma, aligns nothing.
    pub(super) fn take_variable_attributes(&mut self) -> AttrSet {
        if self.attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        self.check_attributes(AttrPosition::Function, Some(AttrKind::Align));
        self.take_unchecked()
    }

    #[inline]
    fn check_attributes(&mut self, position: AttrPosition, exempt: Option<AttrKind>) {
        for index in 0..self.attributes.list.len() {
            let attribute = self.attributes.list[index];
            if attribute.kind().is_some_and(|kind| !kind.applies_to(position) && Some(kind) != exempt) {
                self.misplaced(attribute.kind(), position, self.attributes.places[index]);
            } else if attribute.kind() == Some(AttrKind::PrefAlign) {
                self.error(self.attributes.places[index], "`prefalign` is written once, in a function's own header");
            }
        }
        if position != AttrPosition::Function
            && let Some((_, at)) = std::mem::take(&mut self.attributes.groups).into_iter().next()
        {
            self.misplaced(None, position, at);
        }
    }

    fn take_unchecked(&mut self) -> AttrSet {
        if let Some((_, at)) = self.attributes.borrowed.take() {
            self.error(at, format!("`{0}` needs a type in brackets, as in `{0}(i32)`", self.spelling(at)));
        }
        let mut set = self.module.attr_sets.intern(&self.attributes.list);
        for (number, _) in std::mem::take(&mut self.attributes.groups) {
            if self.in_body() {
                set = with_group(&self.module, set, number);
            } else {
                self.attributes.postponed.push((self.function.id, number));
            }
        }
        self.attributes.list.clear();
        self.attributes.places.clear();
        set
    }

    /// `kind` is `None` for a group.
    #[cold]
    fn misplaced(&mut self, kind: Option<AttrKind>, position: AttrPosition, at: u32) {
        let word = kind.map_or_else(|| self.spelling(at), |kind| kind.name().into());
        let place = match position {
            AttrPosition::Function => "a function",
            AttrPosition::Parameter => "a parameter",
            AttrPosition::Result => "a result",
        };
        let note = match kind {
            Some(kind) if !kind.applies_to(AttrPosition::Function) => "it goes after the type of a parameter",
            _ => "it belongs to a function, and goes after the closing bracket of the parameters",
        };
        self.report(Diagnostic::error(Span::token_at(at), format!("`{word}` does not apply to {place}")).note(note));
    }

    /// Removes the `align N` or `prefalign(N)` from a function's attributes, where it is about its code.
    pub(super) fn take_function_alignment(&mut self, kind: AttrKind) -> Option<Align> {
        let index = self.attributes.list.iter().position(|attribute| attribute.kind() == Some(kind))?;
        self.attributes.places.remove(index);
        if let Attribute::Int(_, bytes) = self.attributes.list.remove(index) { Align::new(bytes) } else { None }
    }

    pub(in crate::text) fn define_group(&mut self, number: u32, at: u32) {
        if self.attributes.is_empty() {
            self.error(at, "an attribute group needs at least one attribute");
        }
        if let Some((_, at)) = std::mem::take(&mut self.attributes.groups).into_iter().next() {
            self.error(at, "an attribute group cannot hold another");
        }
        self.check_attributes(AttrPosition::Function, Some(AttrKind::Align));
        // A second definition adds to the first.
        let (set, module) = (self.take_unchecked(), self.module.edit());
        let set = module.attr_sets.with(module.attribute_groups.get(number), module.attr_sets.get(set));
        module.attribute_groups.define(number, set);
    }

    /// Gives each global the attributes of the groups that it names. An `align` there aligns a function's code.
    pub(super) fn expand_groups(&mut self) {
        let module = self.module.edit();
        for (id, number) in std::mem::take(&mut self.attributes.postponed) {
            let mut align = module.global(id).align;
            let set = match &module.global(id).kind {
                GlobalKind::Function(signature) => {
                    let set = with_group(module, signature.fn_attrs, number);
                    let stated = module.attr_align(set, AttrKind::Align);
                    align = stated.or(align);
                    let rest = module.attrs(set).filter(|attribute| attribute.kind() != Some(AttrKind::Align));
                    if stated.is_some() { module.attr_sets.intern(&rest.collect::<Vec<_>>()) } else { set }
                }
                GlobalKind::Variable(variable) => with_group(module, variable.attrs, number),
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => continue,
            };
            let global = module.global_mut(id);
            global.align = align;
            match &mut global.kind {
                GlobalKind::Function(signature) => signature.fn_attrs = set,
                GlobalKind::Variable(variable) => variable.attrs = set,
                GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
            }
        }
    }
}

fn with_group(module: &Module, set: AttrSet, number: u32) -> AttrSet {
    let group = module.attribute_groups.get(number);
    if set == AttrSet::EMPTY { group } else { module.attr_sets.with(set, module.attr_sets.get(group)) }
}
