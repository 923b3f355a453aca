// What a project's shader is written against. It may define `vertex`, `surface` or both.

struct Given {
    // In seconds.
    time: f32,
    eye: vec3f,
    // Of the object or the plant, in the world.
    origin: vec3f,
}

// For mtrlgeom, in model space: fn vertex(v: GeomVertex, given: Given) -> GeomVertex
struct GeomVertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
}

// For mtrlanim, before skinning: fn vertex(v: AnimVertex, given: Given) -> AnimVertex
struct AnimVertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    joints: vec4u,
    weights: vec4f,
}

// For mtrlgreen: fn vertex(v: GreenVertex, given: Given) -> GreenVertex
struct GreenVertex {
    // From the plant's root, along the world's axes.
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
    // Of the whole plant, in metres.
    height: f32,
    // In metres a second.
    wind: vec3f,
    // The distances at which grass starts to shrink, and is gone.
    fade: vec2f,
}

// For all three, in the world: fn surface(s: Surface, given: Given) -> Surface
struct Surface {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    // In linear light, with alpha.
    color: vec4f,
    roughness: f32,
    metal: f32,
    glow: vec3f,
}
