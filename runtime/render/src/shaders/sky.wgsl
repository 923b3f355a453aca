struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let at = screen_triangle(index);
    let near = view.clip_to_world * vec4f(at, 1.0, 1.0);
    return Corner(vec4f(at, 0.0, 1.0), near.xyz / near.w);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let direction = normalize(corner.direction);
    let fade = 1.0 - abs(direction.y);
    let above = mix(view.zenith.rgb, view.horizon.rgb, pow(max(fade, 0.0), 4.0));
    let below = mix(view.ground.rgb, view.horizon.rgb, 0.35 * pow(max(fade, 0.0), 16.0));
    let toward_sun = max(dot(direction, view.to_sun), 0.0);
    let glow = view.sun_light.rgb * (smoothstep(0.9994, 0.9997, toward_sun) * 4.0 + pow(toward_sun, 48.0) * 0.2);
    return vec4f(encode(mix(below, above + glow, smoothstep(-0.02, 0.005, direction.y))), 1.0);
}
