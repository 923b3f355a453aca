//! Files from outside any project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_formats::assets::{Folder, Source};
use transom_formats::level::{Brush, Entity, Kind, Object};
use transom_formats::{AssetKind, AssetPath, AssetRef, Assets, Bounds, FileError, Level, Transform, links, read_file};
use transom_geometry::Camera;

use crate::storage::{absolute, root_text};
use crate::{Document, Environment, Placeable, Refusal};

/// A file in one of these lies in a game's tree, whose top is the folder above.
const GAME_FOLDERS: [&str; 9] =
    ["models", "meshes", "aurora", "particles", "effects", "materials", "textures", "sprites", "progs"];
/// SkyXEngine overlays these three.
const SKYX_ROOTS: [&str; 3] = ["engine", "gamesource", "demos"];
/// How many folders above its own a file may reach.
const MAX_CLIMB: usize = 3;
const FLOOR_MATERIAL: &str = "starter/materials/measure_grey.png";

/// One asset file, with the roots that its own references most likely count from.
pub struct LoneAsset {
    pub asset: AssetRef,
    pub roots: Vec<PathBuf>,
    pub assets: Assets,
}

impl LoneAsset {
    pub fn new(file: &Path, environment: &Environment) -> Result<Self, FileError> {
        let bytes = read_file(file)?;
        let whole = absolute(file);
        let unknown = || {
            FileError::new(
                file.display(),
                "not a kind of file that Transom reads (levels, packs, .map, .vmf, .lvl, .prefab, .dse, .gltf, .glb, \
                 .obj, .aur, .spr, .wav, .ogg and images)",
            )
        };
        let kind = AssetKind::of(&root_text(&whole).into()).ok_or_else(unknown)?;
        let root = guess_root(&whole, &bytes);
        let path = AssetPath::new(whole.strip_prefix(&root).ok().and_then(Path::to_str).ok_or_else(unknown)?);
        let roots = with_overlaid(root);

        let folders = roots.iter().map(|root| Arc::new(Folder(root.clone())) as Arc<dyn Source>);
        Ok(Self {
            assets: Assets::new(folders.chain(environment.sources.clone()).collect()),
            asset: AssetRef { kind, path },
            roots,
        })
    }

    /// Itself, and what it uses from disk.
    pub fn files(&self) -> BTreeSet<AssetPath> {
        self.assets.report(&self.asset).files().filter(|file| self.assets.location(file).is_some()).cloned().collect()
    }

    /// Where one of its files goes in a project. A game's tree keeps its shape; loose files get a folder.
    pub fn destination(&self, file: &AssetPath) -> AssetPath {
        let is_loose =
            self.asset.path.folder().is_empty() && !self.files().iter().any(|it| it.as_str().starts_with("materials/"));
        match self.asset.kind {
            _ if !is_loose => file.clone(),
            AssetKind::Shader => format!("shaders/{file}").into(),
            AssetKind::Model | AssetKind::ModelFile => format!("models/{}/{file}", self.asset.path.stem()).into(),
            AssetKind::Effect(_) if *file == self.asset.path => format!("effects/{file}").into(),
            AssetKind::Effect(_) | AssetKind::Classes => file.clone(),
            AssetKind::Prefab => format!("prefabs/{file}").into(),
            AssetKind::Sprite => format!("sprites/{file}").into(),
            AssetKind::Sound => format!("sounds/{file}").into(),
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => format!("textures/{file}").into(),
        }
    }

    /// An untitled, lit level that shows a model, playing `clip` or else its first, or a script.
    pub fn into_document(
        self,
        clip: Option<&str>,
        project: &Path,
        environment: &Environment,
    ) -> Result<Document, Refusal> {
        if !matches!(self.asset.kind, AssetKind::Model | AssetKind::Effect(_)) {
            return Err(Refusal(format!("{}: only a model or a particle script makes a level", self.asset.path)));
        }
        if let Some(failure) = &self.assets.report(&self.asset).failure {
            return Err(Refusal(failure.message.clone()));
        }
        let mut level = Level::default();
        Arc::make_mut(&mut level.settings).asset_roots = self.roots.iter().map(|root| root_text(root)).collect();
        let settings = level.settings.clone();
        let mut subject =
            Document::new(level, project, environment).instantiate(&Placeable::Asset(self.asset.path.clone()))?;
        let bounds = match &mut subject.kind {
            Kind::Model(placement) => {
                let model = self.assets.model(&placement.model);
                placement.clip = clip.or(model.clips.first().map(|clip| clip.name.as_str())).unwrap_or_default().into();
                model.bounds(model.find_clip(&placement.clip))
            }
            _ => Bounds { min: Vec3::new(-1.5, -1.0, -1.5), max: Vec3::new(1.5, 3.5, 1.5) },
        };
        let bounds = bounds.valid().filter(|bounds| bounds.radius() + bounds.center().length() < 10_000.0);
        let bounds = bounds.ok_or_else(|| Refusal(format!("{}: the model is larger than 10 km", self.asset.path)))?;
        let level = Level { settings, ..Level::from_objects(std::iter::once(subject).chain(stage(bounds))) };
        let mut document = Document::new(level, project, environment).named_after(self.asset.path.as_str().as_ref());
        document.mark_unsaved();
        Ok(document)
    }
}

