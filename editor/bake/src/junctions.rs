//! Where brushes meet flush, a rasteriser lets stray samples through. Two changes to a face's outline stop that.
//!
//! Corners are rounded on the screen, so edges fit only if they have the same ones: an edge gets a corner wherever it
//! begins or ends to run along a neighbour. And a face that is hidden just below a seam ties in depth with those that
//! show there, so it is notched back from it.

use glam::DVec3;
use transom_geometry::{Plane, Polygon, Solid};

/// In metres. So near a plane, an edge lies in it, and so near each other two corners are one.
const TOUCH: f64 = 1e-5;
/// In metres, and more than the rasteriser's rounding up to about a kilometre away.
const NOTCH_DEPTH: f64 = 1.0 / 128.0;
/// A notch deepens over this length, so that its ends are corners that the faces around it have too.
const NOTCH_RAMP: f64 = NOTCH_DEPTH * 2.0;

/// From one place on an edge to a later one.
type Span = [f64; 2];

/// A drawn brush that touches another.
pub(crate) struct Neighbour<'a> {
    pub solid: &'a Solid,
    /// Whether the other's faces could not be seen inside it.
    pub covers: bool,
}

/// A face as it is drawn.
pub(crate) struct Outline {
    pub corners: Vec<DVec3>,
    /// What it lacks of the face. Each is convex and covered.
    pub notches: Vec<[DVec3; 4]>,
}

/// A face's edge, along which places are given in metres.
struct Edge {
    from: DVec3,
    along: DVec3,
    length: f64,
    inward: DVec3,
}

impl Edge {
    fn new([from, to]: [DVec3; 2], normal: DVec3) -> Self {
        let (along, length) = (to - from).normalize_and_length();
        Self { from, along, length, inward: normal.cross(along) }
    }

    fn at(&self, metres: f64) -> DVec3 {
        self.from + self.along * metres
    }

    /// Moved by a millimetre.
    fn nudged(&self, direction: DVec3) -> Self {
        Self { from: self.from + direction * 1e-3, ..*self }
    }

    /// From where to where it runs in a solid, or on its surface.
    fn span_in(&self, solid: &Solid) -> Option<Span> {
        let [mut start, mut end] = [0.0, self.length];
        for (_, side) in solid.sides() {
            let [first, last] = self.heights_over(side);
            let crossing = || self.length * first / (first - last);
            match (first > TOUCH, last > TOUCH) {
                (true, true) => return None,
                (true, false) => start = crossing().max(start),
                (false, true) => end = crossing().min(end),
                (false, false) => {}
            }
        }
        (end - start > TOUCH).then_some([start, end])
    }

    fn heights_over(&self, plane: &Plane) -> [f64; 2] {
        [self.from, self.at(self.length)].map(|end| plane.height_of(end))
    }

    /// Those of a solid that it lies in.
    fn sides_of<'a>(&self, solid: &'a Solid) -> impl Iterator<Item = &'a Plane> + Clone {
        let sides = solid.sides().map(|(_, side)| side);
        sides.filter(|side| self.heights_over(side).iter().all(|height| height.abs() <= TOUCH))
    }

    fn notch(&self, [start, end]: Span) -> [DVec3; 4] {
        let deep = |metres| self.at(metres) + self.inward * NOTCH_DEPTH;
        [self.at(start), self.at(end), deep(end - NOTCH_RAMP), deep(start + NOTCH_RAMP)]
    }
}

/// In order, with those that touch made one.
fn joined(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_by(|one, other| one[0].total_cmp(&other[0]));
    spans.dedup_by(|next, kept| {
        let touches = next[0] <= kept[1] + TOUCH;
        if touches {
            kept[1] = kept[1].max(next[1]);
        }
        touches
    });
    spans
}

/// What its neighbours do to an edge of a face.
#[derive(Default)]
struct Contacts {
    /// Where it must have corners, as every other edge in its line has them.
    corners: Vec<f64>,
    /// Where the face is hidden beside it.
    hidden: Vec<Span>,
    /// Where it is, and the edge lies in the surface of what hides it.
    seams: Vec<Span>,
}

impl Contacts {
    /// `inside` is a point in the face's own brush.
    fn of(edge: &Edge, face: &Plane, inside: DVec3, neighbours: &[Neighbour]) -> Self {
        let mut all = Self::default();
        for Neighbour { solid, covers } in neighbours {
            let Some(span) = edge.span_in(solid) else { continue };
            let sides = edge.sides_of(solid);
            // An edge that only rests on a face, as a wall's on a floor, leaves no gap.
            if sides.clone().count() > 1 || sides.clone().any(|side| side.height_of(inside) < 0.0) {
                all.corners.extend(span);
            }
            let mut across = sides.filter(|side| !side.coincides_with(&face.flipped())).peekable();
            let is_seam = across.peek().is_some();
            if *covers && across.all(|side| side.normal.dot(edge.inward) < -1e-3) {
                all.hidden.push(span);
                all.seams.extend(is_seam.then_some(span));
            }
        }
        Self { corners: all.corners, hidden: joined(all.hidden.into_iter()), seams: joined(all.seams.into_iter()) }
    }
}

/// None for a face that needs no change. `inside` is a point in its brush, and `covering` those neighbours that cover.
pub(crate) fn outline(face: &Polygon, inside: DVec3, neighbours: &[Neighbour], covering: &[&Solid]) -> Option<Outline> {
    let edges = Vec::from_iter(face.edges().map(|ends| Edge::new(ends, face.plane.normal)));
    let mut outline = Outline { corners: Vec::new(), notches: Vec::new() };
    for (index, edge) in edges.iter().enumerate() {
        let Contacts { corners: mut places, hidden, mut seams } = Contacts::of(edge, &face.plane, inside, neighbours);
        // Clear of the notches that other edges may have.
        let has_room = |corner: &DVec3| {
            let mut others = edges.iter().enumerate().filter(|(other, _)| *other != index);
            others.all(|(_, other)| other.inward.dot(*corner - other.from) > NOTCH_DEPTH * 1.25)
        };
        // An eye that could see the face's front looks past here.
        let beyond = edge.nudged(face.plane.normal - edge.inward);
        let buried = joined(covering.iter().filter(|_| !seams.is_empty()).filter_map(|solid| beyond.span_in(solid)));
        seams.retain(|span @ [start, end]| {
            let notch = edge.notch(*span);
            end - start > NOTCH_RAMP * 2.5
                && !buried.iter().any(|[from, to]| *from < start + NOTCH_DEPTH && *to > end - NOTCH_DEPTH)
                && notch[2..].iter().all(has_room)
                && Polygon { plane: face.plane, corners: notch.into() }.is_covered_by(covering)
        });
        places.retain(|place| !hidden.iter().any(|[start, end]| *place > start + TOUCH && *place < end - TOUCH));
        places.extend(seams.iter().flatten().chain(&[0.0]));
        places.retain(|place| *place < edge.length - TOUCH);
        places.sort_by(f64::total_cmp);
        places.dedup_by(|next, kept| *next - *kept <= TOUCH);
        let mut seams = seams.into_iter().peekable();
        for place in places {
            outline.corners.push(edge.at(place));
            if let Some(notch) = seams.next_if(|[start, _]| *start <= place + TOUCH).map(|span| edge.notch(span)) {
                outline.corners.extend([notch[3], notch[2]]);
                outline.notches.push(notch);
            }
        }
    }
    (outline.corners.len() > face.corners.len()).then_some(outline)
}
