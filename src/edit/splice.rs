//! Copies another function's body into this one, for inlining. It folds what the arguments make constant as it goes,
//! and copies only the blocks that can then run.
//!
//! Locations come to say where they were inlined. Attachments that name scopes of the callee's own are dropped, since a
//! second copy would share them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::ir::*;

/// The attachments that mean the same in any function.
const PORTABLE: [&[u8]; 15] = [
    b"tbaa",
    b"tbaa.struct",
    b"prof",
    b"range",
    b"nonnull",
    b"noundef",
    b"align",
    b"dereferenceable",
    b"dereferenceable_or_null",
    b"fpmath",
    b"invariant.load",
    b"nontemporal",
    b"unpredictable",
    b"srcloc",
    b"nosanitize",
];

/// What [`Editor::splice`] has made.
#[derive(Default)]
pub struct Splice {
    /// The copies, the entry first. No edge leads to them yet, and some end in `ret` or `resume`.
    pub blocks: Vec<Block>,
    /// Each copied call, and whether any of its operands has become a constant.
    pub calls: Vec<(Inst, bool)>,
    /// Each copied `alloca`, and whether it was in the entry block.
    pub slots: Vec<(Inst, bool)>,
    /// What a callee of one block returns.
    pub result: Option<Value>,
}

struct Splicer<'s, 'f> {
    editor: &'s mut Editor<'f>,
    callee: &'s Function,
    args: &'s [Value],
    import: Importer<'s, Unchanged>,
    values: SecondaryMap<Inst, Option<Value>>,
    /// The instructions whose values are their copies, and not what they were folded to.
    copied: EntitySet<Inst>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// The one successor that is left to each block whose branch was folded.
    taken: SecondaryMap<Block, PackedOption<Block>>,
    /// Where the call is, unless the caller has no debug information.
    call_site: Option<NodeId>,
    locations: HashMap<NodeId, NodeId>,
    /// Whether the call is marked `tail`.
    is_tail: bool,
    /// Whether every cycle has one way in, so that a block's forward edges show whether it runs.
    folds: bool,
    /// The copied `#dbg_assign`s, which are still tied to the stores of the callee.
    assignments: Vec<RecordId>,
    made: Splice,
}

impl Editor<'_> {
    /// Copies `callee`, whose reachable blocks are `order`, for `call`. Its parameters become `args`.
    ///
    /// If `order` is `None`, the callee is one block that returns. That is copied just before the call, but for its
    /// `ret`.
    pub fn splice(
        &mut self,
        call: Inst,
        callee: &Function,
        order: Option<&[Block]>,
        is_reducible: bool,
        args: &[Value],
    ) -> Splice {
        let (call_site, is_tail) = (self.inlined_at(call), self.site(call).tail == Some(TailKind::Tail));
        let (mut pool, mut ids) = (std::mem::take(&mut self.function.constants), Unchanged);
        let mut splicer = Splicer {
            editor: self,
            callee,
            args,
            import: Importer::new(&mut ids, &callee.constants, &mut pool),
            values: sized(callee.insts.len()),
            copied: EntitySet::with_capacity(callee.insts.len()),
            blocks: sized(order.map_or(0, |_| callee.blocks.len())),
            taken: SecondaryMap::new(),
            call_site,
            locations: HashMap::new(),
            is_tail,
            folds: is_reducible,
            assignments: Vec::new(),
            made: Splice::default(),
        };
        match order {
            Some(order) => splicer.copy_all(order),
            None => splicer.copy_line(Position::Before(call)),
        }
        let Splicer { made, assignments, .. } = splicer;
        self.function.constants = pool;
        assignments.into_iter().for_each(|id| self.untie_assignment(id));
        made
    }

    /// A node of its own for the place of `call`, which tells this copy of the callee from any other.
    fn inlined_at(&mut self, call: Inst) -> Option<NodeId> {
        let module = self.module;
        let own = module.global(self.id).attachments.iter().find(|pair| module.symbols.get(pair.kind) == b"dbg")?;
        let Metadata::Ref(subprogram) = own.node else { return None };
        let place = self.location(module, call).unwrap_or(Location::new(0, 0, subprogram));
        let place = Location { atom_group: 0, atom_rank: 0, kind: LocationKind::Distinct, ..place };
        Some(self.function.add_node(Node::Location(place)))
    }
}

impl Splicer<'_, '_> {
    fn copy_line(&mut self, position: Position) {
        let block = self.callee.entry();
        for inst in self.callee.insts_of(block) {
            self.copy_records(inst, position);
            match self.callee[inst].op {
                Op::Ret => self.made.result = self.callee.operands(inst).first().map(|&result| self.value(result)),
                _ => self.values[inst] = Some(self.copy_instruction(inst, block, position)),
            }
        }
    }

