// The sky, and the volumes that shut it out.

#import transom::view::view

struct Volume {
    // The rows of the transform to its own axes, in metres from its middle.
    rows: mat3x4f,
    half_size: vec3f,
    soft_edge: f32,
    ambient: vec3f,
    reflections: f32,
    fog: vec4f,
}

@group(0) @binding(3) var<uniform> volumes: array<Volume, 20>;
@group(0) @binding(4) var sky_image: texture_cube<f32>;
@group(0) @binding(5) var cloud_image: texture_2d<f32>;
@group(0) @binding(6) var sky_sampler: sampler;

// `blur` goes from 0 for a mirror to 1 for chalk.
fn sky_light(direction: vec3f, blur: f32) -> vec3f {
    if view.has_sky_image == 1u {
        let turn = vec2f(cos(view.sky_yaw), sin(view.sky_yaw));
        let local = vec3f(direction.x * turn.x - direction.z * turn.y, direction.y, -direction.x * turn.y - direction.z * turn.x);
        return textureSampleLevel(sky_image, sky_sampler, local, sqrt(blur) * f32(textureNumLevels(sky_image) - 1u)).rgb * view.sky_tint;
    }
    let fade = max(1.0 - abs(direction.y), 0.0);
    let above = mix(view.zenith, view.horizon, pow(fade, 4.0));
    let below = mix(view.ground, view.horizon, 0.35 * pow(fade, 16.0));
    return mix(below, above, smoothstep(-0.02 - blur, 0.005 + blur, direction.y)) * view.sky_tint;
}

// Outdoor haze over the part of the way that is in no volume, and each volume's own fog over its part.
fn fogged(light: vec3f, direction: vec3f, distance: f32) -> vec3f {
    var outdoors = distance;
    var fog = vec4f(0.0);
    for (var index = 0u; index < view.volumes; index++) {
        let volume = volumes[index];
        let origin = vec4f(0.0, 0.0, 0.0, 1.0) * volume.rows;
        let step = 1.0 / (vec4f(direction, 0.0) * volume.rows + 1e-9);
        let near = -origin * step - abs(step) * volume.half_size;
        let far = -origin * step + abs(step) * volume.half_size;
        let inside = max(min(distance, min(far.x, min(far.y, far.z))) - max(0.0, max(near.x, max(near.y, near.z))), 0.0);
        outdoors -= inside;
        fog += vec4f(volume.fog.rgb, 1.0) * volume.fog.w * inside;
    }
    fog += vec4f(view.horizon * view.sky_tint, 1.0) * view.fog * max(outdoors, 0.0);
    return mix(fog.rgb / max(fog.w, 1e-6), light, exp(-fog.w));
}
