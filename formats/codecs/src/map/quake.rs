//! `.map`: Standard, Valve 220, Quake 2 and Quake 3, decided face by face.

use std::ops::Range;

use glam::{DVec2, DVec3};
use transom_core::{ReadError, UvAxis, text};

use super::alignment::{Alignment, Standard, normal_of, primitive_axes, quark_axes};
use super::tokens::Tokens;
use super::{MapBrush, MapDialect, MapEntity, MapFace, MapFile, MapPatch, uv_axis};

type Result<T> = std::result::Result<T, ReadError>;
/// In the text. That of a key, a face or more has the comments above it, and the end of its last line.
type Span = Range<usize>;

const MAX_PATCH_SIDE: usize = 129;

#[derive(Default)]
pub(super) struct EntitySpans {
    pub whole: Span,
    /// After its opening brace, and before its closing one.
    pub open: usize,
    pub close: usize,
    pub keys: Vec<KeySpans>,
    pub brushes: Vec<BrushSpans>,
    pub patches: Vec<Span>,
}

pub(super) struct KeySpans {
    pub line: Span,
    /// With its quotes.
    pub value: Span,
}

pub(super) struct BrushSpans {
    pub whole: Span,
    pub faces: Vec<Span>,
}

impl EntitySpans {
    pub fn solids(&self) -> impl Iterator<Item = &Span> {
        self.brushes.iter().map(|brush| &brush.whole).chain(&self.patches)
    }

    pub fn solid(&self, index: usize) -> Option<&Span> {
        self.brushes.get(index).map(|brush| &brush.whole).or_else(|| self.patches.get(index - self.brushes.len()))
    }
}

pub(super) struct Parsed {
    pub file: MapFile,
    /// For each entity.
    pub spans: Vec<EntitySpans>,
    /// At the end of a file that is cut off.
    pub open_braces: usize,
}

/// Fails only for what is no map of these dialects at all.
pub fn read_map(bytes: &[u8]) -> Result<MapFile> {
    Ok(parse(&text::decode(bytes))?.file)
}

pub(super) fn parse(text: &str) -> Result<Parsed> {
    let mut parser = Parser { tokens: Tokens::new(text), map: MapFile::default(), open_braces: 0 };
    let mut start = match parser.tokens.peek() {
        // What comes before it is the file's, and stays if it goes.
        Some(first) if first.is("{") => first.start,
        Some(first) if first.is("Version") => {
            return Err(ReadError::at_line(first.line, "a Doom 3 map, which Transom does not read"));
        }
        _ => return Err(ReadError::new("not a .map file: it does not start with an entity")),
    };
    let mut spans = Vec::new();
    while let Some(token) = parser.tokens.next() {
        if token.is("{") {
            spans.push(parser.entity(start));
        } else {
            parser.stray();
        }
        start = parser.tokens.boundary();
    }
    let (mut file, field) = (parser.map, |name| Some(header_field(text, name)?.0));
    let is_valve = field("Format").is_some_and(|format| format.contains("Valve"))
        || file.entities.iter().take(1).any(|world| world.get("mapversion") == Some("220"));
    file.alignment = file.alignment.or(is_valve.then_some(Alignment::Valve220));
    file.game = field("Game").filter(|game| !game.is_empty()).map(str::to_owned);
    Ok(Parsed { file, spans, open_braces: parser.open_braces })
}

/// The value of a comment such as `// Game: Quake` before the first entity, and where that is.
pub(super) fn header_field<'a>(text: &'a str, name: &str) -> Option<(&'a str, Span)> {
    let (header, mark) = (&text[..Tokens::new(text).next()?.start], format!("// {name}:"));
    let rest = &header[header.find(&mark)? + mark.len()..];
    let (line, start) = (rest.lines().next().unwrap_or_default(), header.len() - rest.len());
    Some((line.trim(), start..start + line.len()))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    map: MapFile,
    open_braces: usize,
}

