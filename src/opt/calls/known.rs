//! The functions of the C library that the passes know, and their attributes.
//!
//! A function is the library's if the module only declares it, with a fitting type, and nothing says `nobuiltin`.

use crate::edit::Editor;
use crate::ir::{MemoryKind::*, ModRef::*, *};

const PURE: MemoryEffects = MemoryEffects::NONE;
const READS: MemoryEffects = PURE.with(Arguments, Read);
const CHANGES: MemoryEffects = PURE.with(Arguments, ReadWrite);
const MATH: MemoryEffects = PURE.with(Errno, Write);
const HEAP: MemoryEffects = MATH.with(Inaccessible, ReadWrite);
const ANY: MemoryEffects = MemoryEffects::ANY;

/// Names, a shape, effects and any `allockind`.
///
/// A shape has a letter for the result and then for each parameter: `v` is void, `i` an integer, `f` a float and `p` a
/// pointer. A pointer that is only read is `r`, or `R` if it is kept too; one that is written but not kept is `w`.
type Row = (&'static str, &'static str, MemoryEffects, &'static str);

#[rustfmt::skip]
const FUNCTIONS: &[Row] = &[
    ("malloc", "pi", HEAP, "alloc,uninitialized"),
    ("calloc", "pii", HEAP, "alloc,zeroed"),
    ("realloc", "pwi", HEAP.with(Arguments, ReadWrite), "realloc"),
    ("free", "vw", HEAP.with(Arguments, ReadWrite), "free"),
    ("strlen", "ir", READS, ""),
    ("strnlen", "iri", READS, ""),
    ("strcmp strspn strcspn", "irr", READS, ""),
    ("strncmp memcmp bcmp", "irri", READS, ""),
    ("strchr strrchr", "pRi", READS, ""),
    ("memchr memrchr", "pRii", READS, ""),
    ("strstr strpbrk", "pRr", READS, ""),
    ("memcpy memmove strncpy strncat", "ppri", CHANGES, ""),
    ("memset", "ppii", CHANGES, ""),
    ("strcpy stpcpy strcat", "ppr", CHANGES, ""),
    ("abs labs llabs", "ii", PURE, ""),
    ("fabs fabsf floor floorf ceil ceilf trunc truncf round roundf", "ff", PURE, ""),
    ("fmin fminf fmax fmaxf copysign copysignf", "fff", PURE, ""),
    ("sqrt sqrtf sin sinf cos cosf tan tanf asin acos atan exp expf exp2 log logf log2 log10", "ff", MATH, ""),
    ("pow powf fmod fmodf atan2", "fff", MATH, ""),
    ("puts printf", "ir", ANY, ""),
    ("putchar", "ii", ANY, ""),
];

fn has_shape(types: &Types, ty: Type, shape: &str) -> bool {
    let fits = |(ty, letter): (Type, u8)| match letter {
        b'v' => ty == Type::VOID,
        b'i' => ty.is_int(),
        b'f' => ty.is_float(),
        _ => ty == Type::PTR,
    };
    types.as_function(ty).is_some_and(|own| {
        own.params.len() + 1 == shape.len()
            && [own.result].iter().chain(&own.params).copied().zip(shape.bytes()).all(fits)
    })
}

fn row_of(module: &Module, global: &Global) -> Option<(&'static str, &'static Row)> {
    let (name, signature) = (module.name_of(global)?, global.signature()?);
    (!signature.defined && signature.intrinsic.is_none() && name.len() <= 9 && signature.conv == CallingConv::C)
        .then_some(())?;
    let (name, row) =
        FUNCTIONS.iter().find_map(|row| Some((row.0.split(' ').find(|own| own.as_bytes() == name)?, row)))?;
    has_shape(&module.types, global.value_type, row.1).then_some((name, row))
}

fn forbids(module: &Module, attrs: AttrSet, name: &str) -> bool {
    module.attrs(attrs).any(|attribute| match attribute {
        Attribute::String(key, _) => match module.symbols.get(key).strip_prefix(b"no-builtin") {
            Some([b'-', own @ ..]) => own == name.as_bytes(),
            other => other == Some(b"s"),
        },
        other => other == Attribute::Flag(AttrKind::NoBuiltin),
    })
}

/// The name of the library's function that `call` calls.
pub fn library_callee(editor: &Editor, call: Inst) -> Option<&'static str> {
    let (module, facts) = (editor.module, editor.facts());
    let callee = facts.callee_signature(call).filter(|callee| !callee.defined && callee.intrinsic.is_none())?;
    let (name, _) = row_of(module, module.global(editor.callee(call)?))?;
    let sets = [callee.fn_attrs, editor.site(call).fn_attrs, facts.signature().fn_attrs];
    (!sets.into_iter().any(|set| forbids(module, set, name)) && editor.site(call).bundles.is_empty()).then_some(name)
}

/// Whether a pass may add what becomes a call of the library's `name`.
pub fn may_call_library(editor: &Editor, name: &str) -> bool {
    let module = editor.module;
    let is_library = |id: GlobalId| row_of(module, module.global(id)).is_some();
    module.find_named(name.as_bytes()).is_none_or(is_library)
        && !forbids(module, editor.facts().signature().fn_attrs, name)
}

/// Gives each declaration of a known function its attributes. A module that anywhere disowns a name keeps that as it
/// is.
pub fn infer_attributes(module: &mut Module) {
    let mut sets: Vec<AttrSet> =
        module.order.iter().filter_map(|&id| Some(module.global(id).signature()?.fn_attrs)).collect();
    sets.extend(module.attribute_groups.iter().map(|(_, set)| set));
    // `nobuiltin` on C++'s `operator new` speaks of that function alone.
    let mut seen = hashbrown::HashSet::new();
    let sets: Vec<AttrSet> = sets
        .into_iter()
        .filter(|&set| seen.insert(set))
        .map(|set| module.attr_sets.without(set, Kinds::of(&[AttrKind::NoBuiltin])))
        .collect();
    for id in module.order.clone() {
        let Some((name, &(_, shape, memory, kind))) = row_of(module, module.global(id)) else { continue };
        let mut signature = module.signature(id).clone();
        if sets.iter().chain([&signature.fn_attrs]).any(|&set| forbids(module, set, name)) {
            continue;
        }
        let pointers = |wanted: &[u8]| {
            (0..)
                .zip(shape[1..].bytes())
                .filter(|(_, letter)| wanted.contains(letter))
                .fold(0, |set, (index, _)| set | 1 << index)
        };
        let mut promises = if memory == ANY { Promises::NO_UNWIND } else { Promises::GOES_ON };
        promises.set(Promises::FRESH_RESULT, kind.contains("alloc"));
        let facts = CallFacts { memory, promises, uncaptured: pointers(b"rw"), unwritten: pointers(b"rR") };
        crate::opt::module::state_facts(module, &mut signature, &facts, Captured::empty());
        if !kind.is_empty() && !module.has_attr(signature.fn_attrs, AttrKind::AllocKind) {
            let [words, key, family] =
                [&format!("\"{kind}\""), "alloc-family", "malloc"].map(|text| module.symbols.intern(text.as_bytes()));
            signature.fn_attrs = module.attr_sets.with(
                signature.fn_attrs,
                &[Attribute::Text(AttrKind::AllocKind, words), Attribute::String(key, Some(family))],
            );
        }
        module.attribute_groups.add(signature.fn_attrs);
        *module.signature_mut(id) = signature;
    }
}
