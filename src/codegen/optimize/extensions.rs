//! Makes a narrow load extend the sign itself, where no use needs the zeros.

use super::PerValue;
use crate::codegen::lir::{Func, Known, Mem, Op, Value};

pub fn sign_extend_loads(func: &mut Func, uses: &PerValue<u8>) {
    let narrow = |value: Value| match func[value].op {
        Op::Load(mem) if func[value].ty.is_int() && mem.bytes < 4 && !mem.signed => Some(8 * mem.bytes),
        _ => None,
    };
    // How many uses of each load take either extension, and the extensions that would become needless.
    let (mut indifferent, mut extensions) = (PerValue::<u8>::new(), Vec::new());
    for &node in func.blocks.values().flat_map(|data| &data.nodes) {
        let op = func[node].op;
        if !matches!(op, Op::SignExtend(_) | Op::Store(_) | Op::Cmp(_) | Op::And) {
            continue;
        }
        let load = func.arg(node, 0);
        let Some(bits) = narrow(load) else { continue };
        let is_below =
            |limit: i64| func.as_int(func.arg(node, 1)).is_some_and(|constant| (0..limit).contains(&constant));
        let is_indifferent = match op {
            Op::SignExtend(from) => from == bits,
            Op::Store(mem) => 8 * mem.bytes <= bits,
            Op::Cmp(predicate) => !predicate.is_signed() && is_below(1 << (bits - 1)),
            _ => is_below(1 << bits),
        };
        indifferent[load] = indifferent[load].saturating_add(is_indifferent.into());
        if op == Op::SignExtend(bits) {
            extensions.push((node, load));
        }
    }
    for (extension, load) in
        extensions.into_iter().filter(|&(_, load)| indifferent[load] == uses[load] && uses[load] < u8::MAX)
    {
        let Op::Load(mem) = func[load].op else { unreachable!("only loads are listed") };
        func[load].op = Op::Load(Mem { signed: true, ..mem });
        func[load].known = Known::extended(func[load].ty, 8 * u32::from(mem.bytes), true);
        debug_assert!(is_redundant(func, extension), "the next pass removes the extension");
    }
}

/// Whether `node` is an extension that changes nothing.
pub fn is_redundant(func: &Func, node: Value) -> bool {
    matches!(func[node].op, Op::SignExtend(bits) if u32::from(func[func.arg(node, 0)].known.sign_bits + bits) > func[node].ty.bits())
}
