//! The flags of `assetc world`.

use std::path::PathBuf;

use assetc_runtime::world::Rect;
use clap::{ArgGroup, Args, Subcommand, ValueEnum, ValueHint};

use crate::cli::args::{ManifestArg, OutArg, ProfileArg, color, hour, lamp, numbers};
use crate::preview::light;
use crate::world_picture;

const EDITS: &str = r#"Each line of the input is one edit:
  {"op":"insert","sprite":"crate","x":1,"y":2}     takes the keys of an object in a manifest
  {"op":"move","id":7,"x":1,"y":2}                 may also take "rotation"
  {"op":"set","id":7,"properties":{"open":true}}   null removes a property
  {"op":"set","id":7,"sprite":"door_open"}         or "layer", "rotation", "scale", "flip_x" and so on
  {"op":"remove","id":7}
  {"op":"tile","layer":"ground","column":3,"row":-2,"sprite":null}
                                                   may also take "level" and an IntGrid "value"
  {"op":"value","key":"gold","value":12}           the game's own state; null removes it
  {"op":"transfer","id":7,"world":"cave","x":1,"y":2}
  {"op":"world","name":"cave"}                     the lines after it edit that world

The id of each inserted or transferred object is printed."#;

#[derive(Subcommand)]
pub enum WorldCommand {
    /// Print the objects whose bounds overlap or touch a box, a point or a circle
    #[command(group(ArgGroup::new("where").required(true).args(["area", "at"])))]
    Query {
        #[command(flatten)]
        search: SearchArgs,
        /// The box to search
        #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
        area: Option<Rect>,
        /// The point to search
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
        at: Option<[f64; 2]>,
        /// Search this far around the point
        #[arg(long, value_name = "DISTANCE", conflicts_with = "area", allow_hyphen_values = true, value_parser = distance)]
        radius: Option<f64>,
        #[command(flatten)]
        filter: Filter,
        /// Print only how many there are
        #[arg(long)]
        count: bool,
    },
    /// Print objects by their distance from a point, nearest first
    Nearest {
        #[command(flatten)]
        search: SearchArgs,
        /// The point to measure from
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
        at: [f64; 2],
        /// How many objects to print
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
        /// Search no further than this
        #[arg(long, value_name = "DISTANCE", allow_hyphen_values = true, value_parser = distance)]
        radius: Option<f64>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Print one object
    Get {
        #[command(flatten)]
        search: SearchArgs,
        /// The object's id
        id: u64,
    },
    /// Print the cells of tile layers that overlap or touch a box
    Tiles(CellArgs),
    /// Print the collision shapes of tile layers, with solid cells merged into rectangles
    Colliders(CellArgs),
    /// Draw a world, or a part of it, as a PNG
    Render(RenderArgs),
    /// Print the draw list of a view, as JSON Lines
    Quads {
        #[command(flatten)]
        world: WorldArgs,
        /// The camera's view. Parallax follows its centre
        #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
        area: Rect,
        /// Apply this save's changes to the world
        #[arg(long, value_name = "PATH")]
        save: Option<PathBuf>,
        /// How far into every animation to draw
        #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = distance)]
        seconds: f64,
    },
    /// Print the pages that drawing a world, or one view of it, needs
    Pages(PageArgs),
    /// Print a summary of a world
    Stats(SearchArgs),
    /// Check every byte of a world file
    Verify {
        #[command(flatten)]
        world: WorldArgs,
        /// Check every record of this save too
        #[arg(long, value_name = "PATH")]
        save: Option<PathBuf>,
        /// Print the result as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Apply the JSON lines on standard input to a save, all or none
    #[command(after_help = EDITS)]
    Edit {
        #[command(flatten)]
        world: WorldArgs,
        /// The save, which is created if it does not exist
        #[arg(long, value_name = "PATH")]
        save: PathBuf,
        /// Print the result as one line of JSON, also on failure
        #[arg(long)]
        json: bool,
    },
    /// Write a world's objects as CSV, JSON Lines or GeoJSON
    Export(ExportArgs),
}

#[derive(Args)]
pub struct WorldArgs {
    /// A world's name in the project, or the path of a world file
    #[arg(value_hint = ValueHint::FilePath)]
    pub world: PathBuf,
    #[command(flatten)]
    pub manifest: ManifestArg,
    #[command(flatten)]
    pub out: OutArg,
    #[command(flatten)]
    pub profile: ProfileArg,
}

#[derive(Args)]
pub struct SearchArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Apply this save's changes to the world
    #[arg(long, value_name = "PATH")]
    pub save: Option<PathBuf>,
    /// Print JSON, a line for each result
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Filter {
    /// Only objects with this sprite or animation. Repeat it for several
    #[arg(long, value_name = "NAME")]
    pub sprite: Vec<String>,
    /// Only objects on this layer. Repeat it for several
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub layer: Vec<String>,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub search: SearchArgs,
    /// The format [default: by the file's extension, or else csv]
    #[arg(long, conflicts_with = "json", ignore_case = true)]
    pub format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
    /// Only objects whose bounds overlap or touch this box
    #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
    pub area: Option<Rect>,
    #[command(flatten)]
    pub filter: Filter,
    /// Start CSV with a byte order mark, without which Excel misreads accents
    #[arg(long)]
    pub bom: bool,
}

#[derive(Args)]
pub struct CellArgs {
    #[command(flatten)]
    pub search: SearchArgs,
    /// The box to search [default: everywhere]
    #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
    pub area: Option<Rect>,
    #[command(flatten)]
    pub layers: LayerArgs,
    /// Print only how many there are
    #[arg(long)]
    pub count: bool,
}

#[derive(Args)]
pub struct PageArgs {
    #[command(flatten)]
    pub search: SearchArgs,
    /// The camera's view. Parallax follows its centre [default: the whole world]
    #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
    pub area: Option<Rect>,
    /// Add the pages that would come into view if the camera moved this far
    #[arg(long, value_name = "DISTANCE", requires = "area", default_value_t = 0.0, allow_hyphen_values = true, value_parser = distance)]
    pub margin: f64,
    /// Print only how many there are
    #[arg(long)]
    pub count: bool,
}

#[derive(Args)]
pub struct LayerArgs {
    /// Only this layer or group, even if it is hidden. Repeat it for several
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub layer: Vec<String>,
    /// Only this Tiled map or LDtk level
    #[arg(long, value_name = "NAME")]
    pub level: Option<String>,
}

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// The PNG to write
    #[arg(long, value_name = "FILE")]
    pub to: PathBuf,
    /// The part to draw [default: all the levels, and any other objects]
    #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
    pub area: Option<Rect>,
    #[command(flatten)]
    pub layers: LayerArgs,
    /// Apply this save's changes to the world
    #[arg(long, value_name = "PATH")]
    pub save: Option<PathBuf>,
    /// Pixels for each world unit, such as 2 or 0.25
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = zoom)]
    pub zoom: f64,
    /// Apply parallax, as seen by a camera whose centre is here
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    pub camera: Option<[f64; 2]>,
    /// How far into every animation to draw
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = distance)]
    pub seconds: f64,
    /// How textures are sampled [default: nearest where a texel is whole pixels, or else linear]
    #[arg(long)]
    pub filter: Option<world_picture::Filter>,
    /// A colour to draw over [default: transparent]
    #[arg(long, value_name = "RRGGBB", value_parser = color)]
    pub background: Option<[u8; 3]>,
    /// Light it by its normals and material, as the preview does
    #[arg(long)]
    pub lit: bool,
    /// The hour of the day, from 0 to 24
    #[arg(long, value_name = "HOUR", requires = "lit", default_value_t = light::DEFAULT_HOUR, value_parser = hour)]
    pub time: f32,
    /// Add a lamp, at this position in the world and this height above it
    #[arg(long, value_name = "X,Y,HEIGHT", requires = "lit", allow_hyphen_values = true, value_parser = lamp)]
    pub light: Option<[f32; 3]>,
    /// The lamp's colour
    #[arg(long, value_name = "RRGGBB", requires = "light", default_value = light::DEFAULT_LAMP, value_parser = color)]
    pub light_color: [u8; 3],
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// A column for each property. Text that looks like a formula is escaped
    Csv,
    /// JSON Lines, as `query --json` prints
    #[value(alias = "ndjson")]
    Jsonl,
    /// A collection of features, in world units
    Geojson,
}

fn rect(text: &str) -> Result<Rect, String> {
    let rect = Rect::from_edges(numbers(text)?);
    if !rect.intersects(&rect) {
        return Err("the minimum corner comes first, then the maximum".to_owned());
    }
    Ok(rect)
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|distance| *distance >= 0.0).ok_or("expected a number, 0 or more")
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    let zoom = text.parse().ok().filter(|zoom| (1e-12..=1024.0).contains(zoom));
    zoom.ok_or("expected a number above 0, up to 1024")
}

fn point(text: &str) -> Result<[f64; 2], String> {
    let point = numbers(text)?;
    // Much further out, the square of a distance would overflow.
    if point.iter().any(|coordinate| coordinate.abs() > 1e100) {
        return Err("that is too far away".to_owned());
    }
    Ok(point)
}
