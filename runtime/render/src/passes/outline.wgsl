#import transom::color::{SceneOutput, on_layer}
#import transom::screen::{ScreenCorner, screen_corner}
#import transom::view::view

@group(1) @binding(0) var mask: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

fn covered(at: vec2f) -> f32 {
    return textureLoad(mask, vec2i(clamp(at, vec2f(0.0), view.size - 1.0)), 0).r;
}

@fragment
fn outline(pixel: ScreenCorner) -> SceneOutput {
    let at = pixel.clip.xy;
    let reach = vec3f(1.6, -1.6, 0.0) * view.pixels_per_point;
    let around = covered(at + reach.xz) + covered(at + reach.yz) + covered(at + reach.zx) + covered(at + reach.zy);
    return on_layer(vec4f(1.0, 0.67, 0.16, 1.0) * min(around, 1.0) * (1.0 - covered(at)));
}
