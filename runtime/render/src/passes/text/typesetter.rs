//! Sets text on the CPU. Parley shapes it, orders it and breaks its lines.

use std::collections::HashMap;
use std::sync::Arc;

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use fontique::{Blob, Collection, CollectionOptions, FontInfoOverride};
use glam::{UVec2, Vec2};
use parley::{
    Alignment, FontContext, FontFamily, FontWeight, GlyphRun, Layout, LayoutContext, LineHeight, OverflowWrap,
    PositionedLayoutItem, StyleProperty,
};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use transom_core::screen::Align;
use unicode_segmentation::UnicodeSegmentation;

/// No screen holds more in one text.
const MAX_LETTERS: usize = 1000;
/// Of a letter with its marks. Parley counts those in one byte.
const MAX_CLUSTER_BYTES: usize = 128;
const LINE_HEIGHT: f32 = 1.3;
/// The shares of its size at which a text is tried, until it fits.
const SHRINKING: [f32; 5] = [1.0, 0.85, 0.72, 0.6, 0.5];

/// A text and how to set it. All lengths are pixels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Paragraph {
    text: String,
    size: u32,
    pub is_bold: bool,
    pub align: Align,
    room: UVec2,
}

impl Paragraph {
    pub fn new(text: &str, size: f32, room: Vec2) -> Self {
        let shown = |letter: char| if letter.is_control() && letter != '\n' { ' ' } else { letter };
        let text: String = text.trim().chars().take(MAX_LETTERS).map(shown).collect();
        let clusters = text.graphemes(true);
        Self {
            text: clusters
                .map(|cluster| if cluster.len() > MAX_CLUSTER_BYTES { "\u{fffd}" } else { cluster })
                .collect(),
            size: (size.round() as u32).max(1),
            is_bold: false,
            align: Align::Left,
            room: room.as_uvec2().max(UVec2::ONE),
        }
    }

    pub fn bold(mut self) -> Self {
        self.is_bold = true;
        self
    }

    pub fn centered(mut self) -> Self {
        self.align = Align::Center;
        self
    }
}

/// A text as it was set.
pub(super) struct Ink {
    /// Of its lines.
    pub extent: Vec2,
    /// Around the lines, for accents and tails that reach beyond them.
    pub margin: u32,
    /// Of the coverage, margins included.
    pub size: UVec2,
    pub coverage: Vec<u8>,
}

pub(super) struct Typesetter {
    fonts: FontContext,
    scratch: LayoutContext<()>,
    game_font: Option<Arc<[u8]>>,
    /// They take long to list, so that waits until a letter is missing.
    has_system_fonts: bool,
    /// Each with whether it was asked for since the last sweep.
    cache: HashMap<Paragraph, (Arc<Ink>, bool)>,
}

fn font_context(game_font: Option<&Arc<[u8]>>, system_fonts: bool) -> FontContext {
    let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts });
    let built_in = ("transom-inter", Blob::new(Arc::new(damascene_fonts_inter::INTER_VARIABLE)));
    let own = game_font.map(|bytes| ("transom-game", Blob::new(Arc::new(bytes.clone()))));
    for (name, bytes) in own.into_iter().chain([built_in]) {
        collection.register_fonts(bytes, Some(FontInfoOverride { family_name: Some(name), ..Default::default() }));
    }
    FontContext { collection, source_cache: Default::default() }
}

fn runs(layout: &Layout<()>) -> impl Iterator<Item = GlyphRun<'_, ()>> {
    layout.lines().flat_map(|line| line.items()).filter_map(|item| match item {
        PositionedLayoutItem::GlyphRun(run) => Some(run),
        PositionedLayoutItem::InlineBox(_) => None,
    })
}

fn lacks_letters(layout: &Layout<()>) -> bool {
    runs(layout).any(|run| run.glyphs().any(|glyph| glyph.id == 0))
}

impl Typesetter {
    pub fn new() -> Self {
        Self {
            fonts: font_context(None, false),
            scratch: LayoutContext::new(),
            game_font: None,
            has_system_fonts: false,
            cache: HashMap::new(),
        }
    }

