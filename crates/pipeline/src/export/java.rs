//! Typed ids for Java.

use super::ids::{clashes, constant};
use super::{Exporter, File, Input, NOTICE};

/// A class's initialiser may take only 64 KiB, which an enum passes at about 2,700 constants.
const CONSTANTS_IN_A_PART: usize = 2000;

pub const EXPORTER: Exporter =
    Exporter { key: "java", title: "Java", check_names: clashes, write, ..Exporter::DEFAULT };

fn write(input: &Input<'_>) -> Vec<File> {
    let index = input.index;
    let file = |name: &str, what, ids: Vec<_>| {
        File::text(format!("{name}.java"), class(input.settings.java_package, name, what, &ids))
    };
    vec![
        file("SpriteId", "A sprite", index.sprites.keys().collect()),
        file("AnimationId", "An animation", index.animations.keys().collect()),
    ]
}

fn class(package: &str, name: &str, what: &str, ids: &[&String]) -> String {
    let mut parts = Vec::new();
    let mut interfaces = String::new();
    for (number, ids) in ids.chunks(CONSTANTS_IN_A_PART).enumerate() {
        let constants: String = ids
            .iter()
            .map(|id| format!("    {name} {} = new {name}({});\n", constant(id), text(id)))
            .collect();
        interfaces += &format!("\ninterface {name}Part{number} {{\n{constants}}}\n");
        parts.push(format!("{name}Part{number}"));
    }
    let implements =
        if parts.is_empty() { String::new() } else { format!(" implements {}", parts.join(", ")) };
    format!(
        "// {NOTICE}
package {package};

/** {what} of the build. Each is a constant of this class. */
public final class {name}{implements} {{
    private final String id;

    {name}(String id) {{
        this.id = id;
    }}

    /** Returns its key in the index. */
    @Override
    public String toString() {{
        return id;
    }}
}}
{interfaces}"
    )
}

/// Java expands `\u` before it reads a string, so that is safe only for what is not ASCII.
fn text(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\' | ..b' ' | 0x7F)) => format!("\\{byte:03o}"),
        Ok(byte @ ..0x80) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", String::from_iter(text.encode_utf16().map(escape)))
}
