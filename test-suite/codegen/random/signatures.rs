//! Random C signatures. One source file holds both sides, `CALLER` and `CALLEE`, and each checks what the other sent.

use std::fmt::Write;

use crate::harness::Rng;

const FUNCTIONS: usize = 40;
/// The first four are changed by the default promotions, so they are never variadic arguments.
const SCALARS: [&str; 12] = [
    "signed char",
    "unsigned short",
    "_Bool",
    "float",
    "int",
    "unsigned",
    "long",
    "long long",
    "double",
    "double",
    "long double",
    "char *",
];
const PROMOTED: usize = 4;

/// A C type, as its name and the path and type of each scalar in it.
struct CType {
    name: String,
    scalars: Vec<(String, &'static str)>,
}

struct Generator {
    rng: Rng,
    definitions: String,
    structs: usize,
    has_int128: bool,
}

impl Generator {
    fn ctype(&mut self, depth: u32, variadic: bool) -> CType {
        if depth == 0 || self.rng.u8(..3) != 0 {
            let name = match self.rng.u8(..12) {
                0 if self.has_int128 && !variadic => "__int128",
                _ => SCALARS[self.rng.usize(usize::from(variadic) * PROMOTED..SCALARS.len())],
            };
            return CType { name: name.into(), scalars: vec![(String::new(), name)] };
        }
        let (mut fields, mut scalars) = (String::new(), Vec::new());
        for field in 0..self.rng.usize(1..=3) {
            let (member, len) = (self.ctype(depth - 1, false), [1, 1, 1, 1, 2, 3, 7][self.rng.usize(..7)]);
            write!(fields, " {} f{field}[{len}];", member.name).expect("a string takes any text");
            for index in 0..len {
                scalars.extend(member.scalars.iter().map(|(path, ty)| (format!(".f{field}[{index}]{path}"), *ty)));
            }
        }
        self.structs += 1;
        self.definitions += &format!("struct s{} {{{fields} }};\n", self.structs);
        CType { name: format!("struct s{}", self.structs), scalars }
    }

    /// The statements that give `variable` a random value, and those that check it.
    fn contents(&mut self, variable: &str, ty: &CType) -> (String, String) {
        let (mut set, mut check) = (String::new(), String::new());
        for (path, scalar) in &ty.scalars {
            let value = match *scalar {
                "float" | "double" | "long double" => format!("({scalar}){}.25", self.rng.i16(..)),
                "__int128" => format!("(__int128){}ll * {}ll", self.rng.i64(0..), self.rng.i64(-i64::MAX..)),
                _ => format!("({scalar}){}ull", self.rng.u64(..)),
            };
            set += &format!("  {variable}{path} = {value};\n");
            check += &format!("  CHECK({variable}{path} == {value});\n");
        }
        (set, check)
    }

    /// The callee, and the block of `main` that calls it.
    fn function(&mut self, number: usize) -> (String, String) {
        let count = self.rng.usize(1..14);
        let named = if self.rng.u8(..3) == 0 { self.rng.usize(1..=count) } else { count + 1 };
        let types: Vec<CType> = (0..count).map(|index| self.ctype(2, index + 1 >= named)).collect();
        let mut formals: Vec<_> =
            types.iter().take(named).enumerate().map(|(index, ty)| format!("{} a{index}", ty.name)).collect();
        let (mut callee, mut caller) = (String::new(), String::new());
        if named <= count {
            formals.push("...".into());
            callee += &format!("  va_list first, list;\n  va_start(first, a{});\n  va_copy(list, first);\n", named - 1);
        }
        for (index, ty) in types.iter().enumerate() {
            let (set, check) = self.contents(&format!("a{index}"), ty);
            caller += &format!("  {} a{index};\n{set}", ty.name);
            if index >= named {
                callee += &format!("  {0} a{index} = va_arg(list, {0});\n", ty.name);
            }
            callee += &check;
        }
        let result = self.ctype(2, false);
        let ((set, check), name) = (self.contents("r", &result), result.name);
        let header = format!("{name} function{number}({})", formals.join(", "));
        let actuals: Vec<_> = (0..count).map(|index| format!("a{index}")).collect();
        self.definitions += &format!("{header};\n");
        (
            format!("{header} {{\n{callee}  {name} r;\n{set}  return r;\n}}\n"),
            format!("{{\n{caller}  {name} r = function{number}({});\n{check}}}\n", actuals.join(", ")),
        )
    }
}

/// A program for `target` that prints `done`, after any check that fails.
pub fn program(rng: Rng, target: &str) -> String {
    let mut generator = Generator { rng, definitions: String::new(), structs: 0, has_int128: target == "x86-64" };
    let (callees, calls): (String, String) = (0..FUNCTIONS).map(|number| generator.function(number)).unzip();
    format!(
        "#include <stdarg.h>\nint printf(const char *, ...);\n\
         #define CHECK(test) if (!(test)) printf(\"line %d: %s\\n\", __LINE__, #test)\n{}\
         #ifdef CALLEE\n{callees}#else\nint main(void) {{\n{calls}  printf(\"done\\n\");\n}}\n#endif\n",
        generator.definitions,
    )
}
