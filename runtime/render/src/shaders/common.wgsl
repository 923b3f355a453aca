// Put in front of every other shader.

struct View {
    world_to_clip: mat4x4f,
    // Gives positions relative to the eye.
    clip_to_world: mat4x4f,
    clip_plane: vec4f,
    eye: vec3f,
    time: f32,
    right: vec3f,
    // 0 lit, 1 unlit, 2 normals, 3 wireframe.
    shading: u32,
    up: vec3f,
    // 1 if the target keeps light above white, for the last pass to bring down.
    is_hdr: u32,
    size: vec2f,
    pixels_per_point: f32,
    // Negative if the grid is only on the ground.
    grid_step: f32,
    to_sun: vec3f,
    cascades: u32,
    sun_light: vec3f,
    volumes: u32,
    zenith: vec3f,
    exposure: f32,
    horizon: vec3f,
    fog: f32,
    ground: vec3f,
    bloom: f32,
    ambient_up: vec3f,
    sky_yaw: f32,
    ambient_down: vec3f,
    cloud_size: f32,
    sky_tint: vec3f,
    has_sky_image: u32,
    cloud_color: vec4f,
    cloud_shift: vec2f,
    grass_fade: vec2f,
    wind: vec3f,
    // 1 if the target has an occlusion texture.
    has_occlusion: u32,
    block_gap: f32,
    tints_bands: u32,
    // -1 in a mirror, and else 1.
    handedness: f32,
    // A depth is this over the distance ahead. 0 if the view has no depths to read.
    near: f32,
}

@group(0) @binding(0) var<uniform> view: View;

// Unchanged up to a knee, and then ever flatter toward white.
fn tone_map(light: vec3f) -> vec3f {
    let over = max(light - 0.7, vec3f(0.0));
    let rolled = min(light, vec3f(0.7)) + 0.3 * (1.0 - exp(-over / 0.3));
    // What is very bright in one colour goes white, as in an eye.
    return mix(rolled, vec3f(1.0), smoothstep(2.0, 30.0, max(light.r, max(light.g, light.b))));
}

fn to_srgb(light: vec3f) -> vec3f {
    let held = clamp(light, vec3f(0.0), vec3f(500.0));
    return select(1.055 * pow(held, vec3f(1.0 / 2.4)) - 0.055, held * 12.92, held < vec3f(0.0031308));
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

// From linear light to what the target holds.
fn encode(light: vec3f) -> vec3f {
    let exposed = light * view.exposure;
    return to_srgb(select(tone_map(exposed), exposed, view.is_hdr == 1u));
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
