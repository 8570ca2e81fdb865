//! Declares every global of the output, and lists the bodies to build.
//!
//! A name that comes from the module is prefixed with its kind, as in `@func.memcpy`, so that it cannot capture a
//! call that the back end makes to the C library.

mod linking;
mod state;
mod tails;

pub use tails::{Resumption, Tails};
use wasmparser::{FuncType, ValType};

use super::Options;
use super::body::Trap;
use super::decode::{Fault, Program, value_type};
use super::names::{NameTable, instantiate_symbol};
use super::survey::{Survey, growing_functions};
use super::target::Target;
use crate::ir::*;

/// The attribute group of every definition.
const ATTRIBUTES: u32 = 0;

/// How a function takes and returns values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// Between translated functions: several results are a struct, and floats are integers if x87 would touch them.
    Wasm,
    /// At imports and exports: several results are stored through one more pointer parameter each. A `v128` is
    /// passed and returned through a pointer too, since C compilers do not agree on vectors.
    C,
}

impl Convention {
    /// Whether `results` are stored through pointers.
    pub fn stores(self, results: &[ValType]) -> bool {
        self == Convention::C && (results.len() > 1 || results.contains(&ValType::V128))
    }
}

/// A function of the output.
#[derive(Clone, Copy)]
pub enum Job {
    /// This entry of [`Program::bodies`].
    Body(usize),
    /// Offers `function`, which is `callee` in the other convention, in `convention`.
    Adapter {
        function: u32,
        callee: GlobalId,
        convention: Convention,
    },
    /// Calls this function's step, and then each call that is left pending.
    Drive(GlobalId),
    /// Goes on to `preferred` if that is linked in, and otherwise to `callee`.
    Relay {
        preferred: Option<GlobalId>,
        callee: GlobalId,
    },
    /// Makes a pending call of this entry of [`Program::types`].
    Resume(u32),
    /// The export `_initialize`, whose work instantiation has done.
    Nothing,
    Instantiate,
}

/// Where a memory, table or global is.
#[derive(Clone, Copy)]
pub enum Place {
    Own(GlobalId),
    /// At the address that this external constant holds.
    Imported(GlobalId),
}

/// A segment's items, and the `irc_wasm_segment` that says how many have not been dropped.
#[derive(Clone, Copy)]
pub struct SegmentGlobals {
    pub items: GlobalId,
    pub header: GlobalId,
}

/// The output without its bodies, and the global for each index of the input.
pub struct Skeleton<'a> {
    pub program: &'a Program<'a>,
    pub surveys: &'a [Survey],
    pub target: &'a Target,
    pub module: Module,
    /// In the order of [`Module::order`].
    pub jobs: Vec<(GlobalId, Job)>,
    /// Each function, in [`Convention::Wasm`].
    pub functions: Vec<GlobalId>,
    /// Whether each function may grow the memory.
    pub grows: Vec<bool>,
    /// What a reference to each function points at: its code, its signature and its step.
    pub references: Vec<Option<GlobalId>>,
    /// For each type, a byte whose address stands for it in every module of the program.
    pub signatures: Vec<GlobalId>,
    pub tables: Vec<Place>,
    pub memories: Vec<Place>,
    pub globals: Vec<Place>,
    pub elements: Vec<SegmentGlobals>,
    pub data: Vec<SegmentGlobals>,
    /// Each export of an imported place, and that import. Instantiation copies the address.
    pub forwarded: Vec<(GlobalId, GlobalId)>,
    /// Whether instantiation has begun.
    pub is_instantiated: GlobalId,
    /// The function that instantiates each module that this one imports from. It is null for C.
    pub suppliers: Vec<GlobalId>,
    pub tails: Tails,
    pub records: Records,
    pub traps: Traps,
}

/// The structs that the C runtime declares too.
pub struct Records {
    /// Base, size in bytes, maximum in pages.
    pub memory: Type,
    /// Elements, size, maximum.
    pub table: Type,
    /// Items, size.
    pub segment: Type,
    /// Code, signature, step.
    pub function: Type,
}

/// What the checks refer to.
pub struct Traps {
    pub handler: GlobalId,
    pub stack_limit: GlobalId,
    /// The text of each [`Trap`].
    pub reasons: Vec<GlobalId>,
}

