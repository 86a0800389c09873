//! What builds are compared with: other programs, and the least that our own codecs must do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use assetc_image::texture::{deflate, filter};
use rayon::prelude::*;

use crate::generate::Result;
use crate::project::{Project, run, timed};

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers").join(name)
}

pub fn free_tex_packer(project: &Project) -> Result<f64> {
    let mut command = Command::new("node");
    command.arg(script("free-tex-packer.js")).args(["art", "peer"]).current_dir(&project.folder);
    timed(|| run(&mut command).map(drop))
}

pub fn pillow(project: &Project) -> Result<f64> {
    let python = env::var_os("ASSETC_PYTHON").unwrap_or("python3".into());
    let [seconds, _] =
        run(Command::new(python).arg(script("pillow.py")).arg(project.folder.join("art")))?;
    Ok(seconds.trim().parse()?)
}

/// The best occupancy that maxrects-packer reaches on a set.
pub fn maxrects(set: &Path) -> Result<f64> {
    let [line, _] = run(Command::new("node").arg(script("maxrects.js")).arg(set))?;
    Ok(line.split_whitespace().last().unwrap_or_default().parse()?)
}

/// Ninja with nothing to do, for one output of all the pictures, which is its quickest form.
pub fn ninja(project: &Project) -> Result<impl Fn() -> Result<f64>> {
    let mut rules = "rule touch\n  command = touch $out\nbuild stamp: touch".to_owned();
    for picture in &project.pictures {
        rules += &format!(" {}", picture.strip_prefix(&project.folder)?.display());
    }
    fs::write(project.folder.join("build.ninja"), rules + "\n")?;
    let ninja = || run(Command::new("ninja").current_dir(&project.folder));
    ninja()?;
    Ok(move || {
        timed(|| {
            if ninja()?[0].contains("no work to do") {
                Ok(())
            } else {
                Err("Ninja had work".into())
            }
        })
    })
}

/// The bytes that `oxipng -o2` makes of some pages.
pub fn oxipng(pages: &[PathBuf]) -> Result<f64> {
    let size = |page| {
        Ok(oxipng::optimize_from_memory(&fs::read(page)?, &oxipng::Options::from_preset(2))?.len()
            as f64)
    };
    pages.par_iter().map(size).sum()
}

/// Only decoding the inputs and encoding the pages, on all cores, keeping nothing.
pub fn floor(project: &Project) -> Result<f64> {
    let pages = project
        .pages("build")
        .iter()
        .map(|page| Ok(image::open(page)?.into_rgba8()))
        .collect::<Result<Vec<_>>>()?;
    let bands = pages.iter().flat_map(|page| {
        let width = page.width() as usize;
        page.chunks(4 * width * (1usize << 16).div_ceil(width)).map(move |band| (band, width))
    });
    let bands = Vec::from_iter(bands);
    timed(|| {
        project.pictures.par_iter().try_for_each_init(Vec::new, decode)?;
        bands.par_iter().with_max_len(1).for_each(|&(band, width)| {
            let is_smooth = filter::is_smooth(band.as_chunks().0, width);
            let rows = filter::rows(band, 4 * width, is_smooth);
            let deflated = deflate::compress(&rows, width, is_smooth, deflate::TRIES[1]);
            std::hint::black_box((zlib_rs::adler32::adler32(1, &rows), crc32fast::hash(&deflated)));
        });
        Ok(())
    })
}

fn decode(buffer: &mut Vec<u8>, file: &PathBuf) -> Result<()> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let mut decoder =
        png::Decoder::new_with_options(std::io::Cursor::new(fs::read(file)?), options);
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    buffer.resize(buffer.len().max(reader.output_buffer_size().unwrap_or(0)), 0);
    Ok(reader.next_frame(buffer).map(drop)?)
}
