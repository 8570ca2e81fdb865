//! What forbids inlining a call, and what a caller inherits from the functions that are inlined into it.

use smallvec::SmallVec;

use crate::edit::Editor;
use crate::ir::{AttrKind::*, *};
use crate::opt::module::Finished;
use crate::opt::{Context, cfg};

/// The attributes that say how a function is compiled.
pub struct Traits {
    features: Option<Symbol>,
    /// Those on which caller and callee must agree.
    shared: SmallVec<[(Symbol, Option<Symbol>); 4]>,
    /// Those that the caller must have if the callee has.
    binding: SmallVec<[(Symbol, Option<Symbol>); 2]>,
    kinds: Kinds,
    denormals: DenormalModes,
}

const SHARED_KINDS: Kinds = Kinds::of(&[
    NullPointerIsValid,
    SafeStack,
    SanitizeAddress,
    SanitizeHwAddress,
    SanitizeMemTag,
    SanitizeMemory,
    SanitizeThread,
    ShadowCallStack,
    StrictFp,
]);
const BINDING_KINDS: Kinds = Kinds::of(&[NoImplicitFloat, SpeculativeLoadHardening, NoRedZone]);

impl Traits {
    pub fn of(module: &Module, signature: &Signature) -> Traits {
        let mut traits = Traits {
            features: None,
            shared: SmallVec::new(),
            binding: SmallVec::new(),
            kinds: module.attr_kinds(signature.fn_attrs),
            denormals: DenormalModes::of(module, signature.fn_attrs),
        };
        for attribute in module.attrs(signature.fn_attrs) {
            let Attribute::String(key, value) = attribute else { continue };
            match module.symbols.get(key) {
                _ if value.is_some_and(|value| module.symbols.get(value) == b"false") => {}
                b"target-features" => traits.features = value,
                b"target-cpu" | b"use-soft-float" | b"mips16" | b"micromips" => {
                    traits.shared.push((key, value));
                }
                b"irc-signaling-nans" | b"no-jump-tables" | b"probe-stack" | b"stackrealign" => {
                    traits.binding.push((key, value))
                }
                name if name.starts_with(b"no-builtin") => traits.binding.push((key, value)),
                _ => {}
            }
        }
        traits
    }

    fn has_processor_of(&self, other: &Traits) -> bool {
        self.features == other.features && self.shared.len() == other.shared.len()
    }

    /// A callee that names no processor runs on any. `implies` tells whether the caller's has a feature that is not listed.
    fn admits(&self, module: &Module, callee: &Traits, implies: &dyn Fn(&[u8]) -> bool) -> Result<(), &'static str> {
        let list = |features: Option<Symbol>| {
            features
                .map_or(&[][..], |list| module.symbols.get(list))
                .split(|&byte| byte == b',')
                .filter(|own| !own.is_empty())
        };
        let has_features = self.features == callee.features
            || list(callee.features).all(|needed| list(self.features).any(|own| own == needed) || implies(needed))
                && list(self.features).all(|own| own[0] != b'-' || list(callee.features).any(|theirs| theirs == own));
        let is_cpu = |key: Symbol| module.symbols.get(key) == b"target-cpu";
        let agrees = self.denormals == callee.denormals
            && callee.shared.iter().all(|pair| self.shared.contains(pair))
            && self.shared.iter().all(|pair| is_cpu(pair.0) || callee.shared.contains(pair))
            && callee.binding.iter().all(|pair| self.binding.contains(pair))
            && self.kinds.intersection(SHARED_KINDS) == callee.kinds.intersection(SHARED_KINDS)
            && self.kinds.union(callee.kinds.intersection(BINDING_KINDS)) == self.kinds;
        has_features.then_some(()).ok_or("it needs other target features than its caller has")?;
        agrees.then_some(()).ok_or("it is compiled with other attributes than its caller")
    }
}

