//! The level as seen along one level plane: a section of what collides, and one ray through that for each column.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{Pose, Shape};
use transom_formats::{Body, Bounds, Id};

use crate::actors::{Actor, affine};
use crate::portals::Gate;
use crate::{PLAYER, World, shapes};

const MAX_PORTALS_DEEP: u8 = 6;
/// In metres: nothing nearer is seen.
const NEAR: f32 = 0.01;
/// The cosine of the least turn in a wall that counts as a corner.
const CORNER: f32 = 0.93;
/// A marker or a volume that lies further above or below the eye than this, in metres, is on another floor.
const STOREY: f32 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scanning {
    pub eye: Vec3,
    /// In radians, as is the next, which is from side to side.
    pub yaw: f32,
    pub field_of_view: f32,
    pub columns: usize,
    /// In metres, straight ahead.
    pub limit: f32,
}

/// A stretch of the section, in X and Z. Seen from outside, it runs from left to right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    pub ends: [Vec2; 2],
    /// Of a door, or of anything else that may move.
    pub entity: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// Straight ahead and not along the ray, so that walls look straight. None if no wall is within the limit.
    pub distance: Option<f32>,
    pub entity: Option<Id>,
    /// The wall has a corner or an end here.
    pub is_edge: bool,
    /// How far ahead the ray went into its first portal, and whether it did so at that one's rim.
    pub portal: Option<(f32, bool)>,
    /// From and to what distances the floor lies in a trigger, with that one's colour.
    pub tints: Vec<(Range<f32>, [u8; 3])>,
    /// The wall's, with X to the right and Y ahead.
    pub normal: Vec2,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub entity: Id,
    pub label: String,
    pub column: usize,
    pub distance: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    pub scanning: Scanning,
    pub columns: Vec<Column>,
    /// Nearest first.
    pub markers: Vec<Marker>,
}

impl Scanning {
    /// In columns.
    pub fn focal_length(&self) -> f32 {
        self.columns as f32 / 2.0 / (self.field_of_view / 2.0).tan()
    }

    /// How far to the right a column's ray goes for each metre ahead.
    pub fn slope(&self, column: usize) -> f32 {
        (column as f32 + 0.5 - self.columns as f32 / 2.0) / self.focal_length()
    }

    /// To the right, and ahead.
    fn axes(&self) -> [Vec2; 2] {
        let (sin, cos) = self.yaw.sin_cos();
        [Vec2::new(cos, -sin), Vec2::new(-sin, -cos)]
    }

    /// In X and Z, for each metre ahead.
    pub fn ray(&self, column: usize) -> Vec2 {
        let [right, ahead] = self.axes();
        ahead + right * self.slope(column)
    }

    fn own(&self, point: Vec2) -> Vec2 {
        Vec2::from(self.axes().map(|axis| axis.dot(point - self.eye.xz())))
    }

    /// Calls `hit` with each column whose ray meets a wall from outside, the distance there, and the wall's normal.
    fn cross(&self, ends: [Vec2; 2], mut hit: impl FnMut(usize, f32, Vec2)) {
        let [left, right] = ends.map(|end| self.own(end));
        let normal = -(right - left).perp().normalize_or_zero();
        let height = normal.dot(left);
        if height >= 0.0 || left.y.max(right.y) <= NEAR {
            return;
        }
        let focal_length = self.focal_length();
        let place = |end: Vec2, other: Vec2| {
            let end = if end.y < NEAR { end.lerp(other, (NEAR - end.y) / (other.y - end.y)) } else { end };
            end.x / end.y * focal_length + self.columns as f32 / 2.0 - 0.5
        };
        // A hair wider, so that no ray slips between two stretches.
        let (first, last) =
            ((place(left, right) - 1e-3).ceil() as usize, (place(right, left) + 1e-3 + 1.0).floor() as usize);
        for column in first..last.min(self.columns) {
            let slope = (column as f32 + 0.5 - self.columns as f32 / 2.0) / focal_length;
            hit(column, height / (normal.x * slope + normal.y), normal);
        }
    }

    fn reach(&self) -> Bounds {
        let far = [0, self.columns.saturating_sub(1)].map(|column| self.eye.xz() + self.ray(column) * self.limit);
        Bounds::of(far.map(|it| Vec3::new(it.x, self.eye.y, it.y)).into_iter().chain([self.eye]))
    }
}

impl Scan {
    /// Walls are drawn this many metres tall, with the eye halfway up.
    pub const WALL_HEIGHT: f32 = 3.0;

    /// How tall a wall is at a distance, in widths of a column.
    pub fn strip_height(&self, distance: f32) -> f32 {
        self.scanning.focal_length() * Self::WALL_HEIGHT / distance
    }

    /// How far ahead a column sees before its first wall or portal.
    pub fn direct(&self, column: usize) -> f32 {
        let Column { distance, portal, .. } = &self.columns[column];
        portal.map(|it| it.0).or(*distance).unwrap_or(self.scanning.limit)
    }

