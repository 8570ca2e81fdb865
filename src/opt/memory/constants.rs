//! What constant variables hold.

use super::Address;
use crate::edit::Editor;
use crate::ir::*;

/// The value of the constant variable that `address` is in, and how far in it is.
fn initializer(module: &Module, function: &Function, address: &Address) -> Option<(Const, u64)> {
    let &Constant::Global(id) = function.constant(address.root)? else { return None };
    let global = module.global(id);
    let variable = global.variable().filter(|own| own.constant && !own.externally_initialized)?;
    let value = variable.initializer.filter(|_| !module.is_interposable(global))?;
    Some((value, address.constant_offset()?.try_into().ok()?))
}

/// The element of the array or struct `ty` that holds byte `offset`, and how far into it that is.
fn element_at(types: &Types, sizes: Sizes, ty: Type, offset: u64) -> Option<(usize, u64)> {
    if let Some((element, _)) = types.as_array(ty) {
        let size = sizes.alloc_size(element);
        return Some((offset.checked_div(size)? as usize, offset % size));
    }
    let index = sizes.field_at(ty, offset)?;
    Some((index, offset - sizes.field_offset(ty, index)))
}

/// The innermost part of `value` that holds byte `offset`, or the first on the way there that starts at it and has the
/// type `wanted`.
fn part_at(module: &Module, sizes: Sizes, mut value: Const, mut offset: u64, wanted: Type) -> Option<(Const, u64)> {
    let pool = &module.constants;
    while let Constant::Aggregate(parts) = pool.get(value)
        && (offset, pool.type_of(value)) != (0, wanted)
    {
        let (index, inside) = element_at(&module.types, sizes, pool.type_of(value), offset)?;
        (value, offset) = (*parts.get(index)?, inside);
    }
    (offset < sizes.store_size(pool.type_of(value))).then_some((value, offset))
}

fn byte_at(module: &Module, sizes: Sizes, value: Const, offset: u64) -> Option<u8> {
    let (part, offset) = part_at(module, sizes, value, offset, Type::VOID)?;
    let layout = module.types.layout();
    match module.constants.get(part) {
        Constant::Bytes(bytes) => bytes.get(offset as usize).copied(),
        Constant::Int(bits) | Constant::Float(bits) if matches!(bits.width(), 8 | 16 | 32 | 64) => {
            (layout.specified || bits.width() == 8 || bits.is_zero()).then_some(())?;
            let place = if layout.big_endian { u64::from(bits.width() / 8) - 1 - offset } else { offset };
            Some((bits.word(0) >> (8 * place)) as u8)
        }
        _ => module.constants.is_zero(part).then_some(0),
    }
}

/// What a load of `ty` gives, if `address` is in a constant variable.
pub fn constant_at(editor: &mut Editor, address: &Address, ty: Type) -> Option<Value> {
    let (module, types) = (editor.module, &editor.module.types);
    let (value, offset) = initializer(module, editor, address).filter(|_| !types.holds_scalable(ty))?;
    let (part, inside) = types.agreed(|sizes| part_at(module, sizes, value, offset, ty))??;
    if (inside, module.constants.type_of(part)) == (0, ty) {
        return Some(editor.pool().import(&module.constants, part).into());
    }
    let size = types.most(|sizes| sizes.store_size(ty));
    if *module.constants.get(part) == Constant::Undef
        && types.agreed(|sizes| inside + size <= sizes.store_size(module.constants.type_of(part)))?
    {
        return Some(editor.pool().intern(ty, Constant::Undef).into());
    }
    (size <= 16 && (ty.is_int() || ty.is_float() || ty.is_ptr())).then_some(())?;
    let read =
        |sizes: Sizes| (offset..offset + size).map(|at| byte_at(module, sizes, value, at)).collect::<Option<Vec<u8>>>();
    let mut bytes = types.agreed(read)??;
    if bytes.iter().all(|&byte| byte == bytes[0]) {
        return repeated_byte(editor, bytes[0], ty);
    }
    let bits =
        ty.scalar_bits().filter(|&bits| bits <= 64 && u64::from(bits) == 8 * size && types.layout().specified)?;
    if !types.layout().big_endian {
        bytes.reverse();
    }
    let number = bytes.into_iter().fold(0, |high, byte| high << 8 | u128::from(byte));
    Some(editor.pool().number(ty, ApInt::new(bits, number)).into())
}

/// The value of `ty` whose every byte is `byte`.
pub fn repeated_byte(editor: &mut Editor, byte: u8, ty: Type) -> Option<Value> {
    if byte == 0 && (ty.scalar_bits().is_some() || ty.address_space() == Some(0)) {
        return Some(editor.pool().zero(ty).into());
    }
    let bits = ty.scalar_bits().filter(|&bits| bits % 8 == 0 && bits <= 128)?;
    Some(editor.pool().number(ty, ApInt::new(bits, u128::from_ne_bytes([byte; 16]))).into())
}

/// The bytes from `pointer` to the end of the constant array of bytes that it points into.
pub fn constant_string<'m>(editor: &Editor<'m>, pointer: Value) -> Option<&'m [u8]> {
    let module = editor.module;
    let (value, offset) = initializer(module, editor, &Address::of(editor.facts(), pointer))?;
    match module.constants.get(value) {
        Constant::Bytes(bytes) => bytes.get(offset as usize..),
        Constant::Zero if offset < module.types.store_size(module.constants.type_of(value)) => Some(&[0]),
        _ => None,
    }
}
