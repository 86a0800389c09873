//! Timing, for the benchmarks of worlds and downloads.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// What some work gave, and its microseconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1e6)
}

/// The seconds that a command takes, and its peak resident memory in MiB.
pub fn measure(project: &Path, arguments: &[&str]) -> Result<(f64, f64)> {
    let mut command = Command::new("/usr/bin/time");
    command.args(["-f", "%M", env!("CARGO_BIN_EXE_assetc")]).args(arguments);
    let (output, time) = timed(|| command.current_dir(project).stdout(Stdio::null()).output());
    let (output, seconds) = (output?, time / 1e6);
    let said = String::from_utf8_lossy(&output.stderr);
    let kibibytes = said.lines().last().filter(|_| output.status.success()).ok_or(&*said)?;
    Ok((seconds, kibibytes.parse::<f64>()? / 1024.0))
}
