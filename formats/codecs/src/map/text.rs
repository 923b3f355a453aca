//! A `.map` with its text, to be written again so that what was not edited keeps its bytes.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use transom_core::{ReadError, text};

use super::quake::{BrushSpans, EntitySpans, Parsed, header_field, parse};
use super::words::{self, quoted};
use super::{Alignment, MapBrush, MapFile, MapPatch};

type Keys = Vec<(String, String)>;

/// The default is an empty file.
#[derive(Default)]
pub struct MapText {
    pub file: MapFile,
    bytes: Vec<u8>,
    /// With the braces that a file lacks if it is cut off.
    text: String,
    spans: Vec<EntitySpans>,
}

/// Where a brush or a patch is in a file. An entity's patches count on from its brushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub entity: usize,
    pub solid: usize,
}

/// What a file is to hold.
pub struct Draft<'a> {
    pub alignment: Alignment,
    /// For the `// Game:` line. None leaves that as it is.
    pub game: Option<&'a str>,
    /// New ones are added in this order.
    pub entities: Vec<EntityDraft>,
}

#[derive(Default)]
pub struct EntityDraft {
    /// Its index in the file, and its keys before any edit, spelt as `keys` are. Only those that differ are written.
    pub source: Option<(usize, Keys)>,
    pub keys: Keys,
    pub solids: Vec<SolidDraft>,
}

pub enum SolidDraft {
    Kept(Place),
    Brush(Option<Place>, MapBrush),
    Patch(Option<Place>, MapPatch),
}

impl SolidDraft {
    fn place(&self) -> Option<Place> {
        match self {
            Self::Kept(place) => Some(*place),
            Self::Brush(place, _) | Self::Patch(place, _) => *place,
        }
    }
}

/// Replacements in a text. Those at one place keep their order.
type Edits = Vec<(Range<usize>, String)>;

impl MapText {
    /// Fails only for what is no map of these dialects at all.
    pub fn read(bytes: Vec<u8>) -> Result<Self, ReadError> {
        let mut text = text::decode(&bytes).into_owned();
        let Parsed { mut file, mut spans, open_braces } = parse(&text)?;
        if open_braces > 0 {
            text += &("\n}".repeat(open_braces) + "\n");
            let closed = parse(&text)?;
            (file.entities, spans) = (closed.file.entities, closed.spans);
        }
        Ok(Self { file, bytes, text, spans })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn rewritten(&self, draft: &Draft) -> Vec<u8> {
        let writer = Writer { map: self, alignment: draft.alignment, line_end: self.line_end() };
        let mut edits = writer.header(draft.game);
        let kept: HashMap<usize, _> =
            draft.entities.iter().filter_map(|entity| Some((entity.source.as_ref()?.0, entity))).collect();
        for (index, spans) in self.spans.iter().enumerate() {
            match kept.get(&index) {
                Some(entity) => writer.edit_entity(index, entity, &mut edits),
                None => edits.push((spans.whole.clone(), String::new())),
            }
        }
        let new = draft.entities.iter().filter(|entity| entity.source.is_none());
        // The world's number is in the file's header.
        let first = writer.next_number("entity", self.spans.iter().map(|spans| &spans.whole)).max(self.spans.len());
        let added: String = (first..).zip(new).map(|(number, entity)| writer.new_entity(number, entity)).collect();
        let keeps_no_line_end = !self.text.is_empty() && !self.text.ends_with('\n');
        edits
            .extend(writer.insertion(self.text.len(), if keeps_no_line_end { added.trim_end().into() } else { added }));
        match edited(&self.text, 0..self.text.len(), edits) {
            text if text == self.text => self.bytes.clone(),
            text => text::encode_like(&self.bytes, &text),
        }
    }

    fn line_end(&self) -> &'static str {
        if self.text.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" }
    }
}

fn edited(text: &str, part: Range<usize>, mut edits: Edits) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut copied) = (String::with_capacity(part.len()), part.start);
    for (range, with) in edits {
        result.extend([&text[copied..range.start], &with]);
        copied = range.end;
    }
    result + &text[copied..part.end]
}

struct Writer<'a> {
    map: &'a MapText,
    alignment: Alignment,
    line_end: &'static str,
}

