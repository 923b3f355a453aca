//! Makes documents of other programs' files.

use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_assets::root_text;
use transom_core::{AssetKind, Bounds, FileError, Transform};
use transom_geometry::Camera;
use transom_interop::{Environment, ImportRequest, LoneAsset, MapSummary};
use transom_level::{Brush, Entity, Kind, Level, Object};

use super::belonging_at;
use crate::checks::skipped;
use crate::document::Document;
use crate::error::EditError;
use crate::model::level_file::{folder_of, has_map_ending};
use crate::ops::{self, Placeable};

const FLOOR_MATERIAL: &str = "starter/materials/measure_grey.png";

/// In its game's terms, from the bytes that its file has or once had. A `.map` is saved in place, and its folder is its
/// project. A `.vmf` is untitled.
pub fn open_map(request: &ImportRequest, bytes: Vec<u8>) -> Result<(Document, MapSummary), FileError> {
    let ImportRequest { file, environment, .. } = *request;
    let project = if has_map_ending(file) { folder_of(file) } else { request.project.to_owned() };
    let opened = transom_interop::open_map(&ImportRequest { project: &project, ..*request }, bytes)?;
    let mut document = named_after(Document::new(opened.level, &project, environment), file);
    (document.checks.import_notes, document.file.map_source) = (opened.notes, opened.source);
    let stamp = document.file.map_source.as_ref().map(|source| source.stamp);
    Ok((if has_map_ending(file) { belonging_at(document, file, stamp) } else { document }, opened.summary))
}

/// For a map whose level was kept apart from the file that it was opened from, as an autosave is.
pub fn with_map_source(mut document: Document, bytes: Vec<u8>) -> Result<Document, FileError> {
    let (project, environment) = (document.file.project(), &document.environment);
    let file = &project.join(document.file.name()).with_added_extension("map");
    document.file.map_source =
        transom_interop::open_map(&ImportRequest::new(file, project, environment), bytes)?.source;
    Ok(document)
}

/// An untitled level in Transom's terms.
pub fn import_map(request: &ImportRequest) -> Result<(Document, MapSummary), FileError> {
    let mut imported = transom_interop::import(request)?;
    skipped::remember(&mut Arc::make_mut(&mut imported.level.settings).properties, &imported.notes);
    let mut document = named_after(Document::new(imported.level, request.project, request.environment), request.file);
    document.checks.import_notes = imported.notes;
    Ok((document, imported.summary))
}

fn named_after(mut document: Document, file: &Path) -> Document {
    if let Some(stem) = file.file_stem() {
        document.file.title = stem.to_string_lossy().into();
    }
    document
}

/// An untitled, lit level that shows a model, playing `clip` or else its first, or a script.
pub fn preview(
    lone: LoneAsset,
    clip: Option<&str>,
    project: &Path,
    environment: &Environment,
) -> Result<Document, EditError> {
    if !matches!(lone.asset.kind, AssetKind::Model | AssetKind::Effect(_)) {
        return Err(EditError::NotPreviewable(lone.asset.path));
    }
    if let Some(failure) = &lone.assets.report(&lone.asset).failure {
        return Err(EditError::BrokenAsset(failure.message.clone()));
    }
    let mut level = Level::default();
    Arc::make_mut(&mut level.settings).asset_roots = lone.roots.iter().map(|root| root_text(root)).collect();
    let settings = level.settings.clone();
    let mut subject =
        ops::instantiate(&Document::new(level, project, environment), &Placeable::Asset(lone.asset.path.clone()))?;
    let mut entities = Vec::new();
    let bounds = match &mut subject.kind {
        Kind::Model(placement) => {
            let model = lone.assets.model(&placement.model);
            placement.clip = clip.or(model.clips.first().map(|clip| clip.name.as_str())).unwrap_or_default().into();
            entities = ops::entities_of(&model, placement, &environment.schemas);
            model.bounds(model.find_clip(&placement.clip))
        }
        _ => Bounds { min: Vec3::new(-1.5, -1.0, -1.5), max: Vec3::new(1.5, 3.5, 1.5) },
    };
    let bounds = bounds.valid().filter(|bounds| bounds.radius() + bounds.center().length() < 10_000.0);
    let bounds = bounds.ok_or_else(|| EditError::ModelTooLarge(lone.asset.path.clone()))?;
    let level =
        Level { settings, ..Level::from_objects(std::iter::once(subject).chain(stage(bounds)).chain(entities)) };
    let mut document = named_after(Document::new(level, project, environment), lone.asset.path.as_str().as_ref());
    document.mark_unsaved();
    Ok(document)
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
