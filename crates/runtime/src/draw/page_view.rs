//! Tracking which pages a camera needs as it moves.

use super::scan::{self, Numbers, Visitor};
use super::{Camera, Drawable};
use crate::index::Index;
use crate::world::levels::LevelTable;
use crate::world::{Layer, Rect, Result, YAxis};

/// The set of pages that a game currently has loaded for a camera.
///
/// Pages are numbered in the order of [`Index::pages`], as they are in a [`Quad`](super::Quad).
///
/// ```
/// # use assetc_runtime as assetc;
/// # std::env::set_current_dir("../../tests/data/format-1").unwrap();
/// use assetc::draw::{Camera, PageView};
/// use assetc::index::Index;
/// use assetc::world::Rect;
///
/// let index = Index::open("output")?;
/// let world = index.open_world("yard")?;
/// let mut pages = PageView::new(&index);
/// let camera = Camera::new(Rect::new(0.0, 0.0, 640.0, 360.0));
/// let change = pages.update(&world, camera, 256.0)?;
/// println!("load {:?} and free {:?}", change.fetch, change.drop);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PageView {
    pages_by_name: Numbers,
    is_loaded: Vec<bool>,
}

/// The pages that entered and left a [`PageView`] in one update.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageChange {
    /// The pages to load. Those that are in view already come first.
    pub fetch: Vec<u32>,
    /// The pages that may be freed.
    pub drop: Vec<u32>,
}

/// How near to the view a page's nearest picture is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    InView,
    WithinMargin,
    WithinTwoMargins,
    Far,
}

impl PageView {
    /// Creates a view with no pages loaded.
    pub fn new(index: &Index) -> Self {
        let is_loaded = vec![false; index.pages().count()];
        Self { pages_by_name: scan::pages_by_name(index), is_loaded }
    }

    /// Returns the pages to load and to free, now that the camera is here.
    ///
    /// A page is fetched when moving the camera by `margin` along each axis could show it. It is
    /// dropped once twice that could not, so a shaking camera does not load it again and again.
    /// Hidden layers and all the frames of animations count. After an error the view is unchanged.
    pub fn update(
        &mut self,
        source: &impl Drawable,
        camera: Camera,
        margin: f64,
    ) -> Result<PageChange> {
        let world = source.built_world();
        let mut finder = Finder {
            table: world.level_table()?,
            y_axis: world.y_axis(),
            camera,
            margin: margin.max(0.0),
            distances: vec![Distance::Far; self.is_loaded.len()],
        };
        scan::scan(source, &self.pages_by_name, &mut finder)?;

        let mut change = PageChange::default();
        for (page, is_loaded) in (0..).zip(&mut self.is_loaded) {
            let distance = finder.distances[page as usize];
            if !*is_loaded && distance <= Distance::WithinMargin {
                change.fetch.push(page);
                *is_loaded = true;
            } else if *is_loaded && distance == Distance::Far {
                change.drop.push(page);
                *is_loaded = false;
            }
        }
        change.fetch.sort_by_key(|&page| finder.distances[page as usize]);
        Ok(change)
    }

    /// Returns true if the page has been fetched, and not dropped since.
    pub fn contains(&self, page: u32) -> bool {
        self.is_loaded.get(page as usize) == Some(&true)
    }

    /// Returns the pages that have been fetched and not dropped, in order.
    pub fn pages(&self) -> impl Iterator<Item = u32> {
        (0..self.is_loaded.len() as u32).filter(|&page| self.contains(page))
    }
}

struct Finder<'a> {
    table: &'a LevelTable,
    y_axis: YAxis,
    camera: Camera,
    margin: f64,
    distances: Vec<Distance>,
}

impl Finder<'_> {
    /// Returns the part of a layer that the camera could see if it moved this far.
    fn area_within(&self, distance: f64, layer: Option<&Layer>) -> Option<Rect> {
        let area = scan::area_in_view(self.camera, self.y_axis, layer);
        let Some(layer) = layer else { return Some(area.grown(distance)) };
        let has_parallax = self.camera.position.is_some();
        if let Some(level) = self.table.confining_level(layer, has_parallax)
            && !level.intersects(&self.camera.whole_view().grown(distance))
        {
            return None;
        }
        if !has_parallax {
            return Some(area.grown(distance));
        }
        let moved = layer.parallax.map(|speed| distance * speed.abs() / layer.parallax_scale);
        Some(area.grown_by(moved))
    }
}

impl Visitor for Finder<'_> {
    fn area(&self, layer: Option<&Layer>) -> Option<Rect> {
        self.area_within(2.0 * self.margin, layer)
    }

    #[inline]
    fn visit(&mut self, page: u32, bounds: &Rect, layer: Option<&Layer>) {
        let known = self.distances[page as usize];
        if known == Distance::InView {
            return;
        }
        let is_within = |distance| {
            self.area_within(distance, layer).is_some_and(|area| area.intersects(bounds))
        };
        let distance = if !is_within(self.margin) {
            Distance::WithinTwoMargins
        } else if !is_within(0.0) {
            Distance::WithinMargin
        } else {
            Distance::InView
        };
        self.distances[page as usize] = known.min(distance);
    }
}
