use super::*;

fn mesh_of(size: [i32; 2], budget: usize, is_visible: impl Fn(i32, i32) -> bool) -> Mesh {
    let alpha = |at| [0, 0, 0, u8::from(is_visible(at % size[0], at / size[0]))];
    mesh(&Vec::from_iter((0..size[0] * size[1]).map(alpha)), size.map(|side| side as u32), budget)
}

#[test]
fn triangles_cover_all_that_filtering_shows_of_random_shapes_and_never_overlap() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let size @ [width, height] = [rng.i32(1..40), rng.i32(1..40)];
        let budget = rng.usize(4..=16);
        let blob =
            |_| (rng.i32(0..width), rng.i32(0..height), rng.i32(1..12).pow(2), rng.i32(0..9));
        let blobs = Vec::from_iter((0..=seed % 6).map(blob));
        let is_visible = |x: i32, y: i32| {
            let within = |&(a, b, reach, squash): &(i32, i32, i32, i32)| {
                (x - a).pow(2) * squash + (y - b).pow(2) * (8 - squash) < reach
            };
            (0..width).contains(&x) && (0..height).contains(&y) && blobs.iter().any(within)
        };
        let mesh = mesh_of(size, budget, is_visible);
        assert!(mesh.vertices.len() <= budget && mesh.triangles.len() + 2 == mesh.vertices.len());
        assert!(mesh.vertices.iter().all(|&[x, y]| x as i32 <= width && y as i32 <= height));

        // In halves of a texel, so that every corner of what filtering reaches is tried.
        let corner = |number: u16| mesh.vertices[usize::from(number)].map(|at| 2 * at as i32);
        let triangles = Vec::from_iter(mesh.triangles.iter().map(|numbers| numbers.map(corner)));
        let area: i64 = triangles.iter().map(|triangle| double_area(triangle).abs()).sum();
        let corners = Vec::from_iter((0..mesh.vertices.len() as u16).map(corner));
        assert_eq!((area, area as f64 / 8.0), (double_area(&corners), mesh.area()), "seed {seed}");
        for (x, y) in (0..=2 * width).flat_map(|x| (0..=2 * height).map(move |y| (x, y))) {
            let depths = Vec::from_iter(triangles.iter().map(|&[a, b, c]| {
                let side =
                    |p: Point, q: Point| (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
                side(a, b).min(side(b, c)).min(side(c, a))
            }));
            let near = |half: i32| half / 2 - 1..=(half + 1) / 2;
            let shows = near(x).any(|x| near(y).any(|y| is_visible(x, y)));
            assert!(!shows || depths.iter().any(|&depth| depth >= 0), "seed {seed}: {x}, {y}");
            assert!(depths.iter().filter(|&&depth| depth > 0).count() <= 1, "seed {seed}");
        }
    }
}

#[test]
fn plain_shapes_get_the_plain_answer() {
    assert_eq!(mesh_of([3, 2], 8, |_, _| false), Mesh::default());
    assert_eq!(mesh_of([3, 2], 8, |_, _| true).vertices, [[3, 0], [3, 2], [0, 2], [0, 0]]);
    // A U has its notch cut out whichever way it opens, less a texel all round for filtering.
    let is_u = |x: i32, y: i32| !(20..80).contains(&x) || y >= 70;
    for mesh in [mesh_of([100, 90], 8, is_u), mesh_of([90, 100], 8, |x, y| is_u(y, x))] {
        assert_eq!((mesh.vertices.len(), mesh.area()), (8, 9000.0 - 58.0 * 69.0));
    }
}

#[test]
fn a_disc_gets_nearly_the_regular_octagon() {
    let disc = mesh_of([300, 300], 8, |x, y| (2 * x - 299).pow(2) + (2 * y - 299).pow(2) < 90_000);
    let octagon = 2.0 * (2f64.sqrt() - 1.0) * 300.0 * 300.0;
    assert!(disc.area() < 1.01 * octagon, "{disc:?}");
}
