//! Shortens chains of copies: a copy of what a `memcpy` or a `memset` has just written takes it from where that did.

use crate::analysis::Effect;
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::memory::{Aliasing, Object, Place, Transfer};
use crate::opt::{Context, limits};

/// The instructions that may write on the straight line before `inst`, the nearest first.
fn writes_before<'a>(editor: &'a Editor, inst: Inst) -> impl Iterator<Item = Inst> + 'a {
    let before =
        |&inst: &Inst| editor.previous(inst).or_else(|| editor.last(editor.only_way_in(editor.block_of(inst)?)?));
    std::iter::successors(before(&inst), before)
        .take(limits::MEMORY_STEPS)
        .filter(|&inst| editor.facts().effect(inst) == Effect::Writes)
}

fn forward(editor: &mut Editor, aliasing: &mut Aliasing, copy: Inst) -> Option<()> {
    let own = Transfer::of(editor, copy).filter(|own| !own.is_fill)?;
    let (source, target) = (aliasing.end_of(editor, &own, own.from), aliasing.end_of(editor, &own, own.to));
    let writer =
        writes_before(editor, copy).find(|&inst| aliasing.access(editor, inst, &source, ModRef::Write).writes())?;
    let is_new_life = editor.intrinsic(editor.module, writer) == Some(Intrinsic::LifetimeStart)
        && matches!(editor.call_args(writer), &[slot] if source.object == Object::Own(slot));
    if !is_new_life {
        let first = Transfer::of(editor, writer)?;
        let offset = aliasing.end_of(editor, &first, first.to).offset_of(&source)?;
        let (intrinsic, from) = if first.is_fill {
            (Intrinsic::Memset, (first.from, None))
        } else {
            let whole = aliasing.end_of(editor, &first, first.from);
            let origin = Place { address: whole.address.moved(offset as i64)?, size: source.size, ..whole };
            let mut since = writes_before(editor, copy).take_while(|&inst| inst != writer).chain([writer]);
            let is_memcpy = editor.intrinsic(editor.module, writer) == Some(Intrinsic::Memcpy);
            since
                .all(|inst| {
                    inst == writer && is_memcpy || !aliasing.access(editor, inst, &origin, ModRef::Write).writes()
                })
                .then_some(())?;
            drop(since);
            (origin.address != source.address).then_some(())?;
            let may_overlap = aliasing.may_overlap(editor, &origin, &target);
            // A short `memmove` is no slower than two copies.
            (!may_overlap || source.size <= 32).then_some(())?;
            let align = Transfer::align(editor, writer, 1).at_offset(offset);
            (
                if may_overlap { Intrinsic::Memmove } else { Intrinsic::Memcpy },
                (editor.before(copy).offset(first.from, offset as i64), Some(align)),
            )
        };
        let to = (own.to, Some(Transfer::align(editor, copy, 0)));
        editor.before(copy).block_operation(intrinsic, [to, from], own.len);
    }
    editor.erase_dead(copy);
    Some(())
}

pub fn run(cx: &mut Context) {
    let (calls_setjmp, editor) = (cx.calls_setjmp(), &mut cx.editor);
    let copies: Vec<Inst> =
        editor.all_insts().filter(|&inst| Transfer::of(editor, inst).is_some_and(|own| !own.is_fill)).collect();
    if copies.is_empty() || calls_setjmp {
        return;
    }
    let mut aliasing = Aliasing::new(editor.module, cx.memory);
    let forwarded = copies.into_iter().filter_map(|copy| forward(editor, &mut aliasing, copy)).count();
    cx.log.count("Number of copies taken from the first source", forwarded);
}
