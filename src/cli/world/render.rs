//! `assetc world render`.

use std::io::{BufWriter, Write};

use assetc_image::sprite::srgb;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::draw::{Camera, DrawList};
use assetc_runtime::world::{self, Layer, Object, Rect, YAxis};

use super::args::RenderArgs;
use super::layers::Choice;
use super::open_world::OpenWorld;
use crate::cli::destination::{Destination, cannot_write};
use crate::cli::{CommandResult, print};
use crate::preview::light::Daylight;
use crate::world_picture::{Error, Lighting, Picture, Settings};

const MAX_PIXELS: f64 = (1u64 << 30) as f64;
const MAX_SIDE: f64 = (1u64 << 20) as f64;

pub fn run(args: &RenderArgs, out: &mut impl Write) -> CommandResult {
    if !args.to.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        let error = Diagnostic::error("bad-path", "`world render` writes only PNG");
        return Err(error.hint("end the name in `.png`").into());
    }
    let mut opened = OpenWorld::open(&args.world, args.save.as_deref())?;
    let index = opened.take_index()?;
    let layers = opened.world.layers().map_err(|error| opened.error(error))?;
    let mut list = DrawList::new(&index);
    let choices = args.layers.choose(&opened)?;
    for (layer, is_shown) in shown_layers(layers, &choices).into_iter().enumerate() {
        list.set_visible(layer, is_shown);
    }
    let names = &args.layers.layer;
    let described =
        Vec::from_iter(layers.iter().filter(|layer| choices[layer.number] != Choice::No));
    let keep = |object: &Object<'_>| {
        let name = object.layer().unwrap_or_default();
        names.is_empty()
            || names.iter().any(|named| named == name)
            || described.iter().any(|layer| layer.name == name)
    };

    let area = match args.area {
        Some(area) => area,
        None => default_area(&opened, args).map_err(|error| opened.error(error))?,
    };
    let settings = settings(args, area, opened.world.y_axis())?;
    let picture = Picture::new(&index, &settings, list, &keep);
    let destination = Destination::new(&args.to, args.world.manifest.find().ok().as_deref())?;
    let written = destination.fill(|file| match &opened.save {
        Some((_, save)) => picture.write(save, BufWriter::new(file)),
        None => picture.write(&*opened.world, BufWriter::new(file)),
    });
    written.map_err(|error| match error {
        Error::World(world::Error::ViewTooLarge(_)) => Diagnostic::error(
            "picture-too-large",
            "one pixel would show over 100,000 tiles and objects",
        )
        .hint("raise `--zoom`, and draw a part of the world with `--box`"),
        Error::World(error) => opened.error(error),
        Error::Page(error) => error,
        Error::Write(error) => cannot_write(&args.to, &error),
    })?;
    let [width, height] = settings.size;
    Ok(writeln!(out, "Wrote {width}×{height} pixels to {}", print::path(&args.to))?)
}

/// A layer or a group that is named is shown, even if it is hidden.
fn shown_layers(layers: &[Layer], choices: &[Choice]) -> Vec<bool> {
    let mut shown: Vec<bool> = Vec::with_capacity(layers.len());
    for (layer, choice) in layers.iter().zip(choices) {
        let is_group_shown = layer.group.is_none_or(|group| shown[group]);
        shown.push(match choice {
            Choice::No => false,
            Choice::Included => is_group_shown && layer.own_settings().visible,
            Choice::Named => true,
        });
    }
    shown
}

fn default_area(opened: &OpenWorld, args: &RenderArgs) -> Result<Rect, world::Error> {
    let levels = opened.world.levels()?;
    let mut area = args.layers.level_bounds(levels).or(opened.world.extent()?);
    // A save may have moved objects out of a world that has no levels to bound it.
    if levels.is_empty() && opened.save.is_some() {
        for object in opened.query(Rect::EVERYWHERE) {
            area = Some(object?.bounds().union(area.unwrap_or(Rect::EMPTY)));
        }
    }
    let Rect { min_x, min_y, max_x, max_y } = area.unwrap_or(Rect::point(0.0, 0.0));
    Ok(Rect::new(min_x.floor(), min_y.floor(), max_x.ceil(), max_y.ceil()))
}

fn settings(args: &RenderArgs, area: Rect, y_axis: YAxis) -> Result<Settings, Diagnostic> {
    let RenderArgs { zoom, seconds, filter, background, .. } = *args;
    let [width, height] = area.size().map(|side| (side * zoom - 1e-6).ceil());
    let fits = width <= MAX_SIDE && height <= MAX_SIDE && width * height <= MAX_PIXELS;
    if !fits {
        let message = format!(
            "that would be {width}×{height} pixels, and the limit is 1,048,576 a side and a billion in all"
        );
        let hint =
            "draw a part with `--box`, or all of it smaller with `--zoom`, such as `--zoom 0.1`";
        return Err(Diagnostic::error("picture-too-large", message).hint(hint));
    }
    let mut camera = Camera::without_parallax(area);
    camera.position = args.camera;
    let mut lighting = None;
    if args.lit {
        let [x, y, height] = args.light.unwrap_or([0.0, 0.0, 1.0]).map(f64::from);
        let codes = if args.light.is_some() { args.light_color } else { [0; 3] };
        lighting = Some(Lighting {
            day: Daylight::at(args.time),
            lamp: [x, y * y_axis.sign(), height],
            lamp_color: codes.map(|code| srgb::DECODE_8[usize::from(code)] / 255.0),
        });
    }
    let size = [width, height].map(|side| (side as usize).max(1));
    Ok(Settings { camera, y_axis, zoom, size, seconds, filter, lighting, background })
}
