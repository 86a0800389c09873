use super::*;

const TIGHT: Packing = Packing {
    max_size: 2048,
    padding: 0,
    extrude: 0,
    rotate: false,
    power_of_two: false,
    texel_unit: 1,
    cell_unit: 1,
    page_unit: 1,
};

/// Checks bounds and spacing by brute force, and returns the share of the pages that is used.
fn check(packing: &Packing, images: &[Size], layout: &Layout) -> f64 {
    let edges = |image: usize| {
        let Place { x, y, rotated, .. } = layout.places[image];
        let width = images[image][usize::from(rotated)];
        let height = images[image][usize::from(!rotated)];
        [[x, x + width], [y, y + height]]
    };
    let gap = 2 * packing.extrude + packing.padding;
    let apart = |a: [u32; 2], b: [u32; 2]| {
        let cell_end = (a[1].next_multiple_of(packing.texel_unit) + packing.extrude)
            .next_multiple_of(packing.cell_unit);
        a[1] + gap <= b[0] && cell_end + packing.extrude <= b[0]
    };
    for (image, place) in layout.places.iter().enumerate() {
        assert!(packing.rotate || !place.rotated);
        for ([start, end], side) in edges(image).into_iter().zip(layout.pages[place.page as usize])
        {
            let unit = packing.texel_unit;
            let margin =
                packing.extrude.min((packing.page_side() - (end - start)) / 2 / unit * unit);
            assert!(start.is_multiple_of(unit) && side.is_multiple_of(packing.page_unit));
            assert!(start >= margin && end + margin <= side, "image {image} leaves its page");
            assert!(side <= packing.max_size && (side.is_power_of_two() || !packing.power_of_two));
        }
        for other in (0..image).filter(|&other| layout.places[other].page == place.page) {
            let mut axes = edges(image).into_iter().zip(edges(other));
            assert!(axes.any(|(a, b)| apart(a, b) || apart(b, a)), "{image} meets {other}");
        }
    }
    let area = |sizes: &[Size]| sizes.iter().map(|[w, h]| f64::from(w * h)).sum::<f64>();
    area(images) / area(&layout.pages)
}

#[test]
fn random_images_stay_apart_and_on_their_pages() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let packing = Packing {
            max_size: rng.u32(16..300),
            padding: rng.u32(0..4),
            extrude: rng.u32(0..3),
            rotate: rng.bool(),
            power_of_two: rng.bool(),
            ..TIGHT
        };
        let packing =
            match packing.for_textures(rng.u32(..6).saturating_sub(2), [1, 4][rng.usize(..2)]) {
                aligned if aligned.page_side() >= 16 => aligned,
                _ => packing,
            };
        let longest = [8, packing.page_side() / 3, packing.page_side()][rng.usize(..3)];
        let size = |rng: &mut fastrand::Rng| [rng.u32(1..=longest), rng.u32(1..=longest)];
        let old: Vec<Size> = (0..rng.usize(1..120)).map(|_| size(&mut rng)).collect();
        let before = packing.lay_out(&old);
        check(&packing, &old, &before);

        // With a lock: some images go, some change, some are new, and some claim another's place.
        let mut images = Vec::new();
        let mut pins = Vec::new();
        let mut kept = Vec::new();
        for (place, old) in before.places.iter().copied().zip(old) {
            let fate = rng.u8(..12);
            kept.extend((fate > 3).then_some((images.len(), place)));
            images.extend((fate != 0).then(|| if fate == 1 { size(&mut rng) } else { old }));
            pins.extend((fate != 0).then_some((fate != 2).then_some((place, old))));
            if fate == 11 {
                images.push(size(&mut rng));
                pins.push(Some((place, old)));
            }
        }
        let pins = crate::atlas::Pins { pages: before.pages, images: pins };
        let after = packing.lay_out_around(&images, &pins);
        check(&packing, &images, &after);
        assert!(kept.iter().all(|&(image, place)| after.places[image] == place), "seed {seed}");
        // A lock from other settings may be of little use, but must do no harm.
        let other = Packing { padding: 3, rotate: false, ..TIGHT }.for_textures(seed as u32 % 2, 1);
        check(&other, &images, &other.lay_out_around(&images, &pins));
    }
}

fn real_sizes(set: &str) -> Vec<Size> {
    let path = format!("{}/../../tests/data/rects/{set}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let sides: Vec<u32> = text.split_whitespace().map(|side| side.parse().unwrap()).collect();
    sides.as_chunks().0.to_vec()
}

#[test]
fn the_sprites_of_real_games_pack_as_tightly_as_with_the_best_tuned_peer() {
    let peers = [
        ("pingus", 0.9885, 3),
        ("supertux-creatures", 0.9772, 1),
        ("wesnoth-terrain", 0.9947, 6),
        ("wesnoth-units", 0.9909, 3),
    ];
    for (set, least, pages) in peers {
        let images = real_sizes(set);
        for packing in [TIGHT, Packing { rotate: true, ..TIGHT }] {
            let layout = packing.lay_out(&images);
            let occupancy = check(&packing, &images, &layout);
            assert!(occupancy >= least && layout.pages.len() <= pages, "{set}: {occupancy}");
        }
    }
}

#[test]
fn the_number_of_threads_does_not_matter() {
    let packing = Packing { max_size: 1024, ..TIGHT };
    let images = real_sizes("pingus");
    let [one, many] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| packing.lay_out(&images[..200]).places)
    });
    assert_eq!(one, many);
}

#[test]
fn a_page_is_not_made_a_strip_to_save_a_few_texels() {
    let [width, height] = TIGHT.lay_out(&[[16, 16]; 101]).pages[0];
    assert!(width.max(height) <= 4 * width.min(height) && width * height <= 105 * 256);
}
