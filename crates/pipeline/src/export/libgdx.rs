//! libGDX 1.9.13 and later: a `TextureAtlas` of every page, and one for each atlas and world.

use std::collections::BTreeMap;

use assetc_image::texture::Format;
use assetc_runtime::index::{Borders, Sprite, Wrap};

use super::sheets::{Bundle, Sheet, Sheets};
use super::{Exporter, File, Input, Mipmaps, Names};

pub const EXPORTER: Exporter = Exporter {
    key: "libgdx",
    title: "libGDX",
    takes: |format, _| matches!(format, Format::Png | Format::Jpeg),
    mipmaps: Mipmaps::Generated,
    no_rotation: Some("expects rotated sprites to be turned the other way"),
    check_names,
    write,
    ..Exporter::DEFAULT
};

/// `findRegions` would count a sprite of the same name as a frame, so such an animation takes this.
const SUFFIX: &str = ".animation";

fn check_names(names: &Names<'_>) -> Vec<String> {
    // A line with a colon is a field, and a blank one ends the page.
    let is_bad = |name: &&&str| {
        name.is_empty()
            || name.contains(|c: char| c == ':' || c.is_control())
            || name.trim_matches(' ') != **name
    };
    let bad = names.sprites.iter().chain(&names.animations).filter(is_bad);
    let unreadable = bad.map(|name| {
        format!("cannot read the name `{name}`: it may have no colon, and no space at either end")
    });
    let is_in = |list: &[&str], name: &str| list.binary_search(&name).is_ok();
    let renamed = names.animations.iter().filter(|name| is_in(&names.sprites, name));
    let clashes = renamed.filter_map(|name| {
        let taken = format!("{name}{SUFFIX}");
        (is_in(&names.sprites, &taken) || is_in(&names.animations, &taken))
            .then(|| format!("needs the name `{taken}` for the animation `{name}`"))
    });
    unreadable.chain(clashes).collect()
}

fn write(input: &Input<'_>) -> Vec<File> {
    let sheets = Sheets::new(input.index);
    let file = |bundle| {
        File::text(Bundle::file_name(bundle, "libgdx", "atlas"), atlas(input, &sheets, bundle))
    };
    sheets.bundles().iter().map(file).collect()
}

fn atlas(input: &Input<'_>, sheets: &Sheets<'_>, bundle: &Bundle<'_>) -> String {
    let index = input.index;
    let mut frame_of = BTreeMap::<&str, Vec<_>>::new();
    for (name, animation) in sheets.animations(bundle) {
        let name = if index.sprites.contains_key(name) {
            format!("{name}{SUFFIX}")
        } else {
            name.to_owned()
        };
        for (id, number) in animation.frames.iter().zip(0..) {
            frame_of.entry(id).or_default().push((name.clone(), number, animation.repeat));
        }
    }
    let filter = if input.settings.nearest { "Nearest" } else { "Linear" };
    let min_filter =
        if index.mipmaps > 0 { format!("MipMap{filter}Linear") } else { filter.to_owned() };
    let page = |Sheet { page, sprites, .. }: &Sheet<'_>| {
        let repeat = if page.wrap == Wrap::Repeat { "xy" } else { "none" };
        let mut text = format!(
            "{}\nsize:{},{}\nformat:RGBA8888\nfilter:{min_filter},{filter}\nrepeat:{repeat}\npma:{}\n",
            page.color, page.width, page.height, index.premultiplied
        );
        for (id, sprite) in sprites {
            text += &region(id, -1, sprite);
            for (name, number, repeat) in frame_of.get(id).into_iter().flatten() {
                text += &region(name, *number, sprite);
                // `repeat` is the name of a page's field.
                if let Some(plays) = repeat {
                    text += &format!("plays:{plays}\n");
                }
            }
        }
        text
    };
    Vec::from_iter(sheets.of(bundle).map(page)).join("\n")
}

/// Offsets and the origin count from the bottom left. Fields can hold only whole numbers.
fn region(name: &str, number: i32, sprite: &Sprite) -> String {
    let &Sprite { x, y, width, height, trim_x, trim_y, frame_width, frame_height, pivot, .. } =
        sprite;
    let below = frame_height - trim_y - height;
    let [origin_x, origin_y] =
        [pivot[0] * f64::from(frame_width), (1.0 - pivot[1]) * f64::from(frame_height)]
            .map(|at| at.round() as i32);
    let split = sprite.borders.map(|Borders { left, top, right, bottom }| {
        format!("split:{left},{right},{top},{bottom}\n")
    });
    format!(
        "{name}\nindex:{number}\nbounds:{x},{y},{width},{height}\noffsets:{trim_x},{below},{frame_width},{frame_height}\norigin:{origin_x},{origin_y}\n{}",
        split.unwrap_or_default()
    )
}
