//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::world::Rect;

const EXAMPLES: &str = "\
Examples:
  assetc build                                 Build the nearest assets.toml
  assetc build --explain                       ...and say why each step ran
  assetc world query overworld --box 0,0,640,360
  assetc cache prune

A manifest can be as short as this:
  [[sprites]]
  color = \"art/{id}.png\"

The exit code is 0 when done, 1 when the project or a file has faults, and 2 for wrong usage.";

/// Turns a 2D game's renders and placements into packed textures and searchable worlds.
#[derive(Parser)]
#[command(name = "assetc", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build the project, redoing only what has changed
    Build(BuildArgs),
    /// Report every fault that `build` would, and write no output
    Check(BuildArgs),
    /// Search or inspect a built world
    #[command(subcommand)]
    World(WorldCommand),
    /// Look after the cache
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Print a JSON Schema, for editors and validators
    Schema {
        /// The file that the schema describes
        #[arg(default_value = "manifest")]
        of: SchemaOf,
    },
    /// Print a script that completes assetc's commands in a shell
    #[command(
        after_help = "Example:\n  assetc completions bash > ~/.local/share/bash-completion/completions/assetc"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// assets.toml
    Manifest,
    /// index.json
    Index,
}

#[derive(Args)]
pub struct ManifestArg {
    /// The manifest [default: assets.toml in this folder or the nearest parent]
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

#[derive(Args)]
pub struct OutArg {
    /// The output folder [default: the manifest's `out`, or `build` beside it]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct CacheArg {
    /// The cache folder, which projects may share [default: `.assetc` beside the manifest]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache: Option<PathBuf>,
}

#[derive(Args)]
pub struct BuildArgs {
    #[command(flatten)]
    pub manifest: ManifestArg,
    #[command(flatten)]
    pub out: OutArg,
    #[command(flatten)]
    pub cache: CacheArg,
    /// Build everything afresh, and leave the cache alone
    #[arg(long)]
    pub no_cache: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Say why each step ran
    #[arg(long)]
    pub explain: bool,
    /// Print the result as one line of JSON, also on failure
    #[arg(long)]
    pub json: bool,
    /// Fail, and write no output, if there are warnings
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Subcommand)]
pub enum WorldCommand {
    /// Print the objects whose boxes meet a box; touching counts
    Query {
        #[command(flatten)]
        world: WorldArgs,
        /// The box to search
        #[arg(long = "box", value_name = "MINX,MINY,MAXX,MAXY", allow_hyphen_values = true, value_parser = rect)]
        area: Rect,
        /// Print only how many there are
        #[arg(long)]
        count: bool,
    },
    /// Print objects by their distance from a point, nearest first
    Nearest {
        #[command(flatten)]
        world: WorldArgs,
        /// The point to measure from
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = numbers::<2>)]
        at: [f64; 2],
        /// How many objects to print
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// Print one object
    Get {
        #[command(flatten)]
        world: WorldArgs,
        /// The object's id
        id: u64,
    },
    /// Print a summary of a world
    Stats(WorldArgs),
    /// Check every byte of a world file
    Verify(WorldArgs),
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
    /// Print JSON, a line for each result
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Print what the cache holds
    Stats(CacheArgs),
    /// Remove what no project's last build used
    Prune {
        #[command(flatten)]
        cache: CacheArgs,
        /// Shrink to this size instead, such as 500MiB, unused entries first; 0 empties the cache
        #[arg(long, value_name = "SIZE", value_parser = crate::cache::parse_size)]
        max_size: Option<u64>,
    },
    /// Check every byte, and remove what is damaged
    Verify(CacheArgs),
}

#[derive(Args)]
pub struct CacheArgs {
    #[command(flatten)]
    pub manifest: ManifestArg,
    #[command(flatten)]
    pub cache: CacheArg,
    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 1024)
        .ok_or("expected a number from 1 to 1024")
}

fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim().parse().ok().filter(|number: &f64| !number.is_nan());
    let numbers = text.split(',').map(number).collect::<Option<Vec<_>>>();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or(format!("expected {N} numbers with commas between"))
}

fn rect(text: &str) -> Result<Rect, String> {
    let rect = Rect::from_edges(numbers(text)?);
    rect.meets(&rect)
        .then_some(rect)
        .ok_or("the least corner comes first, then the greatest".to_owned())
}
