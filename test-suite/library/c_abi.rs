//! Random C signatures with structs by value. Built code calls gcc's, gcc's calls built code, and every field is checked.

use std::fmt::Write;
use std::path::Path;

use irc::*;

use super::{TARGETS, assert_llvm_accepts, run};
use crate::harness::{Rng, Trial, seeds, test};

const SIGNATURES: usize = 40;

/// A type in IR and in C, and the C path and the index path of each scalar in it.
#[derive(Clone)]
struct Shape {
    ty: Type,
    c: String,
    is_unsigned: bool,
    leaves: Vec<(String, Vec<u32>, Type)>,
}

struct Generator {
    rng: Rng,
    has_long_double: bool,
    c: String,
    structs: usize,
}

impl Generator {
    fn scalar(&mut self) -> Shape {
        let long_double = (Type::float(FloatType::X86Fp80), "long double");
        let mut all =
            vec![(Type::I8, "signed char"), (Type::I8, "unsigned char"), (Type::I16, "short"), (Type::I32, "int")];
        all.extend([
            (Type::I64, "long long"),
            (Type::PTR, "char *"),
            (Type::DOUBLE, "double"),
            (Type::FLOAT, "float"),
            (Type::FLOAT, "float"),
        ]);
        all.extend((self.has_long_double && self.rng.u8(..3) == 0).then_some(long_double));
        let (ty, c) = all[self.rng.usize(..all.len())];
        Shape { ty, c: c.into(), is_unsigned: c.starts_with("unsigned"), leaves: vec![(String::new(), Vec::new(), ty)] }
    }

    fn shape(&mut self, depth: u32) -> Shape {
        if depth > 1 || self.rng.u8(..3) < 1 + depth as u8 {
            return self.scalar();
        }
        let (mut fields, mut leaves, mut members) = (Vec::new(), Vec::new(), String::new());
        for index in 0..self.rng.u32(1..4) {
            let (field, len) = (self.shape(depth + 1), (self.rng.u8(..5) == 0).then(|| self.rng.u32(1..4)));
            fields.push(len.map_or(field.ty, |len| Type::array(field.ty, len.into())));
            write!(members, "{} f{index}{}; ", field.c, len.map_or(String::new(), |len| format!("[{len}]"))).unwrap();
            for item in len.map_or(vec![None], |len| (0..len).map(Some).collect()) {
                let step = format!(".f{index}{}", item.map_or(String::new(), |item| format!("[{item}]")));
                let path = |rest: &[u32]| [index].into_iter().chain(item).chain(rest.iter().copied()).collect();
                leaves.extend(field.leaves.iter().map(|(text, rest, ty)| (format!("{step}{text}"), path(rest), *ty)));
            }
        }
        self.structs += 1;
        let (c, is_packed) = (format!("struct s{}", self.structs), self.rng.u8(..8) == 0);
        writeln!(self.c, "{c} {{ {members}}} {};", if is_packed { "__attribute__((packed))" } else { "" }).unwrap();
        Shape {
            ty: if is_packed { Type::packed(&fields) } else { Type::structure(&fields) },
            c,
            is_unsigned: false,
            leaves,
        }
    }
}

/// The number in leaf `leaf` of argument `argument`. In a byte, most have the top bit set.
fn number(argument: usize, leaf: usize) -> i128 {
    (120 + argument * 9 + leaf) as i128 % 256
}

fn c_type(shape: &Shape) -> CType {
    if shape.is_unsigned { CType::unsigned(shape.ty) } else { shape.ty.into() }
}

/// C statements that fill or check each leaf of the variable `name`.
fn each_leaf(shape: &Shape, name: &str, argument: usize, is_check: bool) -> String {
    let statement = |(leaf, (path, ..)): (usize, &(String, Vec<u32>, Type))| {
        let value = format!("(__typeof__({name}{path})){}L", number(argument, leaf));
        if is_check { format!("CHECK({name}{path} == {value}); ") } else { format!("{name}{path} = {value}; ") }
    };
    shape.leaves.iter().enumerate().map(statement).collect()
}

