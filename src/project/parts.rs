//! One file may give many sprites: the cells of a sheet, the frames and slices of an Aseprite file,
//! or the shots of a model.

use serde::{Deserialize, Serialize};

use super::animations::Clip;
use super::discover::Found;
use super::document::Faults;
use super::manifest::Grid;
use super::models::{self, Shot};
use super::rules::Stack;
use super::tree::{SourceFile, Tree};
use crate::diagnostic::Diagnostic;
use crate::import::{art, aseprite};
use crate::index::Borders;
use crate::material::Material;
use crate::sprite::{AO, HEIGHT, NORMAL};

/// The most sprites that one file may give.
pub const MOST_PARTS: u64 = 65_536;

/// Which pixels of its files a sprite takes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Part {
    pub frame: u32,
    /// x, y, width and height.
    pub area: Option<[u32; 4]>,
    /// The colour that stands for transparency.
    pub color_key: Option<[u8; 3]>,
}

/// What a file says of one of its sprites. It wins over a rule, and loses to an override.
#[derive(Clone, Default)]
pub struct Traits {
    pub part: Part,
    pub shot: Option<Shot>,
    pub pivot: Option<[f64; 2]>,
    /// In source pixels.
    pub borders: Option<Borders>,
    pub milliseconds: Option<u16>,
    /// The layers that the colour's own file holds.
    pub layers: Vec<String>,
    /// Whether a number at the end of its id makes it no frame.
    pub stands_alone: bool,
}

impl Traits {
    /// Whether it says nothing of the sprite's style.
    pub fn is_silent(&self) -> bool {
        self.pivot.is_none()
            && self.borders.is_none()
            && self.milliseconds.is_none()
            && self.layers.is_empty()
    }
}

#[derive(Default)]
pub struct Parts {
    /// Each with what follows the file's own id in the sprite's.
    pub sprites: Vec<(String, Traits)>,
    /// The same for animations, and for their frames.
    pub clips: Vec<(String, Clip)>,
    /// The file that they come from, if it is not the one that the rule found.
    pub file: Option<SourceFile>,
}

/// The parts of a file, or nothing if it is simply one sprite.
pub fn of(
    found: &Found,
    stack: &Stack<'_, '_>,
    material: &Material,
    tree: &mut Tree,
    faults: &mut Faults<'_>,
) -> Option<Parts> {
    let failed = |fault: Diagnostic, faults: &mut Faults<'_>| {
        faults.found.push(fault.in_file(&found.color.name));
        Parts::default()
    };
    if models::is_model(stack) {
        return Some(
            models::parts(found, stack, material, tree)
                .unwrap_or_else(|fault| failed(fault, faults)),
        );
    }
    let extension = found.color.name.rsplit('.').next().unwrap_or_default();
    let is_aseprite = ["aseprite", "ase"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    let grid = stack.grid();
    if grid.is_none() && !is_aseprite {
        return None;
    }
    let parts = tree.read(&found.color).and_then(|bytes| {
        let document =
            aseprite::is_aseprite(&bytes).then(|| aseprite::Document::parse(&bytes)).transpose()?;
        let mut parts = match (grid, &document) {
            (Some(grid), _) => cells(grid, art::size(&bytes)?, |warning| {
                faults.found.push(warning.in_file(&found.color.name))
            })?,
            (None, Some(document)) => frames(document),
            (None, None) => return Ok(None),
        };
        let fields = material.fields().iter().map(|field| &*field.name);
        let names = [NORMAL, AO, HEIGHT].into_iter().chain(fields);
        let held =
            names.filter(|name| document.as_ref().is_some_and(|document| document.has_layer(name)));
        let layers: Vec<_> = held.map(str::to_owned).collect();
        parts.sprites.iter_mut().for_each(|(_, traits)| traits.layers = layers.clone());
        Ok(Some(parts))
    });
    parts.unwrap_or_else(|fault| Some(failed(fault, faults)))
}

fn numbered(index: usize) -> String {
    format!("_{:04}", index + 1)
}

