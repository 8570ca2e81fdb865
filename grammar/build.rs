//! Generates the parser from `ir.lalrpop`.

use std::path::Path;

/// The generated functions that run once for each token or reduction. Left as calls, they make the parser keep each
/// token in memory, and then stall on reading it back.
const PER_TOKEN: [&str; 5] =
    ["fn __token_to_integer<", "fn __token_to_symbol<", "fn token_to_symbol(", "fn __goto(", "fn __reduce<"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=grammar/ir.lalrpop");
    let out = std::env::var("OUT_DIR")?;
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(&out).emit_whitespace(false).process()?;
    let generated = std::fs::read_to_string(Path::new(&out).join("ir.rs"))?;
    let inlined =
        PER_TOKEN.iter().fold(generated, |text, start| text.replace(start, &format!("#[inline(always)] {start}")));
    Ok(std::fs::write(Path::new(&out).join("parser.rs"), inlined)?)
}
