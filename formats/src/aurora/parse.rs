use std::collections::HashMap;

use super::tokens::{self, Token, tokenize};
use super::{Contents, Dialect, DrawCondition, ParticleType, Range, RenderMode, Script};
use crate::{AssetPath, ReadError, text};

const MAX_POOL: usize = 1_000_000;
const MAX_WARNINGS: usize = 50;
const MAX_OVERLAY_DEPTH: usize = 64;
const XASH_TOP_KEYS: [&str; 4] = ["attachment", "lightmodel", "killcondition", "lifetime"];
const OTHER_GAMES_KEYS: [&str; 6] =
    ["sprayroll", "spawnofsetx", "spawnofsety", "spawnofsetz", "viewattachment", "playerattachment"];

/// Fails only where the games would crash or show nothing. Names are resolved after the whole file is read.
pub fn read(bytes: &[u8], dialect: Dialect) -> Result<Script, ReadError> {
    let text = text::decode(bytes);
    let tokens = tokenize(&text, dialect);
    let damage =
        tokens.iter().find(|token| token.runs_on).map(|it| ReadError::at_line(it.line, "a closing quote is missing"));
    let script = Script {
        dialect,
        pool: 100,
        main: 0,
        types: Vec::new(),
        attachment: 0,
        lit: false,
        kill_condition: None,
        lifetime: None,
        warnings: Vec::new(),
        damage,
    };
    let last_line = tokens.last().map_or(1, |token| token.line);
    let mut parser =
        Parser { tokens: tokens.into_iter(), script, names: HashMap::new(), main: None, last_dropped: None };
    while let Some(token) = parser.tokens.next() {
        parser.top_level(token)?;
    }
    // Damage usually explains whatever else is wrong.
    let damage = parser.script.damage.clone();
    parser.finish(last_line).map_err(|error| damage.unwrap_or(error))
}

struct Name {
    index: usize,
    first_line: u32,
    defined: bool,
}

struct Parser<'a> {
    tokens: std::vec::IntoIter<Token<'a>>,
    script: Script,
    names: HashMap<String, Name>,
    main: Option<Token<'a>>,
    /// The line of the last dropped token, and how many tokens were left after it.
    last_dropped: Option<(u32, usize)>,
}

impl<'a> Parser<'a> {
    fn top_level(&mut self, token: Token<'a>) -> Result<(), ReadError> {
        let xash = self.script.dialect == Dialect::Xash;
        match token.text.to_ascii_lowercase().as_str() {
            "{" => self.block(token),
            "particles" => {
                self.script.pool = self.number() as usize;
                if !(1..=MAX_POOL).contains(&self.script.pool) {
                    return Err(ReadError::at_line(token.line, format!("\"particles\" must be from 1 to {MAX_POOL}")));
                }
            }
            "maintype" => self.main = self.tokens.next(),
            "attachment" if xash => self.script.attachment = self.number() as i32,
            "lightmodel" if xash => self.script.lit = self.number() as i32 != 0,
            "lifetime" if xash => self.script.lifetime = Some(self.number()),
            "killcondition" if xash => {
                let known = [("empty", Contents::Empty), ("water", Contents::Water), ("solid", Contents::Solid)];
                self.script.kill_condition = self.keyword(&known).or(self.script.kill_condition);
            }
            key if XASH_TOP_KEYS.contains(&key) => self.drop_token(token, "is read only in the Xash dialect"),
            _ => self.drop_token(token, "is not a top-level key"),
        }
        Ok(())
    }

    fn block(&mut self, opening: Token<'a>) {
        let mut block = ParticleType::named("");
        let mut name = None;
        loop {
            let Some(token) = self.tokens.next() else { break self.unclosed(opening) };
            match token.text.to_ascii_lowercase().as_str() {
                "}" => break,
                "{" => self.unclosed(opening),
                "name" => name = self.tokens.next(),
                key => self.block_key(key, token, &mut block),
            }
        }
        let Some(name) = name else {
            return self.warn(opening.line, "this block has no name, so nothing can use it".into());
        };
        let entry = self.name(name);
        let (index, redefined) = (entry.index, std::mem::replace(&mut entry.defined, true));
        if redefined {
            self.warn(name.line, format!("\"{}\" is defined again; this block replaces the earlier one", name.text));
        }
        self.script.types[index] = ParticleType { name: name.text.into(), ..block };
    }

    fn block_key(&mut self, key: &str, token: Token<'a>, block: &mut ParticleType) {
        match key {
            "sprite" => block.sprite = self.tokens.next().map(|it| AssetPath::new(it.text)).filter(|it| !it.is_empty()),
            "spraytype" => block.spray = self.tokens.next().map(|it| self.name(it).index),
            "overlaytype" => block.overlay = self.tokens.next().map(|it| self.name(it).index),
            "rendermode" => {
                use RenderMode::{Additive, Solid, Texture};
                let known = [("additive", Additive), ("solid", Solid), ("texture", Texture), ("color", Texture)];
                block.render_mode = self.keyword(&known).unwrap_or(block.render_mode);
            }
            "drawcondition" => block.draw_condition = self.draw_condition().unwrap_or(block.draw_condition),
            "bounce" => {
                block.bounce = self.range();
                block.collides |= !block.bounce.is_zero();
            }
            "collision" => {
                self.drop_token(token, "is no key in any game, and a \"bounce\" after it cancels the real one")
            }
            _ if OTHER_GAMES_KEYS.contains(&key) => self.drop_token(token, "has no effect in Spirit 1.8 or Paranoia 2"),
            _ => match numeric_field(block, key) {
                Some(field) => *field = self.range(),
                None => self.drop_token(token, "is not a key of a particle type"),
            },
        }
    }

