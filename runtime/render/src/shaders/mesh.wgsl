// Every pass that draws meshes uses this, linked with the hooks of a material's own shader.

#import transom::baked::FROM_ABOVE
#import transom::color::{SceneOutput, composite, exposed, from_srgb, opaque, over, to_srgb}
#import transom::environment::fogged
#import transom::interface::{AnimVertex, GeomVertex, Given, GreenVertex, Surface}
#import transom::lighting::{Place, light_of}
#import transom::material::{finish_surface, shape_animvertex, shape_geomvertex, shape_greenvertex}
#import transom::screen::grid_lines
#import transom::terrain::ground_at
#import transom::view::view
#import transom::water::{Optics, Water, optics_at, waves_at}

struct Mapping {
    columns: vec4f,
    offset: vec2f,
    uses_second_uvs: f32,
}

struct Material {
    color: vec4f,
    glow: vec3f,
    cutoff: f32,
    // Of one repeat on a brush, in texels.
    image_size: vec2f,
    roughness: f32,
    metal: f32,
    // 0 without a normal map.
    relief: f32,
    unlit: f32,
    blended: f32,
    // Whether it has a surface map or a glow map.
    has_maps: f32,
    // It is painted over another, as strongly as the vertices' alpha says.
    is_blend: f32,
    parallax: f32,
    // Whether any map has a transform, or takes the second UVs.
    has_mappings: f32,
    // 0 without an occlusion map.
    occlusion: f32,
    water: Water,
    mappings: array<Mapping, 5>,
}

struct InstanceParams {
    clip_plane: vec4f,
    // An index into `transforms`.
    first_joint: u32,
    uvs_in_texels: u32,
    // An overlay's colour.
    tint: u32,
    // How it finds its baked light. With `has_probes`, the index of its transform is added.
    lookup: u32,
    has_probes: u32,
    // An index into `transforms`.
    first_morph: u32,
}

// As `Features` in batching.rs. The lower bits are those of lighting.wgsl.
@id(0) override FEATURES: u32 = 0u;
const TERRAIN = 16u;
const WATER = 32u;

// Of instances and joints, each as three rows; and morph deltas, each a position with its joint, and a normal.
@group(0) @binding(1) var<storage, read> transforms: array<mat3x4f>;
@group(0) @binding(2) var<storage, read> instance_params: array<InstanceParams>;
@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_sampler: sampler;
@group(1) @binding(2) var normal_sampler: sampler;
@group(1) @binding(3) var surface_sampler: sampler;
@group(1) @binding(4) var glow_sampler: sampler;
@group(1) @binding(5) var occlusion_sampler: sampler;
@group(1) @binding(6) var color_map: texture_2d<f32>;
@group(1) @binding(7) var normal_map: texture_2d<f32>;
@group(1) @binding(8) var surface_map: texture_2d<f32>;
@group(1) @binding(9) var glow_map: texture_2d<f32>;
@group(1) @binding(10) var occlusion_map: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(9) second_uv: vec2f,
    // Zero if the mesh has none.
    @location(11) tangent: vec4f,
}

struct Instance {
    rows: mat3x4f,
    params: InstanceParams,
    is_plant: u32,
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    // From the eye.
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // How far in front of the view's and the instance's clip plane.
    @location(4) heights: vec2f,
    // Across the face, for the grid; the same everywhere on what is no brush.
    @location(5) on_grid: vec2f,
    @location(6) @interpolate(flat) origin: vec3f,
    @location(7) @interpolate(flat) tint: u32,
    @location(8) @interpolate(flat) is_plant: u32,
    // From the eye to where its baked light is looked up. At the centroid, since a pixel's middle may lie off the face.
    @location(9) @interpolate(perspective, centroid) lit_at: vec3f,
    @location(10) @interpolate(flat) lookup: u32,
    @location(11) second_uv: vec2f,
    @location(12) tangent: vec4f,
}

// By the cofactor matrix, which is right for uneven and mirrored scales too.
fn turn_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    return normalize(normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y))) * sign(dot(x, cross(y, z)));
}

fn turn_tangent(rows: mat3x4f, tangent: vec4f) -> vec4f {
    return vec4f(vec4f(tangent.xyz, 0.0) * rows, tangent.w * sign(dot(rows[0].xyz, cross(rows[1].xyz, rows[2].xyz))));
}

fn turned_by(q: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(q.xyz, cross(q.xyz, vector) + q.w * vector);
}

fn given_at(origin: vec3f) -> Given {
    return Given(view.time, view.eye, origin);
}

