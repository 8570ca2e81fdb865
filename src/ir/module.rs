//! A module's skeleton: everything but the bodies of its functions.

use std::collections::BTreeMap;
use std::sync::{Mutex, RwLock};

use cranelift_entity::entity_impl;
use hashbrown::HashMap;

use super::*;
use crate::diagnostic::Span;

/// A variable, function, alias or ifunc of one module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

keywords! {
    /// How the linker treats a global.
    Linkage {
        External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether other modules cannot name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keywords! {
    /// Who can see a global past the static link.
    Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
}

keywords! {
    /// A Windows storage class.
    DllStorage { Import = "dllimport", Export = "dllexport", }
}

keywords! {
    /// A promise that a global's address does not matter.
    UnnamedAddr { Global = "unnamed_addr", Local = "local_unnamed_addr", }
}

keywords! {
    /// How a thread-local variable is found, from the most general way to the fastest.
    TlsModel {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic",
        InitialExec = "initialexec", LocalExec = "localexec",
    }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest",
        NoDeduplicate = "nodeduplicate", SameSize = "samesize",
    }
}

/// A variable, function, alias or ifunc. Its constants are in [`Module::constants`].
#[derive(Clone)]
pub struct Global {
    pub name: Name,
    /// The name, where it is defined.
    pub span: Span,
    pub kind: GlobalKind,
    /// The type of what it addresses: for a function, the function type.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<TlsModel>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub align: Option<Align>,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Symbol>,
    pub attachments: Vec<Attachment>,
}

/// What only one kind of global has.
#[derive(Clone)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Box<Signature>),
    Alias(Const),
    /// The resolver.
    IFunc(Const),
}

impl GlobalKind {
    /// What a message calls a global of this kind.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Variable(_) => "a variable",
            Self::Function(_) => "a function",
            Self::Alias(_) => "an alias",
            Self::IFunc(_) => "an ifunc",
        }
    }
}

/// A global variable.
#[derive(Clone, Default)]
pub struct Variable {
    pub constant: bool,
    pub initializer: Option<Const>,
    pub externally_initialized: bool,
    pub attrs: AttrSet,
    pub code_model: Option<Symbol>,
    /// `no_sanitize_address` and its kin, as written.
    pub sanitizers: Vec<Symbol>,
}

/// A function's header.
#[derive(Clone, Default)]
pub struct Signature {
    /// Whether the module holds a body for it.
    pub defined: bool,
    pub conv: CallingConv,
    pub fn_attrs: AttrSet,
    pub result_attrs: AttrSet,
    /// One set per parameter.
    pub param_attrs: Vec<AttrSet>,
    /// Where each parameter's type is written; empty for a function that was not read from text.
    pub param_spans: Vec<Span>,
    pub intrinsic: Option<Intrinsic>,
    pub gc: Option<Symbol>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    pub personality: Option<Const>,
    /// The labels of its blocks that any `blockaddress` in the module names, in the order of first mention.
    pub labels: Vec<Name>,
    /// Where each of `labels` is first mentioned.
    pub label_spans: Vec<Span>,
}

