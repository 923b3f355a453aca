//! What scripts declare, and which files go with them.

use transom::export::{Exporter, Format};
use transom_document::ops;
use transom_scene::pack::Pack;

use super::*;

#[test]
fn a_wrong_declaration_is_named_with_its_file_and_line() {
    let mut project =
        Project::new(&Yard::new(), &[("a", &class("taken", "")), ("lib/loop", "\nreturn require('./loop')")]);
    for (text, error) in [
        ("return 1".into(), "scripts/b.luau: it must return a class"),
        ("return {}".into(), "scripts/b.luau: the class needs a name"),
        (class("b", "body = 'liquid'"), "scripts/b.luau, line 2: unknown variant `liquid`"),
        (
            class("b", "properties = {\n{ name = 'size', type = 'number', max = 1, default = 2 } }"),
            "scripts/b.luau, line 3: the default of \"size\" must be",
        ),
        (class("b", "state = { f = print }"), "scripts/b.luau: state.f is a function"),
        (
            "\nrequire('./lib/none')".into(),
            "scripts/b.luau, line 2: cannot read scripts/lib/none.luau: there is no such",
        ),
        ("require('./lib/loop')".into(), "scripts/lib/loop.luau, line 2: requiring scripts/lib/loop.luau goes round"),
        ("game.time()".into(), "scripts/b.luau, line 1: game.time works only within a callback"),
        (class("taken", ""), "scripts/b.luau: there is a class \"taken\" already"),
    ] {
        project.save("b", &text);
        assert!(matches!(&project.errors()[..], [only] if only.starts_with(error)), "{text}: {:?}", project.errors());
        assert!(Exporter::new(&[&project.session.document], Format::Pack).is_err());
    }
    project.save("b", &class("b", "outpts = {}"));
    let [problem] = &project.session.problems()[..] else { panic!("{:?}", project.session.problems()) };
    assert!(problem.message.starts_with("scripts/b.luau, line 2: the key \"outpts\""), "{problem}");
}

#[test]
fn wires_to_a_script_are_checked_and_a_deleted_script_leaves_an_unknown_class() {
    let mut yard = Yard::new();
    let id = yard.add("", at("one", [0.0, 1.0, 0.0]));
    yard.wire(id, "rang", id, "ring");
    let mut project = Project::new(&yard, &[("one", &class("one", "inputs = { 'ring' }, outputs = { 'rang' }"))]);
    let kinds =
        |project: &Project| Vec::from_iter(project.session.problems().iter().map(|problem| problem.kind.name()));
    assert_eq!(kinds(&project), [""; 0]);
    project.save("one", &class("one", "outputs = { 'rang' }"));
    assert_eq!(kinds(&project), ["unknown-input"]);
    std::fs::remove_file(project.folder.path().join("scripts/one.luau")).unwrap();
    project.session.document.reload_assets();
    assert!(kinds(&project).contains(&"unknown-class"));
}

#[test]
fn a_pack_and_a_paste_bring_scripts_with_their_modules_and_default_assets() {
    let fields = "properties = { { name = 'noise', type = 'sound', default = 'own.wav' } }";
    let one = format!("require('./lib/used') {}", class("one", fields));
    let scripts = [("one", one.as_str()), ("lib/used", "return 1"), ("lib/unused", "return 2")];
    let project_of = |yard: &Yard| {
        let mut project = Project::new(yard, &scripts);
        write(&project.folder.path().join("own.wav"), built_in("starter/sounds/chime.wav"));
        project.session.document.reload_assets();
        project
    };
    let (mut yard, needed) = (Yard::new(), ["own.wav", "scripts/lib/used.luau", "scripts/one.luau"]);
    let is_own = |path: &&str| !path.starts_with("starter/");
    let pack = Pack::read(&exported(&project_of(&yard).session.document, Format::Pack)).unwrap();
    assert_eq!(Vec::from_iter(pack.files.keys().map(|path| path.as_str()).filter(is_own)), needed);

    let id = yard.add("", at("one", [0.0, 1.0, 0.0]));
    let (mut from, mut to) = (project_of(&yard), Project::new(&Yard::new(), &[]));
    from.session.document.select([id]);
    let copied = ops::copy_selected(&from.session.document);
    to.session.document.transact(|tx| ops::paste(tx, &copied, |_| glam::DVec3::ZERO)).unwrap();
    assert_eq!(
        Vec::from_iter(to.session.document.assets().list().iter().map(|path| path.as_str()).filter(is_own)),
        needed
    );
    assert!(to.session.document.schemas().class("one").is_some());
}
