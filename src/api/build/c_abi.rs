//! How each target's C compiler passes and returns a value, in terms of IR.
//!
//! IR passes a struct field by field, which no C ABI does. On MIPS O32 and i386 a struct is copied to the argument area,
//! and one that is returned goes through a hidden pointer. x86-64 puts one of up to 16 bytes in registers, eight bytes
//! at a time, if there are enough left for all of it.

use crate::ir::{Align, FloatType, Module, Type, TypeKind, Types};
use crate::target::Arch;
use crate::text::type_text;

/// How one argument or result travels.
#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    /// As the scalar that it is.
    Direct,
    /// Its bytes, in order, as these scalars.
    Pieces(Vec<Type>),
    /// Through a pointer to a copy that is so aligned: `byval` for an argument, and `sret` for a result.
    Memory(Align),
}

/// Follows one call's result and arguments, in that order.
#[derive(Clone, Debug)]
pub struct Classifier {
    arch: Arch,
    /// The argument registers of x86-64 that are left.
    integers: usize,
    floats: usize,
}

const WORD: Align = Align::from_log2(2);
const EIGHT: Align = Align::from_log2(3);
const LONG_DOUBLE: Type = Type::float(FloatType::X86Fp80);

impl Classifier {
    pub fn new(arch: Arch) -> Classifier {
        Classifier { arch, integers: 6, floats: 8 }
    }

    /// Refuses what C does not have, or what its compilers disagree on.
    fn check(&self, module: &Module, ty: Type) -> Result<(), String> {
        let types = &module.types;
        let is_foreign = |part: Type| match part.kind() {
            TypeKind::Int(bits) => !matches!(bits, 1 | 8 | 16 | 32 | 64),
            TypeKind::Float(format) => {
                !matches!(format, FloatType::Float | FloatType::Double) && (part != LONG_DOUBLE || self.arch.is_mips())
            }
            TypeKind::Array | TypeKind::Struct => types.alloc_size(part) == 0,
            kind => kind != TypeKind::Ptr(0),
        };
        if ty.kind() == TypeKind::Array {
            Err("C passes no array by value; pass a pointer, or wrap it in a struct".into())
        } else if types.contains(ty, &is_foreign) {
            Err(format!("`{}` is not made of C's integers, floats and pointers on this target", type_text(module, ty)))
        } else {
            Ok(())
        }
    }

    pub fn result(&mut self, module: &Module, ty: Type) -> Result<Passing, String> {
        self.check(module, ty)?;
        if !ty.is_aggregate() {
            return Ok(Passing::Direct);
        }
        let pieces = (self.arch == Arch::X86_64).then(|| eightbytes(&module.types, ty)).flatten();
        self.integers -= usize::from(pieces.is_none());
        Ok(pieces.map_or(Passing::Memory(module.types.align(ty)), Passing::Pieces))
    }

    pub fn argument(&mut self, module: &Module, ty: Type) -> Result<Passing, String> {
        self.check(module, ty)?;
        if !ty.is_aggregate() {
            self.take(&[ty]);
            return Ok(Passing::Direct);
        }
        let align = module.types.align(ty);
        Ok(match self.arch {
            Arch::X86 => Passing::Memory(WORD),
            Arch::Mips | Arch::Mipsel => Passing::Memory(align.clamp(WORD, EIGHT)),
            Arch::X86_64 => {
                let pieces = eightbytes(&module.types, ty).filter(|pieces| self.take(pieces));
                pieces.map_or(Passing::Memory(align.max(EIGHT)), Passing::Pieces)
            }
        })
    }

    /// Takes a register for each of `pieces`, if there are enough for all.
    fn take(&mut self, pieces: &[Type]) -> bool {
        let floats = pieces.iter().filter(|piece| piece.is_float()).count();
        let left = self.integers.checked_sub(pieces.len() - floats).zip(self.floats.checked_sub(floats));
        left.filter(|_| !pieces.contains(&LONG_DOUBLE)).map(|left| (self.integers, self.floats) = left).is_some()
    }
}

/// The registers' types for a struct on x86-64: `double` for eight bytes that hold only floats, and otherwise `i64`.
fn eightbytes(types: &Types, ty: Type) -> Option<Vec<Type>> {
    let size = Some(types.alloc_size(ty)).filter(|&size| size <= 16)?;
    let (mut pieces, mut pending) = (vec![Type::DOUBLE; size.div_ceil(8) as usize], vec![(ty, 0)]);
    while let Some((part, offset)) = pending.pop() {
        if let Some((element, len)) = types.as_array(part) {
            pending.extend((0..len).map(|index| (element, offset + index * types.alloc_size(element))));
        } else if let Some(body) = types.struct_body(part) {
            pending.extend(
                body.fields.iter().enumerate().map(|(index, &field)| (field, offset + types.field_offset(part, index))),
            );
        } else if offset % types.align(part).bytes() != 0 {
            return None;
        } else if part == LONG_DOUBLE {
            return Some(vec![part]);
        } else if !part.is_float() {
            pieces[offset as usize / 8] = Type::I64;
        }
    }
    Some(pieces)
}
