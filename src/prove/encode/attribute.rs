//! Attributes and metadata that promise something about a value or a function.

use super::format::{CLASS_NAMES, Format};
use super::{Encoder, Lane, Lanes, Result, unsupported};
use crate::ir::{ApInt, AttrKind, AttrSet, Attribute, Inst, Type, Value};
use crate::opt::Fact;
use crate::prove::smt::{Marks, Term};

/// Whether `bits` is in the range from `low` up to `high`, which may wrap.
fn in_range<'t>(bits: Term<'t>, low: &ApInt, high: &ApInt) -> Term<'t> {
    let [low, high] = [low, high].map(|bound| bits.terms().constant(bound.clone()));
    (bits - low).less(high - low, false)
}

impl<'t> Encoder<'_, 't> {
    pub(super) fn check_function_attributes(&self) -> Result<()> {
        for kind in [AttrKind::StrictFp, AttrKind::Naked] {
            if self.subject.module.has_attr(self.subject.signature.fn_attrs, kind) {
                return unsupported(format!("`{}` functions are not modelled", kind.name()));
            }
        }
        if self.subject.signature.prefix.or(self.subject.signature.prologue).is_some() {
            return unsupported("`prefix` and `prologue` data are not modelled");
        }
        Ok(())
    }

    /// `value`, made poison wherever `is_broken` holds of a lane's bits and type.
    fn promise(&self, value: &mut Lanes<'t>, is_broken: impl Fn(Term<'t>, Type) -> Result<Term<'t>>) -> Result<()> {
        for (lane, ty) in value.lanes.iter_mut().zip(self.lane_types(value.ty)?) {
            *lane = lane.poisoned_if(is_broken(lane.bits, ty)?);
        }
        Ok(())
    }

    /// A parameter, argument or result, as seen through `attrs`.
    pub(super) fn apply_attributes(&mut self, mut value: Lanes<'t>, attrs: AttrSet) -> Result<Lanes<'t>> {
        use AttrKind::*;
        let module = self.subject.module;
        for attribute in module.attrs(attrs) {
            match (attribute, attribute.kind()) {
                (Attribute::Range(id), _) => {
                    let [low, high] = module.attr_sets.range(id);
                    self.promise(&mut value, |bits, _| Ok(!in_range(bits, low, high)))?;
                }
                (_, Some(NoFpClass)) => {
                    let mask = self.class_mask(attribute)?;
                    self.promise(&mut value, |bits, ty| Ok(Format::of(ty)?.is_in_class(bits, mask)))?;
                }
                (_, Some(NonNull)) => self.promise(&mut value, |bits, ty| Ok(self.address(ty, bits).is(0)))?,
                (Attribute::Int(Align, bytes), _) => {
                    self.promise(&mut value, |bits, ty| {
                        let address = self.address(ty, bits);
                        Ok(!(address & address.like(i128::from(bytes) - 1)).is(0))
                    })?;
                }
                // What these say of the calling convention is checked in `contract`.
                (_, None | Some(NoUndef | Returned | SignExt | ZeroExt | InReg | ImmArg | Nest)) => {}
                // These limit what is done to memory, and nothing is.
                (_, Some(NoAlias | NoFree | ReadNone | ReadOnly | WriteOnly)) => {}
                (_, Some(kind)) => return unsupported(format!("the attribute `{}` is not modelled", kind.name())),
            }
        }
        if module.has_attr(attrs, NoUndef) {
            value.lanes = self.well_defined(&value.lanes, "a `noundef` value is undef or poison");
        }
        Ok(value)
    }

    fn class_mask(&self, attribute: Attribute) -> Result<u32> {
        let text = match attribute {
            Attribute::Int(_, mask) => return Ok(mask as u32),
            Attribute::Text(_, text) => String::from_utf8_lossy(self.subject.module.symbols.get(text)),
            _ => "?".into(),
        };
        let class =
            |word: &str| CLASS_NAMES.iter().find(|entry| entry.0 == word).map(|entry| entry.1).or(word.parse().ok());
        let mask = text.split_whitespace().try_fold(0, |mask, word| Some(mask | class(word)?));
        mask.map_or_else(|| unsupported(format!("`nofpclass({text})` is not understood")), Ok)
    }

    /// The result of `inst`, as seen through its metadata.
    pub(super) fn apply_metadata(&mut self, mut value: Lanes<'t>, inst: Inst) -> Result<Lanes<'t>> {
        let (module, function) = (self.subject.module, self.subject.function);
        let attached = |kind: &str| function.attachment(module, inst, kind);
        if let Some(node) = attached("range") {
            let Some(bounds) = node.integers() else { return unsupported("`!range` is not a list of bounds") };
            let inside = |bits| self.terms.any(bounds.chunks_exact(2).map(|pair| in_range(bits, pair[0], pair[1])));
            self.promise(&mut value, |bits, _| Ok(!inside(bits)))?;
        }
        if attached("noundef").is_some() {
            value.lanes = self.well_defined(&value.lanes, "a `noundef` value is undef or poison");
        }
        let others = ["fpmath", "nofpclass", "nonnull", "align", "dereferenceable", "dereferenceable_or_null"];
        match others.into_iter().find(|kind| attached(kind).is_some()) {
            Some(kind) => unsupported(format!("`!{kind}` is not modelled")),
            None => Ok(value),
        }
    }

    /// Rules out the inputs that contradict the subject's facts, in the way that undefined behaviour does.
    pub(super) fn assume_facts(&mut self) -> Result<()> {
        const CAUSE: &str = "a stated fact is false";
        for (value, fact) in self.subject.facts {
            let Lanes { ty, lanes } = self.operand(*value)?;
            for lane in lanes {
                let holds = match fact {
                    Fact::Bits(known) => {
                        let [zeros, ones] = [&known.zeros, &known.ones].map(|bits| self.terms.constant(bits.clone()));
                        let bits = self.address(ty, lane.bits);
                        (bits & zeros | !bits & ones).is(0)
                    }
                    Fact::SignBits(count) => lane.bits.fits(lane.bits.width() + 1 - count, true),
                    Fact::WellDefined => {
                        self.well_defined(&[lane], CAUSE);
                        continue;
                    }
                };
                self.undefined_if(!lane.poison & !holds, CAUSE);
            }
        }
        Ok(())
    }

    /// It is undefined behaviour to return anything but the parameter that is marked `returned`.
    pub(super) fn check_returned(&mut self, operand: Value, result: &Lanes<'t>) -> Result<()> {
        let is_marked = |&attrs: &AttrSet| self.subject.module.has_attr(attrs, AttrKind::Returned);
        let marked = self.subject.signature.param_attrs.iter().position(is_marked);
        let Some(param) = marked.map(|index| Value::param(index as u32)).filter(|&param| param != operand) else {
            return Ok(());
        };
        let promised = self.operand(param)?;
        let varies = |lane: &Lane| lane.bits.has(Marks::UNDEF);
        if promised.ty != result.ty || promised.lanes.iter().chain(&result.lanes).any(varies) {
            return unsupported("`returned` is not modelled for a value that may be undef");
        }
        for (promised, lane) in promised.lanes.iter().zip(&result.lanes) {
            let differs = !promised.poison & (lane.poison | lane.bits.differs(promised.bits));
            self.undefined_if(differs, "the result is not the `returned` parameter");
        }
        Ok(())
    }
}
