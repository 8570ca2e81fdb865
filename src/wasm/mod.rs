//! Translates a WebAssembly module to IR: version 2.0, with tail calls, several memories and extended constants.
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

use std::borrow::Cow;

pub use runtime::{MAIN, runtime_source};
pub use target::Target;

use wast::parser::{Parse, ParseBuffer, Parser};

use crate::diagnostic::{Diagnostic, Severity, Source, Sources, Span};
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
    let is_binary = source.bytes().starts_with(b"\0asm");
    let binary = if is_binary { Cow::Borrowed(source.bytes()) } else { Cow::Owned(encode_text(source.bytes())?) };
    translate_binary(&binary, options).map_err(|Fault { message, offset }| {
        let encoding = if is_binary { "" } else { " of the binary encoding" };
        error(format!("{}: at offset {offset:#x}{encoding}: {message}", source.name()))
    })
}

/// The binary encoding of a module in the text format.
fn encode_text(text: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let at = |offset: usize, message: String| Diagnostic::error(Span::token_at(offset as u32), message);
    let text = str::from_utf8(text)
        .map_err(|cause| at(cause.valid_up_to(), "this is neither a binary module nor text in UTF-8".into()))?;
    let encode = || wast::parser::parse::<CoreModule>(&ParseBuffer::new(text)?)?.0.encode();
    encode().map_err(|cause| at(cause.span().offset(), cause.message()))
}

/// A text that is not a component.
struct CoreModule<'a>(wast::Wat<'a>);

impl<'a> Parse<'a> for CoreModule<'a> {
    fn parse(parser: Parser<'a>) -> wast::parser::Result<Self> {
        if parser.peek2::<wast::kw::component>()? {
            return Err(parser.error("this is a component (irc does not translate the component-model proposal)"));
        }
        parser.parse().map(CoreModule)
    }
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
