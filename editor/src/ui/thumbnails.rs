//! Small pictures of assets and templates, drawn by the runtime when they first come into view.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use glam::Vec3;
use transom_formats::aurora::Effect;
use transom_formats::level::{Instance, Kind, Object, Placement};
use transom_formats::{
    AssetKind, AssetPath, AssetRef, Assets, Bounds, Level, Material, Overlay, Schemas, Texture, Transform, material,
};
use transom_geometry::Camera;
use transom_render::{Canvas, Renderer};
use transom_world::particles::{EffectPreview, PreviewSettings};
use transom_world::{Frame, Registry, ViewSettings, World};

use super::App;
use super::graphics::Graphics;
use super::preview::{self, ball};

const SIDE: u32 = 128;
/// Seconds that particles run before their picture is taken.
const WARM_UP: f32 = 0.9;
/// How many are prepared at once, and so drawn in one frame.
const AT_ONCE: usize = 4;

#[derive(Default)]
pub(super) struct Thumbnails {
    /// None for what has no picture.
    made: HashMap<AssetPath, Option<TextureHandle>>,
    /// On other threads, since a large model or image takes long to load.
    preparing: HashMap<AssetPath, Arc<OnceLock<Option<Prepared>>>>,
}

enum Prepared {
    Image(Texture),
    ToDraw(Box<Frame>),
}

/// What a thread needs to prepare one.
struct Studio {
    assets: Assets,
    schemas: Arc<Schemas>,
    registry: Registry,
}

impl Thumbnails {
    pub fn forget(&mut self, changed: &BTreeSet<AssetRef>) {
        for asset in changed {
            self.made.remove(&asset.path);
            self.preparing.remove(&asset.path);
        }
    }

    pub fn of_template(&mut self, template: &transom_starter::Template, context: &Context) -> Option<TextureId> {
        let make = || Some(upload(context, template.name, &Texture::read(template.picture, "png").ok()?));
        self.made.entry(template.name.into()).or_insert_with(make).as_ref().map(TextureHandle::id)
    }

    fn finish_prepared(&mut self, context: &Context, graphics: &mut Graphics) {
        self.preparing.retain(|path, slot| {
            let image = match slot.get() {
                // With no other owner, its thread has failed.
                None if Arc::strong_count(slot) > 1 => return true,
                Some(Some(Prepared::ToDraw(frame))) if !graphics.is_ready_for(frame) => return true,
                _ => slot.get().and_then(|it| it.as_ref()?.develop(&mut graphics.renderer)),
            };
            self.made.insert(path.clone(), image.map(|image| upload(context, path.as_str(), &image)));
            false
        });
    }
}

impl App {
    /// None until it is ready.
    pub(super) fn thumbnail(&mut self, path: &AssetPath) -> Option<TextureId> {
        let (thumbnails, document) = (&mut self.level.thumbnails, &self.level.session.document);
        if !thumbnails.made.contains_key(path) {
            thumbnails.finish_prepared(&self.context, &mut self.graphics);
        }
        if let Some(made) = thumbnails.made.get(path) {
            return made.as_ref().map(TextureHandle::id);
        }
        if thumbnails.preparing.len() < AT_ONCE && !thumbnails.preparing.contains_key(path) {
            let (assets, schemas) = (document.assets().clone(), document.schemas().clone());
            let studio = Studio { assets, schemas, registry: self.setup.registry.clone() };
            let (slot, context, path) =
                (thumbnails.preparing.entry(path.clone()).or_default().clone(), self.context.clone(), path.clone());
            std::thread::spawn(move || {
                slot.get_or_init(|| studio.asset(&path));
                context.request_repaint();
            });
        }
        None
    }
}

impl Prepared {
    fn develop(&self, renderer: &mut Renderer) -> Option<Texture> {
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

impl Studio {
    fn asset(&self, path: &AssetPath) -> Option<Prepared> {
        let (assets, place) = (&self.assets, Transform::default());
        match AssetKind::of(path)? {
            AssetKind::Material if path.extension() == material::EXTENSION => {
                self.portrait(ball(), Some(assets.material(path)))
            }
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => {
                assets.material(path).texture.as_ref().map(|it| Prepared::Image(over_grey(it.resized(SIDE, SIDE))))
            }
            AssetKind::Shader | AssetKind::ModelFile | AssetKind::Sound | AssetKind::Classes => None,
            AssetKind::Sprite => assets.sprite(path).images.first().map(|it| Prepared::Image(it.resized(SIDE, SIDE))),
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
            .max_by_key(|(step, it)| (it.live.iter().sum::<usize>(), Reverse(*step)))?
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
        preview::dress(&mut frame, None);
        Some(Prepared::ToDraw(frame.into()))
    }

    fn portrait(&self, subject: Object, material: Option<Arc<Material>>) -> Option<Prepared> {
        let world = self.world(&preview::stage(subject));
        let bounds = world.bounds()?;
        // From the front of a model that faces -Z.
        let camera = Camera::framing(bounds.center(), bounds.radius(), Vec3::new(-0.6, -0.4, 1.0), 1.0);
        let mut frame = world.frame(&ViewSettings::new(camera, 1.0));
        preview::dress(&mut frame, material);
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
        for it in &mut texel[..3] {
            *it = ((u16::from(*it) * alpha + 110 * (255 - alpha)) / 255) as u8;
        }
    }
    image
}
