//! Typed ids for TypeScript.

use assetc_runtime::index::Index;

use super::{Exporter, NOTICE, Wishes, quoted};

const FILE: &str = "ids.ts";

pub const EXPORTER: Exporter = Exporter {
    key: "typescript",
    title: "TypeScript",
    files: &[FILE],
    write,
    ..Exporter::TOLERANT
};

fn write(index: &Index, _: &Wishes<'_>) -> Vec<(String, String)> {
    let sprites = union("spriteIds", "SpriteId", "A sprite", index.sprites.keys());
    let animations = union("animationIds", "AnimationId", "An animation", index.animations.keys());
    vec![(FILE.to_owned(), format!("// {NOTICE}\n{sprites}{animations}"))]
}

fn union<'a>(list: &str, name: &str, what: &str, ids: impl Iterator<Item = &'a String>) -> String {
    let escape =
        |id: &String| quoted(id).replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    let lines: String = ids.map(|id| format!("  {},\n", escape(id))).collect();
    format!(
        "\nexport const {list} = [\n{lines}] as const;\n\n/** {what} of the build. */\nexport type {name} = (typeof {list})[number];\n"
    )
}
