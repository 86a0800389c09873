//! Which Blender to run. A manifest has no say: a stranger's project must not choose a program.

use std::env;
use std::path::{Path, PathBuf};

use assetc_runtime::diagnostic::Diagnostic;

use super::flatpak;

const HINT: &str = "install Blender 3.4 or later, or set ASSETC_BLENDER to the `blender` program or to a Python that has `bpy`";

pub fn program() -> Result<PathBuf, Diagnostic> {
    let absent = |message: String| Diagnostic::error("no-blender", message).hint(HINT);
    let Some(chosen) = env::var_os("ASSETC_BLENDER").filter(|chosen| !chosen.is_empty()) else {
        let found = on_path(Path::new("blender")).or_else(installed);
        return found.ok_or_else(|| absent("no Blender was found to render with".into()));
    };
    let chosen = Path::new(&chosen);
    // Links are not resolved, as a Python finds its packages by the path that it was started by.
    let found = match chosen.components().count() {
        1 => on_path(chosen),
        _ => std::path::absolute(chosen).ok().filter(|path| path.is_file()),
    };
    found.ok_or_else(|| {
        absent(format!("ASSETC_BLENDER is `{}`, and there is no such program", chosen.display()))
    })
}

pub fn is_python(program: &Path) -> bool {
    program
        .file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("python"))
}

pub fn on_path(name: &Path) -> Option<PathBuf> {
    // A relative folder would be the project's own.
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let spellings = |path: PathBuf| [path.with_added_extension(env::consts::EXE_EXTENSION), path];
    folders.flat_map(|folder| spellings(folder.join(name))).find(|path| path.is_file())
}

/// Where Blender's installers put it, on the systems where they leave the PATH alone.
fn installed() -> Option<PathBuf> {
    let under = |variable, rest: &str| Some(Path::new(&env::var_os(variable)?).join(rest));
    let places = if cfg!(windows) {
        let versions =
            under("ProgramFiles", "Blender Foundation").and_then(|all| all.read_dir().ok());
        let newest =
            versions.into_iter().flatten().flatten().map(|entry| entry.path().join("blender.exe"));
        [
            newest.filter(|path| path.is_file()).max(),
            under("ProgramFiles(x86)", r"Steam\steamapps\common\Blender\blender.exe"),
        ]
    } else if cfg!(target_os = "macos") {
        let app = "Applications/Blender.app/Contents/MacOS/Blender";
        [Some(Path::new("/").join(app)), under("HOME", app)]
    } else {
        flatpak::launchers()
    };
    places.into_iter().flatten().find(|path| path.is_file())
}
