//! The interpreter, through the library.

use irc::{Datum, FaultKind, HostError, Interpreter, Module, RunError, RunOptions};

use crate::harness::{Trial, test};

const TEXT: &str = r#"
    @count = global i32 0
    @name = constant [4 x i8] c"irc\00"
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @next, ptr null }]
    declare ptr @shout(ptr)
    declare i32 @puts(ptr)
    declare void @free(ptr)
    declare void @exit(i32)
    define i32 @next() {
      %old = load i32, ptr @count
      %new = add i32 %old, 1
      store i32 %new, ptr @count
      ret i32 %new
    }
    define { float, i8 } @divide(<2 x i8> %pair, float %x) {
      %a = extractelement <2 x i8> %pair, i32 0
      %b = extractelement <2 x i8> %pair, i32 1
      %quotient = sdiv exact i8 %a, %b
      %first = insertvalue { float, i8 } poison, float %x, 0
      %both = insertvalue { float, i8 } %first, i8 %quotient, 1
      ret { float, i8 } %both
    }
    define i32 @main() {
      %loud = call ptr @shout(ptr @name)
      call i32 @puts(ptr %loud)
      call void @free(ptr %loud)
      ret i32 4
    }"#;

pub fn tests() -> Vec<Trial> {
    vec![test("library/run/calls", &[], |_| calls()), test("library/run/own-functions", &[], |_| own_functions())]
}

fn fault(result: Result<impl std::fmt::Debug, RunError>) -> (FaultKind, String) {
    match result {
        Err(RunError::Fault(kind, error)) => (kind, error.messages()[0].text().into()),
        other => panic!("{other:?}"),
    }
}

fn calls() {
    let module = Module::parse("calls.ll", TEXT).unwrap();
    let mut program = Interpreter::new(&module, RunOptions::default()).unwrap();
    let mut divide =
        |a, b| program.call("divide", &[Datum::Aggregate(vec![Datum::Int(a), Datum::Int(b)]), Datum::Float(0.5)]);
    assert_eq!(divide(-6, 3).unwrap(), Datum::Aggregate(vec![Datum::Float(0.5), Datum::Int(-2)]));
    assert_eq!(divide(7, 3).unwrap(), Datum::Aggregate(vec![Datum::Float(0.5), Datum::Undefined]));
    assert_eq!(fault(divide(1, 256)), (FaultKind::Undefined, "undefined behaviour: division by zero".into()));
    assert_eq!(program.call("next", &[]).unwrap(), Datum::Int(2));
    program.with_memory(|memory| memory.write(memory.global("count")?, &40i32.to_le_bytes())).unwrap();
    assert_eq!(program.call("next", &[]).unwrap(), Datum::Int(41));
    assert!(
        fault(program.call("divide", &[Datum::Int(1), Datum::Int(1)])).1.contains("argument 1 has type `<2 x i8>`")
    );
    assert_eq!(fault(program.call("nonesuch", &[])).0, FaultKind::Unavailable);
    assert!(matches!(program.call("exit", &[Datum::Int(9)]), Err(RunError::Exit(9))));
    let mut limited = Interpreter::new(&module, RunOptions::default().max_steps(7)).unwrap();
    assert_eq!(fault(limited.call("next", &[])).0, FaultKind::Limit);
}

fn own_functions() {
    let (module, mut printed) = (Module::parse("own.ll", TEXT).unwrap(), Vec::new());
    let mut program = Interpreter::new(&module, RunOptions::default().output(&mut printed)).unwrap();
    assert_eq!(fault(program.run_main(&["own"])).0, FaultKind::Unavailable);
    assert_eq!(fault(program.define("next", |_, _| Ok(Datum::Void))).0, FaultKind::Unavailable);
    program.define("shout", |_, _| Err(HostError::abort("too loud"))).unwrap();
    assert_eq!(fault(program.run_main(&["own"])), (FaultKind::Signal(6), "in `shout`: too loud".into()));
    program
        .define("shout", |host, args| {
            let &[Datum::Pointer(text)] = args else { panic!("{args:?}") };
            let loud = [&host.read_string(text)?.to_ascii_uppercase()[..], b"\0"].concat();
            host.allocate(&loud).map(Datum::Pointer)
        })
        .unwrap();
    assert_eq!(program.run_main(&["own"]).unwrap(), 4);
    drop(program);
    assert_eq!(printed, b"IRC\n");
}
