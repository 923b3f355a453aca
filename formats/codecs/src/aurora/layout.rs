//! Where a script's settings stand in its text, so that one can be changed and nothing else.

use std::ops::Range;

/// Whose a setting is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Script,
    /// By its place in [`Layout::blocks`].
    Type(usize),
    /// Of a block, the first or a later one.
    Spray(usize, usize),
}

impl Part {
    pub fn block(self) -> Option<usize> {
        if let Self::Type(block) | Self::Spray(block, _) = self { Some(block) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub part: Part,
    pub key: &'static str,
    pub line: u32,
    /// Of the key and the value together, with any quotes; and of the value alone, without.
    pub whole: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Of the script's types, unless a later block has taken its name, or it has none.
    pub kind: Option<usize>,
    pub name: String,
    pub line: u32,
    /// From its name, if that stands before it, to just before its closing brace.
    pub span: Range<usize>,
    pub sprays: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub settings: Vec<Setting>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn applied_to(&self, text: &str) -> String {
        [&text[..self.span.start], &self.text, &text[self.span.end..]].concat()
    }

    /// Takes the whole line with it, if nothing else is on that.
    pub fn removing(span: Range<usize>, text: &str) -> Self {
        let (start, end) =
            (line_start(text, span.start), text[span.end..].find('\n').map_or(text.len(), |at| span.end + at + 1));
        let is_alone = text[start..span.start].trim().is_empty() && text[span.end..end].trim().is_empty();
        Self { span: if is_alone { start..end } else { span }, text: String::new() }
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |at| at + 1)
}

fn line_end_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn token(value: &str, must_quote: bool) -> String {
    let is_bare = !value.is_empty()
        && !value.starts_with("//")
        && !value.contains(|character: char| character <= ' ' || "{}()',:".contains(character));
    if is_bare && !must_quote { value.into() } else { format!("\"{value}\"") }
}

impl Layout {
    /// The last, which is the one that counts.
    pub fn find(&self, part: Part, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.part == part && setting.key == key)
    }

    pub fn block_of(&self, kind: usize) -> Option<usize> {
        self.blocks.iter().position(|block| block.kind == Some(kind))
    }

    pub fn set(&self, text: &str, part: Part, key: &str, value: &str) -> Edit {
        self.find(part, key).map_or_else(|| self.add(text, part, key, value), |setting| setting.changed(text, value))
    }

    /// After the part's last setting, and written as that is.
    pub fn add(&self, text: &str, part: Part, key: &str, value: &str) -> Edit {
        let is_beside = |setting: &&Setting| match (setting.part, part) {
            (Part::Type(block), Part::Spray(own, 0)) => {
                block == own
                    && self
                        .find(Part::Spray(own, 1), "addspray")
                        .is_none_or(|next| setting.whole.start < next.whole.start)
            }
            (other, _) => other == part,
        };
        let Some(last) = self.settings.iter().rfind(is_beside) else {
            let opening = part
                .block()
                .and_then(|index| self.blocks.get(index))
                .and_then(|block| Some(block.span.start + text[block.span.clone()].find('{')? + 1));
            let (line, end) = (format!("{key} {}", token(value, false)), line_end_of(text));
            let at = opening.unwrap_or(0);
            return Edit {
                span: at..at,
                text: if opening.is_some() { format!("{end}    {line} ") } else { line + end },
            };
        };
        let [key, value] =
            [(key, text[last.whole.start..].starts_with('"')), (value, text[..last.value.start].ends_with('"'))]
                .map(|(word, quoted)| token(word, quoted));
        let (indent, rest) = (
            &text[line_start(text, last.whole.start)..last.whole.start],
            text[last.whole.end..].split(['\r', '\n']).next().unwrap_or_default(),
        );
        if indent.trim().is_empty() && (rest.trim().is_empty() || rest.trim().starts_with("//")) {
            let at = last.whole.end + rest.len();
            Edit { span: at..at, text: format!("{}{indent}{key} {value}", line_end_of(text)) }
        } else {
            Edit { span: last.whole.end..last.whole.end, text: format!(" {key} {value}") }
        }
    }

    /// At the end of the text.
    pub fn add_block(text: &str, name: &str, settings: &[(&str, &str)]) -> Edit {
        let lines = [("name", name)]
            .into_iter()
            .chain(settings.iter().copied())
            .map(|(key, value)| format!("    {key} {}\n", token(value, false)));
        Edit {
            span: text.len()..text.len(),
            text: format!("\n{{\n{}}}\n", lines.collect::<String>()).replace('\n', line_end_of(text)),
        }
    }
}

impl Setting {
    pub fn changed(&self, text: &str, value: &str) -> Edit {
        let is_quoted = text[..self.value.start].ends_with('"');
        Edit { span: self.value.clone(), text: if is_quoted { value.into() } else { token(value, false) } }
    }
}
