//! A generated project, and timed runs of the real program on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use image::RgbaImage;
use serde_json::Value;

use crate::generate::{self, Result, files_under};

pub struct Project {
    pub folder: PathBuf,
    pub pictures: Vec<PathBuf>,
}

/// The seconds that some work takes.
pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    work().map(|()| began.elapsed().as_secs_f64())
}

/// What a command prints, and what it says on standard error.
pub fn run(command: &mut Command) -> Result<[String; 2]> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let [printed, said] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() {
        Ok([printed, said])
    } else {
        Err(format!("{command:?}: {said}").into())
    }
}

impl Project {
    /// Generates the project, unless an earlier run has.
    pub fn new(name: &str, generate: impl FnOnce(&Path) -> Result<()>) -> Result<Self> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if !folder.join("assets.toml").exists() {
            generate(&folder)?;
        }
        Ok(Self { pictures: files_under(&folder.join("art"), "png"), folder })
    }

    pub fn assetc(&self, arguments: &[&str]) -> Result<String> {
        let [printed, _] = run(Command::new(env!("CARGO_BIN_EXE_assetc"))
            .args(arguments)
            .current_dir(&self.folder))?;
        Ok(printed)
    }

    /// Times a build, which must make this many sprites.
    pub fn build(&self, flags: &[&str], sprites: Option<u64>) -> Result<f64> {
        let mut report = String::new();
        let seconds = timed(|| {
            self.assetc(&[&["build", "--json"], flags].concat()).map(|printed| report = printed)
        })?;
        let built = serde_json::from_str::<Value>(&report)?["sprites"]["built"].as_u64();
        if sprites.is_none() || sprites == built {
            Ok(seconds)
        } else {
            Err(format!("{built:?} sprites were built").into())
        }
    }

    /// Removes the cache and the output, and lets the disk finish with them.
    pub fn clean(&self) -> Result<()> {
        for folder in ["build", ".assetc"] {
            let _ = fs::remove_dir_all(self.folder.join(folder));
        }
        run(&mut Command::new("sync")).map(drop)
    }

    pub fn cold(&self, flags: &[&str]) -> Result<f64> {
        self.clean()?;
        self.build(flags, None)
    }

    /// The processor seconds of a build, on all its threads and in the kernel.
    pub fn processor_time(&self) -> Result<f64> {
        let script = "TIMEFORMAT='%3U %3S'; time \"$0\" build --json";
        let [_, said] = run(Command::new("bash")
            .args(["-c", script, env!("CARGO_BIN_EXE_assetc")])
            .current_dir(&self.folder))?;
        said.split_whitespace().map(|seconds| Ok(seconds.parse::<f64>()?)).sum()
    }

    /// One of the pictures, and its bytes after a repaint.
    pub fn repainted(&self, round: usize, paint: fn(&mut RgbaImage)) -> Result<(&Path, Vec<u8>)> {
        let file =
            &self.pictures[fastrand::Rng::with_seed(round as u64).usize(..self.pictures.len())];
        let mut picture = image::open(file)?.into_rgba8();
        paint(&mut picture);
        Ok((file, generate::encode(&picture)?))
    }

    /// Times the build after a repaint, which is then undone.
    pub fn repaint(&self, round: usize, flags: &[&str], paint: fn(&mut RgbaImage)) -> Result<f64> {
        let (file, bytes) = self.repainted(round, paint)?;
        self.with_edit(file, &bytes, flags, || self.build(flags, Some(1)))
    }

    /// Brings the output up to date, edits a file, takes a measurement, and undoes the edit.
    pub fn with_edit(
        &self,
        file: &Path,
        bytes: &[u8],
        flags: &[&str],
        measure: impl FnOnce() -> Result<f64>,
    ) -> Result<f64> {
        let original = fs::read(file)?;
        self.build(flags, None)?;
        run(&mut Command::new("sync"))?;
        fs::write(file, bytes)?;
        let seconds = measure();
        fs::write(file, original)?;
        seconds
    }

    /// The peak memory of a cold build, in MiB.
    pub fn peak_memory(&self) -> Result<f64> {
        self.clean()?;
        let [_, said] = run(Command::new("time")
            .args(["-f", "%M", env!("CARGO_BIN_EXE_assetc"), "build"])
            .current_dir(&self.folder))?;
        Ok(said.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0)
    }

    /// The seconds of a cold build's layout phase, by its own trace.
    pub fn layout_time(&self) -> Result<f64> {
        self.cold(&["--timings"])?;
        let trace: Value =
            serde_json::from_slice(&fs::read(self.folder.join(".assetc/assetc-trace.json"))?)?;
        let layouts = trace["traceEvents"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|event| event["name"] == "layouts");
        Ok(layouts.and_then(|event| event["dur"].as_f64()).ok_or("the trace has no layouts")? / 1e6)
    }

    pub fn pages(&self, out: &str) -> Vec<PathBuf> {
        files_under(&self.folder.join(out), "png")
    }
}

pub fn within_outline(picture: &mut RgbaImage) {
    for pixel in picture.pixels_mut().filter(|pixel| pixel[3] > 0).take(16) {
        pixel[0] ^= 0x80;
    }
}

/// Rubs out the top three rows of what is visible, which changes the trimmed size.
pub fn smaller_outline(picture: &mut RgbaImage) {
    let visible =
        picture.rows_mut().map(Vec::from_iter).filter(|row| row.iter().any(|pixel| pixel[3] > 0));
    for pixel in visible.take(3).flatten() {
        pixel[3] = 0;
    }
}
