//! Globals: their linkage, and the initial values of variables.

use super::aliases::is_defined_elsewhere;
use super::*;

impl Report<'_> {
    pub(super) fn globals(&mut self) {
        let module = self.module;
        let (misfits, aliases_end) = (Misfits::of(module, &module.constants), self.alias_chains());
        for global in module.order.iter().map(|&id| module.global(id)) {
            self.linkage(global);
            self.global_attachments(global);
            match &global.kind {
                GlobalKind::Variable(variable) => self.variable(global, variable),
                GlobalKind::Function(signature) => self.signature(global, signature),
                &GlobalKind::Alias(target) => self.alias(global, target),
                &GlobalKind::IFunc(resolver) if aliases_end => self.ifunc(global, resolver),
                GlobalKind::IFunc(_) => {}
            }
            if let Some(why) = global.constants().find_map(|constant| misfits.get(constant)) {
                self.error(global.span, why);
            }
        }
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        let (module, ty, span) = (self.module, global.value_type, global.span);
        self.require(!module.types.holds_scalable(ty), span, "a global variable cannot hold a scalable vector");
        self.require(
            global.linkage != Linkage::Appending || ty.kind() == TypeKind::Array,
            span,
            "an `appending` variable must be an array",
        );
        let Some(value) = variable.initializer else { return };
        if !module.types.is_sized(ty) {
            self.error(span, format!("a variable needs a type with a size, and `{}` has none", self.show(ty)));
        } else if module.types.alloc_size(ty) > limits::VARIABLE_BYTES {
            self.error(
                span,
                format!("this variable is larger than the limit of 2^{} bytes", limits::VARIABLE_BYTES.ilog2()),
            );
        }
        if global.linkage == Linkage::Common {
            let is_plain = module.constants.is_zero(value) && !variable.constant && global.comdat.is_none();
            self.require(
                is_plain,
                span,
                "a `common` variable must start as zero, and cannot be `constant` or in a comdat",
            );
        }
        if let Name::Text(name) = global.name {
            self.special_variable(global, module.symbols.get(name), value);
        }
    }

    /// The lists that mean something to the linker.
    fn special_variable(&mut self, global: &Global, name: &[u8], value: Const) {
        let (module, span) = (self.module, global.span);
        let element = module.types.as_array(global.value_type).map(|(element, _)| element);
        match name {
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let fields = element.map(|element| module.types.struct_body(element).map(|body| &body.fields[..]));
                let fits = fields.is_none_or(
                    |fields| matches!(fields, Some([Type::I32, function, data]) if function.is_ptr() && data.is_ptr()),
                );
                self.require(
                    fits,
                    span,
                    "each element of this list is `{ i32, ptr, ptr }`: a priority, a function, and a global or `null`",
                );
            }
            b"llvm.used" | b"llvm.compiler.used" => {
                let is_named = |&member: &Const| {
                    self.global_behind(member).is_some_and(|global| matches!(global.name, Name::Text(_)))
                };
                let fits =
                    matches!(module.constants.get(value), Constant::Aggregate(members) if members.iter().all(is_named));
                self.require(fits || element.is_none(), span, "each element of this list is a global that has a name");
            }
            _ => return,
        }
        self.require(global.linkage == Linkage::Appending, span, "this list must have `appending` linkage");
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
        self.require(
            global.comdat.is_none() || !is_defined_elsewhere(global),
            span,
            "only a definition can be in a comdat",
        );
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
                self.require(is_defined_elsewhere(global), span, "a `dllimport` global cannot be defined here");
            }
            None => {}
        }
    }
}
