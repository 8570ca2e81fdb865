//! What older releases wrote and LLVM 22 does not: dropped constant expressions and old intrinsic signatures.

use hashbrown::HashMap;

use super::*;

/// Whether `op` was once a constant expression, and is no longer.
pub(super) fn is_dropped(op: Op) -> bool {
    use CastOp::*;
    !matches!(
        op,
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
            | Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
            | Op::GetElementPtr { .. }
            | Op::ExtractElement
            | Op::InsertElement
            | Op::ShuffleVector
    )
}

/// Turns every operand that holds a dropped expression into instructions, just before its use.
pub(super) fn expand_expressions(function: &mut Function) {
    let mut expander = Expander { tainted: Vec::new(), function };
    for id in expander.function.constants.ids() {
        let tainted = |part: &Const| expander.tainted[part.as_u32() as usize];
        let tainted = match expander.function.constants.get(id) {
            Constant::Expr(expression) => is_dropped(expression.op) || expression.operands.iter().any(tainted),
            Constant::Aggregate(elements) => elements.iter().any(tainted),
            Constant::Splat(lane) => tainted(lane),
            _ => false,
        };
        expander.tainted.push(tainted);
    }
    let users: Vec<Inst> = expander.function.all_insts().collect();
    users.into_iter().for_each(|user| expander.expand_operands(user));
}

struct Expander<'f> {
    function: &'f mut Function,
    /// For each constant, whether it holds a dropped expression.
    tainted: Vec<bool>,
}

impl Expander<'_> {
    fn is_tainted(&self, constant: Const) -> bool {
        self.tainted.get(constant.as_u32() as usize) == Some(&true)
    }

    fn expand_operands(&mut self, user: Inst) {
        let op = self.function[user].op;
        // A phi must have one value for all the edges from one block.
        let mut by_edge = HashMap::new();
        for index in 0..self.function.operands(user).len() {
            let operands = self.function.operands(user);
            let Some(constant) = operands[index].as_const().filter(|&constant| self.is_tainted(constant)) else {
                continue;
            };
            let edge = operands.get(index + 1).and_then(|block| block.as_block()).filter(|_| op == Op::Phi);
            let before = edge.and_then(|block| self.function.last(block)).unwrap_or(user);
            if !matches!(op, Op::LandingPad | Op::CatchPad | Op::CleanupPad) {
                let value = *by_edge.entry((before, constant)).or_insert_with(|| self.expand(constant, before));
                self.function.operands_mut(user)[index] = value;
            }
        }
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Value], before: Inst) -> Inst {
        let inst = self.function.create(op, ty, operands, self.function[before].span);
        self.function.insert(inst, Position::Before(before));
        inst
    }

    fn expand(&mut self, constant: Const, before: Inst) -> Value {
        let ty = self.function.constants.type_of(constant);
        match self.function.constants.get(constant).clone() {
            _ if !self.is_tainted(constant) => constant.into(),
            Constant::Expr(expression) => {
                let operands: Vec<Value> =
                    expression.operands.iter().map(|&operand| self.expand(operand, before)).collect();
                let inst = self.emit(expression.op, ty, &operands, before);
                self.function[inst].flags = expression.flags;
                inst.into()
            }
            Constant::Aggregate(elements) => self.build(ty, &elements, before),
            Constant::Splat(lane) => {
                let first = self.build(ty, &[lane], before);
                let mask = self.function.constants.zero(ty.with_scalar(Type::I32));
                self.emit(Op::ShuffleVector, ty, &[first, first, mask.into()], before).into()
            }
            _ => constant.into(),
        }
    }

    fn build(&mut self, ty: Type, elements: &[Const], before: Inst) -> Value {
        let op = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
        let empty = self.function.constants.intern(ty, Constant::Poison).into();
        elements.iter().zip(0..).fold(empty, |whole, (&element, index)| {
            let (element, index) = (self.expand(element, before), self.function.constants.int(Type::I32, index));
            self.emit(op, ty, &[whole, element, index.into()], before).into()
        })
    }
}

