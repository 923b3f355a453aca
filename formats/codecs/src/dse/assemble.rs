//! From a DSE file, and those it includes, to a [`Model`].

use std::sync::Arc;

use glam::Vec4;
use transom_core::model::{Channel, Clip, Interpolation, Joint, Skeleton, Target};
use transom_core::{Collider, Material, Model, ReadError};

use super::{Animation, Dse};

/// What exporters mean when they write an animation with no name and no rate.
const RAW_FRAME_RATE: i32 = 30;

impl Dse {
    /// `file_stem` names the animation of an animation-only file.
    pub fn into_model(
        self,
        file_stem: &str,
        mut material: impl FnMut(&str) -> Arc<Material>,
    ) -> Result<Model, ReadError> {
        let mut lods = self.lods.into_iter();
        let (parts, lods): (_, Vec<_>) = (lods.next().unwrap_or_default(), lods.collect());
        let mut used = vec![false; self.skins.first().map_or(0, Vec::len)];
        for part in parts.iter().chain(lods.iter().flatten()) {
            if let Some(used) = used.get_mut(part.material) {
                *used = true;
            }
        }
        let skins = self.skins.iter().map(|skin| {
            let names = skin.iter().zip(&self.skins[0]).map(|(name, first)| if name.is_empty() { first } else { name });
            // Unused names are common and often lead nowhere, so they are not looked up.
            let slots = names.zip(&used).map(|(name, used)| match name.rsplit('/').next() {
                Some(name) if *used && !name.is_empty() => material(name),
                _ => Arc::default(),
            });
            slots.collect()
        });

        let mut skeleton = Skeleton::new(self.bones)?;
        let binds = skeleton.rest().into_iter().enumerate();
        skeleton.joints = binds.map(|(bone, bind)| Joint { bone, inverse_bind: bind.inverse() }).collect();
        let mut model = Model {
            stored_triangles: parts.iter().map(|part| part.mesh.triangle_count()).sum(),
            skins: skins.collect(),
            clips: self.animations.into_iter().map(|animation| animation.into_clip(file_stem)).collect(),
            material_names: self.skins.first().cloned().unwrap_or_default(),
            shapes: self.hulls.into_iter().map(Collider::hull).collect(),
            hitboxes: self.hitboxes,
            parts,
            lods,
            skeleton,
            ..Model::default()
        };
        if model.skeleton.bones.is_empty() {
            // Skinned vertices with no bones to follow simply stay where they are.
            model
                .parts
                .iter_mut()
                .chain(model.lods.iter_mut().flatten())
                .for_each(|part| Arc::make_mut(&mut part.mesh).influences.clear());
        }
        model.checked()
    }
}

impl Animation {
    fn into_clip(mut self, file_stem: &str) -> Clip {
        if self.name.is_empty() {
            self.name = file_stem.into();
            if self.frames_per_second == 0 {
                self.frames_per_second = RAW_FRAME_RATE;
            }
        }
        let frame_rate = self.frames_per_second.unsigned_abs().max(1) as f32;
        // A looped clip has one more key, where the last frame has blended into the first.
        let closing = if self.looped { self.frames.first() } else { None };
        let keys = || self.frames.iter().chain(closing);
        let times: Arc<[f32]> = (0..keys().count()).map(|key| key as f32 / frame_rate).collect();
        let channels = (0..self.frames.first().map_or(0, Vec::len)).flat_map(|bone| {
            let translations = keys().map(|frame| frame[bone].translation.extend(0.0)).collect();
            let rotations = keys().map(|frame| Vec4::from(frame[bone].rotation)).collect();
            [(Target::Translation, translations), (Target::Rotation, rotations)].map(|(target, values)| Channel {
                bone,
                target,
                interpolation: Interpolation::Linear,
                times: times.clone(),
                values,
            })
        });
        Clip {
            channels: channels.collect(),
            duration: times.last().copied().unwrap_or(0.0),
            frames: self.frames.len() as u32,
            direction: self.frames_per_second.signum() as f32,
            frame_rate,
            looped: self.looped,
            name: self.name,
            activity: self.activity,
            weight: self.weight,
        }
    }
}
