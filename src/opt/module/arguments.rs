//! The arguments and results of functions whose every call is in sight.

use super::Whole;
use crate::edit::Editor;
use crate::ir::*;

/// The attributes with which a parameter is more than its value.
const SPECIAL: Kinds = Kinds::of(&[AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::SwiftError]);

/// The attributes that name parameters by their numbers, or need the result.
const NUMBERING: Kinds = Kinds::of(&[AttrKind::AllocSize, AttrKind::AllocKind]);

/// A parameter that every call gives one constant is that constant. Callers go first, so that it is passed on.
pub fn propagate_constants(whole: &mut Whole) {
    let mut private = whole.private_functions();
    let order = super::order::callees_first(whole, &|_| true);
    let mut ranks = vec![0; order.len()];
    order.into_iter().enumerate().for_each(|(rank, place)| ranks[place] = rank);
    private.sort_by_key(|&(place, _)| std::cmp::Reverse(ranks[place]));
    for (place, calls) in private {
        let (mut pool, mut found) = (Constants::default(), Vec::new());
        for (index, &attrs) in whole.module.signature(whole.functions[place].id).param_attrs.iter().enumerate() {
            let args = calls.iter().map(|&(caller, call)| (caller, whole.functions[caller].call_args(call)[index]));
            let mut constants = args
                .filter(|&arg| arg != (place, Value::param(index as u32)))
                .map(|(caller, arg)| Some(pool.import(&whole.functions[caller].constants, arg.as_const()?)));
            let only = constants.next().flatten().filter(|&first| constants.all(|other| other == Some(first)));
            found
                .extend(only.filter(|_| !whole.module.attr_kinds(attrs).intersects(SPECIAL)).map(|only| (index, only)));
        }
        if !found.is_empty() {
            whole.log.count("Number of parameters found to be constant", found.len());
            if found.iter().any(|&(_, constant)| pool.type_of(constant).address_space().is_some()) {
                widen_argument_memory(whole, place, &calls);
            }
            let mut editor = Editor::new(whole.module, &mut whole.functions[place]);
            for (index, constant) in found {
                let constant = editor.pool().import(&pool, constant);
                editor.replace_uses(Value::param(index as u32), constant.into());
            }
            whole.resurvey(place);
        }
    }
}

/// What a function did through a parameter, it now does to a global, which its attributes and its calls' must allow.
fn widen_argument_memory(whole: &mut Whole, place: usize, calls: &[(usize, Inst)]) {
    let widened = |module: &Module, set: AttrSet| {
        let stated = module.attr_memory(set);
        let wider = stated.either(MemoryEffects::everywhere(stated.on(MemoryKind::Arguments)));
        if wider == stated { set } else { module.with_memory(set, wider) }
    };
    for &(caller, call) in calls {
        let mut editor = Editor::new(whole.module, &mut whole.functions[caller]);
        editor.site_mut(call).fn_attrs = widened(whole.module, editor.site(call).fn_attrs);
    }
    let id = whole.functions[place].id;
    let (old, new) = (whole.module.signature(id).fn_attrs, widened(whole.module, whole.module.signature(id).fn_attrs));
    if new != old {
        whole.module.attribute_groups.add(new);
        whole.module.signature_mut(id).fn_attrs = new;
    }
}

/// Which parameters and instructions of `function` are used. Passing a parameter on in its own place is no use.
fn used_values(function: &Function) -> (Vec<bool>, cranelift_entity::EntitySet<Inst>) {
    let (mut params, mut insts) = (vec![false; function.params.len()], cranelift_entity::EntitySet::new());
    for inst in function.all_insts() {
        let is_recursive = function.callee(inst) == Some(function.id);
        for (place, operand) in function.operands(inst).iter().enumerate() {
            match operand.kind() {
                ValueKind::Param(index) => params[index as usize] |= !is_recursive || place != index as usize + 1,
                ValueKind::Inst(used) => _ = insts.insert(used),
                _ => {}
            }
        }
    }
    (params, insts)
}

