//! Our deflate beside zlib-rs and libdeflate, on the filtered bands of a project's pages.

use std::hint::black_box;

use assetc_image::texture::{deflate, filter, png};
use libdeflater::{CompressionLvl, Compressor};

use crate::generate::Result;
use crate::project::{Project, timed};
use crate::table::{kilobytes, medians, millis};

struct Band {
    rows: Vec<u8>,
    width: usize,
    is_smooth: bool,
}

pub fn header() {
    println!("\n| Pages | Compressor | Time | Size |\n|---|---|---:|---:|");
}

pub fn compare(name: &str, project: &Project) -> Result<()> {
    project.build(&[], None)?;
    let bands = filtered_bands(project)?;
    let measure = |compressor: &str, compress: &mut dyn FnMut(&Band) -> usize| -> Result<()> {
        let [seconds, bytes] = medians(3, |_| {
            let mut bytes = 0;
            let seconds = timed(|| {
                bytes = bands.iter().map(|band| black_box(compress(band))).sum();
                Ok(())
            })?;
            Ok([seconds, bytes as f64])
        })?;
        println!("| {name} | {compressor} | {} | {} |", millis(seconds), kilobytes(bytes));
        Ok(())
    };

    measure("assetc", &mut |band| {
        deflate::compress(&band.rows, band.width, band.is_smooth, deflate::TRIES[1]).len()
    })?;
    let mut out = vec![0; 2 * bands.iter().map(|band| band.rows.len()).max().unwrap_or(0)];
    for level in [2, 4, 6] {
        measure(&format!("zlib-rs {level}"), &mut |band| {
            let config = zlib_rs::DeflateConfig { level, window_bits: -15, ..Default::default() };
            zlib_rs::compress_slice(&mut out, &band.rows, config).0.len()
        })?;
    }
    for level in [1, 3, 6] {
        let mut compressor = Compressor::new(CompressionLvl::new(level).expect("a valid level"));
        measure(&format!("libdeflate {level}"), &mut |band| {
            compressor.deflate_compress(&band.rows, &mut out).expect("there is room")
        })?;
    }
    Ok(())
}

fn filtered_bands(project: &Project) -> Result<Vec<Band>> {
    let mut bands = Vec::new();
    for page in project.pages("build") {
        let page = image::open(page)?.into_rgba8();
        let width = page.width() as usize;
        for rows in png::bands(page.width(), page.height()) {
            let bytes = &page.as_raw()[4 * width * rows.start as usize..][..4 * width * rows.len()];
            let is_smooth = filter::is_smooth(bytes.as_chunks().0, width);
            bands.push(Band { rows: filter::rows(bytes, 4 * width, is_smooth), width, is_smooth });
        }
    }
    Ok(bands)
}
