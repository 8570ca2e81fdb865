//! What becomes of flags and attachments as instructions are made and joined.

use super::Editor;
use crate::ir::*;

/// The attachments that still hold when an instruction does its job at another type.
const TYPELESS: [&[u8]; 10] = [
    b"prof",
    b"unpredictable",
    b"tbaa",
    b"alias.scope",
    b"noalias",
    b"nontemporal",
    b"invariant.load",
    b"llvm.access.group",
    b"llvm.loop",
    b"DIAssignID",
];

/// The attachments that make a result poison, or let it be less exact.
const LOOSENING: [&[u8]; 5] = [b"range", b"nonnull", b"align", b"fpmath", b"nofpclass"];

impl Editor<'_> {
    /// Creates an instruction that stands for part of `model`, and so has its place in the text and in the source.
    #[inline]
    pub fn create_for(&mut self, model: Inst, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let inst = self.create(op, ty, operands, self[model].span);
        self.function[inst].location = self[model].location;
        inst
    }

    /// Gives `inst`, which does the job of `model` at another type, its location and the attachments that still hold.
    pub fn inherit(&mut self, inst: Inst, model: Inst) {
        let Instruction { location, attachments, .. } = self[model];
        (self.function[inst].location, self.function[inst].attachments) = (location, attachments);
        self.keep_attachments(inst, |kind, _| TYPELESS.contains(&kind));
    }

    /// Lets `kept` stand for `gone` too. It keeps only those ways of being poison that both had.
    pub fn merge(&mut self, kept: Inst, gone: Inst) {
        self.set_flags(kept, self[kept].flags & self[gone].flags);
        self.keep_loose_attachments(kept, gone);
        self.replace(gone, kept.into());
    }

    /// Leaves `kept`, whose value is to stand for that of `gone`, no attachment that makes it poison where that was
    /// not.
    pub fn keep_loose_attachments(&mut self, kept: Inst, gone: Inst) {
        if self.attachments_of(kept) != self.attachments_of(gone) {
            let others = self.attachments_of(gone).to_vec();
            self.keep_attachments(kept, |kind, pair| !LOOSENING.contains(&kind) || others.contains(pair));
        }
    }

    /// Moves `inst` to where it runs on other paths too. It loses the attachments that held only where it was, and
    /// its line, so that stepping does not jump about.
    pub fn hoist(&mut self, inst: Inst, position: Position) {
        self.move_to(inst, position);
        self.keep_attachments(inst, |kind, _| kind == b"tbaa" || LOOSENING.contains(&kind));
        self.drop_line(inst);
    }

    /// Lets `kept` stand for `other`, which does the same on another path. It keeps only what both had.
    pub fn keep_common(&mut self, kept: Inst, other: Inst) {
        self.set_flags(kept, self[kept].flags & self[other].flags);
        let others = self.attachments_of(other).to_vec();
        self.keep_attachments(kept, |_, pair| others.contains(pair));
        self.merge_locations(kept, other);
    }

    /// Gives `inst` an attachment, in place of any of that kind.
    pub fn set_attachment(&mut self, inst: Inst, attachment: Attachment) {
        let mut all: Vec<Attachment> = self.attachments_of(inst).to_vec();
        all.retain(|old| old.kind != attachment.kind);
        all.push(attachment);
        self.function[inst].attachments = Run::push(&mut self.function.attachments, all);
    }

    /// Gives the terminator `to` the `!llvm.loop` of `from`, unless it has its own.
    pub fn pass_loop_hints(&mut self, from: Inst, to: Inst) {
        let is_hint = |pair: &&Attachment| self.module.symbols.get(pair.kind) == b"llvm.loop";
        let [own, theirs] = [to, from].map(|inst| self.attachments_of(inst).iter().find(is_hint));
        if let (None, Some(hints)) = (own, theirs) {
            self.set_attachment(to, hints.clone());
        }
    }

    /// Gives the back edge `to` a `!llvm.loop` of its own, with the hints of `from` and the flag `name` among them.
    pub fn add_loop_hint(&mut self, from: Inst, to: Inst, name: &[u8]) {
        let old = self.attachment(self.module, from, "llvm.loop").and_then(Item::tuple);
        // A constant that is written in place in one of the module's nodes is not in the function's pool.
        let is_kept = |item: &Item| matches!(item.value, Metadata::Ref(_));
        let old = old.into_iter().flatten().skip(1).filter(is_kept).map(|item| item.value.clone());
        let itself = Metadata::Ref(NodeId::local(self.nodes.len()));
        let mut fields: Vec<Metadata> = [itself.clone()].into_iter().chain(old).collect();
        let (symbols, one) = (&self.module.symbols, Metadata::Const(self.function.constants.int(Type::I32, 1)));
        fields.push(Metadata::Node(Box::new(MetadataNode::tuple([Metadata::String(symbols.intern(name)), one]))));
        self.function.add_node(Node::Generic(Box::new(MetadataNode { distinct: true, ..MetadataNode::tuple(fields) })));
        self.set_attachment(to, Attachment { kind: symbols.intern(b"llvm.loop"), node: itself });
    }

    /// Says how often a branch goes each way.
    pub fn set_branch_weights(&mut self, branch: Inst, weights: [u32; 2]) {
        let symbols = &self.module.symbols;
        let weights = weights.map(|weight| Metadata::Const(self.function.constants.int(Type::I32, weight.into())));
        let node =
            MetadataNode::tuple([Metadata::String(symbols.intern(b"branch_weights"))].into_iter().chain(weights));
        self.set_attachment(branch, Attachment { kind: symbols.intern(b"prof"), node: Metadata::Node(Box::new(node)) });
    }

    /// The two weights of a branch's `!prof`.
    pub fn branch_weights(&self, branch: Inst) -> Option<[u32; 2]> {
        self.function.branch_weights(self.module, branch)
    }

    /// Drops the attachments of `inst` that `keep` rejects. It is given each with the name of its kind.
    pub fn keep_attachments(&mut self, inst: Inst, keep: impl Fn(&[u8], &Attachment) -> bool) {
        let all = self.attachments_of(inst);
        let is_kept = |pair: &&Attachment| keep(self.module.symbols.get(pair.kind), pair);
        if all.iter().filter(is_kept).count() < all.len() {
            let kept: Vec<Attachment> = all.iter().filter(is_kept).cloned().collect();
            self.function[inst].attachments = Run::push(&mut self.function.attachments, kept);
        }
    }
}
