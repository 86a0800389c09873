//! The `changes` and `frames` tables, which hold the save itself. The search tables derive from them.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::change::{Change, Insertion};
use crate::world::{RUNTIME_IDS, Rect, Result, Shape};

/// Stored in place of a Morton code when the world has no object with the row's id.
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

pub struct ChangeRow {
    pub id: u64,
    pub morton_code: Option<i64>,
    pub change: Change,
}

pub fn get(database: &Connection, id: u64) -> Result<Option<ChangeRow>> {
    Ok(database.prepare_cached(select!("id = ?"))?.query_row([id as i64], read_row).optional()?)
}

/// Returns a batch of rows in the order of their ids, starting at the id `first`.
pub fn batch(database: &Connection, first: u64) -> Result<Vec<ChangeRow>> {
    const MAX_BYTES: usize = 4 << 20;
    let mut select = database.prepare_cached(select!("id >= ? ORDER BY id LIMIT 4096"))?;
    let Ok(first) = i64::try_from(first) else { return Ok(Vec::new()) };
    let mut batch = Vec::new();
    let mut bytes = 0;
    for row in select.query_map([first], read_row)? {
        if bytes >= MAX_BYTES {
            break;
        }
        let row = row?;
        bytes += row.change.details.len();
        batch.push(row);
    }
    Ok(batch)
}

fn read_row(row: &Row<'_>) -> rusqlite::Result<ChangeRow> {
    let id = row.get::<_, i64>(0)? as u64;
    let out_of_range = |column| rusqlite::Error::IntegralValueOutOfRange(column, id as i64);
    let number = |column| match row.get::<_, f64>(column)? {
        number if number.abs() < 1e100 => Ok(number),
        _ => Err(out_of_range(column)),
    };
    let optional = |column| row.get::<_, Option<f64>>(column)?.map(|_| number(column)).transpose();
    let read_insertion = || -> rusqlite::Result<_> {
        let sprite: Option<String> = row.get(7)?;
        let frame = match sprite {
            Some(_) => Some(Rect::new(number(14)?, number(15)?, number(16)?, number(17)?)),
            None => None,
        };
        Ok(Box::new(Insertion {
            frame,
            sprite: sprite.unwrap_or_default(),
            layer: row.get::<_, Option<String>>(8)?.unwrap_or_default(),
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
        insertion: if RUNTIME_IDS.contains(&id) { Some(read_insertion()?) } else { None },
    };
    Ok(ChangeRow { id, morton_code: row.get(1)?, change })
}

/// Stores a change, and returns the Morton code that the object had before.
pub fn put(
    database: &Connection,
    id: u64,
    change: &Change,
    morton_code: Option<i64>,
) -> Result<Option<i64>> {
    let mut select = database.prepare_cached("SELECT cell FROM changes WHERE id = ?")?;
    let old = select.query_row([id as i64], |row| row.get(0)).optional()?.flatten();
    if change.removed && RUNTIME_IDS.contains(&id) {
        database.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([id as i64])?;
        return Ok(old);
    }
    let insertion = change.insertion.as_deref();
    let text = |text: fn(&Insertion) -> &str| insertion.map(text).filter(|text| !text.is_empty());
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
        text(|insertion| &insertion.sprite),
        text(|insertion| &insertion.layer),
        insertion.map(|insertion| insertion.shape as u8),
        insertion.map(|insertion| insertion.flip[0]),
        insertion.map(|insertion| insertion.flip[1]),
        insertion.map(|insertion| insertion.scale[0]),
        insertion.map(|insertion| insertion.scale[1]),
        morton_code,
    ])?;
    Ok(old)
}

pub fn orphans(database: &Connection) -> Result<Vec<u64>> {
    let mut select =
        database.prepare_cached("SELECT id FROM changes WHERE cell = -1 ORDER BY id")?;
    let ids = select.query_map([], |row| row.get(0).map(i64::cast_unsigned))?;
    Ok(ids.collect::<rusqlite::Result<_>>()?)
}

/// Returns the last known frames of the sprites that inserted objects use.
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

/// Returns true if any inserted object still uses this sprite.
pub fn has_sprite(database: &Connection, sprite: &str) -> Result<bool> {
    let mut select =
        database.prepare_cached("SELECT 1 FROM changes WHERE id >= ? AND id < ? AND sprite = ?")?;
    Ok(select.exists(params![RUNTIME_IDS.start as i64, RUNTIME_IDS.end as i64, sprite])?)
}
