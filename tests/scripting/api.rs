//! What scripts can do to a level. Their own `assert`s fail as errors of the run.

use transom_core::Transform;
use transom_geometry::Camera;
use transom_level::replay::Input;
use transom_level::{Kind, Placement};
use transom_world::ViewSettings;
use transom_world::sim::prompt;

use super::*;
use crate::support::pilot::{FORWARD, Pilot};

/// The entity runs `code` in `begin`, and `later` half a second after.
fn run(mut yard: Yard, fields: &str, code: &str, later: &str) -> Project {
    let id = yard.add("One", at("one", [0.0, 1.0, 0.0]));
    let fields = format!(
        "{fields} begin = function(self) {code} self:after(0.5, 'later') end,
        later = function(self) {later} self.state = {{ done = true }} end"
    );
    let helper = "properties = { { name = 'tint', type = 'color' }, { name = 'boss', type = 'entity' } },
        inputs = { 'poke' }, begin = function(self) game.set('heard', { self.properties.tint, self.properties.boss }) end,
        receive = function(self, input, value) game.set('poked', { game.get('heard') ~= nil, value, self:activator() }) end";
    let mut project = Project::playing(&yard, &[("one", &class("one", &fields)), ("helper", &class("helper", helper))]);
    project.tick(33);
    project.assert_no_errors();
    assert_eq!(project.state(id), "{done = true}");
    project
}

#[test]
fn a_script_finds_reads_and_drives_other_entities() {
    let mut yard = Yard::new();
    yard.add("Lamp 1", at("point_light", [5.0, 2.0, 0.0]).with("range", 3.0));
    yard.add("Lamp 2", at("point_light", [15.0, 2.0, 0.0]));
    let code = "local lamp = game.find('lamp 1')[1]
        assert(#game.find('Lamp*') == 2 and #game.find_class('point_light') == 2)
        assert(#game.find_near(vector.create(5, 2, 0), 1) == 1 and game.find_near(vector.create(5, 2, 0), 1)[1] == lamp)
        assert(game.name(lamp) == 'Lamp 1' and game.class(lamp) == 'point_light' and game.property(lamp, 'range') == 3)
        assert(game.position(lamp) == vector.create(5, 2, 0) and game.is_present(lamp) and game.is_enabled(lamp))
        assert(game.send(lamp, 'disable') and game.is_enabled(lamp) == false)
        game.remove(lamp)
        assert(game.position(lamp) == nil and game.send(lamp, 'enable') == false)
        game.hurt_player(30)
        assert(game.teleport(game.player, vector.create(4, 0, 4), 90))";
    let mut project = run(yard, "", code, "assert(game.time() == 0.5 and math.round(game.yaw(game.player)) == 90)");
    let player = project.world().me();
    assert!(player.health == 70.0 && player.feet.distance([4.0, 0.0, 4.0].into()) < 0.1);
}

#[test]
fn a_script_spawns_copies_and_pushes() {
    let mut yard = Yard::new();
    yard.store("Cube", "prop");
    let code =
        "local helper = game.spawn('helper', vector.one, 45, { tint = vector.create(1, 0.5, 0), boss = self.id })
        assert(game.send(helper, 'poke', 2.5) and game.get('poked') == nil and math.round(game.yaw(helper)) == 45)
        local stored = game.find('Cube')[1]
        self.state.cube = game.copy(stored, vector.create(5, 3, 0))
        assert(game.is_present(stored) == false and game.push(self.state.cube, vector.create(4, 0, 0)).x == 4)";
    let later = "local heard, poked = game.get('heard'), game.get('poked')
        assert(heard[1] == vector.create(1, 0.5, 0) and heard[2] == self.id)
        assert(poked[1] and poked[2] == '2.5' and poked[3] == self.id)
        assert(game.position(self.state.cube).x > 6.5)";
    run(yard, "", code, later);
}

#[test]
fn a_script_casts_rays_and_finds_paths() {
    let mut yard = Yard::new();
    yard.brush([-3.0, 0.0, -3.0], [3.0, 3.0, -2.0], GREY);
    yard.add("", at("ai_seed", [0.0, 0.0, 1.0]));
    let code = "local hit = game.cast_ray(self:position(), vector.create(0, 0, -1), 10)
        assert(math.abs(hit.distance - 2) < 0.01 and math.abs(hit.point.z + 2) < 0.01 and hit.entity == nil)
        assert(game.cast_ray(self:position(), vector.create(0, 1, 0), 10) == nil)
        local widest = 0
        for _, point in game.find_path(self:position(), vector.create(0, 0, -5)) do
            widest = math.max(widest, math.abs(point.x))
        end
        assert(widest > 3 and game.find_path(self:position(), vector.create(500, 0, 0)) == nil)";
    run(yard, "", code, "");
}

#[test]
fn a_script_is_seen_and_heard() {
    let fields = format!(
        "properties = {{ {{ name = 'model', type = 'model', default = '{FIGURE}' }},
        {{ name = 'noise', type = 'sound', default = 'starter/sounds/hum.wav' }},
        {{ name = 'puff', type = 'script', default = 'starter/effects/fire.aur' }} }},"
    );
    let code = "self:play_sound('noise') self:play_effect('puff', nil, nil, 2) self:play_clip('walk')
        self:set_skin(1) self:set_hidden(true) self:set_message('Hello') self:set_door(true)";
    let mut project = run(Yard::new(), &fields, code, "");
    let world = project.world();
    let own = world.entities.get(Id(3)).unwrap();
    assert!(own.appearance.hidden && own.appearance.skin == 1 && own.mover.is_open);
    assert!(
        world.particle_count() > 0
            && world.messages() == ["Hello"]
            && world.heard(&world.player_camera().unwrap()).len() == 1
    );
}

