//! Copies of models, gathered by place and kind, so that a view can take or leave hundreds with one test.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Affine3A, Vec3};
use transom_formats::{AssetPath, Bounds, Id};

use crate::occlusion::Cull;
use crate::pieces::Pieces;
use crate::view::{Copies, Pose, View};

/// In metres.
const CELL_SIZE: f32 = 64.0;
const NO_LEVEL: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed {
    pub id: Id,
    pub transform: Affine3A,
    pub bounds: Bounds,
}

/// What copies must share to be drawn together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kind {
    pub model: AssetPath,
    pub skin: u32,
    pub mirrored: bool,
    /// One that plays a clip has a pose of its own.
    pub animated: Option<Id>,
}

struct Crowd {
    pieces: Arc<Pieces>,
    /// In id order, so that a picture owes nothing to the order of edits.
    placed: Arc<Vec<Placed>>,
    /// The level of detail that each showed last.
    levels: Vec<AtomicU8>,
    /// Loose after a removal, as are a cell's.
    bounds: Bounds,
}

struct Cell {
    bounds: Bounds,
    crowds: BTreeMap<Kind, Crowd>,
}

#[derive(Default)]
pub(crate) struct Crowds {
    cells: BTreeMap<[i32; 3], Cell>,
    count: usize,
}

/// What a view goes by.
pub(crate) struct Sight<'a> {
    pub cull: Cull<'a>,
    /// Where levels of detail are measured from. With none, all is at `level`.
    pub eye: Option<Vec3>,
    pub level: u8,
}

fn cell_of(placed: &Placed) -> [i32; 3] {
    (placed.transform.translation / CELL_SIZE).floor().as_ivec3().to_array()
}

impl Crowds {
    pub fn add(&mut self, kind: Kind, placed: Placed, pieces: &Arc<Pieces>) {
        let cell =
            self.cells.entry(cell_of(&placed)).or_insert(Cell { bounds: Bounds::EMPTY, crowds: BTreeMap::new() });
        let empty =
            || Crowd { pieces: pieces.clone(), placed: Arc::default(), levels: Vec::new(), bounds: Bounds::EMPTY };
        let crowd = cell.crowds.entry(kind).or_insert_with(empty);
        let at = crowd.placed.partition_point(|other| other.id < placed.id);
        Arc::make_mut(&mut crowd.placed).insert(at, placed);
        crowd.levels.insert(at, NO_LEVEL.into());
        (cell.bounds, crowd.bounds, crowd.pieces) =
            (cell.bounds.union(placed.bounds), crowd.bounds.union(placed.bounds), pieces.clone());
        self.count += 1;
    }

    pub fn remove(&mut self, kind: &Kind, placed: &Placed) {
        let Some(cell) = self.cells.get_mut(&cell_of(placed)) else { return };
        let Some(crowd) = cell.crowds.get_mut(kind) else { return };
        let Ok(at) = crowd.placed.binary_search_by_key(&placed.id, |it| it.id) else { return };
        Arc::make_mut(&mut crowd.placed).remove(at);
        crowd.levels.remove(at);
        self.count -= 1;
        if crowd.placed.is_empty() && cell.crowds.remove(kind).is_some() && cell.crowds.is_empty() {
            self.cells.remove(&cell_of(placed));
        }
    }

    /// At full detail, each with where it lies.
    pub fn all_pieces(&self) -> impl Iterator<Item = (Bounds, &crate::Piece)> {
        let crowds = self.cells.values().flat_map(|cell| cell.crowds.values());
        let copies = crowds.flat_map(|crowd| crowd.placed.iter().map(move |placed| (crowd, placed)));
        copies.flat_map(|(crowd, placed)| {
            crowd.pieces.levels[0].iter().map(|it| (it.bounds.transformed(&placed.transform), &**it))
        })
    }

