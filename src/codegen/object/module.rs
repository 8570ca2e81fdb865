//! What comes before and after the functions in a file for GNU as.

use super::address::{Place, Resolver};
use super::data::{Data, write_place};
use super::sections::{Kind, Section, base_global, is_common, is_special, listed};
use super::symbols::{Handle, is_external};
use super::{Symbols, Text};
use crate::codegen::Dialect;
use crate::codegen::asm::respell_comments;
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, Const, Constant, Global, GlobalId, GlobalKind, Linkage, Module, Name, Visibility};

/// The priority of a constructor or destructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;

/// Refuses what [`Writer`](super::Writer) could not print of a function's header.
pub(super) fn check_functions(module: &Module, symbols: &Symbols) -> Result<(), Diagnostic> {
    for &id in &module.order {
        let global = module.global(id);
        let Some(signature) = global.signature().filter(|_| !is_external(global)) else { continue };
        for data in [signature.prefix, signature.prologue].into_iter().flatten() {
            if symbols.style.dialect == Dialect::Spim {
                return Err(Diagnostic::error(global.span, "the simulators cannot hold prefix or prologue data"));
            }
            Data::new(module, symbols, id, &mut Vec::new()).write(data)?;
        }
    }
    Ok(())
}

/// The text before the first function.
pub fn module_start(module: &Module, symbols: &Symbols) -> Vec<u8> {
    let mut out = Vec::new();
    if let Some(name) = module.source_filename.map(|name| module.symbols.get(name)).filter(|name| !name.contains(&0)) {
        out.put("\t.file\t").quoted(name).put("\n");
    }
    for (path, number) in symbols.files.paths(module).zip(1u32..) {
        out.put("\t.file\t").number(number).put(" ").quoted(&path).put("\n");
    }
    for &id in module.order.iter().filter(|&&id| symbols.handle(id) == Handle::WeakRef) {
        out.put("\t.weakref\t").put(symbols.handle_name(id)).put(", ").put(symbols.name(id)).put("\n");
    }
    if !module.asm.is_empty() {
        out.put("\t.text\n").put(symbols.style.around_asm[0]);
        let start = out.len();
        module.asm.iter().for_each(|&line| _ = out.put(module.symbols.get(line)).put("\n"));
        respell_comments(&mut out[start..]);
        out.put(symbols.style.around_asm[1]);
    }
    out
}

/// The text after the last function. Every function must have been printed.
pub fn module_end(module: &Module, symbols: &Symbols) -> Result<Vec<u8>, Diagnostic> {
    let mut printer = Printer { module, symbols, out: Vec::new(), section: None };
    for &id in &module.order {
        printer.global(id)?;
    }
    printer.routine_list("llvm.global_ctors", ".init_array")?;
    printer.routine_list("llvm.global_dtors", ".fini_array")?;
    for &id in module.order.iter().filter(|&&id| symbols.is_pointed_to(id)) {
        printer.enter(Section::plain(Kind::Relocated));
        symbols.pointer_label(id, printer.out.align(symbols.style.word_align()));
        printer.out.put(":\n").put(symbols.style.word_directive()).put(symbols.operand(id)).put("\n");
    }
    for &id in module.order.iter().filter(|&&id| is_external(module.global(id)) && symbols.is_used(id)) {
        printer.declaration(id, module.global(id));
    }
    super::unit::write(module, symbols, &mut printer.out);
    printer.out.put("\t.section\t.note.GNU-stack,\"\",@progbits\n");
    Ok(printer.out)
}

/// The alignment of a variable's definition: LLVM's `DataLayout::getPreferredAlign`, on which its passes rely.
pub(super) fn alignment(module: &Module, global: &Global) -> Align {
    const WIDE: Align = Align::from_log2(4);
    let (types, ty) = (&module.types, global.value_type);
    match global.align {
        // Padding would break a table that the linker gathers from such variables.
        Some(stated) if global.section.is_some_and(|name| !module.symbols.get(name).is_empty()) => stated,
        Some(stated) => stated.max(types.align(ty)),
        None if types.store_size(ty) > WIDE.bytes() => types.preferred_align(ty).max(WIDE),
        None => types.preferred_align(ty),
    }
}

/// The size and alignment of a variable.
pub(super) fn extent(module: &Module, symbols: &Symbols, global: &Global) -> Result<(u64, Align), Diagnostic> {
    let size = module.types.alloc_size(global.value_type);
    let align = alignment(module, global);
    if size.max(align.bytes()) >> (8 * symbols.style.word - 1).min(47) != 0 {
        return Err(Diagnostic::error(global.span, "this variable is too large for the target's address space"));
    }
    Ok((size, align))
}

/// One entry of `llvm.global_ctors` or `llvm.global_dtors`.
pub(super) struct Routine {
    pub priority: u64,
    pub function: Const,
    /// It runs only if the linker keeps this global.
    key: Option<GlobalId>,
}

/// The entries of the list called `name`, by rising priority.
pub(super) fn routines(module: &Module, name: &str) -> Vec<Routine> {
    let pool = &module.constants;
    let entry = |&entry: &Const| {
        let Constant::Aggregate(fields) = pool.get(entry) else { return None };
        let priority = pool.as_int(*fields.first()?)?.to_u64()?.min(DEFAULT_PRIORITY);
        let function = *fields.get(1).filter(|&&function| !pool.is_zero(function))?;
        Some(Routine { priority, function, key: fields.get(2).and_then(|&key| base_global(pool, key)) })
    };
    let mut routines: Vec<Routine> = listed(module, name).iter().filter_map(entry).collect();
    routines.retain(|routine| routine.key.is_none_or(|key| !is_external(module.global(key))));
    routines.sort_by_key(|routine| routine.priority);
    routines
}

