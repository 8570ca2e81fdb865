//! What a function's attributes ask of the phases that all targets share, read once for each distinct set of them.

use hashbrown::HashMap;

use super::Goal;
use crate::ir::{Align, AttrKind, AttrSet, GlobalId, Module};
pub use crate::machine::FramePointer;
use crate::machine::Options;

/// The most that the stack may grow between two probes.
const PAGE: u32 = 4096;

/// The attribute of C's `__attribute__((error(…)))`.
pub const FORBIDS_CALLS: &str = "dontcall-error";

/// A function that is called on entry or on exit, for a profiler.
#[derive(Clone)]
pub struct Hook {
    pub name: String,
    /// Whether it is given the addresses of the function and of its caller.
    pub takes_addresses: bool,
}

/// The wishes of one function.
#[derive(Clone, Default)]
pub struct Requests {
    pub frame_pointer: FramePointer,
    /// How far apart the stack is touched as it grows, if it must be.
    pub probe_step: Option<u32>,
    /// The least alignment that it must give the stack pointer, whatever it was entered with.
    pub realign: Option<Align>,
    pub naked: bool,
    pub goal: Goal,
    pub no_red_zone: bool,
    pub no_jump_tables: bool,
    /// Whether only floats and vectors that the IR mentions may use their registers.
    pub no_implicit_float: bool,
    pub no_sibling_calls: bool,
    pub no_inline_bcmp: bool,
    /// `"no_caller_saved_registers"`
    pub keeps_all_registers: bool,
    /// Whether any function that it calls may have [`FORBIDS_CALLS`].
    pub has_forbidden_callees: bool,
    pub entry_hooks: Vec<Hook>,
    pub exit_hooks: Vec<Hook>,
    /// The size from which XRay would trace it.
    pub trace_threshold: Option<u32>,
}

impl Requests {
    /// The error names what cannot be compiled.
    pub fn read(module: &Module, attrs: AttrSet, options: &Options) -> Result<Requests, String> {
        let (has, text) = (|kind| module.has_attr(attrs, kind), |key| module.attr_string(attrs, key));
        let number = |key| str::from_utf8(text(key)?).ok()?.parse::<u32>().ok();
        let hooks = |keys: [&'static str; 2]| -> Result<Vec<Hook>, String> {
            keys.into_iter().filter_map(text).filter(|name| !name.is_empty()).map(hook).collect()
        };
        let exit_hooks = hooks(["instrument-function-exit", "instrument-function-exit-inlined"])?;
        let step = number("stack-probe-size").unwrap_or(PAGE).clamp(64, PAGE);
        Ok(Requests {
            frame_pointer: text("frame-pointer").map_or(options.frame_pointer, FramePointer::from_name),
            probe_step: text("probe-stack").map(|_| 1 << step.ilog2()),
            realign: module.attr_align(attrs, AttrKind::AlignStack).or(text("stackrealign").map(|_| Align::ONE)),
            naked: has(AttrKind::Naked),
            goal: match (has(AttrKind::MinSize), has(AttrKind::OptSize)) {
                (true, _) => Goal::Smallest,
                (_, true) => Goal::Small,
                _ => Goal::Fast,
            },
            no_red_zone: has(AttrKind::NoRedZone),
            no_jump_tables: text("no-jump-tables") == Some(b"true"),
            no_implicit_float: has(AttrKind::NoImplicitFloat),
            no_sibling_calls: text("disable-tail-calls") == Some(b"true") || !exit_hooks.is_empty(),
            no_inline_bcmp: text("no-builtins").or(text("no-builtin-bcmp")).is_some(),
            keeps_all_registers: text("no_caller_saved_registers").is_some(),
            has_forbidden_callees: module.symbols.find(FORBIDS_CALLS.as_bytes()).is_some(),
            // `mcount` is the inlined kind, and must come before any other call.
            entry_hooks: hooks(["instrument-function-entry-inlined", "instrument-function-entry"])?,
            exit_hooks,
            trace_threshold: number("xray-instruction-threshold").filter(|_| text("function-instrument").is_none()),
        })
    }
}

/// Each hook has its own arguments, so only those that LLVM knows can be called.
fn hook(name: &[u8]) -> Result<Hook, String> {
    let name = String::from_utf8_lossy(name.strip_prefix(b"\x01").unwrap_or(name)).into_owned();
    let takes_addresses = match &*name {
        "__cyg_profile_func_enter" | "__cyg_profile_func_exit" => true,
        "__cyg_profile_func_enter_bare" | "mcount" | ".mcount" | "_mcount" | "__mcount" => false,
        _ => return Err(format!("a call of the unknown profiling hook `{}`", name.escape_debug())),
    };
    Ok(Hook { name, takes_addresses })
}

/// A name from an attribute or a flag, if every assembler reads it as one symbol.
pub fn plain_symbol(name: &[u8]) -> Result<&str, String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let valid = name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_plain);
    let text = str::from_utf8(name).ok().filter(|_| valid);
    text.ok_or_else(|| format!("a reference to `{}`, which is not an identifier", name.escape_ascii()))
}

/// A configuration of a target, with the wishes that go with it.
pub struct Subtarget<M> {
    pub machine: M,
    pub requests: Requests,
}

/// How each function of a module is compiled.
pub struct Subtargets<M> {
    /// What suits every function of the module, and so irc's own routines.
    pub common: Subtarget<M>,
    pub by_attributes: HashMap<AttrSet, Subtarget<M>>,
}

impl<M> Subtargets<M> {
    pub fn of(&self, module: &Module, function: GlobalId) -> &Subtarget<M> {
        let own = module.global(function).signature().and_then(|signature| self.by_attributes.get(&signature.fn_attrs));
        own.unwrap_or(&self.common)
    }
}
