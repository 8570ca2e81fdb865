//! The text of one function. A target prints instructions through it, and it prints all that surrounds them.

use hashbrown::HashSet;

use super::data::Data;
use super::exceptions::Regions;
use super::lines::Location;
use super::names::is_identifier_byte;
use super::sections::{Kind, base_global};
use super::symbols::is_external;
use super::{Binding, Symbols, Text};
use crate::buffer::{Word, push_number};
use crate::codegen::lir::{self, Block, Origin, Sym};
use crate::codegen::{Dialect, Options};
use crate::diagnostic::Sources;
use crate::ir::{self, Align, AttrKind, GlobalId, Linkage, Module, Name, Signature, Symbol};

/// A printed function.
#[derive(Default)]
pub struct FunctionText {
    pub text: Vec<u8>,
    /// The names that it uses and the module does not define, in the order of first use.
    pub runtime: Vec<Symbol>,
}

/// Holds one function's text while it is printed.
pub struct Writer<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub function: &'a ir::Function,
    pub(super) out: Vec<u8>,
    pub(super) regions: Option<Regions>,
    lir: &'a lir::Func,
    options: &'a Options,
    /// The module's text, which `-asm-verbose` quotes.
    sources: &'a Sources,
    /// What each of this function's labels starts with.
    prefix: Word,
    named_labels: bool,
    runtime: Vec<Symbol>,
    /// Whether [`Writer::locate`] has anything to print.
    annotated: bool,
    origin: Origin,
    /// The last `.loc`, in a function that has debug information.
    location: Option<Location>,
    in_prologue: bool,
    /// How many assembly statements have been printed.
    statements: u32,
}

/// The words that `-fsanitize=function` looks for just before a function.
fn sanitizer_signature<'a>(module: &'a Module, global: &'a ir::Global) -> impl Iterator<Item = ir::Const> + 'a {
    let attached = global.attachments.iter().filter(|each| module.symbols.get(each.kind) == b"func_sanitize");
    let fields = attached.filter_map(|each| module.node(&each.node)).flat_map(|node| &node.fields);
    fields.filter_map(|field| match field.1 {
        ir::Metadata::Const(word) => module.constants.as_int(word).map(|_| word),
        _ => None,
    })
}

impl<'a> Writer<'a> {
    pub fn new(
        module: &'a Module,
        symbols: &'a Symbols,
        options: &'a Options,
        function: &'a ir::Function,
        lir: &'a lir::Func,
        sources: &'a Sources,
    ) -> Writer<'a> {
        let mut prefix = Vec::with_capacity(16);
        prefix.put(symbols.style.private_prefix()).number(symbols.function_number(function.id)).put("_");
        let location = symbols.files.of_function(module, function.id);
        let gnu = symbols.style.dialect == Dialect::Gnu;
        let personality = module.global(function.id).signature().and_then(|signature| signature.personality);
        let regions = personality
            .filter(|_| gnu && lir.blocks.values().any(|block| block.landing_pad.is_some()))
            .and_then(|personality| base_global(&module.constants, personality))
            .map(Regions::new);
        Writer {
            module,
            symbols,
            function,
            out: Vec::with_capacity(1024 + 32 * lir.nodes.len()),
            regions,
            lir,
            options,
            sources,
            prefix: Word::new(&prefix),
            named_labels: options.verbose || !gnu,
            runtime: Vec::new(),
            annotated: options.verbose || location.is_some(),
            origin: None.into(),
            location,
            in_prologue: true,
            statements: 0,
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.extend_from_slice(bytes);
        self
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.out.push(byte);
        self
    }

    #[inline]
    pub fn int(&mut self, value: i64) -> &mut Self {
        if value < 0 {
            self.out.push(b'-');
        }
        push_number(&mut self.out, value.unsigned_abs());
        self
    }

    #[inline(always)]
    pub fn word(&mut self, word: &Word) -> &mut Self {
        word.push_to(&mut self.out);
        self
    }

