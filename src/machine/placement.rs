//! The ELF section that each global goes in.

use hashbrown::{HashMap, HashSet};

use super::code_model::LargeRule;
use super::globals::{alignment, base_global, is_blank, is_common, is_external, is_special, listed};
use super::names::{is_irc_label, unescaped};
use super::options::Options;
use super::section::{Kind, Section, SectionFlags, SectionType};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Align, AttrSet, ComdatKind, Const, Constant, Constants, Global, GlobalId, GlobalKind, Linkage, Metadata, Module,
    Symbol,
};

const TEXT_ATTRIBUTE: &str = "implicit-section-name";

/// The attribute by which `#pragma clang section` names another section for a global of this kind.
fn attribute(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Text => Some(TEXT_ATTRIBUTE),
        Kind::ReadOnly | Kind::Strings => Some("rodata-section"),
        Kind::Relocated => Some("relro-section"),
        Kind::Data => Some("data-section"),
        Kind::Zero => Some("bss-section"),
        _ => None,
    }
}

/// What the globals in a named section need of it, all together: the assembler takes one set of flags.
#[derive(Clone, Copy)]
struct Needs {
    flags: SectionFlags,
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
    /// Whether each function, and each variable, gets a section of its own.
    splits_code: bool,
    splits_data: bool,
    /// The size up to which a variable is small data; 0 if none is.
    small_bytes: u64,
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
    pub fn new(module: &Module, options: &Options, large_rule: Option<LargeRule>) -> Result<Sections, Diagnostic> {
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
            relocated: if options.pic { find_addresses(&module.constants) } else { Vec::new() },
            splits_code: options.function_sections,
            splits_data: options.data_sections,
            small_bytes: options.small_data_bytes.into(),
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
            let Section { ty, flags: least, .. } = Section::named(module.symbols.get(section));
            let blank = matches!(&global.kind, GlobalKind::Variable(variable)
                if variable.initializer.is_some_and(|value| is_blank(&module.constants, value)));
            if ty == SectionType::Zeros && !blank {
                return error("this global is not zero, but its section holds only zeros");
            }
            if least.contains(SectionFlags::THREAD) && global.thread_local.is_none() {
                return error("this global is not thread-local, but its section is");
            }
            let kind = sections.kind(module, global);
            let own = Needs {
                flags: kind.flags() | least,
                zeros: kind == Kind::Zero && global.section.is_none(),
                large: sections.is_large(module, global),
            };
            let all = sections.explicit.entry(section).or_insert(own);
            *all = Needs { flags: all.flags | own.flags, zeros: all.zeros && own.zeros, large: all.large && own.large };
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
        module.symbols.find(module.attr_string(attrs, attribute(kind)?)?)
    }

    /// Whether the global may lie far from the code. A linker has only one place for what is read-only once relocated.
    pub fn is_large(&self, module: &Module, global: &Global) -> bool {
        self.large_rule.is_some_and(|rule| rule.is_large(module, global))
            && (is_external(global) || self.kind(module, global) != Kind::Relocated)
    }

    /// LLVM's `IsGlobalInSmallSection`. The module that defines a variable and those that use it must agree on this.
    /// Code does not count on it for one that may be undefined, or that the linker allots.
    pub fn is_small(&self, module: &Module, global: &Global) -> bool {
        if self.small_bytes == 0 || global.variable().is_none() || global.thread_local.is_some() {
            return false;
        }
        match if is_external(global) { global.section } else { self.named(module, global) } {
            _ if global.linkage == Linkage::ExternWeak || is_common(global) => false,
            Some(name) => matches!(module.symbols.get(name), b".sdata" | b".sbss"),
            None => {
                let ty = global.value_type;
                module.types.is_sized(ty) && (1..=self.small_bytes).contains(&module.types.alloc_size(ty))
            }
        }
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

    /// The section of a function or variable that the module defines, and whose symbol is `symbol`.
    pub fn of<'a>(&self, module: &'a Module, id: GlobalId, symbol: &'a [u8]) -> Section<'a> {
        let global = module.global(id);
        let retained = self.retained.contains(&id);
        let kind = match (self.kind(module, global), self.is_small(module, global)) {
            (Kind::Zero, true) => Kind::SmallZero,
            (_, true) => Kind::SmallData,
            (Kind::Strings, _) if retained => Kind::ReadOnly,
            (kind, _) => kind,
        };
        let mut section =
            Section { linked_to: self.associate(module, global), ..self.beside(module, id, symbol, kind) };
        if let Some((name, needs)) = self.named(module, global).and_then(|name| self.explicit.get_key_value(&name)) {
            let named = Section::named(module.symbols.get(*name));
            let ty = if needs.zeros && named.flags == SectionFlags::LOADED { SectionType::Zeros } else { named.ty };
            section = Section { ty, flags: needs.flags, linked_to: section.linked_to, group: section.group, ..named };
            section.flags.set(SectionFlags::APART, section.may_clash());
            section.flags.set(SectionFlags::LARGE, needs.large);
        } else if self.is_large(module, global) {
            (section.name, section.flags) = (kind.large_name().as_bytes(), section.flags | SectionFlags::LARGE);
        }
        section.flags.set(SectionFlags::RETAINED, retained);
        section
    }

    /// A section of `kind` that the linker keeps or drops along with `owner`, whose symbol is `symbol`. One in a
    /// group has a suffix too, since the assembler is slow with many sections of one name.
    pub fn beside<'a>(&self, module: &'a Module, owner: GlobalId, symbol: &'a [u8], kind: Kind) -> Section<'a> {
        let section = Section::plain(kind);
        if section.entry_size != 0 {
            return section;
        }
        let group = self.group(module, owner);
        let is_split = if module.global(owner).signature().is_some() { self.splits_code } else { self.splits_data };
        Section { group, suffix: if is_split { Some(symbol) } else { group }, ..section }
    }

    /// The name of the section group that holds the global.
    pub fn group<'a>(&self, module: &'a Module, id: GlobalId) -> Option<&'a [u8]> {
        let comdat = module.global(id).comdat.filter(|comdat| !self.ungrouped.contains(comdat))?;
        Some(unescaped(module.symbols.get(comdat)))
    }
}
