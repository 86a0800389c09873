//! The Tiled map of the ground. Paving, roads and water lie over sand, each in a layer of its own.

use std::fmt::{Error, Write};

use fastrand::Rng;

use super::tileset::{self, PAVING, ROAD, SAND, SIDE, WATER};
use super::{CAMP, CAMPS, Point, distance, is_in_lake};

/// Half the map's columns and rows. The origin is at its centre.
const REACH: [i32; 2] = [80, 64];
const ROAD_HALF_WIDTH: f64 = 50.0;

pub fn write(roads: &[Vec<Point>], rng: &mut Rng) -> Result<String, Error> {
    let is_paved = |[x, y]: Point| {
        CAMPS.iter().any(|(_, [left, top])| {
            (x - left).abs() < CAMP[0] + 24.0 && (y - top).abs() < CAMP[1] + 12.0
        })
    };
    let is_road = |point: Point| {
        let mut segments = roads.iter().flat_map(|road| road.windows(2));
        segments.any(|ends| distance_to_segment(point, ends[0], ends[1]) < ROAD_HALF_WIDTH)
    };
    let [width, height] = REACH.map(|cells| 2 * cells);
    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="{SIDE}" tileheight="{SIDE}" infinite="1">
 <tileset firstgid="1" source="../tiles/terrain.tsx"/>
"#
    );
    // Most of the sand is plain, and the later tiles have stones and cracks.
    let sand =
        |_| Some(tileset::id(SAND, if rng.u8(..5) == 0 { rng.u32(4..16) } else { rng.u32(..4) }));
    layer(&mut xml, "sand", sand)?;
    layer(&mut xml, "paving", |cell| covering(PAVING, cell, is_paved))?;
    layer(&mut xml, "road", |cell| covering(ROAD, cell, is_road))?;
    layer(&mut xml, "water", |cell| covering(WATER, cell, |point| is_in_lake(point, 0.0)))?;
    Ok(xml + "</map>\n")
}

/// The tile that covers those corners of a cell that are inside something.
fn covering(row: u32, cell: [i32; 2], is_inside: impl Fn(Point) -> bool) -> Option<u32> {
    let mut corners = 0;
    for corner in 0..4 {
        let point =
            [cell[0] + corner % 2, cell[1] + corner / 2].map(|at| f64::from(at) * f64::from(SIDE));
        corners |= u32::from(is_inside(point)) << corner;
    }
    if corners == 0 { None } else { Some(tileset::id(row, corners)) }
}

/// Writes the layer in Tiled's chunks of 16 by 16, and leaves out the empty ones.
fn layer(
    xml: &mut String,
    name: &str,
    mut tile_at: impl FnMut([i32; 2]) -> Option<u32>,
) -> Result<(), Error> {
    let [width, height] = REACH.map(|cells| 2 * cells);
    writeln!(xml, r#" <layer name="{name}" width="{width}" height="{height}">"#)?;
    writeln!(xml, r#"  <data encoding="csv">"#)?;
    for y in (-REACH[1]..REACH[1]).step_by(16) {
        for x in (-REACH[0]..REACH[0]).step_by(16) {
            let tiles = Vec::from_iter((0..256).map(|at| tile_at([x + at % 16, y + at / 16])));
            if tiles.iter().any(Option::is_some) {
                let gids =
                    Vec::from_iter(tiles.iter().map(|id| id.map_or(0, |id| id + 1).to_string()));
                let rows = Vec::from_iter(gids.chunks(16).map(|row| row.join(",")));
                writeln!(xml, r#"   <chunk x="{x}" y="{y}" width="16" height="16">"#)?;
                writeln!(xml, "{}\n</chunk>", rows.join(",\n"))?;
            }
        }
    }
    writeln!(xml, "  </data>\n </layer>")
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    let along = ((point[0] - from[0]) * dx + (point[1] - from[1]) * dy) / (dx * dx + dy * dy);
    let along = along.clamp(0.0, 1.0);
    distance(point, [from[0] + along * dx, from[1] + along * dy])
}
