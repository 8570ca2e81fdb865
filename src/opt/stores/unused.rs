//! Removes the stack slots and the allocations that are written but never read.

use crate::edit::{Editor, Use};
use crate::ir::*;
use crate::opt::conditions::is_null_invalid;
use crate::opt::memory::Transfer;
use crate::opt::{Context, limits};

/// All that uses `object`, each after what it derives its pointer from, if none of that reads it.
fn writers(editor: &Editor, object: Inst) -> Option<Vec<Inst>> {
    let (facts, mut found, mut done) = (editor.facts(), vec![object], 0);
    while let Some(&pointer) = found.get(done) {
        done += 1;
        for Use { user, index } in editor.uses(pointer.into()).filter(|_| editor[pointer].ty.is_ptr()) {
            let is_null = |value: Value| {
                editor.constant(value) == Some(&Constant::Zero) && is_null_invalid(facts, editor[pointer].ty)
            };
            let is_harmless = match editor[user].op {
                Op::GetElementPtr { .. } => editor[user].ty.is_ptr(),
                Op::Store(_) => index == 1 && facts.is_plain_access(user),
                Op::ICmp(predicate) => {
                    predicate.is_equality() && pointer == object && is_null(editor.operands(user)[1 - index])
                }
                Op::Call(_) => {
                    facts.is_lifetime_marker(user)
                        || index == 1
                            && (Transfer::of(editor, user).is_some()
                                || editor[user].ty == Type::VOID && facts.has_alloc_kind(user, "free"))
                }
                _ => false,
            };
            (is_harmless && found.len() < limits::ESCAPE_USES).then_some(())?;
            found.push(user);
        }
    }
    Some(found)
}

pub fn run(cx: &mut Context) {
    let editor = &mut cx.editor;
    for object in editor.insts.keys().rev() {
        let is_object = match editor[object].op {
            _ if editor.block_of(object).is_none() || !editor[object].ty.is_ptr() => false,
            Op::Alloca { .. } => editor[object].flags.is_empty(),
            Op::Call(_) => editor.facts().has_alloc_kind(object, "alloc"),
            _ => false,
        };
        let Some(all) = is_object.then(|| writers(editor, object)).flatten() else { continue };
        for inst in all.into_iter().rev() {
            if let Op::ICmp(predicate) = editor[inst].op {
                let truth = editor.int(Type::I1, (predicate == IntPredicate::Ne).into());
                editor.replace_uses(inst.into(), truth);
            }
            editor.erase_dead(inst);
        }
        cx.log.count("Number of objects removed that are never read", 1);
    }
}
