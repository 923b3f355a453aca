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
