//! Which processor the flags and the module ask for.

use super::verdict;
use crate::codegen::Options;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{DataLayout, Module, keywords};

keywords! {
    /// A target, by the architecture in its triple.
    Arch { Mips = "mips", Mipsel = "mipsel", X86 = "i686", X86_64 = "x86_64", }
}

const KNOWN_MARCHES: &str = "the known ones are mips32, mips, mipsel, x86 and x86-64";
const KNOWN_TRIPLES: &str = "the known ones are mips-linux-gnu, mipsel-linux-gnu, i686-linux-gnu and x86_64-linux-gnu";

impl Arch {
    fn of_triple(triple: &str) -> Option<Arch> {
        match triple.split('-').next()? {
            "i386" | "i486" | "i586" => Some(Arch::X86),
            "amd64" => Some(Arch::X86_64),
            other => Arch::from_name(other),
        }
    }

    /// The architecture of a triple whose system uses ELF and the ABIs that irc has.
    fn of_supported_triple(triple: &str) -> Option<Arch> {
        Arch::of_triple(triple).filter(|_| !triple.split('-').skip(1).any(verdict::refuses_system))
    }

    pub fn is_mips(self) -> bool {
        matches!(self, Arch::Mips | Arch::Mipsel)
    }

    /// Whether the module's triple says that its processors and features are another target's.
    pub fn is_foreign_to(self, module: &Module) -> bool {
        let is_alike = |own: Arch| own == self || own.is_mips() && self.is_mips();
        own_triple(module).is_some_and(|triple| !Arch::of_triple(&triple).is_some_and(is_alike))
    }

    /// Whether the system is Linux, or has its C library. It is, unless a triple for this target says otherwise.
    pub fn is_linux(self, module: &Module, options: &Options) -> bool {
        let triple = options.triple.clone().or_else(|| own_triple(module));
        let triple = triple
            .filter(|triple| Arch::of_supported_triple(triple).is_some_and(|own| own.is_mips() == self.is_mips()));
        triple.is_none_or(|triple| {
            triple.split('-').any(|part| ["linux", "kfreebsd", "hurd"].iter().any(|name| part.starts_with(name)))
        })
    }

    /// The triple that names this target to clang and gcc.
    pub fn triple(self) -> String {
        format!("{}-linux-gnu", self.name())
    }

    pub fn layout(self) -> DataLayout {
        let text = DataLayout::text_for_triple(self.name()).expect("every target has a layout");
        DataLayout::parse(text).expect("a target's layout is well formed")
    }

    /// What `-march` and `-mtriple` ask for. `little_endian` settles `-march=mips32` if no triple does.
    pub fn from_flags(options: &Options, little_endian: bool) -> Result<Option<Arch>, String> {
        let of_triple = |triple: &str| {
            Arch::of_supported_triple(triple).ok_or_else(|| format!("unknown triple `{triple}`: {KNOWN_TRIPLES}"))
        };
        let by_triple = options.triple.as_deref().map(of_triple).transpose()?;
        Ok(Some(match options.march.as_deref() {
            None => return Ok(by_triple),
            Some("mips32") if matches!(by_triple, Some(Arch::Mips | Arch::Mipsel)) => return Ok(by_triple),
            Some("mips32") if little_endian => Arch::Mipsel,
            Some("mips32" | "mips") => Arch::Mips,
            Some("mipsel") => Arch::Mipsel,
            Some("x86") => Arch::X86,
            Some("x86-64" | "x86_64") => Arch::X86_64,
            Some(other) => return Err(format!("unknown -march `{other}`: {KNOWN_MARCHES}")),
        }))
    }

    /// The flags decide, then the module's triple, then the host.
    pub fn choose(module: &Module, options: &Options) -> Result<Arch, Diagnostic> {
        let triple = own_triple(module);
        let layout = module.types.layout();
        let little_endian = options.dialect == crate::codegen::Dialect::Spim
            || triple
                .as_deref()
                .and_then(Arch::of_triple)
                .map_or(layout.specified && !layout.big_endian, |arch| arch != Arch::Mips);
        let unplaced = |message: String| Diagnostic::new(Severity::Error, message);
        if let Some(arch) = Arch::from_flags(options, little_endian).map_err(unplaced)? {
            return Ok(arch);
        }
        match (triple, module.triple) {
            (Some(triple), Some((_, span))) => Arch::of_supported_triple(&triple).ok_or_else(|| {
                Diagnostic::error(span, format!("unknown triple `{triple}`: {KNOWN_TRIPLES}"))
                    .note("choose a target with -march")
            }),
            _ if options.dialect == crate::codegen::Dialect::Spim => Ok(Arch::Mipsel),
            _ => match std::env::consts::ARCH {
                "x86_64" => Ok(Arch::X86_64),
                "x86" => Ok(Arch::X86),
                "mips" => Ok(if cfg!(target_endian = "big") { Arch::Mips } else { Arch::Mipsel }),
                host => {
                    Err(unplaced(format!("irc has no target for this {host} host, so give -march: {KNOWN_MARCHES}")))
                }
            },
        }
    }

    /// A warning if the front end made `module` for something else, and so built in other sizes and conventions.
    pub fn mismatch(self, module: &Module) -> Option<Diagnostic> {
        let other_triple = own_triple(module).is_some_and(|triple| Arch::of_supported_triple(&triple) != Some(self));
        let other_layout = module.types.layout().contradicts(&self.layout());
        let (_, span) = if other_triple { module.triple } else { module.layout_text.filter(|_| other_layout) }?;
        let message = format!("this module is laid out for another target than {}", self.triple());
        let note = format!(
            "its sizes and calling conventions may be wrong here; make it again with `clang --target={}`",
            self.triple()
        );
        Some(Diagnostic::warning(span, message).note(note))
    }
}

fn own_triple(module: &Module) -> Option<String> {
    let text = module.symbols.get(module.triple?.0);
    (!text.is_empty() && !text.starts_with(b"unknown")).then(|| String::from_utf8_lossy(text).into_owned())
}
