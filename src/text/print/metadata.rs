//! Metadata nodes, attachments and debug records.

use super::{Printer, names};
use crate::ir::*;
use crate::text::schema::is_text_field;

impl Printer<'_> {
    pub(super) fn metadata(&mut self, metadata: &Metadata) -> &mut Self {
        match metadata {
            Metadata::Null => self.text("null"),
            Metadata::Ref(id) => self.reference(*id),
            Metadata::String(text) => self.text("!").string(*text),
            Metadata::Const(constant) => self.typed_constant(*constant),
            Metadata::Operand(index) => self.operand(self.wrapped[*index as usize]),
            Metadata::Int(value) => self.number(*value),
            Metadata::Word(word) => self.raw(*word),
            Metadata::Node(node) => self.generic_node(node),
        }
    }

    /// A function's own node gets its number only when the module is put together.
    #[inline]
    pub(super) fn reference(&mut self, id: NodeId) -> &mut Self {
        self.text("!");
        let Some(index) = id.local_index() else { return self.number(id.as_u32()) };
        self.holes.push((self.out.len(), index));
        self
    }

    /// The line that defines a node.
    pub(super) fn node(&mut self, id: NodeId, node: &Node) {
        self.reference(id).text(" = ");
        match node {
            Node::Generic(node) => self.generic_node(node),
            Node::Location(location) => self.text_if(node.is_distinct(), "distinct ").location(location),
        }
        .text("\n");
    }

    fn location(&mut self, location: &Location) -> &mut Self {
        self.text("!DILocation(line: ").number(location.line);
        (location.column > 0).then(|| self.text(", column: ").number(location.column));
        self.text(", scope: ").reference(location.scope);
        location.inlined_at.map(|call| self.text(", inlinedAt: ").reference(call));
        let is_implicit = matches!(location.kind, LocationKind::Implicit | LocationKind::DistinctImplicit);
        self.text_if(is_implicit, ", isImplicitCode: true");
        (location.atom_group > 0).then(|| self.text(", atomGroup: ").number(location.atom_group));
        (location.atom_rank > 0).then(|| self.text(", atomRank: ").number(location.atom_rank));
        self.text(")")
    }

    fn generic_node(&mut self, node: &MetadataNode) -> &mut Self {
        self.text_if(node.distinct, "distinct ");
        let Some(kind) = node.kind.filter(|&kind| !self.module.symbols.get(kind).is_empty()) else {
            self.text_if(node.kind.is_none(), "!").text("{");
            return self.list(&node.fields, |printer, (_, value)| printer.metadata(value)).text("}");
        };
        self.text("!")
            .raw(kind)
            .text("(")
            .list(&node.fields, |printer, (name, value)| printer.field(kind, *name, value))
            .text(")")
    }

    fn field(&mut self, kind: Symbol, name: Option<Symbol>, value: &Metadata) -> &mut Self {
        let symbols = &self.module.symbols;
        let is_text = || name.is_some_and(|name| is_text_field(symbols.get(kind), symbols.get(name)));
        if let Some(name) = name {
            self.raw(name).text(": ");
        }
        match value {
            Metadata::String(text) if is_text() => self.string(*text),
            _ => self.metadata(value),
        }
    }

    pub(super) fn metadata_name(&mut self, name: Symbol) -> &mut Self {
        names::write_metadata_name(self.out, self.module.symbols.get(name));
        self
    }

    /// Each attachment, after `separator`.
    #[inline(always)]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        for attachment in attachments {
            self.text(separator).metadata_name(attachment.kind).text(" ").metadata(&attachment.node);
        }
        self
    }

    /// The line of a debug record.
    pub(super) fn record(&mut self, id: RecordId, record: &DebugRecord) {
        self.wrapped = self.body().0.record_values(id);
        if let Some(callee) = record.callee {
            self.text("  call void ").global_name(callee).text("(");
            self.list(&record.args, |printer, arg| printer.text("metadata ").metadata(arg)).text(")");
            record.location.map(|location| self.text(", !dbg ").reference(location));
        } else {
            self.text("    #").text(record.kind.name()).text("(").list(&record.args, Self::metadata);
            record.location.map(|location| self.text(", ").reference(location));
            self.text(")");
        }
        self.text("\n");
    }
}
