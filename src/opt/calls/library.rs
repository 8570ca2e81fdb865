//! Calls to the C library whose results are known, or that an intrinsic or a few instructions do as well.

use super::known::{library_callee, may_call_library};
use crate::edit::Editor;
use crate::ir::*;
use crate::opt::limits;
use crate::opt::memory::{Address, constant_at, constant_string};

/// The constant string at `pointer`, without its terminator.
fn text<'m>(editor: &Editor<'m>, pointer: Value) -> Option<&'m [u8]> {
    constant_string(editor, pointer)
        .and_then(|bytes| Some(&bytes[..memchr::memchr(0, &bytes[..bytes.len().min(limits::STRING_BYTES)])?]))
}

/// Replaces `call`, and returns the call that stands for it now, or else the old one.
pub fn simplify(editor: &mut Editor, call: Inst) -> Option<Inst> {
    let name = library_callee(editor, call)?;
    let (ty, args) = (editor[call].ty, editor.call_args(call).to_vec());
    let count = args.get(2).and_then(|&count| usize::try_from(editor.as_int(count)?.to_u64()?).ok());
    let mut replacement = call;
    let mut transfer = |editor: &mut Editor, intrinsic: Intrinsic, from: Value, len: Value| {
        replacement = editor.before(call).block_operation(intrinsic, [(args[0], None), (from, None)], len);
        args[0]
    };
    let value = match name {
        "strlen" => editor.int(ty, text(editor, args[0])?.len() as i128),
        "strcmp" => editor.int(ty, text(editor, args[0])?.cmp(text(editor, args[1])?) as i128),
        "strncmp" | "memcmp" | "bcmp" if count == Some(0) => editor.int(ty, 0),
        "strncmp" => {
            let [left, right] = [0, 1]
                .map(|arg| text(editor, args[arg]).zip(count).map(|(text, count)| &text[..count.min(text.len())]));
            editor.int(ty, left?.cmp(right?) as i128)
        }
        "memcmp" | "bcmp" => compare_bytes(editor, call, [args[0], args[1]], count?)?,
        "memcpy" => transfer(editor, Intrinsic::Memcpy, args[1], args[2]),
        "memmove" => transfer(editor, Intrinsic::Memmove, args[1], args[2]),
        "memset" => {
            let byte = editor.before(call).convert(args[1], Type::I8);
            transfer(editor, Intrinsic::Memset, byte, args[2])
        }
        "strcpy" if may_call_library(editor, "memcpy") => {
            let len = editor.int(editor.index_type(Type::PTR), text(editor, args[1])?.len() as i128 + 1);
            transfer(editor, Intrinsic::Memcpy, args[1], len)
        }
        "abs" | "labs" | "llabs" if editor.type_of(args[0]) == ty => {
            let is_poison_on_overflow = editor.int(Type::I1, 1);
            editor.before(call).intrinsic(Intrinsic::Abs, &[ty], ty, &[args[0], is_poison_on_overflow]).into()
        }
        "fabs" | "fabsf" if editor.type_of(args[0]) == ty => {
            editor.before(call).intrinsic(Intrinsic::Fabs, &[ty], ty, &args).into()
        }
        "free" if editor.constant(args[0]) == Some(&Constant::Zero) => args[0],
        _ => return None,
    };
    editor.replace(call, value);
    Some(replacement)
}

/// A few bytes that are only tested for equality are one integer, if that is aligned or the processor does not mind.
fn compare_bytes(editor: &mut Editor, call: Inst, pointers: [Value; 2], count: usize) -> Option<Value> {
    let (ty, module) = (editor[call].ty, editor.module);
    if let [Some(left), Some(right)] = pointers.map(|pointer| constant_string(editor, pointer)?.get(..count)) {
        return Some(editor.int(ty, left.cmp(right) as i128));
    }
    let tests_zero = |user: Inst| {
        matches!(editor[user].op, Op::ICmp(predicate) if predicate.is_equality())
            && editor.as_int(editor.operands(user)[1]).is_some_and(ApInt::is_zero)
    };
    let fits = module.types.layout().native_ints.iter().any(|&bits| bits as usize / 8 >= count);
    (ty.int_bits() > Some(8)
        && (count == 1 || count.is_power_of_two() && fits && editor.users(call.into()).all(tests_zero)))
    .then_some(())?;
    let whole = Type::int(8 * count as u32);
    let [left, right] = pointers.map(|pointer| {
        constant_at(editor, &Address::of(editor.facts(), pointer), whole)
            .unwrap_or_else(|| editor.before(call).load(whole, pointer, Some(Align::ONE)).into())
    });
    let mut emit = editor.before(call);
    if count == 1 {
        let [left, right] = [left, right].map(|byte| emit.cast(CastOp::ZExt, byte, ty));
        return Some(emit.binary(BinaryOp::Sub, left, right));
    }
    let differs = emit.icmp(IntPredicate::Ne, left, right);
    Some(emit.cast(CastOp::ZExt, differs, ty))
}
