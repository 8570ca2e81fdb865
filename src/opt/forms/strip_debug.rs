//! `strip-debug`: removes all debug information, also from `optnone` functions.
//!
//! Once nothing points to it, the metadata that is still in use is copied to a new arena, and the rest is left behind.
//! The module's flags stay, as in opt.

use hashbrown::{HashMap, HashSet};

use crate::edit::Editor;
use crate::ir::*;
use crate::opt::module::Whole;

/// The attachments of instructions that point into debug information.
const DEBUG_KINDS: [&[u8]; 2] = [b"DIAssignID", b"heapallocsite"];

pub fn run(whole: &mut Whole) {
    let removed = strip_debug(whole.module, whole.functions);
    whole.log.count("Number of metadata nodes removed", removed);
    whole.references.clear();
    whole.has_renumbered_nodes = true;
}

/// The pass by itself, so that a tool need not link the others. Returns how many nodes went.
pub fn strip_debug(module: &mut Module, functions: &mut [Function]) -> usize {
    module.grant_requests();
    let is_debug_intrinsic = |&id: &GlobalId| {
        let global = module.global(id);
        global.signature().is_some() && module.name_of(global).is_some_and(|name| name.starts_with(b"llvm.dbg."))
    };
    let intrinsics: HashSet<GlobalId> = module.order.iter().copied().filter(is_debug_intrinsic).collect();
    for function in functions.iter_mut() {
        strip_body(&mut Editor::new(module, function), &intrinsics);
    }
    module.remove_globals(&intrinsics);
    let dbg = module.symbols.intern(b"dbg");
    for id in module.order.clone() {
        module.global_mut(id).attachments.retain(|pair| pair.kind != dbg);
    }
    module.named_metadata.retain(|list| {
        let name = module.symbols.get(list.name);
        !name.starts_with(b"llvm.dbg.") && name != b"llvm.gcov"
    });
    let before = module.metadata.iter().count();
    keep_used_nodes(module, functions);
    before.saturating_sub(module.metadata.count())
}

fn strip_body(editor: &mut Editor, intrinsics: &HashSet<GlobalId>) {
    for record in editor.all_records().map(|(id, _)| id).collect::<Vec<_>>() {
        editor.remove_record(record);
    }
    for inst in editor.all_insts().collect::<Vec<_>>() {
        let hints = editor.attachment(editor.module, inst, "llvm.loop").and_then(Item::tuple);
        let has_only_lines = hints.is_some_and(|all| all.len() > 1 && all[1..].iter().all(|hint| hint.is_location()));
        editor
            .keep_attachments(inst, |kind, _| !(DEBUG_KINDS.contains(&kind) || has_only_lines && kind == b"llvm.loop"));
        editor.drop_location(inst);
        let is_idle = editor[inst].ty == Type::VOID && !editor[inst].op.is_terminator();
        if is_idle && editor.callee(inst).is_some_and(|callee| intrinsics.contains(&callee)) {
            editor.erase_dead(inst);
        }
    }
}

/// The nodes of one old arena that have been mentioned.
#[derive(Default)]
struct Mentioned {
    ids: HashMap<NodeId, NodeId>,
    /// The old and the new id of each that is not copied yet.
    pending: Vec<(NodeId, NodeId)>,
}

/// Gives each node a place in the new arena when it is first mentioned. A function's own nodes move there too.
#[derive(Default)]
struct Survivors {
    nodes: Nodes,
    of_module: Mentioned,
    of_function: Mentioned,
}

fn keep_used_nodes(module: &mut Module, functions: &mut [Function]) {
    let (mut survivors, mut pool) = (Survivors::default(), module.constants.clone());
    let mut import = Importer::new(&mut survivors, &module.constants, &mut pool);
    let lists: Vec<Vec<Metadata>> = module
        .named_metadata
        .iter()
        .map(|list| list.nodes.iter().map(|node| import.metadata(node)).collect())
        .collect();
    let attachments_of =
        |&id: &GlobalId| module.global(id).attachments.iter().map(|it| import.attachment(it)).collect();
    let attachments: Vec<Vec<Attachment>> = module.order.iter().map(attachments_of).collect();

    for function in functions {
        // A copy of a body takes all its own nodes along, used or not.
        let own_nodes = std::mem::take(&mut function.nodes);
        let copy = function.copy(function.id, &mut survivors);
        function.nodes = own_nodes;
        copy_pending(&mut survivors, module, Some(function), &mut pool);
        (*function, survivors.of_function) = (copy, Mentioned::default());
    }
    copy_pending(&mut survivors, module, None, &mut pool);

    (module.metadata, module.constants) = (survivors.nodes, pool);
    module.named_metadata.iter_mut().zip(lists).for_each(|(list, nodes)| list.nodes = nodes);
    for (id, attachments) in module.order.clone().into_iter().zip(attachments) {
        module.global_mut(id).attachments = attachments;
    }
}

/// Copies the mentioned nodes of `owner`, or else of the module. Tuples lose the locations that those of loops have.
fn copy_pending(survivors: &mut Survivors, module: &Module, owner: Option<&Function>, pool: &mut Constants) {
    let mut import = Importer::new(survivors, owner.map_or(&module.constants, |owner| &owner.constants), pool);
    loop {
        let mentioned = if owner.is_some() { &mut import.ids.of_function } else { &mut import.ids.of_module };
        let Some((old, new)) = mentioned.pending.pop() else { return };
        let node = owner.map_or_else(|| module.metadata.get(old), |owner| owner.node(module, old));
        let mut node = node.expect("a node that is mentioned is defined").clone();
        if let Node::Generic(tuple) = &mut node
            && tuple.kind.is_none()
        {
            let fields = std::mem::take(&mut tuple.fields).into_iter();
            tuple.fields = fields.filter(|(_, field)| !Item::new(module, owner, field).is_location()).collect();
        }
        let copy = import.node(&node);
        import.ids.nodes.set(new, copy);
    }
}

impl Mentioned {
    fn place(&mut self, old: NodeId, nodes: &mut Nodes) -> NodeId {
        *self.ids.entry(old).or_insert_with(|| {
            let new = nodes.reserve();
            self.pending.push((old, new));
            new
        })
    }
}

impl Remap for Survivors {
    fn node(&mut self, id: NodeId) -> NodeId {
        self.of_module.place(id, &mut self.nodes)
    }

    fn own_node(&mut self, id: NodeId) -> NodeId {
        self.of_function.place(id, &mut self.nodes)
    }
}
