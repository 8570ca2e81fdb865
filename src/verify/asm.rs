//! The constraints of inline assembly, against the type of its call.

use super::*;

/// What one constraint stands for, in the order in which they must come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Output,
    Argument { indirect: bool },
    Label,
    Clobber,
}

fn role(constraint: &[u8]) -> Option<Role> {
    Some(match constraint {
        [] | [b'=' | b'*' | b'~' | b'!'] | [b'=', b'*' | b'&'] => return None,
        [b'~', b'{', ..] => Role::Clobber,
        [b'~', ..] => return None,
        [b'!', ..] => Role::Label,
        [b'=', b'*', ..] | [b'*', ..] => Role::Argument { indirect: true },
        [b'=', ..] => Role::Output,
        _ => Role::Argument { indirect: false },
    })
}

/// Outputs come before plain inputs and labels, and clobbers come last.
fn is_ordered(roles: &[Role]) -> bool {
    let after = |starts: fn(&Role) -> bool| &roles[roles.iter().position(starts).unwrap_or(roles.len())..];
    !after(|role| !matches!(role, Role::Output | Role::Argument { indirect: true })).contains(&Role::Output)
        && after(|role| *role == Role::Clobber).iter().all(|role| *role == Role::Clobber)
}

impl Checker<'_> {
    pub(super) fn inline_asm(&mut self, inst: Inst, site: &CallSite, ty: &FunctionType, asm: &InlineAsm) {
        let (module, function) = (self.module, self.function);
        let text = module.symbols.get(asm.constraints);
        let roles: Option<Vec<Role>> =
            text.split(|&byte| byte == b',').filter(|_| !text.is_empty()).map(role).collect();
        let Some(roles) = roles.filter(|roles| is_ordered(roles)) else {
            self.require_of(
                false,
                inst,
                0,
                "the constraints must list outputs, then inputs, then clobbers such as `~{memory}`, with none empty",
            );
            return;
        };
        let count = |role| roles.iter().filter(|&&other| other == role).count();
        let result_fits = match (count(Role::Output), module.types.struct_body(ty.result)) {
            (0, _) => ty.result == Type::VOID,
            (1, fields) => ty.result != Type::VOID && fields.is_none(),
            (outputs, fields) => fields.is_some_and(|body| body.fields.len() == outputs),
        };
        self.require(
            result_fits,
            inst,
            "inline assembly returns `void` for no `=` constraint, a value for one, and a struct for several",
        );
        let indirect: Vec<bool> = roles
            .iter()
            .filter_map(|role| if let Role::Argument { indirect } = role { Some(*indirect) } else { None })
            .collect();
        if ty.variadic || indirect.len() != ty.params.len() {
            self.require(
                false,
                inst,
                &format!("the constraints describe {} arguments, but the call has {}", indirect.len(), ty.params.len()),
            );
            return;
        }
        for (index, (indirect, &attrs)) in
            indirect.into_iter().zip(&function.arg_attrs[site.arg_attrs.range()]).enumerate()
        {
            let message = "an argument has `elementtype(...)` exactly when its constraint is indirect, as `*m` is";
            self.require_of(indirect == module.has_attr(attrs, AttrKind::ElementType), inst, 1 + index, message);
        }
        let is_branch = matches!(function[inst].op, Op::CallBr(_));
        let targets = if is_branch {
            function.operands(inst).iter().filter(|value| value.as_block().is_some()).count() - 1
        } else {
            0
        };
        // Before LLVM 15, each target was passed as a `blockaddress` instead.
        let is_address = |&&arg: &&Value| matches!(function.constant(arg), Some(Constant::BlockAddress { .. }));
        let is_old = count(Role::Label) == 0 && function.call_args(inst).iter().filter(is_address).count() >= targets;
        self.require(
            count(Role::Label) == targets || is_old,
            inst,
            "inline assembly needs one `!i` constraint for each indirect target of a `callbr`",
        );
    }
}
