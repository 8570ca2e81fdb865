//! The ELF section that each global goes in.

use super::names::is_identifier;
use crate::codegen::Dialect;
use bitflags::bitflags;
use hashbrown::{HashMap, HashSet};

use super::Text;
use super::names::unescaped;
use super::symbols::is_external;
use crate::diagnostic::Diagnostic;
use crate::ir::{ComdatKind, Const, Constant, Constants, Global, GlobalId, GlobalKind, Module, Name, Symbol};

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Access: u8 {
        const WRITE = 1;
        const EXECUTE = 2;
        const THREAD = 4;
    }
}

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    ReadOnly,
    /// C strings, which the linker may merge.
    Strings,
    /// Read-only once the loader has relocated it.
    Relocated,
    Data,
    Zero,
    ThreadData,
    ThreadZero,
    ExceptionTable,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Text => ".text",
            Kind::ReadOnly => ".rodata",
            Kind::Strings => ".rodata.str1.1",
            Kind::Relocated => ".data.rel.ro",
            Kind::Data => ".data",
            Kind::Zero => ".bss",
            Kind::ThreadData => ".tdata",
            Kind::ThreadZero => ".tbss",
            Kind::ExceptionTable => ".gcc_except_table",
        }
    }

    fn access(self) -> Access {
        match self {
            Kind::Text => Access::EXECUTE,
            Kind::ReadOnly | Kind::Strings | Kind::ExceptionTable => Access::empty(),
            Kind::Relocated | Kind::Data | Kind::Zero => Access::WRITE,
            Kind::ThreadData | Kind::ThreadZero => Access::WRITE | Access::THREAD,
        }
    }
}

/// The facts of a module that choose sections.
pub(super) struct Sections {
    /// What the globals in each named section need of it, all together: the assembler takes one set of flags.
    explicit: HashMap<Symbol, Access>,
    /// The named sections that hold something that is not thread-local.
    ordinary: HashSet<Symbol>,
    /// The globals in `llvm.used`, which the linker must keep.
    retained: HashSet<GlobalId>,
    /// The comdats whose copies are all kept, so that they need no group.
    ungrouped: HashSet<Symbol>,
    /// For each of the module's constants, whether the loader must relocate it.
    relocated: Vec<bool>,
}

/// Whether `name` is `family`, or `family` and a suffix.
fn in_family(name: &[u8], family: &str) -> bool {
    name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

/// The type and the least access that ELF's conventions give a section of this name.
fn conventions(name: &[u8]) -> (&'static str, Access) {
    let families = [
        (".text", "progbits", Access::EXECUTE),
        (".data", "progbits", Access::WRITE),
        (".sdata", "progbits", Access::WRITE),
        (".bss", "nobits", Access::WRITE),
        (".sbss", "nobits", Access::WRITE),
        (".tdata", "progbits", Access::WRITE | Access::THREAD),
        (".tbss", "nobits", Access::WRITE | Access::THREAD),
        (".init_array", "init_array", Access::WRITE),
        (".fini_array", "fini_array", Access::WRITE),
        (".preinit_array", "preinit_array", Access::WRITE),
        (".note", "note", Access::empty()),
    ];
    let found = families.into_iter().find(|(family, ..)| in_family(name, family));
    found.map_or(("progbits", Access::empty()), |(_, ty, access)| (ty, access))
}

/// The global that `constant` addresses, through any casts and offsets.
pub(super) fn base_global(constants: &Constants, mut constant: Const) -> Option<GlobalId> {
    loop {
        match constants.get(constant) {
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => return Some(*id),
            Constant::Expr(expr) => constant = *expr.operands.first()?,
            _ => return None,
        }
    }
}

/// The elements of the array that initialises the variable `name`, such as `llvm.used`.
pub(super) fn listed<'a>(module: &'a Module, name: &str) -> &'a [Const] {
    if let Some(id) = module.find_named(name.as_bytes())
        && let GlobalKind::Variable(variable) = &module.global(id).kind
        && let Some(Constant::Aggregate(elements)) = variable.initializer.map(|list| module.constants.get(list))
    {
        return elements;
    }
    &[]
}

/// Whether the global is a message to the compiler, and no part of the program.
pub(super) fn is_special(module: &Module, global: &Global) -> bool {
    matches!(global.name, Name::Text(name) if module.symbols.get(name).starts_with(b"llvm."))
        && (global.signature().is_some() || global.linkage == crate::ir::Linkage::Appending)
        || global.section.is_some_and(|section| module.symbols.get(section) == b"llvm.metadata")
}

