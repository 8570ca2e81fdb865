//! A compiler for a small language with structs, arrays and closures, built on the `irc` library.
//!
//! `cargo run --example tiny -- docs/examples/closures.tiny x86_64-linux-gnu` prints assembly, and with `--ir` in place
//! of the triple it prints the IR. Every value is a 64-bit word: a number, or the address of something on the heap.

use std::collections::HashMap;
use std::error::Error;

use irc::{
    BinaryOp, Body, Builder, CastOp, CompileOptions, FunctionRef, IntPredicate, Linkage, Module, Target, Type, Value,
};

const WORD: Type = Type::I64;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A word or a list, with the line and column where it starts.
struct Form {
    shape: Shape,
    place: (u32, u32),
}

enum Shape {
    Word(String),
    List(Vec<Form>),
}

impl Form {
    fn fail<T>(&self, message: &str) -> Result<T> {
        Err(format!("{}:{}: {message}", self.place.0, self.place.1).into())
    }

    fn word(&self) -> Result<&str> {
        if let Shape::Word(word) = &self.shape { Ok(word) } else { self.fail("expected a name") }
    }

    fn list(&self) -> Result<&[Form]> {
        if let Shape::List(items) = &self.shape { Ok(items) } else { self.fail("expected a list") }
    }

    fn mentions(&self, name: &str) -> bool {
        match &self.shape {
            Shape::Word(word) => word == name,
            Shape::List(items) => items.iter().any(|item| item.mentions(name)),
        }
    }
}

fn parse(text: &str) -> Result<Vec<Form>> {
    let mut open: Vec<(Vec<Form>, (u32, u32))> = vec![(Vec::new(), (1, 1))];
    for (line, code) in (1..).zip(text.lines()) {
        let code = code.split(';').next().unwrap_or_default();
        let mut rest = code.trim_start();
        while !rest.is_empty() {
            let length =
                rest.find(|letter: char| letter.is_whitespace() || "()".contains(letter)).unwrap_or(rest.len());
            let (token, place) = (&rest[..length.max(1)], (line, (code.len() - rest.len()) as u32 + 1));
            let form = match token {
                "(" => {
                    open.push((Vec::new(), place));
                    None
                }
                ")" => open.pop().map(|(items, place)| Form { shape: Shape::List(items), place }),
                _ => Some(Form { shape: Shape::Word(token.into()), place }),
            };
            open.last_mut().ok_or(format!("{line}: a `)` closes nothing"))?.0.extend(form);
            rest = rest[token.len()..].trim_start();
        }
    }
    open.pop().filter(|_| open.is_empty()).map(|(forms, _)| forms).ok_or("a `(` is never closed".into())
}

/// What all functions share.
struct Compiler<'a> {
    path: &'a str,
    target: &'a Target,
    structs: HashMap<&'a str, (Type, Vec<&'a str>)>,
    functions: HashMap<&'a str, FunctionRef>,
    closures: usize,
}

/// The variables in scope, the innermost last, each with its stack slot.
type Scope<'a> = Vec<(&'a str, Value)>;

/// A closure is its code, then what it captured. The code takes the closure as its first argument.
fn closure_type(captured: usize) -> Type {
    Type::structure(&[Type::PTR, Type::array(WORD, captured as u64)])
}

fn code_parameters(count: usize) -> Vec<Type> {
    [vec![Type::PTR], vec![WORD; count]].concat()
}

fn bind<'a>(body: &mut Body, scope: &mut Scope<'a>, name: &'a str, value: Value) {
    let slot = body.local(WORD);
    body.set_name(slot, name);
    body.store(value, slot);
    scope.push((name, slot));
}

fn lookup(scope: &Scope, name: &Form) -> Result<Value> {
    let word = name.word()?;
    scope.iter().rfind(|(other, _)| *other == word).map_or_else(|| name.fail("no such variable"), |&(_, slot)| Ok(slot))
}