/// A root, and if it is one of SkyXEngine's, the others beside it.
pub(super) fn with_overlaid(root: PathBuf) -> Vec<PathBuf> {
    let is_skyx = root.file_name().is_some_and(|name| SKYX_ROOTS.iter().any(|it| name == *it));
    let others =
        SKYX_ROOTS.map(|name| root.with_file_name(name)).into_iter().filter(|it| is_skyx && *it != root && it.is_dir());
    std::iter::once(root.clone()).chain(others).collect()
}

fn guess_root(file: &Path, bytes: &[u8]) -> PathBuf {
    let is_game_folder = |folder: &&Path| {
        folder.file_name().is_some_and(|name| GAME_FOLDERS.iter().any(|it| name.eq_ignore_ascii_case(it)))
    };
    let in_game = file.ancestors().skip(1).take(4).find(is_game_folder).and_then(Path::parent);
    in_game.or_else(|| file.ancestors().nth(1 + climb(file, bytes))).or(file.parent()).unwrap_or(file).to_owned()
}

/// How many folders above its own the paths in a file lead.
fn climb(file: &Path, bytes: &[u8]) -> usize {
    let beside = |relative: &str| {
        let path = AssetPath::new(relative);
        read_file(&file.parent()?.join(path.as_str())).ok().map(Arc::from)
    };
    let paths = links::relative_paths(bytes, &AssetPath::new(&root_text(file)).extension(), &beside);
    let climbs = paths.iter().map(|path| path.as_str().split('/').take_while(|part| *part == "..").count());
    climbs.filter(|climb| *climb <= MAX_CLIMB).max().unwrap_or(0)
}

/// A floor, a sun, and a player start whose eyes frame the subject. A small one gets a plinth.
fn stage(subject: Bounds) -> Vec<Object> {
    const EYE_HEIGHT: f32 = 1.656;
    let direction = Vec3::new(-0.55, -0.3, -1.0);
    let camera = Camera::framing(subject.center(), subject.radius().max(0.3) * 1.05, direction, 1.0);
    let feet = camera.position - Vec3::Y * EYE_HEIGHT;
    let (yaw, pitch) = Camera::angles_of(direction);
    let on_grid = |point: Vec3| (point.as_dvec3() * 64.0).floor() / 64.0;
    let floor = on_grid(subject.center().with_y(subject.min.y.min(feet.y)));
    let reach = f64::from(subject.radius() * 3.0).ceil().max(8.0);
    let brush = |name, a, b| Object::new(name, Kind::Brush(Brush::cuboid(a, b, &FLOOR_MATERIAL.into())));
    let entity = |class, position, rotation| {
        Object::new("", Kind::Entity(Entity::new(class, Transform { rotation, ..Transform::at(position) })))
    };
    let mut objects = vec![
        brush("Floor", floor - DVec3::new(reach, 0.5, reach), floor + DVec3::new(reach, 0.0, reach)),
        entity("sun", on_grid(subject.max + Vec3::ONE), DVec3::new(-45.0, 55.0, 0.0)),
        entity(
            "player_start",
            on_grid(feet),
            DVec3::new(pitch.into(), yaw.into(), 0.0).map(|angle| angle.to_degrees().round()),
        ),
    ];
    let (low, high) =
        (on_grid(subject.min - 0.05).with_y(floor.y), on_grid((subject.max + 0.05).with_y(subject.min.y)));
    objects.extend((high.y > low.y).then(|| brush("Plinth", low, high)));
    objects
}
