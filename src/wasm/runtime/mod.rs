//! The C runtime, and the types that it expects of a module.
//!
//! C tells the linker no types, and a wrong one could let a module forge a reference, so they are checked here.

use wasmparser::{FuncType, ValType};

/// The module that WASI's functions are imported from.
pub const WASI: &str = "wasi_snapshot_preview1";
/// The module that the runtime's `main` runs.
pub const MAIN: &str = "main";

/// The functions of WASI preview 1, with their parameters: `i` for `i32` and `I` for `i64`.
const CALLS: &[(&str, &str)] = &[
    ("args_get", "ii"),
    ("args_sizes_get", "ii"),
    ("clock_res_get", "ii"),
    ("clock_time_get", "iIi"),
    ("environ_get", "ii"),
    ("environ_sizes_get", "ii"),
    ("fd_advise", "iIIi"),
    ("fd_allocate", "iII"),
    ("fd_close", "i"),
    ("fd_datasync", "i"),
    ("fd_fdstat_get", "ii"),
    ("fd_fdstat_set_flags", "ii"),
    ("fd_fdstat_set_rights", "iII"),
    ("fd_filestat_get", "ii"),
    ("fd_filestat_set_size", "iI"),
    ("fd_filestat_set_times", "iIIi"),
    ("fd_pread", "iiiIi"),
    ("fd_prestat_dir_name", "iii"),
    ("fd_prestat_get", "ii"),
    ("fd_pwrite", "iiiIi"),
    ("fd_read", "iiii"),
    ("fd_readdir", "iiiIi"),
    ("fd_renumber", "ii"),
    ("fd_seek", "iIii"),
    ("fd_sync", "i"),
    ("fd_tell", "ii"),
    ("fd_write", "iiii"),
    ("path_create_directory", "iii"),
    ("path_filestat_get", "iiiii"),
    ("path_filestat_set_times", "iiiiIIi"),
    ("path_link", "iiiiiii"),
    ("path_open", "iiiiiIIii"),
    ("path_readlink", "iiiiii"),
    ("path_remove_directory", "iii"),
    ("path_rename", "iiiiii"),
    ("path_symlink", "iiiii"),
    ("path_unlink_file", "iii"),
    ("poll_oneoff", "iiii"),
    ("proc_exit", "i"),
    ("proc_raise", "i"),
    ("random_get", "ii"),
    ("sched_yield", ""),
    ("sock_accept", "iii"),
    ("sock_recv", "iiiiii"),
    ("sock_send", "iiiii"),
    ("sock_shutdown", "ii"),
];

/// The text of the runtime: one C file that serves every module and target. Each part uses those before it.
pub fn runtime_source() -> String {
    [
        include_str!("prelude.c"),
        include_str!("traps.c"),
        include_str!("state.c"),
        include_str!("wasi/guest.c"),
        include_str!("wasi/process.c"),
        include_str!("wasi/descriptors.c"),
        include_str!("wasi/files.c"),
        include_str!("wasi/resolve.c"),
        include_str!("wasi/paths.c"),
        include_str!("wasi/poll.c"),
        include_str!("main.c"),
    ]
    .join("\n")
}

/// Checks an import from [`WASI`]. It has no `ty` unless it is a function.
pub fn check_wasi_import(name: &str, ty: Option<&FuncType>) -> Result<(), String> {
    let Some((_, params)) = CALLS.iter().find(|(known, _)| *known == name) else {
        return Err(format!("{WASI} has no {name:?}"));
    };
    let params = params.chars().map(|code| if code == 'I' { ValType::I64 } else { ValType::I32 });
    let wanted = FuncType::new(params, (name != "proc_exit").then_some(ValType::I32));
    if ty == Some(&wanted) { Ok(()) } else { Err(format!("the import of {name} from {WASI} must be {wanted}")) }
}

/// Checks an exported function, in case it is the one that the runtime calls.
pub fn check_start(module: &str, name: &str, ty: &FuncType) -> Result<(), String> {
    if (module, name) == (MAIN, "_start") && !(ty.params().is_empty() && ty.results().is_empty()) {
        return Err(format!("the export _start must take and return nothing, but is {ty}"));
    }
    Ok(())
}
