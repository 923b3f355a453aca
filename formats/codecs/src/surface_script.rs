//! Quake 3's `.shader` scripts, for what an editor needs of them: each surface's image and nature.

use transom_core::{Role, text};

pub const FOLDER: &str = "scripts";
pub const EXTENSION: &str = "shader";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    /// In lower case, from the top of the game: `textures/base/lamp`.
    pub name: String,
    /// The editor's image, and then those of its stages. Their endings may be wrong or missing.
    pub images: Vec<String>,
    /// Its `surfaceparm`s, in lower case.
    pub parameters: Vec<String>,
}

impl Surface {
    /// None for an ordinary wall.
    pub fn role(&self) -> Option<Role> {
        let has = |names: &[&str]| self.parameters.iter().any(|own| names.contains(&own.as_str()));
        Some(match () {
            _ if has(&["sky"]) => Role::Sky,
            _ if has(&["water", "slime", "lava"]) => Role::Water,
            _ if has(&["hint"]) => Role::Hint,
            _ if has(&["nodraw"]) && has(&["playerclip"]) => Role::Clip,
            _ if has(&["fog", "origin", "areaportal"]) || has(&["nodraw"]) && has(&["nonsolid"]) => Role::Skip,
            _ if has(&["nodraw"]) && has(&["trans"]) => Role::Clip,
            _ if has(&["nodraw"]) => Role::Nodraw,
            _ if has(&["alphashadow"]) => Role::Cutout,
            _ if has(&["trans"]) => Role::Glass,
            _ => return None,
        })
    }
}

/// As the game does, it passes over whatever it does not understand.
pub fn read(bytes: &[u8]) -> Vec<Surface> {
    let text = text::decode(bytes);
    let mut words = words(&text);
    let (mut surfaces, mut surface, mut depth) = (Vec::new(), Surface::default(), 0usize);
    while let Some(word) = words.next() {
        match (word.to_lowercase().as_str(), depth) {
            ("{", _) => depth += 1,
            ("}", 1) => {
                depth = 0;
                surfaces.push(std::mem::take(&mut surface));
            }
            ("}", _) => depth = depth.saturating_sub(1),
            (name, 0) => surface.name = name.replace('\\', "/"),
            ("surfaceparm", 1) => surface.parameters.extend(words.next().map(str::to_lowercase)),
            ("qer_editorimage", 1) => {
                surface.images.truncate(1);
                surface.images.splice(..0, words.next().map(Into::into));
            }
            (keyword @ ("map" | "clampmap" | "animmap" | "diffusemap"), _) => {
                let image = words.nth((keyword == "animmap").into()).filter(|image| !image.starts_with(['$', '*']));
                surface.images.extend(image.map(Into::into));
            }
            _ => {}
        }
    }
    surfaces
}

/// Without comments. A brace is a word of its own, even if nothing parts it from the next.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let Some((_, end)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start))
            else {
                break;
            };
            rest = rest.split_once(end).map_or("", |(_, after)| after);
        }
        let ends_word = |(at, letter): &(usize, char)| {
            letter.is_whitespace() || "{}".contains(*letter) || rest[*at..].starts_with("//")
        };
        let length = rest.char_indices().find(ends_word).map_or(rest.len(), |(at, _)| at.max(1));
        let (word, after) = rest.split_at_checked(length).filter(|(word, _)| !word.is_empty())?;
        rest = after;
        Some(word.trim_matches('"'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surface_has_its_editor_image_first_and_a_role_from_its_parameters() {
        let surfaces = read(
            b"// two\r\ntextures/A/Pool{ surfaceParm water /* { */\r\n{ map $lightmap }{animMap 5 b.tga c.tga}\r\n\
              qer_editorimage \"a.tga\"//x\n}\ntextures/a/wall { { map d } }",
        );
        assert_eq!((surfaces[0].name.as_str(), surfaces[0].role()), ("textures/a/pool", Some(Role::Water)));
        assert_eq!(surfaces[0].images, ["a.tga", "b.tga"]);
        assert_eq!((surfaces.len(), surfaces[1].role()), (2, None));
    }
}
