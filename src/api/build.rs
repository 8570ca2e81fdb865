//! Builds a module from nothing. Nothing is checked until the end, when the module's text is read back and verified,
//! so that an error can show the line at fault.

use std::collections::BTreeMap;

use super::{BinaryOp, CastOp, Error, FloatPredicate, IntPredicate, Module, Type};
use crate::ir::{self, Constant, Global, GlobalId, GlobalKind};

/// A module under construction.
///
/// A [`Value`] or [`Label`] belongs to the [`Body`] that made it, and a [`FunctionRef`] to its builder. Using one
/// elsewhere may panic.
///
/// ```
/// use irc::{BinaryOp, Builder, IntPredicate, Type};
///
/// let int = Type::int(32);
/// let mut builder = Builder::new("triangle");
/// let triangle = builder.declare("triangle", Some(int), &[int], false);
/// builder.define(triangle, |body| {
///     let (entry, again, done) = (body.current(), body.label("again"), body.label("done"));
///     let (zero, one) = (body.int(int, 0), body.int(int, 1));
///     body.br(again);
///
///     body.enter(again);
///     let (n, sum) = (body.phi(int), body.phi(int));
///     let (rest, total) = (body.binary(BinaryOp::Sub, n, one), body.binary(BinaryOp::Add, sum, n));
///     body.set_incoming(n, &[(body.parameter(0), entry), (rest, again)]);
///     body.set_incoming(sum, &[(zero, entry), (total, again)]);
///     let more = body.icmp(IntPredicate::Sgt, rest, zero);
///     body.cond_br(more, again, done);
///
///     body.enter(done);
///     body.ret(Some(total));
/// });
/// let module = builder.finish()?;
/// assert!(module.to_string().contains("phi i32 [ 0, %entry ]"));
/// # Ok::<(), irc::Error>(())
/// ```
pub struct Builder {
    name: String,
    module: ir::Module,
    /// Ids grow in the order of declaration, which is the module's order.
    bodies: BTreeMap<GlobalId, ir::Function>,
}

/// A function that a [`Builder`] has declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionRef(GlobalId);

/// A parameter, a constant, or the result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(ir::Value);

/// A block of a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(ir::Block);

/// A function's body under construction. Each instruction goes at the end of the current block.
pub struct Body<'m>(ir::Builder<'m>);

impl Builder {
    /// An empty module. `name` is what messages call it.
    pub fn new(name: &str) -> Builder {
        Builder { name: name.to_owned(), module: ir::Module::default(), bodies: BTreeMap::new() }
    }

    fn add(&mut self, name: &str, ty: ir::Type, kind: GlobalKind) -> GlobalId {
        let name = ir::Name::Text(self.module.symbols.intern(name.as_bytes()));
        let id = self.module.add_global(Global::new(name, ty, kind));
        self.module.order.push(id);
        id
    }

    /// Declares `@name`. A `result` of `None` is `void`.
    pub fn declare(&mut self, name: &str, result: Option<Type>, parameters: &[Type], variadic: bool) -> FunctionRef {
        let params: Vec<_> = parameters.iter().map(|ty| ty.0).collect();
        let ty = self.module.types.function(result.map_or(ir::Type::VOID, |ty| ty.0), &params, variadic);
        let signature = ir::Signature { param_attrs: vec![ir::AttrSet::EMPTY; params.len()], ..Default::default() };
        FunctionRef(self.add(name, ty, GlobalKind::Function(Box::new(signature))))
    }

    /// Adds the variable `@name`, private to the module, which starts out holding `bytes`.
    pub fn data(&mut self, name: &str, bytes: &[u8]) {
        let ty = self.module.types.array(ir::Type::I8, bytes.len() as u64);
        let initializer = Some(self.module.constants.intern(ty, Constant::Bytes(bytes.into())));
        let id = self.add(name, ty, GlobalKind::Variable(ir::Variable { initializer, ..Default::default() }));
        let global = self.module.global_mut(id);
        (global.linkage, global.align) = (ir::Linkage::Private, ir::Align::new(16));
    }

    /// Gives `function` the body that `build` makes, starting in the entry block.
    pub fn define(&mut self, function: FunctionRef, build: impl FnOnce(&mut Body)) {
        if let GlobalKind::Function(signature) = &mut self.module.global_mut(function.0).kind {
            signature.defined = true;
        }
        let mut body = Body(ir::Builder::new(&self.module, function.0));
        build(&mut body);
        self.bodies.insert(function.0, body.0.function);
    }

    /// The module, if it verifies.
    pub fn finish(self) -> Result<Module, Error> {
        let bodies: Vec<_> = self.bodies.into_values().collect();
        let module =
            Module { name: self.name, program: crate::program::Program::new(Default::default(), self.module, bodies) };
        module.verify().map(|_| module)
    }
}

