//! Attributes of functions, parameters and results, as interned sets.

use super::{Align, Interner, Symbol, Type, keywords};

keywords! {
    /// An attribute that is spelled as a keyword.
    AttrKind {
        Align = "align", AlignStack = "alignstack", AllocAlign = "allocalign", AllocKind = "allockind",
        AllocPtr = "allocptr", AllocSize = "allocsize", AlwaysInline = "alwaysinline", ArgMemOnly = "argmemonly",
        Builtin = "builtin", ByRef = "byref", ByVal = "byval", Captures = "captures", Cold = "cold",
        Convergent = "convergent", CoroElideSafe = "coro_elide_safe",
        CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", DeadOnReturn = "dead_on_return",
        DeadOnUnwind = "dead_on_unwind", Dereferenceable = "dereferenceable",
        DereferenceableOrNull = "dereferenceable_or_null",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", ElementType = "elementtype",
        FnRetThunkExtern = "fn_ret_thunk_extern", Hot = "hot", HybridPatchable = "hybrid_patchable", ImmArg = "immarg",
        InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", InaccessibleMemOnly = "inaccessiblememonly",
        InAlloca = "inalloca", Initializes = "initializes", InlineHint = "inlinehint", InReg = "inreg",
        JumpTable = "jumptable", Memory = "memory", MinSize = "minsize", MustProgress = "mustprogress", Naked = "naked",
        Nest = "nest", NoAlias = "noalias", NoBuiltin = "nobuiltin", NoCallback = "nocallback", NoCapture = "nocapture",
        NoCfCheck = "nocf_check", NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource", NoDuplicate = "noduplicate", NoExt = "noext",
        NoFpClass = "nofpclass", NoFree = "nofree", NoImplicitFloat = "noimplicitfloat", NoInline = "noinline",
        NoMerge = "nomerge", NonLazyBind = "nonlazybind", NonNull = "nonnull", NoProfile = "noprofile",
        NoRecurse = "norecurse", NoRedZone = "noredzone", NoReturn = "noreturn", NoSanitizeBounds = "nosanitize_bounds",
        NoSanitizeCoverage = "nosanitize_coverage", NoSync = "nosync", NoUndef = "noundef", NoUnwind = "nounwind",
        NullPointerIsValid = "null_pointer_is_valid", OptDebug = "optdebug", OptForFuzzing = "optforfuzzing",
        OptNone = "optnone", OptSize = "optsize", Preallocated = "preallocated",
        PresplitCoroutine = "presplitcoroutine", Range = "range", ReadNone = "readnone", ReadOnly = "readonly",
        Returned = "returned", ReturnsTwice = "returns_twice", SafeStack = "safestack",
        SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemory = "sanitize_memory",
        SanitizeMemTag = "sanitize_memtag", SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime", SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread", SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack",
        SignExt = "signext", SkipProfile = "skipprofile", Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening", SRet = "sret", Ssp = "ssp", SspReq = "sspreq",
        SspStrong = "sspstrong", StrictFp = "strictfp", SwiftAsync = "swiftasync", SwiftError = "swifterror",
        SwiftSelf = "swiftself", UwTable = "uwtable", VScaleRange = "vscale_range", WillReturn = "willreturn",
        Writable = "writable", WriteOnly = "writeonly", ZeroExt = "zeroext",
    }
}

/// Where an attribute is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrPosition {
    Function,
    Parameter,
    Result,
}

impl AttrKind {
    /// Whether a type follows in brackets.
    pub fn takes_type(self) -> bool {
        matches!(self, Self::ByRef | Self::ByVal | Self::ElementType | Self::InAlloca | Self::Preallocated | Self::SRet)
    }

    /// Whether the attribute means anything at `position`.
    pub fn applies_to(self, position: AttrPosition) -> bool {
        use AttrKind::*;
        match self {
            AlignStack => true,
            NoFree | Preallocated | ReadNone | ReadOnly | WriteOnly => position != AttrPosition::Result,
            Align
            | Dereferenceable
            | DereferenceableOrNull
            | InReg
            | NoAlias
            | NoExt
            | NoFpClass
            | NonNull
            | NoUndef
            | Range
            | SignExt
            | ZeroExt => position != AttrPosition::Function,
            AllocAlign | AllocPtr | ByRef | ByVal | Captures | DeadOnReturn | DeadOnUnwind | ElementType | ImmArg
            | InAlloca | Initializes | Nest | NoCapture | Returned | SRet | SwiftAsync | SwiftError | SwiftSelf
            | Writable => position == AttrPosition::Parameter,
            _ => position == AttrPosition::Function,
        }
    }
}

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `nounwind`
    Flag(AttrKind),
    /// `align 8`, `dereferenceable(8)`
    Int(AttrKind, u64),
    /// `byval(%T)`
    Type(AttrKind, Type),
    /// `range(i32 0, 10)`: the width, then the bounds as decimal text.
    Range(u32, Symbol, Symbol),
    /// `memory(argmem: read)`: the text between the brackets.
    Text(AttrKind, Symbol),
    /// `"key"="value"`
    String(Symbol, Option<Symbol>),
    /// `#3`, in [`Module::attribute_groups`](super::Module::attribute_groups).
    Group(u32),
}

