//! Turns a function into [`Step`]s, when it is first called.
//!
//! An instruction that cannot be decoded becomes a step that stops, so it is an error only if it is reached.

mod asm;
mod calls;
mod control;
mod incoming;
mod intrinsics;
mod memory;
mod values;
mod variables;

use cranelift_entity::SecondaryMap;
use hashbrown::HashMap;

use super::eval::{Operand, Operation, What};
use super::fault::{Fault, FaultKind, Flow, Halt};
use super::globals::Globals;
use super::site::Site;
use super::step::{Edge, Place, Step};
use super::value::{Reg, Scalar, Slot, lanes, limbs};
use crate::ir::*;
use crate::text::type_text;
use incoming::Incoming;
use variables::Variables;

/// The most slots that a frame may have, and the most lanes that a vector may.
const MAX_SLOTS: u64 = 1 << 23;
const MAX_LANES: u32 = 1 << 20;
/// The most steps that a function may become, besides [`STEPS_PER_INSTRUCTION`] for each of its instructions.
const MAX_STEPS: usize = 1 << 21;
const STEPS_PER_INSTRUCTION: usize = 4;

pub struct Decoded {
    pub steps: Vec<Step>,
    /// The instruction that each step is part of.
    pub sites: Vec<Site>,
    /// A new frame: the parameters first, and the constants in place.
    pub frame: Vec<Slot>,
    pub entry_cost: u32,
}

struct Decoder<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    globals: &'a Globals<'a>,
    first_site: Site,
    /// Those of the instruction being decoded.
    block: Block,
    site: Site,
    out: Decoded,
    regs: HashMap<Value, Reg>,
    lengths: HashMap<Type, u64>,
    /// The first slot of each field, for the structs whose fields have been asked for.
    field_starts: HashMap<Type, Box<[u32]>>,
    phis: Incoming<'a>,
    variables: Variables,
    /// Until the end, an edge holds an index into this list of places. The blocks come first.
    labels: Vec<u32>,
    costs: SecondaryMap<Block, u32>,
    /// The labels that lead through the moves for a block's phis, and that the current block has yet to place.
    stubs: Vec<(Block, u32)>,
    stub_of: HashMap<Block, u32>,
}

/// With `traces`, each instruction is printed, and so has a value of its own.
pub fn decode(globals: &Globals, function: &Function, first_site: Site, traces: bool) -> Flow<Decoded> {
    let (module, mut costs) = (globals.module, SecondaryMap::new());
    function.order.iter().for_each(|&block| costs[block] = function.insts_of(block).count() as u32);
    let phis = Incoming::of(function);
    let variables = Variables::of(module, function, &phis, !traces);
    let mut decoder = Decoder {
        module,
        types: &module.types,
        function,
        globals,
        first_site,
        block: function.entry(),
        site: first_site,
        out: Decoded { steps: Vec::new(), sites: Vec::new(), frame: Vec::new(), entry_cost: costs[function.entry()] },
        regs: HashMap::new(),
        lengths: HashMap::new(),
        field_starts: HashMap::new(),
        phis,
        variables,
        labels: vec![0; function.blocks.len()],
        costs,
        stubs: Vec::new(),
        stub_of: HashMap::new(),
    };
    (0..function.params.len() as u32).try_for_each(|index| decoder.operand(Value::param(index)).map(drop))?;
    for (phi, next) in std::mem::take(&mut decoder.variables.successors) {
        let shared = decoder.operand(phi.into())?.reg;
        decoder.regs.insert(next.into(), shared);
    }
    for &block in &function.order {
        decoder.block = block;
        decoder.labels[block.as_u32() as usize] = decoder.pc();
        // The fixed stack slots come first, since they exist from the start even for a `setjmp` before them.
        let is_fixed = |&inst: &Inst| {
            let is_constant = function.operands(inst).iter().all(|count| count.as_const().is_some());
            block == function.entry() && matches!(function[inst].op, Op::Alloca { .. }) && is_constant
        };
        for inst in
            function.insts_of(block).filter(is_fixed).chain(function.insts_of(block).filter(|inst| !is_fixed(inst)))
        {
            decoder.guarded(inst, |decoder| if traces { decoder.traced(inst) } else { decoder.instruction(inst) });
            if decoder.out.steps.len() > MAX_STEPS + STEPS_PER_INSTRUCTION * function.insts.len() {
                return Fault::new(
                    FaultKind::Limit,
                    format!("the function is past the limit of {MAX_STEPS} operations on lanes"),
                )
                .into();
            }
        }
        decoder.place_stubs(block);
    }
    for edge in decoder.out.steps.iter_mut().flat_map(Step::edges_mut) {
        edge.pc = decoder.labels[edge.pc as usize];
    }
    Ok(decoder.out)
}

