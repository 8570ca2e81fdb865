//! Branches, returns, phis and exceptions.

use super::{Attempt, Body, require};
use crate::api::*;
use crate::ir::{self, Op, Position};

impl Body<'_> {
    fn end_block(&mut self, op: Op, value: Option<Value>, targets: &[Label]) -> Attempt<()> {
        let targets = targets.iter().map(|&label| self.block(label).map(ir::Value::from));
        let operands: Attempt<Vec<_>> = value.map(|value| self.operand(value)).into_iter().chain(targets).collect();
        self.emit(op, ir::Type::VOID, &operands?).map(drop)
    }

    fn pairs(&self, pairs: &[(Value, Label)]) -> Attempt<Vec<ir::Value>> {
        let own =
            pairs.iter().flat_map(|&(value, label)| [self.operand(value), self.block(label).map(ir::Value::from)]);
        own.collect()
    }

    /// `br label`
    #[track_caller]
    pub fn br(&mut self, target: Label) {
        self.attempt("Body::br", |body| body.end_block(Op::Br, None, &[target]))
    }

    /// `br i1`
    #[track_caller]
    pub fn cond_br(&mut self, condition: Value, if_true: Label, if_false: Label) {
        self.attempt("Body::cond_br", |body| body.end_block(Op::CondBr, Some(condition), &[if_true, if_false]))
    }

    /// `switch`, on an integer. Each case's number is wrapped to that type.
    #[track_caller]
    pub fn switch(&mut self, value: Value, default: Label, cases: &[(i128, Label)]) {
        self.attempt("Body::switch", |body| {
            let mut operands = body.pairs(&[(value, default)])?;
            let ty = body.function.type_of(operands[0]);
            require(ty.is_int(), "`switch` needs an integer")?;
            for &(number, label) in cases {
                operands.extend([ir::Value::from(body.function.constants.int(ty, number)), body.block(label)?.into()]);
            }
            body.emit(Op::Switch, ir::Type::VOID, &operands).map(drop)
        })
    }

    /// `ret`
    #[track_caller]
    pub fn ret(&mut self, value: Option<Value>) {
        self.attempt("Body::ret", |body| body.end_block(Op::Ret, value, &[]))
    }

    /// `unreachable`
    #[track_caller]
    pub fn unreachable(&mut self) {
        self.attempt("Body::unreachable", |body| body.end_block(Op::Unreachable, None, &[]))
    }

    /// `blockaddress`: the address of `block`, for [`Body::indirect_br`].
    #[track_caller]
    pub fn block_address(&mut self, block: Label) -> Value {
        self.attempt("Body::block_address", |body| {
            let (block, function) = (body.block(block)?, body.function.id);
            let label = body.function.blocks[block].address_label.unwrap_or_else(|| body.add_address_label(block));
            let ty = ir::Type::ptr(body.builder.module.global(function).address_space);
            let address = body.function.constants.intern(ty, ir::Constant::BlockAddress { function, label });
            Ok(body.wrap(address))
        })
    }

    /// Other functions would know the block by its name, so it gets one that no other such block has.
    fn add_address_label(&mut self, block: ir::Block) -> ir::Name {
        let (module, stem) = (&mut self.builder.module, self.function.name(self.function.blocks[block].name));
        let labels = module.global(self.function.id).signature().map_or(&[][..], |signature| &signature.labels);
        let mut names =
            (labels.len()..).map(|number| module.symbols.intern(&[stem, format!(".at{number}").as_bytes()].concat()));
        let name = names.find(|&name| !labels.contains(&ir::Name::Text(name))).expect("some name is free");
        self.function.blocks[block].name = self.function.add_name(module.symbols.get(name));
        self.function.blocks[block].address_label = Some(ir::Name::Text(name));
        if let ir::GlobalKind::Function(signature) = &mut module.global_mut(self.function.id).kind {
            signature.labels.push(ir::Name::Text(name));
            signature.label_spans.push(self.builder.span);
        }
        ir::Name::Text(name)
    }

    /// `indirectbr`, to the address of one of `targets`.
    #[track_caller]
    pub fn indirect_br(&mut self, address: Value, targets: &[Label]) {
        self.attempt("Body::indirect_br", |body| body.end_block(Op::IndirectBr, Some(address), targets))
    }

    /// A `phi` at the head of the current block. [`Body::set_incoming`] or [`Body::add_incoming`] gives it its values.
    #[track_caller]
    pub fn phi(&mut self, ty: Type) -> Value {
        self.attempt("Body::phi", |body| {
            let (ty, (block, _)) = (body.sized(ty)?, body.function.resolve(body.position));
            if let Position::Before(next) = body.position
                && body.function[next].op == Op::Phi
            {
                return body.emit(Op::Phi, ty, &[]);
            }
            body.emit_at(
                body.function.phis(block).last().map_or(Position::Start(block), Position::After),
                Op::Phi,
                ty,
                &[],
            )
        })
    }

    /// `phi`, and `incoming` as operands that suit it.
    fn entries(&self, phi: Value, incoming: &[(Value, Label)]) -> Attempt<(ir::Inst, Vec<ir::Value>)> {
        let (phi, operands) = (self.changing(phi)?, self.pairs(incoming)?);
        require(self.function[phi].op == Op::Phi, "the instruction is not a `phi`")?;
        self.check(Op::Phi, self.function[phi].ty, &operands).map(|_| (phi, operands))
    }

    /// Gives `phi` a value for each edge into its block, in place of those that it has.
    #[track_caller]
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Value, Label)]) {
        self.attempt("Body::set_incoming", |body| {
            body.entries(phi, incoming).map(|(phi, operands)| body.edit(|editor| editor.set_operands(phi, &operands)))
        })
    }

    /// Gives `phi` its value for one more edge, which comes from the block `from`.
    #[track_caller]
    pub fn add_incoming(&mut self, phi: Value, value: Value, from: Label) {
        self.attempt("Body::add_incoming", |body| {
            let (phi, operands) = body.entries(phi, &[(value, from)])?;
            body.edit(|editor| editor.add_incoming(phi, operands[0], from.1));
            Ok(())
        })
    }

    /// `landingpad`, which starts the block that an [`invoke`](Body::invoke) unwinds to. `ty` is usually `{ ptr, i32 }`.
    ///
    /// A clause that is a pointer is a `catch`, and an array is a `filter`. With `cleanup`, every exception stops here.
    #[track_caller]
    pub fn landing_pad(&mut self, ty: Type, cleanup: bool, clauses: &[Constant]) -> Value {
        self.attempt("Body::landing_pad", |body| {
            let clauses: Vec<ir::Value> =
                clauses.iter().map(|clause| body.own_constant(clause)).collect::<Attempt<_>>()?;
            let (ty, flags) = (body.sized(ty)?, if cleanup { Flags::CLEANUP } else { Flags::empty() });
            let pad = body.emit(Op::LandingPad, ty, &clauses)?;
            body.inst(pad).map(|inst| body.function[inst].flags = flags).map(|()| pad)
        })
    }

    /// `resume`: goes on unwinding with what a landing pad gave.
    #[track_caller]
    pub fn resume(&mut self, exception: Value) {
        self.attempt("Body::resume", |body| body.end_block(Op::Resume, Some(exception), &[]))
    }
}