#[test]
fn a_solid_is_used_and_moves_and_a_volume_is_a_checkpoint() {
    let mut yard = Yard::new();
    let gate = yard.add("", at("gate_of_ours", [0.0, 0.0, 5.0]));
    let pad = yard.add("", boxed("pad", [-1.0, 0.0, 6.5], [1.0, 1.0, 8.5]));
    let gate_fields = format!(
        "body = 'solid', properties = {{ {{ name = 'model', type = 'model', default = '{CRATE}' }} }},
        begin = function(self) self:set_ticking(false) end, used = function(self) self:set_ticking(true) end,
        tick = function(self) self.state.blocker = self:move_to(vector.create(2, 0, 0)) end"
    );
    let pad_fields = "body = 'volume', touched = function(self) self:set_checkpoint() self.state = self:visitors() end";
    let scripts = [("gate", &*class("gate_of_ours", &gate_fields)), ("pad", &class("pad", pad_fields))];
    let mut project = Project::playing(&yard, &scripts);
    project.world().walk_to(0.0, 6.8);
    assert_eq!((project.state(pad).as_str(), now(project.world(), gate).position.x), (r#"{"ffffffffffffffff"}"#, 0.0));
    project.world().use_at([0.0, 0.4, 5.0]);
    project.world().send(transom_world::PLAYER, "kill", "");
    project.world().run_for(2.0);
    assert!(now(project.world(), gate).position.x == 2.0 && (project.world().me().feet.z - 7.5).abs() < 0.1);
    project.assert_no_errors();
}

#[test]
fn a_script_gives_items_objectives_and_messages() {
    let code = "game.give_item('Fuse', 3) game.give_item('Key')
        assert(game.take_item('Fuse') and not game.take_item('Fuse', 3) and game.item_count('Fuse') == 2)
        game.set_objective('Run') game.set_objective('Hide') game.set_objective('Rest')
        game.set_objective('Run', true) game.remove_objective('Hide')
        game.show_message('Brief', 0.25) game.show_message('Long')
        assert(game.hurt(game.player, 25) and game.health() == 75 and game.full_health() == 100)
        assert(game.aim().z == -1 and game.eyes().y > 1.4)";
    let mut project = run(Yard::new(), "", code, "");
    let (hash, state) = (project.world().state_hash(), project.world().sim.player_state.clone());
    assert_eq!(state.items, [("Fuse".into(), 2), ("Key".into(), 1)].into());
    let objectives = Vec::from_iter(state.objectives.iter().map(|objective| (&*objective.text, objective.is_done)));
    assert_eq!(objectives, [("Run", true), ("Rest", false)]);
    assert_eq!(Vec::from_iter(state.messages.iter().map(|message| &*message.text)), ["Long"]);
    assert!(project.world().context().take_item("Key", 1));
    let with_no_key = project.world().state_hash();
    project.world().context().set_objective("Rest", true).unwrap();
    assert!(hash != with_no_key && with_no_key != project.world().state_hash());
}

#[test]
fn a_script_spawns_built_in_classes_and_stored_models_and_breaks_things() {
    let mut yard = Yard::new();
    yard.store("Cube", "prop");
    let barrel = Placement::new(&"starter/models/barrel.dse".into(), Transform::at([31.0, 0.5, 1.0].into()));
    yard.push("Barrel", Kind::Model(barrel));
    yard.add("Box", at("breakable", [-5.0, 0.0, 0.0]));
    let code = "self.state.cube = game.spawn('prop', vector.create(5, 3, 0), 0, { mass = 5 })
        local box = game.find('Box')[1]
        assert(not game.hurt(self.state.cube, 1000) and game.hurt(box, 30) and game.is_present(box))
        assert(game.hurt(box, 30) and game.is_present(box) == nil)
        self.state.barrel = game.copy(game.find('Barrel')[1], vector.create(9, 0, 9))
        game.dissolve(game.copy(game.find('Cube')[1], vector.one))";
    let later = "assert(game.position(self.state.cube).y < 2.5 and #game.find_class('prop') == 1)
        assert(game.cast_ray(vector.create(9, 5, 9), vector.create(0, -1, 0), 9).entity == self.state.barrel)";
    run(yard, "spawns = { 'prop' },", code, later);
}

#[test]
fn a_ray_and_its_beam_go_through_portals() {
    let mut yard = Yard::new();
    yard.brush([-3.0, 0.0, -3.0], [3.0, 3.0, -2.0], GREY);
    yard.brush([-3.0, 0.0, 12.0], [9.0, 3.0, 13.0], GREY);
    yard.brush([4.0, 0.0, -3.0], [9.0, 3.0, -2.0], GREY);
    let exit = yard.add("", at("portal", [6.0, 1.2, -2.0]));
    yard.add("", at("portal", [0.0, 1.2, -2.0]).with("linked", exit.to_value()));
    let fields = format!("properties = {{ {{ name = 'beam', type = 'model', default = '{CRATE}' }} }},");
    let later = "local trace = game.trace_ray(self:to_world(vector.zero), vector.create(0, 0, -1), 50, self.id)
        local function near(one, other) return vector.magnitude(one - other) < 0.02 end
        assert(#trace.points == 4 and near(trace.points[3], vector.create(6, 1, -2)) and trace.direction.z > 0.99)
        assert(near(trace.hit.point, vector.create(6, 1, 12)) and trace.hit.normal.z < -0.99)
        assert(math.round(trace.hit.distance) == 16 and game.cast_ray(vector.one, -trace.direction, 9).normal.z > 0.99)
        assert(game.trace_ray(self:position(), game.eyes() - self:position(), 50).hit.entity == game.player)
        self:set_beam('beam', trace.points)";
    let mut project = run(yard, &fields, "", later);
    let view = ViewSettings::new(Camera::looking_at([3.0, 9.0, 9.0].into(), [3.0, 0.0, 2.0].into()), 1.5);
    let frame = project.world().frame(&view);
    let stretched = frame.main.copies.iter().flat_map(|copies| copies.places());
    let lengths = stretched.map(|placed| placed.transform.z_axis.length().round()).filter(|length| *length > 1.0);
    assert_eq!(Vec::from_iter(lengths), [2.0, 14.0]);
}

#[test]
fn the_prompt_names_what_the_use_key_would_do() {
    let mut yard = Yard::new();
    yard.add("", at("turning_door", [0.0, 0.0, 0.0]));
    yard.add("", at("sliding_door", [4.0, 0.0, 0.0]));
    yard.add("", at("prop", [8.0, 0.0, 0.0]));
    yard.add("", at("one", [-4.0, 0.0, 0.0]));
    let fields = format!(
        "body = 'solid', properties = {{ {{ name = 'model', type = 'model', default = '{CRATE}' }} }},
        used = function(self) self:set_prompt('Again') end"
    );
    let mut project = Project::playing(&yard, &[("one", &class("one", &fields))]);
    let world = project.world();
    let prompt = |world: &World| prompt::current(&world.scene, &world.entities, &world.sim).unwrap_or_default();
    world.face([0.0, 1.0, 0.0]);
    assert_eq!(prompt(world), "");
    for (x, expected) in [(-4.0, ["Use", "Again"]), (4.0, ["", ""]), (8.0, ["Pick up", "Drop"])] {
        world.walk_to(x, 1.8);
        world.face([x, 0.4, 0.0]);
        let before = prompt(world);
        world.step(&Input { interact: true, ..Input::default() });
        assert_eq!([before, prompt(world)], expected);
    }
    world.use_at([8.0, 1.0, 0.0]);
    world.walk_to(0.0, 1.8);
    world.face([0.0, 1.0, 0.0]);
    assert_eq!(prompt(world), "Open");
}

#[test]
fn the_games_values_are_there_when_the_next_level_begins() {
    let mut yard = Yard::new();
    let id = yard.add("", at("one", [0.0, 1.0, 0.0]));
    yard.add("", boxed("change_level", [-1.0, 0.0, 7.0], [1.0, 2.0, 8.0]).with("level", "next"));
    let fields = "begin = function(self) self.state.before = game.get('keys') game.set('keys', { 'red' }) end";
    let mut project = Project::playing(&yard, &[("one", &class("one", fields))]);
    assert_eq!(project.state(id), "{}");
    project.world().hold(FORWARD, 1.0);
    let next = (project.world().baked().clone(), project.session.document.assets().clone());
    project.world().change_level(|_| Ok(next));
    assert_eq!(project.state(id), r#"{before = {"red"}}"#);
    project.session.play(None);
    assert_eq!(project.state(id), "{}");
}

#[test]
fn a_wrong_call_says_what_is_wrong_on_the_callers_line() {
    for (code, cause) in [
        ("self:fire('none')", "fire: the class has no output \"none\""),
        ("self.fire('none')", "call it as self:fire(…), on the self of the running callback"),
        ("self:after(1, 'none')", "after: the class has no function \"none\""),
        ("self:place(1)", "place: argument 1 must be a finite vector, not 1"),
        ("self:place(vector.one * 1e9)", "place: a position must be within 100 km of the origin"),
        ("self:play_sound('a.wav')", "play_sound: the class has no property \"a.wav\" of the type \"sound\""),
        ("self.count = 1", "self.count would be lost after this callback: keep it in self.state"),
        ("self.properties.bone = 1", "attempt to modify a readonly table"),
        ("game.send('face', 'open')", "send: argument 1 must be an entity, not \"face\""),
        ("game.send(self.id, 'open')", "send: one has no input \"open\""),
        ("game.spawn('prop', vector.one)", "spawn: add \"prop\" to the class's list `spawns`"),
        ("game.spawn('none', vector.one)", "spawn: there is no class \"none\""),
        ("game.give_item('Key', -1)", "give_item: argument 2 must be a whole number from 0, not -1"),
        ("game.give_item(string.rep('x', 65))", "give_item: an item's name must have 1 to 64 bytes"),
        ("game.set_objective('')", "set_objective: an objective must have 1 to 256 bytes"),
        ("game.spawn('one', vector.one, 0, { size = 1 })", "spawn: one has no property \"size\""),
        ("game.set('f', { print })", "set: value[1] is a function, which cannot be kept"),
        ("math.random(0)", "random: the interval is empty"),
        ("string.find(nil, 'a')", "invalid argument #1"),
    ] {
        let errors = Project::of_one(&format!("begin = function(self)\n{code}\nend")).0.errors();
        assert!(errors[0].starts_with(&format!("scripts/one.luau, line 3: {cause}")), "{code}: {errors:?}");
    }
}
