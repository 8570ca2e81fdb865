//! Removes the globals that nothing needs.

use cranelift_entity::EntitySet;
use hashbrown::{HashMap, HashSet};

use super::Whole;
use super::references::each_global;
use crate::ir::*;
use crate::program::weight;
use crate::workers::consume_jobs;

/// The members of a comdat stay or go together.
pub fn remove_unreferenced(whole: &mut Whole) {
    whole.survey();
    let (module, places) = (&*whole.module, whole.places());
    let mut members: HashMap<Symbol, Vec<GlobalId>> = HashMap::new();
    module
        .order
        .iter()
        .for_each(|&id| _ = module.global(id).comdat.map(|comdat| members.entry(comdat).or_default().push(id)));
    // Debug records are no references, but may be printed as calls.
    let is_root = |global: &Global| match global.is_declaration() {
        true => module.name_of(global).is_some_and(|name| name.starts_with(b"llvm.dbg.")),
        false => !global.linkage.is_discardable(),
    };
    let mut pending: Vec<GlobalId> = module.order.iter().copied().filter(|&id| is_root(module.global(id))).collect();
    let (mut live, mut seen) = (EntitySet::new(), EntitySet::new());
    while let Some(id) = pending.pop() {
        if live.insert(id) {
            let global = module.global(id);
            pending.extend(global.comdat.and_then(|comdat| members.remove(&comdat)).into_iter().flatten());
            global.constants().for_each(|constant| {
                each_global(&module.constants, constant, &mut seen, &mut |held| pending.push(held))
            });
            pending.extend(
                places[id.as_u32() as usize]
                    .into_iter()
                    .flat_map(|place| &whole.references[place].globals)
                    .map(|&(id, _)| id),
            );
        }
    }
    let dead: HashSet<GlobalId> = module.order.iter().copied().filter(|&id| !live.contains(id)).collect();
    whole.log.count("Number of globals removed", dead.len());
    whole.module.comdats.retain(|(name, _)| !members.contains_key(name));
    if !dead.is_empty() {
        drop_bodies(whole, &dead);
        for function in
            whole.functions.iter_mut().filter(|function| function.has_records() || !function.attachments.is_empty())
        {
            function.forget_globals(&dead);
        }
        whole.module.remove_globals(&dead);
    }
}

fn drop_bodies(whole: &mut Whole, dead: &HashSet<GlobalId>) {
    let mut functions = whole.functions.iter();
    whole.references.retain(|_| functions.next().is_some_and(|function| !dead.contains(&function.id)));
    let gone: Vec<Function> = whole.functions.extract_if(.., |function| dead.contains(&function.id)).collect();
    consume_jobs(
        gone,
        whole.log.options.threads,
        |function| weight(function) / 16,
        || (),
        |(), function| drop(function),
    );
}

/// Makes declarations of the definitions that are only there to be inlined.
pub fn drop_available_externally(whole: &mut Whole) {
    let module = &mut *whole.module;
    let is_copy = |&id: &GlobalId| {
        let global = module.global(id);
        global.linkage == Linkage::AvailableExternally
            && (global.variable().is_some() || global.signature().is_some_and(|own| own.labels.is_empty()))
    };
    let mut copies: HashSet<GlobalId> = module.order.iter().copied().filter(is_copy).collect();
    // An alias needs a definition.
    for &id in &module.order {
        if let GlobalKind::Alias(target) = module.global(id).kind {
            each_global(&module.constants, target, &mut EntitySet::new(), &mut |held| _ = copies.remove(&held));
        }
    }
    for &id in &copies {
        let global = module.global_mut(id);
        (global.linkage, global.comdat, global.attachments) = (Linkage::External, None, Vec::new());
        match &mut global.kind {
            GlobalKind::Variable(variable) => variable.initializer = None,
            GlobalKind::Function(own) => {
                (own.defined, own.personality, own.prefix, own.prologue) = (false, None, None, None)
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
    }
    whole.log.count("Number of definitions made declarations", copies.len());
    drop_bodies(whole, &copies);
}
