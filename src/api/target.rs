//! A target, and how it lays types out.

use super::convert::TypePairs;
use super::{Error, Type};
use crate::codegen::Options;
use crate::ir;
use crate::target::Arch;

/// One of the machines that irc compiles for.
///
/// ```
/// use irc::{Target, Type};
/// let pair = Type::structure(&[Type::I8, Type::I64]);
/// assert_eq!(Target::new("mips-linux-gnu")?.size_of(pair)?, 16);
/// assert_eq!(Target::new("i686-linux-gnu")?.offset_of(pair, 1)?, 4);
/// # Ok::<(), irc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub(super) arch: Arch,
    triple: String,
}

impl Target {
    /// The target of a triple for `mips`, `mipsel`, `i686` or `x86_64`.
    pub fn new(triple: &str) -> Result<Target, Error> {
        let options = Options { triple: Some(triple.into()), ..Options::default() };
        let arch = Arch::from_flags(&options, false).map_err(Error::without_place)?;
        Ok(Target { arch: arch.expect("a triple names a target or is an error"), triple: triple.into() })
    }

    /// The target that `module` names, if irc has it.
    pub(super) fn of(module: &ir::Module) -> Option<Target> {
        Target::new(str::from_utf8(module.symbols.get(module.triple?.0)).ok()?).ok()
    }

    /// The triple that it was made from.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.arch.layout().big_endian
    }

    /// The integer type that is as wide as a pointer, which is C's `size_t` and `long`.
    pub fn word(&self) -> Type {
        Type::int(self.arch.layout().pointer_bits(0))
    }

    /// The bytes that one element of an array of `ty` takes, as C's `sizeof`.
    pub fn size_of(&self, ty: Type) -> Result<u64, Error> {
        self.measure(ty, |types, ty| Ok(types.alloc_size(ty)))
    }

    /// The alignment of `ty` in bytes.
    pub fn align_of(&self, ty: Type) -> Result<u64, Error> {
        self.measure(ty, |types, ty| Ok(types.align(ty).bytes()))
    }

    /// Where a struct's field starts, in bytes.
    pub fn offset_of(&self, structure: Type, field: usize) -> Result<u64, Error> {
        self.measure(structure, |types, ty| match types.struct_body(ty) {
            Some(body) if field < body.fields.len() => Ok(types.field_offset(ty, field)),
            _ => Err(format!("`{structure}` is not a struct with a field {field}")),
        })
    }

    fn measure(&self, ty: Type, ask: impl FnOnce(&ir::Types, ir::Type) -> Result<u64, String>) -> Result<u64, Error> {
        let mut module = ir::Module::default();
        module.types.set_layout(self.arch.layout());
        let inner = TypePairs::default().write_sized(&mut module, ty);
        inner.and_then(|inner| ask(&module.types, inner)).map_err(Error::without_place)
    }
}
