//! Radiant's two forms of entity definitions, `.def` and `.ent`, as the classes that an FGD would give.

use std::sync::Arc;

use transom_core::ReadError;

use super::{Class, Key, Kind, Row};

fn class(name: &str, size: Option<String>, color: &str, help: &str) -> Class {
    let kind = if size.is_some() { Kind::Point } else { Kind::Solid };
    let helpers = size.map(|size| ("size".into(), size)).into_iter().chain([("color".into(), color.into())]).collect();
    let (keys, inputs, outputs) = Default::default();
    Class { kind, name: name.into(), help: help.trim().into(), helpers, keys, inputs, outputs }
}

fn flag(bit: u32, label: &str, help: &str) -> Option<Row> {
    Some(Row { value: 1u32.checked_shl(bit)?.to_string(), label: label.into(), help: help.into(), is_on: false })
}

fn spawnflags(rows: Vec<Row>) -> Option<Arc<Key>> {
    (!rows.is_empty())
        .then(|| Key { name: "spawnflags".into(), value_type: "flags".into(), rows, ..Key::default() }.into())
}

/// Comments that begin `/*QUAKED name (colour) (least) (most) FLAGS`, with `?` for the size of a solid class.
pub(super) fn def_classes(text: &str) -> impl Iterator<Item = Result<Class, ReadError>> {
    let mut line = 1;
    text.split("/*QUAKED").enumerate().filter_map(move |(index, block)| {
        let first = line;
        line += block.matches('\n').count() as u32;
        let fault = || ReadError::at_line(first, "a class needs a name, and must end with */");
        (index > 0).then(|| block.split_once("*/").and_then(|(inside, _)| def_class(inside)).ok_or_else(fault))
    })
}

fn def_class(block: &str) -> Option<Class> {
    let (head, body) = block.split_once('\n').unwrap_or((block, ""));
    let mut parts = head.split('(');
    let name = parts.next()?.split_whitespace().next()?;
    let groups = Vec::from_iter(parts.filter_map(|part| part.split_once(')')));
    // TrenchBroom's additions stand between braces, before the help.
    let (extras, help) =
        body.trim_start().strip_prefix('{').and_then(|rest| rest.rsplit_once('}')).unwrap_or(("", body));
    let size = groups.get(1..3).map(|corners| format!("{} {}", corners[0].0, corners[1].0));
    let mut class = class(name, size, groups.first().map_or("", |(color, _)| color), &help.replace('\r', ""));
    class.kind = if groups.is_empty() { Kind::Base } else { class.kind };
    for (helper, text) in extras.split(';').filter_map(|statement| statement.trim().strip_suffix(')')?.split_once('('))
    {
        class.helpers.push((helper.trim().into(), if helper == "base" { text.replace('"', "") } else { text.into() }));
    }
    let names = groups.last().map_or("", |(_, after)| after).split_whitespace().filter(|word| *word != "?");
    let flags = names.zip(0..).filter(|(name, _)| !["-", "x"].contains(name));
    class.keys.extend(spawnflags(flags.filter_map(|(name, bit)| flag(bit, name, "")).collect()));
    // By custom, a line of the help that begins with a quoted word is about that key.
    for (name, help) in help.lines().filter_map(|line| line.trim().strip_prefix('"')?.split_once('"')) {
        let key = Key { name: name.into(), value_type: "string".into(), help: help.trim().into(), ..Key::default() };
        class.keys.extend((!name.is_empty() && !name.contains(' ')).then(|| key.into()));
    }
    Some(class)
}

/// XML, with a `point` or a `group` for each class.
pub(super) fn ent_classes(text: &str) -> Result<Vec<Class>, ReadError> {
    use quick_xml::events::Event;
    let (mut reader, mut classes) = (quick_xml::Reader::from_str(text), EntClasses::default());
    loop {
        let event = reader.read_event().map_err(|error| {
            let read = text.bytes().take(reader.error_position() as usize);
            ReadError::at_line(read.filter(|byte| *byte == b'\n').count() as u32 + 1, error)
        })?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let attribute = |name: &str| {
                    let found = tag.try_get_attribute(name).ok().flatten();
                    found.map(|own| String::from_utf8_lossy(&own.value).into_owned()).unwrap_or_default()
                };
                classes.open(&String::from_utf8_lossy(tag.name().as_ref()), &attribute);
                if matches!(event, Event::Empty(_)) {
                    classes.close();
                }
            }
            Event::End(_) => classes.close(),
            Event::Text(text) => classes.describe(&String::from_utf8_lossy(text)),
            Event::Eof => return Ok(classes.done),
            _ => {}
        }
    }
}

#[derive(Default)]
struct EntClasses {
    done: Vec<Class>,
    /// Named lists of choices, which later keys have as their type.
    lists: std::collections::HashMap<String, Vec<Row>>,
    list: String,
    class: Option<Class>,
    key: Option<Key>,
    flags: Vec<Row>,
    depth: usize,
}

