//! What a function does with a pointer, and with all that it derives from it.

use bitflags::bitflags;
use smallvec::SmallVec;

use crate::edit::{Editor, Use};
use crate::ir::*;
use crate::opt::limits;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Handling: u8 {
        const READ = 1;
        const WRITTEN = 1 << 1;
        /// Its address may be looked at.
        const COMPARED = 1 << 2;
        /// It goes through a phi or a select.
        const MERGED = 1 << 3;
        /// A function other than an intrinsic gets it.
        const PASSED = 1 << 4;
        const RETURNED = 1 << 5;
        /// It may be kept where this cannot follow it. Anything else may then happen to it too.
        const ESCAPED = 1 << 6;
    }
}

/// All that may happen to `pointer`, which is a parameter or an instruction.
pub fn handling(editor: &Editor, pointer: Value) -> Handling {
    let facts = editor.facts();
    let (mut pending, mut merges) = (SmallVec::<[Value; 8]>::from_slice(&[pointer]), SmallVec::<[Inst; 8]>::new());
    let (mut found, mut steps) = (Handling::empty(), 0);
    while let Some(value) = pending.pop() {
        for Use { user, index } in editor.uses(value) {
            steps += 1;
            found |= match editor[user].op {
                _ if steps > limits::ESCAPE_USES || editor[user].flags.contains(Flags::VOLATILE) => Handling::ESCAPED,
                Op::Load(_) => Handling::READ,
                Op::Store(_) if index == 1 => Handling::WRITTEN,
                Op::AtomicRmw(..) | Op::CmpXchg { .. } if index == 0 => Handling::READ | Handling::WRITTEN,
                Op::ICmp(_) => Handling::COMPARED,
                Op::Ret => Handling::RETURNED,
                Op::GetElementPtr { .. } if editor[user].ty.is_ptr() => {
                    pending.push(user.into());
                    Handling::empty()
                }
                Op::Phi | Op::Select => {
                    if !merges.contains(&user) {
                        merges.push(user);
                        pending.push(user.into());
                    }
                    Handling::MERGED
                }
                Op::Call(_) | Op::Invoke(_) if (1..=editor.call_args(user).len()).contains(&index) => {
                    let (kept, call) = (facts.captures(user, index - 1), facts.call_facts(user));
                    let access = facts.argument_access(user, &call, index - 1);
                    let mut done = Handling::empty();
                    done.set(Handling::ESCAPED, kept.intersects(Captured::PROVENANCE));
                    done.set(Handling::COMPARED, !kept.is_empty());
                    done.set(Handling::PASSED, editor.intrinsic(editor.module, user).is_none());
                    done.set(Handling::READ, access.reads());
                    done.set(Handling::WRITTEN, access.writes());
                    done
                }
                _ => Handling::ESCAPED,
            };
            if found.contains(Handling::ESCAPED) {
                return Handling::all();
            }
        }
    }
    found
}