fn instance_at(index: vec3u) -> Instance {
    var params = instance_params[index.y];
    params.lookup += params.has_probes * index.x;
    return Instance(transforms[index.x], params, 0u);
}

fn origin_of(instance: Instance) -> vec3f {
    return vec3f(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w);
}

fn height_over(plane: vec4f, from_eye: vec3f) -> f32 {
    return dot(plane.xyz, from_eye) + dot(plane, vec4f(view.eye, 1.0));
}

fn place(vertex: GeomVertex, second_uv: vec2f, tangent: vec4f, instance: Instance) -> Fragment {
    let rows = instance.rows;
    let position = vec4f(vertex.position, 0.0) * rows + (origin_of(instance) - view.eye);
    let heights = vec2f(height_over(view.clip_plane, position), height_over(instance.params.clip_plane, position));
    let normal = turn_normal(rows, vertex.normal);
    let facing = abs(normal);
    let steps = position / view.grid_step + fract(view.eye / view.grid_step);
    let across = select(select(steps.xy, steps.zy, facing.x > facing.z), steps.xz, facing.y >= max(facing.x, facing.z));
    let on_grid = select(vec2f(0.5), across, instance.params.uvs_in_texels == 1u && view.grid_step > 0.0);
    let color = vertex.color * material.color;
    return Fragment(view.to_clip * vec4f(position, 1.0), position, normal, vertex.uv, color, heights, on_grid, origin_of(instance), instance.params.tint, instance.is_plant, position, instance.params.lookup, second_uv, turn_tangent(rows, tangent));
}

// As in gpu_scene/instances.rs.
const UNMOVED = 0xffffffffu;

@vertex
fn rigid(vertex: Vertex, @location(4) index: vec3u) -> Fragment {
    let instance = instance_at(index);
    let uv = vertex.uv / select(vec2f(1.0), material.image_size, instance.params.uvs_in_texels == 1u);
    var own = GeomVertex(vertex.position, vertex.normal, uv, vertex.color);
    var tangent = vertex.tangent;
    if index.z != UNMOVED {
        let node = transforms[index.z];
        own.position = vec4f(own.position, 1.0) * node;
        own.normal = turn_normal(node, own.normal);
        tangent = turn_tangent(node, tangent);
    }
    return place(shape_geomvertex(own, given_at(origin_of(instance))), vertex.second_uv, tangent, instance);
}

fn blend_joints(at: vec4u, weights: vec4f) -> mat3x4f {
    return transforms[at.x] * weights.x + transforms[at.y] * weights.y + transforms[at.z] * weights.z + transforms[at.w] * weights.w;
}

@vertex
fn skinned(vertex: Vertex, @location(4) index: vec3u, @location(5) joints: vec4u, @location(6) weights: vec4f, @location(7) more_joints: vec4u, @location(8) more_weights: vec4f, @location(10) morphs: vec2u) -> Fragment {
    let instance = instance_at(index);
    var own = AnimVertex(vertex.position, vertex.normal, vertex.uv, vertex.color, joints, weights);
    for (var at = morphs.x; at < morphs.y; at++) {
        let delta = transforms[instance.params.first_morph + at];
        let weight = transforms[instance.params.first_joint + u32(delta[0].w)][0].x - 1.0;
        own.position += delta[0].xyz * weight;
        own.normal += delta[1].xyz * weight;
    }
    let v = shape_animvertex(own, given_at(origin_of(instance)));
    var rows = blend_joints(v.joints + instance.params.first_joint, v.weights);
    if any(more_weights > vec4f(0.0)) {
        rows += blend_joints(more_joints + instance.params.first_joint, more_weights);
    }
    return place(GeomVertex(vec4f(v.position, 1.0) * rows, turn_normal(rows, v.normal), v.uv, v.color), vertex.second_uv, turn_tangent(rows, vertex.tangent), instance);
}

// As in the world's foliage: three bands of trees, grass, and far trees in a whole block.
const IN_BLOCK = 4u;
const BAND_TINTS = array(0xaa6edc5au, 0xaa46d7f5u, 0xaa3c82f5u, 0xaa6edc5au, 0xaa3c82f5u);