impl EntClasses {
    const MAX_CHOICES: usize = 256;

    fn open(&mut self, tag: &str, attribute: &dyn Fn(&str) -> String) {
        self.depth += 1;
        match (self.depth, tag) {
            (2, "list") => self.list = attribute("name"),
            (2, "point" | "group") => {
                let size = (tag == "point").then(|| attribute("box"));
                let mut class = class(&attribute("name"), size, &attribute("color"), "");
                let model = Some(attribute("model")).filter(|path| !path.is_empty());
                class.helpers.extend(model.map(|path| ("model".into(), format!("\"{path}\""))));
                self.class = Some(class);
            }
            (3, "item") => {
                let rows = self.lists.entry(self.list.clone()).or_default();
                rows.push(Row { value: attribute("value"), label: attribute("name"), ..Row::default() });
                rows.truncate(Self::MAX_CHOICES);
            }
            (3, "flag") => {
                self.flags.extend(attribute("bit").parse().ok().and_then(|bit| flag(bit, &attribute("name"), "")))
            }
            (3, _) => {
                let rows = self.lists.get(tag).cloned().unwrap_or_default();
                let value_type = match tag {
                    _ if !rows.is_empty() => "choices",
                    "real" | "angle" | "direction" => "float",
                    "real3" | "angles" => "vector",
                    "color" => "color1",
                    "target" => "target_destination",
                    "targetname" => "target_source",
                    "model" => "studio",
                    "texture" => "material",
                    other => other,
                };
                let [name, label, default] = ["key", "name", "value"].map(attribute);
                self.key = Some(Key { name, label, default, value_type: value_type.into(), rows, ..Key::default() });
            }
            _ => {}
        }
    }

    fn describe(&mut self, text: &str) {
        let help = match (self.depth, &mut self.key) {
            (2, _) => self.class.as_mut().map(|class| &mut class.help),
            (3, Some(key)) => Some(&mut key.help),
            (3, None) => self.flags.last_mut().map(|flag| &mut flag.help),
            _ => None,
        };
        if let Some(help) = help {
            // The rules that part the help's sections are of no use once the keys are fields.
            for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("---")) {
                help.extend([if help.is_empty() { "" } else { "\n" }, line]);
            }
        }
    }

    fn close(&mut self) {
        if let Some((class, key)) = self.class.as_mut().zip(self.key.take()) {
            if key.value_type == "studio" && key.name == "model" {
                class.helpers.push(("model".into(), String::new()));
            }
            class.keys.push(key.into());
        }
        if let Some(mut class) = self.class.take_if(|_| self.depth == 2) {
            class.keys.extend(spawnflags(std::mem::take(&mut self.flags)));
            self.done.push(class);
        }
        self.depth = self.depth.saturating_sub(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(class: &Class) -> String {
        let keys = class.keys.iter().map(|key| {
            let rows = Vec::from_iter(key.rows.iter().map(|row| format!("{}={}", row.value, row.label)));
            format!("{}({}){}", key.name, key.value_type, rows.join(","))
        });
        format!("{:?} {}: {}", class.kind, class.name, Vec::from_iter(keys).join(" "))
    }

    #[test]
    fn both_forms_give_classes_with_keys_and_flags() -> Result<(), ReadError> {
        let def = "/*QUAKED lamp (0 .5 .8) (-8 -8 0) (8 8 32) OFF x DIM\n{ model(\":a.mdl\"); }\nGlows.\n\"wait\" long\n*/\n\
                   /*QUAKED gate (0 0 1) ? OPEN\n*/\n/*QUAKED cut";
        let found = Vec::from_iter(
            def_classes(def).map(|class| class.map(|class| summary(&class)).map_err(|error| error.line())),
        );
        let wanted = ["Point lamp: spawnflags(flags)1=OFF,4=DIM wait(string)", "Solid gate: spawnflags(flags)1=OPEN"];
        assert_eq!(found, [Ok(wanted[0].into()), Ok(wanted[1].into()), Err(Some(8))]);

        let ent = r#"<classes><list name="mood"><item name="Calm" value="0"/></list>
            <point name="imp" color="1 0 0" box="-8 -8 -8 8 8 8">An imp.
            -------- KEYS --------
            <mood key="m" name="Mood">How it feels.</mood><flag key="DEAF" name="Deaf" bit="2"/></point></classes>"#;
        let classes = ent_classes(ent)?;
        assert_eq!(summary(&classes[0]), "Point imp: m(choices)0=Calm spawnflags(flags)4=Deaf");
        assert_eq!([&classes[0].help, &classes[0].keys[0].help], ["An imp.", "How it feels."]);
        Ok(())
    }
}
