//! Describes one function: a location for each instruction, and a variable for each value.

use super::*;
use crate::analysis::Graph;

/// A parameter or a result, and where its name is.
struct Local<'a> {
    value: Value,
    name: Spelling<'a>,
    span: Span,
}

/// What a variable shows.
struct Subject {
    kind: DebugKind,
    ty: NodeId,
    /// The bits that count, if a register holds more.
    mask: Option<i64>,
}

/// The parameters and results of `function`, with the names and numbers that its text gives them.
fn locals<'f>(module: &Module, sources: &Sources, function: &'f Function) -> Vec<Local<'f>> {
    let written = |span: Span, sigil: &[u8]| {
        let (source, span) = sources.locate(span)?;
        let text = source.bytes().get(span.start as usize..)?.strip_prefix(sigil)?;
        str::from_utf8(&text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]).ok()?.parse::<u32>().ok()
    };
    let mut next = 0u32;
    let mut spell = |name: LocalName, span: Span, sigil: &[u8]| match function.name(name) {
        [] => {
            let number = written(span, sigil).unwrap_or(next);
            next = number.saturating_add(1);
            Spelling::Number("", number)
        }
        text => Spelling::Text(text),
    };
    let (mut locals, type_spans) = (Vec::new(), &module.signature(function.id).param_spans);
    for (index, &Param { name, span, .. }) in function.params.iter().enumerate() {
        let place = if type_spans.get(index) == Some(&span) { Span::NOWHERE } else { span };
        locals.push(Local { value: Value::param(index as u32), name: spell(name, place, b"%"), span });
    }
    for &block in &function.order {
        spell(function.blocks[block].name, function.blocks[block].span, b"");
        for inst in function.insts_of(block) {
            let Instruction { name, span, ty, .. } = function[inst];
            // The reader makes instructions of some constants, and those have the place of their user.
            let is_made_up = name.len == 0 && function.next(inst).is_some_and(|next| function[next].span == span);
            if ty != Type::VOID && !is_made_up {
                locals.push(Local { value: inst.into(), name: spell(name, span, b"%"), span });
            }
        }
    }
    locals
}

/// What [`place_after`] has worked out so far.
#[derive(Default)]
struct Known {
    graph: Option<Graph>,
    /// The instruction after the phis of the last block that it asked about.
    leader: Option<Inst>,
}

/// The first place at which `value` is known on every path, if there is one.
fn place_after(function: &Function, known: &mut Known, value: Value) -> Option<Position> {
    let Some(inst) = value.as_inst() else { return Some(Position::Before(function.first(function.entry())?)) };
    let block = function.block_of(inst)?;
    let start = match function[inst].op {
        Op::Phi => block,
        Op::Invoke(_) => {
            let normal = function.successors(block).next()?;
            let graph = known.graph.get_or_insert_with(|| Graph::of(function));
            (graph.predecessors(normal.as_u32()).len() == 1).then_some(normal)?
        }
        _ => return function.next(inst).map(Position::Before),
    };
    let leader = known.leader.filter(|&leader| function.block_of(leader) == Some(start));
    let leader = *known.leader.insert(leader.unwrap_or_else(|| function.leader(start)));
    (if function[leader].op.is_pad() { function.next(leader) } else { Some(leader) }).map(Position::Before)
}

