// From a surface to the light that leaves it.

#import transom::baked::{Baked, DARK, NONE, UNBAKED, baked_at, baked_shadow, listed_lamp, reflected_light}
#import transom::color::{from_srgb, to_srgb}
#import transom::data::{four_at, word_at}
#import transom::environment::{Volume, sky_light, sky_sampler, volumes}
#import transom::interface::Surface
#import transom::view::view

struct Light {
    position: vec3f,
    range: f32,
    direction: vec3f,
    // The index of its first shadow, or -1.
    shadow: i32,
    light: vec3f,
    is_spot: u32,
    // The cosines of the angles at which its cone ends and is whole.
    cone: vec2f,
    // The cell that it is in, or -1 if it shines into all.
    cell: i32,
    // As `Falloff` in lamp.rs.
    falloff: u32,
    radius: f32,
    // How much its shadow map counts.
    shadow_share: f32,
}

struct Cells {
    least: vec3f,
    root: u32,
    greatest: vec3f,
    first_word: u32,
    first_start: u32,
    // The splits, each a plane and two links; where each row starts, and the last ends; the rows' words, each after its place.
    words: array<u32>,
}

struct Shadow {
    to_clip: mat4x4f,
    // The corner and the side of its tile, as shares of the texture, and the width of a texel in the world.
    tile: vec4f,
}

// The lights, and then for each baked lamp its index among those, or NONE.
@group(0) @binding(7) var lights: texture_2d<u32>;
// For each cluster where its list starts, one more for where the last ends, and then the lists.
@group(0) @binding(8) var<storage, read> clusters: array<u32>;
@group(0) @binding(9) var<uniform> shadows: array<Shadow, 48>;
@group(0) @binding(10) var shadow_map: texture_depth_2d;
@group(0) @binding(11) var shadow_sampler: sampler_comparison;
@group(0) @binding(12) var occlusion_map: texture_2d<f32>;
@group(0) @binding(13) var<storage, read> cells: Cells;

// As in views/clusters.rs.
const CLUSTERS = vec3u(16u, 8u, 24u);
const FIRST_SLICE = 0.5;
const SLICES_AN_OCTAVE = 2.5;

const LIGHT_WORDS = 20u;

fn light_at(index: u32) -> Light {
    let first = index * LIGHT_WORDS;
    let place = bitcast<vec4f>(four_at(lights, first));
    let aim = four_at(lights, first + 4u);
    let color = four_at(lights, first + 8u);
    let shape = four_at(lights, first + 12u);
    let rest = bitcast<vec2f>(four_at(lights, first + 16u).xy);
    return Light(place.xyz, place.w, bitcast<vec3f>(aim.xyz), bitcast<i32>(aim.w), bitcast<vec3f>(color.xyz), color.w, bitcast<vec2f>(shape.xy), bitcast<i32>(shape.z), shape.w, rest.x, rest.y);
}

fn shadow_place(shadow: Shadow, position: vec3f) -> vec3f {
    let clip = shadow.to_clip * vec4f(position, 1.0);
    return clip.xyz / clip.w;
}

fn shadow_at(shadow: Shadow, at: vec3f) -> f32 {
    let uv = shadow.tile.xy + (at.xy * vec2f(0.5, -0.5) + 0.5) * shadow.tile.z;
    let step = vec2f(0.6, -0.6) / f32(textureDimensions(shadow_map).x);
    return (textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.xx, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.xy, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.yx, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.yy, at.z)) / 4.0;
}

// In texels: looking up a point a little off the surface keeps it from shadowing itself. Going toward the light moves no
// shadow's edge, and what it would let through a thin wall, baked shadows stop.
fn shadow_bias(normal: vec3f, to_light: vec3f, flat_toward: f32) -> vec3f {
    let facing = max(dot(normal, to_light), 0.2);
    return select(normal * 2.2 + to_light * flat_toward, normal * 0.7 + to_light * 1.8 / facing, view.is_baked == 1u);
}

// `beyond` counts past the last cascade.
fn sun_shadow(position: vec3f, normal: vec3f, beyond: f32) -> f32 {
    var sum = 0.0;
    var left = 1.0;
    for (var index = 0u; index < view.cascades && left > 0.0; index++) {
        let shadow = shadows[index];
        let at = shadow_place(shadow, position + shadow_bias(normal, view.to_sun, 0.6) * shadow.tile.w);
        // Each cascade fades into the next.
        let share = left * (1.0 - smoothstep(0.85, 0.98, max(abs(at.x), abs(at.y)))) * f32(at.z > 0.0);
        if share > 0.0 {
            sum += share * shadow_at(shadow, at);
            left -= share;
        }
    }
    return sum + left * beyond;
}

