//! How an entity looks and sounds.

use glam::Vec3;
use transom_core::texture::srgb_to_linear;
use transom_core::{Dialect, Lamp, Pattern};

use super::Context;
use super::types::checked;
use crate::entities::appearance::Appearance;
use crate::entities::components::Beam;
use crate::scene::components::SceneComponent;
use crate::sim::{effects, voices};

const MAX_SEGMENTS: usize = 64;

impl Context<'_> {
    fn appearance(&mut self) -> Option<&mut Appearance> {
        Some(&mut self.entities.get_mut(self.id)?.appearance)
    }

    /// Which set of materials its models wear. Those of the kit glow in their second, which is 1.
    pub fn set_skin(&mut self, skin: u32) {
        if let Some(appearance) = self.appearance() {
            appearance.skin = skin;
        }
    }

    /// Hides or shows its moving part.
    pub fn set_hidden(&mut self, hidden: bool) {
        if let Some(appearance) = self.appearance() {
            appearance.hidden = hidden;
        }
    }

    fn change_lamp(&mut self, change: impl FnOnce(&mut Lamp)) {
        let component = self.entities.get_mut(self.id).and_then(|own| own.scene_component.as_deref_mut());
        if let Some(SceneComponent::Light(lamp)) = component {
            change(lamp);
            self.entities.refresh(self.id);
        }
    }

    /// Of a point or a spot light: its colour in sRGB from 0 to 1, and its brightness.
    pub fn set_light(&mut self, color: [f32; 3], brightness: f32) {
        let light = Vec3::from(color).clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear) * brightness.clamp(0.0, 1e6);
        if light.is_finite() {
            self.change_lamp(|lamp| lamp.light = light);
        }
    }

    /// How its light flickers, as the property `pattern` says. False for a name that is not one of those.
    pub fn set_light_pattern(&mut self, name: &str) -> bool {
        Pattern::named(name).map(|pattern| self.change_lamp(|lamp| lamp.pattern = pattern)).is_some()
    }

    /// Fades its model to a clip or an activity. The one that plays already goes on as it was.
    pub fn play_clip(&mut self, clip: &str) {
        let now = self.time();
        if let Some((animator, model)) = self.appearance().and_then(Appearance::animated_mut) {
            animator.play(model, clip, now);
        }
    }

    /// The same, but always from the start. False if its model has no such clip.
    pub fn restart_clip(&mut self, clip: &str) -> bool {
        let now = self.time();
        let Some((animator, model)) = self.appearance().and_then(Appearance::animated_mut) else { return false };
        animator.restart(model, clip, now);
        model.find_clip(clip).is_some()
    }

    /// Plays a sound of the pack once, where the entity is. An empty path is none.
    pub fn play_sound(&mut self, path: &str) {
        voices::play_sound(self.scene, self.entities, self.sim, self.id, path);
    }

    /// Plays a particle script of the pack once, at a place and along a direction. It emits for so many seconds; 0 is
    /// enough for a burst.
    pub fn play_effect(&mut self, path: &str, position: [f32; 3], direction: [f32; 3], seconds: f32) {
        if let Some(position) = checked(position).ok().filter(|_| !path.is_empty()) {
            let effect = self.scene.assets.effect(&path.into(), Dialect::Spirit);
            let direction = Vec3::from(direction).normalize_or(Vec3::Y);
            effects::fire_effect(self.scene, self.entities, self.sim, &effect, position, direction, seconds.max(0.0));
        }
    }

    /// What the player is told at the foot of the picture, while the entity is enabled.
    pub fn set_message(&mut self, message: Option<String>) {
        if let Some(own) = self.entities.get_mut(self.id) {
            own.message = message;
        }
    }

    /// What the HUD says that the use key does, such as "Open", while the player looks at it and it is enabled.
    pub fn set_prompt(&mut self, prompt: Option<String>) {
        if let Some(own) = self.entities.get_mut(self.id) {
            own.prompt = prompt;
        }
    }

    /// Draws a model of the pack along each of up to 64 segments, such as those of a [ray](Self::trace_ray), until the
    /// next call. The model reaches from its origin one metre along -Z, and is stretched to fit.
    pub fn set_beam(&mut self, model: &str, segments: &[[[f32; 3]; 2]]) {
        let usable = segments.iter().filter_map(|[from, to]| Some([checked(*from).ok()?, checked(*to).ok()?]));
        let segments = Vec::from_iter(usable.take(MAX_SEGMENTS));
        if let Some(own) = self.entities.get_mut(self.id) {
            own.beam = (!segments.is_empty()).then(|| Beam { model: model.into(), segments }.into());
        }
    }
}
