//! The runtime's errors as diagnostics, with hints for someone at the command line.

use std::io;
use std::path::Path;

use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::world;
use assetc_runtime::world::save;

use crate::cli::print;

pub fn bad_world(path: &Path, error: &world::Error) -> Diagnostic {
    let hint = match error {
        world::Error::Newer(_) | world::Error::UnknownSection(_) => "update assetc",
        world::Error::ViewTooLarge(_) => "give a smaller box",
        world::Error::Io(_) | world::Error::NotAWorld => {
            "give a world's name, or the path of a `.world` file that a build wrote"
        }
        _ => "`assetc build` writes it again",
    };
    Diagnostic::error("bad-world", error.to_string()).in_file(print::path(path)).hint(hint)
}

pub fn bad_save(path: &Path, error: &save::Error) -> Diagnostic {
    let hint = match error {
        save::Error::Io(error) if error.kind() == io::ErrorKind::NotFound => {
            "check the path; `assetc world edit` starts a save, in a folder that is there"
        }
        save::Error::NotASave => "give the path of a save, or for `edit` one that is not yet taken",
        save::Error::Newer(_) => "update assetc",
        save::Error::OtherWorld { project, .. } => &format!(
            "use another save, or if that is this project's old name, add `previous_names = [{project:?}]` under `[project]`"
        ),
        save::Error::Busy | save::Error::ChangedElsewhere => {
            "close the other program, and try again"
        }
        save::Error::Damaged(_) => {
            "if this happens again, restore it from a backup, with its `-wal` file if it had one"
        }
        _ => "check that there is room, and that the file and its folder may be written",
    };
    Diagnostic::error("bad-save", error.to_string()).in_file(print::path(path)).hint(hint)
}