/// Whether the function, whose reachable blocks are `order`, makes a call whose convention depends on its own features.
pub fn has_feature_bound_call(editor: &Editor, order: &[Block]) -> bool {
    let module = editor.module;
    let is_bound = |call: Inst| {
        let is_usual = editor.site(call).conv == CallingConv::C;
        let depends = |ty: Type| ty.is_vector() || ty.is_float() && (!is_usual || ty.scalar_bits() == Some(16));
        let mut types = editor.call_args(call).iter().map(|&arg| editor.type_of(arg)).chain([editor[call].ty]);
        let is_built_in = || {
            let name = editor.callee(call).and_then(|callee| module.name_of(module.global(callee)));
            name.is_some_and(|name| name.starts_with(b"llvm."))
                || matches!(editor.constant(editor.operands(call)[0]), Some(Constant::InlineAsm(_)))
        };
        types.any(|ty| depends(ty) || ty.is_aggregate() && module.types.contains(ty, &depends)) && !is_built_in()
    };
    order
        .iter()
        .flat_map(|&block| editor.insts_of(block))
        .any(|inst| editor[inst].op.call().is_some() && is_bound(inst))
}

/// Why the function, whose reachable blocks are `order`, can be inlined nowhere.
pub fn obstacle(editor: &Editor, order: &[Block]) -> Option<&'static str> {
    let (module, facts) = (editor.module, editor.facts());
    let (signature, kinds) = (facts.signature(), module.attr_kinds(facts.signature().fn_attrs));
    const SPECIAL: Kinds = Kinds::of(&[InAlloca, Preallocated, SwiftError, SwiftAsync]);
    let is_special = |(param, &set): (&Param, &AttrSet)| {
        module.attr_kinds(set).intersects(SPECIAL) || module.has_attr(set, ByVal) && param.ty != Type::PTR
    };
    let of_inst = |inst: Inst| match editor[inst].op {
        Op::IndirectBr | Op::CallBr(_) => Some("it has a computed jump"),
        Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => Some("it has Windows exception handlers"),
        Op::Call(_) | Op::Invoke(_) => {
            match editor.callee(inst).map(|callee| (callee, module.name_of(module.global(callee)))) {
                _ if cfg::is_musttail(editor, inst) => Some("it has a `musttail` call"),
                _ if facts.call_kinds(inst).has(NoDuplicate) => Some("it has a `noduplicate` call"),
                Some((callee, _)) if callee == editor.id => Some("it calls itself"),
                Some((_, Some([b'l', b'l', b'v', b'm', b'.', name @ ..]))) => {
                    const OF_FRAME: [&[u8]; 9] = [
                        b"va_start",
                        b"localescape",
                        b"frameaddress",
                        b"returnaddress",
                        b"addressofreturn",
                        b"eh.dwarf",
                        b"eh.return",
                        b"gcroot",
                        b"experimental.deopt",
                    ];
                    OF_FRAME.iter().any(|start| name.starts_with(start)).then_some("it looks at its own frame")
                }
                _ => None,
            }
        }
        _ => None,
    };
    match () {
        _ if module.is_interposable(module.global(editor.id)) => Some("another definition may take its place"),
        _ if kinds.has(OptNone) || kinds.has(Naked) || kinds.has(PresplitCoroutine) => {
            Some("it is `optnone`, `naked` or a coroutine")
        }
        _ if !signature.labels.is_empty() => Some("the address of one of its blocks is taken"),
        _ if signature.prologue.is_some() => Some("it has prologue data"),
        _ if editor.params.iter().zip(&signature.param_attrs).any(is_special) => {
            Some("a parameter is passed in a special way")
        }
        _ if facts.calls_setjmp() => Some("it calls `setjmp`"),
        _ => order.iter().flat_map(|&block| editor.insts_of(block)).find_map(of_inst),
    }
}

