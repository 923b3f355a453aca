//! Entities as they are now: where each stands, how it looks, and its behaviour.

mod following;
mod looks;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{MassProperties, Pose, RigidBodyHandle, SharedShape};
use transom_formats::level::{Entity, Names};
use transom_formats::{Body, Bounds, ClassSchema, Id, SceneObject, Transform};

pub(crate) use self::looks::{Looks, Shown};
use crate::World;
use crate::class::{Behaviour, Class, Loose, Physique, Spawn};

/// The player is an actor too, so that it takes inputs and has a body to draw.
pub const PLAYER: Id = Id(u64::MAX);

pub(crate) struct Actor {
    pub source: Arc<SceneObject>,
    /// The entity of the level that it is, or is a copy of.
    pub original: Id,
    pub class: Arc<Class>,
    /// None while it acts.
    pub behaviour: Option<Box<dyn Behaviour>>,
    /// Where the level has it.
    pub rest: Pose,
    /// In a mirror image, X is negative.
    pub scale: Vec3,
    pub pose: Pose,
    /// Of its moving part, in its own axes.
    pub offset: Pose,
    /// Its [`Self::poses`] a tick ago.
    pub previous: [Pose; 2],
    /// Around its moving part, in its own axes.
    pub bounds: Bounds,
    pub looks: Looks,
    pub physique: Physique,
    pub pane: Option<crate::Pane>,
    pub on_grid: crate::navigation::OnGrid,
    pub carrier: Option<Id>,
    pub enabled: bool,
    pub stored: bool,
    /// For each wire, how often it has fired, and when last.
    pub firings: Vec<(u32, f64)>,
    pub touched_at: f64,
    /// For the moving part and the frame, as are the next.
    pub bodies: [Option<RigidBodyHandle>; 2],
    /// Where it is not to be worked out from its shape.
    pub inertia: Option<MassProperties>,
    /// It collides as its model's own triangles, as a model that is no entity does.
    pub is_concave: bool,
    solids: OnceLock<[Option<SharedShape>; 2]>,
    sensor: Option<Bounds>,
    volume: OnceLock<Option<SharedShape>>,
}

pub(crate) fn affine(pose: &Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.translation)
}

impl Actor {
    pub fn entity(&self) -> &Entity {
        static NONE: LazyLock<Entity> = LazyLock::new(|| Entity::new("", Transform::default()));
        self.source.entity().unwrap_or(&NONE)
    }

    pub fn label(&self) -> &str {
        if self.source.name.is_empty() { &self.class.schema.label } else { &self.source.name }
    }

    pub fn text(&self, property: &str) -> &str {
        self.class.schema.property(property).and_then(|it| it.as_text(&self.entity().properties)).unwrap_or_default()
    }

    pub fn number(&self, property: &str) -> f32 {
        self.value(property).and_then(|it| it.as_f64()).unwrap_or_default() as f32
    }

    pub fn flag(&self, property: &str) -> bool {
        self.value(property).is_some_and(|it| *it == true)
    }

    fn value(&self, property: &str) -> Option<std::borrow::Cow<'_, transom_formats::Value>> {
        Some(self.class.schema.property(property)?.value(&self.entity().properties))
    }

    /// Of the moving part, and of the frame.
    pub fn poses(&self) -> [Pose; 2] {
        [self.pose * self.offset, self.pose]
    }

    pub fn is_frame(&self, body: Option<RigidBodyHandle>) -> bool {
        body.is_some() && body == self.bodies[1]
    }

    pub fn shown_poses(&self, blend: f32) -> [Pose; 2] {
        let now = self.poses();
        [0, 1].map(|part| {
            if self.previous[part] == now[part] { now[part] } else { self.previous[part].lerp(&now[part], blend) }
        })
    }

    pub fn center(&self) -> Vec3 {
        self.poses()[0].transform_point(self.bounds.center())
    }

    pub fn loose(&self) -> Option<Loose> {
        if let Physique::Loose(loose) = self.physique { Some(loose) } else { None }
    }

    /// Neither stored nor on its way out.
    pub fn is_present(&self) -> bool {
        !self.stored && self.looks.fading_since.is_none()
    }
}

#[derive(Default)]
pub(crate) struct Actors {
    all: BTreeMap<Id, Actor>,
    pub names: Names,
    /// Those with a model or brushes.
    pub drawn: BTreeSet<Id>,
    pub followers: BTreeSet<Id>,
    pub loose: BTreeSet<Id>,
    /// Portals, mirrors and monitors.
    pub panes: BTreeSet<Id>,
    /// Doors that close openings.
    pub seals: BTreeSet<Id>,
    /// Of the AI grid.
    pub seeds: BTreeSet<Id>,
}

