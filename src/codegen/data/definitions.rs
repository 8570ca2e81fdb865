//! Everything that a module defines besides its functions: variables, aliases, and the lists that the loader reads.

use super::address::{Resolver, Spot};
use super::initializer::lower;
use crate::diagnostic::Diagnostic;
use crate::ir::{Align, Const, Constant, Global, GlobalId, GlobalKind, Linkage, Module};
use crate::machine::globals::{alignment, base_global, is_common, is_external, is_special, listed};
use crate::machine::{Base, Data, Definition, Kind, Section, SectionFlags, SymbolKind, Symbols};

/// The priority of a constructor or destructor that states none.
const DEFAULT_PRIORITY: u64 = 65535;

/// Refuses the alignments, and the prefix and prologue data, that cannot be laid out.
pub fn check_functions(module: &Module, symbols: &Symbols) -> Result<(), Diagnostic> {
    for &id in &module.order {
        let global = module.global(id);
        let Some(signature) = global.signature().filter(|_| !is_external(global)) else { continue };
        if is_past_address_space(symbols, global.align.map_or(1, Align::bytes)) {
            return Err(Diagnostic::error(global.span, "this alignment is too large for the target's address space"));
        }
        for data in [signature.prefix, signature.prologue].into_iter().flatten() {
            if symbols.style.dialect.is_simulator() {
                return Err(Diagnostic::error(global.span, "the simulators cannot hold prefix or prologue data"));
            }
            let (mut lowered, unit) = (Data::default(), symbols.style.code_align.bytes());
            lower(module, symbols, id, data, &mut lowered)?;
            if !lowered.size().is_multiple_of(unit) {
                let message = format!("on this target, prefix and prologue data must be a multiple of {unit} bytes");
                return Err(Diagnostic::error(global.span, message));
            }
        }
    }
    Ok(())
}

/// What takes each definition, and may refuse it.
pub type Sink<'a> = &'a mut dyn FnMut(Definition) -> Result<(), Diagnostic>;

/// Passes each definition to `sink`, in the order of the file. Every function must have been compiled.
pub fn define_all(module: &Module, symbols: &Symbols, sink: Sink) -> Result<(), Diagnostic> {
    let (style, data) = (&symbols.style, Data::new(symbols.style.big_endian));
    let mut definer = Definer { module, symbols, sink, data };
    for &id in &module.order {
        definer.global(id)?;
    }
    definer.routine_list("llvm.global_ctors", ".init_array")?;
    definer.routine_list("llvm.global_dtors", ".fini_array")?;
    let Definer { sink, mut data, .. } = definer;
    for &id in module.order.iter().filter(|&&id| symbols.is_pointed_to(id)) {
        let data = data.clear().label(symbols.pointer_to(id)).place(id, Base::Zero, style.word);
        sink(Definition::Piece { section: Section::plain(Kind::Relocated), align: style.word_align(), data })?;
    }
    let flags = if symbols.writes_code() { SectionFlags::EXECUTE } else { SectionFlags::empty() };
    sink(Definition::Piece {
        section: Section { flags, ..Section::unloaded(".note.GNU-stack") },
        align: Align::ONE,
        data: data.clear(),
    })
}

fn is_past_address_space(symbols: &Symbols, bytes: u64) -> bool {
    bytes >> (8 * symbols.style.word - 1).min(47) != 0
}

/// The size and alignment of a variable.
pub fn extent(module: &Module, symbols: &Symbols, global: &Global) -> Result<(u64, Align), Diagnostic> {
    let size = module.types.alloc_size(global.value_type);
    let align = alignment(module, global);
    if is_past_address_space(symbols, size.max(align.bytes())) {
        return Err(Diagnostic::error(global.span, "this variable is too large for the target's address space"));
    }
    Ok((size, align))
}