/// How an old signature differs from today's.
#[derive(Clone, Copy)]
enum Change {
    /// The parameter with this index is gone.
    Remove(usize),
    /// These parameters are new, and old calls mean these values.
    Append(&'static [(Type, i64)]),
}

fn change(name: &[u8], intrinsic: Option<Intrinsic>, params: usize) -> Option<Change> {
    use Intrinsic::*;
    Some(match (intrinsic, params) {
        (Some(Memcpy | Memmove | Memset), 5) => Change::Remove(3),
        (Some(Ctlz | Cttz), 1) | (Some(Objectsize), 3) => Change::Append(&[(Type::I1, 0)]),
        (Some(Objectsize), 2) => Change::Append(&[(Type::I1, 0), (Type::I1, 0)]),
        (Some(Prefetch), 3) => Change::Append(&[(Type::I32, 1)]),
        (None, 4) if name == b"llvm.dbg.value" => Change::Remove(1),
        _ => return None,
    })
}

fn changed_type(types: &Types, old: &FunctionType, change: Change) -> Type {
    let mut params = old.params.to_vec();
    match change {
        Change::Remove(index) => _ = params.remove(index),
        Change::Append(added) => params.extend(added.iter().map(|&(ty, _)| ty)),
    }
    types.function(old.result, &params, old.variadic)
}

/// Gives the declaration of an intrinsic today's signature.
pub(super) fn upgrade_declaration(module: &mut Module, id: GlobalId) {
    let global = module.global(id);
    let (Name::Text(name), Some(old)) = (global.name, module.types.as_function(global.value_type)) else { return };
    let intrinsic = global.signature().and_then(|signature| signature.intrinsic);
    let Some(change) = change(module.symbols.get(name), intrinsic, old.params.len()) else { return };
    let ty = changed_type(&module.types, old, change);
    let global = module.global_mut(id);
    global.value_type = ty;
    let GlobalKind::Function(signature) = &mut global.kind else { return };
    match change {
        Change::Remove(index) => _ = (signature.param_attrs.remove(index), signature.param_spans.remove(index)),
        Change::Append(added) => signature.param_attrs.extend(added.iter().map(|_| AttrSet::EMPTY)),
    }
}

impl Reader<'_> {
    /// Gives a call to an intrinsic today's arguments, and notes whether it is a debug intrinsic.
    pub(super) fn upgrade_intrinsic_call(&mut self, site: CallId) {
        let (ModuleRef::Shared(module), Some(id)) = (&self.module, self.direct_callee()) else { return };
        let (module, call) = (*module, &mut self.function.calls[site]);
        let global = module.global(id);
        let (Name::Text(name), Some(old)) = (global.name, module.types.as_function(call.ty)) else { return };
        let name = module.symbols.get(name);
        (self.call.is_debug, self.call.is_obsolete) = (records::debug_kind(name).is_some(), false);
        let intrinsic = global.signature().and_then(|signature| signature.intrinsic);
        let Some(change) = change(name, intrinsic, old.params.len()) else { return };
        if old.params.len() != call.arg_attrs.len as usize
            || changed_type(&module.types, old, change) != global.value_type
        {
            return;
        }
        call.ty = global.value_type;
        let first = call.arg_attrs.start as usize;
        match change {
            Change::Remove(index) => {
                self.function.arg_attrs.remove(first + index);
                let removed = self.operands.remove(1 + index).value;
                let align = self.function.as_int(removed).map_or(0, |align| align.word(0));
                self.call.is_obsolete =
                    intrinsic.is_none() && !self.function.as_int(removed).is_some_and(ApInt::is_zero);
                if intrinsic.is_some() && align.is_power_of_two() {
                    self.align_arguments(
                        first..first + if intrinsic == Some(Intrinsic::Memset) { 1 } else { 2 },
                        align,
                    );
                }
            }
            Change::Append(added) => {
                for (&(ty, value), place) in added.iter().zip(1 + old.params.len()..) {
                    self.push_value(ty, Raw::Int(value), self.operands[0].at);
                    self.operands[place..].rotate_right(1);
                    self.function.arg_attrs.push(AttrSet::EMPTY);
                }
            }
        }
        self.function.calls[site].arg_attrs = Run::since(first, &self.function.arg_attrs);
    }

    fn align_arguments(&mut self, arguments: std::ops::Range<usize>, bytes: u64) {
        arguments.for_each(|index| self.add_to_argument(index, Attribute::Int(AttrKind::Align, bytes)));
    }

    /// `index` is in the function's pool of argument attributes.
    fn add_to_argument(&mut self, index: usize, attribute: Attribute) {
        let old = self.module.attr_sets.get(self.function.arg_attrs[index]);
        if old.iter().all(|other| other.kind() != attribute.kind()) {
            self.function.arg_attrs[index] = self.module.attr_sets.intern(&[old, &[attribute]].concat());
        }
    }

    /// Before LLVM 14, an indirect operand of inline assembly took its type from the typed pointer ending at `type_end`.
    pub(super) fn add_element_type(&mut self, type_end: u32) {
        let Some(Constant::InlineAsm(asm)) = self.function.constant(self.operands[0].value) else { return };
        let constraints = self.module.symbols.get(asm.constraints).split(|&byte| byte == b',');
        let mut taking = constraints.filter(|text| text.starts_with(b"=*") || !text.starts_with(b"="));
        let index = self.function.arg_attrs.len() - 1;
        if let Some([b'*', ..] | [b'=', b'*', ..]) = taking.nth(index - self.call.first_argument) {
            let pointee = if self.pointee.1 == type_end { self.pointee.0 } else { Type::I8 };
            self.add_to_argument(index, Attribute::Type(AttrKind::ElementType, pointee));
        }
    }
}
