//! The encoders beside the usual tools, on the pages of a folder of PNG files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetc::index::{Index, Page};
use assetc_image::texture::{Effort, Encoding, Target};
use block_compression::{BC7Settings, CompressionVariant};

use crate::project::{Project, open_texture, psnr, run, sprite_texels};
use crate::support::{Result, timed};

const MANIFEST: &str = "
[[sprites]]
color = 'art/{id}.png'
[atlas.main]
max_size = 8192
[profile]
webp = { format = 'webp', quality = 85 }
webp-best = { inherits = 'webp', effort = 'best' }
palette = { colors = 256 }
palette-best = { inherits = 'palette', effort = 'best' }
";

fn project(folder: &Path) -> Result<(Project, Index)> {
    let project = Project::new(MANIFEST)?;
    project.copy_in(folder, "art")?;
    let index = project.build("default")?;
    Ok((project, index))
}

/// Whole lossy builds, beside the other tools on the lossless build's pages.
pub fn lossy(folder: &Path) -> Result<()> {
    let (project, plain) = project(folder)?;
    let truth = sprite_texels(&plain, |page| Some(plain.path(&page.color)))?;
    let row = |name: &str, index: &Index, file: &dyn Fn(&Page) -> PathBuf| -> Result<()> {
        let mut bytes = 0;
        for page in index.pages() {
            bytes += file(page).metadata()?.len();
        }
        let texels = sprite_texels(index, |page| Some(file(page)))?;
        let psnr = psnr(truth.iter().flatten().copied().zip(texels.into_iter().flatten()));
        println!("| {name} | {:.2} MiB | {psnr:.2} dB |", bytes as f64 / f64::from(1 << 20));
        Ok(())
    };
    println!("| Pages | Size | PSNR |\n|---|---:|---:|");
    row("Lossless PNG", &plain, &|page| plain.path(&page.color))?;
    for profile in ["webp", "webp-best", "palette", "palette-best"] {
        let index = project.build(profile)?;
        row(profile, &index, &|page| index.path(&page.color))?;
    }
    for tool in ["cwebp -q 85", "pngquant", "pngquant --nofs"] {
        let converted = |page: &Page| project.path(&format!("{tool} {}", page.color));
        for page in plain.pages() {
            let mut words = tool.split(' ');
            let mut command = Command::new(words.next().unwrap_or_default());
            run(command.args(words).arg("-o").arg(converted(page)).arg(plain.path(&page.color)))?;
        }
        row(tool, &plain, &converted)?;
    }
    Ok(())
}

fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<(T, f64)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (result, microseconds) = pool.install(|| timed(work));
    Ok((result, microseconds / 1e6))
}

pub fn release_png(folder: &Path) -> Result<()> {
    let (_project, index) = project(folder)?;
    let mut totals = [(0, 0.0); 2];
    for page in index.pages() {
        let file = fs::read(index.path(&page.color))?;
        let picture = image::load_from_memory(&file)?.into_rgba8();
        let ours =
            on_one_thread(|| Target::Png.encode(picture.as_chunks().0, page.width, Effort::Best))?;
        let (theirs, seconds) = on_one_thread(|| {
            oxipng::optimize_from_memory(&file, &oxipng::Options::from_preset(2))
        })?;
        for (total, (file, seconds)) in totals.iter_mut().zip([ours, (theirs?, seconds)]) {
            *total = (total.0 + file.len(), total.1 + seconds);
        }
    }
    for (name, (bytes, seconds)) in ["assetc", "oxipng -o2"].iter().zip(totals) {
        println!("| {name} | {} kB | {seconds:.1} s |", bytes / 1000);
    }
    Ok(())
}

pub fn bc7(folder: &Path) -> Result<()> {
    let (_project, plain) = project(folder)?;
    let mut texels = Vec::new();
    // Each page is cut to whole blocks, and its blocks are put in one column.
    for page in plain.pages() {
        let picture = open_texture(&plain.path(&page.color))?;
        for left in (0..page.width / 4).map(|column| 4 * column) {
            for y in 0..page.height / 4 * 4 {
                texels.extend((left..left + 4).map(|x| picture[(x, y)].0));
            }
        }
    }
    let height = texels.len() / 4;
    let row = |name: &str, (blocks, seconds): (Vec<u8>, f64)| -> Result<()> {
        let mut words = vec![0; texels.len()];
        texture2ddecoder::decode_bc7(&blocks, 4, height, &mut words)?;
        let decoded = words.into_iter().map(u32::to_le_bytes).map(|[b, g, r, a]| [r, g, b, a]);
        println!(
            "| {name} | {seconds:.1} s | {:.2} dB |",
            psnr(texels.iter().copied().zip(decoded))
        );
        Ok(())
    };
    for effort in [Effort::Fast, Effort::Normal, Effort::Best] {
        row(
            &format!("{effort:?}"),
            on_one_thread(|| Encoding::Bc7.encode(&texels, 4, effort, true))?,
        )?;
    }
    let by_peer = || {
        let mut blocks = vec![0; texels.len()];
        let variant = CompressionVariant::BC7(BC7Settings::alpha_basic());
        let bytes = texels.as_flattened();
        block_compression::encode::compress_rgba8(
            variant,
            bytes,
            &mut blocks,
            4,
            height as u32,
            16,
        );
        blocks
    };
    row("block_compression, alpha_basic", on_one_thread(by_peer)?)
}
