//! Random IR signatures under every convention, as a module of callers and one of callees. Each side checks what the
//! other sent, and a caller also checks the values that it held across the call.

use super::types::{FORMATS, Format, Type};
use crate::harness::Rng;

const FUNCTIONS: usize = 40;
/// More values than any convention keeps in registers of one kind.
const HELD: usize = 15;

/// A processor, and what llc can pass on it.
#[derive(Clone, Copy)]
pub struct Machine {
    pub target: &'static str,
    /// The attributes of every function.
    pub attributes: &'static str,
    pub conventions: &'static [&'static str],
    pub formats: &'static [&'static str],
    pub has_half_vectors: bool,
}

/// A scalar, a vector, a struct of those, or `byval` memory that holds one.
struct Argument {
    members: Vec<Type>,
    /// For each member, its value and bits to put above a narrow one.
    values: Vec<String>,
    attribute: String,
    memory: Option<u32>,
}

impl Argument {
    fn ty(&self) -> String {
        match &self.members[..] {
            [only] => only.to_string(),
            members => format!("{{ {} }}", members.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")),
        }
    }

    fn constant(&self) -> String {
        let members: Vec<_> =
            self.members.iter().zip(&self.values).map(|(ty, value)| format!("{ty} {value}")).collect();
        if members.len() == 1 { self.values[0].clone() } else { format!("{{ {} }}", members.join(", ")) }
    }

    fn formal(&self) -> String {
        match self.memory {
            Some(align) => format!("ptr byval({}) align {align}", self.ty()),
            None => format!("{} {}", self.ty(), self.attribute),
        }
    }
}

/// One module's text.
#[derive(Default)]
struct Side {
    globals: String,
    code: String,
    names: usize,
}

impl Side {
    fn line(&mut self, instruction: String) -> String {
        self.names += 1;
        self.code += &format!("  %v{} = {instruction}\n", self.names);
        format!("%v{}", self.names)
    }

    fn global(&mut self, ty: &str, value: &str, align: u32) -> String {
        self.names += 1;
        self.globals += &format!("@g{} = internal global {ty} {value}, align {align}\n", self.names);
        format!("@g{}", self.names)
    }

    /// The argument's value, which the compiler cannot know. A narrow integer has other bits above it.
    fn produce(&mut self, argument: &Argument) -> String {
        let (ty, global) =
            (argument.ty(), self.global(&argument.ty(), &argument.constant(), argument.memory.unwrap_or(16)));
        if argument.memory.is_some() {
            return global;
        }
        let value = self.line(format!("load volatile {ty}, ptr {global}"));
        let [Type { bits: bits @ ..64, format: None, lanes: None }] = argument.members[..] else { return value };
        let (wide, noise) = (
            self.line(format!("zext {ty} {value} to i64")),
            self.global("i64", &(0x5a5a_5a5a_5a5a_5a5a_i64 << bits).to_string(), 8),
        );
        let noise = self.line(format!("load volatile i64, ptr {noise}"));
        let noisy = self.line(format!("xor i64 {wide}, {noise}"));
        self.line(format!("trunc i64 {noisy} to {ty}"))
    }

