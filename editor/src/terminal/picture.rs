//! The ray-cast view as rows of characters, with a minimap.

use std::fmt::Write;

use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_core::Bounds;
use transom_geometry::Camera;
use transom_world::{Scan, Scanning, World};

use crate::shading::{self, Shade};

/// A character is about this many times as tall as it is wide.
const TALLNESS: f32 = 2.0;
const FIELD_OF_VIEW: f32 = 90f32.to_radians();
/// In metres, as are the next two.
const LIMIT: f32 = 80.0;
const NAMED_WITHIN: f32 = 12.0;
const MAP_COLUMN: f32 = 0.75;
const TEXT: [u8; 3] = [235; 3];

/// What a terminal can show.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub has_color: bool,
    pub is_ascii: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Glyph {
    symbol: char,
    color: [u8; 3],
}

pub(crate) struct Picture {
    style: Style,
    rows: Vec<Vec<Glyph>>,
}

/// The nearest of the 256 colours that nearly every terminal has: of its greys, or of its cube.
fn palette_index([r, g, b]: [u8; 3]) -> u8 {
    let level = |channel: u8| if channel < 48 { 0 } else { (channel.max(75) - 35) / 40 };
    if r.abs_diff(g).max(g.abs_diff(b)) < 10 {
        232 + (g.saturating_sub(8) / 10).min(23)
    } else {
        16 + 36 * level(r) + 6 * level(g) + level(b)
    }
}

impl Style {
    fn glyph(self, shade: Shade) -> Glyph {
        let choose = |plain: char, fine: char| if self.is_ascii { plain } else { fine };
        let symbol = match shade {
            Shade::Sky => ' ',
            Shade::Floor => '.',
            Shade::Tinted(_) => '~',
            Shade::Wall(light) => {
                let ramp = if self.is_ascii { [':', '+', '*', '#'] } else { ['░', '▒', '▓', '█'] };
                ramp[((light * 5.0 - 0.6) as usize).min(3)]
            }
            Shade::Mover(_) => choose('=', '≡'),
            Shade::Edge(_) => choose('|', '│'),
            Shade::Rim => 'O',
            Shade::Marker => '@',
        };
        // Sparse symbols need more light than an area does.
        let color = if shade == Shade::Floor { [135, 125, 95] } else { shade.color() };
        Glyph { symbol, color }
    }

    /// Anything that could steer the terminal, or take more or less than one cell, becomes a question mark.
    fn safe(self, letter: char) -> char {
        let is_narrow = matches!(letter, 'À'..='ɏ' | 'Α'..='ω' | 'Ѐ'..='џ') && !self.is_ascii;
        if matches!(letter, ' '..='~') || is_narrow { letter } else { '?' }
    }
}

impl Picture {
    /// `footer` goes on the last line.
    pub fn of(world: &World, [width, height]: [usize; 2], style: Style, footer: &str) -> Self {
        let camera = world.player_camera().unwrap_or(Camera::new(Vec3::ZERO, 0.0, 0.0));
        let yaw = Camera::angles_of(camera.forward()).0;
        let scan = world.scan(Scanning {
            eye: camera.position,
            yaw,
            field_of_view: FIELD_OF_VIEW,
            columns: width,
            limit: LIMIT,
        });
        let mut picture = Self { style, rows: vec![vec![style.glyph(Shade::Sky); width]; height] };
        picture.draw_view(&scan);
        if width >= 40 && height >= 12 {
            picture.draw_map(world, &scan.scanning, [(width / 4).min(41) | 1, (height / 3).min(17) | 1]);
        }
        let lines = world.messages().into_iter().chain([footer.to_owned()]).filter(|line| !line.is_empty());
        for (row, line) in (0..height).rev().zip(lines.rev()) {
            picture.write([width.saturating_sub(line.chars().count() + 2) / 2, row], &format!(" {line} "), TEXT);
        }
        picture
    }

