//! Loading a model's file, and applying its setup.

use std::sync::Arc;

use transom_codecs::{dse, fbx, gltf, obj};
use transom_core::model::{self, Setup, setup};
use transom_core::{AssetKind, AssetPath, Model, ProblemKind, ReadError};

use super::load::{Failure, Loader};
use super::{Decoded, Report};

impl Loader<'_> {
    pub(super) fn model(&mut self, bytes: &[u8]) -> Result<Model, ReadError> {
        match self.asset.path.extension().as_str() {
            "dse" => self.dse_model(bytes),
            "glb" | "gltf" => gltf::read(bytes, self),
            "fbx" => fbx::read(bytes, self),
            "obj" => obj::read(bytes, self),
            _ => Err(ReadError::new(format!("not a model: the name must end in .{}", model::EXTENSIONS.join(", .")))),
        }
    }

    fn dse_model(&mut self, bytes: &[u8]) -> Result<Model, ReadError> {
        let mut file = dse::read(bytes)?;
        let dependencies = std::mem::take(&mut file.dependencies);
        let mut model = file.into_model(self.asset.path.stem(), |name| self.material_or_stand_in(&name.into()))?;
        for dependency in dependencies {
            let path = AssetPath::new(&dependency.path);
            self.check_nesting(&path)?;
            match &*self.link(AssetKind::ModelFile, &path) {
                Report { value: Some(Decoded::Model(other)), failure: None, .. } => {
                    model = model.include(other, dependency.with_mesh)?
                }
                _ => return Err(ReadError::new(format!("the file that it includes, {path}, cannot be loaded"))),
            }
        }
        Ok(model)
    }

    /// A setup that cannot be applied is a warning, and the model is as its file has it.
    pub(super) fn model_with_setup(&mut self) -> Result<Arc<Model>, Failure> {
        let report = self.link(AssetKind::ModelFile, &self.asset.path);
        let plain = match (&report.failure, report.model()) {
            (None, Some(model)) => model,
            (failure, _) => return Err(failure.clone().map_or(Failure::Missing, Failure::Inherited)),
        };
        let file = setup::path_of(&self.asset.path);
        let set_up = |this: &mut Self, bytes: &[u8]| {
            this.warn_of_misspellings(&file, transom_core::spelling::in_file::<Setup>(bytes));
            this.set_up(Model::clone(&plain), Setup::read(bytes)?)
        };
        match self.decode(&file, set_up) {
            Ok(model) => Ok(Arc::new(model)),
            Err(Failure::Broken(file, error)) => {
                self.problems.insert(
                    transom_core::Problem::new(
                        transom_core::Severity::Warning,
                        ProblemKind::BrokenSetup,
                        error.in_file(&file),
                    )
                    .about(&file),
                );
                Ok(plain)
            }
            Err(_) => Ok(plain),
        }
    }

    fn set_up(&mut self, model: Model, setup: Setup) -> Result<Model, ReadError> {
        let mut model = model.set_up(setup, |path| {
            self.link(AssetKind::ModelFile, path)
                .model()
                .ok_or_else(|| ReadError::new(format!("{path} cannot be loaded")))
        })?;
        for (slot, name) in model.material_names.iter().enumerate() {
            if let Some(path) = model.setup.materials.get(name) {
                let material = self.material_or_stand_in(path);
                for skin in &mut model.skins {
                    skin[slot] = material.clone();
                }
            }
        }
        Ok(model)
    }
}
