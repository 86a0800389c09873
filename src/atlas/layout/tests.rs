use super::*;

const TIGHT: Packing =
    Packing { max_size: 2048, padding: 0, extrude: 0, rotate: false, power_of_two: false };

/// Checks bounds and spacing by brute force, and returns the share of the pages that is used.
fn check(packing: &Packing, tiles: &[Size]) -> f64 {
    let layout = packing.lay_out(tiles);
    let edges = |tile: usize| {
        let Place { x, y, rotated, .. } = layout.places[tile];
        let (width, height) =
            (tiles[tile][usize::from(rotated)], tiles[tile][usize::from(!rotated)]);
        [[x, x + width], [y, y + height]]
    };
    let gap = 2 * packing.extrude + packing.padding;
    for (tile, place) in layout.places.iter().enumerate() {
        assert!(packing.rotate || !place.rotated);
        for ([start, end], side) in edges(tile).into_iter().zip(layout.pages[place.page as usize]) {
            let margin = packing.extrude.min((packing.page_side() - (end - start)) / 2);
            assert!(start >= margin && end + margin <= side, "tile {tile} leaves its page");
            assert!(side <= packing.max_size && (side.is_power_of_two() || !packing.power_of_two));
        }
        for other in (0..tile).filter(|&other| layout.places[other].page == place.page) {
            let mut axes = edges(tile).into_iter().zip(edges(other));
            assert!(
                axes.any(|(a, b)| a[1] + gap <= b[0] || b[1] + gap <= a[0]),
                "{tile} meets {other}"
            );
        }
    }
    let area = |sizes: &[Size]| sizes.iter().map(|[w, h]| f64::from(w * h)).sum::<f64>();
    area(tiles) / area(&layout.pages)
}

#[test]
fn random_tiles_stay_apart_and_on_their_pages() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let packing = Packing {
            max_size: rng.u32(16..300),
            padding: rng.u32(0..4),
            extrude: rng.u32(0..3),
            rotate: rng.bool(),
            power_of_two: rng.bool(),
        };
        let longest = [8, packing.page_side() / 3, packing.page_side()][rng.usize(..3)];
        let tiles: Vec<Size> =
            (0..rng.usize(1..120)).map(|_| [rng.u32(1..=longest), rng.u32(1..=longest)]).collect();
        check(&packing, &tiles);
    }
}

#[test]
fn the_sprites_of_real_games_pack_tightly() {
    let sets = [
        (include_str!("../../../tests/data/rects/pingus.txt"), 0.97),
        (include_str!("../../../tests/data/rects/supertux-creatures.txt"), 0.96),
        (include_str!("../../../tests/data/rects/wesnoth-terrain.txt"), 0.98),
        (include_str!("../../../tests/data/rects/wesnoth-units.txt"), 0.98),
    ];
    for (text, least) in sets {
        let sides: Vec<u32> = text.split_whitespace().map(|side| side.parse().unwrap()).collect();
        for packing in [TIGHT, Packing { rotate: true, ..TIGHT }] {
            let occupancy = check(&packing, sides.as_chunks().0);
            assert!(occupancy >= least, "{occupancy} with {packing:?}");
        }
    }
}
