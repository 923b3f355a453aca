//! Triangles over the section that a cut leaves.
//!
//! The usual triangulators drop corners that are in line or coincide, which would leave cracks against the sides. Here
//! every edge of every loop gets its triangle whatever the numbers say, so rounding can spoil a shape but never open
//! it.

use glam::{DVec2, DVec3};

/// A corner nearer to a line than this, in metres, lies on it.
const FLAT: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: u32,
    pub at: DVec2,
}

/// Counter-clockwise around what is solid.
type Ring = Vec<Corner>;

/// An outline and the holes in it.
type Region = (Ring, Vec<Ring>);

/// Of a flat outline that runs counter-clockwise about `normal`, as indices of its corners. It uses them all.
pub fn triangulate(outline: &[DVec3], normal: DVec3) -> impl Iterator<Item = [u32; 3]> + use<> {
    let (right, mut triangles) = (normal.any_orthonormal_vector(), Vec::with_capacity(outline.len()));
    let flat = |offset: DVec3| DVec2::new(offset.dot(right), offset.dot(normal.cross(right)));
    let ring = (0..).zip(outline).map(|(point, corner)| Corner { point, at: flat(corner - outline[0]) });
    clip_ears(ring.collect(), &mut triangles);
    triangles.into_iter().map(|corners| corners.map(|corner| corner.point))
}

/// `add_point` numbers a new point.
pub(super) fn triangles(rings: Vec<Ring>, mut add_point: impl FnMut(DVec2) -> u32) -> Vec<[Corner; 3]> {
    let mut triangles = Vec::new();
    for (outline, holes) in regions(rings) {
        if holes.is_empty() && is_convex(&outline) {
            let at = centroid(&outline);
            let hub = Corner { point: add_point(at), at };
            triangles.extend(edges(&outline).map(|[from, to]| [hub, from, to]));
            continue;
        }
        let mut own = Vec::new();
        fill((outline.clone(), holes.clone()), &mut own);
        // Edges that run along each other are rare and slow to find, so they are looked for only when ears went wrong.
        if own.iter().any(|triangle| bulge(*triangle) < -FLAT) {
            own.clear();
            let rings = zipped(&[vec![outline], holes].concat(), &mut own);
            for region in regions(rings) {
                fill(region, &mut own);
            }
        }
        triangles
            .extend(own.into_iter().filter(|[a, b, c]| a.point != b.point && b.point != c.point && c.point != a.point));
    }
    triangles
}

fn regions(rings: Vec<Ring>) -> Vec<Region> {
    let (holes, outlines): (Vec<Ring>, Vec<Ring>) = rings.into_iter().partition(|ring| area(ring) < -FLAT * FLAT);
    let mut regions = Vec::from_iter(outlines.into_iter().map(|outline| (outline, Vec::new())));
    regions.sort_by(|one, other| area(&one.0).total_cmp(&area(&other.0)));
    for hole in holes {
        match regions.iter_mut().find(|(outline, _)| surrounds(outline, &hole)) {
            Some((_, own)) => own.push(hole),
            None => regions.push((hole, Vec::new())),
        }
    }
    regions
}

fn fill((mut outline, mut holes): Region, triangles: &mut Vec<[Corner; 3]>) {
    // From right to left, each sees something that is joined already.
    holes.iter_mut().for_each(start_at_the_right);
    holes.sort_by(|one, other| one[0].at.x.total_cmp(&other[0].at.x));
    while let Some(hole) = holes.pop() {
        bridge(&mut outline, &hole, &holes);
    }
    clip_ears(outline, triangles);
}