/// Whether zero bytes can stand for `constant`.
pub(super) fn is_blank(constants: &Constants, constant: Const) -> bool {
    match constants.get(constant) {
        Constant::Undef | Constant::Poison => true,
        Constant::Aggregate(elements) => elements.iter().all(|&element| is_blank(constants, element)),
        _ => constants.is_zero(constant),
    }
}

fn find_addresses(constants: &Constants) -> Vec<bool> {
    let mut found: Vec<bool> = Vec::with_capacity(constants.ids().len());
    for id in constants.ids() {
        let any = |parts: &[Const]| parts.iter().any(|part| found[part.as_u32() as usize]);
        found.push(match constants.get(id) {
            Constant::Global(_) | Constant::BlockAddress { .. } => true,
            Constant::DsoLocalEquivalent(_) | Constant::NoCfi(_) => true,
            Constant::Splat(lane) => any(&[*lane]),
            Constant::Aggregate(parts) => any(parts),
            Constant::Expr(expr) => any(&expr.operands),
            _ => false,
        });
    }
    found
}

impl Sections {
    pub fn new(module: &Module, pic: bool) -> Result<Sections, Diagnostic> {
        let used = listed(module, "llvm.used").iter().filter_map(|&entry| base_global(&module.constants, entry));
        let of_kind = |wanted: fn(ComdatKind) -> bool| -> HashSet<Symbol> {
            module.comdats.iter().filter(|(_, kind)| wanted(*kind)).map(|(name, _)| *name).collect()
        };
        let globals = module.order.iter().map(|&id| module.global(id));
        let ordinary = globals.filter(|global| global.thread_local.is_none() && !is_external(global));
        let mut sections = Sections {
            ordinary: ordinary.filter_map(|global| global.section).collect(),
            explicit: HashMap::new(),
            retained: used.collect(),
            ungrouped: of_kind(|kind| kind == ComdatKind::NoDeduplicate),
            relocated: if pic { find_addresses(&module.constants) } else { Vec::new() },
        };
        let foreign = of_kind(|kind| !matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate));
        for global in module.order.iter().map(|&id| module.global(id)) {
            if is_external(global) || is_special(module, global) {
                continue;
            }
            let error = |message: &str| Err(Diagnostic::error(global.span, message));
            if global.comdat.is_some_and(|comdat| foreign.contains(&comdat)) {
                return error("ELF has only the comdat kinds `any` and `nodeduplicate`");
            }
            if [global.section, global.comdat].iter().flatten().any(|&name| module.symbols.get(name).contains(&0)) {
                return error("the name of a section or comdat cannot hold a zero byte");
            }
            let Some(section) = sections.named(module, global) else { continue };
            let (ty, least) = conventions(module.symbols.get(section));
            let blank = matches!(&global.kind, GlobalKind::Variable(variable)
                if variable.initializer.is_some_and(|value| is_blank(&module.constants, value)));
            if ty == "nobits" && !blank {
                return error("this global is not zero, but its section holds only zeros");
            }
            let needed = sections.kind(module, global).access() | least;
            let access = sections.explicit.entry(section).or_insert(needed);
            if least.contains(Access::THREAD) && global.thread_local.is_none() {
                return error("this global is not thread-local, but its section is");
            }
            *access |= needed;
        }
        Ok(sections)
    }

    /// The section that `global` asks for. A linker cannot mix thread-local variables with other globals, so one that
    /// would be among them stays with its own kind.
    fn named(&self, module: &Module, global: &Global) -> Option<Symbol> {
        let is_mixed = |name| global.thread_local.is_some() && self.ordinary.contains(&name);
        global.section.filter(|&name| !module.symbols.get(name).is_empty() && !is_mixed(name))
    }

    pub fn is_explicit(&self, module: &Module, name: &[u8]) -> bool {
        !self.explicit.is_empty() && module.symbols.find(name).is_some_and(|name| self.explicit.contains_key(&name))
    }

    /// The kind of section that suits a definition.
    fn kind(&self, module: &Module, global: &Global) -> Kind {
        let GlobalKind::Variable(variable) = &global.kind else { return Kind::Text };
        let value = variable.initializer.expect("only definitions have sections");
        let is_string = || {
            matches!(module.constants.get(value), Constant::Bytes(bytes)
                if memchr::memchr(0, bytes).is_some_and(|end| end + 1 == bytes.len()))
        };
        let mergeable = global.unnamed_addr == Some(crate::ir::UnnamedAddr::Global)
            && global.linkage.is_local()
            && global.comdat.is_none()
            && global.align.is_none_or(|align| align.bytes() == 1);
        match (global.thread_local.is_some(), variable.constant && !variable.externally_initialized) {
            (true, _) if is_blank(&module.constants, value) => Kind::ThreadZero,
            (true, _) => Kind::ThreadData,
            (_, true) if self.relocated.get(value.as_u32() as usize) == Some(&true) => Kind::Relocated,
            (_, true) if mergeable && is_string() => Kind::Strings,
            (_, true) => Kind::ReadOnly,
            _ if is_blank(&module.constants, value) => Kind::Zero,
            _ => Kind::Data,
        }
    }

    /// The section of a function or variable that the module defines.
    pub fn of<'a>(&self, module: &'a Module, id: GlobalId) -> Section<'a> {
        let global = module.global(id);
        let retained = self.retained.contains(&id);
        let kind = self.kind(module, global);
        let mut section =
            self.beside(module, id, if retained && kind == Kind::Strings { Kind::ReadOnly } else { kind });
        section.retained = retained;
        if let Some(name) = self.named(module, global) {
            let text = module.symbols.get(name);
            section = Section { name: text, suffixed: false, strings: false, ty: conventions(text).0, ..section };
            section.access = self.explicit.get(&name).copied().unwrap_or(section.access);
        }
        section
    }

    /// A section of `kind` that the linker keeps or drops along with `owner`.
    pub fn beside<'a>(&self, module: &'a Module, owner: GlobalId, kind: Kind) -> Section<'a> {
        let group = self.group(module, owner);
        Section { group, suffixed: group.is_some(), ..Section::plain(kind) }
    }

    /// The name of the section group that holds the global.
    pub fn group<'a>(&self, module: &'a Module, id: GlobalId) -> Option<&'a [u8]> {
        let comdat = module.global(id).comdat.filter(|comdat| !self.ungrouped.contains(comdat))?;
        Some(unescaped(module.symbols.get(comdat)))
    }
}