impl Decoder<'_> {
    /// Runs `work` for `inst`, or else leaves a step that stops with its fault.
    fn guarded(&mut self, inst: Inst, work: impl FnOnce(&mut Self) -> Flow<()>) {
        let start = self.out.steps.len();
        self.site = self.first_site.plus(inst);
        if let Err(Halt::Fault(fault)) = work(self) {
            self.out.steps.truncate(start);
            self.out.sites.truncate(start);
            self.emit(Step::Stop(fault));
        }
    }

    /// An instruction that may not finish is printed before it runs, and any other with its value.
    fn traced(&mut self, inst: Inst) -> Flow<()> {
        let (op, has_value) = (self.function[inst].op, self.function[inst].ty != Type::VOID);
        let is_call = op.call().is_some() && self.function.intrinsic(self.module, inst).is_none();
        if is_call || !has_value {
            self.emit(Step::Trace(None));
        }
        self.instruction(inst)?;
        if has_value && !op.is_terminator() {
            let value = self.operand(inst.into())?;
            self.emit(Step::Trace(Some(value)));
        }
        Ok(())
    }

    fn instruction(&mut self, inst: Inst) -> Flow<()> {
        let (data, operands) = (&self.function[inst], self.function.operands(inst));
        match data.op {
            Op::Binary(_) | Op::FNeg | Op::ICmp(_) | Op::FCmp(_) => {
                self.lanewise(inst, What::Instruction(data.op), operands)
            }
            Op::Cast(op) => self.cast(inst, op, operands[0]),
            Op::Select | Op::Freeze => self.scalarwise(inst, operands),
            Op::ExtractElement | Op::InsertElement => self.lane_access(inst, operands),
            Op::ShuffleVector => self.shuffle(inst, operands),
            Op::ExtractValue | Op::InsertValue => self.field_access(inst, operands),
            Op::Alloca { element, align } => self.alloca(inst, element, align),
            Op::Load(access) => self.load(inst, access),
            Op::Store(access) => self.store(inst, access),
            Op::GetElementPtr { source } => self.element_pointer(inst, source),
            Op::CmpXchg { access, .. } => self.compare_exchange(inst, access),
            Op::AtomicRmw(op, access) => self.read_modify_write(inst, op, access),
            Op::VaArg => {
                let (to, list) = (self.operand(inst.into())?, self.operand(operands[0])?.reg);
                self.emit(Step::VaArg { to, list });
                Ok(())
            }
            // There is one thread. The edges into a block give its phis their values, and the unwinder its pad.
            Op::Fence(_) | Op::Phi | Op::LandingPad => Ok(()),
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => self.call(inst),
            Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::Resume | Op::Unreachable => {
                self.terminator(inst)
            }
            Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet => {
                Fault::unavailable(format!(
                    "irc-run cannot run `{}`, since nothing throws Windows exceptions",
                    data.op.name()
                ))
                .into()
            }
        }
    }

    fn pc(&self) -> u32 {
        self.out.steps.len() as u32
    }

    fn emit(&mut self, step: Step) {
        self.out.steps.push(step);
        self.out.sites.push(self.site);
    }

    fn width(&self, ty: Type) -> u32 {
        self.types.layout().scalar_bits(ty)
    }

    fn count_slots(&mut self, ty: Type) -> u64 {
        if !ty.is_aggregate() {
            return limbs(self.width(ty)) as u64 * u64::from(lanes(ty));
        } else if let Some(&known) = self.lengths.get(&ty) {
            return known;
        }
        let fields = self.types.struct_body(ty).map_or(&[][..], |body| &body.fields);
        let count = match self.types.as_array(ty) {
            Some((element, len)) => self.count_slots(element).saturating_mul(len),
            None => fields.iter().fold(0u64, |sum, &field| sum.saturating_add(self.count_slots(field))),
        };
        self.lengths.insert(ty, count);
        count
    }

    /// How many slots a value of type `ty` takes, once it has been given them.
    fn len(&mut self, ty: Type) -> u32 {
        self.count_slots(ty) as u32
    }

    /// New slots for a value of type `ty`.
    fn fresh(&mut self, ty: Type) -> Flow<Operand> {
        if matches!(ty.kind(), TypeKind::Target | TypeKind::X86Amx) {
            return Fault::unavailable(format!(
                "irc-run has no values of the target's type `{}`",
                type_text(self.module, ty)
            ))
            .into();
        }
        if lanes(ty) > MAX_LANES {
            return Fault::new(FaultKind::Limit, format!("this vector is past the limit of {MAX_LANES} elements"))
                .into();
        }
        let (reg, count) = (self.out.frame.len(), self.count_slots(ty));
        if count.saturating_add(reg as u64) > MAX_SLOTS {
            let message =
                format!("with this value, the function is past the limit of {MAX_SLOTS} numbers in its values");
            return Fault::new(FaultKind::Limit, message).hint("`llvm.memcpy` copies memory of any size").into();
        }
        self.out.frame.resize(reg + count as usize, Slot::ZERO);
        Ok(Operand { reg: reg as Reg, ty })
    }

    /// Slots that always hold `slots`.
    fn fixed(&mut self, ty: Type, slots: &[Slot]) -> Flow<Operand> {
        let operand = self.fresh(ty)?;
        self.out.frame[operand.reg as usize..].copy_from_slice(slots);
        Ok(operand)
    }

    fn number(&mut self, ty: Type, value: i64) -> Flow<Operand> {
        self.fixed(ty, &Scalar::of(ApInt::signed(self.width(ty), value.into())).slots())
    }

    fn operand(&mut self, value: Value) -> Flow<Operand> {
        let ty = self.function.type_of(value);
        if let Some(&reg) = self.regs.get(&value) {
            return Ok(Operand { reg, ty });
        }
        let operand = self.fresh(ty)?;
        if let Some(constant) = value.as_const() {
            let slots = self.globals.constant(&self.function.constants, constant, self.site)?;
            self.out.frame[operand.reg as usize..].copy_from_slice(&slots);
            // Each use of `undef` or `poison` is an origin of its own.
            if slots.iter().any(|slot| slot.unknown != 0) {
                return Ok(operand);
            }
        }
        self.regs.insert(value, operand.reg);
        Ok(operand)
    }

    fn operands(&mut self, values: &[Value]) -> Flow<Vec<Operand>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    /// Lane `index` of a vector; a scalar is its own every lane.
    fn lane(&self, of: Operand, index: u32) -> Operand {
        let offset = if of.ty.is_vector() { index * limbs(self.width(of.ty)) as u32 } else { 0 };
        Operand { reg: of.reg + offset, ty: of.ty.scalar() }
    }

    /// Element `index` of an array or a struct.
    fn field(&mut self, of: Operand, index: u64) -> Operand {
        let ty = self.types.element(of.ty, index).expect("the index is verified");
        let offset = match self.types.struct_body(of.ty) {
            Some(body) => {
                if !self.field_starts.contains_key(&of.ty) {
                    let start = |next: &mut u32, &field: &Type| Some(std::mem::replace(next, *next + self.len(field)));
                    let starts = body.fields.iter().scan(0, start).collect();
                    self.field_starts.insert(of.ty, starts);
                }
                self.field_starts[&of.ty][index as usize]
            }
            None => self.len(ty) * index as u32,
        };
        Operand { reg: of.reg + offset, ty }
    }

    fn copy(&mut self, to: Reg, from: Operand) {
        let len = self.len(from.ty);
        if len > 0 && to != from.reg {
            self.emit(Step::Move { to, from: from.reg, len });
        }
    }

    /// Computes `result` lane by lane.
    fn compute_into(&mut self, result: Operand, what: What, flags: Flags, args: &[Operand]) {
        for index in 0..lanes(result.ty) {
            let args = args.iter().map(|&arg| self.lane(arg, index)).collect();
            self.emit(Step::Compute(Operation { what, flags, result: self.lane(result, index), args }));
        }
    }

    /// A part of an instruction, with no flags.
    fn compute(&mut self, ty: Type, op: Op, args: &[Operand]) -> Flow<Operand> {
        let result = self.fresh(ty)?;
        self.compute_into(result, What::Instruction(op), Flags::empty(), args);
        Ok(result)
    }

    /// The edge to `label`, which charges for no instruction.
    fn free_edge(label: u32) -> Edge {
        Edge { pc: label, cost: 0 }
    }
}
