//! Removes the unwind edges that are never taken, or that lead to no work.

use super::Flow;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;

pub fn drop_needless_unwinding(flow: &mut Flow, block: Block) -> Option<()> {
    let (editor, end) = (&*flow.editor, flow.editor.terminator(block));
    matches!(editor[end].op, Op::Invoke(_)).then_some(())?;
    let pad = editor.operands(end).last()?.as_block()?;
    (editor.facts().call_facts(end).promises.contains(Promises::NO_UNWIND) || only_resumes(editor, pad))
        .then_some(())?;
    flow.revisit_around(block);
    flow.editor.drop_unwind_edge(end);
    Some(())
}

/// Whether `pad` catches nothing, and passes the exception on as it came.
fn only_resumes(editor: &Editor, pad: Block) -> bool {
    let (facts, landing) = (editor.facts(), editor.leader(pad));
    if !matches!(editor[landing].op, Op::LandingPad) || !editor.operands(landing).is_empty() {
        return false;
    }
    let mut path: smallvec::SmallVec<[Block; 4]> = smallvec::smallvec![pad];
    let mut next = editor.next(landing);
    for _ in 0..limits::STRAIGHT_STEPS {
        let Some(inst) = next else { break };
        next = match editor[inst].op {
            Op::Resume => return is_exception(editor, &path, editor.operands(inst)[0], None, landing),
            Op::Br => editor.operands(inst)[0].as_block().and_then(|to| {
                path.push(to);
                editor.first(to)
            }),
            _ => editor.next(inst).filter(|_| facts.is_removable(inst) || facts.is_lifetime_marker(inst)),
        };
    }
    false
}

/// Whether `value`, at the end of `path`, is the result of `landing`, or the field of it with this index.
fn is_exception(editor: &Editor, path: &[Block], value: Value, field: Option<u64>, landing: Inst) -> bool {
    let Some(inst) = value.as_inst() else { return false };
    let index = |at: Value| editor.as_int(at).and_then(ApInt::to_u64);
    match (editor[inst].op, editor.operands(inst), field) {
        (Op::LandingPad, _, None) => inst == landing,
        (Op::Phi, ..) => match path.iter().rposition(|&block| editor.block_of(inst) == Some(block)) {
            Some(place @ 1..) => {
                is_exception(editor, &path[..place], editor.incoming_from(inst, path[place - 1]), field, landing)
            }
            _ => false,
        },
        (Op::ExtractValue, &[whole, at], Some(_)) => index(at) == field && whole == landing.into(),
        (Op::InsertValue, &[rest, second, at], None)
            if editor.module.types.element_count(editor[inst].ty) == Some(2) =>
        {
            let Some(&[_, first, first_at]) = editor.operands_if(rest, Op::InsertValue) else { return false };
            (index(first_at), index(at), editor[inst].ty) == (Some(0), Some(1), editor[landing].ty)
                && is_exception(editor, path, first, Some(0), landing)
                && is_exception(editor, path, second, Some(1), landing)
        }
        _ => false,
    }
}
