//! An instruction as a value to match on.

use super::{Block, Instruction, Operand};
use crate::api::{BinaryOp, CastOp, FloatPredicate, IntPredicate, RmwOp, Type};
use crate::ir::{self, Op};

/// An instruction's opcode with its operands. Each variant is named for the opcode in LLVM's language reference.
///
/// ```
/// use irc::{BinaryOp, Constant, Kind, Operand};
/// let module = irc::Module::parse("f.ll", "define i8 @f(i8 %x) { %y = mul i8 %x, 4  ret i8 %y }")?;
/// let first = module.function("f").unwrap().instructions().next().unwrap();
/// assert!(matches!(first.kind(), Kind::Binary { op: BinaryOp::Mul, right: Operand::Constant(Constant::Int(_, 4), _), .. }));
/// # Ok::<(), irc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of the language reference")]
pub enum Kind<'m> {
    Binary {
        op: BinaryOp,
        left: Operand<'m>,
        right: Operand<'m>,
    },
    FNeg(Operand<'m>),
    Cast {
        op: CastOp,
        source: Operand<'m>,
    },
    ICmp {
        predicate: IntPredicate,
        left: Operand<'m>,
        right: Operand<'m>,
    },
    FCmp {
        predicate: FloatPredicate,
        left: Operand<'m>,
        right: Operand<'m>,
    },
    Select {
        condition: Operand<'m>,
        if_true: Operand<'m>,
        if_false: Operand<'m>,
    },
    Freeze(Operand<'m>),
    Phi(Vec<(Operand<'m>, Block<'m>)>),
    Alloca {
        element: Type,
        count: Option<Operand<'m>>,
    },
    Load {
        pointer: Operand<'m>,
    },
    Store {
        value: Operand<'m>,
        pointer: Operand<'m>,
    },
    GetElementPtr {
        source: Type,
        pointer: Operand<'m>,
        indices: Vec<Operand<'m>>,
    },
    Fence,
    CmpXchg {
        pointer: Operand<'m>,
        expected: Operand<'m>,
        new: Operand<'m>,
    },
    AtomicRmw {
        op: RmwOp,
        pointer: Operand<'m>,
        value: Operand<'m>,
    },
    ExtractElement {
        vector: Operand<'m>,
        index: Operand<'m>,
    },
    InsertElement {
        vector: Operand<'m>,
        element: Operand<'m>,
        index: Operand<'m>,
    },
    ShuffleVector {
        left: Operand<'m>,
        right: Operand<'m>,
        mask: Operand<'m>,
    },
    ExtractValue {
        aggregate: Operand<'m>,
        indices: Vec<u32>,
    },
    InsertValue {
        aggregate: Operand<'m>,
        element: Operand<'m>,
        indices: Vec<u32>,
    },
    Call {
        ty: Type,
        callee: Operand<'m>,
        arguments: Vec<Operand<'m>>,
    },
    Invoke {
        ty: Type,
        callee: Operand<'m>,
        arguments: Vec<Operand<'m>>,
        normal: Block<'m>,
        unwind: Block<'m>,
    },
    VaArg {
        list: Operand<'m>,
    },
    LandingPad {
        clauses: Vec<Operand<'m>>,
    },
    Ret(Option<Operand<'m>>),
    Br(Block<'m>),
    CondBr {
        condition: Operand<'m>,
        if_true: Block<'m>,
        if_false: Block<'m>,
    },
    Switch {
        value: Operand<'m>,
        default: Block<'m>,
        cases: Vec<(Operand<'m>, Block<'m>)>,
    },
    IndirectBr {
        address: Operand<'m>,
        targets: Vec<Block<'m>>,
    },
    Resume(Operand<'m>),
    Unreachable,
    /// `callbr`, and the instructions of Windows exceptions. [`Instruction::operands`] has their operands.
    Other,
}

impl<'m> Instruction<'m> {
    /// The instruction as a value to match on.
    pub fn kind(&self) -> Kind<'m> {
        let (body, scope) = (self.0.body, self.0.scope);
        let values = body.operands(self.1);
        let at = |index: usize| self.operand(values[index]);
        let all = |values: &[ir::Value]| values.iter().map(|&value| self.operand(value)).collect();
        let block = |value: ir::Value| {
            Block(self.0.clone(), value.as_block().expect("the reader and the builder check labels"))
        };
        let pairs =
            |values: &[ir::Value]| values.chunks_exact(2).map(|pair| (self.operand(pair[0]), block(pair[1]))).collect();
        let path = |values: &[ir::Value]| {
            values.iter().filter_map(|&index| Some(body.as_int(index)?.word(0) as u32)).collect()
        };
        match self.data().op {
            Op::Binary(op) => Kind::Binary { op, left: at(0), right: at(1) },
            Op::FNeg => Kind::FNeg(at(0)),
            Op::Cast(op) => Kind::Cast { op, source: at(0) },
            Op::ICmp(predicate) => Kind::ICmp { predicate, left: at(0), right: at(1) },
            Op::FCmp(predicate) => Kind::FCmp { predicate, left: at(0), right: at(1) },
            Op::Select => Kind::Select { condition: at(0), if_true: at(1), if_false: at(2) },
            Op::Freeze => Kind::Freeze(at(0)),
            Op::Phi => Kind::Phi(pairs(values)),
            Op::Alloca { element, .. } => {
                Kind::Alloca { element: scope.ty(element), count: values.first().map(|_| at(0)) }
            }
            Op::Load(_) => Kind::Load { pointer: at(0) },
            Op::Store(_) => Kind::Store { value: at(0), pointer: at(1) },
            Op::GetElementPtr { source } => {
                Kind::GetElementPtr { source: scope.ty(source), pointer: at(0), indices: all(&values[1..]) }
            }
            Op::Fence(_) => Kind::Fence,
            Op::CmpXchg { .. } => Kind::CmpXchg { pointer: at(0), expected: at(1), new: at(2) },
            Op::AtomicRmw(op, _) => Kind::AtomicRmw { op, pointer: at(0), value: at(1) },
            Op::ExtractElement => Kind::ExtractElement { vector: at(0), index: at(1) },
            Op::InsertElement => Kind::InsertElement { vector: at(0), element: at(1), index: at(2) },
            Op::ShuffleVector => Kind::ShuffleVector { left: at(0), right: at(1), mask: at(2) },
            Op::ExtractValue => Kind::ExtractValue { aggregate: at(0), indices: path(&values[1..]) },
            Op::InsertValue => Kind::InsertValue { aggregate: at(0), element: at(1), indices: path(&values[2..]) },
            Op::Call(site) => {
                Kind::Call { ty: scope.ty(body.calls[site].ty), callee: at(0), arguments: all(body.call_args(self.1)) }
            }
            Op::Invoke(site) => Kind::Invoke {
                ty: scope.ty(body.calls[site].ty),
                callee: at(0),
                arguments: all(body.call_args(self.1)),
                normal: block(values[values.len() - 2]),
                unwind: block(values[values.len() - 1]),
            },
            Op::VaArg => Kind::VaArg { list: at(0) },
            Op::LandingPad => Kind::LandingPad { clauses: all(values) },
            Op::Ret => Kind::Ret(values.first().map(|_| at(0))),
            Op::Br => Kind::Br(block(values[0])),
            Op::CondBr => Kind::CondBr { condition: at(0), if_true: block(values[1]), if_false: block(values[2]) },
            Op::Switch => Kind::Switch { value: at(0), default: block(values[1]), cases: pairs(&values[2..]) },
            Op::IndirectBr => {
                Kind::IndirectBr { address: at(0), targets: values[1..].iter().copied().map(block).collect() }
            }
            Op::Resume => Kind::Resume(at(0)),
            Op::Unreachable => Kind::Unreachable,
            Op::CallBr(_) | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet => {
                Kind::Other
            }
        }
    }
}
