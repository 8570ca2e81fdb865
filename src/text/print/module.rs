//! Whole functions, which workers print, and the module that is put together from them.

use hashbrown::HashMap;

use super::{Names, Printer};
use crate::buffer::push_number;
use crate::ir::*;

/// Metadata is cut into chunks of about this size, since one growing buffer would need twice the memory.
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

/// The text of `module`, as chunks to write in order. `bodies` are its definitions.
pub fn print_module(module: &Module, bodies: Vec<BodyText>) -> Vec<Vec<u8>> {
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
    for (id, node) in module.metadata.iter() {
        printer.node(id, node);
        if printer.out.len() >= CHUNK_BYTES {
            chunks.push(printer.out.clone());
            printer.out.clear();
        }
    }
    printer.out.append(&mut own_nodes);
    printer.summary();
    chunks.push(out);
    chunks
}
