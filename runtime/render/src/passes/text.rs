//! Labels and captions over a finished picture: each line is set on the CPU, white on a dark plate.

use std::collections::HashMap;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use glam::{Mat4, UVec2, Vec2};
use transom_core::Overlay;
use wgpu::util::DeviceExt;

use crate::context::{Context, Pass};
use crate::encoder::{Encoder, load};
use crate::gpu::{Gpu, texture_descriptor};
use crate::layouts::IMAGE;
use crate::pipelines::{PipelineState, Pipelines};

const LABEL_HEIGHT: u32 = 15;
const MAX_LINES: usize = 200;

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(damascene_fonts_inter::INTER_VARIABLE).expect("the built-in font is valid")
});

/// A text, and its height in pixels.
type Line = (String, u32);

fn font(height: u32) -> PxScaleFont<&'static FontRef<'static>> {
    FONT.as_scaled(height as f32)
}

fn plate_size((text, height): &Line) -> UVec2 {
    let width: f32 = text.chars().map(|letter| font(*height).h_advance(FONT.glyph_id(letter))).sum();
    UVec2::new(width as u32 + height, height + height / 3)
}

fn ink(line @ (text, height): &Line) -> Vec<u8> {
    let (size, font) = (plate_size(line), font(*height));
    let (mut ink, mut pen) = (vec![0; size.element_product() as usize], *height as f32 / 2.0);
    for mut glyph in text.chars().map(|letter| font.scaled_glyph(letter)) {
        glyph.position = ab_glyph::point(pen, (font.ascent() + *height as f32 / 6.0).round());
        pen += font.h_advance(glyph.id);
        let Some(outline) = font.outline_glyph(glyph) else { continue };
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, coverage| {
            let (x, y) = (x + corner.x as u32, y + corner.y as u32);
            if x < size.x
                && let Some(texel) = ink.get_mut((y * size.x + x) as usize)
            {
                *texel = (*texel).max((coverage.sqrt() * 255.0) as u8);
            }
        });
    }
    ink
}

fn wrapped(text: &str, height: u32, width: u32) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for word in text.split_whitespace() {
        let is_full = lines.len() == MAX_LINES;
        let longer = lines.last().map(|(line, _)| (format!("{line} {word}"), height));
        match longer.filter(|line| plate_size(line).x <= width).zip(lines.last_mut()) {
            Some((longer, last)) => *last = longer,
            // No screen holds more.
            None if is_full => break,
            None => lines.push((word.into(), height)),
        }
    }
    lines
}

/// Each line that fits and covers no earlier one, with its top left corner.
fn layout(overlay: &Overlay, world_to_clip: Mat4, size: UVec2) -> Vec<(Line, UVec2)> {
    let height = (size.y / 28).clamp(13, 64);
    let captions: Vec<_> = overlay.captions.iter().flat_map(|text| wrapped(text, height, size.x * 4 / 5)).collect();
    let captions = (1..).zip(captions.into_iter().rev()).map(|(row, line): (u32, Line)| {
        let y = size.y as f32 - ((row + 1) * plate_size(&line).y) as f32;
        (line, Vec2::new(size.x as f32 / 2.0, y))
    });
    let labels = overlay.labels.iter().filter_map(|(point, text)| {
        let clip = world_to_clip * point.extend(1.0);
        let center = (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size.as_vec2();
        (clip.w > 0.0).then(|| ((text.clone(), LABEL_HEIGHT), center))
    });
    let mut placed: Vec<(Line, UVec2)> = Vec::new();
    for (line, center) in captions.chain(labels).take(MAX_LINES) {
        let extent = plate_size(&line);
        let corner = (center - extent.as_vec2() / 2.0).floor();
        let fits = corner.min_element() >= 0.0 && (corner + extent.as_vec2()).cmple(size.as_vec2()).all();
        let corner = corner.as_uvec2();
        let covers =
            |(other, at): &(Line, UVec2)| corner.cmplt(at + plate_size(other)).all() && at.cmplt(corner + extent).all();
        if fits && !placed.iter().any(covers) {
            placed.push((line, corner));
        }
    }
    placed
}

pub(super) struct TextRenderer {
    pipelines: Pipelines,
    /// Of the last picture.
    plates: HashMap<Line, wgpu::TextureView>,
}

impl TextRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let pipelines = Pipelines::new(include_str!("text.wgsl"), Some(gpu.layout(&[IMAGE])));
        Self { pipelines, plates: HashMap::new() }
    }
}

impl Pass for TextRenderer {
    fn encode(&mut self, context: &mut Context, encoder: &mut Encoder) {
        let lines = layout(context.overlay, context.frame.main.world_to_clip, context.target.size.into());
        self.plates.retain(|known, _| lines.iter().any(|(line, _)| line == known));
        if lines.is_empty() {
            return;
        }
        let mut pass = context.begin_2d(encoder, load(context.output));
        let state =
            PipelineState { color_writes: wgpu::ColorWrites::COLOR, ..PipelineState::blended("corner", "shade") };
        pass.set_pipeline(&mut self.pipelines, state);
        for (line, corner) in lines {
            let (corner, size) = (corner.as_vec2(), plate_size(&line).as_vec2());
            let plate = self.plates.entry(line).or_insert_with_key(|line| upload(context.gpu, line));
            pass.set_inputs(&self.pipelines, &[wgpu::BindingResource::TextureView(plate)]);
            pass.raw.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            pass.raw.draw(0..3, 0..1);
        }
    }
}

fn upload(gpu: &Gpu, line: &Line) -> wgpu::TextureView {
    let descriptor = texture_descriptor(plate_size(line).into(), wgpu::TextureFormat::R8Unorm);
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &ink(line));
    texture.create_view(&Default::default())
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_label_that_would_cover_another_or_leave_the_picture_is_left_out() {
        let labels = [(0.0, "first"), (0.01, "covering"), (1.0, "at the edge"), (-0.6, "beside")];
        let labels = labels.map(|(x, text)| (Vec3::X * x, text.into())).into();
        let placed = layout(&Overlay { labels, ..Overlay::default() }, Mat4::IDENTITY, UVec2::new(400, 300));
        assert_eq!(Vec::from_iter(placed.iter().map(|((text, _), _)| text)), ["first", "beside"]);
    }
}
