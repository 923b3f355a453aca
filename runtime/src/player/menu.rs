//! A menu as plain data: where its rows lie, and the shapes that show it.

use std::sync::Arc;

use glam::Vec2;
use transom_core::screen::{Align, Rect, ScreenShape, ScreenText, text_color_on, with_alpha};
use transom_core::{Presentation, Rgba, Texture};

/// Lengths are in units, of which a picture has at least this many.
const PAGE: Vec2 = Vec2::new(960.0, 720.0);
const LEFT: f32 = 88.0;
const FOOT: f32 = 664.0;
const NARROW: f32 = 400.0;
const WIDE: f32 = 660.0;
/// Of the part of a row that shows its value, which ends this far before the row does.
const VALUE_WIDTH: f32 = 290.0;
const INSET: f32 = 20.0;
const ARROW_WIDTH: f32 = 36.0;
const NUMBER_WIDTH: f32 = 76.0;

pub(super) struct Menu<C> {
    pub heading: String,
    /// Whether the heading is large, as the game's title is.
    pub is_banner: bool,
    /// Under the heading.
    pub note: String,
    pub rows: Vec<Row<C>>,
    /// Over the game, or in its place.
    pub backdrop: Backdrop,
}

pub(super) enum Backdrop {
    Clear,
    Tint(Rgba),
    Picture(Arc<Texture>),
}

pub(super) struct Row<C> {
    pub label: String,
    pub value: Value,
    pub command: C,
}

pub(super) enum Value {
    None,
    Text(String),
    /// Between two arrows.
    Choice(String),
    /// From 0 to 1, and as text.
    Slider(f32, String),
}

/// Turns units into the pixels of a picture, in which the page is at the left and centred in height.
#[derive(Clone, Copy)]
struct Scale {
    size: Vec2,
    unit: f32,
}

impl Scale {
    fn new(size: Vec2) -> Self {
        Self { size, unit: (size / PAGE).min_element() }
    }

    fn rect(self, x: f32, y: f32, width: f32, height: f32) -> Rect {
        let top = (self.size.y - PAGE.y * self.unit) / 2.0;
        Rect::new(x * self.unit, top + y * self.unit, width * self.unit, height * self.unit)
    }

    /// A part of a row, from so many units after its start.
    fn within(self, row: Rect, x: f32, width: f32) -> Rect {
        Rect::new(row.corner.x + x * self.unit, row.corner.y, width * self.unit, row.size.y)
    }

    fn value(self, row: Rect) -> Rect {
        self.within(row, WIDE - INSET - VALUE_WIDTH, VALUE_WIDTH)
    }

    fn track(self, row: Rect) -> Rect {
        self.within(self.value(row), 12.0, VALUE_WIDTH - NUMBER_WIDTH - 12.0)
    }

    fn text(self, text: &str, rect: Rect, size: f32, align: Align, color: Rgba) -> ScreenText {
        ScreenText { text: text.into(), rect, size: size * self.unit, is_bold: false, align, vertical: 0.5, color }
    }
}

impl<C> Menu<C> {
    fn width(&self) -> f32 {
        if self.is_banner || self.rows.iter().all(|row| matches!(row.value, Value::None)) { NARROW } else { WIDE }
    }

    pub fn row_rect(&self, index: usize, size: Vec2) -> Rect {
        let top = if self.is_banner { 392.0 } else { 156.0 };
        let height = ((FOOT - top) / self.rows.len() as f32).min(52.0);
        Scale::new(size).rect(LEFT, top + height * index as f32, self.width(), height)
    }

    pub fn row_at(&self, point: Vec2, size: Vec2) -> Option<usize> {
        (0..self.rows.len()).find(|index| self.row_rect(*index, size).contains(point))
    }

    /// Whether a point is on the arrow that goes to a choice's previous value.
    pub fn is_on_back_arrow(&self, index: usize, point: Vec2, size: Vec2) -> bool {
        let scale = Scale::new(size);
        scale.within(scale.value(self.row_rect(index, size)), -ARROW_WIDTH / 2.0, ARROW_WIDTH * 2.0).contains(point)
    }

    /// How far along a row's slider a point is: 0 at its start, and 1 at its end.
    pub fn share_at(&self, index: usize, point: Vec2, size: Vec2) -> f32 {
        let track = Scale::new(size).track(self.row_rect(index, size));
        (point.x - track.corner.x) / track.size.x
    }

