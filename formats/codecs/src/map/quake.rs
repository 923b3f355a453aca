//! `.map`: Standard, Valve 220, Quake 2 and Quake 3, decided face by face.

use glam::{DVec2, DVec3};
use transom_core::{ReadError, UvAxis, text};

use super::tokens::Tokens;
use super::{MapBrush, MapDialect, MapEntity, MapFace, MapFile, MapPatch, uv_axis};

type Result<T> = std::result::Result<T, ReadError>;

const MAX_PATCH_SIDE: usize = 129;

/// Fails only for what is no map of these dialects at all.
pub fn read_map(bytes: &[u8]) -> Result<MapFile> {
    let text = text::decode(bytes);
    let mut parser = Parser { tokens: Tokens::new(&text), map: MapFile::default() };
    match parser.tokens.peek() {
        Some(first) if first.is("{") => {}
        Some(first) if first.is("Version") => {
            return Err(ReadError::at_line(first.line, "a Doom 3 map, which Transom does not read"));
        }
        _ => return Err(ReadError::new("not a .map file: it does not start with an entity")),
    }
    while let Some(token) = parser.tokens.next() {
        if token.is("{") {
            parser.entity();
        } else {
            parser.stray();
        }
    }
    Ok(parser.map)
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    map: MapFile,
}

impl Parser<'_> {
    fn stray(&mut self) {
        self.map.warnings.push(self.tokens.error("this line is not understood, and is skipped"));
        self.tokens.skip_line();
    }

    fn saw(&mut self, dialect: MapDialect) {
        self.map.dialect = self.map.dialect.max(dialect);
    }

    fn entity(&mut self) {
        let mut entity = MapEntity { line: self.tokens.line, ..MapEntity::default() };
        loop {
            match self.tokens.next() {
                None => {
                    break self
                        .map
                        .warnings
                        .push(self.tokens.error("the file is cut off here; what came before is kept"));
                }
                Some(token) if token.is("}") => break,
                Some(token) if token.is("{") => self.solid(&mut entity),
                Some(key) if key.quoted && self.tokens.peek().is_some_and(|value| value.line == key.line) => {
                    entity.keys.extend(self.tokens.next().map(|value| (key.text.into(), value.text.into())));
                }
                Some(_) => self.stray(),
            }
        }
        self.map.entities.push(entity);
    }

    fn solid(&mut self, entity: &mut MapEntity) {
        let (start, line) = (self.tokens.clone(), self.tokens.line);
        let read = if self.tokens.accept("patchDef2") {
            self.patch(line).map(|patch| entity.patches.push(patch))
        } else {
            self.brush(line).map(|brush| entity.brushes.push(brush))
        };
        if let Err(error) = read {
            self.map.warnings.push(ReadError { cause: format!("{}; the brush is skipped", error.cause), ..error });
            self.map.skipped += 1;
            self.tokens = start;
            let mut depth = 1;
            for token in self.tokens.by_ref() {
                depth += i32::from(token.is("{")) - i32::from(token.is("}"));
                if depth == 0 {
                    break;
                }
            }
        }
    }

    fn expect(&mut self, mark: &str) -> Result<()> {
        match self.tokens.next() {
            Some(token) if token.is(mark) => Ok(()),
            Some(token) => Err(self.tokens.error(format!("{mark} was expected, not {:.40}", token.text))),
            None => Err(self.tokens.error("the file ends")),
        }
    }

    fn word(&mut self) -> Result<String> {
        self.tokens.next().map(|token| token.text.into()).ok_or_else(|| self.tokens.error("the file ends"))
    }

    /// A decimal comma is understood. Other text spoils a plane, but for a texture there is a `fallback`.
    fn number(&mut self, fallback: Option<f64>) -> Result<f64> {
        let token = self.tokens.next().ok_or_else(|| self.tokens.error("the file ends"))?;
        let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        if let Some(number) = parse(token.text) {
            return Ok(number);
        }
        let complaint = format!("\"{:.40}\" is not a number", token.text);
        let is_mark = token.text.starts_with(['(', ')', '[', ']', '{', '}']);
        let number = parse(&token.text.replace(',', "."))
            .or(if is_mark { None } else { fallback })
            .ok_or_else(|| self.tokens.error(&complaint))?;
        self.map.warnings.push(self.tokens.error(format!("{complaint}, and is read as {number}")));
        Ok(number)
    }

    fn bracketed<const N: usize>(&mut self, [open, close]: [&str; 2], fallback: Option<f64>) -> Result<[f64; N]> {
        self.expect(open)?;
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number(fallback)?;
        }
        self.expect(close).map(|()| numbers)
    }

    fn tuple<const N: usize>(&mut self) -> Result<[f64; N]> {
        self.bracketed(["(", ")"], None)
    }

    fn brush(&mut self, line: u32) -> Result<MapBrush> {
        let is_primitive = self.tokens.accept("brushDef");
        if is_primitive {
            self.saw(MapDialect::Quake3);
            self.expect("{")?;
        }
        let mut brush = MapBrush { line, ..MapBrush::default() };
        while !self.tokens.accept("}") {
            brush.faces.push(self.face(is_primitive)?);
        }
        if is_primitive { self.expect("}").map(|()| brush) } else { Ok(brush) }
    }

    fn face(&mut self, is_primitive: bool) -> Result<MapFace> {
        let points = [self.tuple()?, self.tuple()?, self.tuple()?].map(DVec3::from);
        let normal = (points[0] - points[1]).cross(points[2] - points[1]).normalize_or(DVec3::Z);
        let (material, axes) = if is_primitive {
            self.expect("(")?;
            let matrix = [self.tuple()?, self.tuple()?];
            self.expect(")")?;
            (self.word()?, primitive_axes(normal, matrix))
        } else {
            (self.word()?, self.alignment(normal)?)
        };
        let mut flags = None;
        if self.tokens.peek().is_some_and(|token| token.line == self.tokens.line && !token.is("(") && !token.is("}")) {
            self.saw(MapDialect::Quake2);
            flags = Some(
                [self.number(Some(0.0))?, self.number(Some(0.0))?, self.number(Some(0.0))?].map(|flag| flag as i64),
            );
        }
        if material.starts_with("common/") {
            self.saw(MapDialect::Quake3);
        }
        Ok(MapFace { points, material, axes, in_images: is_primitive, flags, displacement: None })
    }

    fn alignment(&mut self, normal: DVec3) -> Result<[UvAxis; 2]> {
        let (zero, one) = (Some(0.0), Some(1.0));
        let [u, v] = if self.tokens.peek().is_some_and(|token| token.is("[")) {
            self.saw(MapDialect::Valve220);
            let axes = [self.bracketed(["[", "]"], zero)?, self.bracketed(["[", "]"], zero)?];
            // The axes are turned already.
            self.number(zero)?;
            axes
        } else {
            standard_axes(normal, [self.number(zero)?, self.number(zero)?], self.number(zero)?)
        };
        Ok([uv_axis(u, self.number(one)?), uv_axis(v, self.number(one)?)])
    }

    fn patch(&mut self, line: u32) -> Result<MapPatch> {
        self.saw(MapDialect::Quake3);
        self.expect("{")?;
        let material = self.word()?;
        let [width, height, ..] = self.tuple::<5>()?.map(|count| count as usize);
        if [width, height].iter().any(|side| !(3..=MAX_PATCH_SIDE).contains(side) || side % 2 == 0) {
            return Err(self.tokens.error(format!("a patch's sides must be odd, from 3 to {MAX_PATCH_SIDE}")));
        }
        self.expect("(")?;
        let mut row = || {
            self.expect("(")?;
            let points =
                (0..height).map(|_| self.tuple().map(|[x, y, z, s, t]| (DVec3::new(x, y, z), DVec2::new(s, t))));
            let points = points.collect::<Result<Vec<_>>>()?;
            self.expect(")").map(|()| points)
        };
        let rows = (0..width).map(|_| row()).collect::<Result<_>>()?;
        [")", "}", "}"].into_iter().try_for_each(|mark| self.expect(mark))?;
        Ok(MapPatch { line, material, rows })
    }
}

