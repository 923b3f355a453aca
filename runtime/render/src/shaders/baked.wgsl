// Reads baked light: the chart at a point, or what probes give an instance. `transom_scene::lighting` has the layout.

#import transom::data::{four_at, numbers_at, pair_at, word_at}
#import transom::environment::sky_light

struct Baking {
    // Where each array starts in `lightmap`.
    tree: u32,
    members: u32,
    charts: u32,
    edges: u32,
    entries: u32,
    texels: u32,
    masks: u32,
    reflections: u32,
    // For each layer its strength now, and in W that at the start.
    strengths: array<vec4f, 64>,
}

@group(0) @binding(15) var lightmap: texture_2d<u32>;
// As in gpu_scene/lighting.rs.
@group(0) @binding(16) var probe_light: texture_2d<u32>;
@group(0) @binding(17) var<uniform> baking: Baking;

const NONE = 0xffffffffu;
// Of a chart or a probe.
const UNBAKED = 0u;
const DARK = 2u;
// How a mesh finds its light: 0 by its normal, or this. With probes it is an index into `probe_light`.
const FROM_ABOVE = 1u;

const CHART_WORDS = 20u;
const MASK_SCALE = 4u;

struct Baked {
    state: u32,
    bounced: vec3f,
    // The same in the mirrored direction.
    mirrored: vec3f,
    // Of `bounced`, to what it was when reflections were baked.
    change: f32,
    reflection: u32,
    openness: f32,
    // Where its list of lamps starts, and how many they are.
    lamps: vec2u,
    // On a chart: where, in texels; their size; and the width of its masks. On a probe, 0.
    at: vec2f,
    texel: f32,
    mask_width: u32,
}

fn from_rgb9e5(bits: u32) -> vec3f {
    return vec3f(vec3u(bits, bits >> 9u, bits >> 18u) & vec3u(511u)) * bitcast<f32>(((bits >> 27u) + 103u) << 23u);
}

fn facing_of(normal: vec3f) -> u32 {
    let size = abs(normal) * vec3f(1.0, 1.013, 0.991);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis * 2u + u32(normal[axis] < 0.0);
}

// The chart that a point lies on or, failing that, the nearest within `reach`. So a brush that has just moved is lit
// much as it was.
fn find_chart(position: vec3f, across: vec2f, facing: u32, reach: f32, is_terrain: bool) -> u32 {
    var node = four_at(lightmap, baking.tree + facing * 4u);
    for (var depth = 0; depth < 48 && node.x != NONE; depth++) {
        let along = select(select(position.z, position.y, node.x == 1u), position.x, node.x == 0u);
        node = four_at(lightmap, baking.tree + select(node.z, node.w, along >= bitcast<f32>(node.y)) * 4u);
    }
    var best = NONE;
    var least = reach;
    for (var member = 0u; member < min(node.w, 64u) && least > 2e-4; member++) {
        let chart = baking.charts + word_at(lightmap, baking.members + node.z + member) * CHART_WORDS;
        let plane = numbers_at(lightmap, chart);
        // Its thickness, axis and origin.
        let place = numbers_at(lightmap, chart + 4u);
        // Its edges and its texel.
        let edges = four_at(lightmap, chart + 8u);
        // A brush's own face wins against a mesh that lies around it.
        var off = max(abs(dot(plane.xyz, position) - plane.w) - place.x, min(place.x, 0.01));
        // Where a model is sunk in terrain, each takes its own chart: the terrain's has the larger texels.
        let fineness = 1.0 / (1.0 + bitcast<f32>(edges.z));
        off += min(place.x, 0.005) * select(1.0 - fineness, fineness, is_terrain);
        var outside = 0.0;
        for (var edge = 0u; edge < edges.y && off + outside < least; edge++) {
            outside = max(outside, dot(numbers_at(lightmap, baking.edges + (edges.x + edge) * 4u).xyz, vec3f(across - place.zw, 1.0)));
        }
        // The outside of a level is far brighter, and is never borrowed.
        if off + outside < least && (off + outside < 0.1 || word_at(lightmap, chart + 13u) != UNBAKED) {
            least = off + outside;
            best = chart;
        }
    }
    return best;
}

