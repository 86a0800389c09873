//! A build's output: a list of artifacts, and the index that names them.
//!
//! Budgets and publishing work on the list. Packaging, `diff` and the preview get the same list
//! back from the index, with `Index::files`.

pub mod artifact;
pub(super) mod budget;
pub(super) mod content;
pub(super) mod index;
mod lines;
pub mod lock;
pub mod names;
pub mod publish;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use assetc_runtime::index::{FILE_NAME, Index};
use assetc_runtime::world::World;

use self::artifact::{Artifact, Data, Role};
use crate::cache::{Store, StoreError};
use crate::disk;
use crate::export::{self, Exporter, sidecars};
use crate::project::FileNames;

pub struct Output<'a> {
    /// All but the index, by their final names.
    pub artifacts: BTreeMap<String, Artifact<'a>>,
    file_names: FileNames,
    index: Index,
    /// Made when it is first asked for, so that pages can be on their way to disk meanwhile.
    index_file: OnceLock<Artifact<'a>>,
}

impl<'a> Output<'a> {
    pub fn new(index: Index, file_names: FileNames) -> Self {
        Self { artifacts: BTreeMap::new(), file_names, index, index_file: OnceLock::new() }
    }

    /// Gives an artifact its final name, and lists it in the index.
    pub fn add(&mut self, mut artifact: Artifact<'a>) {
        if self.is_hashed(&artifact) {
            artifact.name = names::with_hash(&artifact.name, artifact.data.digest());
        }
        index::list(&mut self.index, artifact.name.clone(), &artifact.role);
        self.artifacts.insert(artifact.name.clone(), artifact);
    }

    pub fn is_hashed(&self, artifact: &Artifact<'_>) -> bool {
        self.file_names == FileNames::Hashed && !artifact.role.has_fixed_name()
    }

    /// Runs an export on what has been added so far, and adds its files.
    pub fn export(
        &mut self,
        exporter: &Exporter,
        settings: export::Settings<'_>,
        store: &Store,
    ) -> Result<(), StoreError> {
        // Most engines know only one rate for an animation.
        let mut animations = self.index.animations.clone();
        for animation in animations.values_mut() {
            *animation = animation.with_constant_rate();
        }
        std::mem::swap(&mut self.index.animations, &mut animations);
        let open_world = |name: &str| self.open_world(name, store);
        let files = (exporter.write)(&export::Input {
            index: &self.index,
            settings,
            open_world: &open_world,
        });
        self.index.animations = animations;

        self.index.exports.entry(exporter.key.to_owned()).or_default();
        for export::File { name, bytes } in files? {
            self.add(Artifact {
                name,
                role: Role::Export { key: exporter.key },
                data: Data::in_memory(bytes),
            });
        }
        Ok(())
    }

    /// A world may be far larger than the memory, so it is mapped from a temporary copy.
    fn open_world(&self, name: &str, store: &Store) -> Result<World<'static>, StoreError> {
        let artifact = &self.artifacts[&self.index.worlds[name].file];
        let mut file = store.scratch().map_err(StoreError::Write)?;
        artifact.data.write_to(store, &mut file)?.map_err(StoreError::Write)?;
        World::from_file(&file).map_err(|error| StoreError::Write(io::Error::other(error)))
    }

    /// Adds the sidecars that the exports need.
    pub fn add_sidecars(&mut self) {
        for (name, sidecar) in sidecars::of(&self.index) {
            let role = Role::Sidecar { export: sidecar.export };
            self.add(Artifact { name, role, data: Data::in_memory(sidecar.text.into_bytes()) });
        }
    }

    /// Takes in what Godot has added to the sidecars in `out`, so that publishing loses none of it.
    pub fn merge_sidecars(&mut self, out: &Path) {
        for (name, sidecar) in sidecars::of(&self.index) {
            if let Ok(Ok(found)) = disk::read(&out.join(&name)).map(String::from_utf8)
                && let Some(artifact) = self.artifacts.get_mut(&name)
            {
                artifact.data = Data::in_memory(sidecar.merge(&found).into_bytes());
            }
        }
    }

    pub fn index(&self) -> &Artifact<'a> {
        self.index_file.get_or_init(|| {
            let expected_size = 300 * self.index.sprites.len();
            let data = Data::in_memory(lines::to_lines(&self.index, 2, expected_size));
            Artifact { name: FILE_NAME.to_owned(), role: Role::Index, data }
        })
    }

    /// Every artifact, with the index last.
    pub fn all(&self) -> impl Iterator<Item = &Artifact<'a>> {
        self.artifacts.values().chain([self.index()])
    }
}

#[cfg(test)]
mod tests {
    use assetc_runtime::world::Rect;

    use super::content::Content;
    use super::*;

    /// Writes the x of each object of `yard`, as a file of a kind that no other export has.
    const POSITIONS: Exporter = Exporter {
        key: "positions",
        write: |input| {
            let mut bytes = vec![0xFF, 0x00];
            let world = (input.open_world)("yard")?;
            for object in world.query(Rect::EVERYWHERE) {
                bytes.extend(object.unwrap().position()[0].to_le_bytes());
            }
            Ok(vec![export::File { name: "positions.bin".to_owned(), bytes }])
        },
        ..Exporter::DEFAULT
    };

    #[test]
    fn an_export_can_read_a_world_and_write_any_bytes() {
        let fixture =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/format-1/output");
        let file = fixture.join(&Index::open(&fixture).unwrap().worlds["yard"].file);
        let objects = World::open(&file).unwrap().len();
        let cache = tempfile::tempdir().unwrap();
        let store = Store::open(cache.path());
        let content = Content::from_bytes(&store, &std::fs::read(file).unwrap()).ok().unwrap();

        let mut output = Output::new(Index::default(), FileNames::Hashed);
        let role = Role::World {
            name: "yard",
            objects,
            cells: 0,
            hash: content.digest,
            signature: Default::default(),
        };
        output.add(Artifact { name: "yard.world".to_owned(), role, data: Data::Cached(&content) });
        let settings = export::Settings { nearest: false, java_package: "" };
        assert!(output.export(&POSITIONS, settings, &store).is_ok());

        assert_eq!(output.index.exports["positions"], ["positions.bin"]);
        assert!(names::is_output_name("positions.bin"));
        assert!(objects > 0);
        assert_eq!(output.artifacts["positions.bin"].data.size() as usize, 2 + 8 * objects);
    }
}
