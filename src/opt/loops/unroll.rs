//! Unrolls a loop completely if it runs a few times at most.

use hashbrown::HashSet;

use super::counters::{Counter, Test};
use super::shape::has_hint;
use super::{Nest, Shape, may_grow};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::{Context, limits};

/// How many of the loop's instructions become constants, or parts of addresses, once its counters are known.
fn folding_instructions(editor: &Editor, nest: &Nest, shape: &Shape) -> usize {
    let counters = Counter::all(editor, shape)
        .into_iter()
        .filter(|own| own.start.as_const().is_some() || editor[own.phi].ty.is_ptr());
    let mut known: HashSet<Value> = counters.map(|counter| counter.phi.into()).collect();
    let mut count = 0;
    for inst in shape.insts(editor).filter(|&inst| editor[inst].op != Op::Phi) {
        let is_known =
            |operand: &Value| operand.as_const().is_some() || operand.as_block().is_some() || known.contains(operand);
        let folds = match (editor[inst].op, editor.operands(inst)) {
            (Op::GetElementPtr { .. }, [base, indices @ ..]) => {
                (is_known(base) || nest.is_invariant(editor, shape, *base)) && indices.iter().all(is_known)
            }
            (Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::CondBr | Op::Switch, operands) => {
                operands.iter().all(is_known)
            }
            _ => false,
        };
        count += usize::from(folds);
        known.extend(folds.then_some(Value::from(inst)));
    }
    count
}

pub fn unroll(cx: &mut Context, nest: &Nest, shape: &Shape) -> Option<()> {
    let (editor, latch) = (&cx.editor, shape.latch.filter(|_| shape.is_innermost)?);
    let size = shape.copying_cost(editor, limits::UNROLLED_INSTRUCTIONS)?;
    let tests = shape.blocks.iter().filter_map(|&block| Test::at(editor, nest, shape, block));
    let (runs, test) = tests
        .filter_map(|test| Some((test.constant_runs(editor, limits::UNROLLED_TURNS)?, test)))
        .min_by_key(|pair| pair.0)?;
    let is_forbidden = has_hint(editor, editor.terminator(latch), |name| name == b"llvm.loop.unroll.disable");
    let total = runs * size.saturating_sub(folding_instructions(editor, nest, shape)).max(1);
    let most = if nest.only_exiting(editor, shape).is_some() {
        limits::UNROLLED_INSTRUCTIONS
    } else {
        limits::UNROLLED_INSTRUCTIONS / 3
    };
    (runs == 1 || !is_forbidden && total <= most && (total <= size || may_grow(cx, total))).then_some(())?;

    // Each copy is one turn, and the loop itself is left with the last.
    let (editor, header) = (&mut cx.editor, shape.header);
    let (mut all, mut entry) = (Vec::new(), shape.preheader);
    editor.keep_attachments(editor.terminator(latch), |kind, _| kind != b"llvm.loop");
    for _ in 1..runs {
        let copies = editor.copy_region(&shape.blocks, &[(entry, header)]);
        entry = copies.block(latch);
        editor.retarget(entry, copies.block(header), header, |function, phi| {
            copies.value(function.incoming_from(phi, latch))
        });
        all.push(copies);
    }
    editor.merge_copies(&shape.blocks, &all);
    cx.log.remark(editor[editor.terminator(latch)].span, || {
        ("unrolled a loop".into(), format!("it runs at most {runs} times"))
    });
    editor.jump_only(test.block, test.exit);
    Some(())
}
