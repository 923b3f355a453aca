//! The grammar of one FGD file.

use transom_core::ReadError;

use super::tokens::{Token, Tokens};
use super::{Class, Key, Kind, Row};

pub(super) enum Item<'a> {
    Class(Class),
    /// With its line.
    Include(&'a str, u32),
}

fn is_directive(token: Token) -> bool {
    matches!(token, Token::Word(word) if word.starts_with('@'))
}

/// After an error, and after a directive that is of no use here, it goes on at the next directive.
pub(super) fn items(text: &str) -> impl Iterator<Item = Result<Item<'_>, ReadError>> {
    let mut parser = Parser(Tokens::new(text));
    std::iter::from_fn(move || {
        loop {
            let line = parser.0.line;
            parser.0.long_text = None;
            let directive = match parser.0.next() {
                Token::End => return None,
                token @ Token::Word(word) if is_directive(token) => word.to_ascii_lowercase(),
                _ => continue,
            };
            return Some(match directive.as_str() {
                "@include" => match parser.0.peek() {
                    Token::Text(path) => Ok(Item::Include(path, line)),
                    _ => Err(parser.expected("a path in quotes")),
                },
                "@baseclass" => parser.class(Kind::Base).map(Item::Class),
                "@solidclass" => parser.class(Kind::Solid).map(Item::Class),
                other if other.ends_with("class") => parser.class(Kind::Point).map(Item::Class),
                _ => continue,
            });
        }
    })
}

struct Parser<'a>(Tokens<'a>);

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> ReadError {
        let found = match self.0.peek() {
            Token::Word(word) => word.chars().take(40).collect(),
            Token::Text(_) => "a string".into(),
            Token::Arguments(_) => "(".into(),
            Token::Mark(mark) => mark.into(),
            Token::End => String::from("the end of the file"),
        };
        let (line, cause) = (self.0.line, format!("{what} was expected, and not {found}"));
        match self.0.long_text {
            Some(start) => {
                ReadError::at_line(start, format!("a closing quotation mark may be missing: on line {line}, {cause}"))
            }
            None => ReadError::at_line(line, cause),
        }
    }

    fn mark(&mut self, mark: char) -> Result<(), ReadError> {
        if self.0.eat(mark) { Ok(()) } else { Err(self.expected(&mark.to_string())) }
    }

    fn word(&mut self, what: &str) -> Result<&'a str, ReadError> {
        match self.0.peek() {
            token @ Token::Word(word) if !is_directive(token) => {
                self.0.next();
                Ok(word)
            }
            _ => Err(self.expected(what)),
        }
    }

    fn arguments(&mut self) -> Option<&'a str> {
        let Token::Arguments(text) = self.0.peek() else { return None };
        self.0.next();
        Some(text.trim())
    }

    /// Whether an input or an output comes next, and not a key that is called so.
    fn is_at_signal(&self) -> bool {
        let mut ahead = self.0;
        matches!(ahead.next(), Token::Word(word) if ["input", "output"].iter().any(|own| word.eq_ignore_ascii_case(own)))
            && matches!(ahead.next(), Token::Word(_))
    }

    /// Strings that `+` joins, or a word that does not begin the next key.
    fn value(&mut self) -> Option<String> {
        let mut ahead = self.0;
        match ahead.next() {
            Token::Text(first) => {
                let mut text = String::from(first);
                self.0 = ahead;
                while self.0.eat('+') {
                    let Token::Text(more) = self.0.peek() else { break };
                    text += more;
                    self.0.next();
                }
                Some(text.replace("\r\n", "\n").replace("\\n", "\n"))
            }
            Token::Word(_) if self.is_at_signal() || matches!(ahead.peek(), Token::Arguments(_)) => None,
            _ => self.word("").ok().map(Into::into),
        }
    }

    /// Each follows a colon, and may be empty.
    fn fields(&mut self) -> [String; 3] {
        let mut all = std::iter::from_fn(|| self.0.eat(':').then(|| self.value().unwrap_or_default())).fuse();
        let first = [(); 3].map(|()| all.next().unwrap_or_default());
        all.for_each(drop);
        first
    }

    fn class(&mut self, kind: Kind) -> Result<Class, ReadError> {
        let mut helpers = Vec::new();
        while !self.0.eat('=') {
            helpers
                .push((self.word("a helper or =")?.to_ascii_lowercase(), self.arguments().unwrap_or_default().into()));
        }
        let (name, [help, ..]) = (self.word("the name of a class")?.into(), self.fields());
        let mut class = Class { kind, name, help, helpers, keys: Vec::new(), inputs: Vec::new(), outputs: Vec::new() };
        self.mark('[')?;
        while !self.0.eat(']') {
            if self.is_at_signal() {
                let is_input = self.word("")?.eq_ignore_ascii_case("input");
                let (signal, [help, ..]) = (self.typed_name()?, self.fields());
                if is_input { &mut class.inputs } else { &mut class.outputs }.push(Key { help, ..signal });
            } else {
                class.keys.push(self.key()?.into());
            }
        }
        Ok(class)
    }

    fn typed_name(&mut self) -> Result<Key, ReadError> {
        let name = self.word("a key or ]")?.into();
        let value_type = self.arguments().ok_or_else(|| self.expected("a type in parentheses"))?.to_ascii_lowercase();
        Ok(Key { name, value_type, ..Key::default() })
    }

    fn key(&mut self) -> Result<Key, ReadError> {
        let mut key = self.typed_name()?;
        let is_modifier = |word: &str| ["readonly", "report"].iter().any(|own| word.eq_ignore_ascii_case(own));
        while matches!(self.0.peek(), Token::Word(word) if is_modifier(word)) && self.value().is_some() {}
        [key.label, key.default, key.help] = self.fields();
        if self.0.eat('=') {
            self.mark('[')?;
            while !self.0.eat(']') {
                let (value, [label, second, third]) =
                    (self.value().ok_or_else(|| self.expected("a value or ]"))?, self.fields());
                key.rows.push(match key.value_type.as_str() {
                    "flags" => Row { value, label, is_on: second == "1", help: third },
                    _ => Row { value, label, is_on: false, help: second },
                });
            }
        }
        Ok(key)
    }
}
