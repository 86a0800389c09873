//! A level's fields, background and layers.

use assetc_runtime::world::{self, Rect, Sort};
use serde::Deserialize;

use super::definitions::Definitions;
use super::entities::EntityLayer;
use super::tiles;
use crate::import::level::cells::CellBudget;
use crate::import::level::layers::{Content, Layer};
use crate::import::level::{
    Files, IDENTITY, Level, Node, PictureRef, Properties, Property, Result, add_editor_properties,
};

/// The name of the layer that shows a level's background image.
const BACKGROUND: &str = "editor.background";

pub struct LevelReader<'a> {
    pub definitions: &'a Definitions<'a>,
    pub budget: &'a mut CellBudget,
    pub files: &'a mut dyn Files,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BackgroundPosition {
    top_left_px: [f64; 2],
    scale: [f64; 2],
    /// x, y, width and height, in the picture's pixels.
    crop_rect: [f64; 4],
}

impl LevelReader<'_> {
    pub fn read(mut self, world: &Node<'_>, node: &Node<'_>, bounds: Rect) -> Result<Level> {
        if !node.has("layerInstances") {
            return Err(node.missing_key_error("layerInstances"));
        }
        let name: String = node.require("identifier")?;
        let mut level = Level::new(node.file(), &name);
        level.bounds = bounds;
        level.background = node.color("__bgColor")?;
        level.layers.extend(self.background(node, bounds)?);

        let depth: i64 = node.or_default("worldDepth")?;
        let world = world.get::<String>("identifier")?.map_or(Property::Unset, Property::of);
        let place = [("world", world), ("depth", Property::when(depth != 0, depth))];
        let layers = node.list("layerInstances", &[])?;
        let grid = layers.first().map_or(Ok(0.0), |layer| layer.require("__gridSize"))?;
        level.properties = self.entity_layer([bounds.min_x, bounds.min_y], grid, 0).fields(node)?;
        level.properties.retain(|name, _| !name.eq_ignore_ascii_case(IDENTITY));
        let iid = node.get::<String>("iid")?.map_or(Property::Unset, Property::of);
        add_editor_properties(&mut level.properties, [("id", iid)]);
        add_editor_properties(&mut level.properties, place.clone());

        // LDtk lists the top layer first.
        let first_layer = level.layers.len();
        for (index, layer) in layers.iter().enumerate() {
            let definition = self.definitions.layers.get(&layer.or_default("layerDefUid")?);
            let settings = settings(layer, definition, bounds)?;
            let origin = [bounds.min_x + settings.offset[0], bounds.min_y + settings.offset[1]];
            let entities = layer.list("entityInstances", &[])?;
            let number = first_layer + layers.len() - 1 - index;
            let entity_layer = self.entity_layer(origin, layer.require("__gridSize")?, number);
            for entity in &entities {
                let mut object = entity_layer.entity(entity)?;
                let hidden = Property::when(!settings.visible, true);
                let own = [("level", Property::of(name.clone())), ("hidden", hidden)];
                add_editor_properties(&mut object.properties, own);
                add_editor_properties(&mut object.properties, place.clone());
                level.objects.push(object);
            }
            let content =
                if !entities.is_empty() || layer.or_default::<String>("__type")? == "Entities" {
                    Content::Objects(Sort::None)
                } else {
                    tiles::read(&mut self, layer, definition, origin, &mut level)?
                };
            level.layers.push(Layer { settings, properties: Properties::new(), content });
        }
        level.layers[first_layer..].reverse();
        Ok(level)
    }

    fn entity_layer(&self, origin: [f64; 2], grid: f64, number: usize) -> EntityLayer<'_> {
        EntityLayer { number, origin, grid, definitions: self.definitions, files: self.files }
    }

    fn background(&mut self, node: &Node<'_>, level: Rect) -> Result<Option<Layer>> {
        let Some(path) = node.get::<String>("bgRelPath")? else { return Ok(None) };
        let file =
            self.files.name(self.definitions.project, &path).map_err(|error| node.locate(error))?;
        let Some([width, height]) = self.files.picture_size(&file) else {
            let hint = "put the file back, or choose the level's background again";
            return Err(node.error(format!("cannot read `{file}`"), hint));
        };
        let position = node.value::<BackgroundPosition>("__bgPos", "a background's position")?;
        let BackgroundPosition { top_left_px, scale, crop_rect: crop } =
            position.ok_or_else(|| node.missing_key_error("__bgPos"))?;
        let mut numbers = top_left_px.iter().chain(&scale).chain(&crop);
        if numbers.any(|number| number.abs() > 1e9) || scale.iter().any(|&scale| scale <= 0.0) {
            return Err(node.error("`__bgPos` is out of range", "save the project again from LDtk"));
        }
        let rect = |corner: [f64; 2], size: [f64; 2]| {
            Rect::new(0.0, 0.0, size[0], size[1])
                .moved_by(corner)
                .moved_by([level.min_x, level.min_y])
        };
        let size = [f64::from(width) * scale[0], f64::from(height) * scale[1]];
        let mut corner = [0, 1].map(|axis| top_left_px[axis] - crop[axis] * scale[axis]);
        let mut clip = rect(top_left_px, [crop[2] * scale[0], crop[3] * scale[1]]);
        let repeats = node.or_default::<String>("bgPos")? == "Repeat";
        if repeats {
            let pivot = node.position(["bgPivotX", "bgPivotY"])?;
            corner = [0, 1].map(|axis| (pivot[axis] * (level.size()[axis] - size[axis])).trunc());
            clip = level;
        }
        let mut settings = world::Layer::default();
        settings.name = BACKGROUND.to_owned();
        let content = Content::Image {
            picture: PictureRef::new(file, [0, 0, width, height], node.file_line()).into(),
            bounds: rect(corner, size),
            repeat: [repeats; 2],
            clip: Some(clip),
        };
        Ok(Some(Layer { settings, properties: Properties::new(), content }))
    }
}

fn settings(layer: &Node<'_>, definition: Option<&Node<'_>>, level: Rect) -> Result<world::Layer> {
    let mut settings = world::Layer::default();
    settings.name = layer.require("__identifier")?;
    settings.visible = layer.get("visible")? != Some(false);
    settings.opacity = layer.opacity("__opacity")?;
    settings.offset = layer.position(["__pxTotalOffsetX", "__pxTotalOffsetY"])?;
    let Some(definition) = definition else { return Ok(settings) };

    // LDtk's factor is how much a layer follows the camera.
    let factor = definition.position(["parallaxFactorX", "parallaxFactorY"])?;
    if factor != [0.0; 2] {
        settings.parallax = factor.map(|factor| 1.0 - factor);
        settings.parallax_origin = level.centre();
        if definition.get("parallaxScaling")?.unwrap_or(true) {
            settings.parallax_origin = [level.min_x, level.min_y];
            settings.parallax_scale = settings.parallax[0].max(0.01);
        }
    }
    Ok(settings)
}
