@group(1) @binding(0) var sprite: texture_2d_array<f32>;
@group(1) @binding(1) var sprite_sampler: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) image: u32,
    @location(3) height: f32,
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
    let position = vec4f(center_and_size.xyz + view.right.xyz * turned.x + view.up.xyz * turned.y, 1.0);
    return Corner(view.world_to_clip * position, uv, color, image, dot(view.clip_plane, position));
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return textureSample(sprite, sprite_sampler, corner.uv, corner.image) * corner.color * f32(corner.height >= 0.0);
}