impl Writer<'_> {
    fn text(&self, span: &Range<usize>) -> &str {
        &self.map.text[span.clone()]
    }

    /// Whole lines, even where the file has several things on one.
    fn insertion(&self, at: usize, lines: String) -> Option<(Range<usize>, String)> {
        let before = if at == 0 || self.map.text[..at].ends_with('\n') { "" } else { self.line_end };
        (!lines.is_empty()).then(|| (at..at, before.to_owned() + &lines))
    }

    fn header(&self, game: Option<&str>) -> Edits {
        let is_converted = self.alignment == Alignment::Valve220 && self.map.file.alignment != Some(self.alignment);
        let format = match header_field(&self.map.text, "Format") {
            Some((family @ ("Quake2" | "Quake3"), _)) => format!("{family} (Valve)"),
            Some(("Quake3 (legacy)", _)) => "Quake3 (Valve)".into(),
            _ => "Valve".into(),
        };
        let fields = [("Game", game), ("Format", is_converted.then_some(format.as_str()))];
        let edit = |(name, value): (&str, Option<&str>)| {
            let value = value?.replace(['\r', '\n'], " ");
            Some(match header_field(&self.map.text, name) {
                Some((_, span)) => (span, format!(" {value}")),
                None => {
                    // TrenchBroom wants the game on the first line.
                    let after_game =
                        header_field(&self.map.text, "Game").map(|(_, span)| span.end + self.line_end.len());
                    let at = after_game.unwrap_or(0);
                    (at..at, format!("// {name}: {value}{}", self.line_end))
                }
            })
        };
        fields.into_iter().filter_map(edit).collect()
    }

    /// After the highest that the comments of these have.
    fn next_number<'b>(&self, noun: &str, spans: impl Iterator<Item = &'b Range<usize>>) -> usize {
        let mark = format!("// {noun} ");
        let number =
            |span| self.text(span).trim_start().strip_prefix(&mark)?.split_whitespace().next()?.parse::<u32>().ok();
        spans.filter_map(number).max().map_or(0, |highest| highest as usize + 1)
    }

    /// Only in a file that has such comments.
    fn number_comment(&self, noun: &str, number: usize) -> String {
        let first = self.map.spans.first().map_or("", |spans| &self.map.text[..spans.whole.end]);
        let is_numbered =
            first.lines().take(100).any(|line| line.starts_with("// entity ") || line.starts_with("// brush "));
        if is_numbered { format!("// {noun} {number}{}", self.line_end) } else { String::new() }
    }

    fn key_line(&self, (key, value): &(String, String)) -> String {
        format!("{} {}{}", quoted(key), quoted(value), self.line_end)
    }

    fn new_entity(&self, number: usize, entity: &EntityDraft) -> String {
        let keys: String = entity.keys.iter().map(|key| self.key_line(key)).collect();
        let (comment, solids, end) =
            (self.number_comment("entity", number), self.added_solids(0, entity.solids.iter()), self.line_end);
        format!("{comment}{{{end}{keys}{solids}}}{end}")
    }

    fn added_solids<'b>(&self, first_number: usize, solids: impl Iterator<Item = &'b SolidDraft>) -> String {
        let added = |(number, solid): (usize, &SolidDraft)| {
            let comment = if solid.place().is_none() { self.number_comment("brush", number) } else { String::new() };
            let text = self.solid(solid);
            let end = if text.ends_with('\n') { "" } else { self.line_end };
            comment + &text + end
        };
        (first_number..).zip(solids).map(added).collect()
    }

    fn edit_entity(&self, index: usize, entity: &EntityDraft, edits: &mut Edits) {
        let spans = &self.map.spans[index];
        self.edit_keys(index, entity, edits);
        let own_place = |solid: &SolidDraft| solid.place().filter(|place| place.entity == index);
        let staying: HashMap<usize, _> =
            entity.solids.iter().filter_map(|solid| Some((own_place(solid)?.solid, solid))).collect();
        for (at, span) in spans.solids().enumerate() {
            let text = staying.get(&at).map(|solid| self.solid(solid)).unwrap_or_default();
            if text != self.text(span) {
                edits.push((span.clone(), text.into_owned()));
            }
        }
        let mut added = entity.solids.iter().filter(|solid| own_place(solid).is_none()).peekable();
        if added.peek().is_some() {
            edits.extend(
                self.insertion(spans.close, self.added_solids(self.next_number("brush", spans.solids()), added)),
            );
        }
    }

    /// A key's new values go where its old ones were, and those that are left over after the last key.
    fn edit_keys(&self, index: usize, entity: &EntityDraft, edits: &mut Edits) {
        let Some((_, before)) = entity.source.as_ref().filter(|(_, before)| *before != entity.keys) else { return };
        let (spans, stored) = (&self.map.spans[index], &self.map.file.entities[index].keys);
        let (mut seen, mut added) = (BTreeSet::new(), String::new());
        for (name, _) in entity.keys.iter().chain(before).filter(|(name, _)| seen.insert(name.to_lowercase())) {
            let is_it = |(key, _): &&(String, String)| key.eq_ignore_ascii_case(name);
            let mut wanted = entity.keys.iter().filter(is_it);
            if wanted.clone().eq(before.iter().filter(is_it)) {
                continue;
            }
            for (old, span) in stored.iter().zip(&spans.keys).filter(|(key, _)| is_it(key)) {
                match wanted.next() {
                    Some((_, value)) if *value == old.1 => {}
                    Some((_, value)) => edits.push((span.value.clone(), quoted(value))),
                    None => edits.push((span.line.clone(), String::new())),
                }
            }
            added.extend(wanted.map(|key| self.key_line(key)));
        }
        edits.extend(self.insertion(spans.keys.last().map_or(spans.open, |key| key.line.end), added));
    }

    fn solid(&self, solid: &SolidDraft) -> Cow<'_, str> {
        let old_brush = |Place { entity, solid }| {
            self.map.file.entities[entity].brushes.get(solid).zip(self.map.spans[entity].brushes.get(solid))
        };
        let old_text = |Place { entity, solid }| self.map.spans[entity].solid(solid).map_or("", |span| self.text(span));
        match solid {
            SolidDraft::Kept(place) => match old_brush(*place) {
                Some(old) if self.is_converted() => self.brush(old.0, Some(old)).into(),
                _ => old_text(*place).into(),
            },
            SolidDraft::Brush(place, brush) => self.brush(brush, place.and_then(old_brush)).into(),
            SolidDraft::Patch(place, patch) => {
                let words = words::of_patch(patch);
                let over_old = place.and_then(|place| words::over(old_text(place), &words));
                over_old.unwrap_or_else(|| words::joined(&words, self.line_end)).into()
            }
        }
    }

    fn is_converted(&self) -> bool {
        self.map.file.alignment == Some(Alignment::Standard) && self.alignment == Alignment::Valve220
    }

    fn brush(&self, brush: &MapBrush, old: Option<(&MapBrush, &BrushSpans)>) -> String {
        let is_primitive = |brush: &MapBrush| brush.faces.first().is_some_and(|face| face.in_images);
        let alignment = if is_primitive(brush) { Alignment::BrushPrimitives } else { self.alignment };
        let fresh = |face| words::joined(&words::of_face(face, alignment), self.line_end);
        let Some((old, spans)) = old.filter(|(old, _)| is_primitive(old) == is_primitive(brush)) else {
            let [open, close] = if is_primitive(brush) { ["{\nbrushDef\n{\n", "}\n}\n"] } else { ["{\n", "}\n"] };
            let faces: String = brush.faces.iter().map(fresh).collect();
            return open.replace('\n', self.line_end) + &faces + &close.replace('\n', self.line_end);
        };
        let mut faces = String::new();
        for (at, face) in brush.faces.iter().enumerate() {
            let on_same_points = old.faces.iter().position(|old| old.points == face.points);
            let source = on_same_points.or((old.faces.len() == brush.faces.len()).then_some(at));
            let over_old = source.and_then(|at| match self.text(&spans.faces[at]) {
                text if words::is_same(face, &old.faces[at]) && !self.is_converted() => Some(text.to_owned()),
                // QuArK's mark would overrule the new numbers.
                text if text.contains("//TX") => None,
                text => words::over(text, &words::of_face(face, alignment)),
            });
            faces += &over_old.unwrap_or_else(|| fresh(face));
        }
        let all_faces = spans.faces.first().zip(spans.faces.last()).map(|(first, last)| first.start..last.end);
        edited(&self.map.text, spans.whole.clone(), Vec::from_iter(all_faces.map(|span| (span, faces))))
    }
}
