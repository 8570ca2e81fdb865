//! Applies each numeric operator to edge values and to every pair of them, and hashes the results.

/// Each type's edge values are in memory, eight bytes apart. A NaN is hashed by its quiet bit alone, unless the
/// operator only moves bits.
pub const MODULE: &str = "(memory 1)
    (func $i32 (param i32) (result i64) (i64.extend_i32_u (local.get 0)))
    (func $i64 (param i64) (result i64) (local.get 0))
    (func $f32.bits (param f32) (result i64) (call $i32 (i32.reinterpret_f32 (local.get 0))))
    (func $f64.bits (param f64) (result i64) (i64.reinterpret_f64 (local.get 0)))
    (func $f32 (param f32) (result i64) (i64.and (call $f32.bits (local.get 0))
        (select (i64.const -1) (i64.const 0x7fc00000) (f32.eq (local.get 0) (local.get 0)))))
    (func $f64 (param f64) (result i64) (i64.and (call $f64.bits (local.get 0))
        (select (i64.const -1) (i64.const 0x7ff8000000000000) (f64.eq (local.get 0) (local.get 0)))))";

const INTEGERS: &str = "0 1 -1 2 -7 31 32 33 63 64 0x80 0x8000 0x7fffffff 0x80000000 0x1000001 0xfedcba98";
const WIDE_INTEGERS: &str = "0x100000000 0x7fffffffffffffff 0x8000000000000000 0x20000020000001 0x8000008000000001";
const FLOATS: &str = "0 -0 0.5 -0.5 1 -1.5 2.5 0.1 0x1p-149 0x1.fffffep22 0x1p31 -0x1p31 0x1p32 0x1p63 -0x1p63 0x1p64 \
    0x1.fffffep127 inf -inf nan -nan:0x1";
const WIDE_FLOATS: &str = "0x1p-1074 0x1.000001p0 0x1.0000010000001p0 4294967295.5 0x1.fffffffffffffp1023";

pub fn cases() -> Vec<String> {
    let mut cases = Vec::new();
    let mut add = |result: &str, operators: &str, operand: &str, arity: usize| {
        cases.extend(operators.split(' ').map(|operator| case(result, operator, operand, arity)));
    };
    for ty in ["i32", "i64"] {
        let named = |operators| qualify(ty, operators);
        add(ty, &named("clz ctz popcnt extend8_s extend16_s"), ty, 1);
        add(ty, &named("add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl rotr"), ty, 2);
        add("i32", &named("eqz"), ty, 1);
        add("i32", &named("eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"), ty, 2);
        for float in ["f32", "f64"] {
            add(ty, &format!("{ty}.trunc_sat_{float}_s {ty}.trunc_sat_{float}_u"), float, 1);
            add(float, &format!("{float}.convert_{ty}_s {float}.convert_{ty}_u"), ty, 1);
        }
    }
    for ty in ["f32", "f64"] {
        let named = |operators| qualify(ty, operators);
        add(ty, &named("sqrt ceil floor trunc nearest"), ty, 1);
        add(ty, &named("add sub mul div min max"), ty, 2);
        add(&format!("{ty}.bits"), &named("neg abs"), ty, 1);
        add(&format!("{ty}.bits"), &named("copysign"), ty, 2);
        add("i32", &named("eq ne lt gt le ge"), ty, 2);
    }
    add("i32", "i32.wrap_i64", "i64", 1);
    add("i64", "i64.extend32_s", "i64", 1);
    add("i64", "i64.extend_i32_s i64.extend_i32_u", "i32", 1);
    add("f32", "f32.demote_f64", "f64", 1);
    add("f64", "f64.promote_f32", "f32", 1);
    cases
}

fn qualify(ty: &str, operators: &str) -> String {
    operators.split(' ').map(|operator| format!("{ty}.{operator}")).collect::<Vec<_>>().join(" ")
}

/// The code that stores the edge values of `ty`, and the bytes that they take.
fn fill(ty: &str) -> (String, usize) {
    let (narrow, wide) = if ty.starts_with('i') { (INTEGERS, WIDE_INTEGERS) } else { (FLOATS, WIDE_FLOATS) };
    let values = narrow.split(' ').chain(wide.split(' ').filter(|_| ty.ends_with("64")));
    let store = |(index, value)| format!("({ty}.store (i32.const {}) ({ty}.const {value}))", 8 * index);
    let stores: Vec<String> = values.enumerate().map(store).collect();
    (stores.concat(), 8 * stores.len())
}

fn case(result: &str, operator: &str, ty: &str, arity: usize) -> String {
    let (stores, end) = fill(ty);
    let (a, b) = (format!("({ty}.load (local.get $a))"), format!("({ty}.load (local.get $b))"));
    let operands = if arity == 1 { a.clone() } else { format!("{a} {b}") };
    // The divisions that trap have tests of their own.
    let skipped = match operator.split_once('.') {
        Some((_, "div_s")) => format!("(i32.or ({ty}.eqz {b}) ({ty}.eq {b} ({ty}.const -1)))"),
        Some((_, "div_u" | "rem_s" | "rem_u")) => format!("({ty}.eqz {b})"),
        _ => "(i32.const 0)".into(),
    };
    let advance = |local| {
        let next = format!("(i32.rem_u (i32.add (local.get {local}) (i32.const 8)) (i32.const {end}))");
        format!("(br_if 0 (local.tee {local} {next}))")
    };
    let mixed = "(i64.rotl (i64.mul (local.get $hash) (i64.const 0x9e3779b97f4a7c15)) (i64.const 29))";
    let step = format!("(local.set $hash (i64.add {mixed} (call ${result} ({operator} {operands}))))");
    let loops = format!("(loop (loop (block (br_if 0 {skipped}) {step}) {}) {})", advance("$a"), advance("$b"));
    format!("(local $a i32) (local $b i32) (local $hash i64) {stores} {loops} (local.get $hash)")
}
