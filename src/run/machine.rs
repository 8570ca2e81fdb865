//! The state of a run, and the stack of frames.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::decode::{Decoded, decode};
use super::fault::{Fault, FaultKind, Flow};
use super::globals::Globals;
use super::host::Supplied;
use super::libc::{Library, Routine};
use super::memory::{Kind, Memory, Request};
use super::options::Options;
use super::quick::{Quick, quicken};
use super::site::{Site, Sites};
use super::step::{Edge, Step};
use super::trace::Tracer;
use super::value::{Slot, Tag};
use super::varargs::Cursor;
use crate::ir::{AttrKind, CallingConv, GlobalId, Module, Type};
use crate::program::Program;

/// What a frame takes besides its slots.
const FRAME_BYTES: u64 = size_of::<Frame>() as u64;

/// Copying, filling or printing this much counts as one more step.
const BYTES_PER_STEP: u64 = 64;

/// A function that is ready to run.
pub struct Code {
    pub id: GlobalId,
    pub ty: Type,
    pub conv: CallingConv,
    pub is_variadic: bool,
    /// Whether each parameter is `noundef`.
    pub params: Box<[bool]>,
    pub steps: Box<[Step]>,
    pub quick: Box<[Quick]>,
    pub sites: Box<[Site]>,
    entry_cost: u32,
    frame: Box<[Slot]>,
    /// The slots of calls that have returned. They still hold the constants, so a call copies only its arguments.
    spare: RefCell<Vec<Box<[Slot]>>>,
    pub calls: Cell<u64>,
    pub executed: Cell<u64>,
}

impl Code {
    fn frame_bytes(&self) -> u64 {
        size_of_val(&*self.frame) as u64 + FRAME_BYTES
    }
}

pub struct Frame {
    pub code: Rc<Code>,
    pub regs: Box<[Slot]>,
    /// The step that is running, which is a call in all frames but the last.
    pub pc: u32,
    /// How many stack objects are older than this call.
    pub older_objects: usize,
    /// The fuel at its start, which no other call has had.
    pub serial: u64,
    /// Where its variadic arguments are.
    pub variadic: Option<Box<Cursor>>,
}

impl Frame {
    pub fn site(&self) -> Site {
        self.code.sites[self.pc as usize]
    }
}

/// What a call of a function leads to.
#[derive(Clone)]
pub enum Target<'p> {
    /// It has not been called yet. A definition has its place among the bodies.
    Unresolved(Option<usize>),
    Defined(Rc<Code>),
    Library(Routine),
    Supplied(Supplied<'p>),
}