impl Unit<'_> {
    pub(super) fn function(&mut self, function: &mut Function) {
        let scope = self.make.module.metadata.reserve();
        for inst in function.all_insts().collect::<Vec<_>>() {
            function[inst].location = self.location(function[inst].span, scope).into();
        }
        let locals = locals(self.make.module, self.sources, function);
        let names = names::identifiers(&locals.iter().map(|local| local.name).collect::<Vec<_>>());
        let locals: Vec<_> = locals.into_iter().map(|local| (local.value, local.span)).collect();
        let (mut variables, mut known) = (Vec::new(), Known::default());
        for ((value, span), name) in locals.into_iter().zip(names) {
            let Some(subject) = self.subject(function, value) else { continue };
            let mut fields = vec![("name", Text(&name))];
            if let ValueKind::Param(index @ ..0xffff) = value.kind() {
                fields.push(("arg", Int(i64::from(index) + 1)));
            }
            fields.extend([("scope", Ref(scope)), ("file", Ref(self.file)), ("line", self.line(span))]);
            fields.push(("type", Ref(subject.ty)));
            let variable = self.make.node("DILocalVariable", &fields);
            variables.push(Some(variable));
            if let Some(position) = place_after(function, &mut known, value) {
                let own = value.as_inst().and_then(|inst| function[inst].location.expand());
                let location = own.unwrap_or_else(|| self.location(span, scope));
                function.add_record(self.record(&subject, variable, location, span), &[value], position);
            }
        }
        self.subprogram(function.id, scope, variables);
    }

    fn location(&mut self, span: Span, scope: NodeId) -> NodeId {
        let (line, column) = self.position(span);
        self.make.module.metadata.push(Node::Location(Location::new(line, column, scope)))
    }

    fn subject(&mut self, function: &Function, value: Value) -> Option<Subject> {
        let ty = function.type_of(value);
        if let Some(inst) = value.as_inst()
            && let Op::Alloca { element, .. } = function[inst].op
        {
            let contents = match function.operands(inst).first().map(|&count| function.as_int(count)?.to_u64()) {
                None | Some(Some(1)) => element,
                Some(Some(count)) => self.make.module.types.array(element, count),
                Some(None) => {
                    let (target, bits) = (self.ty(element), self.make.module.types.layout().scalar_bits(ty));
                    return Some(Subject { kind: DebugKind::Value, ty: self.pointer(target, bits.into()), mask: None });
                }
            };
            return Some(Subject { kind: DebugKind::Declare, ty: self.ty(contents)?, mask: None });
        }
        // The bits above an odd integer may be anything, and only memory has one layout for a vector of those.
        let mask = match ty.scalar_bits().filter(|bits| ty.is_int_or_byte() && bits % 8 != 0) {
            Some(bits @ ..64) => Some(i64::MAX >> (63 - bits)),
            Some(_) => return None,
            None if self.make.module.types.contains(ty, &types::is_packed) => return None,
            None => None,
        };
        Some(Subject { kind: DebugKind::Value, ty: self.ty(ty)?, mask })
    }

    fn record(&self, subject: &Subject, variable: NodeId, location: NodeId, span: Span) -> DebugRecord {
        let masked =
            subject.mask.map(|mask| [Word("DW_OP_constu"), Int(mask), Word("DW_OP_and"), Word("DW_OP_stack_value")]);
        let expression = self.make.metadata(Expression(masked.as_ref().map_or(&[], |operations| operations)));
        let (module, kind) = (&*self.make.module, subject.kind);
        let callee = module.predates(Release::DEBUG_RECORDS).then(|| {
            let name = if kind == DebugKind::Declare { "llvm.dbg.declare" } else { "llvm.dbg.value" };
            module.declare_function(name, module.types.function(Type::VOID, &[Type::METADATA; 3], false))
        });
        let args = [Metadata::Operand(0), Metadata::Ref(variable), expression].into();
        DebugRecord { kind, args, location: location.into(), callee, span }
    }

    /// Defines `scope`. It retains all the `variables`, so that a debugger knows of those that have no place.
    fn subprogram(&mut self, id: GlobalId, scope: NodeId, variables: Vec<Option<NodeId>>) {
        let global = self.make.module.global(id);
        let name = match global.name {
            Name::Text(name) => self.make.module.symbols.get(name).to_vec(),
            Name::Number(number) => names::identifier(Spelling::Number("g", number)),
        };
        let flags =
            if global.linkage.is_local() { "DISPFlagLocalToUnit | DISPFlagDefinition" } else { "DISPFlagDefinition" };
        let line = self.line(global.span);
        let fields = [
            ("name", Text(name.strip_prefix(b"\x01").unwrap_or(&name))),
            ("scope", Ref(self.file)),
            ("file", Ref(self.file)),
            ("line", line),
            ("type", Ref(self.signature(id))),
            ("scopeLine", line),
            ("flags", Word("DIFlagPrototyped")),
            ("spFlags", Word(flags)),
            ("unit", Ref(self.id)),
            ("retainedNodes", Ref(self.make.list(variables))),
        ];
        self.make.define(scope, "DISubprogram", &fields);
        self.make.attach(id, scope);
    }
}
