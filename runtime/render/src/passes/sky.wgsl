#import transom::color::{SceneOutput, exposed, opaque}
#import transom::environment::{cloud_image, fogged, sky_light, sky_sampler}
#import transom::screen::screen_triangle
#import transom::view::view

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) near: vec4f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let at = screen_triangle(index);
    let near = view.from_clip * vec4f(at, 1.0, 1.0);
    return Corner(vec4f(at, 0.0, 1.0), near);
}

@fragment
fn shade(corner: Corner) -> SceneOutput {
    let direction = normalize(corner.near.xyz / corner.near.w);
    let toward_sun = max(dot(direction, view.to_sun), 0.0);
    // An image has its own sun.
    let disc = view.sun_light * (smoothstep(0.9994, 0.9997, toward_sun) * 12.0 + pow(toward_sun, 48.0) * 0.2);
    let clear = sky_light(direction, 0.0) + disc * f32(view.has_sky_image == 0u && direction.y > 0.0);

    // The layer curves down a little, so that it does not shrink to nothing at the horizon.
    let at = direction.xz / (abs(direction.y) + 0.18) * 0.22 / view.cloud_size - view.cloud_shift;
    let cloud = textureSample(cloud_image, sky_sampler, at) * view.cloud_color;
    let lit = cloud.rgb * (view.ambient_up + view.sun_light * (0.55 + 0.5 * pow(toward_sun, 8.0)));
    let light = mix(clear, lit, cloud.a * smoothstep(0.0, 0.2, direction.y));
    // Haze lies low, so the way through it is shorter the higher one looks.
    return opaque(exposed(fogged(light, direction, 40.0 / max(direction.y, 0.02))));
}
