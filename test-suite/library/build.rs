//! Modules that are built from nothing, linked, compiled and run.

use std::path::Path;

use irc::*;

use super::{TARGETS, assert_llvm_accepts, run};
use crate::harness::{Trial, command, stdout_of, test};

const INT: Type = Type::int(32);

/// Prints `-7 2.5`.
fn built() -> Module {
    let mut builder = Builder::new("built");
    builder.data("format", b"%d %.1f\n\0");
    let printf = builder.declare("printf", Some(INT), &[Type::pointer(0)], true);
    let main = builder.declare("main", Some(INT), &[], false);
    builder.define(main, |body| {
        let (array, index, byte) = (body.alloca(Type::int(8), 4), body.int(INT, 3), body.int(Type::int(8), -7));
        let slot = body.element_pointer(Type::int(8), array, index);
        body.store(byte, slot);
        let loaded = body.load(Type::int(8), slot);
        let half = body.cast(CastOp::SExt, loaded, Type::int(16));
        let whole = body.cast(CastOp::SExt, half, INT);
        let (small, two) = (body.float(1.25), body.double(2.0));
        let widened = body.cast(CastOp::FpExt, small, Type::float(FloatType::Double));
        let product = body.binary(BinaryOp::FMul, widened, two);
        let is_larger = body.fcmp(FloatPredicate::Ogt, product, two);
        let (larger, format) = (body.select(is_larger, product, two), body.address_of("format").unwrap());
        body.call(printf, &[format, whole, larger]);
        let zero = body.int(INT, 0);
        body.ret(Some(zero));
    });
    builder.finish().unwrap()
}

fn build_fold_and_run(folder: &Path) {
    let mut module = built();
    module.fold().unwrap();
    let casts = module.functions().flat_map(|function| function.instructions()).filter(|inst| inst.opcode() == "sext");
    assert!(casts.count() <= 1, "{module}");
    let options = CompileOptions::default().triple("mipsel-linux-gnu").cpu("mips32").position_independent(false);
    std::fs::write(folder.join("built.s"), module.compile(&options).unwrap()).unwrap();
    assert_eq!(stdout_of(command("run-on").args(["mipsel", "-O0"]).arg(folder.join("built.s")), ""), "-7 2.5\n");
}

/// Prints each of `values`, which are `i32`, on one line.
fn print(body: &mut Body, values: &[Value]) {
    let printf = body.builder().declare("printf", Some(INT), &[Type::PTR], true);
    let format = body.string(&(vec!["%d"; values.len()].join(" ") + "\n"));
    body.call(printf, &[&[format], values].concat());
}

fn with_main(mut builder: Builder, build: impl FnOnce(&mut Body)) -> Module {
    let main = builder.declare("main", Some(INT), &[], false);
    builder.define(main, |body| {
        build(body);
        let zero = body.int(INT, 0);
        body.ret(Some(zero));
    });
    builder.finish().unwrap()
}

fn expect_everywhere(module: &Module, folder: &Path, printed: &str) {
    assert_llvm_accepts(module);
    let reread = Module::parse("again.ll", module.to_string()).unwrap();
    assert_eq!(reread.to_string(), module.to_string());
    TARGETS.into_iter().for_each(|target| assert_eq!(run(module, target, folder, &[]), printed));
}

