//! The passes of a picture, in order. Each has a file, with its shader beside it.

mod bloom;
mod opaque;
mod outline;
mod overlay;
mod particles;
mod portal;
mod prepass;
mod scene;
mod shadow;
mod sky;
mod ssao;
mod text;
mod tonemap;
mod transparent;

use transom_core::Depth;

use crate::context::{Pass, Phase};
use crate::gpu::Gpu;
use crate::layouts::Layouts;

/// Each with its name in a profile.
pub(crate) fn all(gpu: &Gpu, layouts: &Layouts) -> Vec<(&'static str, Box<dyn Pass>)> {
    let before_portals: Vec<Box<dyn Phase>> = vec![Box::new(opaque::Opaque), Box::new(sky::Sky::new())];
    let after_portals: Vec<Box<dyn Phase>> = vec![
        Box::new(overlay::Shapes::new(Depth::Tested)),
        Box::new(transparent::Transparent::new(layouts)),
        Box::new(outline::Outline::new(gpu)),
        Box::new(overlay::Shapes::new(Depth::OnTop)),
    ];
    vec![
        ("shadows", Box::new(shadow::Shadows::new())),
        ("prepass", Box::new(prepass::Prepass::new())),
        ("ambient occlusion", Box::new(ssao::Ssao::new(gpu))),
        ("outline", Box::new(outline::Mask)),
        ("scene", Box::new(scene::ScenePass::new(gpu, before_portals, after_portals))),
        ("bloom", Box::new(bloom::Bloom::new(gpu))),
        ("tone mapping", Box::new(tonemap::Tonemap::new(gpu))),
        ("text", Box::new(text::TextRenderer::new(gpu))),
    ]
}
