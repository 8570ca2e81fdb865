//! `gc "shadow-stack"`: each function keeps its roots in a record, and links that into a chain while it runs.
//!
//! A record is `{ ptr next, ptr map, ROOTS... }`, and `llvm_gc_root_chain` points to the newest. Its map is the constant
//! `{ i32 roots, i32 described, ptr METADATA... }`, where the roots that have metadata come first. That is the layout
//! which collectors written for LLVM walk. This adds globals, so it runs on the whole program ahead of the back end.

use crate::diagnostic::Diagnostic;
use crate::edit::Editor;
use crate::ir::*;
use crate::program::Program;

const STRATEGY: &[u8] = b"shadow-stack";
const CHAIN: &str = "llvm_gc_root_chain";
/// The personality that runs cleanups and catches nothing.
const C_PERSONALITY: &str = "__gcc_personality_v0";
const FIRST_ROOT: usize = 2;

/// An `alloca` that `llvm.gcroot` marks.
struct Root {
    slot: Inst,
    ty: Type,
    metadata: Option<Const>,
}

/// Whether some function may have roots on the shadow stack.
pub fn is_used(module: &Module) -> bool {
    let has = |strategy| {
        module.order.iter().any(|&id| module.global(id).signature().is_some_and(|own| own.gc == Some(strategy)))
    };
    module.symbols.find(STRATEGY).is_some_and(has)
}

/// Turns the roots of a program whose bodies are held into plain memory. Gives the errors.
pub fn lower(program: &mut Program) -> Vec<Diagnostic> {
    let (mut functions, module) = (program.take_functions(), &mut program.module);
    let (chain, strategy) = (define_chain(module), module.symbols.find(STRATEGY));
    let mut errors = Vec::new();
    for function in &mut functions {
        if module.signature(function.id).gc == strategy {
            errors.extend(lower_function(module, function, chain).err());
        }
    }
    program.hold(functions);
    errors
}

fn add_variable(module: &mut Module, name: &str, ty: Type) -> GlobalId {
    let name = Name::Text(module.symbols.intern(name.as_bytes()));
    let id = module.add_global(Global::new(name, ty, GlobalKind::Variable(Variable::default())));
    module.order.push(id);
    id
}

/// Every module that uses the chain defines it, weakly, unless it has a definition of its own.
fn define_chain(module: &mut Module) -> GlobalId {
    let chain = module.find_named(CHAIN.as_bytes()).unwrap_or_else(|| add_variable(module, CHAIN, Type::PTR));
    let null = module.constants.zero(Type::PTR);
    let global = module.global_mut(chain);
    if let GlobalKind::Variable(Variable { initializer: initializer @ None, .. }) = &mut global.kind {
        (*initializer, global.value_type, global.linkage) = (Some(null), Type::PTR, Linkage::LinkOnce);
    }
    chain
}

fn lower_function(module: &mut Module, function: &mut Function, chain: GlobalId) -> Result<(), Diagnostic> {
    let roots = take_roots(module, function)?;
    if roots.is_empty() {
        return Ok(());
    }
    let map = define_map(module, function, &roots);
    let mut editor = Editor::new(module, function);
    let needs_personality = catch_exceptions(&mut editor);
    let [chain, map] = [chain, map].map(|id| editor.pool().intern(Type::PTR, Constant::Global(id)).into());
    let record = push_record(&mut editor, &roots, chain, map);
    for exit in exits(&editor) {
        let mut before = editor.before(exit);
        let next = before.load(Type::PTR, record, None);
        before.store(next.into(), chain, None);
    }
    if needs_personality && module.signature(function.id).personality.is_none() {
        let personality = module.declare_function(C_PERSONALITY, module.types.function(Type::I32, &[], true));
        module.signature_mut(function.id).personality =
            Some(module.constants.intern(Type::PTR, Constant::Global(personality)));
    }
    Ok(())
}

/// Removes the calls of `llvm.gcroot`, and gives their roots in the record's order.
fn take_roots(module: &Module, function: &mut Function) -> Result<Vec<Root>, Diagnostic> {
    let marks = |&inst: &Inst| {
        let name = function.callee(inst).and_then(|callee| module.name_of(module.global(callee)));
        matches!(function[inst].op, Op::Call(_)) && function[inst].ty == Type::VOID && name == Some(b"llvm.gcroot")
    };
    let (mut roots, mut seen) = (Vec::new(), hashbrown::HashSet::new());
    for call in function.all_insts().filter(marks).collect::<Vec<_>>() {
        let root = root_of(function, call).ok_or_else(|| {
            let message = "`llvm.gcroot` takes an `alloca` of one value, and a constant pointer";
            Diagnostic::error(function[call].span, message)
        })?;
        roots.extend(seen.insert(root.slot).then_some(root));
        function.remove(call);
    }
    roots.sort_by_key(|root| root.metadata.is_none());
    Ok(roots)
}

