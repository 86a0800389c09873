//! Functions that decode a project's material layout, in four shading languages.
//!
//! Each field gets functions of its own, so that no name a user chooses can be a keyword.

use assetc_runtime::material::{Field, Material, NORMAL_X, NORMAL_Y};

pub struct Language {
    /// Its key in the index.
    pub name: &'static str,
    pub extension: &'static str,
    /// The start of the file, with `assetc_fetch` and `assetc_size`.
    prelude: &'static str,
    /// Words of the GLSL below, and what this language has in their place.
    words: &'static [(&'static str, &'static str)],
}

pub const LANGUAGES: [Language; 4] = [
    Language {
        name: "glsl",
        extension: "glsl",
        prelude: "\
// For GLSL 3.30, GLSL ES 3.00 and later. Define ASSETC_PAGE first to pass another kind of texture.
#ifndef ASSETC_PAGE
#define ASSETC_PAGE sampler2D
#endif

vec4 assetc_fetch(ASSETC_PAGE page, vec2 at) {
    return texelFetch(page, clamp(ivec2(at), ivec2(0), textureSize(page, 0) - 1), 0);
}

vec2 assetc_size(ASSETC_PAGE page) {
    return vec2(textureSize(page, 0));
}
",
        words: &[("sampler2D", "ASSETC_PAGE")],
    },
    Language {
        name: "wgsl",
        extension: "wgsl",
        prelude: "\
fn assetc_fetch(page: texture_2d<f32>, at: vec2f) -> vec4f {
    return textureLoad(page, clamp(vec2i(at), vec2i(0), vec2i(textureDimensions(page)) - 1), 0);
}

fn assetc_size(page: texture_2d<f32>) -> vec2f {
    return vec2f(textureDimensions(page));
}
",
        words: &[
            ("sampler2D", "texture_2d<f32>"),
            ("float", "f32"),
            ("vec2", "vec2f"),
            ("vec3", "vec3f"),
            ("vec4", "vec4f"),
        ],
    },
    Language {
        name: "hlsl",
        extension: "hlsl",
        prelude: "\
// For shader model 4 and later.

float2 assetc_size(Texture2D page) {
    uint width, height;
    page.GetDimensions(width, height);
    return float2(width, height);
}

float4 assetc_fetch(Texture2D page, float2 at) {
    return page.Load(int3(clamp(int2(at), int2(0, 0), int2(assetc_size(page)) - 1), 0));
}
",
        words: &[
            ("sampler2D", "Texture2D"),
            ("vec2", "float2"),
            ("vec3", "float3"),
            ("vec4", "float4"),
            ("mix", "lerp"),
        ],
    },
    Language {
        name: "godot",
        extension: "gdshaderinc",
        prelude: "\
// For Godot 4, with #include, or for Godot 3 with GLES3, pasted in.
// Import the page as lossless, with \"Fix Alpha Border\" off, and give its uniform no colour hint.

vec2 assetc_size(sampler2D page) {
    return vec2(textureSize(page, 0));
}

vec4 assetc_fetch(sampler2D page, vec2 at) {
    return texelFetch(page, ivec2(clamp(at, vec2(0.0), assetc_size(page) - 1.0)), 0);
}
",
        words: &[],
    },
];

const HEADING: &str = "\
// Decodes this project's material pages. Written by assetc: edits will be lost.
//
// assetc_decode_NAME(texel) reads one texel. assetc_sample_NAME(page, uv) filters bilinearly, by
// decoding four texels and then mixing, because the hardware's filter would mix packed bits.
// Upload a page as linear RGBA8, not premultiplied.
";

