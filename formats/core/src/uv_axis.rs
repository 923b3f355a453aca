use glam::DVec3;

/// A Valve 220 texture axis: the texel at point p is dot(p, axis) / scale + offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvAxis {
    pub axis: DVec3,
    /// In texels.
    pub offset: f64,
    /// Metres a texel.
    pub scale: f64,
}

impl UvAxis {
    /// 128 texels a metre.
    pub const DEFAULT_SCALE: f64 = 1.0 / 128.0;

    /// Axes along the world's that show an image upright and unmirrored from outside the face.
    pub fn world_aligned([a, b, c]: [DVec3; 3]) -> [Self; 2] {
        let normal = (b - a).cross(c - a);
        let axis = normal.abs().max_position();
        let facing = DVec3::AXES[axis] * normal[axis].signum();
        let down = if axis == 1 { DVec3::Z } else { DVec3::NEG_Y };
        [facing.cross(down), down].map(|axis| Self { axis: axis + 0.0, offset: 0.0, scale: Self::DEFAULT_SCALE })
    }

    pub fn texel_at(&self, point: DVec3) -> f64 {
        point.dot(self.axis) / self.scale + self.offset
    }

    /// In metres. The axis need not be a unit vector.
    pub fn texel_size(&self) -> f64 {
        self.scale / self.axis.length().max(1e-6)
    }

    pub fn is_usable(&self) -> bool {
        self.axis.length() < 1e9 && self.offset.abs() < 1e12 && (1e-9..1e9).contains(&self.scale.abs())
    }
}