/// Closes, with triangles of no area, the stretches where edges run back along each other. Gives the rings that remain.
fn zipped(rings: &[Ring], triangles: &mut Vec<[Corner; 3]>) -> Vec<Ring> {
    let (mut corners, mut next) = (Ring::new(), Vec::new());
    for ring in rings {
        let first = corners.len();
        for [from, to] in edges(ring) {
            let mut stops =
                Vec::from_iter(rings.iter().flatten().filter(|corner| lies_within([from.at, to.at], corner.at)));
            stops.sort_by(|one, other| one.at.distance(from.at).total_cmp(&other.at.distance(from.at)));
            stops.dedup_by(|one, other| coincide(one.at, other.at));
            stops.insert(0, &from);
            triangles.extend(stops.windows(2).map(|pair| [*pair[0], to, *pair[1]]));
            corners.extend(stops);
        }
        next.extend((first + 1..corners.len()).chain([first]));
    }
    for (one, other) in (0..corners.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
        let [a, b, c, d] = [one, next[one], other, next[other]].map(|index| corners[index]);
        if coincide(a.at, d.at) && coincide(b.at, c.at) && !coincide(a.at, b.at) {
            triangles.extend([[a, b, c], [a, c, d]]);
            next.swap(one, other);
        }
    }
    let mut is_used = vec![false; corners.len()];
    let follow = |mut at: usize| {
        let mut ring = Ring::new();
        while !std::mem::replace(&mut is_used[at], true) {
            ring.push(corners[at]);
            at = next[at];
        }
        while let Some(twin) = (0..ring.len()).find(|index| ring.len() > 2 && is_spike(around(&ring, *index))) {
            triangles.push(around(&ring, twin));
            ring.remove(twin);
        }
        ring
    };
    (0..corners.len()).map(follow).filter(|ring| ring.len() > 2).collect()
}

fn is_spike([before, corner, after]: [Corner; 3]) -> bool {
    coincide(before.at, corner.at) || coincide(before.at, after.at)
}

/// On an edge, and at neither end.
fn lies_within([from, to]: [DVec2; 2], point: DVec2) -> bool {
    (point - from).dot(point - to) < 0.0
        && left_of(from, to, point).abs() <= FLAT
        && !coincide(from, point)
        && !coincide(to, point)
}

fn edges(ring: &[Corner]) -> impl Iterator<Item = [Corner; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
}

fn around(ring: &[Corner], index: usize) -> [Corner; 3] {
    [ring.len() - 1, 0, 1].map(|step| ring[(index + step) % ring.len()])
}

/// How far a point lies to the left of a line.
fn left_of(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    (to - from).normalize_or_zero().perp_dot(point - from)
}

/// How far the middle one of three corners sticks out.
fn bulge([before, corner, after]: [Corner; 3]) -> f64 {
    left_of(after.at, before.at, corner.at)
}

fn coincide(one: DVec2, other: DVec2) -> bool {
    one.abs_diff_eq(other, FLAT)
}

fn area(ring: &[Corner]) -> f64 {
    edges(ring).map(|[from, to]| (from.at - ring[0].at).perp_dot(to.at - ring[0].at)).sum::<f64>() / 2.0
}

fn centroid(ring: &[Corner]) -> DVec2 {
    let spokes = edges(ring).map(|edge| edge.map(|corner| corner.at - ring[0].at));
    ring[0].at + spokes.map(|[from, to]| (from + to) * from.perp_dot(to)).sum::<DVec2>() / (6.0 * area(ring))
}

fn is_convex(ring: &[Corner]) -> bool {
    let hub = centroid(ring);
    (0..ring.len()).all(|index| bulge(around(ring, index)) > -FLAT)
        && edges(ring).all(|[from, to]| left_of(from.at, to.at, hub) > FLAT)
}

fn surrounds(outline: &[Corner], hole: &[Corner]) -> bool {
    // The hole may touch the outline, so this asks about a point just within it.
    let length = |[from, to]: &[Corner; 2]| from.at.distance_squared(to.at);
    let Some([from, to]) = edges(hole).max_by(|one, other| length(one).total_cmp(&length(other))) else { return false };
    let point = from.at.midpoint(to.at) - (to.at - from.at).normalize_or_zero().perp() * FLAT;
    let passes = edges(outline).filter(|[from, to]| {
        (from.at.y > point.y) != (to.at.y > point.y) && (left_of(from.at, to.at, point) > 0.0) == (to.at.y > point.y)
    });
    area(outline) >= -area(hole) && passes.count() % 2 == 1
}

