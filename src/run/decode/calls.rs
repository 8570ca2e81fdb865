//! Calls, and what attributes promise of arguments and results.

use super::*;
use crate::run::step::{Argument, Call, Callee, Promise, Tail};
use crate::text::global_text;

impl Decoder<'_> {
    /// A `call`, `invoke` or `callbr`.
    pub(super) fn call(&mut self, inst: Inst) -> Flow<()> {
        let (function, module) = (self.function, self.module);
        let mut blocks = function.operands(inst).iter().filter_map(|operand| operand.as_block());
        let (normal, unwind) = (blocks.next(), blocks.next().filter(|_| matches!(function[inst].op, Op::Invoke(_))));
        let reserved = function.callee(inst).filter(|&id| module.is_reserved(module.global(id)));
        match (function.constant(function.operands(inst)[0]), reserved) {
            (Some(Constant::InlineAsm(asm)), _) => self.inline_asm(inst, asm)?,
            (_, Some(id)) => {
                if self.intrinsic(inst, id)?.is_none() {
                    return Fault::unavailable(format!("irc-run cannot run this use of `{}`", global_text(module, id)))
                        .into();
                }
            }
            _ => self.plain_call(inst, unwind)?,
        }
        normal.filter(|_| function[inst].op.is_terminator()).map_or(Ok(()), |normal| self.jump(inst, normal))
    }

    fn plain_call(&mut self, inst: Inst, unwind: Option<Block>) -> Flow<()> {
        let (function, module, site) = (self.function, self.module, self.function.site(inst));
        // A weak function may be missing, which makes the call one through a null pointer.
        let is_plain = |&id: &GlobalId| {
            module.global(id).signature().is_some() && module.global(id).linkage != Linkage::ExternWeak
        };
        let direct = function.callee(inst).filter(is_plain);
        let own = direct.filter(|&id| module.global(id).value_type == site.ty).map(|id| module.signature(id));
        let callee = match direct {
            Some(id) => Callee::Direct(id),
            None => Callee::Indirect(self.operand(function.operands(inst)[0])?.reg),
        };
        let mut args = Vec::new();
        for (index, (&value, &attrs)) in function.call_args(inst).iter().zip(function.attrs_of_args(inst)).enumerate() {
            let sets = [attrs, own.and_then(|own| own.param_attrs.get(index).copied()).unwrap_or_default()];
            args.push(self.argument(value, sets)?);
        }
        let result = self.operand(inst.into())?;
        let tail = if args.iter().any(|arg| arg.by_value.is_some()) { Tail::Never } else { self.tail(inst) };
        let is_variadic = self.types.as_function(module.global(function.id).value_type).is_some_and(|ty| ty.variadic);
        let call = Call {
            callee,
            ty: site.ty,
            conv: site.conv,
            args: args.into(),
            result,
            result_len: self.len(result.ty),
            tail: if is_variadic { Tail::Never } else { tail },
            forwards: is_variadic && site.tail == Some(TailKind::MustTail),
            landing: unwind.map(|to| self.landing(to)).transpose()?,
        };
        self.emit(Step::Call(Box::new(call)));
        let declared = own.filter(|own| !own.defined).map(|own| own.fn_attrs).unwrap_or_default();
        if self.globals.is_checked
            && [site.fn_attrs, declared].iter().any(|&set| module.has_attr(set, AttrKind::NoReturn))
        {
            self.emit(Step::Stop(Box::new(Fault::undefined("a `noreturn` call returns"))));
        }
        // A definition checks its own attributes as it returns.
        let of_callee = own.map(|own| own.result_attrs).unwrap_or_default();
        let is_defined = own.is_some_and(|own| own.defined);
        if !is_defined || site.result_attrs != of_callee {
            let sets = [site.result_attrs, if is_defined { AttrSet::EMPTY } else { of_callee }];
            self.restrict(result, result, self.promise_of_attributes(result.ty, sets));
            if sets.iter().any(|&set| module.has_attr(set, AttrKind::NoUndef)) {
                self.require(result, "a `noundef` result");
            }
        }
        Ok(())
    }

    /// `sets` are the attributes of the call and of the callee.
    fn argument(&mut self, value: Value, sets: [AttrSet; 2]) -> Flow<Argument> {
        let (module, given) = (self.module, self.operand(value)?);
        let [is_noundef, is_inreg] =
            [AttrKind::NoUndef, AttrKind::InReg].map(|kind| sets.iter().any(|&set| module.has_attr(set, kind)));
        let by_value = sets.iter().find_map(|&set| module.attr_type(set, AttrKind::ByVal)).map(|ty| {
            let stated = sets.iter().filter_map(|&set| module.attr_align(set, AttrKind::Align)).max();
            (self.types.alloc_size(ty), stated.unwrap_or(self.types.align(ty)).bytes())
        });
        // With `byval`, the alignment is that of the copy.
        let value = if by_value.is_some() { given } else { self.as_promised(given, sets)? };
        Ok(Argument { value, len: self.len(value.ty), is_noundef, is_inreg, by_value })
    }

    fn tail(&self, call: Inst) -> Tail {
        let (function, site) = (self.function, self.function.site(call));
        let returns_result = function.next(call).is_some_and(|next| {
            function[next].op == Op::Ret && function.operands(next).iter().all(|&value| value == call.into())
        });
        let is_guaranteed = site.conv.guarantees_tail_calls(false);
        match site.tail {
            Some(TailKind::MustTail) => Tail::Always,
            Some(TailKind::Tail) if returns_result && is_guaranteed => Tail::Always,
            Some(TailKind::Tail) if returns_result => Tail::Allowed,
            _ => Tail::Never,
        }
    }

    /// What is to be checked of a value of type `ty`, if anything is.
    pub(super) fn promise(
        &self,
        ty: Type,
        ranges: Vec<[ApInt; 2]>,
        is_nonnull: bool,
        align: Option<Align>,
    ) -> Option<Promise> {
        let promise = match ty.address_space() {
            Some(_) if is_nonnull => {
                Promise { align: align.map_or(1, Align::bytes), ..Promise::not_zero(self.width(ty)) }
            }
            Some(_) => Promise { ranges: Vec::new(), align: align.map_or(1, Align::bytes) },
            None => Promise { ranges, align: 1 },
        };
        Some(promise).filter(|promise| self.globals.is_checked && (promise.align > 1 || !promise.ranges.is_empty()))
    }

    fn promise_of_attributes(&self, ty: Type, sets: [AttrSet; 2]) -> Option<Promise> {
        let module = self.module;
        let range =
            sets.iter().find_map(|&set| module.attr_range(set)).filter(|range| Some(range[0].width()) == ty.int_bits());
        let is_nonnull = sets.iter().any(|&set| module.has_attr(set, AttrKind::NonNull));
        let align = sets.iter().filter_map(|&set| module.attr_align(set, AttrKind::Align)).max();
        self.promise(ty, range.into_iter().cloned().collect(), is_nonnull, align)
    }

    /// `value`, or poison where it breaks the attributes.
    pub(super) fn as_promised(&mut self, value: Operand, sets: [AttrSet; 2]) -> Flow<Operand> {
        let Some(promise) = self.promise_of_attributes(value.ty, sets) else { return Ok(value) };
        let result = self.fresh(value.ty)?;
        self.restrict(result, value, Some(promise));
        Ok(result)
    }

    pub(super) fn restrict(&mut self, to: Operand, from: Operand, promise: Option<Promise>) {
        let Some(promise) = promise else { return };
        for index in 0..lanes(to.ty) {
            self.emit(Step::Restrict {
                to: self.lane(to, index).reg,
                from: self.lane(from, index),
                promise: promise.clone(),
            });
        }
    }

    pub(super) fn require(&mut self, value: Operand, what: &'static str) {
        let len = self.len(value.ty);
        if self.globals.is_checked && len > 0 {
            self.emit(Step::Require { from: value.reg, len, what });
        }
    }
}
