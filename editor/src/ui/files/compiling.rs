//! Starting a compile, with the question that comes before any command that is new.

use egui::{Label, RichText, ScrollArea};

use super::compile_steps::compile_steps_dialog;
use crate::compile::{Accepted, Compilation, Plan, Refusal};
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{alert, buttons, closed_if};
use crate::ui::layout::PanelId;
use crate::ui::theme;

pub fn compile(ctx: &mut EditorContext, launches: bool) {
    ctx.reveal(PanelId::Compile);
    let preset = ctx.level.compile_preset.as_deref();
    match Plan::new(ctx.document(), preset, launches, &ctx.home).map(Plan::accepted) {
        Ok(Ok(accepted)) => start(ctx, accepted),
        Ok(Err(plan)) => ctx.open_dialog(acceptance_dialog(*plan)),
        // The preset has been renamed, or was another game's.
        Err(Refusal::NoPreset { .. }) if preset.is_some() => {
            ctx.level.compile_preset = None;
            compile(ctx, launches);
        }
        // The panel says what to do.
        Err(Refusal::NoGame) => {}
        Err(refusal @ (Refusal::Step(_) | Refusal::NoLaunch)) => compile_steps_dialog(ctx, Some(refusal.to_string())),
        Err(refusal) => ctx.open_dialog(alert("Not compiled", refusal.to_string())),
    }
}

fn start(ctx: &mut EditorContext, accepted: Accepted) {
    ctx.level.compilation = None;
    ctx.level.compilation = Some(Compilation::start(accepted));
}

fn acceptance_dialog(plan: Plan) -> Dialog {
    let rows = Vec::from_iter(plan.actions.iter().map(|action| (action.to_string(), plan.is_accepted(action))));
    let (folder, mut plan) = (plan.folder.display().to_string(), Some(plan));
    Dialog::new("Run these commands?", 720.0, move |ctx, ui| {
        ui.label("They can do whatever you can. You are asked once for each level, and again if one changes.");
        ui.weak(format!("In {folder}"));
        ui.add_space(6.0);
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            for (text, is_known) in &rows {
                let color = if *is_known { theme::FAINT } else { theme::TEXT };
                ui.add(Label::new(RichText::new(text).monospace().color(color)).wrap());
            }
        });
        // Enter, which may still be down from the palette, must not accept.
        let chosen = buttons(ui, &["Cancel", "Accept and run"]);
        if let Some(plan) = plan.take_if(|_| chosen == Some(1)) {
            ctx.queue(|ctx| {
                start(ctx, plan.accept()?);
                Ok(())
            });
        }
        closed_if(chosen.is_some())
    })
}
