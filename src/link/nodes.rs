//! Copies the metadata nodes that the result refers to. Equal nodes become one unless they are `distinct`, as in LLVM.

use std::hash::BuildHasher;

use cranelift_entity::EntitySet;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::ids::Ids;
use crate::ir::*;

/// The result's nodes.
#[derive(Default)]
pub struct SharedNodes {
    pub nodes: Nodes,
    unique: HashTable<(u64, NodeId)>,
}

#[derive(Clone, Copy)]
enum Step {
    Enter(NodeId),
    /// All that it refers to has an id by now.
    Leave(NodeId),
}

impl SharedNodes {
    pub fn intern(&mut self, node: Node) -> NodeId {
        // A location's scope belongs to one function, so no other input has its like.
        if let Node::Location(_) = node {
            return self.nodes.push(node);
        }
        let hash = FixedState::default().hash_one(&node);
        let entry = self.unique.entry(hash, |&(_, id)| self.nodes.get(id) == Some(&node), |&(hash, _)| hash);
        entry.or_insert_with(|| (hash, self.nodes.push(node))).get().1
    }

    /// Copies `roots`, which are nodes of `from`, and all that they lead to.
    ///
    /// A node is copied after those that it refers to, so that equal ones can be found. One that is `distinct`, or on
    /// a cycle, gets its id first.
    pub fn import(&mut self, import: &mut Importer<Ids>, from: &Module, roots: Vec<NodeId>) {
        import.ids.nodes.to_mut().resize(from.metadata.count(), None.into());
        let (mut steps, mut entered) = (Vec::new(), EntitySet::<NodeId>::with_capacity(from.metadata.count()));
        let node = |id| from.metadata.get(id).expect("the reader refuses a reference to no node");
        let mut postponed = std::collections::VecDeque::new();
        for root in roots {
            steps.push(Step::Enter(root));
            while let Some(step) = steps.pop() {
                let (Step::Enter(id) | Step::Leave(id)) = step;
                let copy = import.ids.nodes[id.as_u32() as usize].expand();
                let open = |id: NodeId, steps: &mut Vec<Step>| {
                    steps.push(Step::Leave(id));
                    node(id).each_reference(&mut |next| steps.push(Step::Enter(next)));
                };
                let new = match (step, copy) {
                    (Step::Enter(_), Some(_)) => None,
                    (Step::Enter(_), None) if node(id).is_distinct() => {
                        postponed.push_back(id);
                        Some(self.nodes.reserve())
                    }
                    (Step::Enter(_), None) if entered.insert(id) => {
                        open(id, &mut steps);
                        None
                    }
                    (Step::Enter(_), None) => Some(self.nodes.reserve()),
                    (Step::Leave(_), Some(copy)) => {
                        self.nodes.set(copy, import.node(node(id)));
                        None
                    }
                    (Step::Leave(_), None) => Some(self.intern(import.node(node(id)))),
                };
                if let Some(new) = new {
                    import.ids.nodes.to_mut()[id.as_u32() as usize] = new.into();
                }
                if steps.is_empty()
                    && let Some(next) = postponed.pop_front()
                {
                    open(next, &mut steps);
                }
            }
        }
    }
}
