//! Planting and clearing. A species' seed fixes the places where its trees may stand, so painting twice adds nothing.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3Swizzles};
use transom_core::Id;
use transom_level::foliage::{Cover, Footing, Sapling, chance, span};
use transom_level::{Foliage, Kind, Object, Species};

use super::landscape::{self, Dab};
use crate::document::Transaction;
use crate::error::EditError;
use crate::query::{self, Foothold, Ground};

/// More places than this would take minutes to try.
const MAX_PLACES: f32 = 2e7;

/// The trees that are in the way of new ones, by squares as wide as the spacing.
struct Neighbours(f32, HashMap<IVec2, Vec<Vec2>>);

impl Neighbours {
    fn square(&self, at: Vec2) -> IVec2 {
        (at / self.0).floor().as_ivec2()
    }

    fn add(&mut self, at: Vec2) {
        self.1.entry(self.square(at)).or_default().push(at);
    }

    fn crowd(&self, at: Vec2) -> bool {
        let near = span([-1, 1].map(|offset| self.square(at) + offset)).filter_map(|square| self.1.get(&square));
        near.flatten().any(|other| other.distance(at) < self.0)
    }
}

fn cells(area: [Vec2; 2], side: f32) -> Result<impl Iterator<Item = IVec2>, EditError> {
    if ((area[1] - area[0]) / side).element_product() > MAX_PLACES {
        return Err(EditError::AreaTooLarge);
    }
    Ok(span(area.map(|corner| (corner / side).floor().as_ivec2())))
}

pub fn plant(tx: &mut Transaction, species: &[Id], dab: Dab) -> Result<(), EditError> {
    // What lies far above the dab is left bare, as a roof is.
    let ceiling = |at: Vec2| dab.center.y + (at.distance(dab.center.xz()) * 0.4).max(1.5);
    plant_area(tx, species, dab.area(), ceiling, |at| (dab.falloff(at) * 8.0).min(1.0) * dab.strength)
}

/// What a plant would stand on, if its species' rules allow it there.
fn foothold(ground: &Ground, species: &Species, at: Vec2, ceiling: f32) -> Option<Foothold> {
    ground.under(at, ceiling).filter(|under| {
        species.grows_on(under.height, under.normal)
            && species.layer.is_none_or(|layer| under.footing == Footing::TERRAIN && ground.wears(layer, at))
    })
}

/// Removes the plants on terrain that their species' rules do not allow.
pub(crate) fn weed(tx: &mut Transaction, ids: &[Id], area: [Vec2; 2]) -> Result<(), EditError> {
    let (ground, mut objects) = (Ground::new(tx, area), query::copies_of(tx, ids.iter().copied()));
    for (_, object) in &mut objects {
        let Kind::Foliage(foliage) = &mut object.kind else { continue };
        let species = foliage.species();
        let goes = |at: Vec2, footing: Footing| {
            footing == Footing::TERRAIN
                && at.clamp(area[0], area[1]) == at
                && foothold(&ground, &species, at, f32::MIN).is_none()
        };
        foliage.remove(area, |tree| goes(tree.at, tree.footing));
        for cell in cells(area, 1.0)?.take_while(|_| species.is_grass) {
            let cover = foliage.cover(cell);
            if cover.share > 0 && goes(cell.as_vec2() + 0.5, cover.footing) {
                foliage.set_cover(cell, Cover::BARE);
            }
        }
    }
    tx.put(objects)
}

/// `share` is of each species' density. Above `ceiling`, only terrain is planted.
pub(crate) fn plant_area(
    tx: &mut Transaction,
    ids: &[Id],
    area: [Vec2; 2],
    ceiling: impl Fn(Vec2) -> f32,
    share: impl Fn(Vec2) -> f32,
) -> Result<(), EditError> {
    let (ground, mut planted) = (Ground::new(tx, area), Vec::<(Id, Foliage)>::new());
    for (id, mut foliage) in ids.iter().filter_map(|id| Some((*id, tx.object(*id).and_then(Object::foliage)?.clone())))
    {
        let (species, seed) = (foliage.species(), foliage.seed);
        let foothold = |at: Vec2| foothold(&ground, &species, at, ceiling(at));
        if species.is_grass {
            for cell in cells(area, 1.0)? {
                let wanted = (share(cell.as_vec2() + 0.5) * 255.0) as u32;
                if let Some(under) =
                    (wanted > foliage.cover(cell).share).then(|| foothold(cell.as_vec2() + 0.5)).flatten()
                {
                    foliage.set_cover(cell, Cover { footing: under.footing, share: wanted });
                }
            }
        } else {
            let (side, mut neighbours) = (species.density.sqrt().recip(), Neighbours(species.spacing, HashMap::new()));
            let others = tx
                .indexes()
                .landscape
                .species()
                .map(|(_, foliage)| foliage)
                .chain(planted.iter().map(|(_, foliage)| foliage));
            let around = [area[0] - side - species.spacing, area[1] + side + species.spacing];
            others
                .filter(|other| !other.species().is_grass)
                .flat_map(|other| other.saplings(around))
                .for_each(|tree| neighbours.add(tree.at));
            for cell in cells(area, side)? {
                let ([x, z, rank, _], [scale, yaw, ..]) = (chance(seed, cell), chance(!seed, cell));
                let at = (cell.as_vec2() + Vec2::new(x, z)) * side;
                if let Some(under) = (rank < share(at) && !neighbours.crowd(at)).then(|| foothold(at)).flatten() {
                    foliage.add(species.sapling(at, under.footing, under.normal, [scale, yaw]));
                    neighbours.add(at);
                }
            }
        }
        planted.push((id, foliage));
    }
    planted
        .into_iter()
        .try_for_each(|(id, planted)| landscape::change_foliage(tx, id, |foliage| foliage.clone_from(&planted)))
}

/// Takes a share of what is under a dab: all of it at 1.
pub fn thin(tx: &mut Transaction, species: &[Id], dab: Dab, share: f32) -> Result<(), EditError> {
    let (seed, covers) = (dab.center.x.to_bits() ^ dab.center.z.to_bits().rotate_left(16), |at| dab.falloff(at) > 0.0);
    let goes = |tree: &Sapling| covers(tree.at) && chance(seed, (tree.at * 64.0).as_ivec2())[0] < share;
    for id in species {
        let mut under = cells(dab.area(), 1.0)?.filter(|cell| covers(cell.as_vec2() + 0.5));
        landscape::change_foliage(tx, *id, |foliage| {
            foliage.remove(dab.area(), goes);
            for cell in &mut under {
                let cover = foliage.cover(cell);
                foliage.set_cover(cell, Cover { share: (cover.share as f32 * (1.0 - share)) as u32, ..cover });
            }
        })?;
    }
    Ok(())
}
