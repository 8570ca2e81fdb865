//! The record of one applied fold, which is all that `--explain` and `--prove` need.
//!
//! The [`Folder`] notes which instructions a rule looked inside and which facts it was told. From those it cuts the
//! rewrite out of its function, as two small functions that stand alone. No rule knows of this, and with recording
//! off it costs one untaken branch per question.

use hashbrown::HashMap;

use super::{Folder, Rule};
use crate::analysis::{Effect, KnownBits};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ir::*;

/// One application of a rule. It is right if `after` refines `before` on every input for which `facts` hold.
///
/// Both functions have the same parameters, which are the values that the rule did not look inside, and one block
/// that ends in a `ret`. They touch no memory, and call only intrinsics. Their `id` is that of the function that was
/// folded, of whose attributes only `denormals` apply to them. What cannot be cut out as it is has a stand-in:
///
/// - A phi is a chain of selects on `i1` parameters, which the phis of one block share.
/// - A `store` returns its value, and a `switch` the number of the block that it goes to.
/// - A load is a parameter, and a load of the same place at another type is a `bitcast` of it.
/// - A constant expression is spelled out as instructions, and the address of a global is a parameter.
pub struct Fold {
    pub rule: &'static Rule,
    /// The text of the instruction that was replaced.
    pub span: Span,
    /// The text of the other instructions that the rule matched.
    pub matched: Vec<Span>,
    pub before: Function,
    pub after: Function,
    /// What the analyses said of parameters and instructions of `before`.
    ///
    /// Demanded bits are no fact: they follow from the instructions in `before`, which hold the user that demands.
    pub facts: Vec<(Value, Fact)>,
    pub denormals: DenormalModes,
}

/// What is known of a value. The first two hold in each lane that is not poison, whatever any undef is taken to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Bits(KnownBits),
    /// At least this many of the top bits are equal.
    SignBits(u32),
    /// No lane is undef or poison.
    WellDefined,
}

impl Fold {
    /// The note that `--explain` shows.
    pub fn explanation(&self) -> Diagnostic {
        let note = Diagnostic::new(Severity::Note, format!("folded by `{}`", self.rule.name));
        self.matched.iter().fold(note.at(self.span, self.rule.identity), |note, &span| note.related(span, ""))
    }
}

/// What the running rule has been shown.
#[derive(Default)]
pub struct Trace {
    pub matched: Vec<Inst>,
    pub facts: Vec<(Value, Fact)>,
}

impl Folder<'_, '_> {
    /// The record of a proposal that is about to be committed, if recording is on.
    pub(super) fn record(&self, rule: &'static Rule, result: Value) -> Option<Fold> {
        let mut trace = self.trace.as_ref()?.take();
        let mut before = Function::new(self.function.id);
        let block = before.create_block();
        before.order.push(block);
        let mut cutter = Cutter {
            folder: self,
            matched: &trace.matched,
            out: before,
            copies: HashMap::new(),
            open: Vec::new(),
            earlier: HashMap::new(),
            load: None,
        };
        let old = cutter.copy(self.root.into());
        let mut matched: Vec<Span> = cutter.out.insts.values().map(|data| data.span).collect();
        let span = self.function[self.root].span;
        matched.retain(|&other| other != span && other != Span::NOWHERE);
        matched.sort_by_key(|other| other.start);
        matched.dedup();

        let facts = self.facts_about_old_values(&mut trace.facts);
        let facts = facts.into_iter().filter_map(|(value, fact)| Some((*cutter.copies.get(&value)?, fact))).collect();
        let mut before = cutter.out.clone();
        cutter.copies.extend(cutter.earlier.get_key_value(&Value::from(self.root)));
        let new = cutter.copy(result);
        let new = cutter.retyped(new, before.type_of(old));
        let mut after = cutter.out;
        before.params.clone_from(&after.params);
        finish(&mut before, old, false);
        finish(&mut after, new, true);
        Some(Fold { rule, span, matched, before, after, facts, denormals: self.denormals })
    }

