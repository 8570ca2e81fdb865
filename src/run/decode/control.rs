//! Terminators, and the moves that give phis their values.

use hashbrown::HashSet;

use super::*;
use crate::run::step::{Clause, Landing, Switch};

impl Decoder<'_> {
    pub(super) fn terminator(&mut self, inst: Inst) -> Flow<()> {
        let operands = self.function.operands(inst);
        let block = |index: usize| operands[index].as_block().expect("the operand is a block");
        let step = match self.function[inst].op {
            Op::Ret => self.ret(operands.first().copied())?,
            Op::Br => return self.jump(inst, block(0)),
            Op::CondBr => {
                Step::Branch { condition: self.operand(operands[0])?.reg, edges: [1, 2].map(|at| self.edge(block(at))) }
            }
            Op::Switch => return self.switch(operands),
            Op::IndirectBr => {
                let labelled = (1..operands.len())
                    .filter_map(|at| Some((self.function.blocks[block(at)].address_label?, block(at))));
                let targets = labelled
                    .map(|(label, to)| (self.globals.label(self.function.id, label).bits, self.edge(to)))
                    .collect();
                Step::IndirectJump { address: self.operand(operands[0])?.reg, targets }
            }
            Op::Resume if self.is_exception(self.function.type_of(operands[0])) => {
                Step::Resume { exception: self.operand(operands[0])?.reg }
            }
            Op::Resume => {
                return Fault::unavailable("irc-run can resume only an exception of type `{ ptr, i32 }`").into();
            }
            _ => return Fault::undefined("`unreachable` was reached").on_hardware(FaultKind::TRAP).into(),
        };
        self.emit(step);
        Ok(())
    }

    fn ret(&mut self, value: Option<Value>) -> Flow<Step> {
        let signature = self.module.signature(self.function.id);
        if self.globals.is_checked && self.module.has_attr(signature.fn_attrs, AttrKind::NoReturn) {
            return Fault::undefined("a `noreturn` function returns").into();
        }
        let Some(value) = value else { return Ok(Step::Return { from: 0, len: 0 }) };
        let value = self.operand(value)?;
        let value = self.as_promised(value, [signature.result_attrs, AttrSet::EMPTY])?;
        if self.module.has_attr(signature.result_attrs, AttrKind::NoUndef) {
            self.require(value, "a `noundef` result");
        } else if self.module.name_of(self.module.global(self.function.id)) == Some(b"main") {
            self.require(value, "the result of `@main`");
        }
        Ok(Step::Return { from: value.reg, len: self.len(value.ty) })
    }

    fn switch(&mut self, operands: &[Value]) -> Flow<()> {
        let block = |value: Value| value.as_block().expect("the operand is a block");
        let (value, default) = (self.operand(operands[0])?, self.edge(block(operands[1])));
        let pairs = operands[2..].as_chunks::<2>().0;
        if self.width(value.ty) > 64 {
            self.require(value, "a `switch`");
            for &[case, to] in pairs {
                let args = [value, self.operand(case)?];
                let condition = self.compute(Type::I1, Op::ICmp(IntPredicate::Eq), &args)?.reg;
                let edges = [self.edge(block(to)), Decoder::free_edge(self.labels.len() as u32)];
                self.emit(Step::Branch { condition, edges });
                self.labels.push(self.pc());
            }
            self.emit(Step::Jump(default));
            return Ok(());
        }
        let number = |case| self.function.as_int(case).expect("a case is a constant").word(0);
        let numbered: Vec<(u64, Block)> = pairs.iter().map(|&[case, to]| (number(case), block(to))).collect();
        let mut cases: Box<[(u64, Edge)]> = numbered.into_iter().map(|(case, to)| (case, self.edge(to))).collect();
        cases.sort_unstable_by_key(|case| case.0);
        self.emit(Step::Switch(Box::new(Switch { value: value.reg, cases, default })));
        Ok(())
    }

    fn is_exception(&self, ty: Type) -> bool {
        self.types
            .struct_body(ty)
            .is_some_and(|body| matches!(*body.fields, [exception, Type::I32] if exception.is_ptr()))
    }

    pub(super) fn landing(&mut self, to: Block) -> Flow<Landing> {
        let pad = self.function.leader(to);
        let (data, mut clauses) = (&self.function[pad], Vec::new());
        if data.op != Op::LandingPad || !self.is_exception(data.ty) {
            return Ok(Landing { edge: self.edge(to), pad: None, is_cleanup: true, clauses });
        }
        for clause in self.function.operands(pad).iter().filter_map(|clause| clause.as_const()) {
            let slots = self.globals.constant(&self.function.constants, clause, self.site)?;
            let mut addresses = slots.iter().map(|slot| slot.bits);
            let is_filter = self.function.constants.type_of(clause).is_aggregate();
            clauses.push(if is_filter {
                Clause::Filter(addresses.collect())
            } else {
                Clause::Catch(addresses.next().unwrap_or(0))
            });
        }
        let pad = Some(self.operand(pad.into())?.reg);
        Ok(Landing { edge: self.edge(to), pad, is_cleanup: data.flags.contains(Flags::CLEANUP), clauses })
    }

    fn direct_edge(&self, to: Block) -> Edge {
        Edge { pc: to.as_u32(), cost: self.costs[to] }
    }

    /// The way from the current block to `to`, which goes through a stub if a phi there needs a move.
    fn edge(&mut self, to: Block) -> Edge {
        let is_in_place = |phi: Inst| {
            let [own, next] = [phi.into(), self.phis.value(phi, self.block)].map(|value| self.regs.get(&value));
            own.is_some() && own == next
        };
        if !self.stub_of.contains_key(&to) && self.function.phis(to).all(is_in_place) {
            return self.direct_edge(to);
        }
        let label = *self.stub_of.entry(to).or_insert_with(|| {
            self.labels.push(0);
            self.stubs.push((to, self.labels.len() as u32 - 1));
            self.labels.len() as u32 - 1
        });
        Decoder::free_edge(label)
    }

    pub(super) fn place_stubs(&mut self, from: Block) {
        let end = self.function.terminator(from);
        for (to, label) in std::mem::take(&mut self.stubs) {
            self.stub_of.remove(&to);
            self.labels[label as usize] = self.pc();
            self.guarded(end, |decoder| decoder.jump(end, to));
        }
    }

    /// Goes from the block that ends in `end` to `to`. Phis change all at once, so one that another reads is saved.
    pub(super) fn jump(&mut self, end: Inst, to: Block) -> Flow<()> {
        let (from, own_site) = (self.function.block_of(end).expect("the instruction is in a block"), self.site);
        let mut moves = Vec::new();
        for phi in self.function.phis(to) {
            let incoming = self.phis.value(phi, from);
            self.site = self.first_site.plus(phi);
            moves.push((self.operand(phi.into())?.reg, self.operand(incoming)?));
        }
        self.site = own_site;
        moves.retain(|(target, source)| *target != source.reg);
        let targets: HashSet<Reg> = moves.iter().map(|own| own.0).collect();
        for (_, source) in moves.iter_mut().filter(|(_, source)| targets.contains(&source.reg)) {
            let saved = self.fresh(source.ty)?;
            self.copy(saved.reg, *source);
            *source = saved;
        }
        moves.into_iter().for_each(|(target, source)| self.copy(target, source));
        self.emit(Step::Jump(self.direct_edge(to)));
        Ok(())
    }
}
