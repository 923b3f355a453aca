//! What each cell reaches in each octant, kept from one bake to the next.

use std::collections::HashMap;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use transom_jobs::Progress;

use super::budget::Budget;
use super::flow::{OCTANTS, Octant, Row, Sweep};
use super::polygon::key_of;
use super::space::Space;

/// Of all rows together: at most ten seconds on two cores.
const MAX_WORK: usize = 160_000_000;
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
    pub fn fill(&mut self, space: &Space, progress: &Progress) -> bool {
        let (total, done) = (self.missing(), AtomicUsize::new(0));
        let count_row = || progress.set_fraction((done.fetch_add(1, Relaxed) + 1) as f32 / total as f32);
        let octants: Vec<Octant> = OCTANTS.par_iter().map(|signs| Octant::new(space, *signs)).collect();
        // Odd, so that it does not fall in with the halves of the tree.
        let stride = (space.cells.len() * OCTANTS.len() / SAMPLES) | 1;
        // A few rows hold much of the work, so the samples get a quarter more than their share.
        let mut fill = |stride, limit| self.fill_every(stride, &octants, &Budget::new(limit), progress, &count_row);
        fill(stride, (MAX_WORK / stride * 5 / 4).min(MAX_WORK)).and_then(|()| fill(1, MAX_WORK)).is_some()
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

    /// As a visibility has them. A row that is missing holds every cell that lies in its octant.
    pub fn bits(&self, space: &Space) -> Vec<u32> {
        let words = self.keys.len().div_ceil(32);
        let mut bits = vec![0; self.keys.len() * words];
        for (rows, signs) in self.reached.iter().zip(OCTANTS) {
            let corners = space.cells.iter().map(|cell| cell.extent.map(|corner| (corner * signs).as_vec3a()));
            let spans = Vec::from_iter(corners.map(|[a, b]| [a.min(b), a.max(b)]));
            for (from, row) in rows.iter().enumerate() {
                let own = &mut bits[from * words..][..words];
                match row {
                    Some(row) => {
                        for to in &row.cells {
                            own[*to as usize / 32] |= 1 << (to % 32);
                        }
                    }
                    None => {
                        let is_ahead = |(bit, span): (usize, &[glam::Vec3A; 2])| {
                            u32::from(span[1].cmpge(spans[from][0]).all()) << bit
                        };
                        own.iter_mut()
                            .zip(spans.chunks(32))
                            .for_each(|(word, spans)| *word |= spans.iter().enumerate().map(is_ahead).sum::<u32>());
                    }
                }
            }
        }
        mirror(&mut bits, words);
        bits
    }
}

/// Makes a square matrix of bits symmetric, in blocks of 32 by 32.
fn mirror(bits: &mut [u32], words: usize) {
    for (down, across) in (0..words).flat_map(|down| (0..words).map(move |across| (down, across))) {
        let mut block: [u32; 32] =
            std::array::from_fn(|row| *bits.get((down * 32 + row) * words + across).unwrap_or(&0));
        for (shift, mask) in [(16, 0x0000_ffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
        {
            for row in (0..32).filter(|row| row & shift == 0) {
                let swapped = (block[row] >> shift ^ block[row + shift]) & mask;
                block[row] ^= swapped << shift;
                block[row + shift] ^= swapped;
            }
        }
        bits.iter_mut()
            .skip(across * 32 * words + down)
            .step_by(words)
            .zip(block)
            .for_each(|(word, turned)| *word |= turned);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeing_is_made_mutual_within_a_block_and_across_a_partial_one() {
        let matrix = |pairs: &[(usize, usize)]| {
            let mut bits = vec![0u32; 40 * 2];
            for &(from, to) in pairs {
                bits[from * 2 + to / 32] |= 1 << (to % 32);
            }
            bits
        };
        let mut bits = matrix(&[(2, 29), (1, 35), (39, 0)]);
        mirror(&mut bits, 2);
        assert_eq!(bits, matrix(&[(2, 29), (29, 2), (1, 35), (35, 1), (39, 0), (0, 39)]));
    }
}
