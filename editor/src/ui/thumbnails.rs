//! Small pictures of assets and templates, drawn by the runtime when they first come into view.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use glam::Vec3;
use transom_assets::Assets;
use transom_codecs::aurora::Effect;
use transom_core::{AssetKind, AssetPath, AssetRef, Bounds, Material, Overlay, Schemas, Texture, Transform, material};
use transom_document::Document;
use transom_geometry::Camera;
use transom_jobs::Job;
use transom_level::{Instance, Kind, Level, Object, Placement};
use transom_render::{Canvas, Renderer};
use transom_world::particles::{EffectPreview, PreviewSettings};
use transom_world::{Frame, Registry, ViewSettings, World};

use super::graphics::Graphics;
use super::preview_scene::{self, ball};

const SIDE: u32 = 128;
/// Seconds that particles run before their picture is taken.
const WARM_UP: f32 = 0.9;
/// How many are prepared at once, and so drawn in one frame.
const AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Thumbnails {
    /// None for what has no picture.
    made: HashMap<AssetPath, Option<TextureHandle>>,
    /// Jobs, since a large model or image takes long to load.
    preparing: HashMap<AssetPath, Job<Option<Prepared>>>,
    /// Waiting for their uploads to the GPU.
    prepared: HashMap<AssetPath, Prepared>,
}

enum Prepared {
    Image(Texture),
    ToDraw(Box<Frame>),
}

/// What a job needs to prepare one.
struct ThumbnailContext {
    assets: Assets,
    schemas: Arc<Schemas>,
    registry: Registry,
}

impl Thumbnails {
    pub fn forget(&mut self, changed: &BTreeSet<AssetRef>) {
        for asset in changed {
            self.made.remove(&asset.path);
            self.preparing.remove(&asset.path);
            self.prepared.remove(&asset.path);
        }
    }

    pub fn of_template(&mut self, template: &transom_starter::Template, context: &Context) -> Option<TextureId> {
        let make = || Some(upload(context, template.name, &Texture::read(template.picture, "png").ok()?));
        self.made.entry(template.name.into()).or_insert_with(make).as_ref().map(TextureHandle::id)
    }

    /// None until it is ready.
    pub fn of_asset(
        &mut self,
        path: &AssetPath,
        document: &Document,
        registry: &Registry,
        graphics: &mut Graphics,
        context: &Context,
    ) -> Option<TextureId> {
        if !self.made.contains_key(path) {
            self.finish_jobs(context, graphics);
        }
        if let Some(made) = self.made.get(path) {
            return made.as_ref().map(TextureHandle::id);
        }
        let is_started = self.preparing.contains_key(path) || self.prepared.contains_key(path);
        if !is_started && self.preparing.len() + self.prepared.len() < AT_ONCE {
            let (assets, schemas) = (document.assets().clone(), document.schemas().clone());
            let (snapshot, asset) = (ThumbnailContext { assets, schemas, registry: registry.clone() }, path.clone());
            self.preparing.insert(path.clone(), Job::spawn("thumbnail", move |_| snapshot.asset(&asset)));
        }
        context.request_repaint_after_secs(0.03);
        None
    }

    fn finish_jobs(&mut self, context: &Context, graphics: &mut Graphics) {
        for (path, job) in self.preparing.extract_if(|_, job| job.is_finished()) {
            match job.wait() {
                Ok(Some(prepared)) => drop(self.prepared.insert(path, prepared)),
                Ok(None) | Err(_) => drop(self.made.insert(path, None)),
            }
        }
        self.prepared.retain(|path, prepared| {
            if matches!(prepared, Prepared::ToDraw(frame) if !graphics.is_ready_for(frame)) {
                return true;
            }
            let image = prepared.render(&mut graphics.renderer);
            self.made.insert(path.clone(), image.map(|image| upload(context, path.as_str(), &image)));
            false
        });
    }
}

impl Prepared {
    fn render(&self, renderer: &mut Renderer) -> Option<Texture> {
        match self {
            Self::Image(image) => Some(image.clone()),
            Self::ToDraw(frame) => {
                let canvas = Canvas::new(renderer.gpu(), [SIDE; 2], true);
                renderer.draw(frame, &Overlay::default(), &canvas.target, &canvas.view);
                canvas.read(renderer.gpu()).ok()
            }
        }
    }
}

