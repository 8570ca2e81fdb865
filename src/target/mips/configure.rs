//! The configuration of each function: from the flags, the module's flags, and the function's attributes.
//!
//! A file's directives describe the least processor that its functions name, and any other function says how it
//! differs.

use super::abi::{Fpu, O32};
use super::interrupt::Interrupt;
use super::{Cpu, Mips};
use crate::codegen::{Dialect, Options};
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{Align, Module};
use crate::target::wish::{Wish, signed};

/// The most global symbols for which 16-bit offsets into the GOT are sure to do.
const SMALL_GOT_SYMBOLS: usize = 12_000;

/// The extensions that only inline assembly uses, by the names that LLVM and the assembler share.
const EXTENSIONS: [&str; 9] = ["dsp", "dspr2", "dspr3", "eva", "mt", "virt", "crc", "ginv", "mips3d"];

const KNOWN_CPUS: &str =
    "the known ones are mips1, mips2, mips3, mips4, mips32, mips32r2, mips32r3, mips32r5 and p5600";

fn cpu_named(name: &str) -> Option<Cpu> {
    match name {
        "generic" => Some(Cpu::Mips32),
        "p5600" => Some(Cpu::Mips32R5),
        _ => Cpu::from_name(name),
    }
}

/// Whether code for `wishes` cannot be position-independent.
pub fn rules_out_pic(module: &Module, wishes: &[Wish]) -> bool {
    wishes.iter().any(|wish| {
        wish.features().any(|feature| feature == ("noabicalls", true))
            || module.attr_string(wish.attrs, "interrupt").is_some()
    })
}

impl Mips {
    /// The configuration of the file, and that of each of its `wishes`.
    pub fn configure(
        big_endian: bool,
        loses_gp: bool,
        options: &Options,
        module: &Module,
        wishes: &[Wish],
    ) -> Result<(Mips, Vec<Mips>), Diagnostic> {
        let refuse = |message: String| Diagnostic::new(Severity::Error, message);
        let is_gnu = options.dialect == Dialect::Gnu;
        let chosen =
            |name: &str| cpu_named(name).ok_or_else(|| refuse(format!("unknown -mcpu `{name}`: {KNOWN_CPUS}")));
        let limit = options.cpu.as_deref().map(chosen).transpose()?;
        if let Some(cpu) = limit.filter(|&cpu| !is_gnu && cpu < Cpu::Mips32) {
            let name = cpu.name();
            return Err(refuse(format!(
                "SPIM and MARS are MIPS32, so -dialect={} does not go with -mcpu={name}",
                options.dialect.name()
            )));
        }
        let named = |wish: &Wish| cpu_named(wish.cpu?);
        let exported = module.order.iter().filter(|&&id| !module.global(id).linkage.is_local()).count();
        let stated_align = module.flag_number("override-stack-alignment").and_then(Align::new);
        let base = Mips {
            abi: O32 { big_endian, fpu: Fpu::Double, has_odd_singles: true },
            // A function that a tool added to a module must run wherever the others do.
            cpu: limit.unwrap_or_else(|| wishes.iter().filter_map(named).fold(Cpu::Mips32R2, Cpu::min)),
            extensions: 0,
            dialect: options.dialect,
            pic: options.pic && is_gnu,
            abicalls: true,
            large_got: exported > SMALL_GOT_SYMBOLS,
            long_calls: false,
            has_madd: true,
            checks_division: options.check_zero_division && is_gnu,
            keeps_gp: options.pic && is_gnu && !loses_gp,
            optimize: options.optimize,
            stack_align: stated_align.unwrap_or_default().max(Align::from_log2(3)),
            interrupt: None,
            file: None,
        };
        if let Some((_, span)) =
            module.flag("override-stack-alignment").filter(|_| stated_align.is_some_and(|align| align.bytes() < 8))
        {
            return Err(Diagnostic::error(
                span,
                "cannot compile for a MIPS stack that is aligned to less than 8 bytes",
            ));
        }
        let with_flags = |mut mips: Mips| {
            mips.cpu = limit.map_or(mips.cpu, |limit| limit.min(mips.cpu));
            mips.set("soft-float", options.soft_float || mips.abi.fpu == Fpu::None);
            options.features.iter().map(|entry| signed(entry)).for_each(|(name, on)| mips.set(name, on));
            Mips { cpu: if is_gnu { mips.cpu } else { Cpu::Mips32 }, ..mips }
        };
        if with_flags(base).lacks_abicalls() {
            return Err(refuse("+noabicalls needs -relocation-model=static".into()));
        }
        let configure = |wish: &Wish| {
            let mut own = Mips { cpu: named(wish).unwrap_or(base.cpu), ..base };
            wish.features().for_each(|(name, on)| own.set(name, on));
            if module.attr_string(wish.attrs, "use-soft-float") == Some(b"true") {
                own.set("soft-float", true);
            }
            own = with_flags(own);
            if own.lacks_abicalls() {
                return Err(wish.refuse("the feature `+noabicalls` without -relocation-model=static"));
            }
            if let Some(kind) = module.attr_string(wish.attrs, "interrupt") {
                own.interrupt = Some(Interrupt::new(&own, kind).map_err(|construct| wish.refuse(construct))?);
            }
            Ok(own)
        };
        let mut own: Vec<Mips> = wishes.iter().map(configure).collect::<Result<_, _>>()?;
        let mut file = own.iter().copied().reduce(Mips::common).unwrap_or_else(|| with_flags(base));
        file.interrupt = None;
        own.iter_mut().for_each(|mips| mips.file = Some((file.cpu.for_file(), file.abi.fpu)));
        Ok((Mips { extensions: 0, ..file }, own))
    }

