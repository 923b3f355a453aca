//! What commands and other panels can see and set of the viewport.

use std::cell::Cell;

use egui::{Pos2, Rect, vec2};
use glam::Vec3;
use transom_core::{LightView, Shading, Tint};
use transom_document::Facing;
use transom_level::replay::Input;
use transom_overlays::CellColors;

use crate::profile::Profile;

pub struct ViewportState {
    /// Where the pane of each [`Facing`] was last laid out.
    pub rects: [Rect; 4],
    /// The pane that shows alone, or that the pointer was last in.
    pub active: Facing,
    pub is_split: bool,
    /// It fills the window, and the other panels wait.
    pub is_maximised: bool,
    pub shows: Shows,
    /// Hides everything that a player would not see.
    pub game_view: bool,
    pub playing: Playing,
    pub cursor: Pos2,
    pub hovered: bool,
    pub navigation: Option<Navigation>,
    /// Something from a panel is being dragged over it.
    pub is_dropping: bool,
    /// There winit reports each movement of a confined mouse twice (its issue 2846).
    pub is_on_x11: bool,
    /// Counts the frames in which time passed.
    pub advances: u64,
    /// Counts the other changes to the world that its revision does not show. Every pane is then drawn again.
    pub invalidations: u64,
    /// The Profiler panel asks for the next picture's profile.
    pub is_profiled: Cell<bool>,
    /// Of the last picture in 3D, while it is asked for.
    pub profile: Option<Profile>,
}

/// What the designer has chosen to see.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shows {
    pub shading: Shading,
    pub light_view: LightView,
    pub probes: bool,
    pub hides_work_light: bool,
    pub tint: Tint,
    pub hulls: bool,
    pub cells: Option<CellColors>,
    /// Triggers, storage boxes, and the faces that the game does not draw.
    pub tools: EditorsMarks,
    pub wires: EditorsMarks,
    pub statistics: bool,
    pub joints: bool,
    pub pressure: bool,
    pub states: bool,
    pub walk_grid: bool,
}

/// Shown to the editor's camera, and not to the player's, until the designer switches either.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct EditorsMarks {
    is_switched: [bool; 2],
}

impl EditorsMarks {
    pub fn are_shown(self, is_in_player: bool) -> bool {
        self.is_switched[usize::from(is_in_player)] == is_in_player
    }

    pub fn switch(&mut self, is_in_player: bool) {
        self.is_switched[usize::from(is_in_player)] ^= true;
    }
}

#[derive(Default)]
pub struct Playing {
    pub is_paused: bool,
    /// Keys that went down since the last frame.
    pub pressed: Input,
    /// The player stands still, and the camera is the editor's.
    pub is_outside: bool,
    /// The tick that the run is on its way to.
    pub seeking: Option<u64>,
}

pub enum Navigation {
    Look {
        from: Pos2,
    },
    Orbit {
        pivot: Vec3,
    },
    Pan {
        anchor: Vec3,
    },
    /// Pans an orthographic view.
    Slide {
        from: Pos2,
    },
}

impl Default for ViewportState {
    fn default() -> Self {
        Self {
            rects: [Rect::from_min_size(Pos2::ZERO, vec2(900.0, 560.0)); 4],
            active: Facing::Perspective,
            is_split: false,
            is_maximised: false,
            shows: Shows::default(),
            game_view: false,
            playing: Playing::default(),
            cursor: Pos2::ZERO,
            hovered: false,
            navigation: None,
            is_dropping: false,
            is_on_x11: false,
            advances: 0,
            invalidations: 0,
            is_profiled: Cell::new(false),
            profile: None,
        }
    }
}

impl ViewportState {
    pub fn is_navigating(&self) -> bool {
        self.navigation.is_some()
    }

    pub fn rect_of(&self, facing: Facing) -> Rect {
        self.rects[facing as usize]
    }

    pub fn rect(&self) -> Rect {
        self.rect_of(self.active)
    }

    pub fn is_shown(&self, facing: Facing) -> bool {
        self.is_split || self.active == facing
    }

    pub fn is_only(&self, facing: Facing) -> bool {
        !self.is_split && self.active == facing
    }

    pub fn show_only(&mut self, facing: Facing) {
        (self.active, self.is_split) = (facing, false);
    }

    pub fn show_next(&mut self) {
        self.show_only(Facing::ALL[(self.active as usize + 1) % Facing::ALL.len()]);
    }

    pub fn show_3d(&mut self) {
        if !self.is_shown(Facing::Perspective) {
            self.show_only(Facing::Perspective);
        }
    }
}