    pub fn use_font(&mut self, font: Option<&Arc<[u8]>>) {
        if self.game_font.as_ref().map(Arc::as_ptr) != font.map(Arc::as_ptr) {
            self.game_font = font.cloned();
            self.fonts = font_context(font, self.has_system_fonts);
            self.cache.clear();
        }
    }

    pub fn set(&mut self, paragraph: Paragraph) -> Arc<Ink> {
        if let Some((ink, is_used)) = self.cache.get_mut(&paragraph) {
            *is_used = true;
            return ink.clone();
        }
        let ink = Arc::new(rasterize(&self.fitted(&paragraph), &paragraph));
        self.cache.insert(paragraph, (ink.clone(), true));
        ink
    }

    /// Forgets what has not been asked for since the last time.
    pub fn sweep(&mut self) {
        self.cache.retain(|_, (_, is_used)| std::mem::take(is_used));
    }

    fn fitted(&mut self, paragraph: &Paragraph) -> Layout<()> {
        let mut layout = self.lay_out(paragraph, SHRINKING[0]);
        if !self.has_system_fonts && lacks_letters(&layout) {
            self.has_system_fonts = true;
            self.fonts = font_context(self.game_font.as_ref(), true);
            layout = self.lay_out(paragraph, SHRINKING[0]);
        }
        for share in &SHRINKING[1..] {
            if layout.height() <= paragraph.room.y as f32 {
                break;
            }
            layout = self.lay_out(paragraph, *share);
        }
        layout
    }

    fn lay_out(&mut self, Paragraph { text, size, is_bold, align, room }: &Paragraph, share: f32) -> Layout<()> {
        let mut builder = self.scratch.ranged_builder(&mut self.fonts, text, 1.0, true);
        for property in [
            StyleProperty::FontFamily(FontFamily::Source("transom-game, transom-inter".into())),
            StyleProperty::FontSize(*size as f32 * share),
            StyleProperty::FontWeight(if *is_bold { FontWeight::BOLD } else { FontWeight::MEDIUM }),
            StyleProperty::LineHeight(LineHeight::FontSizeRelative(LINE_HEIGHT)),
            StyleProperty::OverflowWrap(OverflowWrap::Anywhere),
        ] {
            builder.push_default(property);
        }
        let mut layout = builder.build(text);
        layout.break_all_lines(Some(room.x as f32));
        let alignment = match align {
            Align::Left => Alignment::Start,
            Align::Center => Alignment::Center,
            Align::Right => Alignment::Right,
        };
        layout.align(alignment, Default::default());
        layout
    }
}

fn rasterize(layout: &Layout<()>, paragraph: &Paragraph) -> Ink {
    let extent = Vec2::new(layout.width(), layout.height()).ceil().as_uvec2().min(paragraph.room);
    let margin = paragraph.size / 3 + 2;
    let size = extent + margin * 2;
    // Alignment has moved the lines within the room. In a paragraph that runs right to left, trailing spaces come first.
    let starts = layout
        .lines()
        .map(|line| line.metrics().offset + if layout.is_rtl() { line.metrics().trailing_whitespace } else { 0.0 });
    let shift = Vec2::splat(margin as f32) - Vec2::X * starts.reduce(f32::min).unwrap_or(0.0).round();
    let mut pen = Pen {
        rasterizer: Rasterizer::new(size.x as usize, size.y as usize),
        limit: (size - 1).as_vec2(),
        origin: Vec2::ZERO,
        start: point(0.0, 0.0),
        last: point(0.0, 0.0),
    };
    for glyphs in runs(layout) {
        let (run, data) = (glyphs.run(), glyphs.run().font());
        let Ok(font) = skrifa::FontRef::from_index(data.data.as_ref(), data.index) else { continue };
        let axes = Vec::from_iter(run.normalized_coords().iter().copied().map(NormalizedCoord::from_bits));
        let outlines = font.outline_glyphs();
        for glyph in glyphs.positioned_glyphs() {
            let Some(outline) = outlines.get(glyph.id.into()) else { continue };
            pen.origin = Vec2::new(glyph.x, glyph.y) + shift;
            // A damaged glyph loses only itself.
            outline.draw(DrawSettings::unhinted(Size::new(run.font_size()), LocationRef::new(&axes)), &mut pen).ok();
            pen.close();
        }
    }
    let mut coverage = vec![0; size.element_product() as usize];
    pen.rasterizer.for_each_pixel(|index, share| coverage[index] = (share * 255.0).round() as u8);
    Ink { extent: extent.as_vec2(), margin, size, coverage }
}

