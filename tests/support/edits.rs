//! Random edits of every kind, for the property tests. A new kind of edit or object gets a line here.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use transom_core::{Transform, Value};
use transom_document::{Dab, Document, EditError, Motion, Placeable, Sculpt, Snapping, ops};
use transom_level::array::Layout;
use transom_level::shape::Form;
use transom_level::spline::Purpose;
use transom_level::{Brush, Entity, Kind, Object, Shape, Sheet, Spline};

use super::{CRATE, FIGURE, GREY};

#[derive(Clone, Debug)]
pub enum Edit {
    AddBrush(DVec3, DVec3),
    Place(Placeable, DVec3),
    AddUnknown,
    Select(Vec<Index>),
    Transform(Motion),
    /// Several steps of a gesture, which is then kept or cancelled.
    Drag(Vec<DVec3>, bool),
    Rename(String),
    Property(&'static str, Value),
    Clip(&'static str),
    Paint(&'static str),
    Setting(&'static str, f64),
    Root,
    Duplicate,
    CopyAndPaste,
    Delete,
    Undo,
    Redo,
    /// With its name, for when a test fails.
    Command(#[expect(dead_code)] &'static str, Command),
}

type Command = fn(&mut Document) -> Result<(), EditError>;

const DAB: Dab = Dab { center: glam::Vec3::ZERO, radius: 2.0, strength: 1.0 };

const COMMANDS: [(&str, Command); 36] = [
    ("add terrain", |document| document.transact(|tx| ops::add_terrain(tx, 1)).map(drop)),
    ("sculpt", |document| {
        let id = document.indexes().landscape.terrains().next().ok_or(EditError::NoTerrain)?.0;
        document.edit("Sculpt", |tx| ops::sculpt(tx, id, Sculpt::Lower, DAB, 0.0))
    }),
    ("plant", |document| {
        let id = document.transact(|tx| ops::add_species(tx, &"starter/plants/grass.dse".into()))?;
        document.edit("Plant", |tx| ops::plant(tx, &[id], DAB))
    }),
    ("subtract", |document| document.transact(ops::subtract_selected)),
    ("hollow", |document| document.transact(|tx| ops::hollow_selected(tx, 0.25))),
    ("merge", |document| document.transact(ops::merge_selected)),
    ("mirror", |document| document.transact(|tx| ops::mirror_selected(tx, 0))),
    ("drop", |document| document.transact(ops::drop_selected)),
    ("repeat", |document| document.transact(ops::repeat_last)),
    ("fit", |document| document.transact(ops::fit_texture)),
    ("group", |document| document.transact(ops::group_selected)),
    ("ungroup", |document| document.transact(ops::ungroup_selected)),
    ("tie", |document| document.transact(|tx| ops::tie_selected(tx, "func_wall"))),
    ("tie to a door", |document| document.transact(|tx| ops::tie_selected(tx, "sliding_door"))),
    ("portalable", |document| document.transact(|tx| ops::set_portalable(tx, true))),
    ("store", |document| document.transact(ops::store_selected)),
    ("connect", |document| {
        let ends = document
            .indexes()
            .entities()
            .next()
            .zip(document.indexes().entities().last())
            .ok_or(EditError::NotAnEntity)?;
        document.transact(|tx| ops::connect(tx, ends.1.0, ends.0.0))
    }),
    ("fix", |document| {
        document
            .problems()
            .iter()
            .find(|problem| ops::remedy(document, problem).is_some())
            .map_or(Ok(()), |problem| document.transact(|tx| ops::fix_problem(tx, problem, DVec3::ZERO)))
    }),
    ("untie", |document| document.transact(ops::untie_selected)),
    ("to a new layer", |document| {
        document
            .transact(ops::add_layer)
            .and_then(|layer| document.transact(|tx| ops::move_selected_into(tx, Some(layer))))
    }),
    ("exclude", |document| {
        document.current_layer().map_or(Ok(()), |id| {
            document.transact(|tx| ops::change_group(tx, "Exclude", id, |group| group.excluded ^= true))
        })
    }),
    ("make prefab", |document| document.transact(|tx| ops::make_prefab(tx, "part", Snapping::FINE)).map(drop)),
    ("enter", |document| {
        document
            .selection()
            .first()
            .copied()
            .map_or(Ok(()), |id| ops::open_group(document, id).map(|_| ops::select_all(document)))
    }),
    ("leave", ops::close_group),
    ("unlink", |document| document.transact(ops::unlink_selected)),
    ("add mesh", |document| document.edit("Add", |tx| tx.add([sheet()]).map(drop))),
    ("add arch", |document| {
        let arch = Shape::new(Form::Arch, Transform { scale: DVec3::new(3.0, 2.0, 1.0), ..Transform::default() });
        document.edit("Add", |tx| tx.add([Object::new("", Kind::Shape(arch))]).map(drop))
    }),
    ("add sweep", |document| add_spline(document, Purpose::Sweep)),
    ("add road", |document| add_spline(document, Purpose::Road)),
    ("line array", |document| document.transact(|tx| ops::make_array(tx, Layout::Line))),
    ("circle array", |document| document.transact(|tx| ops::make_array(tx, Layout::Circle))),
    ("spline array", |document| document.transact(|tx| ops::make_array(tx, Layout::Spline))),
    ("make plain", |document| document.transact(ops::make_plain)),
    ("bevel", |document| document.transact(|tx| ops::bevel_selected(tx, 0.05, 2))),
    ("patch", |document| document.transact(|tx| ops::patch_brushes(tx, ops::PatchForm::Bevel))),
    ("blend", |document| document.edit("Blend", |tx| ops::blend(tx, DAB, glam::Vec3::Y, Some(&GREY.into())))),
];

fn add_spline(document: &mut Document, purpose: Purpose) -> Result<(), EditError> {
    let spline = Spline::new(purpose, [DVec3::NEG_X * 3.0, DVec3::ONE, DVec3::Z * 4.0]);
    document.edit("Add", |tx| tx.add([Object::new("", Kind::Spline(spline))]).map(drop))
}

fn sheet() -> Object {
    let points = vec![DVec3::ZERO, DVec3::Z, DVec3::X, DVec3::ONE];
    let uvs = points.iter().map(|point| point.truncate() * 64.0).collect();
    Object::new("", Kind::Mesh(Sheet::new(&GREY.into(), 2, points, uvs)))
}

fn vector(range: std::ops::Range<f64>) -> impl Strategy<Value = DVec3> {
    [range.clone(), range.clone(), range].prop_map(DVec3::from)
}

pub fn motion() -> impl Strategy<Value = Motion> {
    prop_oneof![
        vector(-3.0..3.0).prop_map(Motion::Move),
        (vector(-1.0..1.0), -180.0..180.0).prop_map(|(pivot, degrees)| Motion::Turn {
            pivot,
            axis: pivot.normalize_or(DVec3::Y),
            degrees
        }),
        vector(-2.0..2.0).prop_map(|factors| Motion::Scale { pivot: DVec3::ZERO, frame: DQuat::IDENTITY, factors }),
    ]
}

pub fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let assets =
        [CRATE, FIGURE, "starter/effects/fire.aur", "starter/effects/sparks.aur", "lost.glb", "prefabs/part.prefab"]
            .map(|path| Placeable::Asset(path.into()));
    let classes = super::SETUP.environment.schemas.classes.iter().map(|class| Placeable::Class(class.name.clone()));
    let properties = vec![
        ("dialect", "xash".into()),
        ("on", false.into()),
        ("brightness", 0.3.into()),
        ("brightness", "bright".into()),
    ];
    let edit = prop_oneof![
            3 => (vector(-6.0..6.0), vector(0.0..4.0)).prop_map(|(corner, size)| Edit::AddBrush(corner, size)),
            4 => (select(classes.chain(assets).collect::<Vec<_>>()), vector(-6.0..6.0)).prop_map(|(what, at)| Edit::Place(what, at)),
            3 => proptest::collection::vec(any::<Index>(), 1..5).prop_map(Edit::Select),
            4 => motion().prop_map(Edit::Transform),
            2 => (proptest::collection::vec(vector(-1.0..1.0), 1..4), any::<bool>()).prop_map(|(steps, keep)| Edit::Drag(steps, keep)),
            1 => "\\PC{0,6}".prop_map(Edit::Rename),
            2 => select(properties).prop_map(|(name, value)| Edit::Property(name, value)),
            1 => select(vec!["walk", "wave", "none such"]).prop_map(Edit::Clip),
            1 => select(vec!["starter/materials/brick.png", "starter/tools/water.png", "lost"]).prop_map(Edit::Paint),
            1 => (select(vec!["gravity", "ambient", "player_height"]), 0.0..4.0).prop_map(|(name, value)| Edit::Setting(name, value)),
            10 => select(COMMANDS.to_vec()).prop_map(|(name, command)| Edit::Command(name, command)),
    7 => select(vec![Edit::AddUnknown, Edit::Root, Edit::Duplicate, Edit::CopyAndPaste, Edit::Delete, Edit::Undo, Edit::Undo, Edit::Redo]),
        ];
    proptest::collection::vec(edit, 1..40)
}

impl Edit {
    /// A refusal is an outcome like any other, and must leave no trace.
    pub fn apply(&self, document: &mut Document) {
        let before = document.level().clone();
        let steps = document.history().steps().1;
        // Some commands are two steps, of which the first may stand.
        if self.attempt(document).is_err() && document.history().steps().1 == steps {
            assert_eq!(*document.level(), before);
        }
    }

    fn attempt(&self, document: &mut Document) -> Result<(), EditError> {
        let add = |document: &mut Document, object| document.edit("Add", |tx| tx.add([object]).map(drop));
        let change = |document: &mut Document, change: &dyn Fn(&mut Object)| {
            document.edit("Change", |tx| ops::change_selected(tx, change))
        };
        match self {
            Self::AddBrush(corner, size) => {
                add(document, Object::new("", Kind::Brush(Brush::cuboid(*corner, corner + size, &GREY.into()))))
            }
            Self::Place(what, at) => {
                add(document, Motion::Move(*at).applied_to(&ops::instantiate(document, what)?, true))
            }
            Self::AddUnknown => add(
                document,
                Object::new("", Kind::Entity(Entity::new("monster", Transform::default()).with("health", 3))),
            ),
            Self::Select(picks) => {
                let ids: Vec<_> = document.level().objects.keys().copied().collect();
                let picked = picks.iter().map(|pick| *pick.get(&ids));
                document.select(if ids.is_empty() { Vec::new() } else { Vec::from_iter(picked) });
                Ok(())
            }
            Self::Transform(motion) => document.transact(|tx| ops::move_selected(tx, "Transform", *motion)),
            Self::Drag(steps, keep) => document.edit("Drag", |tx| {
                steps.iter().try_for_each(|step| {
                    ops::change_selected(tx, |object| *object = Motion::Move(*step).applied_to(object, true))
                })?;
                if *keep { Ok(()) } else { Err(EditError::Invalid("it is cancelled")) }
            }),
            Self::Rename(name) => change(document, &|object| object.name.clone_from(name)),
            Self::Property(name, value) => change(document, &|object| {
                if let Kind::Entity(entity) = &mut object.kind {
                    entity.properties.insert((*name).into(), value.clone());
                }
            }),
            Self::Clip(clip) => change(document, &|object| {
                if let Kind::Model(placement) = &mut object.kind {
                    placement.clip = (*clip).into();
                }
            }),
            Self::Paint(material) => document.edit("Paint", |tx| {
                tx.selection().clone().into_iter().try_for_each(|id| ops::paint(tx, id, Some(3), &(*material).into()))
            }),
            Self::Setting(name, value) => document.edit("Setting", |tx| {
                tx.change_settings(|settings| drop(settings.properties.insert((*name).into(), (*value).into())))
            }),
            Self::Root => {
                document.transact(|tx| ops::add_root(tx, concat!(env!("CARGO_MANIFEST_DIR"), "/bake").as_ref()))
            }
            Self::Duplicate => document.transact(|tx| ops::duplicate_selected(tx, DVec3::ZERO)),
            Self::Command(_, command) => command(document),
            Self::CopyAndPaste => document.transact(|tx| ops::paste(tx, &ops::copy_selected(tx), |_| DVec3::X)),
            Self::Delete => document.transact(ops::delete_selected),
            Self::Undo => document.undo().map(drop),
            Self::Redo => document.redo().map(drop),
        }
    }
}