fn start_at_the_right(ring: &mut Ring) {
    let rightmost = (0..ring.len()).max_by(|one, other| ring[*one].at.x.total_cmp(&ring[*other].at.x));
    ring.rotate_left(rightmost.unwrap_or(0));
}

/// Whether the way from a corner to a point starts through what is solid.
fn opens_to(corners @ [before, corner, after]: [Corner; 3], point: DVec2) -> bool {
    let sides = [left_of(before.at, corner.at, point), left_of(corner.at, after.at, point)];
    if bulge(corners) >= 0.0 { sides[0].min(sides[1]) > FLAT } else { sides[0].max(sides[1]) > FLAT }
}

/// Whether an edge meets a way anywhere but at the way's ends.
fn blocks([from, to]: [DVec2; 2], way @ [start, end]: [DVec2; 2]) -> bool {
    let straddles = |one: f64, other: f64| one.min(other) < -FLAT && one.max(other) > FLAT;
    lies_within(way, from)
        || straddles(left_of(start, end, from), left_of(start, end, to))
            && straddles(left_of(from, to, start), left_of(from, to, end))
}

/// Makes a hole part of the outline, by a slit from its first corner to the nearest one in sight.
fn bridge(outline: &mut Ring, hole: &[Corner], others: &[Ring]) {
    let (start, mut nearest) = (hole[0].at, Vec::from_iter(0..outline.len()));
    let distance = |index: &usize| outline[*index].at.distance_squared(start);
    nearest.sort_by(|one, other| distance(one).total_cmp(&distance(other)));
    let is_in_sight = |index: &usize| {
        let end = outline[*index].at;
        if coincide(start, end) {
            return opens_to(around(outline, *index), hole[1].at);
        }
        let mut all = edges(outline).chain(edges(hole)).chain(others.iter().flat_map(|ring| edges(ring)));
        opens_to(around(outline, *index), start)
            && opens_to(around(hole, 0), end)
            && !all.any(|edge| blocks(edge.map(|corner| corner.at), [start, end]))
    };
    let landing = nearest.iter().copied().find(is_in_sight).unwrap_or(nearest[0]);
    let slit = [&[outline[landing]], hole, &hole[..1]].concat();
    outline.splice(landing..landing, slit);
}

fn is_ear(ring: &[Corner], index: usize) -> bool {
    let corners = around(ring, index);
    let [a, b, c] = corners.map(|corner| corner.at);
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, (to - from).normalize_or_zero()));
    let (least, most) = (a.min(b).min(c) - FLAT, a.max(b).max(c) + FLAT);
    let intrudes = |point: DVec2| {
        (point.cmpge(least) & point.cmple(most)).all()
            && sides.iter().all(|(from, along)| along.perp_dot(point - *from) > -FLAT)
            && ![a, b, c].iter().any(|corner| coincide(*corner, point))
    };
    // Where the ring passes this corner again, as along a ridge that touches the plane, that may bound what is solid.
    let narrows = |other: usize| {
        let [before, _, after] = around(ring, other).map(|corner| corner.at);
        let is_doubled = coincide(before, c) && coincide(after, a);
        is_doubled || opens_to(corners, before) || opens_to(corners, after)
    };
    let is_in_the_way = |(other, corner): (usize, &Corner)| {
        intrudes(corner.at) || other != index && coincide(corner.at, b) && narrows(other)
    };
    bulge(corners) > FLAT && !ring.iter().enumerate().any(is_in_the_way)
}

fn clip_ears(mut ring: Ring, triangles: &mut Vec<[Corner; 3]>) {
    let mut next = 0;
    while ring.len() > 2 {
        let order = || (next..next + ring.len()).map(|index| index % ring.len());
        let size = |index: &usize| area(&around(&ring, *index)).abs();
        let ear = (order().find(|index| is_spike(around(&ring, *index)) || is_ear(&ring, *index)))
            .or_else(|| order().min_by(|one, other| size(one).total_cmp(&size(other))))
            .unwrap_or(0);
        triangles.push(around(&ring, ear));
        ring.remove(ear);
        // Skipping a corner halves the ring each round, where going on would make a fan of slivers.
        next = ear + 1;
    }
}