    /// Trades each fact about a proposed instruction for what is known of its operands, from which it follows.
    fn facts_about_old_values(&self, pending: &mut Vec<(Value, Fact)>) -> Vec<(Value, Fact)> {
        let (mut facts, mut opened) = (Vec::new(), Vec::new());
        while let Some((value, fact)) = pending.pop() {
            let Some(inst) = value.as_inst().filter(|&inst| self.function.block_of(inst).is_none()) else {
                let says_nothing = fact == Fact::SignBits(1) || matches!(&fact, Fact::Bits(bits) if bits.is_unknown());
                if !says_nothing && value.as_const().is_none() && !facts.contains(&(value, fact.clone())) {
                    facts.push((value, fact));
                }
                continue;
            };
            if opened.contains(&inst) {
                continue;
            }
            opened.push(inst);
            for &operand in self.function.operands(inst) {
                if self.ty(operand).int_bits().is_some() {
                    pending.push((operand, Fact::Bits(self.facts().known_bits(operand))));
                    pending.push((operand, Fact::SignBits(self.facts().sign_bits(operand))));
                }
                if self.facts().is_well_defined(operand) {
                    pending.push((operand, Fact::WellDefined));
                }
            }
        }
        facts
    }
}

/// Ends `function` by returning `result`, and if asked, removes the instructions that this does not need.
fn finish(function: &mut Function, result: Value, trim: bool) {
    let ret = function.create(Op::Ret, Type::VOID, &[result], Span::NOWHERE);
    function.insert(ret, Position::End(function.entry()));
    let mut needed = vec![ret];
    for inst in function.insts.keys().rev().filter(|_| trim) {
        if needed.contains(&inst) {
            needed.extend(function.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        } else {
            function.remove(inst);
        }
    }
}

/// Copies values out of the function being folded.
struct Cutter<'a, 'f> {
    folder: &'a Folder<'a, 'f>,
    matched: &'a [Inst],
    out: Function,
    /// The copy of each value. A block stands for the parameter that says whether a phi took the edge from it.
    copies: HashMap<Value, Value>,
    /// The instructions being copied.
    open: Vec<Value>,
    /// Where operands lead through a phi back to an open instruction, the parameter for its value one round earlier.
    earlier: HashMap<Value, Value>,
    /// The parameter that stands for a load that the rule looked at.
    load: Option<Value>,
}

impl Cutter<'_, '_> {
    fn copy(&mut self, value: Value) -> Value {
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        if self.open.contains(&value) {
            let earlier = self.earlier.get(&value).copied().unwrap_or_else(|| self.free(value));
            self.earlier.insert(value, earlier);
            return earlier;
        }
        self.open.push(value);
        let function = &*self.folder.function;
        let copy = match value.kind() {
            ValueKind::Const(constant) => self.copy_constant(constant),
            ValueKind::Inst(inst) if function.block_of(inst).is_none() => self.copy_inst(inst),
            ValueKind::Inst(inst) if inst == self.folder.root => self.copy_inst(inst),
            ValueKind::Inst(inst) if self.matched.contains(&inst) => match function[inst].op {
                Op::Load(_) => {
                    let loaded = self.free(value);
                    *self.load.insert(loaded)
                }
                _ if self.folder.facts().effect(inst) == Effect::None => self.copy_inst(inst),
                _ => self.free(value),
            },
            _ => self.free(value),
        };
        self.open.pop();
        self.copies.insert(value, copy);
        copy
    }

    /// A new parameter, with the name and type of `value`.
    fn free(&mut self, value: Value) -> Value {
        let function = &*self.folder.function;
        let (ty, name, span) = match value.kind() {
            ValueKind::Inst(inst) => (function[inst].ty, function[inst].name, function[inst].span),
            ValueKind::Param(index) => {
                let param = &function.params[index as usize];
                (param.ty, param.name, param.span)
            }
            ValueKind::Const(_) => (function.type_of(value), LocalName::default(), Span::NOWHERE),
            ValueKind::Block(block) => (Type::I1, function.blocks[block].name, function.blocks[block].span),
        };
        let name = self.out.add_name(function.name(name));
        self.out.params.push(Param { ty, name, span });
        Value::param(self.out.params.len() as u32 - 1)
    }

    fn append(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let inst = self.out.create(op, ty, operands, Span::NOWHERE);
        self.out[inst].flags = flags;
        self.out.insert(inst, Position::End(self.out.entry()));
        inst.into()
    }

    fn retyped(&mut self, value: Value, ty: Type) -> Value {
        if self.out.type_of(value) == ty {
            value
        } else {
            self.append(Op::Cast(CastOp::BitCast), Flags::empty(), ty, &[value])
        }
    }

    fn copy_constant(&mut self, id: Const) -> Value {
        let pool = &self.folder.function.constants;
        let ty = pool.type_of(id);
        let mut parts = |parts: &[Const]| -> Vec<Value> { parts.iter().map(|&part| self.copy(part.into())).collect() };
        let constants = |parts: &[Value]| parts.iter().map(|part| part.as_const()).collect::<Option<Box<[Const]>>>();
        let copy = match pool.get(id) {
            Constant::Expr(expr) => {
                let operands = parts(&expr.operands);
                return self.append(expr.op, expr.flags, ty, &operands);
            }
            Constant::Splat(lane) => {
                let lane = parts(&[*lane]);
                let Some(constant) = lane[0].as_const() else {
                    let (first, mask) = (self.assemble(ty, &lane), self.out.constants.zero(ty.with_scalar(Type::I32)));
                    return self.append(Op::ShuffleVector, Flags::empty(), ty, &[first, first, mask.into()]);
                };
                Constant::Splat(constant)
            }
            Constant::Aggregate(elements) => {
                let elements = parts(elements);
                let Some(elements) = constants(&elements) else { return self.assemble(ty, &elements) };
                Constant::Aggregate(elements)
            }
            plain @ (Constant::Int(_) | Constant::Float(_) | Constant::Bytes(_)) => plain.clone(),
            plain @ (Constant::Zero | Constant::Undef | Constant::Poison) => plain.clone(),
            _ => return self.free(id.into()),
        };
        self.out.constants.intern(ty, copy).into()
    }

    /// A vector or aggregate that starts with `elements`, as instructions.
    fn assemble(&mut self, ty: Type, elements: &[Value]) -> Value {
        let op = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
        let mut whole = self.out.constants.intern(ty, Constant::Poison).into();
        for (&element, index) in elements.iter().zip(0..) {
            let index = self.out.constants.int(Type::I32, index).into();
            whole = self.append(op, Flags::empty(), ty, &[whole, element, index]);
        }
        whole
    }

    fn copy_inst(&mut self, inst: Inst) -> Value {
        let function = &*self.folder.function;
        let (data, operands) = (&function[inst], function.operands(inst));
        let first_new = self.out.insts.len();
        let copy = match data.op {
            Op::Phi => self.copy_phi(inst),
            Op::Store(_) => self.copy(operands[0]),
            Op::Switch => self.copy_switch(operands),
            Op::Load(_) => {
                self.retyped(self.load.expect("a rule builds a load only from one that it matched"), data.ty)
            }
            Op::Call(site) => {
                let callee = function.constant(operands[0]).expect("a rule matches only direct calls").clone();
                let mut copies = vec![self.out.constants.intern(Type::PTR, callee).into()];
                copies.extend(operands[1..].iter().map(|&arg| self.copy(arg)));
                let attrs = function.arg_attrs[function.calls[site].arg_attrs.range()].iter().copied();
                let arg_attrs = Run::push(&mut self.out.arg_attrs, attrs);
                let site = self.out.calls.push(CallSite { arg_attrs, ..function.calls[site].clone() });
                self.append(Op::Call(site), data.flags, data.ty, &copies)
            }
            op => {
                let copies: Vec<Value> = operands.iter().map(|&operand| self.copy(operand)).collect();
                self.append(op, data.flags, data.ty, &copies)
            }
        };
        let is_own = |new: &Inst| new.as_u32() as usize >= first_new && self.out[*new].span == Span::NOWHERE;
        if let Some(new) = copy.as_inst().filter(is_own) {
            (self.out[new].name, self.out[new].span) = (self.out.add_name(function.name(data.name)), data.span);
        }
        copy
    }

    /// An edge that brings the phi's own value back adds nothing to what it can be.
    fn copy_phi(&mut self, phi: Inst) -> Value {
        let function = &*self.folder.function;
        let mut edges: Vec<(Value, Block)> = function.incoming(phi).filter(|edge| edge.0 != phi.into()).collect();
        edges.sort_by_key(|&(_, from)| from);
        let Some((last, _)) = edges.pop() else { return self.free(phi.into()) };
        let mut chosen = self.copy(last);
        for (value, from) in edges {
            let operands = [self.copy(from.into()), self.copy(value), chosen];
            chosen = self.append(Op::Select, function[phi].flags, function[phi].ty, &operands);
        }
        chosen
    }

    fn copy_switch(&mut self, operands: &[Value]) -> Value {
        let number = |out: &mut Function, target: Value| {
            Value::from(out.constants.int(Type::I32, target.as_block().map_or(0, Block::as_u32).into()))
        };
        let (value, mut chosen) = (self.copy(operands[0]), number(&mut self.out, operands[1]));
        for case in operands[2..].chunks_exact(2) {
            let label = self.copy(case[0]);
            let hit = self.append(Op::ICmp(IntPredicate::Eq), Flags::empty(), Type::I1, &[value, label]);
            let target = number(&mut self.out, case[1]);
            chosen = self.append(Op::Select, Flags::empty(), Type::I32, &[hit, target, chosen]);
        }
        chosen
    }
}
