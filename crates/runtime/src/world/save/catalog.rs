//! The record that says which project a save belongs to, and which worlds it has changes to.

use super::Error;
use super::encoding::{Input, Output};
use super::keys::{self, SectionId};
use super::matching::WorldList;
use super::store::{Transaction, Tree};
use crate::world::{Result, World};

#[derive(Clone, Default, PartialEq)]
pub struct Catalog {
    pub project: String,
    /// The index's worlds when sections were last assigned to them.
    pub build: WorldList,
    pub sections: Vec<Section>,
}

/// The part of a save that holds one world's changes.
#[derive(Clone, PartialEq)]
pub struct Section {
    pub id: SectionId,
    pub world: String,
    /// The hash of the world file that the section's slots refer to.
    pub base: [u8; 32],
    /// Whether it has a fingerprint of every object in that file.
    pub is_complete: bool,
    /// Whether another section has taken over the world of its name.
    pub is_displaced: bool,
}

impl Section {
    pub fn new(id: SectionId, world: &World<'_>) -> Result<Self> {
        Ok(Self {
            id,
            world: world.name()?.to_owned(),
            base: world.hash(),
            is_complete: false,
            is_displaced: false,
        })
    }
}

impl Catalog {
    pub fn read(tree: &impl Tree) -> Result<Self> {
        let catalog = tree.get(keys::CATALOG, |record| {
            let mut input = Input(record);
            let project = input.text()?;
            let build = WorldList::read(&mut input)?;
            let sections = input.list(|input| {
                let [is_complete, is_displaced] = input.flags()?;
                let id = SectionId(input.small()?);
                Ok(Section {
                    id,
                    world: input.text()?,
                    base: input.array()?,
                    is_complete,
                    is_displaced,
                })
            })?;
            Ok(Self { project, build, sections })
        })?;
        catalog.ok_or_else(|| Error::damaged("it has no catalog"))
    }

    pub fn write(&self, transaction: &mut Transaction<'_>) {
        let mut out = Output::default();
        out.text(&self.project);
        self.build.write(&mut out);
        out.varint(self.sections.len() as u64);
        for section in &self.sections {
            out.flags([section.is_complete, section.is_displaced]);
            out.varint(section.id.0.into());
            out.text(&section.world);
            out.0.extend(section.base);
        }
        transaction.put(keys::CATALOG, &out.0);
    }

    /// Returns the index in `sections` of the one that has a world's changes.
    pub fn find(&self, world: &str) -> Option<usize> {
        self.sections.iter().position(|section| section.world == world && !section.is_displaced)
    }

    /// Fails unless the world is of this save's project, under any of its names.
    pub fn check_project(&self, world: &World<'_>) -> Result<()> {
        if world.project()? == self.project
            || world.level_table()?.previous_names.project.contains(&self.project)
        {
            return Ok(());
        }
        let first = self.sections.first().map_or("", |section| &section.world);
        Err(Error::OtherWorld { project: self.project.as_str().into(), world: first.into() }.into())
    }
}
