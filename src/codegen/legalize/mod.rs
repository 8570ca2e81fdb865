//! Turns a verified function into low-level IR, in one walk over its blocks in reverse postorder.
//!
//! Each IR value becomes a [`Val`]: a list of register-sized parts. The methods of [`Legalizer`] compute on those at
//! any type, so an expansion is written once, in terms of simpler operations, and the builder's algebra trims it.
//! Something that cannot be compiled is recorded by [`Legalizer::refuse`], and ends the walk after its instruction.

mod asm;
mod asm_argument;
mod atomic;
mod bits;
mod by_address;
mod call;
mod cast;
mod constant;
mod control;
mod convert;
mod copy;
mod divide;
mod entry;
mod environment;
mod float;
mod hooks;
mod indirect;
mod integer;
mod intrinsic;
mod large;
mod lifetime;
mod limbs;
mod masked;
mod math;
mod memory;
mod native;
mod nonlocal;
mod overflow;
mod packed;
mod passing;
mod segment;
mod stack;
mod state;
mod strict;
mod tail;
mod trampoline;
mod value;
mod varargs;
mod variables;
mod vector;

use std::collections::BTreeSet;

use crate::codegen::table;
use cranelift_entity::{EntityRef, SecondaryMap};
use hashbrown::HashMap;
use value::{Parts, Val};

use super::exceptions::TypeTable;
use super::lir::{self, Builder, Edge, Mem, Op, Slot, Sym, Ty, Value};
use super::{Abi, Isa, Options, Requests};
use crate::analysis::Graph;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, Align, AttrKind, BinaryOp, CastOp, Flags, Function, Inst, IntPredicate, Module, Type};
use crate::machine::Symbols;

/// What the legalisation of every function of a module reads.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    pub requests: &'a Requests,
    pub isa: &'a dyn Isa,
    pub abi: &'a dyn Abi,
    pub symbols: &'a Symbols,
    pub c_callees: &'a BTreeSet<ir::GlobalId>,
}

/// The low-level form of `function`.
pub fn legalize(context: &Context, function: &Function) -> Result<lir::Func, Diagnostic> {
    let mut legalizer = Legalizer::new(*context, function);
    legalizer.run()?;
    if legalizer.frame.lends_pointer.is_some() && legalizer.b.func.reserves_frame_pointer {
        legalizer = Legalizer::new(*context, function);
        legalizer.frame.shuns_pointer = true;
        legalizer.run()?;
    } else if legalizer.frame.has_late_pointer && !legalizer.b.func.asms.is_empty() {
        // The statements so far may have been given the frame pointer's register.
        legalizer = Legalizer::new(*context, function);
        legalizer.b.func.reserves_frame_pointer = true;
        legalizer.run()?;
    }
    legalizer.collect_variables();
    Ok(legalizer.b.func)
}

/// The translation of one function.
struct Legalizer<'a> {
    cx: Context<'a>,
    module: &'a Module,
    types: &'a ir::Types,
    function: &'a Function,
    signature: &'a ir::Signature,
    b: Builder<'a>,
    big_endian: bool,
    /// Whether `float` has registers of its own, and whether `double` has.
    hard_float: bool,
    hard_double: bool,
    has_vectors: bool,
    has_wide_vectors: bool,
    /// Whether vector registers may also serve where the IR mentions no vector.
    implicit_vectors: bool,
    /// Whether the data layout makes a `ptr` as wide as a register.
    has_plain_pointers: bool,
    /// The parts of values that have several.
    pool: Vec<Value>,
    params: Vec<Val>,
    results: Vec<Val>,
    /// The constants whose parts are all floating nodes, once they are first used.
    constants: Vec<Val>,
    blocks: SecondaryMap<ir::Block, control::Target>,
    /// The values that long phis take, by phi and predecessor.
    incoming: HashMap<(Inst, ir::Block), ir::Value>,
    /// Each `indirectbr`, with the block that its address was computed in.
    indirect: Vec<indirect::Jump>,
    /// The vectors of `i1` that are also held as lanes of zeros and ones.
    masks: HashMap<Inst, Val>,
    large: large::Large,
    entry: entry::Entry,
    frame: stack::Frame,
    type_table: Option<TypeTable>,
    error: Option<Diagnostic>,
}

