//! The schemas of entity classes: their properties, signals, bodies and placing.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::component::{FRAME, MATERIAL_OVERRIDE, MODEL};
use crate::signal::Signal;
use crate::{
    AssetKind, AssetPath, AssetRef, Component, Dialect, ProblemKind, Properties, Property, PropertyKind,
    PropertySchema, PropertyValue, Resolved, Transform,
};

/// The space that an entity acts on, which the editor draws.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outline {
    #[default]
    None,
    /// The entity's scale is its size in metres.
    Box,
    /// Of the radius in the property `range`.
    Sphere,
    /// Along -Z as far as `range`, and `cone` degrees wide.
    Cone,
}

/// How a new entity is put on the surface under the pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placing {
    /// Its rotation and scale.
    pub transform: Transform,
    /// How far out from the surface, in metres.
    pub clearance: f64,
    /// It is turned so that its -Z points into the surface.
    pub faces_surface: bool,
    /// Over a floor it is put this many metres up, as what belongs on a ceiling is.
    pub hangs: f64,
    /// It is nudged to where a portal fits.
    pub fits_surface: bool,
}

/// What a class makes of the brushes that are tied to it, or with none, of its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Body {
    /// They stay part of the level.
    #[default]
    None,
    /// They move with it.
    Solid,
    /// It senses what is inside, and the editor tints it this colour.
    Volume([u8; 3]),
    /// What lies in its box is stored.
    Storage,
}

impl Body {
    /// Whether a storage box holds a point, given in its own axes.
    pub fn stores(point: Vec3) -> bool {
        point.abs().max_element() <= 0.5005
    }