impl<'a> Skeleton<'a> {
    pub fn new(program: &'a Program<'a>, surveys: &'a [Survey], options: &Options<'a>) -> Result<Skeleton<'a>, Fault> {
        let target = options.target;
        let mut module = Module::default();
        module.triple = Some((module.symbols.intern(target.triple.as_bytes()), Default::default()));
        module.layout_text = Some((module.symbols.intern(target.layout_text.as_bytes()), Default::default()));
        module.types.set_layout(target.layout.clone());
        define_attributes(&mut module, target);
        let no = module.constants.zero(Type::I1);
        let mut skeleton = Skeleton {
            program,
            surveys,
            target,
            records: Records::new(&mut module, target),
            traps: Traps::new(&mut module),
            is_instantiated: add_variable(&mut module, "is.instantiated", Linkage::Internal, no, false),
            suppliers: Vec::new(),
            module,
            jobs: Vec::new(),
            functions: Vec::new(),
            grows: growing_functions(program, surveys),
            references: vec![None; program.functions.len()],
            signatures: Vec::new(),
            tables: Vec::new(),
            memories: Vec::new(),
            tails: Tails::default(),
            globals: Vec::new(),
            elements: Vec::new(),
            data: Vec::new(),
            forwarded: Vec::new(),
        };
        skeleton.declare_imports()?;
        skeleton.declare_functions();
        skeleton.declare_tail_calls();
        skeleton.declare_state();
        skeleton.declare_exports(options.module_name)?;
        let ty = skeleton.module.types.function(Type::VOID, &[], false);
        skeleton.define(&instantiate_symbol(options.module_name), ty, Linkage::External, Job::Instantiate);
        let mut order = std::mem::take(&mut skeleton.module.order);
        order.sort_by_key(|&id| skeleton.module.global(id).signature().is_some());
        skeleton.module.order = order;
        Ok(skeleton)
    }

    /// The type in which a value of type `ty` is passed or returned.
    pub fn passed_type(&self, ty: Type, convention: Convention) -> Type {
        match ty.float_type() {
            Some(format) if convention == Convention::Wasm && self.target.returns_in_x87 => Type::int(format.bits()),
            _ if convention == Convention::C && ty.is_vector() => Type::PTR,
            _ => ty,
        }
    }

    pub fn function_type(&self, ty: &FuncType, convention: Convention) -> Type {
        let passed = |&ty| self.passed_type(value_type(ty), convention);
        let mut params: Vec<Type> = ty.params().iter().map(passed).collect();
        let result = match ty.results() {
            stored if convention.stores(stored) => {
                params.extend(stored.iter().map(|_| Type::PTR));
                Type::VOID
            }
            [] => Type::VOID,
            [only] => passed(only),
            several => self.module.types.structure(&several.iter().map(passed).collect::<Vec<_>>()),
        };
        self.module.types.function(result, &params, false)
    }

    fn declare_functions(&mut self) {
        for body in 0..self.program.bodies.len() {
            let job = if self.surveys[body].tail_calls.is_empty() {
                Job::Body(body)
            } else {
                Job::Drive(self.define_step(self.functions.len() as u32, Job::Body(body)))
            };
            self.define_function(job);
        }
    }

    /// Gives the next function index a definition in [`Convention::Wasm`].
    fn define_function(&mut self, job: Job) {
        let index = self.functions.len();
        let name = self.internal_name("func", &self.program.names.functions, index);
        let ty = self.function_type(self.program.type_of_function(index as u32), Convention::Wasm);
        let id = self.define(&name, ty, Linkage::Internal, job);
        self.functions.push(id);
    }

    fn define(&mut self, name: &str, ty: Type, linkage: Linkage, job: Job) -> GlobalId {
        let fn_attrs = self.module.attribute_groups.get(ATTRIBUTES);
        let signature = Signature { defined: true, fn_attrs, ..Signature::default() };
        let id = add_function(&mut self.module, name, ty, linkage, signature);
        self.jobs.push((id, job));
        id
    }

    /// An unused name: `KIND.NAME`, or `KIND.INDEX` if the name section has none.
    fn internal_name(&self, kind: &str, names: &NameTable, index: usize) -> String {
        let name = names.get(&(index as u32));
        let mut name = name.map_or_else(|| format!("{kind}.{index}"), |name| format!("{kind}.{name}"));
        while self.module.find_named(name.as_bytes()).is_some() {
            name += &format!(".{index}");
        }
        name
    }
}

