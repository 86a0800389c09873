//! The pages of an output, each decoded when a quad first needs it.

use assetc_image::sprite::{Texel, empty_material};
use assetc_pipeline::build::output::names::is_output_name;
use assetc_pipeline::disk;
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::{Index, Page};

use crate::inspect::output::Texture;
use crate::preview::light::{FINISH, Surface, Vector};

pub struct Pages<'a> {
    pub index: &'a Index,
    is_lit: bool,
    pages: Vec<(&'a Page, Option<DecodedPage>)>,
}

pub struct DecodedPage {
    pub size: [usize; 2],
    pub color: Vec<Texel>,
    material: Option<Vec<Texel>>,
    /// Under a codec, these take the place of the material.
    normal: Option<Vec<Texel>>,
    finish: [Option<Vec<Texel>>; 3],
}

impl<'a> Pages<'a> {
    pub fn new(index: &'a Index, is_lit: bool) -> Self {
        Self { index, is_lit, pages: index.pages().map(|page| (page, None)).collect() }
    }

    pub fn load(&mut self, number: u32) -> Result<(), Diagnostic> {
        let (page, None) = self.pages[number as usize] else { return Ok(()) };
        let size = [page.width, page.height].map(|side| side as usize);
        let color = self.read(&page.color, size)?;
        let mut decoded =
            DecodedPage { size, color, material: None, normal: None, finish: Default::default() };
        if self.is_lit {
            let read = |file: Option<&String>| file.map(|file| self.read(file, size)).transpose();
            decoded.material = read(page.material.as_ref())?;
            if decoded.material.is_none() {
                decoded.normal = read(page.normal.as_ref())?;
                for (texels, name) in decoded.finish.iter_mut().zip(FINISH) {
                    *texels = read(page.fields.get(name))?;
                }
            }
        }
        self.pages[number as usize].1 = Some(decoded);
        Ok(())
    }

    pub fn get(&self, number: u32) -> &DecodedPage {
        self.pages[number as usize].1.as_ref().expect("it has been loaded")
    }

    fn read(&self, file: &str, [width, height]: [usize; 2]) -> Result<Vec<Texel>, Diagnostic> {
        let read = || {
            if !is_output_name(file) {
                return Err("no build writes such a name".to_owned());
            }
            let bytes = disk::read(&self.index.path(file)).map_err(|error| error.to_string())?;
            let texture = Texture::decode(&bytes)?;
            if (texture.width, texture.texels.len()) != (width, width * height) {
                return Err("it is not the size that the index gives".to_owned());
            }
            Ok(texture.texels)
        };
        read().map_err(|cause| {
            Diagnostic::error("unreadable", format!("cannot read the page `{file}`: {cause}"))
                .hint("`assetc build` writes it again")
        })
    }
}

impl DecodedPage {
    /// The surface of the texel with this index.
    pub fn surface(&self, at: usize, albedo: Vector, index: &Index) -> Surface {
        let packed = self
            .material
            .as_ref()
            .map_or_else(|| empty_material(&index.material), |texels| texels[at]);
        let mut surface = Surface::new(albedo, packed, &index.material);
        if let Some(texels) = &self.normal {
            let [x, y] = [0, 1].map(|axis| f32::from(texels[at][axis]) / 127.5 - 1.0);
            surface.normal = [x, y, (1.0 - x * x - y * y).max(0.0).sqrt()];
        }
        let values = [&mut surface.shininess, &mut surface.translucency, &mut surface.reflectivity];
        for (value, texels) in values.into_iter().zip(&self.finish) {
            if let Some(texels) = texels {
                *value = f32::from(texels[at][0]) / 255.0;
            }
        }
        surface
    }
}
