//! Constants that are well typed, and yet may not be used as values.

use super::*;

/// For each constant of a pool, why it is no value, if it is not. The list is empty if all are fine.
pub(super) struct Misfits(Vec<Option<&'static str>>);

impl Misfits {
    pub fn of(module: &Module, constants: &Constants) -> Misfits {
        let mut misfits = Misfits(Vec::new());
        for id in constants.ids() {
            if let Some(why) = misfits.judge(module, constants, id) {
                misfits.0.resize(id.as_u32() as usize, None);
                misfits.0.push(Some(why));
            }
        }
        misfits
    }

    #[inline]
    pub fn get(&self, constant: Const) -> Option<&'static str> {
        *self.0.get(constant.as_u32() as usize)?
    }

    /// The parts of `id` have already been judged.
    #[inline]
    fn judge(&self, module: &Module, constants: &Constants, id: Const) -> Option<&'static str> {
        let any_of = |parts: &[Const]| parts.iter().find_map(|&part| self.get(part));
        let unless = |holds: bool, why| (!holds).then_some(why);
        let ty = constants.type_of(id);
        match constants.get(id) {
            Constant::Global(global) => {
                let global = module.global(*global);
                unless(
                    global.signature().is_none() || !module.is_reserved(global),
                    "an intrinsic has no address: it can only be called",
                )
            }
            Constant::InlineAsm(_) => Some("inline assembly has no address: it can only be called"),
            Constant::DsoLocalEquivalent(global) => unless(
                module.global(*global).value_type.kind() == TypeKind::Function,
                "`dso_local_equivalent` needs a function",
            ),
            Constant::Zero | Constant::Undef | Constant::Poison if ty.kind() == TypeKind::Struct => {
                unless(module.types.struct_body(ty).is_some(), "an opaque struct has no values")
            }
            Constant::Aggregate(parts) | Constant::PtrAuth(parts) => any_of(parts),
            Constant::Splat(lane) => self.get(*lane),
            Constant::Expr(expression) => any_of(&expression.operands).or_else(|| match expression.op {
                Op::GetElementPtr { source } => unless(
                    expression.operands.len() == 1 || module.types.is_sized(source),
                    "`getelementptr` needs a type with a size",
                ),
                Op::Cast(CastOp::PtrToAddr) => {
                    let pointer = known_pointer(module, constants.type_of(expression.operands[0]).address_space()?)?;
                    unless(
                        ty.int_bits() == Some(pointer.index_bits),
                        "`ptrtoaddr` needs a result as wide as an address",
                    )
                }
                _ => None,
            }),
            _ => None,
        }
    }
}
