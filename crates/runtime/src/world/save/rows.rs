//! The `changes` table, which is what a save is. The other tables are made from it.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::change::{Change, Made};
use crate::world::{RUNTIME_IDS, Rect, Result, Shape};

/// In place of a cell: the world has no object with this id.
pub const ORPHAN: i64 = -1;

macro_rules! select {
    ($condition:literal) => {
        concat!(
            "SELECT id, cell, removed, x, y, rotation, details, sprite, layer, shape, flip_x, flip_y,
                    scale_x, scale_y, min_x, min_y, max_x, max_y
             FROM changes LEFT JOIN frames USING (sprite) WHERE ",
            $condition
        )
    };
}

pub struct Stored {
    pub id: u64,
    pub cell: Option<i64>,
    pub change: Change,
}

pub fn get(database: &Connection, id: u64) -> Result<Option<Stored>> {
    Ok(database.prepare_cached(select!("id = ?"))?.query_row([id as i64], stored).optional()?)
}

/// Some of the rows, from an id on.
pub fn page(database: &Connection, first: u64) -> Result<Vec<Stored>> {
    let mut select = database.prepare_cached(select!("id >= ? ORDER BY id LIMIT 4096"))?;
    let Ok(first) = i64::try_from(first) else { return Ok(Vec::new()) };
    let (mut rows, mut page, mut bytes) = (select.query_map([first], stored)?, Vec::new(), 0);
    while let Some(row) = rows.next().filter(|_| bytes < 4 << 20).transpose()? {
        bytes += row.change.details.len();
        page.push(row);
    }
    Ok(page)
}

fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    let id = row.get::<_, i64>(0)? as u64;
    let out_of_range = |column| rusqlite::Error::IntegralValueOutOfRange(column, id as i64);
    let number = |column| match row.get::<_, f64>(column)? {
        number if number.abs() < 1e100 => Ok(number),
        _ => Err(out_of_range(column)),
    };
    let optional = |column| row.get::<_, Option<f64>>(column)?.map(|_| number(column)).transpose();
    let made = || -> rusqlite::Result<_> {
        let [sprite, layer] = [7, 8].map(|column| row.get::<_, Option<String>>(column));
        let (sprite, frame) = (sprite?, || {
            Ok::<_, rusqlite::Error>(Rect::new(number(14)?, number(15)?, number(16)?, number(17)?))
        });
        Ok(Box::new(Made {
            frame: sprite.is_some().then(frame).transpose()?,
            sprite: sprite.unwrap_or_default(),
            layer: layer?.unwrap_or_default(),
            shape: *Shape::ALL.get(usize::from(row.get::<_, u8>(9)?)).ok_or(out_of_range(9))?,
            flip: [row.get(10)?, row.get(11)?],
            scale: [number(12)?, number(13)?],
        }))
    };
    let change = Change {
        removed: row.get(2)?,
        position: optional(3)?.zip(optional(4)?).map(Into::into),
        rotation: optional(5)?,
        details: row.get::<_, Option<_>>(6)?.unwrap_or_default(),
        made: RUNTIME_IDS.contains(&id).then(made).transpose()?,
    };
    Ok(Stored { id, cell: row.get(1)?, change })
}

/// Stores a change, and returns the cell that the object had before.
pub fn put(
    database: &Connection,
    id: u64,
    change: &Change,
    cell: Option<i64>,
) -> Result<Option<i64>> {
    let mut select = database.prepare_cached("SELECT cell FROM changes WHERE id = ?")?;
    let old = select.query_row([id as i64], |row| row.get(0)).optional()?.flatten();
    if change.removed && RUNTIME_IDS.contains(&id) {
        database.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([id as i64])?;
        return Ok(old);
    }
    let made = change.made.as_deref();
    let text = |text: fn(&Made) -> &str| made.map(text).filter(|text| !text.is_empty());
    let mut insert = database.prepare_cached(
        "INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    insert.execute(params![
        id as i64,
        change.removed,
        change.position.map(|[x, _]| x),
        change.position.map(|[_, y]| y),
        change.rotation,
        Some(&change.details).filter(|details| !details.is_empty()),
        text(|made| &made.sprite),
        text(|made| &made.layer),
        made.map(|made| made.shape as u8),
        made.map(|made| made.flip[0]),
        made.map(|made| made.flip[1]),
        made.map(|made| made.scale[0]),
        made.map(|made| made.scale[1]),
        cell,
    ])?;
    Ok(old)
}

pub fn orphans(database: &Connection) -> Result<Vec<u64>> {
    let mut select =
        database.prepare_cached("SELECT id FROM changes WHERE cell = -1 ORDER BY id")?;
    let ids = select.query_map([], |row| row.get(0).map(i64::cast_unsigned))?;
    Ok(ids.collect::<rusqlite::Result<_>>()?)
}

/// The frames of the sprites that made objects have, as they were last known.
pub fn frames(database: &Connection) -> Result<Vec<(String, Rect)>> {
    let mut select = database.prepare("SELECT sprite, min_x, min_y, max_x, max_y FROM frames")?;
    let frames = select.query_map([], |row| {
        Ok((row.get(0)?, Rect::new(row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?)))
    })?;
    Ok(frames.collect::<rusqlite::Result<_>>()?)
}

pub fn put_frame(database: &Connection, sprite: &str, frame: Rect) -> Result<()> {
    let mut insert =
        database.prepare_cached("INSERT OR REPLACE INTO frames VALUES (?, ?, ?, ?, ?)")?;
    insert.execute(params![sprite, frame.min_x, frame.min_y, frame.max_x, frame.max_y])?;
    Ok(())
}

/// Whether any made object still has a sprite. They come together, between the other two ranges of ids.
pub fn has_sprite(database: &Connection, sprite: &str) -> Result<bool> {
    let mut select =
        database.prepare_cached("SELECT 1 FROM changes WHERE id >= ? AND id < ? AND sprite = ?")?;
    Ok(select.exists(params![RUNTIME_IDS.start as i64, RUNTIME_IDS.end as i64, sprite])?)
}
