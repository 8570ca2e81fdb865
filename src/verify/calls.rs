//! Calls: arguments against the call's type, and that against the callee's.

use super::*;
use crate::text::{cast_advice, global_text};

impl Checker<'_> {
    pub(super) fn call(&mut self, inst: Inst, site: &CallSite) {
        let (module, function) = (self.module, self.function);
        let ty = module.types.as_function(site.ty).expect("a call has a function type");
        if !self.arguments_fit(inst, ty) {
            return;
        }
        if let Some(callee) = function.callee(inst) {
            self.direct_call(inst, site, callee);
        }
    }

    fn arguments_fit(&mut self, inst: Inst, ty: &FunctionType) -> bool {
        let (function, args) = (self.function, self.function.call_args(inst));
        if args.len() < ty.params.len() || args.len() > ty.params.len() && !ty.variadic {
            let least = if ty.variadic { "at least " } else { "" };
            let message =
                format!("this call's type takes {least}{}, but it is given {}", arguments(ty.params.len()), args.len());
            return self.require(false, inst, &message);
        }
        let Some(index) = args.iter().zip(&ty.params).position(|(&arg, &param)| function.type_of(arg) != param) else {
            return true;
        };
        let (given, wanted) = (function.type_of(args[index]), ty.params[index]);
        let message = format!(
            "this argument is `{}`, but the call's type takes `{}`",
            self.report.show(given),
            self.report.show(wanted)
        );
        self.report
            .add(Diagnostic::error(function.operand_span(inst, 1 + index), message).note(cast_advice(given, wanted)));
        false
    }

    fn direct_call(&mut self, inst: Inst, site: &CallSite, callee: GlobalId) {
        let global = self.module.global(callee);
        let Some(signature) = global.signature() else { return };
        if global.value_type != site.ty {
            self.mismatch(inst, site, callee);
        } else if signature.conv != site.conv {
            let message =
                format!("this call's calling convention is not that of `{}`", global_text(self.module, callee));
            let warning =
                Diagnostic::warning(self.function.operand_span(inst, 0), message).related(global.span, "declared here");
            self.report.add(
                warning
                    .note("this is legal, but running it is undefined behaviour; repeat the convention after `call`"),
            );
        }
    }

    #[cold]
    fn mismatch(&mut self, inst: Inst, site: &CallSite, callee: GlobalId) {
        let (module, function, global) = (self.module, self.function, self.module.global(callee));
        let (Some(given), Some(own)) = (module.types.as_function(site.ty), module.types.as_function(global.value_type))
        else {
            return;
        };
        let (name, own_text) = (global_text(module, callee), self.report.show(global.value_type));
        let differing = given.params.iter().zip(&own.params).position(|(given, own)| given != own);
        let note = match differing {
            Some(index) => format!(
                "it takes `{}` here, not `{}`",
                self.report.show(own.params[index]),
                self.report.show(given.params[index])
            ),
            None if given.result != own.result => {
                format!("it returns `{}`, not `{}`", self.report.show(own.result), self.report.show(given.result))
            }
            None if own.variadic && !given.variadic => {
                format!("a call to a variadic function states its type: `call {own_text} {name}(...)`")
            }
            None if given.params.len() == own.params.len() => "it is not variadic".into(),
            None => format!("it takes {}, not {}", arguments(own.params.len()), given.params.len()),
        };
        let message = format!("`{name}` is called as `{}`, which is not its type", self.report.show(site.ty));
        let span = function.operand_span(inst, differing.map_or(0, |index| 1 + index));
        let mut diagnostic = if name.starts_with("@llvm.") {
            Diagnostic::error(span, message)
        } else {
            Diagnostic::warning(span, message)
        };
        if global.span != Span::default() {
            diagnostic = diagnostic.related(global.span, format!("declared as `{own_text}`"));
        }
        self.report.add(diagnostic.note(note));
    }
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
