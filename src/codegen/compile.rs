//! One function's way through the back end.

use super::legalize::{Context, legalize};
use super::lir::{Func, Slot};
use super::object::{FunctionText, Symbols, Writer};
use super::regalloc::{self, Setting};
use super::{Machine, Options, frame, layout, optimize, select};
use crate::diagnostic::{Diagnostic, Timer};
use crate::ir::{Function, Module};

/// The largest frame, which leaves room in 32 bits for spills and for offsets into a slot.
const MAX_FRAME_BYTES: u64 = 1 << 30;
/// Past this, a frame's set-up needs scratch registers, which are free only at the entry.
const MAX_WRAPPED_FRAME_BYTES: u64 = 4000;

/// What the compilation of every function of a module reads.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    pub options: &'a Options,
    /// The module's text.
    pub source: &'a [u8],
}

/// The assembly of `function`, which has been verified.
pub fn compile<M: Machine>(
    machine: &M,
    unit: Unit,
    function: &Function,
    timer: &mut Timer,
) -> Result<FunctionText, Diagnostic> {
    let Unit { module, symbols, options, source } = unit;
    let span = module.global(function.id).span;
    let func = legalize(&Context { module, options, isa: machine, abi: machine.abi(), symbols }, function)?;
    machine.check(module, function, &func)?;
    timer.lap("legalize");
    let frame_bytes = frame_bytes(&func);
    if frame_bytes > MAX_FRAME_BYTES {
        return Err(Diagnostic::error(span, "this function's stack frame is larger than the limit of 1 GiB"));
    }
    let (func, flow) = optimize::run(func, machine, options.optimize, timer);
    dump("lir", &func);
    let mut mir = select::select(machine, &func, &flow, symbols);
    timer.lap("select instructions");
    let file = machine.registers(&func);
    let shrink_wrap = options.optimize
        && !func.frame_pointer
        && !func.returns_twice
        && func.labels.is_empty()
        && frame_bytes < MAX_WRAPPED_FRAME_BYTES;
    let setting = Setting {
        func: &func,
        flow: &flow,
        file,
        word_bytes: machine.word().bytes(),
        optimize: options.optimize,
        shrink_wrap,
        verify: options.verify,
    };
    regalloc::allocate(&mut mir, setting, timer).map_err(|origin| {
        Diagnostic::error(
            origin.expand().map_or(span, |inst| function[inst].span),
            "this needs more registers than the target has",
        )
    })?;
    let shrink_wrap = shrink_wrap && mir.slots.len() - func.slots.len() < 256;
    frame::place_prologues(&mut mir, file.callee_saved, shrink_wrap);
    layout::arrange(&mut mir, &func, M::TAKEN_BRANCH_COST, options.optimize);
    timer.lap("lay out blocks");
    dump("mir", &mir);
    let mut writer = Writer::new(module, symbols, options, function, &func, source);
    machine.emit(&mir, &func, &mut writer);
    timer.lap("print assembly");
    Ok(writer.finish())
}

fn frame_bytes(func: &Func) -> u64 {
    func.slots
        .iter()
        .filter(|&(slot, _)| slot != Slot::INCOMING)
        .map(|(_, data)| u64::from(data.size) + data.align.bytes())
        .sum()
}

/// In a debug build, prints `form` if the environment variable `IRC_DUMP` names it.
fn dump(name: &str, form: &impl std::fmt::Debug) {
    if cfg!(debug_assertions) && std::env::var_os("IRC_DUMP").is_some_and(|wanted| wanted == name) {
        eprintln!("{form:?}");
    }
}
