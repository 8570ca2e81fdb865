//! Metadata nodes, attachments and debug records.

use smallvec::SmallVec;

use super::*;

#[derive(Default)]
pub(super) struct Pending {
    /// Each operand's field name if it has one, and its value.
    fields: Vec<(Option<Symbol>, Metadata)>,
    /// Where each of `fields` is written.
    places: Vec<u32>,
    /// The local values that the current statement's metadata wraps.
    pub values: Vec<Operand>,
    /// How many of the function's attachments belong to earlier statements.
    pub attached: usize,
    /// Every node with a lower number is defined.
    pub dense: u32,
    /// The last kind of attachment, which is likely to be the next one too.
    last_kind: Option<Symbol>,
}

impl Pending {
    pub fn new(module: &Module) -> Pending {
        let count = module.metadata.len() as u32;
        let has_no_gaps = module.metadata.last_key_value().is_some_and(|(&last, _)| last == count - 1);
        Pending { dense: if has_no_gaps { count } else { 0 }, ..Pending::default() }
    }
}

/// The kind of record that a call to the function `name` stands for.
pub(super) fn debug_kind(name: &[u8]) -> Option<DebugKind> {
    match name.strip_prefix(b"llvm.dbg.")? {
        b"value" => Some(DebugKind::Value),
        b"declare" | b"addr" => Some(DebugKind::Declare),
        b"assign" => Some(DebugKind::Assign),
        b"label" => Some(DebugKind::Label),
        _ => None,
    }
}

