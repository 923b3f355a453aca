//! Point and spot lights, as both the baker and the world read them.

use glam::Vec3;

use crate::component::{BRIGHTNESS, COLOR, CONE, FALLOFF, PATTERN_OF_LIGHT, RADIUS, RANGE, SHADOWS, SOFTNESS};
use crate::{Bounds, ClassSchema, Component, Pattern, Resolved};

/// How light fades with distance. `lighting.wgsl` has the same curves, in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Falloff {
    #[default]
    Smooth,
    InverseSquare,
    Inverse,
    Linear,
    None,
}

impl Falloff {
    const ALL: [Self; 5] = [Self::Smooth, Self::InverseSquare, Self::Inverse, Self::Linear, Self::None];
    /// Each as levels store it, with its label.
    pub const CHOICES: [(&str, &str); 5] = [
        ("smooth", "Smooth"),
        ("inverse_square", "Inverse square"),
        ("inverse", "Inverse"),
        ("linear", "Linear"),
        ("none", "None"),
    ];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|falloff| falloff.name() == name).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lamp {
    pub position: Vec3,
    pub direction: Vec3,
    /// Its linear colour times its brightness.
    pub light: Vec3,
    pub range: f32,
    /// For a spot light, the angles from its axis at which it starts to fade, and ends.
    pub cone: Option<[f32; 2]>,
    pub falloff: Falloff,
    /// Added to the distance by the inverse falloffs.
    pub radius: f32,
    pub pattern: Pattern,
    /// Whether it may have a shadow map. Walls stop it either way.
    pub casts_shadows: bool,
}

impl Lamp {
    /// The inverse falloffs stop growing this near, in metres.
    const NEAREST: f32 = 0.05;

    /// None for a class that is no point or spot light.
    pub fn of(class: &ClassSchema, values: &Resolved, position: Vec3, direction: Vec3) -> Option<Self> {
        let cone = class.has(Component::SpotLight).then(|| {
            let outer = values.get(CONE).to_radians() / 2.0;
            [outer * (1.0 - values.get(SOFTNESS)).min(0.99), outer]
        });
        (cone.is_some() || class.has(Component::PointLight)).then(|| Self {
            position,
            direction,
            light: values.color(COLOR.name()) * values.get(BRIGHTNESS),
            range: values.get(RANGE),
            cone,
            falloff: Falloff::named(values.text(FALLOFF.name())),
            radius: values.get(RADIUS),
            pattern: Pattern::named(values.text(PATTERN_OF_LIGHT.name())).unwrap_or_default(),
            casts_shadows: values.get(SHADOWS),
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.position, self.range)
    }

    /// The cosines at which its cone ends and is whole. A point light's hold every direction.
    pub fn cone_cosines(&self) -> [f32; 2] {
        self.cone.map_or([-3.0, -2.0], |[inner, outer]| [outer.cos(), inner.cos().max(outer.cos() + 1e-5)])
    }

    /// The share of its light that is left at a distance.
    pub fn falloff_at(&self, distance: f32) -> f32 {
        let reach = (distance / self.range).min(1.0);
        let (window, far) = ((1.0 - reach.powi(4)).powi(2), (distance + self.radius).max(Self::NEAREST));
        match self.falloff {
            Falloff::Smooth => (1.0 - reach).powi(2),
            Falloff::InverseSquare => window / (far * far),
            Falloff::Inverse => window / far,
            Falloff::Linear => 1.0 - reach,
            Falloff::None => window,
        }
    }

    /// What its brightness must be multiplied by to light a room as much with another falloff. A room's walls are
    /// taken to be a quarter of its range away.
    pub fn gain_for(&self, falloff: Falloff) -> f32 {
        let distance = self.range / 4.0;
        self.falloff_at(distance) / Self { falloff, ..*self }.falloff_at(distance)
    }

    /// The share of its light at a point, with its cone.
    pub fn strength_at(&self, point: Vec3) -> f32 {
        let (away, [outer, inner]) = (point - self.position, self.cone_cosines());
        let distance = away.length().max(1e-4);
        let within = ((away.dot(self.direction) / distance - outer) / (inner - outer)).clamp(0.0, 1.0);
        self.falloff_at(distance) * within * within * (3.0 - 2.0 * within)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_falloff_fades_to_nothing_and_inverse_square_is_physical() {
        for falloff in Falloff::ALL {
            let lamp = Lamp { range: 100.0, falloff, ..Lamp::default() };
            assert_eq!(Falloff::named(falloff.name()), falloff);
            assert!(lamp.falloff_at(0.0).is_finite() && lamp.falloff_at(99.9) < 2e-3 && lamp.falloff_at(100.0) == 0.0);
        }
        let lamp = Lamp { range: 100.0, falloff: Falloff::InverseSquare, ..Lamp::default() };
        assert!((lamp.strength_at(Vec3::X * 5.0) * 25.0 - 1.0).abs() < 1e-3);
    }

    #[test]
    fn a_pattern_takes_ten_steps_a_second() {
        let strobe = Pattern::of_style(4).expect("Quake has it");
        assert_eq!([0.05, 0.15, 1.25].map(|time| strobe.at(time)), [1.0, 0.0, 1.0]);
        assert_eq!((Pattern::named(strobe.name()), Pattern::STEADY.at(7.3)), (Some(strobe), 1.0));
    }
}
