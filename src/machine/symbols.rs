//! Each global's symbol, and how references to it are resolved.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use hashbrown::HashMap;

use super::code_model::{CodeModel, LargeRule};
use super::files::Files;
use super::globals::{base_global, is_external};
use super::names::{Namer, Spelling, unescaped};
use super::options::{Dialect, Options};
use super::place::{Place, Sym};
use super::placement::Sections;
use super::section::{Kind, Section};
use super::style::Style;
use super::text::Text;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Global, GlobalId, GlobalKind, Linkage, Module, Name, Run, Symbol, Visibility};

/// When the address of a symbol is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// A local symbol, or a label.
    Local,
    /// A global symbol, and this module's definition is the one that runs.
    Final,
    /// Resolved within the static link.
    Linked,
    /// It may be preempted, or weak and undefined: it is reached through the GOT or PLT.
    #[default]
    Dynamic,
}

/// What operands call a symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Handle {
    #[default]
    Itself,
    /// A `.weakref` label, because the name needs quotes.
    WeakRef,
    /// A second label at the definition, because a shared library may not refer directly to what it exports.
    LocalAlias,
}

#[derive(Default)]
struct Entry {
    /// As the symbol table has it.
    symbol: Run,
    name: Run,
    operand: Run,
    handle: Handle,
    binding: Binding,
    large: bool,
    small: bool,
    /// Its name in the module, if the module leaves it undefined.
    undefined: Option<Symbol>,
    /// Whether an exception table refers to a word that holds its address.
    pointed_to: AtomicBool,
    /// Whether an operand has named it. A hidden symbol that is declared must be defined, even if nothing uses it.
    used: AtomicBool,
}

/// What the functions of one file share.
pub struct Symbols {
    pub style: Style,
    pub pic: bool,
    pub code_model: CodeModel,
    pub files: Files,
    sections: Sections,
    /// How many globals the modules before this one in the file have.
    earlier_globals: u32,
    entries: Vec<Entry>,
    names: Vec<u8>,
    labels: HashMap<(GlobalId, Name), u32>,
    /// At least the size of the jump tables printed so far.
    constant_bytes: AtomicU64,
    /// Whether the file's code so far writes a trampoline, and so needs a stack that can be executed.
    writes_code: AtomicBool,
    /// Each name that the code uses and that nothing will define, with its first use.
    undefined: Mutex<BTreeMap<Vec<u8>, Span>>,
}

/// Keeps a very long chain of aliases from taking quadratic time.
const MAX_ALIASES_FOLLOWED: usize = 256;

/// Whether `global` is an ifunc, or another name for one.
fn is_ifunc(module: &Module, global: &Global) -> bool {
    let target = |global: &&Global| match global.kind {
        GlobalKind::Alias(target) => base_global(&module.constants, target).map(|id| module.global(id)),
        _ => None,
    };
    let mut chain = std::iter::successors(Some(global), target).take(MAX_ALIASES_FOLLOWED);
    chain.any(|global| matches!(global.kind, GlobalKind::IFunc(_)))
}

fn binding_of(module: &Module, global: &Global, pic: bool) -> Binding {
    let linked = global.dso_local || global.visibility != Visibility::Default;
    // Without PIC the linker makes copies and PLT entries, but it cannot copy another object's thread-local variable.
    let linked = linked || !(pic || global.thread_local.is_some() && is_external(global));
    match global.kind {
        _ if is_ifunc(module, global) => {
            if pic {
                Binding::Dynamic
            } else {
                Binding::Linked
            }
        }
        _ if global.linkage.is_local() => Binding::Local,
        _ if !linked || pic && global.linkage == Linkage::ExternWeak => Binding::Dynamic,
        GlobalKind::Alias(_) => Binding::Linked,
        _ if global.linkage == Linkage::External && !is_external(global) && global.comdat.is_none() => Binding::Final,
        _ => Binding::Linked,
    }
}

impl Symbols {
    /// Names every global of `module`, or says which name or section the assembler cannot take.
    pub fn new(module: &Module, options: &Options, style: Style) -> Result<Symbols, Diagnostic> {
        let large_rule = (style.word == 8).then(|| LargeRule::of(module, options.code_model)).transpose()?;
        Symbols::with_rule(module, options, style, large_rule)
    }

