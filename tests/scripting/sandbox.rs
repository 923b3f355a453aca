//! Scripts that do harm, by mistake or not.

use transom::export::Format;
use transom_runtime::{Game, Pack};

use super::harmful::{HARMFUL, TOO_LONG};
use super::*;

#[track_caller]
fn assert_named(errors: &[String], code: &str, line: u32, cause: &str) {
    let is_named =
        |error: &String| error.starts_with(&format!("scripts/bad.luau, line {line}: ")) && error.contains(cause);
    assert!(errors.len() == 1 && is_named(&errors[0]), "{code}: {errors:?}");
}

fn counter() -> String {
    class("counter_of_ticks", "state = { n = 0 }, tick = function(self) self.state.n += 1 end")
}

#[test]
fn harm_in_a_callback_is_named_and_stops_only_that_entity() {
    let mut yard = Yard::new();
    let bad = yard.add("", at("bad", [0.0; 3]));
    let others =
        [yard.add("", at("bad", [1.0, 0.0, 0.0]).with("kind", true)), yard.add("", at("counter_of_ticks", [0.0; 3]))];
    for (code, cause) in HARMFUL {
        let fields = format!(
            "properties = {{ {{ name = 'kind', type = 'flag' }} }}, state = {{ n = 0 }},\n\
             tick = function(self) self.state.n += 1 if self.properties.kind then return end\n{code}\nend"
        );
        let mut project = Project::playing(&yard, &[("bad", &class("bad", &fields)), ("counter", &counter())]);
        project.tick(3);
        assert_named(&project.errors(), code, 4, cause);
        assert_eq!(project.state(bad), "stopped by an error, {n = 0}", "{code}");
        assert_eq!(others.map(|id| project.state(id)), ["{n = 3}"; 2], "{code}");
    }
}

#[test]
fn harm_at_the_top_of_a_file_is_named_and_leaves_unsaved_work() {
    let mut project = Project::new(&Yard::new(), &[]);
    write(&project.folder.path().join("secret.luau"), "return 'secret'");
    let document = &mut project.session.document;
    document.edit("Rename", |tx| tx.change([Id(1)], |object| object.name = "Unsaved".into())).unwrap();
    for (code, cause) in HARMFUL {
        project.save("bad", &format!("\n{code}\nreturn {{ name = 'bad' }}"));
        assert_named(&project.errors(), code, 2, cause);
    }
    assert_eq!(project.session.document.object(Id(1)).unwrap().name, "Unsaved");
}

#[test]
fn a_pack_with_a_thousand_endless_loops_plays_on() {
    let mut yard = Yard::new();
    (0..1000).for_each(|_| _ = yard.add("", at("bad", [0.0; 3])));
    yard.add("", at("finisher", [0.0; 3]));
    let bad = class("bad", "tick = function() while true do end end");
    let project = Project::new(&yard, &[("bad", &bad), ("finisher", &class("finisher", "tick = game.finish"))]);
    let mut game = Game::new(&Pack::from_bytes(&exported(&project.session.document, Format::Pack)).unwrap());
    game.advance(0.25, &Default::default());
    assert!(game.script_errors().all(|error| error.starts_with("scripts/bad.luau, line 2: it ran too long")));
    assert!(game.script_errors().count() > 0 && game.is_finished());
}

#[test]
fn hogs_that_work_through_the_api_are_stopped() {
    for (code, cause) in [
        ("for i = 1, 1e9 do game.spawn('one', vector.zero) end", TOO_LONG),
        ("for i = 1, 1e9 do game.set(tostring(i), string.rep('x', 6e4)) end", "the game's values may take 4 MiB"),
        ("for i = 1, 1e9 do self:after(1, 'begin') end", "an entity may have 64 timers"),
        ("self.state.all = table.create(1e5, 0)", "takes it past its limit of 256 KiB"),
        ("for i = 1, 1e9 do print(i) end", TOO_LONG),
    ] {
        let fields = format!("begin = function(self) if game.time() > 0 then return end {code} end");
        let (project, _) = Project::of_one(&fields);
        assert!(project.errors()[0].contains(cause), "{code}: {:?}", project.errors());
    }
}

#[test]
fn text_that_is_no_script_is_refused() {
    let mut project = Project::new(&Yard::new(), &[]);
    for (text, cause) in [
        ("\u{6}\u{3}\u{1}bytecode".into(), "scripts/bad.luau"),
        (format!("return {}", "(".repeat(100_000)), "recursion depth"),
        (format!("return 1{}", "+1".repeat(100_000)), "recursion depth"),
        (format!("return a{}", ".b".repeat(100_000)), "recursion depth"),
        (" ".repeat(600_000), "may have 512 KiB of text"),
    ] {
        project.save("bad", &text);
        assert!(project.errors()[0].contains(cause), "{:?}", project.errors());
    }
}

#[test]
fn nothing_that_a_script_can_see_differs_between_runs() {
    let fields = "begin = function(self)
        self.state.texts = { tostring({}), `{print}`, string.format('%*', {}), select(2, pcall(error, 'caught', 0)) }
        self.state.absent = not (gcinfo or collectgarbage or math.randomseed or debug or coroutine or getfenv or newproxy)
    end,
    tick = function(self) game.set('dice', { math.random(), math.random(6), math.random(-3, 3) }) end";
    let [hashes, again] = [(); 2].map(|()| {
        let (mut project, id) = Project::of_one(fields);
        assert_eq!(project.state(id), r#"{absent = true, texts = {"table", "function", "table", "caught"}}"#);
        project.tick(2);
        project.assert_no_errors();
        project.world().state_hash()
    });
    assert_eq!(hashes, again);
    let (mut other, _) = Project::of_one(&fields.replace("math.random(6)", "7"));
    other.tick(2);
    assert_ne!(other.world().state_hash(), hashes, "the game's values must count in the hash");
}