    /// Reports `case` unless `value` is the argument's.
    fn check(&mut self, argument: &Argument, value: &str, case: usize) {
        let ty = argument.ty();
        let value = if argument.memory.is_some() { self.line(format!("load {ty}, ptr {value}")) } else { value.into() };
        let wanted = self.global(&ty, &argument.constant(), 16);
        let both = [value, self.line(format!("load volatile {ty}, ptr {wanted}"))];
        for (index, member) in argument.members.iter().enumerate() {
            for lane in 0..member.lanes.unwrap_or(1) {
                let (int, wide) = (member.scalar().int(member.bits), member.bits.max(63) + 1);
                let [got, wanted] = both.clone().map(|mut value| {
                    if argument.members.len() > 1 {
                        value = self.line(format!("extractvalue {ty} {value}, {index}"));
                    }
                    if member.lanes.is_some() {
                        value = self.line(format!("extractelement {member} {value}, i32 {lane}"));
                    }
                    let bits = self.line(format!("bitcast {} {value} to {int}", member.scalar()));
                    let extension = if argument.attribute.contains("signext") { "sext" } else { "zext" };
                    let extended = self.line(format!("{extension} {int} {bits} to i{wide}"));
                    let place = self.global(&format!("i{wide}"), "0", 32);
                    self.code += &format!("  store volatile i{wide} {extended}, ptr {place}\n");
                    self.line(format!("load volatile i{wide}, ptr {place}"))
                });
                let differs = self.line(format!("icmp ne i{wide} {got}, {wanted}"));
                let report = self.line(format!("select i1 {differs}, i32 {case}, i32 -1"));
                self.code += &format!("  call void @report(i32 {report})\n");
            }
        }
    }
}

/// The two modules, and a description of each function.
pub struct Program {
    pub callers: String,
    pub callees: String,
    pub headers: Vec<String>,
}

fn member(rng: &mut Rng, machine: Machine) -> Type {
    let scalar = Type { bits: 32, format: None, lanes: None };
    let formats: Vec<Format> = FORMATS.into_iter().filter(|format| machine.formats.contains(&format.name)).collect();
    let lanes = Some([1, 2, 3, 3, 32, 4, 5, 6, 8, 16][rng.usize(..10)]);
    match rng.u8(..12) {
        0..3 => scalar.int([1, 8, 16, 32, 32, 64][rng.usize(..6)]),
        3 | 4 => scalar.int([3, 7, 12, 24, 33, 48, 65, 96, 128][rng.usize(..9)]),
        5..8 => scalar.float(FORMATS[rng.usize(..2)]),
        8 => scalar.float(formats[rng.usize(..formats.len())]),
        9 => Type { lanes, ..scalar.float(FORMATS[rng.usize(..2 + usize::from(machine.has_half_vectors))]) },
        _ => Type { lanes, ..scalar.int([1, 7, 8, 16, 24, 32, 64][rng.usize(..7)]) },
    }
}

fn argument(rng: &mut Rng, machine: Machine, convention: &str, is_result: bool) -> Argument {
    let mut members: Vec<Type> = (0..[1, 1, 1, 1, 1, 1, 2, 3][rng.usize(..8)]).map(|_| member(rng, machine)).collect();
    // Where the callee pops the arguments, llc disagrees with itself about any that is aligned to more than a word.
    let is_popped = (convention.starts_with("x86_") || convention.ends_with("tailcc")) && !is_result;
    let is_overaligned = |member: &Type| match (machine.target, member.format) {
        ("i686", Some(_)) if member.bits == 64 => convention == "tailcc",
        ("x86-64", Some(_)) if member.bits == 80 => true,
        _ => member.bits == 128,
    };
    for member in members.iter_mut().filter(|_| is_popped) {
        *member = if is_overaligned(member) { member.scalar().int(16) } else { member.scalar() };
    }
    for member in members.iter_mut().filter(|_| !is_result) {
        // llc crashes where the registers end within 128 bits, and takes `<1 x half>` for a whole vector.
        let is_split = member.bits == 128 && convention == "ghccc" && machine.target == "i686";
        if is_split || convention == "win64cc" && member.lanes == Some(1) && member.bits == 16 {
            *member = member.scalar().int(16);
        }
    }
    let values = members.iter().map(|member| member.constant(rng)).collect();
    let is_int = matches!(members[..], [Type { format: None, lanes: None, .. }]);
    let mut attribute = String::from(if is_int { ["", "signext", "zeroext"][rng.usize(..3)] } else { "" });
    if machine.target == "i686"
        && !is_result
        && members.len() == 1
        && convention != "ghccc"
        && rng.u8(..if convention == "x86_fastcallcc" { 2 } else { 8 }) == 0
    {
        attribute += " inreg";
    }
    // On MIPS llc disagrees with itself about memory that starts in registers and is aligned to more than they are.
    // To align more than the stack is takes the registers that two conventions pass arguments in.
    let most =
        if machine.target.starts_with("mips") || matches!(convention, "ghccc" | "preserve_nonecc") { 16 } else { 64 };
    // It also crashes on `byval(i128)` for i686.
    // It overwrites `byval` memory before a tail call has copied it.
    let memory =
        (!is_result && members[0].bits != 128 && !convention.ends_with("tailcc") && rng.u8(..10) == 0).then(|| {
            [4, 8, 16, most][rng.usize(..if is_popped { 1 } else { 4 })]
                .max(16 * u32::from(members.iter().any(|each| each.lanes.is_some())))
        });
    Argument { members, values, attribute, memory }
}

/// Starts the function `head`, which takes those of `arguments` that are `passed` and some `others`, and makes the tail
/// call that `call` spells. Returns a call of that function.
fn hop(
    side: &mut Side,
    head: &str,
    passed: &[bool],
    others: &[Argument],
    arguments: &[Argument],
    call: impl Fn(Vec<String>) -> String,
) -> String {
    let kept = arguments.iter().enumerate().rev().filter(|&(index, _)| passed[index]);
    let params: Vec<(String, &Argument)> = (kept.map(|(index, each)| (format!("%a{index}"), each)))
        .chain(others.iter().enumerate().map(|(index, each)| (format!("%b{index}"), each)))
        .collect();
    let list = |value: &dyn Fn(&str, &Argument) -> String| {
        params
            .iter()
            .map(|(name, each)| format!("{} {}", each.formal(), value(name, each)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    side.code += &format!("define {head}({}) #0 {{\n", list(&|name, _| name.into()));
    let value = |(index, each)| if passed[index] { format!("%a{index}") } else { side.produce(each) };
    let values = arguments.iter().enumerate().map(value).collect();
    side.code += &format!("  %result = tail call {}\n", call(values));
    format!("{head}({})", list(&|_, each| each.constant()))
}

pub fn program(mut rng: Rng, machine: Machine) -> Program {
    let (mut callers, mut callees, mut headers) = (Side::default(), Side::default(), Vec::new());
    let mut main = String::from("define i32 @main() #0 {\n");
    for number in 0..FUNCTIONS {
        let chosen = machine.conventions[rng.usize(..machine.conventions.len())];
        let (convention, marks) = if chosen.starts_with('"') { ("ccc", chosen) } else { (chosen, "") };
        let arguments: Vec<_> = (0..rng.usize(..14)).map(|_| argument(&mut rng, machine, convention, false)).collect();
        let mut result = argument(&mut rng, machine, convention, true);
        if convention == "coldcc" && machine.target == "x86-64" {
            // llc's callee restores every register but `rax`, even one that holds its result.
            result.members = vec![Type { bits: 32, format: None, lanes: None }];
            result.values = vec![rng.i32(..).to_string()];
        }
        let call = |values: Vec<String>| {
            let list: Vec<_> =
                arguments.iter().zip(values).map(|(each, value)| format!("{} {value}", each.formal())).collect();
            format!("{convention} {} {} @f{number}({}) {marks}", result.attribute, result.ty(), list.join(", "))
        };
        let header = call((0..arguments.len()).map(|index| format!("%a{index}")).collect());
        callees.code += &format!("define {header} #0 {{\n");
        for (index, argument) in arguments.iter().enumerate() {
            callees.check(argument, &format!("%a{index}"), 100 * number + index);
        }
        let value = callees.produce(&result);
        callees.code += &format!("  call void @scribble()\n  ret {} {value}\n}}\n", result.ty());

        let detour = (convention.ends_with("tailcc") && rng.bool()).then(|| {
            let others: Vec<_> = (0..rng.usize(..10)).map(|_| argument(&mut rng, machine, convention, false)).collect();
            let passed: Vec<bool> = arguments.iter().map(|_| rng.bool()).collect();
            let head = format!("{convention} {} {} @hop{number}", result.attribute, result.ty());
            let detour = hop(&mut callers, &head, &passed, &others, &arguments, call);
            callers.code += &format!("  ret {} %result\n}}\n", result.ty());
            detour
        });
        // For `ghccc`, llc would keep the base of a realigned stack in an argument's register.
        let fixed = if convention == "ghccc" { r#""no-realign-stack""# } else { "" };
        callers.code += &format!("declare {header}\ndefine void @call{number}() {fixed} #0 {{\n");
        let held: Vec<Argument> = (0..2 * HELD * usize::from(convention != "ccc" || !marks.is_empty()))
            .map(|index| Type { bits: 32, format: (index >= HELD).then_some(FORMATS[0]), lanes: None })
            .map(|ty| Argument {
                values: vec![ty.constant(&mut rng)],
                members: vec![ty],
                attribute: String::new(),
                memory: None,
            })
            .collect();
        let kept: Vec<String> = held.iter().map(|each| callers.produce(each)).collect();
        let values = arguments.iter().map(|each| callers.produce(each)).collect();
        let returned = callers.line(format!("call {}", detour.unwrap_or_else(|| call(values))));
        // The checks make calls of their own, so the held values are first put in memory.
        let places: Vec<String> = held.iter().map(|each| callers.global(&each.ty(), "zeroinitializer", 4)).collect();
        for ((each, value), place) in held.iter().zip(&kept).zip(&places) {
            callers.code += &format!("  store volatile {} {value}, ptr {place}\n", each.ty());
        }
        callers.check(&result, &returned, 100 * number + 50);
        for (each, place) in held.into_iter().zip(places) {
            callers.check(&Argument { memory: Some(4), ..each }, &place, 100 * number + 99);
        }
        callers.code += "  ret void\n}\n";
        main += &format!("  call void @call{number}()\n");
        headers.push(header);
    }
    callers.code += &(main + "  call void @report(i32 -2)\n  ret i32 0\n}\n");
    let [callers, callees] = [callers, callees].map(|side| {
        let attributes = machine.attributes;
        format!(
            "{}{}declare void @report(i32)\ndeclare void @scribble()\nattributes #0 = {{ nounwind {attributes} }}\n",
            side.globals, side.code
        )
    });
    Program { callers, callees, headers }
}
