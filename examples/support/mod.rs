//! What a game does with a build: read a sprite's texels from the pages, and light them.

use std::error::Error;
use std::path::Path;

use assetc::index::Index;
use image::{Rgb, RgbaImage};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;
pub type Vector = [f32; 3];

/// What lighting needs to know of a texel. Colour is in linear light.
#[derive(Clone, Copy, Default)]
pub struct Surface {
    pub color: Vector,
    pub alpha: f32,
    pub normal: Vector,
    pub shininess: f32,
}

/// A sprite's whole frame.
pub struct Frame {
    pub width: u32,
    pub height: u32,
    pub surfaces: Vec<Surface>,
}

impl Frame {
    pub fn load(folder: &Path, index: &Index, id: &str) -> Result<Self> {
        let sprite = &index.sprites[id];
        let page = &index.atlases[&sprite.atlas].pages[sprite.page as usize];
        let open =
            |file: &str| -> Result<RgbaImage> { Ok(image::open(folder.join(file))?.into_rgba8()) };
        let colors = open(&page.color)?;
        let materials = open(page.material.as_ref().ok_or("no material")?)?;
        let shininess = index.material.field("shininess").ok_or("no shininess")?;

        let (width, height) = (sprite.frame_width, sprite.frame_height);
        let mut surfaces = vec![Surface::default(); (width * height) as usize];
        for y in 0..sprite.height {
            for x in 0..sprite.width {
                let (across, down) =
                    if sprite.rotated { (sprite.height - 1 - y, x) } else { (x, y) };
                let [color, material] =
                    [&colors, &materials].map(|page| page[(sprite.x + across, sprite.y + down)].0);
                surfaces[((sprite.trim_y + y) * width + sprite.trim_x + x) as usize] =
                    Surface::new(color, index.material.normal(material), shininess.value(material));
            }
        }
        Ok(Self { width, height, surfaces })
    }

    pub fn at(&self, x: u32, y: u32) -> Surface {
        self.surfaces[(y * self.width + x) as usize]
    }
}

impl Surface {
    pub fn new([r, g, b, alpha]: [u8; 4], normal: Vector, shininess: f32) -> Self {
        let color = [r, g, b].map(|code| libm::powf(f32::from(code) / 255.0, 2.2));
        Self { color, alpha: f32::from(alpha) / 255.0, normal, shininess }
    }

    /// Lights the texel with a distant light (Lambert and Blinn), and blends it over a background.
    pub fn lit(&self, toward_light: Vector, ambient: f32, background: Vector) -> Vector {
        let light = unit(toward_light);
        let halfway = unit([light[0], light[1], light[2] + 1.0]);
        let diffuse = dot(self.normal, light).max(0.0);
        let highlight = self.shininess
            * diffuse
            * libm::powf(dot(self.normal, halfway).max(0.0), 8.0 + 40.0 * self.shininess);
        let lit = self.color.map(|color| color * (ambient + 1.5 * diffuse) + highlight);
        [0, 1, 2]
            .map(|channel| lit[channel] * self.alpha + background[channel] * (1.0 - self.alpha))
    }
}

pub fn to_pixel(linear: Vector) -> Rgb<u8> {
    Rgb(linear.map(|value| (libm::powf(value, 1.0 / 2.2) * 255.0).round() as u8))
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn unit(vector: Vector) -> Vector {
    vector.map(|part| part / dot(vector, vector).sqrt())
}
