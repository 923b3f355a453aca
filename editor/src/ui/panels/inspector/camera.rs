//! What a selected camera sees.

use egui::{Color32, Sense, Ui, vec2};
use transom_core::{Id, Overlay};
use transom_geometry::Camera;
use transom_world::ViewSettings;
use transom_world::sim::cameras::camera_of;

use crate::ui::context::EditorContext;
use crate::ui::graphics::Picture;
use crate::ui::widgets::{self, WHOLE_IMAGE};

const ASPECT: f32 = 16.0 / 9.0;

#[derive(Default)]
pub(super) struct CameraPreview {
    picture: Option<Picture>,
    /// The world's revision, the camera and the size that it was drawn with.
    drawn: Option<(u64, Camera, [u32; 2])>,
}

impl CameraPreview {
    /// Nothing, for an object that is no camera.
    pub fn show(&mut self, ctx: &EditorContext, ui: &mut Ui, id: Id) {
        let world = ctx.session().world();
        let Some(camera) = camera_of(&world.entities, id) else { return };
        let size = vec2(ui.available_width(), ui.available_width() / ASPECT).floor();
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        widgets::named(response, "Camera preview");
        let view_settings = ViewSettings { quality: ctx.quality(), ..ViewSettings::new(camera, ASPECT) };
        let (pixels, mut graphics) = ((size * ui.pixels_per_point()).round(), ctx.graphics.borrow_mut());
        let wanted = (ctx.session().revision(), camera, [pixels.x as u32, pixels.y as u32]);
        let picture = graphics.picture(&mut self.picture, wanted.2, true);
        let frame = (self.drawn != Some(wanted)).then(|| world.frame(&view_settings));
        if let Some(mut frame) = frame.filter(|frame| graphics.is_ready_for(frame)) {
            frame.editing = false;
            graphics.draw(picture, &frame, &Overlay::default(), ui.pixels_per_point());
            self.drawn = Some(wanted);
        }
        ui.painter().image(picture.texture, rect, WHOLE_IMAGE, Color32::WHITE);
    }
}
