// A terrain's layers, projected from above and on cliffs from the sides.

struct Layer {
    color: vec3f,
    roughness: f32,
    // How often it repeats in a metre.
    repeats: vec2f,
    relief: f32,
    metal: f32,
    has_maps: f32,
}

@group(1) @binding(11) var layer_colors: texture_2d_array<f32>;
// A normal's X and Y, and what multiplies the roughness and the metal.
@group(1) @binding(12) var layer_maps: texture_2d_array<f32>;
@group(1) @binding(13) var<uniform> layers: array<Layer, 8>;

struct Ground {
    color: vec3f,
    normal: vec3f,
    roughness: f32,
    metal: f32,
}

// Where a point lies in a projection, in metres, and how that changes from pixel to pixel.
struct Projected {
    right: vec3f,
    down: vec3f,
    metres: vec2f,
    across: mat2x2f,
}

fn add_layer(ground: ptr<function, Ground>, index: u32, weight: f32, at: Projected, filtering: sampler) {
    let layer = layers[index];
    let fine = layer.repeats;
    // A much larger copy of itself hides the repeats.
    let coarse = fine * -0.093;
    (*ground).color += weight * layer.color * mix(
        textureSampleGrad(layer_colors, filtering, at.metres * fine, index, at.across[0] * fine, at.across[1] * fine).rgb,
        textureSampleGrad(layer_colors, filtering, at.metres * coarse, index, at.across[0] * coarse, at.across[1] * coarse).rgb,
        0.35,
    );
    var maps = vec4f(0.5, 0.5, 1.0, 1.0);
    if layer.has_maps > 0.0 {
        maps = textureSampleGrad(layer_maps, filtering, at.metres * fine, index, at.across[0] * fine, at.across[1] * fine);
    }
    let slope = (maps.xy * 2.0 - 1.0) * layer.relief;
    (*ground).normal += weight * (at.right * slope.x - at.down * slope.y);
    (*ground).roughness += weight * layer.roughness * maps.z;
    (*ground).metal += weight * layer.metal * maps.w;
}

fn ground_at(position: vec3f, from_eye: vec3f, normal: vec3f, first_weights: vec4f, last_weights: vec4f, filtering: sampler) -> Ground {
    let steps = mat2x3f(dpdx(from_eye), dpdy(from_eye));
    // Gentle ground takes one projection alone.
    let leaning = max(abs(normal) - 0.72 * max(abs(normal.x), max(abs(normal.y), abs(normal.z))), vec3f(0.0));
    let total = max(dot(first_weights + last_weights, vec4f(1.0)), 1e-3) * dot(leaning, leaning);
    var ground = Ground(vec3f(0.0), normal, 0.0, 0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        if leaning[axis] == 0.0 {
            continue;
        }
        let down = select(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 0.0, 1.0), axis == 1u);
        let right = cross(sign(normal) * vec3f(vec3u(axis) == vec3u(0u, 1u, 2u)), down);
        let onto = mat2x3f(right, down);
        let at = Projected(right, down, position * onto, mat2x2f(steps[0] * onto, steps[1] * onto));
        for (var index = 0u; index < 8u; index++) {
            let weight = select(first_weights, last_weights, index >= 4u)[index % 4u];
            if weight > 0.0 {
                add_layer(&ground, index, weight * leaning[axis] * leaning[axis] / total, at, filtering);
            }
        }
    }
    ground.normal = normalize(ground.normal);
    return ground;
}