fn leaf_value(body: &mut Body, ty: Type, number: i128) -> Value {
    body.constant(&match ty.kind() {
        TypeKind::Int(_) => Constant::Int(ty, number),
        TypeKind::Float(_) => Constant::Float(ty, number as f64),
        _ => Constant::Cast(CastOp::IntToPtr, Box::new(Constant::Int(Type::I32, number)), ty),
    })
}

fn filled(body: &mut Body, shape: &Shape, argument: usize) -> Value {
    fn put(body: &mut Body, whole: Value, path: &[u32], value: Value) -> Value {
        let [first, rest @ ..] = path else { return value };
        let part = body.extract_value(whole, *first);
        let part = put(body, part, rest, value);
        body.insert_value(whole, part, *first)
    }
    let start = body.constant(&Constant::Zero(shape.ty));
    shape.leaves.iter().enumerate().fold(start, |whole, (leaf, (_, path, ty))| {
        let value = leaf_value(body, *ty, number(argument, leaf));
        put(body, whole, path, value)
    })
}

fn check(body: &mut Body, shape: &Shape, whole: Value, argument: usize, signature: usize) {
    let report = body.builder().declare_c("report", None, &[Type::BOOL.into(), Type::I32.into()], false);
    for (leaf, (_, path, ty)) in shape.leaves.iter().enumerate() {
        let found = path.iter().fold(whole, |part, &index| body.extract_value(part, index));
        let wanted = leaf_value(body, *ty, number(argument, leaf));
        let is_float = matches!(ty.kind(), TypeKind::Float(_));
        let holds = if is_float {
            body.fcmp(FloatPredicate::Oeq, found, wanted)
        } else {
            body.icmp(IntPredicate::Eq, found, wanted)
        };
        let signature = body.int(Type::I32, signature as i128);
        body.call_c(&report, &[holds, signature]);
    }
}

