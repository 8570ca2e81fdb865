//! The other names of the library's routines. Most are what glibc's headers turn a call into.

use std::collections::BTreeMap;

/// A routine, and the names that do the same with one thread, the C locale and a 32-bit `long`.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("_Exit", &["_exit"]),
    ("abs", &["labs"]),
    ("atoi", &["atol"]),
    ("div", &["ldiv"]),
    ("feof", &["feof_unlocked"]),
    ("fflush", &["fflush_unlocked"]),
    ("fgets", &["fgets_unlocked"]),
    ("fputs", &["fputs_unlocked"]),
    ("fread", &["fread_unlocked"]),
    ("fscanf", &["__isoc99_fscanf", "__isoc23_fscanf"]),
    ("fwrite", &["fwrite_unlocked"]),
    ("getc", &["fgetc", "getc_unlocked", "fgetc_unlocked", "_IO_getc", "__uflow"]),
    ("getchar", &["getch", "getchar_unlocked"]),
    ("getdelim", &["__getdelim"]),
    ("ldexp", &["scalbn"]),
    ("ldexpf", &["scalbnf"]),
    ("llabs", &["imaxabs"]),
    ("memcmp", &["bcmp"]),
    ("putc", &["fputc", "putc_unlocked", "fputc_unlocked", "_IO_putc"]),
    ("putchar", &["putchar_unlocked"]),
    ("rand", &["random"]),
    ("scanf", &["__isoc99_scanf", "__isoc23_scanf"]),
    ("srand", &["srandom"]),
    ("sscanf", &["__isoc99_sscanf", "__isoc23_sscanf"]),
    ("strchr", &["index"]),
    ("strcmp", &["strcoll"]),
    ("strrchr", &["rindex"]),
    ("strtod", &["strtold"]),
    ("strtoll", &["strtoimax"]),
    ("strtoull", &["strtoumax"]),
    ("__isoc23_strtoll", &["__isoc23_strtoimax"]),
    ("__isoc23_strtoull", &["__isoc23_strtoumax"]),
    ("vfscanf", &["__isoc99_vfscanf", "__isoc23_vfscanf"]),
    ("vscanf", &["__isoc99_vscanf", "__isoc23_vscanf"]),
    ("vsscanf", &["__isoc99_vsscanf", "__isoc23_vsscanf"]),
];

/// Gives each synonym a copy of its routine. The routines are short, and a program seldom uses two names of one.
pub fn add(items: &mut BTreeMap<String, String>) {
    for &(routine, names) in SYNONYMS {
        for &name in names {
            let copy = items[routine].replacen(&format!("@{routine}("), &format!("@{name}("), 1);
            items.insert(name.into(), copy);
        }
    }
}
