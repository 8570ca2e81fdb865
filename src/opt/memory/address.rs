//! A pointer as a root, a few scaled indices and a constant offset.

use crate::analysis::{Facts, OffsetStep};
use crate::ir::*;
use crate::opt::limits;

/// Offsets stay below this, so that their sums and differences never wrap in 32 bits.
const MAX_OFFSET: i64 = 1 << 29;

/// `root + sext(index) * scale + ... + offset`. Equal addresses are the same pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Address {
    pub root: Value,
    pub terms: [Option<(Value, i32)>; 2],
    pub offset: i64,
}

/// The key of a hash table is hashed for every access, so its parts are mixed into two words.
impl std::hash::Hash for Address {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let index = |term: Option<(Value, i32)>| {
            term.map_or(0, |(index, scale)| index.bits() ^ scale.cast_unsigned().reverse_bits())
        };
        state.write_u64(u64::from(self.root.bits()) << 32 | u64::from(self.offset as u32));
        state.write_u32(index(self.terms[0]) ^ index(self.terms[1]).rotate_left(16));
    }
}

/// The source type and the operands of a constant `getelementptr`.
fn as_constant_step(function: &Function, pointer: Value) -> Option<(Type, &[Const])> {
    let Constant::Expr(expr) = function.constant(pointer)? else { return None };
    let Op::GetElementPtr { source } = expr.op else { return None };
    Some((source, &expr.operands))
}

/// The pointer that `pointer` is an offset from, if it is one.
#[inline]
pub(super) fn base_of(function: &Function, pointer: Value) -> Option<Value> {
    match pointer.as_inst() {
        Some(inst) => matches!(function[inst].op, Op::GetElementPtr { .. }).then(|| function.operands(inst)[0]),
        None => as_constant_step(function, pointer).map(|(_, operands)| operands[0].into()),
    }
}

impl Address {
    pub fn of(facts: Facts, pointer: Value) -> Address {
        Address { root: pointer, terms: [None; 2], offset: 0 }.resolved(facts)
    }

    /// The same address, from as early a root as can be.
    pub fn resolved(mut self, facts: Facts) -> Address {
        for _ in 0..limits::ADDRESS_STEPS {
            let Some(further) = self.past_one_step(facts) else { break };
            self = further;
        }
        if let [Some(first), Some(second)] = self.terms {
            self.terms = [Some(first.min(second)), Some(first.max(second))];
        }
        self
    }

    #[inline]
    fn past_one_step(self, facts: Facts) -> Option<Address> {
        let Some(inst) = self.root.as_inst() else {
            let (source, operands) = as_constant_step(facts.function, self.root)?;
            return self.past(
                facts,
                source,
                &operands.iter().map(|&operand| operand.into()).collect::<smallvec::SmallVec<[Value; 4]>>(),
            );
        };
        let Op::GetElementPtr { source } = facts.function[inst].op else { return None };
        self.past(facts, source, facts.function.operands(inst))
    }

    /// The address from the base of the root, which is a `getelementptr` with these parts.
    fn past(mut self, facts: Facts, source: Type, operands: &[Value]) -> Option<Address> {
        let space = Some(facts.function.type_of(self.root)).filter(|ty| ty.is_ptr())?.address_space()?;
        let index_bits = Some(facts.module.types.layout().pointer(space).index_bits).filter(|&bits| bits >= 32)?;
        self.root = operands[0];
        if let (Type::I8, &[_, index]) = (source, operands) {
            return self.plus(facts.function, index, 1, index_bits);
        }
        let steps = facts.offset_steps(source, &operands[1..])?;
        steps.into_iter().zip(&operands[1..]).try_fold(self, |address, (step, &index)| match step {
            OffsetStep::Field(bytes) => address.moved(bytes.try_into().ok()?),
            OffsetStep::Stride(size) => address.plus(facts.function, index, size.try_into().ok()?, index_bits),
        })
    }

    /// The address that is `bytes` further on.
    pub fn moved(self, bytes: i64) -> Option<Address> {
        let offset = self.offset.checked_add(bytes).filter(|offset| (-MAX_OFFSET..MAX_OFFSET).contains(offset))?;
        Some(Address { offset, ..self })
    }

