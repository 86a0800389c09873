//! The commands and their flags.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use assetc_pipeline::build::Mode;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::world::WorldCommand;
use crate::preview::light;

const EXAMPLES: &str = "\
Examples:
  assetc init                                  Write a manifest for the art in this folder
  assetc build                                 Build the nearest assets.toml
  assetc build --explain                       ...and say why each step ran
  assetc watch --serve                         Rebuild on each save, and preview in a browser
  assetc package --to game.zip                 Build for release, as a zip
  assetc world query overworld --box 0,0,640,360
  assetc cache prune

A manifest can be as short as this:
  [[sprites]]
  color = \"art/{id}.png\"

The exit code is 0 when done, 1 when the project or a file has errors, and 2 for wrong usage.";

/// Turns a 2D game's renders and placements into packed textures and searchable worlds.
#[derive(Parser)]
#[command(name = "assetc", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a manifest for the art and levels in a folder, or a small project if it has none
    Init {
        /// The folder, which is created if it does not exist [default: the current folder]
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: Option<PathBuf>,
    },
    /// Build the project, redoing only what has changed
    Build {
        #[command(flatten)]
        args: BuildArgs,
        /// Build only part I of N of the sprites into the cache, and write no output
        #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "depfile")]
        shard: Option<Mode>,
    },
    /// Report every error that `build` would, and write no output
    Check(BuildArgs),
    /// Rebuild whenever a file changes, optionally with a live preview
    Watch(WatchArgs),
    /// Build, by default with the `release` profile, and write the output as a reproducible zip
    Package(PackageArgs),
    /// Record where each sprite is, so that later builds leave it there
    Lock(LockArgs),
    /// Show what takes up space: sizes, waste, duplicates, and sprites that no world places
    Report(ReportArgs),
    /// Show what differs between two builds or packages
    Diff(DiffArgs),
    /// Render a lit sprite, as a PNG or as an animated day and night
    Render(RenderArgs),
    /// Search, inspect or export a built world, or edit a save of it
    #[command(subcommand)]
    World(WorldCommand),
    /// Inspect, prune or verify the cache
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Print a JSON Schema, for editors and validators
    Schema {
        /// The file that the schema describes
        #[arg(default_value = "manifest")]
        of: SchemaOf,
    },
    /// Print a shell completion script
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
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = PathBufValueParser::new().try_map(folder))]
    pub cache: Option<PathBuf>,
}

#[derive(Args)]
pub struct ProjectArgs {
    #[command(flatten)]
    pub manifest: ManifestArg,
    #[command(flatten)]
    pub cache: CacheArg,
}

#[derive(Args)]
pub struct ProfileArg {
    /// A profile of the manifest, or `release`. Its output is beside the default one, in `build-NAME`
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
}

#[derive(Args)]
pub struct BuildArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub out: OutArg,
    #[command(flatten)]
    pub profile: ProfileArg,
    /// A cache that machines share, at an http://, https:// or s3:// address [default: $ASSETC_REMOTE_CACHE]
    #[arg(long, value_name = "URL")]
    pub remote_cache: Option<String>,
    /// Download from the remote cache, but never upload to it
    #[arg(long)]
    pub remote_read_only: bool,
    /// Write what the output depends on to this file, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// The target that the depfile names [default: the output's index.json]
    #[arg(long, value_name = "FILE", requires = "depfile")]
    pub depfile_target: Option<PathBuf>,
    /// Rebuild everything, without reading or writing the cache
    #[arg(long)]
    pub no_cache: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Explain why each step ran
    #[arg(long)]
    pub explain: bool,
    /// Show where the time went, and write a trace for Perfetto [default: assetc-trace.json in the cache]
    #[arg(long, value_name = "FILE")]
    pub timings: Option<Option<PathBuf>>,
    /// Write each step's key and inputs to this file, to see why two machines do not share a result
    #[arg(long, value_name = "FILE")]
    pub step_log: Option<PathBuf>,
    /// Print the result as one line of JSON, also on failure
    #[arg(long)]
    pub json: bool,
    /// Fail, and write no output, if there are warnings
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).args(["to", "verify"])))]
pub struct PackageArgs {
    /// The zip file to write
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
    /// Build nothing, and check a package against its checksums
    #[arg(long, value_name = "FILE")]
    pub verify: Option<PathBuf>,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args)]
