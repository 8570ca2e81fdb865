//! Assembles the allocated code: places the stores and the edges' copies.

use super::boundary::EdgeId;
use super::stores::BirthStore;
use super::walker::Walker;
use crate::codegen::mir::*;
use crate::ir::Run;

impl<O: MachineOp> Walker<'_, O> {
    /// Replaces the function's code.
    pub fn rewrite(mut self, connections: &[(EdgeId, Run)]) {
        let (birth_stores, edge_writes) = (self.choose_stores(), self.edge_writes());
        let mut code = std::mem::take(&mut self.mir.insts);
        code.clear();
        code.reserve(self.out.len() + birth_stores.len() + connections.len());
        let (mut stores, mut connections) = (&birth_stores[..], connections);
        for block in self.setting.flow.order() {
            let start = code.len();
            self.copy_out(self.out_runs[block], &mut stores, &mut code);
            let (own, later) =
                connections.split_at(connections.iter().take_while(|(edge, _)| edge.from == block).count());
            connections = later;
            let last = code[code.len() - 1];
            let is_straight = last.kind == Kind::Jump && self.mir.blocks[block].successors.len() == 1;
            if let (true, &[(_, run)]) = (is_straight, own) {
                code.pop();
                self.copy_out(run, &mut &[][..], &mut code);
                code.push(last);
            }
            self.mir.blocks[block].insts = Run::since(start, &code);
            for &(edge, run) in own.iter().filter(|_| !is_straight) {
                let start = code.len();
                self.copy_out(run, &mut &[][..], &mut code);
                code.push(Inst::new(Kind::Jump, Run::default(), last.origin));
                self.split(edge, Run::since(start, &code));
            }
        }
        self.mir.insts = code;
        self.assign_slots(&edge_writes);
    }

    fn copy_out(&mut self, run: Run, stores: &mut &[BirthStore], code: &mut Vec<Inst<O>>) {
        for index in run.range() {
            let inst = self.out[index];
            while let Some(&(_, vreg, reg)) = stores.first().filter(|store| store.0 as usize == index) {
                let operands =
                    Run::push(&mut self.mir.operands, [Operand { vreg, ..Operand::physical(Role::Use, reg) }]);
                code.push(Inst::new(Kind::Spill(self.slot_of(vreg)), operands, inst.origin));
                *stores = &stores[1..];
            }
            let is_redundant = matches!(inst.kind, Kind::Spill(_)) && {
                let vreg = self.mir.operands_of(&inst)[0].vreg;
                vreg != VReg::NONE && self.track(vreg).is_stored_early
            };
            if !is_redundant {
                code.push(inst);
            }
        }
    }

    /// Puts a block that holds `insts` on `edge`.
    fn split(&mut self, edge: EdgeId, insts: Run) {
        let new = self.mir.blocks.next_key();
        let successor = &mut self.mir.blocks[edge.from].successors[edge.index as usize];
        let onward = *successor;
        *successor = Successor { block: new, args: Run::default(), ..onward };
        self.mir.order.push(new);
        self.mir.blocks.push(MirBlock {
            insts,
            successors: [onward].into_iter().collect(),
            frequency: onward.frequency,
            ..MirBlock::default()
        });
    }
}

/// Removes what only serves to follow values: markers, copies of a register to itself, and block parameters.
pub fn strip<O: MachineOp>(mir: &mut Mir<O>) {
    for block in mir.blocks.values_mut() {
        let is_idle = |inst: &Inst<O>| match inst.kind {
            Kind::Marker => true,
            Kind::Move { .. } => matches!(&mir.operands[inst.operands.range()], [to, from] if to.reg == from.reg),
            _ => false,
        };
        // Most are at the start, so the rest closes up toward the end.
        let end = block.insts.range().end;
        let mut first = end;
        for index in block.insts.range().rev() {
            if !is_idle(&mir.insts[index]) {
                first -= 1;
                if first != index {
                    mir.insts[first] = mir.insts[index];
                }
            }
        }
        block.insts = Run::since(first, &mir.insts[..end]);
        block.params = Run::default();
        block.successors.iter_mut().for_each(|edge| edge.args = Run::default());
    }
}