fn globals_and_aggregates(folder: &Path) {
    let mut builder = Builder::new("data");
    let int = |value| Constant::Int(INT, value);
    let node = Type::named("a node", &[Type::I8, Type::I64, Type::PTR]);
    builder.declare_variable("elsewhere", Type::opaque("a node"));
    let ring = builder.declare_variable("ring", node);
    builder.initialize(
        ring,
        &Constant::Aggregate(
            node,
            vec![Constant::Int(Type::I8, 1), Constant::Int(Type::I64, 2), builder.address(ring)],
        ),
    );
    let table = builder.variable("table", &Constant::Aggregate(Type::array(INT, 3), vec![int(10), int(20), int(30)]));
    for property in [
        Property::Constant,
        Linkage::WeakOdr.into(),
        Property::Align(32),
        Property::Comdat("table".into(), ComdatKind::Any),
    ] {
        builder.set(table, property);
    }
    let last = builder.variable("last", &Constant::ElementPointer(INT, vec![Constant::address("table"), int(2)]));
    let own = builder.variable("own", &int(7));
    builder.set(own, Property::ThreadLocal(TlsModel::GeneralDynamic));
    let other = builder.alias("other", table);
    let module = with_main(builder, |body| {
        let [ring, last, own, other] = [ring, last, own, other].map(|global| body.address(global));
        let link = body.field_pointer(node, ring, 2);
        let (next, last) = (body.load(Type::PTR, link), body.load(Type::PTR, last));
        let (whole, nine) = (body.load(node, next), body.int(Type::I8, 9));
        let changed = body.insert_value(whole, nine, 0);
        let (small, wide) = (body.extract_value(changed, 0), body.extract_value(changed, 1));
        let (small, wide) = (body.cast(CastOp::ZExt, small, INT), body.cast(CastOp::Trunc, wide, INT));
        let lanes = body.constant(&Constant::Aggregate(Type::vector(INT, 2), vec![int(4), int(5)]));
        let (one, zero) = (body.int(INT, 1), body.int(INT, 0));
        let lanes = body.insert_element(lanes, wide, zero);
        let lanes = body.shuffle(lanes, lanes, &[1, 2, 0]);
        let values =
            [small, body.load(INT, last), body.load(INT, own), body.load(INT, other), body.extract_element(lanes, one)];
        print(body, &values);
    });
    expect_everywhere(&module, folder, "9 30 7 10 2\n");
}

fn control_and_calls(folder: &Path) {
    let mut builder = Builder::new("control");
    let pick = builder.declare("pick", Some(Type::I8), &[INT], false);
    builder.define(pick, |body| {
        let [first, second, third, jump] = ["a", "a", "", "jump"].map(|name| body.label(name));
        let entry = body.current();
        body.enter(jump);
        let (address, condition) = (body.block_address(second), body.int(Type::BOOL, 1));
        let other = body.block_address(third);
        let address = body.select(condition, address, other);
        body.indirect_br(address, &[second, third]);
        for (label, result) in [(first, -1), (second, -2), (third, -3)] {
            body.enter(label);
            let result = body.int(Type::I8, result);
            body.ret(Some(result));
        }
        body.enter(entry);
        assert!(!body.is_terminated());
        body.switch(body.parameter(0), third, &[(1, first), (2, jump)]);
        assert!(body.is_terminated());
    });
    let module = with_main(builder, |body| {
        let mut values: Vec<Value> = (1..=3)
            .map(|case| {
                let case = body.int(INT, case);
                let picked = body.call(pick, &[case]).unwrap();
                body.cast(CastOp::SExt, picked, INT)
            })
            .collect();
        // The calls above must follow what is said only now.
        body.builder().set(pick, Property::Convention(CallingConv::FAST));
        body.builder().add_attribute(pick, Place::Result, AttrKind::SignExt);
        body.builder().add_attribute(pick, Place::Function, Attribute::Argument(AttrKind::Memory, "none".into()));
        let slot = body.local(INT);
        body.store(values[0], slot);
        let store = body.last();
        body.set_atomic(store, AtomicOrdering::Release);
        let five = body.int(INT, 5);
        body.atomic_rmw(RmwOp::Add, slot, five, AtomicOrdering::SeqCst);
        body.fence(AtomicOrdering::SeqCst);
        let old = body.compare_exchange(slot, five, five, [AtomicOrdering::SeqCst; 2]);
        values.push(body.extract_value(old, 0));
        let sum = body.binary(BinaryOp::Add, values[3], five);
        body.set_flags(sum, Flags::NSW);
        values.push(body.intrinsic("llvm.smax.i32", Some(INT), &[sum, five]).unwrap());
        values.push(body.inline_asm("", "=r,0", Some(INT), &[five]).unwrap());
        print(body, &values);
    });
    assert!(module.to_string().contains("call fastcc signext i8 @pick(i32 1)"), "{module}");
    expect_everywhere(&module, folder, "-1 -2 -3 4 9 5\n");
}

