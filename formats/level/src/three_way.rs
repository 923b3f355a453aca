//! The steps of a three-way merge that every kind of object shares.

/// Whichever side has changed. None if both have, differently.
pub(crate) fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// What neither side has removed, and what either has added. `has` asks a side by its place.
pub(crate) fn merge_sets<T: Clone>([_, ours, theirs]: [&[T]; 3], has: impl Fn(usize, &T) -> bool) -> Vec<T> {
    let kept = ours.iter().filter(|it| !has(0, it) || has(2, it));
    kept.chain(theirs.iter().filter(|it| !has(0, it) && !has(1, it))).cloned().collect()
}
