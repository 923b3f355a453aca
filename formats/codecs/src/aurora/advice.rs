//! Mistakes that the games keep silent about, each with its line and, where one is obvious, its fix.

use super::parse::{MAX_ADVICE, MAX_POOL};
use super::{Edit, Layout, Occasion, Part, ParticleType, Range, Script, Spray, keys};

const STEPS_A_SECOND: f32 = 64.0;
/// A longer chain of sprays is taken for one that goes round.
const MAX_GENERATIONS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    pub line: u32,
    pub message: String,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// For a button.
    pub label: String,
    /// None overlaps another.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn applied_to(&self, text: &str) -> String {
        let mut edits = Vec::from_iter(&self.edits);
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.span.start));
        edits.into_iter().fold(text.into(), |text, edit| edit.applied_to(&text))
    }
}

impl Advice {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), fix: None }
    }

    pub fn fixed(self, label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { fix: Some(Fix { label: label.into(), edits: edits.into_iter().collect() }), ..self }
    }

    pub(super) fn respelling(mut self, span: std::ops::Range<usize>, meant: Option<&str>) -> Self {
        let Some(meant) = meant else { return self };
        self.message += &format!("; is it \"{meant}\"?");
        self.fixed(format!("Write {meant}"), [Edit { span, text: meant.into() }])
    }
}

pub(super) fn on_names(text: &str, script: &Script, layout: &Layout) -> Vec<Advice> {
    let defined = || layout.blocks.iter().filter(|block| block.kind.is_some());
    let namers = layout.settings.iter().filter(|setting| {
        keys::find(setting.key, setting.part != Part::Script).is_some_and(|key| key.takes == keys::Takes::TypeName)
    });
    let undefined =
        namers.filter(|setting| !defined().any(|block| block.name.eq_ignore_ascii_case(&text[setting.value.clone()])));
    let mut waiting = script.roots.clone();
    let mut all = Vec::from_iter(undefined.take(MAX_ADVICE).map(|setting| {
        let name = &text[setting.value.clone()];
        let advice = Advice::new(setting.line, format!("no block defines the type \"{name}\""));
        match keys::nearest(name, defined().map(|block| block.name.as_str())) {
            None => advice.fixed("Add it", [Layout::add_block(text, name, &[("lifetime", "1")])]),
            meant => {
                // Respelling may lead to that block, so it is not offered for removal.
                waiting.extend(
                    defined().filter(|block| Some(block.name.as_str()) == meant).filter_map(|block| block.kind),
                );
                advice.respelling(setting.value.clone(), meant)
            }
        }
    }));
    let mut is_reached = vec![false; script.types.len()];
    while let Some(kind) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[kind], true) {
            waiting.extend(script.types[kind].children().map(|(child, _)| child).chain(script.types[kind].overlay));
        }
    }
    all.extend(defined().filter(|block| block.kind.is_some_and(|kind| !is_reached[kind])).take(MAX_ADVICE).map(
        |block| {
            let end = text[block.span.end..].find('}').map_or(text.len(), |at| block.span.end + at + 1);
            let advice = Advice::new(
                block.line,
                format!("nothing leads from the main type to \"{}\", so it never appears", block.name),
            );
            advice.fixed("Remove it", [Edit::removing(block.span.start..end, text)])
        },
    ));
    all
}

pub(super) fn on_behaviour(text: &str, script: &Script, layout: &Layout) -> Vec<Advice> {
    let mut all = Vec::from_iter(on_pool(text, script, layout));
    for (block, kind) in
        layout.blocks.iter().enumerate().filter_map(|(index, block)| Some((index, &script.types[block.kind?])))
    {
        let part = Part::Type(block);
        if let Some(wind) = layout.find(part, "windstrength")
            && !kind.wind_strength.is_zero()
            && kind.drag.is_zero()
        {
            all.push(
                Advice::new(wind.line, "wind does nothing without \"drag\"")
                    .fixed("Add drag", [layout.set(text, part, "drag", "1")]),
            );
        }
        all.extend(on_colors(text, kind, layout, part));
        for (part, spray) in kind.sprays.iter().enumerate().map(|(index, spray)| (Part::Spray(block, index), spray)) {
            let is_capped = spray.child.is_some() && !spray.is_exact && spray.rate.greatest() > STEPS_A_SECOND;
            if is_capped && let Some(rate) = layout.find(part, "sprayrate") {
                let advice = Advice::new(
                    rate.line,
                    "a spray makes at most one particle a step, so this rate is held to 64 a second",
                );
                all.push(advice.fixed("Keep it exactly", [layout.set(text, part, "sprayexact", "1")]));
            }
        }
    }
    all
}