struct Printer<'a> {
    module: &'a Module,
    symbols: &'a Symbols,
    out: Vec<u8>,
    section: Option<Section<'a>>,
}

impl<'a> Printer<'a> {
    fn enter(&mut self, section: Section<'a>) {
        if self.section.replace(section) != Some(section) {
            section.enter(&mut self.out);
        }
    }

    fn global(&mut self, id: GlobalId) -> Result<(), Diagnostic> {
        let global = self.module.global(id);
        match &global.kind {
            _ if is_special(self.module, global) || is_external(global) => {}
            GlobalKind::Function(_) => {}
            GlobalKind::Variable(variable) => {
                self.variable(id, global, variable.initializer.expect("a definition has an initialiser"))?;
            }
            GlobalKind::IFunc(_) if !self.symbols.style.has_ifuncs => {
                return Err(Diagnostic::error(global.span, "this target's linker does not support `ifunc`"));
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => self.alias(id, global, *target)?,
        }
        Ok(())
    }

    /// An undefined symbol needs no line unless it is more than a plain reference.
    fn declaration(&mut self, id: GlobalId, global: &Global) {
        let defined_by_twin = || {
            let Name::Text(name) = global.name else { return false };
            let twin =
                self.module.symbols.get(name).strip_prefix(b"\x01").and_then(|name| self.module.find_named(name));
            twin.is_some_and(|twin| !is_external(self.module.global(twin)))
        };
        let special = global.linkage == Linkage::ExternWeak
            || self.symbols.handle(id) == Handle::WeakRef
            || global.visibility != Visibility::Default;
        if special && !defined_by_twin() {
            self.symbols.declare(id, global, &mut self.out);
        }
    }

    fn variable(&mut self, id: GlobalId, global: &Global, value: Const) -> Result<(), Diagnostic> {
        let (size, align) = extent(self.module, self.symbols, global)?;
        let name = self.symbols.name(id);
        if is_common(global) {
            self.symbols.declare(id, global, &mut self.out);
            self.out.put("\t.comm\t").put(name).put(", ").number(size.max(1)).put(", ").number(align.bytes()).put("\n");
            return Ok(());
        }
        self.enter(self.symbols.section(self.module, id));
        self.symbols.declare(id, global, &mut self.out);
        if global.linkage != Linkage::Private {
            self.out.put("\t.type\t").put(name).put(",@object\n\t.size\t").put(name).put(", ").number(size).put("\n");
        }
        self.symbols.define(id, self.out.align(align));
        Data::new(self.module, self.symbols, id, &mut self.out).write(value)?;
        Ok(())
    }

    fn alias(&mut self, id: GlobalId, global: &Global, target: Const) -> Result<(), Diagnostic> {
        let (place, offset) = alias_target(self.module, self.symbols, global, target)?;
        let name = self.symbols.name(id);
        let kind = match global.kind {
            GlobalKind::IFunc(_) => "gnu_indirect_function",
            _ if self.module.global(place.owner()).signature().is_some() => "function",
            _ if global.thread_local.is_some() => "tls_object",
            _ => "object",
        };
        self.symbols.declare(id, global, &mut self.out);
        if !matches!(self.module.global(place.owner()).kind, GlobalKind::IFunc(_)) {
            self.out.put("\t.type\t").put(name).put(",@").put(kind).put("\n");
        }
        // The MIPS assembler has its own `.set`, which ends at a `;` even between quotes.
        write_place(self.symbols, place, self.out.put("\t.equ\t").put(name).put(", "));
        self.out.offset(offset).put("\n");
        if kind.ends_with("object") {
            self.out
                .put("\t.size\t")
                .put(name)
                .put(", ")
                .number(self.module.types.alloc_size(global.value_type))
                .put("\n");
        }
        Ok(())
    }

    fn routine_list(&mut self, list: &str, family: &str) -> Result<(), Diagnostic> {
        let Some(owner) = self.module.find_named(list.as_bytes()) else { return Ok(()) };
        for Routine { priority, function, key } in routines(self.module, list) {
            let name = if priority == DEFAULT_PRIORITY { family.to_owned() } else { format!("{family}.{priority:05}") };
            let group = key.and_then(|key| self.symbols.sections.group(self.module, key));
            Section::named(name.as_bytes(), group).enter(&mut self.out);
            self.section = None;
            Data::new(self.module, self.symbols, owner, self.out.align(self.symbols.style.word_align()))
                .write(function)?;
        }
        Ok(())
    }
}

/// The definition that an alias leads to through any other aliases, and the offset from it.
pub(super) fn alias_target(
    module: &Module,
    symbols: &Symbols,
    alias: &Global,
    mut target: Const,
) -> Result<(Place, i64), Diagnostic> {
    let mut total = 0i64;
    for _ in &module.order {
        let sum = Resolver { module, symbols, pool: &module.constants }.sum(target).filter(|sum| sum.minus.is_none());
        let Some((place, offset)) = sum.and_then(|sum| sum.plus.zip(sum.number.to_i64())) else { break };
        total = total.wrapping_add(offset);
        let global = module.global(place.owner());
        match global.kind {
            GlobalKind::Alias(next) => target = next,
            _ if is_external(global) || global.linkage == Linkage::Common => break,
            _ => return Ok((place, total)),
        }
    }
    Err(Diagnostic::error(alias.span, "an alias must be an offset from something that this module defines"))
}
