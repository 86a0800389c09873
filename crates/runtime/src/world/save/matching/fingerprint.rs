//! What a save remembers of a built object, so as to know it in a later build. Text is hashed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_NUDGE;
use crate::world::built::BuiltObject;
use crate::world::save::encoding::{Input, Output};
use crate::world::{Details, MAX_COORDINATE, Result, Value, World};

/// Places are whole numbers of this fraction of a unit, so that they compare exactly.
pub const STEPS_PER_UNIT: f64 = 4.0;

pub type Place = [i64; 2];

/// What sort of thing an object is. In all these hashes, 0 means none.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind {
    pub shape: u8,
    pub sprite: u32,
    pub class: u32,
}

#[derive(Clone)]
pub struct Fingerprint {
    pub id: u64,
    /// Its slot in the build that it describes.
    pub slot: u32,
    pub kind: Kind,
    /// The file of its level. Rows may move between files, so they have none.
    pub level: u32,
    pub editor_id: u32,
    pub name: u32,
    /// Its rotation, scale, flips and points.
    pub pose: u32,
    pub place: Place,
    /// The name and the value of each property, sorted. Its name and its layer count as two.
    pub traits: Box<[(u32, u32)]>,
    /// How far it may have moved. Beyond that, the save does not know what else was there.
    pub reach: u8,
}

pub fn hash(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

/// Returns the point of an object's box that is nearest to its position, so a search finds it there.
pub fn place_of(built: &BuiltObject<'_>) -> Place {
    let [x, y] = built.pose().position;
    let bounds = built.bounds();
    [x.max(bounds.min_x).min(bounds.max_x), y.max(bounds.min_y).min(bounds.max_y)].map(steps)
}

pub fn steps(at: f64) -> i64 {
    (at.clamp(-MAX_COORDINATE, MAX_COORDINATE) * STEPS_PER_UNIT + 0.5).floor() as i64
}

pub fn read_place(input: &mut Input<'_>) -> Result<Place> {
    let limit = steps(MAX_COORDINATE);
    Ok([input.signed_within(limit)?, input.signed_within(limit)?])
}

/// Returns the distance between two places in world units.
pub fn distance(a: Place, b: Place) -> f64 {
    let [x, y] = [0, 1].map(|axis| (a[axis] - b[axis]) as f64);
    (x * x + y * y).sqrt() / STEPS_PER_UNIT
}

/// Takes the fingerprints of one world's objects.
pub struct Describer<'w> {
    level_files: FxHashSet<&'w str>,
    /// The hash of each of the world's names that has been needed, by its index.
    hashes: FxHashMap<u32, u32>,
    levels: FxHashMap<u32, u32>,
}

impl<'w> Describer<'w> {
    pub fn new(world: &'w World<'w>) -> Result<Self> {
        let level_files = world.levels()?.iter().map(|level| &*level.source).collect();
        Ok(Self { level_files, hashes: FxHashMap::default(), levels: FxHashMap::default() })
    }

    pub fn describe(&mut self, built: &BuiltObject<'_>) -> Result<Fingerprint> {
        let shared = built.kind();
        let name_at = |index| built.world.name_at(index).unwrap_or_default();
        let mut hash_at = |index| *self.hashes.entry(index).or_insert_with(|| hash(name_at(index)));
        let mut kind = Kind { shape: shared.shape as u8, sprite: hash_at(shared.sprite), class: 0 };
        let layer = hash_at(shared.layer);
        let level = *self.levels.entry(shared.source).or_insert_with(|| {
            self.level_files.get(name_at(shared.source)).map_or(0, |file| hash(file))
        });

        let details = built.details()?;
        let name = if details.name.is_empty() { 0 } else { hash(details.name) };
        let mut editor_id = 0;
        let mut traits =
            Vec::from_iter([(1, layer), (2, name)].into_iter().filter(|pair| pair.1 != 0));
        for (key, value) in &details.properties {
            match *key {
                "editor.id" => editor_id = hash_value(value),
                "editor.class" => kind.class = hash_value(value),
                _ => traits.push((hash(key), hash_value(value))),
            }
        }
        traits.sort_unstable();
        Ok(Fingerprint {
            id: built.id(),
            slot: built.slot,
            kind,
            level,
            editor_id,
            name,
            pose: hash_pose(built, &details),
            place: place_of(built),
            traits: traits.into(),
            reach: MAX_NUDGE,
        })
    }
}

