//! Splits an FGD into words, strings and marks.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A name, a number, or with its `@`, a directive.
    Word(&'a str),
    /// Without its quotes. It may run over several lines, and a backslash escapes nothing.
    Text(&'a str),
    /// What stands between two parentheses.
    Arguments(&'a str),
    Mark(char),
    End,
}

const MARKS: &str = ")[]=:,+";

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// Where `rest` begins.
    pub line: u32,
    /// Where the first string began that ran over several lines, since this was last cleared.
    pub long_text: Option<u32>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { rest: text, line: 1, long_text: None };
        tokens.skip_blanks();
        tokens
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        (self.rest, self.line) = (rest, self.line + taken.bytes().filter(|byte| *byte == b'\n').count() as u32);
        taken
    }

    fn take_until(&mut self, end: char) -> &'a str {
        let taken = self.take(self.rest.find(end).unwrap_or(usize::MAX));
        self.take(1);
        taken
    }

    /// Up to the quotation mark that closes the one just taken. One that is never closed ends where the next class begins.
    fn text(&mut self) -> &'a str {
        let (line, quoted) = (self.line, &self.rest[..self.rest.find('"').unwrap_or(self.rest.len())]);
        let begins_class = |at: &usize| {
            quoted[*at..]
                .split(|letter: char| letter.is_whitespace() || letter == '=')
                .nth(1)
                .is_some_and(|word| word.to_ascii_lowercase().ends_with("class"))
        };
        let text = match quoted.match_indices("\n@").map(|(at, _)| at).find(begins_class) {
            Some(end) => self.take(end),
            None => self.take_until('"'),
        };
        self.long_text = self.long_text.or((self.line > line).then_some(line));
        text
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with("//") {
                return;
            }
            self.take_until('\n');
        }
    }

    /// Up to the parenthesis that closes the one just taken. One that is never closed ends where the next class begins.
    fn arguments(&mut self) -> &'a str {
        let (start, mut depth) = (self.rest, 1);
        while let Some(letter) = self.rest.chars().next().filter(|_| !self.rest.starts_with("\n@")) {
            match (self.rest.starts_with("//"), self.take(letter.len_utf8())) {
                (true, _) => drop(self.take(self.rest.find('\n').unwrap_or(usize::MAX))),
                (_, "\"") => drop(self.text()),
                (_, "(") => depth += 1,
                (_, ")") if depth == 1 => return &start[..start.len() - self.rest.len() - 1],
                (_, ")") => depth -= 1,
                _ => {}
            }
        }
        &start[..start.len() - self.rest.len()]
    }

    pub fn peek(&self) -> Token<'a> {
        { *self }.next()
    }

    pub fn next(&mut self) -> Token<'a> {
        let Some(first) = self.rest.chars().next() else { return Token::End };
        let ends_word = |letter: char| letter.is_whitespace() || MARKS.contains(letter) || "(\"".contains(letter);
        let token = if ends_word(first) {
            self.take(1);
            match first {
                '"' => Token::Text(self.text()),
                '(' => Token::Arguments(self.arguments()),
                mark => Token::Mark(mark),
            }
        } else {
            let word = &self.rest[..self.rest.find(ends_word).unwrap_or(self.rest.len())];
            Token::Word(self.take(word.find("//").unwrap_or(word.len())))
        };
        self.skip_blanks();
        token
    }

    /// Takes the mark, if it is next.
    pub fn eat(&mut self, mark: char) -> bool {
        self.rest.starts_with(mark) && self.next() == Token::Mark(mark)
    }
}