fn upload(context: &Context, name: &str, image: &Texture) -> TextureHandle {
    let size = [image.width as usize, image.height as usize];
    context.load_texture(
        name,
        ColorImage::from_rgba_unmultiplied(size, image.texels.as_flattened()),
        TextureOptions::LINEAR,
    )
}

impl ThumbnailContext {
    fn asset(&self, path: &AssetPath) -> Option<Prepared> {
        let (assets, place) = (&self.assets, Transform::default());
        match AssetKind::of(path)? {
            AssetKind::Material if path.extension() == material::EXTENSION => {
                self.portrait(ball(), Some(assets.material(path)))
            }
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => assets
                .material(path)
                .texture
                .as_ref()
                .map(|image| Prepared::Image(over_grey(image.resized(SIDE, SIDE)))),
            AssetKind::Shader
            | AssetKind::ModelFile
            | AssetKind::Sound
            | AssetKind::Font
            | AssetKind::Classes
            | AssetKind::ClassScript => None,
            AssetKind::Sprite => {
                assets.sprite(path).images.first().map(|image| Prepared::Image(image.resized(SIDE, SIDE)))
            }
            AssetKind::Effect(dialect) => self.effect(assets.effect(path, dialect)),
            AssetKind::Model if assets.model(path).parts.is_empty() => None,
            AssetKind::Model => self.portrait(Object::new("", Kind::Model(Placement::new(path, place))), None),
            AssetKind::Prefab => self.portrait(Object::new("", Kind::Prefab(Instance::new(path, place))), None),
        }
    }

    /// At its fullest moment of the first few seconds, and a little after, since a burst starts as a dot.
    fn effect(&self, effect: Arc<Effect>) -> Option<Prepared> {
        let mut rehearsal = EffectPreview::new(effect, PreviewSettings { height: 1.0, ..PreviewSettings::default() });
        rehearsal.go_to(5 * 64);
        let fullest = rehearsal
            .history
            .iter()
            .enumerate()
            .max_by_key(|(step, counts)| (counts.live.iter().sum::<usize>(), Reverse(*step)))?
            .0;
        rehearsal.go_to(fullest + 12);
        let batch = rehearsal.batch(false);
        let bounds = batch
            .quads
            .iter()
            .map(|(_, quad)| Bounds::around(quad.position, quad.size.abs() * 0.5))
            .reduce(Bounds::union)?;
        let camera = Camera::framing(bounds.center(), bounds.radius() * 0.8, Vec3::new(-0.6, -0.4, 1.0), 1.0);
        let mut frame = self.world(&Level::default()).frame(&ViewSettings::new(camera, 1.0));
        frame.main.particles.push(batch.into());
        preview_scene::dress(&mut frame, None);
        Some(Prepared::ToDraw(frame.into()))
    }

    fn portrait(&self, subject: Object, material: Option<Arc<Material>>) -> Option<Prepared> {
        let world = self.world(&preview_scene::stage(subject));
        let bounds = world.bounds()?;
        // From the front of a model that faces -Z.
        let camera = Camera::framing(bounds.center(), bounds.radius(), Vec3::new(-0.6, -0.4, 1.0), 1.0);
        let mut frame = world.frame(&ViewSettings::new(camera, 1.0));
        preview_scene::dress(&mut frame, material);
        Some(Prepared::ToDraw(frame.into()))
    }

    fn world(&self, level: &Level) -> World {
        let assets = &self.assets;
        let mut world = World::new(&transom_bake::bake(level, &self.schemas, assets), assets, &self.registry);
        world.run_for(WARM_UP);
        world
    }
}

/// A dark decal would not show on the panel.
fn over_grey(mut image: Texture) -> Texture {
    for texel in &mut image.texels {
        let alpha = u16::from(std::mem::replace(&mut texel[3], 255));
        for channel in &mut texel[..3] {
            *channel = ((u16::from(*channel) * alpha + 110 * (255 - alpha)) / 255) as u8;
        }
    }
    image
}