/// Adds `theirs{index}`, which C defines, and `ours{index}`, which is built. Returns how many checks a call of each makes.
fn add_signature(generator: &mut Generator, main: &mut Body, index: usize) -> usize {
    const RESULT: usize = 12;
    let result = generator.shape(0);
    let all: Vec<Shape> = (0..generator.rng.usize(1..10)).map(|_| generator.shape(0)).collect();
    let is_promoted = |shape: &Shape| [Type::I8, Type::I16, Type::FLOAT].contains(&shape.ty);
    let fixed = Some(generator.rng.usize(1..=2 * all.len()))
        .filter(|&fixed| fixed < all.len() && !all[fixed - 1..].iter().any(is_promoted));
    let declared = |count| {
        all[..count].iter().enumerate().map(|(at, shape)| format!("{} a{at}", shape.c)).collect::<Vec<_>>().join(", ")
    };
    let leaves = |is_check| {
        all.iter().enumerate().map(|(at, shape)| each_leaf(shape, &format!("a{at}"), at, is_check)).collect::<String>()
    };
    let (c, r) = (&mut generator.c, &result.c);
    writeln!(c, "#undef HERE\n#define HERE {index}").unwrap();
    write!(c, "{r} theirs{index}({}{}) {{ ", declared(fixed.unwrap_or(all.len())), fixed.map_or("", |_| ", ..."))
        .unwrap();
    if let Some(fixed) = fixed {
        write!(c, "va_list rest; va_start(rest, a{}); ", fixed - 1).unwrap();
        all.iter()
            .enumerate()
            .skip(fixed)
            .for_each(|(at, shape)| write!(c, "{0} a{at} = va_arg(rest, {0}); ", shape.c).unwrap());
    }
    writeln!(c, "{} {r} r; {} return r; }}", leaves(true), each_leaf(&result, "r", RESULT, false)).unwrap();
    let names = (0..all.len()).map(|at| format!("a{at}")).collect::<Vec<_>>().join(", ");
    writeln!(
        c,
        "{r} ours{index}({0});\nvoid back{index}(void) {{ {1}; ",
        declared(all.len()),
        declared(all.len()).replace(',', ";")
    )
    .unwrap();
    writeln!(c, "{} {r} r = ours{index}({names}); {} }}", leaves(false), each_leaf(&result, "r", RESULT, true))
        .unwrap();

    let types: Vec<CType> = all.iter().map(c_type).collect();
    let builder = main.builder();
    let theirs = builder.declare_c(
        &format!("theirs{index}"),
        Some(c_type(&result)),
        &types[..fixed.unwrap_or(all.len())],
        fixed.is_some(),
    );
    let ours = builder.declare_c(&format!("ours{index}"), Some(c_type(&result)), &types, false);
    let back = builder.declare(&format!("back{index}"), None, &[], false);
    builder.define_c(&ours, |body, parameters| {
        all.iter().zip(parameters).enumerate().for_each(|(at, (shape, &value))| check(body, shape, value, at, index));
        let value = filled(body, &result, RESULT);
        body.ret_c(&ours, Some(value));
    });
    let arguments: Vec<Value> = all.iter().enumerate().map(|(at, shape)| filled(main, shape, at)).collect();
    let by_address = |(shape, value): (&Shape, Value)| {
        if !matches!(shape.ty.kind(), TypeKind::Struct { .. }) || !index.is_multiple_of(3) || fixed.is_some() {
            return value;
        }
        let slot = main.local(shape.ty);
        main.store(value, slot);
        slot
    };
    let arguments: Vec<Value> = all.iter().zip(arguments).map(by_address).collect();
    let address = main.address(theirs.function_ref());
    let returned = if index.is_multiple_of(4) && matches!(result.ty.kind(), TypeKind::Struct { .. }) {
        let slot = main.local(result.ty);
        main.call_c_into(&theirs, &arguments, slot);
        Some(main.load(result.ty, slot))
    } else if index.is_multiple_of(2) {
        main.call_c(&theirs, &arguments)
    } else {
        main.call_c_pointer(&theirs, address, &arguments)
    };
    check(main, &result, returned.unwrap(), RESULT, index);
    main.call(back, &[]);
    all.iter().chain([&result]).map(|shape| shape.leaves.len()).sum()
}

fn against_gcc(target: (&str, &str), seed: u64, folder: &Path) {
    let c = "#include <stdarg.h>\n#include <stdio.h>\n#define CHECK(holds) report(holds, HERE)\nstatic int right;\n\
        void report(_Bool holds, int where) { if (holds) right++; else printf(\"wrong in %d\\n\", where); }\n\
        void finish(void) { printf(\"%d right\\n\", right); }\n";
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        has_long_double: !target.0.starts_with("mips"),
        c: c.into(),
        structs: 0,
    };
    let mut builder = Builder::for_target("abi", &Target::new(target.1).unwrap());
    let (main, finish) =
        (builder.declare("main", Some(Type::I32), &[], false), builder.declare("finish", None, &[], false));
    let checks: usize = builder.define(main, |body| {
        let checks = (0..SIGNATURES).map(|index| 2 * add_signature(&mut generator, body, index)).sum();
        let zero = body.int(Type::I32, 0);
        body.call(finish, &[]);
        body.ret(Some(zero));
        checks
    });
    let (mut module, source) = (builder.finish().unwrap(), folder.join("theirs.c"));
    assert_llvm_accepts(&module);
    std::fs::write(&source, generator.c).unwrap();
    if seed % 2 == 1 {
        module.run_passes("default<O2>").unwrap();
    }
    assert_eq!(run(&module, target, folder, &[&source]), format!("{checks} right\n"), "seed {seed}");
}

pub fn tests() -> Vec<Trial> {
    let on = |target: (&'static str, &'static str)| {
        test(format!("library/c-abi/{}", target.0), &[target.0, "opt-22"], move |folder| {
            seeds(2).for_each(|seed| against_gcc(target, seed, folder))
        })
    };
    TARGETS.map(on).into()
}
