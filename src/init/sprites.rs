//! Pictures become sprites, and the layers of sprites. A name proposes, and pixels decide.

use std::collections::{BTreeMap, BTreeSet};

use assetc_image::sprite::Transfer;

use super::look::Look;
use super::names;
use super::names::{Role, Suffixed};

pub struct Sprite {
    /// The path that its files start with.
    pub(super) base: String,
    pub(super) id: String,
    pub(super) color: String,
    /// Each layer's file, and whether that is in sRGB.
    pub(super) layers: Layers,
    pub(super) longest_side: usize,
}

impl Sprite {
    pub fn layer_names(&self) -> impl Iterator<Item = &'static str> {
        self.layers.keys().map(|role| role.key())
    }
}

type Layers = BTreeMap<Role, (String, bool)>;

pub fn gather(
    looks: &BTreeMap<&str, Look>,
    left_out: &mut BTreeMap<String, String>,
) -> Vec<Sprite> {
    let (mut layers, taken) = find_layers(looks, left_out);
    let colors: Vec<_> = looks.keys().copied().filter(|name| !taken.contains(name)).collect();

    // `icon_d.png` among plain pictures is no diffuse map. Layers, or being the rule, show one.
    let suffix = |name| as_color(name).map(|color| &names::stem(name)[color.base.len()..]);
    let with_layers = layers.keys().filter(|(name, base)| *base != names::stem(name));
    let mut proven: BTreeSet<_> = with_layers.filter_map(|(name, _)| suffix(name)).collect();
    if colors.iter().all(|name| as_color(name).is_some_and(|color| color.word.len() > 1)) {
        proven.extend(colors.iter().filter_map(|name| suffix(name)));
    }
    let sprite = |name| {
        let stem = names::stem(name);
        let stands_alone = layers.contains_key(&(name, stem));
        let suffix = suffix(name).filter(|suffix| proven.contains(suffix) && !stands_alone);
        let base = &stem[..stem.len() - suffix.map_or(0, str::len)];
        Sprite {
            base: base.to_owned(),
            id: String::new(),
            color: name.to_owned(),
            layers: layers.remove(&(name, base)).unwrap_or_default(),
            longest_side: looks[name].size[0].max(looks[name].size[1]),
        }
    };
    let mut sprites: Vec<_> = colors.into_iter().map(sprite).collect();
    sprites.sort_by_cached_key(|sprite| {
        (sprite.base.clone(), sprite.layers.is_empty(), rank(&sprite.color))
    });
    sprites.dedup_by(|again, first| {
        if again.base == first.base {
            left_out.insert(again.color.clone(), format!("{} has the same name", first.color));
        }
        again.base == first.base
    });
    leave_out_twins(&mut sprites, looks, left_out);
    let root = names::common_folder(sprites.iter().map(|sprite| &*sprite.base)).len();
    sprites.iter_mut().for_each(|sprite| sprite.id = sprite.base[root..].to_owned());
    sprites
}

/// The layers of each colour file, with the base that they share; and the files that are no sprites.
fn find_layers<'a>(
    looks: &BTreeMap<&'a str, Look>,
    left_out: &mut BTreeMap<String, String>,
) -> (BTreeMap<(&'a str, &'a str), Layers>, BTreeSet<&'a str>) {
    let mut by_rank: Vec<_> = looks.keys().copied().collect();
    by_rank.sort_by_cached_key(|name| rank(name));
    let mut owners = BTreeMap::new();
    let suffixed = by_rank.iter().filter_map(|name| Some((as_color(name)?.base, *name)));
    let (long, short): (Vec<_>, Vec<_>) =
        suffixed.partition(|(base, name)| names::stem(name).len() > base.len() + 2);
    let bare = by_rank.iter().map(|name| (names::stem(name), *name));
    // `a_color` owns `a_normal` before `a` does, but `a_d` only after.
    for (base, name) in long.into_iter().chain(bare).chain(short) {
        owners.entry(base).or_insert(name);
    }

    let mut maps: Vec<_> =
        by_rank.iter().filter_map(|name| Some((*name, names::suffixed(name)?))).collect();
    maps.sort_by_key(|(_, map)| map.role);
    let (mut found, mut taken) = (BTreeMap::<_, Layers>::new(), BTreeSet::new());
    for (name, Suffixed { base, word, role }) in maps {
        let Some(&owner) = owners.get(base).filter(|owner| !taken.contains(*owner)) else {
            continue;
        };
        let (look, color) = (&looks[name], &looks[owner]);
        let has = |role| found.get(&(owner, base)).is_some_and(|layers| layers.contains_key(&role));
        let is_same_size = look.size == color.size;
        let is_map = match role {
            Role::Color => false,
            Role::Normal => look.normals.is_some(),
            Role::Other => is_same_size,
            _ if word.len() > 1 => look.is_grey && is_same_size,
            // One letter may as well mean south, shadow, open or hover.
            Role::Height => look.is_grey && is_same_size && !color.is_grey,
            _ => look.is_grey && is_same_size && has(Role::Normal),
        };
        if !is_map {
            continue;
        }
        taken.insert(name);
        let reason = match role {
            _ if !is_same_size => format!("it is a normal map, but not the size of {owner}"),
            _ if has(role) => format!("{owner} has another `{}`", role.key()),
            Role::Height if has(Role::Normal) => format!("{owner} has a normal map"),
            Role::Other => format!("the default material has no field for {word}"),
            _ => {
                let layer = (name.to_owned(), look.normals == Some(Transfer::Srgb));
                found.entry((owner, base)).or_default().insert(role, layer);
                continue;
            }
        };
        left_out.insert(name.to_owned(), reason);
    }
    (found, taken)
}

/// The frames of `run.aseprite` would have the ids of `run_0001.png` and so on, and `panel.9.png`
/// that of `panel.png`.
fn leave_out_twins(
    sprites: &mut Vec<Sprite>,
    looks: &BTreeMap<&str, Look>,
    left_out: &mut BTreeMap<String, String>,
) {
    let mut exported = BTreeSet::new();
    let mut nine_patches = BTreeSet::new();
    for sprite in &*sprites {
        exported.extend(sprite.base.strip_suffix("_0001").map(str::to_owned));
        if looks[&*sprite.color].is_nine_patch {
            nine_patches.extend(sprite.base.strip_suffix(".9").map(str::to_owned));
        }
    }
    sprites.retain(|sprite| {
        let reason = if looks[&*sprite.color].is_animated && exported.contains(&sprite.base) {
            "its frames lie beside it"
        } else if nine_patches.contains(&sprite.base) {
            "a nine-patch has the same name"
        } else {
            return true;
        };
        left_out.insert(sprite.color.clone(), reason.to_owned());
        false
    });
}

fn as_color(name: &str) -> Option<Suffixed<'_>> {
    names::suffixed(name).filter(|name| name.role == Role::Color)
}

/// Of one picture in several formats, the first is taken.
fn rank(name: &str) -> u8 {
    match &*names::extension(name) {
        "png" => 0,
        "jpg" | "jpeg" => 2,
        _ => 1,
    }
}
