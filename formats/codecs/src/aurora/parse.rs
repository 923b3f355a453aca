use std::collections::HashMap;

use transom_core::{AssetPath, ReadError, text};

use super::keys::{self, Key, Origin, Scope, Takes};
use super::tokens::{self, Token, tokenize};
use super::{
    Advice, Block, Contents, Dialect, DrawCondition, Edit, Layout, Occasion, Part, ParticleType, Range, RenderMode,
    Script, Setting, Shape, Spray, advice,
};

/// What `particles auto` allows too.
pub const MAX_POOL: usize = 200_000;
pub(super) const MAX_ADVICE: usize = 50;
const MAX_OVERLAY_DEPTH: usize = 64;
const MAX_TYPES: usize = 1000;
/// Of emitters in a script, and of sprays on a type.
const MAX_ADDED: usize = 32;
const MAX_PREWARM: f32 = 30.0;
const OTHER_GAMES_KEYS: [&str; 6] =
    ["sprayroll", "spawnofsetx", "spawnofsety", "spawnofsetz", "viewattachment", "playerattachment"];

/// All that can be told of a script's text, even of one that will not run.
pub struct Study {
    pub script: Result<Script, ReadError>,
    pub layout: Layout,
    /// By line.
    pub advice: Vec<Advice>,
}

/// Fails only where the games would crash or show nothing. Names are resolved after the whole file is read.
pub fn read(bytes: &[u8], dialect: Dialect) -> Result<Script, ReadError> {
    study(&text::decode(bytes), dialect).script
}

pub fn study(text: &str, dialect: Dialect) -> Study {
    let tokens = tokenize(text, dialect);
    let damage = tokens
        .iter()
        .find(|token| token.runs_on)
        .map(|token| ReadError::at_line(token.line, "a closing quote is missing"));
    let script = Script {
        dialect,
        pool: 100,
        roots: Vec::new(),
        prewarm: 0.0,
        types: Vec::new(),
        attachment: 0,
        lit: false,
        kill_condition: None,
        lifetime: None,
        warnings: Vec::new(),
        extensions: Vec::new(),
        damage,
    };
    let (names, layout, advice, roots) = Default::default();
    let mut parser = Parser {
        text,
        tokens: &tokens,
        next: 0,
        script,
        names,
        layout,
        advice,
        roots,
        error: None,
        last_dropped: None,
    };
    while let Some(token) = parser.take()
        && parser.script.types.len() <= MAX_TYPES
    {
        parser.top_level(token);
    }
    parser.finish()
}

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    next: usize,
    script: Script,
    /// In lower case, each with its type and the line where it is first met.
    names: HashMap<String, (usize, u32)>,
    layout: Layout,
    advice: Vec<Advice>,
    /// The main type, and those that are added.
    roots: (Option<Token<'a>>, Vec<Token<'a>>),
    error: Option<ReadError>,
    /// The line of the last dropped token, and the place of the one after it.
    last_dropped: Option<(u32, usize)>,
}

