//! Finding and loading materials, and what they name.

use std::sync::Arc;

use glam::Vec4;
use transom_codecs::skyx;
use transom_core::{AssetKind, AssetPath, AssetRef, Material, Opacity, Texture, material, spelling, text, texture};

use super::Decoded;
use super::load::{Failure, Loader};

const MISSING_GLASS: Vec4 = Vec4::new(0.55, 0.75, 0.9, 0.35);

impl Loader<'_> {
    pub(super) fn material_or_stand_in(&mut self, name: &AssetPath) -> Arc<Material> {
        match self.material(name) {
            Ok(material) => Arc::new(material),
            Err(failure) => {
                self.problems
                    .insert(failure.problem(&AssetRef::new(AssetKind::Material, name), Some(&self.asset.path)));
                Arc::new(Material::textured(self.null_texture()))
            }
        }
    }

    /// A path with an ending means that very file. A name is looked for where the games keep it, and then anywhere.
    fn find_texture(&mut self, name: &AssetPath) -> Option<AssetPath> {
        let has_ending = texture::EXTENSIONS.contains(&name.extension().as_str());
        let found = self.first_existing(skyx::texture_paths(name.as_str()));
        if found.is_some() || has_ending && !name.folder().is_empty() {
            return found;
        }
        let endings = |stem: String| texture::EXTENSIONS.map(|extension| format!("{stem}.{extension}"));
        if !name.folder().is_empty() {
            return self.first_existing(
                ["textures", "materials"]
                    .into_iter()
                    .flat_map(|top| endings(format!("{top}/{name}")))
                    .map(AssetPath::from),
            );
        }
        let stem = if has_ending { name.stem() } else { name.as_str() };
        // Loose copies of Quake textures spell out what a file's name cannot hold.
        let spelt = stem.replace('*', "star_").replace('+', "plus_");
        self.search([stem.to_owned(), format!("{spelt}_fbr"), spelt].into_iter().flat_map(endings))
    }

    fn null_texture(&mut self) -> Arc<Texture> {
        let found = self.first_existing([skyx::NULL_TEXTURE.into()]);
        found.map_or_else(Texture::placeholder, |path| self.link(AssetKind::Texture, &path).texture())
    }

    pub(super) fn material(&mut self, name: &AssetPath) -> Result<Material, Failure> {
        let file = match name.extension().as_str() {
            "mtl" | material::EXTENSION => Some(name.clone()),
            extension if texture::EXTENSIONS.contains(&extension) && !name.folder().is_empty() => None,
            _ => self
                .search([format!("{}.{}", name.file_name(), material::EXTENSION)])
                .or_else(|| self.first_existing(skyx::material_paths(name.as_str()))),
        };
        match file {
            Some(file) if file.extension() == material::EXTENSION => self.own_material(&file),
            Some(file) => self.skyx_material(&file),
            None => {
                let is_games = !name.folder().is_empty() && !texture::EXTENSIONS.contains(&name.extension().as_str());
                let of_surface = is_games.then(|| self.image_of_surface(name)).flatten();
                let found = of_surface.or_else(|| self.find_texture(name));
                // Quake 3 finds a shader by a name with an image's ending too.
                let is_in_textures = name.folder().starts_with("textures/");
                let by_stem = || is_in_textures.then(|| self.image_of_surface(&name.sibling(name.stem())))?;
                let path = found.or_else(by_stem).ok_or(Failure::Missing)?;
                Ok(Material::textured(self.link(AssetKind::Texture, &path).texture()))
            }
        }
    }

    /// Its paths count from a root, or failing that from its own folder.
    fn own_material(&mut self, file: &AssetPath) -> Result<Material, Failure> {
        let stored = self.decode(file, |this, bytes| {
            let stored = material::read(bytes)?;
            let known = material::SCHEMA.properties.iter().map(|property| &property.name);
            let text = text::decode(bytes);
            let found = spelling::misspellings(stored.keys(), known).map(|found| spelling::located(&text, &found));
            this.warn_of_misspellings(file, found);
            Ok(stored)
        })?;
        let values = material::SCHEMA.resolve(&stored);
        let mut link = |kind, path: AssetPath| {
            let found = self.first_existing([path.clone(), file.sibling(path.as_str())]);
            self.link(kind, &found.unwrap_or(path))
        };
        let shader = values.path("shader").and_then(|path| match &link(AssetKind::Shader, path).value {
            Some(Decoded::Shader(shader)) => Some(shader.clone()),
            _ => None,
        });
        Ok(Material::from_properties(&values, shader, |path| link(AssetKind::Texture, path).texture()))
    }

    fn skyx_material(&mut self, file: &AssetPath) -> Result<Material, Failure> {
        let skyx::MaterialFile { material, texture_names } =
            self.decode(file, |_, bytes| skyx::read_material(bytes))?;
        let has_color = texture_names[0].is_some();
        let [texture, normal_map, glow_map] = texture_names.map(|name| {
            let name = AssetPath::from(name?);
            let found = self.find_texture(&name);
            if found.is_none() {
                self.report_missing(AssetKind::Texture, &name);
            }
            Some(self.link(AssetKind::Texture, &found?).texture())
        });
        if has_color && texture.is_none() && material.opacity == Opacity::Blended {
            // A stand-in would make a wall of a window.
            return Ok(Material { color: material.color * MISSING_GLASS, normal_map, ..material });
        }
        let texture = texture.or_else(|| has_color.then(|| self.null_texture()));
        Ok(Material { glow_map: glow_map.or(texture.clone()), texture, normal_map, ..material })
    }
}