fn on_colors(text: &str, kind: &ParticleType, layout: &Layout, part: Part) -> Option<Advice> {
    /// A little over 1 is a way to stay bright for longer.
    const TOO_BRIGHT: f32 = 16.0;
    let channels = ["red", "green", "blue", "alpha"].into_iter().zip(&kind.color);
    let ends = channels.flat_map(|(name, ramp)| {
        [("start", Some(ramp.start)), ("end", ramp.end)].map(|(end, range)| (format!("{end}{name}"), range))
    });
    let given = ends.filter_map(|(key, range)| Some((layout.find(part, &key)?, range?)));
    let high = Vec::from_iter(given.filter(|(_, range)| range.greatest() > TOO_BRIGHT));
    let advice = Advice::new(high.iter().map(|channel| channel.0.line).min()?, "colours run from 0 to 1, not to 255");
    let scaled =
        |range: Range| Range((range.0 / 0.255).round() / 1000.0, (range.1 / 0.255).round() / 1000.0).to_string();
    Some(advice.fixed("Divide by 255", high.into_iter().map(|(setting, range)| setting.changed(text, &scaled(range)))))
}

/// How many a second, with ranges sampled by `pick`.
fn real_rate(spray: &Spray, pick: fn(Range) -> f32) -> f32 {
    match pick(spray.rate) {
        rate if rate == 0.0 || spray.is_exact && rate > 0.0 => rate,
        rate => STEPS_A_SECOND / ((STEPS_A_SECOND / rate).max(0.0).floor() + 1.0),
    }
}

/// The slots that a script fills once it has settled. None if that grows without end.
fn slots(script: &Script, pick: fn(Range) -> f32) -> Option<f32> {
    let seconds = script
        .types
        .iter()
        .map(|kind| Some(pick(kind.lifetime)).filter(|life| *life >= 0.0).map(|life| life + 1.0 / STEPS_A_SECOND));
    let seconds = Vec::from_iter(seconds);
    // By type: how many are born each second, and how many only once.
    let mut generation = vec![[0.0; 2]; script.types.len()];
    let mut total = script.roots.iter().map(|root| script.layers(*root).count() as f32).sum();
    for (child, spray) in script
        .roots
        .iter()
        .flat_map(|root| script.types[*root].children())
        .filter(|child| child.1.occasion == Occasion::Life)
    {
        let (count, rate) = (spray.burst.map_or(1.0, pick), real_rate(spray, pick));
        generation[child][0] += count * rate;
        generation[child][1] += if spray.is_one_off() { count } else { 0.0 };
    }
    for _ in 0..MAX_GENERATIONS {
        let mut next = vec![[0.0; 2]; script.types.len()];
        for (kind, [steady, once]) in generation.into_iter().enumerate().filter(|(_, births)| *births != [0.0; 2]) {
            let life = seconds[kind]?;
            let emitting = script.lifetime.map_or(life, |lifetime| lifetime.min(life));
            total += (steady * emitting + once) * script.layers(kind).count() as f32;
            for (child, spray) in script.types[kind].children() {
                let (count, rate) = (spray.burst.map_or(1.0, pick), real_rate(spray, pick));
                let times =
                    if spray.occasion == Occasion::Life && !spray.is_one_off() { (rate * life).floor() } else { 1.0 };
                next[child][0] += steady * count * times;
                next[child][1] += once * count * times.min(rate * seconds[child]? + 1.0);
            }
        }
        if next.iter().all(|births| *births == [0.0; 2]) {
            return Some(total).filter(|total: &f32| total.is_finite());
        }
        generation = next;
    }
    None
}

fn on_pool(text: &str, script: &Script, layout: &Layout) -> Option<Advice> {
    let (setting, pool) = (layout.find(Part::Script, "particles"), script.pool);
    let (usual, most) = (slots(script, |range| range.at(0.5))?, slots(script, Range::greatest)?.ceil() + 1.0);
    let fault = match pool as f32 {
        _ if setting.is_some_and(|setting| text[setting.value.clone()].eq_ignore_ascii_case("auto")) => return None,
        pool if usual > pool * 1.05 + 1.0 => "too small, so particles are lost",
        pool if pool > most * 10.0 + 100.0 => "far too large",
        _ => return None,
    };
    let advice = Advice::new(
        setting.map_or(1, |setting| setting.line),
        format!("a pool of {pool} is {fault}: about {usual:.0} live at once"),
    );
    let enough = (most as usize).min(MAX_POOL).to_string();
    Some(advice.fixed(format!("Make it {enough}"), [layout.set(text, Part::Script, "particles", &enough)]))
}
