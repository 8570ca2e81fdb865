//! Calls: direct, through a pointer, to intrinsics and to inline assembly.

use hashbrown::HashSet;

use super::globals::convention;
use super::{Attempt, Body, require};
use crate::api::*;
use crate::ir::{self, AttrSet, GlobalId, Kinds, Op};

/// The attributes that say how a value is passed, and that a call and its callee must agree on.
const PASSING: Kinds = {
    use AttrKind::*;
    Kinds::of(&[SignExt, ZeroExt, InReg, ByVal, ByRef, SRet, Nest, AlignStack, SwiftSelf, SwiftAsync])
};

fn behind_aliases(module: &ir::Module, id: GlobalId) -> GlobalId {
    let target = |&id: &GlobalId| match module.global(id).kind {
        ir::GlobalKind::Alias(target) => module.constants.get(target).global(),
        _ => None,
    };
    std::iter::successors(Some(id), target).take(crate::text::limits::NESTING as usize).last().unwrap_or(id)
}

/// Gives direct calls their callee's convention and way of passing values: those that were built at or after the offset
/// `first_call`, and those of the functions that `changed`.
pub(super) fn follow_callees(
    module: &ir::Module,
    function: &mut ir::Function,
    first_call: u32,
    changed: &HashSet<GlobalId>,
) {
    let follow = |own: &mut AttrSet, callee: AttrSet| {
        if module.attr_kinds(callee).intersects(PASSING) {
            let is_in_memory = module.has_attr(callee, AttrKind::ByVal) || module.has_attr(callee, AttrKind::SRet);
            let passes = |kind: AttrKind| PASSING.has(kind) || kind == AttrKind::Align && is_in_memory;
            let passing: Vec<_> = module.attrs(callee).filter(|each| each.kind().is_some_and(passes)).collect();
            *own = module.attr_sets.with(*own, &passing);
        }
    };
    for inst in function.insts.keys() {
        let (Some(site), Some(id)) = (function[inst].op.call(), function.callee(inst)) else { continue };
        let id = behind_aliases(module, id);
        let is_affected = function[inst].span.start >= first_call || changed.contains(&id);
        let (callee, site) = (module.global(id), &mut function.calls[site]);
        if let Some(signature) = callee.signature().filter(|_| is_affected && callee.value_type == site.ty) {
            site.conv = signature.conv;
            follow(&mut site.result_attrs, signature.result_attrs);
            let arguments = function.arg_attrs[site.arg_attrs.range()].iter_mut();
            arguments.zip(&signature.param_attrs).for_each(|(own, &callee)| follow(own, callee));
        }
    }
}

