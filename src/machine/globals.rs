//! Small facts about globals and their constants that decide how they are laid out.

use crate::ir::{Align, Const, Constant, Constants, Global, GlobalId, GlobalKind, Linkage, Module, Name};

/// Whether this module's output leaves the global undefined.
pub fn is_external(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

/// The global that `constant` addresses, through any casts and offsets.
pub fn base_global(constants: &Constants, mut constant: Const) -> Option<GlobalId> {
    loop {
        match constants.get(constant) {
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => return Some(*id),
            Constant::Expr(expr) => constant = *expr.operands.first()?,
            _ => return None,
        }
    }
}

/// The elements of the array that initialises the variable `name`, such as `llvm.used`.
pub fn listed<'a>(module: &'a Module, name: &str) -> &'a [Const] {
    if let Some(id) = module.find_named(name.as_bytes())
        && let GlobalKind::Variable(variable) = &module.global(id).kind
        && let Some(Constant::Aggregate(elements)) = variable.initializer.map(|list| module.constants.get(list))
    {
        return elements;
    }
    &[]
}

/// Whether the global is a message to the compiler, and no part of the program.
pub fn is_special(module: &Module, global: &Global) -> bool {
    matches!(global.name, Name::Text(name) if module.symbols.get(name).starts_with(b"llvm."))
        && (global.signature().is_some() || global.linkage == Linkage::Appending)
        || global.section.is_some_and(|section| module.symbols.get(section) == b"llvm.metadata")
}

/// Whether the linker allots the variable, by `.comm`. That has no place for a section, and lld has no thread-local
/// form of it, so other `common` variables are weak definitions.
pub fn is_common(global: &Global) -> bool {
    global.linkage == Linkage::Common && global.section.is_none() && global.thread_local.is_none()
}

/// Whether zero bytes can stand for `constant`.
pub fn is_blank(constants: &Constants, constant: Const) -> bool {
    match constants.get(constant) {
        Constant::Undef | Constant::Poison => true,
        Constant::Aggregate(elements) => elements.iter().all(|&element| is_blank(constants, element)),
        _ => constants.is_zero(constant),
    }
}

/// The alignment of a variable's definition: LLVM's `DataLayout::getPreferredAlign`, on which its passes rely.
pub fn alignment(module: &Module, global: &Global) -> Align {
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

/// Whether another module's definition may replace the global, or it may have none.
pub fn is_weak(global: &Global) -> bool {
    use Linkage::*;
    !matches!(global.linkage, Private | Internal | External | AvailableExternally | Appending) && !is_common(global)
}