    /// In square metres, with what shows through portals.
    pub fn visible_area(&self) -> f32 {
        let depths = self.columns.iter().map(|column| column.distance.unwrap_or(self.scanning.limit));
        depths.map(|depth| depth * depth / 2.0).sum::<f32>() / self.scanning.focal_length()
    }

    /// Its column, and its length along the ray.
    pub fn longest_line(&self) -> Option<(usize, f32)> {
        let length = |(index, it): (usize, &Column)| {
            (index, it.distance.unwrap_or(self.scanning.limit) * self.scanning.ray(index).length())
        };
        self.columns.iter().enumerate().map(length).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Of two columns that meet different walls, the nearer has the edge.
    fn find_edges(&mut self) {
        for right in 1..self.columns.len() {
            let pair = [right - 1, right].map(|it| {
                self.columns[it]
                    .distance
                    .map(|depth| (Vec2::new(self.scanning.slope(it), 1.0) * depth, self.columns[it].normal))
            });
            let nearer = match pair {
                [None, None] => continue,
                [Some((one, its)), Some((other, others))] => {
                    let step = its.dot(other - one).abs().min(others.dot(other - one).abs());
                    if its.dot(others) > CORNER
                        && step < 0.02 + one.distance(other) * (1.0 - its.dot(others)).max(0.0).sqrt()
                    {
                        continue;
                    }
                    usize::from(other.y < one.y)
                }
                [one, _] => usize::from(one.is_none()),
            };
            self.columns[right - 1 + nearer].is_edge = true;
        }
    }
}

fn section_of(shape: &dyn Shape, pose: &Pose, reach: Bounds, entity: Option<Id>, walls: &mut Vec<Wall>) {
    let height = reach.min.y;
    shapes::triangles_near(shape, pose, reach, &mut |[a, b, c]| {
        let crossing = |rises: bool| {
            let mut edges = [[a, b], [b, c], [c, a]].into_iter();
            let [from, to] = edges.find(|[from, to]| (from.y < height) == rises && (to.y < height) != rises)?;
            Some(from.lerp(to, (height - from.y) / (to.y - from.y)).xz())
        };
        walls.extend(crossing(false).zip(crossing(true)).map(|ends| Wall { ends: ends.into(), entity }));
    });
}

impl World {
    /// Of the player, from its feet.
    pub fn eye_height(&self) -> f32 {
        crate::Start::default().camera(&self.settings).position.y
    }

    /// What collides within a box, at the height of its bottom.
    pub fn section(&self, reach: Bounds) -> Vec<Wall> {
        let (reach, mut walls) = (Bounds { max: reach.max.with_y(reach.min.y), ..reach }, Vec::new());
        for (pose, shape) in self.props.index.overlapping(reach.into()).filter_map(|id| self.props.collider(id)) {
            section_of(&**shape, pose, reach, None, &mut walls);
        }
        for (id, actor) in self.actors.drawn.iter().filter_map(|id| Some((*id, self.actors.get(*id)?))) {
            let is_near = |pose: &Pose| actor.bounds.transformed(&affine(pose)).grown(1.0).touches(reach);
            let is_solid = id != PLAYER && actor.is_present() && actor.physique != crate::class::Physique::Ghost;
            for (part, pose) in actor.poses().iter().enumerate().filter(|(_, pose)| is_solid && is_near(pose)) {
                let entity = Some(actor.original).filter(|_| part == 0);
                if let Some(shape) = &actor.solids(&self.props)[part] {
                    section_of(&**shape, pose, reach, entity, &mut walls);
                }
            }
        }
        for (foot, radius, height) in self.stands.trunks(reach.center().xz(), reach.radius(), &self.terrains) {
            let corner =
                |step: u8| foot.xz() + Vec2::from_angle(f32::from(step) * -std::f32::consts::FRAC_PI_3) * radius;
            let sides = (0..6).filter(|_| (foot.y..foot.y + height).contains(&reach.min.y));
            walls.extend(sides.map(|side| Wall { ends: [corner(side), corner(side + 1)], entity: None }));
        }
        walls
    }

    pub fn scan(&self, scanning: Scanning) -> Scan {
        let mut scan = Scan { scanning, columns: vec![Column::default(); scanning.columns], markers: Vec::new() };
        self.scan_beyond(&scanning, &vec![Some(0.0); scanning.columns], 0, &mut scan);
        scan.find_edges();
        scan.markers.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        scan
    }

