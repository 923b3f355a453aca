use transom_core::ReadError;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub quoted: bool,
    pub line: u32,
    /// Its offset in the text, at its quote if it has one.
    pub start: usize,
}

impl Token<'_> {
    /// A quoted brace is only text.
    pub fn is(&self, mark: &str) -> bool {
        !self.quoted && self.text == mark
    }
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    length: usize,
    rest: &'a str,
    pub line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { length: text.len(), rest: text, line: 1 }
    }

    /// Just after the last token.
    pub fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    /// What follows the last token on its line, with the line's end, unless another token does.
    pub fn rest_of_line(&self) -> &'a str {
        let after = self.rest.trim_start_matches([' ', '\t', '\r']);
        if !after.starts_with(['\n', ';']) && !after.starts_with("//") {
            return "";
        }
        self.rest.split_inclusive('\n').next().unwrap_or_default()
    }

    /// Where the last token's text ends, and the comments begin that go with the next.
    pub fn boundary(&self) -> usize {
        self.offset() + self.rest_of_line().len()
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    /// Takes the next token only if it is this mark.
    pub fn accept(&mut self, mark: &str) -> bool {
        self.peek().is_some_and(|token| token.is(mark)) && self.next().is_some()
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::at_line(self.line, cause)
    }

    pub fn skip_line(&mut self) {
        self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
    }

    /// A string never runs past its line, so a lost quote costs only that.
    fn quoted(&mut self) -> &'a str {
        let line = self.rest[1..].split('\n').next().unwrap_or_default();
        // An escaped quote goes on, unless it is the last thing on the line, as after a Windows folder.
        let mut quotes = line.match_indices('"').map(|(at, _)| at);
        let end = quotes.find(|at| !line[..*at].ends_with('\\') || line[at + 1..].trim().is_empty());
        self.rest = &self.rest[1 + end.map_or(line.len(), |end| end + 1)..];
        end.map_or(line.trim_end(), |end| &line[..end])
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.rest.bytes().position(|byte| byte > b' ')?;
            self.line += self.rest.as_bytes()[..start].iter().filter(|byte| **byte == b'\n').count() as u32;
            self.rest = &self.rest[start..];
            let start = self.offset();
            if self.rest.starts_with("//") || self.rest.starts_with(';') {
                self.skip_line();
            } else if self.rest.starts_with('"') {
                return Some(Token { text: self.quoted(), quoted: true, line: self.line, start });
            } else {
                let (text, rest) =
                    self.rest.split_at(self.rest.bytes().position(|byte| byte <= b' ').unwrap_or(self.rest.len()));
                self.rest = rest;
                return Some(Token { text, quoted: false, line: self.line, start });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_skipped_but_counted_and_a_quoted_brace_is_only_text() {
        let tokens = Tokens::new("// one\n{ ; two\r\n\n\"{\" a//b");
        let found = Vec::from_iter(tokens.map(|token| (token.text, token.line, token.is("{"))));
        assert_eq!(found, [("{", 2, true), ("{", 4, false), ("a//b", 4, false)]);
    }

    #[test]
    fn a_string_passes_an_escaped_quote_but_never_the_end_of_its_line() {
        let text = [r#""a \"b\" c" d"#, r#""C:\maps\""#, r#""lost quote "#, "next"].join("\n");
        let found = Vec::from_iter(Tokens::new(&text).map(|token| token.text));
        assert_eq!(found, [r#"a \"b\" c"#, "d", r"C:\maps\", "lost quote", "next"]);
    }
}