    fn set(&mut self, [column, row]: [usize; 2], glyph: Glyph) {
        if let Some(cell) = self.rows.get_mut(row).and_then(|row| row.get_mut(column)) {
            *cell = glyph;
        }
    }

    fn write(&mut self, [column, row]: [usize; 2], text: &str, color: [u8; 3]) {
        for (column, letter) in (column..).zip(text.chars()) {
            self.set([column, row], Glyph { symbol: self.style.safe(letter), color });
        }
    }

    fn draw_view(&mut self, scan: &Scan) {
        let height = self.rows.len();
        let row_at = |below: f32| ((below / TALLNESS + height as f32 / 2.0).round() as usize).min(height);
        for column in 0..scan.columns.len() {
            for (rows, shade) in shading::strips(scan, column) {
                let glyph = self.style.glyph(shade);
                (row_at(rows.start)..row_at(rows.end)).for_each(|row| self.rows[row][column] = glyph);
            }
        }
        let mut named: Vec<(usize, std::ops::Range<usize>)> = Vec::new();
        for marker in &scan.markers {
            let (row, glyph) = (row_at(scan.strip_height(marker.distance) / 6.0), self.style.glyph(Shade::Marker));
            let name =
                String::from_iter(marker.label.chars().take(if marker.distance < NAMED_WITHIN { 16 } else { 0 }));
            let span = marker.column..marker.column + name.chars().count() + 2;
            if named.iter().all(|(own, taken)| *own != row || taken.end <= span.start || span.end <= taken.start) {
                self.set([marker.column, row], glyph);
                self.write([marker.column + 1, row], &name, glyph.color);
                named.push((row, span));
            }
        }
    }

    /// In the top left corner, with north up.
    fn draw_map(&mut self, world: &World, scanning: &Scanning, size @ [width, height]: [usize; 2]) {
        let (cell, last) =
            (Vec2::new(MAP_COLUMN, MAP_COLUMN * TALLNESS), Vec2::from(size.map(|side| side as f32)) - 1.0);
        for (row, column) in (0..=height).flat_map(|row| (0..=width).map(move |column| (row, column))) {
            let symbol = [[' ', '|'], ['-', '+']][usize::from(row == height)][usize::from(column == width)];
            self.set([column, row], Glyph { symbol, color: [140; 3] });
        }
        let half = Vec3::from(((last + 1.0) * cell / 2.0, 0.0)).xzy();
        for wall in world.section(Bounds { min: scanning.eye - half, max: scanning.eye + half }) {
            let [from, to] = wall.ends.map(|end| (end - scanning.eye.xz()) / cell + last / 2.0);
            let steps = (from.distance(to) * 2.0).ceil().clamp(1.0, 4000.0);
            let glyph = if wall.entity.is_some() {
                self.style.glyph(Shade::Mover(1.0))
            } else {
                Glyph { symbol: '#', color: [190; 3] }
            };
            let points = (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps).round());
            points
                .filter(|at| at.cmpge(Vec2::ZERO).all() && at.cmple(last).all())
                .for_each(|at| self.set(at.to_array().map(|coordinate| coordinate as usize), glyph));
        }
        let heading = (scanning.yaw / std::f32::consts::FRAC_PI_2).round().rem_euclid(4.0) as usize % 4;
        self.set([width / 2, height / 2], Glyph { symbol: ['^', '<', 'v', '>'][heading], color: [255, 230, 80] });
    }

    /// With colour codes, if its style has colour.
    pub fn lines(&self) -> Vec<String> {
        let line = |row: &Vec<Glyph>| {
            let (mut text, mut current) = (String::new(), None);
            for Glyph { symbol, color } in row {
                let index = palette_index(*color);
                if self.style.has_color && *symbol != ' ' && current.replace(index) != Some(index) {
                    write!(text, "\x1b[38;5;{index}m").ok();
                }
                text.push(*symbol);
            }
            text + if current.is_some() { "\x1b[0m" } else { "" }
        };
        self.rows.iter().map(line).collect()
    }
}