    pub fn owns_brushes(self) -> bool {
        matches!(self, Self::Solid | Self::Volume(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassSchema {
    pub name: String,
    pub label: String,
    pub help: String,
    /// The name of a Lucide icon.
    pub icon: String,
    /// The heading that the palette lists it under.
    pub group: String,
    pub body: Body,
    pub components: Vec<Component>,
    /// A project or a game has brought it.
    pub is_custom: bool,
    /// The file of a class in Luau.
    pub script: Option<AssetPath>,
    /// That script is the starter content's, and is packed only where it is used.
    pub is_of_kit: bool,
    /// The classes that it makes in Play, whose default assets go into a pack with it.
    pub spawns: Vec<String>,
    /// Its origin must not lie inside a wall.
    pub needs_room: bool,
    /// It does nothing unless a wire leaves it.
    pub needs_wires: bool,
    /// The first of each is what connecting two entities uses.
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
    /// The local direction that the editor draws as an arrow.
    pub pointer: Option<Vec3>,
    pub outline: Outline,
    pub placing: Placing,
    /// The kind and message of the warning for a level that has none of these.
    pub warning_if_absent: Option<(ProblemKind, String)>,
    pub properties: Vec<PropertySchema>,
}

impl ClassSchema {
    /// The property that names the object that an entity moves with.
    pub const FOLLOWS: &str = "follows";
    /// The one that names a bone of that object.
    pub const BONE: &str = "bone";

    pub fn new(name: &str, label: &str, icon: &str, help: &str) -> Self {
        Self { name: name.into(), label: label.into(), icon: icon.into(), help: help.into(), ..Self::default() }
    }

    pub fn is_projects_script(&self) -> bool {
        self.script.is_some() && !self.is_of_kit
    }

    pub fn has(&self, component: Component) -> bool {
        self.components.contains(&component)
    }

    /// The type's default for a property that the class lacks.
    pub fn get<T: PropertyValue>(&self, key: Property<T>, stored: &Properties) -> T {
        self.property(key.name()).and_then(|property| T::from_value(&property.value(stored))).unwrap_or_default()
    }

    /// The flags that say whether it starts enabled.
    pub fn switches(&self) -> impl Iterator<Item = Property<bool>> {
        self.components
            .iter()
            .filter_map(|component| if let Component::Switch(key) = component { Some(*key) } else { None })
    }

    pub fn starts_enabled(&self, stored: &Properties) -> bool {
        self.switches().all(|key| self.get(key, stored))
    }

    /// The properties that name its models: the one that moves, and the one that stays put around it.
    pub fn model_properties(&self) -> [Option<&PropertySchema>; 2] {
        [(Component::Model, MODEL), (Component::Frame, FRAME)]
            .map(|(component, key)| if self.has(component) { self.property(key.name()) } else { None })
    }

    pub fn material_override(&self, stored: &Properties) -> Option<AssetPath> {
        Some(self.get(MATERIAL_OVERRIDE, stored)).filter(|path| !path.is_empty()).map(AssetPath::from)
    }

    pub fn models(&self, stored: &Properties) -> [Option<AssetPath>; 2] {
        self.model_properties()
            .map(|property| property?.as_text(stored).filter(|path| !path.is_empty()).map(AssetPath::new))
    }

    pub fn has_scale(&self) -> bool {
        self.outline == Outline::Box || self.has(Component::Model) || self.has(Component::Frame)
    }

    /// The model that moves, which has the clips and the bones.
    pub fn model(&self, stored: &Properties) -> Option<AssetPath> {
        let [model, _] = self.models(stored);
        model
    }

    pub fn input(&self, name: &str) -> Option<&Signal> {
        self.inputs.iter().find(|input| input.name == name)
    }

    pub fn output(&self, name: &str) -> Option<&Signal> {
        self.outputs.iter().find(|output| output.name == name)
    }

    pub fn property(&self, name: &str) -> Option<&PropertySchema> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Fills in defaults and replaces unacceptable values by them. Unknown properties pass through.
    pub fn resolve(&self, stored: &Properties) -> Resolved {
        let mut resolved = stored.clone();
        resolved.extend(
            self.properties.iter().map(|property| (property.name.clone(), property.value(stored).into_owned())),
        );
        Resolved(resolved)
    }

    /// The assets that these properties name, each with its property.
    pub fn references<'a>(&'a self, stored: &'a Properties) -> impl Iterator<Item = (&'a PropertySchema, AssetRef)> {
        self.properties.iter().filter_map(|property| {
            let kind = match &property.kind {
                PropertyKind::Asset(kind) => *kind,
                PropertyKind::Script { dialect_property } => {
                    let dialect =
                        self.property(dialect_property).and_then(|dialect| dialect.as_text(stored)?.parse().ok());
                    AssetKind::Effect(dialect.unwrap_or(Dialect::Spirit))
                }
                _ => return None,
            };
            let path = AssetPath::new(property.as_text(stored)?);
            (!path.is_empty()).then_some((property, AssetRef { kind, path }))
        })
    }

    /// Adds what the world does for every entity.
    pub fn completed(mut self, group: &str) -> Self {
        let schema = &mut self;
        schema.group = group.into();
        if schema.switches().next().is_some() {
            let switches = [
                Signal::new("enable", "Turns it on.").opposite("disable"),
                Signal::new("disable", "Turns it off."),
                Signal::new("switch", "Turns it off if it is on, and else on."),
            ];
            let lacking: Vec<_> = switches.into_iter().filter(|input| schema.input(&input.name).is_none()).collect();
            schema.inputs.extend(lacking);
        }
        schema.inputs.push(Signal::new("remove", "Takes it out of the level, with all that follows it."));
        schema.properties.extend([
            PropertySchema::object(Self::FOLLOWS, "Follows", &[]).help("The entity or the model that it moves with."),
            PropertySchema::new(Self::BONE, "Bone", PropertyKind::Bone, "")
                .help("Which bone of the followed model carries it."),
        ]);
        self
    }
}

/// All that bake and document know of the registered classes.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    pub classes: Vec<ClassSchema>,
    pub settings: ClassSchema,
    /// For the inputs that the player takes.
    pub player: ClassSchema,
}

impl Schemas {
    /// Before a built-in class's name, it names that class even in a project that has its own of the name.
    pub const BUILT_IN: &str = "transom:";

    /// With a project's or a game's classes. Each takes its name from a built-in class, which stays under its qualified
    /// name, but not from a class that was added earlier.
    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a ClassSchema>) -> std::sync::Arc<Self> {
        let mut schemas = self.clone();
        for class in more {
            match schemas.classes.iter().find(|known| known.name == class.name) {
                Some(known) if known.is_custom => continue,
                Some(_) => schemas.qualify(&class.name),
                None => {}
            }
            schemas.classes.push(ClassSchema { is_custom: true, ..class.clone() });
        }
        schemas.into()
    }

    /// Renames a built-in class, also where the properties of built-in classes ask for it.
    fn qualify(&mut self, name: &str) {
        for class in self.classes.iter_mut().filter(|class| !class.is_custom) {
            let wanted = class.properties.iter_mut().flat_map(|property| match &mut property.kind {
                PropertyKind::Object(classes) => &mut classes[..],
                PropertyKind::Stored(class) => std::slice::from_mut(class),
                _ => &mut [],
            });
            for old in wanted.chain([&mut class.name]).filter(|old| *old == name) {
                old.insert_str(0, Self::BUILT_IN);
            }
        }
    }

    pub fn class(&self, name: &str) -> Option<&ClassSchema> {
        self.classes
            .iter()
            .find(|class| class.name == name)
            .or_else(|| self.built_in(name.strip_prefix(Self::BUILT_IN)?))
    }

    /// By its plain name, whether or not a project has taken that. Its own `name` is what a level must call it.
    pub fn built_in(&self, name: &str) -> Option<&ClassSchema> {
        let is_it = |class: &&ClassSchema| class.name.strip_prefix(Self::BUILT_IN).unwrap_or(&class.name) == name;
        self.classes.iter().filter(|class| !class.is_custom).find(is_it)
    }

    /// What entities of these classes need beside what their properties name: the scripts of those that are of the kit,
    /// and all that they and the project's own scripts can spawn.
    pub fn assets_of_classes<'a>(&'a self, used: BTreeSet<&'a str>) -> Vec<AssetRef> {
        let of_project = self.classes.iter().filter(|class| class.is_projects_script());
        let mut waiting = Vec::from_iter(used.into_iter().filter_map(|name| self.class(name)).chain(of_project));
        let (mut assets, mut spawned) = (Vec::new(), BTreeSet::new());
        while let Some(class) = waiting.pop() {
            let script = class.script.as_ref().filter(|_| class.is_of_kit);
            assets.extend(script.map(|path| AssetRef::new(AssetKind::ClassScript, path)));
            for other in class.spawns.iter().filter(|name| spawned.insert(*name)).filter_map(|name| self.class(name)) {
                assets.extend(other.references(&Properties::new()).map(|(_, asset)| asset));
                waiting.push(other);
            }
        }
        assets
    }

    /// What a level must call a built-in class.
    pub fn built_in_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.built_in(name).map_or(name, |class| &class.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_custom_class_takes_a_name_and_the_built_in_one_stays_in_reach() {
        let class = |name, label| ClassSchema::new(name, label, "", "");
        let monitor =
            ClassSchema { properties: vec![PropertySchema::object("camera", "", &["camera"])], ..class("monitor", "") };
        let built_in = Schemas { classes: vec![class("camera", "Built in"), monitor], ..Schemas::default() };
        let schemas = built_in.with([&class("camera", "Game")]).with([&class("camera", "Pack")]);
        let label = |schemas: &Schemas, name| schemas.class(name).map(|class| class.label.clone());

        assert_eq!(label(&schemas, "camera").as_deref(), Some("Game"));
        assert_eq!(label(&schemas, "transom:camera").as_deref(), Some("Built in"));
        assert_eq!(label(&built_in, "transom:camera").as_deref(), Some("Built in"));
        assert_eq!(["camera", "monitor"].map(|name| schemas.built_in_name(name)), ["transom:camera", "monitor"]);
        assert_eq!(schemas.classes[1].properties[0].kind, PropertyKind::Object(vec!["transom:camera".into()]));
    }
}
