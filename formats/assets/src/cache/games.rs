//! What other games' art needs: their palettes, Quake 3's shader scripts, and a model's later frames.

use std::sync::Arc;

use transom_codecs::game_models::{self, Pose};
use transom_codecs::palette::{self, Palette};
use transom_codecs::sprite::Sprite;
use transom_core::{AssetPath, Model, ReadError, Texture, texture};

use super::load::{Failure, Loader};
use crate::roots::Question;

/// Names one frame of a game's model or sprite: `progs/player#12.mdl`.
pub fn path_of_frame(path: &AssetPath, frame: u32) -> AssetPath {
    match path.as_str().rsplit_once('.') {
        Some((stem, extension)) if frame > 0 => format!("{stem}#{frame}.{extension}").into(),
        _ => path.clone(),
    }
}

/// The file and the frame that [`path_of_frame`] has named.
fn frame_in(path: &AssetPath) -> Option<(AssetPath, u32)> {
    let (stem, rest) = path.as_str().rsplit_once('#')?;
    let (frame, extension) = rest.split_once('.')?;
    Some((format!("{stem}.{extension}").into(), frame.parse().ok()?))
}

impl Loader<'_> {
    pub(super) fn model_file(&mut self) -> Result<Model, Failure> {
        let path = &self.asset.path;
        let framed = frame_in(path).filter(|_| self.first_existing([path.clone()]).is_none());
        let (file, frame) = framed.unwrap_or((path.clone(), 0));
        self.decode(&file, |this, bytes| match file.extension().as_str() {
            "mdl" | "md2" | "md3" | "bsp" => {
                let pose = Pose { frame, palette: this.quake_palette() };
                game_models::read_posed(bytes, &file, &pose, this)
            }
            extension if extension == "spr" || texture::EXTENSIONS.contains(&extension) => {
                let sprite = Sprite::read_with(bytes, extension, &this.quake_palette())?;
                Ok(game_models::of_sprite(&sprite, frame))
            }
            _ => this.model(bytes),
        })
    }

    fn palette(&mut self, path: &str) -> Option<Palette> {
        let path = AssetPath::new(path);
        palette::read(&self.read(&path).ok()?, &path.extension()).ok()
    }

    /// The game's, or else the usual one.
    pub(super) fn quake_palette(&mut self) -> Palette {
        self.palette(palette::QUAKE).unwrap_or_else(palette::quake_palette)
    }

    pub(super) fn image(&mut self, bytes: &[u8]) -> Result<Arc<Texture>, ReadError> {
        let image = match self.asset.path.extension().as_str() {
            "wal" => {
                let lacking = || ReadError::new(format!("it needs the game's palette, {}", palette::QUAKE_2));
                palette::read_wal(bytes, &self.palette(palette::QUAKE_2).ok_or_else(lacking)?)
            }
            extension => Texture::read_asset(bytes, extension),
        };
        image.map(Arc::new)
    }

    /// The image that a Quake 3 shader of this name shows in an editor.
    pub(super) fn image_of_surface(&mut self, name: &AssetPath) -> Option<AssetPath> {
        let script = self.ask(Question::Surface(name.clone()))?;
        // So that a pack gets the script too.
        self.read(&script).ok()?;
        let (_, surface) = self.assets.roots().surface(name)?;
        surface.images.iter().find_map(|image| {
            let image = AssetPath::new(image);
            let has_ending = texture::EXTENSIONS.contains(&image.extension().as_str());
            let stem = if has_ending { image.sibling(image.stem()) } else { image.clone() };
            let others = texture::EXTENSIONS.map(|extension| format!("{stem}.{extension}").into());
            self.first_existing(has_ending.then_some(image).into_iter().chain(others))
        })
    }
}
