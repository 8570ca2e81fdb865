//! What a pass does to code that is there already.

use hashbrown::HashSet;

use super::{Attempt, Body, require};
use crate::api::handles::Broken;
use crate::api::*;
use crate::edit::Use;
use crate::ir::{self, Inst, Op, Position};
use crate::text::type_text;

impl Broken for Vec<Label> {
    fn broken() -> Vec<Label> {
        Vec::new()
    }
}

impl Body<'_> {
    fn require_same_type(&self, old: ir::Value, new: ir::Value) -> Attempt<()> {
        let [old, new] = [old, new].map(|value| self.function.type_of(value));
        let text = |ty| type_text(&self.builder.module, ty);
        if old == new {
            Ok(())
        } else {
            Err(format!("`{}` cannot take the place of `{}`", text(new), text(old)).into())
        }
    }

    fn replace_other_uses(&mut self, old: Value, new: Value) -> Attempt<()> {
        let (old, new) = (self.operand(old)?, self.operand(new)?);
        require(old.as_const().is_none(), "only the uses of an instruction or a parameter are replaced")?;
        self.require_same_type(old, new)?;
        let mut users = Vec::new();
        self.edit(|editor| {
            let own: Vec<Use> = editor.uses(old).filter(|used| new == used.user.into()).collect();
            editor.users(old).for_each(|user| users.push(editor[user].span));
            editor.replace_uses(old, new);
            own.into_iter().for_each(|used| editor.set_operand(used, old));
        });
        users.into_iter().for_each(|span| self.builder.note_change(span));
        Ok(())
    }

    /// Makes each use of `old` a use of `new`, but for those that `new` itself has.
    #[track_caller]
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.attempt("Body::replace_uses", |body| body.replace_other_uses(old, new))
    }

    /// Moves the place for new instructions past `inst`, which is about to leave.
    fn step_past(&mut self, inst: Inst) {
        if self.position == Position::Before(inst) {
            let (block, next) = self.function.resolve(Position::After(inst));
            self.position = next.map_or(Position::End(block), Position::Before);
        }
    }

    fn erase_unused(&mut self, inst: Inst) -> Attempt<()> {
        let is_used = self.edit(|editor| editor.users(inst.into()).any(|user| user != inst));
        require(!is_used, "the instruction's result is still used")?;
        self.step_past(inst);
        self.edit(|editor| editor.erase_dead(inst));
        Ok(())
    }

    /// Puts `new` in the place of the result of `instruction`, and erases that.
    #[track_caller]
    pub fn replace(&mut self, instruction: Value, new: Value) {
        self.attempt("Body::replace", |body| {
            let inst = body.inst(instruction)?;
            require(instruction != new, "an instruction cannot replace itself")?;
            body.replace_other_uses(instruction, new).and_then(|()| body.erase_unused(inst))
        })
    }

    /// Erases an instruction whose result nothing uses. If it is a terminator, its block needs another.
    #[track_caller]
    pub fn erase(&mut self, instruction: Value) {
        self.attempt("Body::erase", |body| body.erase_unused(body.inst(instruction)?))
    }

    /// Changes one of [`Instruction::operands`] to another value of its type.
    #[track_caller]
    pub fn set_operand(&mut self, instruction: Value, index: usize, value: Value) {
        self.attempt("Body::set_operand", |body| {
            let (user, value) = (body.changing(instruction)?, body.operand(value)?);
            let (ir::Instruction { op, ty, .. }, mut operands) =
                (body.function[user].clone(), body.function.operands(user).to_vec());
            let old = std::mem::replace(operands.get_mut(index).ok_or("there is no operand with that index")?, value);
            body.require_same_type(old, value)?;
            require(op != Op::LandingPad || value.as_const().is_some(), "a clause of a `landingpad` is a constant")?;
            require(body.check(op, ty, &operands)? == ty, "that would change the type of the result")?;
            body.edit(|editor| editor.set_operand(Use { user, index }, value));
            (index == 0).then(|| body.follow_new_callee(user));
            Ok(())
        })
    }

    /// Moves `instruction` to just before `next`, as hoisting does. Neither is a phi, and it is no terminator.
    #[track_caller]
    pub fn move_before(&mut self, instruction: Value, next: Value) {
        self.attempt("Body::move_before", |body| {
            let (inst, next) = (body.changing(instruction)?, body.inst(next)?);
            let [op, next_op] = [inst, next].map(|inst| body.function[inst].op);
            require(
                !op.is_terminator() && op != Op::Phi && next_op != Op::Phi,
                "a phi or a terminator has its own place",
            )?;
            if inst != next {
                body.step_past(inst);
                body.edit(|editor| editor.move_to(inst, Position::Before(next)));
            }
            Ok(())
        })
    }

    /// The edits of control flow follow every edge.
    fn require_whole(&self) -> Attempt<()> {
        let function = &self.function;
        let is_whole = |&block: &ir::Block| {
            function.last(block).is_some_and(|last| function[last].op.is_terminator())
                && function.successors(block).all(|next| !self.unplaced.contains(next))
        };
        require(function.order.iter().all(is_whole), "every block must have been entered and have its terminator")?;
        let graph = crate::analysis::Graph::of(function);
        let has_entries = |block: ir::Block, phi: ir::Inst| {
            let mut sources: Vec<u32> = function.incoming(phi).map(|(_, from)| from.as_u32()).collect();
            sources.sort_unstable();
            sources == graph.predecessors(block.as_u32())
        };
        require(
            function.order.iter().all(|&block| function.phis(block).all(|phi| has_entries(block, phi))),
            "every phi must have a value for each edge into its block, and no other",
        )
    }

    fn placed(&self, label: Label) -> Attempt<ir::Block> {
        let block = self.block(label)?;
        require(!self.unplaced.contains(block), "the block has never been entered").map(|()| block)
    }

    /// Moves `first` and all after it to a new block, which the old one jumps to. Phis follow.
    #[track_caller]
    pub fn split_block(&mut self, first: Value) -> Label {
        self.attempt("Body::split_block", |body| {
            let first = body.inst(first)?;
            require(
                body.function[first].op != Op::Phi && !body.function[first].op.is_pad(),
                "a phi or a pad starts its block",
            )?;
            let old = body.function.resolve(Position::Before(first)).0;
            let new = body.edit(|editor| editor.split_block(first));
            if body.position == Position::End(old) {
                body.position = Position::End(new);
            }
            Ok(Label(body.owner, new))
        })
    }

    /// Puts a new block, which only jumps, on the edges from `from` to `to`. Phis follow.
    ///
    /// There is none if there is no such edge, or if an exception or an `indirectbr` takes it.
    #[track_caller]
    pub fn split_edge(&mut self, from: Label, to: Label) -> Option<Label> {
        self.attempt("Body::split_edge", |body| {
            let (from, to) = (body.placed(from)?, body.placed(to)?);
            let has_end = body.function.successors(from).next().is_some();
            Ok(has_end
                .then(|| body.edit(|editor| editor.split_edge(from, to)))
                .flatten()
                .map(|new| Label(body.owner, new)))
        })
    }

    /// Turns a conditional branch or a switch into a jump to one of its targets. Phis follow.
    #[track_caller]
    pub fn fold_branch(&mut self, branch: Value, target: Label) {
        self.attempt("Body::fold_branch", |body| {
            body.require_whole()?;
            let (branch, target) = (body.changing(branch)?, body.placed(target)?);
            let block = body.function.resolve(Position::Before(branch)).0;
            let is_branch = matches!(body.function[branch].op, Op::CondBr | Op::Switch)
                && body.function.last(block) == Some(branch);
            require(is_branch, "the instruction is no conditional branch or switch")?;
            require(
                body.function.successors(block).any(|next| next == target),
                "the branch does not lead to that block",
            )?;
            body.edit(|editor| editor.make_jumps(&[(block, target)]));
            Ok(())
        })
    }

    /// Erases the blocks that no path from the entry reaches. Phis follow, and new instructions go to the entry's end
    /// if their place is gone.
    #[track_caller]
    pub fn remove_unreachable(&mut self) {
        self.attempt("Body::remove_unreachable", |body| {
            body.require_whole()?;
            let (before, graph) = (body.function.order.clone(), body.edit(|editor| editor.graph()));
            let is_dead = |function: &ir::Function, inst| {
                function.block_of(inst).is_some_and(|home| !graph.is_reachable(home.as_u32()))
            };
            let function = &body.function;
            for user in function.all_insts().filter(|&user| !is_dead(function, user)) {
                let operands = function.operands(user);
                let is_on_dead_edge = |index: usize| {
                    let from = operands
                        .get(index + 1)
                        .and_then(|from| from.as_block())
                        .filter(|_| function[user].op == Op::Phi);
                    from.is_some_and(|from| !graph.is_reachable(from.as_u32()))
                };
                let mut used = operands
                    .iter()
                    .enumerate()
                    .filter(|&(index, _)| !is_on_dead_edge(index))
                    .filter_map(|(_, value)| value.as_inst());
                require(
                    !used.any(|inst| is_dead(function, inst)),
                    "a block that is reached uses a value of one that is not",
                )?;
            }
            if !graph.is_reachable(function.resolve(body.position).0.as_u32()) {
                body.position = Position::End(function.entry());
            }
            body.edit(|editor| editor.remove_unreachable());
            body.unplaced.extend(before.into_iter().filter(|&block| body.function.first(block).is_none()));
            Ok(())
        })
    }

    /// Whether [`Body::clone_blocks`] can copy `block`. It cannot copy the entry, a block whose address is taken, or
    /// one with a token or with a call that is `noduplicate` or `convergent`.
    pub fn can_clone(&mut self, block: Label) -> bool {
        self.placed(block).is_ok_and(|block| self.edit(|editor| editor.can_clone(block)))
    }

    /// Copies `blocks`, and makes each edge of `entries`, which leads from another block into one of them, lead to the
    /// copy. Phis follow, and later code gets each value from whichever copy ran. Returns the copies in order.
    #[track_caller]
    pub fn clone_blocks(&mut self, blocks: &[Label], entries: &[(Label, Label)]) -> Vec<Label> {
        self.attempt("Body::clone_blocks", |body| {
            body.require_whole()?;
            let blocks: Vec<ir::Block> = blocks.iter().map(|&label| body.placed(label)).collect::<Attempt<_>>()?;
            let entries: Vec<_> =
                entries.iter().map(|&(from, to)| Ok((body.placed(from)?, body.placed(to)?))).collect::<Attempt<_>>()?;
            let (inside, owner): (HashSet<ir::Block>, _) = (blocks.iter().copied().collect(), body.owner);
            require(inside.len() == blocks.len(), "a block is listed twice")?;
            body.edit(|editor| {
                require(
                    blocks.iter().all(|&block| editor.can_clone(block)),
                    "a block cannot be copied; see `can_clone`",
                )?;
                for &(from, to) in &entries {
                    let enters = !inside.contains(&from)
                        && inside.contains(&to)
                        && editor.successors(from).any(|next| next == to);
                    require(
                        enters && editor.can_redirect(from, to),
                        "an entry is a plain edge from another block into one of these",
                    )?;
                }
                Ok(editor.clone_blocks(&blocks, &entries).into_iter().map(|copy| Label(owner, copy)).collect())
            })
        })
    }

    /// Takes `definitions`, which are instructions of one type, as assignments to one variable. Each use of any of them
    /// gets the one that reaches it, through new phis where need be, or poison where none does.
    #[track_caller]
    pub fn repair_ssa(&mut self, definitions: &[Value]) {
        self.attempt("Body::repair_ssa", |body| {
            body.require_whole()?;
            let values = body.operands(definitions)?;
            values.iter().try_for_each(|&value| body.require_same_type(values[0], value))?;
            let insts: Vec<Inst> = definitions.iter().map(|&value| body.inst(value)).collect::<Attempt<_>>()?;
            body.edit(|editor| editor.repair_ssa(&insts));
            Ok(())
        })
    }
}
