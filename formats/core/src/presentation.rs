//! The level settings that give a game its name, its look and its words. A pack goes by those of its first level.

use crate::{
    AssetKind, AssetPath, ClassSchema, Properties, Property, PropertyKind, PropertySchema, Resolved, Rgba, Word,
};

const TITLE: Property<String> = Property::new("game_title");
const SUBTITLE: Property<String> = Property::new("game_subtitle");
const PICTURE: Property<String> = Property::new("game_picture");
const ACCENT: Property<[f32; 3]> = Property::new("game_accent");
const BACKGROUND: Property<[f32; 3]> = Property::new("game_background");
const FONT: Property<String> = Property::new("game_font");
const HEALTH_BAR: Property<String> = Property::new("health_bar");
const CREDITS: Property<String> = Property::new("game_credits");
/// In bytes, well within what any file system takes.
const MAX_FILE_NAME: usize = 120;

/// Reads them from a level's settings.
#[derive(Clone, Copy)]
pub struct Presentation<'a>(pub &'a Resolved);

impl<'a> Presentation<'a> {
    /// The heading of all but the words.
    pub const GROUP: &'static str = "Game";

    pub fn settings() -> impl Iterator<Item = PropertySchema> {
        let health_bars = [("hurt", "When hurt"), ("always", "Always"), ("never", "Never")];
        let game = [
            TITLE.text("Title", PropertyKind::Text, "").help(
                "Of the game that starts with this level: its window, its program and its saved games go by it. If \
                 empty, the level's name.",
            ),
            SUBTITLE.text("Subtitle", PropertyKind::Text, "").help("A line under the title."),
            PICTURE
                .asset("Title picture", AssetKind::Texture, "")
                .help("Fills the title screen. With none, the level is seen from the player start."),
            ACCENT.color("Accent", [1.0, 0.69, 0.2]).help("Of what is chosen in a menu, and of the HUD."),
            BACKGROUND.color("Menu colour", [0.05, 0.06, 0.08]).help("Behind the menus."),
            FONT.asset("Font", AssetKind::Font, "").help(
                "A .ttf or .otf for the HUD and the menus. What it lacks comes from Inter, and then from the player's \
                 own fonts.",
            ),
            HEALTH_BAR.choice("Health bar", &health_bars).help("When the HUD shows it."),
            CREDITS.text("Credits", PropertyKind::Text, "").help("Shown on the end screen."),
        ];
        game.into_iter().map(|property| property.group(Self::GROUP)).chain(Word::settings())
    }

    /// For a level that has no world yet.
    pub fn resolve(stored: &Properties) -> Resolved {
        ClassSchema { properties: Self::settings().collect(), ..ClassSchema::default() }.resolve(stored)
    }

    pub fn title(self, first_level: &'a str) -> &'a str {
        self.text_or(TITLE.name(), first_level)
    }

    /// The title as a name that any file system takes. It has no dot, and so no ending.
    pub fn file_name(self, first_level: &str) -> String {
        let parts = self.title(first_level).split(|letter: char| {
            letter.is_whitespace() || letter.is_control() || letter.is_ascii() && !is_safe_in_names(letter)
        });
        let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" ");
        let name = name[..name.floor_char_boundary(MAX_FILE_NAME)].trim_start_matches(['-', ' ']).trim_end();
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_ascii_lowercase();
        // Windows keeps these for devices.
        let is_device = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&stem.as_str());
        if name.is_empty() || is_device { format!("{name} game").trim_start().into() } else { name.into() }
    }

    pub fn subtitle(self) -> &'a str {
        self.0.text(SUBTITLE.name())
    }

    pub fn credits(self) -> &'a str {
        self.0.text(CREDITS.name())
    }

    pub fn picture(self) -> Option<AssetPath> {
        self.0.path(PICTURE.name())
    }

    pub fn font(self) -> Option<AssetPath> {
        self.0.path(FONT.name())
    }

    pub fn accent(self) -> Rgba {
        self.color(ACCENT)
    }

    pub fn background(self) -> Rgba {
        self.color(BACKGROUND)
    }

    pub fn shows_health(self, is_hurt: bool) -> bool {
        match self.0.text(HEALTH_BAR.name()) {
            "always" => true,
            "never" => false,
            _ => is_hurt,
        }
    }

    pub fn word(self, word: Word) -> &'a str {
        self.text_or(word.key(), word.english())
    }

    /// For a text that is either a designer's own, or one of the words in English.
    pub fn reworded(self, text: &'a str) -> &'a str {
        Word::key_of(text).map_or(text, |key| self.text_or(key, text))
    }

    fn text_or(self, key: &str, default: &'a str) -> &'a str {
        Some(self.0.text(key).trim()).filter(|text| !text.is_empty()).unwrap_or(default)
    }

    fn color(self, key: Property<[f32; 3]>) -> Rgba {
        let [red, green, blue] = self.0.get(key).map(|channel| (channel * 255.0).round() as u8);
        [red, green, blue, 255]
    }
}

fn is_safe_in_names(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(key: &str, text: &str) -> Resolved {
        Presentation::resolve(&Properties::from([(key.into(), text.into())]))
    }

    #[test]
    fn any_title_gives_a_plain_file_name() {
        let long = "迷".repeat(100);
        for (title, name) in [
            ("Deep Six: Part 2", "Deep Six Part 2"),
            ("../../a.tpack", "a tpack"),
            ("--help\n$(x)", "help x"),
            ("迷宮", "迷宮"),
            ("???", "game"),
            ("COM1", "COM1 game"),
            (" ", "yard"),
            (&long, &long[..120]),
        ] {
            assert_eq!(Presentation(&with("game_title", title)).file_name("yard"), name);
        }
    }

    #[test]
    fn a_word_is_english_until_the_level_replaces_it() {
        let settings = with("word_you_died", "やられた");
        assert_eq!(
            [Word::YouDied, Word::Resume].map(|word| Presentation(&settings).word(word)),
            ["やられた", "Resume"]
        );
    }
}
