//! The actions of the grammar: they resolve names, give constants their types, and build the IR.
//!
//! One [`Reader`] reads either a module's skeleton or one body. An action that finds a mistake records it and carries
//! on with a stand-in; later mistakes of the same statement are not reported, since the stand-in may have caused them.

mod arguments;
mod attributes;
mod calls;
mod characters;
mod constants;
mod expressions;
mod fields;
mod floats;
mod functions;
mod globals;
mod hints;
mod instructions;
mod lines;
mod locals;
mod metadata;
mod node_lines;
mod node_shapes;
mod nodes;
mod numbers;
mod order;
mod qualifiers;
mod record_shapes;
mod records;
mod repeats;
mod salvage;
mod skeleton;
mod strings;
mod syntax;
mod types;
mod upgrade;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Deref;

use lalrpop_util::ParseError;

use super::lexer;
use super::parser::TextParser;
use super::phrase::{Atom, Typed};
use super::stream::{Tokens, token_at};
use super::token::{Ident, Qualifier, Token};
use super::{limits, type_text};
use crate::diagnostic::{Diagnostic, Fix, Span, Warning};
use crate::ir::*;

pub use arguments::read_attribute;
pub(super) use constants::Raw;
pub use salvage::Salvage;

/// A module without its function bodies, and where those are.
pub struct Skeleton {
    pub module: Module,
    /// In text order.
    pub bodies: Vec<Body>,
    /// How much of the text is still needed. The rest is numbered metadata, which no later message points into.
    pub needed_bytes: usize,
    pub warnings: Vec<Diagnostic>,
}

/// A function body that is yet to be read.
#[derive(Clone, Debug)]
pub struct Body {
    pub id: GlobalId,
    /// From just after the opening brace to just after the closing one.
    pub span: Span,
    /// Each parameter's name and its offset, if it has one.
    parameters: Vec<Option<(Ident, u32)>>,
}

/// Reads everything but the function bodies, as `release` would if there is one.
pub fn read_skeleton(source: &[u8], release: Option<Release>) -> Result<Skeleton, Vec<Diagnostic>> {
    read_skeleton_on(1, source, release)
}

/// Like [`read_skeleton`], with up to so many `threads` for the numbered metadata; 0 means one per core.
pub fn read_skeleton_on(threads: usize, source: &[u8], release: Option<Release>) -> Result<Skeleton, Vec<Diagnostic>> {
    syntax::check_is_text(source).map_err(|error| vec![error])?;
    let read = |takes_short_cuts: bool| {
        let (mut module, skip) = (Module::default(), Cell::new(false));
        module.settle_layout().expect("a missing layout has no mistake");
        module.release = release;
        module.metadata.number_limit = nodes::number_limit(source);
        let mut reader = Reader::new(source, ModuleRef::Exclusive(&mut module, &skip), GlobalId::from_u32(0));
        let parsed = if takes_short_cuts {
            Ok(reader.read_module_lines(&skip, threads).ok_or_else(Vec::new)?)
        } else {
            reader.parse(Tokens::of_module(source, Span::new(0, source.len() as u32), &skip, false))
        };
        match parsed {
            Ok(()) => reader.end_module(),
            Err(error) => reader.syntax_error(error),
        }
        let bodies = std::mem::take(&mut reader.top.bodies);
        let trailing_nodes = reader.top.trailing_nodes.filter(|_| reader.warnings.is_empty());
        let (pool, warnings) = reader.finish()?;
        module.constants = pool.constants;
        module.freeze();
        Ok(Skeleton {
            module,
            bodies,
            needed_bytes: trailing_nodes.map_or(source.len(), |start| start as usize),
            warnings,
        })
    };
    read(true).or_else(|_: Vec<Diagnostic>| read(false))
}

/// Reads the bodies of one module, on one thread. It gets faster as it goes, but its results never depend on that.
pub struct BodyReader<'a> {
    module: &'a Module,
    source: &'a [u8],
    repeats: Box<repeats::Repeats<'a>>,
}

impl<'a> BodyReader<'a> {
    /// `source` is the text that the skeleton of `module` was read from.
    pub fn new(module: &'a Module, source: &'a [u8]) -> BodyReader<'a> {
        BodyReader { module, source, repeats: Box::new(repeats::Repeats::new(module, source)) }
    }

    /// Reads `body`, which it has not read before, and gives its warnings with it.
    pub fn read(&mut self, body: &Body) -> Result<(Function, Vec<Diagnostic>), Vec<Diagnostic>> {
        // What a line means to LLVM there depends on where it is.
        if self.module.last_type_line > body.span.start {
            return self.read_words(body);
        }
        let mut reader = Reader::new(self.source, ModuleRef::Shared(self.module), body.id);
        reader.start_body(body);
        if reader.read_lines(body.span, &mut self.repeats).is_some() && reader.has_nothing_to_say() {
            return Ok((reader.function, Vec::new()));
        }
        self.read_words(body)
    }

    /// Reads `body` without any short cut, which is what finds the right message for a mistake.
    #[cold]
    fn read_words(&self, body: &Body) -> Result<(Function, Vec<Diagnostic>), Vec<Diagnostic>> {
        let mut reader = Reader::new(self.source, ModuleRef::Shared(self.module), body.id);
        reader.start_body(body);
        if let Err(error) = reader.parse(Tokens::of_body(self.source, body.span)) {
            reader.syntax_error(error);
        }
        reader.check_type_order();
        reader.finish()
    }
}

/// The module: the skeleton's reader changes it, and tells the lexer when to skip a body; a body's reader shares it.
enum ModuleRef<'a> {
    Exclusive(&'a mut Module, &'a Cell<bool>),
    Shared(&'a Module),
}

