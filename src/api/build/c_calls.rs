//! Declares, calls and defines functions that take and return structs as C does.

use super::c_abi::{Classifier, Passing};
use super::{Attempt, Body, Builder, require};
use crate::api::handles::Broken;
use crate::api::*;
use crate::ir::{self, Op};

/// The type of a C function's parameter or result. An integer is signed unless it is an `i1`, which is `_Bool`, or
/// comes from [`CType::unsigned`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CType {
    ty: Type,
    is_signed: bool,
}

impl From<Type> for CType {
    fn from(ty: Type) -> CType {
        CType { ty, is_signed: ty != Type::BOOL }
    }
}

impl CType {
    /// An unsigned integer. That matters for those narrower than `int`, which C passes widened.
    pub fn unsigned(ty: Type) -> CType {
        CType { ty, is_signed: false }
    }
}

/// A function that [`Builder::declare_c`] has declared.
#[derive(Clone, Debug)]
pub struct CFunction {
    function: FunctionRef,
    result: Option<Passed>,
    parameters: Vec<Passed>,
    /// What is left for the variadic arguments, if it takes any.
    rest: Option<Classifier>,
}

impl CFunction {
    /// The function in IR, whose parameters are those that the ABI makes of C's.
    pub fn function_ref(&self) -> FunctionRef {
        self.function
    }
}

impl Broken for CFunction {
    fn broken() -> CFunction {
        CFunction { function: FunctionRef::broken(), result: None, parameters: Vec::new(), rest: None }
    }
}

/// One value, and how it travels.
#[derive(Clone, Debug)]
struct Passed {
    c: CType,
    ty: ir::Type,
    how: Passing,
}

impl Passed {
    /// The parameters that it becomes.
    fn types(&self) -> Vec<ir::Type> {
        match &self.how {
            Passing::Direct => vec![self.ty],
            Passing::Pieces(pieces) => pieces.clone(),
            Passing::Memory(_) => vec![ir::Type::PTR],
        }
    }

    /// The attributes of its first parameter. `in_memory` is `byval` or `sret`.
    fn attributes(&self, in_memory: AttrKind) -> Vec<Attribute> {
        match self.how {
            Passing::Memory(align) => {
                vec![
                    Attribute::Type(in_memory, self.c.ty),
                    Attribute::Argument(AttrKind::Align, align.bytes().to_string()),
                ]
            }
            _ if self.is_narrow() => vec![if self.c.is_signed { AttrKind::SignExt } else { AttrKind::ZeroExt }.into()],
            _ => Vec::new(),
        }
    }

    fn is_narrow(&self) -> bool {
        self.ty.int_bits().is_some_and(|bits| bits < 32)
    }

    fn is_in_memory(&self) -> bool {
        matches!(self.how, Passing::Memory(_))
    }

    /// The one value that holds all its pieces.
    fn whole(&self, types: &ir::Types) -> ir::Type {
        match &self.types()[..] {
            [only] => *only,
            several => types.structure(several),
        }
    }
}

/// Where each attribute of a call or a declaration goes.
fn attributes(result: Option<&Passed>, arguments: &[Passed]) -> Vec<(Place, Attribute)> {
    let hidden = result.is_some_and(Passed::is_in_memory);
    let place = if hidden { Place::Parameter(0) } else { Place::Result };
    let mut all: Vec<_> =
        result.into_iter().flat_map(|result| result.attributes(AttrKind::SRet)).map(|each| (place, each)).collect();
    let mut index = usize::from(hidden);
    for argument in arguments {
        all.extend(argument.attributes(AttrKind::ByVal).into_iter().map(|each| (Place::Parameter(index), each)));
        index += argument.types().len();
    }
    all
}

/// Whether a function with `count` parameters passes by reference, and widens, just what `wanted` says.
fn passes_alike(function: Option<Global>, count: usize, wanted: &[(Place, Attribute)]) -> bool {
    let kind = |attribute: &Attribute| match *attribute {
        Attribute::Keyword(kind @ (AttrKind::SignExt | AttrKind::ZeroExt)) => Some(kind),
        Attribute::Type(kind @ (AttrKind::ByVal | AttrKind::SRet), _) => Some(kind),
        _ => None,
    };
    (0..count).map(Place::Parameter).chain([Place::Result]).all(|place| {
        let own = function.and_then(|function| function.attributes(place).iter().find_map(kind));
        own == wanted.iter().filter(|(other, _)| *other == place).find_map(|(_, attribute)| kind(attribute))
    })
}

