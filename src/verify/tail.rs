//! `musttail` calls, which must be able to reuse their caller's frame.

use super::*;

/// Attributes that change how an argument is passed.
#[rustfmt::skip]
const PASSING: [AttrKind; 10] = [
    AttrKind::SRet, AttrKind::ByVal, AttrKind::InAlloca, AttrKind::InReg, AttrKind::AlignStack, AttrKind::SwiftSelf,
    AttrKind::SwiftAsync, AttrKind::SwiftError, AttrKind::Preallocated, AttrKind::ByRef,
];

impl Checker<'_> {
    pub(super) fn must_tail(&mut self, inst: Inst, site: &CallSite, ty: &FunctionType) {
        self.require(
            self.returns_at_once(inst),
            inst,
            "a `musttail` call must be followed at once by a `ret` of its result",
        );
        if let Some(what) = self.difference_from_caller(inst, site, ty) {
            let error = Diagnostic::error(self.function[inst].span, format!("a `musttail` call must {what}"));
            self.report.add(error.related(self.own().0.span, "its caller"));
        }
    }

    fn returns_at_once(&self, call: Inst) -> bool {
        let function = self.function;
        let mut rest = std::iter::successors(function.next(call), |&inst| function.next(inst));
        let mut next = || rest.next();
        let (result, ret) = match next() {
            Some(cast)
                if function[cast].op == Op::Cast(CastOp::BitCast) && function.operands(cast) == [call.into()] =>
            {
                (cast, next())
            }
            other => (call, other),
        };
        let is_result = |&value: &Value| {
            value == result.into() || matches!(function.constant(value), Some(Constant::Undef | Constant::Poison))
        };
        ret.is_some_and(|ret| function[ret].op == Op::Ret && function.operands(ret).iter().all(is_result))
    }

    fn difference_from_caller(&self, inst: Inst, site: &CallSite, ty: &FunctionType) -> Option<&'static str> {
        let (module, function, (_, signature, own)) = (self.module, self.function, self.own());
        let given = &function.arg_attrs[site.arg_attrs.range()];
        let is_intrinsic = function.callee(inst).is_some_and(|id| module.is_reserved(module.global(id)));
        if ty.result != own.result || ty.variadic != own.variadic {
            Some("return what its caller returns, and be variadic exactly when that is")
        } else if site.conv != signature.conv {
            Some("have its caller's calling convention")
        } else if matches!(function.constant(function.operands(inst)[0]), Some(Constant::InlineAsm(_))) {
            Some("call a function, not inline assembly")
        } else if matches!(site.conv.name(), Some("tailcc" | "swifttailcc")) {
            let barred =
                [AttrKind::InAlloca, AttrKind::InReg, AttrKind::SwiftError, AttrKind::Preallocated, AttrKind::ByRef];
            let has_barred = given
                .iter()
                .chain(&signature.param_attrs)
                .any(|&set| barred.iter().any(|&kind| module.has_attr(set, kind)));
            (has_barred || own.variadic).then_some("pass only plain, fixed arguments under this convention")
        } else if ty.params != own.params && !is_intrinsic {
            Some("have its caller's parameter types")
        } else {
            let alike = |(&given, &own): (&AttrSet, &AttrSet)| {
                PASSING.iter().all(|&kind| module.attr(given, kind) == module.attr(own, kind))
            };
            (!given.iter().zip(&signature.param_attrs).all(alike))
                .then_some("pass each argument as its caller's is passed: `byval`, `sret` and `inreg` must agree")
        }
    }
}
