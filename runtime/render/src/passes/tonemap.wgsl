#import transom::color::{from_srgb, to_srgb, tone_map}
#import transom::screen::{ScreenCorner, screen_corner}
#import transom::view::view

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var glare: texture_2d<f32>;
@group(1) @binding(2) var source_sampler: sampler;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

@fragment
fn present(pixel: ScreenCorner) -> @location(0) vec4f {
    let light = from_srgb(textureLoad(source, vec2i(pixel.clip.xy), 0).rgb);
    return vec4f(to_srgb(tone_map(light + textureSample(glare, source_sampler, pixel.uv).rgb * 0.06 * view.bloom)), 1.0);
}
