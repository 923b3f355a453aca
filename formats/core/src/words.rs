//! All that the HUD and the menus say of their own accord. Each is a level setting, so that a game can reword it.

use crate::PropertySchema;

macro_rules! words {
    ($($group:literal { $($word:ident = $key:literal, $english:literal;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Word {
            $($($word,)*)*
        }

        /// In the order of [`Word`]: each one's key, its English, and its group.
        const WORDS: &[[&str; 3]] = &[$($([$key, $english, $group],)*)*];
    };
}

words! {
    "Words of the HUD" {
        Health = "word_health", "Health";
        YouDied = "word_you_died", "You died";
        LevelFinished = "word_level_finished", "Level finished";
        PickUp = "word_pick_up", "Pick up";
        Drop = "word_drop", "Drop";
        Open = "word_open", "Open";
        Close = "word_close", "Close";
        Raise = "word_raise", "Raise";
        Lower = "word_lower", "Lower";
        Press = "word_press", "Press";
        Release = "word_release", "Release";
        Turn = "word_turn", "Turn";
        Burning = "word_burning", "Burning";
        Freezing = "word_freezing", "Freezing";
        Electrified = "word_electrified", "Electrified";
        NotPortalable = "word_not_portalable", "That surface is not portalable";
        TooSmall = "word_too_small", "That surface is too small, or not flat";
        Obstructed = "word_obstructed", "Something is in the way";
        OtherPortal = "word_other_portal", "Another portal is in the way";
        Fizzled = "word_fizzled", "A fizzler blocks the shot";
    }
    "Words of the menus" {
        Continue = "word_continue", "Continue";
        NewGame = "word_new_game", "New game";
        LoadGame = "word_load_game", "Load game";
        SaveGame = "word_save_game", "Save game";
        Settings = "word_settings", "Settings";
        Quit = "word_quit", "Quit";
        Paused = "word_paused", "Paused";
        Resume = "word_resume", "Resume";
        QuitToTitle = "word_quit_to_title", "Quit to title";
        Back = "word_back", "Back";
        LastCheckpoint = "word_last_checkpoint", "Last checkpoint";
        TryAgain = "word_try_again", "Try again";
        TheEnd = "word_the_end", "The end";
        Time = "word_time", "Time";
        PlayAgain = "word_play_again", "Play again";
        KeepPlaying = "word_keep_playing", "Keep playing";
    }
    "Words of saved games" {
        Slot = "word_slot", "Slot";
        Empty = "word_empty", "Empty";
        Checkpoint = "word_checkpoint", "Checkpoint";
        Autosave = "word_autosave", "Autosave";
        ChooseAgain = "word_choose_again", "Choose it again to replace it";
        Saved = "word_saved", "Saved";
        Loaded = "word_loaded", "Loaded";
        NothingSaved = "word_nothing_saved", "Nothing is saved";
        NotSaved = "word_not_saved", "Not saved";
        NotLoaded = "word_not_loaded", "Not loaded";
        Damaged = "word_damaged", "Cannot be read";
    }
    "Words of the settings" {
        Quality = "word_quality", "Quality";
        Automatic = "word_automatic", "Automatic";
        Low = "word_low", "Low";
        Medium = "word_medium", "Medium";
        High = "word_high", "High";
        Antialiasing = "word_antialiasing", "Anti-aliasing";
        Resolution = "word_resolution", "Resolution";
        FullScreen = "word_full_screen", "Full screen";
        FieldOfView = "word_field_of_view", "Field of view";
        Sensitivity = "word_sensitivity", "Sensitivity";
        InvertLook = "word_invert_look", "Invert look";
        Volume = "word_volume", "Volume";
        Captions = "word_captions", "Captions";
        On = "word_on", "On";
        Off = "word_off", "Off";
    }
    "Words of the controls" {
        Controls = "word_controls", "Controls";
        Forward = "word_forward", "Forward";
        Backward = "word_backward", "Backward";
        Left = "word_left", "Left";
        Right = "word_right", "Right";
        Jump = "word_jump", "Jump";
        Crouch = "word_crouch", "Crouch";
        Use = "word_use", "Use";
        Fire = "word_fire", "Fire";
        SecondFire = "word_second_fire", "Second fire";
        ChangeTool = "word_change_tool", "Change tool";
        QuickSave = "word_quick_save", "Quick save";
        QuickLoad = "word_quick_load", "Quick load";
        PressAKey = "word_press_a_key", "Press a key, or Esc to cancel";
        ResetControls = "word_reset_controls", "Reset controls";
        MouseButton = "word_mouse_button", "Mouse";
    }
}

impl Word {
    /// Of its level setting.
    pub fn key(self) -> &'static str {
        WORDS[self as usize][0]
    }

    pub fn english(self) -> &'static str {
        WORDS[self as usize][1]
    }

    /// That of the word which is this in English.
    pub(crate) fn key_of(english: &str) -> Option<&'static str> {
        WORDS.iter().find(|[_, own, _]| *own == english).map(|[key, ..]| *key)
    }

    pub fn is_setting(property: &PropertySchema) -> bool {
        property.name.starts_with("word_")
    }

    pub(crate) fn settings() -> impl Iterator<Item = PropertySchema> {
        WORDS.iter().map(|[key, english, group]| {
            PropertySchema::text(key, &format!("“{english}”"), "").group(group).help("Said in its place, unless empty.")
        })
    }
}
