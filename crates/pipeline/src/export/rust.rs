//! Typed ids for Rust, to be taken in with `include!`.

use super::ids::{clashes, constant};
use super::{Exporter, File, Input, NOTICE};

const FILE: &str = "ids.rs";

pub const EXPORTER: Exporter =
    Exporter { key: "rust", title: "Rust", check_names: clashes, write, ..Exporter::DEFAULT };

fn write(input: &Input<'_>) -> Vec<File> {
    let index = input.index;
    let sprites = id_type("SpriteId", "A sprite", index.sprites.keys());
    let animations = id_type("AnimationId", "An animation", index.animations.keys());
    vec![File::text(FILE, format!("// {NOTICE}\n{sprites}{animations}"))]
}

fn id_type<'a>(name: &str, what: &str, ids: impl Iterator<Item = &'a String> + Clone) -> String {
    let constants: String = ids
        .clone()
        .map(|id| format!("    pub const {}: Self = Self({id:?});\n", constant(id)))
        .collect();
    let all: String = ids.map(|id| format!("            Self::{},\n", constant(id))).collect();
    format!(
        "
/// {what} of the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(dead_code)]
pub struct {name}(&'static str);

#[allow(dead_code, missing_docs)]
impl {name} {{
{constants}
    /// Its key in the index.
    pub const fn as_str(self) -> &'static str {{
        self.0
    }}

    /// All of them, sorted.
    pub const fn all() -> &'static [Self] {{
        &[
{all}        ]
    }}
}}
"
    )
}
