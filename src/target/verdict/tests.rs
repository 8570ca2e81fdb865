//! The tables agree with their page of the manual, cover the language, and refuse what they say.

use super::*;
use crate::driver::{Session, Source, compile};
use crate::ir::{AttrKind, AttrPosition};

/// Each table, under its heading.
const TABLES: [(&str, &[Row]); 9] = [
    ("Attributes of functions and calls", attributes::FUNCTIONS),
    ("Attributes of parameters and results", attributes::PARAMETERS),
    ("Attributes of variables", attributes::VARIABLES),
    ("Metadata on functions and variables", attributes::METADATA),
    ("Module flags", module::FLAGS),
    ("Systems and environments in a triple", module::SYSTEMS),
    ("MIPS processors", processor::MIPS_CPUS),
    ("MIPS features", processor::MIPS_FEATURES),
    ("x86 features", processor::X86_FEATURES),
];

fn markdown() -> String {
    let mut text = String::new();
    for (heading, rows) in TABLES {
        text += &format!("\n## {heading}\n\n| Names | Verdict | How, or why |\n|---|---|---|\n");
        for row in rows {
            let names: Vec<String> = row.names().map(|name| format!("`{}`", name.replace('~', " "))).collect();
            let verdict = ["Honoured", "Harmless", "Refused"][row.verdict as usize];
            let on = ["", " on MIPS", " on x86"][row.on as usize];
            let unless = row.unless.map(|value| format!(", unless `{value}`")).unwrap_or_default();
            text += &format!("| {} | {verdict}{on}{unless} | {} |\n", names.join(" "), row.reason);
        }
    }
    text
}

#[test]
fn the_manual_shows_the_tables() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/attributes.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (introduction, tables) = page.split_at(page.find(&format!("\n## {}", TABLES[0].0)).unwrap());
    if std::env::var_os("IRC_UPDATE_DOCS").is_some() {
        std::fs::write(path, introduction.to_owned() + &markdown()).unwrap();
    } else {
        assert!(tables == markdown(), "docs/attributes.md is out of date; run this test with IRC_UPDATE_DOCS=1");
    }
}

#[test]
fn every_keyword_has_one_verdict() {
    let count = |table: &[Row], name: &str| table.iter().flat_map(Row::names).filter(|&each| each == name).count();
    for &kind in AttrKind::ALL {
        // `preallocated` on a call goes with the same on an argument.
        let on_function = kind.applies_to(AttrPosition::Function) && kind != AttrKind::Preallocated;
        assert_eq!(count(attributes::FUNCTIONS, kind.name()), usize::from(on_function), "{kind:?}");
        let on_parameter = kind.applies_to(AttrPosition::Parameter);
        assert_eq!(count(attributes::PARAMETERS, kind.name()), usize::from(on_parameter), "{kind:?}");
    }
    for (_, table) in TABLES {
        table.iter().flat_map(Row::names).for_each(|name| assert_eq!(count(table, name), 1, "{name}"));
    }
}

/// The line of the error that `text` gets for `march`.
fn refused_line(march: &str, text: &str) -> Option<usize> {
    let source = Source::new("test.ll", text.to_owned());
    let (mut session, options) = (Session::new(1), Options { march: Some(march.into()), ..Options::default() });
    session.read(source).map_err(Into::into).and_then(|program| compile(&mut session, program, &options)).err()?;
    let error = &session.log.diagnostics[0];
    assert!(error.message().starts_with("cannot compile"), "{text}: {}", error.message());
    Some(text[..error.span().unwrap().start as usize].matches('\n').count() + 1)
}

/// Each name of `table` is refused on line 2 of what `module` makes of it and a value, exactly where its row says so.
fn check_refusals(table: &[Row], marches: &[&str], module: impl Fn(&str, &str) -> String) {
    for row in table.iter().filter(|row| row.verdict == Verdict::Refused) {
        for (name, &march) in row.names().flat_map(|name| marches.iter().map(move |march| (name, march))) {
            let name = name.replace('~', " ");
            let value = match &*name {
                r#""zero-call-used-regs""# => "used",
                _ => "4",
            };
            let applies = row.refuses(if march == "mips" { Arch::Mips } else { Arch::X86_64 });
            assert_eq!(refused_line(march, &module(&name, value)), applies.then_some(2), "{name} on {march}");
            if let Some(value) = row.unless {
                assert_eq!(refused_line(march, &module(&name, value)), None, "{name} = {value}");
            }
        }
    }
}

#[test]
fn refusals_name_their_line() {
    let function =
        |attributes: &str| format!("define void @plain() {{ ret void }}\ndefine void @f() {attributes} {{ ret void }}");
    let both = ["mips", "x86-64"];
    check_refusals(attributes::FUNCTIONS, &both, |name, value| match name.starts_with('"') {
        true => function(&format!("{name}=\"{value}\"")),
        false => function(name),
    });
    check_refusals(attributes::METADATA, &both, |name, _| function(&format!("{name} !0")) + "\n!0 = !{i32 1}");
    check_refusals(module::FLAGS, &both, |name, value| {
        format!("\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !{name}, !\"{value}\"}}")
    });
    check_refusals(processor::MIPS_CPUS, &["mips"], |name, _| function(&format!(r#""target-cpu"="{name}""#)));
    let feature = |name: &str, _: &str| function(&format!(r#""target-features"="+unheard-of,+{name}""#));
    check_refusals(processor::MIPS_FEATURES, &["mips"], feature);
    check_refusals(processor::X86_FEATURES, &["x86-64"], feature);
}
