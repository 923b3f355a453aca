//! What each cell reaches in each octant, kept from one bake to the next.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use rayon::prelude::*;
use transom_jobs::Progress;
use transom_scene::visibility;

use super::budget::Budget;
use super::flow::{OCTANTS, Octant, Row, Sweep};
use super::polygon::key_of;
use super::space::Space;

/// Of all rows together: a few seconds on two cores, and several times what a real map takes for each brush.
const MAX_WORK: usize = 120_000_000;
const MAX_WORK_A_BRUSH: usize = 20_000;
/// So many rows are swept first, to see whether the rest is hopeless.
const SAMPLES: usize = 192;

#[derive(Default)]
pub struct Rows {
    /// By cell, a hash of its shape and its openings.
    keys: Vec<u64>,
    /// By octant and cell. None is not yet known.
    reached: [Vec<Option<Row>>; OCTANTS.len()],
}

impl Rows {
    /// Keeps the rows that reach only cells which are as they were: a sweep would find the same again.
    pub fn carry_over(&mut self, space: &Space) {
        let mut keys = Vec::from_iter(space.cells.iter().map(|cell| key_of(&cell.extent)));
        for (border, cells) in space.borders.iter().filter_map(|border| Some((border, border.cells()?))) {
            let key = border.key;
            cells.into_iter().zip([key, !key]).for_each(|(cell, key)| keys[cell] = keys[cell].wrapping_add(key));
        }
        let now: HashMap<u64, u32> = keys.iter().copied().zip(0..).collect();
        let moved = Vec::from_iter(self.keys.iter().map(|key| now.get(key).copied()));
        for rows in &mut self.reached {
            let before = std::mem::replace(rows, vec![None; keys.len()]);
            for (cell, mut row) in moved.iter().zip(before).filter_map(|(cell, row)| cell.zip(row)) {
                let whole = row.cells.iter_mut().try_for_each(|cell| moved[*cell as usize].map(|now| *cell = now));
                rows[cell as usize] = whole.map(|()| row);
            }
        }
        self.keys = keys;
    }

    pub fn missing(&self) -> usize {
        self.reached.iter().flatten().filter(|row| row.is_none()).count()
    }

    /// Stops early if it is cancelled, and keeps what it has. False if there is too much to do.
    pub fn fill(&mut self, space: &Space, brushes: usize, progress: &Progress) -> bool {
        let most = MAX_WORK + MAX_WORK_A_BRUSH * brushes;
        let (total, done) = (self.missing(), AtomicUsize::new(0));
        let count_row = || progress.set_fraction((done.fetch_add(1, Relaxed) + 1) as f32 / total as f32);
        let octants: Vec<Octant> = OCTANTS.par_iter().map(|signs| Octant::new(space, *signs)).collect();
        // Odd, so that it does not fall in with the halves of the tree.
        let stride = (space.cells.len() * OCTANTS.len() / SAMPLES) | 1;
        // A few rows hold much of the work, so the samples get a quarter more than their share.
        let mut fill = |stride, limit| self.fill_every(stride, &octants, &Budget::new(limit), progress, &count_row);
        fill(stride, (most / stride * 5 / 4).min(most)).and_then(|()| fill(1, most)).is_some()
    }

    fn fill_every(
        &mut self,
        stride: usize,
        octants: &[Octant],
        budget: &Budget,
        progress: &Progress,
        count_row: &(impl Fn() + Sync),
    ) -> Option<()> {
        budget.spend(self.reached.iter().flatten().step_by(stride).flatten().map(|row| row.work).sum())?;
        let all = self
            .reached
            .iter_mut()
            .zip(octants)
            .flat_map(|(rows, octant)| rows.iter_mut().enumerate().map(move |row| (row, octant)));
        let missing = std::sync::Mutex::new(all.step_by(stride).filter(|((_, row), _)| row.is_none()));
        let take = || if progress.is_cancelled() { None } else { missing.lock().ok()?.next() };
        let outcomes = rayon::broadcast(|_| {
            let mut sweep = Sweep::default();
            while let Some(((cell, row), octant)) = take() {
                *row = Some(sweep.row(octant, cell, budget)?);
                count_row();
            }
            Some(())
        });
        outcomes.into_iter().collect()
    }

    /// As a visibility has them, with seeing made mutual. A cell that lacks any of its rows has none.
    pub fn matrix(&self) -> visibility::Rows {
        let rows_of = |cell: usize| self.reached.iter().map(move |rows| rows[cell].as_ref());
        let is_known = Vec::from_iter((0..self.keys.len()).map(|cell| rows_of(cell).all(|row| row.is_some())));
        mutual(&is_known, |cell| rows_of(cell).flatten().flat_map(|row| &row.cells).copied())
    }
}

/// 32 rows of 32 bits.
type Block = [u32; 32];

fn transposed(mut block: Block) -> Block {
    for (shift, mask) in [(16, 0x0000_ffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)] {
        for row in (0..32).filter(|row| row & shift == 0) {
            let swapped = (block[row] >> shift ^ block[row + shift]) & mask;
            block[row] ^= swapped << shift;
            block[row + shift] ^= swapped;
        }
    }
    block
}

/// It goes by blocks, and only by those that have a bit, so it costs what is seen and not the square of the cells.
fn mutual<R: Iterator<Item = u32>>(is_known: &[bool], reached: impl Fn(usize) -> R) -> visibility::Rows {
    let count = is_known.len().div_ceil(32);
    // By row of blocks, each with its column.
    let mut bands: Vec<Vec<(u32, Block)>> = vec![Vec::new(); count];
    let (mut band, mut is_used, mut used) = (vec![Block::default(); count], vec![false; count], Vec::new());
    for down in 0..count {
        for cell in (down * 32..is_known.len().min(down * 32 + 32)).filter(|cell| is_known[*cell]) {
            reached(cell).for_each(|to| {
                let across = to as usize / 32;
                if !std::mem::replace(&mut is_used[across], true) {
                    used.push(across);
                }
                band[across][cell % 32] |= 1 << (to % 32);
            });
        }
        for across in used.drain(..) {
            let block = std::mem::take(&mut band[across]);
            is_used[across] = false;
            bands[down].push((across as u32, block));
            bands[across].push((down as u32, transposed(block)));
        }
    }
    let mut rows = visibility::Rows::default();
    for (mut band, is_known) in bands.into_iter().zip(is_known.chunks(32)) {
        band.sort_by_key(|(across, _)| *across);
        for (row, is_known) in is_known.iter().enumerate() {
            let alike = band.chunk_by(|one, other| one.0 == other.0).filter(|_| *is_known);
            rows.push(alike.map(|alike| [alike[0].0, alike.iter().fold(0, |bits, (_, block)| bits | block[row])]));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeing_is_made_mutual_within_a_block_and_across_a_partial_one() {
        let (pairs, mut is_known) = ([(2, 29), (1, 35), (39, 0)], [true; 40]);
        is_known[7] = false;
        let rows = mutual(&is_known, |cell| {
            pairs.into_iter().filter(move |(from, _)| *from == cell).map(|(_, to)| to as u32).chain([cell as u32])
        });
        for (from, to) in (0..40).flat_map(|from| (0..40).map(move |to| (from, to))) {
            let is_listed = pairs.contains(&(from, to)) || pairs.contains(&(to, from));
            assert_eq!(rows.sees(from, to), is_listed || from == to || from == 7 || to == 7, "{from} {to}");
        }
    }
}
