//! Constants, and the addresses of globals. A narrow integer constant is zero-extended.

use super::*;
use crate::ir::{ApInt, Const, Constant, GlobalId, Linkage, TlsModel, Visibility};

impl<'a> Legalizer<'a> {
    #[inline]
    pub(super) fn constant(&mut self, id: Const) -> Val {
        match self.constants[id.index()] {
            Val { count: 0, .. } => self.new_constant(id),
            known => known,
        }
    }

    fn new_constant(&mut self, id: Const) -> Val {
        let ty = self.function.constants.type_of(id);
        let val = match self.function.constants.get(id) {
            Constant::Int(bits) | Constant::Float(bits) => self.number(ty, bits),
            Constant::Zero => self.zero(ty),
            Constant::Undef | Constant::Poison => self.undef(ty),
            &Constant::Splat(lane) => {
                let lanes = vec![self.constant(lane); ty.vector_len().expect("a splat is a vector") as usize];
                self.vector(ty, &lanes)
            }
            Constant::Aggregate(elements) => {
                let members: Vec<Val> = elements.iter().map(|&element| self.constant(element)).collect();
                if ty.is_vector() { self.vector(ty, &members) } else { self.concat(ty, &members) }
            }
            Constant::Bytes(bytes) => {
                self.build(ty, bytes.len() as u32, |this, index| this.b.int(Ty::I32, bytes[index as usize].into()))
            }
            &(Constant::Global(global) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global)) => {
                let address = self.global_address(global);
                self.pointer(ty, address)
            }
            &Constant::BlockAddress { function, label } => {
                let address = self.b.address(Sym::Label(self.cx.symbols.label_number(function, label)), 0);
                self.pointer(ty, address)
            }
            Constant::Expr(expr) => {
                let operands: Vec<ir::Value> = expr.operands.iter().map(|&operand| operand.into()).collect();
                if operands.iter().all(|&operand| self.admit_operand(operand)) {
                    self.operation(expr.op, expr.flags, ty, &operands)
                } else {
                    self.undef(ty)
                }
            }
            Constant::PtrAuth(_) => self.refuse_value("a `ptrauth` constant", ty),
            Constant::InlineAsm(_) => self.refuse_value("the address of inline assembly", ty),
            Constant::Metadata(_) => Val::VOID,
        };
        if (0..val.count).all(|index| self.b.func[self.part(val, index)].op.is_floating()) {
            self.constants[id.index()] = val;
        }
        val
    }

    /// The scalar of type `ty` that is encoded as `bits`.
    pub(super) fn number(&mut self, ty: Type, bits: &ApInt) -> Val {
        let (part, count) = self.shape(ty);
        self.build(ty, count, |this, index| match part {
            Ty::I32 => this.b.int(part, (bits.word(index as usize / 2) >> (index % 2 * 32)) as i64),
            Ty::I64 => this.b.int(part, bits.word(index as usize) as i64),
            _ => this.b.float(part, bits.word(0)),
        })
    }

    /// `value`, truncated or sign-extended to the scalar type `ty`.
    pub(super) fn int(&mut self, ty: Type, value: i64) -> Val {
        self.number(ty, &ApInt::signed(self.bits(ty), value.into()))
    }

    /// The unsigned value of an integer, if it is a constant that fits.
    pub(super) fn as_u64(&self, val: Val) -> Option<u64> {
        let mut value = 0;
        for index in 0..val.count {
            let part = self.part(val, index);
            let limb = self.b.func.as_int(part)? as u64 & self.b.ty(part).mask();
            value |= if limb == 0 { 0 } else { limb.checked_shl(index * self.b.word.bits())? };
        }
        Some(value & u64::MAX >> 64u32.saturating_sub(self.bits(val.ty)))
    }

    pub(super) fn zero_part(&mut self, part: Ty) -> Value {
        if part.is_vector() {
            let zero = self.b.int(Ty::I32, 0);
            self.splat_bits(part, zero)
        } else if part.is_float() {
            self.b.float(part, 0)
        } else {
            self.b.int(part, 0)
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Val {
        self.fill(ty, |this, _, part| this.zero_part(part))
    }

    /// An undefined value. A narrow integer is zero, so that it never spoils what is known of a phi.
    pub(super) fn undef(&mut self, ty: Type) -> Val {
        self.fill(
            ty,
            |this, leaf, part| {
                if part == Ty::I32 && this.bits(leaf) < 32 { this.b.int(part, 0) } else { this.b.undef(part) }
            },
        )
    }

    fn global_address(&mut self, id: GlobalId) -> Value {
        let global = self.module.global(id);
        let Some(stated) = global.thread_local else { return self.b.address(Sym::Global(id), 0) };
        let hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        let local = global.dso_local || global.linkage.is_local() || hidden;
        let model = match (self.cx.options.pic && !self.is_executable(), local) {
            (true, false) => TlsModel::GeneralDynamic,
            (true, true) => TlsModel::LocalDynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        self.b.op(Op::ThreadAddress(id, model.max(stated)), self.b.word, &[])
    }

    /// Whether the module says that it is for a position-independent executable.
    fn is_executable(&self) -> bool {
        self.module.flag_number("PIE Level").is_some_and(|level| level != 0)
    }

    /// The address of a library's function or variable.
    pub(super) fn library_address(&mut self, name: &str) -> Value {
        let symbol = self.module.symbols.intern(name.as_bytes());
        let exported = |&id: &GlobalId| !self.module.global(id).linkage.is_local();
        let global = self.module.find_global(ir::Name::Text(symbol)).filter(exported);
        self.b.address(global.map_or(Sym::Runtime(symbol), Sym::Global), 0)
    }
}