impl<'a> Legalizer<'a> {
    fn new(cx: Context<'a>, function: &'a Function) -> Legalizer<'a> {
        let (module, mut b) = (cx.module, Builder::new(cx.isa, 2 * function.insts.len() + 16));
        (b.func.is_optimized, b.func.goal) = (cx.options.optimize, cx.requests.goal);
        Legalizer {
            cx,
            module,
            types: &module.types,
            function,
            signature: module.global(function.id).signature().expect("a body belongs to a function"),
            b,
            big_endian: module.types.layout().big_endian,
            hard_float: cx.isa.has_float_registers(Ty::F32),
            hard_double: cx.isa.has_float_registers(Ty::F64),
            implicit_vectors: cx.isa.vector_bytes() > 0 && !cx.requests.no_implicit_float,
            has_vectors: cx.isa.vector_bytes() > 0,
            has_wide_vectors: cx.isa.vector_bytes() > 16,
            has_plain_pointers: module.types.layout().scalar_bits(Type::PTR) == cx.isa.word().bits(),
            pool: Vec::new(),
            params: Vec::with_capacity(function.params.len()),
            results: vec![Val::VOID; function.insts.len()],
            constants: vec![Val::VOID; function.constants.ids().len()],
            blocks: table(function.blocks.len()),
            incoming: HashMap::new(),
            indirect: Vec::new(),
            masks: HashMap::new(),
            large: large::Large::default(),
            entry: entry::Entry::default(),
            frame: stack::Frame::default(),
            type_table: None,
            error: None,
        }
    }

    fn run(&mut self) -> Result<(), Diagnostic> {
        let graph = Graph::of(self.function);
        self.b.jump_tables = !self.cx.requests.no_jump_tables && self.is_legal(Op::Table(ir::Run::default()), Ty::None);
        self.receive_params();
        self.begin_frame();
        self.keep_parameters();
        self.call_entry_hooks();
        if self.cx.options.optimize && !self.frame.is_guarded() {
            self.share_slots(&graph);
        }
        self.create_blocks(&graph);
        self.check()?;
        for &block in graph.order() {
            let block = ir::Block::from_u32(block);
            self.b.switch_to(self.blocks[block].start);
            for inst in self.function.insts_of(block) {
                self.b.origin = inst.into();
                self.frame.scratch_in_use = 0;
                let goes_on = self.instruction(inst);
                self.check_size();
                if self.error.is_some() {
                    return self.check();
                }
                if !goes_on {
                    break;
                }
            }
        }
        self.join_indirect_jumps(&graph);
        self.end_frame();
        self.check()
    }

    fn check(&mut self) -> Result<(), Diagnostic> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Where the construct being translated is.
    fn span(&self) -> Span {
        self.b.origin.expand().map_or(self.module.global(self.function.id).span, |inst| self.function[inst].span)
    }

    /// Records that `construct` cannot be compiled.
    #[cold]
    fn refuse(&mut self, construct: impl std::fmt::Display) {
        let span = self.span();
        self.error.get_or_insert_with(|| Diagnostic::error(span, format!("cannot compile {construct}")));
    }

    /// Like [`Legalizer::refuse`], with a value of type `ty` to finish the instruction with.
    #[cold]
    fn refuse_value(&mut self, construct: impl std::fmt::Display, ty: Type) -> Val {
        self.refuse(construct);
        self.undef(ty)
    }

    fn is_legal(&self, op: Op, ty: Ty) -> bool {
        self.cx.isa.is_legal(op, ty)
    }

    /// Translates `inst`, and tells whether its block goes on.
    fn instruction(&mut self, inst: Inst) -> bool {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        match (data.op, operands) {
            (ir::Op::Phi, _) if data.ty.is_vector() => self.enter_mask_phi(inst),
            (ir::Op::Phi | ir::Op::LandingPad, _) => {}
            (ir::Op::Load(access), &[pointer])
                if let Some((part, mem, base)) = self.plain(data, data.ty, access, pointer) =>
            {
                self.results[inst.index()] = Val::single(data.ty, self.b.load(part, mem, base));
            }
            (ir::Op::Store(access), &[value, pointer])
                if let Some(val) = self.computed(value)
                    && let Some((_, mem, base)) = self.plain(data, val.ty, access, pointer) =>
            {
                self.b.store(mem, val.one(), base)
            }
            (ir::Op::Load(access), _) if data.ty.is_aggregate() && self.begin_block_copy(inst, access) => {}
            (ir::Op::Store(access), _) => self.store_instruction(inst, access),
            (ir::Op::GetElementPtr { source }, _) if let Some(address) = self.field_pointer(source, operands) => {
                self.results[inst.index()] = Val::single(Type::PTR, address);
            }
            (ir::Op::Br | ir::Op::CondBr, _) => {
                self.terminator(inst);
                return false;
            }
            _ => return self.any_instruction(inst),
        }
        true
    }

    /// Like [`Legalizer::instruction`], past the few cases that make up most of unoptimised code.
    #[inline(never)]
    fn any_instruction(&mut self, inst: Inst) -> bool {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        if !self.admit(data.ty) || !operands.iter().all(|&operand| self.admit_operand(operand)) {
            return false;
        }
        let first = operands.get(usize::from(matches!(data.op, ir::Op::Call(_))));
        if self.has_vectors
            && (data.ty.is_vector() || first.is_some_and(|&first| self.function.type_of(first).is_vector()))
            && let Some(result) = self.packed_instruction(inst)
        {
            self.results[inst.index()] = result;
            return true;
        }
        self.results[inst.index()] = match data.op {
            ir::Op::Load(access) => self.load_instruction(inst, access),
            ir::Op::Call(_) => match self.call(inst) {
                Some(result) => result,
                None => return false,
            },
            ir::Op::Alloca { element, align } => self.alloca(inst, element, align),
            ir::Op::Fence(access) => {
                self.fence(access);
                Val::VOID
            }
            ir::Op::CmpXchg { access, failure } => self.cmpxchg(inst, access, failure),
            ir::Op::AtomicRmw(op, access) => self.atomicrmw(inst, op, access),
            ir::Op::VaArg => {
                let list = self.address(operands[0]);
                self.va_arg(list, data.ty)
            }
            op if op.is_terminator() => {
                self.terminator(inst);
                return false;
            }
            op => self.operation(op, data.flags, data.ty, operands),
        };
        true
    }

    /// An instruction or a constant expression that neither touches memory nor branches.
    fn operation(&mut self, op: ir::Op, flags: Flags, ty: Type, operands: &[ir::Value]) -> Val {
        match op {
            ir::Op::GetElementPtr { source } => self.element_pointer(source, ty, operands),
            ir::Op::ExtractValue => self.extract_value(ty, operands),
            ir::Op::InsertValue => self.insert_value(operands),
            ir::Op::ExtractElement => self.extract_element(operands),
            ir::Op::InsertElement => self.insert_element(operands),
            ir::Op::ShuffleVector => self.shuffle(ty, operands),
            ir::Op::CatchPad | ir::Op::CleanupPad => {
                self.refuse_value(format_args!("`{}`, a Windows exception pad", op.name()), ty)
            }
            _ => {
                let mut args = [Val::VOID; 3];
                for (arg, &operand) in args.iter_mut().zip(operands) {
                    *arg = self.get(operand);
                }
                self.compute(op, flags, ty, &args[..operands.len()])
            }
        }
    }

    /// An operation on whole values, or on vectors lane by lane.
    fn compute(&mut self, op: ir::Op, flags: Flags, ty: Type, args: &[Val]) -> Val {
        match op {
            ir::Op::Freeze => self.freeze(args[0]),
            ir::Op::Cast(CastOp::BitCast) => self.bitcast(args[0], ty),
            ir::Op::Select if !args[0].ty.is_vector() => self.choose(args[0].one(), args[1], args[2]),
            _ if ty.is_vector() => self.lanewise(ty, args, |this, ty, lanes| this.compute(op, flags, ty, lanes)),
            ir::Op::Binary(op) if op.is_float() => self.float_binary(op, args[0], args[1]),
            ir::Op::Binary(op) => self.int_binary(op, flags, args[0], args[1]),
            ir::Op::FNeg => self.float_negate(args[0]),
            ir::Op::Cast(op) => self.cast(op, flags, args[0], ty),
            ir::Op::ICmp(predicate) => Val::flag(self.compare(predicate, args[0], args[1])),
            ir::Op::FCmp(predicate) => Val::flag(self.float_compare(predicate, args[0], args[1])),
            _ => unreachable!("every other opcode has its own translation"),
        }
    }
}
