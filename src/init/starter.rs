//! A small project for a folder that has no art.

use std::io::Cursor;
use std::path::Path;

use assetc_runtime::diagnostic::Diagnostic;
use image::{ImageFormat, Rgba, RgbaImage};

const SIDE: u32 = 48;
const PLACEMENTS: &str =
    "id,sprite,x,y,name\n1,ball,0,0,player\n2,block,-48,48,\n3,block,0,48,\n4,block,48,48,\n";

/// Gives a shape's normal at a point, or `None` outside it. Both axes run from -1 to 1, with y up.
type Surface = fn(f32, f32) -> Option<[f32; 3]>;

/// Writes the project's art and world, and returns the names of the files.
pub fn write(root: &Path) -> Result<Vec<String>, Diagnostic> {
    let mut files = vec![("world/start.csv".to_owned(), PLACEMENTS.as_bytes().to_vec())];
    for (id, surface, color) in
        [("ball", ball as Surface, [214, 84, 60]), ("block", block, [112, 140, 96])]
    {
        let code = |normal: [f32; 3]| normal.map(|part| (part * 127.5 + 128.0) as u8);
        files.push((format!("art/{id}_color.png"), png(surface, |_| color)));
        files.push((format!("art/{id}_normal.png"), png(surface, code)));
    }
    files.sort();
    let mut names = Vec::new();
    for (name, bytes) in files {
        super::create(&root.join(&name), &bytes)?;
        names.push(name);
    }
    Ok(names)
}

fn ball(x: f32, y: f32) -> Option<[f32; 3]> {
    let z_squared = 1.0 - x * x - y * y;
    if z_squared > 0.0 { Some([x, y, z_squared.sqrt()]) } else { None }
}

fn block(x: f32, y: f32) -> Option<[f32; 3]> {
    Some(match x.abs().max(y.abs()) {
        ..0.75 => [0.0, 0.0, 1.0],
        _ if x.abs() > y.abs() => [0.6f32.copysign(x), 0.0, 0.8],
        _ => [0.0, 0.6f32.copysign(y), 0.8],
    })
}

fn png(surface: Surface, paint: impl Fn([f32; 3]) -> [u8; 3]) -> Vec<u8> {
    let centred = |at: u32| (2 * at + 1) as f32 / SIDE as f32 - 1.0;
    let picture = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let color = surface(centred(x), -centred(y)).map(&paint);
        Rgba(color.map_or([0; 4], |[r, g, b]| [r, g, b, 255]))
    });
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).expect("memory takes any PNG");
    bytes.into_inner()
}
