//! What a game does with a build: read a sprite's texels from the pages, and light them.

use std::error::Error;

use assetc::index::{Index, Page};
use assetc::material::Material;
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

/// A page's colour and material.
pub struct Textures<'a> {
    colors: RgbaImage,
    materials: RgbaImage,
    layout: &'a Material,
}

impl<'a> Textures<'a> {
    pub fn load(index: &'a Index, page: &Page) -> Result<Self> {
        let open = |file| -> Result<RgbaImage> { Ok(image::open(index.path(file))?.into_rgba8()) };
        let materials = open(page.material.as_ref().ok_or("no material")?)?;
        Ok(Self { colors: open(&page.color)?, materials, layout: &index.material })
    }

    /// The texel at some texture coordinates.
    pub fn sample(&self, [u, v]: [f32; 2]) -> Surface {
        let (width, height) = self.colors.dimensions();
        let at = (
            ((u * width as f32) as u32).min(width - 1),
            ((v * height as f32) as u32).min(height - 1),
        );
        let material = self.materials[at].0;
        let shininess = self.layout.field("shininess").map_or(0.0, |field| field.value(material));
        Surface::new(self.colors[at].0, self.layout.normal(material), shininess)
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
