//! Warnings about normal maps: what their pixels show, the setting behind it, and the repair.

use std::collections::BTreeMap;

use assetc_image::sprite::{NORMAL, NormalWarning, Transfer};
use assetc_runtime::diagnostic::Diagnostic;

use crate::hints::counted;
use crate::project::Sprite;

/// Files of one pattern with one mistake that each get a warning. The rest are counted.
const MAX_NAMED: usize = 3;

pub fn describe_all(found: &[(&Sprite, NormalWarning)]) -> Vec<Diagnostic> {
    let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
    for &(sprite, warning) in found {
        let group = groups.entry((warning, &sprite.style.normal_pattern)).or_default();
        for (_, file) in sprite.files.iter().filter(|(layer, _)| **layer == *NORMAL) {
            group.insert(&file.name, sprite);
        }
    }
    let mut warnings = Vec::new();
    for ((warning, pattern), files) in groups {
        for (file, sprite) in files.iter().take(MAX_NAMED) {
            let pattern = pattern.as_deref().unwrap_or(file);
            warnings.push(describe(warning, sprite, pattern).in_file(*file));
        }
        if files.len() > MAX_NAMED
            && let Some(last) = warnings.last_mut()
        {
            let others = counted(files.len() - MAX_NAMED, "other file");
            last.message += &format!(", and the same goes for {others}");
        }
    }
    warnings
}

fn describe(warning: NormalWarning, sprite: &Sprite, pattern: &str) -> Diagnostic {
    const RAW: &str = "in Blender, set Render > Color Management > View Transform to Raw";
    const TO_CAMERA: &str = "in Blender, pass the normal through a Vector Transform node (World to Camera) and multiply it by (1, 1, -1)";
    let reading = &sprite.style.recipe.layers[NORMAL];
    let write = |setting: String| {
        let file = toml::Value::from(pattern);
        let channel = match &reading.pass {
            Some(pass) => format!(", channel = {}", toml::Value::from(&**pass)),
            None => String::new(),
        };
        format!("write `{NORMAL} = {{ file = {file}{channel}, {setting} }}`")
    };
    let (code, message, hint) = match warning {
        NormalWarning::OtherTransfer if reading.transfer == Transfer::Srgb => (
            "normal-transfer",
            "this normal map is read as sRGB, but looks linear",
            "remove `transfer = \"srgb\"`".to_owned(),
        ),
        NormalWarning::OtherTransfer => (
            "normal-transfer",
            "this normal map looks as if it was saved with the Standard (sRGB) view transform",
            format!("{RAW}; or {}", write("transfer = \"srgb\"".to_owned())),
        ),
        NormalWarning::ToneMapped => (
            "normal-transfer",
            "this normal map looks as if it was saved with the Filmic or AgX view transform, which cannot be undone",
            format!("{RAW}, and render it again"),
        ),
        NormalWarning::Clipped => (
            "normal-clipped",
            "this normal map looks as if its negative values were clipped to 0, which cannot be undone",
            "in Blender, set Output > File Format to OpenEXR; or multiply the normal by 0.5 and add 0.5".to_owned(),
        ),
        NormalWarning::NotNormals => (
            "normal-length",
            "this does not look like a normal map: most of its vectors are far from length 1",
            format!("{RAW}; for a grey bump map, use `height` in place of `{NORMAL}`"),
        ),
        NormalWarning::OtherSpace(Some(axes)) if axes.to_string() == "x y -z" => (
            "normal-space",
            "this normal map looks as if its Z points away from the viewer",
            format!("in Blender, multiply the Vector Transform node's result by (1, 1, -1); or {}", write(format!("axes = \"{axes}\""))),
        ),
        NormalWarning::OtherSpace(Some(axes)) => (
            "normal-space",
            "this normal map looks as if it is in world space, as Blender's Normal pass is",
            format!("{TO_CAMERA}; or, if the camera is level and square to the axes, {}", write(format!("axes = \"{axes}\""))),
        ),
        NormalWarning::OtherSpace(None) => (
            "normal-space",
            "this normal map does not face the viewer: it looks as if it is in world space",
            match reading.axes {
                Some(_) => format!("check `axes`; or {TO_CAMERA}"),
                None => TO_CAMERA.to_owned(),
            },
        ),
        NormalWarning::GreenInverted => (
            "normal-green",
            "the green of this normal map looks inverted",
            if reading.y_down {
                "remove `y = \"down\"`".to_owned()
            } else {
                format!("save it with green up (OpenGL; +Y under Blender's Bake > Swizzle G); or {}", write("y = \"down\"".to_owned()))
            },
        ),
    };
    Diagnostic::warning(code, message).hint(hint)
}
