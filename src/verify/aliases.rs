//! Aliases and ifuncs, and what they lead to.

use hashbrown::HashMap;

use super::*;
use crate::text::global_text;

/// Whether the linker sees no definition of `global` in this module.
pub(super) fn is_defined_elsewhere(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

/// The globals that `constant` is made from.
fn bases(constants: &Constants, constant: Const, found: &mut Vec<GlobalId>) {
    match constants.get(constant) {
        Constant::Global(id) => found.push(*id),
        Constant::Expr(expression) => expression.operands.iter().for_each(|&operand| bases(constants, operand, found)),
        _ => {}
    }
}

impl Report<'_> {
    pub(super) fn alias(&mut self, alias: &Global, target: Const) {
        let module = self.module;
        let is_address = matches!(module.constants.get(target), Constant::Global(_) | Constant::Expr(_));
        self.require(is_address, alias.span, "an alias needs a global, or an expression over one");
        let mut targets = Vec::new();
        bases(&module.constants, target, &mut targets);
        for id in targets {
            let global = module.global(id);
            let why = match global.kind {
                _ if alias.linkage == Linkage::AvailableExternally && global.linkage != alias.linkage => {
                    "is not `available_externally` too"
                }
                _ if alias.linkage != Linkage::AvailableExternally && is_defined_elsewhere(global) => {
                    "is not defined in this module"
                }
                GlobalKind::Alias(_) if matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce) => {
                    "is an alias that the linker may replace"
                }
                _ => continue,
            };
            let message = format!("an alias cannot point to `{}`, which {why}", global_text(module, id));
            self.add(Diagnostic::error(alias.span, message).related(global.span, "its target"));
        }
    }

    /// Refuses aliases that lead back to themselves, or only through too many others, so that later stages can follow them.
    pub(super) fn alias_chains(&mut self) -> bool {
        let mut depths = HashMap::new();
        let aliases =
            self.module.order.iter().filter(|&&id| matches!(self.module.global(id).kind, GlobalKind::Alias(_)));
        let Some((id, why)) =
            aliases.clone().find_map(|&id| Some((id, self.chain_length(id, limits::NESTING, &mut depths).err()?)))
        else {
            return true;
        };
        self.error(self.module.global(id).span, why);
        false
    }

    fn chain_length(&self, id: GlobalId, room: u32, known: &mut HashMap<GlobalId, Option<u32>>) -> Result<u32, String> {
        let GlobalKind::Alias(target) = self.module.global(id).kind else { return Ok(0) };
        match known.get(&id) {
            Some(None) => return Err("this alias leads round in a circle".into()),
            Some(&Some(length)) if length <= room => return Ok(length),
            None if room > 0 => known.insert(id, None),
            _ => return Err(format!("this alias leads through more than the limit of {} others", limits::NESTING)),
        };
        let mut targets = Vec::new();
        bases(&self.module.constants, target, &mut targets);
        let mut longest = 0;
        for next in targets {
            longest = longest.max(self.chain_length(next, room - 1, known)?);
        }
        known.insert(id, Some(longest + 1));
        Ok(longest + 1)
    }

    /// The global that `constant` is, looking through casts.
    pub(super) fn global_behind(&self, constant: Const) -> Option<&'_ Global> {
        match self.module.constants.get(constant) {
            Constant::Global(id) => Some(self.module.global(*id)),
            Constant::Expr(expression) => {
                let keeps_address = match expression.op {
                    Op::GetElementPtr { .. } => {
                        expression.operands[1..].iter().all(|&index| self.module.constants.is_zero(index))
                    }
                    op => matches!(op, Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast)),
                };
                self.global_behind(expression.operands[0]).filter(|_| keeps_address)
            }
            _ => None,
        }
    }

    /// No alias leads round in a circle.
    pub(super) fn ifunc(&mut self, ifunc: &Global, resolver: Const) {
        let through_alias =
            |global: &&Global| if let GlobalKind::Alias(next) = global.kind { self.global_behind(next) } else { None };
        let last = std::iter::successors(self.global_behind(resolver), through_alias).last();
        let function = last.filter(|global| global.signature().is_some());
        let why = match function.map(|global| (global, self.module.types.as_function(global.value_type))) {
            None => "is a function",
            Some((global, _)) if is_defined_elsewhere(global) => "is defined in this module",
            Some((_, Some(ty))) if !ty.result.is_ptr() => "returns a pointer",
            _ => return,
        };
        self.error(ifunc.span, format!("an ifunc needs a resolver that {why}"));
    }
}
