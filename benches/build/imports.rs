//! Projects whose time goes into imports: Tiled maps and Aseprite files.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use crate::generate::{self, PLAIN_RULE, Result, blob};

pub const MAPS: usize = 1000;
pub const ASEPRITE_FILES: usize = 3000;
const OBJECTS_PER_MAP: usize = 100;
const PROPS: usize = 50;
const FRAMES: usize = 4;
const FRAME_SIZE: u32 = 32;

/// One world of many maps that share a tileset, beside 100 sprites that no map uses.
pub fn maps(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("levels/props"))?;
    let mut tileset =
        "<tileset name='props' tilewidth='32' tileheight='32' columns='0'>\n".to_owned();
    for prop in 0..PROPS {
        let picture = blob(&mut Rng::with_seed(1000 + prop as u64), 32, 32);
        let source = format!("props/prop{prop}x.png");
        fs::write(folder.join("levels").join(&source), generate::encode(&picture)?)?;
        let image = format!("<image source='{source}' width='32' height='32'/>");
        writeln!(tileset, " <tile id='{prop}'>{image}</tile>")?;
    }
    fs::write(folder.join("levels/props.tsx"), tileset + "</tileset>\n")?;
    for number in 0..MAPS {
        fs::write(map_path(folder, number), map(number as u64))?;
    }
    generate::many(folder, 100)?;
    let world = "[world.main]\nplacements = [\"levels/*.tmx\"]\n";
    Ok(fs::write(folder.join("assets.toml"), format!("{PLAIN_RULE}\n{world}"))?)
}

pub fn map_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("levels/map{number:04}.tmx"))
}

pub fn map(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text =
        "<map orientation='orthogonal' width='100' height='100' tilewidth='32' tileheight='32'>\n \
         <tileset firstgid='1' source='props.tsx'/>\n <objectgroup id='1' name='things'>\n"
            .to_owned();
    for id in 1..=OBJECTS_PER_MAP {
        let gid = rng.usize(1..=PROPS);
        let [x, y] = [rng.u32(..3200), rng.u32(..3200)];
        text +=
            &format!("  <object id='{id}' gid='{gid}' x='{x}' y='{y}' width='32' height='32'/>\n");
    }
    text + " </objectgroup>\n</map>\n"
}

/// Small animations, each of two layers and four frames.
pub fn aseprite_files(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("art"))?;
    (0..ASEPRITE_FILES).into_par_iter().try_for_each(|number| -> Result<()> {
        Ok(fs::write(aseprite_path(folder, number), aseprite(number as u64)?)?)
    })?;
    Ok(fs::write(folder.join("assets.toml"), "[[sprites]]\ncolor = \"art/{id}.aseprite\"\n")?)
}

pub fn aseprite_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("art/a{number:04}x.aseprite"))
}

pub fn aseprite(seed: u64) -> Result<Vec<u8>> {
    const FILE: u16 = 0xA5E0;
    const FRAME: u16 = 0xF1FA;
    const LAYER: u16 = 0x2004;
    const CEL: u16 = 0x2005;
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let block = |kind: u16, body: &[u8]| {
        [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), body].concat()
    };

    let mut rng = Rng::with_seed(seed);
    let side = FRAME_SIZE as u16;
    let mut body = words(&[FRAMES as u16, side, side, 32, 1]);
    body.resize(122, 0);
    for frame in 0..FRAMES {
        let mut chunks = Vec::new();
        if frame == 0 {
            for name in ["body", "face"] {
                let fields = words(&[1, 0, 0, 0, 0, 0, 255, 0, name.len() as u16]);
                chunks.push(block(LAYER, &[&fields, name.as_bytes()].concat()));
            }
        }
        for (layer, size) in [(0, side), (1, side / 2)] {
            let corner = (side - size) / 2;
            let mut cel = words(&[layer, corner, corner]);
            cel.push(255);
            cel.extend(words(&[2, 0]));
            cel.extend([0; 5]);
            cel.extend(words(&[size, size]));
            let mut encoder = ZlibEncoder::new(cel, Compression::default());
            encoder.write_all(&blob(&mut rng, size.into(), size.into()))?;
            chunks.push(block(CEL, &encoder.finish()?));
        }
        let count = chunks.len() as u16;
        body.extend(block(FRAME, &[words(&[count, 100, 0, count, 0]), chunks.concat()].concat()));
    }
    Ok(block(FILE, &body))
}
