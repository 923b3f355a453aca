#import transom::view::view

// Unchanged up to a knee, and then ever flatter toward white.
fn tone_map(light: vec3f) -> vec3f {
    let excess = max(light - 0.7, vec3f(0.0));
    let rolled = min(light, vec3f(0.7)) + 0.3 * (1.0 - exp(-excess / 0.3));
    // What is very bright in one colour goes white, as in an eye.
    return mix(rolled, vec3f(1.0), smoothstep(2.0, 30.0, max(light.r, max(light.g, light.b))));
}

// Well within what half floats hold.
fn limited(light: vec3f) -> vec3f {
    return clamp(light, vec3f(0.0), vec3f(500.0));
}

fn to_srgb(light: vec3f) -> vec3f {
    let held = limited(light);
    return select(1.055 * pow(held, vec3f(1.0 / 2.4)) - 0.055, held * 12.92, held < vec3f(0.0031308));
}

fn from_srgb(color: vec3f) -> vec3f {
    return select(pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}

// What the HDR target takes. Only a lit picture is tone-mapped as a whole, so any other has its sky done here.
fn exposed(light: vec3f) -> vec3f {
    if view.shading != 0u {
        return tone_map(light * view.exposure);
    }
    return light * view.exposure;
}

// Linear light as seen under a premultiplied sRGB colour.
fn composite(light: vec3f, layer: vec4f) -> vec3f {
    if all(layer == vec4f(0.0)) {
        return light;
    }
    return from_srgb(layer.rgb + to_srgb(light) * (1.0 - layer.a));
}

// The two attachments of the scene pass.
struct SceneOutput {
    @location(0) light: vec4f,
    @location(1) layer: vec4f,
}

// For a pipeline that does not blend.
fn opaque(light: vec3f) -> SceneOutput {
    return SceneOutput(vec4f(limited(light), 1.0), vec4f(0.0));
}

// For a pipeline with `BLEND_LIGHT`.
fn over(light: vec3f, alpha: f32) -> SceneOutput {
    return SceneOutput(vec4f(limited(light), 1.0) * alpha, vec4f(to_srgb(light), 1.0) * alpha);
}

// For a pipeline with premultiplied blending.
fn on_layer(color: vec4f) -> SceneOutput {
    return SceneOutput(vec4f(0.0), color);
}