    /// The text so far, for a keyword to append itself to.
    #[inline(always)]
    pub fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }

    pub fn symbol(&mut self, sym: Sym) -> &mut Self {
        match sym {
            Sym::Global(id) => {
                if self.symbols.binding(sym) >= Binding::Linked
                    && let global = self.module.global(id)
                    && let (Name::Text(name), true) = (global.name, is_external(global))
                {
                    self.runtime.push(name);
                }
                self.bytes(self.symbols.operand(id))
            }
            Sym::Runtime(name) => {
                self.runtime.push(name);
                let name = self.module.symbols.get(name);
                self.text(if self.is_gnu() { "" } else { "_" }).bytes(name)
            }

            Sym::Label(number) => {
                self.symbols.address_label(number, &mut self.out);
                self
            }
        }
    }

    pub fn symbol_offset(&mut self, sym: Sym, offset: i32) -> &mut Self {
        self.symbol(sym).out.offset(offset.into());
        self
    }

    /// The label of a block.
    #[inline]
    pub fn label(&mut self, block: Block) -> &mut Self {
        self.prefix.push_to(&mut self.out);
        self.int(block.as_u32().into());
        if self.named_labels {
            self.block_name(block);
        }
        self
    }

    fn block_name(&mut self, block: Block) {
        let Some(source) = self.lir.blocks.get(block).and_then(|data| data.source) else { return };
        let name = self.function.name(self.function.blocks[source].name);
        if !name.is_empty() {
            let spell = |&byte: &u8| if is_identifier_byte(Dialect::Spim, byte) { byte } else { b'_' };
            self.out.put(".").extend(name.iter().take(40).map(spell));
        }
    }

    /// Any other label of this function. `tag` is a word of letters.
    pub fn local(&mut self, tag: &str, number: u32) -> &mut Self {
        self.prefix.push_to(&mut self.out);
        self.text(tag).int(number.into())
    }

    /// The label that `function` defines as `local(tag, 0)`.
    pub fn local_of(&mut self, function: GlobalId, tag: &str) -> &mut Self {
        self.out
            .put(self.symbols.style.private_prefix())
            .number(self.symbols.function_number(function))
            .put("_")
            .put(tag)
            .put("0");
        self
    }

    /// A number that no other assembly statement of the module has.
    pub fn unique_number(&mut self) -> u64 {
        self.statements += 1;
        u64::from(self.function.id.as_u32()) << 32 | u64::from(self.statements)
    }

    fn is_gnu(&self) -> bool {
        self.symbols.style.dialect == Dialect::Gnu
    }

    fn signature(&self) -> &'a Signature {
        self.module.global(self.function.id).signature().expect("a body belongs to a function")
    }

    fn has_attr(&self, kind: AttrKind) -> bool {
        self.module.has_attr(self.signature().fn_attrs, kind)
    }

    /// Whether an unwinder or a debugger may have to walk through this function.
    pub fn wants_cfi(&self) -> bool {
        let unwinds = self.has_attr(AttrKind::UwTable) || !self.has_attr(AttrKind::NoUnwind);
        self.is_gnu() && (unwinds || self.regions.is_some() || self.location.is_some())
    }

    /// Everything up to the first instruction.
    pub fn begin(&mut self) {
        let (id, symbols) = (self.function.id, self.symbols);
        let global = self.module.global(id);
        if self.is_gnu() {
            let small = self.has_attr(AttrKind::OptSize) || self.has_attr(AttrKind::MinSize);
            let align = if small { symbols.style.code_align } else { symbols.style.function_align };
            symbols.section(self.module, id).enter(&mut self.out);
            symbols.declare(id, global, self.out.align(align.max(global.align.unwrap_or(Align::ONE))));
            if global.linkage != Linkage::Private {
                self.text("\t.type\t").bytes(symbols.name(id)).text(",@function\n");
            }
        } else {
            self.text("\n\t.text\n");
        }
        self.inline_data(self.signature().prefix);
        sanitizer_signature(self.module, global).for_each(|word| self.inline_data(Some(word)));
        symbols.define(id, &mut self.out);
        if let Some(location) = self.location {
            location.write(false, &mut self.local("body", 0).text(":\n").out);
        }
        if self.wants_cfi() {
            self.text("\t.cfi_startproc\n").name_personality();
        }
        self.inline_data(self.signature().prologue);
    }

    fn inline_data(&mut self, constant: Option<ir::Const>) {
        if let Some(constant) = constant {
            let written = Data::new(self.module, self.symbols, self.function.id, &mut self.out).write(constant);
            written.expect("prefix and prologue data were checked with the symbols");
        }
    }

    pub fn define_label(&mut self, block: Block) {
        self.label(block).text(":\n");
    }

    /// Defines [`Sym::Label`] `number` here.
    pub fn define_address_label(&mut self, number: u32) {
        self.symbol(Sym::Label(number)).text(":\n");
    }

    /// Gives each of `numbers` an address that no other label has.
    pub fn define_stray_labels(&mut self, numbers: &[u32]) {
        numbers.iter().for_each(|&number| _ = self.symbol(Sym::Label(number)).text(":\n\tnop\n"));
    }

    /// Comes before each instruction, and says where it is from if that is wanted.
    #[inline]
    pub fn locate(&mut self, origin: Origin) {
        if self.annotated && origin != self.origin {
            self.annotate(origin);
        }
    }

    fn annotate(&mut self, origin: Origin) {
        let Some(inst) = origin.expand() else { return };
        self.origin = origin;
        if self.options.verbose {
            let text = match self.sources.text(self.function[inst].span) {
                [] => self.function[inst].op.name().as_bytes(),
                text => text,
            };
            let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            self.out.put("\t#");
            for word in words {
                self.out.put(" ").extend(word.iter().map(|&byte| if byte.is_ascii_graphic() { byte } else { b'?' }));
            }
            self.out.put("\n");
        }
        if self.location.is_some()
            && let Some(location) = self.symbols.files.of_inst(self.module, self.function, inst)
            && self.location != Some(location)
        {
            location.write(std::mem::take(&mut self.in_prologue), &mut self.out);
            self.location = Some(location);
        }
    }

    /// Everything after the last instruction, but for the tables.
    pub fn end(&mut self) {
        let id = self.function.id;
        if self.location.is_some() {
            self.local("body", 1).text(":\n");
        }
        if self.wants_cfi() {
            self.text("\t.cfi_endproc\n");
        }
        if self.is_gnu() && self.module.global(id).linkage != Linkage::Private {
            let (name, operand) = (self.symbols.name(id), self.symbols.operand(id));
            self.text("\t.size\t").bytes(name).text(", .-").bytes(operand).text("\n");
        }
        self.exception_table();
    }

    /// Starts the jump table `local("table", number)`, after [`Writer::end`]. With PIC, its entries must need no
    /// relocation at load time.
    pub fn begin_table(&mut self, number: u32) {
        if self.is_gnu() {
            self.symbols.sections.beside(self.module, self.function.id, Kind::ReadOnly).enter(&mut self.out);
            self.out.align(self.symbols.style.word_align());
        } else {
            self.text("\t.data\n\t.align\t2\n");
        }
        self.local("table", number).text(":\n");
    }

    pub fn finish(mut self) -> FunctionText {
        if !self.is_gnu() {
            self.symbols.add_constant_bytes(4 * self.lir.tables.len() as u64);
        }
        let mut seen = HashSet::with_capacity(self.runtime.len());
        self.runtime.retain(|&name| seen.insert(name));
        // Every function's text is held until the end. Shrinking it in place would keep up to half of it spare.
        FunctionText { text: self.out.clone(), runtime: self.runtime }
    }
}