// `baked` counts where it has no shadow map.
fn light_shadow(light: Light, position: vec3f, normal: vec3f, baked: f32) -> f32 {
    if light.shadow < 0 {
        return baked;
    }
    let reach = shadows[light.shadow].tile.w * distance(position, light.position);
    let lifted = position + shadow_bias(normal, normalize(light.position - position), 0.0) * reach;
    let away = lifted - light.position;
    let size = abs(away);
    let axis = select(select(2, 1, size.y > size.z), 0, size.x > max(size.y, size.z));
    let shadow = shadows[light.shadow + select(axis * 2 + i32(away[axis] < 0.0), 0, light.is_spot == 1u)];
    return mix(baked, shadow_at(shadow, shadow_place(shadow, lifted)) * saturate(baked * 20.0), light.shadow_share);
}

// As `Features` in batching.rs.
const BAKED = 1u;
const PROBES = 2u;
const CLUSTERED = 4u;
const GLOSSY = 8u;

struct Place {
    position: vec3f,
    flat_normal: vec3f,
    pixel: vec2f,
    // What its baked light is looked up by, in the world.
    lookup: u32,
    lit_at: vec3f,
    facing: vec3f,
    // How much of the ambient light its material lets in.
    openness: f32,
    // What it is known to mirror, and in alpha how far that counts.
    mirrored: vec4f,
    // The bits above. They are constants of the pipeline, so what is not needed is not compiled.
    features: u32,
}

// The light that falls on a surface, and what its gloss sends to the eye.
struct Lit {
    arriving: vec3f,
    gloss: vec3f,
}

struct Response {
    normal: vec3f,
    to_eye: vec3f,
    specular: vec3f,
    roughness: f32,
}

// Where a mirrored ray meets the walls of a light volume, which stand in for the room's.
struct Mirrored {
    position: vec3f,
    normal: vec3f,
    // How much of the light there reaches the eye. Zero outdoors.
    share: vec3f,
}

const WALL_ALBEDO = 0.35;

// GGX with Schlick's Fresnel. Lights are scaled so that 1 makes white chalk white.
fn add_light(lit: ptr<function, Lit>, response: Response, to_light: vec3f, light: vec3f) {
    let halfway = normalize(to_light + response.to_eye);
    let facing = saturate(dot(response.normal, to_light));
    let seen = saturate(dot(response.normal, response.to_eye)) + 1e-4;
    let alpha = max(response.roughness * response.roughness, 0.004);
    let aligned = saturate(dot(response.normal, halfway));
    let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    let visible = 0.5 / mix(2.0 * facing * seen, facing + seen, alpha);
    let fresnel = mix(response.specular, vec3f(1.0), pow(1.0 - saturate(dot(halfway, response.to_eye)), 5.0));
    (*lit).arriving += light * select(facing, (0.5 + 0.5 * facing) * saturate(facing * 16.0), view.is_quake == 1u);
    (*lit).gloss += light * fresnel * min(spread * spread * visible, 60.0) * facing;
}

fn strength_at(light: Light, position: vec3f) -> f32 {
    let away = position - light.position;
    let distance = max(length(away), 1e-4);
    let reach = min(distance / light.range, 1.0);
    let window = 1.0 - reach * reach * reach * reach;
    let far = max(distance + light.radius, 0.05);
    let inverse = window * window / select(select(1.0, far, light.falloff == 2u), far * far, light.falloff == 1u);
    let falloff = select(select(inverse, 1.0 - reach, light.falloff == 3u), (1.0 - reach) * (1.0 - reach), light.falloff == 0u);
    return falloff * smoothstep(light.cone.x, light.cone.y, dot(away, light.direction) / distance);
}

// As `Link` in visibility.rs.
const LINKS_TO_CELL = 0x80000000u;
const NO_CELL = 0x7fffffffu;
const NOT_LOOKED_UP = 0xffffffffu;

