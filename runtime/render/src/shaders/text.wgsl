// Fills the viewport with a texture of the same size.

@group(0) @binding(0) var plate: texture_2d<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let ink = textureLoad(plate, vec2u(corner.uv * vec2f(textureDimensions(plate))), 0).r;
    return vec4f(vec3f(ink), mix(0.65, 1.0, ink));
}
