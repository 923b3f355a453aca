// Put in front of every other shader.

struct View {
    world_to_clip: mat4x4f,
    // Gives positions relative to the eye.
    clip_to_world: mat4x4f,
    world_to_shadow: mat4x4f,
    clip_plane: vec4f,
    eye: vec4f,
    right: vec4f,
    up: vec4f,
    size: vec2f,
    pixels_per_point: f32,
    grid_step: f32,
    to_sun: vec3f,
    has_shadows: f32,
    sun_light: vec4f,
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
    ambient_up: vec4f,
    ambient_down: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

// From linear light to the target's sRGB. Highlights roll off instead of clipping.
fn encode(light: vec3f) -> vec3f {
    let over = max(light - 0.8, vec3f(0.0));
    let rolled = max(min(light, vec3f(0.8)) + over / (1.0 + 5.0 * over), vec3f(0.0));
    return select(1.055 * pow(rolled, vec3f(1.0 / 2.4)) - 0.055, rolled * 12.92, rolled < vec3f(0.0031308));
}

// The corners of two triangles that make the unit square.
fn square_corner(index: u32) -> vec2f {
    return vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
}

// The corners of one triangle that covers the screen.
fn screen_triangle(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}

// Lines a pixel wide, which fade out as they crowd together.
fn grid_lines(position: vec2f, pixel: vec2f, step: f32) -> f32 {
    let lines = saturate(1.0 - abs(fract(position / step + 0.5) - 0.5) * step / pixel) * saturate(step / pixel / 8.0 - 0.4);
    return max(lines.x, lines.y);
}
