//! Smaller copies of an image that look from afar as it does from near by.

use std::sync::LazyLock;

use super::{Texture, linear_to_srgb, srgb_to_linear};

/// What a map's channels mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MapUse {
    /// Plain numbers.
    Data,
    /// The same, of which only the first two count.
    Normals,
    /// Averaged as light, whatever its alpha.
    Color,
    /// The same, but what is clear adds no colour.
    Blended,
    /// The same, but a smaller level's alpha is the share of texels that reach this one.
    Cutout(u8),
}

impl MapUse {
    pub fn is_color(self) -> bool {
        !matches!(self, Self::Data | Self::Normals)
    }
}

const LINEAR_STEPS: usize = 1 << 14;

static TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
static TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| (linear_to_srgb(step as f32 / LINEAR_STEPS as f32) * 255.0).round() as u8).collect()
});

impl Texture {
    /// The next smaller level of plain numbers, if there is one.
    pub fn halved(&self) -> Option<Self> {
        (self.width > 1 || self.height > 1).then(|| self.halved_for(MapUse::Data))
    }

    pub(super) fn halved_for(&self, usage: MapUse) -> Self {
        let (to_linear, to_srgb) = (&*TO_LINEAR, &TO_SRGB[..]);
        Self::from_fn((self.width / 2).max(1), (self.height / 2).max(1), |x, y| {
            let (right, below) = ((2 * x + 1).min(self.width - 1), (2 * y + 1).min(self.height - 1));
            let four = [self.at(2 * x, 2 * y), self.at(right, 2 * y), self.at(2 * x, below), self.at(right, below)];
            let sum = |channel: usize| four.iter().map(|texel| u32::from(texel[channel])).sum::<u32>();
            let weights = match usage {
                MapUse::Blended | MapUse::Cutout(_) if sum(3) > 0 => {
                    four.map(|texel| f32::from(texel[3]) / sum(3) as f32)
                }
                _ => [0.25; 4],
            };
            std::array::from_fn(|channel| {
                if !usage.is_color() || channel == 3 {
                    return ((sum(channel) + 2) / 4) as u8;
                }
                let lights =
                    four.iter().zip(weights).map(|(texel, weight)| to_linear[usize::from(texel[channel])] * weight);
                to_srgb[((lights.sum::<f32>() * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)]
            })
        })
    }

    /// All its levels that have no longer side than `max_side`, the largest first.
    pub fn mipmaps(&self, usage: MapUse, max_side: u32) -> Vec<Self> {
        let (mut levels, mut level) = (Vec::new(), self.full().into_owned());
        let mut cutoff = if let MapUse::Cutout(cutoff) = usage { Some(cutoff) } else { None };
        while level.width.max(level.height) > 1 {
            let smaller =
                cutoff.take().map_or_else(|| level.halved_for(usage), |cutoff| level.cut(cutoff).halved_for(usage));
            levels.extend((level.width.max(level.height) <= max_side).then_some(level));
            level = smaller;
        }
        levels.push(level);
        if matches!(usage, MapUse::Blended | MapUse::Cutout(_)) {
            bleed(&mut levels);
        }
        levels
    }

    fn cut(&self, cutoff: u8) -> Self {
        let cut = |&[red, green, blue, alpha]: &[u8; 4]| [red, green, blue, if alpha >= cutoff { 255 } else { 0 }];
        Self::new(self.width, self.height, self.texels.iter().map(cut).collect())
    }
}

/// Gives clear texels the colour of what is near them, since filtering mixes them into what shows.
fn bleed(levels: &mut [Texture]) {
    for index in (1..levels.len()).rev() {
        let [level, smaller, ..] = &mut levels[index - 1..] else { continue };
        for (at, texel) in (0..).zip(&mut level.texels).filter(|(_, texel)| texel[3] == 0) {
            let (x, y) = (at % level.width / 2, at / level.width / 2);
            let [red, green, blue, _] = smaller.at(x.min(smaller.width - 1), y.min(smaller.height - 1));
            *texel = [red, green, blue, 0];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chequer_averages_as_light_unless_it_is_data() {
        let chequer = Texture::from_fn(2, 2, |x, y| [if x == y { 255 } else { 0 }; 4]);
        let least = |usage| chequer.mipmaps(usage, 1)[0].texels[0];
        assert_eq!(
            [MapUse::Data, MapUse::Color, MapUse::Blended].map(least),
            [[128; 4], [188, 188, 188, 128], [255, 255, 255, 128]]
        );
    }

    #[test]
    fn a_cutout_keeps_its_coverage_and_its_holes_take_its_colour() {
        let bars = Texture::from_fn(64, 64, |x, _| if x % 4 == 0 { [200, 0, 0, 140] } else { [0; 4] });
        let levels = bars.mipmaps(MapUse::Cutout(128), u32::MAX);
        assert!(levels[2..].iter().flat_map(|level| &level.texels).all(|texel| texel[3] == 64));
        assert!(levels.iter().flat_map(|level| &level.texels).all(|texel| texel[..3] == [200, 0, 0]));
    }
}
