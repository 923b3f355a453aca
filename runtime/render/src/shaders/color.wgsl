#import transom::view::view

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