impl<'a> Compiler<'a> {
    fn module(&mut self, forms: &'a [Form]) -> Result<Module> {
        let (mut builder, mut definitions) = (Builder::for_target(self.path, self.target), Vec::new());
        for form in forms {
            match form.list()? {
                [keyword, name, fields @ ..] if keyword.word()? == "struct" => {
                    let ty = Type::named(name.word()?, &vec![WORD; fields.len()]);
                    self.structs.insert(name.word()?, (ty, fields.iter().map(Form::word).collect::<Result<_>>()?));
                }
                [keyword, header, code @ ..] if keyword.word()? == "def" => {
                    let [name, parameters @ ..] = header.list()? else { return header.fail("expected a name") };
                    let symbol = format!("tiny.{}", name.word()?);
                    let function = builder.declare(&symbol, Some(WORD), &vec![WORD; parameters.len()], false);
                    builder.set(function, Linkage::Internal);
                    self.functions.insert(name.word()?, function);
                    definitions.push((function, form, parameters, code));
                }
                _ => return form.fail("expected `struct` or `def`"),
            }
        }
        for (function, form, parameters, code) in definitions {
            builder.define(function, |body| {
                body.set_line(self.path, form.place.0, form.place.1);
                self.function_body(body, Vec::new(), 0, parameters, code)
            })?;
        }
        let start = *self.functions.get("main").ok_or("there is no `main`")?;
        let main = builder.declare("main", Some(Type::I32), &[], false);
        builder.define(main, |body| {
            let status = body.call(start, &[]).map(|word| body.cast(CastOp::Trunc, word, Type::I32));
            body.ret(status);
        });
        Ok(builder.finish()?)
    }

    /// `first` is the index of the first of `parameters`.
    fn function_body(
        &mut self,
        body: &mut Body,
        mut scope: Scope<'a>,
        first: usize,
        parameters: &'a [Form],
        code: &'a [Form],
    ) -> Result<()> {
        for (index, name) in parameters.iter().enumerate() {
            let value = body.parameter(first + index);
            bind(body, &mut scope, name.word()?, value);
        }
        let result = self.sequence(body, &mut scope, code)?;
        body.ret(Some(result));
        Ok(())
    }

    fn all(&mut self, body: &mut Body, scope: &mut Scope<'a>, forms: &'a [Form]) -> Result<Vec<Value>> {
        forms.iter().map(|form| self.expression(body, scope, form)).collect()
    }

    fn sequence(&mut self, body: &mut Body, scope: &mut Scope<'a>, forms: &'a [Form]) -> Result<Value> {
        Ok(self.all(body, scope, forms)?.pop().unwrap_or_else(|| body.int(WORD, 0)))
    }

    /// Zeroed memory for `count` values of type `ty`. How wide `size_t` is, and how large `ty`, depend on the target.
    fn allocate(&self, body: &mut Body, ty: Type, mut count: Value) -> Result<Value> {
        let size_t = self.target.word();
        let calloc = body.builder().declare("calloc", Some(Type::PTR), &[size_t, size_t], false);
        let size = body.int(size_t, self.target.size_of(ty)?.into());
        if size_t != WORD {
            count = body.cast(CastOp::Trunc, count, size_t);
        }
        Ok(body.call(calloc, &[count, size]).expect("calloc has a result"))
    }

    fn allocate_one(&self, body: &mut Body, ty: Type) -> Result<Value> {
        let one = body.int(WORD, 1);
        self.allocate(body, ty, one)
    }

    fn pointer(&mut self, body: &mut Body, scope: &mut Scope<'a>, form: &'a Form) -> Result<Value> {
        let word = self.expression(body, scope, form)?;
        Ok(body.cast(CastOp::IntToPtr, word, Type::PTR))
    }