    fn lacks_abicalls(&self) -> bool {
        self.pic && !self.abicalls
    }

    /// Turns a feature on or off. One that changes nothing here is passed over.
    fn set(&mut self, name: &str, on: bool) {
        match (name, self.abi.fpu) {
            ("soft-float", _) if on => self.abi.fpu = Fpu::None,
            ("single-float", Fpu::Double) if on => self.abi.fpu = Fpu::Single,
            ("soft-float", Fpu::None) | ("single-float", Fpu::Single) if !on => self.abi.fpu = Fpu::Double,
            ("noabicalls", _) => self.abicalls = !on,
            ("nooddspreg", _) => self.abi.has_odd_singles = !on,
            ("nomadd4", _) => self.has_madd = !on,
            ("long-calls", _) => self.long_calls = on,
            ("xgot", _) => self.large_got |= on,
            _ if let Some(cpu) = cpu_named(name).filter(|_| on) => self.cpu = self.cpu.max(cpu),
            _ if let Some(index) = EXTENSIONS.iter().position(|&each| each == name) => {
                self.extensions = self.extensions & !(1 << index) | u16::from(on) << index;
            }
            _ => {}
        }
    }

    /// What suits both.
    fn common(self, other: Mips) -> Mips {
        Mips {
            abi: O32 { fpu: self.abi.fpu.min(other.abi.fpu), ..self.abi },
            cpu: self.cpu.min(other.cpu),
            abicalls: self.abicalls && other.abicalls,
            large_got: self.large_got || other.large_got,
            long_calls: self.long_calls || other.long_calls,
            has_madd: self.has_madd && other.has_madd,
            ..self
        }
    }

    /// The directives that start the file.
    pub fn preamble(&self) -> String {
        if self.dialect != Dialect::Gnu {
            return String::new();
        }
        let mut text = String::new();
        if self.needs_narrow_fpu() {
            text += "\t.module\tfp=32\n";
        }
        text += &format!("\t.module\tarch={}\n", self.cpu.for_file().name());
        text += match self.abi.fpu {
            Fpu::None => "\t.module\tsoftfloat\n",
            Fpu::Single => "\t.module\tsinglefloat\n",
            Fpu::Double => "",
        };
        text += if self.abicalls { "\t.abicalls\n" } else { "" };
        text += if self.pic { "" } else { "\t.option\tpic0\n" };
        text
    }

    /// The directives that tell the assembler what a function has beyond its file.
    pub(super) fn differences(&self) -> String {
        let mut text = String::new();
        let Some((cpu, fpu)) = self.file.filter(|_| self.dialect == Dialect::Gnu) else { return text };
        if self.cpu != cpu {
            text += &format!("\t.set\tarch={}\n", self.cpu.name());
        }
        if self.cpu != self.cpu.for_file() {
            text += "\t.set\tgp=32\n\t.set\tfp=32\n";
        }
        if self.abi.fpu != fpu {
            text += "\t.set\thardfloat\n\t.set\tdoublefloat\n";
        }
        for (_, name) in EXTENSIONS.iter().enumerate().filter(|&(index, _)| self.extensions >> index & 1 != 0) {
            text += &format!("\t.set\t{name}\n");
        }
        text
    }
}
