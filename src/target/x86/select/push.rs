//! Stack arguments as pushes, which on i686 take under half the bytes of stores.
//!
//! The frame keeps its outgoing area. The stack pointer first rises over the lowest words of that, and the pushes bring
//! it back to where every call has it.

use super::*;
use crate::codegen::lir::Slot;

/// How many nodes before a call are searched for its arguments.
const WINDOW: usize = 64;
/// Raising the stack pointer does not pay for fewer.
const MIN_PUSHES: usize = 2;

impl Select<'_, '_> {
    /// Selects the stores of the current call's first stack arguments, if they are best pushed.
    pub(super) fn push_arguments(&mut self) {
        if self.x86.is_64_bit() || !self.func.is_optimized {
            return;
        }
        // Each store, the last first, with its offset and size.
        let mut stores = SmallVec::<[(Value, i32, u8); 8]>::new();
        for &node in self.cx.earlier.iter().rev().take(WINDOW) {
            match self.func[node].op {
                Op::Store(mem) if let Op::Slot(Slot::OUTGOING, start) = self.func[self.func.arg(node, 1)].op => {
                    stores.push((node, start + mem.offset, mem.bytes))
                }
                op if op.has_effect() => break,
                _ => {}
            }
        }
        let effects = stores.len() as u32;
        stores.sort_by_key(|&(_, offset, _)| offset);
        let (mut end, mut count) = (0, 0);
        for (index, &(store, offset, bytes)) in stores.iter().enumerate() {
            let is_alone = stores.get(index + 1).is_none_or(|next| next.1 >= offset + i32::from(bytes));
            if offset != end || !is_alone || !self.can_push(self.func.arg(store, 0), bytes, effects) {
                break;
            }
            (end, count) = (end + i32::from(bytes), count + 1);
        }
        if end < 4 * MIN_PUSHES as i32 {
            return;
        }
        let mut words = SmallVec::<[Input; 8]>::new();
        for &(store, _, bytes) in &stores[..count] {
            self.cx.absorb(store);
            self.add_words(self.func.arg(store, 0), bytes, effects, &mut words);
        }
        self.cx.emit(Instruction::Release(end), &[]);
        words.into_iter().rev().for_each(|word| self.plain(Opcode::Push, Size::Long, &[], &[word]));
    }

    /// Whether `value` is `bytes` of memory that can be read at the call, past the `effects` of its other arguments.
    fn stays_in_memory(&self, value: Value, bytes: u8, effects: u32) -> bool {
        matches!(self.func[value].op, Op::Load(mem) if mem.bytes == bytes)
            && (self.cx.can_fold_load_past(value, effects) || self.is_reloaded(value))
    }

    fn can_push(&self, value: Value, bytes: u8, effects: u32) -> bool {
        match bytes {
            4 if self.ty(value).is_int() => true,
            4 | 8 => matches!(self.func[value].op, Op::Float(_)) || self.stays_in_memory(value, bytes, effects),
            _ => false,
        }
    }

    /// Lists the words of `value`, the lowest first.
    fn add_words(&mut self, value: Value, bytes: u8, effects: u32, words: &mut SmallVec<[Input; 8]>) {
        let offsets = (0..i32::from(bytes)).step_by(4);
        match self.func[value].op {
            Op::Int(constant) => words.push(Input::Immediate(constant as i32)),
            Op::Float(bits) => words.extend(offsets.map(|offset| Input::Immediate((bits >> (8 * offset)) as i32))),
            Op::Load(mem) if self.stays_in_memory(value, bytes, effects) => {
                let address = self.address(self.func.arg(value, 0), mem.offset);
                words.extend(offsets.map(|offset| Input::Memory(address.plus(offset))));
            }
            _ => {
                let vreg = self.register(value);
                words.push(self.input(Role::UseOrSlot, vreg, Size::Long));
            }
        }
    }
}
