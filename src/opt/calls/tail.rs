//! Turns a function's calls of itself into a loop, where only an accumulating operation follows them, and marks the
//! other calls that come last as `tail`. Both need the callee to have no way to the caller's stack slots.

use crate::analysis::Effect;
use crate::edit::{Editor, Use};
use crate::ir::*;
use crate::opt::memory::{Handling, handling};
use crate::opt::{Context, cfg, limits};

/// A call of the function itself, whose result is returned.
struct Recursion {
    call: Inst,
    /// The operation that combines the result with another value on the way.
    accumulates: Option<BinaryOp>,
}

/// Whether the function has memory on its stack that a callee may be able to reach.
fn exposes_frame(editor: &Editor) -> bool {
    const IN_FRAME: Kinds =
        Kinds::of(&[AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError]);
    let is_exposed = |inst: Inst| match editor[inst].op {
        Op::Alloca { .. } => {
            editor.block_of(inst) != Some(editor.entry())
                || !editor.operands(inst).is_empty()
                || handling(editor, inst.into()).contains(Handling::PASSED)
        }
        Op::Call(_) => matches!(
            editor.intrinsic(editor.module, inst),
            Some(
                Intrinsic::Frameaddress
                    | Intrinsic::VaStart
                    | Intrinsic::Returnaddress
                    | Intrinsic::Addressofreturnaddress
            )
        ),
        _ => false,
    };
    editor.facts().signature().param_attrs.iter().any(|&set| editor.module.attr_kinds(set).intersects(IN_FRAME))
        || editor.module.attr_string(editor.facts().signature().fn_attrs, "disable-tail-calls") == Some(b"true")
        || editor.all_insts().any(is_exposed)
        || editor.facts().calls_setjmp()
}

/// The `ret` that follows `block`, if nothing else is left to do.
fn return_after(editor: &Editor, block: Block) -> Option<Inst> {
    let next = editor.jump_target(block).unwrap_or(block);
    let end = Some(editor.terminator(next)).filter(|&end| editor[end].op == Op::Ret)?;
    let is_idle = |inst: Inst| inst == end || editor[inst].op == Op::Phi || editor.facts().is_lifetime_marker(inst);
    (next == block || editor.insts_of(next).all(is_idle)).then_some(end)
}

/// What the `ret` at `end` returns when it follows `block`. That is `None` for `void`.
fn returned_from(editor: &Editor, end: Inst, block: Block) -> Option<Value> {
    let next = editor.block_of(end).expect("the return is in a block");
    let on_edge = |value: Value| {
        value
            .as_inst()
            .filter(|&phi| next != block && editor.block_of(phi) == Some(next))
            .map_or(value, |phi| editor.incoming_from(phi, block))
    };
    editor.operands(end).first().map(|&value| on_edge(value))
}

/// The last call of `block`, if all that follows it there could as well come before it.
fn last_call(editor: &Editor, block: Block) -> Option<Inst> {
    let (facts, end) = (editor.facts(), editor.terminator(block));
    let mut before =
        std::iter::successors(editor.previous(end), |&inst| editor.previous(inst)).take(limits::STRAIGHT_STEPS);
    let call = before.find(|&inst| {
        !(facts.is_lifetime_marker(inst) || facts.effect(inst) == Effect::None && facts.is_speculatable(inst))
    })?;
    (matches!(editor[call].op, Op::Call(_)) && editor.site(call).bundles.is_empty()).then_some(call)
}

fn recursion_in(editor: &Editor, block: Block) -> Option<Recursion> {
    use BinaryOp::*;
    let (end, call) = (return_after(editor, block)?, last_call(editor, block)?);
    let signature = editor.facts().callee_signature(call).filter(|_| editor.callee(call) == Some(editor.id))?;
    (editor.site(call).conv == signature.conv && editor.site(call).tail != Some(TailKind::NoTail)).then_some(())?;
    let Some(result) = returned_from(editor, end, block) else { return Some(Recursion { call, accumulates: None }) };
    (editor.use_count(call.into()) == 1).then_some(())?;
    let combined =
        result.as_inst().filter(|&inst| editor.use_count(inst.into()) == 1 && editor.block_of(inst) == Some(block))?;
    let accumulates = match (editor[combined].op, editor.operands(combined)) {
        _ if combined == call => None,
        (Op::Binary(op @ (Add | Mul | And | Or | Xor)), operands) if operands.contains(&call.into()) => Some(op),
        _ => return None,
    };
    Some(Recursion { call, accumulates })
}

