//! Where the HUD, the captions, the labels and a menu's shapes go.

use std::sync::Arc;

use glam::{Mat4, Vec2};
use transom_core::screen::{Align, Hud, Rect, ScreenShape, ScreenText, text_color_on, with_alpha};
use transom_core::{Overlay, Rgba, Texture};

use super::typesetter::{Ink, Paragraph, Typesetter};

const WHITE: Rgba = [255; 4];
const FAINT: Rgba = [255, 255, 255, 140];
const PLATE: Rgba = [10, 12, 16, 165];
const DANGER: Rgba = [240, 72, 60, 255];
/// In pixels.
const LABEL_SIZE: f32 = 12.0;
const MAX_LABELS: usize = 200;
/// The rest are in units, of which a picture is 720 high.
const EDGE: f32 = 26.0;
const GAP: f32 = 6.0;
const PADDING: Vec2 = Vec2::new(12.0, 6.0);

#[derive(Clone)]
pub(super) enum Fill {
    Plain,
    Text(Arc<Ink>),
    Picture(Arc<Texture>),
}

pub(super) struct Quad {
    pub rect: Rect,
    /// At the left and at the right.
    pub colors: [Rgba; 2],
    pub radius: f32,
    pub fill: Fill,
}

struct Page<'a> {
    typesetter: &'a mut Typesetter,
    size: Vec2,
    /// In pixels.
    unit: f32,
    quads: Vec<Quad>,
}

/// From back to front.
pub(super) fn quads(
    typesetter: &mut Typesetter,
    overlay: &Overlay,
    world_to_clip: Mat4,
    size: Vec2,
    pixels_per_point: f32,
) -> Vec<Quad> {
    let unit = (size / Vec2::new(960.0, 720.0)).min_element().max(0.6 * pixels_per_point);
    let mut page = Page { typesetter, size, unit, quads: Vec::new() };
    let captions = page.captions(&overlay.captions);
    page.labels(overlay, world_to_clip, captions);
    page.health_and_items(&overlay.hud);
    page.objectives(&overlay.hud);
    page.messages(&overlay.hud.messages);
    page.prompt(&overlay.hud);
    for shape in &overlay.shapes {
        page.shape(shape);
    }
    page.quads
}

