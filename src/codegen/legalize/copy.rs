//! Copying, filling and comparing blocks of memory: short ones inline, and the rest by the C library or a loop.

use smallvec::SmallVec;

use super::memory::Pointer;
use super::*;

/// The most accesses that stand in for a call.
const MAX_ACCESSES: usize = 16;
/// The same, where every loaded value is live at once.
const MAX_HELD: usize = 6;

/// When a block operation is done without calling the C library.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expansion {
    IfShort,
    Always,
}

/// One access of a block operation.
#[derive(Clone, Copy)]
struct Chunk {
    offset: u32,
    bytes: u32,
    part: Ty,
}

impl Legalizer<'_> {
    /// The widest access of at most `limit` bytes that suits each of `places` at `offset`.
    fn widest(&self, places: &[Pointer], offset: u32, limit: u32, vectors: bool) -> Chunk {
        let chunk = |bytes: u32| {
            let part = if bytes <= 4 {
                Ty::I32
            } else if bytes <= self.b.word.bytes() {
                Ty::I64
            } else {
                Ty::I32x4.with_width(bytes == 32)
            };
            let suits = |place: &Pointer| {
                [Op::Load, Op::Store].iter().all(|&op| self.can_access(op, part, bytes, place.at(offset)))
            };
            (bytes <= limit && (vectors || part.is_int()) && places.iter().all(suits)).then_some(Chunk {
                offset,
                bytes,
                part,
            })
        };
        let mut sizes = [32, 16, 8, 4, 2, 1].into_iter().skip(usize::from(!self.has_wide_vectors));
        sizes.find_map(chunk).expect("any byte can be accessed")
    }

    /// The accesses that cover `size` bytes, if that is a constant and `limit` of them are enough.
    fn plan(&self, places: &[Pointer], size: Val, limit: usize, vectors: bool) -> Option<SmallVec<[Chunk; 8]>> {
        let size = u32::try_from(self.as_u64(size)?).ok()?;
        // Where alignment costs nothing, one access that overlaps the last finishes an odd tail.
        let may_overlap = self.has_vectors && !places.iter().any(|place| place.volatile);
        let (mut chunks, mut done) = (SmallVec::<[Chunk; 8]>::new(), 0);
        while done < size {
            let left = size - done;
            let mut chunk = self.widest(places, done, left, vectors);
            if may_overlap && chunk.bytes < left && chunks.last().is_some_and(|last| last.bytes > left) {
                chunk = self.widest(places, size - left.next_power_of_two(), left.next_power_of_two(), vectors);
            }
            if chunks.len() == limit {
                return None;
            }
            done = chunk.offset + chunk.bytes;
            chunks.push(chunk);
        }
        Some(chunks)
    }

    fn load_chunk(&mut self, chunk: Chunk, from: Pointer) -> Value {
        self.load_part(chunk.part, chunk.bytes, from.at(chunk.offset))
    }

    fn call_block_routine(&mut self, name: &str, to: Pointer, source: Val, size: Val) {
        let args = [self.library_pointer(to.base), source, self.resize(size, self.word_type(), false)];
        self.call_routine(name, &args, Type::VOID);
    }

    /// `llvm.memcpy`.
    pub(super) fn copy_memory(&mut self, to: Pointer, from: Pointer, size: Val, expansion: Expansion) {
        let copy = |this: &mut Self, chunk: Chunk, places: &[Pointer]| {
            let value = this.load_chunk(chunk, places[1]);
            this.store_part(value, chunk.bytes, places[0].at(chunk.offset));
        };
        match self.plan(&[to, from], size, MAX_ACCESSES, self.implicit_vectors) {
            Some(chunks) => chunks.into_iter().for_each(|chunk| copy(self, chunk, &[to, from])),
            None if expansion == Expansion::Always || self.is_in_segment(to.base) || self.is_in_segment(from.base) => {
                self.sweep(&[to, from], size, copy)
            }
            None => self.call_block_routine("memcpy", to, Val::single(self.word_type(), from.base), size),
        }
    }

    /// `llvm.memmove`.
    pub(super) fn move_memory(&mut self, to: Pointer, from: Pointer, size: Val) {
        let Some(chunks) = self.plan(&[to, from], size, MAX_HELD, self.implicit_vectors) else {
            let source = self.library_pointer(from.base);
            return self.call_block_routine("memmove", to, source, size);
        };
        let values: Parts = chunks.iter().map(|&chunk| self.load_chunk(chunk, from)).collect();
        for (chunk, value) in chunks.into_iter().zip(values) {
            self.store_part(value, chunk.bytes, to.at(chunk.offset));
        }
    }

    /// `llvm.memset`.
    pub(super) fn set_memory(&mut self, to: Pointer, byte: Val, size: Val, expansion: Expansion) {
        let chunks = self.plan(&[to], size, MAX_ACCESSES, self.implicit_vectors);
        if chunks.is_none() && expansion == Expansion::IfShort && !self.is_in_segment(to.base) {
            let byte = self.resize(byte, Type::I32, false);
            return self.call_block_routine("memset", to, byte, size);
        }
        let byte = self.as_register(byte, self.b.word, false);
        let word = self.b.binary_int(Op::Mul, byte, 0x0101_0101_0101_0101);
        let short = self.b.resize(word, Ty::I32, false);
        let vector = if self.implicit_vectors { self.splat_bits(Ty::I32x4, short) } else { word };
        let is_wide = chunks.iter().flatten().any(|chunk| chunk.part.is_wide());
        let wide = if is_wide { self.splat_bits(Ty::I32x8, short) } else { vector };
        let set = |this: &mut Self, chunk: Chunk, places: &[Pointer]| {
            let value = match chunk.part {
                Ty::I32 => short,
                Ty::I64 => word,
                Ty::I32x8 => wide,
                _ => vector,
            };
            this.store_part(value, chunk.bytes, places[0].at(chunk.offset));
        };
        match chunks {
            Some(chunks) => chunks.into_iter().for_each(|chunk| set(self, chunk, &[to])),
            None => self.sweep(&[to], size, set),
        }
    }

    /// `llvm.experimental.memset.pattern`: `count` copies of `val` in a row.
    pub(super) fn repeat(&mut self, to: Pointer, val: Val, count: Val) {
        let (count, stride) = (self.resize(count, self.word_type(), false), self.types.alloc_size(val.ty));
        let (end, zero) = (self.arith_int(BinaryOp::Mul, count, stride as i64), self.zero(count.ty));
        let any = self.compare_int(IntPredicate::Ne, end, 0);
        self.when(any, |this| {
            let (head, [offset]) = this.begin_loop([zero]);
            let base = this.advance(to.base, offset.one());
            this.store(val, Pointer { base, align: to.align.at_offset(stride), ..to });
            let next = this.arith_int(BinaryOp::Add, offset, stride as i64);
            let again = this.compare(IntPredicate::Ne, next, end);
            this.end_loop(head, again, [next]);
        });
    }

    /// Runs `step` over `size` bytes of `places` in a loop: in wide accesses if the size is a constant.
    fn sweep(&mut self, places: &[Pointer], size: Val, step: impl Fn(&mut Self, Chunk, &[Pointer])) {
        let known = self.as_u64(size);
        let chunk = self.widest(places, 0, if known.is_some() { 16 } else { 1 }, self.implicit_vectors);
        let size = self.resize(size, self.word_type(), false);
        let (end, zero) = (self.arith_int(BinaryOp::And, size, -i64::from(chunk.bytes)), self.zero(size.ty));
        let moved = |this: &mut Self, offset: Val| -> SmallVec<[Pointer; 2]> {
            let align = |place: &Pointer| place.align.at_offset(chunk.bytes.into());
            let moved = |place| Pointer { align: align(place), base: this.advance(place.base, offset.one()), ..*place };
            places.iter().map(moved).collect()
        };
        let any = self.compare_int(IntPredicate::Ne, end, 0);
        self.when(any, |this| {
            let (head, [offset]) = this.begin_loop([zero]);
            let here = moved(this, offset);
            step(this, chunk, &here);
            let next = this.arith_int(BinaryOp::Add, offset, chunk.bytes.into());
            let again = this.compare(IntPredicate::Ne, next, end);
            this.end_loop(head, again, [next]);
        });
        let (tail, left) = (moved(self, end), self.int(size.ty, (known.unwrap_or(0) % u64::from(chunk.bytes)) as i64));
        for chunk in self.plan(&tail, left, usize::MAX, false).expect("the tail has a constant size") {
            step(self, chunk, &tail);
        }
    }

    /// `bcmp` of a short constant size, as a condition that the blocks differ.
    pub(super) fn blocks_differ(&mut self, left: Pointer, right: Pointer, size: Val) -> Option<Value> {
        let chunks = self.plan(&[left, right], size, 4, false)?;
        let ty = chunks.first().map_or(Ty::I32, |chunk| chunk.part);
        let zero = self.b.int(ty, 0);
        let difference = chunks.into_iter().fold(zero, |sum, chunk| {
            let (a, b) = (self.load_chunk(chunk, left), self.load_chunk(chunk, right));
            let bits = self.b.binary(Op::Xor, a, b);
            let bits = self.b.resize(bits, ty, false);
            self.b.binary(Op::Or, sum, bits)
        });
        Some(self.b.cmp_int(IntPredicate::Ne, difference, 0))
    }
}
