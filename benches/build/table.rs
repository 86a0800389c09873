//! The rows of the results table.

use crate::generate::Result;

pub fn header() {
    println!("| Work | assetc | Compared with | Ratio |\n|---|---:|---|---:|");
}

/// Prints our figure as a multiple of another.
pub fn row(work: &str, ours: f64, (other, theirs): (&str, f64), show: fn(f64) -> String) {
    println!("| {work} | {} | {other}: {} | {:.3}× |", show(ours), show(theirs), ours / theirs);
}

/// Prints how many times faster we are than another.
pub fn speed_row(work: &str, ours: f64, (other, theirs): (&str, f64)) {
    let ratio = theirs / ours;
    println!("| {work} | {} | {other}: {} | {ratio:.2}× as fast |", millis(ours), millis(theirs));
}

pub fn single_row(work: &str, ours: String) {
    println!("| {work} | {ours} | | |");
}

pub fn millis(seconds: f64) -> String {
    format!("{:.0} ms", seconds * 1000.0)
}

pub fn mebibytes(size: f64) -> String {
    format!("{size:.0} MiB")
}

pub fn kilobytes(bytes: f64) -> String {
    format!("{:.0} kB", bytes / 1000.0)
}

/// The median of each measurement, over rounds in which they take turns.
pub fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut all = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|column| {
        all.sort_by(|a, b| a[column].total_cmp(&b[column]));
        all[rounds / 2][column]
    }))
}
