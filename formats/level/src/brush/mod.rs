pub(crate) mod face_record;

use std::sync::Arc;

use glam::{DAffine2, DQuat, DVec2, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use transom_core::json::{is_default, yes};
use transom_core::{AssetPath, Role, Unknown, UvAxis, check_point};

use self::face_record::FaceRecord;
use crate::Blend;

const MAX_FACES: usize = 512;

/// A convex solid: what lies behind all of its faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Brush {
    /// Detail neither seals a level nor divides it for visibility; the rest is structure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: bool,
    /// False lets everything pass, whatever its faces are.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub solid: bool,
    /// Faces that meet at up to this many degrees are shaded as one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub smooth: f64,
    pub faces: Vec<Face>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "FaceRecord", into = "FaceRecord")]
#[schemars(with = "FaceRecord")]
pub struct Face {
    /// Three points of its plane, counter-clockwise seen from outside.
    pub points: [DVec3; 3],
    pub material: AssetPath,
    pub role: Role,
    /// A portal can be shot onto it.
    pub portalable: bool,
    /// The size of its lightmap's texels, in metres. 0 is the level's.
    pub light_texel: f64,
    pub u: UvAxis,
    pub v: UvAxis,
    pub blend: Option<Arc<Blend>>,
    pub unknown: Unknown,
}

impl Brush {
    pub const MAX_SMOOTH: f64 = 80.0;

    pub fn new(faces: Vec<Face>) -> Self {
        Self { detail: false, solid: true, smooth: 0.0, faces, unknown: Unknown::new() }
    }

    /// The box between two opposite corners.
    pub fn cuboid(a: DVec3, b: DVec3, material: &AssetPath) -> Self {
        let (min, max) = (a.min(b), a.max(b));
        let size = max - min;
        let faces = (0..3).flat_map(|axis| {
            let [u, v] = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * size);
            [[min, min + v, min + u], [max, max - u, max - v]]
        });
        Self::new(faces.map(|points| Face::new(points, material)).collect())
    }

    /// Faces in a row that have one material then hold one copy of its path.
    pub(crate) fn share_paths(&mut self) {
        for index in 1..self.faces.len() {
            if self.faces[index].material == self.faces[index - 1].material {
                self.faces[index].material = self.faces[index - 1].material.clone();
            }
        }
    }

    pub fn planes(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().map(|face| face.points)
    }

    /// What it is filled with. Undrawn faces say nothing if any other does, and one hint face makes a hint.
    pub fn content(&self) -> Role {
        let roles = || self.faces.iter().map(|face| face.role);
        let telling = roles()
            .find(|role| *role == Role::Hint)
            .or(roles().find(|role| !matches!(role, Role::Nodraw | Role::Skip)));
        telling.or(roles().next()).unwrap_or_default()
    }

    /// The editor draws all of it faintly, and clicks pass through it.
    pub fn is_volume(&self) -> bool {
        self.faces.iter().all(|face| face.role.is_volume())
    }

    pub fn collides(&self) -> bool {
        self.solid && self.content().collides()
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.faces.len() > MAX_FACES {
            return Err("a brush may have at most 512 faces");
        }
        if !(0.0..=Self::MAX_SMOOTH).contains(&self.smooth) {
            return Err("a brush's smooth must be from 0 to 80 degrees");
        }
        for face in &self.faces {
            face.blend.as_deref().map_or(Ok(()), Blend::check)?;
            face.points.into_iter().try_for_each(check_point)?;
            if !(0.0..=Face::MAX_LIGHT_TEXEL).contains(&face.light_texel) {
                return Err("a face's light_texel must be from 0 to 64 metres");
            }
            if !face.u.is_usable() || !face.v.is_usable() {
                return Err("a texture axis, offset or scale is out of range");
            }
        }
        Ok(())
    }
}

impl Face {
    pub const MAX_LIGHT_TEXEL: f64 = 64.0;
    /// The starter materials that tell a player that a face is not portalable, and that it is.
    pub const PANELS: [&str; 2] = ["starter/materials/panel_dark.png", "starter/materials/panel_light.png"];

    pub fn new(points: [DVec3; 3], material: &AssetPath) -> Self {
        let [u, v] = UvAxis::world_aligned(points);
        Self {
            points,
            material: material.clone(),
            role: Role::of_material(material.as_str()),
            portalable: material.as_str() == Self::PANELS[1],
            light_texel: 0.0,
            u,
            v,
            blend: None,
            unknown: Unknown::new(),
        }
    }

    pub fn paint(&mut self, material: &AssetPath, role: Role) {
        (self.material, self.role) = (material.clone(), role);
        self.portalable = Self::PANELS
            .iter()
            .position(|panel| material.as_str() == *panel)
            .map_or(self.portalable, |index| index == 1);
    }

    /// One that wears a panel, or the plain grey of a new brush, gets the panel that says so.
    pub fn set_portalable(&mut self, portalable: bool) {
        if Self::PANELS.contains(&self.material.as_str())
            || self.material.as_str() == "starter/materials/measure_grey.png"
        {
            self.material = Self::PANELS[usize::from(portalable)].into();
        }
        self.portalable = portalable;
    }