/// A whole number has one hash whatever its type, since a spreadsheet may save `2` as `2.0`.
fn hash_value(value: &Value<'_>) -> u32 {
    match *value {
        Value::Bool(truth) => hash(if truth { "true" } else { "false" }),
        Value::Int(int) => crc32fast::hash(&int.to_le_bytes()),
        Value::Float(float) if float.fract() == 0.0 && float.abs() <= MAX_COORDINATE => {
            crc32fast::hash(&(float as i64).to_le_bytes())
        }
        Value::Float(float) => crc32fast::hash(&float.to_le_bytes()),
        Value::Text(ref text) => hash(text),
    }
}

fn hash_pose(built: &BuiltObject<'_>, details: &Details<'_>) -> u32 {
    let pose = built.pose();
    if pose.is_translation() && built.flip() == [false; 2] && details.points.is_empty() {
        return 0;
    }
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&built.flip().map(u8::from));
    for number in [pose.rotation].iter().chain(&pose.scale).chain(details.points.as_flattened()) {
        hasher.update(&number.to_le_bytes());
    }
    hasher.finalize()
}

/// The hash of each renamed sprite's new name, by that of its old one.
pub struct SpriteRenames(FxHashMap<u32, u32>);

impl SpriteRenames {
    pub fn new(renamed: &BTreeMap<String, String>) -> Self {
        Self(renamed.iter().map(|(old, new)| (hash(old), hash(new))).collect())
    }

    pub fn apply(&self, mut print: Fingerprint) -> Fingerprint {
        print.kind.sprite = self.0.get(&print.kind.sprite).copied().unwrap_or(print.kind.sprite);
        print
    }
}

impl Fingerprint {
    /// Returns true if the two are of one kind, or at least share a sprite, a class or a name.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = |a: u32, b: u32| a != 0 && a == b;
        self.kind == other.kind
            || shared(self.kind.sprite, other.kind.sprite)
            || shared(self.kind.class, other.kind.class)
            || shared(self.name, other.name)
    }

    /// Returns true if nothing of note differs from the object that now has its id.
    pub fn is_unchanged(&self, new: &Self) -> bool {
        (self.kind, self.level, self.place) == (new.kind, new.level, new.place)
            && self.traits == new.traits
    }

    pub fn write(&self, out: &mut Output) {
        let Kind { shape, sprite, class } = self.kind;
        let hashes = [sprite, class, self.level, self.editor_id, self.name, self.pose];
        out.u64(self.id);
        out.signed(self.place[0]);
        out.signed(self.place[1]);
        out.flags(hashes.map(|hash| hash != 0));
        for hash in hashes.into_iter().filter(|&hash| hash != 0) {
            out.u32(hash);
        }
        out.varint(shape.into());
        out.varint(self.traits.len() as u64);
        for &(key, value) in &self.traits {
            out.u32(key);
            out.u32(value);
        }
    }

    pub fn read(input: &mut Input<'_>, slot: u32) -> Result<Self> {
        let id = input.u64()?;
        let place = read_place(input)?;
        let mut hashes = [0; 6];
        for (hash, is_present) in hashes.iter_mut().zip(input.flags::<6>()?) {
            *hash = input.when(is_present, Input::u32)?.unwrap_or(0);
        }
        let [sprite, class, level, editor_id, name, pose] = hashes;
        let kind = Kind { shape: input.small()?, sprite, class };
        let traits = input.list(|input| Ok((input.u32()?, input.u32()?)))?.into();
        Ok(Self { id, slot, kind, level, editor_id, name, pose, place, traits, reach: MAX_NUDGE })
    }
}
