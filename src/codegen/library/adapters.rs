//! The routines of libgcc and libm that instructions become, as calls of those in [`runtime`], which take and return
//! floats as integers; and the `float` forms of the routines that the library has for `double`.

use crate::codegen::runtime;

/// Each routine's name and definition.
pub fn definitions() -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |name: String, routine: &str, result, params: &[&str]| {
        let definition = adapter(&name, routine, result, params);
        all.push((name, definition));
    };
    for routine in ["divdi3", "moddi3", "udivdi3", "umoddi3"] {
        add(format!("__{routine}"), routine, "i64", &["i64"; 2]);
    }
    for (float, mode, suffix) in [("float", "sf", "f"), ("double", "df", "")] {
        let mut libgcc =
            |routine: String, result, params: &[&str]| add(format!("__{routine}"), &routine, result, params);
        libgcc(format!("floatdi{mode}"), float, &["i64"]);
        libgcc(format!("floatundi{mode}"), float, &["i64"]);
        libgcc(format!("fix{mode}di"), "i64", &[float]);
        libgcc(format!("fixuns{mode}di"), "i64", &[float]);
        libgcc(format!("powi{mode}2"), float, &[float, "i32"]);
        for (name, arity) in
            [("floor", 1), ("ceil", 1), ("trunc", 1), ("round", 1), ("rint", 1), ("fmod", 2), ("fma", 3)]
        {
            add(format!("{name}{suffix}"), &format!("{name}{mode}{}", arity + 1), float, &vec![float; arity]);
        }
        for name in ["nearbyint", "roundeven"] {
            add(format!("{name}{suffix}"), &format!("rint{mode}2"), float, &[float]);
        }
    }
    let unary = ["exp", "exp2", "exp10", "log", "log2", "log10", "fabs"].map(|name| (name, 1));
    for (name, arity) in unary.into_iter().chain(["pow", "fmin", "fmax"].map(|name| (name, 2))) {
        all.push((format!("{name}f"), narrowed(name, arity)));
    }
    all
}

/// The `float` form of `routine`, which computes in `double`.
fn narrowed(routine: &str, arity: usize) -> String {
    let each = |item: fn(usize) -> String| (0..arity).map(item).collect::<Vec<_>>();
    let header = each(|at| format!("float %value{at}")).join(", ");
    let casts = each(|at| format!("  %wide{at} = fpext float %value{at} to double\n")).concat();
    let args = each(|at| format!("double %wide{at}")).join(", ");
    format!(
        "define float @{routine}f({header}) {{\n{casts}  %wide = call double @{routine}({args})\n  \
         %result = call float @__irc_narrow(double %wide)\n  ret float %result\n}}"
    )
}

fn adapter(name: &str, routine: &str, result: &str, params: &[&str]) -> String {
    let encoding = |ty: &str| if matches!(ty, "float" | "i32") { "i32" } else { "i64" };
    let each = |item: &dyn Fn(usize, &str) -> String| {
        params.iter().enumerate().map(|(at, ty)| item(at, ty)).collect::<Vec<_>>()
    };
    let header = each(&|at, ty| format!("{ty} %value{at}")).join(", ");
    let casts = each(&|at, ty| format!("  %bits{at} = bitcast {ty} %value{at} to {}\n", encoding(ty))).concat();
    let args = each(&|at, ty| format!("{} %bits{at}", encoding(ty))).join(", ");
    let (prefix, bits) = (runtime::PREFIX, encoding(result));
    format!(
        "define {result} @{name}({header}) {{\n{casts}  %bits = call {bits} @{prefix}{routine}({args})\n  \
         %result = bitcast {bits} %bits to {result}\n  ret {result} %result\n}}"
    )
}
