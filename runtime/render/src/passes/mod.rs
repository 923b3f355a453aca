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

pub(crate) fn all(gpu: &Gpu, layouts: &Layouts) -> Vec<Box<dyn Pass>> {
    let before_portals: Vec<Box<dyn Phase>> = vec![Box::new(opaque::Opaque), Box::new(sky::Sky::new())];
    let after_portals: Vec<Box<dyn Phase>> = vec![
        Box::new(overlay::Shapes::new(Depth::Tested)),
        Box::new(transparent::Transparent::new(layouts)),
        Box::new(outline::Outline::new(gpu)),
        Box::new(overlay::Shapes::new(Depth::OnTop)),
    ];
    vec![
        Box::new(shadow::Shadows::new()),
        Box::new(prepass::Prepass::new()),
        Box::new(ssao::Ssao::new(gpu)),
        Box::new(outline::Mask),
        Box::new(scene::ScenePass::new(gpu, before_portals, after_portals)),
        Box::new(bloom::Bloom::new(gpu)),
        Box::new(tonemap::Tonemap::new(gpu)),
        Box::new(text::TextRenderer::new(gpu)),
    ]
}
