//! Building from a crate's `build.rs`.

use std::path::{Path, PathBuf};

use super::dependencies::Dependencies;
use super::{Mode, Options, Report, Session};
use crate::{cache, disk};

/// Builds a project from a build script, and tells Cargo what went wrong and when to run it again.
///
/// Unless the options say otherwise, the output and the cache go under `OUT_DIR`. The crate finds
/// the output in the variable `ASSETC_OUT`, as in `include!(concat!(env!("ASSETC_OUT"), "/ids.rs"))`.
pub fn for_cargo(mut options: Options) -> Report {
    let out_dir = std::env::var_os("OUT_DIR").map(PathBuf::from);
    if let Some(folder) = &out_dir {
        options.out.get_or_insert(folder.join("assets"));
        // A build script should write nowhere else.
        if options.cache == Some(cache::default_folder(&options.manifest)) {
            options.cache = Some(folder.join("assetc-cache"));
        }
    }
    let mut session = Session::new(options);
    let report = session.run(Mode::Build, &|_| {});
    // A line break would let a name start an instruction of its own.
    let tell = |what: &str, text: &dyn std::fmt::Display| {
        println!("cargo::{what}={}", text.to_string().replace(['\n', '\r'], " "))
    };
    for diagnostic in &report.diagnostics {
        let fails = session.options.fails(std::slice::from_ref(diagnostic));
        tell(if fails { "error" } else { "warning" }, diagnostic);
    }
    let Dependencies { mut files, searched, on_the_way } = Dependencies::of(&session);
    let out_dir = out_dir.as_deref().map(disk::resolve).unwrap_or_default();
    for folder in searched {
        files.insert(if out_dir.starts_with(&folder) { without_contents(&folder) } else { folder });
    }
    files.extend(on_the_way.iter().map(|folder| without_contents(folder)));
    for input in files {
        tell("rerun-if-changed", &input.display());
    }
    if let Some(out) = &report.out {
        tell("rustc-env=ASSETC_OUT", &disk::resolve(out).display());
    }
    report
}

/// Cargo takes the newest time of all that lies under a folder, and the project's own folder usually
/// holds `target`, which is always new. It passes over what it cannot reach, so a spelling of the
/// greatest length that a path may have leaves it only the folder's own time. If that ever fails,
/// the script runs too often, and never too seldom.
fn without_contents(folder: &Path) -> PathBuf {
    #[cfg(unix)]
    {
        let spare =
            (libc::PATH_MAX as usize).saturating_sub(folder.as_os_str().len() + "/..\0".len());
        let mut padded = std::ffi::OsString::from(format!("/..{}", "/".repeat(spare)));
        padded.push(folder);
        padded.into()
    }
    #[cfg(not(unix))]
    folder.to_owned()
}
