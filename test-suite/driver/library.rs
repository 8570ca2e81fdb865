//! The public API, from building a module to running it.

use irc::{BinaryOp, Builder, CastOp, CompileOptions, FloatPredicate, FloatType, Module, Type};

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

fn build_fold_and_run(folder: &std::path::Path) {
    let mut module = built();
    module.fold().unwrap();
    let casts = module.functions().flat_map(|function| function.instructions()).filter(|inst| inst.opcode() == "sext");
    assert!(casts.count() <= 1, "{module}");
    let options = CompileOptions::default().triple("mipsel-linux-gnu").cpu("mips32").position_independent(false);
    std::fs::write(folder.join("built.s"), module.compile(&options).unwrap()).unwrap();
    assert_eq!(stdout_of(command("run-on").args(["mipsel", "-O0"]).arg(folder.join("built.s")), ""), "-7 2.5\n");
}

fn walk() {
    let text =
        "\u{feff}define i8 @f(i1 %c, i8) {\n  br i1 %c, label %a, label %a\na:\n  %r = add i8 %0, 1\n  ret i8 %r\n}";
    let module = Module::parse("f.ll", text).unwrap();
    let function = module.functions().next().unwrap();
    assert_eq!((function.name(), function.parameters()), ("@f".into(), vec!["%c".into(), "%0".into()]));
    let entry = function.blocks().next().unwrap();
    assert_eq!(entry.successors().map(|block| block.name()).collect::<Vec<_>>(), ["%a", "%a"]);
    let [br, add, _] = &function.instructions().collect::<Vec<_>>()[..] else { panic!("{module}") };
    assert_eq!((br.name(), br.result_type()), (None, None));
    assert_eq!((add.name().unwrap(), add.result_type().unwrap().to_string()), ("%r".into(), "i8".into()));
    assert_eq!((add.to_string(), add.operands()), ("%r = add i8 %0, 1".into(), vec!["%0".into(), "1".into()]));
}

fn errors() {
    let mut builder = Builder::new("wrong");
    let function = builder.declare("f", Some(INT), &[Type::int(8)], false);
    builder.define(function, |body| body.ret(Some(body.parameter(0))));
    assert!(builder.finish().unwrap_err().to_string().contains("ret i8 %0"));
    assert!(built().run_passes("nonesuch").unwrap_err().messages()[0].text().contains("unknown pass"));
    assert!(built().compile(&CompileOptions::default().triple("vax")).unwrap_err().to_string().contains("vax"));
}

pub fn tests() -> Vec<Trial> {
    vec![
        test("driver/library/build-fold-and-run", &["mipsel"], build_fold_and_run),
        test("driver/library/walk", &[], |_| walk()),
        test("driver/library/errors", &[], |_| errors()),
    ]
}