    pub fn shapes(&self, selected: usize, presentation: Presentation, size: Vec2) -> Vec<ScreenShape> {
        let (scale, whole) = (Scale::new(size), Rect { corner: Vec2::ZERO, size });
        let (accent, ground) = (presentation.accent(), presentation.background());
        let ink = text_color_on(ground);
        let mut shapes = Vec::from_iter(match &self.backdrop {
            Backdrop::Clear => None,
            Backdrop::Tint(color) => Some(ScreenShape::panel(whole, *color, 0.0)),
            Backdrop::Picture(texture) => Some(ScreenShape::Picture { rect: whole, texture: texture.clone() }),
        });
        // The ground is nearly solid behind the rows, and fades out beyond them.
        let solid = (LEFT + self.width()) * scale.unit;
        for (x, width, alphas) in [(0.0, solid, [240, 205]), (solid, 420.0 * scale.unit, [205, 0])] {
            let colors = alphas.map(|alpha| with_alpha(ground, alpha));
            shapes.push(ScreenShape::Panel { rect: Rect::new(x, 0.0, width, size.y), colors, radius: 0.0 });
        }
        let x = LEFT + INSET;
        let (heading, height, rule) = match self.is_banner {
            true => (scale.rect(x, 70.0, 620.0, 170.0), 64.0, 252.0),
            false => (scale.rect(x, 54.0, WIDE, 62.0), 40.0, 126.0),
        };
        let heading = scale.text(&self.heading, heading, height, Align::Left, ink);
        shapes.push(ScreenShape::Text(ScreenText { is_bold: true, vertical: 1.0, ..heading }));
        shapes.push(ScreenShape::panel(scale.rect(x, rule, 64.0, 4.0), accent, 2.0 * scale.unit));
        let note = scale.text(&self.note, scale.rect(x, 272.0, 520.0, 110.0), 20.0, Align::Left, with_alpha(ink, 200));
        shapes.extend((!self.note.is_empty()).then_some(ScreenShape::Text(ScreenText { vertical: 0.0, ..note })));
        for (index, row) in self.rows.iter().enumerate() {
            let rect = self.row_rect(index, size).grown(Vec2::new(0.0, -2.0 * scale.unit));
            let color = if index == selected { ink } else { with_alpha(ink, 175) };
            if index == selected {
                let colors = [with_alpha(accent, 85), with_alpha(accent, 10)];
                shapes.push(ScreenShape::Panel { rect, colors, radius: 0.0 });
                shapes.push(ScreenShape::panel(scale.within(rect, 0.0, 4.0), accent, 0.0));
            }
            let is_plain = self.width() == NARROW;
            let room = if is_plain { NARROW - 2.0 * INSET } else { WIDE - VALUE_WIDTH - 3.0 * INSET };
            let height = if is_plain { 26.0 } else { 21.0 };
            let label = scale.text(&row.label, scale.within(rect, INSET, room), height, Align::Left, color);
            shapes.push(ScreenShape::Text(label));
            shapes.extend(value_shapes(&row.value, scale, rect, color, accent));
        }
        shapes
    }
}

fn value_shapes(value: &Value, scale: Scale, row: Rect, color: Rgba, accent: Rgba) -> Vec<ScreenShape> {
    let place = scale.value(row);
    let write = |text: &str, x, width, align, color| {
        ScreenShape::Text(scale.text(text, scale.within(place, x, width), 19.0, align, color))
    };
    match value {
        Value::None => Vec::new(),
        Value::Text(text) => vec![write(text, 0.0, VALUE_WIDTH, Align::Right, color)],
        Value::Choice(text) => vec![
            write("←", 0.0, ARROW_WIDTH, Align::Center, accent),
            write(text, ARROW_WIDTH, VALUE_WIDTH - 2.0 * ARROW_WIDTH, Align::Center, color),
            write("→", VALUE_WIDTH - ARROW_WIDTH, ARROW_WIDTH, Align::Center, accent),
        ],
        Value::Slider(share, text) => {
            let (track, unit) = (scale.track(row), scale.unit);
            let line = Rect::new(track.corner.x, track.center().y - 2.0 * unit, track.size.x, 4.0 * unit);
            let filled = Rect { size: line.size * Vec2::new(share.clamp(0.0, 1.0), 1.0), ..line };
            let knob = Rect::new(filled.end().x, line.center().y, 0.0, 0.0).grown(Vec2::splat(8.0 * unit));
            vec![
                ScreenShape::panel(line, with_alpha(color, 60), 2.0 * unit),
                ScreenShape::panel(filled, accent, 2.0 * unit),
                ScreenShape::panel(knob, accent, 8.0 * unit),
                write(text, VALUE_WIDTH - NUMBER_WIDTH, NUMBER_WIDTH - 8.0, Align::Right, color),
            ]
        }
    }
}

/// A few words at the top right, over the game or a menu. A failure has room for its reason.
pub(super) fn notice(text: &str, is_failure: bool, presentation: Presentation, size: Vec2) -> [ScreenShape; 3] {
    let (scale, ground) = (Scale::new(size), presentation.background());
    let extent = if is_failure { Vec2::new(460.0, 104.0) } else { Vec2::new(170.0, 44.0) } * scale.unit;
    let rect = Rect { corner: Vec2::new(size.x - extent.x - 26.0 * scale.unit, 26.0 * scale.unit), size: extent };
    let mark = if is_failure { [240, 72, 60, 255] } else { presentation.accent() };
    let inside = rect.grown(Vec2::new(-18.0, -6.0) * scale.unit);
    [
        ScreenShape::panel(rect, with_alpha(ground, 230), 0.0),
        ScreenShape::panel(scale.within(rect, 0.0, 4.0), mark, 0.0),
        ScreenShape::Text(scale.text(text, inside, 18.0, Align::Left, text_color_on(ground))),
    ]
}