pub fn source(language: &Language, material: &Material) -> String {
    let mut functions = Vec::new();
    if let (Some(x), Some(y)) = (material.field(NORMAL_X), material.field(NORMAL_Y)) {
        let xy = ("vec2", "xy", format!("vec2({}, {}) * 2.0 - 1.0", value(x), value(y)));
        let result = "vec3(xy, sqrt(max(1.0 - dot(xy, xy), 0.0)))";
        functions.push(language.function(
            "vec3",
            "assetc_decode_normal",
            &[("vec4", "texel")],
            &[xy],
            result,
        ));
        functions.push(language.sampler("vec3", "normal"));
    }
    for field in
        material.fields().iter().filter(|field| ![NORMAL_X, NORMAL_Y].contains(&&*field.name))
    {
        let name = format!("assetc_decode_{}", field.name);
        functions.push(language.function("float", &name, &[("vec4", "texel")], &[], &value(field)));
        functions.push(language.sampler("float", &field.name));
    }
    format!("{HEADING}\n{}\n{}", language.prelude, functions.join("\n"))
}

/// A field's value from 0 to 1. It needs no integers, which not every target has.
fn value(field: &Field) -> String {
    let channel = format!("texel.{}", ["r", "g", "b", "a"][field.channel as usize]);
    if field.bits == 8 {
        return channel;
    }
    let above = |bit: u8| format!("floor(({channel} * 255.0 + 0.5) / {}.0)", 1 << bit);
    let top = field.shift + field.bits;
    let max = field.max_code();
    match top {
        8 => format!("{} / {max}.0", above(field.shift)),
        _ => format!("({} - {} * {}.0) / {max}.0", above(field.shift), above(top), 1 << field.bits),
    }
}

impl Language {
    fn sampler(&self, kind: &str, field: &str) -> String {
        let texel = |x: u8, y: u8| {
            format!("assetc_decode_{field}(assetc_fetch(page, corner + vec2({x}.0, {y}.0)))")
        };
        let row = |y| {
            format!("mix(\n        {},\n        {},\n        part.x)", texel(0, y), texel(1, y))
        };
        let steps = [
            ("vec2", "place", "uv * assetc_size(page) - 0.5".to_owned()),
            ("vec2", "corner", "floor(place)".to_owned()),
            ("vec2", "part", "place - corner".to_owned()),
            (kind, "upper", row(0)),
            (kind, "lower", row(1)),
        ];
        let result = if kind == "vec3" {
            "normalize(mix(upper, lower, part.y))"
        } else {
            "mix(upper, lower, part.y)"
        };
        self.function(
            kind,
            &format!("assetc_sample_{field}"),
            &[("sampler2D", "page"), ("vec2", "uv")],
            &steps,
            result,
        )
    }

    /// Writes a function whose types and expressions are given in GLSL.
    fn function(
        &self,
        kind: &str,
        name: &str,
        parameters: &[(&str, &str)],
        steps: &[(&str, &str, String)],
        result: &str,
    ) -> String {
        let is_wgsl = self.name == "wgsl";
        let declare = |kind: &str, name: &str| {
            if is_wgsl {
                format!("{name}: {}", self.translate(kind))
            } else {
                format!("{} {name}", self.translate(kind))
            }
        };
        let parameters = parameters
            .iter()
            .map(|(kind, name)| declare(kind, name))
            .collect::<Vec<_>>()
            .join(", ");
        let (head, keyword) = if is_wgsl {
            (format!("fn {name}({parameters}) -> {}", self.translate(kind)), "let ")
        } else {
            (format!("{}({parameters})", declare(kind, name)), "")
        };
        let step = |(kind, name, value): &(&str, &str, String)| {
            format!("    {keyword}{} = {};\n", declare(kind, name), self.translate(value))
        };
        format!(
            "{head} {{\n{}    return {};\n}}\n",
            steps.iter().map(step).collect::<String>(),
            self.translate(result)
        )
    }

    /// Replaces whole words only, so that a field named `vec2` keeps its name.
    fn translate(&self, glsl: &str) -> String {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let mut translated = String::new();
        for piece in glsl.split_inclusive(|c| !is_in_word(c)) {
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            translated +=
                self.words.iter().find(|(from, _)| *from == word).map_or(word, |(_, to)| to);
            translated += &piece[word.len()..];
        }
        translated
    }
}
