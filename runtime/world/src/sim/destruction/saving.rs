//! Cut parts in a saved game. Their shapes are saved, and their looks come from their modules again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::{Deserialize, Serialize};
use transom_core::Id;
use transom_geometry::Shell;

use super::joints::Joint;
use super::parts::{self, Part, Shells};
use super::{Destruction, PartId, bodies};
use crate::entities::Entities;
use crate::scene::StaticScene;

#[derive(Serialize, Deserialize)]
struct SavedPart {
    module: Id,
    /// Which of the module's brushes and its model it has come of.
    solid: usize,
    shell: Shell,
    body: Id,
    joints: Vec<Joint>,
    is_pinned: bool,
    is_offcut: bool,
    has_kerf: bool,
    is_burnt: bool,
    is_shard: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedDestruction {
    parts: BTreeMap<PartId, SavedPart>,
    others: Destruction,
}

impl SavedDestruction {
    pub fn of(destruction: &Destruction) -> Self {
        let saved = |part: &Part| SavedPart {
            module: part.source_solid.module,
            solid: part.source_solid.index,
            shell: Shell::clone(&part.shell),
            body: part.body,
            joints: part.joints.clone(),
            is_pinned: part.is_pinned,
            is_offcut: part.is_offcut,
            has_kerf: part.has_kerf,
            is_burnt: part.is_burnt,
            is_shard: part.is_shard,
        };
        let parts = destruction.parts.iter().map(|(id, part)| (*id, saved(part))).collect();
        Self { parts, others: destruction.clone() }
    }

    /// Gives the entities of its bodies their shapes and their faces.
    pub fn into_destruction(self, scene: &StaticScene, entities: &mut Entities) -> Result<Destruction, String> {
        let (mut destruction, mut solids, mut shells) = (self.others, BTreeMap::new(), Shells::default());
        for (id, saved) in self.parts {
            let module = entities.get(saved.module).ok_or("a cut part has no module")?;
            let own = match solids.entry(saved.module) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(parts::source_solids(scene, saved.module, module, &mut shells)),
            };
            let solid = own.as_ref().and_then(|own| own.get(saved.solid));
            let solid = solid.ok_or_else(|| format!("the model of {} can no longer be cut", module.label()))?;
            if !saved.shell.is_usable() || saved.joints.iter().any(|joint| joint.strip.corners.len() < 3) {
                return Err(format!("a part of {} has no usable shape", module.label()));
            }
            let mut part = Part::new(solid, saved.shell);
            (part.body, part.joints, part.is_pinned) = (saved.body, saved.joints, saved.is_pinned);
            (part.is_offcut, part.has_kerf) = (saved.is_offcut, saved.has_kerf);
            (part.is_burnt, part.is_shard) = (saved.is_burnt, saved.is_shard);
            destruction.parts.insert(id, part);
        }
        destruction.offcuts = destruction.parts.values().filter(|part| part.is_offcut).count();
        for (id, body) in &destruction.bodies {
            let parts = Vec::from_iter(body.parts.iter().filter_map(|(part, _)| destruction.parts.get(part)));
            if let Some(entity) = entities.get_mut(*id).filter(|_| !parts.is_empty()) {
                bodies::give_shape(entity, &parts);
            }
        }
        Ok(destruction)
    }
}
