//! Where Tiled draws a tile in its cell, and where that puts the tile's collision shapes.

use assetc_runtime::world::{Orientation, Pose, Rect, Shape, TileShape, Transform};

use super::grid::MapGrid;
use super::tilesets::{FLIPPED_DIAGONALLY, FLIPPED_X, FLIPPED_Y, TURNED_120, Tile};
use crate::import::level::layers::{Frame, LayerTile};
use crate::import::level::{Geometry, Object, PictureRef, rotated};

/// An ellipse that is not upright becomes a polygon with this many vertices.
const ELLIPSE_VERTICES: u32 = 32;

/// The tile as a cell with this gid, and its flags, shows it.
pub fn place(tile: &Tile, gid: u32, map: &MapGrid) -> LayerTile {
    let has = |flag: u32| gid & flag != 0;
    let mut placed = LayerTile::default();
    let settings = &mut placed.settings;
    settings.class.clone_from(&tile.class);
    settings.flip = [has(FLIPPED_X), has(FLIPPED_Y)];
    if map.is_hexagonal {
        settings.rotation =
            60 * u16::from(has(FLIPPED_DIAGONALLY)) + 120 * u16::from(has(TURNED_120));
    } else {
        settings.flip_diagonal = has(FLIPPED_DIAGONALLY);
    }

    let size = if tile.fills_cell { map.tile_size } else { tile.picture.size() };
    let mut centre = [size[0] / 2.0, map.grid.cell_size[1] - size[1] / 2.0];
    let mut rotation = f64::from(settings.rotation);
    let mut flip = settings.flip;
    if settings.flip_diagonal {
        rotation = 90.0;
        flip = [flip[1], !flip[0]];
        // The turned tile keeps its bottom left corner.
        centre = centre.map(|at| at + (size[1] - size[0]) / 2.0);
    }
    let transform_of = |picture: &PictureRef| {
        let [width, height] = picture.size();
        let mut scale = [size[0] / width, size[1] / height];
        if tile.keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
        }
        let position = [0, 1].map(|axis| centre[axis] + tile.offset[axis] * scale[axis]);
        let frame = Rect::new(-width / 2.0, -height / 2.0, width / 2.0, height / 2.0);
        let pose = Transform::of_pose(Pose { position, rotation, scale });
        Transform(Transform::onto(&frame, flip).then(&pose).0.map(snapped))
    };
    let transform = transform_of(&tile.picture);
    settings.transform = transform;
    for frame in &tile.frames {
        let own = Some(transform_of(&frame.picture)).filter(|own| *own != transform);
        placed.frames.push(Frame { transform: own, ..frame.clone() });
    }

    let [width, height] = tile.picture.size();
    let to_cell = Transform([1.0 / width, 0.0, 0.0, 1.0 / height, 0.0, 0.0]).then(&transform);
    for object in &tile.shapes {
        placed.shapes.push((shape(object, &to_cell), object.properties.clone()));
    }
    if let [(only, _)] = &placed.shapes[..] {
        placed.settings.solid = map.grid.orientation == Orientation::Orthogonal
            && only.shape == Shape::Rectangle
            && only.points == [[0.0; 2], map.grid.cell_size];
    }
    placed.picture = Some(tile.picture.clone());
    placed.properties.clone_from(&tile.properties);
    placed
}

/// Rounds to a binary fraction. Sums of those are exact, so neighbouring tiles share their edges.
fn snapped(number: f64) -> f64 {
    (number * 65536.0).round() / 65536.0 + 0.0
}

/// `to_cell` takes the pixels of the tile's picture to their places in the cell.
fn shape(object: &Object, to_cell: &Transform) -> TileShape {
    let &Object { position, rotation, size, anchor, .. } = object;
    let own = Transform::of_pose(Pose { position, rotation, scale: [1.0; 2] }).then(to_cell);
    let [left, top] = [0, 1].map(|axis| -anchor[axis] * size[axis]);
    let frame = Transform([size[0], 0.0, 0.0, size[1], left, top]).then(&own);
    let [a, b, c, d, ..] = frame.0.map(snapped);
    let is_upright = (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0);
    let Rect { min_x, min_y, max_x, max_y } = frame.bounds();
    let corners = vec![[min_x, min_y], [max_x, max_y]];
    let place = |points: &[[f64; 2]]| points.iter().map(|&point| own.apply(point)).collect();

    let (shape, points) = match &object.geometry {
        Geometry::Polygon(points) if points.len() > 2 => (Shape::Polygon, place(points)),
        Geometry::Polygon(points) | Geometry::Polyline(points) if points.len() > 1 => {
            (Shape::Polyline, place(points))
        }
        Geometry::Point | Geometry::Polygon(_) | Geometry::Polyline(_) => {
            (Shape::Point, place(&[[0.0; 2]]))
        }
        Geometry::Ellipse if is_upright => (Shape::Ellipse, corners),
        Geometry::Ellipse => {
            let vertex = |number| {
                let degrees = 360.0 * f64::from(number) / f64::from(ELLIPSE_VERTICES);
                frame.apply(rotated([0.5, 0.0], degrees).map(|at| at + 0.5))
            };
            (Shape::Polygon, (0..ELLIPSE_VERTICES).map(vertex).collect())
        }
        _ if is_upright => (Shape::Rectangle, corners),
        _ => (Shape::Polygon, Transform::UNIT.corners().map(|corner| frame.apply(corner)).into()),
    };
    let points = points.into_iter().map(|point: [f64; 2]| point.map(snapped)).collect();
    TileShape { shape, points, name: object.name.clone(), properties: Default::default() }
}
