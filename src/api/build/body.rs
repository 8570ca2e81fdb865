//! An open body: its blocks, the place where instructions go, and the checks that all of them share.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::EntitySet;
use cranelift_entity::packed_option::PackedOption;

use super::{Attempt, Builder, Misuse, require, require_owner};
use crate::api::handles::{Broken, Owner};
use crate::api::{Function, FunctionRef, Label, Type, Value};
use crate::edit::{Editor, Tables};
use crate::ir::{self, Inst, Op, Position};
use crate::text::{Names, explain_fault, global_text};

/// A function's body, under construction or being changed.
///
/// Each instruction goes at the end of the current block, or before the one that [`Body::insert_before`] chose.
pub struct Body<'b> {
    pub(super) builder: &'b mut Builder,
    pub(super) function: ir::Function,
    tables: Tables,
    /// How the locals are spelled, until the next call that may change that.
    names: OnceCell<Rc<Names>>,
    pub(super) owner: Owner,
    pub(super) position: Position,
    /// The labels that have not been entered yet.
    pub(super) unplaced: EntitySet<ir::Block>,
    pub(super) last: Option<Inst>,
    pub(super) location: PackedOption<ir::NodeId>,
    pub(super) has_set_line: bool,
    /// Whether this stands in for a body that could not be opened. All that it is asked is then ignored.
    is_broken: bool,
}

impl Builder {
    /// Gives `function` the body that `build` makes, starting in the entry block, and returns what `build` returns.
    ///
    /// Meanwhile [`Body::builder`] can declare other functions, and define them.
    #[track_caller]
    pub fn define<R>(&mut self, function: FunctionRef, build: impl FnOnce(&mut Body) -> R) -> R {
        self.span = self.note_call("Builder::define");
        let new = self.own(function.0).and_then(|id| match &mut self.module.global_mut(id).kind {
            ir::GlobalKind::Function(signature) if !signature.defined => {
                signature.defined = true;
                // What describes a declaration does not describe a definition.
                self.module.global_mut(id).attachments.clear();
                Ok(ir::Builder::new(&self.module, id).function)
            }
            _ => Err(format!("`{}` has a body already", global_text(&self.module, id)).into()),
        });
        let new = new.map(|mut new| {
            let entry = new.entry();
            new.blocks[entry].span = self.span;
            new.params.iter_mut().for_each(|param| param.span = self.span);
            new
        });
        self.open(new, build)
    }

    /// Opens the body that `function` has, and returns what `change` returns.
    ///
    /// New instructions go at the start of the entry block until `change` chooses another place.
    #[track_caller]
    pub fn edit<R>(&mut self, function: FunctionRef, change: impl FnOnce(&mut Body) -> R) -> R {
        self.span = self.note_call("Builder::edit");
        let old = self.own(function.0).and_then(|id| {
            self.bodies
                .remove(&id)
                .ok_or_else(|| format!("`{}` has no body, or it is open", global_text(&self.module, id)).into())
        });
        self.open(old, change)
    }

    fn open<R>(&mut self, function: Attempt<ir::Function>, work: impl FnOnce(&mut Body) -> R) -> R {
        let is_broken = function.is_err();
        let function = function.unwrap_or_else(|misuse| {
            self.settle::<()>(self.span, Err(misuse));
            let ty = self.module.types.function(ir::Type::VOID, &[], false);
            ir::Builder::new(&self.module, self.module.imply_intrinsic(self.module.symbols.intern(b""), ty)).function
        });
        let position = function.first(function.entry()).map_or(Position::End(function.entry()), Position::Before);
        let (tables, names, unplaced, last, location, has_set_line) = Default::default();
        let owner = if is_broken { Owner::BROKEN } else { Owner::new() };
        let mut body = Body {
            builder: self,
            function,
            tables,
            names,
            owner,
            position,
            unplaced,
            last,
            location,
            has_set_line,
            is_broken,
        };
        let result = work(&mut body);
        body.close();
        result
    }
}

/// LLVM cuts a longer name short, and with it any suffix that makes it distinct.
fn check_local_name(name: &str) -> Attempt<()> {
    require(!name.contains('\0') && name.len() <= 1000, "a local name holds no zero byte, and at most 1000 bytes")
}

