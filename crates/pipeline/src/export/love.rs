//! LÖVE 11: a Lua module with the sprites' places, and functions that load and draw them.

use assetc_image::texture::Format;
use assetc_runtime::index::{Animation, Borders, Page, Sprite, Wrap};

use super::sheets::{Sheet, Sheets};
use super::{Exporter, File, Input, Mipmaps, NOTICE};

const FILE: &str = "sprites.lua";
/// A Lua function may have only so many constants.
const LINES_IN_A_FUNCTION: usize = 1000;

pub const EXPORTER: Exporter = Exporter {
    key: "love",
    title: "LÖVE",
    takes: |format, _| matches!(format, Format::Png | Format::Jpeg | Format::Dds),
    needs_full_chain: true,
    mipmaps: Mipmaps::Files,
    write,
    ..Exporter::DEFAULT
};

fn write(input: &Input<'_>) -> Vec<File> {
    let index = input.index;
    let sheets = Sheets::new(index);
    let sprite = |(id, sprite): (&String, &Sprite)| {
        let &Sprite { x, y, width, height, rotated, frame_width, frame_height, pivot, .. } = sprite;
        let left = f64::from(sprite.trim_x) - pivot[0] * f64::from(frame_width);
        let top = f64::from(sprite.trim_y) - pivot[1] * f64::from(frame_height);
        let borders = sprite.borders.map(|Borders { left, top, right, bottom }| {
            format!(
                ", borders = {{left = {left}, top = {top}, right = {right}, bottom = {bottom}}}"
            )
        });
        format!(
            "M.sprites[{}] = {{page = {}, x = {x}, y = {y}, width = {width}, height = {height}, rotated = {rotated}, \
             left = {left}, top = {top}, frame_width = {frame_width}, frame_height = {frame_height}{}}}",
            text(id),
            sheets.number_of(sprite) + 1,
            borders.unwrap_or_default()
        )
    };
    let animation = |(name, Animation { frames, fps, repeat, .. }): (&String, &Animation)| {
        let frames: Vec<_> = frames.iter().map(|id| text(id)).collect();
        // `repeat` is a keyword in Lua.
        let plays = repeat.map_or(String::new(), |plays| format!(", plays = {plays}"));
        format!(
            "M.animations[{}] = {{fps = {fps}{plays}, frames = {{{}}}}}",
            text(name),
            frames.join(", ")
        )
    };
    let mut lines: Vec<_> =
        sheets.list.iter().zip(1..).map(|(sheet, number)| page(sheet, number)).collect();
    lines.extend(index.sprites.iter().map(sprite).chain(index.animations.iter().map(animation)));
    for bundle in sheets.bundles() {
        if let Some(name) = bundle.name() {
            let pages = Vec::from_iter(bundle.sheets.iter().map(|number| (number + 1).to_string()));
            lines.push(format!("M.bundles[{}] = {{{}}}", text(&name), pages.join(", ")));
        }
    }

    let filter = if input.settings.nearest { "nearest" } else { "linear" };
    let mut module = format!(
        "-- {NOTICE}\nlocal M = {{scale = {}, premultiplied = {}, mipmaps = {}, filter = \"{filter}\", pages = {{}}, sprites = {{}}, animations = {{}}, bundles = {{}}}}\n",
        index.scale, index.premultiplied, index.mipmaps
    );
    for lines in lines.chunks(LINES_IN_A_FUNCTION) {
        module += &format!("\ndo (function()\n  {}\nend)() end\n", lines.join("\n  "));
    }
    vec![File::text(FILE, module + include_str!("love.lua"))]
}

fn page(Sheet { page, scale, .. }: &Sheet<'_>, number: usize) -> String {
    let Page { width, height, color, .. } = page;
    let mut fields =
        format!("width = {width}, height = {height}, scale = {scale}, color = {}", text(color));
    for (key, file) in [("material", &page.material), ("normal", &page.normal)] {
        if let Some(file) = file {
            fields += &format!(", {key} = {}", text(file));
        }
    }
    if !page.mipmaps.is_empty() {
        let files = Vec::from_iter(page.mipmaps.iter().map(|level| text(&level.color)));
        fields += &format!(", mipmaps = {{{}}}", files.join(", "));
    }
    if page.wrap == Wrap::Repeat {
        fields += ", wrap = \"repeat\"";
    }
    format!("M.pages[{number}] = {{{fields}}}")
}

fn text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_control() || matches!(c, '"' | '\\') {
            format!("\\{:03}", c as u32)
        } else {
            c.into()
        }
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