fn cells(
    grid: &Grid,
    sheet: [u32; 2],
    mut warn: impl FnMut(Diagnostic),
) -> Result<Parts, Diagnostic> {
    let [margin, spacing] = [grid.margin, grid.spacing].map(|gap| gap.map_or(0, |gap| gap.0));
    let room = sheet.map(|side| side.saturating_add(spacing).saturating_sub(2 * margin));
    let pitch = [0, 1].map(|axis| match (grid.size, grid.cells) {
        (Some(size), _) => size.0[axis] + spacing,
        (_, cells) => room[axis] / cells.map_or(1, |cells| cells.0[axis]),
    });
    let fitting = [0, 1].map(|axis| room[axis].checked_div(pitch[axis]).unwrap_or(0));
    let [columns, rows] = grid.cells.map_or(fitting, |cells| cells.0);
    let [width, height] = pitch.map(|pitch| pitch.saturating_sub(spacing));
    let misfit = |what: &str| {
        let message = format!("this sheet is {}×{}, {what}", sheet[0], sheet[1]);
        Diagnostic::error("bad-grid", message)
            .hint("check the `grid`, with its `margin` and `spacing`")
    };
    let total = u64::from(columns) * u64::from(rows);
    if total > MOST_PARTS {
        return Err(misfit("and would have more cells than the limit of 65,536"));
    }
    let lengths = grid.rows.iter().flat_map(|named| &named.0);
    let is_overrun = grid.count.is_some_and(|count| u64::from(count.0) > total)
        || lengths.clone().count() > rows as usize
        || lengths.clone().any(|(_, length)| *length > columns);
    if total == 0
        || width == 0
        || height == 0
        || columns > fitting[0]
        || rows > fitting[1]
        || is_overrun
    {
        return Err(misfit("which is too small for its grid"));
    }
    let is_told = grid.size.is_some() && grid.cells.is_some();
    if !is_told && [columns * pitch[0], rows * pitch[1]] != room {
        let fault = misfit(&format!("and cells of {width}×{height} do not fill it"));
        warn(Diagnostic { severity: crate::diagnostic::Severity::Warning, ..fault });
    }

    let cell = |column: u32, row: u32| {
        let area = [margin + column * pitch[0], margin + row * pitch[1], width, height];
        Traits { part: Part { area: Some(area), ..Part::default() }, ..Traits::default() }
    };
    let sprites = match &grid.rows {
        None => {
            let count = grid.count.map_or(total as u32, |count| count.0);
            (0..count).map(|n| (numbered(n as usize), cell(n % columns, n / columns))).collect()
        }
        Some(named) => {
            let row = |((name, length), row): (&(String, u32), u32)| {
                let id = |n: u32| {
                    format!(
                        "/{name}{}",
                        if *length > 1 { numbered(n as usize) } else { String::new() }
                    )
                };
                Vec::from_iter((0..*length).map(|n| (id(n), cell(n, row))))
            };
            named.0.iter().zip(0..).flat_map(row).collect()
        }
    };
    Ok(Parts { sprites, ..Parts::default() })
}

fn frames(document: &aseprite::Document<'_>) -> Parts {
    let [width, height] = document.size.map(i64::from);
    let canvas = [0, 0, width, height];
    let id = |frame: usize| if document.frames.len() > 1 { numbered(frame) } else { String::new() };
    let is_panel = |key: &aseprite::SliceKey| key.centre.is_some() && key.bounds != canvas;
    let frame = |(number, frame): (usize, &aseprite::Frame<'_>)| {
        let keys = || {
            document.slices.iter().filter_map(|slice| slice.on(number)).filter(|key| !is_panel(key))
        };
        let traits = Traits {
            part: Part { frame: number as u32, ..Part::default() },
            pivot: keys().find_map(|key| pivot(&key, canvas)),
            borders: keys().find_map(|key| borders(&key)),
            milliseconds: Some(frame.milliseconds.max(1)),
            ..Traits::default()
        };
        (id(number), traits)
    };
    let panel = |slice: &aseprite::Slice| {
        let key = slice.keys.first().filter(|key| is_panel(key))?;
        let area = key.bounds.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let traits = Traits {
            part: Part { frame: key.frame as u32, area: Some(area), color_key: None },
            pivot: pivot(key, key.bounds),
            borders: borders(key),
            stands_alone: true,
            ..Traits::default()
        };
        Some((format!("/{}", slice.name), traits))
    };
    let frames = document.frames.iter().enumerate().map(frame);
    let reel = |tag: &aseprite::Tag| {
        let (frames, repeat) = tag.playback();
        (format!("/{}", tag.name), Clip { frames: frames.into_iter().map(id).collect(), repeat })
    };
    Parts {
        sprites: frames.chain(document.slices.iter().filter_map(panel)).collect(),
        clips: document.tags.iter().map(reel).collect(),
        file: None,
    }
}

/// A slice's pivot, as fractions of a frame.
fn pivot(key: &aseprite::SliceKey, frame: [i64; 4]) -> Option<[f64; 2]> {
    let along = |pivot: [i64; 2], axis: usize| {
        (key.bounds[axis] + pivot[axis] - frame[axis]) as f64 / frame[2 + axis].max(1) as f64
    };
    key.pivot.map(|pivot| [along(pivot, 0), along(pivot, 1)])
}

fn borders(key: &aseprite::SliceKey) -> Option<Borders> {
    let ([x, y, width, height], [.., whole_width, whole_height]) = (key.centre?, key.bounds);
    let widths = [x, y, whole_width - x - width, whole_height - y - height];
    let [left, top, right, bottom] = widths.map(|width| width.clamp(0, 1 << 16) as u32);
    Some(Borders { left, top, right, bottom })
}