impl Body<'_> {
    fn close(mut self) {
        if self.is_broken {
            return;
        }
        let named = self
            .function
            .all_insts()
            .flat_map(|inst| self.function.operands(inst))
            .filter_map(|value| value.as_block());
        let addressed =
            self.function.blocks.iter().filter(|(_, data)| data.address_label.is_some()).map(|(block, _)| block);
        if let Some(block) = named.chain(addressed).find(|&block| self.unplaced.contains(block)) {
            self.builder
                .settle::<()>(self.function.blocks[block].span, Err("this block is used, but never entered".into()));
        }
        self.locate_calls();
        self.builder.bodies.insert(self.function.id, self.function);
    }

    #[track_caller]
    pub(super) fn attempt<T: Broken>(&mut self, method: &'static str, work: impl FnOnce(&mut Self) -> Attempt<T>) -> T {
        let span = self.builder.note_call(method);
        self.builder.span = span;
        self.names.take();
        let result = if self.is_broken { Err(Misuse::Consequence) } else { work(self) };
        self.builder.settle(span, result)
    }

    /// Lends the function to an editor, which keeps its tables from one call to the next.
    pub(super) fn edit<T>(&mut self, work: impl FnOnce(&mut Editor) -> T) -> T {
        let mut editor = Editor::resume(&self.builder.module, &mut self.function, std::mem::take(&mut self.tables));
        let result = work(&mut editor);
        self.tables = editor.into_tables();
        result
    }

    /// What `value` is, which may be an instruction without a result.
    pub(super) fn own(&self, Value(owner, value): Value) -> Attempt<ir::Value> {
        require_owner(
            owner,
            self.owner,
            "the value belongs to another function, or to an earlier opening of this one",
        )?;
        require(value.as_block().is_none(), "a block is not a value")?;
        require(
            value.as_inst().is_none_or(|inst| self.function.block_of(inst).is_some()),
            "the instruction has been erased",
        )?;
        let is_special =
            matches!(self.function.constant(value), Some(ir::Constant::Metadata(_) | ir::Constant::InlineAsm(_)));
        require(!is_special, "metadata and inline assembly belong to their call").map(|()| value)
    }

    pub(super) fn operand(&self, value: Value) -> Attempt<ir::Value> {
        let value = self.own(value)?;
        require(self.function.type_of(value) != ir::Type::VOID, "the instruction has no result").map(|()| value)
    }

    pub(super) fn operands(&self, values: &[Value]) -> Attempt<Vec<ir::Value>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    pub(super) fn inst(&self, value: Value) -> Attempt<Inst> {
        Ok(self.own(value)?.as_inst().ok_or("the value is not an instruction")?)
    }

    /// The instruction that the running call is about to change.
    pub(super) fn changing(&self, value: Value) -> Attempt<Inst> {
        self.inst(value).inspect(|&inst| self.builder.note_change(self.function[inst].span))
    }

    pub(super) fn block(&self, Label(owner, block): Label) -> Attempt<ir::Block> {
        require_owner(owner, self.owner, "the label belongs to another function").map(|()| block)
    }

    pub(super) fn wrap(&self, value: impl Into<ir::Value>) -> Value {
        Value(self.owner, value.into())
    }

    pub(super) fn sized(&mut self, ty: Type) -> Attempt<ir::Type> {
        Ok(self.builder.types.write_sized(&mut self.builder.module, ty)?)
    }

    /// The type that `op` gives to `operands`. `stated` is the one that its text would state.
    pub(super) fn check(&self, op: Op, stated: ir::Type, operands: &[ir::Value]) -> Attempt<ir::Type> {
        let (module, span) = (&self.builder.module, self.builder.span);
        let get = |index: usize| (operands[index], self.function.type_of(operands[index]));
        let all =
            ir::Operands { types: &module.types, constants: &self.function.constants, count: operands.len(), get };
        all.result_type(op, stated).map_err(|fault| {
            let culprit = fault.operand.filter(|&index| index < operands.len()).map(|index| (span, get(index).1));
            Misuse::Explained(explain_fault(module, op, stated, fault, span, culprit))
        })
    }

    /// Adds an instruction at the current place.
    pub(super) fn emit(&mut self, op: Op, stated: ir::Type, operands: &[ir::Value]) -> Attempt<Value> {
        require(!self.is_terminated(), "the current block has ended with a terminator; enter another one")?;
        self.emit_at(self.position, op, stated, operands)
    }

    pub(super) fn emit_at(
        &mut self,
        position: Position,
        op: Op,
        stated: ir::Type,
        operands: &[ir::Value],
    ) -> Attempt<Value> {
        let inst = self.function.create(op, self.check(op, stated, operands)?, operands, self.builder.span);
        self.function[inst].location = self.location;
        self.edit(|editor| editor.insert(inst, position));
        self.last = Some(inst);
        Ok(self.wrap(inst))
    }

    /// Adds an instruction whose operands give it its type.
    pub(super) fn emit_on(&mut self, op: Op, operands: &[Value]) -> Attempt<Value> {
        self.emit(op, ir::Type::VOID, &self.operands(operands)?)
    }

    /// The builder of the module, to declare and define other functions and variables with.
    pub fn builder(&mut self) -> &mut Builder {
        self.builder
    }

    /// The function whose body this is.
    pub fn function_ref(&self) -> FunctionRef {
        if self.is_broken { FunctionRef::broken() } else { self.builder.function_ref(self.function.id) }
    }

    /// A view of the body as it is now. The values and labels that it gives are this body's.
    pub fn function(&self) -> Function<'_> {
        Function::new(self.builder.scope(), &self.function, self.owner, Some((&self.tables, &self.names)))
    }

    /// The parameter with this index, counted from 0.
    #[track_caller]
    pub fn parameter(&self, index: usize) -> Value {
        if index < self.function.params.len() {
            return self.wrap(ir::Value::param(index as u32));
        }
        let misuse =
            if self.is_broken { Misuse::Consequence } else { format!("the function has no parameter {index}").into() };
        self.builder.settle(self.builder.note_call("Body::parameter"), Err(misuse))
    }

    /// The type of `value`; `None` for an instruction without a result, and for what is not this body's.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        self.builder.types.read_result(&self.builder.module, self.function.type_of(self.own(value).ok()?))
    }

    /// The instruction that was made last. This is how to name a `store`, a branch, or a call without a result.
    #[track_caller]
    pub fn last(&mut self) -> Value {
        self.attempt("Body::last", |body| Ok(body.wrap(body.last.ok_or("no instruction has been made yet")?)))
    }

    /// Names a parameter or an instruction. Names need not be distinct.
    #[track_caller]
    pub fn set_name(&mut self, value: Value, name: &str) {
        self.attempt("Body::set_name", |body| {
            check_local_name(name)?;
            let (value, name) = (body.operand(value)?, body.function.add_name(name.as_bytes()));
            match value.kind() {
                ir::ValueKind::Inst(inst) => body.function[inst].name = name,
                ir::ValueKind::Param(index) => body.function.params[index as usize].name = name,
                _ => {}
            }
            Ok(())
        })
    }

    /// A new block, which takes its place when it is first entered.
    #[track_caller]
    pub fn label(&mut self, name: &str) -> Label {
        self.attempt("Body::label", |body| {
            check_local_name(name)?;
            let span = body.builder.span;
            let block = body.edit(|editor| editor.create_block(name.as_bytes(), span));
            body.unplaced.insert(block);
            Ok(Label(body.owner, block))
        })
    }

    /// Makes new instructions go at the end of `block`. The first time, this places it after the blocks so far.
    #[track_caller]
    pub fn enter(&mut self, block: Label) {
        self.attempt("Body::enter", |body| {
            let block = body.block(block)?;
            if body.unplaced.remove(block) {
                body.edit(|editor| editor.place_block(block));
            }
            body.position = Position::End(block);
            Ok(())
        })
    }

    /// Makes new instructions go before `instruction`, and gives them its source line.
    #[track_caller]
    pub fn insert_before(&mut self, instruction: Value) {
        self.attempt("Body::insert_before", |body| {
            let inst = body.inst(instruction)?;
            (body.position, body.location) = (Position::Before(inst), body.function[inst].location);
            Ok(())
        })
    }

    /// The block that new instructions go into.
    pub fn current(&self) -> Label {
        Label(self.owner, self.function.resolve(self.position).0)
    }

    /// Whether the place for new instructions is past a terminator, as it is after a `return` in the source.
    pub fn is_terminated(&self) -> bool {
        let Position::End(block) = self.position else { return false };
        self.function.last(block).is_some_and(|last| self.function[last].op.is_terminator())
    }
}
