//! The ELF section that each global goes in.

use super::names::is_identifier;
use crate::codegen::Dialect;
use bitflags::bitflags;
use hashbrown::{HashMap, HashSet};

use super::Text;
use super::code_model::LargeRule;
use super::module::alignment;
use super::names::{is_irc_label, unescaped};
use super::symbols::is_external;
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Align, AttrSet, ComdatKind, Const, Constant, Constants, Global, GlobalId, GlobalKind, Linkage, Metadata, Module,
    Name, Symbol,
};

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

    /// The name for globals that may lie far from the code.
    fn large_name(self) -> &'static str {
        match self {
            Kind::Text => ".ltext",
            Kind::ReadOnly => ".lrodata",
            Kind::Strings => ".lrodata.str1.1",
            Kind::Data => ".ldata",
            Kind::Zero => ".lbss",
            Kind::Relocated | Kind::ThreadData | Kind::ThreadZero | Kind::ExceptionTable => self.name(),
        }
    }

    /// The attribute by which `#pragma clang section` names another section for a global of this kind.
    fn attribute(self) -> Option<&'static str> {
        match self {
            Kind::Text => Some(TEXT_ATTRIBUTE),
            Kind::ReadOnly | Kind::Strings => Some("rodata-section"),
            Kind::Relocated => Some("relro-section"),
            Kind::Data => Some("data-section"),
            Kind::Zero => Some("bss-section"),
            Kind::ThreadData | Kind::ThreadZero | Kind::ExceptionTable => None,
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

const TEXT_ATTRIBUTE: &str = "implicit-section-name";

/// What the globals in a named section need of it, all together: the assembler takes one set of flags.
#[derive(Clone, Copy)]
struct Needs {
    access: Access,
    /// Whether `"bss-section"` put them all there, so that it takes no room in the file.
    zeros: bool,
    /// Whether they may all lie far from the code.
    large: bool,
}

/// The facts of a module that choose sections.
pub(super) struct Sections {
    /// `None` but on x86-64.
    pub large_rule: Option<LargeRule>,
    explicit: HashMap<Symbol, Needs>,
    /// Whether any function may have [`TEXT_ATTRIBUTE`].
    has_text_attribute: bool,
    /// The kind of attachment `!associated`, if the module has that word.
    associated: Option<Symbol>,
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
pub(super) fn in_family(name: &[u8], family: &str) -> bool {
    name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

/// The type and the least access that ELF's conventions give a section of this name.
fn conventions(name: &[u8]) -> (&'static str, Access) {
    let families = [
        (".text", "progbits", Access::EXECUTE),
        (".data", "progbits", Access::WRITE),
        (".sdata", "progbits", Access::WRITE),
        (".bss", "nobits", Access::WRITE),
        (".ltext", "progbits", Access::EXECUTE),
        (".ldata", "progbits", Access::WRITE),
        (".lbss", "nobits", Access::WRITE),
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
        && (global.signature().is_some() || global.linkage == Linkage::Appending)
        || global.section.is_some_and(|section| module.symbols.get(section) == b"llvm.metadata")
}

/// Whether the linker allots the variable, by `.comm`. That has no place for a section, and lld has no thread-local
/// form of it, so other `common` variables are weak definitions.
pub(super) fn is_common(global: &Global) -> bool {
    global.linkage == Linkage::Common && global.section.is_none() && global.thread_local.is_none()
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
    pub fn new(module: &Module, pic: bool, large_rule: Option<LargeRule>) -> Result<Sections, Diagnostic> {
        let used = listed(module, "llvm.used").iter().filter_map(|&entry| base_global(&module.constants, entry));
        let of_kind = |wanted: fn(ComdatKind) -> bool| -> HashSet<Symbol> {
            module.comdats.iter().filter(|(_, kind)| wanted(*kind)).map(|(name, _)| *name).collect()
        };
        let mut sections = Sections {
            large_rule,
            has_text_attribute: module.symbols.find(TEXT_ATTRIBUTE.as_bytes()).is_some(),
            associated: module.symbols.find(b"associated"),
            ordinary: HashSet::new(),
            explicit: HashMap::new(),
            retained: used.collect(),
            ungrouped: of_kind(|kind| kind == ComdatKind::NoDeduplicate),
            relocated: if pic { find_addresses(&module.constants) } else { Vec::new() },
        };
        let globals = module.order.iter().map(|&id| module.global(id));
        let ordinary = globals.filter(|global| global.thread_local.is_none() && !is_external(global));
        sections.ordinary = ordinary.filter_map(|global| sections.named(module, global)).collect();
        let foreign = of_kind(|kind| !matches!(kind, ComdatKind::Any | ComdatKind::NoDeduplicate));
        for global in module.order.iter().map(|&id| module.global(id)) {
            if is_external(global) || is_special(module, global) {
                continue;
            }
            let error = |message: &str| Err(Diagnostic::error(global.span, message));
            if global.comdat.is_some_and(|comdat| foreign.contains(&comdat)) {
                return error("ELF has only the comdat kinds `any` and `nodeduplicate`");
            }
            let section = sections.named(module, global);
            if [section, global.comdat].iter().flatten().any(|&name| module.symbols.get(name).contains(&0)) {
                return error("the name of a section or comdat cannot hold a zero byte");
            }
            if global.comdat.is_some_and(|comdat| unescaped(module.symbols.get(comdat)).is_empty()) {
                return error("the name of a comdat cannot be empty");
            }
            let Some(section) = section else { continue };
            if is_irc_label(module.symbols.get(section)) {
                return error(
                    "the name of a section cannot start with `.L` and a digit, as the labels that irc makes do",
                );
            }
            let (ty, least) = conventions(module.symbols.get(section));
            let blank = matches!(&global.kind, GlobalKind::Variable(variable)
                if variable.initializer.is_some_and(|value| is_blank(&module.constants, value)));
            if ty == "nobits" && !blank {
                return error("this global is not zero, but its section holds only zeros");
            }
            if least.contains(Access::THREAD) && global.thread_local.is_none() {
                return error("this global is not thread-local, but its section is");
            }
            let kind = sections.kind(module, global);
            let own = Needs {
                access: kind.access() | least,
                zeros: kind == Kind::Zero && global.section.is_none(),
                large: sections.is_large(module, global),
            };
            let all = sections.explicit.entry(section).or_insert(own);
            *all =
                Needs { access: all.access | own.access, zeros: all.zeros && own.zeros, large: all.large && own.large };
        }
        Ok(sections)
    }

    /// The section that `global` asks for. A linker cannot mix thread-local variables with other globals, so one that
    /// would be among them stays with its own kind.
    fn named(&self, module: &Module, global: &Global) -> Option<Symbol> {
        let is_mixed = |name| global.thread_local.is_some() && self.ordinary.contains(&name);
        let name = self.named_by_attribute(module, global).or(global.section);
        name.filter(|&name| !module.symbols.get(name).is_empty() && !is_mixed(name))
    }

    fn named_by_attribute(&self, module: &Module, global: &Global) -> Option<Symbol> {
        let attrs = match &global.kind {
            GlobalKind::Variable(variable) if variable.attrs != AttrSet::EMPTY && !is_common(global) => variable.attrs,
            GlobalKind::Function(signature) if self.has_text_attribute => signature.fn_attrs,
            _ => return None,
        };
        let kind = match self.kind(module, global) {
            Kind::Zero if global.section.is_some() => Kind::Data,
            kind => kind,
        };
        module.symbols.find(module.attr_string(attrs, kind.attribute()?)?)
    }

    /// Whether the global may lie far from the code. A linker has only one place for what is read-only once relocated.
    pub fn is_large(&self, module: &Module, global: &Global) -> bool {
        self.large_rule.is_some_and(|rule| rule.is_large(module, global))
            && (is_external(global) || self.kind(module, global) != Kind::Relocated)
    }

    /// The definition that `!associated` names. The linker keeps `global` just when it keeps that one.
    pub fn associate(&self, module: &Module, global: &Global) -> Option<GlobalId> {
        let kind = self.associated?;
        let attachment = global.attachments.iter().find(|attachment| attachment.kind == kind)?;
        let (_, Metadata::Const(target)) = module.node(&attachment.node)?.fields.first()? else { return None };
        base_global(&module.constants, *target).filter(|&id| {
            let target = module.global(id);
            !is_external(target) && !is_common(target) && !is_special(module, target)
        })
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
        let is_mergeable = || {
            global.unnamed_addr == Some(crate::ir::UnnamedAddr::Global)
                && global.linkage.is_local()
                && global.comdat.is_none()
                && alignment(module, global) == Align::ONE
                && self.associate(module, global).is_none()
        };
        match (global.thread_local.is_some(), variable.constant && !variable.externally_initialized) {
            (true, _) if is_blank(&module.constants, value) => Kind::ThreadZero,
            (true, _) => Kind::ThreadData,
            (_, true) if self.relocated.get(value.as_u32() as usize) == Some(&true) => Kind::Relocated,
            (_, true) if is_mergeable() && is_string() => Kind::Strings,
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
        let kind = if retained && kind == Kind::Strings { Kind::ReadOnly } else { kind };
        let mut section = Section { retained, ..self.beside(module, id, kind) };
        if let Some((name, needs)) = self.named(module, global).and_then(|name| self.explicit.get_key_value(&name)) {
            let (name, Needs { access, zeros, large }) = (module.symbols.get(*name), *needs);
            let ty = if zeros && conventions(name).1.is_empty() { "nobits" } else { conventions(name).0 };
            section = Section { name, suffixed: false, strings: false, ty, access, large, ..section };
        } else if self.is_large(module, global) {
            section = Section { name: kind.large_name().as_bytes(), large: true, ..section };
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
    large: bool,
    /// The symbol whose section the linker keeps or drops this one with.
    pub linked_to: Option<&'a [u8]>,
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
        Section {
            name,
            suffixed: false,
            ty,
            access,
            strings: false,
            retained: false,
            large: false,
            linked_to: None,
            group,
        }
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
        let is_alone = self.group.is_none() && self.linked_to.is_none() && !self.retained;
        if matches!(self.name, b".text" | b".data") && is_alone {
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
            (self.linked_to.is_some(), b'o'),
            (self.large, b'l'),
            (self.group.is_some(), b'G'),
            (self.retained, b'R'),
        ];
        out.extend(letters.iter().filter(|(set, _)| *set).map(|(_, letter)| letter));
        out.put("\",@").put(self.ty).put(if self.strings { ",1" } else { "" });
        if let Some(symbol) = self.linked_to {
            out.put(",").put(symbol);
        }
        if let Some(group) = self.group {
            word(out.put(","), group);
            out.put(",comdat");
        }
        out.put("\n");
    }
}