    fn with_rule(
        module: &Module,
        options: &Options,
        style: Style,
        large_rule: Option<LargeRule>,
    ) -> Result<Symbols, Diagnostic> {
        let sections = Sections::new(module, options, large_rule)?;
        let is_section = |name: &[u8]| sections.is_explicit(module, name);
        let namer = Namer { module, style: &style, is_section: &is_section };
        let is_for_executable = module.flag_number("PIE Level").is_some_and(|level| level != 0);
        let wants_aliases = style.local_aliases && options.pic && !is_for_executable;
        let count = module.order.iter().map(|id| id.as_u32() as usize + 1).max().unwrap_or(0);
        let mut entries: Vec<Entry> = std::iter::repeat_with(Entry::default).take(count).collect();
        let (mut names, mut labels, mut unnamed) = (Vec::new(), HashMap::new(), 0);
        for &id in &module.order {
            let (global, start) = (module.global(id), names.len());
            let spelling = namer.spell(id, &mut unnamed, &mut names)?;
            let name = Run::since(start, &names);
            let symbol = match module.name_of(global).filter(|_| spelling == Spelling::Quoted) {
                Some(written) => Run::since(names.len(), names.put(unescaped(written))),
                None => name,
            };
            let binding = binding_of(module, global, options.pic);
            let exported = binding == Binding::Final && global.visibility == Visibility::Default;
            let handle = match spelling {
                _ if wants_aliases && exported && global.thread_local.is_none() => Handle::LocalAlias,
                Spelling::Quoted => Handle::WeakRef,
                Spelling::Identifier => Handle::Itself,
            };
            let mut operand = name;
            if handle != Handle::Itself {
                let start = names.len();
                names.put(".L").number(id.as_u32()).put(".as");
                if spelling == Spelling::Identifier {
                    names.put(".").extend_from_within(name.range());
                }
                operand = Run::since(start, &names);
            }
            let (large, small) = (sections.is_large(module, global), sections.is_small(module, global));
            let undefined =
                if let (Name::Text(name), true) = (global.name, is_external(global)) { Some(name) } else { None };
            entries[id.as_u32() as usize] =
                Entry { symbol, name, operand, handle, binding, large, small, undefined, ..Entry::default() };
            for &label in global.signature().map_or(&[][..], |signature| &signature.labels) {
                labels.insert((id, label), labels.len() as u32);
            }
        }
        let files = if style.dialect == Dialect::Gnu { Files::new(module) } else { Files::default() };
        let constant_bytes = AtomicU64::new(0);
        Ok(Symbols {
            style,
            pic: options.pic,
            code_model: large_rule.map_or(CodeModel::Small, |rule| rule.model),
            sections,
            files,
            earlier_globals: 0,
            entries,
            names,
            labels,
            constant_bytes,
            writes_code: AtomicBool::new(false),
            undefined: Mutex::default(),
        })
    }

    /// Has operands name `target` in place of `alias`.
    pub fn replace(&mut self, alias: GlobalId, target: GlobalId) {
        self.entries[alias.as_u32() as usize].operand = self.entry(target).operand;
    }

    /// The symbols of a module of routines that follows this one in the same file.
    pub fn followed_by(&self, module: &Module, options: &Options) -> Result<Symbols, Diagnostic> {
        let earlier_globals = self.earlier_globals + self.entries.len() as u32;
        let writes_code = AtomicBool::new(self.writes_code());
        Ok(Symbols {
            earlier_globals,
            writes_code,
            ..Symbols::with_rule(module, options, self.style, self.sections.large_rule)?
        })
    }

    pub fn note_written_code(&self) {
        self.writes_code.store(true, Ordering::Relaxed);
    }

    pub fn writes_code(&self) -> bool {
        self.writes_code.load(Ordering::Relaxed)
    }

    /// Whether the module is the first of its file.
    pub fn is_first(&self) -> bool {
        self.earlier_globals == 0
    }

    /// The number in a function's labels, which no other function of the file has.
    pub fn function_number(&self, id: GlobalId) -> u32 {
        self.earlier_globals + id.as_u32()
    }

    fn entry(&self, id: GlobalId) -> &Entry {
        self.entries.get(id.as_u32() as usize).expect("code refers only to the globals that the module lists")
    }

    /// The number by which [`Sym::Label`] knows a block whose address is taken.
    pub fn label_number(&self, function: GlobalId, label: Name) -> u32 {
        *self.labels.get(&(function, label)).expect("a signature lists each label that a blockaddress names")
    }

    pub fn binding(&self, sym: Sym) -> Binding {
        match sym {
            Sym::Global(id) => self.entry(id).binding,
            Sym::Runtime(_) if self.pic => Binding::Dynamic,
            Sym::Runtime(_) => Binding::Linked,
            Sym::Label(_) => Binding::Local,
        }
    }

    /// Whether `sym` may be more than 2 GiB from the code that names it. A thread-local variable is never large, but
    /// in the large model the code may be far from everything else.
    pub fn is_far(&self, sym: Sym) -> bool {
        self.code_model == CodeModel::Large || matches!(sym, Sym::Global(id) if self.entry(id).large)
    }

