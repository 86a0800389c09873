//! What a normal map's own vectors say of how it was saved.

use serde::{Deserialize, Serialize};

use super::{Axes, LayerSettings, Picture, Transfer};

/// About how many places of a map are looked at: in a glance, and then if that leaves it open.
const SAMPLES: [usize; 2] = [200, 1500];
/// Fewer opaque pixels than this prove nothing.
const MIN_SAMPLES: usize = 12;

type Vector = [f32; 3];

/// A likely mistake in a normal map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum NormalWarning {
    /// It would be right if it were read with the other transfer.
    OtherTransfer,
    /// A view transform such as Filmic or AgX has squeezed it.
    ToneMapped,
    /// Its negative values were lost.
    Clipped,
    /// Its vectors are far from length 1, for no known reason.
    NotNormals,
    /// It faces another way than to the viewer. These axes would fix it, if any would.
    OtherSpace(Option<Axes>),
    GreenInverted,
}

enum Verdict {
    Good,
    Unknown,
    Suspect(NormalWarning),
}

pub fn examine(map: &Picture, settings: &LayerSettings, color: &Picture) -> Option<NormalWarning> {
    let [sparse, dense] = SAMPLES.map(|samples| (map.width * map.height / samples).isqrt().max(1));
    let look = |stride| look(map, settings, color, stride, dense.div_ceil(2));
    match look(sparse) {
        Verdict::Good => None,
        _ => match look(dense) {
            Verdict::Suspect(warning) => Some(warning),
            _ => None,
        },
    }
}

/// Looks at places that are `stride` apart, and at the pixels that are a `step` from each.
fn look(
    map: &Picture,
    settings: &LayerSettings,
    color: &Picture,
    stride: usize,
    step: usize,
) -> Verdict {
    // Rows are staggered, so that no stripe or grid in the art can hide between the columns.
    let rows = (0..map.height).step_by(stride).enumerate();
    let places = rows
        .flat_map(|(row, y)| (row * 7 % stride..map.width).step_by(stride).map(move |x| (x, y)));
    let is_opaque = |x: usize, y: usize| {
        x < map.width && y < map.height && color.alpha(x, y).min(map.alpha(x, y)) > 0.98
    };
    let places: Vec<_> = places.filter(|&(x, y)| is_opaque(x, y)).collect();
    if places.len() < MIN_SAMPLES {
        return Verdict::Unknown;
    }
    let raw = |x, y, transfer| map.rgb(x, y, transfer).map(|value| value / 127.5 - 1.0);
    let all = |transfer| Vec::from_iter(places.iter().map(|&(x, y)| raw(x, y, transfer)));
    let stored = all(settings.transfer);
    if share(&stored, is_unit) < 0.8 {
        let other =
            if settings.transfer == Transfer::Srgb { Transfer::Linear } else { Transfer::Srgb };
        if let Some(warning) = wrong_length(&stored, &all(other)) {
            return Verdict::Suspect(warning);
        }
    }
    if let Some(warning) = wrong_space(
        &Vec::from_iter(stored.iter().map(|&vector| settings.to_view(vector))),
        settings,
    ) {
        return Verdict::Suspect(warning);
    }
    green(&places, step, |x, y| {
        is_opaque(x, y).then(|| settings.to_view(raw(x, y, settings.transfer)))
    })
}

fn length([x, y, z]: Vector) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

fn is_unit(vector: Vector) -> bool {
    (length(vector) - 1.0).abs() < 0.04
}

fn share(vectors: &[Vector], test: impl Fn(Vector) -> bool) -> f32 {
    vectors.iter().filter(|&&vector| test(vector)).count() as f32 / vectors.len() as f32
}

fn wrong_length(stored: &[Vector], with_other_transfer: &[Vector]) -> Option<NormalWarning> {
    let unit = share(stored, is_unit);
    let other_unit = share(with_other_transfer, is_unit);
    if share(stored, |[x, y, z]| x.min(y) < -0.98 && length([x, y, z]) > 1.1) > 0.3 {
        Some(NormalWarning::Clipped)
    } else if other_unit > 0.7 && other_unit > unit + 0.3 {
        Some(NormalWarning::OtherTransfer)
    } else if share(stored, |[x, y, z]| x.max(y).max(z) < 0.72 && length([x, y, z]) < 0.95) > 0.7
        && share(stored, |[x, y, z]| x + y + z > 0.5) > 0.5
    {
        Some(NormalWarning::ToneMapped)
    } else {
        (share(stored, |vector| (length(vector) - 1.0).abs() > 0.25) > 0.6)
            .then_some(NormalWarning::NotNormals)
    }
}

/// What a camera sees faces it, so little of it is edge on, and the mean points its way.
fn wrong_space(vectors: &[Vector], settings: &LayerSettings) -> Option<NormalWarning> {
    let sum = [0, 1, 2].map(|axis| vectors.iter().map(|vector| vector[axis]).sum());
    let mean = sum.map(|part: f32| part / length(sum));
    if share(vectors, |[.., z]| z < 0.05) < 0.15 || mean[2] > 0.8 {
        return None;
    }
    // From the front, the back, the right and the left of a world whose Z is up; and Z away.
    let views = [[1, 3, -2], [-1, 3, 2], [2, 3, 1], [-2, 3, -1], [1, 2, -3]].map(Axes);
    let is_as_stored = settings.axes.is_none() && !settings.y_down;
    Some(NormalWarning::OtherSpace(
        views.into_iter().find(|axes| is_as_stored && axes.apply(mean)[2] > 0.93),
    ))
}

/// A real surface has no twist: its slope along x changes with y just as its slope along y changes
/// with x. With green inverted, the two changes are opposite.
fn green(
    places: &[(usize, usize)],
    step: usize,
    at: impl Fn(usize, usize) -> Option<Vector>,
) -> Verdict {
    // Differences smaller than this are mostly rounding.
    const FAINT: f32 = 0.02;
    let slopes = |x, y| at(x, y).filter(|[.., z]| *z > 0.2).map(|[x, y, z]| [x / z, y / z]);
    let vote = |&(x, y): &(usize, usize)| {
        let [a, b, c, d] = [
            slopes(x, y)?,
            slopes(x + step, y)?,
            slopes(x, y + step)?,
            slopes(x + step, y + step)?,
        ];
        let upward = a[0] + b[0] - c[0] - d[0];
        let rightward = b[1] + d[1] - a[1] - c[1];
        Some(2.0 * upward * rightward / (upward * upward + rightward * rightward + FAINT * FAINT))
    };
    let (sum, squares) = places
        .iter()
        .filter_map(vote)
        .fold((0.0, 0.0), |(sum, squares), vote| (sum + vote, squares + vote * vote));
    if sum < -3.0 * f32::sqrt(squares) && sum < -0.4 * squares {
        Verdict::Suspect(NormalWarning::GreenInverted)
    } else if sum > f32::sqrt(squares) {
        Verdict::Good
    } else {
        Verdict::Unknown
    }
}
