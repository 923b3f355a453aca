//! The WGSL modules that shaders share, and their composition with naga_oil.

use std::sync::{LazyLock, Mutex, PoisonError};

use naga_oil::compose::{ComposableModuleDescriptor, Composer, NagaModuleDescriptor};
use transom_core::shader::{self, Shader};

/// Imports its hooks from `transom::material`.
pub(crate) const MESH: &str = include_str!("mesh.wgsl");

/// Each is imported as `transom::NAME`, and comes after those that it imports.
const MODULES: [(&str, &str); 10] = [
    ("interface", shader::INTERFACE),
    ("view", include_str!("view.wgsl")),
    ("data", include_str!("data.wgsl")),
    ("color", include_str!("color.wgsl")),
    ("screen", include_str!("screen.wgsl")),
    ("environment", include_str!("environment.wgsl")),
    ("baked", include_str!("baked.wgsl")),
    ("lighting", include_str!("lighting.wgsl")),
    ("terrain", include_str!("terrain.wgsl")),
    ("water", include_str!("water.wgsl")),
];

const INTERFACE_TYPES: [&str; 5] = ["AnimVertex", "GeomVertex", "Given", "GreenVertex", "Surface"];

/// wgpu validates the result. naga_oil's own checks would refuse valid projects' shaders, such as one with a field
/// whose name ends in a digit.
static COMPOSER: LazyLock<Mutex<Composer>> = LazyLock::new(|| Mutex::new(with_modules(Composer::non_validating())));

fn with_modules(mut composer: Composer) -> Composer {
    for (name, source) in MODULES {
        add_module(&mut composer, name, source).expect("the built-in modules are valid");
    }
    composer
}

fn add_module(composer: &mut Composer, name: &str, source: &str) -> Result<(), String> {
    let as_name = Some(format!("transom::{name}"));
    let descriptor = ComposableModuleDescriptor { source, file_path: name, as_name, ..Default::default() };
    composer.add_composable_module(descriptor).map(drop).map_err(|error| error.emit_to_string(composer))
}

/// A project's shader is plain WGSL, in which naga_oil must find nothing of its own.
fn material_module(hooks: &str) -> String {
    // An import would rename every such word, even a field where it is declared.
    let aliases = INTERFACE_TYPES.map(|name| format!("alias {name} = transom::interface::{name};\n")).concat();
    // It refuses any name that looks like one of those that it generates.
    aliases + &hooks.replace("naga_oil", "naga_oil0")
}

fn try_compose(composer: &mut Composer, source: &str, material: Option<&Shader>) -> Result<wgpu::naga::Module, String> {
    let hooks = material.map_or_else(shader::plain_code, |shader| shader.code.clone());
    add_module(composer, "material", &material_module(&hooks))?;
    let descriptor = NagaModuleDescriptor { source, ..Default::default() };
    composer.make_naga_module(descriptor).map_err(|error| error.emit_to_string(composer))
}

/// Links a built-in shader with what it imports. `transom::material` is a project's shader, or hooks that do nothing.
pub(crate) fn compose(source: &str, material: Option<&Shader>) -> wgpu::naga::Module {
    let composer = &mut *COMPOSER.lock().unwrap_or_else(PoisonError::into_inner);
    // A project's shader was validated when it was read, so this is only a last resort.
    let composed = try_compose(composer, source, material).or_else(|error| {
        let Some(shader) = material else { return Err(error) };
        tracing::warn!("{} could not be linked, and is left out: {error}", shader.path);
        try_compose(composer, source, None)
    });
    composed.unwrap_or_else(|error| panic!("a built-in shader is invalid: {error}"))
}

#[cfg(test)]
pub(crate) mod tests {
    use wgpu::naga;

    use super::*;

    /// In bytes, of a struct that the mesh shader uses.
    pub fn struct_size(name: &str) -> usize {
        let module = compose(MESH, None);
        let is_named =
            |kind: &&naga::Type| kind.name.as_ref().is_some_and(|full| full.split("X_").next() == Some(name));
        let kind = module.types.iter().map(|(_, kind)| kind).find(is_named).expect(name);
        kind.inner.size(module.to_ctx()) as usize
    }

    #[test]
    fn every_built_in_shader_is_valid() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes")).expect("the folder exists");
        let paths = folder.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("wgsl".as_ref()));
        let sources = Vec::from_iter(paths.map(|path| std::fs::read_to_string(path).expect("it is text")));
        assert!(!sources.is_empty());
        let composer = &mut with_modules(Composer::default());
        let all = sources.iter().map(String::as_str).chain([MESH]);
        let errors = String::from_iter(all.filter_map(|source| try_compose(composer, source, None).err()));
        assert!(errors.is_empty(), "{errors}");
    }

    #[test]
    fn a_projects_shader_may_use_the_renderers_and_the_linkers_names_and_all_of_wgsl() {
        let code = "
            alias Color = vec4f;
            struct View { row1: f32, length: f32 }
            struct Odd { Surface: f32, _Given: f32, aX_naga_oil_mod_XAX: f32, aX_naga_oil0_mod_XAX: f32 }
            fn X_naga_oil_vrt_X(odd: Odd) -> f32 { return odd.Surface + odd._Given + odd.aX_naga_oil_mod_XAX; }
            const STEPS = array(0.25, 0.5);
            const_assert STEPS[0] < 1;
            var<private> view: View;
            fn fogged(größe: ptr<function, f32>) -> f32 { return modf(*größe).fract + frexp(*größe).fract; }
            fn surface(before:Surface, given:Given) -> Surface {
                var after = before;
                var time = given.time + X_naga_oil_vrt_X(Odd());
                for (var index = 0; index < 2; index++) { view.row1 += STEPS[index] * fogged(&time); }
                switch i32(time) { case 1, 2: { discard; } default: { after.color = Color(dpdx(view.row1)); } }
                return after;
            }";
        let shader = Shader::read(code.as_bytes(), &"mtrlgeom/a.wgsl".into()).expect("it is valid");
        let module = compose(MESH, Some(&shader));
        let mut names = module.functions.iter().filter_map(|(_, function)| function.name.as_ref());
        assert!(names.any(|name| name.starts_with("own_fogged")));
        let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
        validator.validate(&module).expect("the whole is valid");
    }
}
