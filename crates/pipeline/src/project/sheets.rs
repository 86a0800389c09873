//! A `grid` cuts a sheet into cells.

use assetc_runtime::diagnostic::Diagnostic;

use super::parts::{MAX_PARTS, Metadata, Numbering, Parts, number_suffix};
use crate::manifest::Grid;

/// `sheet` and the grid count in pixels that are each shown at `pixel_size`.
pub fn cells(
    grid: &Grid,
    sheet: [u32; 2],
    pixel_size: [u32; 2],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Parts, Diagnostic> {
    let [margin, spacing] = [grid.margin, grid.spacing].map(|gap| gap.map_or(0, |gap| gap.0));
    let room = sheet.map(|side| side.saturating_add(spacing).saturating_sub(2 * margin));
    // The pitch is the distance from one cell to the next.
    let pitch = [0, 1].map(|axis| match (grid.size, grid.cells) {
        (Some(size), _) => size.0[axis] + spacing,
        (_, cells) => room[axis] / cells.map_or(1, |cells| cells.0[axis]),
    });
    let fitting = [0, 1].map(|axis| room[axis].checked_div(pitch[axis]).unwrap_or(0));
    let [columns, rows] = grid.cells.map_or(fitting, |cells| cells.0);
    let [width, height] = pitch.map(|pitch| pitch.saturating_sub(spacing));
    let grid_error = |what: &str| {
        let message = format!("this sheet is {}×{}, {what}", sheet[0], sheet[1]);
        Diagnostic::error("bad-grid", message)
            .hint("check the `grid`, with its `margin` and `spacing`")
    };
    let total = u64::from(columns) * u64::from(rows);
    if total > MAX_PARTS {
        return Err(grid_error("and would have more cells than the limit of 65,536"));
    }
    let lengths = grid.rows.iter().flat_map(|named| &named.0);
    let asks_for_too_many = grid.count.is_some_and(|count| u64::from(count.0) > total)
        || lengths.clone().count() > rows as usize
        || lengths.clone().any(|(_, length)| *length > columns);
    if total == 0
        || width == 0
        || height == 0
        || columns > fitting[0]
        || rows > fitting[1]
        || asks_for_too_many
    {
        return Err(grid_error("which is too small for its grid"));
    }
    let is_fully_specified = grid.size.is_some() && grid.cells.is_some();
    if !is_fully_specified && [columns * pitch[0], rows * pitch[1]] != room {
        let error = grid_error(&format!("and cells of {width}×{height} do not fill it"));
        warnings.push(error.into_warning());
    }

    let cell = |column: u32, row: u32, numbering| {
        let area = [margin + column * pitch[0], margin + row * pitch[1], width, height];
        let mut metadata = Metadata { numbering, ..Metadata::of_frame(0) };
        metadata.part.area = Some([0, 1, 2, 3].map(|n| area[n] * pixel_size[n % 2]));
        metadata
    };
    let mut sprites = Vec::new();
    if let Some(named) = &grid.rows {
        for ((name, length), row) in named.0.iter().zip(0..) {
            if *length == 1 {
                sprites.push((format!("/{name}"), cell(0, row, Numbering::Sequence)));
                continue;
            }
            for column in 0..*length {
                let suffix = format!("/{name}{}", number_suffix(column as usize));
                sprites.push((suffix, cell(column, row, Numbering::Frame)));
            }
        }
    } else {
        for n in 0..grid.count.map_or(total as u32, |count| count.0) {
            sprites.push((
                number_suffix(n as usize),
                cell(n % columns, n / columns, Numbering::Frame),
            ));
        }
    }
    Ok(Parts { sprites, ..Parts::default() })
}