impl Attribute {
    pub fn kind(self) -> Option<AttrKind> {
        match self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) | Self::Text(kind, _) => Some(kind),
            Self::Range(..) => Some(AttrKind::Range),
            Self::String(..) | Self::Group(_) => None,
        }
    }
}

/// An interned list of attributes. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet(u32);

impl AttrSet {
    pub const EMPTY: AttrSet = AttrSet(0);
}

/// The keywords of some attributes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Kinds(u128);

const _: () = assert!(AttrKind::ALL.len() <= 128);

impl Kinds {
    pub const fn of(kinds: &[AttrKind]) -> Kinds {
        match kinds {
            [] => Kinds(0),
            [first, rest @ ..] => Kinds(1 << *first as u32 | Kinds::of(rest).0),
        }
    }

    #[inline]
    pub fn intersects(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub fn has(self, kind: AttrKind) -> bool {
        self.0 >> kind as u32 & 1 != 0
    }

    #[inline]
    pub fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    /// Whether there is more than one.
    pub fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }
}

struct List {
    attributes: Box<[Attribute]>,
    /// The keywords that it holds outside groups.
    kinds: Kinds,
    has_groups: bool,
}

impl std::borrow::Borrow<[Attribute]> for List {
    fn borrow(&self) -> &[Attribute] {
        &self.attributes
    }
}

/// The attribute sets of one module.
#[derive(Default)]
pub struct AttrSets(Interner<List>);

impl AttrSets {
    pub fn intern(&self, attributes: &[Attribute]) -> AttrSet {
        let own = || List {
            attributes: attributes.into(),
            kinds: Kinds(
                attributes.iter().filter_map(|each| each.kind()).fold(0, |bits, kind| bits | 1 << kind as u32),
            ),
            has_groups: attributes.iter().any(|each| matches!(each, Attribute::Group(_))),
        };
        if attributes.is_empty() { AttrSet::EMPTY } else { AttrSet(self.0.intern(attributes, own) + 1) }
    }

    pub(super) fn freeze(&mut self) {
        self.0.freeze();
    }

    #[inline]
    fn list(&self, set: AttrSet) -> Option<&List> {
        set.0.checked_sub(1).map(|index| self.0.get(index))
    }

    /// The attributes as written, with groups not expanded.
    #[inline]
    pub fn get(&self, set: AttrSet) -> &[Attribute] {
        self.list(set).map_or(&[], |list| &list.attributes)
    }
}

impl super::Module {
    fn group(&self, number: u32) -> AttrSet {
        self.attribute_groups.get(&number).copied().unwrap_or_default()
    }

    /// The attributes of `set`, with groups expanded.
    pub fn attrs(&self, set: AttrSet) -> impl Iterator<Item = Attribute> + '_ {
        let expand = |attribute| match attribute {
            &Attribute::Group(number) => self.attr_sets.get(self.group(number)),
            other => std::slice::from_ref(other),
        };
        self.attr_sets.get(set).iter().flat_map(expand).copied()
    }

    /// The keywords of `set`, with groups expanded.
    #[inline]
    pub fn attr_kinds(&self, set: AttrSet) -> Kinds {
        match self.attr_sets.list(set) {
            Some(list) if list.has_groups => self.kinds_with_groups(list),
            list => list.map(|list| list.kinds).unwrap_or_default(),
        }
    }

    fn kinds_with_groups(&self, list: &List) -> Kinds {
        let groups = list.attributes.iter().filter_map(|attribute| match *attribute {
            Attribute::Group(number) => self.attr_sets.list(self.group(number)),
            _ => None,
        });
        groups.fold(list.kinds, |kinds, group| kinds.union(group.kinds))
    }

    #[inline]
    pub fn attr(&self, set: AttrSet, kind: AttrKind) -> Option<Attribute> {
        self.has_attr(set, kind).then(|| self.attrs(set).find(|attribute| attribute.kind() == Some(kind)))?
    }

    #[inline]
    pub fn has_attr(&self, set: AttrSet, kind: AttrKind) -> bool {
        self.attr_kinds(set).has(kind)
    }

    /// The type in `byval(T)` and its kin.
    pub fn attr_type(&self, set: AttrSet, kind: AttrKind) -> Option<Type> {
        if let Attribute::Type(_, ty) = self.attr(set, kind)? { Some(ty) } else { None }
    }

    /// The alignment in `align N` or `alignstack(N)`.
    pub fn attr_align(&self, set: AttrSet, kind: AttrKind) -> Option<Align> {
        if let Attribute::Int(_, bytes) = self.attr(set, kind)? { Align::new(bytes) } else { None }
    }

    /// The value of `"key"="value"`; empty for a bare `"key"`.
    pub fn attr_string(&self, set: AttrSet, key: &str) -> Option<&[u8]> {
        self.attrs(set).find_map(|attribute| match attribute {
            Attribute::String(name, value) if self.symbols.get(name) == key.as_bytes() => {
                Some(value.map_or(&[][..], |value| self.symbols.get(value)))
            }
            _ => None,
        })
    }
}