    /// Fills in the columns that have a start, from there on. Through a portal, it goes on with the eye moved likewise.
    fn scan_beyond(&self, scanning: &Scanning, starts: &[Option<f32>], depth: u8, scan: &mut Scan) {
        let mut ends = vec![scanning.limit; starts.len()];
        let is_open = |column: usize, distance: f32| starts[column].is_some_and(|start| distance > start + NEAR);
        for Wall { ends: stretch, entity } in self.section(scanning.reach()) {
            scanning.cross(stretch, |index, distance, normal| {
                if is_open(index, distance) && distance < ends[index] {
                    let column = &mut scan.columns[index];
                    (ends[index], column.distance, column.entity, column.normal) =
                        (distance, Some(distance), entity, normal);
                }
            });
        }
        let mut entered = vec![None; starts.len()];
        for (place, stretch) in
            self.gates.iter().enumerate().filter_map(|(place, it)| Some((place, stretch_of(it, scanning.eye.y)?)))
        {
            scanning.cross(stretch, |index, distance, _| {
                // A portal lies in its wall, and wins against it.
                if is_open(index, distance) && distance < ends[index] * 1.002 + NEAR {
                    (ends[index], entered[index]) = (distance, Some(place));
                }
            });
        }
        for actor in self.actors.iter().filter(|(id, it)| *id != PLAYER && it.is_present()).map(|(_, it)| it) {
            match actor.class.schema.body {
                Body::Volume(tint) if actor.enabled => tint_floor(actor, tint, scanning, starts, &ends, scan),
                Body::Volume(_) | Body::Storage => {}
                _ => scan.markers.extend(marker_of(actor, scanning, starts, &ends)),
            }
        }
        for (place, gate) in self
            .gates
            .iter()
            .enumerate()
            .filter(|(place, _)| depth < MAX_PORTALS_DEEP && entered.contains(&Some(*place)))
        {
            let beyond =
                Vec::from_iter(entered.iter().zip(&ends).map(|(it, end)| (*it == Some(place)).then_some(*end)));
            for (index, start) in beyond.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
                let is_rim = [index.wrapping_sub(1), index + 1].iter().any(|it| beyond.get(*it) == Some(&None));
                let column = &mut scan.columns[index];
                (column.distance, column.entity, column.portal) = (None, None, column.portal.or(Some((start, is_rim))));
            }
            let passage = gate.passage();
            let yaw = scanning.yaw + transom_geometry::Camera::angles_of(passage.rotation * Vec3::NEG_Z).0;
            self.scan_beyond(
                &Scanning { eye: passage.transform_point(scanning.eye), yaw, ..*scanning },
                &beyond,
                depth + 1,
                scan,
            );
        }
    }
}

/// None unless both ends of it are upright, and it is as high as the eye.
fn stretch_of(gate: &Gate, height: f32) -> Option<[Vec2; 2]> {
    let is_upright = gate.poses.iter().all(|pose| (pose.rotation * Vec3::Y).y > 0.99);
    let ends = [-gate.half.x, gate.half.x].map(|x| gate.poses[0].transform_point(Vec3::X * x).xz());
    (is_upright && (gate.poses[0].translation.y - height).abs() < gate.half.y).then_some(ends)
}

fn tint_floor(
    volume: &Actor,
    tint: [u8; 3],
    scanning: &Scanning,
    starts: &[Option<f32>],
    ends: &[f32],
    scan: &mut Scan,
) {
    let (Some(bounds), eye) = (volume.volume_bounds(), scanning.eye) else { return };
    if bounds.min.y > eye.y || bounds.max.y < eye.y - STOREY || bounds.distance_to(eye) > scanning.limit {
        return;
    }
    let (back, own) = (volume.pose.rotation.inverse(), volume.bounds);
    let from = volume.pose.inverse_transform_point(eye.with_y(bounds.center().y));
    let [right, ahead] = scanning.axes().map(|axis| back * Vec3::new(axis.x, 0.0, axis.y));
    let (first, step) = (scanning.slope(0), scanning.focal_length().recip());
    for (index, start) in starts.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
        let [low, high] =
            [own.min, own.max].map(|corner| (corner - from) / (ahead + right * (first + step * index as f32)));
        let within = low.min(high).max_element().max(start)..low.max(high).min_element().min(ends[index]);
        scan.columns[index].tints.extend((!within.is_empty()).then_some((within, tint)));
    }
}

fn marker_of(actor: &Actor, scanning: &Scanning, starts: &[Option<f32>], ends: &[f32]) -> Option<Marker> {
    let center = Some(actor.center()).filter(|it| (it.y - scanning.eye.y).abs() < STOREY && !actor.looks.hidden)?;
    let own = Some(scanning.own(center.xz())).filter(|own| own.y > 0.5)?;
    let place = own.x / own.y * scanning.focal_length() + scanning.columns as f32 / 2.0;
    let column = Some(place as usize).filter(|column| place >= 0.0 && *column < scanning.columns)?;
    // What is solid hides its own middle.
    let depth = (actor.bounds.size().xz() / 2.0).min_element() * 1.5 + 0.05;
    let is_seen = (starts[column]?..ends[column] + depth).contains(&own.y);
    is_seen.then(|| Marker { entity: actor.original, label: actor.label().into(), column, distance: own.y })
}
