//! The grammar of an expression.

use serde_json::Value;
use transom_core::ReadError;

use super::Expression;

/// Each with how tightly it binds. One that begins another comes after it.
const OPERATORS: [(&str, u8); 19] = [
    ("->", 1),
    ("||", 2),
    ("&&", 3),
    ("|", 4),
    ("^", 5),
    ("&", 6),
    ("==", 7),
    ("!=", 7),
    ("<<", 9),
    (">>", 9),
    ("<=", 8),
    (">=", 8),
    ("<", 8),
    (">", 8),
    ("+", 10),
    ("-", 10),
    ("*", 11),
    ("/", 11),
    ("%", 11),
];
/// Of brackets and operators together, so that evaluating cannot overflow the stack.
const MAX_DEPTH: usize = 64;

pub(super) fn whole(text: &str) -> Result<Expression, ReadError> {
    let mut parser = Parser { text, rest: text };
    parser.skip(0);
    let expression = parser.expression(0, 0)?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("the end")) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        let read = &self.text[..self.text.len() - self.rest.len()];
        ReadError::at_line(read.matches('\n').count() as u32 + 1, cause)
    }

    fn expected(&self, what: &str) -> ReadError {
        let found = self.rest.split_whitespace().next().unwrap_or("the end");
        self.error(format!("{what} was expected, and not {found:.40}"))
    }

    /// Passes over so many bytes, and the blanks and comments after them.
    fn skip(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        while self.rest.starts_with("//") {
            self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        taken
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest.starts_with(mark) && self.skip(mark.len()) == mark
    }

    fn mark(&mut self, mark: &str) -> Result<(), ReadError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(mark)) }
    }

    fn deeper(&self, depth: usize) -> Result<usize, ReadError> {
        if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(self.error(format!("nested over {MAX_DEPTH} deep"))) }
    }

    fn expression(&mut self, looser: u8, mut depth: usize) -> Result<Expression, ReadError> {
        let mut left = self.operand(depth)?;
        while let Some(&(operator, binding)) = OPERATORS.iter().find(|(operator, _)| self.rest.starts_with(operator))
            && binding > looser
        {
            self.skip(operator.len());
            depth = self.deeper(depth)?;
            left = Expression::Binary(operator, [left, self.expression(binding, depth)?].into());
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Expression, ReadError> {
        let mut depth = self.deeper(depth)?;
        if let Some(operator) = self.rest.chars().next().filter(|letter| "!~-+".contains(*letter)) {
            self.skip(1);
            return Ok(Expression::Unary(operator, self.operand(depth)?.into()));
        }
        let mut term = self.term(depth)?;
        while self.eat("[") {
            depth = self.deeper(depth)?;
            term = Expression::Binary("[", [term, self.expression(0, depth)?].into());
            self.mark("]")?;
        }
        Ok(term)
    }

    fn term(&mut self, depth: usize) -> Result<Expression, ReadError> {
        let item = |parser: &mut Self| parser.expression(0, depth);
        if self.eat("(") {
            let inner = item(self)?;
            self.mark(")").map(|()| inner)
        } else if self.eat("[") {
            self.items("]", item).map(Expression::List)
        } else if self.eat("{{") {
            let cases = self.items("}", item)?;
            self.mark("}").map(|()| Expression::Switch(cases))
        } else if self.eat("{") {
            let entry = |parser: &mut Self| {
                let key = parser.string().unwrap_or_else(|| parser.word("a key").map(Into::into))?;
                parser.mark(":")?;
                Ok((key, item(parser)?))
            };
            self.items("}", entry).map(Expression::Map)
        } else if let Some(text) = self.string() {
            Ok(Expression::Literal(text?.into()))
        } else if self.rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') {
            self.number()
        } else {
            Ok(match self.word("a value")? {
                "true" => Expression::Literal(true.into()),
                "false" => Expression::Literal(false.into()),
                "null" => Expression::Literal(Value::Null),
                name => Expression::Name(name.into()),
            })
        }
    }

    fn items<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T, ReadError>) -> Result<Vec<T>, ReadError> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            if !self.eat(",") && !self.rest.starts_with(end) {
                return Err(self.expected(&format!("a comma or {end}")));
            }
        }
        Ok(items)
    }

    fn length_of(&self, belongs: impl Fn(char) -> bool) -> usize {
        self.rest.find(|letter| !belongs(letter)).unwrap_or(self.rest.len())
    }

    fn word(&mut self, what: &str) -> Result<&'a str, ReadError> {
        match self.length_of(|letter| letter.is_alphanumeric() || letter == '_') {
            0 => Err(self.expected(what)),
            length => Ok(self.skip(length)),
        }
    }

    fn number(&mut self) -> Result<Expression, ReadError> {
        let length = self.length_of(|letter| letter.is_ascii_digit() || letter == '.');
        let number: f64 = self.rest[..length].parse().map_err(|_| self.expected("a number"))?;
        self.skip(length);
        Ok(Expression::Literal(number.into()))
    }

    /// A backslash escapes only a quote or another backslash.
    fn string(&mut self) -> Option<Result<String, ReadError>> {
        let mut letters = self.rest.char_indices().peekable();
        let (_, quote) = letters.next().filter(|(_, letter)| ['"', '\''].contains(letter))?;
        let mut text = String::new();
        while let Some((at, letter)) = letters.next() {
            if letter == quote {
                self.skip(at + 1);
                return Some(Ok(text));
            }
            let escaped = letters.next_if(|(_, next)| letter == '\\' && [quote, '\\'].contains(next));
            text.push(escaped.map_or(letter, |(_, next)| next));
        }
        Some(Err(self.error("a string is not closed")))
    }
}