pub struct LockArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    /// Ignore the old positions, and pack as tightly as possible
    #[arg(long)]
    pub fresh: bool,
}

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub profile: ProfileArg,
    /// Print the full report as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct DiffArgs {
    /// The earlier output folder or package
    pub old: PathBuf,
    /// The later output folder or package
    pub new: PathBuf,
    /// Write a picture of each sprite that was added, removed or repainted to this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub pictures: Option<PathBuf>,
    /// Print the full result as one line of JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(mut_arg("depfile", |arg| arg.hide(true).value_parser(not_for_watching)), mut_arg("depfile_target", |arg| arg.hide(true)))]
pub struct WatchArgs {
    #[command(flatten)]
    pub build: BuildArgs,
    /// Check for changes four times a second, for file systems that do not report them: network
    /// drives, and some containers
    #[arg(long)]
    pub poll: bool,
    /// Serve the preview [default port: the first free one from 7420; 0 for any]
    #[arg(long, value_name = "PORT")]
    pub serve: Option<Option<u16>>,
    /// The address to serve on. Anyone who can reach it can see the output
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", requires = "serve")]
    pub host: IpAddr,
    /// A host name by which browsers may reach the preview, besides `localhost`
    #[arg(long, value_name = "NAME", requires = "serve")]
    pub allow_host: Vec<String>,
}

#[derive(Args)]
pub struct RenderArgs {
    /// A sprite's id, or an animation's name
    pub sprite: String,
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub out: OutArg,
    #[command(flatten)]
    pub profile: ProfileArg,
    /// The PNG to write [default: SPRITE.lit.png]
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
    /// The hour of the day, from 0 to 24
    #[arg(long, value_name = "HOUR", default_value_t = light::DEFAULT_HOUR, value_parser = hour)]
    pub time: f32,
    /// Write an animated PNG of a whole day and night
    #[arg(long)]
    pub cycle: bool,
    /// The lamp's position, in texels from the frame's top left, and its height above the sprite
    #[arg(long, value_name = "X,Y,HEIGHT", allow_hyphen_values = true, value_parser = lamp)]
    pub light: Option<[f32; 3]>,
    /// The lamp's colour; 000000 turns it off
    #[arg(long, value_name = "RRGGBB", default_value = light::DEFAULT_LAMP, value_parser = color)]
    pub light_color: [u8; 3],
    /// A colour to draw over [default: transparent]
    #[arg(long, value_name = "RRGGBB", value_parser = color)]
    pub background: Option<[u8; 3]>,
    /// The size of each texel in pixels, up to 64
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=64))]
    pub zoom: u32,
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
        #[arg(long, value_name = "SIZE", value_parser = assetc_pipeline::cache::parse_size)]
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
    match text.parse::<NonZeroUsize>() {
        Ok(jobs) if jobs.get() <= 1024 => Ok(jobs),
        _ => Err("expected a number from 1 to 1024"),
    }
}

fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    if path.to_string_lossy().contains("://") {
        return Err("expected a folder; a server goes after `--remote-cache`");
    }
    Ok(path)
}

fn shard(text: &str) -> Result<Mode, &'static str> {
    if let Some((number, count)) = text.split_once('/')
        && let Ok(number) = number.trim().parse::<usize>()
        && let Ok(count) = count.trim().parse()
        && (1..=count).contains(&number)
    {
        return Ok(Mode::Shard { number: number - 1, count });
    }
    Err("expected I/N with I from 1 to N, such as 2/4")
}

fn not_for_watching(_: &str) -> Result<PathBuf, &'static str> {
    Err("it is for `build`, which Make or Ninja runs")
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let number = |part: &str| part.trim().parse().ok().filter(|number: &f64| !number.is_nan());
    let numbers = text.split(',').map(number).collect::<Option<Vec<_>>>();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or(format!("expected {N} numbers with commas between"))
}

pub fn hour(text: &str) -> Result<f32, &'static str> {
    match text.parse() {
        Ok(hour) if (0.0..=24.0).contains(&hour) => Ok(hour),
        _ => Err("expected a number from 0 to 24"),
    }
}

pub fn lamp(text: &str) -> Result<[f32; 3], String> {
    let lamp @ [.., height] = numbers::<3>(text)?.map(|number| number as f32);
    if height > 0.0 && lamp.iter().all(|number| number.abs() < 1e9) {
        return Ok(lamp);
    }
    Err("expected a position within 1e9, and a height above 0".to_owned())
}

pub fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = text.trim_start_matches('#');
    if digits.len() == 6
        && let Ok(number) = u32::from_str_radix(digits, 16)
    {
        let [_, rgb @ ..] = number.to_be_bytes();
        return Ok(rgb);
    }
    Err("expected six hex digits, such as ffd9a0")
}
