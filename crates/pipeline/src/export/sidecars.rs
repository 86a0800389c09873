//! Small files beside the pages, shaders and worlds, which tell Godot's editor how to treat them.
//!
//! Godot rewrites a page's `.import` file, adding its uid, its paths and the user's own settings.
//! So a build changes only the settings that it needs there, and leaves the rest.

use std::collections::BTreeMap;

use assetc_runtime::index::{Index, Wrap};

use super::godot;

const IMPORT: &str = ".import";
const REMAP: &str = ".remap";

/// The importers that leave a file as it is.
const KEEP: [&str; 2] = ["importer=\"keep\"", "importer=\"skip\""];

/// Godot 3 does not notice changed settings, but imports again a file that seems to have moved.
const REIMPORT: &str = "source_file=\"not-imported-yet\"";

/// This would repaint every texel with little alpha. The colour pages are bled already.
const NO_ALPHA_BORDER: &str = "process/fix_alpha_border=false";

/// A material page is data, so it is neither compressed nor taken for a normal map or for colour.
const MATERIAL: [&str; 4] =
    ["compress/mode=0", "compress/normal_map=2", NO_ALPHA_BORDER, "process/premult_alpha=false"];
const MATERIAL_IN_3: [&str; 3] = ["detect_3d=false", "flags/srgb=0", "size_limit=0"];
const MATERIAL_IN_4: [&str; 3] =
    ["detect_3d/compress_to=0", "process/size_limit=0", "roughness/mode=1"];

pub struct Sidecar {
    /// The key of the export that lists it in the index.
    pub export: &'static str,
    /// What it says before Godot has seen it.
    pub text: String,
    /// For a page: the lines under `[params]` that must stay.
    params: Vec<&'static str>,
}

/// The sidecars that an output's exports need, by file name.
pub fn of(index: &Index) -> BTreeMap<String, Sidecar> {
    let mut sidecars = BTreeMap::new();
    let for_3 = index.exports.contains_key(godot::THREE.key);
    let for_4 = index.exports.contains_key(godot::FOUR.key);
    if !for_3 && !for_4 {
        return sidecars;
    }
    let export = if for_4 { godot::FOUR.key } else { godot::THREE.key };

    // This names no importer, so the project's defaults, such as its filter, still apply.
    let color_head = format!("[deps]\n{REIMPORT}\n\n[params]\n");
    let mut head = format!("[remap]\nimporter=\"texture\"\n\n{color_head}");
    let mut params = MATERIAL.to_vec();
    if for_3 {
        params.extend(MATERIAL_IN_3);
        head += "flags/filter=false\n";
    }
    if for_4 {
        params.extend(MATERIAL_IN_4);
    }
    let pages = index.atlases.values().flat_map(|atlas| &atlas.pages);
    for page in pages.flat_map(|page| [page].into_iter().chain(&page.mipmaps)) {
        let mut add = |file: &str, head: &str, params: &[&'static str]| {
            // Godot reads these as they are, without an importer.
            if file.ends_with(".ktx2") || file.ends_with(".dds") {
                return;
            }
            let text = format!("{head}{}\n", params.join("\n"));
            let sidecar = Sidecar { export, text, params: params.to_vec() };
            sidecars.insert(format!("{file}{IMPORT}"), sidecar);
        };
        let mut color_params = vec![NO_ALPHA_BORDER];
        for (is_wanted, param) in [
            (for_3 && index.mipmaps > 0, "flags/mipmaps=true"),
            (for_4 && index.mipmaps > 0, "mipmaps/generate=true"),
            (for_3 && page.wrap == Wrap::Repeat, "flags/repeat=1"),
        ] {
            if is_wanted {
                color_params.push(param);
            }
        }
        add(&page.color, &color_head, &color_params);
        if let Some(material) = &page.material {
            add(material, &head, &params);
        }
    }

    let mut add = |name: String, export, line: &str| {
        let text = format!("[remap]\n\n{line}\n");
        sidecars.insert(name, Sidecar { export, text, params: Vec::new() });
    };
    // Godot 4 would take it for a whole shader, and show an error.
    if for_4 && let Some(glsl) = index.shaders.get("glsl") {
        add(format!("{glsl}{IMPORT}"), godot::FOUR.key, "importer=\"keep\"");
    }
    // Godot 3 has a `.world` of its own. This sends its resource loader, but not `File`, elsewhere.
    if for_3 {
        for world in index.worlds.values() {
            add(format!("{}{REMAP}", world.file), godot::THREE.key, "path=\"not-a-resource\"");
        }
    }
    sidecars
}

/// The name of the file that a sidecar is about, or `None` if `name` is no sidecar's.
pub fn subject(name: &str) -> Option<&str> {
    name.strip_suffix(IMPORT).or_else(|| name.strip_suffix(REMAP))
}

/// Whether Godot has written this text, on importing a file or on keeping it as it is.
pub fn is_imported(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("dest_files=") || KEEP.contains(&line))
}

impl Sidecar {
    /// What the file should say, given what it says now.
    pub fn merge(&self, found: &str) -> String {
        let has = |wanted: &str| found.lines().any(|line| line == wanted);
        if KEEP.into_iter().any(has) {
            return found.to_owned();
        }
        if !is_imported(found) || self.params.is_empty() {
            return self.text.clone();
        }
        // Another importer is the user's choice, and has none of these settings.
        if !has("importer=\"texture\"") || self.params.iter().all(|param| has(param)) {
            return found.to_owned();
        }
        let mut lines = Vec::from_iter(found.lines());
        set(&mut lines, "[deps]", REIMPORT);
        for param in &self.params {
            set(&mut lines, "[params]", param);
        }
        lines.join("\n") + "\n"
    }
}

/// Puts a `key=value` line in place of the one with its key, or else into its section.
fn set<'a>(lines: &mut Vec<&'a str>, section: &'a str, setting: &'a str) {
    let key = |line: &'a str| line.split('=').next();
    if let Some(line) = lines.iter_mut().find(|line| key(line) == key(setting)) {
        *line = setting;
    } else if let Some(at) = lines.iter().position(|line| *line == section) {
        lines.insert(at + 1, setting);
    } else {
        lines.extend([section, setting]);
    }
}
