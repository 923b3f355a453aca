//! The level as seen along one level plane: a section of what collides, and one ray through that for each column.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::{Pose, Shape};
use transom_core::{Body, Bounds, Id};

use crate::collision::shapes;
use crate::entities::components::BodyType;
use crate::entities::instance::{EntityInstance, affine};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::Simulation;
use crate::sim::portals::PortalEnd;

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
        Bounds::of(far.map(|corner| Vec3::new(corner.x, self.eye.y, corner.y)).into_iter().chain([self.eye]))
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
        portal.map(|portal| portal.0).or(*distance).unwrap_or(self.scanning.limit)
    }

    /// In square metres, with what shows through portals.
    pub fn visible_area(&self) -> f32 {
        let depths = self.columns.iter().map(|column| column.distance.unwrap_or(self.scanning.limit));
        depths.map(|depth| depth * depth / 2.0).sum::<f32>() / self.scanning.focal_length()
    }

    /// Its column, and its length along the ray.
    pub fn longest_line(&self) -> Option<(usize, f32)> {
        let length = |(index, column): (usize, &Column)| {
            (index, column.distance.unwrap_or(self.scanning.limit) * self.scanning.ray(index).length())
        };
        self.columns.iter().enumerate().map(length).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Of two columns that meet different walls, the nearer has the edge.
    fn find_edges(&mut self) {
        for right in 1..self.columns.len() {
            let pair = [right - 1, right].map(|column| {
                self.columns[column]
                    .distance
                    .map(|depth| (Vec2::new(self.scanning.slope(column), 1.0) * depth, self.columns[column].normal))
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

/// What collides within a box, at the height of its bottom.
pub(crate) fn section(scene: &StaticScene, entities: &Entities, reach: Bounds) -> Vec<Wall> {
    let (reach, mut walls) = (Bounds { max: reach.max.with_y(reach.min.y), ..reach }, Vec::new());
    for (pose, shape) in scene.objects.index.overlapping(reach.into()).filter_map(|id| scene.objects.collider(id)) {
        section_of(&**shape, pose, reach, None, &mut walls);
    }
    for (id, instance) in entities.drawn.iter().filter_map(|id| Some((*id, entities.get(*id)?))) {
        let is_near = |pose: &Pose| instance.bounds.transformed(&affine(pose)).grown(1.0).touches(reach);
        let is_solid = id != PLAYER && instance.is_present() && instance.body_type != BodyType::None;
        for (part, pose) in instance.poses().iter().enumerate().filter(|(_, pose)| is_solid && is_near(pose)) {
            let owner = (part == 0).then_some(instance.original);
            if let Some(shape) = &instance.solids(&scene.objects)[part] {
                section_of(&**shape, pose, reach, owner, &mut walls);
            }
        }
    }
    for (foot, radius, height) in scene.foliage.trunks(reach.center().xz(), reach.radius(), &scene.terrains) {
        let corner = |step: u8| foot.xz() + Vec2::from_angle(f32::from(step) * -std::f32::consts::FRAC_PI_3) * radius;
        if (foot.y..foot.y + height).contains(&reach.min.y) {
            walls.extend((0..6).map(|side| Wall { ends: [corner(side), corner(side + 1)], entity: None }));
        }
    }
    walls
}

pub(crate) fn scan(scene: &StaticScene, entities: &Entities, sim: &Simulation, scanning: Scanning) -> Scan {
    let mut scan = Scan { scanning, columns: vec![Column::default(); scanning.columns], markers: Vec::new() };
    scan_beyond(scene, entities, sim, &scanning, &vec![Some(0.0); scanning.columns], 0, &mut scan);
    scan.find_edges();
    scan.markers.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    scan
}

/// Fills in the columns that have a start, from there on. Through a portal, it goes on with the eye moved likewise.
fn scan_beyond(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    scanning: &Scanning,
    starts: &[Option<f32>],
    depth: u8,
    scan: &mut Scan,
) {
    let mut ends = vec![scanning.limit; starts.len()];
    let is_open = |column: usize, distance: f32| starts[column].is_some_and(|start| distance > start + NEAR);
    for Wall { ends: stretch, entity } in section(scene, entities, scanning.reach()) {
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
        sim.portals.iter().enumerate().filter_map(|(place, portal)| Some((place, stretch_of(portal, scanning.eye.y)?)))
    {
        scanning.cross(stretch, |index, distance, _| {
            // A portal lies in its wall, and wins against it.
            if is_open(index, distance) && distance < ends[index] * 1.002 + NEAR {
                (ends[index], entered[index]) = (distance, Some(place));
            }
        });
    }
    for instance in
        entities.iter().filter(|(id, entity)| *id != PLAYER && entity.is_present()).map(|(_, entity)| entity)
    {
        match instance.class.body {
            Body::Volume(tint) if instance.enabled => tint_floor(instance, tint, scanning, starts, &ends, scan),
            Body::Volume(_) | Body::Storage => {}
            _ => scan.markers.extend(marker_of(instance, scanning, starts, &ends)),
        }
    }
    for (place, portal) in
        sim.portals.iter().enumerate().filter(|(place, _)| depth < MAX_PORTALS_DEEP && entered.contains(&Some(*place)))
    {
        let beyond =
            Vec::from_iter(entered.iter().zip(&ends).map(|(through, end)| (*through == Some(place)).then_some(*end)));
        for (index, start) in beyond.iter().enumerate().filter_map(|(index, start)| Some((index, (*start)?))) {
            let is_rim = [index.wrapping_sub(1), index + 1].iter().any(|beside| beyond.get(*beside) == Some(&None));
            let column = &mut scan.columns[index];
            (column.distance, column.entity, column.portal) = (None, None, column.portal.or(Some((start, is_rim))));
        }
        let passage = portal.passage();
        let yaw = scanning.yaw + transom_geometry::Camera::angles_of(passage.rotation * Vec3::NEG_Z).0;
        scan_beyond(
            scene,
            entities,
            sim,
            &Scanning { eye: passage.transform_point(scanning.eye), yaw, ..*scanning },
            &beyond,
            depth + 1,
            scan,
        );
    }
}

/// None unless both ends of it are upright, and it is as high as the eye.
fn stretch_of(portal: &PortalEnd, height: f32) -> Option<[Vec2; 2]> {
    let is_upright = portal.poses.iter().all(|pose| (pose.rotation * Vec3::Y).y > 0.99);
    let ends = [-portal.half.x, portal.half.x].map(|x| portal.poses[0].transform_point(Vec3::X * x).xz());
    (is_upright && (portal.poses[0].translation.y - height).abs() < portal.half.y).then_some(ends)
}

fn tint_floor(
    volume: &EntityInstance,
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
    for (index, start) in starts.iter().enumerate().filter_map(|(index, start)| Some((index, (*start)?))) {
        let [low, high] =
            [own.min, own.max].map(|corner| (corner - from) / (ahead + right * (first + step * index as f32)));
        let within = low.min(high).max_element().max(start)..low.max(high).min_element().min(ends[index]);
        scan.columns[index].tints.extend((!within.is_empty()).then_some((within, tint)));
    }
}

fn marker_of(instance: &EntityInstance, scanning: &Scanning, starts: &[Option<f32>], ends: &[f32]) -> Option<Marker> {
    let center = Some(instance.center())
        .filter(|center| (center.y - scanning.eye.y).abs() < STOREY && !instance.appearance.hidden)?;
    let own = Some(scanning.own(center.xz())).filter(|own| own.y > 0.5)?;
    let place = own.x / own.y * scanning.focal_length() + scanning.columns as f32 / 2.0;
    let column = Some(place as usize).filter(|column| place >= 0.0 && *column < scanning.columns)?;
    // What is solid hides its own middle.
    let depth = (instance.bounds.size().xz() / 2.0).min_element() * 1.5 + 0.05;
    let is_seen = (starts[column]?..ends[column] + depth).contains(&own.y);
    is_seen.then(|| Marker { entity: instance.original, label: instance.label().into(), column, distance: own.y })
}