fn exceptions(folder: &Path) {
    let mut builder = Builder::new("catch");
    let personality = builder.declare("__gxx_personality_v0", Some(INT), &[], true);
    let (thrower, begin) = (
        builder.declare("thrower", None, &[], false),
        builder.declare("__cxa_begin_catch", Some(Type::PTR), &[Type::PTR], false),
    );
    let module = with_main(builder, |body| {
        let (main, normal, caught) = (body.function_ref(), body.label("normal"), body.label("caught"));
        body.builder().set(main, Property::Personality(personality));
        body.invoke(thrower, &[], normal, caught);
        body.enter(normal);
        body.unreachable();
        body.enter(caught);
        let pad = body.landing_pad(Type::structure(&[Type::PTR, INT]), false, &[Constant::NULL]);
        let header = body.extract_value(pad, 0);
        let object = body.call(begin, &[header]).unwrap();
        let thrown = body.load(INT, object);
        print(body, &[thrown]);
    });
    assert_llvm_accepts(&module);
    std::fs::write(folder.join("thrower.cpp"), "extern \"C\" void thrower() { throw 42; }").unwrap();
    assert_eq!(run(&module, TARGETS[0], folder, &[&folder.join("thrower.cpp")]), "42\n");
}

fn link_and_options(folder: &Path) {
    let mut module = with_main(Builder::new("caller"), |body| {
        let putint = body.builder().declare("putint", None, &[INT], false);
        let (twice, four) = (body.builder().declare("twice", Some(INT), &[INT], false), body.int(INT, 4));
        body.set_line("caller.src", 3, 1);
        let result = body.call(twice, &[four]).unwrap();
        body.call(putint, &[result]);
    });
    let text = "define i32 @twice(i32 %x) {\n %y = shl i32 %x, 1\n ret i32 %y\n}\ndefine void @spare() {\n ret void\n}";
    let (library, before) = (Module::parse("library.ll", text).unwrap(), module.clone());
    module.link_with(&library, LinkOptions::default().only_needed(true).internalize(true)).unwrap();
    assert_eq!(
        (module.global("twice").unwrap().linkage(), module.global("spare").is_some()),
        (Linkage::Internal, false)
    );
    let simulated =
        module.compile(&CompileOptions::default().arch("mips32").dialect(Dialect::Spim).verbose(true)).unwrap();
    assert!(simulated.contains("syscall") && simulated.contains("# %y = shl i32 %x, 1"), "{simulated}");
    module.link(&Module::course_library()).unwrap();
    assert_llvm_accepts(&module);
    let options = CompileOptions::default().triple("mips-linux-gnu").features("+mips32r2").threads(1);
    std::fs::write(folder.join("built.o"), module.compile_object(&options).unwrap()).unwrap();
    assert_eq!(stdout_of(command("run-on").args(["mips", "-O0"]).arg(folder.join("built.o")), ""), "8");
    let with_assembly = Module::parse("asm.ll", "module asm \"nop\"").unwrap();
    let refusal = with_assembly.compile_object(&options.assembler("/nowhere/as")).unwrap_err();
    assert!(refusal.to_string().contains("cannot run /nowhere/as"));

    let mut twice = before.clone();
    let error = twice.link(&before).unwrap_err().to_string();
    assert!(error.contains("`@main` is defined twice") && error.matches("`Builder::declare`").count() == 2, "{error}");
    assert_eq!(twice.to_string(), before.to_string());
    assert!(built().run_passes("nonesuch").unwrap_err().messages()[0].text().contains("unknown pass"));
    assert!(built().compile(&CompileOptions::default().triple("vax")).unwrap_err().to_string().contains("vax"));
}

pub fn tests() -> Vec<Trial> {
    vec![
        test("library/build/fold-and-run", &["mipsel"], build_fold_and_run),
        test("library/build/globals", &["all-targets", "opt-22"], globals_and_aggregates),
        test("library/build/control", &["all-targets", "opt-22"], control_and_calls),
        test("library/build/exceptions", &["mips", "opt-22"], exceptions),
        test("library/build/link", &["mips", "opt-22"], link_and_options),
    ]
}