impl Builder {
    /// Declares the C function `@name`, which may take and return structs by value. [`Body::call_c`] calls it, and
    /// [`Builder::define_c`] defines it for C to call. The module must [name its target](Builder::for_target).
    ///
    /// ```
    /// use irc::{Builder, Target, Type};
    ///
    /// let mut builder = Builder::for_target("divide", &Target::new("x86_64-linux-gnu")?);
    /// let pair = Type::named("div_t", &[Type::I32, Type::I32]);
    /// let div = builder.declare_c("div", Some(pair.into()), &[Type::I32.into(), Type::I32.into()], false);
    /// let main = builder.declare("main", Some(Type::I32), &[], false);
    /// builder.define(main, |body| {
    ///     let arguments = [body.int(Type::I32, 17), body.int(Type::I32, 5)];
    ///     let both = body.call_c(&div, &arguments).unwrap();
    ///     let remainder = body.extract_value(both, 1);
    ///     body.ret(Some(remainder));
    /// });
    /// assert!(builder.finish()?.to_string().contains("declare i64 @div(i32, i32)"));
    /// # Ok::<(), irc::Error>(())
    /// ```
    #[track_caller]
    pub fn declare_c(&mut self, name: &str, result: Option<CType>, parameters: &[CType], variadic: bool) -> CFunction {
        self.attempt("Builder::declare_c", |builder| {
            let target = builder.target().ok_or("C's ABI depends on the target; start from `Builder::for_target`")?;
            let mut classifier = Classifier::new(target.arch);
            let mut classify = |c: CType, is_result: bool| -> Attempt<Passed> {
                let ty = builder.types.write_sized(&mut builder.module, c.ty)?;
                let how = if is_result {
                    classifier.result(&builder.module, ty)
                } else {
                    classifier.argument(&builder.module, ty)
                };
                Ok(Passed { c, ty, how: how? })
            };
            let result = result.map(|result| classify(result, true)).transpose()?;
            let parameters: Vec<Passed> =
                parameters.iter().map(|&each| classify(each, false)).collect::<Attempt<_>>()?;
            let (hidden, returned): (Vec<_>, Vec<_>) = result.iter().partition(|result| result.is_in_memory());
            let params: Vec<ir::Type> = hidden.into_iter().chain(&parameters).flat_map(Passed::types).collect();
            let types = &builder.module.types;
            let ty = types.function(
                returned.first().map_or(ir::Type::VOID, |result| result.whole(types)),
                &params,
                variadic,
            );
            let (is_known, function) = (builder.find(name).is_some(), builder.declare_typed(name, ty)?);
            let wanted = attributes(result.as_ref(), &parameters);
            if is_known && !passes_alike(builder.global(function), params.len(), &wanted) {
                return Err(format!("the module already has `@{name}`, with other types in C").into());
            }
            for (place, attribute) in wanted.into_iter().filter(|_| !is_known) {
                builder.add_function_attribute(function.0.1, place, &attribute)?;
            }
            Ok(CFunction { function, result, parameters, rest: variadic.then_some(classifier) })
        })
    }

    /// Like [`Builder::define`], for a function that C calls. `build` gets the parameters as C has them, with each struct
    /// as one value, and returns with [`Body::ret_c`].
    #[track_caller]
    pub fn define_c<R>(&mut self, function: &CFunction, build: impl FnOnce(&mut Body, &[Value]) -> R) -> R {
        self.define(function.function, |body| {
            let span = body.builder.span;
            let mut own = (usize::from(function.result.as_ref().is_some_and(Passed::is_in_memory))..)
                .map(|index| body.parameter(index));
            let pieces: Vec<Vec<Value>> =
                function.parameters.iter().map(|passed| own.by_ref().take(passed.types().len()).collect()).collect();
            let join = |(passed, pieces): (&Passed, Vec<Value>)| {
                let joined = body.join(passed, &pieces);
                body.builder.settle(span, joined)
            };
            let parameters: Vec<Value> = function.parameters.iter().zip(pieces).map(join).collect();
            build(body, &parameters)
        })
    }
}

