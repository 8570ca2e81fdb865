//! Copying IR from one function or module to another. Every `match` here is exhaustive, so a new kind of id cannot be
//! left behind.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::*;
use crate::diagnostic::Span;

/// What the ids of one module are in another. Each stays as it is unless the mapping says otherwise.
pub trait Remap {
    fn ty(&mut self, ty: Type) -> Type {
        ty
    }

    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        symbol
    }

    fn attrs(&mut self, set: AttrSet) -> AttrSet {
        set
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        id
    }

    /// The function that has the blocks of `id`, unless its body is not copied.
    fn body(&mut self, id: GlobalId) -> Option<GlobalId> {
        Some(id)
    }

    /// Only for a module's node.
    fn node(&mut self, id: NodeId) -> NodeId {
        id
    }

    /// For a function's own node.
    fn own_node(&mut self, id: NodeId) -> NodeId {
        id
    }

    fn span(&mut self, span: Span) -> Span {
        span
    }
}

/// For a copy within one module.
pub struct Unchanged;

impl Remap for Unchanged {}

impl Constants {
    /// A copy of one constant of another pool. For a simple one that spares the table of an [`Importer`], which is as
    /// long as that pool.
    pub fn import(&mut self, from: &Constants, id: Const) -> Const {
        use Constant::*;
        match from.get(id) {
            simple @ (Int(_) | Float(_) | Zero | Undef | Poison | Global(_)) => {
                self.intern(from.type_of(id), simple.clone())
            }
            _ => Importer::new(&mut Unchanged, from, self).constant(id),
        }
    }
}

/// Copies constants from one pool to another, and whatever holds them.
pub struct Importer<'a, R> {
    pub ids: &'a mut R,
    from: &'a Constants,
    pub to: &'a mut Constants,
    copies: SecondaryMap<Const, PackedOption<Const>>,
}