    /// The same plane facing the other way, with its texture unmirrored from there.
    pub fn flipped(&self) -> Self {
        let [a, b, c] = self.points;
        let u = UvAxis { axis: DVec3::ZERO - self.u.axis, ..self.u };
        Self { points: [a, c, b], u, blend: None, ..self.clone() }
    }

    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.points;
        (b - a).cross(c - a).normalize_or_zero()
    }

    pub fn texel_at(&self, point: DVec3) -> DVec2 {
        DVec2::new(self.u.texel_at(point), self.v.texel_at(point))
    }

    /// The material that is drawn: a face that the game does not show has a tool's, whatever it names.
    pub fn shown_material(&self) -> AssetPath {
        self.role.tool_material().unwrap_or_else(|| self.material.clone())
    }

    /// Another plane with this one's material, and its alignment unless that would be stretched there.
    pub fn on_plane(&self, points: [DVec3; 3]) -> Self {
        let mut face = Self { points, ..self.clone() };
        face.blend = face.blend.clone().filter(|_| face.normal().dot(self.normal()) > 0.7);
        if self.u.axis.cross(self.v.axis).normalize_or_zero().dot(face.normal()).abs() < 0.7 {
            let [u, v] = UvAxis::world_aligned(points);
            (face.u, face.v) = (UvAxis { scale: self.u.texel_size(), ..u }, UvAxis { scale: self.v.texel_size(), ..v });
        }
        face
    }

    /// Changes the axes while the texel at `anchor` stays where it is.
    pub fn remap(&mut self, anchor: DVec3, change: impl Fn(usize, &mut UvAxis)) {
        for (index, uv) in [&mut self.u, &mut self.v].into_iter().enumerate() {
            let texel = uv.texel_at(anchor);
            change(index, uv);
            uv.offset += texel - uv.texel_at(anchor);
        }
    }

    /// Gives every point the texel that `change` makes of its own.
    pub fn map_texels(&mut self, change: &DAffine2) {
        let old = [self.u, self.v];
        for (row, uv) in [&mut self.u, &mut self.v].into_iter().enumerate() {
            let shares = change.matrix2.row(row);
            let gradient = old[0].axis / old[0].scale * shares.x + old[1].axis / old[1].scale * shares.y;
            if shares != DVec2::AXES[row] {
                (uv.axis, uv.scale) = (crate::tidy::tidy(gradient.normalize_or_zero()), gradient.length_recip());
            }
            uv.offset = shares.dot(DVec2::new(old[0].offset, old[1].offset)) + change.translation[row];
        }
    }

    /// Counter-clockwise seen from outside.
    pub fn turn_texture(&mut self, anchor: DVec3, degrees: f64) {
        let across = self.u.axis.cross(self.v.axis).normalize_or(self.normal());
        let turn = DQuat::from_axis_angle(across * across.dot(self.normal()).signum(), degrees.to_radians());
        self.remap(anchor, |_, uv| uv.axis = crate::tidy::tidy(turn * uv.axis));
    }

    /// How far the texture is turned from upright, in degrees. Mirroring it, as Quake does on half the sides of a box,
    /// is no turn.
    pub fn texture_angle(&self) -> f64 {
        let [right, down] = UvAxis::world_aligned(self.points).map(|uv| uv.axis);
        (self.v.axis.dot(right) + 0.0).atan2(self.v.axis.dot(down)).to_degrees() + 0.0
    }

    /// Makes an image of `size` texels cover the face's corners exactly once.
    pub fn fit_texture(&mut self, corners: impl Iterator<Item = DVec3> + Clone, size: DVec2) {
        for (uv, texels) in [(&mut self.u, size.x), (&mut self.v, size.y)] {
            let reach = corners.clone().map(|corner| uv.texel_at(corner) - uv.offset);
            let (low, high) = reach.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
            if high > low {
                (uv.scale, uv.offset) = (uv.scale * (high - low) / texels, 0.0 - low * texels / (high - low));
            }
        }
    }

    /// Takes another face's material, and continues its texture round the line where their planes meet.
    pub fn wrap_from(&mut self, source: &Self) {
        let (from, to) = (source.normal(), self.normal());
        *self = Self { points: self.points, blend: self.blend.take(), ..source.clone() };
        let line = from.cross(to);
        if line.length_squared() > 1e-12 {
            let (near, far) = (from.dot(source.points[0]), to.dot(self.points[0]));
            let on_line = (to.cross(line) * near + line.cross(from) * far) / line.length_squared();
            self.remap(on_line, |_, uv| uv.axis = crate::tidy::tidy(DQuat::from_rotation_arc(from, to) * uv.axis));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_reads_as_far_as_it_was_turned_whether_or_not_it_is_mirrored() {
        for face in Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"wall".into()).faces {
            for (mirror, degrees) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 30.0), (-1.0, 30.0), (-1.0, -120.0)] {
                let mut face = face.clone();
                face.u.axis *= mirror;
                face.turn_texture(DVec3::ZERO, degrees);
                assert!((face.texture_angle() - degrees).abs() < 1e-6, "{} for {degrees}", face.texture_angle());
            }
        }
    }
}
