//! The valley template. Its bevels, trims, moss and woods are made by the editor's own operations.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, FloatExt, Vec2, Vec3};
use transom_core::{Id, Properties, Role, Transform, Value};
use transom_document::{Dab, Document, EditError, Environment, ops};
use transom_level::array::Layout;
use transom_level::shape::Form;
use transom_level::spline::Purpose;
use transom_level::terrain::{LayerRule, noise};
use transom_level::{Array, Entity, Foliage, Group, Kind, Level, Object, Settings, Shape, Spline, Terrain};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};

use crate::levels::{brush, placed, prop};
use crate::scenery::ramp;

/// The height of the bridge's deck and the gatehouse's floor.
const DECK: f64 = 4.5;
const ASHLAR: &str = "ashlar.material";
const TRIMS: &str = "stone_trims.material";

fn river_at(z: f32) -> f32 {
    (z * 0.04).sin() * 13.0 * ramp(z.abs(), 0.0, 45.0)
}

fn height(at: Vec2) -> f32 {
    let rough = |scale: f32| noise(at / scale + scale);
    let aside = (at.x - river_at(at.y) * 0.6 - 6.0).abs() + rough(38.0) * 9.0 + rough(13.0) * 3.5 + rough(5.0) * 1.1;
    // The valley narrows to a gorge at each end.
    let aside = aside + ramp(at.y.abs(), 60.0, 125.0) * 34.0;
    let floor = 1.2
        + 3.2 * ramp((at.x - river_at(at.y)).abs(), 10.0, 21.0)
        + (rough(22.0) + 0.6) * 1.4 * ramp(at.length(), 30.0, 55.0);
    let walls = 5.0 * ramp(aside, 32.0, 47.0)
        + 19.0 * ramp(aside, 45.0, 51.0)
        + 15.0 * ramp(aside + rough(17.0) * 6.0, 61.0, 68.0);
    let tops = ramp(aside, 48.0, 125.0) * (20.0 + rough(47.0) * 12.0) + ramp(aside, 44.0, 50.0) * rough(7.0) * 0.9;
    floor.lerp(DECK as f32 - 0.1, ramp(at.distance(Vec2::new(26.0, 0.0)), 17.0, 9.0))
        + walls
        + tops
        + 30.0 * ramp(at.y.abs(), 135.0, 158.0)
}

fn terrain() -> Terrain {
    let mut terrain = Terrain::flat(5, 1.0);
    terrain.layers.extend(["cliff.material", "gravel.material"].map(|name| format!("starter/ground/{name}").into()));
    let shore = LayerRule { slope: [0.0, 90.0], height: [-10.0, -0.4], ..LayerRule::for_cliffs(5) };
    terrain.rules = vec![
        LayerRule { slope: [27.0, 90.0], height: [7.0, 200.0], ..LayerRule::for_cliffs(3) },
        shore,
        LayerRule::for_cliffs(4),
    ];
    // Coarser steps than it could hold keep the file small.
    terrain.change_all(|_, at, sample| sample.set_height((height(at) * 32.0).round() / 32.0));
    terrain
}

