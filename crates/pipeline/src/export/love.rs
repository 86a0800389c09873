//! LÖVE 11: a Lua module with the sprites' places, and functions that load and draw them.

use assetc_image::texture::Format;
use assetc_runtime::index::{Animation, Borders, Page, Sprite};

use super::{Exporter, File, Input, NOTICE, sheet_numbers, sheets};
use crate::cache::StoreError;

const FILE: &str = "sprites.lua";
/// A Lua function may have only so many constants.
const LINES_IN_A_FUNCTION: usize = 1000;

pub const EXPORTER: Exporter =
    Exporter { key: "love", title: "LÖVE", formats: &[Format::Png], write, ..Exporter::DEFAULT };

fn write(input: &Input<'_>) -> Result<Vec<File>, StoreError> {
    let index = input.index;
    let number_of = sheet_numbers(index);
    let page = |(Page { width, height, color, material, normal, .. }, number): (&Page, usize)| {
        let file = |key, file: &Option<String>| {
            file.as_ref().map_or(String::new(), |file| format!(", {key} = {}", text(file)))
        };
        let others = file("material", material) + &file("normal", normal);
        format!(
            "M.pages[{number}] = {{width = {width}, height = {height}, color = {}{others}}}",
            text(color)
        )
    };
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
            number_of(sprite) + 1,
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
        sheets(index).iter().map(|sheet| sheet.page).zip(1..).map(page).collect();
    lines.extend(index.sprites.iter().map(sprite).chain(index.animations.iter().map(animation)));

    let filter = if input.settings.nearest { "nearest" } else { "linear" };
    let mut module = format!(
        "-- {NOTICE}\nlocal M = {{scale = {}, premultiplied = {}, filter = \"{filter}\", pages = {{}}, sprites = {{}}, animations = {{}}}}\n",
        index.scale, index.premultiplied
    );
    for lines in lines.chunks(LINES_IN_A_FUNCTION) {
        module += &format!("\ndo (function()\n  {}\nend)() end\n", lines.join("\n  "));
    }
    Ok(vec![File::text(FILE, module + include_str!("love.lua"))])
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
