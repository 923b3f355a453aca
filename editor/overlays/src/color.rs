//! Mixing the colours of overlays.

use transom_core::Rgba;

pub(crate) fn alpha([r, g, b]: [u8; 3], alpha: f32) -> Rgba {
    [r, g, b, (alpha * 255.0) as u8]
}

pub(crate) fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    [0, 1, 2].map(|at| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mix_keeps_its_ends() {
        assert_eq!(
            [0.0, 0.5, 1.0].map(|share| mix([0, 100, 255], [200, 0, 255], share)),
            [[0, 100, 255], [100, 50, 255], [200, 0, 255]]
        );
        assert_eq!(alpha([1, 2, 3], 1.0), [1, 2, 3, 255]);
    }
}
