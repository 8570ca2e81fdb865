//! What a function's floating-point operations do with subnormal numbers: `"denormal-fp-math"`.

use super::{AttrSet, FloatType, Module, Type, keywords};

keywords! {
    /// What becomes of a subnormal number: it stays, it is flushed to a zero, or the running program decides.
    DenormalKind { Ieee = "ieee", PreserveSign = "preserve-sign", PositiveZero = "positive-zero", Dynamic = "dynamic", }
}

/// The treatment of the results and of the operands of one format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DenormalMode {
    pub output: DenormalKind,
    pub input: DenormalKind,
}

impl DenormalMode {
    const IEEE: DenormalMode = DenormalMode { output: DenormalKind::Ieee, input: DenormalKind::Ieee };

    /// Reads `output,input`. An input that is left out is as the output.
    fn parse(text: &[u8]) -> DenormalMode {
        let mut kinds = str::from_utf8(text).unwrap_or_default().split(',').map(DenormalKind::from_name);
        let output = kinds.next().flatten().unwrap_or(DenormalKind::Ieee);
        DenormalMode { output, input: kinds.next().flatten().unwrap_or(output) }
    }
}

/// The modes of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DenormalModes {
    float: DenormalMode,
    others: DenormalMode,
}

impl DenormalModes {
    /// The modes that the verified function attributes `attrs` state.
    pub fn of(module: &Module, attrs: AttrSet) -> DenormalModes {
        let stated = |key| module.attr_string(attrs, key).filter(|text| !text.is_empty()).map(DenormalMode::parse);
        let others = stated("denormal-fp-math").unwrap_or(DenormalMode::IEEE);
        DenormalModes { float: stated("denormal-fp-math-f32").unwrap_or(others), others }
    }

    pub fn get(self, format: FloatType) -> DenormalMode {
        if format == FloatType::Float { self.float } else { self.others }
    }

    /// Whether every subnormal number is kept.
    pub fn are_ieee(self) -> bool {
        [self.float, self.others] == [DenormalMode::IEEE; 2]
    }

    /// Whether `ty` is a float, or a vector of them, whose subnormal numbers may be flushed.
    pub fn may_flush(self, ty: Type) -> bool {
        ty.float_type().is_some_and(|format| self.get(format) != DenormalMode::IEEE)
    }
}
