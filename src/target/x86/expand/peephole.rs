//! The cheapest form of an instruction, given its registers and what is known of the flags.
//!
//! The flags are dead at both ends of every block.

use super::*;
use crate::target::x86::features::Has;

/// What later instructions of the block mean for one instruction.
#[derive(Clone, Copy, Default)]
pub struct Hint {
    /// Whether one reads the flags as they are after it.
    keep_flags: bool,
    /// For a comparison, the register of the `set` that follows it, if that can be cleared beforehand.
    pub clear_first: Option<Reg>,
    /// For that `set`.
    is_cleared: bool,
    /// For a carry on its way between two additions: it stays in the flags.
    pub is_needless: bool,
}

/// The register whose value the zero and sign flags describe, at some size.
#[derive(Clone, Copy, Default)]
pub struct Flags(Option<(Reg, Size)>);

fn keeps_flags(inst: &Inst<Instruction>) -> bool {
    match &inst.kind {
        Kind::Machine(op) => op.keeps_flags(),
        Kind::Asm(_) => false,
        _ => true,
    }
}

impl Flags {
    /// Steps over `inst`, and returns what the flags described before it.
    #[inline]
    pub fn pass(&mut self, inst: &Inst<Instruction>, operands: &[Operand]) -> Option<(Reg, Size)> {
        let overwrites = |reg: Reg| operands.iter().any(|operand| !operand.role.is_use() && operand.reg == reg);
        let before = self.0;
        self.0 = before.filter(|&(reg, _)| keeps_flags(inst) && !overwrites(reg));
        before
    }
}

fn is_comparison(inst: &Inst<Instruction>) -> bool {
    use Opcode::*;
    matches!(
        inst.kind,
        Kind::Machine(
            Instruction::TestZero(_)
                | Instruction::Plain(Plain { opcode: Cmp | Test | Bt | Ucomi | Comi | Ptest | TestSigns, .. })
        )
    )
}

impl Expander<'_, '_> {
    /// Fills `hints` with one for each instruction of the current block.
    pub(super) fn find_hints(&self, hints: &mut Vec<Hint>) {
        let insts = self.mir.insts_of(self.block);
        hints.clear();
        hints.resize(insts.len(), Hint::default());
        let mut live = false;
        for (position, inst) in insts.iter().enumerate().rev() {
            hints[position].keep_flags = live;
            if matches!(inst.kind, Kind::Machine(Instruction::LoadCarry))
                && let Some(saved) = self.saving_carry(&insts[..position], self.mir.operands_of(inst)[0].reg)
            {
                hints[position].is_needless = true;
                hints[saved].is_needless = insts[saved].kind == Kind::Machine(Instruction::SaveCarry);
                live = true;
                continue;
            }
            live = live && keeps_flags(inst) || matches!(&inst.kind, Kind::Machine(op) if op.reads_flags());
            if let Kind::Machine(Instruction::Set(_)) = inst.kind
                && let Some(before) = insts[..position].last().filter(|before| is_comparison(before))
                && let reg = self.mir.operands_of(inst)[0].reg
                && self.mir.operands_of(before).iter().all(|operand| register_of(operand) != Some(reg))
            {
                hints[position - 1].clear_first = Some(reg);
                hints[position].is_cleared = true;
            }
        }
    }

    /// The instruction among `earlier` that copied the carry flag to `reg`, if none since has touched either.
    fn saving_carry(&self, earlier: &[Inst<Instruction>], reg: Reg) -> Option<usize> {
        let touches =
            |inst: &Inst<Instruction>| self.mir.operands_of(inst).iter().any(|each| register_of(each) == Some(reg));
        let last = earlier.iter().rposition(|inst| !keeps_flags(inst) || touches(inst))?;
        matches!(earlier[last].kind, Kind::Machine(Instruction::SaveCarry | Instruction::Set(Cond::B))).then_some(last)
    }

    /// Zeroes a register in the way that processors know depends on nothing.
    pub(super) fn clear(&mut self, reg: Reg) {
        match XMM.contains(reg) {
            true => self.push_narrow(Real::new(Opcode::Xor, Size::Singles).reg(reg).reg(reg)),
            false => self.registers(Opcode::Xor, Size::Long, reg, reg),
        }
        self.flags = Flags::default();
    }

    pub(super) fn int(&mut self, reg: Reg, value: i64, hint: Hint) {
        match value {
            0 if !hint.keep_flags => self.clear(reg),
            0..=0xffff_ffff => self.with_immediate(Opcode::Mov, Size::Long, (value as i32).into(), reg),
            _ => self.with_immediate(Opcode::Mov, Size::Quad, value, reg),
        }
    }