fn cell_at(position: vec3f) -> u32 {
    if any(position < cells.least) || any(position > cells.greatest) {
        return NO_CELL;
    }
    var link = cells.root;
    while link < LINKS_TO_CELL {
        let at = link * 6u;
        let plane = bitcast<vec4f>(vec4u(cells.words[at], cells.words[at + 1u], cells.words[at + 2u], cells.words[at + 3u]));
        link = cells.words[at + 4u + u32(dot(plane.xyz, position) < plane.w)];
    }
    return link - LINKS_TO_CELL;
}

fn shines_into(light: Light, cell: u32) -> bool {
    var low = cells.words[cells.first_start + u32(light.cell)];
    var high = cells.words[cells.first_start + u32(light.cell) + 1u];
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let is_later = cells.words[cells.first_word + middle * 2u] > cell / 32u;
        low = select(middle, low, is_later);
        high = select(high, middle, is_later);
    }
    let at = cells.first_word + low * 2u;
    return cell == NO_CELL || cells.words[at] == cell / 32u && ((cells.words[at + 1u] >> (cell % 32u)) & 1u) == 1u;
}

fn add_lamp(lit: ptr<function, Lit>, response: Response, light: Light, position: vec3f, flat_normal: vec3f, baked: f32) {
    let to_light = normalize(light.position - position + 1e-6);
    let strength = strength_at(light, position);
    if strength > 0.0 && dot(response.normal, to_light) > 0.0 {
        add_light(lit, response, to_light, light.light * strength * light_shadow(light, position, flat_normal, baked));
    }
}

// The lamps that are not baked.
fn add_clustered(lit: ptr<function, Lit>, response: Response, wall: Mirrored, position: vec3f, flat_normal: vec3f, pixel: vec2f) {
    let depth = dot(position, cross(view.up, view.right)) * view.handedness;
    let slice = log2(max(depth / FIRST_SLICE, 1.0)) * SLICES_AN_OCTAVE;
    let cell = min(vec3u(vec3f(pixel / view.size * vec2f(CLUSTERS.xy), slice)), CLUSTERS - 1u);
    let cluster = (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
    var own_cell = NOT_LOOKED_UP;
    for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
        let light = light_at(clusters[at]);
        if light.cell >= 0 && distance(light.position, position) < light.range {
            if own_cell == NOT_LOOKED_UP {
                // Toward the eye too, since in a corner the normal runs along the other wall.
                own_cell = cell_at(view.eye + position + (flat_normal + response.to_eye) * 0.01);
            }
            if !shines_into(light, own_cell) {
                continue;
            }
        }
        if wall.share.g > 0.01 {
            // It fades out with the light's reach here, beyond which this cluster may not list it.
            let listed = saturate((1.0 - distance(light.position, position) / light.range) * 4.0);
            let facing = saturate(dot(wall.normal, normalize(light.position - wall.position + 1e-6)));
            (*lit).gloss += wall.share * light.light * (strength_at(light, wall.position) * facing * listed);
        }
        add_lamp(lit, response, light, position, flat_normal, 1.0);
    }
}

// Gives how much of the sun is seen, or -1 if it is not listed.
fn add_listed(lit: ptr<function, Lit>, response: Response, baked: Baked, position: vec3f, flat_normal: vec3f) -> f32 {
    var sun = -1.0;
    for (var index = 0u; index < baked.lamps.y; index++) {
        let lamp = listed_lamp(baked, index);
        let seen = baked_shadow(baked, lamp.y);
        let light = word_at(lights, view.lights * LIGHT_WORDS + lamp.x);
        if lamp.x == NONE {
            sun = seen;
        } else if light != NONE && seen > 0.0 {
            add_lamp(lit, response, light_at(light), position, flat_normal, seen);
        }
    }
    return sun;
}

fn wall_of(volume: Volume, position: vec3f, direction: vec3f) -> Mirrored {
    let along = vec4f(direction, 0.0) * volume.rows + 1e-6;
    let far = (sign(along) * volume.half_size - vec4f(position, 1.0) * volume.rows) / along;
    let axis = select(select(2, 1, far.y < far.z), 0, far.x < min(far.y, far.z));
    var rows = volume.rows;
    return Mirrored(position + direction * max(far[axis], 0.0), -sign(along[axis]) * rows[axis].xyz, vec3f(0.0));
}

// From a little in front, so that a wall's outer face is outside a volume that is flush with it.
fn share_of(volume: Volume, position: vec3f, flat_normal: vec3f) -> f32 {
    let room = volume.half_size - abs(vec4f(position + flat_normal * 0.05, 1.0) * volume.rows);
    return saturate(min(room.x, min(room.y, room.z)) / max(volume.soft_edge, 1e-3));
}

