//! Metadata, as generic trees. Little but the back end's line tables looks inside.

use super::{Const, Module, Symbol};

/// A metadata operand or node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    /// `!12`, in [`Module::metadata`](super::Module::metadata).
    Ref(u32),
    /// `!"text"`, or a quoted field of a specialised node.
    String(Symbol),
    /// A typed constant, in the pool of the function or module that holds this tree.
    Const(Const),
    /// The operand with this index of the debug record that holds this tree. In a call, the index counts from the
    /// end of the bundle operands.
    Operand(u32),
    /// A field that is a number that fits.
    Int(i64),
    /// Any other field, as written: `true`, `DW_TAG_member`, `DIFlagA | DIFlagB`.
    Word(Symbol),
    /// `!{...}` or `!DIKind(...)`.
    Node(Box<MetadataNode>),
}

/// A tuple, or a specialised node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MetadataNode {
    pub distinct: bool,
    /// `DILocation` and the like; `None` for a tuple, and empty for the bare `{...}` of a field.
    pub kind: Option<Symbol>,
    /// Each operand, with its field name if it has one.
    pub fields: Box<[(Option<Symbol>, Metadata)]>,
}

impl MetadataNode {
    /// The field called `name`.
    pub fn field(&self, name: Symbol) -> Option<&Metadata> {
        self.fields.iter().find(|(label, _)| *label == Some(name)).map(|(_, value)| value)
    }
}

impl Module {
    /// The node that `metadata` is or refers to.
    pub fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a MetadataNode> {
        match metadata {
            Metadata::Ref(number) => self.metadata.get(number),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }
}

/// `!kind !node` on an instruction or a global.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: Symbol,
    pub node: Metadata,
}
