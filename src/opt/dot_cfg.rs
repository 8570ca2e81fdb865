//! Draws a function's control flow for Graphviz, in a file named as opt names it: `.NAME.dot`.

use std::fmt::Write;

use super::Context;
use crate::ir::{Block, Op};
use crate::text::{FunctionText, global_text};

pub fn run(cx: &mut Context) {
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
    cx.report.files.push((file_name(&name[1..]), dot + "}\n"));
}

fn node(block: Block) -> String {
    format!("block{}", block.as_u32())
}

/// `text` as it goes between double quotes.
fn quoted(text: &str) -> String {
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
