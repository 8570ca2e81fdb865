//! The configuration of each function: from the flags, the module's triple and flags, and the function's attributes.

use ::object::elf;

use super::abi::SystemV;
use super::config::X86;
use super::features::{self, Features};
use super::real::{Address, Segment};
use crate::codegen::lir::Ty;
use crate::codegen::requests::plain_symbol;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{Align, AttrKind, Metadata, Module};
use crate::machine::{CodeModel, Data, Options, Place, Section, Sym};
use crate::target::wish::{Wish, signed};

const SIXTEEN: Align = Align::from_log2(4);

/// Where the C library, or the module's flags, put the stack protector's secret.
fn guard(module: &Module, word: Ty, model: CodeModel, is_linux: bool) -> Result<Option<Address>, Diagnostic> {
    let text = |name| match module.flag(name)? {
        (&Metadata::String(text), span) => Some((module.symbols.get(text), span)).filter(|(text, _)| !text.is_empty()),
        _ => None,
    };
    match text("stack-protector-guard") {
        Some((b"global", _)) => return Ok(None),
        None if !is_linux => return Ok(None),
        _ => {}
    }
    let in_fs = match text("stack-protector-guard-reg") {
        Some((name, _)) => name == b"fs",
        None => word == Ty::I64 && model != CodeModel::Kernel,
    };
    let symbol = text("stack-protector-guard-symbol").map(|(name, span)| {
        let name = plain_symbol(name).map_err(|what| Diagnostic::error(span, format!("cannot compile {what}")))?;
        Ok(Place::Symbol(Sym::Runtime(module.symbols.intern(name.as_bytes()))))
    });
    // By default it is the sixth word of the thread's control block.
    let offset = module.flag_number("stack-protector-guard-offset").unwrap_or(5 * u64::from(word.bytes())) as i32;
    let (place, segment) = (symbol.transpose()?, Some(if in_fs { Segment::Fs } else { Segment::Gs }));
    Ok(Some(Address { place, offset: if place.is_some() { 0 } else { offset }, segment, ..Address::ZERO }))
}

impl X86 {
    /// The configuration that suits all of a module, and that of each of its `wishes`.
    pub fn configure(
        word: Ty,
        is_linux: bool,
        options: &Options,
        module: &Module,
        wishes: &[Wish],
    ) -> Result<(X86, Vec<X86>), Diagnostic> {
        if options.soft_float {
            return Err(Diagnostic::new(Severity::Error, "x86 has no -float-abi; for no FPU, use -mattr=+soft-float"));
        }
        let is_64_bit = word == Ty::I64;
        let model = if is_64_bit { CodeModel::of(module, options.code_model)? } else { CodeModel::Small };
        let named = |wish: &Wish| Features::of(wish.cpu?, is_64_bit);
        let unnamed = match options.cpu.as_deref() {
            Some("native") => Features::of_host().ok_or_else(|| {
                Diagnostic::new(Severity::Error, "-mcpu=native names this machine's processor, which is not an x86")
            })?,
            Some(cpu) => Features::of(cpu, is_64_bit).ok_or_else(|| {
                let known = features::processors().collect::<Vec<_>>().join(", ");
                Diagnostic::new(Severity::Error, format!("unknown x86 processor `{cpu}`"))
                    .note(format!("the known ones are {known}"))
            })?,
            // A function that a tool added to a module must run wherever the others do.
            None => wishes.iter().filter_map(named).fold(Features::DEFAULT, Features::common),
        };
        let with_flags = |mut features: Features| {
            options.features.iter().map(|entry| signed(entry)).for_each(|(name, on)| features.set(name, on));
            features
        };
        let is_set = |flag| module.flag_number(flag).is_some_and(|value| value != 0);
        let stated_align = module.flag_number("override-stack-alignment").and_then(Align::new);
        let word_align = Align::from_log2(word.bytes().ilog2() as u8);
        let library_registers = module.flag_number("NumRegisterParameters").filter(|_| !is_64_bit).unwrap_or(0);
        let call_align = stated_align.unwrap_or(SIXTEEN).max(word_align);
        let base = X86 {
            abi: SystemV {
                word,
                features: with_flags(unnamed),
                library_registers: library_registers.min(3) as u32,
                tail_call_opt: options.tail_call_opt,
                call_align,
            },
            word,
            pic: options.pic,
            // Of the 32-bit systems only Linux promises more than a word, but more does no harm on the others.
            stack_align: stated_align
                .unwrap_or(if is_64_bit || is_linux { SIXTEEN } else { word_align })
                .max(word_align),
            call_align,
            guard: guard(module, word, model, is_linux)?,
            is_large: model == CodeModel::Large,
            tracks_branches: is_set("cf-protection-branch"),
            has_shadow_stack: is_set("cf-protection-return"),
            marks_entry: true,
            calls_fentry: false,
            has_user_interrupts: false,
            intel_syntax: options.intel_syntax,
        };
        let configure = |wish: &Wish| {
            let (mut own, text) = (base, |key| module.attr_string(wish.attrs, key));
            let mut features = named(wish).unwrap_or(unnamed);
            wish.features().for_each(|(name, on)| features.set(name, on));
            if text("use-soft-float") == Some(b"true") {
                features.set("soft-float", true);
            }
            own.abi.features = with_flags(features);
            let switches = wish.features().chain(options.features.iter().map(|entry| signed(entry)));
            own.has_user_interrupts = model != CodeModel::Kernel
                && switches.filter(|each| each.0 == "uintr").last().is_some_and(|each| each.1);
            if wish.has_handler || text("stackrealign").is_some() || module.has_attr(wish.attrs, AttrKind::AlignStack) {
                own.stack_align = word_align;
            }
            own.marks_entry = !module.has_attr(wish.attrs, AttrKind::NoCfCheck);
            own.calls_fentry = text("fentry-call") == Some(b"true");
            own
        };
        let (mut common, own): (_, Vec<X86>) = (base, wishes.iter().map(configure).collect());
        common.abi.features = own.iter().map(X86::features).reduce(Features::common).unwrap_or(base.features());
        Ok((common, own))
    }

    /// The note by which the linker knows that the code obeys Intel's control-flow protection.
    pub fn property_note(&self) -> Option<(Section<'static>, Align, Data)> {
        let kinds = u64::from(self.tracks_branches) | u64::from(self.has_shadow_stack) << 1;
        let (word, mut data) = (u64::from(self.word.bytes()), Data::new(false));
        let (note, property) = (elf::NT_GNU_PROPERTY_TYPE_0.0.into(), elf::GNU_PROPERTY_X86_FEATURE_1_AND.0.into());
        data.number(4, 4).number(8 + word, 4).number(note, 4).text(b"GNU\0");
        data.number(property, 4).number(4, 4).number(kinds, 4).zeros(word - 4);
        (kinds != 0).then(|| (Section::named(b".note.gnu.property"), Align::from_log2(word.ilog2() as u8), data))
    }
}