impl Body<'_> {
    /// Makes `call` follow the function that it names now.
    pub(super) fn follow_new_callee(&mut self, call: ir::Inst) {
        self.builder.changed.extend(self.function.callee(call).map(|id| behind_aliases(&self.builder.module, id)));
    }

    /// A `call`, or an `invoke` if there are `targets`. Returns the instruction.
    pub(super) fn own_call(
        &mut self,
        ty: ir::Type,
        callee: ir::Value,
        arguments: &[Value],
        targets: &[Label],
    ) -> Attempt<Value> {
        let result =
            self.builder.module.types.as_function(ty).ok_or("a call needs a type from `Type::function`")?.result;
        require(self.function.type_of(callee).is_ptr(), "the callee is not a pointer")?;
        let mut operands = [vec![callee], self.operands(arguments)?].concat();
        for &target in targets {
            operands.push(self.block(target)?.into());
        }
        let site = self.function.plain_call_site(ty, arguments.len());
        self.emit(if targets.is_empty() { Op::Call(site) } else { Op::Invoke(site) }, result, &operands)
    }

    pub(super) fn call_function(
        &mut self,
        callee: FunctionRef,
        arguments: &[Value],
        targets: &[Label],
    ) -> Attempt<Value> {
        let id = self.builder.own(callee.0)?;
        let module = &self.builder.module;
        let is_variadic =
            module.types.as_function(module.global(self.function.id).value_type).is_some_and(|ty| ty.variadic);
        let starts_list =
            module.global(id).signature().and_then(|callee| callee.intrinsic) == Some(ir::Intrinsic::VaStart);
        require(is_variadic || !starts_list, "`llvm.va_start` is called only in a variadic function")?;
        let address = self.own_address(id);
        self.own_call(self.builder.module.global(id).value_type, address, arguments, targets)
    }

    fn call_value(&mut self, ty: Type, pointer: Value, arguments: &[Value], targets: &[Label]) -> Attempt<Value> {
        let ty = self.builder.types.write(&mut self.builder.module, ty)?;
        self.own_call(ty, self.operand(pointer)?, arguments, targets)
    }

    /// Runs `work`, which makes a call, and gives the result of that if it has one.
    #[track_caller]
    fn attempt_call(&mut self, method: &'static str, work: impl FnOnce(&mut Self) -> Attempt<Value>) -> Option<Value> {
        self.attempt(method, |body| {
            work(body).map(|call| Some(call).filter(|call| body.function.type_of(call.1) != ir::Type::VOID))
        })
    }

    /// `call`, with the callee's convention. There is no result if the callee returns `void`.
    #[track_caller]
    pub fn call(&mut self, callee: FunctionRef, arguments: &[Value]) -> Option<Value> {
        self.attempt_call("Body::call", |body| body.call_function(callee, arguments, &[]))
    }

    /// `call`, of the function at `pointer`, whose type is `ty`.
    #[track_caller]
    pub fn call_pointer(&mut self, ty: Type, pointer: Value, arguments: &[Value]) -> Option<Value> {
        self.attempt_call("Body::call_pointer", |body| body.call_value(ty, pointer, arguments, &[]))
    }

    /// `invoke`: a call that ends the block, and goes on at `normal`, or at `unwind` if an exception passes.
    #[track_caller]
    pub fn invoke(&mut self, callee: FunctionRef, arguments: &[Value], normal: Label, unwind: Label) -> Option<Value> {
        self.attempt_call("Body::invoke", |body| body.call_function(callee, arguments, &[normal, unwind]))
    }

    /// Like [`Body::invoke`], of the function at `pointer`, whose type is `ty`.
    #[track_caller]
    pub fn invoke_pointer(
        &mut self,
        ty: Type,
        pointer: Value,
        arguments: &[Value],
        normal: Label,
        unwind: Label,
    ) -> Option<Value> {
        self.attempt_call("Body::invoke_pointer", |body| body.call_value(ty, pointer, arguments, &[normal, unwind]))
    }

    /// The type of a function that takes just `arguments`.
    fn fitting_type(&mut self, result: Option<Type>, arguments: &[Value]) -> Attempt<ir::Type> {
        let result = result.map_or(Ok(ir::Type::VOID), |ty| self.sized(ty))?;
        let params: Vec<ir::Type> =
            self.operands(arguments)?.into_iter().map(|value| self.function.type_of(value)).collect();
        Ok(self.builder.module.types.function(result, &params, false))
    }

    /// Declares and calls an intrinsic by its whole name, such as `llvm.smax.i32`.
    #[track_caller]
    pub fn intrinsic(&mut self, name: &str, result: Option<Type>, arguments: &[Value]) -> Option<Value> {
        self.attempt_call("Body::intrinsic", |body| {
            require(name.starts_with("llvm."), "an intrinsic's name starts with `llvm.`")?;
            let ty = body.fitting_type(result, arguments)?;
            let callee = body.builder.declare_typed(name, ty)?;
            body.call_function(callee, arguments, &[])
        })
    }

    /// Inline assembly that has side effects, with a template and constraints as LLVM's language reference has them.
    #[track_caller]
    pub fn inline_asm(
        &mut self,
        template: &str,
        constraints: &str,
        result: Option<Type>,
        arguments: &[Value],
    ) -> Option<Value> {
        self.attempt_call("Body::inline_asm", |body| {
            let is_closed = |constraint: &str| constraint.rfind('{') <= constraint.rfind('}');
            require(constraints.split(',').all(is_closed), "a `{` in the constraints is never closed")?;
            let [template, constraints] =
                [template, constraints].map(|text| body.builder.module.symbols.intern(text.as_bytes()));
            let asm = ir::InlineAsm {
                template,
                constraints,
                side_effect: true,
                align_stack: false,
                intel_dialect: false,
                unwind: false,
            };
            let callee = body.function.constants.intern(ir::Type::PTR, ir::Constant::InlineAsm(Box::new(asm)));
            body.fitting_type(result, arguments).and_then(|ty| body.own_call(ty, callee.into(), arguments, &[]))
        })
    }

    fn site(&self, call: Value) -> Attempt<ir::CallId> {
        Ok(self.function[self.changing(call)?].op.call().ok_or("the instruction is not a call")?)
    }

    /// Marks a `call` as `tail`, `musttail` or `notail`.
    #[track_caller]
    pub fn set_tail(&mut self, call: Value, kind: TailKind) {
        self.attempt("Body::set_tail", |body| {
            let Op::Call(site) = body.function[body.changing(call)?].op else {
                return Err("the instruction is not a `call`".into());
            };
            body.function.calls[site].tail = Some(kind);
            Ok(())
        })
    }

    /// Gives a call through a pointer its convention. A direct call follows its callee.
    #[track_caller]
    pub fn set_convention(&mut self, call: Value, conv: CallingConv) {
        self.attempt("Body::set_convention", |body| {
            let site = body.site(call)?;
            let module = &body.builder.module;
            let callee = body
                .function
                .callee(body.inst(call)?)
                .and_then(|id| module.global(behind_aliases(module, id)).signature());
            require(
                callee.is_none_or(|callee| callee.conv == conv),
                "a direct call has its callee's convention; set that",
            )?;
            convention(conv).map(|conv| body.function.calls[site].conv = conv)
        })
    }

    pub(super) fn add_site_attribute(&mut self, call: Value, place: Place, attribute: &Attribute) -> Attempt<()> {
        let site = self.site(call)?;
        let site = &mut self.function.calls[site];
        let set = match place {
            Place::Function => Some(&mut site.fn_attrs),
            Place::Result => Some(&mut site.result_attrs),
            Place::Parameter(index) => self.function.arg_attrs[site.arg_attrs.range()].get_mut(index),
        };
        let new = self.builder.with_attribute(set.as_deref().copied(), place, attribute)?;
        set.into_iter().for_each(|set| *set = new);
        Ok(())
    }

    /// Adds an attribute to a call, to its result or to an argument.
    #[track_caller]
    pub fn add_call_attribute(&mut self, call: Value, place: Place, attribute: impl Into<Attribute>) {
        self.attempt("Body::add_call_attribute", |body| body.add_site_attribute(call, place, &attribute.into()))
    }
}