impl Actors {
    pub fn get(&self, id: Id) -> Option<&Actor> {
        self.all.get(&id)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut Actor> {
        self.all.get_mut(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &Actor)> {
        self.all.iter().map(|(id, actor)| (*id, actor))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id, &mut Actor)> {
        self.all.iter_mut().map(|(id, actor)| (*id, actor))
    }

    /// Of those that are not stored.
    pub fn behaviours(&self) -> impl Iterator<Item = (Id, &Actor, &dyn Behaviour)> {
        self.iter().filter(|(_, it)| !it.stored).filter_map(|(id, it)| Some((id, it, it.behaviour.as_deref()?)))
    }

    pub fn insert(&mut self, id: Id, actor: Actor) {
        self.names.set(&actor.source.name, id, true);
        let is_drawn = actor.class.schema.body.owns_brushes() || actor.looks.models.iter().any(Option::is_some);
        self.drawn.extend(is_drawn.then_some(id));
        self.followers.extend(actor.carrier.map(|_| id));
        self.loose.extend(actor.loose().map(|_| id));
        self.panes.extend(actor.pane.map(|_| id));
        self.seals.extend(actor.flag(transom_formats::visibility::SEALS).then_some(id));
        self.seeds.extend(actor.behaviour.as_ref().filter(|it| it.is_seed()).map(|_| id));
        self.all.insert(id, actor);
    }

    pub fn remove(&mut self, id: Id) -> Option<Actor> {
        let actor = self.all.remove(&id)?;
        self.names.set(&actor.source.name, id, false);
        for set in
            [&mut self.drawn, &mut self.followers, &mut self.loose, &mut self.panes, &mut self.seals, &mut self.seeds]
        {
            set.remove(&id);
        }
        Some(actor)
    }

    /// An actor, and after it all that follow it.
    pub fn family(&self, id: Id) -> Vec<Id> {
        let (mut family, mut next) = (vec![id], 0);
        while let Some(&carrier) = family.get(next) {
            let follows = |it: &&Id| **it != id && self.get(**it).is_some_and(|it| it.carrier == Some(carrier));
            family.extend(self.followers.iter().filter(follows));
            next += 1;
        }
        family
    }
}

impl World {
    /// It keeps the behaviour of the one that it replaces, if that can follow the change.
    pub(crate) fn make_actor(
        &mut self,
        id: Id,
        source: &Arc<SceneObject>,
        class: &Arc<Class>,
        old: Option<Actor>,
    ) -> Option<Actor> {
        let entity = source.entity()?;
        let transform = &entity.transform;
        let rest = Pose::from_parts(transform.position.as_vec3(), transform.orientation().as_quat());
        let signed = transform.scale.abs().with_x(transform.scale.x).as_vec3();
        let scale = if class.schema.has_scale() { signed } else { Vec3::ONE };
        let looks = self.looks_of(id, &class.schema, &entity.properties);
        let bounds = shapes::bounds(source, &class.schema, &looks, &rest, scale);
        let spawn = Spawn {
            position: rest.translation,
            orientation: rest.rotation,
            scale: transform.scale.as_vec3(),
            bounds,
            properties: class.schema.resolve(&entity.properties),
            assets: &self.assets,
            seed: id.0,
            maker: self.registry.makers.get(&class.schema.name),
        };
        let kept = old.filter(|old| Arc::ptr_eq(&old.class, class)).and_then(|old| old.behaviour);
        let behaviour =
            kept.and_then(|mut it| it.follow(&spawn).then_some(it)).unwrap_or_else(|| (class.spawn)(&spawn));
        let carrier = entity.link(ClassSchema::FOLLOWS).filter(|carrier| *carrier != id);
        let physique = match behaviour.physique() {
            Some(Physique::Loose(_)) if carrier.is_some() => Physique::Driven,
            Some(own) => own,
            None if matches!(class.schema.body, Body::Solid | Body::Storage) => Physique::Driven,
            None => Physique::Ghost,
        };
        Some(Actor {
            source: source.clone(),
            original: id,
            class: class.clone(),
            enabled: spawn.is_enabled(),
            sensor: behaviour.sensor(),
            pane: behaviour.pane(),
            on_grid: behaviour.on_grid(),
            behaviour: Some(behaviour),
            pose: rest,
            offset: Pose::IDENTITY,
            previous: [rest; 2],
            stored: false,
            firings: vec![(0, f64::NEG_INFINITY); entity.wires.len()],
            touched_at: f64::NEG_INFINITY,
            bodies: [None; 2],
            inertia: None,
            is_concave: false,
            solids: OnceLock::new(),
            volume: OnceLock::new(),
            rest,
            scale,
            bounds,
            looks,
            physique,
            carrier,
        })
    }

    /// Brings its fixture and its volume up to date, after it has moved, been switched, come or gone.
    pub(crate) fn refresh_actor(&mut self, id: Id) {
        let actor = self.actors.get(id).filter(|actor| !actor.stored);
        let fixture = actor.filter(|it| it.enabled).and_then(|it| {
            let fixture = it.behaviour.as_ref()?.fixture()?;
            Some(if it.pose == it.rest { fixture } else { fixture.moved(&affine(&(it.pose * it.rest.inverse()))) })
        });
        self.fixtures.set(id, fixture);
        self.sensing.index.set(id, actor.and_then(Actor::swept_bounds).map(Into::into));
    }
}