fn make_loop(editor: &mut Editor, sites: &[Recursion], op: Option<BinaryOp>) {
    let entry = editor.entry();
    for slot in editor
        .insts_of(entry)
        .filter(|&inst| matches!(editor[inst].op, Op::Alloca { .. }))
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
    {
        editor.move_to(slot, Position::Start(entry));
    }
    let first = editor
        .insts_of(entry)
        .find(|&inst| !matches!(editor[inst].op, Op::Alloca { .. }))
        .expect("a block has a terminator");
    let (header, model) = (editor.cut_before(first), editor.terminator(entry));
    let params = (0..editor.params.len() as u32).map(Value::param);
    let phi_for = |param: Value| {
        let phi = editor.add_phi(header, model, editor.type_of(param), &[]);
        editor.replace_uses(param, phi.into());
        editor.add_incoming(phi, param, entry);
        phi
    };
    let phis: Vec<Inst> = params.map(phi_for).collect();
    let ty = editor[sites[0].call].ty;
    let accumulator = op.map(|op| {
        let neutral = editor.int(ty, if op == BinaryOp::And { -1 } else { (op == BinaryOp::Mul).into() });
        (op, editor.add_phi(header, model, ty, &[neutral, entry.into()]))
    });
    for &Recursion { call, accumulates } in sites {
        let (block, args) = (editor.block_of(call).expect("the call is in a block"), editor.call_args(call).to_vec());
        let user = editor.users(call.into()).next().filter(|_| accumulates.is_some());
        editor.set_exit(block, Op::Unreachable, &[]);
        phis.iter().zip(args).for_each(|(&phi, arg)| editor.add_incoming(phi, arg, block));
        editor.forget_value(call);
        if let Some((_, total)) = accumulator {
            editor.replace_uses(call.into(), total.into());
            user.inspect(|&user| editor.set_flags(user, Flags::empty()));
            user.inspect(|&user| editor.forget_value(user));
            editor.add_incoming(total, user.unwrap_or(total).into(), block);
        }
        editor.erase_dead(editor.terminator(block));
        editor.end_with_jump(block, header, call);
        editor.erase_dead(call);
    }
    let Some((op, total)) = accumulator else { return };
    for end in editor
        .order
        .iter()
        .map(|&block| editor.terminator(block))
        .filter(|&end| editor[end].op == Op::Ret)
        .collect::<Vec<_>>()
    {
        let own = editor.operands(end)[0];
        let combined = editor.before(end).binary(op, total.into(), own);
        editor.set_operand(Use { user: end, index: 0 }, combined);
    }
}

pub fn remove_recursion(cx: &mut Context) {
    let (own, editor) = (cx.editor.module.global(cx.editor.id), &mut cx.editor);
    let calls_itself = editor.constants.ids().any(|id| *editor.constants.get(id) == Constant::Global(editor.id));
    if !calls_itself
        || editor.module.is_interposable(own)
        || editor.module.types.as_function(own.value_type).is_some_and(|ty| ty.variadic)
    {
        return;
    }
    let mut sites: Vec<Recursion> = editor.order.iter().filter_map(|&block| recursion_in(editor, block)).collect();
    let op = sites.iter().find_map(|site| site.accumulates);
    sites.retain(|site| site.accumulates.is_none_or(|own| Some(own) == op));
    if sites.is_empty() || exposes_frame(editor) || editor.all_insts().any(|inst| cfg::is_musttail(editor, inst)) {
        return;
    }
    for site in &sites {
        cx.log.remark(editor[site.call].span, || {
            ("turned a call into a loop".into(), "the function calls itself last".into())
        });
    }
    make_loop(editor, &sites, op);
    cx.log.count("Number of tail calls turned into loops", sites.len());
    cfg::remove_unreachable(cx);
    cx.editor.arrange_blocks();
}

pub fn mark(cx: &mut Context) {
    let editor = &mut cx.editor;
    let is_plain = |&call: &Inst| {
        editor.site(call).tail.is_none()
            && editor.callee(call).is_none_or(|callee| !editor.module.is_reserved(editor.module.global(callee)))
    };
    let calls: Vec<Inst> = editor
        .order
        .iter()
        .filter_map(|&block| return_after(editor, block).and_then(|_| last_call(editor, block)))
        .filter(is_plain)
        .collect();
    if !calls.is_empty() && !exposes_frame(editor) {
        calls.iter().for_each(|&call| editor.site_mut(call).tail = Some(TailKind::Tail));
        cx.log.count("Number of calls marked `tail`", calls.len());
    }
}
