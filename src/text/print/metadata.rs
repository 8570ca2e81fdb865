//! Metadata nodes, attachments and debug records.

use super::{Printer, names};
use crate::ir::*;
use crate::text::read::is_text_field;

impl Printer<'_> {
    pub(super) fn metadata(&mut self, metadata: &Metadata) -> &mut Self {
        match metadata {
            Metadata::Null => self.text("null"),
            Metadata::Ref(number) => self.text("!").number(*number),
            Metadata::String(text) => self.text("!").string(*text),
            Metadata::Const(constant) => self.typed_constant(*constant),
            Metadata::Operand(index) => self.operand(self.wrapped[*index as usize]),
            Metadata::Int(value) => self.number(*value),
            Metadata::Word(word) => self.raw(*word),
            Metadata::Node(node) => self.node(node),
        }
    }

    pub(super) fn node(&mut self, node: &MetadataNode) -> &mut Self {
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

    pub(super) fn record(&mut self, record: &DebugRecord) -> &mut Self {
        let (Some(callee), Some((location, args))) = (record.callee, record.args.split_last()) else {
            return self.text("#").text(record.kind.name()).text("(").list(&record.args, Self::metadata).text(")");
        };
        self.text("call void ").global_name(callee).text("(");
        self.list(args, |printer, arg| printer.text("metadata ").metadata(arg)).text(")");
        if *location == Metadata::Null { self } else { self.text(", !dbg ").metadata(location) }
    }
}
