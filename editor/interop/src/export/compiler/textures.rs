//! Names each face's material and role as the game does, and gathers the images for a WAD.

use std::collections::{HashMap, HashSet};

use glam::{DVec2, Vec3};
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{AssetKind, AssetPath, AssetRef, Material, Role, Texture};
use transom_level::Face;
use transom_scene::lighting::{HORIZON_COLOR, SKY_COLOR};

use super::source::Source;
use super::wad::Entry;
use crate::game::Engine;
use crate::map::Rules;
use crate::map::brushes::{clear_role_flags, flags, set_flags, texture_name};
use crate::map::conform::tool_texture;

const MAX_NAME: usize = 15;
/// Half-Life loads nothing larger.
const MAX_SIDE: [u32; 2] = [1024, 512];

pub(super) struct Textures<'a> {
    source: &'a Source<'a>,
    engine: Engine,
    rules: &'a Rules<'a>,
    /// By a material and the role that its new name must give. With how many texels stand for one of the material's.
    named: HashMap<(AssetPath, Option<Role>), (AssetPath, DVec2)>,
    /// In lower case.
    taken: HashSet<String>,
    pub entries: Vec<Entry>,
    /// The files whose images a game without WADs must be given.
    pub loose: Vec<AssetPath>,
}

/// A material's file, where a map has only a texture's name.
pub(super) fn is_file(material: &AssetPath) -> bool {
    AssetKind::of(material).is_some() || material.extension() == "mtl"
}

/// The texture that gives a face a role that is not drawn.
fn tool(engine: Engine, role: Role, material: &AssetPath) -> Option<AssetPath> {
    // Quake 2 has its tools in each unit's folder.
    let beside = if is_file(material) { &"e1u1/texture".into() } else { material };
    tool_texture(role, engine, beside).or_else(|| {
        Some(match (role, engine) {
            (Role::Sky, Engine::Quake2) => beside.sibling("sky1"),
            (Role::Sky, Engine::Quake3) => "skies/blacksky".into(),
            (Role::Sky, _) => "sky1".into(),
            (Role::Nodraw, _) => beside.sibling("nodraw"),
            _ => return None,
        })
    })
}

/// Quake 2's contents and surface flags.
fn quake2_bits(role: Role) -> [i64; 2] {
    match role {
        Role::Solid | Role::Trigger => [0, 0],
        Role::Cutout => [0x2, 0x200_0000],
        Role::Glass => [0x2, 0x10],
        Role::Water => [0x20, 0x8 | 0x20],
        Role::Nodraw => [0, 0x80],
        Role::Sky => [0, 0x4],
        Role::Clip => [0x3_0000, 0x80],
        Role::Hint => [0, 0x100],
        Role::Skip => [0, 0x200],
    }
}

impl<'a> Textures<'a> {
    pub fn new(source: &'a Source<'a>, rules: &'a Rules<'a>) -> Self {
        let faces = source.objects.values().filter_map(|object| object.brush()).flat_map(|brush| &brush.faces);
        let used = HashSet::<&AssetPath>::from_iter(faces.map(|face| &face.material));
        let taken = used.into_iter().filter(|name| !is_file(name)).map(|name| name.as_str().to_lowercase()).collect();
        Self {
            source,
            engine: rules.format.engine,
            rules,
            named: HashMap::new(),
            taken,
            entries: Vec::new(),
            loose: Vec::new(),
        }
    }

    fn has_wads(&self) -> bool {
        matches!(self.engine, Engine::Quake | Engine::HalfLife)
    }

    /// With `is_told`, it has one of the game's textures, and the game gives it its role already.
    pub fn convert(&mut self, face: &mut Face, is_told: bool) {
        if !is_told && self.engine == Engine::Quake2 {
            clear_role_flags(face);
            let ([contents, surface], [old_contents, old_surface, value]) =
                (quake2_bits(face.role), flags(face).unwrap_or_default());
            // The first bit says solid, which a face with no contents is anyway.
            set_flags(face, [old_contents & !1 | contents, old_surface | surface, value]);
        }
        // Only its entity can make a face glass.
        let role = if face.role == Role::Glass { Role::Solid } else { face.role };
        let key = (face.material.clone(), (!is_told).then_some(role));
        let (name, texels) = self.named.get(&key).cloned().unwrap_or_else(|| {
            let named = match is_told {
                true => (key.0.clone(), self.pack_loose(&key.0)),
                false => self.rename(&key.0, role),
            };
            self.named.insert(key, named.clone());
            named
        });
        face.material = name;
        for (uv, texels) in [(&mut face.u, texels.x), (&mut face.v, texels.y)] {
            (uv.scale, uv.offset) = (uv.scale / texels, uv.offset * texels);
        }
    }

    fn is_in_wad(&self, name: &str) -> bool {
        self.source.assets.find(&format!("wad/{name}.tga").into()).is_some()
    }