    /// Whether `sym` is a variable within reach of MIPS's `$gp`.
    pub fn is_small(&self, sym: Sym) -> bool {
        matches!(sym, Sym::Global(id) if self.entry(id).small)
    }

    /// Whether no other object file can know `place`.
    pub fn is_local(&self, place: Place) -> bool {
        match place {
            Place::Symbol(Sym::Global(id)) if self.handle(id) == Handle::LocalAlias => true,
            Place::Symbol(sym) => self.binding(sym) == Binding::Local,
            _ => !matches!(place, Place::Builtin(_)),
        }
    }

    /// The name of `place`, if the module leaves it undefined, so that one of irc's own routines may have to supply it.
    #[inline]
    pub fn undefined_name(&self, place: Place) -> Option<Symbol> {
        match place {
            Place::Symbol(Sym::Global(id)) => self.entry(id).undefined,
            Place::Symbol(Sym::Runtime(name)) => Some(name),
            _ => None,
        }
    }

    /// The section of a function or variable that the module defines.
    pub fn section<'a>(&'a self, module: &'a Module, id: GlobalId) -> Section<'a> {
        self.sections.of(module, id, self.symbol(id))
    }

    /// A section of `kind` that the linker keeps or drops along with `owner`.
    pub fn section_beside<'a>(&'a self, module: &'a Module, owner: GlobalId, kind: Kind) -> Section<'a> {
        self.sections.beside(module, owner, self.symbol(owner), kind)
    }

    /// The name of the section group that holds the global.
    pub fn group<'a>(&self, module: &'a Module, id: GlobalId) -> Option<&'a [u8]> {
        self.sections.group(module, id)
    }

    /// The global's symbol, as an object file has it.
    pub fn symbol(&self, id: GlobalId) -> &[u8] {
        &self.names[self.entry(id).symbol.range()]
    }

    /// The global's symbol, as a directive or a definition spells it.
    pub fn name(&self, id: GlobalId) -> &[u8] {
        &self.names[self.entry(id).name.range()]
    }

    /// The global's symbol, as an instruction spells it.
    #[inline]
    pub fn operand(&self, id: GlobalId) -> &[u8] {
        let entry = self.entry(id);
        if !entry.used.load(Ordering::Relaxed) {
            entry.used.store(true, Ordering::Relaxed);
        }
        &self.names[entry.operand.range()]
    }

    /// Like [`Symbols::operand`], but no use of the symbol.
    pub fn handle_name(&self, id: GlobalId) -> &[u8] {
        &self.names[self.entry(id).operand.range()]
    }

    /// Whether any code or data printed so far names the global.
    pub fn is_used(&self, id: GlobalId) -> bool {
        self.entry(id).used.load(Ordering::Relaxed)
    }

    pub fn handle(&self, id: GlobalId) -> Handle {
        self.entry(id).handle
    }

    /// Writes what the assembly calls `place`. Every label that irc invents is the private prefix and then a digit,
    /// which no name from the input is. Only its function can spell a [`Place::Label`].
    #[inline]
    pub fn spell(&self, module: &Module, place: Place, out: &mut Vec<u8>) {
        let mut label = |number: u32, rest: &str| _ = out.put(self.style.private_prefix()).number(number).put(rest);
        match place {
            Place::Symbol(Sym::Global(id)) => _ = out.put(self.operand(id)),
            Place::Symbol(Sym::Runtime(name)) => {
                out.put(if self.style.dialect == Dialect::Gnu { "" } else { "_" }).put(module.symbols.get(name));
            }
            Place::Symbol(Sym::Label(number)) => label(number, ".taken"),
            Place::Entry(id) => label(self.function_number(id), "_entry"),
            Place::Pointer(id) => label(id.as_u32(), ".pointer"),
            Place::Builtin(builtin) => _ = out.put(builtin.name()),
            Place::Label(_) => unreachable!("a function spells its own labels"),
        }
    }

    /// A word that holds the global's address, which the module's data will then define.
    pub fn pointer_to(&self, id: GlobalId) -> Place {
        self.entry(id).pointed_to.store(true, Ordering::Relaxed);
        Place::Pointer(id)
    }

    pub fn is_pointed_to(&self, id: GlobalId) -> bool {
        self.entry(id).pointed_to.load(Ordering::Relaxed)
    }

    pub fn add_constant_bytes(&self, bytes: u64) {
        self.constant_bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn constant_bytes(&self) -> u64 {
        self.constant_bytes.load(Ordering::Relaxed)
    }

    /// The names that nothing will define, each with its first use so far. Only an output with no linker has any.
    pub fn undefined(&self) -> MutexGuard<'_, BTreeMap<Vec<u8>, Span>> {
        self.undefined.lock().expect("no thread panics while it notes a name")
    }
}
