//! Which page of the manual is about which part of the window.

use transom_core::ClassSchema;
use transom_document::EditError;
use transom_document::tools::Tool;

use super::command_id::CommandId;
use super::context::EditorContext;
use super::layout::PanelId;
use crate::manual;

/// In the system's browser, at what is under the pointer, or else at the list of pages.
pub fn open(ctx: &mut EditorContext) -> Result<(), EditError> {
    let folder = crate::setup::cache_folder(&ctx.home).join("manual");
    manual::write(&folder)?;
    let topic = ctx.topic.borrow().clone().unwrap_or("../README.md#documentation".into());
    ctx.egui.open_url(egui::OpenUrl::new_tab(manual::url(&folder, &topic)));
    Ok(())
}

pub fn of_panel(panel: PanelId) -> &'static str {
    match panel {
        PanelId::Viewport | PanelId::History | PanelId::Log => "editing.md",
        PanelId::Inspector => "editing.md#selecting-and-transforming",
        PanelId::Profiler => "editing.md#the-profiler",
        PanelId::Outliner | PanelId::Layers | PanelId::Find => "organising.md",
        PanelId::Entities | PanelId::Events => "logic.md",
        PanelId::Wiring => "logic.md#the-wiring-graph",
        PanelId::Settings => "reference.md#level-settings",
        PanelId::Assets => "assets.md",
        PanelId::Problems => "assets.md#problems",
        PanelId::Model => "models.md",
        PanelId::Material => "materials.md",
        PanelId::Uv => "brushes.md",
        PanelId::Particles => "particles.md#the-particles-panel",
        PanelId::Script => "scripting.md",
        PanelId::Sight => "layout.md",
        PanelId::Compile => "compiling.md",
    }
}

pub fn of_viewport(ctx: &EditorContext) -> &'static str {
    match ctx.tools.options.tool {
        _ if ctx.session().is_playing() => "playing.md",
        Tool::Brush | Tool::Clip | Tool::Vertex | Tool::Bevel | Tool::Texture | Tool::Blend => "brushes.md",
        Tool::Spline => "splines.md",
        Tool::Terrain | Tool::Foliage => "landscape.md",
        Tool::Connect => "logic.md",
        Tool::Sight | Tool::Grid => "layout.md",
        Tool::Select | Tool::Move | Tool::Rotate | Tool::Scale | Tool::Measure | Tool::Pivot => "editing.md",
    }
}

/// By a part of its id. The first that fits counts.
pub fn of_command(CommandId(id): CommandId) -> &'static str {
    const PAGES: [(&[&str], &str); 11] = [
        (&["compil"], "compiling.md"),
        (&["export"], "games.md"),
        (&["terrain", "foliage"], "landscape.md"),
        (&["spline"], "splines.md"),
        (&["connect", "wiring", "trigger"], "logic.md"),
        (&["portal"], "portals.md"),
        (&["sight", "ai_grid"], "layout.md"),
        (&["play."], "playing.md"),
        (&["organise."], "organising.md"),
        (&["file."], "saving.md"),
        (&["brush", "draw", "paint", "bevel", "vertices", "texture"], "brushes.md"),
    ];
    let found = PAGES.iter().find(|(parts, _)| parts.iter().any(|part| id.contains(part)));
    found.map_or("editing.md", |(_, page)| page)
}

pub fn of_class(class: &ClassSchema) -> String {
    let topic = format!("reference.md#{}", manual::anchor(&format!("{} {}", class.label, class.name)));
    if manual::has(&topic) { topic } else { "scripting.md".into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_panel_and_command_has_a_page() {
        let of_commands = crate::ui::commands::all().map(|command| of_command(command.id));
        let topics =
            std::collections::BTreeSet::from_iter(PanelId::ALL.iter().map(|id| of_panel(*id)).chain(of_commands));
        assert_eq!(Vec::from_iter(topics.into_iter().filter(|topic| !manual::has(topic))), [""; 0]);
    }
}
