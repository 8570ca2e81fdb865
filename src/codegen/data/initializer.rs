//! Initialisers, as lists of numbers, strings, zeros and addresses.

use super::address::{Resolver, Sum};
use crate::diagnostic::Diagnostic;
use crate::ir::{ApInt, Const, Constant, Constants, FloatType, GlobalId, GlobalKind, Module, Type, TypeKind};
use crate::machine::globals::is_external;
use crate::machine::{Address, Base, Data, Dialect, Symbols};

/// The bytes that a module's splats and very wide integers may fill, since a short line can ask for terabytes.
const MAX_EXPANDED_BYTES: u64 = 1 << 24;
/// An integer of up to this size is no larger than its text.
const PLAIN_INTEGER_BYTES: u64 = 64;

/// Appends a constant of the module, padded to its type's size, to the data of the global `owner`.
pub fn lower(
    module: &Module,
    symbols: &Symbols,
    owner: GlobalId,
    value: Const,
    out: &mut Data,
) -> Result<(), Diagnostic> {
    let end = out.size() + module.types.alloc_size(module.constants.type_of(value));
    let mut lowering = Lowering { module, symbols, owner, out };
    lowering.constant(&module.constants, value)?;
    lowering.pad_to(end);
    Ok(())
}

struct Lowering<'a> {
    module: &'a Module,
    symbols: &'a Symbols,
    owner: GlobalId,
    out: &'a mut Data,
}

impl<'a> Lowering<'a> {
    fn is_gnu(&self) -> bool {
        self.symbols.style.dialect == Dialect::Gnu
    }

    fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::error(self.module.global(self.owner).span, format!("cannot compile this initialiser: {message}"))
    }

    fn expand(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        let limit = MAX_EXPANDED_BYTES >> 20;
        if self.out.expanded + bytes > MAX_EXPANDED_BYTES {
            return Err(
                self.error(&format!("splats and wide integers may fill at most {limit} MiB of a module's data"))
            );
        }
        self.out.expanded += bytes;
        Ok(())
    }

    fn pad_to(&mut self, position: u64) {
        self.out.zeros(position.saturating_sub(self.out.size()));
    }

    /// Whether one directive can place `size` bytes here. The simulators align `.half` and `.word` themselves.
    fn fits(&self, size: u64) -> bool {
        size.is_power_of_two()
            && if self.is_gnu() { size <= 8 } else { size <= 4 && self.out.size().is_multiple_of(size) }
    }

    fn number(&mut self, value: u64, size: u64) {
        if value == 0 {
            self.out.zeros(size)
        } else {
            self.out.number(value, size as u8)
        };
    }

    /// The low `size` bytes of the number whose 64-bit words are `word(0)`, `word(1)` and so on.
    fn wide_number(&mut self, size: u64, word: impl Fn(usize) -> u64) {
        let mut done = 0;
        while done < size {
            let big_endian = self.symbols.style.big_endian;
            let low = |piece: u64| if big_endian { size - done - piece } else { done };
            let usable = |&piece: &u64| piece <= size - done && low(piece) % piece == 0 && self.fits(piece);
            let piece = [8, 4, 2].into_iter().find(usable).unwrap_or(1);
            let value = word(low(piece) as usize / 8) >> (low(piece) % 8 * 8);
            self.number(value & u64::MAX >> (64 - 8 * piece), piece);
            done += piece;
        }
    }

    /// Of the zeros at the end, only the first is part of the text.
    fn string(&mut self, bytes: &[u8]) {
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| last + 2);
        self.out.text(&bytes[..end.min(bytes.len())]);
    }

    /// Appends at most the store size of `id`; the caller pads.
    fn constant(&mut self, pool: &Constants, id: Const) -> Result<(), Diagnostic> {
        let (ty, types, start) = (pool.type_of(id), &self.module.types, self.out.size());
        match pool.get(id) {
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            Constant::Float(bits) if ty == Type::float(FloatType::PpcFp128) => {
                (0..2).for_each(|half| self.wide_number(8, |_| bits.word(half)));
            }
            Constant::Int(bits) | Constant::Float(bits) => {
                let size = types.store_size(ty);
                if size > PLAIN_INTEGER_BYTES {
                    self.expand(size)?;
                }
                self.wide_number(size, |at| bits.word(at));
            }
            Constant::Bytes(bytes) => self.string(bytes),
            Constant::Splat(_) if pool.is_zero(id) => {}
            Constant::Splat(lane) => {
                let lane_bytes = types.store_size(ty.scalar());
                self.expand(lane_bytes * ty.vector_len().map_or(1, u64::from))?;
                self.vector(pool, ty, |_| *lane)?;
            }
            Constant::Aggregate(lanes) if ty.is_vector() => self.vector(pool, ty, |index| lanes[index])?,
            Constant::Aggregate(elements) => {
                let stride = types.as_array(ty).map(|(element, _)| types.alloc_size(element));
                for (index, &element) in elements.iter().enumerate() {
                    self.pad_to(
                        start + stride.map_or_else(|| types.field_offset(ty, index), |size| size * index as u64),
                    );
                    self.constant(pool, element)?;
                }
            }
            Constant::PtrAuth(_) => return Err(self.error("this target has no `ptrauth`")),
            _ => self.expression(pool, id)?,
        }
        Ok(())
    }

    fn vector(&mut self, pool: &Constants, ty: Type, lane: impl Fn(usize) -> Const) -> Result<(), Diagnostic> {
        let TypeKind::Vector { len, scalable: false, .. } = ty.kind() else {
            return Err(self.error("scalable vectors are not supported"));
        };
        let (len, start) = (len as usize, self.out.size());
        let width = self.module.types.layout().scalar_bits(ty) as usize;
        if width.is_multiple_of(8) {
            for index in 0..len {
                self.pad_to(start + (index * width / 8) as u64);
                self.constant(pool, lane(index))?;
            }
            return Ok(());
        }
        // The lanes are packed into one integer, the first at the end that comes first in memory.
        let mut words = vec![0u64; (len * width).div_ceil(64)];
        for index in 0..len {
            let sum = self.resolver(pool).sum(lane(index));
            let bits =
                sum.as_ref().and_then(Sum::as_number).ok_or_else(|| self.error("an address needs whole bytes"))?;
            let low = width * if self.symbols.style.big_endian { len - 1 - index } else { index };
            (0..width).for_each(|bit| words[(low + bit) / 64] |= u64::from(bits.bit(bit as u32)) << ((low + bit) % 64));
        }
        self.wide_number((len * width).div_ceil(8) as u64, |at| words[at]);
        Ok(())
    }

    fn resolver<'b>(&self, pool: &'b Constants) -> Resolver<'b>
    where
        'a: 'b,
    {
        Resolver { module: self.module, symbols: self.symbols, pool }
    }

    fn expression(&mut self, pool: &Constants, id: Const) -> Result<(), Diagnostic> {
        let size = self.module.types.store_size(pool.type_of(id));
        if let Some(sum) = self.resolver(pool).sum(id) {
            match sum.as_number() {
                Some(bits) => self.wide_number(size, |at| bits.word(at)),
                None => self.address(&sum, size)?,
            }
            return Ok(());
        }
        let mut scratch = Constants::default();
        let folded = self.resolver(pool).fold(id, &mut scratch);
        match scratch.get(folded) {
            Constant::Expr(expr) if self.resolver(&scratch).sum(folded).is_none() => {
                Err(self.error(&format!("the linker cannot compute its `{}`", expr.op.name())))
            }
            _ => self.constant(&scratch, folded),
        }
    }

    /// Whether the distance between two globals is known before the link.
    fn same_section(&self, a: GlobalId, b: GlobalId) -> bool {
        let section = |id| {
            let global = self.module.global(id);
            let placed = matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_));
            (placed && !is_external(global)).then(|| self.symbols.section(self.module, id))
        };
        section(a).is_some_and(|a| Some(a) == section(b))
    }

    fn address(&mut self, sum: &Sum, size: u64) -> Result<(), Diagnostic> {
        let word = u64::from(self.symbols.style.word);
        let Some(plus) = sum.plus else { return Err(self.error("the linker cannot negate an address")) };
        if u64::from(sum.number.width()) != 8 * size || !size.is_power_of_two() {
            return Err(self.error("an address needs a size that is a power of two"));
        }
        let known = sum.minus.is_some_and(|minus| self.same_section(plus.owner(), minus.owner()));
        if !known && self.is_gnu() && sum.minus.is_some_and(|minus| !self.same_section(self.owner, minus.owner())) {
            return Err(self.error("the linker cannot subtract the address of something in another section"));
        }
        let used = if sum.minus.is_none() { size.min(word) } else { size };
        if if known && self.is_gnu() { used > 8 } else { used < 4 || used > word } {
            return Err(self.error(&format!("no relocation puts this address in {} bits", 8 * size)));
        }
        let offset = sum.number.sext_or_trunc(8 * used as u32).to_i64().expect("64 bits fit an i64");
        if ApInt::signed(sum.number.width(), offset.into()) != sum.number {
            return Err(self.error("the offset does not fit in an address"));
        }
        if self.symbols.style.big_endian {
            self.out.zeros(size - used);
        }
        let base = sum.minus.map_or(Base::Zero, |minus| Base::Place(minus.into()));
        self.out.address(Address { place: plus.into(), base, offset, size: used as u8 });
        Ok(())
    }
}