fn fresnel_of(response: Response) -> vec3f {
    let grazing = pow(1.0 - saturate(dot(response.normal, response.to_eye)), 5.0);
    return mix(response.specular, max(vec3f(1.0 - response.roughness), response.specular), grazing);
}

// Where nothing is baked, the sky lights all that is in no light volume.
fn flat_ambient(response: Response, wall: ptr<function, Mirrored>, position: vec3f, flat_normal: vec3f) -> Lit {
    let mirrored = reflect(-response.to_eye, response.normal);
    // The sideways term tells walls apart where no light reaches.
    let sideways = 1.0 + response.normal.x * 0.12 - response.normal.z * 0.05;
    var diffuse = mix(view.ambient_down, view.ambient_up, response.normal.y * 0.4 + 0.6);
    var glossy = mix(sky_light(mirrored, response.roughness * response.roughness), diffuse, response.roughness * response.roughness);
    let sharpness = 1.0 - smoothstep(0.1, 0.6, response.roughness);
    for (var index = 0u; index < view.volumes; index++) {
        let volume = volumes[index];
        let share = share_of(volume, position, flat_normal);
        diffuse = mix(diffuse, volume.ambient * (1.0 + 0.15 * response.normal.y), share);
        var shade = 0.5 + smoothstep(-0.3 - response.roughness, 0.3 + response.roughness, mirrored.y) + 0.25 * mirrored.x;
        if share > 0.0 && sharpness > 0.0 {
            *wall = wall_of(volume, position, mirrored);
            (*wall).share = vec3f(share * sharpness * WALL_ALBEDO * volume.reflections);
            shade = mix(shade, WALL_ALBEDO + dot((*wall).normal, vec3f(0.1, 0.05, -0.06)), sharpness);
        }
        glossy = mix(glossy, volume.ambient * volume.reflections * shade, share);
    }
    (*wall).share *= fresnel_of(response);
    return Lit(diffuse * sideways, fresnel_of(response) * glossy);
}

// Quake's light is in displayed values, and at most twice white.
fn to_linear(light: vec3f) -> vec3f {
    return select(light, pow(clamp(light, vec3f(1e-9), vec3f(2.0)), vec3f(2.2)), view.is_quake == 1u);
}

fn baked_ambient(response: Response, baked: Baked, metal: f32, position: vec3f, flat_normal: vec3f, is_glossy: bool) -> Lit {
    var added = vec3f(0.0);
    for (var index = 0u; index < view.volumes; index++) {
        added = mix(added, volumes[index].ambient, share_of(volumes[index], position, flat_normal));
    }
    if baked.state == UNBAKED {
        added = mix(view.ambient_down, view.ambient_up, response.normal.y * 0.4 + 0.6) * (1.0 + response.normal.x * 0.12 - response.normal.z * 0.05);
    }
    var mirrored = to_linear(baked.mirrored + added);
    if is_glossy {
        mirrored = reflected_light(baked, view.eye + position, reflect(-response.to_eye, response.normal), response.roughness, mirrored);
    }
    // Chalk has no gloss.
    let share = mix(1.0 - response.roughness * response.roughness, 1.0, metal);
    return Lit(baked.bounced + added, fresnel_of(response) * mirrored * share);
}

fn occlusion_at(pixel: vec2f) -> f32 {
    let step = vec2f(1.0, -1.0);
    let size = vec2f(textureDimensions(occlusion_map));
    let at = clamp(pixel / view.size * size, vec2f(1.5), size - 1.5);
    // Four filtered taps cover the tile of four by four over which the samples turn.
    return (textureSampleLevel(occlusion_map, sky_sampler, (at + step.xx) / size, 0.0).r
        + textureSampleLevel(occlusion_map, sky_sampler, (at + step.xy) / size, 0.0).r
        + textureSampleLevel(occlusion_map, sky_sampler, (at + step.yx) / size, 0.0).r
        + textureSampleLevel(occlusion_map, sky_sampler, (at + step.yy) / size, 0.0).r) / 4.0;
}

// Cold and striped on the screen, so that nobody takes it for the game's.
fn work_light(normal: vec3f, pixel: vec2f) -> vec3f {
    let stripe = f32(fract((pixel.x + pixel.y) / (24.0 * view.pixels_per_point)) < 0.5);
    return vec3f(0.3, 0.37, 0.5) * (1.0 + dot(normal, vec3f(0.22, 0.35, -0.1))) * (0.9 + 0.1 * stripe);
}

