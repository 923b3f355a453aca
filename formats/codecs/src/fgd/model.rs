//! The helpers that give a class its model.

use glam::DVec3;
use transom_core::{AssetPath, Properties, ReadError, Value};

use super::tokens::{Token, Tokens};
use crate::expression::{self, Expression};
use crate::map::all_numbers;

const HELPERS: [&str; 6] = ["model", "studio", "studioprop", "lightprop", "sprite", "iconsprite"];

/// What an entity shows in the editor.
#[derive(Clone, Debug, PartialEq)]
pub struct EntityModel {
    /// In the game. It may name a sprite or an image.
    pub path: AssetPath,
    pub skin: u32,
    pub frame: u32,
    /// Along a map's axes, from the file's own units to the map's.
    pub scale: DVec3,
}

#[derive(Debug)]
pub(super) struct ModelRule(Expression);

impl ModelRule {
    pub fn of_helper(name: &str, text: &str) -> Option<Self> {
        HELPERS
            .contains(&name)
            .then(|| match text {
                "" => Some(described(["model", "skin", "sequence"].map(|key| Some(Expression::Name(key.into()))))),
                _ => Expression::parse(text).ok().or_else(|| legacy(text)),
            })?
            .map(Self)
    }

    /// None is undefined, which leaves it to the class's bases.
    pub fn evaluate(&self, keys: &Properties, scale: Option<&Expression>) -> Result<Option<EntityModel>, ReadError> {
        let variables = |name: &str| match keys.get(name) {
            Some(Value::Array(repeated)) => repeated.last().cloned().unwrap_or_default(),
            other => other.cloned().unwrap_or("".into()),
        };
        let result = self.0.evaluate(&variables)?.unwrap_or_default();
        let path = result.as_str().or(result["path"].as_str()).unwrap_or_default();
        let path = AssetPath::new(path.trim_start_matches(':').trim_start_matches("res://"));
        let index = |key: &str| expression::number(&result[key]).unwrap_or(0.0) as u32;
        let of_game = || scale_in(&scale?.evaluate(&variables).ok()??);
        let scale = scale_in(&result["scale"]).or_else(of_game).unwrap_or(DVec3::ONE);
        Ok((!path.is_empty()).then(|| EntityModel { path, skin: index("skin"), frame: index("frame"), scale }))
    }
}

fn scale_in(value: &Value) -> Option<DVec3> {
    let scale = match value {
        Value::Array(alternatives) => return alternatives.iter().find_map(scale_in),
        Value::String(text) => match all_numbers(text)?[..] {
            [all] => DVec3::splat(all),
            [x, y, z] => DVec3::new(x, y, z),
            _ => return None,
        },
        other => DVec3::splat(other.as_f64()?),
    };
    (scale.abs().min_element() > 0.0).then_some(scale)
}

fn described(path_skin_and_frame: [Option<Expression>; 3]) -> Expression {
    let entries = ["path", "skin", "frame"].into_iter().zip(path_skin_and_frame);
    Expression::Map(entries.filter_map(|(key, value)| Some((key.into(), value?))).collect())
}

/// A list of `"path" skin frame key = value`, in which the last that fits wins; or `pathKey = "key"` and its like.
fn legacy(text: &str) -> Option<Expression> {
    let (mut tokens, mut cases) = (Tokens::new(text), Vec::new());
    while tokens.peek() != Token::End {
        let (mut parts, mut condition) = ([const { None }; 3], None);
        while !tokens.eat(',') && tokens.peek() != Token::End {
            let token = tokens.next();
            match (token, tokens.eat('=').then(|| tokens.next())) {
                (Token::Word(key), Some(value)) => {
                    match (
                        ["pathKey", "skinKey", "frameKey"].iter().position(|own| own.eq_ignore_ascii_case(key)),
                        value,
                    ) {
                        (Some(part), Token::Text(name)) => parts[part] = Some(Expression::Name(name.into())),
                        _ => {
                            condition =
                                Some(Expression::Binary("==", [Expression::Name(key.into()), literal(value)?].into()))
                        }
                    }
                }
                _ => *parts.iter_mut().find(|part| part.is_none())? = Some(literal(token)?),
            }
        }
        let model = described(parts);
        cases.push(match condition {
            Some(condition) => Expression::Binary("->", [condition, model].into()),
            None => model,
        });
    }
    cases.reverse();
    Some(Expression::Switch(cases))
}

fn literal(token: Token) -> Option<Expression> {
    Some(Expression::Literal(match token {
        Token::Text(text) => text.into(),
        Token::Word(word) => word.parse::<f64>().map_or_else(|_| word.into(), Value::from),
        _ => return None,
    }))
}
