//! Finds the stack slots that can live in the frame, as most of a front end's variables can.
//!
//! Such a slot holds one scalar and is only loaded and stored whole, so no access to it can be wrong. A load of it
//! needs no step if the variable keeps its value until the load's last use.

use cranelift_entity::{EntitySet, SecondaryMap};
use hashbrown::HashMap;

use super::Incoming;
use crate::analysis::Facts;
use crate::ir::*;

#[derive(Default)]
pub struct Variables {
    pub in_frame: EntitySet<Inst>,
    /// Those of them that the entry block stores before it loads them.
    pub set_first: EntitySet<Inst>,
    /// The slots that have a `llvm.lifetime.start`.
    pub with_lifetime: EntitySet<Inst>,
    /// The loads whose uses can read the variable itself.
    pub transparent: EntitySet<Inst>,
    /// Each phi with the instruction that can write its next value straight into its slot.
    pub successors: Vec<(Inst, Inst)>,
    pub use_counts: SecondaryMap<Inst, u32>,
}

impl Variables {
    pub fn of(module: &Module, function: &Function, phis: &Incoming, promotes: bool) -> Variables {
        let mut variables = Variables::default();
        let mut in_memory = EntitySet::<Inst>::new();
        for inst in function.all_insts() {
            let starts_lifetime = function.intrinsic(module, inst) == Some(Intrinsic::LifetimeStart);
            for (position, operand) in function.operands(inst).iter().enumerate() {
                let Some(used) = operand.as_inst() else { continue };
                variables.use_counts[used] += 1;
                if starts_lifetime {
                    variables.with_lifetime.insert(used);
                }
                if !is_whole_access(module, function, inst, position, used) {
                    in_memory.insert(used);
                }
            }
        }
        for inst in function.insts_of(function.entry()).filter(|&inst| promotes && !in_memory.contains(inst)) {
            if let (Op::Alloca { element, .. }, []) = (function[inst].op, function.operands(inst))
                && !element.is_vector()
                && (1..=64).contains(&module.types.layout().scalar_bits(element))
            {
                variables.in_frame.insert(inst);
            }
        }
        let mut accessed = EntitySet::<Inst>::new();
        for inst in function.insts_of(function.entry()) {
            let variable = variables.accessed(function, inst).filter(|&variable| accessed.insert(variable));
            variables.set_first.extend(variable.filter(|_| matches!(function[inst].op, Op::Store(_))));
        }
        variables.find_transparent(function);
        if promotes && !(Facts { module, function }).calls_setjmp() {
            function.order.iter().for_each(|&block| variables.find_successors(function, phis, block));
        }
        variables
    }

    /// The variable that `access` loads or stores.
    pub fn accessed(&self, function: &Function, access: Inst) -> Option<Inst> {
        function.operands(access).last()?.as_inst().filter(|&slot| self.in_frame.contains(slot))
    }

    /// A phi is dead once `block` has had all its uses, if the only way back there leads through the phi. A later
    /// instruction of the block may then have its slot.
    fn find_successors(&mut self, function: &Function, phis: &Incoming, block: Block) {
        let own_loop = || function.successors(block).find(|&next| next == block);
        let Some(header) = function.jump_target(block).or_else(own_loop) else { return };
        let phi_of: HashMap<Value, Inst> = function.phis(header).map(|phi| (phis.value(phi, block), phi)).collect();
        let mut uses = HashMap::<Inst, u32>::new();
        for inst in function.insts_of(block).filter(|&inst| !phi_of.is_empty() && function[inst].op != Op::Phi) {
            function
                .operands(inst)
                .iter()
                .filter_map(|used| used.as_inst())
                .for_each(|used| *uses.entry(used).or_default() += 1);
            let ty = function[inst].ty;
            let is_one_step =
                matches!(function[inst].op, Op::Binary(_) | Op::Select) && !ty.is_vector() && !ty.is_aggregate();
            let phi = phi_of
                .get(&Value::from(inst))
                .filter(|&&phi| is_one_step && uses.get(&phi) == Some(&self.use_counts[phi]));
            self.successors.extend(phi.map(|&phi| (phi, inst)));
        }
    }

    /// A call ends the search, since `setjmp` may return from it again after any store.
    fn find_transparent(&mut self, function: &Function) {
        // The number of the store that each variable last had, and the same as each load saw it.
        let (mut versions, mut seen) = (SecondaryMap::<Inst, u32>::new(), SecondaryMap::<Inst, (u32, u32)>::new());
        let (mut stretch, mut good_uses, mut loads) = (0, SecondaryMap::<Inst, u32>::new(), Vec::new());
        for inst in function.all_insts() {
            let op = function[inst].op;
            for load in function.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                let variable = self.accessed(function, load).filter(|_| matches!(function[load].op, Op::Load(_)));
                if variable.is_some_and(|variable| seen[load] == (stretch + 1, versions[variable])) {
                    good_uses[load] += 1;
                }
            }
            match (op, self.accessed(function, inst)) {
                (Op::Load(_), Some(variable)) => {
                    seen[inst] = (stretch + 1, versions[variable]);
                    loads.push(inst);
                }
                (Op::Store(_), Some(variable)) => versions[variable] += 1,
                _ if op.is_terminator() || op.call().is_some() => stretch += 1,
                _ => {}
            }
        }
        for load in loads.into_iter().filter(|&load| good_uses[load] == self.use_counts[load]) {
            self.transparent.insert(load);
        }
    }
}

/// Whether operand `position` of `user` is the stack slot `slot`, which it loads or stores whole.
fn is_whole_access(module: &Module, function: &Function, user: Inst, position: usize, slot: Inst) -> bool {
    let Op::Alloca { element, align } = function[slot].op else { return false };
    let (ty, access) = match (function[user].op, position) {
        (Op::Load(access), 0) => (function[user].ty, access),
        (Op::Store(access), 1) => (function.type_of(function.operands(user)[0]), access),
        _ => return false,
    };
    ty == element && access.align.unwrap_or(module.types.align(ty)) <= align.unwrap_or(module.types.preferred_align(ty))
}
