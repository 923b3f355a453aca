//! Material files and a project's own shaders, as they change on disk.

use transom::Session;
use transom_level::Kind;
use transom_render::{Canvas, Gpu, Renderer};

use crate::support::scenes::*;
use crate::support::*;

const RED: [u8; 3] = [1, 0, 0];
const GREEN: [u8; 3] = [0, 1, 0];

fn painting([red, green, blue]: [u8; 3]) -> String {
    format!(
        "fn surface(s: Surface, given: Given) -> Surface {{\nvar it = s;\nit.color = vec4f({red}, {green}, {blue}, \
         1);\nreturn it;\n}}"
    )
}

struct Project(tempfile::TempDir, Session);

impl Project {
    /// With a wall in a green, unlit material that names this shader.
    fn new(shader: &str, code: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(
            &folder.path().join("a.material"),
            material(&format!(r#""color": [0, 1, 0], "unlit": true, "shader": "{shader}""#)),
        );
        write(&folder.path().join(shader), code);
        let session = session_in(level_of([block([-1.0; 3], [1.0; 3], "a.material")]), folder.path());
        Self(folder, session)
    }

    fn save(&mut self, name: &str, contents: impl AsRef<[u8]>) {
        write(&self.0.path().join(name), contents);
        self.1.document.reload_assets();
        self.1.sync();
    }

    fn count(&self, color: [u8; 3]) -> usize {
        count_color(&picture(&frame(self.1.world(), [0.0, 0.0, 4.0], [0.0; 3])), color)
    }

    fn problem(&mut self, kind: &str) -> Option<String> {
        self.1
            .document
            .problems()
            .iter()
            .find(|problem| problem.kind.name() == kind)
            .map(|problem| problem.message.clone())
    }
}

#[test]
fn a_shader_reloads_and_a_broken_one_keeps_the_last_good_and_names_its_line() {
    let mut project = Project::new("mtrlgeom/a.wgsl", &painting(RED));
    let area = project.count(RED);
    assert!(area > 4000);
    project.save("mtrlgeom/a.wgsl", painting([0, 0, 1]));
    assert_eq!(project.count([0, 0, 1]), area);
    project.save("mtrlgeom/a.wgsl", painting(RED).replace("it.color", "it.colour"));
    assert_eq!(project.count([0, 0, 1]), area);
    assert!(project.problem("broken-shader").unwrap().starts_with("mtrlgeom/a.wgsl, line 3"));

    let halving =
        "fn vertex(v: GeomVertex, given: Given) -> GeomVertex { var it = v; it.position.x *= 0.5; return it; }";
    project.save("mtrlgeom/a.wgsl", halving);
    assert!(project.count(GREEN).abs_diff(area / 2) < 100 && project.problem("broken-shader").is_none());
}

#[test]
fn a_reloaded_shader_frees_the_pipelines_of_the_old_one() {
    let mut project = Project::new("mtrlgeom/a.wgsl", &painting(RED));
    let mut renderer = Renderer::new(&Gpu::headless().unwrap());
    let canvas = Canvas::new(renderer.gpu(), [16, 16], false);
    for color in [RED, GREEN, [0, 0, 1]] {
        project.save("mtrlgeom/a.wgsl", painting(color));
        let frame = frame(project.1.world(), [0.0, 0.0, 4.0], [0.0; 3]);
        assert_eq!(renderer.draw(&frame, &Default::default(), &canvas.target, &canvas.view).shader_pipelines, 1);
    }
}

#[test]
fn a_comment_in_a_shader_declares_and_reads_nothing() {
    let code =
        format!("// A const Surface, whatever given.time is.\n/* struct /* nested */ Given */\n{}", painting(RED));
    let shader = transom_core::shader::Shader::read(code.as_bytes(), &"mtrlgeom/a.wgsl".into()).unwrap();
    assert!(!shader.reads_time && Project::new("mtrlgeom/a.wgsl", &code).count(RED) > 4000);
}

/// It is red if its loops have counted to `wanted`.
fn counting(helpers: &str, loops: &str, wanted: u32) -> String {
    format!(
        "var<private> count: u32; {helpers}
        fn surface(s: Surface, given: Given) -> Surface {{
            var it = s; {loops}
            it.color = vec4f(f32(count == {wanted}u), 0, 0, 1);
            return it;
        }}"
    )
}

#[test]
fn loops_run_within_a_shared_limit_and_a_shader_that_overruns_it_is_magenta() {
    const MAGENTA: [u8; 3] = [1, 0, 1];
    let up_to = |limit: u32, body: &str| format!("for (var i = 0; i < {limit}; i++) {{ {body} }}");
    let mut project = Project::new("mtrlgeom/a.wgsl", &counting("", &up_to(1024, "count++;"), 1024));
    let area = project.count(RED);
    assert!(area > 4000);
    let spin = format!("fn spin() {{ {} }}", up_to(30, "count++;"));
    project.save("mtrlgeom/a.wgsl", counting(&spin, &up_to(30, "spin();"), 900));
    assert_eq!(project.count(RED), area);
    let endless = [
        counting("", &up_to(1025, "count++;"), 1025),
        counting("", "while (given.time > -1.0) { count++; }", 0),
        counting("", "// A comment.\rloop /* { */ { if given.time > -1.0 { continue; } break; }", 0),
        counting(&spin, &up_to(1000, &up_to(1000, "spin();")), 0),
        "fn vertex(v: GeomVertex, given: Given) -> GeomVertex { for (; given.time > -1.0;) {} return v; }".into(),
    ];
    for code in endless {
        project.save("mtrlgeom/a.wgsl", &code);
        assert_eq!((project.problem("broken-shader"), project.count(MAGENTA)), (None, area), "{code}");
    }
}

#[test]
fn a_shader_that_a_driver_would_hang_or_fail_on_is_a_problem() {
    let doubling = String::from_iter((1..60).map(|depth| format!("fn g{depth}() {{ g{0}(); g{0}(); }}", depth - 1)));
    let in_vertex = |code| format!("fn vertex(v: GeomVertex, given: Given) -> GeomVertex {{ {code} return v; }}");
    let cases = [
        (counting(&format!("fn g0() {{ count++; }} {doubling}"), "g59();", 0), "20000 operations"),
        (counting("", "var all: array<f32, 10000000>;", 0), "16 KiB"),
        (in_vertex("let slope = dpdx(v.uv);"), "no derivative"),
        (in_vertex("if given.time > 1.0 { discard; }"), "no discard"),
        (format!("diagnostic(off, derivative_uniformity);\n{}", painting(RED)), "no directive"),
    ];
    for (code, cause) in cases {
        let error = transom_core::shader::Shader::read(code.as_bytes(), &"mtrlgeom/a.wgsl".into()).unwrap_err();
        assert!(error.cause.contains(cause), "{code}: {}", error.cause);
    }
}

#[test]
fn a_material_from_another_format_is_written_within_the_ranges() {
    use transom_core::material;
    let wild = material::Material { roughness: 7.0, ..(*material::Material::placeholder()).clone() };
    assert!(material::read(&material::write(&wild.to_properties(|_, _| "a.png".into()))).is_ok());
}

#[test]
fn a_shader_of_another_family_is_a_named_problem_and_is_not_used() {
    for folder in ["mtrlanim", "mtrlskin", "mtrlgreen"] {
        let mut project = Project::new(&format!("{folder}/a.wgsl"), &painting(RED));
        assert!(project.problem("wrong-shader").unwrap().contains("needs one for static geometry"));
        assert!(project.count(GREEN) > 4000 && project.count(RED) == 0);
    }
}

#[test]
fn a_skinned_model_takes_a_shader_from_either_of_its_folders() {
    for path in ["mtrlanim/a.wgsl", "mtrlskin/a.wgsl"] {
        let files = [
            ("a.dse", built_in(FIGURE)),
            ("a.dse.setup", setup(r#""materials": {"starter_palette": "a.material"}"#)),
            ("a.material", material(&format!(r#""unlit": true, "shader": "{path}""#))),
            (path, painting(RED).into()),
        ];
        let world = world_with(files, [Kind::Model(model("a.dse", [0.0; 3]))]);
        assert!(count_color(&picture(&frame(&world, [0.0, 1.0, -3.0], [0.0, 1.0, 0.0])), RED) > 500);
    }
}

#[test]
fn a_cut_out_has_holes_and_glow_needs_no_light() {
    let mut project = Project::new("mtrlgeom/a.wgsl", &painting(RED));
    let area = project.count(RED);
    let half = transom_core::Texture::from_fn(128, 128, |x, _| [0, 0, 0, if x < 64 { 0 } else { 255 }]);
    project.save("half.png", half.to_png());
    project.save("a.material", material(r#""color_map": "half.png", "opacity": "cutout", "roughness": 1, "metal": 1, "glow": 1, "glow_color": [0, 1, 0]"#));
    assert!(project.count(GREEN).abs_diff(area / 2) < area / 10, "{} of {area}", project.count(GREEN));
}

#[test]
fn a_pack_holds_what_materials_and_setups_name_and_draws_the_same() {
    let mut project = Project::new("mtrlgeom/a.wgsl", &painting(RED));
    project.save("a.dse", built_in("starter/models/ball.dse"));
    project.save(
        "a.dse.setup",
        setup(r#""lods": [{"from": 1, "generated": 0.1}], "physics": "hull", "materials": {"brass": "a.material"}"#),
    );
    let level = level_of([
        Kind::Model(model("a.dse", [0.0; 3])),
        Kind::Entity(entity("player_start", [0.0, 0.0, 2.0], [0.0; 3])),
    ]);
    write(&project.0.path().join("a.level.json"), transom_level::write(&level));
    let elsewhere = tempfile::tempdir().unwrap();
    let pack = elsewhere.path().join("a.tpack");
    assert!(transom(project.0.path(), &format!("export a.level.json -o {}", pack.display())).status.success());
    let [from_level, from_pack] =
        [(project.0.path(), "a.level.json"), (elsewhere.path(), "a.tpack")].map(|(folder, scene)| {
            assert!(
                transom(folder, &format!("render {scene} -o out.png --size 96x96 --eye 0,0.5,2 --target 0,0.5,0"))
                    .status
                    .success()
            );
            transom_core::Texture::read(&std::fs::read(folder.join("out.png")).unwrap(), "png").unwrap()
        });
    assert!(count_color(&from_pack, RED) > 300 && differences(&from_level, &from_pack) == 0);
}
