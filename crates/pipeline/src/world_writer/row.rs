//! One object on its way through the build, in as few bytes as it needs.

use assetc_runtime::world::format::{DRAW_SIZE, DrawRecord, Kind, f64_at, u32_at, u64_at};
use assetc_runtime::world::geometry::Pose;
use assetc_runtime::world::{Details, Rect, YAxis};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub id: u64,
    pub pose: Pose,
    pub kind: u32,
    pub draw: Option<DrawRecord>,
    pub details: &'a [u8],
}

/// The id, the position, the kind, and flags for what follows.
const HEADER_SIZE: usize = 29;
const HAS_ROTATION_AND_SCALE: u8 = 1;
const HAS_DRAW_RECORD: u8 = 2;

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn read(bytes: &'a [u8]) -> Self {
        let float = |at| f64_at(bytes, at);
        let mut pose = Pose { position: [float(8), float(16)], rotation: 0.0, scale: [1.0; 2] };
        let mut details = &bytes[HEADER_SIZE..];
        let flags = bytes[HEADER_SIZE - 1];
        if flags & HAS_ROTATION_AND_SCALE != 0 {
            pose.rotation = float(HEADER_SIZE);
            pose.scale = [float(HEADER_SIZE + 8), float(HEADER_SIZE + 16)];
            details = &details[24..];
        }
        let mut draw = None;
        if flags & HAS_DRAW_RECORD != 0 {
            draw = DrawRecord::read(details);
            details = &details[DRAW_SIZE..];
        }
        Self { id: u64_at(bytes, 0), pose, kind: u32_at(bytes, 24), draw, details }
    }

    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        let Pose { position: [x, y], rotation, scale: [scale_x, scale_y] } = self.pose;
        out.extend_from_slice(
            [self.id, x.to_bits(), y.to_bits()].map(u64::to_le_bytes).as_flattened(),
        );
        out.extend_from_slice(&self.kind.to_le_bytes());
        let pose_flag = if self.pose.is_translation() { 0 } else { HAS_ROTATION_AND_SCALE };
        let draw_flag = if self.draw.is_some() { HAS_DRAW_RECORD } else { 0 };
        out.push(pose_flag | draw_flag);
        if !self.pose.is_translation() {
            out.extend_from_slice(
                [rotation, scale_x, scale_y].map(f64::to_le_bytes).as_flattened(),
            );
        }
        if let Some(draw) = self.draw {
            out.extend_from_slice(&draw.to_bytes());
        }
        out.extend_from_slice(self.details);
    }

    pub fn size(&self) -> usize {
        let pose = if self.pose.is_translation() { 0 } else { 24 };
        let draw = if self.draw.is_some() { DRAW_SIZE } else { 0 };
        HEADER_SIZE + pose + draw + self.details.len()
    }

    /// The frame of the row's kind, or the box around its points if it is a polygon or a polyline.
    #[inline]
    pub fn frame(&self, kind: &Kind, y_axis: YAxis) -> Rect {
        if !kind.shape.has_points() {
            return kind.frame;
        }
        let details = Details::read(self.details).expect("the batch wrote it");
        self.pose.around_points(&details.points, y_axis)
    }

    #[inline]
    pub fn bounds(&self, kinds: &[Kind], y_axis: YAxis) -> Rect {
        let kind = &kinds[self.kind as usize];
        self.pose.bounds(kind.shape, &self.frame(kind, y_axis), y_axis)
    }
}
