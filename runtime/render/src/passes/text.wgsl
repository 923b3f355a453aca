// Fills the viewport with a texture of the same size.

#import transom::screen::{ScreenCorner, screen_corner}

@group(1) @binding(0) var plate: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

@fragment
fn shade(pixel: ScreenCorner) -> @location(0) vec4f {
    let ink = textureLoad(plate, vec2u(pixel.uv * vec2f(textureDimensions(plate))), 0).r;
    return vec4f(vec3f(ink), mix(0.65, 1.0, ink));
}
