//! Blender from Flatpak, whose sandbox has a `/tmp` of its own and hides some other folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::find;

const APP: &str = "org.blender.Blender";

/// Where Flatpak puts the script that starts Blender: for the user, and then for the system.
pub fn launchers() -> [Option<PathBuf>; 2] {
    let folder =
        |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let data = folder("XDG_DATA_HOME").or_else(|| Some(folder("HOME")?.join(".local/share")));
    let user = folder("FLATPAK_USER_DIR").or_else(|| Some(data?.join("flatpak")));
    let system = folder("FLATPAK_SYSTEM_DIR").unwrap_or_else(|| "/var/lib/flatpak".into());
    [user, Some(system)].map(|installation| Some(installation?.join("exports/bin").join(APP)))
}

/// Whether a program is that script, or a link to it.
pub fn is_launcher(program: &Path) -> bool {
    program.canonicalize().is_ok_and(|path| path.ends_with(APP))
}

/// Starts Blender so that it can write in `folder` and read `files`. The launcher takes no such options.
pub fn command<'a>(folder: &Path, files: impl Iterator<Item = &'a Path>) -> io::Result<Command> {
    let Some(flatpak) = find::on_path(Path::new("flatpak")) else {
        return Err(io::Error::new(io::ErrorKind::NotFound, "`flatpak` is not on the PATH"));
    };
    let mut readable = BTreeSet::new();
    for file in files {
        // A symbolic link leads nowhere unless its target is shared too.
        let Ok(target) = file.canonicalize() else { continue };
        for path in [file, &target] {
            // Flatpak refuses to share the root.
            let parent = path.parent().filter(|parent| parent.parent().is_some());
            readable.insert(escaped(parent.unwrap_or(path)));
        }
    }
    let mut command = Command::new(flatpak);
    command.args(["run", "--die-with-parent"]);
    command.arg(format!("--filesystem={}", escaped(folder)));
    command.args(readable.iter().map(|path| format!("--filesystem={path}:ro")));
    command.arg(format!("--env=TMPDIR={}", folder.display()));
    command.arg(APP);
    Ok(command)
}

/// A bare colon would end the path.
fn escaped(path: &Path) -> String {
    path.to_string_lossy().replace('\\', r"\\").replace(':', r"\:")
}