/// The world plane nearest the face's, turned. Ties go to Z, then X, which decides faces at 45 degrees.
fn standard_axes(normal: DVec3, offsets: [f64; 2], degrees: f64) -> [[f64; 4]; 2] {
    let DVec3 { x, y, z } = normal.abs();
    let (a, b) = if z + 1e-9 >= x.max(y) {
        (0, 1)
    } else if x + 1e-9 >= y {
        (1, 2)
    } else {
        (0, 2)
    };
    let (sin, cos) = degrees.to_radians().sin_cos();
    let exact = |value: f64| if degrees % 90.0 == 0.0 { value.round() + 0.0 } else { value };
    let (mut u, mut v) = ([0.0, 0.0, 0.0, offsets[0]], [0.0, 0.0, 0.0, offsets[1]]);
    (u[a], u[b], v[a], v[b]) = (exact(cos), exact(sin), exact(sin), exact(-cos));
    [u, v]
}

fn primitive_axes(normal: DVec3, matrix: [[f64; 3]; 2]) -> [UvAxis; 2] {
    let normal = normal.map(|component| if component.abs() < 1e-6 { 0.0 } else { component });
    let (sin_z, cos_z) = normal.y.atan2(normal.x).sin_cos();
    let (sin_y, cos_y) = (-normal.z.atan2(normal.x.hypot(normal.y))).sin_cos();
    let (x, y) = (DVec3::new(-sin_z, cos_z, 0.0), DVec3::new(-sin_y * cos_z, -sin_y * sin_z, -cos_y));
    matrix.map(|[along_x, along_y, offset]| {
        let axis = x * along_x + y * along_y;
        UvAxis { axis: axis.normalize_or(x), offset, scale: 1.0 / axis.length().max(1e-6) }
    })
}