impl Body<'_> {
    /// The parameter with this index, counted from 0.
    ///
    /// # Panics
    /// If there is none.
    pub fn parameter(&self, index: usize) -> Value {
        assert!(index < self.0.function.params.len(), "the function has no parameter {index}");
        Value(ir::Value::param(index as u32))
    }

    /// An integer constant, wrapped to the width of `ty`.
    ///
    /// # Panics
    /// If `ty` is not an integer type or a vector of one.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        assert!(ty.0.scalar().is_int(), "{ty} is not an integer type");
        Value(self.0.int(ty.0, value))
    }

    /// A `float` constant.
    pub fn float(&mut self, value: f32) -> Value {
        Value(self.0.number(ir::Type::FLOAT, value.to_bits().into()))
    }

    /// A `double` constant.
    pub fn double(&mut self, value: f64) -> Value {
        Value(self.0.number(ir::Type::DOUBLE, value.to_bits().into()))
    }

    /// The address of the function or variable `@name`, if the module has one.
    pub fn address_of(&mut self, name: &str) -> Option<Value> {
        self.0.module.find_named(name.as_bytes()).map(|id| Value(self.0.global(id)))
    }

    /// A new block, which takes its place when it is entered.
    pub fn label(&mut self, name: &str) -> Label {
        Label(self.0.create_block(name))
    }

    /// Places a block after those entered so far, and makes it current. Each block is entered once.
    pub fn enter(&mut self, block: Label) {
        self.0.enter(block.0);
    }

    /// The current block.
    pub fn current(&self) -> Label {
        Label(self.0.block())
    }

    /// `add`, `fmul` and the like.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        Value(self.0.binary(op, left.0, right.0))
    }

    /// `zext`, `sitofp` and the like.
    pub fn cast(&mut self, op: CastOp, source: Value, to: Type) -> Value {
        Value(self.0.cast(op, source.0, to.0))
    }

    /// `icmp`
    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(self.0.icmp(predicate, left.0, right.0))
    }

    /// `fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        Value(self.0.fcmp(predicate, left.0, right.0))
    }

    /// `select`
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        Value(self.0.select(condition.0, if_true.0, if_false.0))
    }

    /// A `phi` at the head of the current block. [`Body::set_incoming`] gives it its values.
    pub fn phi(&mut self, ty: Type) -> Value {
        Value(self.0.phi(self.0.block(), ty.0).into())
    }

    /// Gives `phi` a value for each edge into its block.
    ///
    /// # Panics
    /// If `phi` did not come from [`Body::phi`].
    pub fn set_incoming(&mut self, phi: Value, incoming: &[(Value, Label)]) {
        let phi = phi.0.as_inst().filter(|&inst| self.0.function[inst].op == ir::Op::Phi).expect("the value is a phi");
        self.0.set_incoming(phi, incoming.iter().map(|(value, block)| (value.0, block.0)));
    }

    /// Stack space for `count` values of type `element`.
    pub fn alloca(&mut self, element: Type, count: u64) -> Value {
        Value(self.0.alloca(if count == 1 { element.0 } else { self.0.module.types.array(element.0, count) }))
    }

    /// The address of item `index` in the array of `element` at `pointer`.
    pub fn element_pointer(&mut self, element: Type, pointer: Value, index: Value) -> Value {
        Value(self.0.element_pointer(element.0, pointer.0, &[index.0]))
    }

    /// `load`, from an address that is aligned for `ty`.
    pub fn load(&mut self, ty: Type, pointer: Value) -> Value {
        Value(self.0.load(ty.0, pointer.0, None))
    }

    /// `store`, to an address that is aligned for the value's type.
    pub fn store(&mut self, value: Value, pointer: Value) {
        self.0.store(value.0, pointer.0, None);
    }

    /// `call`. There is no result if the callee returns `void`.
    pub fn call(&mut self, callee: FunctionRef, arguments: &[Value]) -> Option<Value> {
        let result = self.0.call(callee.0, &arguments.iter().map(|value| value.0).collect::<Vec<_>>());
        (self.0.type_of(result) != ir::Type::VOID).then_some(Value(result))
    }

    /// `br label`
    pub fn br(&mut self, target: Label) {
        self.0.br(target.0);
    }

    /// `br i1`
    pub fn cond_br(&mut self, condition: Value, if_true: Label, if_false: Label) {
        self.0.cond_br(condition.0, if_true.0, if_false.0);
    }

    /// `ret`
    pub fn ret(&mut self, value: Option<Value>) {
        self.0.ret(value.map(|value| value.0));
    }
}
