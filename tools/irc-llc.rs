//! irc-llc: compiles a module to assembly or to an object file.

mod common;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use irc::internal::codegen::{CodeModel, Dialect, FramePointer, Options, hosted_source};
use irc::internal::driver::{Blame, Session, Source, compile, is_standard_stream, write_output};

const EXAMPLES: &str = "\
Examples:
  irc-llc file.ll                                 Write file.s, for the module's triple or this machine
  irc-llc -march=mips32 file.ll                   Then: mips-linux-gnu-gcc file.s
  irc-llc -mtriple=i686-linux-gnu -O0 < file.ll   Print the assembly
  irc-llc -march=x86-64 -filetype=obj file.ll     Write file.o
  irc-llc -march=mips32 -dialect=spim file.ll     Then: spim -file file.s

Exit status: 0 on success, 1 if the input is wrong, 2 if the flags are.";

/// Compile a module of textual LLVM IR to assembly or an object, for MIPS32, i686 or x86-64
#[derive(Parser)]
#[command(name = "irc-llc", after_help = EXAMPLES)]
struct Flags {
    /// The module to read; several are linked first
    #[arg(default_value = "-")]
    inputs: Vec<PathBuf>,
    /// Where to write [default: FILE.s for a first input FILE.ll, and standard output for standard input]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// 0 compiles fastest; 1, 2 and 3 all give the best code
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// What to write
    #[arg(long, value_name = "KIND", default_value = "asm")]
    filetype: FileType,
    /// Write assembly, as irc-llc does by default
    #[arg(short = 'S', conflicts_with = "filetype")]
    _assembly: bool,
    /// Compile, but write nothing
    #[arg(long)]
    disable_output: bool,
    /// What makes the object of a module that has inline assembly [default: the target's GNU as]
    #[arg(long, value_name = "PROGRAM")]
    assembler: Option<PathBuf>,
    /// Let a debugger step through the IR itself and print its values, if it has no debug information
    #[arg(short = 'g')]
    describe: bool,
    /// Show each IR instruction as a comment above its code
    #[arg(long)]
    asm_verbose: bool,
    /// Compile the course library (getint, putint and the rest) instead of a module, to link with gcc
    #[arg(long, conflicts_with_all = ["inputs", "dialect"])]
    emit_runtime: bool,
    /// Check the back end's own forms between its phases
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Accepted; the input is always verified, since the back end relies on it
    #[arg(long = "disable-verify")]
    _disable_verify: bool,
    /// Show where the time went
    #[arg(long)]
    time_passes: bool,
    /// Use at most N threads [default: one per core]
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,

    /// mips32 (in the module's byte order), mips, mipsel, x86 or x86-64
    #[arg(long, value_name = "ARCH", help_heading = "Target")]
    march: Option<String>,
    /// A triple such as mipsel-linux-gnu, in place of the module's
    #[arg(long, value_name = "TRIPLE", help_heading = "Target")]
    mtriple: Option<String>,
    /// The processor of functions that name none, such as mips1, mips32r2, pentium4, x86-64 or native
    #[arg(long, value_name = "CPU", help_heading = "Target")]
    mcpu: Option<String>,
    /// Features to turn on or off, such as +soft-float,+noabicalls
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', help_heading = "Target")]
    mattr: Vec<String>,
    /// Whether the code can be loaded at any address [default: pic]
    #[arg(long, value_name = "MODEL", value_parser = ["pic", "static"], help_heading = "Target")]
    relocation_model: Option<String>,
    /// Whether floats use the FPU
    #[arg(long, value_name = "ABI", value_parser = ["default", "hard", "soft"], help_heading = "Target")]
    float_abi: Option<String>,
    /// The assembler to write for; spim and mars differ only in the limits that they warn of
    #[arg(long, value_parser = ["gnu", "spim", "mars"], default_value = "gnu", help_heading = "Target")]
    dialect: String,
    /// How far apart x86-64 code and data may lie, in place of the module's choice
    #[arg(long, value_name = "MODEL", value_parser = ["small", "kernel", "medium", "large"], help_heading = "Target")]
    code_model: Option<String>,
    /// The ABI; only MIPS has a name for it, o32
    #[arg(long, value_name = "ABI", help_heading = "Target")]
    target_abi: Option<String>,

