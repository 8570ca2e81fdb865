//! The inline assembly that portable code has only to steer a compiler: barriers, padding, and x86's conditional move.

use super::*;
use crate::codegen::asm::{Direction, parse_constraints};
use crate::run::value::{Cause, Origin};

/// Statements that change no value.
const IDLE: [&str; 12] =
    [".p2align", ".balign", ".align", "nop", "pause", "yield", "mfence", "lfence", "sfence", "sync", "dmb", "isb"];

/// What an x86 condition code tests, after a `cmp`.
fn condition(code: &str) -> Option<IntPredicate> {
    use IntPredicate::*;
    let known = [
        ("e", Eq),
        ("z", Eq),
        ("a", Ugt),
        ("ae", Uge),
        ("b", Ult),
        ("be", Ule),
        ("g", Sgt),
        ("ge", Sge),
        ("l", Slt),
        ("le", Sle),
    ];
    let find = |code: &str| known.iter().find(|entry| entry.0 == code).map(|entry| entry.1);
    find(code).or_else(|| find(code.strip_prefix('n')?).map(IntPredicate::inverse))
}

impl Decoder<'_> {
    pub(super) fn inline_asm(&mut self, inst: Inst, asm: &InlineAsm) -> Flow<()> {
        let [template, constraints] =
            [asm.template, asm.constraints].map(|text| String::from_utf8_lossy(self.module.symbols.get(text)));
        let operands = self.asm_operands(inst, &constraints)?;
        let mut compared = None;
        for statement in template.lines().flat_map(|line| line.split('#').next()).flat_map(|line| line.split(';')) {
            let (name, rest) = statement.trim().split_once(char::is_whitespace).unwrap_or((statement.trim(), ""));
            let operand = |text: &str| *operands.get(text.trim().strip_prefix('$')?.parse::<usize>().ok()?)?;
            let pair = rest.split_once(',').and_then(|(source, target)| Some([operand(target)?, operand(source)?]));
            let pair = pair.filter(|[one, other]| {
                !asm.intel_dialect && one.ty == other.ty && (one.ty.is_int() || one.ty.is_ptr())
            });
            match (pair, compared, name.strip_prefix("cmov").and_then(condition)) {
                _ if name.is_empty() || IDLE.contains(&name) => {}
                (Some(pair), ..) if name == "cmp" => {
                    let saved = [self.fresh(pair[0].ty)?, self.fresh(pair[1].ty)?];
                    saved.iter().zip(pair).for_each(|(to, from)| self.copy(to.reg, from));
                    compared = Some(saved);
                }
                (Some([target, source]), Some(compared), Some(test)) => {
                    let chosen = self.choose(test, compared, source, target)?;
                    self.copy(target.reg, chosen);
                }
                _ => {
                    return Fault::unavailable(format!(
                        "irc-run cannot run the inline assembly `{}`",
                        statement.trim()
                    ))
                    .into();
                }
            }
        }
        Ok(())
    }

    /// Slots for each numbered operand that is not in memory, with the inputs in place.
    fn asm_operands(&mut self, inst: Inst, constraints: &str) -> Flow<Vec<Option<Operand>>> {
        let (result, args) = (self.operand(inst.into())?, self.operands(self.function.call_args(inst))?);
        let (mut args, mut outputs, mut operands) = (args.into_iter(), 0, Vec::<Option<Operand>>::new());
        let mut addresses = HashMap::<usize, (Reg, Option<Type>)>::new();
        let malformed = |entry: &str| Fault::unavailable(format!("irc-run cannot follow the constraint `{entry}`"));
        for constraint in parse_constraints(constraints).map_err(malformed)? {
            let operand = match constraint.direction {
                Direction::Clobber | Direction::Label => continue,
                _ if constraint.indirect => {
                    let attrs = self.function.attrs_of_args(inst);
                    let element = attrs
                        .get(attrs.len() - args.len())
                        .and_then(|&set| self.module.attr_type(set, AttrKind::ElementType));
                    addresses.extend(args.next().map(|address| (operands.len(), (address.reg, element))));
                    None
                }
                // An output in memory starts as the input that is tied to it, at its own width.
                Direction::Input
                    if let Some(&(address, element)) = constraint.tie(0).and_then(|output| addresses.get(&output)) =>
                {
                    let mut from = args.next().ok_or_else(|| malformed(constraint.text))?;
                    if let Some(ty) = element.filter(|ty| ty.is_int() && (from.ty.is_int() || from.ty.is_ptr())) {
                        from = self.compute(
                            ty,
                            Op::Cast(if self.width(ty) < self.width(from.ty) { CastOp::Trunc } else { CastOp::ZExt }),
                            &[from],
                        )?;
                    }
                    self.emit(Step::Store { from, place: Place::at(address, 1) });
                    None
                }
                Direction::Output => {
                    let output =
                        if result.ty.kind() == TypeKind::Struct { self.field(result, outputs) } else { result };
                    outputs += 1;
                    for scalar in self.scalars(output).into_iter().filter(|_| self.globals.is_checked) {
                        let unset = Scalar::undefined(
                            self.width(scalar.ty),
                            Origin { cause: Cause::Undef, site: self.site }.into(),
                        );
                        let unset = self.fixed(scalar.ty, &unset.slots())?;
                        self.copy(scalar.reg, unset);
                    }
                    Some(output)
                }
                Direction::Input => {
                    let input = args.next().ok_or_else(|| malformed(constraint.text))?;
                    let place = match constraint.tie(0) {
                        Some(output) => {
                            operands.get(output).copied().flatten().ok_or_else(|| malformed(constraint.text))?
                        }
                        None => self.fresh(input.ty)?,
                    };
                    if (self.width(place.ty), lanes(place.ty)) != (self.width(input.ty), lanes(input.ty))
                        || self.len(place.ty) != self.len(input.ty)
                    {
                        return malformed(constraint.text).into();
                    }
                    self.copy(place.reg, input);
                    Some(place)
                }
            };
            operands.push(operand);
        }
        Ok(operands)
    }
}
