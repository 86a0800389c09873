//! Typed ids for TypeScript.

use super::{Exporter, File, Input, NOTICE, quoted};

const FILE: &str = "ids.ts";

pub const EXPORTER: Exporter =
    Exporter { key: "typescript", title: "TypeScript", write, ..Exporter::DEFAULT };

fn write(input: &Input<'_>) -> Vec<File> {
    let index = input.index;
    let sprites = union("spriteIds", "SpriteId", "A sprite", index.sprites.keys());
    let animations = union("animationIds", "AnimationId", "An animation", index.animations.keys());
    vec![File::text(FILE, format!("// {NOTICE}\n{sprites}{animations}"))]
}

fn union<'a>(list: &str, name: &str, what: &str, ids: impl Iterator<Item = &'a String>) -> String {
    let escape =
        |id: &String| quoted(id).replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    let lines: String = ids.map(|id| format!("  {},\n", escape(id))).collect();
    format!(
        "\nexport const {list} = [\n{lines}] as const;\n\n/** {what} of the build. */\nexport type {name} = (typeof {list})[number];\n"
    )
}
