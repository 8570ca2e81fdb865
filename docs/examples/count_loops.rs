//! Two passes of one's own, run beside irc's: one turns a multiplication by a power of two into a shift, and one makes
//! the program count how often its loops go round.
//!
//! `cargo run --example count_loops -- docs/examples/squares.ll` prints the changed module.

use std::error::Error;

use irc::{BinaryOp, Body, Constant, GlobalRef, Kind, Label, Linkage, Module, Operand, Type, Value};

/// A view borrows the body, so a pass first notes what to change, and then changes it.
fn multiply_by_shifting(body: &mut Body) {
    let shiftable = body.function().instructions().filter_map(|instruction| match instruction.kind() {
        Kind::Binary { op: BinaryOp::Mul, left, right: Operand::Constant(Constant::Int(ty, factor), _) }
            if factor > 1 && factor.count_ones() == 1 =>
        {
            Some((instruction.value(), left.value(), ty, factor.ilog2()))
        }
        _ => None,
    });
    for (product, left, ty, bits) in shiftable.collect::<Vec<_>>() {
        body.insert_before(product);
        let bits = body.int(ty, bits.into());
        let shifted = body.binary(BinaryOp::Shl, left, bits);
        body.replace(product, shifted);
    }
}

/// Adds 1 to `counter` on each edge that leads back to a loop's header.
fn count_rounds(body: &mut Body, counter: GlobalRef) {
    let mut back_edges: Vec<(Label, Label)> = Vec::new();
    for each in body.function().loops() {
        let latches = each.header().predecessors().into_iter().filter(|block| each.contains(block));
        back_edges.extend(latches.map(|latch| (latch.label(), each.header().label())));
    }
    for (latch, header) in back_edges {
        let Some(middle) = body.split_edge(latch, header) else { continue };
        let jump = body.function().block(middle).and_then(|block| block.terminator()).map(|jump| jump.value());
        body.insert_before(jump.expect("the new block ends in a jump"));
        let (address, one) = (body.address(counter), body.int(Type::I32, 1));
        let old = body.load(Type::I32, address);
        let new = body.binary(BinaryOp::Add, old, one);
        body.store(new, address);
    }
}

/// Prints `counter` before each `ret`.
fn report(body: &mut Body, counter: GlobalRef) {
    let printf = body.builder().declare("printf", Some(Type::I32), &[Type::PTR], true);
    let returns = body.function().instructions().filter(|instruction| matches!(instruction.kind(), Kind::Ret(_)));
    for ret in returns.map(|ret| ret.value()).collect::<Vec<Value>>() {
        body.insert_before(ret);
        let (format, address) = (body.string("loops went round %d times\n"), body.address(counter));
        let count = body.load(Type::I32, address);
        body.call(printf, &[format, count]);
    }
}

pub fn instrument(module: &mut Module) -> Result<(), irc::Error> {
    module.run_passes("mem2reg")?;
    module.run_pass(multiply_by_shifting)?;
    module.edit(|builder| {
        let counter = builder.variable("rounds", &Constant::Int(Type::I32, 0));
        builder.set(counter, Linkage::Internal);
        for function in builder.definitions() {
            builder.edit(function, |body| count_rounds(body, counter));
        }
        if let Some(main) = builder.find_function("main") {
            builder.edit(main, |body| report(body, counter));
        }
    })?;
    module.run_passes("simplifycfg,dce")
}

pub fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: count_loops FILE")?;
    let mut module = Module::parse(&path, std::fs::read(&path)?)?;
    instrument(&mut module)?;
    print!("{module}");
    Ok(())
}
