//! Random control flow that keeps more values live than any target has registers, run beside an interpreter.
//!
//! Every block permutes the variables through phis, so edges need cycles of copies between registers and slots.
//! The graphs have loops with several ways in, and the allocation checker is on. Half of them suit the local
//! allocator: they have few phis, and a block on each edge.

use std::fmt::Write;

use crate::harness::{Rng, Trial, command, seeds, stdout_of, test};

const FUEL: u64 = 300;
const OPERATIONS: [&str; 8] = ["add", "sub", "xor", "mul", "shl", "udiv", "call", "float"];

struct Step {
    operation: &'static str,
    target: usize,
    /// Indices past the variables name the values that the entry block defines.
    sources: [usize; 2],
}

struct Block {
    steps: Vec<Step>,
    tested: usize,
    /// Each successor, and the variable that each of its variables takes.
    edges: Vec<(usize, Vec<usize>)>,
}

struct Program {
    is_local: bool,
    variables: usize,
    inputs: Vec<u32>,
    blocks: Vec<Block>,
}

fn generate(rng: &mut Rng, is_local: bool) -> Program {
    let (variables, fixed, steps) = if is_local { (2..4, 1..40, 40) } else { (2..30, 1..12, 10) };
    let (variables, fixed, count) = (rng.usize(variables), rng.usize(fixed), rng.usize(4..10));
    let block = |rng: &mut Rng| {
        let step = |rng: &mut Rng| Step {
            operation: OPERATIONS[rng.usize(..OPERATIONS.len())],
            target: rng.usize(..variables),
            sources: [(); 2].map(|()| rng.usize(..variables + fixed)),
        };
        let mut targets: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut targets);
        let edges = targets[..rng.usize(1..=4)].iter().map(|&target| {
            let mut order: Vec<usize> = (0..variables).collect();
            (0..rng.usize(..4)).for_each(|_| order.swap(rng.usize(..variables), rng.usize(..variables)));
            (target, order)
        });
        let edges = edges.collect();
        Block { steps: (0..rng.usize(..steps)).map(|_| step(rng)).collect(), tested: rng.usize(..variables), edges }
    };
    Program {
        is_local,
        variables,
        inputs: (0..variables + fixed).map(|_| rng.u32(..)).collect(),
        blocks: (0..count).map(|_| block(rng)).collect(),
    }
}

fn interpret(program: &Program) -> u32 {
    let (mut values, mut block) = (program.inputs.clone(), &program.blocks[0]);
    for fuel in (0..FUEL).rev() {
        for step in &block.steps {
            let [a, b] = step.sources.map(|source| values[source]);
            values[step.target] = match step.operation {
                "add" => a.wrapping_add(b),
                "sub" => a.wrapping_sub(b),
                "xor" => a ^ b,
                "mul" => a.wrapping_mul(b | 1),
                "shl" => a << (b & 3),
                "udiv" => a / (b & 7 | 1),
                "call" => a.wrapping_mul(31).wrapping_add(b),
                _ => ((f64::from(a as i32) + f64::from(b as i32)) / 2.0) as i32 as u32,
            };
        }
        if fuel > 0 {
            let (target, order) =
                &block.edges[(values[block.tested].wrapping_add(fuel as u32) as usize) % block.edges.len()];
            let old = values.clone();
            order.iter().enumerate().for_each(|(index, &from)| values[index] = old[from]);
            block = &program.blocks[*target];
        }
    }
    values.iter().fold(0, |sum: u32, &value| sum.wrapping_mul(33) ^ value)
}

fn step_text(name: &str, operation: &str, a: &str, b: &str) -> String {
    match operation {
        "mul" => format!("{name}.b = or i32 {b}, 1\n{name} = mul i32 {a}, {name}.b\n"),
        "shl" => format!("{name}.b = and i32 {b}, 3\n{name} = shl i32 {a}, {name}.b\n"),
        "udiv" => {
            format!("{name}.m = and i32 {b}, 7\n{name}.b = or i32 {name}.m, 1\n{name} = udiv i32 {a}, {name}.b\n")
        }
        "call" => format!("{name} = call i32 @mix(i32 {a}, i32 {b})\n"),
        "float" => format!(
            "{name}.a = sitofp i32 {a} to double\n{name}.b = sitofp i32 {b} to double\n\
             {name}.s = fadd double {name}.a, {name}.b\n{name}.h = fdiv double {name}.s, 2.0\n\
             {name} = fptosi double {name}.h to i32\n"
        ),
        _ => format!("{name} = {operation} i32 {a}, {b}\n"),
    }
}

