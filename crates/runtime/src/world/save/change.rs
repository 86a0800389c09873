//! What a game has done to one object. It holds only the difference, so a patch can change the rest.

use std::collections::BTreeMap;

use super::entry::{Entry, Fields};
use crate::world::built::Built;
use crate::world::geometry::Pose;
use crate::world::placement::{Placement, PlacementError, check_details, stretch};
use crate::world::{Details, Rect, Result, Shape, Value, YAxis};

#[derive(Clone, Default)]
pub struct Change {
    pub removed: bool,
    pub position: Option<[f64; 2]>,
    pub rotation: Option<f64>,
    /// The properties that were set or taken away. For a made object, its name and points too.
    pub details: Vec<u8>,
    pub made: Option<Box<Made>>,
}

/// What an object made at run time has in place of a built one.
#[derive(Clone)]
pub struct Made {
    pub sprite: String,
    pub layer: String,
    pub shape: Shape,
    pub flip: [bool; 2],
    pub scale: [f64; 2],
    /// Its sprite's frame, with y down.
    pub frame: Option<Rect>,
}

/// An object as a change leaves it.
#[derive(Clone)]
pub struct Resolved {
    pub entry: Entry,
    /// Its box relative to its position.
    pub reach: Rect,
}

type Properties<'a> = BTreeMap<&'a str, Option<Value<'a>>>;

impl Change {
    pub fn making(mut placement: Placement<'_>, frame: Option<Rect>) -> Result<Self> {
        let (shape, mut pose) = (placement.check()?, placement.pose());
        stretch(&mut pose, placement.sized(), &frame.unwrap_or(shape.default_frame()));
        let properties = std::mem::take(&mut placement.details.properties);
        let (sprite, layer) = (placement.sprite.to_owned(), placement.layer.to_owned());
        let made = Made { sprite, layer, shape, flip: placement.flip, scale: pose.scale, frame };
        let (position, rotation) = (Some(pose.position), Some(pose.rotation));
        let mut change = Self { position, rotation, made: Some(made.into()), ..Self::default() };
        placement.details.write(&mut change.details);
        change.set(properties.into_iter().map(|(name, value)| (name, Some(value))))?;
        Ok(change)
    }

    /// Sets properties, and takes away those without a value.
    pub fn set<'a>(
        &mut self,
        new: impl Iterator<Item = (&'a str, Option<Value<'a>>)>,
    ) -> Result<()> {
        let (mut properties, mut bytes) = (Properties::new(), Vec::new());
        let details =
            Details::read_with(&self.details, |name, value| _ = properties.insert(name, value))?;
        for (name, value) in new {
            if matches!(value, Some(Value::Float(float)) if !float.is_finite()) {
                let (message, hint) =
                    (format!("`{name}` is not finite"), "give a number".to_owned());
                return Err(PlacementError { key: "properties", message, hint }.into());
            }
            properties.insert(name, value);
        }
        properties.retain(|_, value| value.is_some() || self.made.is_none());
        details
            .write_with(properties.iter().map(|(name, value)| (*name, value.as_ref())), &mut bytes);
        check_details(&bytes)?;
        self.details = bytes;
        Ok(())
    }

    /// Nothing if the object was removed, or if it was a built one and the world no longer has it.
    pub fn resolve(
        &self,
        id: u64,
        base: Option<Built<'_>>,
        y_axis: YAxis,
    ) -> Result<Option<Resolved>> {
        let (mut pose, shape, flip, names, frame, mut details) = match (&self.made, base) {
            _ if self.removed => return Ok(None),
            (Some(made), _) => {
                let pose = Pose { position: [0.0; 2], rotation: 0.0, scale: made.scale };
                let frame =
                    made.frame.map_or(made.shape.default_frame(), |frame| frame.for_y_axis(y_axis));
                let names = [&*made.sprite, &*made.layer, ""];
                (pose, made.shape, made.flip, names, frame, Details::read(&self.details)?)
            }
            (None, Some(built)) => {
                let names =
                    [built.sprite(), built.layer(), built.source()].map(Option::unwrap_or_default);
                (
                    built.pose(),
                    built.shape(),
                    built.flip(),
                    names,
                    built.kind().frame,
                    built.details()?,
                )
            }
            (None, None) => return Ok(None),
        };
        if self.made.is_none() && !self.details.is_empty() {
            let built = details.properties.drain(..).map(|(name, value)| (name, Some(value)));
            let mut properties: Properties<'_> = built.collect();
            Details::read_with(&self.details, |name, value| _ = properties.insert(name, value))?;
            details
                .properties
                .extend(properties.into_iter().filter_map(|(name, value)| Some((name, value?))));
        }
        pose.position = self.position.unwrap_or(pose.position);
        pose.rotation = self.rotation.unwrap_or(pose.rotation);
        let frame =
            if shape.has_points() { pose.around_points(&details.points, y_axis) } else { frame };
        let reach = pose.reach(shape, &frame, y_axis);
        let bounds = reach.moved_by(pose.position);
        let entry = Fields { id, bounds, pose, shape, flip, names, details }.into();
        Ok(Some(Resolved { entry, reach }))
    }
}