// A plant is a root and a scale, a rotation as a quaternion, its model's height and its band.
@vertex
fn planted(vertex: Vertex, @location(4) root: vec4f, @location(5) turn: vec4f, @location(6) height: f32, @location(7) band: u32) -> Fragment {
    var tints = BAND_TINTS;
    let tint = tints[band] * view.tints_bands;
    let size = f32(band != IN_BLOCK || distance(root.xyz, view.eye) >= view.block_gap);
    let q = normalize(turn);
    let upright = GreenVertex(turned_by(q, vertex.position) * root.w, turned_by(q, vertex.normal), vertex.uv, vertex.color, height * root.w, view.wind, view.grass_fade);
    let v = shape_greenvertex(upright, given_at(root.xyz));
    let rows = mat3x4f(vec4f(1.0, 0.0, 0.0, root.x), vec4f(0.0, 1.0, 0.0, root.y), vec4f(0.0, 0.0, 1.0, root.z));
    let instance = Instance(rows, InstanceParams(vec4f(0.0, 0.0, 0.0, 1.0), 0u, 0u, tint, FROM_ABOVE, 0u, 0u), 1u);
    return place(GeomVertex(v.position * size, v.normal, v.uv, v.color), vertex.second_uv, vec4f(turned_by(q, vertex.tangent.xyz), vertex.tangent.w), instance);
}

// Where a fragment lies in one of the maps.
fn uv_in(map: u32, fragment: Fragment) -> vec2f {
    if material.has_mappings == 0.0 {
        return fragment.uv;
    }
    let mapping = material.mappings[map];
    return mat2x2f(mapping.columns.xy, mapping.columns.zw) * select(fragment.uv, fragment.second_uv, mapping.uses_second_uvs > 0.0) + mapping.offset;
}

// The directions in which U and V grow, from how position and UV change across the screen.
fn uv_axes(position: vec3f, uv: vec2f, normal: vec3f) -> mat2x3f {
    let along = mat2x3f(dpdx(position), dpdy(position));
    let perpendicular = mat2x3f(cross(along[1], normal), cross(normal, along[0])) * sign(dot(cross(along[0], along[1]), normal));
    return perpendicular * mat2x2f(dpdx(uv.x), dpdy(uv.x), dpdx(uv.y), dpdy(uv.y));
}

// Toward the directions of some axes, whatever their lengths.
fn leaning(axes: mat2x3f, slope: vec2f) -> vec3f {
    return axes * (slope * inverseSqrt(max(vec2f(dot(axes[0], axes[0]), dot(axes[1], axes[1])), vec2f(1e-30))));
}

// A back face's normal is the front's, reversed.
fn bumped(fragment: Fragment, normal: vec3f) -> vec3f {
    let uv = uv_in(1u, fragment);
    var axes = uv_axes(fragment.position, uv, normal);
    if fragment.tangent.w != 0.0 {
        let right = fragment.tangent.xyz - normal * dot(fragment.tangent.xyz, normal);
        axes = mat2x3f(right, cross(right, fragment.normal) * fragment.tangent.w);
    }
    let slope = textureSample(normal_map, normal_sampler, uv).xy * 2.0 - 1.0;
    let lean = leaning(axes, slope * vec2f(1.0, -1.0));
    return normalize(lean * material.relief * sign(dot(normal, fragment.normal)) + normal * sqrt(max(1.0 - dot(slope, slope), 0.01)));
}

fn color_of(fragment: Fragment) -> vec4f {
    let uv = uv_in(0u, fragment);
    var color = textureSample(color_map, color_sampler, uv);
    let size = vec2f(textureDimensions(color_map));
    let texels = vec2f(length(dpdx(uv) * size), length(dpdy(uv) * size));
    if material.is_blend > 0.0 {
        // Its lightest parts show first, which gives an edge like that of moss or dirt.
        let mean = textureSampleLevel(color_map, color_sampler, uv, 16.0).rgb;
        let height = saturate(dot(color.rgb, vec3f(1.0)) / max(dot(mean, vec3f(1.0)), 1e-4) - 0.5);
        return color * vec4f(fragment.color.rgb, saturate((fragment.color.a * 1.3 - 1.0 + height) / 0.3));
    } else if fragment.is_plant == 1u {
        // Mipmaps average leaves with their gaps, which would leave far trees bare.
        color.a *= 1.0 + 0.25 * log2(max(min(texels.x, texels.y), 1.0));
    } else if material.cutoff >= 0.0 {
        // From afar alpha is the share that is covered, so that share of the pixels is drawn.
        let dither = fract(dot(floor(fragment.clip.xy), vec2f(0.7548777, 0.5698403))) * 0.99 + 0.005;
        // The edge of something large stays a line.
        let is_edge = smoothstep(0.07, 0.13, fwidth(textureSampleBias(color_map, color_sampler, uv, 2.0).a));
        color.a = mix(color.a, step(mix(dither, 0.5, is_edge), color.a), saturate(max(texels.x, texels.y) - 1.0));
    }
    return color * fragment.color;
}