/// One entry of `llvm.global_ctors` or `llvm.global_dtors`.
struct Routine {
    priority: u64,
    function: Const,
    /// It runs only if the linker keeps this global.
    key: Option<GlobalId>,
}

/// The entries of the list called `name`, by rising priority.
fn routines(module: &Module, name: &str) -> Vec<Routine> {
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

/// The functions that `list`, which is `llvm.global_ctors` or `llvm.global_dtors`, names, by rising priority.
pub fn listed_functions(module: &Module, list: &str) -> Vec<GlobalId> {
    routines(module, list).iter().filter_map(|routine| base_global(&module.constants, routine.function)).collect()
}

struct Definer<'a, 's> {
    module: &'a Module,
    symbols: &'a Symbols,
    sink: Sink<'s>,
    /// The last definition's, whose memory the next one reuses.
    data: Data,
}

impl Definer<'_, '_> {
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

    fn variable(&mut self, id: GlobalId, global: &Global, value: Const) -> Result<(), Diagnostic> {
        let (size, align) = extent(self.module, self.symbols, global)?;
        if is_common(global) {
            return (self.sink)(Definition::Common { id, size: size.max(1), align });
        }
        lower(self.module, self.symbols, id, value, self.data.clear())?;
        let section = self.symbols.section(self.module, id);
        (self.sink)(Definition::Variable { id, section, align, data: &self.data })
    }

    fn alias(&mut self, id: GlobalId, global: &Global, target: Const) -> Result<(), Diagnostic> {
        let (spot, offset) = alias_target(self.module, self.symbols, global, target)?;
        let owner = self.module.global(spot.owner());
        let kind = match (&global.kind, &owner.kind) {
            (_, GlobalKind::IFunc(_)) => None,
            (GlobalKind::IFunc(_), _) => Some(SymbolKind::Indirect),
            (_, GlobalKind::Function(_)) => Some(SymbolKind::Function),
            _ if global.thread_local.or(owner.thread_local).is_some() => Some(SymbolKind::Thread),
            _ => Some(SymbolKind::Object),
        };
        let is_data = matches!(kind, Some(SymbolKind::Thread | SymbolKind::Object));
        let size = is_data.then(|| self.module.types.alloc_size(global.value_type));
        (self.sink)(Definition::Alias { id, place: spot.into(), offset, kind, size })
    }

    fn routine_list(&mut self, list: &str, family: &str) -> Result<(), Diagnostic> {
        let Some(owner) = self.module.find_named(list.as_bytes()) else { return Ok(()) };
        for Routine { priority, function, key } in routines(self.module, list) {
            let name = if priority == DEFAULT_PRIORITY { family.to_owned() } else { format!("{family}.{priority:05}") };
            let group = key.and_then(|key| self.symbols.group(self.module, key));
            lower(self.module, self.symbols, owner, function, self.data.clear())?;
            let section = Section { group, ..Section::named(name.as_bytes()) };
            (self.sink)(Definition::Piece { section, align: self.symbols.style.word_align(), data: &self.data })?;
        }
        Ok(())
    }
}

/// The definition that an alias leads to through any other aliases, and the offset from it.
fn alias_target(
    module: &Module,
    symbols: &Symbols,
    alias: &Global,
    mut target: Const,
) -> Result<(Spot, i64), Diagnostic> {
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

/// The global that each alias is another name for. The simulators cannot define one label by another.
pub fn aliases(module: &Module, symbols: &Symbols) -> Result<Vec<(GlobalId, GlobalId)>, Diagnostic> {
    let resolve = |&id: &GlobalId| {
        let global = module.global(id);
        let GlobalKind::Alias(target) = global.kind else { return None };
        Some(alias_target(module, symbols, global, target).and_then(|found| match found {
            (Spot::Global(target), 0) => Ok((id, target)),
            _ => Err(Diagnostic::error(global.span, "the simulators cannot give an alias an offset")),
        }))
    };
    module.order.iter().filter_map(resolve).collect()
}
