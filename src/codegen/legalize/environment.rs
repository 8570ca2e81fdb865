//! The floating-point environment: the rounding mode, and all the modes and flags as a whole.

use super::memory::Pointer;
use super::*;
use crate::codegen::lir::FloatControl::{self, *};
use crate::codegen::lir::StateOp;
use crate::ir::Intrinsic::{self, *};

/// Where a control register keeps the rounding mode.
#[derive(Clone, Copy)]
struct ModeField {
    control: FloatControl,
    ty: Type,
    position: u32,
    /// For each of its values, LLVM's number: 0 is toward zero, 1 to nearest, 2 upward and 3 downward.
    modes: [u8; 4],
}

const MODE_FIELDS: [ModeField; 3] = [
    ModeField { control: X87Word, ty: Type::I16, position: 10, modes: [1, 3, 2, 0] },
    ModeField { control: Mxcsr, ty: Type::I32, position: 13, modes: [1, 3, 2, 0] },
    ModeField { control: Fcsr, ty: Type::I32, position: 0, modes: [1, 0, 2, 3] },
];

/// The words of x86's environment as a program starts with it: the x87 unit's, then `mxcsr`.
const X86_DEFAULT: [i64; 8] = [0x37f, 0, 0xffff, 0, 0, 0, 0, 0x1f80];
const MXCSR_OFFSET: i64 = 28;
/// No target's `fenv_t` or `femode_t` is larger.
const STATE_BYTES: u32 = 32;

impl Legalizer<'_> {
    fn has_control(&self, control: FloatControl) -> bool {
        self.is_legal(Op::State(StateOp::Save(control)), Ty::None)
    }

    /// The control register's value, and the memory that holds it.
    fn saved(&mut self, field: ModeField) -> (Val, Pointer) {
        let room = self.scratch(4);
        self.state(StateOp::Save(field.control), &[], &[room]);
        (self.load(field.ty, self.on_stack(room)), self.on_stack(room))
    }

    /// The entry of a table of two-bit numbers that the low two bits of `index` choose.
    fn look_up(&mut self, table: [u8; 4], index: Value) -> Value {
        let bits = self.b.int(Ty::I32, table.iter().rev().fold(0, |bits, &entry| bits << 2 | i64::from(entry)));
        let index = self.b.zero_extend(index, 2);
        let position = self.b.binary_int(Op::Shl, index, 1);
        let entry = self.b.binary(Op::LShr, bits, position);
        self.b.zero_extend(entry, 2)
    }

    /// `llvm.get.rounding`. A target with no float unit always rounds to nearest.
    pub(super) fn rounding_mode(&mut self) -> Val {
        let Some(field) = MODE_FIELDS.into_iter().find(|field| self.has_control(field.control)) else {
            return self.int(Type::I32, 1);
        };
        let control = self.saved(field).0;
        let index = self.b.binary_int(Op::LShr, control.one(), field.position.into());
        Val::single(Type::I32, self.look_up(field.modes, index))
    }

    /// `llvm.set.rounding`, for every unit that the target has. `None` if it has none, or lacks that mode.
    pub(super) fn set_rounding_mode(&mut self, mode: Val) -> Option<()> {
        let fields: Vec<ModeField> = MODE_FIELDS.into_iter().filter(|field| self.has_control(field.control)).collect();
        (!fields.is_empty() && self.as_u64(mode).is_none_or(|mode| mode < 4)).then_some(())?;
        for field in fields {
            let mut values = [0; 4];
            (0..).zip(field.modes).for_each(|(value, mode)| values[usize::from(mode)] = value);
            let (value, (old, place)) = (self.look_up(values, mode.one()), self.saved(field));
            let value = self.b.binary_int(Op::Shl, value, field.position.into());
            let others = self.b.binary_int(Op::And, old.one(), !(3 << field.position));
            let new = self.b.binary(Op::Or, others, value);
            self.store(Val::single(field.ty, new), place);
            self.state(StateOp::Restore(field.control), &[], &[place.base]);
        }
        Some(())
    }

    /// `llvm.get.fpenv`, `llvm.set.fpmode` and the other four. Their integers are the bytes of C's structs.
    pub(super) fn float_state(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Val]) -> Val {
        let is_whole = matches!(intrinsic, GetFpenv | SetFpenv | ResetFpenv);
        let bytes =
            self.types.alloc_size(args.first().map_or(if ty == Type::VOID { Type::I8 } else { ty }, |state| state.ty))
                as u32;
        let mut room = self.scratch(bytes.max(STATE_BYTES));
        match intrinsic {
            GetFpenv | GetFpmode => {
                self.move_state(is_whole, false, room);
                return self.load(ty, self.on_stack(room));
            }
            SetFpenv | SetFpmode => {
                // What a short integer leaves out stays as it is.
                if bytes < STATE_BYTES {
                    self.move_state(is_whole, false, room);
                }
                self.store(args[0], self.on_stack(room));
            }
            _ if is_whole && self.has_control(X87Environment) => {
                for (offset, word) in (0..).step_by(4).zip(X86_DEFAULT) {
                    let word = self.int(Type::I32, word);
                    self.store(word, self.on_stack(room).at(offset));
                }
            }
            // glibc's `FE_DFL_ENV` and `FE_DFL_MODE`.
            _ => room = self.b.int(self.b.word, -1),
        }
        self.move_state(is_whole, true, room);
        Val::VOID
    }

    /// Stores the environment, or only the modes, at `address`. Loads them from there if it `sets`.
    fn move_state(&mut self, is_whole: bool, sets: bool, address: Value) {
        if !is_whole || !self.has_control(X87Environment) {
            let name = format!("fe{}{}", if sets { "set" } else { "get" }, if is_whole { "env" } else { "mode" });
            self.call_routine(&name, &[Val::single(self.word_type(), address)], Type::I32);
            return;
        }
        if !sets {
            self.state(StateOp::Save(X87Environment), &[], &[address]);
        }
        self.state(StateOp::Restore(X87Environment), &[], &[address]);
        let last = self.b.binary_int(Op::Add, address, MXCSR_OFFSET);
        self.state(if sets { StateOp::Restore(Mxcsr) } else { StateOp::Save(Mxcsr) }, &[], &[last]);
    }
}
