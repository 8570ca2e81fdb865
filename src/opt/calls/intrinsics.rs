//! The intrinsics that only advise the optimiser, checks of overflow that nothing reads, and copies and fills of a few bytes.

use crate::edit::Editor;
use crate::ir::*;
use crate::opt::Context;
use crate::opt::conditions::as_compare;
use crate::opt::memory::{Address, Transfer, repeated_byte};

/// The weights that LLVM gives the expected and the other way of a branch.
const EXPECTED: [u32; 2] = [2000, 1];

fn calls_of(editor: &Editor, wanted: [Intrinsic; 2]) -> Vec<Inst> {
    let is_wanted = |&inst: &Inst| {
        matches!(editor[inst].op, Op::Call(_))
            && editor.block_of(inst).is_some()
            && editor.intrinsic(editor.module, inst).is_some_and(|own| wanted.contains(&own))
    };
    let is_named =
        |global: &Global| global.signature().and_then(|own| own.intrinsic).is_some_and(|own| wanted.contains(&own));
    if editor.facts().may_name(is_named) { editor.insts.keys().filter(is_wanted).collect() } else { Vec::new() }
}

/// Turns `llvm.expect` into weights on the branches that it steers.
pub fn lower_expect(cx: &mut Context) {
    let editor = &mut cx.editor;
    for call in calls_of(editor, [Intrinsic::Expect, Intrinsic::ExpectWithProbability]) {
        let (args, mut steered) = (editor.call_args(call), Vec::new());
        let chance = args.get(2).and_then(|&chance| editor.constants.as_float(chance.as_const()?));
        let chance = chance.map(|chance| f64::from_bits(chance.convert(FloatType::Double).0.encoding().word(0)));
        let weights = chance
            .map_or(EXPECTED, |chance| [chance, 1.0 - chance].map(|share| (share * f64::from(1 << 30)) as u32 + 1));
        if let Some(expected) = editor.as_int(args[1]) {
            let outcome = |user: Inst| {
                let (predicate, _, bound) = as_compare(editor, user.into())?;
                Some((user, int_compare(predicate, expected, editor.as_int(bound)?)))
            };
            for (condition, truth) in editor.users(call.into()).filter_map(outcome).chain([(call, expected.is_one())]) {
                steered.extend(
                    editor
                        .users(condition.into())
                        .filter(|&user| editor[user].op == Op::CondBr)
                        .map(|branch| (branch, truth)),
                );
            }
        }
        editor.replace(call, args[0]);
        for (branch, truth) in steered {
            editor.set_branch_weights(branch, if truth { weights } else { [weights[1], weights[0]] });
        }
        cx.log.count("Number of expectations lowered", 1);
    }
}

/// The bytes from `pointer` to the end of its object, if those are known.
fn object_size(editor: &Editor, pointer: Value) -> Option<u64> {
    let address = Address::of(editor.facts(), pointer);
    let is_whole = match editor.constant(address.root) {
        Some(&Constant::Global(id)) => {
            !editor.module.global(id).is_declaration() && !editor.module.is_interposable(editor.module.global(id))
        }
        _ => address.root.as_inst().is_some(),
    };
    let (size, _) = address.extent_of_root(editor.facts()).filter(|_| is_whole)?;
    Some(u64::try_from(address.constant_offset()?).map_or(0, |offset| size.saturating_sub(offset)))
}

/// What `llvm.is.constant` or `llvm.objectsize` gives, if more work could not change that or there will be none.
fn answer(editor: &mut Editor, call: Inst, is_final: bool) -> Option<()> {
    let args = editor.call_args(call);
    let value = if editor.intrinsic(editor.module, call) == Some(Intrinsic::IsConstant) {
        let is_number =
            matches!(editor.constant(args[0]), Some(Constant::Int(_) | Constant::Float(_) | Constant::Zero));
        (is_number || is_final).then_some(is_number.into())?
    } else {
        let unknown = if editor.as_int(args[1])?.is_zero() { -1 } else { 0 };
        let fits = |&size: &u64| editor[call].ty.int_bits() >= Some(64 - size.leading_zeros());
        object_size(editor, args[0]).filter(fits).map(i128::from).or(is_final.then_some(unknown))?
    };
    let value = editor.int(editor[call].ty, value);
    editor.replace(call, value);
    Some(())
}

pub fn lower_constant_intrinsics(cx: &mut Context) {
    for call in calls_of(&cx.editor, [Intrinsic::IsConstant, Intrinsic::Objectsize]) {
        cx.log.count("Number of questions answered", answer(&mut cx.editor, call, true).is_some().into());
    }
}

pub fn simplify(editor: &mut Editor, call: Inst) -> Option<()> {
    match editor.intrinsic(editor.module, call).filter(|_| editor.block_of(call).is_some())? {
        Intrinsic::IsConstant | Intrinsic::Objectsize => return answer(editor, call, false),
        Intrinsic::Assume => {
            (editor.as_int(editor.call_args(call)[0])?.is_one() && editor.site(call).bundles.is_empty()).then_some(())?
        }
        Intrinsic::SaddWithOverflow | Intrinsic::UaddWithOverflow => drop_check(editor, call, BinaryOp::Add)?,
        Intrinsic::SsubWithOverflow | Intrinsic::UsubWithOverflow => drop_check(editor, call, BinaryOp::Sub)?,
        Intrinsic::SmulWithOverflow | Intrinsic::UmulWithOverflow => drop_check(editor, call, BinaryOp::Mul)?,
        _ => shorten_transfer(editor, call)?,
    }
    editor.erase_dead(call);
    Some(())
}

/// Gives the users of a checked operation the plain one, if none looks at whether it overflows.
fn drop_check(editor: &mut Editor, call: Inst, op: BinaryOp) -> Option<()> {
    let (&[left, right], users) = (editor.call_args(call), editor.users(call.into()).collect::<Vec<_>>()) else {
        return None;
    };
    let is_result = |editor: &Editor, user: Inst| editor.as_int(editor.operands(user)[1]).is_some_and(ApInt::is_zero);
    let is_unchecked =
        |&user: &Inst| editor[user].op == Op::ExtractValue && (is_result(editor, user) || editor.is_dead(user));
    users.iter().all(is_unchecked).then_some(())?;
    let result = editor.before(call).binary(op, left, right);
    for user in users {
        if is_result(editor, user) { editor.replace(user, result) } else { editor.erase_dead(user) }
    }
    Some(())
}

/// Does with at most a load and a store what `call` does.
fn shorten_transfer(editor: &mut Editor, call: Inst) -> Option<()> {
    let transfer = Transfer::of(editor, call)?;
    let ty = match transfer.constant_len(editor) {
        _ if transfer.to == transfer.from => return Some(()),
        Some(0) => return Some(()),
        Some(len @ (1 | 2 | 4 | 8)) => Type::int(8 * len as u32),
        _ => return None,
    };
    let [to_align, from_align] = [0, 1].map(|index| Some(Transfer::align(editor, call, index)));
    let value = match editor.as_int(transfer.from) {
        Some(byte) => repeated_byte(editor, byte.word(0) as u8, ty)?,
        None if transfer.is_fill => return None,
        None => editor.before(call).load(ty, transfer.from, from_align).into(),
    };
    editor.before(call).store(value, transfer.to, to_align);
    Some(())
}
