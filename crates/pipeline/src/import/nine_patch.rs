//! Android's `.9.png`: a picture in a frame of one pixel, whose black marks show what stretches
//! (top and left) and where content goes (bottom and right).

use std::ops::Range;

use assetc_image::sprite::{Picture, Transfer};
use assetc_runtime::diagnostic::Diagnostic;
use assetc_runtime::index::Borders;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct NinePatch {
    /// The size of the picture within the frame.
    pub size: [u32; 2],
    pub borders: Borders,
    /// x, y, width and height, if the frame marks it.
    pub content: Option<[u32; 4]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Guide {
    Empty,
    Mark,
    Invalid,
}

/// `panel` and `.png` for `panel.9.png`.
pub fn split_name(name: &str) -> Option<(&str, &str)> {
    let (stem, extension) = name.split_at(name.rfind('.')?);
    if !extension.eq_ignore_ascii_case(".png") {
        return None;
    }
    Some((stem.strip_suffix(".9")?, extension))
}

/// `panel.9.png` for `panel.png`.
pub fn name_for(plain: &str) -> Option<String> {
    let (stem, extension) = plain.rsplit_once('.')?;
    Some(format!("{stem}.9.{extension}"))
}

/// Returns None for a picture that has no such frame, as `version 1.9.png` would not.
pub fn read(picture: &Picture) -> Result<Option<NinePatch>, Diagnostic> {
    if picture.width < 3 || picture.height < 3 {
        return Ok(None);
    }
    let right = picture.width - 1;
    let bottom = picture.height - 1;
    let row = |y| Vec::from_iter((1..right).map(|x| (x, y)));
    let column = |x| Vec::from_iter((1..bottom).map(|y| (x, y)));
    let edges = [row(0), column(0), row(bottom), column(right)];
    let guide = |&(x, y): &(usize, usize)| guide(picture, x, y);

    let frame = edges.concat();
    let is_dark = |&(x, y): &(usize, usize)| {
        picture.alpha(x, y) > 0.5
            && picture.rgb(x, y, Transfer::Linear).iter().all(|&code| code < 16.0)
    };
    let corners = [(0, 0), (right, 0), (0, bottom), (right, bottom)];
    let empty_corners = corners.iter().filter(|pixel| guide(pixel) == Guide::Empty).count();
    let art = frame.iter().filter(|pixel| guide(pixel) == Guide::Invalid && !is_dark(pixel));
    if empty_corners < 3 || !frame.iter().any(is_dark) || art.count() > frame.len() / 4 {
        return Ok(None);
    }
    if let Some((x, y)) = frame.iter().find(|pixel| guide(pixel) == Guide::Invalid) {
        let message = format!("the pixel at ({x}, {y}) of this nine-patch's frame is no guide");
        return Err(bad_borders(message, "make it opaque black, or wholly transparent"));
    }

    let mut marked: [Option<Range<u32>>; 4] = Default::default();
    for (edge, marked) in edges.iter().zip(&mut marked) {
        for (pixel, at) in edge.iter().zip(0..) {
            if guide(pixel) != Guide::Mark {
                continue;
            }
            match marked {
                None => *marked = Some(at..at + 1),
                Some(run) if run.end == at => run.end += 1,
                Some(_) => {
                    let message = format!(
                        "a second mark starts at {pixel:?}, and a nine-slice has one on each side"
                    );
                    return Err(bad_borders(message, "join the marks, or remove one"));
                }
            }
        }
    }
    let [width, height] = [right, bottom].map(|edge| edge as u32 - 1);
    let [top, left, bottom, right] = marked;
    let columns = top.unwrap_or(0..width);
    let rows = left.unwrap_or(0..height);
    let borders = Borders {
        left: columns.start,
        top: rows.start,
        right: width - columns.end,
        bottom: height - rows.end,
    };
    let content = (bottom.is_some() || right.is_some()).then(|| {
        let columns = bottom.unwrap_or(columns);
        let rows = right.unwrap_or(rows);
        [columns.start, rows.start, columns.end - columns.start, rows.end - rows.start]
    });
    Ok(Some(NinePatch { size: [width, height], borders, content }))
}

fn guide(picture: &Picture, x: usize, y: usize) -> Guide {
    match (picture.rgb(x, y, Transfer::Linear), picture.alpha(x, y)) {
        (_, 0.0) => Guide::Empty,
        ([0.0, 0.0, 0.0], 1.0) => Guide::Mark,
        // A frame may be white, and red marks layout bounds, which only Android's own views use.
        ([255.0, 255.0, 255.0] | [255.0, 0.0, 0.0], 1.0) => Guide::Empty,
        _ => Guide::Invalid,
    }
}

fn bad_borders(message: String, hint: &str) -> Diagnostic {
    Diagnostic::error("bad-borders", message).hint(hint)
}
