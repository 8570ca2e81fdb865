//! Applies each vector operator to edge values and to every pair of them, and hashes the results.

/// The bytes of the edge values, which start the memory: lanes of each width that sit at their limits, floats of both
/// widths, and bytes that all differ.
fn edge_values() -> Vec<u8> {
    let small: [i16; 16] =
        [0, 1, -1, 0x7fff, -0x8000, 0x7f, 0x80, 0xff, 0x100, -0x80, -0x81, 0x0f10, 0x4000, -0x8000, 3, -2];
    let words: [i32; 8] = [i32::MAX, i32::MIN, 0x8000, 0xffff, 0x10000, -0x8001, 0x100_0001, 33];
    let signalling = f32::from_bits(0xffa0_0001);
    let singles =
        [0.0, -0.0, 0.5, -1.5, 2.5, 1e-45, 2147483648.0, -3e9, 4294967296.0, f32::INFINITY, f32::NAN, signalling];
    let doubles = [-0.0, 0.0, -0.5, 2147483647.5, 4294967295.5, -1e300, f64::from_bits(0x7ff0 << 48 | 1), 2.5];
    let mut bytes: Vec<u8> = small.iter().flat_map(|lane| lane.to_le_bytes()).collect();
    bytes.extend(words.iter().flat_map(|lane| lane.to_le_bytes()));
    bytes.extend(singles.iter().flat_map(|lane| lane.to_le_bytes()));
    bytes.extend(doubles.iter().flat_map(|lane| lane.to_le_bytes()));
    bytes.extend((1..=16).map(|lane: u8| lane * 7 % 19 + 1));
    bytes
}

/// Each function hashes one kind of result. A NaN that arithmetic makes counts by its quiet bit alone.
pub fn module() -> String {
    let data: String = edge_values().iter().map(|byte| format!("\\{byte:02x}")).collect();
    format!(
        r#"(memory 1) (data (i32.const 0) "{data}")
        (func $i32 (param i32) (result i64) (i64.extend_i32_u (local.get 0)))
        (func $i64 (param i64) (result i64) (local.get 0))
        (func $f32 (param f32) (result i64) (call $i32 (i32.reinterpret_f32 (local.get 0))))
        (func $f64 (param f64) (result i64) (i64.reinterpret_f64 (local.get 0)))
        (func $v128 (param v128) (result i64)
            (v128.store (i32.const 1000) (local.get 0))
            (i64.add (i64.load (i32.const 1000)) (i64.rotl (i64.load (i32.const 1008)) (i64.const 13))))
        (func $f32x4 (param v128) (result i64) (call $v128 (v128.and (local.get 0)
            (v128.or (f32x4.eq (local.get 0) (local.get 0)) (i32x4.splat (i32.const 0x7fc00000))))))
        (func $f64x2 (param v128) (result i64) (call $v128 (v128.and (local.get 0)
            (v128.or (f64x2.eq (local.get 0) (local.get 0)) (i64x2.splat (i64.const 0x7ff8000000000000))))))"#
    )
}

const A: &str = "(v128.load (local.get $a))";
const B: &str = "(v128.load (local.get $b))";