    /// Give each function a section of its own, which the linker can drop
    #[arg(long, help_heading = "Code")]
    function_sections: bool,
    /// The same for each variable
    #[arg(long, help_heading = "Code")]
    data_sections: bool,
    /// List in the object the symbols whose addresses matter, for lld's --icf=safe
    #[arg(long, help_heading = "Code")]
    addrsig: bool,
    /// Which functions keep a frame pointer, of those that do not say
    #[arg(long, value_name = "WHICH", value_parser = ["none", "non-leaf", "non-leaf-no-reserve", "reserved", "all"], default_value = "none", help_heading = "Code")]
    frame_pointer: String,
    /// Make every tail call between fastcc functions a jump; on x86 all modules must agree, since it changes fastcc
    #[arg(long, help_heading = "Code")]
    tailcallopt: bool,
    /// Accepted; every product is rounded before it is added, which each mode allows
    #[arg(long = "fp-contract", value_name = "MODE", value_parser = ["fast", "on", "off"], help_heading = "Code")]
    _fp_contract: Option<String>,
    /// The version of the debug information
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=5), help_heading = "Code")]
    dwarf_version: Option<u16>,
    /// The syntax of x86 assembly
    #[arg(long, value_name = "SYNTAX", value_parser = ["att", "intel"], default_value = "att", help_heading = "Code")]
    x86_asm_syntax: String,
    /// On MIPS, do not trap on a division by zero
    #[arg(long, help_heading = "Code")]
    mno_check_zero_division: bool,
    /// On MIPS, reach small variables through $gp; needs static code and +noabicalls
    #[arg(long, help_heading = "Code")]
    mgpopt: bool,
    /// The size of the largest such variable
    #[arg(long, value_name = "BYTES", default_value_t = 8, help_heading = "Code")]
    mips_ssection_threshold: u32,
    #[command(flatten)]
    checks: common::checks::CheckFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

impl Flags {
    fn options(&self) -> Options {
        Options {
            march: self.march.clone(),
            triple: self.mtriple.clone(),
            cpu: self.mcpu.clone(),
            features: self.mattr.clone(),
            optimize: self.level > 0,
            pic: self.relocation_model.as_deref() != Some("static"),
            pic_is_chosen: self.relocation_model.is_some(),
            soft_float: self.float_abi.as_deref() == Some("soft"),
            dialect: Dialect::from_name(&self.dialect).expect("the flag takes only the names of dialects"),
            verbose: self.asm_verbose,
            verify: self.verify_machineinstrs,
            object: self.filetype == FileType::Obj && !self.disable_output,
            assembler: self.assembler.clone(),
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            address_significance: self.addrsig,
            code_model: self.code_model.as_deref().and_then(CodeModel::from_name),
            frame_pointer: FramePointer::from_name(self.frame_pointer.as_bytes()),
            tail_call_opt: self.tailcallopt,
            dwarf_version: self.dwarf_version,
            abi: self.target_abi.clone(),
            check_zero_division: !self.mno_check_zero_division,
            intel_syntax: self.x86_asm_syntax == "intel",
            small_data_bytes: if self.mgpopt { self.mips_ssection_threshold } else { 0 },
            ..Options::default()
        }
    }

    /// As in llc, only `.ll` gives way to the new extension, so the output is never the input by accident.
    fn output(&self) -> PathBuf {
        let extension = if self.filetype == FileType::Obj { "o" } else { "s" };
        let input = &self.inputs[0];
        match &self.output {
            Some(path) => path.clone(),
            None if is_standard_stream(input) => input.clone(),
            None if input.extension().is_some_and(|old| old == "ll") => input.with_extension(extension),
            None => input.with_added_extension(extension),
        }
    }
}

fn main() -> ExitCode {
    common::run(|flags: Flags| Session::run(flags.threads, flags.time_passes, |session| work(&flags, session)))
}

fn work(flags: &Flags, session: &mut Session) -> Result<(), ExitCode> {
    session.checks = flags.checks.checks();
    session.assume_target(&flags.options());
    let mut program = if flags.emit_runtime {
        let read = session.read(Source::new("<runtime>", hosted_source()));
        session.report(read)?
    } else {
        session.load(&flags.inputs)?
    };
    if flags.describe {
        let described = session.describe_for(&mut program, &flags.options());
        session.report(described)?;
    }
    let result = compile(session, program, &flags.options());
    session.print_messages()?;
    let status = |blame| if blame == Blame::Options { ExitCode::from(common::WRONG_FLAGS) } else { ExitCode::FAILURE };
    // Freeing a large module takes time, and the process is about to end.
    let compiled = std::mem::ManuallyDrop::new(result.map_err(status)?);
    if !flags.disable_output && flags.filetype != FileType::Null {
        write_output(&flags.output(), &compiled.chunks)?;
    }
    Ok(())
}
