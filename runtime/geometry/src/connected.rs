//! Which things hang together.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::Vec3;

/// Sets of numbers that can be joined.
pub struct Islands(Vec<usize>);

impl Islands {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least of its set.
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Each in order, and in order of their least members.
    pub fn into_sets(mut self) -> Vec<Vec<usize>> {
        let mut sets = BTreeMap::<usize, Vec<usize>>::new();
        (0..self.0.len()).for_each(|member| sets.entry(self.root(member)).or_default().push(member));
        sets.into_values().collect()
    }
}

/// Triangles, by index, in the shapes that they form where their corners are within about 0.1 mm.
pub fn connected_shapes(triangles: &[[Vec3; 3]]) -> Vec<Vec<usize>> {
    let (mut islands, mut first_at) = (Islands::new(triangles.len()), HashMap::default());
    for (index, corner) in
        triangles.iter().enumerate().flat_map(|(index, triangle)| triangle.map(|corner| (index, corner)))
    {
        islands.join(index, *first_at.entry((corner * 1e4).round().as_i64vec3()).or_insert(index));
    }
    islands.into_sets()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_carry_through_and_sets_come_in_order_of_their_least_members() {
        let mut islands = Islands::new(6);
        for (one, other) in [(5, 3), (4, 0), (1, 5)] {
            islands.join(one, other);
        }
        assert_eq!(islands.root(3), 1);
        assert_eq!(islands.into_sets(), [vec![0, 4], vec![1, 3, 5], vec![2]]);
    }
}
