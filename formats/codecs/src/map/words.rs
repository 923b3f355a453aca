//! A face or a patch as the words of its text, so that an edit can replace only those that differ.

use std::borrow::Cow;

use super::alignment::{Alignment, Standard, primitive_matrix, tidy};
use super::tokens::Tokens;
use super::{MapFace, MapPatch};

pub(super) enum Word<'a> {
    Mark(&'static str),
    Name(&'a str),
    Number(f64),
    Degrees(f64),
    /// No reader uses it, so whatever stands there will do.
    Unused(f64),
    /// Only in new text.
    LineEnd,
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 2e-9 * a.abs().max(1.0)
}

impl Word<'_> {
    /// A number is in the shortest form that reads back to the same bits, unless only rounding keeps it from being whole.
    fn text(&self) -> Cow<'_, str> {
        match *self {
            Self::Mark(mark) => mark.into(),
            Self::LineEnd => "\n".into(),
            Self::Name(name)
                if name.len() < 2 || name.contains(char::is_whitespace) || name.starts_with([';', '/', '"']) =>
            {
                quoted(name).into()
            }
            Self::Name(name) => name.into(),
            Self::Number(number) | Self::Degrees(number) | Self::Unused(number) => {
                let is_whole = (number - number.round()).abs() < 1e-11;
                (if is_whole { number.round() } else { number } + 0.0).to_string().into()
            }
        }
    }

    fn is_said_by(&self, text: &str) -> bool {
        let old = || text.parse::<f64>().ok();
        match *self {
            Self::Mark(own) => own == text,
            Self::Name(own) => own == text,
            Self::Number(number) => old().is_some_and(|old| is_near(old, number)),
            Self::Degrees(degrees) => {
                old().is_some_and(|old| is_near((old - degrees + 180.0).rem_euclid(360.0), 180.0))
            }
            Self::Unused(_) | Self::LineEnd => true,
        }
    }
}

/// Backslashes are kept as they are, so only a bare quote or a line's end needs one.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace("\\\"", "\"").replace('"', "\\\"").replace('\n', "\\n").replace('\r', ""))
}

fn enclosed<'a>(
    [open, close]: [&'static str; 2],
    numbers: impl IntoIterator<Item = f64>,
) -> impl Iterator<Item = Word<'a>> {
    [Word::Mark(open)].into_iter().chain(numbers.into_iter().map(Word::Number)).chain([Word::Mark(close)])
}

const ROUND: [&str; 2] = ["(", ")"];

pub(super) fn of_face(face: &MapFace, alignment: Alignment) -> Vec<Word<'_>> {
    let mut words = Vec::from_iter(face.points.iter().flat_map(|point| enclosed(ROUND, point.to_array())));
    let name = Word::Name(&face.material);
    match alignment {
        Alignment::Standard => {
            let Standard { offsets: [left, up], degrees, scales } = Standard::nearest(face);
            words.extend([name, Word::Number(left), Word::Number(up), Word::Degrees(degrees)]);
            words.extend(scales.map(Word::Number));
        }
        Alignment::Valve220 => {
            words.push(name);
            words.extend(face.axes.iter().flat_map(|uv| enclosed(["[", "]"], uv.axis.extend(uv.offset).to_array())));
            words.push(Word::Unused(0.0));
            words.extend(face.axes.map(|uv| Word::Number(uv.scale)));
        }
        Alignment::BrushPrimitives => {
            words.push(Word::Mark("("));
            words.extend(primitive_matrix(face).into_iter().flat_map(|row| enclosed(ROUND, row)));
            words.extend([Word::Mark(")"), name]);
        }
    }
    words.extend(face.flags.iter().flatten().map(|flag| Word::Number(*flag as f64)));
    words.push(Word::LineEnd);
    words
}

pub(super) fn of_patch(patch: &MapPatch) -> Vec<Word<'_>> {
    let lines = |marks: &'static [&'static str]| marks.iter().flat_map(|mark| [Word::Mark(mark), Word::LineEnd]);
    let mut words = Vec::from_iter(lines(&["{", "patchDef2", "{"]));
    words.extend([Word::Name(&patch.material), Word::LineEnd, Word::Mark("(")]);
    words.extend([patch.rows.len(), patch.rows.first().map_or(0, Vec::len)].map(|count| Word::Number(count as f64)));
    words.extend([0.0; 3].map(Word::Unused).into_iter().chain(lines(&[")", "("])));
    for row in &patch.rows {
        words.push(Word::Mark("("));
        words.extend(row.iter().flat_map(|(at, uv)| enclosed(ROUND, [at.x, at.y, at.z, uv.x, uv.y].map(tidy))));
        words.extend(lines(&[")"]));
    }
    words.extend(lines(&[")", "}", "}"]));
    words
}

/// Whether two faces have the same points, texture, axes and flags.
pub(super) fn is_same(one: &MapFace, other: &MapFace) -> bool {
    let [one, other] = [one, other].map(|face| of_face(face, Alignment::Valve220));
    one.len() == other.len()
        && one.iter().zip(&other).all(|(own, other)| own.is_said_by(other.text().trim_matches('"')))
}

pub(super) fn joined(words: &[Word], line_end: &str) -> String {
    let lines = words.split_inclusive(|word| matches!(word, Word::LineEnd));
    lines.map(|line| Vec::from_iter(line[..line.len() - 1].iter().map(Word::text)).join(" ") + line_end).collect()
}

/// Old text with only the words replaced that differ. None if it is of another form. Hexen 2 has one more number at
/// the end, which stays.
pub(super) fn over(old: &str, words: &[Word]) -> Option<String> {
    let (mut tokens, mut text, mut copied) = (Tokens::new(old), String::with_capacity(old.len()), 0);
    for word in words.iter().filter(|word| !matches!(word, Word::LineEnd)) {
        let token = tokens.next()?;
        if !word.is_said_by(token.text) {
            if matches!(word, Word::Mark(_)) || ["(", "[", ")", "]"].iter().any(|mark| token.is(mark)) {
                return None;
            }
            text.extend([&old[copied..token.start], &word.text()]);
            copied = tokens.offset();
        }
    }
    (tokens.count() <= 1).then(|| text + &old[copied..])
}