impl Parser<'_> {
    fn stray(&mut self) {
        self.map.warnings.push(self.tokens.error("this line is not understood, and is skipped"));
        self.tokens.skip_line();
    }

    fn saw(&mut self, dialect: MapDialect) {
        self.map.dialect = self.map.dialect.max(dialect);
    }

    fn entity(&mut self, start: usize) -> EntitySpans {
        let mut entity = MapEntity { line: self.tokens.line, ..MapEntity::default() };
        let mut spans = EntitySpans { open: self.tokens.boundary(), ..EntitySpans::default() };
        loop {
            spans.close = self.tokens.boundary();
            match self.tokens.next() {
                None => {
                    self.open_braces += 1;
                    self.map.warnings.push(self.tokens.error("the file is cut off here; what came before is kept"));
                    break;
                }
                Some(token) if token.is("}") => break,
                Some(token) if token.is("{") => self.solid(&mut entity, &mut spans),
                Some(key) => match self.tokens.peek().filter(|value| key.quoted && value.line == key.line) {
                    Some(value) => {
                        self.tokens.next();
                        entity.keys.push((key.text.into(), value.text.into()));
                        let (line, value) = (spans.close..self.tokens.boundary(), value.start..self.tokens.offset());
                        spans.keys.push(KeySpans { line, value });
                    }
                    None => self.stray(),
                },
            }
        }
        self.map.entities.push(entity);
        EntitySpans { whole: start..self.tokens.boundary(), ..spans }
    }

    fn solid(&mut self, entity: &mut MapEntity, spans: &mut EntitySpans) {
        let (start, line) = (self.tokens.clone(), self.tokens.line);
        let read = if self.tokens.accept("patchDef2") {
            self.patch(line).map(|patch| {
                entity.patches.push(patch);
                spans.patches.push(spans.close..self.tokens.boundary());
            })
        } else {
            self.brush(line).map(|(brush, faces)| {
                entity.brushes.push(brush);
                spans.brushes.push(BrushSpans { whole: spans.close..self.tokens.boundary(), faces });
            })
        };
        if let Err(error) = read {
            self.map.warnings.push(ReadError { cause: format!("{}; the brush is skipped", error.cause), ..error });
            self.map.skipped += 1;
            (self.tokens, self.open_braces) = (start, 1);
            while self.open_braces > 0
                && let Some(token) = self.tokens.next()
            {
                self.open_braces = self.open_braces + usize::from(token.is("{")) - usize::from(token.is("}"));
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

    /// With the spans of its faces.
    fn brush(&mut self, line: u32) -> Result<(MapBrush, Vec<Span>)> {
        let is_primitive = self.tokens.accept("brushDef");
        if is_primitive {
            self.saw(MapDialect::Quake3);
            self.map.alignment.get_or_insert(Alignment::BrushPrimitives);
            self.expect("{")?;
        }
        let (mut brush, mut spans) = (MapBrush { line, ..MapBrush::default() }, Vec::new());
        // Most are boxes.
        brush.faces.reserve_exact(6);
        spans.reserve_exact(6);
        let mut start = self.tokens.boundary();
        while !self.tokens.accept("}") {
            brush.faces.push(self.face(is_primitive)?);
            let end = self.tokens.boundary();
            spans.push(std::mem::replace(&mut start, end)..end);
        }
        if is_primitive {
            self.expect("}")?;
        }
        Ok((brush, spans))
    }

    fn face(&mut self, is_primitive: bool) -> Result<MapFace> {
        let points @ [corner, second, third] = [self.tuple()?, self.tuple()?, self.tuple()?].map(DVec3::from);
        let (material, axes) = if is_primitive {
            self.expect("(")?;
            let matrix = [self.tuple()?, self.tuple()?];
            self.expect(")")?;
            (self.word()?, primitive_axes(normal_of(points), matrix))
        } else {
            (self.word()?, self.alignment(normal_of(points))?)
        };
        let of_quark = match self.tokens.rest_of_line().trim_start().get(..5) {
            Some("//TX1") => quark_axes([corner, third, second]),
            Some("//TX2") => quark_axes(points),
            _ => None,
        };
        let (axes, flags) = (of_quark.unwrap_or(axes), self.flags()?);
        if material.starts_with("common/") {
            self.saw(MapDialect::Quake3);
        }
        Ok(MapFace { points, material, axes, in_images: is_primitive, flags, displacement: None })
    }

    fn alignment(&mut self, normal: DVec3) -> Result<[UvAxis; 2]> {
        let (zero, one) = (Some(0.0), Some(1.0));
        if !self.tokens.peek().is_some_and(|token| token.is("[")) {
            self.map.alignment.get_or_insert(Alignment::Standard);
            let (offsets, degrees) = ([self.number(zero)?, self.number(zero)?], self.number(zero)?);
            return Ok(Standard { offsets, degrees, scales: [self.number(one)?, self.number(one)?] }.axes(normal));
        }
        self.saw(MapDialect::Valve220);
        self.map.alignment = Some(Alignment::Valve220);
        let [u, v] = [self.bracketed(["[", "]"], zero)?, self.bracketed(["[", "]"], zero)?];
        // The axes are turned already.
        self.number(zero)?;
        Ok([uv_axis(u, self.number(one)?), uv_axis(v, self.number(one)?)])
    }

    /// Quake 2's three numbers. Hexen 2 has one, which means nothing.
    fn flags(&mut self) -> Result<Option<[i64; 3]>> {
        let mut numbers = Vec::new();
        while numbers.len() < 3
            && self
                .tokens
                .peek()
                .is_some_and(|token| token.line == self.tokens.line && !token.is("(") && !token.is("}"))
        {
            numbers.push(self.number(Some(0.0))? as i64);
        }
        if numbers.len() < 2 {
            return Ok(None);
        }
        self.saw(MapDialect::Quake2);
        Ok(Some([0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(0))))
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
