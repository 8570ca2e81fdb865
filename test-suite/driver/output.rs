//! What an output keeps of the file that it replaces, where that takes a second user or a system call to show.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::harness::{Trial, stdout_of, test};

const MODULE: &str = "@new = global i32 1\n";
const NOBODY: u32 = 65534;

fn is_root() -> bool {
    tempfile::tempfile().and_then(|file| file.metadata()).is_ok_and(|metadata| metadata.uid() == 0)
}

/// Makes `folder/inner/out.ll` for all to write, and has `user` replace it. Nothing else may be left beside it.
fn replace(folder: &Path, folder_mode: u32, user: Option<u32>, prepare: impl FnOnce(&Path)) -> fs::Metadata {
    let (tool, inner, out) = (folder.join("irc-opt"), folder.join("inner"), folder.join("inner/out.ll"));
    // Another user may not reach the checkout. A copy made by this process could still be open in a child of it.
    stdout_of(Command::new("cp").arg(env!("CARGO_BIN_EXE_irc-opt")).arg(&tool), "");
    fs::create_dir(&inner).unwrap();
    fs::write(&out, "old\n".repeat(100)).unwrap();
    let set_mode = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    for (path, mode) in [(folder, 0o755), (&tool, 0o755), (&out, 0o666), (&inner, folder_mode)] {
        set_mode(path, mode);
    }
    prepare(&out);
    let mut command = Command::new(tool);
    if let Some(user) = user {
        command.uid(user).gid(user);
    }
    let expected = stdout_of(command.current_dir(folder), MODULE);
    stdout_of(command.arg("-o").arg(&out), MODULE);
    set_mode(&inner, 0o755);
    assert!(expected.contains(MODULE), "{expected}");
    assert_eq!(fs::read_to_string(&out).unwrap(), expected);
    assert_eq!(fs::read_dir(&inner).unwrap().count(), 1);
    fs::metadata(out).unwrap()
}

fn keeps_owner(folder: &Path, folder_mode: u32, user: Option<u32>) {
    let after = replace(folder, folder_mode, user, |out| chown(out, Some(1234), Some(4321)).unwrap());
    assert_eq!((after.uid(), after.gid(), after.mode() & 0o777), (1234, 4321, 0o666));
}

#[cfg(target_os = "linux")]
fn keeps_attributes(folder: &Path) {
    let flags = rustix::fs::XattrFlags::CREATE;
    replace(folder, 0o755, None, |out| rustix::fs::setxattr(out, "user.mark", b"kept", flags).unwrap());
    let mut value = [0u8; 4];
    rustix::fs::getxattr(folder.join("inner/out.ll"), "user.mark", &mut value[..]).unwrap();
    assert_eq!(&value, b"kept");
}

pub fn tests() -> Vec<Trial> {
    let as_root = |name, body: fn(&Path)| test(name, &[], body).with_ignored_flag(!is_root());
    vec![
        as_root("driver/output/owner-by-root", |folder| keeps_owner(folder, 0o755, None)),
        as_root("driver/output/owner-by-another", |folder| keeps_owner(folder, 0o777, Some(NOBODY))),
        test("driver/output/locked-folder", &[], |folder| {
            replace(folder, 0o555, is_root().then_some(NOBODY), |_| {});
        }),
        #[cfg(target_os = "linux")]
        test("driver/output/attributes", &[], keeps_attributes),
    ]
}