    fn draw_condition(&mut self) -> Option<DrawCondition> {
        use Contents::{Empty, Solid, Special, Water};
        let places = [("empty", Empty), ("water", Water), ("solid", Solid), ("special", Special(1))];
        let zones = [("special1", Special(1)), ("special2", Special(2)), ("special3", Special(3))];
        let mut known: Vec<_> =
            places.into_iter().chain(zones).map(|(word, it)| (word, DrawCondition::In(it))).collect();
        if self.script.dialect == Dialect::Xash {
            known.push(("spotlight", DrawCondition::Spotlight));
        }
        self.keyword(&known)
    }

    fn keyword<T: Copy>(&mut self, known: &[(&str, T)]) -> Option<T> {
        let token = self.tokens.next()?;
        let found = known.iter().find(|(word, _)| word.eq_ignore_ascii_case(token.text));
        if found.is_none() {
            let words: Vec<_> = known.iter().map(|(word, _)| *word).collect();
            self.warn(token.line, format!("{} is ignored; the choices are {}", quoted(token), words.join(", ")));
        }
        found.map(|(_, value)| *value)
    }

    fn number(&mut self) -> f32 {
        self.range().0
    }

    fn range(&mut self) -> Range {
        let Some(token) = self.tokens.next() else { return Range::default() };
        let (range, whole) = tokens::range(token.text, self.script.dialect);
        if !whole {
            let read = if range.0 == range.1 { range.0.to_string() } else { format!("{}..{}", range.0, range.1) };
            self.warn(token.line, format!("{} is not a number or a range, and is read as {read}", quoted(token)));
        }
        range
    }

    fn name(&mut self, token: Token) -> &mut Name {
        self.names.entry(token.text.to_ascii_lowercase()).or_insert_with(|| {
            self.script.types.push(ParticleType::named(token.text));
            Name { index: self.script.types.len() - 1, first_line: token.line, defined: false }
        })
    }

    /// The games drop one token and try the next as a key. A key and its value get one warning between them.
    fn drop_token(&mut self, token: Token, why: &str) {
        let left = self.tokens.len();
        if self.last_dropped.replace((token.line, left)) != Some((token.line, left + 1)) {
            self.warn(token.line, format!("{} {why}", quoted(token)));
        }
    }

    fn unclosed(&mut self, opening: Token) {
        self.script.damage.get_or_insert(ReadError::at_line(opening.line, "the block that opens here is never closed"));
    }

    fn warn(&mut self, line: u32, cause: String) {
        if self.script.warnings.len() < MAX_WARNINGS {
            self.script.warnings.push(ReadError::at_line(line, cause));
        }
    }

    fn finish(mut self, last_line: u32) -> Result<Script, ReadError> {
        let main = self.main.ok_or_else(|| ReadError::at_line(last_line, "the script has no \"maintype\""))?;
        self.script.main = match self.name(main) {
            Name { index, defined: true, .. } => *index,
            _ => return Err(ReadError::at_line(main.line, format!("no block defines the main type {}", quoted(main)))),
        };
        let mut names: Vec<Name> = std::mem::take(&mut self.names).into_values().collect();
        names.sort_by_key(|name| name.index);
        for name in names {
            let (types, label) = (&self.script.types, &self.script.types[name.index].name);
            if std::iter::successors(Some(name.index), |index| types[*index].overlay).nth(MAX_OVERLAY_DEPTH).is_some() {
                return Err(ReadError::at_line(
                    name.first_line,
                    format!("the overlays of \"{label}\" go round in a circle"),
                ));
            }
            if !name.defined {
                self.warn(name.first_line, format!("no block defines the type \"{label}\""));
            }
        }
        Ok(self.script)
    }
}

fn quoted(token: Token) -> String {
    format!("\"{}\"", token.text.chars().filter(|c| !c.is_control()).take(40).collect::<String>())
}

fn numeric_field<'a>(block: &'a mut ParticleType, key: &str) -> Option<&'a mut Range> {
    let channel = |name: &str| ["red", "green", "blue", "alpha"].iter().position(|channel| *channel == name);
    Some(match key {
        "lifetime" => &mut block.lifetime,
        "startsize" => &mut block.size.start,
        "endsize" => block.size.end.get_or_insert_default(),
        "sizedelta" => &mut block.size.rate,
        "startframe" => &mut block.frame.start,
        "endframe" => block.frame.end.get_or_insert_default(),
        "framerate" => &mut block.frame.rate,
        "startangle" => &mut block.angle,
        "angledelta" => &mut block.angle_rate,
        "gravity" => &mut block.gravity,
        "drag" => &mut block.drag,
        "windstrength" => &mut block.wind_strength,
        "windyaw" => &mut block.wind_yaw,
        "bouncefriction" => &mut block.bounce_friction,
        "sprayrate" => &mut block.spray_rate,
        "sprayforce" => &mut block.spray_force,
        "spraypitch" => &mut block.spray_pitch,
        "sprayyaw" => &mut block.spray_yaw,
        _ => match key.strip_prefix("start") {
            Some(name) => &mut block.color[channel(name)?].start,
            None => block.color[channel(key.strip_prefix("end")?)?].end.get_or_insert_default(),
        },
    })
}