fn texel_at(index: u32) -> vec3f {
    return from_rgb9e5(word_at(lightmap, index));
}

fn on_chart(chart: u32, across: vec2f) -> Baked {
    // Its edges, texel and width; its height, state and layers; its lamps, reflection and openness.
    let size = four_at(lightmap, chart + 8u);
    let layers = four_at(lightmap, chart + 12u);
    let rest = four_at(lightmap, chart + 16u);
    let texel = bitcast<f32>(size.z);
    let at = clamp((across - numbers_at(lightmap, chart + 4u).zw) / texel, vec2f(0.0), vec2f(vec2u(size.w, layers.x)) - 1e-3);
    let width = size.w + 1u;
    var sum = vec3f(0.0);
    var at_start = 1e-5;
    for (var index = 0u; index < layers.w; index++) {
        let layer = pair_at(lightmap, baking.entries + (layers.z + index) * 2u);
        let first = baking.texels + layer.y + u32(at.y) * width + u32(at.x);
        let below = mix(texel_at(first), texel_at(first + 1u), fract(at.x));
        let light = mix(below, mix(texel_at(first + width), texel_at(first + width + 1u), fract(at.x)), fract(at.y));
        let strength = baking.strengths[layer.x];
        sum += light * strength.rgb;
        at_start += (light.r + light.g + light.b) * strength.w;
    }
    let lamps = vec2u(baking.entries + rest.x * 2u, rest.y);
    let change = (sum.r + sum.g + sum.b + 1e-5) / at_start;
    return Baked(layers.y, sum, sum, change, rest.z, bitcast<f32>(rest.w), lamps, at, texel, size.w * MASK_SCALE + 1u);
}

fn cube_light(along: vec3u, against: vec3u, direction: vec3f) -> vec3f {
    let sides = select(along, against, direction < vec3f(0.0));
    return mat3x3f(from_rgb9e5(sides.x), from_rgb9e5(sides.y), from_rgb9e5(sides.z)) * (direction * direction);
}

fn from_probes(record: u32, normal: vec3f, mirrored: vec3f) -> Baked {
    let head = four_at(probe_light, record);
    var baked: Baked;
    baked.state = head.x;
    baked.reflection = head.y;
    baked.openness = bitcast<f32>(head.z);
    baked.lamps = vec2u(record + 4u + (head.w >> 16u) * 8u, head.w & 0xffffu);
    var at_start = 1e-5;
    for (var layer = record + 4u; layer < baked.lamps.x; layer += 8u) {
        let first = four_at(probe_light, layer);
        let last = four_at(probe_light, layer + 4u);
        let strength = baking.strengths[last.z];
        let light = cube_light(vec3u(first.xz, last.x), vec3u(first.yw, last.y), normal);
        baked.bounced += light * strength.rgb;
        baked.mirrored += cube_light(vec3u(first.xz, last.x), vec3u(first.yw, last.y), mirrored) * strength.rgb;
        at_start += (light.r + light.g + light.b) * strength.w;
    }
    baked.change = (baked.bounced.r + baked.bounced.g + baked.bounced.b + 1e-5) / at_start;
    return baked;
}

// `facing` is the normal that it is looked up by, and `normal` the one that is lit.
fn baked_at(lookup: u32, has_probes: bool, position: vec3f, facing: vec3f, normal: vec3f, mirrored: vec3f) -> Baked {
    // An instance's entry is its record, and a bit that says whether it has charts too.
    var entry = 1u;
    if has_probes {
        entry = word_at(probe_light, lookup);
    }
    var baked: Baked;
    baked.reflection = NONE;
    baked.openness = 1.0;
    var chart = NONE;
    if (entry & 1u) == 1u {
        let side = select(facing_of(facing), 2u, lookup == FROM_ABOVE);
        let across = select(select(position.xy, position.zx, side < 4u), position.yz, side < 2u);
        chart = find_chart(position, across, side, select(8.0, 0.5, entry > 1u), lookup == FROM_ABOVE);
        if chart != NONE {
            baked = on_chart(chart, across);
            // Lightmaps hold no direction, so bumps are shaded as if more light came from above.
            baked.bounced *= 1.0 + 0.4 * (normal.y - facing.y);
        }
    }
    if has_probes && chart == NONE && entry > 1u {
        baked = from_probes(entry >> 1u, normal, mirrored);
    }
    return baked;
}

