//! Translates a WebAssembly 2.0 module, without SIMD, to IR.
//!
//! [`decode`] validates the sections, and [`survey`] validates the bodies and notes what each assigns and calls.
//! [`skeleton`] declares every global of the output. [`body`] then builds each function straight in SSA form.
//! What is too long to inline is in the C runtime that [`runtime`] writes.

mod body;
mod decode;
mod names;
mod runtime;
mod skeleton;
mod survey;
mod target;

use std::path::Path;

pub use runtime::runtime_source;
pub use target::Target;

use crate::diagnostic::{Diagnostic, Severity, Source, Sources};
use crate::workers::run_jobs;
use decode::{Fault, Program};
use skeleton::{Job, Skeleton};

/// About how many bytes of IR one byte of code becomes, which is what [`run_jobs`] weighs.
const EXPANSION: usize = 16;

/// What to translate for.
pub struct Options<'a> {
    pub target: &'a Target,
    /// The name by which C and other modules import this one's exports.
    pub module_name: &'a str,
    /// 0 means one per core.
    pub threads: usize,
}

/// The IR for a binary or textual module.
pub fn translate(source: &Source, options: &Options) -> Result<crate::program::Program, Diagnostic> {
    let error = |message| Diagnostic::new(Severity::Error, message);
    let binary = wat::Parser::new().parse_bytes(Some(Path::new(source.name())), source.bytes());
    let binary = binary.map_err(|cause| error(cause.to_string()))?;
    translate_binary(&binary, options).map_err(|Fault { message, offset }| {
        let encoding = if *binary == *source.bytes() { "" } else { " of the binary encoding" };
        error(format!("{}: at offset {offset:#x}{encoding}: {message}", source.name()))
    })
}

fn translate_binary(binary: &[u8], options: &Options) -> Result<crate::program::Program, Fault> {
    let program = Program::decode(binary)?;
    let surveys = survey::survey_all(&program, options.threads)?;
    let skeleton = Skeleton::new(&program, &surveys, options)?;
    let weight = |(_, job): &(_, Job)| match *job {
        Job::Body(index) => program.bodies[index].code.as_bytes().len() * EXPANSION,
        _ => 0,
    };
    let build = |(): &mut (), &(id, job): &(_, Job)| body::build(&skeleton, id, job);
    let (functions, _) = run_jobs(&skeleton.jobs, options.threads, weight, || (), build);
    Ok(crate::program::Program::new(Sources::default(), skeleton.module, functions))
}
