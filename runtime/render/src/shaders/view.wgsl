struct View {
    // Positions count from the eye, here and in lights, shadows and volumes, so that they are precise wherever it is.
    to_clip: mat4x4f,
    from_clip: mat4x4f,
    // In the world.
    clip_plane: vec4f,
    eye: vec3f,
    time: f32,
    right: vec3f,
    // 0 lit, 1 unlit, 2 normals, 3 wireframe.
    shading: u32,
    up: vec3f,
    // 1 if water can read what is behind it.
    has_backdrop: u32,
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
    is_baked: u32,
    has_baked_sun: u32,
    // Lights add up as displayed values.
    is_quake: u32,
    min_light: f32,
    // 0 all, 1 light only, 2 bounce only, 3 texels.
    light_view: u32,
    has_work_light: u32,
    lights: u32,
    is_underwater: u32,
    // The ground's axes are then X and Y.
    is_z_up: u32,
}

@group(0) @binding(0) var<uniform> view: View;
