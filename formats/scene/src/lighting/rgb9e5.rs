use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};

/// Linear light in one word: three mantissas of nine bits, and an exponent that they share.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Rgb9e5(pub u32);

impl Rgb9e5 {
    /// Marks the texels of a reflection in which the sky shows. No light encodes to it.
    pub const SKY: Self = Self(u32::MAX);

    fn step(exponent: u32) -> f32 {
        f32::from_bits((exponent + 127 - 24) << 23)
    }

    pub fn new(light: Vec3) -> Self {
        let light = light.max(Vec3::ZERO).min(Vec3::splat(30_000.0));
        let exponent = (light.max_element().to_bits() >> 23).saturating_sub(127 - 16);
        let mantissas = (light / Self::step(exponent) + 0.5).as_uvec3().min(UVec3::splat(511));
        Self(mantissas.x | mantissas.y << 9 | mantissas.z << 18 | exponent << 27)
    }

    pub fn light(self) -> Vec3 {
        (UVec3::new(self.0, self.0 >> 9, self.0 >> 18) & 511).as_vec3() * Self::step(self.0 >> 27)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_comes_back_within_a_part_in_256_and_black_is_exact() {
        for power in -12..14 {
            let light = Vec3::new(0.999, 0.37, 0.01) * 2f32.powi(power);
            assert!(Rgb9e5::new(light).light().abs_diff_eq(light, light.x / 256.0), "{light}");
        }
        assert_eq!(Rgb9e5::new(Vec3::ZERO), Rgb9e5(0));
        assert_ne!(Rgb9e5::new(Vec3::INFINITY), Rgb9e5::SKY);
    }
}
