//! The docked panels. Each owns its state, reads the editor, and queues actions.

mod assets;
mod compile;
mod drafts;
mod entities;
mod events;
mod fields;
mod find;
mod history;
mod inspector;
mod keys;
mod layers;
mod links;
mod log;
mod material;
mod model;
mod outliner;
mod particles;
mod problems;
mod profiler;
mod script;
mod settings;
mod sight;
mod uv;
mod wiring;

use std::collections::HashMap;

use egui::Ui;

pub use self::sight::draw_sight_lines;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;

pub trait Panel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui);

    fn receive(&mut self, _ctx: &EditorContext, _message: &PanelMessage) {}

    /// Otherwise it is disabled during Play.
    fn works_in_play(&self) -> bool {
        false
    }

    /// Whether the whole of it scrolls.
    fn scrolls(&self) -> bool {
        false
    }
}

/// All but the viewport, which outlasts a level.
pub fn all() -> HashMap<PanelId, Box<dyn Panel>> {
    PanelId::ALL.iter().filter_map(|id| Some((*id, create(*id)?))).collect()
}

fn create(id: PanelId) -> Option<Box<dyn Panel>> {
    Some(match id {
        PanelId::Viewport => return None,
        PanelId::Outliner => Box::new(outliner::OutlinerPanel::default()),
        PanelId::Entities => Box::new(entities::EntitiesPanel::default()),
        PanelId::Inspector => Box::new(inspector::InspectorPanel::default()),
        PanelId::Settings => Box::new(settings::SettingsPanel),
        PanelId::Assets => Box::new(assets::AssetsPanel::default()),
        PanelId::Problems => Box::new(problems::ProblemsPanel::default()),
        PanelId::Log => Box::new(log::LogPanel),
        PanelId::Layers => Box::new(layers::LayersPanel),
        PanelId::History => Box::new(history::HistoryPanel),
        PanelId::Find => Box::new(find::FindPanel::default()),
        PanelId::Model => Box::new(model::ModelPanel::default()),
        PanelId::Material => Box::new(material::MaterialPanel::default()),
        PanelId::Events => Box::new(events::EventsPanel::default()),
        PanelId::Wiring => Box::new(wiring::WiringPanel::default()),
        PanelId::Particles => Box::new(particles::ParticlesPanel::default()),
        PanelId::Script => Box::new(script::ScriptPanel::default()),
        PanelId::Compile => Box::new(compile::CompilePanel::default()),
        PanelId::Profiler => Box::new(profiler::ProfilerPanel),
        PanelId::Uv => Box::new(uv::UvPanel::default()),
        PanelId::Sight => Box::new(sight::SightPanel::default()),
    })
}
