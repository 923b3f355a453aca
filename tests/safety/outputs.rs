//! What commands write, and what packs hold.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use egui::{Key, Modifiers};
use serde_json::{Value, json};
use transom::export::{Exporter, Format};
use transom_assets::Assets;
use transom_core::{Id, Texture};
use transom_document::Document;
use transom_interop::LoneAsset;
use transom_level::{Group, Kind, Level};
use transom_scene::pack::Pack;

use crate::command_line::json_of;
use crate::support::driver::Driver;
use crate::support::scenes::{self, block, level_of, model};
use crate::support::yard::{Yard, at, boxed};
use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
const MAP_BRUSH: &str = "{
( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) wall 0 0 0 1 1
( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) wall 0 0 0 1 1
( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) wall 0 0 0 1 1
( 64 64 64 ) ( 64 65 64 ) ( 65 64 64 ) wall 0 0 0 1 1
( 64 64 64 ) ( 65 64 64 ) ( 64 64 65 ) wall 0 0 0 1 1
( 64 64 64 ) ( 64 64 65 ) ( 64 65 64 ) wall 0 0 0 1 1
}";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        write(&self.path().join(name), contents);
    }

    fn save(&self, name: &str, level: &Level) {
        self.write(&format!("{name}.level.json"), transom_level::write(level));
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Value {
        json_of(self.path(), arguments)
    }

    /// What a command says as it ends with this status.
    #[track_caller]
    fn errors(&self, arguments: &str, status: i32) -> String {
        let output = transom(self.path(), arguments);
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {errors}");
        errors
    }

    fn pack(&self, name: &str) -> Pack {
        Pack::read(&self.read(name)).unwrap()
    }
}

fn map_with(world_keys: &str, entities: &str) -> String {
    format!("{{\n\"classname\" \"worldspawn\"\n{world_keys}\n{MAP_BRUSH}\n}}\n{entities}")
}

fn own_files(pack: &Pack) -> Vec<&str> {
    pack.files.keys().map(|path| path.as_str()).filter(|path| !path.starts_with("starter/")).collect()
}

fn exclude(yard: &mut Yard, kind: Kind) {
    let layer = yard.push("", Kind::Group(Group { layer: true, excluded: true, ..Group::default() }));
    let id = yard.push("", kind);
    yard.object(id).parent = Some(layer);
}

fn exit_to(name: &str) -> Kind {
    Kind::Entity(boxed("change_level", [0.0; 3], [1.0; 3]).with("level", name))
}

fn open_brush() -> Kind {
    let Kind::Brush(mut brush) = block([0.0; 3], [1.0; 3], GREY) else { unreachable!() };
    brush.faces[0] = brush.faces[1].clone();
    Kind::Brush(brush)
}

