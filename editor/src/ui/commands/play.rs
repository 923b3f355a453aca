use egui::Key;
use lucide_icons::Icon;

use super::{Command, Menu, PLAIN, SHIFT};
use crate::ui::App;
use crate::ui::dialogs::Purpose;

pub(super) fn menu() -> Menu {
    let is_noclip = |app: &App| app.session().world().player().is_some_and(|player| player.noclip);
    let is_third_person = |app: &App| app.session().world().sim.third_person;
    let noclip = move |app: &mut App| {
        let wanted = !is_noclip(app);
        app.level.session.world_mut().set_noclip(wanted)
    };
    let third_person = move |app: &mut App| {
        let wanted = !is_third_person(app);
        app.level.session.world_mut().sim.third_person = wanted
    };
    let save_replay = |app: &mut App| {
        app.replay()?;
        app.viewport.playing.is_paused = app.session().is_playing();
        app.ask_for_path(Purpose::SaveReplay);
        Ok(())
    };
    let groups = vec![
        vec![
            Command::fallible("Play from the start", Icon::Play, |app| app.play(false)).key(PLAIN, Key::F5),
            Command::fallible("Play from the camera", Icon::Video, |app| app.play(true)).key(SHIFT, Key::F5),
            Command::new("Stop playing", Icon::Square, App::stop_playing).in_play_only(),
            (Command::fallible("Simulate", Icon::Cog, App::toggle_simulating).key(PLAIN, Key::F6).in_play_too())
                .checked(|app| app.session().is_playing() && !app.is_in_player()),
        ],
        vec![
            (Command::new("Pause", Icon::Pause, |app| app.viewport.playing.is_paused ^= true).key(PLAIN, Key::F7))
                .in_play_only()
                .checked(|app| app.viewport.playing.is_paused),
            Command::new("Step one tick", Icon::StepForward, App::step_once)
                .key(PLAIN, Key::F8)
                .in_play_only()
                .repeating(),
            Command::new("Noclip", Icon::Ghost, noclip).key(PLAIN, Key::N).in_play_only().checked(is_noclip),
            Command::new("Third person", Icon::PersonStanding, third_person)
                .key(PLAIN, Key::V)
                .in_play_only()
                .checked(is_third_person),
        ],
        vec![
            (Command::fallible("Save the last run as a replay…", Icon::Save, save_replay).in_play_too())
                .enabled(|app| app.session().run().is_some()),
        ],
    ];
    Menu { title: "Play", groups }
}