impl Deref for ModuleRef<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        match self {
            ModuleRef::Exclusive(module, _) => module,
            ModuleRef::Shared(module) => module,
        }
    }
}

impl ModuleRef<'_> {
    fn edit(&mut self) -> &mut Module {
        match self {
            ModuleRef::Exclusive(module, _) => module,
            ModuleRef::Shared(_) => unreachable!("the grammar has no module-level rule inside a body"),
        }
    }
}

/// A value on the operand stack, and where its text starts.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    ty: Type,
    at: u32,
}

/// The state that the grammar's actions share.
pub(super) struct Reader<'a> {
    source: &'a [u8],
    module: ModuleRef<'a>,
    /// The body being read. For a skeleton, only its constant pool is used.
    function: Function,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// Whether the current statement already has a mistake.
    failed: bool,
    operands: Vec<Operand>,
    types: Vec<Type>,
    target_ints: Vec<u32>,
    /// What the last typed pointer points to, and where its text ends.
    pointee: (Type, u32),
    qualifiers: Vec<(Qualifier, u32)>,
    attributes: attributes::Pending,
    metadata: metadata::Pending,
    statement: instructions::Statement,
    call: calls::Pending,
    locals: locals::Locals,
    top: skeleton::TopLevel,
    /// What counts towards [`limits::WIDE_BYTES`] so far.
    wide_bytes: u64,
}

impl<'a> Reader<'a> {
    fn new(source: &'a [u8], module: ModuleRef<'a>, id: GlobalId) -> Reader<'a> {
        Reader {
            source,
            metadata: metadata::Pending::new(&module),
            module,
            function: Function::new(id),
            errors: Vec::new(),
            warnings: Vec::new(),
            failed: false,
            operands: Vec::new(),
            types: Vec::new(),
            target_ints: Vec::new(),
            pointee: (Type::VOID, 0),
            qualifiers: Vec::new(),
            attributes: Default::default(),
            statement: Default::default(),
            call: Default::default(),
            locals: Default::default(),
            top: Default::default(),
            wide_bytes: 0,
        }
    }

    #[inline(never)]
    fn parse(&mut self, tokens: Tokens) -> Result<(), ParseError<u32, Token, &'static str>> {
        TextParser::new().parse(self, tokens)
    }

    fn finish(mut self) -> Result<(Function, Vec<Diagnostic>), Vec<Diagnostic>> {
        for messages in [&mut self.errors, &mut self.warnings] {
            messages.sort_by_key(|message| message.span().map(|span| span.start));
        }
        if self.errors.is_empty() { Ok((self.function, self.warnings)) } else { Err(self.errors) }
    }

    #[inline]
    fn has_nothing_to_say(&self) -> bool {
        self.errors.is_empty() && self.warnings.is_empty()
    }

    #[cold]
    fn warn(&mut self, warning: Diagnostic) {
        if self.warnings.len() < limits::ERRORS {
            self.warnings.push(warning);
        }
    }

    /// Records a mistake at `at` if the module is for a release before `first`. `what` is what that one lacks.
    #[cold]
    fn require_release(&mut self, first: Release, at: u32, what: &str, advice: String) {
        if let Some(release) = self.module.release.filter(|&release| release < first) {
            self.report(crate::text::release::too_new(release, first, Span::token_at(at), what).note(advice));
        }
    }

    #[inline]
    fn in_body(&self) -> bool {
        matches!(self.module, ModuleRef::Shared(_))
    }

    /// Records the first mistake of the current statement.
    #[cold]
    fn report(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.failed, true) {
            self.report_also(error);
        }
    }

    /// Records a mistake that no earlier one can have caused.
    #[cold]
    fn report_also(&mut self, error: Diagnostic) {
        if self.errors.len() < limits::ERRORS {
            self.errors.push(error);
        }
    }

    /// Whether another mistake would be reported, and so is worth the work of explaining.
    fn is_listening(&self) -> bool {
        !self.failed && self.errors.len() < limits::ERRORS
    }

    /// Records a mistake in the token at `at`.
    #[cold]
    fn error(&mut self, at: u32, message: impl Into<String>) {
        self.report(Diagnostic::error(Span::token_at(at), message));
    }

    fn text(&self, span: Span) -> &'a [u8] {
        &self.source[span.start as usize..span.end as usize]
    }

    fn lossy(&self, span: Span) -> Cow<'a, str> {
        String::from_utf8_lossy(self.text(span))
    }

    /// The token at `at` as written, without the `=` or `:` after a name that it defines.
    fn spelling(&self, at: u32) -> String {
        let text = String::from_utf8_lossy(token_at(self.source, at).1);
        text.strip_suffix(['=', ':']).filter(|name| !name.is_empty()).unwrap_or(&text).trim_end().into()
    }

    fn line_start(&self, at: u32) -> u32 {
        memchr::memrchr(b'\n', &self.source[..at as usize]).map_or(0, |newline| newline as u32 + 1)
    }

    /// What stands before `at` on its line, without the indentation.
    fn line_before(&self, at: u32) -> &'a [u8] {
        self.text(Span::new(self.line_start(at), at)).trim_ascii_start()
    }

    fn show(&self, ty: Type) -> String {
        type_text(&self.module, ty)
    }

    /// The contents of the string at `span`.
    fn string(&self, span: Span) -> Symbol {
        self.module.symbols.intern(&lexer::unquote(self.text(span)))
    }

    fn symbol(&self, name: Ident) -> Symbol {
        self.module.symbols.intern(&name.bytes(self.source))
    }

    #[inline]
    fn name(&self, name: Ident) -> Name {
        name.number().map_or_else(|| Name::Text(self.symbol(name)), Name::Number)
    }
}
