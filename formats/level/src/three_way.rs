//! The steps of a three-way merge that every kind of object shares.

/// Whichever side has changed. None if both have, differently.
pub(crate) fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// What neither side has removed, and what either has added. `has` asks a side by its place.
pub(crate) fn merge_sets<T: Clone>([_, ours, theirs]: [&[T]; 3], has: impl Fn(usize, &T) -> bool) -> Vec<T> {
    let kept = ours.iter().filter(|item| !has(0, item) || has(2, item));
    kept.chain(theirs.iter().filter(|item| !has(0, item) && !has(1, item))).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_that_changed_wins_and_two_different_changes_conflict() {
        assert_eq!([[1, 1, 2], [1, 2, 1], [1, 2, 2], [1, 2, 3]].map(pick), [Some(2), Some(2), Some(2), None]);
    }

    #[test]
    fn a_set_loses_what_either_side_removed_and_gains_each_addition_once() {
        let sides: [&[u8]; 3] = [&[1, 2, 3], &[2, 3, 4, 5], &[1, 3, 5, 6]];
        assert_eq!(merge_sets(sides, |side, item| sides[side].contains(item)), [3, 4, 5, 6]);
    }
}