impl<'a> Parser<'a> {
    fn take(&mut self) -> Option<Token<'a>> {
        self.tokens.get(self.next).copied().inspect(|_| self.next += 1)
    }

    fn fail(&mut self, line: u32, cause: impl std::fmt::Display) {
        self.error.get_or_insert(ReadError::at_line(line, cause));
    }

    fn advise(&mut self, advice: Advice) {
        self.advice.extend((self.advice.len() < MAX_ADVICE).then_some(advice));
    }

    fn note_extension(&mut self, line: u32, what: &str) {
        if self.script.extensions.len() < MAX_ADVICE {
            self.script
                .extensions
                .push(ReadError::at_line(line, format!("{what} is an extension, which the games do not know")));
        }
    }

    /// Takes a key's value, whatever that is.
    fn value_of(&mut self, key: &Key, token: Token, part: Part) -> Option<Token<'a>> {
        let value = self.take()?;
        let whole = token.whole().start..value.whole().end;
        self.layout.settings.push(Setting { part, key: key.name, line: token.line, whole, value: value.span() });
        if key.origin == Origin::Extension {
            self.note_extension(token.line, &quoted(token));
        }
        Some(value)
    }

    fn top_level(&mut self, token: Token<'a>) {
        let opens_next = self.tokens.get(self.next).is_some_and(|next| next.text == "{");
        let key = match keys::find(token.text, false) {
            _ if token.text == "{" => return self.block(token, None),
            Some(key) if key.origin == Origin::Xash && self.script.dialect != Dialect::Xash => {
                return self.drop_token(token, "is read only in the Xash dialect", None);
            }
            Some(key) => key,
            None if opens_next && token.text != "}" && !self.is_dropped_value(token) => {
                return self.take().into_iter().for_each(|opening| self.block(opening, Some(token)));
            }
            None => return self.drop_unknown(token, false),
        };
        let Some(value) = self.value_of(&key, token, Part::Script) else { return };
        match key.name {
            "particles" if value.text.eq_ignore_ascii_case("auto") => {
                self.note_extension(token.line, "an automatic pool");
                self.script.pool = MAX_POOL;
            }
            "particles" => {
                self.script.pool = self.range(value).0 as usize;
                if !(1..=MAX_POOL).contains(&self.script.pool) {
                    self.fail(token.line, format!("\"particles\" must be from 1 to {MAX_POOL}, or auto"));
                }
            }
            "maintype" => self.roots.0 = Some(value),
            "addemitter" if self.roots.1.len() + 1 == MAX_ADDED => {
                self.fail(token.line, format!("a script may have {MAX_ADDED} emitters"))
            }
            "addemitter" => self.roots.1.push(value),
            "prewarm" => self.script.prewarm = self.range(value).0.clamp(0.0, MAX_PREWARM),
            "attachment" => self.script.attachment = self.range(value).0 as i32,
            "lightmodel" => self.script.lit = self.range(value).0 as i32 != 0,
            "lifetime" => self.script.lifetime = Some(self.range(value).0),
            _ => {
                let chosen = self.choice(&key, value, &[Contents::Water, Contents::Empty, Contents::Solid]);
                self.script.kill_condition = chosen.or(self.script.kill_condition);
            }
        }
    }

    fn block(&mut self, opening: Token<'a>, title: Option<Token<'a>>) {
        let (index, mut kind, mut name) = (self.layout.blocks.len(), ParticleType::named(""), None);
        let end = loop {
            let token = if let Some(token) = self.take()
                && self.script.types.len() <= MAX_TYPES
            {
                token
            } else {
                self.unclosed(opening);
                break self.text.len();
            };
            match (token.text, keys::find(token.text, true)) {
                ("}", _) => break token.whole().start,
                ("{", _) => self.unclosed(opening),
                (_, None) => self.drop_unknown(token, true),
                (_, Some(key)) if key.name == "addspray" && kind.sprays.len() == MAX_ADDED => {
                    self.fail(token.line, format!("a type may have {MAX_ADDED} sprays"));
                }
                (_, Some(key)) => {
                    kind.sprays.extend((key.name == "addspray").then(Spray::default));
                    let part = if key.scope == Scope::Spray {
                        Part::Spray(index, kind.sprays.len() - 1)
                    } else {
                        Part::Type(index)
                    };
                    match (self.value_of(&key, token, part), kind.sprays.last_mut()) {
                        (Some(value), Some(spray)) if key.scope == Scope::Spray => self.spray_key(&key, value, spray),
                        (Some(value), _) if key.name == "name" => name = Some(value),
                        (Some(value), _) => self.type_key(&key, value, &mut kind),
                        (None, _) => {}
                    }
                }
            }
        };
        match (title, name) {
            (Some(title), None) => self.note_extension(title.line, "a name before its block"),
            (Some(title), Some(_)) => self.drop_unknown(title, false),
            (None, None) => self.advise(Advice::new(opening.line, "this block has no name, so nothing can use it")),
            (None, Some(_)) => {}
        }
        let first = if name.is_none() { title.unwrap_or(opening) } else { opening };
        let (start, sprays) = (first.whole().start, kind.sprays.len());
        let defined = name.or(title).map(|name| self.define(name, kind));
        let name = name.or(title).map_or("", |token| token.text).into();
        self.layout.blocks.push(Block { kind: defined, name, line: opening.line, span: start..end, sprays });
    }

    fn define(&mut self, name: Token, mut kind: ParticleType) -> usize {
        let index = self.type_named(name);
        if let Some(earlier) = self.layout.block_of(index) {
            self.layout.blocks[earlier].kind = None;
            self.advise(Advice::new(
                name.line,
                format!("{} is defined again; this block replaces the earlier one", quoted(name)),
            ));
        }
        kind.collides |=
            !kind.hits.is_zero() || kind.children().any(|(_, spray)| spray.occasion == Occasion::Collision);
        self.script.types[index] = ParticleType { name: name.text.into(), ..kind };
        index
    }

    fn type_key(&mut self, key: &Key, value: Token, kind: &mut ParticleType) {
        use Contents::{Empty, Solid, Special, Water};
        match key.name {
            "sprite" => kind.sprite = Some(AssetPath::new(value.text)).filter(|path| !path.is_empty()),
            "overlaytype" => kind.overlay = Some(self.type_named(value)),
            "rendermode" => {
                let modes = [RenderMode::Additive, RenderMode::Solid, RenderMode::Texture, RenderMode::Texture];
                kind.render_mode = self.choice(key, value, &modes).unwrap_or(kind.render_mode);
            }
            "drawcondition" => {
                let mut known = [Empty, Water, Solid, Special(1), Special(1), Special(2), Special(3)]
                    .map(DrawCondition::In)
                    .to_vec();
                known.extend((self.script.dialect == Dialect::Xash).then_some(DrawCondition::Spotlight));
                kind.draw_condition = self.choice(key, value, &known).unwrap_or(kind.draw_condition);
            }
            name => {
                if let Some(field) = numeric_field(kind, name) {
                    *field = self.range(value);
                }
                kind.collides |= !kind.bounce.is_zero();
            }
        }
    }

    fn spray_key(&mut self, key: &Key, value: Token, spray: &mut Spray) {
        match key.name {
            "sprayrate" => spray.rate = self.range(value),
            "sprayforce" => spray.force = self.range(value),
            "spraypitch" => spray.pitch = self.range(value),
            "sprayyaw" => spray.yaw = self.range(value),
            "spraycone" => spray.cone = self.range(value),
            "sprayexact" => spray.is_exact = !self.range(value).is_zero(),
            "sprayburst" => spray.burst = Some(self.range(value)),
            "sprayinherit" => spray.inherit = Some(self.range(value)),
            "spraysize" => spray.size[0] = Some(self.range(value)),
            "spraysizey" => spray.size[1] = Some(self.range(value)),
            "spraysizez" => spray.size[2] = Some(self.range(value)),
            "sprayspace" => spray.in_parent_space = self.choice(key, value, &[false, true]).unwrap_or_default(),
            "sprayon" => {
                spray.occasion =
                    self.choice(key, value, &[Occasion::Life, Occasion::Collision, Occasion::Death]).unwrap_or_default()
            }
            "sprayshape" => {
                spray.shape =
                    self.choice(key, value, &[Shape::Point, Shape::Box, Shape::Sphere, Shape::Disc]).unwrap_or_default()
            }
            _ => spray.child = Some(self.type_named(value)),
        }
    }

    /// `values` go with the key's words, in order.
    fn choice<T: Copy>(&mut self, key: &Key, token: Token, values: &[T]) -> Option<T> {
        let Takes::Choice(words) = key.takes else { return None };
        let words = &words[..values.len()];
        let found = words.iter().position(|word| word.eq_ignore_ascii_case(token.text));
        if found.is_none() {
            let advice =
                Advice::new(token.line, format!("{} is ignored; the choices are {}", quoted(token), words.join(", ")));
            self.advise(advice.respelling(token.span(), keys::nearest(token.text, words.iter().copied())));
        }
        found.map(|index| values[index])
    }

    fn range(&mut self, token: Token) -> Range {
        let (range, whole) = tokens::range(token.text, self.script.dialect);
        if !whole {
            let read = range.to_string();
            let advice =
                Advice::new(token.line, format!("{} is not a number or a range, and is read as {read}", quoted(token)));
            let with_points = Some(token.text.replace(',', "."))
                .filter(|text| tokens::range(text, self.script.dialect).1)
                .unwrap_or(read);
            self.advise(advice.fixed(format!("Write {with_points}"), [Edit { span: token.span(), text: with_points }]));
        }
        range
    }

    fn type_named(&mut self, token: Token) -> usize {
        let add = || {
            self.script.types.push(ParticleType::named(token.text));
            (self.script.types.len() - 1, token.line)
        };
        self.names.entry(token.text.to_ascii_lowercase()).or_insert_with(add).0
    }

    fn is_dropped_value(&self, token: Token) -> bool {
        self.last_dropped == Some((token.line, self.next - 1))
    }

    fn drop_unknown(&mut self, token: Token, in_block: bool) {
        let word = token.text.to_ascii_lowercase();
        if word == "collision" {
            return self.drop_token(
                token,
                "is no key in any game, and a \"bounce\" after it cancels the real one",
                None,
            );
        }
        let (why, meant) = match (OTHER_GAMES_KEYS.contains(&word.as_str()), in_block) {
            (true, _) => ("has no effect in Spirit 1.8 or Paranoia 2", None),
            (_, true) => ("is not a key of a particle type", Some(keys::at_level(true))),
            (_, false) => ("is not a top-level key", Some(keys::at_level(false))),
        };
        let meant = if self.advice.len() < MAX_ADVICE {
            meant.and_then(|all| keys::nearest(&word, all.map(|key| key.name)))
        } else {
            None
        };
        self.drop_token(token, why, meant);
    }

    /// The games drop one token and try the next as a key. A key and its value get one warning between them.
    fn drop_token(&mut self, token: Token, why: &str, meant: Option<&str>) {
        if !self.is_dropped_value(token) && self.advice.len() < MAX_ADVICE {
            let advice = Advice::new(token.line, format!("{} {why}", quoted(token)));
            let value =
                self.tokens.get(self.next).filter(|next| next.line == token.line && !matches!(next.text, "{" | "}"));
            let removal = Edit::removing(token.whole().start..value.unwrap_or(&token).whole().end, self.text);
            self.advise(if meant.is_some() {
                advice.respelling(token.span(), meant)
            } else {
                advice.fixed("Remove it", [removal])
            });
        }
        self.last_dropped = Some((token.line, self.next));
    }

    fn unclosed(&mut self, opening: Token) {
        self.script.damage.get_or_insert(ReadError::at_line(opening.line, "the block that opens here is never closed"));
    }

    fn finish(mut self) -> Study {
        let (last_line, (main, added)) =
            (self.tokens.last().map_or(1, |token| token.line), std::mem::take(&mut self.roots));
        if self.script.types.len() > MAX_TYPES {
            self.fail(self.tokens[self.next - 1].line, format!("a script may have {MAX_TYPES} types"));
        } else if main.is_none() && added.is_empty() {
            self.fail(last_line, "the script has no \"maintype\"");
        }
        for root in main.into_iter().chain(added) {
            let index = self.type_named(root);
            self.script.roots.push(index);
            if self.layout.block_of(index).is_none() {
                self.fail(root.line, format!("no block defines the main type {}", quoted(root)));
            }
        }
        let circles =
            self.names.values().filter(|(kind, _)| self.script.layers(*kind).nth(MAX_OVERLAY_DEPTH).is_some());
        if let Some(&(kind, line)) = circles.min() {
            self.fail(line, format!("the overlays of \"{}\" go round in a circle", self.script.types[kind].name));
        }
        let Self { text, tokens, mut script, layout, mut advice, error, .. } = self;
        advice.extend(advice::on_names(text, &script, &layout));
        if error.is_none() {
            advice.extend(advice::on_behaviour(text, &script, &layout));
        }
        // Past a missing quote, what is quoted and what is not have changed places, and a fix would spoil good lines.
        if let Some(token) = tokens.iter().find(|token| token.runs_on) {
            advice.retain(|advice| advice.line < token.line && advice.fix.is_none());
        }
        advice.sort_by_key(|advice| advice.line);
        advice.truncate(MAX_ADVICE);
        script.warnings = advice.iter().map(|advice| ReadError::at_line(advice.line, &advice.message)).collect();
        // Damage usually explains whatever else is wrong.
        let failure = error.map(|error| script.damage.clone().unwrap_or(error));
        Study { script: failure.map_or(Ok(script), Err), layout, advice }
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
        "bounce" => &mut block.bounce,
        "maxhits" => &mut block.hits,
        "accelx" => &mut block.acceleration[0],
        "accely" => &mut block.acceleration[1],
        "accelz" => &mut block.acceleration[2],
        _ => match key.strip_prefix("start") {
            Some(name) => &mut block.color[channel(name)?].start,
            None => block.color[channel(key.strip_prefix("end")?)?].end.get_or_insert_default(),
        },
    })
}