fn root_of(function: &Function, call: Inst) -> Option<Root> {
    let &[pointer, metadata] = function.call_args(call) else { return None };
    // Typed pointers needed a cast to `i8**`.
    let source = |&value: &Value| function.operands_if(value, Op::Cast(CastOp::BitCast)).map(|operands| operands[0]);
    let slot = std::iter::successors(Some(pointer), source).take(function.insts.len()).last()?.as_inst()?;
    let Op::Alloca { element, .. } = function[slot].op else { return None };
    let is_single = function.operands(slot).iter().all(|&count| function.as_int(count).is_some_and(ApInt::is_one));
    let metadata = metadata.as_const().filter(|&metadata| function.constants.type_of(metadata) == Type::PTR)?;
    let root =
        Root { slot, ty: element, metadata: Some(metadata).filter(|&metadata| !function.constants.is_zero(metadata)) };
    (is_single && function[slot].ty == Type::PTR).then_some(root)
}

fn define_map(module: &Module, function: &mut Function, roots: &[Root]) -> GlobalId {
    let (pool, metadata): (_, Vec<Const>) =
        (&mut function.constants, roots.iter().filter_map(|root| root.metadata).collect());
    let mut fields = [roots.len(), metadata.len()].map(|count| pool.int(Type::I32, count as i128)).to_vec();
    fields.extend(metadata);
    let types: Vec<Type> = fields.iter().map(|&field| pool.type_of(field)).collect();
    let map = pool.aggregate(module.types.structure(&types), &fields);
    module.define_table(&format!("__gc_{}", function.id.as_u32()), pool, map)
}

/// Makes the record, with its roots cleared, the newest one. Gives its address.
fn push_record(editor: &mut Editor, roots: &[Root], chain: Value, map: Value) -> Value {
    let fields: Vec<Type> = [Type::PTR; FIRST_ROOT].into_iter().chain(roots.iter().map(|root| root.ty)).collect();
    let (source, entry) = (editor.module.types.structure(&fields), editor.entry());
    let mut start = editor.at_start(entry);
    let record = start.instruction(Op::Alloca { element: source, align: None }, Flags::empty(), Type::PTR, &[]).into();
    let mut initial = vec![start.load(Type::PTR, chain, None).into(), map];
    initial.extend(roots.iter().map(|root| Value::from(start.editor.pool().zero(root.ty))));
    let mut places = Vec::new();
    for (index, value) in (0..).zip(initial) {
        let [first, field] = [0, index].map(|index| start.editor.int(Type::I32, index));
        let place = start.op(Op::GetElementPtr { source }, Flags::empty(), Type::PTR, &[record, first, field]);
        start.store(value, place, None);
        places.push(place);
    }
    start.store(record, chain, None);
    // A root lasts as long as the record does.
    for (root, &place) in roots.iter().zip(&places[FIRST_ROOT..]) {
        let markers: Vec<Inst> =
            editor.users(root.slot.into()).filter(|&user| editor.facts().is_lifetime_marker(user)).collect();
        markers.into_iter().for_each(|marker| editor.erase_dead(marker));
        editor.replace(root.slot, place);
    }
    record
}

/// Has every exception that leaves the function do so by a `resume`. Tells whether that took a new landing pad.
fn catch_exceptions(editor: &mut Editor) -> bool {
    let (facts, insts): (_, Vec<Inst>) = (editor.facts(), editor.all_insts().collect());
    let escapes = |&call: &Inst| {
        matches!(editor[call].op, Op::Call(_))
            && !is_musttail(editor, call)
            && !facts.call_facts(call).promises.contains(Promises::NO_UNWIND)
            && editor.callee(call).is_none_or(|callee| !editor.module.is_reserved(editor.module.global(callee)))
    };
    let unwinds = !editor.module.has_attr(facts.signature().fn_attrs, AttrKind::NoUnwind);
    let calls: Vec<Inst> = insts.iter().copied().filter(|call| unwinds && escapes(call)).collect();
    // The unwinder would pass over a pad that catches only other types.
    for pad in insts {
        if unwinds && editor[pad].op == Op::LandingPad {
            editor.set_flags(pad, editor[pad].flags | Flags::CLEANUP);
        }
    }
    let Some(&first) = calls.first() else { return false };
    let (block, span) = (editor.append_block(None), editor[first].span);
    let pad = editor.create(Op::LandingPad, editor.module.types.structure(&[Type::PTR, Type::I32]), &[], span);
    let resume = editor.create(Op::Resume, Type::VOID, &[pad.into()], span);
    editor.set_flags(pad, Flags::CLEANUP);
    [pad, resume].into_iter().for_each(|inst| editor.insert(inst, Position::End(block)));
    calls.into_iter().rev().for_each(|call| editor.add_unwind_edge(call, block, block));
    true
}

fn is_musttail(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].op, Op::Call(site) if function.calls[site].tail == Some(TailKind::MustTail))
}

/// The instructions by which control leaves the function.
fn exits(function: &Function) -> Vec<Inst> {
    let leaves = |&inst: &Inst| matches!(function[inst].op, Op::Ret | Op::Resume) || is_musttail(function, inst);
    function.order.iter().filter_map(|&block| function.insts_of(block).find(leaves)).collect()
}
