//! `--sprite` and `--layer`.

use assetc_pipeline::import::canonical;
use assetc_runtime::world::{Hit, Hits};

use super::args::Filter;

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.sprite.is_empty() && self.layer.is_empty()
    }

    pub fn apply<'w, H: Hit<'w>>(&self, hits: impl Hits<'w, H>) -> impl Hits<'w, H> {
        let sprites: Vec<String> =
            self.sprite.iter().map(|name| canonical(name).into_owned()).collect();
        hits.only(move |object| {
            allows(&sprites, object.sprite()) && allows(&self.layer, object.layer())
        })
    }
}

/// An empty list allows everything, and an empty name stands for none.
fn allows(names: &[String], name: Option<&str>) -> bool {
    names.is_empty() || names.iter().any(|allowed| allowed == name.unwrap_or_default())
}