pub fn cases() -> Vec<String> {
    let (both, count) = (&format!("{A} {B}"), &format!("{A} (i32.load (local.get $b))"));
    let mut cases = Vec::new();
    let mut add = |result: &str, shapes: &str, operators: &str, operands: &str| {
        for shape in shapes.split(' ') {
            let result = if result == "own" { shape } else { result };
            cases.extend(
                operators.split(' ').map(|name| case(&format!("(call ${result} ({shape}.{name} {operands}))"))),
            );
        }
    };
    let (integers, floats) = ("i8x16 i16x8 i32x4 i64x2", "f32x4 f64x2");
    add("v128", "v128", "and andnot or xor", both);
    add("v128", "v128", "not", A);
    add("v128", "v128", "bitselect", &format!("{both} (v128.load offset=3 (local.get $a))"));
    add("i32", "v128", "any_true", &format!("(v128.and {both})"));
    add("v128", integers, "eq ne lt_s gt_s le_s ge_s add sub", both);
    add("v128", integers, "abs neg", A);
    add("v128", integers, "shl shr_s shr_u", count);
    add("v128", integers, "shl shr_s shr_u", &format!("{A} (i32.const 67)"));
    add("i32", integers, "all_true bitmask", A);
    add("v128", "i8x16 i16x8 i32x4", "lt_u gt_u le_u ge_u min_s min_u max_s max_u", both);
    add("v128", "i8x16 i16x8", "add_sat_s add_sat_u sub_sat_s sub_sat_u avgr_u", both);
    add("v128", "i16x8 i32x4 i64x2", "mul", both);
    add("v128", "i8x16", "popcnt", A);
    add("v128", "i8x16", "swizzle narrow_i16x8_s narrow_i16x8_u", both);
    add("v128", "i8x16", "shuffle", &format!("31 0 16 15 1 1 2 3 20 21 22 23 9 8 27 4 {both}"));
    add("v128", "i16x8", "q15mulr_sat_s narrow_i32x4_s narrow_i32x4_u", both);
    add("v128", "i32x4", "dot_i16x8_s", both);
    for (wide, narrow) in [("i16x8", "i8x16"), ("i32x4", "i16x8"), ("i64x2", "i32x4")] {
        for (half, sign) in [("low", 's'), ("low", 'u'), ("high", 's'), ("high", 'u')] {
            add("v128", wide, &format!("extend_{half}_{narrow}_{sign}"), A);
            add("v128", wide, &format!("extmul_{half}_{narrow}_{sign}"), both);
        }
    }
    add("v128", "i16x8", "extadd_pairwise_i8x16_s extadd_pairwise_i8x16_u", A);
    add("v128", "i32x4", "extadd_pairwise_i16x8_s extadd_pairwise_i16x8_u", A);
    add("v128", floats, "eq ne lt gt le ge pmin pmax", both);
    add("v128", floats, "abs neg", A);
    add("own", floats, "add sub mul div min max", both);
    add("own", floats, "sqrt ceil floor trunc nearest", A);
    add("own", "f32x4", "mul", &format!("{A} (v128.const f32x4 1 1 1 1)"));
    add("own", "f64x2", "sub", &format!("{A} (f64x2.splat (f64.const 0))"));
    add("own", "f32x4", "convert_i32x4_s convert_i32x4_u demote_f64x2_zero", A);
    add("own", "f64x2", "convert_low_i32x4_s convert_low_i32x4_u promote_low_f32x4", A);
    add("v128", "i32x4", "trunc_sat_f32x4_s trunc_sat_f32x4_u trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero", A);
    for (shape, lane) in [("i8x16 i16x8 i32x4", "i32"), ("i64x2", "i64"), ("f32x4", "f32"), ("f64x2", "f64")] {
        let value = format!("({lane}.load (local.get $b))");
        add("v128", shape, "splat", &value);
        add("v128", shape, "replace_lane", &format!("1 {A} {value}"));
        add(lane, shape.rsplit(' ').next().unwrap(), "extract_lane", &format!("1 {A}"));
    }
    add("i32", "i8x16 i16x8", "extract_lane_s extract_lane_u", &format!("3 {A}"));
    let address = "offset=1 (local.get $b)";
    add("v128", "v128", "load8x8_s load8x8_u load16x4_s load16x4_u load32x2_s load32x2_u", address);
    add("v128", "v128", "load8_splat load16_splat load32_splat load64_splat load32_zero load64_zero", address);
    add("v128", "v128", "load8_lane load16_lane load32_lane load64_lane", &format!("1 (local.get $b) {A}"));
    for bits in [8, 16, 32, 64] {
        cases.push(case(&format!("(v128.store{bits}_lane 1 (i32.const 2000) {A}) (i64.load (i32.const 2000))")));
    }
    cases
}

/// Hashes the `i64` that `code` gives, with `$a` and `$b` at the start of each edge value.
fn case(code: &str) -> String {
    let end = edge_values().len();
    let advance = |local| {
        format!(
            "(br_if 0 (local.tee {local} (i32.rem_u (i32.add (local.get {local}) (i32.const 16)) (i32.const {end}))))"
        )
    };
    let mixed = "(i64.rotl (i64.mul (local.get $hash) (i64.const 0x9e3779b97f4a7c15)) (i64.const 29))";
    let step = format!("(local.set $hash (i64.add {mixed} (block (result i64) {code})))");
    let loops = format!("(loop (loop {step} {}) {})", advance("$a"), advance("$b"));
    format!(
        "(local $a i32) (local $b i32) (local $hash i64) (i64.store (i32.const 2000) (i64.const 0)) {loops} (local.get $hash)"
    )
}
