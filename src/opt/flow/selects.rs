//! Runs a few cheap instructions whichever way a branch goes, so that the branch can go.

use smallvec::SmallVec;

use super::{Flow, Parts};
use crate::edit::{Editor, Use};
use crate::ir::*;
use crate::opt::conditions::as_compare;
use crate::opt::{Goal, limits};

/// Whether `inst` is cheap, and harmless where it was not meant to run. Poison from it stays in an unchosen arm.
pub fn is_cheap(editor: &Editor, inst: Inst) -> bool {
    use {BinaryOp::*, CastOp::*};
    let cheap = match editor[inst].op {
        Op::Binary(Add | Sub | And | Or | Xor | Shl | LShr | AShr)
        | Op::ICmp(_)
        | Op::Select
        | Op::GetElementPtr { .. } => true,
        Op::Cast(Trunc | ZExt | SExt | BitCast | PtrToInt | IntToPtr) | Op::FNeg => true,
        Op::Call(_) => {
            editor.intrinsic(editor.module, inst).and_then(crate::opt::fold::min_max_predicate).is_some()
                && editor.facts().is_speculatable(inst)
        }
        _ => false,
    };
    cheap && !editor[inst].ty.is_vector()
}

/// How many instructions `arm` has before its terminator, if `head` is its only way in and they are few and cheap.
pub fn cheap_arm(editor: &Editor, head: Block, arm: Block, most: usize) -> Option<usize> {
    (editor.only_way_in(arm)? == head).then_some(())?;
    let mut body = editor.insts_of(arm).take_while(|&inst| !editor[inst].op.is_terminator());
    body.try_fold(0, |count, inst| (count < most && is_cheap(editor, inst)).then_some(count + 1))
}

/// Moves all of `arm` but its terminator to the end of `head`. What is left of it may then run on any path from there.
pub fn speculate(editor: &mut Editor, head: Block, arm: Block) {
    editor.doubt_records(arm);
    while let Some(inst) = editor.first(arm).filter(|&inst| !editor[inst].op.is_terminator()) {
        editor.hoist(inst, Position::Before(editor.terminator(head)));
    }
}

/// Whether a branch is said to go one way nearly always, and so costs less than a select.
fn is_predictable(editor: &Editor, branch: Inst) -> bool {
    editor.branch_weights(branch).is_some_and(|[taken, skipped]| taken.min(skipped) < taken.max(skipped) / 100)
}

/// Whether `head` begins a loop that is one choice by what it has loaded, as a search or a merge is. No predictor can
/// learn that branch, so it is worth more to be rid of.
fn is_search(flow: &Flow, head: Block) -> bool {
    let editor = &*flow.editor;
    let is_loaded = |&operand: &Value| {
        editor.home_of(operand) == Some(head)
            && operand.as_inst().is_some_and(|own| matches!(editor[own].op, Op::Load(_)))
    };
    let goes_round = |block: Block| editor.successors(block).any(|to| to == head);
    flow.parts.contains(Parts::LATE)
        && flow.goal == Goal::Speed
        && flow.headers.contains(head)
        && editor.branch_of(head).is_some_and(|(condition, yes, no)| {
            let join = editor.jump_target(yes).unwrap_or(yes);
            let compare = condition.as_inst().filter(|&own| matches!(editor[own].op, Op::ICmp(_) | Op::FCmp(_)));
            (no == join || editor.jump_target(no) == Some(join))
                && goes_round(join)
                && compare.is_some_and(|compare| editor.operands(compare).iter().any(is_loaded))
        })
}

/// Makes one access, before the branch of a search, of the one that each arm has. The rest can then become selects.
pub fn join_accesses(flow: &mut Flow, head: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (condition, yes, no) = editor.branch_of(head).filter(|_| is_search(flow, head))?;
    let [kept, other] = [yes, no].map(|arm| {
        let is_short =
            editor.only_way_in(arm) == Some(head) && editor.insts_of(arm).nth(limits::SEARCH_ARM + 2).is_none();
        let mut costly = editor.insts_of(arm).filter(|&inst| !is_cheap(editor, inst));
        costly.next().filter(|&first| is_short && editor.facts().is_plain_access(first) && costly.count() == 1)
    });
    let (kept, other, join) = (kept?, other?, editor.jump_target(yes)?);
    let types = |inst: Inst| editor.operands(inst).iter().map(|&operand| editor.type_of(operand));
    let is_alike =
        (editor[kept].op, editor[kept].ty) == (editor[other].op, editor[other].ty) && types(kept).eq(types(other));
    let is_few = editor.phis(join).nth(limits::SEARCH_SELECTS).is_none();
    // No `select` may take a `swifterror` slot, and an offset is never one.
    let pointers = [kept, other].map(|access| editor.operands(access)[editor.operands(access).len() - 1]);
    let is_offset =
        |pointer: Value| pointer.as_inst().is_some_and(|own| matches!(editor[own].op, Op::GetElementPtr { .. }));
    (pointers[0] == pointers[1] || pointers.into_iter().all(is_offset)).then_some(())?;
    (is_alike && is_few && !is_predictable(editor, editor.terminator(head))).then_some(())?;
    let (position, editor) = (Position::Before(editor.terminator(head)), &mut *flow.editor);
    for (arm, access) in [(yes, kept), (no, other)] {
        while let Some(inst) = editor.first(arm).filter(|&inst| inst != access) {
            editor.hoist(inst, position);
        }
    }
    for index in 0..editor.operands(kept).len() {
        let [one, another] = [kept, other].map(|access| editor.operands(access)[index]);
        let chosen = if one == another { one } else { editor.at_end(head).select(condition, one, another) };
        editor.set_operand(Use { user: kept, index }, chosen);
    }
    editor.keep_common(kept, other);
    editor.move_to(kept, position);
    if editor[other].ty == Type::VOID {
        editor.erase_dead(other)
    } else {
        editor.replace(other, kept.into())
    }
    flow.revisit_around(head);
    Some(())
}

