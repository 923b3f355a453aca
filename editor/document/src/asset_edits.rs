//! Edits of materials and of models' setups. Each writes its file at once, and undo writes it back.

use std::sync::Arc;

use transom_formats::level::{Kind, Role};
use transom_formats::model::{Setup, setup};
use transom_formats::{AssetKind, AssetPath, AssetRef, Opacity, Properties, Texture, class_file, material};

use crate::history::Swap;
use crate::{Document, Refusal};

impl Document {
    /// Where the file is, or for a built-in or a new one, in the project. Within the open transaction.
    pub(crate) fn rewrite_asset(&mut self, path: &AssetPath, contents: Vec<u8>) -> Result<(), Refusal> {
        let file = self.assets.location(path).unwrap_or_else(|| self.project.join(path.as_str()));
        self.record(Swap::File(file, Some(contents)))
    }

    /// Makes a class file the project's. Gives how many classes it has.
    pub fn add_classes(&mut self, file: &std::path::Path) -> Result<usize, Refusal> {
        let bytes = transom_formats::read_file(file)?;
        let count = class_file::read(&bytes).map_err(|error| error.in_file(file.display()))?.len();
        self.edit("Add entity classes", |document| {
            document.record(Swap::File(document.project.join(class_file::NAME), Some(bytes)))
        })?;
        Ok(count)
    }

    /// As its file has it, even if it cannot be applied.
    pub fn setup_of(&self, model: &AssetPath) -> Result<Setup, Refusal> {
        let path = setup::path_of(model);
        let bytes = self.assets.find(&path).map(|_| self.assets.read(&path)).transpose()?;
        Ok(bytes.map_or(Ok(Setup::default()), |bytes| Setup::read(&bytes).map_err(|error| error.in_file(&path)))?)
    }

    /// Within the open transaction.
    pub fn change_setup(&mut self, model: &AssetPath, change: impl FnOnce(&mut Setup)) -> Result<(), Refusal> {
        let before = self.setup_of(model)?;
        let mut setup = before.clone();
        change(&mut setup);
        setup.clips.retain(|_, clip| *clip != setup::ClipSetup::default());
        setup.check()?;
        if setup == before { Ok(()) } else { self.rewrite_asset(&setup::path_of(model), setup.write()) }
    }

    /// Makes the copies of a model that play a clip go by its new name, within the open transaction.
    pub fn follow_clip_name(&mut self, model: &AssetPath, from: &str, to: &str) -> Result<(), Refusal> {
        let users: Vec<_> = self.checks.users_of(&AssetRef::new(AssetKind::Model, model)).collect();
        self.change(users, |object| match &mut object.kind {
            Kind::Model(placement) if placement.clip == from => placement.clip = to.into(),
            _ => {}
        })
    }

    pub fn material_properties(&self, path: &AssetPath) -> Result<Properties, Refusal> {
        Ok(material::read(&self.assets.read(path)?).map_err(|error| error.in_file(path))?)
    }

    /// Within the open transaction.
    pub fn change_material(&mut self, path: &AssetPath, change: impl FnOnce(&mut Properties)) -> Result<(), Refusal> {
        let mut properties = self.material_properties(path)?;
        change(&mut properties);
        self.rewrite_asset(path, material::write(&properties))
    }

    /// A `.material` that looks like an image or another material, or with none a plain one.
    pub fn new_material(&mut self, like: Option<&AssetPath>) -> Result<AssetPath, Refusal> {
        let properties = like.map(|like| {
            let report = self.assets.report(&AssetRef::new(AssetKind::Material, like));
            let images = || {
                report.files().filter(|file| transom_formats::texture::EXTENSIONS.contains(&file.extension().as_str()))
            };
            let name = |_: &str, map: &Arc<Texture>| {
                images().find(|it| Arc::ptr_eq(&self.assets.texture(it), map)).cloned().unwrap_or_default()
            };
            self.assets.material(like).to_properties(name)
        });
        let stem = like.map_or("new", AssetPath::stem).replace(|letter: char| !letter.is_alphanumeric(), "_");
        let path = format!("materials/{stem}.{}", material::EXTENSION).into();
        self.create_asset(&path, &material::write(&properties.unwrap_or_default()))
    }

    /// What the material's name suggests, or failing that, its opacity.
    pub(crate) fn role_for(&self, material: &AssetPath) -> Role {
        match (Role::guess(material.as_str()), self.assets.material(material).opacity) {
            (Role::Solid, Opacity::Blended) => Role::Glass,
            (Role::Solid, Opacity::Cutout(_)) => Role::Cutout,
            (role, _) => role,
        }
    }
}