pub struct Machine<'p> {
    pub(crate) program: &'p Program,
    pub(crate) module: &'p Module,
    pub(super) options: Options,
    pub(super) sites: Sites<'p>,
    pub(super) globals: Globals<'p>,
    pub(crate) memory: Memory,
    pub(super) library: Library<'p>,
    pub(super) tracer: Tracer<'p>,
    /// By global.
    pub(super) targets: Vec<Target<'p>>,
    pub(super) frames: Vec<Frame>,
    /// The stack slots of all frames, oldest first.
    pub(super) stack_objects: Vec<Tag>,
    /// What the frames take, the spare ones included.
    pub(super) stack_bytes: u64,
    /// How many instructions may still run.
    pub(super) fuel: u64,
    /// The fuel when a function was last charged for what it has run.
    pub(super) fuel_charged: u64,
    /// The fuel that went to work on memory, and not to instructions.
    pub(super) traffic_steps: u64,
    /// How many calls from the host into the program have not returned.
    pub(super) nesting: u32,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is running")
    }

    /// The instruction that is running.
    pub(crate) fn site(&self) -> Site {
        self.frames.last().map_or(Site::NONE, Frame::site)
    }

    /// What counts against the limit: each block's instructions as it is entered, and the work on memory.
    pub fn steps(&self) -> u64 {
        self.options.max_steps - self.fuel
    }

    #[inline]
    fn pay(&mut self, cost: u64) -> Flow<()> {
        let Some(left) = self.fuel.checked_sub(cost) else {
            let message = format!("the program is past the limit of {} steps", self.options.max_steps);
            return Fault::new(FaultKind::Limit, message).hint("--max-steps sets the limit").into();
        };
        self.fuel = left;
        Ok(())
    }

    /// Charges the last step for the memory that it has worked on, so that the limit on steps bounds time.
    #[inline]
    pub(super) fn pay_for_traffic(&mut self) -> Flow<()> {
        let cost = self.memory.traffic.take() / BYTES_PER_STEP;
        if cost > 0 {
            self.pay(cost)?;
            (self.fuel_charged, self.traffic_steps) = (self.fuel_charged - cost, self.traffic_steps + cost);
        }
        Ok(())
    }

    pub(super) fn follow(&mut self, edge: Edge) -> Flow<()> {
        self.pay(edge.cost.into())?;
        self.frame().pc = edge.pc;
        Ok(())
    }

    pub(super) fn prepare(&self, index: usize) -> Flow<Code> {
        let (module, function) = (self.module, &self.program.functions()[index]);
        let Decoded { steps, sites, frame, entry_cost } =
            decode(&self.globals, function, self.sites.start(index), self.options.traces)?;
        let (ty, signature) = (module.global(function.id).value_type, module.signature(function.id));
        Ok(Code {
            id: function.id,
            ty,
            conv: signature.conv,
            is_variadic: module.types.as_function(ty).is_some_and(|ty| ty.variadic),
            params: signature.param_attrs.iter().map(|&set| module.has_attr(set, AttrKind::NoUndef)).collect(),
            quick: quicken(&steps, module.types.layout(), self.options.is_checked),
            steps: steps.into(),
            sites: sites.into(),
            entry_cost,
            frame: frame.into(),
            spare: RefCell::default(),
            calls: Cell::default(),
            executed: Cell::default(),
        })
    }

    /// Slots for a call of `code`, whose parameters are the first.
    #[inline]
    pub(super) fn take_regs(&mut self, code: &Code) -> Flow<Box<[Slot]>> {
        let spare = code.spare.borrow_mut().pop();
        spare.map_or_else(|| self.new_regs(code), Ok)
    }

    fn new_regs(&mut self, code: &Code) -> Flow<Box<[Slot]>> {
        let limit = self.options.max_stack;
        if self.stack_bytes + code.frame_bytes() > limit {
            self.codes().for_each(|other| drop(other.spare.take()));
            self.stack_bytes = self.frames.iter().map(|frame| frame.code.frame_bytes()).sum();
        }
        if self.stack_bytes + code.frame_bytes() > limit {
            let message =
                format!("{} nested calls are past the limit of {} MiB of stack", self.frames.len() + 1, limit >> 20);
            return Fault::new(FaultKind::Limit, message)
                .hint("if the recursion does end, --max-stack sets the limit")
                .into();
        }
        self.stack_bytes += code.frame_bytes();
        Ok(code.frame.clone())
    }

    /// The functions that have been called.
    pub(super) fn codes(&self) -> impl Iterator<Item = &Code> {
        self.targets.iter().filter_map(|target| if let Target::Defined(code) = target { Some(&**code) } else { None })
    }

    /// Charges the running function for the instructions since the last change of function.
    #[inline]
    pub(super) fn charge(&mut self) {
        if let Some(frame) = self.frames.last().filter(|_| self.options.profiles) {
            frame.code.executed.update(|count| count + (self.fuel_charged - self.fuel));
            self.fuel_charged = self.fuel;
        }
    }

    #[inline]
    pub(super) fn push_frame(
        &mut self,
        code: Rc<Code>,
        regs: Box<[Slot]>,
        older_objects: usize,
        variadic: Option<Box<Cursor>>,
    ) -> Flow<()> {
        self.charge();
        code.calls.update(|count| count + 1);
        let cost = code.entry_cost.into();
        self.frames.push(Frame { code, regs, pc: 0, older_objects, serial: self.fuel, variadic });
        self.pay(cost)
    }

    /// Ends the running call and its stack slots.
    #[inline]
    pub(super) fn pop_frame(&mut self) {
        self.charge();
        let older = self.frame().older_objects;
        self.release_objects(older);
        let Frame { code, regs, .. } = self.frames.pop().expect("a function is running");
        code.spare.borrow_mut().push(regs);
    }

    /// Ends all stack slots but the first `kept`.
    #[inline]
    pub(super) fn release_objects(&mut self, kept: usize) {
        if kept < self.stack_objects.len() {
            let site = self.site();
            self.stack_objects.drain(kept..).rev().for_each(|tag| self.memory.release(tag, site));
        }
    }

    pub(super) fn push_object(&mut self, kind: Kind, size: u64, align: u64) -> Flow<Slot> {
        let pointer = self.memory.allocate(Request { size, align, kind, site: self.site(), zeroed: false })?;
        self.stack_objects.push(pointer.tag);
        Ok(pointer)
    }
}