fn mask_byte(at: u32) -> f32 {
    return f32((word_at(lightmap, baking.masks + at / 4u) >> (at % 4u * 8u)) & 255u) / 255.0;
}

// Its index, which is NONE for the sun, and its shadow.
fn listed_lamp(baked: Baked, index: u32) -> vec2u {
    if baked.mask_width == 0u {
        return pair_at(probe_light, baked.lamps.x + index * 2u);
    }
    return pair_at(lightmap, baked.lamps.x + index * 2u);
}

// How much of a listed lamp is seen. Its shadow is a mask on a chart, and that share itself on a probe.
fn baked_shadow(baked: Baked, shadow: u32) -> f32 {
    if baked.mask_width == 0u {
        return bitcast<f32>(shadow);
    } else if shadow == NONE {
        return 1.0;
    }
    let at = baked.at * f32(MASK_SCALE);
    let first = shadow + u32(at.y) * baked.mask_width + u32(at.x);
    let below = mix(mask_byte(first), mask_byte(first + 1u), fract(at.x));
    let above = mix(mask_byte(first + baked.mask_width), mask_byte(first + baked.mask_width + 1u), fract(at.x));
    // A mask holds distances from the shadow's edge.
    return smoothstep(0.2, 0.8, mix(below, above, fract(at.y)));
}

// W is how much of it is the sky.
fn reflection_texel(at: u32) -> vec4f {
    let bits = word_at(lightmap, at);
    return select(vec4f(from_rgb9e5(bits), 0.0), vec4f(0.0, 0.0, 0.0, 1.0), bits == NONE);
}

fn reflection_map(first: u32, side: u32, uv: vec2f) -> vec4f {
    let at = clamp(uv * f32(side) - 0.5, vec2f(0.0), vec2f(f32(side) - 1.001));
    let texel = first + u32(at.y) * side + u32(at.x);
    let below = mix(reflection_texel(texel), reflection_texel(texel + 1u), fract(at.x));
    let above = mix(reflection_texel(texel + side), reflection_texel(texel + side + 1u), fract(at.x));
    return mix(below, above, fract(at.y));
}

// What a surface mirrors. `rough` is what it would if it were chalk.
fn reflected_light(baked: Baked, position: vec3f, direction: vec3f, roughness: f32, rough: vec3f) -> vec3f {
    let sharpness = 1.0 - smoothstep(0.35, 0.75, roughness);
    if sharpness == 0.0 {
        return rough;
    }
    var seen = mix(vec4f(rough, 0.0), vec4f(0.0, 0.0, 0.0, 1.0), smoothstep(0.1, 0.45, baked.openness));
    if baked.reflection != NONE {
        let probe = baking.reflections + baked.reflection * 12u;
        let middle = four_at(lightmap, probe);
        let far = (select(numbers_at(lightmap, probe + 4u).xyz, numbers_at(lightmap, probe + 8u).xyz, direction >= vec3f(0.0)) - position) / (direction + 1e-7);
        var toward = position + direction * max(min(far.x, min(far.y, far.z)), 0.0) - bitcast<vec3f>(middle.xyz);
        toward /= abs(toward.x) + abs(toward.y) + abs(toward.z) + 1e-9;
        let folded = (1.0 - abs(toward.zx)) * select(vec2f(-1.0), vec2f(1.0), toward.xz >= vec2f(0.0));
        let uv = select(toward.xz, folded, toward.y < 0.0) * 0.5 + 0.5;
        let first = baking.texels + middle.w;
        let blurred = vec4f(reflection_map(first + 4096u, 16u, uv).rgb, reflection_map(first + 4352u, 16u, uv).r);
        seen = mix(reflection_map(first, 64u, uv), blurred, smoothstep(0.1, 0.35, roughness));
        seen = vec4f(seen.rgb * min(baked.change, 4.0), seen.w);
    }
    return mix(rough, seen.rgb + sky_light(direction, roughness * roughness) * seen.w, sharpness);
}
