//! The trail that a compiler writes for a leak: a `.pts` or a `.lin`.

use std::io::Read;
use std::path::Path;

use glam::DVec3;
use transom_codecs::map::numbers;
use transom_interop::map_keys;

use super::process::lines_of;

pub(super) const ENDINGS: [&str; 2] = ["pts", "lin"];
const MAX_BYTES: u64 = 16 << 20;
const MAX_CORNERS: usize = 10_000;

/// Only the points where it bends. None if there is no such file.
pub(super) fn read(file: &Path) -> Option<Vec<DVec3>> {
    Some(corners(file.is_file().then(|| std::fs::File::open(file).ok())??.take(MAX_BYTES)))
}

fn corners(stream: impl Read) -> Vec<DVec3> {
    // Half-Life's `.lin` has both ends of a stretch on each line.
    let points = lines_of(stream).flat_map(|line| Vec::from_iter(line.split(" - ").filter_map(numbers::<3>)));
    let mut corners = Vec::<DVec3>::new();
    for point in points.map(map_keys::position_of).filter(|point| transom_core::check_point(*point).is_ok()) {
        match corners[..] {
            [.., last] if last.distance(point) < 1e-3 => continue,
            [.., before, last] if (last - before).normalize().dot((point - last).normalize()) > 0.9999 => {
                corners.pop();
            }
            _ if corners.len() == MAX_CORNERS => break,
            _ => {}
        }
        corners.push(point);
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trail_keeps_its_bends_in_either_form() {
        let bends = [DVec3::ZERO, DVec3::X * 2.0, DVec3::new(2.0, 1.0, 0.0)];
        assert_eq!(corners(&b"0 0 0\r\n32 0 0\r\n64 0 0\r\n64 0 0\r\nnan 0 0\r\n64 0 32"[..]), bends);
        assert_eq!(corners(&b"0 0 0 - 64 0 0\n64 0 0 - 64 0 32\n1e30 0 0"[..]), bends);
    }
}
