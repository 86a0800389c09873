//! What a game has done to one object. Only the difference is stored, so a patch can change the rest.

use std::collections::BTreeMap;

use super::entry::{Entry, EntryFields};
use crate::world::built::BuiltObject;
use crate::world::geometry::Pose;
use crate::world::placement::{Placement, PlacementError, check_details, stretch};
use crate::world::{Details, Rect, Result, Shape, Value, YAxis};

#[derive(Clone, Default)]
pub struct Change {
    pub removed: bool,
    pub position: Option<[f64; 2]>,
    pub rotation: Option<f64>,
    /// The properties that were set or unset. For an inserted object, also its name and points.
    pub details: Vec<u8>,
    pub insertion: Option<Box<Insertion>>,
}

/// The fields that an inserted object cannot take from the world file.
#[derive(Clone)]
pub struct Insertion {
    pub sprite: String,
    pub layer: String,
    pub shape: Shape,
    pub flip: [bool; 2],
    pub scale: [f64; 2],
    /// The sprite's frame, with y down.
    pub frame: Option<Rect>,
}

/// An object with its change applied.
#[derive(Clone)]
pub struct Resolved {
    pub entry: Entry,
    /// The object's bounds relative to its position.
    pub local_bounds: Rect,
}

type Properties<'a> = BTreeMap<&'a str, Option<Value<'a>>>;

impl Change {
    pub fn insertion(mut placement: Placement<'_>, frame: Option<Rect>) -> Result<Self> {
        let shape = placement.check()?;
        let mut pose = placement.pose();
        stretch(&mut pose, placement.sized(), &frame.unwrap_or(shape.default_frame()));
        let insertion = Insertion {
            sprite: placement.sprite.to_owned(),
            layer: placement.layer.to_owned(),
            shape,
            flip: placement.flip,
            scale: pose.scale,
            frame,
        };
        let mut change = Self {
            position: Some(pose.position),
            rotation: Some(pose.rotation),
            insertion: Some(insertion.into()),
            ..Self::default()
        };
        let properties = std::mem::take(&mut placement.details.properties);
        placement.details.write(&mut change.details);
        change.set(properties.into_iter().map(|(name, value)| (name, Some(value))))?;
        Ok(change)
    }

    /// Sets properties, and unsets those without a value.
    pub fn set<'a>(
        &mut self,
        new: impl Iterator<Item = (&'a str, Option<Value<'a>>)>,
    ) -> Result<()> {
        let mut properties = Properties::new();
        let details =
            Details::read_with(&self.details, |name, value| _ = properties.insert(name, value))?;
        for (name, value) in new {
            if matches!(value, Some(Value::Float(float)) if !float.is_finite()) {
                let message = format!("`{name}` is not finite");
                let hint = "give a number".to_owned();
                return Err(PlacementError { key: "properties", message, hint }.into());
            }
            properties.insert(name, value);
        }
        // Only a built object needs a record of an unset property, to hide the world file's value.
        properties.retain(|_, value| value.is_some() || self.insertion.is_none());
        let mut bytes = Vec::new();
        details
            .write_with(properties.iter().map(|(name, value)| (*name, value.as_ref())), &mut bytes);
        check_details(&bytes)?;
        self.details = bytes;
        Ok(())
    }

    /// Applies the change. Returns `None` if the object was removed, or is no longer in the world.
    pub fn resolve(
        &self,
        id: u64,
        base: Option<BuiltObject<'_>>,
        y_axis: YAxis,
    ) -> Result<Option<Resolved>> {
        if self.removed {
            return Ok(None);
        }
        let (mut fields, mut frame) = if let Some(insertion) = &self.insertion {
            let frame = insertion
                .frame
                .map_or(insertion.shape.default_frame(), |frame| frame.for_y_axis(y_axis));
            let fields = EntryFields {
                id,
                bounds: Rect::EMPTY,
                pose: Pose { position: [0.0; 2], rotation: 0.0, scale: insertion.scale },
                shape: insertion.shape,
                flip: insertion.flip,
                names: [&insertion.sprite, &insertion.layer, ""],
                details: Details::read(&self.details)?,
            };
            (fields, frame)
        } else if let Some(built) = base {
            let fields = EntryFields {
                id,
                bounds: Rect::EMPTY,
                pose: built.pose(),
                shape: built.shape(),
                flip: built.flip(),
                names: [built.sprite(), built.layer(), built.source()]
                    .map(Option::unwrap_or_default),
                details: self.apply_properties(built.details()?)?,
            };
            (fields, built.kind().frame)
        } else {
            return Ok(None);
        };

        let pose = &mut fields.pose;
        pose.position = self.position.unwrap_or(pose.position);
        pose.rotation = self.rotation.unwrap_or(pose.rotation);
        if fields.shape.has_points() {
            frame = pose.around_points(&fields.details.points, y_axis);
        }
        let local_bounds = pose.local_bounds(fields.shape, &frame, y_axis);
        fields.bounds = local_bounds.moved_by(pose.position);
        Ok(Some(Resolved { entry: fields.into(), local_bounds }))
    }

    /// Sets and unsets the changed properties in a built object's details.
    fn apply_properties<'a>(&'a self, mut details: Details<'a>) -> Result<Details<'a>> {
        if self.details.is_empty() {
            return Ok(details);
        }
        let mut properties: Properties<'_> =
            details.properties.drain(..).map(|(name, value)| (name, Some(value))).collect();
        Details::read_with(&self.details, |name, value| _ = properties.insert(name, value))?;
        for (name, value) in properties {
            if let Some(value) = value {
                details.properties.push((name, value));
            }
        }
        Ok(details)
    }
}
