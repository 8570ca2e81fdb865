//! Removes the phis that merge one value, and the instructions whose results nothing needs.
//!
//! Every trap is an explicit branch, so an unused load or division can go.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Function, Inst, Module, Op, Type, Value};

type Aliases = SecondaryMap<Inst, Option<Value>>;

pub fn tidy(module: &Module, function: &mut Function) {
    let insts: Vec<Inst> = function.all_insts().collect();
    let mut aliases = redundant_phis(function, &insts);
    let mut pending: Vec<Inst> = insts.iter().copied().filter(|&inst| has_effect(module, function, inst)).collect();
    let mut needed: EntitySet<Inst> = EntitySet::with_capacity(function.insts.len());
    needed.extend(pending.iter().copied());
    while let Some(inst) = pending.pop() {
        for operand in function.operands_mut(inst) {
            *operand = resolve(&mut aliases, *operand);
            pending.extend(operand.as_inst().filter(|&source| needed.insert(source)));
        }
    }
    for inst in insts.into_iter().filter(|&inst| !needed.contains(inst)) {
        function.remove(inst);
    }
}

fn has_effect(module: &Module, function: &Function, inst: Inst) -> bool {
    function[inst].ty == Type::VOID || function[inst].op.call().is_some() && function.intrinsic(module, inst).is_none()
}

/// The one value, other than itself, of each phi that has only one.
fn redundant_phis(function: &Function, insts: &[Inst]) -> Aliases {
    let mut aliases = Aliases::new();
    let mut phis: Vec<Inst> = insts.iter().copied().filter(|&inst| function[inst].op == Op::Phi).collect();
    loop {
        let count = phis.len();
        phis.retain(|&phi| {
            aliases[phi] = only_value(function, &mut aliases, phi);
            aliases[phi].is_none()
        });
        if phis.len() == count {
            return aliases;
        }
        // A loop's phi waits on later ones and a join's on earlier ones, so sweep both ways.
        phis.reverse();
    }
}

fn only_value(function: &Function, aliases: &mut Aliases, phi: Inst) -> Option<Value> {
    let values = function.incoming(phi).map(|(value, _)| resolve(aliases, value));
    let mut others = values.filter(|&value| value != phi.into());
    others.next().filter(|&first| others.all(|value| value == first))
}

fn resolve(aliases: &mut Aliases, mut value: Value) -> Value {
    while let Some((inst, alias)) = value.as_inst().and_then(|inst| Some((inst, aliases[inst]?))) {
        // Shortening the chain on the way keeps the total time near linear.
        aliases[inst] = alias.as_inst().and_then(|next| aliases[next]).or(Some(alias));
        value = alias;
    }
    value
}