impl<'a, R: Remap> Importer<'a, R> {
    pub fn new(ids: &'a mut R, from: &'a Constants, to: &'a mut Constants) -> Importer<'a, R> {
        Importer { ids, from, to, copies: SecondaryMap::new() }
    }

    #[inline]
    pub fn constant(&mut self, id: Const) -> Const {
        self.copies[id].expand().unwrap_or_else(|| self.new_constant(id))
    }

    fn new_constant(&mut self, id: Const) -> Const {
        let (from, ty) = (self.from, self.ids.ty(self.from.type_of(id)));
        let mut all = |parts: &[Const]| parts.iter().map(|&part| self.constant(part)).collect::<Box<[Const]>>();
        let constant = match from.get(id) {
            plain @ (Constant::Int(_) | Constant::Float(_) | Constant::Bytes(_)) => plain.clone(),
            plain @ (Constant::Zero | Constant::Undef | Constant::Poison) => plain.clone(),
            Constant::Splat(lane) => Constant::Splat(self.constant(*lane)),
            Constant::Aggregate(parts) => Constant::Aggregate(all(parts)),
            Constant::PtrAuth(parts) => Constant::PtrAuth(all(parts)),
            Constant::Expr(old) => {
                Constant::Expr(Box::new(ConstExpr { operands: all(&old.operands), op: self.op(old.op), ..**old }))
            }
            Constant::Global(global) => Constant::Global(self.ids.global(*global)),
            Constant::DsoLocalEquivalent(global) => Constant::DsoLocalEquivalent(self.ids.global(*global)),
            Constant::NoCfi(global) => Constant::NoCfi(self.ids.global(*global)),
            Constant::BlockAddress { function, label } => match self.ids.body(*function) {
                Some(function) => Constant::BlockAddress { function, label: self.name(*label) },
                // As in LLVM, the address of a block that is gone is some pointer other than null.
                None => Constant::Expr(Box::new(ConstExpr {
                    op: Op::Cast(CastOp::IntToPtr),
                    flags: Flags::empty(),
                    operands: [self.to.int(Type::I32, 1)].into(),
                    in_range: None,
                })),
            },
            Constant::InlineAsm(old) => {
                let [template, constraints] = [old.template, old.constraints].map(|text| self.ids.symbol(text));
                Constant::InlineAsm(Box::new(InlineAsm { template, constraints, ..**old }))
            }
            Constant::Metadata(value) => Constant::Metadata(Box::new(self.metadata(value))),
        };
        let copy = self.to.intern(ty, constant);
        self.copies[id] = copy.into();
        copy
    }

    fn name(&mut self, name: Name) -> Name {
        if let Name::Text(text) = name { Name::Text(self.ids.symbol(text)) } else { name }
    }

    fn text(&mut self, text: Option<Symbol>) -> Option<Symbol> {
        text.map(|text| self.ids.symbol(text))
    }

    /// A call keeps the id of its site.
    #[inline]
    fn op(&mut self, mut op: Op) -> Op {
        use Op::*;
        match &mut op {
            Alloca { element: ty, .. } | GetElementPtr { source: ty } => *ty = self.ids.ty(*ty),
            Load(access) | Store(access) | Fence(access) | CmpXchg { access, .. } | AtomicRmw(_, access) => {
                access.scope = self.text(access.scope)
            }
            Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze | Phi | VaArg => {}
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => {}
            Call(_) | Invoke(_) | CallBr(_) | Ret | Br | CondBr | Switch | IndirectBr | Unreachable => {}
            LandingPad | CatchPad | CleanupPad | Resume | CatchSwitch { .. } | CatchRet | CleanupRet => {}
        }
        op
    }

    fn node_id(&mut self, id: NodeId) -> NodeId {
        if id.local_index().is_some() { self.ids.own_node(id) } else { self.ids.node(id) }
    }

    fn location(&mut self, id: PackedOption<NodeId>) -> PackedOption<NodeId> {
        id.map(|id| self.node_id(id)).into()
    }

    pub fn metadata(&mut self, value: &Metadata) -> Metadata {
        match value {
            Metadata::Null | Metadata::Operand(_) | Metadata::Int(_) => value.clone(),
            Metadata::Ref(id) => Metadata::Ref(self.node_id(*id)),
            Metadata::String(text) => Metadata::String(self.ids.symbol(*text)),
            Metadata::Word(word) => Metadata::Word(self.ids.symbol(*word)),
            Metadata::Const(constant) => Metadata::Const(self.constant(*constant)),
            Metadata::Node(node) => Metadata::Node(self.generic_node(node)),
        }
    }

    fn generic_node(&mut self, node: &MetadataNode) -> Box<MetadataNode> {
        let fields = node.fields.iter().map(|(name, value)| (self.text(*name), self.metadata(value))).collect();
        Box::new(MetadataNode { distinct: node.distinct, kind: self.text(node.kind), fields })
    }

    pub fn node(&mut self, node: &Node) -> Node {
        match node {
            Node::Generic(node) => Node::Generic(self.generic_node(node)),
            Node::Location(old) => {
                let (scope, inlined_at) = (self.node_id(old.scope), self.location(old.inlined_at));
                Node::Location(Location { scope, inlined_at, ..*old })
            }
        }
    }

    pub fn attachment(&mut self, old: &Attachment) -> Attachment {
        Attachment { kind: self.ids.symbol(old.kind), node: self.metadata(&old.node) }
    }

    /// A copy of `old` that is called `name`.
    pub fn global(&mut self, old: &Global, name: Name) -> Global {
        let kind = match &old.kind {
            GlobalKind::Variable(old) => GlobalKind::Variable(Variable {
                initializer: old.initializer.map(|value| self.constant(value)),
                attrs: self.ids.attrs(old.attrs),
                code_model: self.text(old.code_model),
                sanitizers: old.sanitizers.iter().map(|&word| self.ids.symbol(word)).collect(),
                ..*old
            }),
            GlobalKind::Function(old) => GlobalKind::Function(Box::new(self.signature(old))),
            GlobalKind::Alias(target) => GlobalKind::Alias(self.constant(*target)),
            GlobalKind::IFunc(resolver) => GlobalKind::IFunc(self.constant(*resolver)),
        };
        Global {
            name,
            span: self.ids.span(old.span),
            kind,
            value_type: self.ids.ty(old.value_type),
            section: self.text(old.section),
            partition: self.text(old.partition),
            comdat: self.text(old.comdat),
            attachments: old.attachments.iter().map(|attachment| self.attachment(attachment)).collect(),
            ..*old
        }
    }

    fn signature(&mut self, old: &Signature) -> Signature {
        let [prefix, prologue, personality] =
            [old.prefix, old.prologue, old.personality].map(|value| value.map(|value| self.constant(value)));
        Signature {
            fn_attrs: self.ids.attrs(old.fn_attrs),
            result_attrs: self.ids.attrs(old.result_attrs),
            param_attrs: old.param_attrs.iter().map(|&set| self.ids.attrs(set)).collect(),
            param_spans: old.param_spans.iter().map(|&span| self.ids.span(span)).collect(),
            gc: self.text(old.gc),
            prefix,
            prologue,
            personality,
            labels: old.labels.iter().map(|&label| self.name(label)).collect(),
            label_spans: old.label_spans.iter().map(|&span| self.ids.span(span)).collect(),
            ..*old
        }
    }

    /// Adds a copy of a call site of `old` to `new`.
    pub fn call_site(&mut self, old: &Function, site: CallId, new: &mut Function) -> CallId {
        let site = &old.calls[site];
        let arg_attrs = old.arg_attrs[site.arg_attrs.range()].iter().map(|&set| self.ids.attrs(set));
        new.calls.push(CallSite {
            arg_attrs: Run::push(&mut new.arg_attrs, arg_attrs),
            ty: self.ids.ty(site.ty),
            fn_attrs: self.ids.attrs(site.fn_attrs),
            result_attrs: self.ids.attrs(site.result_attrs),
            bundles: site.bundles.iter().map(|&(tag, count)| (self.ids.symbol(tag), count)).collect(),
            ..*site
        })
    }

    pub fn record(&mut self, old: &DebugRecord) -> DebugRecord {
        DebugRecord {
            kind: old.kind,
            args: old.args.iter().map(|arg| self.metadata(arg)).collect(),
            location: self.location(old.location),
            callee: old.callee.map(|callee| self.ids.global(callee)),
            span: self.ids.span(old.span),
        }
    }
}

impl Function {
    /// A copy without what has been removed, whose blocks and instructions are numbered in text order.
    pub fn compacted(&self) -> Function {
        self.copy(self.id, &mut Unchanged)
    }

