use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use glam::DVec3;
use serde_json::{Value, json};
use tracing::warn;
use transom_codecs::fgd::{Fgd, Kind};
use transom_codecs::map::MapDialect;
use transom_core::shader::Family;
use transom_core::{AssetKind, AssetPath, Bounds, FileError, Model, ReadError, class_file, read_file};
use transom_interop::{LoneAsset, is_skyx_level, read_map_file};
use transom_scene::pack;

use super::{Outcome, Report, numbers, print_problems};
use crate::Setup;
use crate::setup::FileKind;

#[derive(Args)]
pub(super) struct Inspect {
    file: PathBuf,
    /// Describe a model's pose in this clip too
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The frame of that clip, from 0
    #[arg(long, value_name = "N", requires = "clip", default_value_t = 0)]
    frame: u32,
}

fn count<'a>(kinds: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    kinds.fold(BTreeMap::new(), |mut counts, kind| {
        *counts.entry(kind).or_default() += 1;
        counts
    })
}

fn bounds_json(bounds: Bounds) -> Value {
    bounds.valid().map_or(
        Value::Null,
        |bounds| json!({ "min": numbers(bounds.min.as_ref()), "max": numbers(bounds.max.as_ref()) }),
    )
}

impl Inspect {
    fn classes(&self) -> Result<Value, FileError> {
        let classes = class_file::read(&read_file(&self.file)?).map_err(|error| error.in_file(self.file.display()))?;
        Ok(json!({ "classes": Vec::from_iter(classes.into_iter().map(|class| class.name)) }))
    }

    fn fgd(&self) -> Result<Value, FileError> {
        let (folder, name) =
            (self.file.with_file_name(""), self.file.file_name().unwrap_or_default().to_string_lossy());
        let mut files =
            |path: &AssetPath| read_file(&folder.join(path.as_str())).map_err(|error| ReadError::new(error.cause));
        let in_folder = |error: FileError| FileError { file: folder.join(&error.file).display().to_string(), ..error };
        let Fgd { classes, errors } = Fgd::read(&name.as_ref().into(), &mut files).map_err(in_folder)?;
        let errors = Vec::from_iter(errors.into_iter().map(|error| in_folder(error).to_string()));
        errors.iter().for_each(|error| warn!("{error}"));
        let count = |kind| classes.iter().filter(|class| class.kind == kind).count();
        let counts = json!({ "point": count(Kind::Point), "solid": count(Kind::Solid), "base": count(Kind::Base) });
        Ok(json!({ "classes": counts, "errors": errors }))
    }

    pub fn run(self, setup: &Setup) -> Outcome {
        Ok(Report::table(match FileKind::of(&self.file) {
            _ if self.file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fgd")) => self.fgd()?,
            FileKind::Level if self.file.ends_with(class_file::NAME) => self.classes()?,
            FileKind::Level => {
                let bytes = read_file(&self.file)?;
                let level = transom_level::read(&bytes).map_err(|error| error.in_file(self.file.display()))?;
                json!({
                    "format_version": transom_core::json::version_of(&bytes),
                    "objects": count(level.objects.values().map(|object| object.kind_name())),
                })
            }
            FileKind::Pack => {
                let pack = pack::Pack::open(&self.file)?;
                json!({
                    "format_version": pack::Pack::version_of(&self.file),
                    "objects": count(pack.levels.iter().flat_map(|(_, scene)| scene.objects.values()).map(|object| object.kind_name())),
                    "levels": pack.levels.iter().map(|(name, _)| name).collect::<Vec<_>>(),
                    "files": pack.files.keys().collect::<Vec<_>>(),
                })
            }
            FileKind::Map if is_skyx_level(&self.file) => {
                let (document, summary) = setup.open_map(&self.file, &self.file, &Default::default())?;
                json!({
                    "dialect": summary.dialect,
                    "objects": count(document.level().objects.values().map(|object| object.kind_name())),
                })
            }
            FileKind::Map => {
                let map = read_map_file(&self.file)?;
                for warning in &map.warnings {
                    warn!("{}", warning.clone().in_file(self.file.display()));
                }
                let brushes = || map.entities.iter().flat_map(|entity| &entity.brushes);
                json!({
                    "dialect": map.dialect.name(),
                    "entities": map.entities.len() - usize::from(map.dialect == MapDialect::Source),
                    "brushes": brushes().count(),
                    "faces": brushes().map(|brush| brush.faces.len()).sum::<usize>(),
                    "patches": map.entities.iter().map(|entity| entity.patches.len()).sum::<usize>(),
                    "connections": map.entities.iter().map(|entity| entity.connections.len()).sum::<usize>(),
                })
            }
            FileKind::Asset => return self.asset(setup).map(Report::table),
        }))
    }

