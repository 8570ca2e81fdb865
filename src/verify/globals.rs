//! Linkage, initialisers, aliases, ifuncs and comdats.

use super::*;

impl Report<'_> {
    pub(super) fn globals(&mut self) {
        for &id in &self.module.order {
            self.linkage(self.module.global(id));
        }
    }

    fn linkage(&mut self, global: &Global) {
        let (linkage, span) = (global.linkage, global.span);
        let allowed = match &global.kind {
            _ if global.is_declaration() => matches!(linkage, Linkage::External | Linkage::ExternWeak),
            GlobalKind::Variable(_) => linkage != Linkage::ExternWeak,
            GlobalKind::IFunc(_) if linkage == Linkage::AvailableExternally => false,
            _ => !matches!(linkage, Linkage::ExternWeak | Linkage::Common | Linkage::Appending),
        };
        if !allowed {
            let state = if global.is_declaration() { "only declared" } else { "defined here" };
            self.error(
                span,
                format!("{} that is {state} cannot have `{}` linkage", global.kind.noun(), linkage.name()),
            );
        }
        let is_default = global.visibility == Visibility::Default;
        if linkage.is_local() {
            self.require(is_default, span, "a `private` or `internal` global cannot be `hidden` or `protected`");
            self.require(
                global.dll_storage.is_none(),
                span,
                "a `private` or `internal` global cannot be `dllimport` or `dllexport`",
            );
        }
        match global.dll_storage {
            Some(DllStorage::Export) => {
                _ = self.require(
                    global.visibility != Visibility::Hidden,
                    span,
                    "a `dllexport` global cannot be `hidden`",
                )
            }
            Some(DllStorage::Import) => {
                self.require(
                    is_default && !global.dso_local,
                    span,
                    "a `dllimport` global cannot be `dso_local`, `hidden` or `protected`",
                );
                let is_elsewhere = global.is_declaration() || linkage == Linkage::AvailableExternally;
                self.require(is_elsewhere, span, "a `dllimport` global cannot be defined here");
            }
            None => {}
        }
    }
}