/// Turns a diamond or a triangle into selects.
pub fn form_selects(flow: &mut Flow, head: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (condition, yes, no) = editor.branch_of(head)?;
    let (most_arm, most_selects) = if is_search(flow, head) {
        (limits::SEARCH_ARM, limits::SEARCH_SELECTS)
    } else {
        (limits::SELECT_ARM, limits::SELECTS)
    };
    let follow = |arm: Block| match editor
        .jump_target(arm)
        .and_then(|next| Some((next, cheap_arm(editor, head, arm, most_arm)?)))
    {
        Some((next, cost)) => (next, arm, cost),
        None => (arm, head, 0),
    };
    let (mut taken, mut skipped) = (follow(yes), follow(no));
    if taken.0 == no {
        skipped = (no, head, 0);
    } else if skipped.0 == yes {
        taken = (yes, head, 0);
    }
    let join = taken.0;
    (join == skipped.0 && join != head && taken.1 != skipped.1).then_some(())?;
    // Among other edges, a constant may yet decide the next branch.
    let edges = editor.predecessors(join).len();
    let may_thread =
        !flow.parts.contains(Parts::LATE) && editor.branch_of(join).is_some() && !flow.headers.contains(join);
    (edges == 2 || edges <= limits::EDGES_PER_BLOCK && !may_thread).then_some(())?;
    let values = |phi: Inst| (phi, editor.incoming_from(phi, taken.1), editor.incoming_from(phi, skipped.1));
    let chosen: SmallVec<[(Inst, Value, Value); 4]> =
        editor.phis(join).map(values).filter(|(_, one, other)| one != other).collect();
    let is_scalar = |&(phi, ..): &(Inst, Value, Value)| {
        editor[phi].ty.is_int() || editor[phi].ty.is_ptr() || editor[phi].ty.is_float()
    };
    (chosen.len() <= most_selects && chosen.iter().all(is_scalar)).then_some(())?;
    (chosen.is_empty() || !is_predictable(editor, editor.terminator(head))).then_some(())?;
    let editor = &mut *flow.editor;
    [taken.1, skipped.1].into_iter().filter(|&arm| arm != head).for_each(|arm| speculate(editor, head, arm));
    let kept = if taken.1 == head { skipped.1 } else { taken.1 };
    if taken.1 != head && skipped.1 != head {
        editor.forget_assignments(&[skipped.1], Position::Before(editor.terminator(kept)));
    }
    for (phi, if_true, if_false) in chosen {
        let Instruction { flags, ty, .. } = editor[phi];
        let select = editor.at_end(head).instruction(Op::Select, flags, ty, &[condition, if_true, if_false]);
        editor.set_name(select, editor[phi].name);
        let index = editor.operands(phi).iter().position(|&operand| operand == kept.into())? - 1;
        editor.set_operand(Use { user: phi, index }, select.into());
    }
    flow.jump_only(head, kept);
    flow.revisit(join);
    Some(())
}

/// Makes one branch of two that compare one value with constants and share a target. The rules then make one compare.
pub fn join_conditions(flow: &mut Flow, head: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (first, yes, no) = editor.branch_of(head)?;
    let tested =
        |condition: Value| as_compare(editor, condition).filter(|&(_, _, bound)| editor.as_int(bound).is_some());
    let (predicate, value, _) = tested(first)?;
    let (inner, shared, second, other) = [(yes, no), (no, yes)].into_iter().find_map(|(inner, shared)| {
        let (second, inner_yes, inner_no) = editor.branch_of(inner)?;
        let other = if inner_yes == shared { inner_no } else { (inner_no == shared).then_some(inner_yes)? };
        let is_range = tested(second).is_some_and(|(own, same, _)| {
            same == value && !own.is_equality() && own.is_signed() == predicate.is_signed()
        });
        let agrees = |phi: Inst| editor.incoming_from(phi, head) == editor.incoming_from(phi, inner);
        (is_range
            && !predicate.is_equality()
            && other != shared
            && cheap_arm(editor, head, inner, 1).is_some()
            && editor.phis(shared).all(agrees))
        .then_some((inner, shared, second, other))
    })?;
    let goes_on_if = [(first, yes == inner), (second, editor.branch_of(inner)?.1 == other)];
    let editor = &mut *flow.editor;
    speculate(editor, head, inner);
    let mut emit = editor.at_end(head);
    let [first, second] = goes_on_if.map(|(condition, truth)| {
        let (predicate, left, right) = as_compare(emit.editor, condition).expect("both conditions are compares");
        emit.icmp(if truth { predicate } else { predicate.inverse() }, left, right)
    });
    let both = emit.binary(BinaryOp::And, first, second);
    flow.jump_only(head, inner);
    flow.set_exit(inner, Op::CondBr, &[both, other.into(), shared.into()]);
    Some(())
}
