//! A decoded function: a list of steps over the numbered slots of a frame.
//!
//! Vectors are taken apart into lanes, phis into moves, and atomics into loads and stores. Constants have slots too.

use smallvec::SmallVec;

use super::eval::{Operand, Operation};
use super::fault::Fault;
use super::value::Reg;
use crate::ir::{ApInt, CallingConv, GlobalId, Intrinsic, Type};

/// Where a jump leads, and how many instructions the block there has.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub pc: u32,
    pub cost: u32,
}

/// The memory that is `offset` bytes past a pointer, and the alignment that it must have.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: Reg,
    pub offset: u32,
    pub align: u64,
}

impl Place {
    pub fn at(address: Reg, align: u64) -> Place {
        Place { address, offset: 0, align }
    }
}

/// What attributes or metadata say of an integer or a pointer.
#[derive(Clone, Debug)]
pub struct Promise {
    /// It is in one of these, each from the first number up to the second, which may wrap. None says nothing.
    pub ranges: Vec<[ApInt; 2]>,
    pub align: u64,
}

impl Promise {
    pub fn not_zero(width: u32) -> Promise {
        Promise { ranges: vec![[ApInt::new(width, 1), ApInt::zero(width)]], align: 1 }
    }

    pub fn holds(&self, value: &ApInt) -> bool {
        let contains = |[low, high]: &[ApInt; 2]| value.sub(low).unsigned_cmp(&high.sub(low)).is_lt();
        (self.ranges.is_empty() || self.ranges.iter().any(contains)) && value.word(0).is_multiple_of(self.align)
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Move {
        to: Reg,
        from: Reg,
        len: u32,
    },
    Compute(Operation),
    /// A `bitcast` that changes the lanes.
    Regroup {
        to: Operand,
        from: Operand,
    },
    /// Adds `bytes` to a pointer, and an index times its scale.
    Offset {
        to: Operand,
        base: Reg,
        bytes: u64,
        index: Option<(Operand, u64)>,
    },
    ExtractLane {
        to: Reg,
        vector: Operand,
        index: Operand,
    },
    /// Changes `vector` in place.
    InsertLane {
        vector: Operand,
        from: Reg,
        index: Operand,
    },
    Load {
        to: Operand,
        place: Place,
    },
    Store {
        from: Operand,
        place: Place,
    },
    /// A store of `zeroinitializer`.
    Clear {
        address: Reg,
        size: u64,
        align: u64,
    },
    /// Stores a value `count` times in a row.
    Repeat {
        address: Reg,
        from: Operand,
        count: Operand,
    },
    /// A dormant slot waits for its `llvm.lifetime.start`.
    Alloca {
        to: Reg,
        size: u64,
        count: Option<Operand>,
        align: u64,
        is_dormant: bool,
    },
    VaArg {
        to: Operand,
        list: Reg,
    },
    /// An intrinsic that needs memory or the stack.
    Effect {
        intrinsic: Intrinsic,
        to: Reg,
        args: SmallVec<[Operand; 3]>,
    },
    /// These slots must be known. `what` is what a message calls them.
    Require {
        from: Reg,
        len: u32,
        what: &'static str,
    },
    /// Copies a scalar, or gives poison if it breaks the promise.
    Restrict {
        to: Reg,
        from: Operand,
        promise: Promise,
    },
    Assume {
        from: Operand,
        promise: Promise,
    },
    /// Guards the access to one lane.
    SkipUnless {
        condition: Reg,
        steps: u32,
    },
    Jump(Edge),
    /// The edges for true and for false.
    Branch {
        condition: Reg,
        edges: [Edge; 2],
    },
    Switch(Box<Switch>),
    /// `indirectbr`, as a switch over the addresses of its blocks.
    IndirectJump {
        address: Reg,
        targets: Box<[(u64, Edge)]>,
    },
    Call(Box<Call>),
    Return {
        from: Reg,
        len: u32,
    },
    Resume {
        exception: Reg,
    },
    /// What cannot be run, or is always undefined.
    Stop(Box<Fault>),
    /// Prints the instruction, with this value.
    Trace(Option<Operand>),
}

#[derive(Clone, Debug)]
pub struct Switch {
    pub value: Reg,
    /// Sorted by value.
    pub cases: Box<[(u64, Edge)]>,
    pub default: Edge,
}

impl Switch {
    #[inline]
    pub fn edge_for(&self, value: u64) -> Edge {
        // Most switches have no gaps, so the value's distance from the first case is its place.
        let guess =
            self.cases.first().and_then(|first| self.cases.get(usize::try_from(value.wrapping_sub(first.0)).ok()?));
        match guess.filter(|case| case.0 == value) {
            Some(case) => case.1,
            None => self.cases.binary_search_by_key(&value, |case| case.0).map_or(self.default, |at| self.cases[at].1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(GlobalId),
    Indirect(Reg),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub value: Operand,
    pub len: u32,
    pub is_noundef: bool,
    /// On MIPS, this marks a piece of a struct.
    pub is_inreg: bool,
    /// The size and alignment of the copy that `byval` asks for.
    pub by_value: Option<(u64, u64)>,
}

/// Whether a call may take the place of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    Never,
    /// Back ends usually make it a jump.
    Allowed,
    Always,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub ty: Type,
    pub conv: CallingConv,
    pub args: Box<[Argument]>,
    pub result: Operand,
    pub result_len: u32,
    pub tail: Tail,
    /// Whether it passes on its caller's variadic arguments, as a `musttail` call does.
    pub forwards: bool,
    pub landing: Option<Landing>,
}

/// Where an `invoke` unwinds to.
#[derive(Clone, Debug)]
pub struct Landing {
    pub edge: Edge,
    /// The slots for the exception and the selector; `None` for a pad of another form, which cannot be run.
    pub pad: Option<Reg>,
    pub is_cleanup: bool,
    pub clauses: Vec<Clause>,
}

/// Types are the addresses of their descriptions, and 0 is any type.
#[derive(Clone, Debug)]
pub enum Clause {
    Catch(u64),
    Filter(Vec<u64>),
}

/// What `llvm.eh.typeid.for` gives for the type that is described at `address`.
pub fn type_id(address: u64) -> u64 {
    address / 4 + 1
}

impl Step {
    pub fn edges_mut(&mut self) -> Vec<&mut Edge> {
        match self {
            Step::Jump(edge) => vec![edge],
            Step::Branch { edges, .. } => edges.iter_mut().collect(),
            Step::Switch(switch) => {
                switch.cases.iter_mut().map(|case| &mut case.1).chain([&mut switch.default]).collect()
            }
            Step::IndirectJump { targets, .. } => targets.iter_mut().map(|target| &mut target.1).collect(),
            Step::Call(call) => call.landing.iter_mut().map(|landing| &mut landing.edge).collect(),
            _ => Vec::new(),
        }
    }

    /// The slot that it writes, if it reads all that it needs first and may write another as well.
    pub fn result_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Step::Move { to, .. } | Step::Offset { to: Operand { reg: to, .. }, .. } => Some(to),
            Step::Load { to, .. } | Step::Compute(Operation { result: to, .. }) => Some(&mut to.reg),
            Step::Call(call) => Some(&mut call.result.reg),
            _ => None,
        }
    }
}
