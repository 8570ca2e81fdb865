//! What a call may do, from the attributes of its site and its callee, and from what was inferred of the callee's body.

use super::Facts;
use crate::ir::*;

impl<'a> Facts<'a> {
    /// The header of the function itself.
    #[inline]
    pub fn signature(self) -> &'a Signature {
        self.module.signature(self.function.id)
    }

    /// The header of the function that `call` names, if the call has that function's type.
    #[inline]
    pub fn callee_signature(self, call: Inst) -> Option<&'a Signature> {
        let callee = self.module.global(self.function.callee(call)?);
        callee.signature().filter(|_| callee.value_type == self.function.site(call).ty)
    }

    /// The keywords among the function attributes of a call and of its callee.
    pub fn call_kinds(self, call: Inst) -> Kinds {
        let callee = self.function.callee(call).and_then(|callee| self.module.global(callee).signature());
        let own = self.module.attr_kinds(self.function.site(call).fn_attrs);
        callee.map_or(own, |callee| own.union(self.module.attr_kinds(callee.fn_attrs)))
    }

    /// Only a coroutine can find itself on another thread.
    pub(super) fn intrinsic_memory(self, intrinsic: Intrinsic) -> MemoryEffects {
        let is_coroutine = || self.module.has_attr(self.signature().fn_attrs, AttrKind::PresplitCoroutine);
        match intrinsic {
            Intrinsic::ThreadlocalAddress if !is_coroutine() => MemoryEffects::NONE,
            _ => intrinsic.effects(),
        }
    }

    /// What a `call`, `invoke` or `callbr` does as a whole. [`Facts::argument_access`] and [`Facts::captures`] tell of
    /// its arguments.
    pub fn call_facts(self, call: Inst) -> CallFacts {
        let (module, site, callee) = (self.module, self.function.site(call), self.callee_signature(call));
        let mut facts = site.inferred;
        if let Some(intrinsic) = callee.and_then(|callee| callee.intrinsic) {
            use Intrinsic::*;
            facts.memory = self.intrinsic_memory(intrinsic);
            facts.promises = match intrinsic {
                Looptrap | Trap | Ubsantrap => Promises::NO_UNWIND | Promises::NO_RETURN,
                Stacksave | Stackrestore | VaStart | VaCopy | VaEnd => Promises::GOES_ON,
                _ if facts.memory == MemoryEffects::ANY => Promises::NO_UNWIND,
                _ => Promises::GOES_ON,
            };
            return facts;
        }
        let (own, result) = callee.map_or((AttrSet::EMPTY, AttrSet::EMPTY), |own| (own.fn_attrs, own.result_attrs));
        let kinds = module.attr_kinds(site.fn_attrs).union(module.attr_kinds(own));
        let is_fresh = [site.result_attrs, result].into_iter().any(|set| module.has_attr(set, AttrKind::NoAlias));
        let asm = match self.function.constant(self.function.operands(call)[0]) {
            Some(Constant::InlineAsm(asm)) => Some(asm),
            _ => None,
        };
        let stated = [
            (kinds.has(AttrKind::NoUnwind) || asm.is_some_and(|asm| !asm.unwind), Promises::NO_UNWIND),
            (kinds.has(AttrKind::WillReturn), Promises::WILL_RETURN),
            (kinds.has(AttrKind::NoReturn), Promises::NO_RETURN),
            (is_fresh, Promises::FRESH_RESULT),
        ];
        stated.into_iter().filter(|&(holds, _)| holds).for_each(|(_, promise)| facts.promises |= promise);
        facts.memory = facts.memory.both(module.attr_memory(site.fn_attrs)).both(module.attr_memory(own));
        // These do more than any attribute says: their place in the control flow matters, or the state of the floats.
        const PINNED: Kinds = Kinds::of(&[AttrKind::Convergent, AttrKind::ReturnsTwice, AttrKind::StrictFp]);
        if !site.bundles.is_empty() || kinds.intersects(PINNED) || asm.is_some_and(|asm| asm.side_effect) {
            facts.memory = MemoryEffects::ANY;
        }
        facts
    }

    /// The attributes of argument `index`, at the site and on the callee.
    fn argument_attrs(self, call: Inst, index: usize) -> [AttrSet; 2] {
        let own = self.callee_signature(call).and_then(|callee| callee.param_attrs.get(index).copied());
        [self.function.attrs_of_args(call)[index], own.unwrap_or_default()]
    }

    pub fn argument_kinds(self, call: Inst, index: usize) -> Kinds {
        let [site, own] = self.argument_attrs(call, index).map(|set| self.module.attr_kinds(set));
        site.union(own)
    }

    /// What a call with these `facts` may do through its argument `index`.
    pub fn argument_access(self, call: Inst, facts: &CallFacts, index: usize) -> ModRef {
        let (kinds, most) = (self.argument_kinds(call, index), facts.memory.on(MemoryKind::Arguments));
        match () {
            _ if kinds.has(AttrKind::ByVal) => ModRef::Read,
            _ if kinds.has(AttrKind::ReadNone) => ModRef::None,
            _ if kinds.has(AttrKind::ReadOnly) || has_bit(facts.unwritten, index) => most.both(ModRef::Read),
            _ if kinds.has(AttrKind::WriteOnly) => most.both(ModRef::Write),
            _ => most,
        }
    }

    /// What a call may keep of its argument `index`, in memory or in its result.
    pub fn captures(self, call: Inst, index: usize) -> Captured {
        use Intrinsic::*;
        let stated = |set: AttrSet| match self.module.attr(set, AttrKind::Captures) {
            Some(Attribute::Captures(Captures { other, result })) => other | result,
            _ if self.module.attr_kinds(set).intersects(Kinds::of(&[AttrKind::NoCapture, AttrKind::ByVal])) => {
                Captured::empty()
            }
            _ => Captured::all(),
        };
        match self.function.intrinsic(self.module, call) {
            Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline | LifetimeStart | LifetimeEnd) => {
                Captured::empty()
            }
            Some(Objectsize | Prefetch | InvariantStart | InvariantEnd) => Captured::empty(),
            _ => {
                let [site, own] = self.argument_attrs(call, index).map(stated);
                let is_inferred = has_bit(self.function.site(call).inferred.uncaptured, index);
                site & own & if is_inferred { Captured::ADDRESS } else { Captured::all() }
            }
        }
    }

    /// Whether `call` has `allockind(...)` with `word` in it, such as `alloc`, `zeroed` or `free`.
    pub fn has_alloc_kind(self, call: Inst, word: &str) -> bool {
        let has_word = |set: AttrSet| match self.module.attr(set, AttrKind::AllocKind) {
            Some(Attribute::Text(_, words)) => self
                .module
                .symbols
                .get(words)
                .split(|byte| !byte.is_ascii_alphabetic())
                .any(|own| own == word.as_bytes()),
            _ => false,
        };
        let kinds = self.call_kinds(call);
        kinds.has(AttrKind::AllocKind)
            && (!kinds.has(AttrKind::NoBuiltin) || kinds.has(AttrKind::Builtin))
            && self.callee_signature(call).is_some_and(|callee| has_word(callee.fn_attrs))
    }

    /// Whether the function's constants, which may no longer be in use, name a global that passes `test`.
    pub fn may_name(self, test: impl Fn(&Global) -> bool) -> bool {
        let pool = &self.function.constants;
        pool.ids().any(|id| matches!(pool.get(id), &Constant::Global(global) if test(self.module.global(global))))
    }

    /// Whether the function may call `setjmp` or its kin, and so has edges that its graph does not show.
    pub fn calls_setjmp(self) -> bool {
        let module = self.module;
        let is_setjmp = |global: &Global| {
            global.signature().is_some_and(|own| module.has_attr(own.fn_attrs, AttrKind::ReturnsTwice))
                || matches!(
                    module.name_of(global),
                    Some(b"setjmp" | b"_setjmp" | b"sigsetjmp" | b"__sigsetjmp" | b"vfork" | b"llvm.eh.sjlj.setjmp")
                )
        };
        self.may_name(is_setjmp)
            || self.function.calls.values().any(|site| module.has_attr(site.fn_attrs, AttrKind::ReturnsTwice))
    }

    pub fn is_lifetime_marker(self, inst: Inst) -> bool {
        matches!(self.function[inst].op, Op::Call(_))
            && matches!(
                self.function.intrinsic(self.module, inst),
                Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
            )
    }
}

fn has_bit(set: u16, index: usize) -> bool {
    set.unbounded_shr(index as u32) & 1 != 0
}