impl Global {
    /// An external global with nothing optional set.
    pub fn new(name: Name, value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name,
            span: Span::default(),
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            align: None,
            section: None,
            partition: None,
            comdat: None,
            attachments: Vec::new(),
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        if let GlobalKind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    /// Whether the module only declares it.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(signature) => !signature.defined,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }
}

/// What the functions of a module share. Bodies are separate [`Function`]s, so that each can be dropped when done.
#[derive(Default)]
pub struct Module {
    pub source_filename: Option<Symbol>,
    pub triple: Option<(Symbol, Span)>,
    /// The layout string as written. [`Types::layout`] is the layout that holds.
    pub layout_text: Option<(Symbol, Span)>,
    /// One entry per `module asm` line.
    pub asm: Vec<Symbol>,
    pub symbols: Symbols,
    pub types: Types,
    /// Named structs in the order of their definitions.
    pub named_types: Vec<Type>,
    /// What each `%name = type` line defines: a named struct, or another name for some other type.
    pub type_names: HashMap<Name, Type>,
    pub attr_sets: AttrSets,
    pub attribute_groups: BTreeMap<u32, AttrSet>,
    pub comdats: Vec<(Symbol, ComdatKind)>,
    pub constants: Constants,
    /// The globals in text order. Those that [`Module::declare_intrinsic`] adds are not listed.
    pub order: Vec<GlobalId>,
    /// The numbered nodes.
    pub metadata: BTreeMap<u32, MetadataNode>,
    pub named_metadata: Vec<(Symbol, Vec<Metadata>)>,
    /// Where each of `named_metadata` is written.
    pub named_metadata_spans: Vec<Span>,
    /// The `^0 = ...` entries of a link-time summary, as written.
    pub summary: Vec<Symbol>,
    globals: boxcar::Vec<Global>,
    by_name: HashMap<Name, GlobalId>,
    late: RwLock<BTreeMap<String, GlobalId>>,
    implied: Mutex<HashMap<(Symbol, Type), GlobalId>>,
}

const UNPOISONED: &str = "no thread panics while declaring an intrinsic";

impl Module {
    #[inline]
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.0 as usize]
    }

    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.globals.get_mut(id.0 as usize).expect("a global's id comes from its module")
    }

    /// Adds a global under its name. The caller places it in [`Module::order`].
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let name = global.name;
        let id = GlobalId(self.globals.push(global) as u32);
        self.by_name.insert(name, id);
        id
    }

    /// Makes the symbols, types and attribute sets so far findable without a lock, before threads share the module.
    pub fn freeze(&mut self) {
        self.symbols.freeze();
        self.types.freeze();
        self.attr_sets.freeze();
    }

    /// Whether the name of `global` starts with `llvm.`, as those of intrinsics do.
    pub fn is_reserved(&self, global: &Global) -> bool {
        matches!(global.name, Name::Text(name) if self.symbols.get(name).starts_with(b"llvm."))
    }

    pub fn find_global(&self, name: Name) -> Option<GlobalId> {
        self.by_name.get(&name).copied()
    }

    /// The global called `@name`.
    pub fn find_named(&self, name: &[u8]) -> Option<GlobalId> {
        self.find_global(Name::Text(self.symbols.find(name)?))
    }

    /// The function `name`, declared with type `ty` if the module lacks it. Workers may call this at once.
    pub fn declare_intrinsic(&self, name: &str, ty: Type) -> GlobalId {
        if let Some(id) = self.find_named(name.as_bytes()) {
            return id;
        }
        let mut late = self.late.write().expect(UNPOISONED);
        *late.entry(name.to_owned()).or_insert_with(|| self.add_unlisted(self.symbols.intern(name.as_bytes()), ty))
    }

    /// The intrinsic that a call of type `ty` names without any declaration. It is printed only as that call.
    pub fn imply_intrinsic(&self, name: Symbol, ty: Type) -> GlobalId {
        *self.implied.lock().expect(UNPOISONED).entry((name, ty)).or_insert_with(|| self.add_unlisted(name, ty))
    }

    fn add_unlisted(&self, name: Symbol, ty: Type) -> GlobalId {
        let params = self.types.as_function(ty).map_or(0, |function| function.params.len());
        let intrinsic = Intrinsic::of_function(self.symbols.get(name));
        let signature = Signature { intrinsic, param_attrs: vec![AttrSet::EMPTY; params], ..Signature::default() };
        let global = Global::new(Name::Text(name), ty, GlobalKind::Function(Box::new(signature)));
        GlobalId(self.globals.push(global) as u32)
    }

    /// What [`Module::declare_intrinsic`] has added, sorted by name so that thread timing does not show.
    pub fn late_declarations(&self) -> Vec<GlobalId> {
        self.late.read().expect(UNPOISONED).values().copied().collect()
    }
}