// Blue where texels are large, and red where they are small.
fn texel_chequers(baked: Baked, normal: vec3f) -> vec3f {
    let density = saturate(log2(1.0 / max(baked.texel, 1e-3)) / 5.0 + 0.5);
    let color = mix(mix(vec3f(0.1, 0.25, 0.9), vec3f(0.15, 0.7, 0.2), saturate(density * 2.0)), vec3f(0.9, 0.15, 0.1), saturate(density * 2.0 - 1.0));
    let is_charted = baked.mask_width > 0u && baked.state != UNBAKED;
    let chequer = f32((u32(baked.at.x) + u32(baked.at.y)) % 2u);
    return select(vec3f(0.3), color * (0.45 + 0.4 * chequer), is_charted) * (0.8 + dot(normal, vec3f(0.1, 0.2, -0.05)));
}

// `occluded` is false for what is translucent, since the occlusion there is that of what lies behind.
fn light_of(surface: Surface, place: Place, occluded: bool) -> vec3f {
    let is_plain = view.light_view != 0u;
    let base = select(surface.color.rgb, vec3f(0.8), is_plain);
    let metal = select(surface.metal, 0.0, is_plain);
    let position = place.position;
    let response = Response(surface.normal, normalize(-position), mix(vec3f(0.04), base, metal), surface.roughness);
    let is_baked = (place.features & BAKED) != 0u;
    var baked: Baked;
    if is_baked {
        baked = baked_at(place.lookup, (place.features & PROBES) != 0u, place.lit_at, place.facing, surface.normal, reflect(-response.to_eye, surface.normal));
    }
    // The outside of a sealed level has the ambient light alone, and a game's map has none.
    let is_dark_outside = baked.state == UNBAKED && baked.mask_width > 0u && all(view.ambient_up < vec3f(0.01));
    if view.light_view == 3u {
        return texel_chequers(baked, place.flat_normal);
    } else if (baked.state == DARK || is_dark_outside) && view.has_work_light == 1u {
        return base * work_light(surface.normal, place.pixel);
    }
    var wall: Mirrored;
    var ambient: Lit;
    if is_baked {
        ambient = baked_ambient(response, baked, metal, position, place.flat_normal, (place.features & GLOSSY) != 0u);
    } else {
        ambient = flat_ambient(response, &wall, position, place.flat_normal);
    }
    ambient.gloss = mix(ambient.gloss, fresnel_of(response) * place.mirrored.rgb, place.mirrored.a);
    ambient = Lit(ambient.arriving * place.openness, ambient.gloss * place.openness);
    if occluded && view.has_occlusion == 1u {
        // Corners are in the baked light already, and only what stands about is not.
        let open = mix(occlusion_at(place.pixel), 1.0, select(select(0.3, 0.7, baked.mask_width > 0u), 0.0, baked.state == UNBAKED));
        ambient = Lit(ambient.arriving * open, ambient.gloss * open);
    }
    var direct: Lit;
    if view.light_view != 2u {
        var sun = 1.0;
        if is_baked {
            sun = add_listed(&direct, response, baked, position, place.flat_normal);
        }
        sun = select(sun, 1.0, baked.state == UNBAKED || view.has_baked_sun == 0u);
        if sun >= 0.0 && dot(response.normal, view.to_sun) > 0.0 {
            add_light(&direct, response, view.to_sun, view.sun_light * sun_shadow(position, place.flat_normal, sun));
        }
        if (place.features & CLUSTERED) != 0u {
            add_clustered(&direct, response, wall, position, place.flat_normal, place.pixel);
        }
    }
    var arriving = ambient.arriving + direct.arriving;
    // Topped up with white, since a floor under each channel would change the hue.
    arriving += max(view.min_light - dot(arriving, vec3f(1.0 / 3.0)), 0.0);
    let gloss = ambient.gloss + direct.gloss * select(vec3f(1.0), min(arriving, vec3f(1.0)), view.is_quake == 1u);
    var diffuse = base * arriving;
    if view.is_quake == 1u {
        diffuse = from_srgb(to_srgb(base) * min(arriving, vec3f(2.0)));
    }
    return diffuse * (1.0 - metal) + gloss * f32(!is_plain);
}
