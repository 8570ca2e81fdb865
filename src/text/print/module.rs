//! Whole functions, which workers print, and the module that is put together from them.

use std::io::{self, Write};

use hashbrown::HashMap;

use super::{Names, Printer};
use crate::buffer::push_number;
use crate::ir::*;

/// Metadata is written in chunks of about this size.
const CHUNK_BYTES: usize = 1 << 16;

/// A printed definition.
pub struct BodyText {
    id: GlobalId,
    /// The definition, then the function's own metadata nodes.
    text: Vec<u8>,
    nodes_start: usize,
    node_count: usize,
    holes: Vec<(usize, u32)>,
}

/// The header and body of `function`. `scratch` is a buffer to reuse.
pub fn print_function(module: &Module, function: &Function, scratch: &mut Vec<u8>) -> BodyText {
    const BYTES_PER_INSTRUCTION: usize = 48;
    scratch.clear();
    scratch.reserve(function.insts.len() * BYTES_PER_INSTRUCTION);
    let names = Names::new(function);
    let mut printer = Printer::in_function(module, function, &names, scratch);
    printer.definition();
    let nodes_start = printer.out.len();
    function.nodes.iter().enumerate().for_each(|(index, node)| printer.node(NodeId::local(index), node));
    let holes = printer.holes;
    // The copy has no spare room, which matters because every body's text is held until the end.
    BodyText { id: function.id, text: scratch.clone(), nodes_start, node_count: function.nodes.len(), holes }
}

impl BodyText {
    /// The definition, with the function's own nodes numbered from `first`. Their lines are added to `nodes`.
    fn finish(self, first: usize, nodes: &mut Vec<u8>) -> Vec<u8> {
        if self.node_count == 0 {
            return self.text;
        }
        let fill = |range: std::ops::Range<usize>, out: &mut Vec<u8>| {
            let mut done = range.start;
            for &(at, index) in self.holes.iter().filter(|(at, _)| range.contains(at)) {
                out.extend_from_slice(&self.text[std::mem::replace(&mut done, at)..at]);
                push_number(out, first + index as usize);
            }
            out.extend_from_slice(&self.text[done..range.end]);
        };
        let mut definition = Vec::new();
        fill(0..self.nodes_start, &mut definition);
        fill(self.nodes_start..self.text.len(), nodes);
        definition
    }
}

/// The text of a module. Its metadata nodes, which may be most of it, are printed only as they are written.
pub struct ModuleText<'a> {
    module: &'a Module,
    before_nodes: Vec<Vec<u8>>,
    after_nodes: Vec<u8>,
}

impl<'a> ModuleText<'a> {
    /// `bodies` are the definitions of `module`.
    pub fn new(module: &'a Module, bodies: Vec<BodyText>) -> ModuleText<'a> {
        let mut bodies: HashMap<GlobalId, BodyText> = bodies.into_iter().map(|body| (body.id, body)).collect();
        let (mut chunks, mut out) = (Vec::new(), Vec::new());
        let (mut next_node, mut own_nodes) = (module.metadata.count(), Vec::new());
        Printer::new(module, &mut out).preamble();
        let mut after_function = true;
        for &id in &module.order {
            let signature = module.global(id).signature();
            if (after_function || signature.is_some()) && !(out.is_empty() && chunks.is_empty()) {
                out.push(b'\n');
            }
            after_function = signature.is_some();
            if signature.is_some_and(|signature| signature.defined) {
                let body = bodies.remove(&id).expect("every definition has been printed");
                let first = next_node;
                next_node += body.node_count;
                chunks.extend([std::mem::take(&mut out), body.finish(first, &mut own_nodes)]);
            } else {
                Printer::new(module, &mut out).global(id);
            }
        }
        let mut printer = Printer::new(module, &mut out);
        printer.postamble();
        printer.text_if(next_node > 0, "\n");
        chunks.push(out);
        Printer::new(module, &mut own_nodes).summary();
        ModuleText { module, before_nodes: chunks, after_nodes: own_nodes }
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.before_nodes.iter().try_for_each(|chunk| out.write_all(chunk))?;
        let mut chunk = Vec::new();
        for (id, node) in self.module.metadata.iter() {
            Printer::new(self.module, &mut chunk).node(id, node);
            if chunk.len() >= CHUNK_BYTES {
                out.write_all(&chunk)?;
                chunk.clear();
            }
        }
        out.write_all(&chunk).and_then(|()| out.write_all(&self.after_nodes))
    }
}