impl Reader<'_> {
    #[inline]
    fn push_field(&mut self, value: Metadata, at: u32) -> u32 {
        self.metadata.fields.push((None, value));
        self.metadata.places.push(at);
        self.metadata.fields.len() as u32 - 1
    }

    #[inline]
    fn pop_field(&mut self) -> Metadata {
        self.metadata.places.pop();
        self.metadata.fields.pop().expect("the grammar has just pushed a field").1
    }

    fn take_fields(&mut self, start: Option<u32>) -> Box<[(Option<Symbol>, Metadata)]> {
        let start = start.map_or(self.metadata.fields.len(), |start| start as usize);
        self.metadata.places.truncate(start);
        self.metadata.fields.drain(start..).collect()
    }

    fn metadata_name(&self, name: Ident) -> Symbol {
        self.module.symbols.intern(&lexer::unescape(&name.bytes(self.source)))
    }

    #[inline]
    pub(in crate::text) fn push_reference(&mut self, number: u32, at: u32) -> u32 {
        let node = self.reference(number, at);
        self.push_field(node, at)
    }

    #[inline]
    pub(super) fn reference(&mut self, number: u32, at: u32) -> Metadata {
        if number >= self.metadata.dense {
            if !self.in_body() {
                self.top.node_uses.push((number, at));
            } else if !self.module.metadata.contains_key(&number) {
                self.error(at, format!("the metadata node `!{number}` is not defined"));
            }
        }
        Metadata::Ref(number)
    }

    pub(in crate::text) fn push_string(&mut self, span: Span) -> u32 {
        self.push_field(Metadata::String(self.string(span)), span.start)
    }

    pub(in crate::text) fn push_int(&mut self, value: i64, at: u32) -> u32 {
        self.push_field(Metadata::Int(value), at)
    }

    pub(in crate::text) fn push_null(&mut self, span: Span) -> u32 {
        if self.text(span) != b"null" {
            self.error(span.start, format!("expected a type before `{}`", self.lossy(span)));
        }
        self.push_field(Metadata::Null, span.start)
    }

    /// A field that is one word, or several joined by `|`.
    pub(in crate::text) fn push_words(&mut self, span: Span) -> u32 {
        let symbols = &self.module.symbols;
        let value = match self.text(span) {
            b"null" => Metadata::Null,
            text if !text.contains(&b'|') => Metadata::Word(symbols.intern(text)),
            _ => {
                let words: Vec<_> =
                    Tokens::new(self.source, span).map(|(start, _, end)| self.text(Span::new(start, end))).collect();
                Metadata::Word(symbols.intern(&words.join(&b' ')))
            }
        };
        self.push_field(value, span.start)
    }

    pub(in crate::text) fn push_wrapped_value(&mut self) -> u32 {
        let operand = self.pop();
        let value = operand.value.as_const().map(Metadata::Const).unwrap_or_else(|| {
            self.metadata.values.push(operand);
            Metadata::Operand(self.metadata.values.len() as u32 - 1)
        });
        self.push_field(value, operand.at)
    }

    pub(in crate::text) fn name_field(&mut self, name: Ident, place: u32, at: u32) -> u32 {
        self.metadata.fields[place as usize].0 = Some(self.symbol(name));
        self.metadata.places[place as usize] = at;
        place
    }

    fn push_node(&mut self, kind: Option<Symbol>, start: Option<u32>, at: u32) -> u32 {
        let fields = self.take_fields(start);
        self.push_field(Metadata::Node(Box::new(MetadataNode { distinct: false, kind, fields })), at)
    }

    fn check_has_no_locals(&mut self, start: Option<u32>) {
        let fields = &self.metadata.fields;
        let local = start.and_then(|start| {
            (start as usize..fields.len()).find(|&index| matches!(fields[index].1, Metadata::Operand(_)))
        });
        if let Some(index) = local {
            self.error(self.metadata.places[index], "a metadata node cannot hold a local value");
        }
    }

    pub(in crate::text) fn push_tuple(&mut self, start: Option<u32>, at: u32) -> u32 {
        self.check_has_no_locals(start);
        self.push_node(None, start, at)
    }

    pub(in crate::text) fn push_list(&mut self, start: Option<u32>, at: u32) -> u32 {
        self.check_has_no_locals(start);
        self.push_node(Some(self.module.symbols.intern(b"")), start, at)
    }

    pub(in crate::text) fn push_specialized(&mut self, kind: Ident, start: Option<u32>, at: u32) -> u32 {
        let name = kind.bytes(self.source);
        if *name != *b"DIArgList" {
            self.check_has_no_locals(start);
        } else if !self.in_body() {
            self.error(at, "`!DIArgList` can only be an argument, inside a function");
        }
        let places: SmallVec<[u32; 16]> = start.map_or(&[][..], |start| &self.metadata.places[start as usize..]).into();
        let mut node = MetadataNode { distinct: false, kind: Some(self.symbol(kind)), fields: self.take_fields(start) };
        self.check_fields(&mut node, &name, &places, at);
        self.push_field(Metadata::Node(Box::new(node)), at)
    }

    pub(in crate::text) fn define_node(&mut self, number: u32, distinct: bool, at: u32) {
        let Metadata::Node(mut node) = self.pop_field() else {
            return self
                .error(at, "a numbered node is defined as `!{...}` or a specialised node, not as another number");
        };
        node.distinct |= distinct;
        if !node.distinct && schema::must_be_distinct(&self.module.symbols, &node) {
            self.error(at, "this kind of node must be marked `distinct`");
        }
        if self.module.edit().metadata.insert(number, *node).is_some() {
            let first =
                self.top.node_places.iter().take_while(|_| self.is_listening()).find(|&&(other, _)| other == number);
            self.redefined("the metadata node ", at, first.map_or(at, |&(_, place)| place));
        }
        self.top.node_places.push((number, at));
        if number == self.metadata.dense {
            self.metadata.dense += 1;
        }
    }

    pub(in crate::text) fn name_nodes(&mut self, name: Ident, start: Option<u32>, at: u32) {
        let nodes = self.take_fields(start).into_iter().map(|(_, node)| node).collect();
        let name = self.metadata_name(name);
        self.module.edit().named_metadata.push((name, nodes));
        self.module.edit().named_metadata_spans.push(Span::token_at(at));
    }

    #[inline]
    pub(in crate::text) fn attach(&mut self, kind: Ident) {
        let text = kind.bytes(self.source);
        let same = self.metadata.last_kind.filter(|&last| self.module.symbols.get(last) == &*text);
        let kind = same.unwrap_or_else(|| self.metadata_name(kind));
        self.metadata.last_kind = Some(kind);
        let node = self.pop_field();
        self.function.attachments.push(Attachment { kind, node });
    }

    pub(in crate::text) fn push_metadata_value(&mut self, at: u32) -> u32 {
        let value = Constant::Metadata(Box::new(self.pop_field()));
        let constant = self.function.constants.intern(Type::METADATA, value);
        self.push(constant.into(), Type::METADATA, at)
    }

    fn append_record(&mut self, record: DebugRecord, span: Span) {
        let record = self.function.records.push(record);
        self.append(Op::Debug(record), Flags::empty(), Type::VOID, span);
        self.failed = false;
    }

    pub(in crate::text) fn debug_record(&mut self, kind: DebugKind, span: Span) {
        let args: Box<[Metadata]> = self.take_fields(Some(0)).into_iter().map(|(_, value)| value).collect();
        if args.len() != kind.argument_count() {
            self.error(span.start, format!("`#{}` takes {} arguments", kind.name(), kind.argument_count()));
        }
        let holds_value =
            |index: usize| kind != DebugKind::Label && index == 0 || kind == DebugKind::Assign && index == 4;
        if args
            .iter()
            .enumerate()
            .any(|(index, arg)| !holds_value(index) && !matches!(arg, Metadata::Ref(_) | Metadata::Node(_)))
        {
            self.error(span.start, "a debug record describes its value with metadata nodes, such as `!7`");
        }
        self.operands.append(&mut self.metadata.values);
        self.append_record(DebugRecord { kind, args, callee: None }, span);
    }

    /// Ends a call to a debug intrinsic, as the record that it stands for if its arguments allow.
    #[inline(never)]
    pub(super) fn end_debug_call(&mut self, span: Span) {
        if std::mem::take(&mut self.call.is_obsolete) {
            self.operands.clear();
            return self.function.attachments.truncate(self.metadata.attached);
        }
        let Some(mut record) = self.as_record().filter(|_| self.metadata.values.is_empty()) else {
            return self.end_instruction(None, span);
        };
        let dbg = self.module.symbols.intern(b"dbg");
        let location = (self.metadata.attached..self.function.attachments.len())
            .rfind(|&index| self.function.attachments[index].kind == dbg);
        if let (Some(index), Some(last)) = (location, record.args.last_mut()) {
            *last = self.function.attachments.remove(index).node;
        }
        self.operands.drain(..record.args.len());
        self.append_record(record, span);
    }

    /// The record for the pending call, with no location yet.
    fn as_record(&self) -> Option<DebugRecord> {
        let (callee, site) = (self.direct_callee()?, &self.function.calls[self.statement.op.call()?]);
        let Name::Text(name) = self.module.global(callee).name else { return None };
        let kind = debug_kind(self.module.symbols.get(name))?;
        let argument = |operand: &Operand| match self.function.constant(operand.value)? {
            Constant::Metadata(value) => Some((**value).clone()),
            _ => None,
        };
        let given = self.operands.get(1..=site.arg_attrs.len as usize)?.iter().map(argument);
        let args: Box<[Metadata]> = given.chain([Some(Metadata::Null)]).collect::<Option<_>>()?;
        let is_plain =
            args.len() == kind.argument_count() && site.bundles.is_empty() && self.statement.ty == Type::VOID;
        is_plain.then_some(DebugRecord { kind, args, callee: Some(callee) })
    }
}
