//! What a game has done to one object. Only the difference is stored, so a patch can change the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::encoding::{Input, Output, malformed};
use super::entry::{Entry, EntryFields};
use super::properties::ChangedDetails;
use crate::world::built::BuiltObject;
use crate::world::geometry::Pose;
use crate::world::placement::{Placement, stretch};
use crate::world::{Details, Rect, Result, Shape, YAxis};

#[derive(Clone, Default)]
pub struct Change {
    pub removed: bool,
    pub position: Option<[f64; 2]>,
    /// It is `None` for an object that was only moved, as most are.
    pub fields: Option<Arc<Fields>>,
}

/// Each field is `None` if it is as built.
#[derive(Clone, Default)]
pub struct Fields {
    pub rotation: Option<f64>,
    pub scale: Option<[f64; 2]>,
    pub flip: Option<[bool; 2]>,
    /// The sprite's name, and its frame with y down.
    pub sprite: Option<(String, Rect)>,
    pub layer: Option<String>,
    /// Only an inserted object has this.
    pub shape: Option<Shape>,
    pub details: ChangedDetails,
}

/// The start of a change's record, which is all that replacing it needs.
#[derive(Clone, Copy)]
pub struct Head {
    /// Where the object is now, moved or not. It is `None` if it has no entry.
    pub position: Option<[f64; 2]>,
    /// How far a patch may move the object for it to be found again.
    pub reach: u8,
}

impl Head {
    pub fn read(input: &mut Input<'_>) -> Result<Self> {
        let [has_position] = input.flags()?;
        Ok(Self { position: input.when(has_position, Input::pair)?, reach: input.small()? })
    }
}

impl Change {
    pub const REMOVAL: Self = Self { removed: true, position: None, fields: None };

    pub fn insertion(mut placement: Placement<'_>, frame: Option<Rect>) -> Result<Self> {
        let shape = placement.check()?;
        let mut pose = placement.pose();
        stretch(&mut pose, placement.sized(), &frame.unwrap_or(shape.default_frame()));
        let fields = Fields {
            rotation: Some(pose.rotation).filter(|degrees| *degrees != 0.0),
            scale: Some(pose.scale).filter(|scale| *scale != [1.0; 2]),
            flip: Some(placement.flip),
            sprite: frame.map(|frame| (placement.sprite.to_owned(), frame)),
            layer: Some(placement.layer.to_owned()).filter(|layer| !layer.is_empty()),
            shape: Some(shape),
            details: ChangedDetails::new(std::mem::take(&mut placement.details))?,
        };
        Ok(Self { removed: false, position: Some(pose.position), fields: Some(fields.into()) })
    }

    pub fn fields_mut(&mut self) -> &mut Fields {
        Arc::make_mut(self.fields.get_or_insert_default())
    }

    pub fn sprite(&self) -> Option<&str> {
        self.fields.as_ref()?.sprite.as_ref().map(|(name, _)| &**name)
    }

    /// Returns the object's position, and its bounds relative to that. `base` is `None` for an
    /// inserted object.
    #[inline]
    pub fn locate(&self, base: Option<BuiltObject<'_>>, y_axis: YAxis) -> Result<([f64; 2], Rect)> {
        let (pose, shape) = self.pose_and_shape(base);
        let own_frame = self.fields.as_ref().and_then(|fields| fields.sprite.as_ref());
        let frame = match (&self.fields, base) {
            (Some(_), Some(built)) if shape.has_points() => {
                pose.around_points(&built.details()?.points, y_axis)
            }
            (Some(fields), None) if shape.has_points() => {
                pose.around_points(&fields.details.points, y_axis)
            }
            _ => match (own_frame, base) {
                (Some((_, frame)), _) if takes_sprite(base) => frame.for_y_axis(y_axis),
                (_, Some(built)) => built.kind().frame,
                _ => shape.default_frame(),
            },
        };
        Ok((pose.position, pose.local_bounds(shape, &frame, y_axis)))
    }

