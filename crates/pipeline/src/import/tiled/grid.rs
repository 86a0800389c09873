//! How a map arranges its cells.

use assetc_runtime::world::{Grid, Orientation};

use super::isometric::Isometric;
use crate::import::level::{Node, Result};

pub struct MapGrid {
    pub grid: Grid,
    /// The map's own tile size, which a staggered grid may round down.
    pub tile_size: [f64; 2],
    pub is_hexagonal: bool,
    pub isometric: Option<Isometric>,
}

impl MapGrid {
    pub fn of(map: &Node<'_>) -> Result<Self> {
        let tile_size = map.pair::<u32>(["tilewidth", "tileheight"])?.map(|side| side.max(1));
        let mut grid = Grid::default();
        grid.cell_size = tile_size.map(f64::from);
        let mut isometric = None;
        let orientation: String = map.require("orientation")?;
        match &*orientation {
            "orthogonal" => grid.reversed = render_order(map)?,
            "isometric" => {
                let projection = Isometric::new(map.require("height")?, tile_size);
                grid.orientation = Orientation::Isometric;
                grid.origin[0] = projection.origin_x - f64::from(tile_size[0] / 2);
                isometric = Some(projection);
            }
            "staggered" => stagger(&mut grid, map, tile_size, 0)?,
            "hexagonal" => stagger(&mut grid, map, tile_size, map.or_default("hexsidelength")?)?,
            other => {
                let hint = "make the map orthogonal, isometric, staggered or hexagonal";
                return Err(map.error(format!("assetc does not read `{other}` maps"), hint));
            }
        }
        let is_hexagonal = orientation == "hexagonal";
        Ok(Self { grid, tile_size: tile_size.map(f64::from), is_hexagonal, isometric })
    }
}

fn render_order(map: &Node<'_>) -> Result<[bool; 2]> {
    Ok(match &*map.or_default::<String>("renderorder")? {
        "" | "right-down" => [false, false],
        "right-up" => [false, true],
        "left-down" => [true, false],
        "left-up" => [true, true],
        other => {
            let hint = "give `right-down`, `right-up`, `left-down` or `left-up`";
            return Err(map.error(format!("`{other:.40}` is not a render order"), hint));
        }
    })
}

/// `side` is the length of a hexagon's side along the stagger axis, and 0 for a diamond.
fn stagger(grid: &mut Grid, map: &Node<'_>, tile_size: [u32; 2], side: i64) -> Result<()> {
    let axis = usize::from(map.or_default::<String>("staggeraxis")? != "x");
    grid.orientation = [Orientation::StaggeredColumns, Orientation::StaggeredRows][axis];
    grid.stagger_even = map.or_default::<String>("staggerindex")? == "even";

    // Tiled halves these sizes in whole numbers, and has rounded them another way since 1.10.1.
    let version: String = map.or_default("tiledversion")?;
    let version = Vec::from_iter(version.split('.').map(|part| part.parse().unwrap_or(0u32)));
    let mut size = tile_size.map(|side| i64::from(side & !1));
    let side = side.clamp(i32::MIN.into(), i32::MAX.into());
    if version[..] >= [1, 10, 1][..] {
        size[axis] = (i64::from(tile_size[axis]) - side) / 2 * 2 + side;
    }
    let step = (size[axis] - side) / 2 + side;
    grid.cell_size = size.map(|side| side.max(1) as f64);
    grid.step = step.max(1) as f64;
    Ok(())
}
