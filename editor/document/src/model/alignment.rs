//! Laying a texture on a face by the face's outline.

use glam::{DAffine2, DVec2, DVec3};
use transom_core::UvAxis;
use transom_level::Face;

/// The least and the greatest texel of some corners.
fn texel_extent(face: &Face, corners: &[DVec3]) -> [DVec2; 2] {
    let texels = corners.iter().map(|corner| face.texel_at(*corner));
    texels.fold([DVec2::MAX, DVec2::MIN], |[min, max], texel| [min.min(texel), max.max(texel)])
}

/// Along one axis, puts a share of the way across the face at that share of the image.
pub(crate) fn justify(face: &mut Face, corners: &[DVec3], image_size: DVec2, axis: usize, share: f64) {
    let [min, max] = texel_extent(face, corners);
    let shift = image_size * share - min.lerp(max, share);
    face.map_texels(&DAffine2::from_translation(DVec2::AXES[axis] * shift));
}

/// The trim that a face has been laid on: it holds the face's middle, and is about as high.
pub(crate) fn trim_under(
    face: &Face,
    corners: &[DVec3],
    trims: &[[DVec2; 2]],
    image_size: DVec2,
) -> Option<[DVec2; 2]> {
    let [min, max] = texel_extent(face, corners);
    let middle = min.midpoint(max).rem_euclid(image_size);
    let holds = |[low, high]: &[DVec2; 2]| {
        middle.clamp(*low, *high) == middle && (0.6..1.5).contains(&((max.y - min.y) / (high.y - low.y)))
    };
    trims.iter().copied().find(holds)
}

/// Gives a face the trim that is stretched least on it. `trims` are in texels, and `texel` is their usual size.
pub(crate) fn fit_trim(face: &mut Face, corners: &[DVec3], trims: &[[DVec2; 2]], image_width: f64, texel: f64) {
    let (normal, [_, upright]) = (face.normal(), UvAxis::world_aligned(face.points));
    let edges = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(from, to)| to - from);
    let Some(longest) = edges.max_by(|a, b| a.length().total_cmp(&b.length())).map(DVec3::normalize) else { return };
    let span = |axis: DVec3| {
        let reach = corners.iter().map(|corner| corner.dot(axis));
        reach.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)])
    };
    // A strip has the image's whole width, and repeats along the face.
    let is_strip = |[min, max]: &[DVec2; 2]| max.x - min.x >= image_width - 0.5;
    let downs = [normal.cross(longest), longest].map(|down| if down.dot(upright.axis) < 0.0 { -down } else { down });
    let misfit = |(trim, down): &(&[DVec2; 2], DVec3)| {
        let size = DVec2::from([normal.cross(*down), *down].map(span).map(|[low, high]| high - low));
        let stretch = (size / ((trim[1] - trim[0]) * texel)).map(f64::ln);
        let own = match is_strip(trim) {
            true => stretch.y.abs() + 0.25 + f64::from(size.y > size.x + 1e-6),
            // What is drawn on one stays upright on a wall.
            false if normal.y.abs() < 0.7 && down.dot(upright.axis) < 0.7 => f64::MAX,
            false => stretch.abs().max_element() + (stretch.x - stretch.y).abs(),
        };
        own - 0.01 * down.dot(upright.axis)
    };
    let choices = trims.iter().flat_map(|trim| downs.map(|down| (trim, down)));
    let Some((trim, down)) = choices.min_by(|a, b| misfit(a).total_cmp(&misfit(b))) else { return };
    [face.u, face.v] = [(0, normal.cross(down)), (1, down)].map(|(index, axis)| {
        let [low, high] = span(axis);
        let scale = (high - low) / (trim[1] - trim[0])[index];
        UvAxis { axis, scale, offset: trim[0][index] - low / scale }
    });
    if is_strip(trim) {
        (face.u.scale, face.u.offset) = (face.v.scale, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_face_takes_the_strip_of_its_width_or_the_rectangle_of_its_shape() {
        let trims = [[0.0, 0.0, 256.0, 32.0], [0.0, 32.0, 256.0, 96.0], [0.0, 128.0, 64.0, 256.0]];
        let trims = trims.map(|[left, top, right, bottom]| [DVec2::new(left, top), DVec2::new(right, bottom)]);
        let fitted = |width: f64, height: f64| {
            let corners = [DVec3::ZERO, DVec3::X * width, DVec3::new(width, height, 0.0), DVec3::Y * height];
            let mut face = Face::new([corners[0], corners[1], corners[2]], &"a.png".into());
            fit_trim(&mut face, &corners, &trims, 256.0, 1.0 / 128.0);
            texel_extent(&face, &corners)
        };
        assert_eq!(fitted(8.0, 0.25), [DVec2::ZERO, DVec2::new(1024.0, 32.0)]);
        assert_eq!(fitted(0.5, 8.0).map(|texel| texel.y), [32.0, 96.0]);
        assert_eq!(fitted(0.5, 1.0), trims[2]);
        assert_eq!(fitted(1.0, 0.5).map(|texel| texel.y), [32.0, 96.0], "no rectangle lies on its side");
    }
}
