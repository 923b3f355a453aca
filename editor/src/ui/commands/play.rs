use egui::Key;
use lucide_icons::Icon;

use super::{CTRL, Command, Menu, PLAIN, SHIFT};
use crate::compile::Compilation;
use crate::ui::context::EditorContext;
use crate::ui::files::{self, Purpose};
use crate::ui::play::{self, Start};
use crate::ui::saved_games::{self, Slot};

pub(super) fn menu() -> Menu {
    let is_noclip = |ctx: &EditorContext| ctx.session().world().player().is_some_and(|player| player.noclip);
    let is_third_person = |ctx: &EditorContext| ctx.session().world().sim.third_person;
    let noclip = move |ctx: &mut EditorContext| {
        let wanted = !is_noclip(ctx);
        ctx.level.session.world_mut().set_noclip(wanted)
    };
    let third_person = move |ctx: &mut EditorContext| {
        let wanted = !is_third_person(ctx);
        ctx.level.session.world_mut().sim.third_person = wanted
    };
    let save_replay = |ctx: &mut EditorContext| {
        files::replay(ctx)?;
        ctx.viewport.playing.is_paused = ctx.session().is_playing();
        files::ask_for_path(ctx, Purpose::SaveReplay);
        Ok(())
    };
    let groups = vec![
        vec![
            Command::new("play.play_from_the_start", "Play from the start", Icon::Play, |ctx| {
                play::start(ctx, Start::AtSpawn)
            })
            .key(PLAIN, Key::F5),
            Command::new("play.play_from_the_camera", "Play from the camera", Icon::Video, |ctx| {
                play::start(ctx, Start::AtCamera)
            })
            .key(SHIFT, Key::F5),
            Command::new("play.stop_playing", "Stop playing", Icon::Square, play::stop_and_ask).in_play_only(),
            (Command::new("play.simulate", "Simulate", Icon::Cog, play::toggle_simulating)
                .key(PLAIN, Key::F6)
                .in_play_too())
            .checked(|ctx| ctx.session().is_playing() && !ctx.is_in_player()),
        ],
        vec![
            toggle!("play.pause", "Pause", Icon::Pause, viewport.playing.is_paused).key(PLAIN, Key::F7).in_play_only(),
            Command::new("play.step_one_tick", "Step one tick", Icon::StepForward, play::step_once)
                .key(PLAIN, Key::F8)
                .in_play_only()
                .repeating(),
            Command::new("play.rewind", "Rewind two seconds", Icon::Rewind, |ctx| play::rewind_by(ctx, 2.0))
                .key(PLAIN, Key::R)
                .in_play_only()
                .repeating(),
            Command::new("play.take_over", "Take over", Icon::Gamepad2, play::take_over)
                .in_play_only()
                .enabled(|ctx| ctx.session().play_in_progress().is_some_and(|play| play.is_replaying())),
            Command::new("play.noclip", "Noclip", Icon::Ghost, noclip)
                .key(PLAIN, Key::N)
                .in_play_only()
                .checked(is_noclip),
            Command::new("play.third_person", "Third person", Icon::PersonStanding, third_person)
                .key(PLAIN, Key::V)
                .in_play_only()
                .checked(is_third_person),
        ],
        vec![
            Command::fallible("play.quick_save", "Quick save", Icon::HardDriveDownload, |ctx| {
                saved_games::save(ctx, Slot::Quick)
            })
            .key(PLAIN, Key::F10)
            .in_play_only(),
            Command::fallible("play.quick_load", "Quick load", Icon::HardDriveUpload, |ctx| {
                saved_games::load(ctx, Slot::Quick)
            })
            .key(PLAIN, Key::F9)
            .in_play_too(),
            Command::new("play.saved_games", "Saved games…", Icon::HardDrive, |ctx| {
                ctx.viewport.playing.is_paused = ctx.session().is_playing();
                ctx.open_dialog(saved_games::dialog(ctx))
            })
            .in_play_too(),
        ],
        vec![
            (Command::fallible(
                "play.save_the_last_run_as_a_replay",
                "Save the last run as a replay…",
                Icon::Save,
                save_replay,
            )
            .in_play_too())
            .enabled(|ctx| ctx.session().run().is_some()),
        ],
        vec![
            Command::new("play.compile", "Compile for the game", Icon::Hammer, |ctx| files::compile(ctx, false))
                .key(CTRL, Key::F6),
            Command::new("play.compile_and_run", "Compile and run", Icon::Gamepad, |ctx| files::compile(ctx, true))
                .key(CTRL, Key::F5),
            Command::new("play.stop_compiling", "Stop compiling", Icon::CircleStop, |ctx| {
                ctx.level.compilation.iter().for_each(Compilation::stop)
            })
            .in_play_too()
            .enabled(|ctx| ctx.level.is_compiling()),
            Command::new("play.compile_steps", "Compile steps…", Icon::ListOrdered, |ctx| {
                files::compile_steps_dialog(ctx, None)
            }),
        ],
    ];
    Menu { title: "Play", groups }
}
