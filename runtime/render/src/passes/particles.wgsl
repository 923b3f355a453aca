#import transom::color::{SceneOutput, on_layer}
#import transom::screen::square_corner
#import transom::view::view

@group(0) @binding(14) var depths: texture_2d<f32>;
@group(1) @binding(0) var sprite: texture_2d_array<f32>;
@group(1) @binding(1) var sprite_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) image: u32,
    @location(3) height: f32,
    // How far ahead it is, and over how many metres it fades into a surface behind it.
    @location(4) @interpolate(flat) softness: vec2f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) center_and_size: vec4f,
    @location(1) color: vec4f,
    @location(2) angle: f32,
    @location(3) image: u32,
) -> Corner {
    let uv = square_corner(index);
    // Size is the half-diagonal, and at angle 0 the image's bottom right corner points right.
    let diamond = vec2f(uv.x + uv.y - 1.0, uv.x - uv.y) * center_and_size.w;
    let turned = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * diamond;
    let position = vec4f(center_and_size.xyz - view.eye + view.right.xyz * turned.x + view.up.xyz * turned.y, 1.0);
    let clip = view.to_clip * position;
    return Corner(clip, uv, color, image, dot(view.clip_plane, position + vec4f(view.eye, 0.0)), vec2f(clip.w, min(abs(center_and_size.w) * 0.5, 0.5)));
}

@fragment
fn shade(corner: Corner) -> SceneOutput {
    var share = f32(corner.height >= 0.0);
    if view.near > 0.0 {
        let size = textureDimensions(depths);
        let depth = textureLoad(depths, min(vec2u(corner.clip.xy / view.size * vec2f(size)), size - 1u), 0).r;
        let gap = (view.near / max(depth, 1e-9) - corner.softness.x) / corner.softness.y;
        // Far in front, the coarse depth is that of an edge beside the pixel.
        share *= select(saturate(gap), 1.0, gap < -1.0);
    }
    return on_layer(textureSample(sprite, sprite_sampler, corner.uv, corner.image) * corner.color * share);
}
