//! Which cells may see which: a square matrix of bits, of which only the words that are not zero are kept.

/// A word's place in its row, and its bits.
pub type Word = [u32; 2];

/// An empty row is not known yet, so that cell may see any, and any may see it. The default has no rows at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// Where each cell's row ends in `words`.
    pub ends: Vec<u32>,
    /// Within a row, in the order of their places.
    pub words: Vec<Word>,
}

impl Rows {
    /// From every word of every row. None unless there are just so many.
    pub fn from_dense(bits: &[u32], cells: usize) -> Option<Self> {
        let (mut rows, length) = (Self::default(), cells.div_ceil(32));
        for row in bits.chunks(length.max(1)) {
            rows.push((0..).zip(row).map(|(place, word)| [place, *word]));
        }
        (bits.is_empty() || bits.len() == cells * length).then_some(rows)
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Word>) {
        self.words.extend(row.into_iter().filter(|[_, bits]| *bits != 0));
        self.ends.push(self.words.len() as u32);
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub(super) fn fit(&self, cells: usize) -> bool {
        let is_in_order = |cell| self.row(cell).is_sorted_by(|one, next| one[0] < next[0]);
        [0, cells].contains(&self.ends.len())
            && self.ends.is_sorted()
            && self.ends.last().map_or(0, |end| *end as usize) == self.words.len()
            && (0..self.ends.len()).all(is_in_order)
    }

    pub fn row(&self, cell: usize) -> &[Word] {
        let Some(end) = self.ends.get(cell) else { return &[] };
        &self.words[cell.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..*end as usize]
    }

    pub fn sees(&self, from: usize, to: usize) -> bool {
        let row = self.row(from);
        let found = row.binary_search_by_key(&(to / 32), |word| word[0] as usize);
        found.is_ok_and(|at| row[at][1] >> (to % 32) & 1 == 1) || row.is_empty() || self.row(to).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_with_a_bit_are_kept_and_an_empty_row_hides_nothing() -> Result<(), &'static str> {
        let mut bits = vec![0; 40 * 2];
        (bits[0], bits[1], bits[2], bits[33 * 2]) = (1, 0b10, 0b10, 1);
        let rows = Rows::from_dense(&bits, 40).ok_or("it has two words for each cell")?;
        assert!(rows.fit(40) && !rows.fit(41) && rows.words.len() == 4);
        assert_eq!([1, 33, 2].map(|to| rows.sees(0, to)), [false, true, true]);
        assert!(rows.sees(2, 1) && Rows::default().sees(0, 1) && Rows::from_dense(&bits[1..], 40).is_none());
        Ok(())
    }
}
