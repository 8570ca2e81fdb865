//! The order in which functions are finished: callees first, and the same on any number of threads.

use cranelift_entity::EntitySet;

use super::Whole;
use super::references::each_global;
use crate::ir::GlobalId;

/// Appends to `order` what `root` leads to and `is_seen` lacks, each node after those that it leads to.
fn postorder(
    root: usize,
    edges: &[Vec<usize>],
    follows: impl Fn(usize) -> bool,
    is_seen: &mut [bool],
    order: &mut Vec<usize>,
) {
    let mut stack = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then(|| (root, edges[root].iter())));
    while let Some((_, rest)) = stack.last_mut() {
        match rest.find(|&&next| !is_seen[next] && follows(next)) {
            Some(&next) => {
                is_seen[next] = true;
                stack.push((next, edges[next].iter()));
            }
            None => order.extend(stack.pop().map(|(node, _)| node)),
        }
    }
}

/// The places of the functions, each after those that it refers to, directly or through variables. A cycle is cut where
/// it leads to a function whose place fails `is_wanted`, as far as that can be.
pub fn callees_first(whole: &mut Whole, is_wanted: &dyn Fn(usize) -> bool) -> Vec<usize> {
    whole.survey();
    let (module, places) = (&*whole.module, whole.places());
    let node = |id: GlobalId| id.as_u32() as usize;
    let (mut edges, mut sources) = (vec![Vec::new(); places.len()], vec![Vec::new(); places.len()]);
    for &id in &module.order {
        let own = &mut edges[node(id)];
        match places[node(id)] {
            Some(place) => own.extend(whole.references[place].globals.iter().map(|&(id, _)| node(id))),
            None => module.global(id).constants().for_each(|value| {
                each_global(&module.constants, value, &mut EntitySet::new(), &mut |id| own.push(node(id)))
            }),
        }
        own.iter().for_each(|&to| sources[to].push(node(id)));
    }
    // Kosaraju's method, on the reversed graph, finds the components with callees first.
    let (mut finishes, mut is_seen) = (Vec::new(), vec![false; places.len()]);
    module.order.iter().rev().for_each(|&id| postorder(node(id), &sources, |_| true, &mut is_seen, &mut finishes));
    let (mut order, mut component) = (Vec::new(), Vec::new());
    let (mut is_found, mut is_placed) = (vec![false; places.len()], vec![false; places.len()]);
    for &root in finishes.iter().rev() {
        postorder(root, &edges, |_| true, &mut is_found, &mut component);
        let follows = |next: usize| places[next].is_some_and(is_wanted);
        component.drain(..).for_each(|member| postorder(member, &edges, follows, &mut is_placed, &mut order));
    }
    let size = |node: usize| places[node].map_or(0, |place| whole.references[place].size + 1);
    by_urgency(&mut order, &edges, &size);
    order.into_iter().filter_map(|node| places[node]).collect()
}

/// Puts first the nodes that the heaviest chain of callers waits for. Callees still come first, also those that a caller
/// finds in a table, and neighbours seldom wait for each other.
fn by_urgency(order: &mut [usize], edges: &[Vec<usize>], size: &dyn Fn(usize) -> usize) {
    let (mut waiting, mut is_settled) = (vec![0; edges.len()], vec![false; edges.len()]);
    for &node in order.iter().rev() {
        waiting[node] += size(node);
        is_settled[node] = true;
        for &callee in edges[node].iter().filter(|&&callee| !is_settled[callee]) {
            waiting[callee] = waiting[callee].max(waiting[node]);
        }
    }
    order.sort_by_key(|&node| std::cmp::Reverse(waiting[node]));
}
