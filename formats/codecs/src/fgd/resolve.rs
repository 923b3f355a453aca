//! Classes with all that they inherit.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use transom_core::Properties;

use super::model::{EntityModel, ModelRule};
use super::{Class, Key, Kind};
use crate::expression::Expression;
use crate::map::{all_numbers, numbers};

/// A class inherits from no more than this many others, near and far.
const MAX_LINEAGE: usize = 128;
/// In a map's units.
const MAX_EXTENT: f64 = 65_536.0;

/// A class as it is written, with its helpers read.
#[derive(Debug)]
struct Declared {
    class: Class,
    size: Option<[DVec3; 2]>,
    color: Option<[u8; 3]>,
    models: Vec<ModelRule>,
}

/// A class that can be placed.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub help: String,
    /// It has brushes.
    pub is_solid: bool,
    /// The corners of a point class's box, in a map's units and axes.
    pub size: [DVec3; 2],
    pub color: Option<[u8; 3]>,
    /// Itself, and then its bases, depth first.
    lineage: Vec<Arc<Declared>>,
    /// Merged when first needed: many classes may each inherit very many.
    keys: OnceLock<Vec<Arc<Key>>>,
    game_scale: Option<Arc<Expression>>,
}

/// A game's entity classes, in the order of their names.
#[derive(Debug, Default)]
pub struct Definitions(Vec<Definition>);

impl Declared {
    fn new(class: Class) -> Self {
        let helper = |name: &str| class.helpers.iter().find(|(own, _)| own == name).map(|(_, text)| text.as_str());
        let size = helper("size").or(helper("bbox")).and_then(|text| all_numbers(&text.replace(',', " ")));
        let size = size.and_then(|numbers| match numbers[..] {
            [x, y, z] => Some([DVec3::new(x, y, z) / -2.0, DVec3::new(x, y, z) / 2.0]),
            [x, y, z, far_x, far_y, far_z] => Some([DVec3::new(x, y, z), DVec3::new(far_x, far_y, far_z)]),
            _ => None,
        });
        let size = size.filter(|corners| corners.iter().all(|corner| corner.abs().max_element() <= MAX_EXTENT));
        let color = helper("color").and_then(numbers::<3>).map(|channels| {
            let full = if channels.iter().all(|channel| *channel <= 1.0) { 255.0 } else { 1.0 };
            channels.map(|channel| (channel * full).round() as u8)
        });
        let models = class.helpers.iter().filter_map(|(name, text)| ModelRule::of_helper(name, text)).collect();
        Self { size: size.map(|[a, b]| [a.min(b), a.max(b)]), color, models, class }
    }
}

impl Definitions {
    /// A later class replaces one of its name. `scale` is the game's, for models that give none.
    pub fn new(classes: Vec<Class>, scale: Option<Expression>) -> Self {
        let all = Vec::from_iter(classes.into_iter().map(|class| Arc::new(Declared::new(class))));
        let (mut placeable, mut bases) = (HashMap::new(), HashMap::new());
        for (index, declared) in all.iter().enumerate() {
            let by_name = if declared.class.kind == Kind::Base { &mut bases } else { &mut placeable };
            by_name.insert(declared.class.name.as_str(), index);
        }
        // Hammer finds a base in any letter case.
        let folded =
            HashMap::<_, _>::from_iter(all.iter().zip(0..).map(|(own, at)| (own.class.name.to_lowercase(), at)));
        let find = |name: &str| bases.get(name).or(placeable.get(name)).or_else(|| folded.get(&name.to_lowercase()));
        let parents = Vec::from_iter(all.iter().map(|declared| {
            let lists = declared.class.helpers.iter().filter(|(name, _)| name == "base");
            let names = lists.flat_map(|(_, list)| list.split([',', ' ', '\t', '\r', '\n']));
            Vec::from_iter(names.filter(|name| !name.is_empty()).filter_map(find).copied().take(MAX_LINEAGE))
        }));
        let game_scale = scale.map(Arc::new);
        let mut definitions = Vec::from_iter(placeable.values().map(|index| {
            let lineage = Vec::from_iter(lineage(*index, &parents).into_iter().map(|index| all[index].clone()));
            let Class { name, help, kind, .. } = &all[*index].class;
            Definition {
                name: name.clone(),
                help: help.clone(),
                is_solid: *kind == Kind::Solid,
                size: lineage.iter().find_map(|own| own.size).unwrap_or([DVec3::splat(-8.0), DVec3::splat(8.0)]),
                color: lineage.iter().find_map(|own| own.color),
                lineage,
                keys: OnceLock::new(),
                game_scale: game_scale.clone(),
            }
        }));
        definitions.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Self(definitions)
    }

    pub fn class(&self, name: &str) -> Option<&Definition> {
        self.0.binary_search_by(|class| class.name.as_str().cmp(name)).ok().map(|index| &self.0[index])
    }

    pub fn classes(&self) -> &[Definition] {
        &self.0
    }
}

/// Depth first and left to right, with each class once, which also ends a circle.
fn lineage(class: usize, parents: &[Vec<usize>]) -> Vec<usize> {
    let (mut found, mut waiting) = (Vec::new(), vec![class]);
    while let Some(next) = waiting.pop().filter(|_| found.len() <= MAX_LINEAGE) {
        if !found.contains(&next) {
            found.push(next);
            waiting.extend(parents[next].iter().rev());
        }
    }
    found
}