    fn field(&mut self, body: &mut Body, scope: &mut Scope<'a>, [name, field, object]: [&'a Form; 3]) -> Result<Value> {
        let (pointer, wanted) = (self.pointer(body, scope, object)?, field.word()?);
        let Some((ty, fields)) = self.structs.get(name.word()?) else { return name.fail("no such struct") };
        let Some(index) = fields.iter().position(|other| *other == wanted) else { return field.fail("no such field") };
        Ok(body.field_pointer(*ty, pointer, index as u32))
    }

    fn item(&mut self, body: &mut Body, scope: &mut Scope<'a>, array: &'a Form, index: &'a Form) -> Result<Value> {
        let (pointer, index) = (self.pointer(body, scope, array)?, self.expression(body, scope, index)?);
        Ok(body.element_pointer(WORD, pointer, index))
    }

    fn assign(&mut self, body: &mut Body, scope: &mut Scope<'a>, address: Value, value: &'a Form) -> Result<Value> {
        self.expression(body, scope, value).inspect(|&value| body.store(value, address))
    }

    fn condition(&mut self, body: &mut Body, scope: &mut Scope<'a>, form: &'a Form) -> Result<Value> {
        let (value, zero) = (self.expression(body, scope, form)?, body.int(WORD, 0));
        Ok(body.icmp(IntPredicate::Ne, value, zero))
    }

    fn expression(&mut self, body: &mut Body, scope: &mut Scope<'a>, form: &'a Form) -> Result<Value> {
        let (head, rest) = match &form.shape {
            Shape::Word(word) => match word.parse() {
                Ok(number) => return Ok(body.int(WORD, number)),
                Err(_) => return Ok(body.load(WORD, lookup(scope, form)?)),
            },
            Shape::List(items) => items.split_first().map_or_else(|| form.fail("nothing to call"), Ok)?,
        };
        body.set_line(self.path, form.place.0, form.place.1);
        Ok(match (head.word().unwrap_or_default(), rest) {
            (sign @ ("+" | "-" | "*" | "<" | "="), [left, right]) => {
                let (left, right) = (self.expression(body, scope, left)?, self.expression(body, scope, right)?);
                arithmetic(body, sign, left, right)
            }
            ("let", [name, value, code @ ..]) => {
                let value = self.expression(body, scope, value)?;
                bind(body, scope, name.word()?, value);
                self.sequence(body, scope, code).inspect(|_| _ = scope.pop())?
            }
            ("set", [name, value]) => self.assign(body, scope, lookup(scope, name)?, value)?,
            ("if", [test, yes, no]) => self.choice(body, scope, test, [yes, no])?,
            ("while", [test, code @ ..]) => self.repetition(body, scope, test, code)?,
            ("new", [name, fields @ ..]) => self.structure(body, scope, name, fields)?,
            ("get", [name, field, object]) => {
                self.field(body, scope, [name, field, object]).map(|field| body.load(WORD, field))?
            }
            ("store", [name, field, object, value]) => {
                let field = self.field(body, scope, [name, field, object])?;
                self.assign(body, scope, field, value)?
            }
            ("array", [count]) => {
                let count = self.expression(body, scope, count)?;
                self.allocate(body, WORD, count).map(|array| body.cast(CastOp::PtrToInt, array, WORD))?
            }
            ("at", [array, index]) => self.item(body, scope, array, index).map(|item| body.load(WORD, item))?,
            ("put", [array, index, value]) => {
                let item = self.item(body, scope, array, index)?;
                self.assign(body, scope, item, value)?
            }
            ("print", [value]) => {
                let printf = body.builder().declare("printf", Some(Type::I32), &[Type::PTR], true);
                let (format, value) = (body.string("%lld\n"), self.expression(body, scope, value)?);
                body.call(printf, &[format, value]);
                value
            }
            ("fn", [parameters, code @ ..]) => self.closure(body, scope, form, parameters.list()?, code)?,
            _ => self.call(body, scope, head, rest)?,
        })
    }

    fn choice(&mut self, body: &mut Body, scope: &mut Scope<'a>, test: &'a Form, arms: [&'a Form; 2]) -> Result<Value> {
        let (test, labels, join) =
            (self.condition(body, scope, test)?, [body.label("then"), body.label("else")], body.label("join"));
        body.cond_br(test, labels[0], labels[1]);
        let mut incoming = Vec::new();
        for (label, arm) in labels.into_iter().zip(arms) {
            body.enter(label);
            // The arm may have ended in another block than it began in.
            incoming.push((self.expression(body, scope, arm)?, body.current()));
            body.br(join);
        }
        body.enter(join);
        let result = body.phi(WORD);
        body.set_incoming(result, &incoming);
        Ok(result)
    }

    fn repetition(
        &mut self,
        body: &mut Body,
        scope: &mut Scope<'a>,
        test: &'a Form,
        code: &'a [Form],
    ) -> Result<Value> {
        let (top, again, done) = (body.label("while"), body.label("do"), body.label("done"));
        body.br(top);
        body.enter(top);
        let test = self.condition(body, scope, test)?;
        body.cond_br(test, again, done);
        body.enter(again);
        self.sequence(body, scope, code)?;
        body.br(top);
        body.enter(done);
        Ok(body.int(WORD, 0))
    }

    fn structure(&mut self, body: &mut Body, scope: &mut Scope<'a>, name: &Form, fields: &'a [Form]) -> Result<Value> {
        let Some(&(ty, _)) = self.structs.get(name.word()?) else { return name.fail("no such struct") };
        let (values, object) = (self.all(body, scope, fields)?, self.allocate_one(body, ty)?);
        for (index, value) in (0..).zip(values) {
            let field = body.field_pointer(ty, object, index);
            body.store(value, field);
        }
        Ok(body.cast(CastOp::PtrToInt, object, WORD))
    }

    /// Captures by value. The closure's code is defined while the body around it is still open.
    fn closure(
        &mut self,
        body: &mut Body,
        scope: &Scope<'a>,
        form: &Form,
        parameters: &'a [Form],
        code: &'a [Form],
    ) -> Result<Value> {
        let captured: Scope = scope.iter().copied().filter(|(name, _)| form.mentions(name)).collect();
        let ty = closure_type(captured.len());
        let place_of = |body: &mut Body, closure: Value, index: usize| {
            let (words, index) = (body.field_pointer(ty, closure, 1), body.int(Type::I32, index as i128));
            body.element_pointer(WORD, words, index)
        };
        self.closures += 1;
        let name = format!("closure.{}", self.closures);
        let function = body.builder().declare(&name, Some(WORD), &code_parameters(parameters.len()), false);
        body.builder().set(function, Linkage::Internal);
        body.builder().define(function, |inner| {
            inner.set_line(self.path, form.place.0, form.place.1);
            let own = captured
                .iter()
                .enumerate()
                .map(|(index, &(name, _))| (name, place_of(inner, inner.parameter(0), index)));
            let own = own.collect();
            self.function_body(inner, own, 1, parameters, code)
        })?;

        let (closure, address) = (self.allocate_one(body, ty)?, body.address(function));
        body.store(address, closure);
        for (index, &(_, slot)) in captured.iter().enumerate() {
            let (value, place) = (body.load(WORD, slot), place_of(body, closure, index));
            body.store(value, place);
        }
        Ok(body.cast(CastOp::PtrToInt, closure, WORD))
    }

    fn call(
        &mut self,
        body: &mut Body,
        scope: &mut Scope<'a>,
        callee: &'a Form,
        arguments: &'a [Form],
    ) -> Result<Value> {
        let function = callee
            .word()
            .ok()
            .filter(|_| lookup(scope, callee).is_err())
            .and_then(|name| self.functions.get(name).copied());
        let values = self.all(body, scope, arguments)?;
        let result = if let Some(function) = function {
            body.call(function, &values)
        } else {
            let closure = self.pointer(body, scope, callee)?;
            let (code, ty) =
                (body.load(Type::PTR, closure), Type::function(Some(WORD), &code_parameters(values.len()), false));
            body.call_pointer(ty, code, &[vec![closure], values].concat())
        };
        Ok(result.expect("every function returns a word"))
    }
}