    /// Adds `index * scale`. It looks inside the index where that commutes with its extension to `index_bits`.
    pub fn plus(mut self, function: &Function, mut index: Value, mut scale: i32, index_bits: u32) -> Option<Address> {
        for _ in 0..limits::ADDRESS_STEPS {
            if let Some(constant) = function.as_int(index) {
                return self.moved(constant.to_i64()?.checked_mul(scale.into())?);
            }
            let Some(inst) = index.as_inst() else { break };
            let (Instruction { op, flags, ty, .. }, operands) = (&function[inst], function.operands(inst));
            let is_exact = flags.contains(Flags::NSW) || ty.int_bits() >= Some(index_bits);
            let right = operands.get(1).and_then(|&right| i32::try_from(function.as_int(right)?.to_i64()?).ok());
            match (op, right) {
                (Op::Cast(CastOp::SExt), _) => {}
                (Op::Cast(CastOp::ZExt), _) if flags.contains(Flags::NNEG) => {}
                (Op::Binary(BinaryOp::Add), Some(added)) if is_exact => {
                    self = self.moved(i64::from(added) * i64::from(scale))?
                }
                (Op::Binary(BinaryOp::Mul), Some(factor)) if is_exact => scale = scale.checked_mul(factor)?,
                (Op::Binary(BinaryOp::Shl), Some(count @ 0..16)) if is_exact => {
                    scale = scale.checked_mul(1 << count)?
                }
                _ => break,
            }
            index = operands[0];
        }
        *self.terms.iter_mut().find(|term| term.is_none())? = Some((index, scale));
        Some(self)
    }

    /// How far past `other` this is, if the two differ only in their offsets.
    #[inline]
    pub fn distance_from(&self, other: &Address) -> Option<i64> {
        (self.root == other.root && self.terms == other.terms).then(|| self.offset - other.offset)
    }

    /// The root and the indices.
    pub fn parts(&self) -> impl Iterator<Item = Value> + use<> {
        [self.root].into_iter().chain(self.terms.into_iter().flatten().map(|(index, _)| index))
    }

    /// The offset from the root, if there is no index.
    #[inline]
    pub fn constant_offset(&self) -> Option<i64> {
        self.terms[0].is_none().then_some(self.offset)
    }

    /// How many bytes can be read at the root without a fault, and how it is aligned.
    pub fn extent_of_root(&self, facts: Facts) -> Option<(u64, Align)> {
        let (module, function, types) = (facts.module, facts.function, &facts.module.types);
        let size = |ty: Type| types.agreed(|sizes| sizes.alloc_size(ty)).filter(|_| !types.holds_scalable(ty));
        let align = |stated: Option<Align>, ty: Type| {
            stated.or_else(|| types.agreed(|sizes| sizes.align(ty))).unwrap_or_default()
        };
        let by_attributes = |set: AttrSet| {
            let copied = || size(module.attr_type(set, AttrKind::ByVal).or(module.attr_type(set, AttrKind::SRet))?);
            let bytes = module.attr_int(set, AttrKind::Dereferenceable).or_else(copied)?;
            Some((bytes, module.attr_align(set, AttrKind::Align).unwrap_or_default()))
        };
        match self.root.kind() {
            ValueKind::Param(index) => by_attributes(facts.param_attrs(index)),
            ValueKind::Inst(inst) => {
                let Op::Alloca { element, align: stated } = function[inst].op else { return None };
                crate::opt::promote::single_element(function, inst)?;
                Some((size(element)?, align(stated, element)))
            }
            _ => {
                let &Constant::Global(id) = function.constant(self.root)? else { return None };
                let global = module.global(id);
                (global.variable().is_some() && global.linkage != Linkage::ExternWeak && global.thread_local.is_none())
                    .then_some((size(global.value_type)?, align(global.align, global.value_type)))
            }
        }
    }

    /// Whether `load`, which is from here, would be harmless on any path. A sanitizer would report it all the same.
    pub fn can_always_load(&self, facts: Facts, load: Inst) -> bool {
        use AttrKind::{SanitizeAddress, SanitizeHwAddress, SanitizeMemory, SanitizeThread};
        const CHECKED: Kinds = Kinds::of(&[SanitizeAddress, SanitizeHwAddress, SanitizeMemory, SanitizeThread]);
        let (types, Instruction { op, ty, .. }) = (&facts.module.types, &facts.function[load]);
        let (Op::Load(access), Some(offset @ 0..)) = (op, self.constant_offset()) else { return false };
        let wanted = access.align.unwrap_or_else(|| types.most(|sizes| sizes.align(*ty)));
        let fits = |(size, align): (u64, Align)| {
            (offset as u64).saturating_add(types.most(|sizes| sizes.store_size(*ty))) <= size
                && align.at_offset(offset as u64) >= wanted
        };
        facts.is_plain_access(load)
            && !types.holds_scalable(*ty)
            && !facts.module.attr_kinds(facts.signature().fn_attrs).intersects(CHECKED)
            && self.extent_of_root(facts).is_some_and(fits)
    }
}