impl Page<'_> {
    /// `room` is a share of the picture.
    fn paragraph(&self, text: &str, units: f32, room: [f32; 2]) -> Paragraph {
        Paragraph::new(text, units * self.unit, self.size * Vec2::from(room))
    }

    fn panel(&mut self, rect: Rect, color: Rgba, radius: f32) {
        let rect = Rect { corner: rect.corner.round(), size: rect.size.round() };
        self.quads.push(Quad { rect, colors: [color; 2], radius: radius * self.unit, fill: Fill::Plain });
    }

    fn write(&mut self, ink: Arc<Ink>, corner: Vec2, color: Rgba) {
        let rect = Rect { corner: corner.round() - ink.margin as f32, size: ink.size.as_vec2() };
        self.quads.push(Quad { rect, colors: [color; 2], radius: 0.0, fill: Fill::Text(ink) });
    }

    /// Writes a text on a plate, whose point `anchor`, in shares of its size, is `at`.
    fn plate(&mut self, paragraph: Paragraph, at: Vec2, anchor: [f32; 2]) -> Rect {
        let (ink, padding) = (self.typesetter.set(paragraph), PADDING * self.unit);
        let size = ink.extent + padding * 2.0;
        let rect = Rect { corner: at - size * Vec2::from(anchor), size };
        self.panel(rect, PLATE, 5.0);
        self.write(ink, rect.corner + padding, WHITE);
        rect
    }

    /// The newest is at the foot. Gives their plates.
    fn captions(&mut self, captions: &[String]) -> Vec<Rect> {
        let (mut foot, mut plates) = (self.size.y - 44.0 * self.unit, Vec::new());
        for caption in captions.iter().rev().filter(|caption| !caption.trim().is_empty()) {
            if foot < self.size.y * 0.6 {
                break;
            }
            let paragraph = self.paragraph(caption, 21.0, [0.52, 0.3]).centered();
            let plate = self.plate(paragraph, Vec2::new(self.size.x / 2.0, foot), [0.5, 1.0]);
            foot = plate.corner.y - GAP * self.unit;
            plates.push(plate);
        }
        plates
    }

    /// Each that fits, and covers nothing that is `taken`.
    fn labels(&mut self, overlay: &Overlay, world_to_clip: Mat4, mut taken: Vec<Rect>) {
        let size = self.size;
        let in_front = overlay.labels.iter().filter_map(|(point, text)| {
            let clip = world_to_clip * point.extend(1.0);
            (clip.w > 0.0).then(|| (text, (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size))
        });
        for (text, center) in in_front.take(MAX_LABELS) {
            let ink = self.typesetter.set(Paragraph::new(text, LABEL_SIZE, size));
            let corner = center - ink.extent / 2.0;
            let plate = Rect { corner, size: ink.extent }.grown(Vec2::new(6.0, 2.0));
            let fits = plate.corner.min_element() >= 0.0 && plate.end().cmple(size).all();
            if fits && !taken.iter().any(|other| other.overlaps(plate)) {
                self.panel(plate, PLATE, 3.0);
                self.write(ink, corner, WHITE);
                taken.push(plate);
            }
        }
    }

    fn health_and_items(&mut self, hud: &Hud) {
        let (unit, foot) = (self.unit, self.size.y - EDGE * self.unit);
        if let Some([left, most]) = hud.health {
            let share = (left / most).clamp(0.0, 1.0);
            let color = if share <= 0.25 { DANGER } else { hud.accent };
            let number = self.typesetter.set(self.paragraph(&left.ceil().to_string(), 24.0, [0.3, 0.3]).bold());
            let bar_start = (EDGE + 24.0) * unit + number.extent.x.max(46.0 * unit);
            let bar = Rect::new(bar_start, foot - 26.0 * unit, 130.0 * unit, 8.0 * unit);
            let plate = Rect::new(EDGE * unit, foot - 44.0 * unit, bar.end().x - (EDGE - 16.0) * unit, 44.0 * unit);
            self.panel(plate, PLATE, 6.0);
            self.panel(bar, with_alpha(WHITE, 50), 4.0);
            self.panel(Rect { size: bar.size * Vec2::new(share, 1.0), ..bar }, color, 4.0);
            let corner = Vec2::new(bar_start - 10.0 * unit, bar.center().y) - number.extent * Vec2::new(1.0, 0.5);
            self.write(number, corner, WHITE);
        }
        let mut corner = Vec2::new(self.size.x - EDGE * unit, foot);
        for (name, count) in &hud.items {
            if corner.y < self.size.y * 0.3 {
                break;
            }
            let text = if *count == 1 { name.clone() } else { format!("{name} × {count}") };
            let plate = self.plate(self.paragraph(&text, 18.0, [0.17, 0.1]), corner, [1.0, 1.0]);
            self.panel(
                Rect::new(plate.end().x + 3.0 * unit, plate.corner.y, 3.0 * unit, plate.size.y),
                hud.accent,
                1.5,
            );
            corner.y = plate.corner.y - GAP * unit;
        }
    }

    /// Those that are done come last, and so are the first to be left out.
    fn objectives(&mut self, hud: &Hud) {
        let (unit, mut top) = (self.unit, EDGE * self.unit);
        let (open, done): (Vec<_>, Vec<_>) = hud.objectives.iter().partition(|(_, is_done)| !is_done);
        for (text, is_done) in open.into_iter().chain(done.into_iter().rev()) {
            if top > self.size.y * 0.45 {
                break;
            }
            let ink = self.typesetter.set(self.paragraph(text, 17.0, [0.2, 0.15]));
            let corner = Vec2::new((EDGE + 30.0) * unit, top + PADDING.y * unit);
            let plate = Rect { corner: Vec2::new(EDGE * unit, top), size: ink.extent + Vec2::new(42.0, 12.0) * unit };
            let dot = Rect::new((EDGE + 12.0) * unit, corner.y + 7.0 * unit, 9.0 * unit, 9.0 * unit);
            self.panel(plate, PLATE, 5.0);
            self.panel(dot, if *is_done { FAINT } else { hud.accent }, 4.5);
            if *is_done && ink.extent.y < 30.0 * unit {
                self.panel(Rect::new(corner.x, plate.center().y, ink.extent.x, unit.max(1.0)), FAINT, 0.0);
            }
            self.write(ink, corner, if *is_done { FAINT } else { WHITE });
            top = plate.end().y + GAP * unit;
        }
    }

    /// The newest is at the top, so that it always has room.
    fn messages(&mut self, messages: &[String]) {
        let mut top = self.size.y * 0.13;
        for message in messages.iter().rev().filter(|message| !message.trim().is_empty()) {
            if top > self.size.y * 0.42 {
                break;
            }
            let paragraph = self.paragraph(message, 22.0, [0.42, 0.3]).centered();
            top = self.plate(paragraph, Vec2::new(self.size.x / 2.0, top), [0.5, 0.0]).end().y + GAP * self.unit;
        }
    }

    fn prompt(&mut self, hud: &Hud) {
        let Some(prompt) = &hud.prompt else { return };
        let key = self.typesetter.set(self.paragraph(&hud.use_key, 16.0, [0.2, 0.1]).bold());
        let text = self.typesetter.set(self.paragraph(prompt, 19.0, [0.4, 0.12]));
        let unit = self.unit;
        let cap = Vec2::new((key.extent.x + 14.0 * unit).max(28.0 * unit), 28.0 * unit);
        let size = Vec2::new(cap.x + text.extent.x + 31.0 * unit, cap.y.max(text.extent.y) + 14.0 * unit);
        let plate = Rect { corner: self.size / 2.0 + Vec2::new(-size.x / 2.0, 56.0 * unit), size };
        let cap = Rect { corner: Vec2::new(plate.corner.x + 7.0 * unit, plate.center().y - cap.y / 2.0), size: cap };
        self.panel(plate, PLATE, 7.0);
        self.panel(cap, hud.accent, 5.0);
        self.write(key.clone(), cap.center() - key.extent / 2.0, text_color_on(hud.accent));
        self.write(text.clone(), Vec2::new(cap.end().x + 10.0 * unit, plate.center().y - text.extent.y / 2.0), WHITE);
    }

    fn shape(&mut self, shape: &ScreenShape) {
        match *shape {
            ScreenShape::Panel { rect, colors, radius } => {
                // Rounding each edge lets neighbours meet with no seam.
                let rect = Rect { corner: rect.corner.round(), size: rect.end().round() - rect.corner.round() };
                self.quads.push(Quad { rect, colors, radius, fill: Fill::Plain });
            }
            ScreenShape::Picture { rect, ref texture } => {
                self.quads.push(Quad { rect, colors: [WHITE; 2], radius: 0.0, fill: Fill::Picture(texture.clone()) });
            }
            ScreenShape::Text(ScreenText { ref text, rect, size, is_bold, align, vertical, color }) => {
                let mut paragraph = Paragraph::new(text, size, rect.size.min(self.size));
                (paragraph.is_bold, paragraph.align) = (is_bold, align);
                let ink = self.typesetter.set(paragraph);
                let share = match align {
                    Align::Left => 0.0,
                    Align::Center => 0.5,
                    Align::Right => 1.0,
                };
                let corner = rect.corner + (rect.size - ink.extent) * Vec2::new(share, vertical);
                self.write(ink, corner, color);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn plates(overlay: &Overlay, size: Vec2) -> Vec<Rect> {
        let quads = quads(&mut Typesetter::new(), overlay, Mat4::IDENTITY, size, 1.0);
        quads.iter().filter(|quad| quad.colors[0] == PLATE).map(|quad| quad.rect).collect()
    }

    #[test]
    fn a_label_that_would_cover_another_or_leave_the_picture_is_left_out() {
        let labels = [(0.0, "first"), (0.01, "covering"), (1.0, "at the edge"), (-0.6, "beside")];
        let labels = labels.map(|(x, text)| (Vec3::X * x, text.into())).into();
        let plates = plates(&Overlay { labels, ..Overlay::default() }, Vec2::new(400.0, 300.0));
        assert_eq!(Vec::from_iter(plates.iter().map(|plate| (plate.center().x / 10.0).round())), [20.0, 8.0]);
    }

    #[test]
    fn the_parts_of_a_crowded_hud_stay_apart_and_in_the_picture() {
        let many = |text: &str| Vec::from_iter((0..500).map(|index| format!("{text} {index}")));
        let hud = Hud {
            health: Some([40.0, 100.0]),
            items: many("A key to the long corridor").into_iter().map(|name| (name, 3)).collect(),
            objectives: many("Find a way to power the lift again").into_iter().map(|text| (text, false)).collect(),
            prompt: Some("Open".into()),
            use_key: "E".into(),
            messages: many("The door at the end of the hall needs the red key, which is upstairs"),
            accent: WHITE,
        };
        let overlay = Overlay { hud, captions: vec!["Please proceed to the exit. ".repeat(4)], ..Overlay::default() };
        for size in [Vec2::new(1280.0, 720.0), Vec2::new(3840.0, 2160.0)] {
            let plates = plates(&overlay, size);
            assert!((12..40).contains(&plates.len()), "{}", plates.len());
            for (index, plate) in plates.iter().enumerate() {
                assert!(plate.corner.min_element() >= 0.0 && plate.end().cmple(size).all(), "{plate:?}");
                assert!(!plates[..index].iter().any(|other| other.overlaps(*plate)), "{plate:?}");
            }
        }
    }
}