    /// `pose` is asked only of what is in sight.
    pub fn show(&self, sight: &Sight, view: &mut View, pose: &mut dyn FnMut(&Pieces, Option<Id>) -> Pose) {
        let (mut shown, mut by_level) = (0, Vec::new());
        for cell in self.cells.values().filter(|cell| sight.cull.touches(cell.bounds.into())) {
            let is_inside = sight.cull.contains(cell.bounds.into());
            for (kind, crowd) in cell.crowds.iter().filter(|(_, it)| is_inside || sight.cull.touches(it.bounds.into()))
            {
                let is_inside = is_inside || sight.cull.contains(crowd.bounds.into());
                crowd.choose(sight, is_inside, &mut by_level);
                for (level, picked) in by_level.drain(..) {
                    let count = picked.as_ref().map_or(crowd.placed.len(), Vec::len);
                    shown += count;
                    view.culled.lower_detail += if level > 0 { count } else { 0 };
                    let pose = pose(&crowd.pieces, kind.animated);
                    crowd.add_copies(level, picked, (kind, pose), (!is_inside).then_some(sight.cull), view);
                }
            }
        }
        view.culled.models_out_of_view += self.count - shown;
    }
}

impl Crowd {
    /// Which copies show at which level of detail. None stands for all of them.
    fn choose(&self, sight: &Sight, is_inside: bool, by_level: &mut Vec<(usize, Option<Vec<u32>>)>) {
        let shared = sight.eye.map_or(Some(sight.level.min(self.pieces.levels.len() as u8 - 1)), |eye| {
            let furthest = (self.bounds.min - eye).abs().max((self.bounds.max - eye).abs()).length();
            let ([least, _], [_, greatest]) =
                (self.pieces.levels_at(self.bounds.distance_to(eye)), self.pieces.levels_at(furthest));
            (least == greatest).then_some(least)
        });
        if let Some(level) = shared.filter(|_| is_inside) {
            if sight.eye.is_some() && self.pieces.levels.len() > 1 {
                for last in &self.levels {
                    last.store(level, Relaxed);
                }
            }
            return by_level.push((level.into(), None));
        }
        let mut picked = vec![Vec::new(); self.pieces.levels.len()];
        for (index, (placed, last)) in (0..).zip(self.placed.iter().zip(&self.levels)) {
            if is_inside || sight.cull.touches(placed.bounds.into()) {
                let before = Some(last.load(Relaxed)).filter(|it| *it != NO_LEVEL);
                let level = shared
                    .or(sight.eye.map(|eye| self.pieces.level_at(placed.bounds.distance_to(eye), before)))
                    .unwrap_or(0);
                if sight.eye.is_some() {
                    last.store(level, Relaxed);
                }
                picked[usize::from(level)].push(index);
            }
        }
        by_level.extend(
            picked.into_iter().enumerate().filter(|(_, it)| !it.is_empty()).map(|(level, it)| (level, Some(it))),
        );
    }

    /// A model in several pieces has each tested against `cull`, if there is one.
    fn add_copies(
        &self,
        level: usize,
        mut picked: Option<Vec<u32>>,
        (kind, pose): (&Kind, Pose),
        cull: Option<Cull>,
        view: &mut View,
    ) {
        let pieces = &self.pieces.levels[level];
        for piece in pieces {
            let own = match (cull.filter(|_| pose.is_none()), &picked) {
                _ if pieces.len() == 1 => picked.take(),
                (Some(cull), Some(picked)) => {
                    let shows = |index: &u32| {
                        cull.touches(piece.bounds.transformed(&self.placed[*index as usize].transform).into())
                    };
                    let own: Vec<u32> = picked.iter().copied().filter(shows).collect();
                    view.culled.pieces_out_of_view += picked.len() - own.len();
                    Some(own)
                }
                _ => picked.clone(),
            };
            if own.as_ref().is_none_or(|own| !own.is_empty()) {
                let (piece, placed, pose) = (piece.clone(), self.placed.clone(), pose.clone());
                view.copies.push(Copies {
                    piece,
                    skin: kind.skin,
                    mirrored: kind.mirrored,
                    pose,
                    clip_plane: None,
                    placed,
                    picked: own,
                    unseen: Vec::new(),
                });
            }
        }
    }
}