/// Removes the parameters that a function does not use, and a result that no caller does.
pub fn remove_unused(whole: &mut Whole) {
    let private = whole.private_functions();
    let survey = |(): &mut (), function: &Function| used_values(function);
    let (used, _) =
        crate::workers::run_jobs(whole.functions, whole.log.options.threads, crate::program::weight, || (), survey);
    for (place, calls) in private {
        let (module, id) = (&*whole.module, whole.functions[place].id);
        let signature = module.signature(id);
        let kept: Vec<bool> = used[place]
            .0
            .iter()
            .zip(&signature.param_attrs)
            .map(|(&is_used, &set)| is_used || module.has_attr(set, AttrKind::InAlloca))
            .collect();
        let result =
            module.types.as_function(module.global(id).value_type).expect("a function has a function type").result;
        let result =
            if calls.iter().any(|&(caller, call)| used[caller].1.contains(call)) { result } else { Type::VOID };
        let params: Vec<Type> = only_kept(&kept, whole.functions[place].params.iter().map(|param| param.ty));
        let ty = module.types.function(result, &params, false);
        if ty == module.global(id).value_type || module.attr_kinds(signature.fn_attrs).intersects(NUMBERING) {
            continue;
        }
        whole.log.count("Number of parameters removed", kept.len() - params.len());
        for &(caller, call) in &calls {
            shorten_call(&mut Editor::new(module, &mut whole.functions[caller]), call, &kept, (ty, result));
        }
        shorten_body(module, &mut whole.functions[place], &kept, result);
        let mut signature = signature.clone();
        signature.param_attrs =
            only_kept(&kept, signature.param_attrs.iter().map(|&set| unreturned(module, set, result)));
        signature.param_spans = only_kept(&kept, signature.param_spans.into_iter());
        signature.result_attrs = if result == Type::VOID { AttrSet::EMPTY } else { signature.result_attrs };
        (whole.module.global_mut(id).value_type, *whole.module.signature_mut(id)) = (ty, signature);
    }
    whole.references.clear();
}

fn only_kept<T>(kept: &[bool], items: impl Iterator<Item = T>) -> Vec<T> {
    items.zip(kept).filter_map(|(item, &is_kept)| is_kept.then_some(item)).collect()
}

fn unreturned(module: &Module, set: AttrSet, result: Type) -> AttrSet {
    if result == Type::VOID { module.attr_sets.without(set, Kinds::of(&[AttrKind::Returned])) } else { set }
}

fn shorten_call(editor: &mut Editor, call: Inst, kept: &[bool], (ty, result): (Type, Type)) {
    let (module, operands) = (editor.module, editor.operands(call));
    let args = only_kept(kept, editor.call_args(call).iter().copied());
    let operands = [&operands[..1], &args, &operands[1 + kept.len()..]].concat();
    let attrs = only_kept(kept, editor.attrs_of_args(call).iter().map(|&set| unreturned(module, set, result)));
    let mut site = CallSite { ty, ..editor.site(call).clone() };
    site.fn_attrs = module.attr_sets.without(site.fn_attrs, NUMBERING);
    if result != editor[call].ty {
        site.result_attrs = AttrSet::EMPTY;
        editor.forget_value(call);
        editor.set_type(call, result);
        editor.set_flags(call, Flags::empty());
        editor.set_name(call, LocalName::default());
        editor.keep_attachments(call, |kind, _| kind == b"prof");
    }
    let site = editor.create_call_site(site, attrs);
    editor.set_op(call, if let Op::Call(_) = editor[call].op { Op::Call(site) } else { Op::Invoke(site) });
    editor.set_operands(call, &operands);
}

fn shorten_body(module: &Module, function: &mut Function, kept: &[bool], result: Type) {
    let mut next = 0..;
    let renumber = |(param, &is_kept): (&Param, &bool)| match is_kept.then(|| next.next()).flatten() {
        Some(index) => Value::param(index),
        None => function.constants.intern(param.ty, Constant::Poison).into(),
    };
    let params: Vec<Value> = function.params.iter().zip(kept).map(renumber).collect();
    function.map_operands(|value| {
        if let ValueKind::Param(index) = value.kind() {
            params.get(index as usize).copied().unwrap_or(value)
        } else {
            value
        }
    });
    function.params = only_kept(kept, std::mem::take(&mut function.params).into_iter());
    let mut editor = Editor::new(module, function);
    for end in editor
        .order
        .iter()
        .map(|&block| editor.terminator(block))
        .filter(|&end| matches!(editor[end].op, Op::Ret) && result == Type::VOID)
        .collect::<Vec<_>>()
    {
        editor.set_operands(end, &[]);
    }
}