#[test]
fn no_command_replaces_its_input_or_a_file_in_use_by_any_name() {
    let folder = Folder::new();
    folder.write("crate.dse", built_in(CRATE));
    folder.run("convert crate.dse house.glb");
    folder.write("a.map", map_with("", ""));
    folder.write("a.material", scenes::material(r#""color_map": "wall.png""#));
    for image in ["wall.png", "excluded.png", "next.png"] {
        folder.write(image, built_in(GREY));
    }
    let mut yard = Yard::new();
    yard.push("", Kind::Model(model("house.glb", [0.0; 3])));
    yard.brush([0.0; 3], [1.0; 3], "a.material");
    yard.push("", exit_to("next"));
    exclude(&mut yard, block([0.0; 3], [1.0; 3], "excluded.png"));
    folder.save("a", &yard.level());
    folder.save("next", &level_of([block([0.0; 3], [1.0; 3], "next.png")]));
    std::fs::hard_link(folder.path().join("house.glb"), folder.path().join("twin.glb")).unwrap();
    let mut cases = vec![
        ("export a.level.json -o house.glb", "house.glb"),
        ("export a.level.json -o nowhere/../house.glb", "house.glb"),
        ("export a.level.json -o twin.glb", "house.glb"),
        ("export house.glb -o house.glb", "house.glb"),
        ("export a.map -o ./a.map", "a.map"),
        ("convert house.glb house.glb", "house.glb"),
        ("convert crate.dse crate.dse", "crate.dse"),
        ("slice house.glb --plane 1,0,0,0.2 -o house.glb", "house.glb"),
        ("render a.level.json -o wall.png", "wall.png"),
        ("render a.level.json -o excluded.png", "excluded.png"),
        ("render a.level.json --play -o next.png", "next.png"),
    ];
    #[cfg(unix)]
    for (link, target) in [("here", "."), ("link.tpack", "a.level.json"), ("link.json", "a.map")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    if cfg!(unix) {
        cases.extend([
            ("export a.level.json -o here/house.glb", "house.glb"),
            ("export a.level.json -o link.tpack", "a.level.json"),
            ("import a.map -o link.json", "a.map"),
        ]);
    }
    for (arguments, file) in cases {
        let before = folder.read(file);
        let errors = folder.errors(arguments, 1);
        assert!(errors.contains("would replace") && folder.read(file) == before, "{arguments}: {errors}");
    }
    // An earlier output is no input.
    for _ in 0..2 {
        folder.run("export a.level.json -o out.glb");
    }
}

#[test]
fn the_window_does_not_export_over_a_model_that_the_level_uses() {
    let mut editor = Driver::with("Empty");
    let house = transom_codecs::gltf::write(&editor.document().assets().model(&CRATE.into()));
    write(&editor.path("house.glb"), &house);
    write(&editor.path("a.level.json"), transom_level::write(&level_of([Kind::Model(model("house.glb", [0.0; 3]))])));
    editor.drop_file("a.level.json");
    editor.command("Export glTF");
    editor.click("Choose the file…");
    editor.enter(editor.path("house.glb"));
    editor.keys(&[Key::Enter]);
    editor.settle();
    assert!(editor.shows("which is in use") && std::fs::read(editor.path("house.glb")).unwrap() == house);
}

#[test]
fn the_window_does_not_save_a_model_over_its_source() {
    let mut editor = Driver::with("Empty");
    let source = include_bytes!("../../assets/content/starter/models/crate.dse");
    write(&editor.path("box.dse"), source);
    write(&editor.path("a.level.json"), transom_level::write(&level_of([Kind::Model(model("box.dse", [0.0; 3]))])));
    editor.drop_file("a.level.json");
    editor.command("Select all");
    editor.click("Open in the Model panel");
    editor.click("Save as DSE…");
    editor.enter(editor.path("box.dse"));
    editor.keys(&[Key::Enter]);
    assert!(editor.shows("which is in use") && std::fs::read(editor.path("box.dse")).unwrap() == source);
}

#[test]
fn another_editors_map_is_kept_when_an_export_replaces_it() {
    let (folder, source) = (Folder::new(), map_with("", "// A note that no level holds."));
    folder.write("a.map", &source);
    folder.run("import a.map -o a.level.json");
    assert!(folder.errors("export a.level.json -o a.map", 0).contains("a.map.bak"));
    assert!(!folder.errors("export a.level.json -o a.map", 0).contains(".bak"));
    assert_eq!(folder.read("a.map.bak"), source.as_bytes());
}

#[test]
fn a_side_file_that_differs_is_kept_and_named() {
    let folder = Folder::new();
    folder.write("a.dse", built_in(FIGURE));
    for _ in 0..2 {
        assert_eq!(folder.run("convert a.dse fox.dse")["kept"], json!([]));
    }
    let edited = ["fox_0.material", "fox_image0.png"];
    edited.iter().for_each(|name| folder.write(name, "MINE"));
    let errors = folder.errors("convert a.dse fox.dse", 0);
    assert!(edited.iter().all(|name| errors.contains(name) && folder.read(name) == b"MINE"), "{errors}");
    assert_eq!(folder.run("convert a.dse fox.dse")["kept"], json!(edited));

    // Models of like names do not share side files.
    folder.write("b.dse", built_in("starter/models/ball.dse"));
    for files in ["a.dse fox.v2.dse", "a.dse лиса.dse", "b.dse волк.dse"] {
        assert_eq!(folder.run(&format!("convert {files}"))["kept"], json!([]), "{files}");
    }
}

#[test]
fn a_pack_holds_only_what_decodes_and_an_export_lists_what_it_took_from_outside() {
    let folder = Folder::new();
    for secret in ["note.txt", "fake.png", "fake.wav", "fake.spr", "library.txt", "a.obj.setup", "fake.material"] {
        folder.write(&format!("outside/{secret}"), "PRIVATE words");
    }
    folder.write("outside/art/real.png", built_in(GREY));
    folder.write("p/a.obj", format!("mtllib library.txt\n{TRIANGLE}"));
    folder.write("p/a.aur", "maintype a { name a sprite fake.spr }");
    let mut yard = Yard::new();
    for (step, material) in (1..).zip(["note.txt", "FAKE.png", "fake.material", "art/real.png", "linked.png"]) {
        yard.brush([f64::from(step) * 2.0; 3], [f64::from(step) * 2.0 + 1.0; 3], material);
    }
    yard.add("", at("sound", [0.0; 3]).with("sound", "fake.wav"));
    yard.add("", at("emitter", [0.0; 3]).with("script", "a.aur"));
    yard.push("", Kind::Model(model("a.obj", [0.0; 3])));
    let mut level = yard.level();
    std::sync::Arc::make_mut(&mut level.settings).asset_roots = vec!["../outside".into()];
    folder.save("p/a", &level);
    let real = |name: &str| folder.path().canonicalize().unwrap().join(name);
    let mut files = vec!["a.aur", "a.obj", "art/real.png"];
    let mut outside = vec![json!({ "root": real("outside"), "files": [Path::new("art").join("real.png")] })];
    if cfg!(unix) {
        folder.write("private/photo.png", built_in(GREY));
        files.push("linked.png");
        outside.push(json!({ "root": real("private"), "files": ["photo.png"] }));
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("../private/photo.png", folder.path().join("p/linked.png")).unwrap();
    for output in ["a.tpack", "a.glb"] {
        assert_eq!(folder.run(&format!("export p/a.level.json -o {output}"))["outside"], json!(outside));
    }
    assert_eq!(own_files(&folder.pack("a.tpack")), files);
    assert!(folder.errors("export p/a.level.json -o a.tpack", 0).contains("outside the project: art"));
}

#[test]
fn the_dialog_lists_what_came_from_outside_and_ignores_what_is_excluded() {
    let (mut editor, mut yard) = (Driver::with("Empty"), Yard::new());
    yard.brush([0.0; 3], [1.0; 3], "private.png");
    exclude(&mut yard, Kind::Model(model("lost.dse", [0.0; 3])));
    let mut level = yard.level();
    std::sync::Arc::make_mut(&mut level.settings).asset_roots = vec!["../outside".into()];
    write(&editor.path("outside/private.png"), built_in(GREY));
    write(&editor.path("p/a.level.json"), transom_level::write(&level));
    editor.drop_file("p/a.level.json");
    editor.chord(Modifiers::COMMAND, Key::E);
    editor.click("Choose the file…");
    editor.enter(editor.path("a.tpack"));
    editor.wait_until("it reports", |editor| editor.shows("TAKEN FROM OUTSIDE THE PROJECT"));
}

#[test]
fn nothing_that_is_excluded_is_shipped_or_blocks_an_export() {
    let (folder, mut yard) = (Folder::new(), Yard::new());
    folder.write("secret.dse", built_in("starter/models/ball.dse"));
    folder.write("secret.dse.setup", scenes::setup(r#""physics": "hull""#));
    folder.save("secret", &level_of([Kind::Model(model("lost.dse", [0.0; 3]))]));
    let lost_prefab = Kind::Prefab(transom_level::Instance::new(&"lost.prefab".into(), Default::default()));
    let mut hut = Yard(Vec::new());
    exclude(&mut hut, lost_prefab);
    folder.write("hut.prefab", transom_level::write(&hut.level()));
    yard.push("", Kind::Prefab(transom_level::Instance::new(&"hut.prefab".into(), Default::default())));
    let models = ["lost.dse", "secret.dse"].map(|path| Kind::Model(model(path, [0.0; 3])));
    for kind in [exit_to("secret"), exit_to("nowhere"), open_brush()].into_iter().chain(models) {
        exclude(&mut yard, kind);
    }
    folder.save("a", &yard.level());
    assert_eq!(folder.run("export a.level.json -o a.tpack")["problems"], json!([]));
    let pack = folder.pack("a.tpack");
    assert!(pack.levels.len() == 1 && !format!("{:?}{:?}", pack.levels, pack.files.keys()).contains("secret"));

    // The first to use the model is excluded, and the second is not.
    yard.push("", Kind::Model(model("lost.dse", [0.0; 3])));
    folder.save("a", &yard.level());
    assert!(folder.errors("export a.level.json -o a.tpack", 1).contains("lost.dse"));
}

#[test]
fn a_brush_left_out_or_an_exit_to_no_level_blocks_an_export() {
    let folder = Folder::new();
    for (kind, cause) in [(open_brush(), "is left out"), (exit_to("b"), "no such level"), (exit_to(""), "no level")] {
        folder.save("a", &level_of([kind]));
        let errors = folder.errors("export a.level.json -o a.tpack", 1);
        assert!(errors.lines().any(|line| line.contains("Not exported") && line.contains(cause)), "{errors}");
    }
    assert!(!folder.path().join("a.tpack").exists());

    folder.save("a", &level_of([exit_to("b")]));
    folder.save("elsewhere/b", &Yard::new().level());
    folder.run("export a.level.json elsewhere/b.level.json -o a.tpack");
    folder.run("export a.level.json -o a.glb");
    let exit = format!("{{\n\"classname\" \"trigger_changelevel\"\n\"map\" \"e1m2\"\n{MAP_BRUSH}\n}}");
    folder.write("e1m1.map", map_with("", &exit));
    assert!(folder.errors("export e1m1.map -o a.tpack", 0).contains("no such level"));
}

#[test]
fn exports_hold_none_of_the_authors_paths() {
    let folder = Folder::new();
    let world =
        "\"wad\" \"../alice/a.wad;gfx/b.wad\"\n\"_tb_def\" \"external:/home/alice/a.fgd\"\n\"message\" \"In/out\"";
    let entity = "{\n\"classname\" \"misc_odd\"\n\"origin\" \"0 0 0\"\n\"file\" \"D:\\Users\\alice b\\odd.mdl\"\n}";
    folder.write("a.map", map_with(world, entity));
    folder.run("import a.map -o a.level.json");
    let (image, stamp) = (built_in(GREY), b"\0\0\0\x18tEXtFile\0/home/alice/c.blend\x72\x56\x14\x1f");
    folder.write("art/skin.png", [&image[..33], stamp, &image[33..]].concat());
    folder.write("a.obj", format!("# From '/home/alice/a.blend'\nmtllib a.mtl\nusemtl skin\n{TRIANGLE}"));
    folder.write("a.mtl", "newmtl skin\r\nmap_Kd C:\\Users\\alice b\\skin.png\r\n");
    folder.write("a.aur", "maintype a { name a sprite /home/alice/skin.png lifetime 1 }");
    folder.write("crate.dse", built_in(CRATE));
    folder.run("convert crate.dse b.glb");
    let mut root = glb_json(&folder.read("b.glb"));
    root["images"][0] = json!({ "uri": "C:%5CUsers%5Calice%5Cskin.png" });
    root["asset"]["extras"] = json!({ "source": "/Users/alice/b.blend" });
    let (old, mut text) = (folder.read("b.glb"), root.to_string().into_bytes());
    text.resize(text.len().next_multiple_of(4), b' ');
    let binary = &old[20 + u32::from_le_bytes(old[12..16].try_into().unwrap()) as usize..];
    let [total, length] = [20 + text.len() + binary.len(), text.len()].map(|size| (size as u32).to_le_bytes());
    folder.write("b.glb", [&old[..8], &total, &length, b"JSON", &text, binary].concat());

    let mut level = transom_level::read(&folder.read("a.level.json")).unwrap();
    let added = [
        Kind::Model(model("a.obj", [0.0; 3])),
        Kind::Model(model("b.glb", [0.0; 3])),
        Kind::Entity(at("emitter", [0.0; 3]).with("script", "a.aur")),
        block([8.0; 3], [9.0; 3], "C:/Users/alice/lost.png"),
    ];
    for (id, kind) in (100..).zip(added) {
        level.objects.insert_mut(Id(id), transom_level::Object::new("", kind).into());
    }
    folder.save("a", &level);
    folder.run("export a.level.json -o a.tpack");
    folder.run("export a.level.json -o a.glb");
    let pack = folder.pack("a.tpack");
    for scene in [format!("{:?}", pack.levels), glb_json(&folder.read("a.glb")).to_string()] {
        assert!(!scene.contains("alice") && !scene.contains(".wad"));
        assert!(scene.contains("\"odd.mdl\"") && scene.contains("In/out"));
    }
    for (path, bytes) in &pack.files {
        assert!(!String::from_utf8_lossy(bytes).contains("alice"), "{path}");
    }
    let (assets, skin) = (Assets::of_pack(&pack), Texture::read(&built_in(GREY), "png").unwrap());
    for path in ["a.obj", "b.glb"] {
        assert!(assets.model(&path.into()).skins[0][0].texture.clone().unwrap().texels == skin.texels, "{path}");
    }
    assert_eq!(*pack.files[&"a.aur".into()], *b"maintype a { name a sprite skin.png lifetime 1 }");
}

#[test]
fn a_glb_shows_what_play_does() {
    let folder = Folder::new();
    let mut dse = transom_codecs::dse::read(&built_in(FIGURE)).unwrap();
    dse.skins = vec![vec!["red".into()], vec!["blue".into()]];
    folder.write("a.dse", transom_codecs::dse::write(&dse).unwrap());
    folder.write("red.material", scenes::material(r#""color": [1, 0, 0]"#));
    folder.write("blue.material", scenes::material(r#""color": [0, 0, 1]"#));
    let mut yard = Yard(Vec::new());
    yard.add("Hidden", at("animated_prop", [0.0; 3]).with("on", false));
    yard.add("Blue", at("animated_prop", [0.0; 3]).with("model", "a.dse").with("skin", 1));
    for (name, brightness) in [("Dim", 1), ("Bright", 3), ("Faint", 2)] {
        yard.add(name, at("sun", [0.0; 3]).with("brightness", brightness));
    }
    let root = glb_json(&exported(&Document::new(yard.level(), folder.path(), &SETUP.environment), Format::Glb));
    let nodes = root["nodes"].as_array().unwrap();
    let lit = nodes.iter().filter(|node| node["extensions"]["KHR_lights_punctual"].is_object());
    assert_eq!(Vec::from_iter(lit.map(|node| &node["name"])), ["Bright"]);
    assert!(nodes.iter().find(|node| node["name"] == "Hidden").unwrap()["children"].is_null());
    let colors =
        root["materials"].as_array().unwrap().iter().map(|own| &own["pbrMetallicRoughness"]["baseColorFactor"]);
    assert_eq!(Vec::from_iter(colors), [&json!([0.0, 0.0, 1.0, 1.0])]);
}

#[test]
fn a_pack_of_over_two_gibibytes_opens() {
    let folder = Folder::new();
    let job = Exporter::new(&[&session(Yard::new().level()).document], Format::Pack).unwrap();
    let mut bytes = job.run(&Default::default()).unwrap().bytes;
    // A hole goes before the zip's directory, whose place is given near the end.
    let (field, far) = (bytes.len() - 6, (2u32 << 30) + 1000);
    let directory = u32::from_le_bytes(bytes[field..][..4].try_into().unwrap()) as usize;
    bytes[field..][..4].copy_from_slice(&far.to_le_bytes());
    let mut file = std::fs::File::create(folder.path().join("a.tpack")).unwrap();
    file.write_all(&bytes[..directory]).unwrap();
    file.seek(SeekFrom::Start(far.into())).unwrap();
    file.write_all(&bytes[directory..]).unwrap();
    assert_eq!(transom_runtime::Pack::open(folder.path().join("a.tpack")).unwrap().level_names().count(), 1);
    assert_eq!(folder.run("inspect a.tpack")["levels"], json!(["Untitled"]));
}

#[test]
fn a_pack_that_could_not_be_opened_is_not_written() {
    let shared = std::sync::Arc::<[u8]>::from(vec![0; 1 << 20]);
    let files = (0..=8 << 10).map(|number| (format!("{number}.png").into(), shared.clone())).collect();
    assert!(Pack { files, ..Pack::default() }.try_write().unwrap_err().cause.contains("8 GiB"));
}

#[test]
fn a_query_goes_by_its_header_and_loses_no_row() {
    let (folder, mut yard) = (Folder::new(), Yard(Vec::new()));
    // Two rooms with no way between them.
    for [min, max] in [[[-1.0, -1.0, -1.0], [10.0, 0.0, 5.0]], [[-1.0, 4.0, -1.0], [10.0, 5.0, 5.0]]] {
        yard.brush(min, max, GREY);
    }
    for x in [-1.0, 4.0, 9.0] {
        yard.brush([x, 0.0, -1.0], [x + 1.0, 4.0, 5.0], GREY);
    }
    for z in [-1.0, 4.0] {
        yard.brush([-1.0, 0.0, z], [10.0, 4.0, z + 1.0], GREY);
    }
    for x in [2.0, 7.0] {
        yard.add("", at("player_start", [x, 0.0, 2.0]));
    }
    folder.save("a", &yard.level());
    let same = [
        "ax,ay,az,bx,by,bz\n1,1,2,7.5,1,2\n6,1,2,8,1,2\n",
        "bz,by,bx,az,ay,ax\n2,1,7.5,2,1,1\n2,1,8,2,1,6\n",
        "1,1,2,7.5,1,2\n6,1,2,8,1,2",
        "\u{feff}\"AX\",\"ay\",az, bx,by,bz\r\n\"1\",1,2,\"7.5\",1,2\r\n\r\n,,,,,\r\n6,1,2,8,1,2\r\n",
        "note;ax;ay;az;bx;by;bz\n\"a;\nb\";1;1;2;7.5;1;2\n;6;1;2;8;1;2\n",
        "ax\tay\taz\tbx\tby\tbz\n1\t1\t2\t7.5\t1\t2\n6\t1\t2\t8\t1\t2\n",
    ];
    for table in same {
        folder.write("q.csv", table);
        assert_eq!(folder.run("vis a.level.json --query q.csv")["visible"], json!([false, true]), "{table}");
    }
    let refused = [
        ("", "is empty"),
        ("x1,x2,y1,y2,z1,z2\n1,1,2,7,1,2\n", "must name each of the columns"),
        ("ax,ay,az,bx,by,bz,ax\n1,1,2,7,1,2,3\n", "must name each of the columns"),
        ("ax,ay,az,bx,by,bz\n1,1,2,7,5,1,2\n", "line 2: it has 7 cells"),
        ("ax;ay;az;bx;by;bz\r\n\r\n1;1;2;7,5;1;2\r\n", "line 3: bx is \"7,5\""),
        ("ax,ay,az,bx,by,bz\n1,1,2,7,1,2\n1,1,2,7,1,nan\n", "line 3: bz is \"nan\""),
    ];
    for (table, cause) in refused {
        folder.write("q.csv", table);
        let errors = folder.errors("vis a.level.json --query q.csv", 1);
        assert!(errors.contains(cause), "{table}: {errors}");
    }
}

#[test]
fn a_run_of_over_a_day_is_refused() {
    let folder = Folder::new();
    folder.save("a", &Yard::new().level());
    let inputs = json!([{ "ticks": 4_000_000_000u32 }, { "ticks": 4_000_000_000u32 }]);
    folder.write("r.json", json!({ "format": "transom-replay", "format_version": 1, "inputs": inputs }).to_string());
    for command in ["simulate a.level.json", "walk a.level.json --frame", "render a.level.json -o a.png"] {
        assert!(folder.errors(&format!("{command} --replay r.json"), 1).contains("86400 seconds"));
    }
    folder.run("simulate a.level.json --replay r.json --seconds 0.1");
    assert!(folder.errors("particles a.aur --steps 4000000000", 2).contains("5529600"));
}

#[test]
fn a_list_of_events_that_is_cut_says_so() {
    let (folder, mut yard) = (Folder::new(), Yard::new());
    let timer = yard.add("", at("timer", [0.0; 3]).with("interval", 0.25));
    for _ in 0..150 {
        yard.add("lamp", at("relay", [0.0; 3]));
    }
    let wire = transom_level::Wire::new("elapsed", transom_level::Target::Name("lamp".into()), "enable");
    yard.object(timer).entity_mut().unwrap().wires = vec![wire; 134];
    folder.save("a", &yard.level());
    // Each firing sends more than a world keeps.
    for (seconds, listed, count) in [(0.3, 20_000, 20_100), (2.9, 200_000, 221_100)] {
        let run = folder.run(&format!("simulate a.level.json --seconds {seconds}"));
        assert_eq!((run["events"].as_array().unwrap().len(), &run["event_count"]), (listed, &json!(count)));
        assert_eq!(run["faults"][0]["kind"], "events-cut");
    }
}

#[test]
fn opengl_draws_what_vulkan_does_or_is_refused_plainly() {
    let folder = Folder::new();
    folder.run("new . --template room");
    let render = "render room.level.json --size 96x64 --time 1 --quality medium -o";
    folder.run(&format!("{render} usual.png"));
    let old = [
        ("MESA_GL_VERSION_OVERRIDE", "3.3"),
        ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_shader_storage_buffer_object -GL_ARB_compute_shader"),
    ];
    for driver in [&[], &old[..]] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_transom"));
        command.current_dir(folder.path()).env("WGPU_BACKEND", "gl").args(render.split(' ')).arg("gl.png");
        let output = command.envs(driver.iter().copied()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            let [usual, gl] = ["usual.png", "gl.png"].map(|name| Texture::read(&folder.read(name), "png").unwrap());
            assert!(scenes::differences(&usual, &gl) < 96 * 64 / 20, "{}", scenes::differences(&usual, &gl));
        } else {
            assert!(output.status.code() == Some(1) && errors.contains("no usable graphics adapter"), "{errors}");
        }
    }
}

#[test]
fn a_lone_files_root_is_as_high_as_its_paths_lead() {
    let folder = Folder::new();
    let cases = [
        ("a.obj", format!("# ../../../notes\n{TRIANGLE}"), "a.obj"),
        ("a.obj", format!("mtllib a.mtl\n{TRIANGLE}"), "y/z/a.obj"),
        ("a.gltf", r#"{"asset": {"copyright": "../../"}, "images": [{"uri": "..\/a.png"}]}"#.into(), "z/a.gltf"),
        ("a.aur", "// ../../\nmaintype a { name a sprite ..\\a.png }".into(), "z/a.aur"),
        ("a.material", String::from_utf8(scenes::material(r#""color_map": "../a.png""#)).unwrap(), "z/a.material"),
    ];
    folder.write("x/y/z/a.mtl", "newmtl a\nmap_Kd -s 1 1 1 ..\\..\\a.png\n");
    for (name, contents, path) in cases {
        folder.write(&format!("x/y/z/{name}"), contents);
        let lone = LoneAsset::new(&folder.path().join("x/y/z").join(name), &SETUP.environment).unwrap();
        assert_eq!(lone.asset.path.as_str(), path);
    }
}