// Where the eye's ray meets the colour map, if that is the deeper the darker it is.
fn sunken_uv(fragment: Fragment, normal: vec3f) -> vec2f {
    let along = mat2x3f(dpdx(fragment.position), dpdy(fragment.position));
    let ray = normalize(fragment.position);
    let area = dot(cross(along[0], along[1]), normal);
    let pixels = vec2f(dot(cross(ray, along[1]), normal), dot(cross(along[0], ray), normal)) * sign(area) / max(abs(area), 1e-20);
    let slide = mat2x2f(dpdx(fragment.uv), dpdy(fragment.uv)) * pixels * material.parallax / max(abs(dot(ray, normal)), 0.3);
    var depth = 0.5;
    for (var step = 0; step < 3; step++) {
        let color = textureSample(color_map, color_sampler, fragment.uv + slide * depth).rgb;
        depth = mix(depth, 1.0 - sqrt(max(color.r, max(color.g, color.b))), 0.6);
    }
    return fragment.uv + slide * depth;
}

fn surface_of(given: Fragment, normal: vec3f) -> Surface {
    if (FEATURES & TERRAIN) != 0u {
        let ground = ground_at(view.eye + given.position, given.position, normal, given.color, given.tangent, color_sampler);
        return Surface(view.eye + given.position, ground.normal, given.uv, vec4f(ground.color, 1.0), ground.roughness, ground.metal, vec3f(0.0));
    }
    var fragment = given;
    if material.parallax > 0.0 {
        fragment.uv = sunken_uv(given, normal);
    }
    let color = color_of(fragment);
    var surface = Surface(view.eye + fragment.position, normal, fragment.uv, color, material.roughness, material.metal, material.glow);
    if material.relief > 0.0 {
        surface.normal = bumped(fragment, normal);
    }
    if material.has_maps > 0.0 {
        let factors = textureSample(surface_map, surface_sampler, uv_in(2u, fragment));
        surface.roughness *= factors.g;
        surface.metal *= factors.b;
        surface.glow *= textureSample(glow_map, glow_sampler, uv_in(3u, fragment)).rgb;
    }
    return finish_surface(surface, given_at(fragment.origin));
}

fn is_cut(fragment: Fragment, alpha: f32) -> bool {
    return alpha < material.cutoff || min(fragment.heights.x, fragment.heights.y) < 0.0;
}

// A leaf's normal is that of its crown, from either side.
fn normal_of(fragment: Fragment, front: bool) -> vec3f {
    return normalize(fragment.normal) * select(-1.0, 1.0, front || fragment.is_plant == 1u);
}

fn place_of(fragment: Fragment, surface: Surface, flat_normal: vec3f, mirrored: vec4f) -> Place {
    let facing = select(normalize(fragment.normal), vec3f(0.0, 1.0, 0.0), fragment.is_plant == 1u);
    // Some drivers put the centroid a little off the face's plane.
    let lit_at = select(view.eye + (fragment.lit_at - facing * dot(fragment.lit_at - fragment.position, facing)), fragment.origin, fragment.is_plant == 1u);
    var openness = 1.0;
    if material.occlusion > 0.0 {
        openness = mix(1.0, textureSample(occlusion_map, occlusion_sampler, uv_in(4u, fragment)).r, material.occlusion);
    }
    // A material's own shader may have moved it. Less than this is rounding.
    let moved = surface.position - (view.eye + fragment.position);
    let position = fragment.position + select(vec3f(0.0), moved, abs(moved) > abs(surface.position) * 1e-6);
    return Place(position, flat_normal, fragment.clip.xy, fragment.lookup, lit_at, facing, openness, mirrored, FEATURES);
}

struct WaterSurface {
    surface: Surface,
    optics: Optics,
    // The share of what lies behind that shows.
    passing: vec3f,
    from_below: bool,
}

