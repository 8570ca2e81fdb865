//! The x86-64 code models: which globals may lie more than 2 GiB from the code.

use super::globals::base_global;
use super::section::in_family;
use crate::diagnostic::Diagnostic;
use crate::ir::{Global, GlobalKind, Module, Name, keywords};

keywords! {
    /// Where a program's code and data may lie. Every target but x86-64 has only the small model.
    CodeModel {
        /// Everything is within 2 GiB, and without PIC in the lowest 2 GiB.
        Small = "small",
        /// Everything is in the highest 2 GiB.
        Kernel = "kernel",
        /// As in the small model, but large variables may be anywhere.
        Medium = "medium",
        /// Anything may be anywhere.
        Large = "large",
    }
}

impl CodeModel {
    /// The model that the user has `chosen`, or else the one that an x86-64 module asks for.
    pub fn of(module: &Module, chosen: Option<CodeModel>) -> Result<CodeModel, Diagnostic> {
        match (module.flag("Code Model"), module.flag_number("Code Model")) {
            _ if let Some(model) = chosen => Ok(model),
            (None, _) | (_, Some(1)) => Ok(CodeModel::Small),
            (_, Some(2)) => Ok(CodeModel::Kernel),
            (_, Some(3)) => Ok(CodeModel::Medium),
            (_, Some(4)) => Ok(CodeModel::Large),
            (Some((_, span)), _) => {
                let message = "on x86-64 the flag \"Code Model\" is 1 (small), 2 (kernel), 3 (medium) or 4 (large)";
                Err(Diagnostic::error(span, message))
            }
        }
    }
}

/// What makes a global large in one x86-64 module.
#[derive(Clone, Copy)]
pub(super) struct LargeRule {
    pub model: CodeModel,
    /// In the medium and large models, the most bytes that a small variable has.
    threshold: u64,
}

impl LargeRule {
    pub fn of(module: &Module, chosen: Option<CodeModel>) -> Result<LargeRule, Diagnostic> {
        let threshold = module.flag_number("Large Data Threshold").unwrap_or(0);
        Ok(LargeRule { model: CodeModel::of(module, chosen)?, threshold })
    }

    /// LLVM's `isLargeGlobalValue`. The module that defines a global and those that use it must agree on this.
    pub fn is_large<'a>(self, module: &'a Module, mut global: &'a Global) -> bool {
        while let GlobalKind::Alias(target) = global.kind {
            let Some(id) = base_global(&module.constants, target) else { return true };
            global = module.global(id);
        }
        let section = global.section.map(|name| module.symbols.get(name)).filter(|name| !name.is_empty());
        let GlobalKind::Variable(variable) = &global.kind else {
            return section.map_or(self.model == CodeModel::Large, |name| in_family(name, ".ltext"));
        };
        match (variable.code_model.map(|name| module.symbols.get(name)), section) {
            _ if global.thread_local.is_some() => false,
            (Some(b"small"), _) => false,
            (Some(b"large"), _) => true,
            (_, Some(name)) => [".lbss", ".ldata", ".lrodata"].iter().any(|family| in_family(name, family)),
            _ if matches!(self.model, CodeModel::Small | CodeModel::Kernel) => false,
            _ => {
                // An array that is declared with no size has 0.
                let size = module.types.alloc_size(global.value_type);
                size == 0 || size > self.threshold || is_from_linker(module, global)
            }
        }
    }
}

/// Whether the linker defines `global` as a boundary of the file or of a section, which may be anywhere.
fn is_from_linker(module: &Module, global: &Global) -> bool {
    let Name::Text(name) = global.name else { return false };
    let name = module.symbols.get(name);
    global.is_declaration()
        && (name == b"__ehdr_start" || name.starts_with(b"__start_") || name.starts_with(b"__stop_"))
}