impl Body<'_> {
    /// A slot that holds a struct, and any whole pieces of it.
    fn slot_for(&mut self, passed: &Passed) -> Attempt<Value> {
        let types = &self.builder.module.types;
        let (ty, align) = match passed.how {
            Passing::Memory(align) => (passed.ty, align),
            _ => (passed.whole(types), types.align(passed.whole(types))),
        };
        self.entry_slot(ty, Some(align.max(types.align(passed.ty))))
    }

    fn require_type(&self, passed: &Passed, value: Value) -> Attempt<()> {
        let given = self.builder.types.read(&self.builder.module, self.function.type_of(self.operand(value)?));
        require(given == passed.c.ty, &format!("the function has `{}` where it is given `{given}`", passed.c.ty))
    }

    /// Writes a struct to `destination`, given as a value or by its address.
    fn put(&mut self, passed: &Passed, source: Value, destination: Value) -> Attempt<()> {
        if self.function.type_of(self.operand(source)?) != ir::Type::PTR {
            return self.require_type(passed, source).and_then(|()| self.own_store(source, destination));
        }
        let types = &self.builder.module.types;
        let word = ir::Type::int(types.layout().pointer_bits(0));
        let (size, align) = (types.alloc_size(passed.ty), types.align(passed.ty).bytes());
        let ty = types.function(ir::Type::VOID, &[ir::Type::PTR, ir::Type::PTR, word, ir::Type::I1], false);
        let memcpy = self.builder.declare_typed(&format!("llvm.memcpy.p0.p0{}", ir::type_suffix(word)), ty)?;
        let [size, volatile] =
            [self.function.constants.int(word, size.into()), self.function.constants.zero(ir::Type::I1)];
        let copy = self.call_function(memcpy, &[destination, source, self.wrap(size), self.wrap(volatile)], &[])?;
        let aligned = Attribute::Argument(AttrKind::Align, align.to_string());
        (0..2).try_for_each(|index| self.add_site_attribute(copy, Place::Parameter(index), &aligned))
    }

    /// `value` as it travels, as one value: a scalar, a pair of them, or a pointer.
    fn pack(&mut self, passed: &Passed, value: Value) -> Attempt<Value> {
        if passed.how == Passing::Direct {
            return self.require_type(passed, value).map(|()| value);
        }
        let slot = self.slot_for(passed)?;
        self.put(passed, value, slot)?;
        if passed.is_in_memory() { Ok(slot) } else { self.own_load(passed.whole(&self.builder.module.types), slot) }
    }

    /// The reverse of [`Body::pack`].
    fn unpack(&mut self, passed: &Passed, packed: Value) -> Attempt<Value> {
        match passed.how {
            Passing::Direct => Ok(packed),
            Passing::Memory(_) => self.own_load(passed.ty, packed),
            Passing::Pieces(_) => {
                let slot = self.slot_for(passed)?;
                self.own_store(packed, slot).and_then(|()| self.own_load(passed.ty, slot))
            }
        }
    }

    /// The arguments that `value` becomes.
    fn split(&mut self, passed: &Passed, value: Value) -> Attempt<Vec<Value>> {
        let (packed, count) = (self.pack(passed, value)?, passed.types().len() as u32);
        let mut piece = |index| {
            let operands = [packed.1, self.index(index)];
            self.emit(Op::ExtractValue, ir::Type::VOID, &operands)
        };
        if count == 1 { Ok(vec![packed]) } else { (0..count).map(&mut piece).collect() }
    }

    /// The reverse of [`Body::split`].
    fn join(&mut self, passed: &Passed, pieces: &[Value]) -> Attempt<Value> {
        let pieces = self.operands(pieces)?;
        let mut packed = pieces[0];
        if pieces.len() > 1 {
            packed =
                self.function.constants.intern(passed.whole(&self.builder.module.types), ir::Constant::Poison).into();
            for (index, &piece) in (0..).zip(&pieces) {
                let operands = [packed, piece, self.index(index)];
                packed = self.emit(Op::InsertValue, ir::Type::VOID, &operands)?.1;
            }
        }
        self.unpack(passed, self.wrap(packed))
    }

    /// How a variadic argument travels. C promotes it first, and only the caller knows the sign of an integer.
    fn variadic(&self, classifier: &mut Classifier, value: Value) -> Attempt<Passed> {
        let (module, ty) = (&self.builder.module, self.function.type_of(self.operand(value)?));
        let passed =
            Passed { c: self.builder.types.read(module, ty).into(), ty, how: classifier.argument(module, ty)? };
        let rule = "a variadic argument must be widened to `i32` or `double` first, as C does";
        require(!passed.is_narrow() && ty != ir::Type::FLOAT, rule).map(|()| passed)
    }

    fn call_as_c(
        &mut self,
        function: &CFunction,
        pointer: Option<Value>,
        arguments: &[Value],
        destination: Option<Value>,
    ) -> Attempt<Option<Value>> {
        let id = self.builder.own(function.function.0)?;
        let (fixed, mut all) = (function.parameters.len(), function.parameters.clone());
        let fits = arguments.len() == fixed || arguments.len() > fixed && function.rest.is_some();
        require(fits, &format!("the function takes {fixed} arguments, but is given {}", arguments.len()))?;
        if let Some(mut classifier) = function.rest.clone() {
            for &value in &arguments[fixed..] {
                all.push(self.variadic(&mut classifier, value)?);
            }
        }
        let hidden = function
            .result
            .as_ref()
            .filter(|result| result.is_in_memory())
            .map(|result| self.slot_for(result))
            .transpose()?;
        let mut values: Vec<Value> = hidden.into_iter().collect();
        for (passed, &value) in all.iter().zip(arguments) {
            values.extend(self.split(passed, value)?);
        }
        let callee = match pointer {
            Some(pointer) => self.operand(pointer)?,
            None => self.own_address(id),
        };
        let call = self.own_call(self.builder.module.global(id).value_type, callee, &values, &[])?;
        for (place, attribute) in attributes(function.result.as_ref(), &all) {
            self.add_site_attribute(call, place, &attribute)?;
        }
        let result = match (&function.result, destination) {
            (None, None) => None,
            (Some(result), None) => Some(self.unpack(result, hidden.unwrap_or(call))?),
            (Some(result), Some(destination)) if result.how != Passing::Direct => {
                require(
                    self.function.type_of(self.operand(destination)?) == ir::Type::PTR,
                    "the destination is a pointer",
                )?;
                let source = hidden.map_or_else(|| self.unpack(result, call), Ok)?;
                self.put(result, source, destination).map(|()| None)?
            }
            (_, Some(_)) => return Err("the function returns no struct".into()),
        };
        self.last = call.1.as_inst();
        Ok(result)
    }

    /// Calls a C function. A struct argument is one value, as [`Body::load`] gives it, and so is a struct result.
    ///
    /// For a parameter that is a struct, its address may be given instead, which copies a large one much faster.
    #[track_caller]
    pub fn call_c(&mut self, function: &CFunction, arguments: &[Value]) -> Option<Value> {
        self.attempt("Body::call_c", |body| body.call_as_c(function, None, arguments, None))
    }

    /// Like [`Body::call_c`], but the struct that is returned is written to `destination`.
    #[track_caller]
    pub fn call_c_into(&mut self, function: &CFunction, arguments: &[Value], destination: Value) {
        self.attempt("Body::call_c_into", |body| body.call_as_c(function, None, arguments, Some(destination)).map(drop))
    }

    /// Like [`Body::call_c`], for the function at `pointer`, which has the type of `model`.
    #[track_caller]
    pub fn call_c_pointer(&mut self, model: &CFunction, pointer: Value, arguments: &[Value]) -> Option<Value> {
        self.attempt("Body::call_c_pointer", |body| body.call_as_c(model, Some(pointer), arguments, None))
    }

    /// Returns from `function`, whose body [`Builder::define_c`] has opened. A struct is given as in [`Body::call_c`].
    #[track_caller]
    pub fn ret_c(&mut self, function: &CFunction, value: Option<Value>) {
        self.attempt("Body::ret_c", |body| {
            require(
                body.builder.own(function.function.0)? == body.function.id,
                "this is the body of another function",
            )?;
            require(
                value.is_some() == function.result.is_some(),
                "a value is returned exactly if the function has a result",
            )?;
            let returned = match function.result.as_ref().zip(value) {
                Some((result, value)) if result.is_in_memory() => {
                    body.put(result, value, body.parameter(0)).map(|()| None)?
                }
                Some((result, value)) => Some(body.pack(result, value)?),
                None => None,
            };
            body.emit_on(Op::Ret, returned.as_slice()).map(drop)
        })
    }
}