fn properties<const N: usize>(entries: [(&str, Value); N]) -> Properties {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn material(name: &str) -> (&'static str, Value) {
    ("material", format!("starter/materials/{name}").into())
}

fn spline(name: &str, purpose: Purpose, points: impl IntoIterator<Item = DVec3>, properties: Properties) -> Object {
    let role = if purpose == Purpose::River { Role::Water } else { Role::Solid };
    Object::new(name, Kind::Spline(Spline { properties, role, ..Spline::new(purpose, points) }))
}

fn shape(name: &str, form: Form, base: [f64; 3], size: [f64; 3], yaw: f64, properties: Properties) -> Object {
    let transform = Transform { scale: size.into(), ..placed(base, 0.0, yaw) };
    Object::new(name, Kind::Shape(Shape { properties, ..Shape::new(form, transform) }))
}

fn on_ground([x, z]: [f32; 2]) -> DVec3 {
    DVec3::new(x.into(), ((height(Vec2::new(x, z)) * 8.0).round() / 8.0).into(), z.into())
}

struct Draft(Vec<Object>);

impl Draft {
    fn add(&mut self, parent: Option<Id>, object: Object) -> Id {
        self.0.push(object.under(parent));
        Id(self.0.len() as u64)
    }

    fn group(&mut self, name: &str) -> Option<Id> {
        Some(self.add(None, Object::new(name, Kind::Group(Group::default()))))
    }

    fn array(
        &mut self,
        parent: Option<Id>,
        name: &str,
        layout: Layout,
        [origin, offset]: [[f64; 3]; 2],
        count: u32,
    ) -> Option<Id> {
        let array = Array {
            properties: properties([("count", count.into())]),
            ..Array::new(layout, origin.into(), offset.into())
        };
        Some(self.add(parent, Object::new(name, Kind::Array(array))))
    }

    fn landscape(&mut self) {
        self.add(None, Object::new("", Kind::Terrain(terrain())));
        let road = || properties([("width", 4.0.into()), ("shoulder", 3.5.into()), ("layer", 6.into())]);
        let west = [[-14.0, 92.0], [-10.0, 66.0], [-17.0, 42.0], [-27.0, 20.0], [-27.0, 5.0]].map(on_ground);
        let east = [[36.0, -5.0], [35.0, -24.0], [17.0, -48.0], [12.0, -76.0]].map(on_ground);
        let at_deck = |x: f64| DVec3::new(x, DECK - 0.0625, 0.0);
        self.add(None, spline("West road", Purpose::Road, west.into_iter().chain([-21.0, -17.0].map(at_deck)), road()));
        self.add(None, spline("East road", Purpose::Road, [17.0, 28.0].map(at_deck).into_iter().chain(east), road()));
        let course = (-7..=7)
            .map(|step| f64::from(step) * 18.0)
            .map(|z| DVec3::new(river_at(z as f32).round().into(), 0.5 - z / 288.0, z));
        let river =
            properties([("width", 17.0.into()), ("depth", 1.75.into()), ("layer", 6.into()), ("shoulder", 4.0.into())]);
        self.add(None, spline("", Purpose::River, course, river));
        let fence = [[-30.5, 6.0], [-30.5, 20.0], [-20.5, 43.0]].map(on_ground);
        let rail = [("width", 0.12.into()), ("lift", 0.85.into()), ("sides", 6.into()), material("planks.png")];
        let rail = self.add(None, spline("Fence rail", Purpose::Sweep, fence, properties(rail)));
        let posts = Array {
            properties: properties([("spline", rail.to_value()), ("count", 15.into())]),
            ..Array::new(Layout::Spline, fence[0], DVec3::ZERO)
        };
        let posts = Some(self.add(None, Object::new("Fence posts", Kind::Array(posts))));
        self.add(
            posts,
            brush(
                "Post",
                (fence[0] - DVec3::new(0.09, 0.75, 0.09)).into(),
                (fence[0] + DVec3::new(0.09, 1.15, 0.09)).into(),
                "planks",
            ),
        );
        for ([x, z], scale) in [
            ([-8.0, 13.0], 1.6),
            ([-9.5, 15.0], 0.9),
            ([9.0, 21.0], 2.0),
            ([-7.5, -14.0], 1.4),
            ([4.0, 30.0], 1.7),
            ([7.0, -9.0], 1.1),
        ] {
            let mut rock = prop("Rock", [x, 0.25, z], x * 40.0, "");
            rock.transform_mut().into_iter().for_each(|transform| transform.scale *= scale);
            self.add(None, rock);
        }
    }

    fn bridge(&mut self) {
        let bridge = self.group("Bridge");
        let arches = self.array(bridge, "Arches", Layout::Line, [[-12.0, 1.0, 0.0], [6.0, 0.0, 0.0]], 5);
        let arch = properties([("filled", true.into()), ("segments", 10.into()), material(ASHLAR)]);
        self.add(arches, shape("", Form::Arch, [-12.0, 1.0, 0.0], [6.0, 3.25, 5.0], 0.0, arch));
        let piers = self.array(bridge, "Piers", Layout::Line, [[-15.0, -2.0, 0.0], [6.0, 0.0, 0.0]], 6);
        self.add(piers, brush("Pier", [-15.75, -2.0, -3.25], [-14.25, 1.25, 3.25], ASHLAR));
        for z in [-2.75, 2.75] {
            self.add(piers, brush("Buttress", [-15.375, 1.0, z - 0.375], [-14.625, 5.75, z + 0.375], ASHLAR));
        }
        self.add(bridge, brush("Deck", [-18.0, 4.25, -2.5], [18.0, DECK, 2.5], "worn_paving.material"));
        for x in [-18.0, 15.0] {
            self.add(bridge, brush("Abutment", [x, 0.0, -2.5], [x + 3.0, 4.25, 2.5], ASHLAR));
        }
        let walls = [
            ("Parapets", "beam", 0.375, 0.875, 2.4375, 0.0),
            ("Coping", "kerb", 0.5, 0.125, 2.4375, 0.875),
            ("Cornice", "pipe", 0.25, 0.25, 2.625, -0.125),
        ];
        for (name, profile, width, height, aside, lift) in walls {
            let sweep = [
                ("profile", profile.into()),
                ("width", width.into()),
                ("height", height.into()),
                ("aside", aside.into()),
                ("lift", lift.into()),
                ("both_sides", true.into()),
                material(ASHLAR),
            ];
            self.add(
                bridge,
                spline(name, Purpose::Sweep, [-18.0, 18.0].map(|x| DVec3::new(x, DECK, 0.0)), properties(sweep)),
            );
        }
    }

    fn gatehouse(&mut self) {
        let house = self.group("Gatehouse");
        let vault = properties([
            ("filled", true.into()),
            ("thickness", 0.25.into()),
            ("segments", 10.into()),
            material(ASHLAR),
        ]);
        self.add(house, shape("Gate", Form::Arch, [22.0, 7.25, 0.0], [4.5, 2.25, 6.0], 90.0, vault));
        let blocks = [
            ("Floor", [18.0, 3.5, -2.5], [26.0, DECK, 2.5], "worn_paving.material"),
            ("Upper floor", [19.0, 9.5, -2.25], [25.0, 13.0, 2.25], ASHLAR),
            ("Band", [18.875, 9.625, -2.25], [25.125, 9.875, 2.25], TRIMS),
            ("Cornice", [18.75, 13.0, -2.25], [25.25, 13.5, 2.25], TRIMS),
            ("Arms", [18.875, 10.375, -1.0], [19.0, 12.375, 1.0], TRIMS),
        ];
        for (name, from, to, material) in blocks {
            self.add(house, brush(name, from, to, material));
        }
        let merlons = self.array(house, "Merlons", Layout::Line, [[19.0, 13.5, -1.5], [0.0, 0.0, 1.5]], 3);
        for x in [18.75, 24.75] {
            self.add(merlons, brush("Merlon", [x, 13.5, -1.9375], [x + 0.5, 14.375, -1.0625], ASHLAR));
        }
        let towers = self.array(house, "Towers", Layout::Line, [[22.0, DECK, -4.75], [0.0, 0.0, 9.5]], 2);
        let blocks = [
            ("Plinth", [18.0, 2.5, -7.625], [26.0, 5.5, -1.875], ASHLAR),
            ("Tower", [18.25, 5.5, -7.375], [25.75, 15.5, -2.125], ASHLAR),
            ("Band", [18.125, 9.5, -7.5], [25.875, 10.0, -2.0], TRIMS),
            ("Cornice", [18.0, 15.5, -7.625], [26.0, 16.0, -1.875], TRIMS),
            ("Window", [18.1875, 6.75, -5.25], [25.8125, 8.75, -4.25], TRIMS),
            ("Window", [18.1875, 12.0, -5.25], [25.8125, 14.0, -4.25], TRIMS),
            ("Window", [21.5, 12.0, -7.4375], [22.5, 14.0, -2.0625], TRIMS),
        ];
        for (name, from, to, material) in blocks {
            self.add(towers, brush(name, from, to, material));
        }
        let roof = properties([("sides", 4.into()), ("top", 0.08.into()), material("slate.material")]);
        self.add(towers, shape("Roof", Form::Cone, [22.0, 16.0, -4.75], [8.5, 5.0, 6.25], 0.0, roof));
        self.add(house, brush("Lantern", [21.875, 8.75, -0.125], [22.125, 9.25, 0.125], "lamp.material"));
        let lamp = Entity::new("point_light", placed([22.0, 8.25, 0.0], 0.0, 0.0)).with("color", vec![1.0, 0.72, 0.42]);
        self.add(house, Object::new("", Kind::Entity(lamp.with("range", 7.0).with("brightness", 0.6))));
    }

    fn woods(&mut self) -> Vec<Id> {
        let tree = |density: f64, trunk: f64, [low, high]: [f64; 2]| {
            properties([
                ("density", density.into()),
                ("trunk", trunk.into()),
                ("min_height", low.into()),
                ("max_height", high.into()),
                ("max_slope", 34.0.into()),
            ])
        };
        let grass = [
            ("kind", "grass".into()),
            ("density", 5.0.into()),
            ("align", 0.7.into()),
            ("min_scale", 0.5.into()),
            ("max_scale", 0.9.into()),
            ("max_height", 12.0.into()),
            ("layer", 1.into()),
        ];
        let all = [
            ("Pine", tree(0.03, 0.25, [6.5, 200.0])),
            ("Oak", tree(0.005, 0.35, [4.75, 9.0])),
            ("Birch", tree(0.008, 0.15, [4.75, 30.0])),
            ("Bush", tree(0.014, 0.0, [1.5, 40.0])),
            ("Grass", properties(grass)),
        ];
        let add = |(seed, (name, mut own)): (u32, (&str, Properties))| {
            own.extend(properties([
                ("model", format!("starter/plants/{}.dse", name.to_lowercase()).into()),
                ("keeps_out", true.into()),
            ]));
            self.add(None, Object::new(name, Kind::Foliage(Foliage { properties: own, seed, ..Foliage::default() })))
        };
        (1..).zip(all).map(add).collect()
    }
}

/// `content` is the folder that holds `starter`.
pub fn level(content: &Path) -> Result<Level, EditError> {
    let mut draft = Draft(Vec::new());
    draft.landscape();
    draft.bridge();
    draft.gatehouse();
    let species = draft.woods();
    let entities = [
        Entity::new("sun", placed([-20.0, 20.0, 4.0], -44.0, -22.0)).with("color", vec![1.0, 0.93, 0.8]),
        Entity::new("clouds", placed([-24.0, 20.0, 4.0], 0.0, 60.0)),
        Entity::new("player_start", placed([-20.0, DECK, 0.0], 0.0, -90.0)),
    ];
    draft.0.extend(entities.map(|entity| Object::new("", Kind::Entity(entity))));
    let settings =
        Settings { properties: properties([("fog", 0.03.into()), (ENCLOSURE, OUTDOOR.into())]), ..Settings::default() };
    let level = Level { settings: Arc::new(settings), ..Level::from_objects(draft.0) };

    let mut document = Document::new(level.clone(), content, &Environment::default());
    let named = |names: &[&str]| {
        let brushes = level.objects.iter().filter(|(_, object)| object.brush().is_some());
        Vec::from_iter(brushes.filter(|(_, object)| names.contains(&object.name.as_str())).map(|(id, _)| *id))
    };
    document.transact(|tx| {
        tx.select(named(&["Band", "Cornice", "Arms", "Window"]));
        ops::paint_selected(tx, &format!("starter/materials/{TRIMS}").into())?;
        for (names, width, segments) in
            [(&["Tower", "Plinth", "Pier"], 0.25, 1), (&["Merlon", "Buttress", "Post"], 0.0625, 2)]
        {
            tx.select(named(names));
            ops::bevel_selected(tx, width, segments)?;
        }
        let damp = [
            [18.0, 4.25, -6.5],
            [18.25, 5.75, -7.25],
            [18.0, 4.5, -3.0],
            [21.0, 4.75, -7.5],
            [-15.0, 0.75, 3.25],
            [-15.5, 0.5, -2.0],
        ];
        for center in damp.map(Vec3::from) {
            let dab = Dab { center, radius: 1.75, strength: 1.0 };
            (0..2).try_for_each(|_| ops::blend(tx, dab, Vec3::ZERO, Some(&"starter/ground/moss.png".into())))?;
        }
        ops::fill_terrain(tx, &species, 1.0)
    })?;
    Ok(document.level().clone())
}