    #[inline]
    pub(super) fn improved(&mut self, plain: &Plain, operands: &[Operand], hint: Hint) {
        use Opcode::*;
        match (plain.opcode, plain.args) {
            (Lea, _) if !hint.keep_flags && self.lea_in_place(plain, operands) => return,
            // Only the zero flag is read after a test of bits.
            (Test, [Arg::Immediate, Arg::Operand(index, Size::Long), ..])
                if u8::try_from(plain.immediate).is_ok()
                    && register_of(&operands[usize::from(index)]).is_none_or(|reg| ABCD.contains(reg)) =>
            {
                let args = [Arg::Immediate, Arg::Operand(index, Size::Byte), Arg::None, Arg::None];
                return self.plain(
                    &Plain { size: Size::Byte, immediate: (plain.immediate as i8).into(), args, ..*plain },
                    operands,
                );
            }
            (Add, [Arg::Immediate, place @ Arg::Memory(_), ..])
                if matches!(plain.immediate, 1 | -1) && !hint.keep_flags =>
            {
                let opcode = if plain.immediate == 1 { Inc } else { Dec };
                return self.plain(
                    &Plain { opcode, immediate: 0, args: [place, Arg::None, Arg::None, Arg::None], ..*plain },
                    operands,
                );
            }
            (Add | Sub | And | Or | Xor | Adc | Sbb, [_, Arg::Operand(0, size), ..])
            | (Shl | Shr | Sar, [Arg::Immediate, Arg::Operand(0, size), ..])
            | (Neg, [Arg::Operand(0, size), ..])
                if size.is_int() =>
            {
                self.flags = Flags(Some((operands[0].reg, size)));
            }
            // These keep the rest of their destination, and so would wait for whatever wrote it last.
            (Cvtsi2ss | Cvtsi2sd | Cvtss2sd | Cvtsd2ss | Sqrt, [source, _, Arg::None, _])
                if operands[0].role == Role::Def
                    && !matches!(plain.size, Size::Singles | Size::Doubles)
                    && (matches!(source, Arg::Memory(_)) || register_of(&operands[1]) != Some(operands[0].reg)) =>
            {
                self.clear(operands[0].reg);
            }
            _ => {}
        }
        self.plain(plain, operands);
    }

    /// Lists a `lea` as an addition or a shift, if it writes one of its own registers.
    fn lea_in_place(&mut self, plain: &Plain, operands: &[Operand]) -> bool {
        let (Memory { anchor, offset, has_base, scale, .. }, size) = (plain.memory, plain.size);
        if anchor != Anchor::Zero || operands.get(1).is_none_or(|first| first.reg != operands[0].reg) {
            return false;
        }
        let result = operands[0].reg;
        match (offset, has_base, scale) {
            (1, true, 0) => self.out.push(Real::new(Opcode::Inc, size).reg(result)),
            (-1, true, 0) => self.out.push(Real::new(Opcode::Dec, size).reg(result)),
            (_, true, 0) => self.with_immediate(Opcode::Add, size, offset.into(), result),
            (0, true, 1) => self.registers(Opcode::Add, size, operands[2].reg, result),
            (0, false, 2..) => self.with_immediate(Opcode::Shl, size, scale.ilog2().into(), result),
            _ => return false,
        }
        self.flags = Flags(Some((result, size)));
        true
    }

    pub(super) fn sum(&mut self, size: Size, operands: &[Operand]) {
        let (result, left, right) = (operands[0].reg, operands[1].reg, &operands[2]);
        match register_of(right) {
            _ if result == left => self.operand_into(Real::new(Opcode::Add, size), right, result, size),
            Some(right) if right == result => self.registers(Opcode::Add, size, left, result),
            Some(right) => {
                let sum = Address { index: right, scale: 1, ..Address::based(left, 0) };
                return self.out.push(Real::new(Opcode::Lea, size).mem(sum).reg(result));
            }
            None => {
                self.operand_into(Real::new(Opcode::Mov, size), right, result, size);
                self.registers(Opcode::Add, size, left, result);
            }
        }
        self.flags = Flags(Some((result, size)));
    }

    pub(super) fn test_zero(&mut self, size: Size, value: &Operand, described: Option<(Reg, Size)>) {
        let Some(reg) = register_of(value) else {
            return self.out.push(self.with_operand(Real::new(Opcode::Cmp, size).imm(0), value, size));
        };
        if described != Some((reg, size)) {
            self.registers(Opcode::Test, size, reg, reg);
        }
        self.flags = Flags(Some((reg, size)));
    }

    pub(super) fn set(&mut self, cond: Cond, reg: Reg, hint: Hint) {
        self.out.push(Real::conditional(Opcode::Set, cond).sized(reg, Size::Byte));
        if !hint.is_cleared {
            self.out.push(Real::new(Opcode::Movzb, Size::Long).sized(reg, Size::Byte).reg(reg));
        }
    }

    pub(super) fn move_if(&mut self, cond: Cond, size: Size, operands: &[Operand]) {
        let (result, if_false, if_true) = (operands[0].reg, &operands[1], &operands[2]);
        if cond == Cond::NeOrP {
            self.move_if(Cond::Ne, size, operands);
            return self.move_if(Cond::P, size, operands);
        }
        let (cond, source) = match register_of(if_true) == Some(result) {
            true => (cond.inverse(), if_false),
            false => {
                match size {
                    Size::Long if result != if_false.reg => self.registers(Opcode::Mov, size, if_false.reg, result),
                    _ => self.copy(result, if_false.reg),
                }
                (cond, if_true)
            }
        };
        if size.is_int() && !self.x86.is_64_bit() && !self.x86.features().has(Has::CMOV) {
            self.unless(cond.inverse(), |this| this.operand_into(Real::new(Opcode::Mov, size), source, result, size));
        } else if size.is_int() {
            self.operand_into(Real::conditional(Opcode::Cmov, cond), source, result, size);
        } else {
            self.unless(cond.inverse(), |this| this.copy(result, source.reg));
        }
    }
}
