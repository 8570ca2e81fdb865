//! The passes that only show something: graphs for Graphviz, in files named as opt names them, and trees as text.

use std::fmt::Write;

use super::module::Whole;
use super::{Context, cfg};
use crate::ir::{Block, Op};
use crate::text::{FunctionText, global_text};

pub fn control_flow(cx: &mut Context) {
    let (function, text) = (&*cx.editor, FunctionText::new(cx.editor.module, &cx.editor));
    let name = global_text(cx.editor.module, function.id);
    let title = quoted(&format!("CFG for '{}' function", &name[1..]));
    let mut dot = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  node [shape=box, fontname=\"Courier\"];\n");
    for &block in &function.order {
        let mut label = quoted(&text.value(block.into())[1..]) + ":\\l";
        for inst in function.insts_of(block) {
            let _ = write!(label, "  {}\\l", quoted(&text.instruction(inst)));
        }
        let _ = writeln!(dot, "  {} [label=\"{label}\"];", node(block));
        let end = function.terminator(block);
        let operands = function.operands(end);
        for (index, target) in operands.iter().enumerate().filter_map(|(index, value)| Some((index, value.as_block()?)))
        {
            let label = match (function[end].op, index) {
                (Op::CondBr, 1) => " [label=\"T\"]".into(),
                (Op::CondBr, _) => " [label=\"F\"]".into(),
                (Op::Switch, 1) => " [label=\"default\"]".into(),
                (Op::Switch, _) => format!(" [label=\"{}\"]", text.value(operands[index - 1])),
                (Op::Invoke(_), _) if index == operands.len() - 1 => " [label=\"unwind\", style=dashed]".into(),
                _ => String::new(),
            };
            let _ = writeln!(dot, "  {} -> {}{label};", node(block), node(target));
        }
    }
    cx.log.report.files.push((file_name(&name[1..]), dot + "}\n"));
}

pub fn dominator_graph(cx: &mut Context) {
    let (editor, text) = (&cx.editor, FunctionText::new(cx.editor.module, &cx.editor));
    let (name, dominators) = (global_text(editor.module, editor.id), editor.dominators());
    let title = quoted(&format!("Dominator tree for '{}' function", &name[1..]));
    let mut dot = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  node [shape=box, fontname=\"Courier\"];\n");
    for block in cfg::dominator_order(&editor.graph(), &dominators).into_iter().map(Block::from_u32) {
        let _ = writeln!(dot, "  {} [label=\"{}\"];", node(block), quoted(&text.value(block.into())[1..]));
        if let Some(parent) = dominators.parent(block.as_u32()) {
            let _ = writeln!(dot, "  {} -> {};", node(Block::from_u32(parent)), node(block));
        }
    }
    cx.log.report.files.push((format!("dom{}", file_name(&name[1..])), dot + "}\n"));
}

pub fn call_graph(whole: &mut Whole) {
    let dot = whole.call_graph();
    whole.log.report.files.push(("callgraph.dot".into(), dot));
}

pub fn dominator_tree(cx: &mut Context) {
    let (editor, text, out) = (&cx.editor, FunctionText::new(cx.editor.module, &cx.editor), &mut cx.log.report.text);
    let (graph, dominators) = (editor.graph(), editor.dominators());
    let _ = writeln!(out, "DominatorTree for function: {}", &global_text(editor.module, editor.id)[1..]);
    let mut levels = vec![0; graph.node_count()];
    for own in cfg::dominator_order(&graph, &dominators) {
        let level = dominators.parent(own).map_or(1, |parent| levels[parent as usize] + 1);
        levels[own as usize] = level;
        let _ = writeln!(out, "{}[{level}] {}", indent(level), text.value(Block::from_u32(own).into()));
    }
}

pub fn loops(cx: &mut Context) {
    let (editor, text, out) = (&cx.editor, FunctionText::new(cx.editor.module, &cx.editor), &mut cx.log.report.text);
    let (graph, tree) = (editor.graph(), editor.loops());
    let _ = writeln!(out, "Loop info for function '{}':", &global_text(editor.module, editor.id)[1..]);
    let mut depths = vec![0; tree.loops.len()];
    for id in tree.order().iter().filter(|&&own| tree.is_header(own)).map(|&header| tree.of(header)) {
        let (header, depth) = (tree.get(id).header, depths[tree.get(id).parent as usize] + 1);
        depths[id as usize] = depth;
        let describe = |&own: &u32| {
            let targets = graph.successors(own);
            let roles = [
                (own == header, "<header>"),
                (targets.contains(&header), "<latch>"),
                (targets.iter().any(|&to| !tree.contains(id, to)), "<exiting>"),
            ];
            roles
                .into_iter()
                .filter(|role| role.0)
                .fold(text.value(Block::from_u32(own).into()), |name, role| name + role.1)
        };
        let blocks: Vec<String> = tree.nodes(id).iter().map(describe).collect();
        let _ = writeln!(out, "{}Loop at depth {depth} containing: {}", indent(2 * (depth - 1)), blocks.join(","));
    }
}

/// Lines of a very deep tree go no further in than this.
const MAX_INDENT: usize = 40;

fn indent(level: usize) -> String {
    "  ".repeat(level.min(MAX_INDENT))
}

fn node(block: Block) -> String {
    format!("block{}", block.as_u32())
}

/// `text` as it goes between double quotes.
pub fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\l")
}

/// File systems allow names of 255 bytes.
const MAX_STEM: usize = 200;

/// A name that stays in the current folder, and differs for different functions.
fn file_name(function: &str) -> String {
    // The name `"0"` is printed with its quotes, so only a function without a name starts with a digit.
    let mut stem = String::from(if function.starts_with(|first: char| first.is_ascii_digit()) { "@" } else { "" });
    for byte in function.trim_matches('"').bytes() {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' => stem.push(byte.into()),
            _ => _ = write!(stem, "%{byte:02X}"),
        }
    }
    if stem.len() > MAX_STEM {
        let hash = std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), &stem);
        stem = format!("{}.{hash:016x}", &stem[..MAX_STEM]);
    }
    format!(".{stem}.dot")
}
