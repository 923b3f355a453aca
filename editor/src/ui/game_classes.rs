//! How a game's entity classes are shown in lists.

use egui::{Color32, Ui};
use lucide_icons::Icon;
use transom_document::tools::short;
use transom_interop::game::Definition;

use super::theme;

/// By a part of a class's name, since an FGD gives none. The first that fits counts.
const ICONS: [(&str, Icon); 29] = [
    ("ambient", Icon::Volume2),
    ("weapon", Icon::Swords),
    ("lightning", Icon::Zap),
    ("light_environment", Icon::Sun),
    ("spot", Icon::Flashlight),
    ("flame", Icon::Flame),
    ("torch", Icon::Flame),
    ("light", Icon::Lightbulb),
    ("info_player", Icon::PersonStanding),
    ("intermission", Icon::Video),
    ("camera", Icon::Video),
    ("teleport", Icon::MapPin),
    ("door", Icon::DoorOpen),
    ("button", Icon::CircleDot),
    ("func_plat", Icon::ArrowUpDown),
    ("train", Icon::TrainFront),
    ("path_", Icon::Route),
    ("trigger", Icon::Zap),
    ("monster", Icon::Skull),
    ("npc", Icon::Skull),
    ("health", Icon::HeartPlus),
    ("item", Icon::Package),
    ("ammo", Icon::Package),
    ("sound", Icon::Volume2),
    ("model", Icon::Shapes),
    ("prop", Icon::Shapes),
    ("logic", Icon::Workflow),
    ("env_", Icon::Sparkles),
    ("info_", Icon::Crosshair),
];
const MAX_HELP_LETTERS: usize = 600;

pub fn icon(class: &Definition) -> Icon {
    let found = ICONS.iter().find(|(part, _)| class.name.contains(part));
    found.map_or(if class.is_solid { Icon::Box } else { Icon::Diamond }, |(_, icon)| *icon)
}

/// Its colour, made light enough to be seen on a panel.
pub fn tint(class: &Definition) -> Color32 {
    class.color.map_or(theme::FAINT, |[red, green, blue]| {
        Color32::from_rgb(red, green, blue).lerp_to_gamma(Color32::WHITE, 0.25)
    })
}

pub fn describe(ui: &mut Ui, class: &Definition) {
    ui.set_max_width(320.0);
    ui.strong(&class.name);
    if !class.help.is_empty() {
        ui.label(String::from_iter(class.help.chars().take(MAX_HELP_LETTERS)));
    }
    if !class.is_solid {
        ui.weak(format!("{} units", (class.size[1] - class.size[0]).to_array().map(short).join(" × ")));
    }
}