    /// A game's texture that the level takes from an image file goes into the WAD under its own name.
    fn pack_loose(&mut self, name: &AssetPath) -> DVec2 {
        if !self.has_wads()
            || name.as_str().len() > MAX_NAME
            || !name.folder().is_empty()
            || self.is_in_wad(name.as_str())
        {
            return DVec2::ONE;
        }
        let report = self.source.assets.report(&AssetRef::new(AssetKind::Material, name));
        if report.failure.is_some() || report.files().any(|file| file.folder() == "starter/tools") {
            return DVec2::ONE;
        }
        self.pack(name.as_str(), &self.source.assets.material(name), true)
    }

    fn rename(&mut self, material: &AssetPath, role: Role) -> (AssetPath, DVec2) {
        let (assets, is_of_game) = (self.source.assets, !is_file(material));
        if let Some((tool, shown)) = tool(self.engine, role, material).zip(role.tool_material()) {
            match role {
                _ if !self.has_wads() || self.is_in_wad(tool.as_str()) => {}
                Role::Sky => self.pack_sky(tool.as_str()),
                _ => drop(self.pack(tool.as_str(), &assets.material(&shown), false)),
            }
            return (tool, DVec2::ONE);
        }
        let prefix = match role {
            Role::Water if self.engine == Engine::HalfLife => "!",
            Role::Water => "*",
            Role::Cutout => "{",
            _ => "",
        };
        if is_of_game && (!self.has_wads() || role == self.rules.role_of(material)) {
            (material.clone(), self.pack_loose(material))
        } else if self.has_wads() {
            let name = self.new_name(prefix, if is_of_game { material.file_name() } else { material.stem() });
            let texels = self.pack(&name, &assets.material(material).on_face(material, Role::Solid), false);
            (name.into(), texels)
        } else {
            self.loose.push(material.clone());
            (texture_name(material), DVec2::ONE)
        }
    }

    /// One that no other texture has, and that gives no role by chance.
    fn new_name(&mut self, prefix: &str, stem: &str) -> String {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let mut stem = stem.trim_start_matches(['*', '!', '{']).to_lowercase().replace(|letter| !is_plain(letter), "_");
        if stem.len() < 2 || prefix.is_empty() && self.rules.role_of(&stem.as_str().into()) != Role::Solid {
            stem.insert_str(0, "t_");
        }
        let numbered = |number: usize| {
            let suffix = if number == 1 { String::new() } else { format!("_{number}") };
            format!("{prefix}{}{suffix}", &stem[..stem.len().min(MAX_NAME - prefix.len() - suffix.len())])
        };
        let name =
            (1..).map(numbered).find(|name| !self.taken.contains(name) && !self.is_in_wad(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    /// Gives how many texels of the entry stand for one of the material's.
    fn pack(&mut self, name: &str, material: &Material, is_paletted: bool) -> DVec2 {
        let most = MAX_SIDE[usize::from(self.engine == Engine::HalfLife)];
        let plain = Texture::from_fn(16, 16, |_, _| [255; 4]);
        let original = material.texture.as_deref().unwrap_or(&plain).full();
        let [width, height] = [original.width, original.height].map(|side| ((side + 8) / 16 * 16).clamp(16, most));
        if !self.entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name)) {
            let is_fit = [width, height] == [original.width, original.height];
            let mut image = if is_fit { original.into_owned() } else { original.resized(width, height) };
            let glow = if material.glow_map.is_none() { material.glow } else { Vec3::ZERO };
            let tables = [0, 1, 2].map(|channel| {
                let tinted =
                    |value: u8| srgb_to_linear(f32::from(value) / 255.0) * material.color[channel] + glow[channel];
                Vec::from_iter((0..=255).map(|value| (linear_to_srgb(tinted(value).min(1.0)) * 255.0).round() as u8))
            });
            for texel in &mut image.texels {
                texel.iter_mut().zip(&tables).for_each(|(value, table)| *value = table[usize::from(*value)]);
            }
            let glows = is_paletted || material.unlit || material.glow.max_element() > 0.5;
            self.entries.push(Entry { name: name.into(), image, glows });
        }
        DVec2::new(width.into(), height.into())
            / material.texture.as_ref().map_or(DVec2::splat(16.0), |_| material.image_size())
    }

    /// Quake's has two layers side by side. The front one is left black, which is clear.
    fn pack_sky(&mut self, name: &str) {
        if self.entries.iter().all(|entry| entry.name != name) {
            let [high, low] = [SKY_COLOR, HORIZON_COLOR].map(|key| self.source.settings.color(key.name()));
            let [red, green, blue] =
                high.midpoint(low).to_array().map(|channel| (linear_to_srgb(channel) * 255.0) as u8);
            let image =
                Texture::from_fn(256, 128, |x, _| if x < 128 { [0, 0, 0, 255] } else { [red, green, blue, 255] });
            self.entries.push(Entry { name: name.into(), image, glows: true });
        }
    }
}