/// A section, as a `.section` line describes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Section<'a> {
    name: &'a [u8],
    /// Whether the group's name follows `name`. The assembler is slow with many sections of one name.
    suffixed: bool,
    ty: &'static str,
    access: Access,
    strings: bool,
    retained: bool,
    group: Option<&'a [u8]>,
}

impl<'a> Section<'a> {
    pub fn plain(kind: Kind) -> Section<'a> {
        Section {
            access: kind.access(),
            strings: kind == Kind::Strings,
            ..Section::named(kind.name().as_bytes(), None)
        }
    }

    /// A section whose name says what it holds.
    pub fn named(name: &'a [u8], group: Option<&'a [u8]>) -> Section<'a> {
        let (ty, access) = conventions(name);
        Section { name, suffixed: false, ty, access, strings: false, retained: false, group }
    }

    /// Writes the line that makes this the current section.
    pub fn enter(&self, out: &mut Vec<u8>) {
        let word = |out: &mut Vec<u8>, name: &[u8]| {
            if is_identifier(Dialect::Spim, name) {
                out.put(name)
            } else {
                out.quoted(name)
            };
        };
        if matches!(self.name, b".text" | b".data") && self.group.is_none() && !self.retained {
            out.put("\t").put(self.name).put("\n");
            return;
        }
        out.put("\t.section\t");
        match self.group {
            Some(group) if self.suffixed => word(out, &[self.name, b".", group].concat()),
            _ => word(out, self.name),
        }
        out.put(",\"a");
        let letters = [
            (self.access.contains(Access::WRITE), b'w'),
            (self.access.contains(Access::EXECUTE), b'x'),
            (self.strings, b'M'),
            (self.strings, b'S'),
            (self.access.contains(Access::THREAD), b'T'),
            (self.group.is_some(), b'G'),
            (self.retained, b'R'),
        ];
        out.extend(letters.iter().filter(|(set, _)| *set).map(|(_, letter)| letter));
        out.put("\",@").put(self.ty).put(if self.strings { ",1" } else { "" });
        if let Some(group) = self.group {
            word(out.put(","), group);
            out.put(",comdat");
        }
        out.put("\n");
    }
}