    #[inline]
    fn pose_and_shape(&self, base: Option<BuiltObject<'_>>) -> (Pose, Shape) {
        let (mut pose, mut shape) = match base {
            Some(built) => (built.pose(), built.shape()),
            None => (Pose { position: [0.0; 2], rotation: 0.0, scale: [1.0; 2] }, Shape::Point),
        };
        pose.position = self.position.unwrap_or(pose.position);
        if let Some(fields) = &self.fields {
            pose.rotation = fields.rotation.unwrap_or(pose.rotation);
            pose.scale = fields.scale.unwrap_or(pose.scale);
            shape = fields.shape.unwrap_or(shape);
        }
        (pose, shape)
    }

    /// Returns the object with the change applied. `bounds` come from [`Self::locate`].
    pub fn entry(&self, id: u64, base: Option<BuiltObject<'_>>, bounds: Rect) -> Result<Entry> {
        let (pose, shape) = self.pose_and_shape(base);
        let mut flip = [false; 2];
        let mut names = [""; 3];
        let mut details = Details::default();
        if let Some(built) = base {
            flip = built.flip();
            names = [built.sprite(), built.layer(), built.source()].map(Option::unwrap_or_default);
            details = built.details()?;
        }
        if let Some(fields) = &self.fields {
            flip = fields.flip.unwrap_or(flip);
            if let Some((sprite, _)) = &fields.sprite
                && takes_sprite(base)
            {
                names[0] = sprite;
            }
            names[1] = fields.layer.as_deref().unwrap_or(names[1]);
            details = fields.details.apply(base.is_some().then_some(details));
        }
        Ok(EntryFields { id, bounds, pose, shape, flip, names, details }.into())
    }

    pub fn write(&self, head: Head, out: &mut Output) {
        out.flags([head.position.is_some()]);
        if let Some(position) = head.position {
            out.numbers(position);
        }
        out.varint(head.reach.into());
        out.flags([self.removed, self.position.is_some(), self.fields.is_some()]);
        let Some(fields) = &self.fields else { return };
        let Fields { rotation, scale, flip, sprite, layer, shape, details } = &**fields;
        let [flip_x, flip_y] = flip.unwrap_or_default();
        out.flags([
            rotation.is_some(),
            scale.is_some(),
            sprite.is_some(),
            layer.is_some(),
            shape.is_some(),
            flip.is_some(),
            flip_x,
            flip_y,
        ]);
        if let Some(degrees) = rotation {
            out.number(*degrees);
        }
        if let Some(scale) = scale {
            out.numbers(*scale);
        }
        if let Some((name, frame)) = sprite {
            out.text(name);
            out.numbers(frame.edges());
        }
        if let Some(layer) = layer {
            out.text(layer);
        }
        if let Some(shape) = shape {
            out.varint(*shape as u64);
        }
        details.write(&mut out.0);
    }

    /// Reads a change, which takes the rest of its record.
    pub fn read(record: &[u8]) -> Result<(Self, Head)> {
        let mut input = Input(record);
        let head = Head::read(&mut input)?;
        let [removed, is_moved, has_fields] = input.flags()?;
        let position = if is_moved { head.position } else { None };
        let fields = input.when(has_fields, |input| {
            let [rotation, scale, sprite, layer, shape, flip, flip_x, flip_y] = input.flags()?;
            let read_shape = |input: &mut Input<'_>| {
                Shape::ALL.get(input.small::<usize>()?).copied().ok_or_else(malformed)
            };
            Ok(Arc::new(Fields {
                rotation: input.when(rotation, Input::number)?,
                scale: input.when(scale, Input::pair)?,
                flip: flip.then_some([flip_x, flip_y]),
                sprite: input.when(sprite, |input| Ok((input.text()?, input.rect()?)))?,
                layer: input.when(layer, Input::text)?,
                shape: input.when(shape, read_shape)?,
                details: ChangedDetails::read(input.0)?,
            }))
        })?;
        Ok((Self { removed, position, fields }, head))
    }

    /// Gives its sprite the name and the frame that a new build has for it.
    pub fn update_sprite(&mut self, updates: &BTreeMap<String, (String, Rect)>) {
        if let Some(update) = self.sprite().and_then(|name| updates.get(name)) {
            self.fields_mut().sprite = Some(update.clone());
        }
    }
}

/// A patch may have turned a built object into a shape, whose scale is its size.
fn takes_sprite(base: Option<BuiltObject<'_>>) -> bool {
    base.is_none_or(|built| built.sprite().is_some())
}
