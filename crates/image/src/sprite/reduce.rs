//! The box filter: the source pixels of every layer that lie under a texel become one colour and one material texel.

use std::ops::Range;

use assetc_runtime::material::{Field, NORMAL_X, NORMAL_Y};
use wide::f32x4;

use super::grid::Grid;
use super::normal::Quantiser;
use super::{
    AO, COLOR, LayerSettings, Layers, NORMAL, Picture, Recipe, Texel, Transfer, kernel, normal,
    srgb,
};

const ALPHA: usize = 3;

/// A layer that has a picture.
#[derive(Clone, Copy)]
struct Source<'a> {
    picture: &'a Picture,
    settings: &'a LayerSettings,
}

/// What is worked out once for a sprite.
pub struct Plan<'a> {
    recipe: &'a Recipe,
    pub grid: Grid,
    color: Source<'a>,
    /// The colour picture's own pixels, when there is nothing to average or to shade.
    verbatim: Option<&'a [Texel]>,
    ao: Option<Source<'a>>,
    /// The light that an `ao` without a picture lets through.
    constant_light: f32,
    normal: Option<NormalPlan<'a>>,
    fields: Vec<(&'a Field, Source<'a>)>,
    /// The material texel with its constants set, and zeros where a picture decides.
    constants: Texel,
}

struct NormalPlan<'a> {
    source: Source<'a>,
    fields: [&'a Field; 2],
    has_own_alpha: bool,
    /// For right, up and toward the viewer: the channel that holds it, and its sign.
    view_axes: [(usize, f32); 3],
    quantiser: Quantiser,
}

impl<'a> Plan<'a> {
    pub fn new(recipe: &'a Recipe, layers: &'a Layers<'_>) -> Self {
        let source = |name: &str| {
            Some(Source { picture: layers.get(name)?, settings: recipe.layers.get(name)? })
        };
        let color = source(COLOR).expect("every sprite has colour");
        let ao = source(AO);
        let constant_ao = recipe.layers.get(AO).filter(|_| ao.is_none());
        let constant_light = constant_ao.map_or(1.0, |ao| 1.0 - ao.strength * (1.0 - ao.constant));
        let size = [color.picture.width, color.picture.height];
        let grid = Grid::new(recipe, size);
        let untouched = (grid.block, grid.size) == (Some(1), size)
            && ao.is_none()
            && constant_light == 1.0
            && color.settings.transfer == Transfer::Srgb;
        let verbatim = color.picture.bytes().filter(|_| untouched);
        let mut plan = Self {
            recipe,
            grid,
            color,
            verbatim,
            ao,
            constant_light,
            normal: None,
            fields: vec![],
            constants: [0; 4],
        };
        let Some(material) = &recipe.material else { return plan };

        plan.constants = super::empty_material(material);
        if let (Some(source), Some(x), Some(y)) =
            (source(NORMAL), material.field(NORMAL_X), material.field(NORMAL_Y))
        {
            for field in [x, y] {
                plan.constants[field.channel as usize] &= !(field.max_code() << field.shift);
            }
            let has_own_alpha = source.picture.has_transparency();
            let quantiser = Quantiser::new([x.max_code(), y.max_code()]);
            let numbers = source.settings.to_view([1.0, 2.0, 3.0]);
            let view_axes = numbers.map(|number| (number.abs() as usize - 1, number.signum()));
            plan.normal =
                Some(NormalPlan { source, fields: [x, y], has_own_alpha, view_axes, quantiser });
        }
        for field in material.fields() {
            if let Some(source) = source(&field.name) {
                plan.fields.push((field, source));
            } else if let Some(settings) = recipe.layers.get(&field.name) {
                let code = settings.constant * f32::from(field.max_code()) + 0.5;
                store(&mut plan.constants, field, code as u8);
            }
        }
        plan
    }

    /// The finished colour, if it is simply the source and there is no material to make.
    pub fn as_is(&self) -> Option<&'a [Texel]> {
        self.verbatim.filter(|_| self.recipe.material.is_none() && !self.recipe.hard_alpha)
    }
}

