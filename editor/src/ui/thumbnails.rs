//! Small pictures of assets and templates, drawn by the runtime when they first come into view.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use glam::Vec3;
use transom_document::{Document, Placeable};
use transom_formats::aurora::Effect;
use transom_formats::level::Object;
use transom_formats::{AssetKind, AssetPath, AssetRef, Bounds, Level, Material, Overlay, Texture, material};
use transom_geometry::Camera;
use transom_render::{Canvas, Renderer};
use transom_world::particles::{Rehearsal, Staging};
use transom_world::{Registry, Viewing, World};

use super::preview::{self, ball};

const SIDE: u32 = 128;
/// Seconds that particles run before their picture is taken.
const WARM_UP: f32 = 0.9;

#[derive(Default)]
pub(super) struct Thumbnails {
    /// None for what has no picture.
    made: HashMap<AssetPath, Option<TextureHandle>>,
    /// Making is spread over frames, so that scrolling never stalls for long.
    budget: (u64, u32),
}

pub(super) struct Studio<'a> {
    pub context: &'a Context,
    pub document: &'a Document,
    pub registry: &'a Registry,
    pub renderer: &'a mut Renderer,
}

impl Thumbnails {
    const MADE_A_FRAME: u32 = 4;

    pub fn forget(&mut self, changed: &BTreeSet<AssetRef>) {
        for asset in changed {
            self.made.remove(&asset.path);
        }
    }

    pub fn of_asset(&mut self, path: &AssetPath, studio: &mut Studio) -> Option<TextureId> {
        self.get(path, studio.context, || studio.asset(path))
    }

    pub fn of_template(&mut self, template: &transom_assets::Template, context: &Context) -> Option<TextureId> {
        self.get(&template.name.into(), context, || Texture::read(template.picture, "png").ok())
    }

    fn get(&mut self, key: &AssetPath, context: &Context, make: impl FnOnce() -> Option<Texture>) -> Option<TextureId> {
        if !self.made.contains_key(key) {
            if self.budget.0 != context.cumulative_frame_nr() {
                self.budget = (context.cumulative_frame_nr(), 0);
            }
            self.budget.1 += 1;
            if self.budget.1 > Self::MADE_A_FRAME {
                context.request_repaint();
                return None;
            }
            let image = make().map(|it| {
                ColorImage::from_rgba_unmultiplied([it.width as usize, it.height as usize], it.texels.as_flattened())
            });
            self.made.insert(
                key.clone(),
                image.map(|image| context.load_texture(key.as_str(), image, TextureOptions::LINEAR)),
            );
        }
        self.made.get(key)?.as_ref().map(TextureHandle::id)
    }
}

impl Studio<'_> {
    fn asset(&mut self, path: &AssetPath) -> Option<Texture> {
        let assets = self.document.assets();
        match AssetKind::of(path)? {
            AssetKind::Material if path.extension() == material::EXTENSION => {
                self.portrait(ball(), Some(assets.material(path)))
            }
            AssetKind::Material | AssetKind::Texture | AssetKind::Sky => {
                assets.material(path).texture.as_ref().map(|it| over_grey(it.resized(SIDE, SIDE)))
            }
            AssetKind::Shader | AssetKind::ModelFile | AssetKind::Sound | AssetKind::Classes => None,
            AssetKind::Sprite => assets.sprite(path).images.first().map(|image| image.resized(SIDE, SIDE)),
            AssetKind::Effect(dialect) => self.effect(self.document.assets().effect(path, dialect)),
            AssetKind::Model | AssetKind::Prefab => {
                self.portrait(self.document.instantiate(&Placeable::Asset(path.clone())).ok()?, None)
            }
        }
    }

    /// At its fullest moment of the first few seconds, and a little after, since a burst starts as a dot.
    fn effect(&mut self, effect: Arc<Effect>) -> Option<Texture> {
        let mut rehearsal = Rehearsal::new(effect, Staging { height: 1.0, ..Staging::default() });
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
        let mut frame = self.world(&Level::default()).frame(&Viewing::new(camera, 1.0));
        frame.main.particles.push(batch.into());
        preview::dress(&mut frame, None);
        self.develop(&frame, &Overlay::default(), [SIDE; 2])
    }

    fn portrait(&mut self, subject: Object, material: Option<Arc<Material>>) -> Option<Texture> {
        let world = self.world(&preview::stage(subject));
        let bounds = world.bounds()?;
        // From the front of a model that faces -Z.
        let camera = Camera::framing(bounds.center(), bounds.radius(), Vec3::new(-0.6, -0.4, 1.0), 1.0);
        let mut frame = world.frame(&Viewing::new(camera, 1.0));
        preview::dress(&mut frame, material);
        self.develop(&frame, &Overlay::default(), [SIDE; 2])
    }

    fn world(&self, level: &Level) -> World {
        let assets = self.document.assets();
        let mut world = World::new(&transom_bake::bake(level, self.document.schemas(), assets), assets, self.registry);
        world.run_for(WARM_UP);
        world
    }

    fn develop(&mut self, frame: &transom_world::Frame, overlay: &Overlay, size: [u32; 2]) -> Option<Texture> {
        let canvas = Canvas::new(self.renderer.gpu(), size, true);
        self.renderer.draw(frame, overlay, &canvas.target, &canvas.view);
        canvas.read(self.renderer.gpu()).ok()
    }
}

impl super::App {
    pub(super) fn studio(&mut self) -> (&mut Thumbnails, Studio<'_>) {
        let (context, registry, renderer) = (&self.context, &self.setup.registry, &mut self.graphics.renderer);
        (&mut self.level.thumbnails, Studio { context, document: &self.level.session.document, registry, renderer })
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