    /// A compact copy that is the body of `id`, in the module that `ids` lead to.
    pub fn copy(&self, id: GlobalId, ids: &mut impl Remap) -> Function {
        let mut new = Function::new(id);
        let mut blocks = SecondaryMap::<Block, PackedOption<Block>>::with_capacity(self.blocks.len());
        let mut insts = SecondaryMap::<Inst, PackedOption<Inst>>::with_capacity(self.insts.len());
        blocks.resize(self.blocks.len());
        insts.resize(self.insts.len());
        let count = self.all_insts().zip(0..).map(|(inst, number)| insts[inst] = Inst::from_u32(number).into()).count();
        new.reserve(count);
        let mut pool = std::mem::take(&mut new.constants);
        pool.reserve(self.constants.ids().len());
        let mut import = Importer::new(ids, &self.constants, &mut pool);
        import.copies.resize(self.constants.ids().len());
        for old in &self.params {
            let name = new.add_name(self.name(old.name));
            new.params.push(Param { ty: import.ids.ty(old.ty), name, span: import.ids.span(old.span) });
        }
        for &block in &self.order {
            let (old, copy, name) =
                (&self.blocks[block], new.create_block(), new.add_name(self.name(self.blocks[block].name)));
            let data = &mut new.blocks[copy];
            (data.name, data.span) = (name, import.ids.span(old.span));
            data.address_label = old.address_label.map(|label| import.name(label));
            new.order.push(copy);
            blocks[block] = copy.into();
        }
        let value = |import: &mut Importer<_>, old: Value| match old.kind() {
            ValueKind::Inst(inst) => insts[inst].expect("no operand is a removed instruction").into(),
            ValueKind::Block(block) => blocks[block].expect("no operand is a removed block").into(),
            ValueKind::Const(constant) => import.constant(constant).into(),
            ValueKind::Param(_) => old,
        };
        for (&block, copy) in self.order.iter().zip(new.blocks.keys()) {
            for inst in self.insts_of(block) {
                for (record, old) in self.records_before(inst) {
                    let values: Vec<_> =
                        self.record_values(record).iter().map(|&old| value(&mut import, old)).collect();
                    new.add_record(import.record(old), &values, Position::End(copy));
                }
                let old = &self[inst];
                let mut op = import.op(old.op);
                if let Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) = &mut op {
                    *site = import.call_site(self, *site, &mut new);
                }
                let attachments = self.attachments_of(inst).iter().map(|old| import.attachment(old));
                let (attachments, name) =
                    (Run::push(&mut new.attachments, attachments), new.add_name(self.name(old.name)));
                let (ty, span, location) =
                    (import.ids.ty(old.ty), import.ids.span(old.span), import.location(old.location));
                let operands = self.operands(inst).iter().enumerate().map(|(index, &operand)| {
                    (value(&mut import, operand), import.ids.span(self.operand_span(inst, index)).start)
                });
                let (_, data) = new.append_located(copy, op, ty, operands, span);
                (data.flags, data.name, data.location, data.attachments) = (old.flags, name, location, attachments);
                data.is_recent = old.is_recent;
            }
        }
        new.nodes = self.nodes.iter().map(|node| import.node(node)).collect();
        new.constants = pool;
        new
    }

    /// Calls `visit` on each of the module's nodes that the body refers to, maybe more than once.
    pub fn each_node(&self, visit: &mut impl FnMut(NodeId)) {
        let visit = &mut |id: NodeId| _ = id.local_index().is_none().then(|| visit(id));
        for inst in self.all_insts() {
            for (_, record) in self.records_before(inst) {
                record.args.iter().for_each(|arg| arg.each_reference(visit));
                record.location.map(&mut *visit);
            }
            self[inst].location.map(&mut *visit);
            self.attachments_of(inst).iter().for_each(|attachment| attachment.node.each_reference(visit));
        }
        for constant in self.constants.ids() {
            if let Constant::Metadata(value) = self.constants.get(constant) {
                value.each_reference(visit);
            }
        }
        self.nodes.iter().for_each(|node| node.each_reference(visit));
    }
}