/// A weighted sum down each source column, and then across each texel's columns.
#[derive(Clone)]
struct Sum {
    columns: Vec<f32>,
    texels: Vec<f32>,
}

/// Filters one row of texels after another, with buffers that it keeps.
pub struct Reducer<'a> {
    plan: &'a Plan<'a>,
    /// The source rows and columns under the visible texels of the current row.
    rows: Range<usize>,
    row_weights: &'a [f32],
    columns: Range<usize>,
    texels: Range<usize>,
    /// One row of weights for each of `rows`, and their totals.
    weights: Vec<Vec<f32>>,
    weight: Sum,
    values: Vec<f32>,
    light: Vec<f32>,
    sums: [Sum; 3],
}

impl<'a> Reducer<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let grid = &plan.grid;
        let width = plan.grid.size[0];
        let row = vec![0.0; grid.pixels(0, &(0..width)).end];
        // Normals are read four at a time.
        let sum = Sum { columns: row.clone(), texels: vec![f32::NAN; width + 3] };
        Self {
            plan,
            rows: 0..0,
            row_weights: &[],
            columns: 0..0,
            texels: 0..0,
            weights: vec![row.clone(); grid.max_rows().min(plan.color.picture.height)],
            weight: sum.clone(),
            values: row.clone(),
            light: row,
            sums: [sum.clone(), sum.clone(), sum],
        }
    }

    /// Fills in row `y`, which starts out transparent. `material` is empty if there is none to make.
    pub fn reduce(&mut self, y: usize, color: &mut [Texel], material: &mut [Texel]) {
        let Plan { recipe, color: source, .. } = *self.plan;
        let grid = &self.plan.grid;
        let rows = self.plan.grid.pixels(1, &(y..y + 1));
        (self.rows, self.row_weights) =
            (rows.start..rows.end.min(source.picture.height), grid.row_weights(y));
        self.narrow_to(0..color.len());
        self.weigh(source.picture, None);

        let alpha = |weight: f32, area: f32| {
            let alpha = (weight / area + 0.5) as u8;
            if recipe.hard_alpha { 255 * (alpha >> 7) } else { alpha }
        };
        // A texel that hangs over the frame's edge stays as opaque as the picture, or tiles show seams.
        let area = grid.area * if y + 1 == grid.size[1] { grid.last_share[1] } else { 1.0 };
        for (texel, &weight) in color.iter_mut().zip(&self.weight.texels) {
            texel[ALPHA] = alpha(weight, area);
        }
        let last = color.len() - 1;
        color[last][ALPHA] = alpha(self.weight.texels[last], area * grid.last_share[0]);
        let Some(visible) = super::visible_span(color) else { return };
        self.narrow_to(visible);
        self.color(y, color);
        if material.is_empty() {
            return;
        }

        material[self.texels.clone()].fill(self.plan.constants);
        if recipe.mask_threshold.is_some() {
            self.weigh(source.picture, recipe.mask_threshold);
        }
        for &(field, source) in &self.plan.fields {
            self.field(field, source, color, material);
        }
        if let Some(normal) = &self.plan.normal {
            if normal.has_own_alpha {
                self.weigh(normal.source.picture, recipe.mask_threshold);
            }
            self.normal(normal, color, material);
        }
    }

    fn narrow_to(&mut self, texels: Range<usize>) {
        let columns = self.plan.grid.pixels(0, &texels);
        self.columns = columns.start..columns.end.min(self.plan.color.picture.width);
        self.texels = texels;
    }

    /// Takes the weights from a picture's alpha.
    fn weigh(&mut self, picture: &Picture, threshold: Option<f32>) {
        for (y, weights) in self.rows.clone().zip(&mut self.weights) {
            let weights = &mut weights[self.columns.clone()];
            picture.read(y, self.columns.clone(), ALPHA, Transfer::Linear, weights);
            if let Some(threshold) = threshold {
                kernel::threshold(weights, threshold * 255.0);
            }
            if let Some(covered) = self.row_weights.get(y - self.rows.start) {
                for weight in weights.iter_mut() {
                    *weight *= covered;
                }
            }
            kernel::add(&mut self.weight.columns[self.columns.clone()], weights);
        }
        self.plan.grid.fold(&mut self.weight.columns, &self.texels, &mut self.weight.texels);
    }

    /// Sums the first `channels` of `source` under the weights, darkened by `ao`.
    fn accumulate(&mut self, source: Source<'_>, channels: usize, ao: Option<Source<'_>>) {
        let columns = &self.columns;
        let values = &mut self.values[..columns.len()];
        let light = &mut self.light[..columns.len()];
        for (y, weights) in self.rows.clone().zip(&self.weights) {
            let mut weights = &weights[columns.clone()];
            if let Some(Source { picture, settings }) = ao {
                picture.read(
                    y,
                    columns.clone(),
                    settings.first_channel(),
                    settings.transfer,
                    light,
                );
                kernel::shade(light, weights, settings.strength);
                weights = light;
            }
            for (channel, sum) in
                (source.settings.first_channel()..).zip(&mut self.sums[..channels])
            {
                let sums = &mut sum.columns[columns.clone()];
                let settings = (channel, source.settings.transfer);
                source.picture.add_weighted(y, columns.clone(), settings, weights, sums, values);
            }
        }
        for sum in &mut self.sums[..channels] {
            self.plan.grid.fold(&mut sum.columns, &self.texels, &mut sum.texels);
        }
    }

    fn visible(&self, color: &[Texel]) -> impl Iterator<Item = usize> {
        self.texels.clone().filter(|&x| color[x][ALPHA] > 0)
    }

    /// Turns the sums of three channels into means.
    fn divide(&mut self) {
        for sum in &mut self.sums {
            let texels = self.texels.clone();
            kernel::divide(&mut sum.texels[texels.clone()], &self.weight.texels[texels]);
        }
    }

    fn color(&mut self, y: usize, color: &mut [Texel]) {
        if let Some(pixels) = self.plan.verbatim {
            let row = &pixels[y * color.len()..];
            for (texel, pixel) in color.iter_mut().zip(row) {
                texel[..3].copy_from_slice(&pixel[..3]);
            }
            return;
        }
        self.accumulate(self.plan.color, 3, self.plan.ao);
        let encoder = &*srgb::ENCODER;
        self.divide();
        for (channel, sum) in self.sums.iter().enumerate() {
            let means = &sum.texels[self.texels.clone()];
            for (texel, mean) in color[self.texels.clone()].iter_mut().zip(means) {
                texel[channel] = encoder.encode(mean * self.plan.constant_light);
            }
        }
    }

    fn field(
        &mut self,
        field: &Field,
        source: Source<'_>,
        color: &[Texel],
        material: &mut [Texel],
    ) {
        self.accumulate(source, 1, None);
        let max = f64::from(field.max_code());
        for x in self.visible(color) {
            // One division in double precision, so that an exact half rounds up.
            let code = f64::from(self.sums[0].texels[x]) * max
                / (f64::from(self.weight.texels[x]) * 255.0);
            store(&mut material[x], field, (code + 0.5) as u8);
        }
    }

    fn normal(&mut self, plan: &NormalPlan<'_>, color: &[Texel], material: &mut [Texel]) {
        self.accumulate(plan.source, 3, None);
        self.divide();
        let view_axes = plan.view_axes;
        for start in self.texels.clone().step_by(4) {
            let texels = start..self.texels.end.min(start + 4);
            // Where the map's own alpha is 0 the mean is NaN, which normalises to flat.
            let stored = self.sums.each_ref().map(|sum| f32x4::from(&sum.texels[start..start + 4]));
            let mean = view_axes.map(|(axis, sign)| (stored[axis] / 127.5 - 1.0) * sign);
            let codes = plan.quantiser.codes_of_four(normal::normalise_four(mean));
            for (x, codes) in texels.zip(codes) {
                if color[x][ALPHA] > 0 {
                    store(&mut material[x], plan.fields[0], codes[0]);
                    store(&mut material[x], plan.fields[1], codes[1]);
                }
            }
        }
    }
}

/// Sets a field whose bits are still clear.
#[inline]
pub fn store(texel: &mut Texel, field: &Field, code: u8) {
    texel[field.channel as usize] |= code.min(field.max_code()) << field.shift;
}
