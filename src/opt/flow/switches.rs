//! Makes a switch of a chain of tests of one value, and something simpler of a small switch.

use super::Flow;
use super::selects::{cheap_arm, speculate};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::conditions::as_compare;
use crate::opt::limits;

/// A switch, or a branch on whether a value equals a constant.
struct Test {
    value: Value,
    default: Block,
    cases: Vec<(Value, Block)>,
}

impl Test {
    /// The value that `block` tests, and where it goes if that is none of the constants.
    fn head_of(editor: &Editor, block: Block) -> Option<(Value, Block)> {
        let end = editor.terminator(block);
        if let (Op::Switch, &[value, default, ref cases @ ..]) = (editor[end].op, editor.operands(end)) {
            return (cases.len() <= 2 * limits::CASES_SEARCHED).then_some((value, default.as_block()?));
        }
        let (condition, yes, no) = editor.branch_of(block)?;
        let (predicate, value, constant) =
            as_compare(editor, condition).filter(|(predicate, ..)| predicate.is_equality())?;
        editor.as_int(constant).filter(|_| editor[end].attachments.len == 0 || editor.branch_weights(end).is_none())?;
        Some((value, if predicate == IntPredicate::Eq { no } else { yes }))
    }

    fn of(editor: &Editor, block: Block) -> Option<Test> {
        let ((value, default), operands) = (Test::head_of(editor, block)?, editor.operands(editor.terminator(block)));
        let cases = match editor.branch_of(block) {
            Some((condition, yes, no)) => {
                vec![(as_compare(editor, condition)?.2, if yes == default { no } else { yes })]
            }
            None => operands[2..].chunks_exact(2).filter_map(|case| Some((case[0], case[1].as_block()?))).collect(),
        };
        Some(Test { value, default, cases })
    }

    fn operands(&self) -> Vec<Value> {
        [(self.value, self.default)]
            .iter()
            .chain(&self.cases)
            .flat_map(|&(value, block)| [value, block.into()])
            .collect()
    }
}

/// Takes into the test of `head` the one that its default makes of the same value.
pub fn join_tests(flow: &mut Flow, head: Block) -> Option<()> {
    let editor = &*flow.editor;
    let (value, next) = Test::head_of(editor, head)?;
    (Test::head_of(editor, next)?.0 == value && cheap_arm(editor, head, next, 1).is_some()).then_some(())?;
    let (first, mut joined) = (Test::of(editor, head)?, Test::of(editor, next)?);
    let agrees =
        |to: Block| editor.phis(to).all(|phi| editor.incoming_from(phi, head) == editor.incoming_from(phi, next));
    let is_shared = |to: Block| editor.successors(next).any(|other| other == to);
    first.cases.iter().all(|&(_, to)| !is_shared(to) || agrees(to)).then_some(())?;
    let newly_reached = crate::edit::distinct(first.cases.iter().map(|case| case.1).filter(|&to| !is_shared(to)));
    joined.cases.retain(|case| first.cases.iter().all(|own| own.0 != case.0));
    joined.cases.splice(..0, first.cases);
    speculate(flow.editor, head, next);
    // The second block takes over all the edges, and the first then only jumps to it.
    let mut widened = flow.editor.successors(next).map(Value::from).collect::<Vec<_>>();
    for to in newly_reached {
        flow.editor.copy_entries(to, head, next);
        widened.push(to.into());
    }
    let tested = flow.editor.operands(flow.editor.terminator(next))[0].as_inst();
    flow.editor.set_operands(flow.editor.terminator(next), &widened);
    flow.set_exit(next, Op::Switch, &joined.operands());
    flow.erase_if_dead(tested);
    flow.jump_only(head, next);
    Some(())
}

/// Drops the cases that go where the default does. A switch that then tells one run of numbers from the rest is a
/// branch.
pub fn simplify(flow: &mut Flow, block: Block) -> Option<()> {
    let editor = &mut *flow.editor;
    (editor[editor.terminator(block)].op == Op::Switch).then_some(())?;
    let mut test = Test::of(editor, block)?;
    let (count, is_impossible) = (test.cases.len(), editor[editor.leader(test.default)].op == Op::Unreachable);
    let target = test.cases.first()?.1;
    if is_impossible && test.cases.iter().all(|case| case.1 == target || case.1 == test.cases[count - 1].1) {
        test.default = test.cases[count - 1].1;
    }
    test.cases.retain(|case| case.1 != test.default);
    if test.cases.len() < count {
        flow.set_exit(block, Op::Switch, &test.operands());
        return Some(());
    }
    let numbers: Vec<i64> = test
        .cases
        .iter()
        .map(|case| editor.as_int(case.0)?.to_i64().filter(|_| case.1 == target))
        .collect::<Option<_>>()?;
    let (least, ty) = (*numbers.iter().min()?, editor.type_of(test.value));
    (numbers.iter().max()?.checked_sub(least)? == count as i64 - 1 && ty.int_bits() > Some(count.ilog2()))
        .then_some(())?;
    let mut emit = editor.at_end(block);
    let condition = if count == 1 {
        emit.icmp(IntPredicate::Eq, test.value, test.cases[0].0)
    } else {
        let (offset, count) =
            (emit.binary_int(BinaryOp::Add, test.value, -i128::from(least)), emit.editor.int(ty, count as i128));
        emit.icmp(IntPredicate::Ult, offset, count)
    };
    flow.set_exit(block, Op::CondBr, &[condition, target.into(), test.default.into()]);
    Some(())
}