    fn copy_all(&mut self, order: &[Block]) {
        let (mut open_phis, mut is_done) = (Vec::new(), sized::<Block, bool>(self.callee.blocks.len()));
        self.block(order[0]);
        for &block in order {
            let Some(copy) = self.blocks[block].map(Position::End) else {
                is_done[block] = true;
                continue;
            };
            for inst in self.callee.insts_of(block) {
                self.copy_records(inst, copy);
                let value = if matches!(self.callee[inst].op, Op::Phi) {
                    let is_settled = self.callee.incoming(inst).all(|(_, from)| is_done[from]);
                    is_settled.then(|| self.only_incoming(inst, block)).flatten().unwrap_or_else(|| {
                        let phi = self.append(inst, Op::Phi, &[], copy);
                        open_phis.push((inst, block, phi));
                        phi.into()
                    })
                } else {
                    self.copy_instruction(inst, block, copy)
                };
                self.values[inst] = Some(value);
            }
            is_done[block] = true;
        }
        for (phi, block, copy) in open_phis {
            let entries = self.live_entries(phi, block);
            let operands: SmallVec<[Value; 8]> =
                entries.into_iter().flat_map(|(value, from)| [self.value(value), self.block(from).into()]).collect();
            self.editor.set_operands(copy, &operands);
        }
    }

    fn block(&mut self, old: Block) -> Block {
        self.blocks[old].expand().unwrap_or_else(|| {
            let BasicBlock { name, span, .. } = self.callee.blocks[old];
            let new = self.editor.create_block(self.callee.name(name), span);
            self.editor.place_block(new);
            self.blocks[old] = new.into();
            self.made.blocks.push(new);
            new
        })
    }

    /// Only a debug record can name an instruction that has no copy.
    fn value(&mut self, old: Value) -> Value {
        match old.kind() {
            ValueKind::Inst(inst) => self.values[inst]
                .unwrap_or_else(|| self.import.to.intern(self.callee[inst].ty, Constant::Poison).into()),
            ValueKind::Param(index) => self.args[index as usize],
            ValueKind::Const(constant) => self.import.constant(constant).into(),
            ValueKind::Block(block) => self.block(block).into(),
        }
    }

    /// The entries of a phi of `block` whose edges are copied. A folded switch leaves one edge.
    fn live_entries(&self, phi: Inst, block: Block) -> SmallVec<[(Value, Block); 4]> {
        let mut entries: SmallVec<[(Value, Block); 4]> = SmallVec::new();
        for (value, from) in self.callee.incoming(phi).filter(|&(_, from)| self.blocks[from].is_some()) {
            if self.taken[from].expand().is_none_or(|only| only == block && !entries.contains(&(value, from))) {
                entries.push((value, from));
            }
        }
        entries
    }

    fn only_incoming(&mut self, phi: Inst, block: Block) -> Option<Value> {
        let mut values = self.live_entries(phi, block).into_iter().map(|(value, _)| self.value(value));
        values.next().filter(|&first| values.all(|value| value == first))
    }

