use transom_core::{AssetPath, text};

use super::{Dialect, Range};

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// Where `text` starts in the script.
    pub offset: usize,
    /// How many quotes stand before it, and after.
    quotes: [usize; 2],
    /// A quoted token that ran over a line's end or the file's: its closing quote was probably forgotten.
    pub runs_on: bool,
}

impl Token<'_> {
    pub fn span(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    /// With its quotes.
    pub fn whole(&self) -> std::ops::Range<usize> {
        self.offset - self.quotes[0]..self.span().end + self.quotes[1]
    }
}

pub(super) fn tokenize(script: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let script = script.split('\0').next().unwrap_or(script);
    let stands_alone = |c: char| "{}()',".contains(c) || (c == ':' && dialect == Dialect::Spirit);
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    while let Some(first) = script[at..].chars().next() {
        let rest = &script[at..];
        let mut push = |skip: usize, length: usize, runs_on| {
            tokens.push(Token {
                text: &rest[skip..skip + length],
                line,
                offset: at + skip,
                quotes: [skip, skip.min(rest.len() - skip - length)],
                runs_on,
            });
            skip + length
        };
        let length = if first <= ' ' {
            1
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if first == '"' {
            match rest[1..].find('"') {
                Some(length) => push(1, length, rest[..=length].contains('\n')) + 1,
                None => push(1, rest.len() - 1, true),
            }
        } else if stands_alone(first) {
            push(0, 1, false)
        } else {
            push(0, rest.find(|c| c <= ' ' || stands_alone(c)).unwrap_or(rest.len()), false)
        };
        line += rest[..length].matches('\n').count() as u32;
        at += length;
    }
    tokens
}

/// The range that the games read from a token, and whether they read all of it.
pub fn range(token: &str, dialect: Dialect) -> (Range, bool) {
    let (first, second) = token.split_once("..").unwrap_or((token, token));
    let ((a, a_whole), (b, b_whole)) = (number(first, dialect), number(second, dialect));
    (Range(a, b), a_whole && b_whole)
}

/// The longest numeric prefix, or 0. Spirit uses the C library; Xash has no plus sign and no exponent.
pub(super) fn number(text: &str, dialect: Dialect) -> (f32, bool) {
    let text = text.trim();
    let (sign, digits) = match text.split_at_checked(1) {
        Some(("-", digits)) => (-1.0, digits),
        Some(("+", digits)) if dialect == Dialect::Spirit => (1.0, digits),
        _ => (1.0, text),
    };
    let run = |text: &str, radix| text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len());
    let (value, length) = if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        let length = run(hex, 16);
        (u64::from_str_radix(&hex[..length], 16).unwrap_or(0) as f64, length + 2)
    } else {
        let mut length = run(digits, 10);
        if let Some(fraction) = digits[length..].strip_prefix('.') {
            length += 1 + run(fraction, 10);
        }
        if let Some(exponent) = digits[length..].strip_prefix(['e', 'E'])
            && dialect == Dialect::Spirit
        {
            let signed = usize::from(exponent.starts_with(['+', '-']));
            length += match run(&exponent[signed..], 10) {
                0 => 0,
                exponent_digits => 1 + signed + exponent_digits,
            };
        }
        (digits[..length].parse().unwrap_or(0.0), length)
    };
    // Bounded, so that no product in the simulation overflows at once.
    ((sign * value.min(1e12)) as f32, length == digits.len() && length > 0)
}

/// The script with every sprite path for which `rename` gives a new one replaced, or None if there is none.
pub fn rename_sprite(script: &[u8], rename: impl Fn(&AssetPath) -> Option<AssetPath>) -> Option<Vec<u8>> {
    let original = text::decode(script);
    let mut text = original.to_string();
    for pair in tokenize(&original, Dialect::Xash).windows(2).rev() {
        let Token { text: old, offset, .. } = pair[1];
        if pair[0].text.eq_ignore_ascii_case("sprite")
            && let Some(new) = rename(&old.into())
        {
            let quoted = original[..offset].ends_with('"');
            text.replace_range(
                offset..offset + old.len(),
                &if quoted { new.to_string() } else { format!("\"{new}\"") },
            );
        }
    }
    (text != original).then(|| text::encode_like(script, &text))
}