    fn asset(&self, setup: &Setup) -> Result<Value, Box<dyn std::error::Error>> {
        let LoneAsset { asset, assets, .. } = LoneAsset::new(&self.file, &setup.environment)?;
        let report = assets.report(&asset);
        // An image is loaded as a material, whose own failure would be only a warning.
        let is_own = |problem: &&transom_core::Problem| {
            problem.kind.is_broken_asset() && problem.file.as_ref() == Some(&asset.path)
        };
        if let Some(failure) = report.problems.iter().find(is_own).or(report.failure.as_ref()) {
            return Err(failure.message.clone().into());
        }
        print_problems(&report.problems);
        Ok(match asset.kind {
            AssetKind::Model | AssetKind::ModelFile => self.model(&assets.model_file(&asset.path))?,
            AssetKind::Shader => json!({ "family": Family::of(&asset.path).map(Family::purpose) }),
            AssetKind::Prefab => {
                json!({ "objects": count(assets.prefab(&asset.path).objects.values().map(|object| object.kind_name())) })
            }
            AssetKind::Sound => {
                let sound = assets.sound(&asset.path).ok_or("the sound cannot be read")?;
                json!({ "seconds": sound.seconds(), "rate": sound.rate, "channels": sound.channels })
            }
            AssetKind::Font => json!({ "bytes": assets.font(&asset.path).ok_or("the font cannot be read")?.len() }),
            AssetKind::Classes | AssetKind::ClassScript => self.classes()?,
            AssetKind::Sprite => json!({ "frames": assets.sprite(&asset.path).frames.len() }),
            AssetKind::Effect(dialect) => {
                let script = &assets.effect(&asset.path, dialect).script;
                json!({
                    "particles": script.pool,
                    "types": script.types.iter().map(|kind| &kind.name).collect::<Vec<_>>(),
                })
            }
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => {
                let size = assets.material(&asset.path).texture.as_ref().map(|image| image.full_size());
                json!({ "width": size.map(|size| size.x), "height": size.map(|size| size.y) })
            }
        })
    }

    fn model(&self, model: &Model) -> Result<Value, String> {
        let mut json = json!({
            "triangles": model.stored_triangles,
            "bones": model.skeleton.bones.len(),
            "lods": model.lods.len(),
            "shapes": model.shapes.len(),
            "hitboxes": model.hitboxes.len(),
            "animations": model.clips.iter().map(|clip| json!({
                "name": clip.name,
                "frames": clip.frames,
            })).collect::<Vec<_>>(),
            "bounds": bounds_json(model.bounds(None)),
        });
        let Some(name) = &self.clip else { return Ok(json) };
        let clip = &model.clips
            [model.find_clip(name).ok_or_else(|| format!("{}: it has no clip \"{name}\"", self.file.display()))?];
        if self.frame >= clip.frames {
            return Err(format!("{}: \"{name}\" has {} frames, counted from 0", self.file.display(), clip.frames));
        }
        let pose = model.skeleton.pose(Some((clip, self.frame as f32 / clip.frame_rate)));
        let positions: Vec<_> = model.positions(&pose).collect();
        json["pose"] = bounds_json(Bounds::of(positions.iter().copied()));
        if !json["pose"].is_null() {
            let mean = positions.iter().map(|position| position.as_dvec3()).sum::<DVec3>() / positions.len() as f64;
            json["pose"]["mean"] = numbers(mean.as_vec3().as_ref());
        }
        Ok(json)
    }
}