    fn copy_instruction(&mut self, inst: Inst, block: Block, to: Position) -> Value {
        let (callee, Instruction { op, ty, flags, .. }) = (self.callee, &self.callee[inst]);
        if let Some(target) = self.decided_target(inst) {
            self.taken[block] = target.into();
            let (target, jump) = (self.block(target), self.editor.create(Op::Br, Type::VOID, &[], callee[inst].span));
            self.editor.function[jump].location = self.location(callee[inst].location).into();
            self.editor.set_operands(jump, &[target.into()]);
            self.editor.insert(jump, to);
            return jump.into();
        }
        let mut operands: SmallVec<[Value; 6]> = SmallVec::from_slice(callee.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
        if ty.is_int()
            && operands.iter().all(|operand| operand.as_const().is_some())
            && matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt))
        {
            let constants: Option<SmallVec<[Const; 2]>> = operands.iter().map(|operand| operand.as_const()).collect();
            let types = &self.editor.module.types;
            if let Some(value) = constants.and_then(|all| self.import.to.evaluate(types, *op, *flags, *ty, &all)) {
                return value.into();
            }
        }
        let mut op = *op;
        if let Op::Call(site) | Op::Invoke(site) = &mut op {
            *site = self.import.call_site(callee, *site, self.editor.function);
            // It may now be given the address of one of the caller's slots, unless the inlined call was `tail` too.
            let site = &mut self.editor.function.calls[*site];
            let stays = self.is_tail && site.conv.guarantees_tail_calls(true);
            site.tail.take_if(|tail| *tail == TailKind::Tail && !stays);
        }
        let copy = self.append(inst, op, &operands, to);
        let is_as_it_was = |old: &Value| match old.kind() {
            ValueKind::Inst(inst) => self.copied.contains(inst),
            kind => !matches!(kind, ValueKind::Param(_)),
        };
        self.editor.function[copy].is_recent =
            callee[inst].is_recent || !callee.operands(inst).iter().all(is_as_it_was);
        if let Op::Alloca { .. } = op {
            self.made.slots.push((copy, block == callee.entry()));
        }
        if op.call().is_some() {
            let is_new = |(new, old): (&Value, &Value)| new.as_const().is_some() && old.as_const().is_none();
            self.made.calls.push((copy, operands.iter().zip(callee.operands(inst)).any(is_new)));
        }
        copy.into()
    }

    fn decided_target(&mut self, end: Inst) -> Option<Block> {
        let (op, operands) = (self.callee[end].op, self.callee.operands(end));
        (self.folds && matches!(op, Op::CondBr | Op::Switch)).then_some(())?;
        let tested = self.value(operands[0]).as_const()?;
        self.callee.target_for(end, self.import.to.as_int(tested)?)
    }

    fn append(&mut self, old: Inst, op: Op, operands: &[Value], to: Position) -> Inst {
        let (callee, module) = (self.callee, self.editor.module);
        let Instruction { ty, flags, name, span, location, .. } = callee[old];
        let mut attachments: SmallVec<[Attachment; 2]> = SmallVec::new();
        for pair in callee.attachments_of(old) {
            match module.symbols.get(pair.kind) {
                b"llvm.loop" => {
                    attachments.extend(self.loop_hints(&pair.node).map(|node| Attachment { node, ..*pair }))
                }
                kind if PORTABLE.contains(&kind) && !has_own_node(&pair.node) => {
                    attachments.push(self.import.attachment(pair));
                }
                _ => {}
            }
        }
        let (new, location) = (self.editor.create(op, ty, operands, span), self.location(location));
        let function = &mut *self.editor.function;
        let (name, attachments) =
            (function.add_name(callee.name(name)), Run::push(&mut function.attachments, attachments));
        let data = &mut function[new];
        (data.flags, data.name, data.location, data.attachments) = (flags, name, location.into(), attachments);
        self.editor.insert(new, to);
        self.copied.insert(old);
        new
    }

    /// Code that has no place of its own gets the call's.
    fn location(&mut self, old: PackedOption<NodeId>) -> Option<NodeId> {
        let call_site = self.call_site?;
        Some(old.expand().and_then(|old| self.inlined(old)).unwrap_or(call_site))
    }

    /// The location `old` with the call at the end of its chain of `inlinedAt`.
    fn inlined(&mut self, old: NodeId) -> Option<NodeId> {
        let (mut chain, mut outer) = (SmallVec::<[(NodeId, Location); 4]>::new(), self.call_site?);
        let mut next = Some(old);
        while let Some(id) = next {
            if let Some(&known) = self.locations.get(&id) {
                outer = known;
                break;
            }
            let &Node::Location(location) = self.callee.node(self.editor.module, id)? else { return None };
            (location.scope.local_index().is_none() && chain.iter().all(|link| link.0 != id)).then_some(())?;
            chain.push((id, location));
            next = location.inlined_at.expand();
        }
        for (id, location) in chain.into_iter().rev() {
            outer = self.editor.function.add_node(Node::Location(Location { inlined_at: outer.into(), ..location }));
            self.locations.insert(id, outer);
        }
        Some(outer)
    }

    /// A loop's node names itself, and then holds its places in the source and its hints.
    fn loop_hints(&mut self, old: &Metadata) -> Option<Metadata> {
        let mut fields = Vec::new();
        for item in Item::new(self.editor.module, Some(self.callee), old).tuple()?.into_iter().skip(1) {
            match *item.value {
                Metadata::Ref(id) if item.is_location() => fields.extend(self.inlined(id).map(Metadata::Ref)),
                Metadata::Ref(id) if id.local_index().is_none() => fields.push(Metadata::Ref(id)),
                _ => {}
            }
        }
        let itself = Metadata::Ref(NodeId::local(self.editor.nodes.len()));
        let node = MetadataNode { distinct: true, ..MetadataNode::tuple([itself.clone()].into_iter().chain(fields)) };
        self.editor.function.add_node(Node::Generic(Box::new(node)));
        Some(itself)
    }

    fn copy_records(&mut self, inst: Inst, to: Position) {
        let callee = self.callee;
        for (id, old) in callee.records_before(inst) {
            let Some(location) = old.location.expand().and_then(|location| self.inlined(location)) else { continue };
            let is_assign = old.kind == DebugKind::Assign;
            if old.args.iter().enumerate().any(|(index, arg)| has_own_node(arg) && !(is_assign && index == 3)) {
                continue;
            }
            let record = DebugRecord { location: location.into(), ..self.import.record(old) };
            let values: SmallVec<[Value; 2]> =
                callee.record_values(id).iter().map(|&value| self.value(value)).collect();
            let copy = self.editor.add_record(record, &values, to);
            self.assignments.extend(is_assign.then_some(copy));
        }
    }
}

fn sized<K: EntityRef, V: Clone + Default>(len: usize) -> SecondaryMap<K, V> {
    let mut map = SecondaryMap::new();
    map.resize(len);
    map
}

fn has_own_node(value: &Metadata) -> bool {
    let mut found = false;
    value.each_reference(&mut |id| found |= id.local_index().is_some());
    found
}
