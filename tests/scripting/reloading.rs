//! Saving a script while the level runs.

use super::*;

fn adding(step: u32) -> String {
    format!("state = {{ n = 0 }}, tick = function(self) self.state.n += {step} end")
}

#[test]
fn a_save_keeps_state_and_timers_and_a_broken_one_keeps_the_old_code() {
    let timer =
        "begin = function(self) self:after(6 / 64, 'ring', 'x') end, ring = function(self, value) self.state.rang =";
    let (mut project, id) = Project::of_one(&format!("{}, {timer} 'old' end", adding(1)));
    project.tick(2);
    project.save("one", &class("one", &format!("{}, {timer} value end", adding(10))));
    project.tick(2);
    assert_eq!(project.state(id), r#"{n = 22}, ring("x") at tick 6"#);
    assert_eq!(project.world().recording().err(), Some("a script was reloaded"));

    project.save("one", &class("one", "tick = function(self)\nself.state.n += end"));
    project.tick(2);
    assert_eq!(project.state(id), r#"{n = 42, rang = "x"}"#);
    let [error] = &project.errors()[..] else { panic!("{:?}", project.errors()) };
    assert!(error.starts_with("scripts/one.luau, line 3: Expected") && error.ends_with("still runs)"), "{error}");
}

#[test]
fn a_save_starts_a_stopped_entity_again_and_repeats_a_failed_begin() {
    let (mut project, id) =
        Project::of_one(&format!("{},\nbegin = function(self) self.state.n = 5 + nil end", adding(1)));
    project.tick(2);
    let problem = project.session.problems().remove(0);
    assert_eq!((problem.file, problem.line, problem.object), (Some("scripts/one.luau".into()), Some(3), Some(id)));
    project.save("one", &class("one", &format!("{}, begin = function(self) self.state.n = 5 end", adding(1))));
    project.tick(2);
    assert_eq!(project.state(id), "{n = 7}");
    project.assert_no_errors();
}

#[test]
fn an_error_outlasts_its_run_until_a_script_is_saved_and_blocks_no_export() {
    let (mut project, _) = Project::of_one("begin = function() error('oh') end");
    project.session.stop();
    assert_eq!(project.errors(), ["scripts/one.luau, line 2: oh"]);
    assert!(!exported(&project.session.document, transom::export::Format::Pack).is_empty());
    project.save("one", &class("one", ""));
    project.assert_no_errors();
}

#[test]
fn new_fields_properties_defaults_and_inputs_apply_during_play() {
    let mut yard = Yard::new();
    let ids = [yard.add("", at("one", [0.0; 3])), yard.add("", at("one", [0.0; 3]).with("speed", 7.0))];
    let speed = |default: u32| format!("{{ name = 'speed', type = 'number', default = {default} }}");
    let first = format!(
        "properties = {{ {} }}, state = {{ gone = 1 }}, begin = function(self) self.state.gone = nil end",
        speed(1)
    );
    let mut project = Project::playing(&yard, &[("one", &class("one", &first))]);
    let second = format!(
        "properties = {{ {}, {{ name = 'extra', type = 'number', default = 100 }} }}, inputs = {{ 'add' }},
        state = {{ gone = 1, sum = 0 }}, tick = function(self) self.state.sum += 1000 end,
        receive = function(self) self.state.sum += self.properties.speed + self.properties.extra end",
        speed(2)
    );
    project.save("one", &class("one", &second));
    project.tick(1);
    ids.iter().for_each(|id| project.world().send(*id, "add", ""));
    assert_eq!(ids.map(|id| project.state(id)), ["{sum = 1102}", "{sum = 1107}"]);
}

#[test]
fn saving_a_module_reloads_its_class_and_bakes_nothing() {
    let mut yard = Yard::new();
    let id = yard.add("", at("one", [0.0; 3]));
    let one = format!("local step = require('./lib/step') {}", class("one", &adding(0).replace("+= 0", "+= step")));
    let mut project =
        Project::playing(&yard, &[("one", &one), ("lib/step", "return require('./unit')"), ("lib/unit", "return 1")]);
    project.tick(1);
    write(&project.folder.path().join("scripts/lib/unit.luau"), "return 50");
    project.session.document.reload_assets();
    assert!(!project.session.sync().assets.contains(&transom_core::AssetRef::classes()));
    project.tick(1);
    assert_eq!(project.state(id), "{n = 51}");
}