fn arithmetic(body: &mut Body, sign: &str, left: Value, right: Value) -> Value {
    match sign {
        "+" => body.binary(BinaryOp::Add, left, right),
        "-" => body.binary(BinaryOp::Sub, left, right),
        "*" => body.binary(BinaryOp::Mul, left, right),
        _ => {
            let holds = body.icmp(if sign == "<" { IntPredicate::Slt } else { IntPredicate::Eq }, left, right);
            body.cast(CastOp::ZExt, holds, WORD)
        }
    }
}

/// The optimised module for the program `text`, which is in the file `path`.
pub fn compile(path: &str, text: &str, target: &Target) -> Result<Module> {
    let forms = parse(text)?;
    let mut compiler = Compiler { path, target, structs: HashMap::new(), functions: HashMap::new(), closures: 0 };
    let mut module = compiler.module(&forms)?;
    module.run_passes("default<O2>")?;
    Ok(module)
}

pub fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [path, triple] = &words[..] else { return Err("usage: tiny FILE TRIPLE|--ir".into()) };
    let target = Target::new(if triple == "--ir" { "x86_64-linux-gnu" } else { triple })?;
    let module = compile(path, &std::fs::read_to_string(path)?, &target)?;
    print!("{}", if triple == "--ir" { module.to_string() } else { module.compile(&CompileOptions::default())? });
    Ok(())
}
