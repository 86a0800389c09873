//! A project in a temporary folder, and measures of its output.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assetc::index::{Index, Page};
use assetc_image::texture::decode;
use image::RgbaImage;

use crate::support::Result;

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(manifest: &str) -> Result<Self> {
        let project = Self(tempfile::tempdir()?);
        fs::write(project.path("assets.toml"), manifest)?;
        Ok(project)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn copy_in(&self, folder: &Path, name: &str) -> Result<()> {
        fs::create_dir_all(self.path(name))?;
        run(Command::new("cp").arg("-r").arg(folder.join(".")).arg(self.path(name))).map(drop)
    }

    /// Runs assetc, and returns what it prints.
    pub fn assetc(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(Command::new(env!("CARGO_BIN_EXE_assetc")).args(arguments).current_dir(self.0.path()))
    }

    pub fn build(&self, profile: &str) -> Result<Index> {
        let out = format!("out-{profile}");
        self.assetc(&["build", "--profile", profile, "--out", &out])?;
        Ok(Index::open(self.path(&out))?)
    }
}

pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(output.stdout)
}

pub fn open_texture(path: &Path) -> Result<RgbaImage> {
    let bytes = fs::read(path)?;
    match decode::first_level(&bytes) {
        Some(([width, height], texels)) => {
            Ok(RgbaImage::from_raw(width, height, texels.into_flattened()).ok_or("a wrong size")?)
        }
        None => Ok(image::load_from_memory(&bytes)?.into_rgba8()),
    }
}

/// The texels of every sprite in one kind of texture, in the order of the sprites' ids.
pub fn sprite_texels(
    index: &Index,
    file: impl Fn(&Page) -> Option<PathBuf>,
) -> Result<Vec<Option<[u8; 4]>>> {
    let pages = index.pages().map(|page| file(page).map(|path| open_texture(&path)).transpose());
    let pages = pages.collect::<Result<Vec<_>>>()?;
    let names = Vec::from_iter(index.page_names());
    let mut texels = Vec::new();
    for sprite in index.sprites.values() {
        let page = &pages[names.partition_point(|&name| name < (&sprite.atlas, sprite.page))];
        for y in sprite.y..sprite.y + sprite.height {
            let row = sprite.x..sprite.x + sprite.width;
            texels.extend(row.map(|x| page.as_ref().map(|page| page[(x, y)].0)));
        }
    }
    Ok(texels)
}

/// Of colour times alpha, and of alpha, over the texels that are visible in either.
pub fn psnr(pairs: impl Iterator<Item = ([u8; 4], [u8; 4])>) -> f64 {
    let seen = |texel: [u8; 4]| {
        let [r, g, b, alpha] = texel.map(f64::from);
        [r * alpha / 255.0, g * alpha / 255.0, b * alpha / 255.0, alpha]
    };
    let mut sum = 0.0;
    let mut count = 0.0;
    for (a, b) in pairs.filter(|(a, b)| a[3] > 0 || b[3] > 0) {
        sum += seen(a).iter().zip(seen(b)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        count += 4.0;
    }
    10.0 * libm::log10(255.0 * 255.0 * count / sum)
}