/// Keeps outlines within the image, whatever a font holds.
struct Pen {
    rasterizer: Rasterizer,
    limit: Vec2,
    /// Of the glyph.
    origin: Vec2,
    start: Point,
    last: Point,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> Point {
        let at = self.origin + Vec2::new(x, -y);
        point(at.x.max(1.0).min(self.limit.x), at.y.max(0.0).min(self.limit.y))
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        self.start = self.at(x, y);
        self.last = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let to = self.at(x, y);
        self.rasterizer.draw_line(std::mem::replace(&mut self.last, to), to);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, to) = (self.at(control_x, control_y), self.at(x, y));
        self.rasterizer.draw_quad(std::mem::replace(&mut self.last, to), control, to);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        let (first, second, to) = (self.at(first_x, first_y), self.at(second_x, second_y), self.at(x, y));
        self.rasterizer.draw_cubic(std::mem::replace(&mut self.last, to), first, second, to);
    }

    fn close(&mut self) {
        self.rasterizer.draw_line(std::mem::replace(&mut self.last, self.start), self.start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paragraph(text: &str) -> Paragraph {
        Paragraph::new(text, 20.0, Vec2::new(300.0, 60.0))
    }

    /// From left to right.
    fn glyphs(typesetter: &mut Typesetter, text: &str) -> Vec<u32> {
        let layout = typesetter.fitted(&paragraph(text));
        assert!(!lacks_letters(&layout), "{text} needs a font that `make test` installs");
        runs(&layout).flat_map(|run| Vec::from_iter(run.glyphs().map(|glyph| glyph.id))).collect()
    }

    #[test]
    fn the_systems_fonts_are_listed_only_once_a_letter_is_missing() {
        let mut typesetter = Typesetter::new();
        typesetter.set(paragraph("Größe\nЁж\t×2"));
        assert!(!typesetter.has_system_fonts);
        assert_eq!(glyphs(&mut typesetter, "出口はこちら").len(), 6);
    }

    #[test]
    fn arabic_is_joined_and_runs_from_right_to_left() {
        let mut typesetter = Typesetter::new();
        let (alone, one) = (glyphs(&mut typesetter, "س"), glyphs(&mut typesetter, "1"));
        let mixed = glyphs(&mut typesetter, "سس 1");
        assert!(mixed[0] == one[0] && !mixed.contains(&alone[0]), "{mixed:?}");
    }

    #[test]
    fn a_games_font_comes_first() {
        let mut typesetter = Typesetter::new();
        let upright = typesetter.set(paragraph("Exit"));
        typesetter.use_font(Some(&damascene_fonts_inter::INTER_VARIABLE_ITALIC.into()));
        assert!(typesetter.set(paragraph("Exit")).coverage != upright.coverage);
        typesetter.use_font(Some(&b"no font".as_slice().into()));
        assert!(typesetter.set(paragraph("Exit")).coverage == upright.coverage);
    }

    #[test]
    fn any_text_stays_within_its_room() {
        let mut typesetter = Typesetter::new();
        let piled = format!("a{}", "\u{301}".repeat(900));
        let joined = ["\u{200d}", "\u{600}", "\u{1100}", "\u{94d}क", "\u{202b}a\u{202a}", "🇯", "\u{fe0f}"]
            .map(|part| part.repeat(900));
        for text in joined.iter().map(String::as_str).chain([
            "",
            "\0\u{1b}[2J",
            "\u{202e}abc",
            &"W".repeat(100_000),
            &"a\n".repeat(400),
            &piled,
        ]) {
            let ink = typesetter.set(paragraph(text));
            assert!(ink.extent.x <= 300.0 && ink.extent.y <= 60.0, "{}", ink.extent);
        }
    }
}