impl Definition {
    /// The first definition of each wins, but flags gather from all.
    pub fn keys(&self) -> &[Arc<Key>] {
        self.keys.get_or_init(|| {
            let (mut keys, mut places) = (Vec::<Arc<Key>>::new(), HashMap::new());
            for key in self.lineage.iter().flat_map(|own| &own.class.keys) {
                let place = *places.entry(key.name.as_str()).or_insert(keys.len());
                match keys.get_mut(place) {
                    None => keys.push(key.clone()),
                    Some(first) if first.value_type == "flags" && key.value_type == "flags" => {
                        // There are 32 bits, so more rows than this are repeats.
                        for row in key.rows.iter().take(64) {
                            if first.rows.len() < 64 && first.rows.iter().all(|known| known.value != row.value) {
                                Arc::make_mut(first).rows.push(row.clone());
                            }
                        }
                    }
                    Some(_) => {}
                }
            }
            keys
        })
    }

    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys().iter().find(|key| key.name.eq_ignore_ascii_case(name)).map(Arc::as_ref)
    }

    pub fn inputs(&self) -> Vec<&Key> {
        self.signals(|class| &class.inputs)
    }

    pub fn outputs(&self) -> Vec<&Key> {
        self.signals(|class| &class.outputs)
    }

    fn signals(&self, of_class: fn(&Class) -> &Vec<Key>) -> Vec<&Key> {
        let (all, mut seen) = (self.lineage.iter().flat_map(|own| of_class(&own.class)), HashSet::new());
        all.filter(|signal| seen.insert(&signal.name)).collect()
    }

    /// What an entity with these keys shows. None leaves its box.
    pub fn model(&self, keys: &Properties) -> Option<EntityModel> {
        let mut rules = self.lineage.iter().flat_map(|own| &own.models);
        rules.find_map(|rule| rule.evaluate(keys, self.game_scale.as_deref()).transpose())?.ok()
    }

    /// The keys that give the radius of a sphere around it.
    pub fn radius_keys(&self) -> impl Iterator<Item = &str> {
        let spheres = self.lineage.iter().flat_map(|own| &own.class.helpers).filter(|(name, _)| name == "sphere");
        spheres.map(|(_, key)| if key.is_empty() { "radius" } else { key.trim_matches('"') })
    }
}

#[cfg(test)]
mod tests {
    use transom_core::FileError;

    use super::*;
    use crate::fgd::Fgd;

    fn resolve(text: &str, scale: &str) -> Result<Definitions, FileError> {
        let Fgd { classes, errors } = Fgd::read(&"a.fgd".into(), &mut |_| Ok(text.into()))?;
        assert_eq!(errors, []);
        Ok(Definitions::new(classes, Expression::parse(scale).ok()))
    }

    #[test]
    fn the_first_definition_wins_and_flags_gather() -> Result<(), FileError> {
        let definitions = resolve(
            r#"@PointClass = imp : "Old" []
               @PointClass base(Left, right) = imp : "New" [ spawnflags(flags) = [ 1 : "Own" ] input Kill(void) ]
               @BaseClass base(imp) size(16 16 32) = Left [ health(integer) : "Left" input Kill(void) ]
               @BaseClass size(0 0 0, 1 1 1) color(1 .5 0) = Right
               [ health(integer) : "Right" spawnflags(flags) = [ 1 : "Lost" 2147483648 : "Last" ] ]"#,
            "",
        )?;
        let [imp] = definitions.classes() else { panic!("{definitions:?}") };
        assert_eq!((imp.help.as_str(), imp.size[1], imp.color), ("New", DVec3::new(8., 8., 16.), Some([255, 128, 0])));
        assert_eq!(Vec::from_iter(imp.keys()[0].rows.iter().map(|row| &row.label)), ["Own", "Last"]);
        assert_eq!((imp.keys()[1].label.as_str(), imp.keys().len(), imp.inputs().len()), ("Left", 2, 1));
        Ok(())
    }

    #[test]
    fn a_model_follows_the_keys_and_falls_back_on_the_bases() -> Result<(), FileError> {
        let definitions = resolve(
            r#"@BaseClass model({ path: "plain.mdl", skin: skin, frame: 3 }) = Item []
               @PointClass base(Item) model({{ spawnflags & 2 -> { path: ":maps\big.bsp", scale: "1 2 3" } }}) = box []
               @PointClass studio() = prop []
               @PointClass model("a.mdl" 1 2, "b.mdl" 4 style = "2") = old []
               @PointClass model(pathKey = "file" skinKey = "skin") = keyed []"#,
            "[modelscale, 2]",
        )?;
        let shown = |class: &str, keys: &[(&str, &str)]| {
            let keys = keys.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect();
            let model = definitions.class(class)?.model(&keys)?;
            Some(format!("{} {} {} {}", model.path, model.skin, model.frame, model.scale))
        };
        let cases: [(_, &[_], _); 8] = [
            ("box", &[("spawnflags", "3")], Some("maps/big.bsp 0 0 [1, 2, 3]")),
            ("box", &[("skin", "1"), ("modelscale", "4")], Some("plain.mdl 1 3 [4, 4, 4]")),
            ("box", &[("spawnflags", "many")], None),
            ("prop", &[("model", "tree.md3")], Some("tree.md3 0 0 [2, 2, 2]")),
            ("prop", &[], None),
            ("old", &[], Some("a.mdl 1 2 [2, 2, 2]")),
            ("old", &[("style", "2")], Some("b.mdl 4 0 [2, 2, 2]")),
            ("keyed", &[("file", "c.mdl"), ("skin", "5")], Some("c.mdl 5 0 [2, 2, 2]")),
        ];
        for (class, keys, wanted) in cases {
            assert_eq!(shown(class, keys).as_deref(), wanted, "{class} {keys:?}");
        }
        Ok(())
    }
}
