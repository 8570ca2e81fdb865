//! The declarations of C functions against their true types, and the strings that calls pass them.

use super::*;
use crate::analysis::text_at;
use crate::diagnostic::Span;
use crate::text::{declaration_text, name_text};

impl Warner<'_> {
    /// A function with another number of parameters is taken for a namesake, such as a course's own `read()`.
    pub(super) fn declaration(&self, id: GlobalId, name: &str, prototype: Prototype) -> Option<Diagnostic> {
        let (global, signature) = (self.module.global(id), self.module.signature(id));
        let (own, count) = (self.module.types.as_function(global.value_type)?, prototype.params().count());
        let mistaken = |span: Span, what: String| {
            let warning = Warning::LibraryType.at(span, format!("C's `{name}` {what}"));
            let line = declaration_text(self.module, name, prototype, self.widths);
            Some(warning.note(match line {
                Some(line) => format!("write `{line}`, and call it with those types"),
                None => "`size_t` and `long` are `i32` on MIPS32 and i686, and `i64` on x86-64".into(),
            }))
        };
        if prototype.is_variadic() && !own.variadic && own.params.len() >= count && own.params[count - 1].is_ptr() {
            return mistaken(global.span, "is variadic, and may not find the arguments of a call that is not".into());
        } else if own.params.len() != count || own.variadic && !prototype.is_variadic() {
            return None;
        }
        let mut params = prototype.params().zip(&own.params).enumerate();
        if let Some((index, (wanted, &given))) = params.find(|&(_, (wanted, &ty))| !wanted.admits(ty, self.widths)) {
            let span = signature.param_spans.get(index).copied().unwrap_or(global.span);
            return mistaken(span, format!("takes {}, not `{}`", self.describe(wanted), self.show(given)));
        }
        // A result may be ignored, and one that does not exist is never read by mistake.
        let is_right = own.result == Type::VOID
            || prototype.result() == CType::Void
            || prototype.result().admits(own.result, self.widths);
        (!is_right).then_some(())?;
        mistaken(global.span, format!("returns {}, not `{}`", self.describe(prototype.result()), self.show(own.result)))
    }

    /// `ty` in IR's words, and in C's where that explains them.
    pub(super) fn describe(&self, ty: CType) -> String {
        match (ty, ty.in_ir(self.widths).map(|own| self.show(own))) {
            (_, None) => format!("a `{}`, which is `i32` or `i64`", ty.name()),
            (CType::Long | CType::Size, Some(text)) => format!("a `{}`, which is `{text}` on this target", ty.name()),
            (_, Some(text)) => format!("`{text}`"),
        }
    }

    /// The first mistake in what a call passes to a C function.
    #[inline]
    pub(super) fn call(&self, function: &Function, call: Inst) -> Option<Diagnostic> {
        let (name, prototype) = self.library[function.callee(call)?]?;
        function.block_of(call)?;
        let mut params = prototype.params().zip(0..function.call_args(call).len());
        params.find_map(|(param, index)| match param {
            CType::String => self.string(function, call, index, name),
            CType::PrintFormat | CType::ScanFormat => {
                self.string(function, call, index, name).or_else(|| self.format(function, call, index, param, name))
            }
            _ => None,
        })
    }

    /// `callee` reads argument `index` up to a zero byte.
    pub(super) fn string(&self, function: &Function, call: Inst, index: usize, callee: &str) -> Option<Diagnostic> {
        let (global, text) = text_at(self.module, function, function.call_args(call)[index])?;
        // From the end, where a long string has its zero.
        memchr::memrchr(0, text).is_none().then_some(())?;
        let name = name_text(self.module, '@', global.name);
        let message = format!("`{callee}` reads past the end of `{name}`, which has no terminating zero");
        let warning = Warning::UnterminatedString.at(function.operand_span(call, 1 + index), message);
        Some(warning.related(global.span, "defined here").note("end the string with `\\00`, and add one to its length"))
    }
}
