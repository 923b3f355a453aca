use glam::{DMat3, DVec3};

/// Drops the last bits, which sums of inexact fractions would otherwise litter the file with.
pub(crate) fn tidy(vector: DVec3) -> DVec3 {
    vector.map(|exact| {
        let round = (exact * 1e6).round() / 1e6 + 0.0;
        if (round - exact).abs() < 1e-11 { round } else { exact }
    })
}

/// That of a quarter turn becomes exact.
pub(crate) fn tidy_matrix(matrix: DMat3) -> DMat3 {
    DMat3::from_cols(tidy(matrix.x_axis), tidy(matrix.y_axis), tidy(matrix.z_axis))
}