fn water_surface(fragment: Fragment, given: Surface, flat_normal: vec3f) -> WaterSurface {
    let from_below = dot(flat_normal, fragment.normal) < 0.0;
    let waves = waves_at(fragment.uv * material.image_size / 128.0, material.water);
    var surface = given;
    surface.normal = normalize(given.normal - leaning(uv_axes(fragment.position, fragment.uv, flat_normal), waves.xy));
    surface.roughness = 0.04 + given.roughness * 0.08;
    let optics = optics_at(fragment.position, surface.normal, flat_normal, material.water, given.color.rgb, from_below);
    let foam = smoothstep(0.3, 1.0, waves.z * 0.7 + 0.75 - optics.depth * 3.0) * 0.3 * f32(!from_below);
    let passing = optics.clear * optics.entering * (1.0 - foam);
    surface.color = vec4f(mix(given.color.rgb * (1.0 - optics.clear) * optics.entering, vec3f(0.9), foam), 1.0);
    return WaterSurface(surface, optics, passing, from_below);
}

// It blends over what is there, and adds only the difference that bending makes. So glass and particles show in it too.
fn shaded_water(fragment: Fragment, water: WaterSurface, lit: vec3f, flat_normal: vec3f) -> SceneOutput {
    let optics = water.optics;
    let passing = water.passing;
    var light = lit;
    let away = fragment.position;
    if water.from_below {
        let murk = fogged(vec3f(0.0), reflect(normalize(away), flat_normal), 400.0);
        light = mix(murk, optics.mirrored.rgb / view.exposure, optics.mirrored.a) * (1.0 - optics.entering);
    }
    // What passes has its own fog.
    let own = fogged(light + water.surface.glow, normalize(away), length(away)) - fogged(vec3f(0.0), normalize(away), length(away)) * passing;
    let color = clamp(exposed(own) + optics.bent * passing, vec3f(0.0), vec3f(500.0));
    let kept = min(passing.r, min(passing.g, passing.b));
    // Its far sides are never seen from outside.
    let coverage = optics.coverage * f32(!water.from_below || view.is_underwater == 1u);
    return SceneOutput(vec4f(color - optics.behind * kept, 1.0 - kept) * coverage, vec4f(to_srgb(color), 1.0) * (1.0 - kept) * coverage);
}

fn shaded(fragment: Fragment, surface: Surface, flat_normal: vec3f) -> SceneOutput {
    let is_water = (FEATURES & WATER) != 0u && view.shading == 0u;
    var water: WaterSurface;
    water.surface = surface;
    if is_water {
        water = water_surface(fragment, surface, flat_normal);
    }
    // Drivers inline each call of light_of, which is most of the time that a pipeline takes to compile.
    var light = surface.color.rgb;
    if is_water || (view.shading == 0u && material.unlit == 0.0) {
        let mirrored = water.optics.mirrored / vec4f(vec3f(view.exposure), 1.0);
        light = light_of(water.surface, place_of(fragment, water.surface, flat_normal, mirrored), !is_water && material.blended == material.is_blend);
    }
    if is_water {
        return shaded_water(fragment, water, light, flat_normal);
    }
    let grid = grid_lines(fragment.on_grid, max(fwidth(fragment.on_grid), vec2f(1e-6)) * view.pixels_per_point, 1.0);
    let tint = unpack4x8unorm(fragment.tint);
    var color = surface.color.rgb;
    if view.shading == 0u {
        let away = fragment.position;
        color = exposed(fogged(light + surface.glow, normalize(away), length(away)));
    } else if view.shading == 2u {
        color = from_srgb(surface.normal * 0.5 + 0.5);
    } else if view.shading == 3u {
        color = from_srgb(vec3f(0.75, 0.8, 0.88));
    }
    color = composite(color, vec4f(tint.rgb * (0.75 + 0.25 * flat_normal.y), 1.0) * tint.a);
    // The grid is white on what is dark, and black on what is light.
    color = composite(color, vec4f(vec3f(f32(color.g < 0.32)), 1.0) * grid * 0.13);
    if material.blended > 0.0 {
        return over(color, saturate(surface.color.a));
    }
    return opaque(color);
}

@fragment
fn shade(fragment: Fragment, @builtin(front_facing) front: bool) -> SceneOutput {
    return shaded(fragment, surface_of(fragment, normal_of(fragment, front)), normal_of(fragment, front));
}

@fragment
fn shade_clipped(fragment: Fragment, @builtin(front_facing) front: bool) -> SceneOutput {
    let surface = surface_of(fragment, normal_of(fragment, front));
    let color = shaded(fragment, surface, normal_of(fragment, front));
    if is_cut(fragment, surface.color.a) {
        discard;
    }
    return color;
}

@fragment
fn occlude(fragment: Fragment) {
    if is_cut(fragment, surface_of(fragment, normalize(fragment.normal)).color.a) {
        discard;
    }
}

@fragment
fn cover() -> @location(0) vec4f {
    return vec4f(1.0);
}
