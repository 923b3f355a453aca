#import transom::color::{composite, to_srgb, tone_map}
#import transom::screen::{ScreenCorner, screen_corner}
#import transom::view::view

@group(1) @binding(0) var hdr: texture_2d<f32>;
@group(1) @binding(1) var layer: texture_2d<f32>;
@group(1) @binding(2) var bloom: texture_2d<f32>;
@group(1) @binding(3) var bloom_sampler: sampler;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

// The layer is tone-mapped with the rest, since it may be brighter than white.
@fragment
fn with_bloom(pixel: ScreenCorner) -> @location(0) vec4f {
    let glare = textureSample(bloom, bloom_sampler, pixel.uv).rgb * 0.06 * view.bloom;
    let light = composite(textureLoad(hdr, vec2i(pixel.clip.xy), 0).rgb, textureLoad(layer, vec2i(pixel.clip.xy), 0));
    return vec4f(to_srgb(tone_map(light + glare)), 1.0);
}

// The layer goes on last, and keeps its exact colours.
@fragment
fn plain(pixel: ScreenCorner) -> @location(0) vec4f {
    let light = textureLoad(hdr, vec2i(pixel.clip.xy), 0).rgb;
    let top = textureLoad(layer, vec2i(pixel.clip.xy), 0);
    return vec4f(top.rgb + to_srgb(select(light, tone_map(light), view.shading == 0u)) * (1.0 - top.a), 1.0);
}