impl Records {
    fn new(module: &mut Module, target: &Target) -> Records {
        let mut record = |name: &str, fields: &[Type]| {
            let ty = module.types.intern(&Compound::Named(Name::Text(module.symbols.intern(name.as_bytes()))));
            module.types.set_body(ty, StructBody { fields: fields.into(), packed: false });
            module.named_types.push(ty);
            ty
        };
        Records {
            memory: record("memory", &[Type::PTR, target.size_type, Type::I32]),
            table: record("table", &[Type::PTR, Type::I32, Type::I32]),
            segment: record("segment", &[Type::PTR, Type::I32]),
            function: record("function", &[Type::PTR; 3]),
        }
    }
}

impl Traps {
    fn new(module: &mut Module) -> Traps {
        let fn_attrs = module.attr_sets.intern(&[AttrKind::Cold, AttrKind::NoReturn].map(Attribute::Flag));
        let ty = module.types.function(Type::VOID, &[Type::PTR], false);
        let signature = Signature { fn_attrs, ..Signature::default() };
        let handler = add_function(module, "irc_wasm_trap", ty, Linkage::External, signature);
        let limit = GlobalKind::Variable(Variable::default());
        let stack_limit = add_global(module, "irc_wasm_stack_limit", Type::PTR, Linkage::External, limit);
        hide(module, stack_limit);
        let reason = |trap: &Trap| {
            let text = bytes_constant(module, format!("{}\0", trap.name()).as_bytes());
            add_variable(module, &trap.label(), Linkage::Private, text, true)
        };
        Traps { handler, stack_limit, reasons: Trap::ALL.iter().map(reason).collect() }
    }
}

fn define_attributes(module: &mut Module, target: &Target) {
    let pairs = [
        // Recursion without end must fill the stack, and not become a loop.
        ("disable-tail-calls", "true"),
        // `x * 1.0` quiets a signalling NaN.
        ("irc-signaling-nans", "true"),
        // A large frame touches each of its pages, so that it cannot step over the stack's guard.
        ("probe-stack", "inline-asm"),
    ];
    let pairs = pairs.into_iter().chain(target.features.map(|features| ("target-features", features)));
    let intern = |text: &str| module.symbols.intern(text.as_bytes());
    let attributes: Vec<Attribute> =
        pairs.map(|(key, value)| Attribute::String(intern(key), Some(intern(value)))).collect();
    module.attribute_groups.define(ATTRIBUTES, module.attr_sets.intern(&attributes));
}

fn add_global(module: &mut Module, name: &str, ty: Type, linkage: Linkage, kind: GlobalKind) -> GlobalId {
    let name = Name::Text(module.symbols.intern(name.as_bytes()));
    let id = module.add_global(Global { linkage, ..Global::new(name, ty, kind) });
    module.order.push(id);
    id
}

fn add_function(module: &mut Module, name: &str, ty: Type, linkage: Linkage, mut signature: Signature) -> GlobalId {
    let params = module.types.as_function(ty).expect("a function has a function type").params.len();
    signature.param_attrs = vec![AttrSet::EMPTY; params];
    add_global(module, name, ty, linkage, GlobalKind::Function(Box::new(signature)))
}

fn add_variable(module: &mut Module, name: &str, linkage: Linkage, value: Const, constant: bool) -> GlobalId {
    let variable = Variable { constant, initializer: Some(value), ..Variable::default() };
    add_global(module, name, module.constants.type_of(value), linkage, GlobalKind::Variable(variable))
}

/// Promises that `id` is linked into the same program or library, which spares a load from the GOT.
fn hide(module: &mut Module, id: GlobalId) {
    module.global_mut(id).visibility = Visibility::Hidden;
}

fn bytes_constant(module: &mut Module, bytes: &[u8]) -> Const {
    module.constants.bytes(module.types.array(Type::I8, bytes.len() as u64), bytes.into())
}

fn address_constant(module: &mut Module, id: GlobalId) -> Const {
    module.constants.intern(Type::PTR, Constant::Global(id))
}