fn function_text(program: &Program, number: u64) -> Result<String, std::fmt::Error> {
    let mut text = format!("define i32 @f{number}() {{\nentry:\n");
    for (index, input) in program.inputs.iter().enumerate() {
        writeln!(text, "%in{index} = call i32 @mix(i32 0, i32 {})", *input as i32)?;
    }
    text += "br label %b0\n";
    let (mut bodies, mut ends) = (Vec::new(), Vec::new());
    for (at, block) in program.blocks.iter().enumerate() {
        let name = |index| if index < program.variables { format!("%v{at}.{index}") } else { format!("%in{index}") };
        let (mut names, mut body): (Vec<String>, String) =
            ((0..program.inputs.len()).map(name).collect(), String::new());
        for (index, step) in block.steps.iter().enumerate() {
            let result = format!("%t{at}.{index}");
            body += &step_text(&result, step.operation, &names[step.sources[0]], &names[step.sources[1]]);
            names[step.target] = result;
        }
        writeln!(body, "%left{at} = sub i32 %fuel{at}, 1\n%spent{at} = icmp eq i32 %left{at}, 0")?;
        writeln!(body, "br i1 %spent{at}, label %done, label %go{at}\ngo{at}:")?;
        writeln!(
            body,
            "%key{at} = add i32 {}, %left{at}\n%way{at} = urem i32 %key{at}, {}",
            names[block.tested],
            block.edges.len()
        )?;
        let label = |to: usize| if program.is_local { format!("%e{at}.{to}") } else { format!("%b{to}") };
        let cases =
            block.edges.iter().enumerate().skip(1).map(|(case, edge)| format!("i32 {case}, label {} ", label(edge.0)));
        writeln!(body, "switch i32 %way{at}, label {} [{}]", label(block.edges[0].0), cases.collect::<String>())?;
        for (to, _) in block.edges.iter().filter(|_| program.is_local) {
            writeln!(body, "e{at}.{to}:\nbr label %b{to}")?;
        }
        bodies.push(body);
        ends.push(names);
    }
    for (at, body) in bodies.iter().enumerate() {
        let edges = program
            .blocks
            .iter()
            .enumerate()
            .flat_map(|(from, block)| block.edges.iter().map(move |edge| (from, edge)));
        let incoming: Vec<_> = edges.filter(|(_, edge)| edge.0 == at).collect();
        let source = |from: usize| if program.is_local { format!("%e{from}.{at}") } else { format!("%go{from}") };
        let phi = |name: String, first: String, value: &dyn Fn(usize, &[usize]) -> String| {
            let pairs = incoming.iter().map(|(from, edge)| format!("[{}, {}]", value(*from, &edge.1), source(*from)));
            let pairs: Vec<String> = pairs.chain((at == 0).then(|| format!("[{first}, %entry]"))).collect();
            if pairs.is_empty() {
                format!("{name} = add i32 0, 0\n")
            } else {
                format!("{name} = phi i32 {}\n", pairs.join(", "))
            }
        };
        writeln!(text, "b{at}:")?;
        text += &phi(format!("%fuel{at}"), FUEL.to_string(), &|from, _| format!("%left{from}"));
        for index in 0..program.variables {
            text +=
                &phi(format!("%v{at}.{index}"), format!("%in{index}"), &|from, order| ends[from][order[index]].clone());
        }
        text += body;
    }
    text += "done:\n";
    let merged = if program.is_local { program.variables } else { program.inputs.len() };
    for index in 0..merged {
        let pairs: Vec<String> =
            ends.iter().enumerate().map(|(from, names)| format!("[{}, %b{from}]", names[index])).collect();
        writeln!(text, "%out{index} = phi i32 {}", pairs.join(", "))?;
    }
    text += "%sum0 = add i32 0, 0\n";
    for index in 0..program.inputs.len() {
        let value = if index < merged { "%out" } else { "%in" };
        writeln!(text, "%m{index} = mul i32 %sum{index}, 33\n%sum{} = xor i32 %m{index}, {value}{index}", index + 1)?;
    }
    Ok(text + &format!("ret i32 %sum{}\n}}\n", program.inputs.len()))
}

const SUPPORT: &str = r#"
@format = private constant [4 x i8] c"%u\0A\00"
declare i32 @printf(ptr, ...)
define i32 @mix(i32 %a, i32 %b) {
  %scaled = mul i32 %a, 31
  %sum = add i32 %scaled, %b
  ret i32 %sum
}
"#;

pub fn tests() -> Vec<Trial> {
    vec![test("codegen/regalloc/random-graphs", &["all-targets"], |_| {
        let (mut module, mut main, mut expected) = (SUPPORT.to_owned(), String::new(), String::new());
        for seed in seeds(32) {
            let program = generate(&mut Rng::with_seed(seed), seed % 2 == 1);
            module += &function_text(&program, seed).unwrap();
            main +=
                &format!("%r{seed} = call i32 @f{seed}()\ncall i32 (ptr, ...) @printf(ptr @format, i32 %r{seed})\n");
            expected += &format!("{}\n", interpret(&program));
        }
        module += &format!("define i32 @main() {{\n{main}ret i32 0\n}}\n");
        assert_eq!(stdout_of(command("run-on").args(["all", "-"]), module), expected);
    })]
}