pub fn check(cx: &Context, call: Inst, own: &Traits, callee: &Finished) -> Result<(), &'static str> {
    let editor = &cx.editor;
    let (module, facts, site) = (editor.module, editor.facts(), editor.site(call));
    let signature = facts
        .callee_signature(call)
        .filter(|callee| callee.conv == site.conv)
        .ok_or("the call has another type or convention")?;
    let site_kinds = module.attr_kinds(site.fn_attrs);
    let unwinds_to =
        matches!(editor[call].op, Op::Invoke(_)).then(|| editor.operands(call).last()?.as_block()).flatten();
    let copies = |sets: &[AttrSet], index: usize| module.attr_type(sets[index], ByVal);
    let passes_alike = |index: usize| {
        copies(editor.attrs_of_args(call), index).is_none_or(|ty| copies(&signature.param_attrs, index) == Some(ty))
    };
    // rustc's SIMD functions list the features that they need, and their callers only a processor.
    let implies =
        |feature: &[u8]| (cx.vector_unit)(module, facts.signature().fn_attrs).is_some_and(|unit| unit.has(feature));
    let refusal = match () {
        _ if site_kinds.has(NoInline) || callee.outline.traits.kinds.has(NoInline) && !site_kinds.has(AlwaysInline) => {
            "it is `noinline`"
        }
        _ if let Some(obstacle) = callee.outline.obstacle => obstacle,
        _ if site.tail == Some(TailKind::MustTail)
            || !site.bundles.is_empty()
            || matches!(editor[call].op, Op::CallBr(_)) =>
        {
            "the call is `musttail` or has operand bundles"
        }
        _ if !(0..signature.param_attrs.len()).all(passes_alike) => "the call has another type or convention",
        _ if unwinds_to.is_some_and(|pad| editor[editor.leader(pad)].op != Op::LandingPad) => {
            "the caller has Windows exception handlers"
        }
        _ if callee.outline.has_pads && signature.personality != facts.signature().personality => {
            "it has another personality than its caller"
        }
        _ if signature.gc.is_some() && signature.gc != facts.signature().gc => {
            "it has another garbage collector than its caller"
        }
        _ if callee.outline.has_feature_bound_call && !own.has_processor_of(&callee.outline.traits) => {
            "it passes vectors or floats in the registers of other target features than its caller has"
        }
        _ => return own.admits(module, &callee.outline.traits, &implies),
    };
    Err(refusal)
}

/// What must change in a function's attributes for the sake of the code that was inlined into it.
#[derive(Clone, Copy, Default)]
pub struct Inheritance {
    /// Its strongest stack protector, as a place in [`PROTECTORS`] counted from 1.
    protector: usize,
    may_loop_for_ever: bool,
}

const PROTECTORS: [AttrKind; 3] = [Ssp, SspStrong, SspReq];

fn protector(kinds: Kinds) -> usize {
    PROTECTORS.iter().rposition(|&kind| kinds.has(kind)).map_or(0, |place| place + 1)
}

impl Inheritance {
    pub(super) fn take_from(&mut self, module: &Module, callee: &Finished) {
        let kinds = module.attr_kinds(module.signature(callee.function.id).fn_attrs);
        self.protector = self.protector.max(protector(kinds)).max(callee.inheritance.protector);
        self.may_loop_for_ever |= callee.inheritance.may_loop_for_ever
            || !kinds.has(MustProgress) && !callee.facts.promises.contains(Promises::WILL_RETURN);
    }

    /// As in LLVM, a function that has no stack protector gets none.
    pub fn apply(self, module: &Module, mut attrs: AttrSet) -> AttrSet {
        if (1..self.protector).contains(&protector(module.attr_kinds(attrs))) {
            let weaker = module.attr_sets.without(attrs, Kinds::of(&PROTECTORS));
            attrs = module.attr_sets.with(weaker, &[Attribute::Flag(PROTECTORS[self.protector - 1])]);
        }
        if self.may_loop_for_ever { module.attr_sets.without(attrs, Kinds::of(&[MustProgress])) } else { attrs }
    }
}
