//! Finds the functions to compare, in one module or in two. Its messages point into the text of the sources.

use std::mem::discriminant;

use hashbrown::{HashMap, HashSet};

use super::encode::{Pointers, Subject, lane_types};
use super::refine::{Prover, Side, Verdict};
use super::smt::SolverError;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::ir::{Constant, DenormalModes, Function, GlobalId, Module, Name, Type};
use crate::text::{global_text, type_text};

/// A verified module with its bodies.
#[derive(Clone, Copy)]
pub struct Definitions<'m> {
    pub module: &'m Module,
    pub functions: &'m [Function],
}

impl<'m> Definitions<'m> {
    /// Each function with its name. No name holds a zero byte, so that marks a number.
    fn named(self) -> impl Iterator<Item = (Vec<u8>, Subject<'m>)> {
        self.functions.iter().map(move |function| {
            let (module, global) = (self.module, self.module.global(function.id));
            let name = match global.name {
                Name::Text(symbol) => module.symbols.get(symbol).to_vec(),
                Name::Number(number) => format!("\0{number}").into_bytes(),
            };
            let signature = global.signature().expect("a body belongs to a function");
            let denormals = DenormalModes::of(module, signature.fn_attrs);
            (name, Subject { module, function, signature, denormals, facts: &[] })
        })
    }
}

/// A function, and the one that should refine it if there is one.
pub struct Pair<'m> {
    source: Subject<'m>,
    target: Option<Subject<'m>>,
}

/// Each `@srcSUFFIX` and its `@tgtSUFFIX`. One without the other is a mistake, unless it is a helper that is used.
pub fn pairs_within(file: Definitions<'_>) -> Result<Vec<Pair<'_>>, Diagnostic> {
    let renamed = |(name, source): (Vec<u8>, _)| Some(([b"tgt", name.strip_prefix(b"src")?].concat(), source));
    let mut pairs = pair_up(file.named().filter_map(renamed).collect(), file)?;
    if pairs.is_empty() {
        return Err(Diagnostic::new(Severity::Error, "the file defines no function called `@src`")
            .note("define `@src` and `@tgt`, or give a second file to compare the functions of the same name"));
    }
    let pools = file.functions.iter().map(|function| &function.constants);
    let constants = pools.flat_map(|pool| pool.ids().map(|id| pool.get(id)));
    let mut accounted: HashSet<GlobalId> =
        constants.filter_map(|constant| if let Constant::Global(id) = constant { Some(*id) } else { None }).collect();
    if pairs.iter().all(|pair| pair.target.is_none()) {
        accounted.clear();
    }
    pairs.retain(|pair| pair.target.is_some());
    accounted
        .extend(pairs.iter().flat_map(|pair| [Some(pair.source), pair.target]).flatten().map(|one| one.function.id));
    for (name, alone) in file.named().filter(|(_, subject)| !accounted.contains(&subject.function.id)) {
        let [own, other] = match name[..] {
            [b's', b'r', b'c', ..] => ["src", "tgt"],
            [b't', b'g', b't', ..] => ["tgt", "src"],
            _ => continue,
        };
        let name = global_text(file.module, alone.function.id);
        let message = format!("the file defines `{name}` but not `{}`", name.replacen(own, other, 1));
        return Err(Diagnostic::error(file.module.global(alone.function.id).span, message));
    }
    Ok(pairs)
}

/// Each function of `before`, and the one of the same name in `after`.
pub fn pairs_between<'m>(before: Definitions<'m>, after: Definitions<'m>) -> Result<Vec<Pair<'m>>, Diagnostic> {
    let pairs = pair_up(before.named().collect(), after)?;
    if pairs.iter().all(|pair| pair.target.is_none()) {
        return Err(Diagnostic::new(Severity::Error, "no function is defined in both files"));
    }
    Ok(pairs)
}

fn pair_up<'m>(sources: Vec<(Vec<u8>, Subject<'m>)>, targets: Definitions<'m>) -> Result<Vec<Pair<'m>>, Diagnostic> {
    let targets: HashMap<_, _> = targets.named().collect();
    sources.into_iter().map(|(name, source)| Pair { source, target: targets.get(&name).copied() }.checked()).collect()
}

impl Pair<'_> {
    /// The target's name, or the source's if there is no target.
    pub fn name(&self) -> String {
        let subject = self.target.unwrap_or(self.source);
        global_text(subject.module, subject.function.id)
    }

    fn span(&self) -> Span {
        self.source.module.global(self.source.function.id).span
    }

    /// The pair, if both functions take and return the same lanes. Struct names may differ between modules.
    fn checked(self) -> Result<Self, Diagnostic> {
        let Some(target) = self.target else { return Ok(self) };
        let [source, target] = [self.source, target].map(|Subject { module, function, .. }| {
            let ty = module.global(function.id).value_type;
            let parts = module.types.as_function(ty).expect("a function has a function type");
            let lane = |ty| (ty, module.types.layout().scalar_bits(ty));
            let lanes = |ty| lane_types(module, ty).ok().map(|lanes| lanes.into_iter().map(lane).collect::<Vec<_>>());
            let shape = |&ty: &Type| (discriminant(&ty.kind()), module.types.holds_scalable(ty), lanes(ty));
            let shapes: Vec<_> = parts.params.iter().chain([&parts.result]).map(shape).collect();
            ((shapes, parts.variadic), type_text(module, ty))
        });
        if source.0 == target.0 {
            return Ok(self);
        }
        let difference = if source.1 == target.1 {
            "the files differ on what its types hold, or on the width of a pointer".to_owned()
        } else {
            format!("its type is `{}`, and the source's is `{}`", target.1, source.1)
        };
        Err(Diagnostic::error(self.span(), format!("`{}` cannot be compared: {difference}", self.name())))
    }

    /// Whether the target refines the source.
    pub fn check(&self, prover: &mut Prover) -> Result<Verdict, SolverError> {
        let Some(target) = self.target else {
            let reason = "the second file does not define it".to_owned();
            return Ok(Verdict::Unknown { reason, place: Some((Side::Source, self.span())) });
        };
        prover.check([self.source, target], Pointers::WithProvenance)
    }
}
