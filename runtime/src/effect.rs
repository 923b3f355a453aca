use std::fmt::Write;
use std::sync::Arc;

use transom_codecs::aurora;
use transom_codecs::sprite::Sprite;
use transom_core::Dialect;

use crate::{Error, Pack};

/// A particle effect, for [`Game::play_effect`](crate::Game::play_effect). Scripts are read in the Spirit dialect, at
/// 32 units a metre.
///
/// ```
/// let sparks = transom_runtime::Effect::builder()
///     .set("maintype", "source")
///     .particle("source")
///     .set("spraytype", "spark")
///     .set("sprayburst", 40)
///     .set("spraycone", 180)
///     .range("sprayforce", 50.0, 200.0)
///     .particle("spark")
///     .set("sprite", "starter/sprites/spark.png")
///     .set("lifetime", 0.5)
///     .set("startsize", 4)
///     .build(None)?;
/// # Ok::<(), transom_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Effect(pub(crate) Arc<aurora::Effect>);

impl Effect {
    /// Begins at the script's top level.
    pub fn builder() -> EffectBuilder {
        EffectBuilder { script: String::new(), is_in_block: false, error: None }
    }

    /// Sprites come from the pack. One that it lacks, or with no pack any, is a soft dot.
    pub fn from_script(script: &str, pack: Option<&Pack>) -> Result<Self, Error> {
        let script = aurora::read(script.as_bytes(), Dialect::Spirit)
            .map_err(|error| Error::new(error.in_file("particle script")))?;
        let sprite = |path: &_| pack.map_or_else(Sprite::placeholder, |pack| pack.assets.sprite(path));
        Ok(Self(aurora::Effect::link(script, sprite).into()))
    }
}

/// Makes an [`Effect`] key by key. The keys are those of scripts, extensions included.
#[derive(Clone)]
pub struct EffectBuilder {
    script: String,
    is_in_block: bool,
    error: Option<String>,
}

impl EffectBuilder {
    /// Begins a particle type, which the keys that follow belong to.
    pub fn particle(mut self, name: &str) -> Self {
        self.script += if std::mem::replace(&mut self.is_in_block, true) { "}\n{\n" } else { "{\n" };
        self.set("name", name)
    }

    /// Gives a key a number, a word or a path.
    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        let value = value.to_string();
        if aurora::keys::find(key, self.is_in_block).is_none() {
            let place = if self.is_in_block { "a particle type" } else { "the top level" };
            self.error.get_or_insert(format!("\"{key}\" is no key of {place}"));
        } else if value.contains(['"', '\n', '\0']) {
            self.error.get_or_insert(format!("the value of \"{key}\" has a quote or a line's end in it"));
        }
        writeln!(self.script, "{key} \"{value}\"").ok();
        self
    }

    /// Gives a key a range, which is sampled for each particle.
    pub fn range(self, key: &str, from: f32, to: f32) -> Self {
        self.set(key, aurora::Range(from, to))
    }

    /// Fails at the first key that does not exist, or as [`Effect::from_script`] does.
    pub fn build(self, pack: Option<&Pack>) -> Result<Effect, Error> {
        self.error.map_or(Ok(()), |cause| Err(Error::new(cause)))?;
        Effect::from_script(&(self.script + if self.is_in_block { "}" } else { "" }), pack)
    }
}
