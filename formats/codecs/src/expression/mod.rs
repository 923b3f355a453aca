//! TrenchBroom's expression language, in which a game's configuration and an FGD's models are written.

mod parse;

use std::cmp::Ordering;

use serde_json::Value;
use transom_core::ReadError;

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Literal(Value),
    Name(String),
    List(Vec<Self>),
    Map(Vec<(String, Self)>),
    /// Gives the first of these that is defined.
    Switch(Vec<Self>),
    Unary(char, Box<Self>),
    /// A subscript is the operator `[`.
    Binary(&'static str, Box<[Self; 2]>),
}

/// Gives a name its value.
pub type Variables<'a> = &'a dyn Fn(&str) -> Value;

/// Joining strings again and again must not fill the memory.
const MAX_TEXT_BYTES: usize = 1 << 16;

impl Expression {
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        parse::whole(text)
    }

    /// Of a map as it is written, unevaluated.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// None is undefined.
    pub fn evaluate(&self, variables: Variables) -> Result<Option<Value>, ReadError> {
        let defined = |inner: &Self| inner.evaluate(variables).map(Option::unwrap_or_default);
        Ok(Some(match self {
            Self::Literal(value) => value.clone(),
            Self::Name(name) => variables(name),
            Self::List(items) => items.iter().map(defined).collect::<Result<_, _>>()?,
            Self::Map(entries) => {
                entries.iter().map(|(key, value)| Ok((key, defined(value)?))).collect::<Result<_, ReadError>>()?
            }
            Self::Switch(cases) => {
                return cases.iter().find_map(|case| case.evaluate(variables).transpose()).transpose();
            }
            Self::Unary(operator, operand) => {
                let operand = defined(operand)?;
                match operator {
                    '!' => (!is_true(&operand)).into(),
                    '~' => (!(number(&operand)? as i64)).into(),
                    '-' => (-number(&operand)?).into(),
                    _ => number(&operand)?.into(),
                }
            }
            Self::Binary(operator, operands) => {
                let (left, right) = (defined(&operands[0])?, &operands[1]);
                match *operator {
                    "->" => return if is_true(&left) { right.evaluate(variables) } else { Ok(None) },
                    "[" => return Ok(item(&left, &defined(right)?).cloned()),
                    "&&" => (is_true(&left) && is_true(&defined(right)?)).into(),
                    "||" => (is_true(&left) || is_true(&defined(right)?)).into(),
                    _ => combine(operator, &left, &defined(right)?)?,
                }
            }
        }))
    }
}

/// The text "0" is true.
fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty() && text != "false",
        Value::Array(_) | Value::Object(_) => true,
    }
}

/// Blank text is 0.
pub fn number(value: &Value) -> Result<f64, ReadError> {
    let number = match value {
        Value::Null => Some(0.0),
        Value::Bool(flag) => Some(u8::from(*flag).into()),
        Value::String(text) if text.trim().is_empty() => Some(0.0),
        Value::String(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        other => other.as_f64(),
    };
    number.ok_or_else(|| ReadError::new(format!("{:.40} is not a number", value.to_string())))
}

/// A negative index counts from the end.
fn item<'a>(whole: &'a Value, index: &Value) -> Option<&'a Value> {
    let Value::Array(items) = whole else { return whole.get(index.as_str()?) };
    let index = number(index).ok()? as isize;
    items.get(if index < 0 { items.len().checked_add_signed(index)? } else { index as usize })
}

fn compare(left: &Value, right: &Value) -> Result<Option<Ordering>, ReadError> {
    Ok(match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        (Value::Bool(_), _) | (_, Value::Bool(_)) => Some(is_true(left).cmp(&is_true(right))),
        (Value::Number(_), Value::Number(_) | Value::String(_)) | (Value::String(_), Value::Number(_)) => {
            number(left)?.partial_cmp(&number(right)?)
        }
        _ => (left == right).then_some(Ordering::Equal),
    })
}

fn combine(operator: &str, left: &Value, right: &Value) -> Result<Value, ReadError> {
    let holds = |test: fn(Ordering) -> bool| Ok::<_, ReadError>(compare(left, right)?.is_some_and(test));
    Ok(match (operator, left, right) {
        ("==", ..) => holds(Ordering::is_eq)?.into(),
        ("!=", ..) => (!holds(Ordering::is_eq)?).into(),
        ("<", ..) => holds(Ordering::is_lt)?.into(),
        ("<=", ..) => holds(Ordering::is_le)?.into(),
        (">", ..) => holds(Ordering::is_gt)?.into(),
        (">=", ..) => holds(Ordering::is_ge)?.into(),
        ("+", Value::String(left), Value::String(right)) if left.len() + right.len() > MAX_TEXT_BYTES => {
            return Err(ReadError::new("the joined text is too long"));
        }
        ("+", Value::String(left), Value::String(right)) => format!("{left}{right}").into(),
        _ => {
            let (left, right) = (number(left)?, number(right)?);
            match operator {
                "+" => (left + right).into(),
                "-" => (left - right).into(),
                "*" => (left * right).into(),
                "/" => (left / right).into(),
                "%" => (left % right).into(),
                "&" => (left as i64 & right as i64).into(),
                "|" => (left as i64 | right as i64).into(),
                "^" => (left as i64 ^ right as i64).into(),
                "<<" => (left as i64).unbounded_shl(right as u32).into(),
                _ => (left as i64).unbounded_shr(right as u32).into(),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn evaluate(text: &str) -> Result<Option<Value>, ReadError> {
        let keys = json!({ "flags": "6", "one": "1.0", "zero": "0", "word": "big" });
        Expression::parse(text)?.evaluate(&|name| keys.get(name).cloned().unwrap_or("".into()))
    }

    #[test]
    fn expressions_follow_trenchbrooms_rules() {
        let cases = [
            ("1 + 2 * 3 - -1", Some(json!(8.0))),
            ("10 - 3 - 2", Some(json!(5.0))),
            ("flags & 2 == 2", Some(json!(0))),
            ("(flags & 2) == 2 && !missing", Some(json!(true))),
            ("[one == '1', one == 1, missing == 0, missing == undefined]", Some(json!([false, true, true, true]))),
            ("{{ missing -> 'a', zero -> 'b' + word, 'c' }}", Some(json!("bbig"))),
            ("{{ flags & 1 -> 'a' // or\n }}", None),
            ("{{flags & 4->{path:'a\\*\\'', \"skin\":{x:1}}}}", Some(json!({ "path": "a\\*'", "skin": { "x": 1.0 } }))),
            ("['a', 'b',][-1]", Some(json!("b"))),
            ("1 << 70", Some(json!(0))),
        ];
        for (text, value) in cases {
            assert_eq!(evaluate(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn faults_are_errors_with_their_lines() {
        assert_eq!(evaluate("word & 1"), Err(ReadError::new("\"big\" is not a number")));
        assert_eq!(evaluate("{\n a: 1\n b: 2 }").map_err(|error| error.line()), Err(Some(3)));
        for endless in ["(".repeat(100_000), "1+".repeat(100_000) + "1", "-".repeat(100_000)] {
            assert!(evaluate(&endless).is_err_and(|error| error.cause.contains("nested")));
        }
    }
}
