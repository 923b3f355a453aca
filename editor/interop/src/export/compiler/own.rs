//! An entity of one of Transom's classes as a conversion reads it, and what the conversion gives.

use std::cell::RefCell;
use std::collections::BTreeSet;

use glam::DVec3;
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::{AssetPath, Body, ClassSchema, Id, Outline, Transform, Value};
use transom_level::{Brush, Entity, Face, Placement};

use super::source::{Source, vertices};
use crate::game::Engine;
use crate::map::keys::Keys;

/// What a box that stands in for a model wears.
const MODEL_MATERIAL: &str = "starter/materials/steel.material";
pub(super) const TRIGGER_MATERIAL: &str = "starter/tools/trigger.png";

pub(super) struct Own<'a> {
    pub id: Id,
    pub entity: &'a Entity,
    pub class: &'a ClassSchema,
    pub source: &'a Source<'a>,
    pub engine: Engine,
    /// The properties that the conversion has asked for. The rest have no counterpart.
    pub read: RefCell<BTreeSet<&'static str>>,
}

/// An entity in a game's terms.
#[derive(Default)]
pub(super) struct Counterpart {
    /// All but its name, its origin and its targets.
    pub keys: Keys,
    /// Sets of keys that only mean something together.
    pub groups: &'static [&'static [&'static str]],
    /// None for one that is made of brushes.
    pub position: Option<DVec3>,
    /// What its brushes turn about.
    pub pivot: Option<DVec3>,
    /// How far its brushes must be moved.
    pub shift: DVec3,
    /// The brush that it gets, having none.
    pub brush: Option<Brush>,
    /// It goes out as this, and not by its keys.
    pub model: Option<Placement>,
    /// The outputs on which the game fires its targets, and the inputs that being fired stands for.
    pub outputs: Vec<String>,
    pub inputs: Vec<String>,
    /// Where it leads, for one whose `target` says that.
    pub link: Option<Id>,
    pub naming: Naming,
    /// How it differs from the original.
    pub loss: Option<&'static str>,
}

/// In these games a name makes a door wait to be fired, and a light switchable.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Naming {
    #[default]
    Free,
    Always,
    OnlyAsTarget,
}

impl Counterpart {
    pub fn point(keys: Keys, position: DVec3) -> Self {
        Self { keys, position: Some(position), groups: &[&["angle", "angles"]], ..Self::default() }
    }

    pub fn signals(self, outputs: &[&str], inputs: &[&str]) -> Self {
        let [outputs, inputs] = [outputs, inputs].map(|names| names.iter().map(|name| (*name).to_owned()).collect());
        Self { outputs, inputs, ..self }
    }

    pub fn waiting(self, waits_to_be_fired: bool) -> Self {
        Self { naming: if waits_to_be_fired { Naming::Always } else { Naming::OnlyAsTarget }, ..self }
    }

    pub fn losing(self, loss: &'static str) -> Self {
        Self { loss: Some(loss), ..self }
    }
}

impl Own<'_> {
    fn value(&self, name: &'static str) -> Value {
        self.read.borrow_mut().insert(name);
        self.class
            .property(name)
            .map(|property| property.value(&self.entity.properties).into_owned())
            .unwrap_or_default()
    }

    pub fn number(&self, name: &'static str) -> f64 {
        self.value(name).as_f64().unwrap_or_default()
    }

    /// Of a property in metres.
    pub fn units(&self, name: &'static str) -> f64 {
        self.number(name) * UNITS_PER_METRE
    }

    pub fn flag(&self, name: &'static str) -> bool {
        self.value(name).as_bool().unwrap_or_default()
    }

    pub fn text(&self, name: &'static str) -> String {
        self.value(name).as_str().unwrap_or_default().into()
    }

    pub fn link(&self, name: &'static str) -> Option<Id> {
        Id::of_value(&self.value(name)).filter(|id| self.source.entity(*id).is_some())
    }

    pub fn position(&self) -> DVec3 {
        self.entity.transform.position
    }

    /// One of its own axes, in the level's.
    pub fn axis(&self, own: DVec3) -> DVec3 {
        let transform = &self.entity.transform;
        transform.orientation() * own.with_x(own.x * transform.scale.x.signum())
    }

    pub fn is_valve(&self) -> bool {
        matches!(self.engine, Engine::HalfLife | Engine::Source)
    }

    pub fn has_brushes(&self) -> bool {
        !self.source.brushes_of(self.id).is_empty()
    }

    /// Its box, or its model's, if it has no brushes.
    pub fn stand_in(&self) -> Option<Brush> {
        self.read.borrow_mut().extend(["model", "frame"]);
        let transform = &self.entity.transform;
        if self.has_brushes() {
            return None;
        } else if self.class.outline == Outline::Box || matches!(self.class.body, Body::Volume(_)) {
            return Some(placed_box([DVec3::splat(-0.5), DVec3::splat(0.5)], transform, TRIGGER_MATERIAL));
        }
        let bounds = self.source.assets.model(&self.class.model(&self.entity.properties)?).bounds(None).valid()?;
        let [min, max] = [bounds.min, bounds.max].map(|corner| (corner.as_dvec3() * UNITS_PER_METRE).round());
        Some(placed_box([min, max.max(min + 1.0)].map(|corner| corner / UNITS_PER_METRE), transform, MODEL_MATERIAL))
    }

    /// Of its brushes, or of its stand-in.
    pub fn corners(&self) -> Vec<DVec3> {
        match self.stand_in() {
            Some(brush) => brush.planes().flatten().collect(),
            None => self.source.brushes_of(self.id).iter().flat_map(|id| vertices(&self.source.objects[id])).collect(),
        }
    }

    /// None if it has neither brushes nor a box nor a model.
    pub fn solid(&self, keys: Keys) -> Option<Counterpart> {
        let brush = self.stand_in();
        let is_of_model = brush.as_ref().is_some_and(|brush| brush.faces[0].material.as_str() == MODEL_MATERIAL);
        (brush.is_some() || self.has_brushes()).then(|| Counterpart {
            keys,
            brush,
            groups: &[&["angle", "angles"], &["lip", "movedistance"]],
            loss: is_of_model.then_some("only brushes can move or be touched, so a box stands in for the model"),
            ..Counterpart::default()
        })
    }
}

/// The box between two corners in a transform's own axes.
pub(super) fn placed_box([min, max]: [DVec3; 2], transform: &Transform, material: &str) -> Brush {
    let material = AssetPath::new(material);
    let place = |point: DVec3| {
        let placed = transform.position + transform.orientation() * (point * transform.scale);
        // Turning leaves errors that would take a square box off the grid.
        (placed * 65_536.0).round() / 65_536.0
    };
    let is_mirrored = transform.scale.element_product() < 0.0;
    let face = |[a, b, c]: [DVec3; 3]| Face::new(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(place), &material);
    Brush::new(Brush::cuboid(min, max, &material).planes().map(face).collect())
}
