// From a surface to the light that leaves it.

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
}

struct Cells {
    least: vec3f,
    root: u32,
    greatest: vec3f,
    row_length: u32,
    first_row: u32,
    // The splits, each a plane and two links, and then a row of bits for each cell.
    words: array<u32>,
}

struct Shadow {
    world_to_clip: mat4x4f,
    // The corner and the side of its tile, as shares of the texture, and the width of a texel in the world.
    tile: vec4f,
}

@group(0) @binding(7) var<storage, read> lights: array<Light>;
// For each cluster where its list starts, one more for where the last ends, and then the lists.
@group(0) @binding(8) var<storage, read> clusters: array<u32>;
@group(0) @binding(9) var<storage, read> shadows: array<Shadow>;
@group(0) @binding(10) var shadow_map: texture_depth_2d;
@group(0) @binding(11) var shadow_sampler: sampler_comparison;
@group(0) @binding(12) var occlusion_map: texture_2d<f32>;
@group(0) @binding(13) var<storage, read> cells: Cells;

// As in views/clusters.rs.
const CLUSTERS = vec3u(16u, 8u, 24u);
const FIRST_SLICE = 0.5;
const SLICES_AN_OCTAVE = 2.5;

fn shadow_place(shadow: Shadow, position: vec3f) -> vec3f {
    let clip = shadow.world_to_clip * vec4f(position, 1.0);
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

// Looking up a point a little off the surface keeps it from shadowing itself.
fn sun_shadow(position: vec3f, normal: vec3f) -> f32 {
    var sum = 0.0;
    var left = 1.0;
    for (var index = 0u; index < view.cascades && left > 0.0; index++) {
        let shadow = shadows[index];
        let at = shadow_place(shadow, position + (normal * 2.2 + view.to_sun * 0.6) * shadow.tile.w);
        // Each cascade fades into the next.
        let share = left * (1.0 - smoothstep(0.85, 0.98, max(abs(at.x), abs(at.y)))) * f32(at.z > 0.0);
        if share > 0.0 {
            sum += share * shadow_at(shadow, at);
            left -= share;
        }
    }
    return sum + left;
}

fn light_shadow(light: Light, position: vec3f, normal: vec3f) -> f32 {
    let reach = shadows[light.shadow].tile.w * distance(position, light.position);
    let lifted = position + normal * reach * 2.2;
    let away = lifted - light.position;
    let size = abs(away);
    let axis = select(select(2, 1, size.y > size.z), 0, size.x > max(size.y, size.z));
    let shadow = shadows[light.shadow + select(axis * 2 + i32(away[axis] < 0.0), 0, light.is_spot == 1u)];
    return shadow_at(shadow, shadow_place(shadow, lifted));
}

struct Response {
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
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
fn reflected(response: Response, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_light + response.to_eye);
    let facing = saturate(dot(response.normal, to_light));
    let seen = saturate(dot(response.normal, response.to_eye)) + 1e-4;
    let alpha = max(response.roughness * response.roughness, 0.004);
    let aligned = saturate(dot(response.normal, halfway));
    let spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    let visible = 0.5 / mix(2.0 * facing * seen, facing + seen, alpha);
    let fresnel = mix(response.specular, vec3f(1.0), pow(1.0 - saturate(dot(halfway, response.to_eye)), 5.0));
    return (response.diffuse + fresnel * min(spread * spread * visible, 60.0)) * facing;
}

fn strength_at(light: Light, position: vec3f) -> f32 {
    let away = position - light.position;
    let distance = max(length(away), 1e-4);
    let reach = saturate(1.0 - distance / light.range);
    return reach * reach * smoothstep(light.cone.x, light.cone.y, dot(away, light.direction) / distance);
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
    return cell == NO_CELL || ((cells.words[cells.first_row + u32(light.cell) * cells.row_length + cell / 32u] >> (cell % 32u)) & 1u) == 1u;
}

fn local_light(response: Response, wall: Mirrored, position: vec3f, flat_normal: vec3f, pixel: vec2f) -> vec3f {
    let depth = dot(position - view.eye, cross(view.up, view.right)) * view.handedness;
    let slice = log2(max(depth / FIRST_SLICE, 1.0)) * SLICES_AN_OCTAVE;
    let cell = min(vec3u(vec3f(pixel / view.size * vec2f(CLUSTERS.xy), slice)), CLUSTERS - 1u);
    let cluster = (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
    var sum = vec3f(0.0);
    var own_cell = NOT_LOOKED_UP;
    for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
        let light = lights[clusters[at]];
        if light.cell >= 0 && distance(light.position, position) < light.range {
            if own_cell == NOT_LOOKED_UP {
                // Toward the eye too, since in a corner the normal runs along the other wall.
                own_cell = cell_at(position + (flat_normal + response.to_eye) * 0.01);
            }
            if !shines_into(light, own_cell) {
                continue;
            }
        }
        let to_light = normalize(light.position - position + 1e-6);
        if wall.share.g > 0.01 {
            // It fades out with the light's reach here, beyond which this cluster may not list it.
            let listed = saturate((1.0 - distance(light.position, position) / light.range) * 4.0);
            let facing = saturate(dot(wall.normal, normalize(light.position - wall.position + 1e-6)));
            sum += wall.share * light.light * (strength_at(light, wall.position) * facing * listed);
        }
        var strength = strength_at(light, position);
        if strength > 0.0 && dot(response.normal, to_light) > 0.0 {
            if light.shadow >= 0 {
                strength *= light_shadow(light, position, flat_normal);
            }
            sum += reflected(response, to_light) * light.light * strength;
        }
    }
    return sum;
}

fn wall_of(volume: Volume, position: vec3f, direction: vec3f) -> Mirrored {
    let along = vec4f(direction, 0.0) * volume.rows + 1e-6;
    let far = (sign(along) * volume.half_size - vec4f(position, 1.0) * volume.rows) / along;
    let axis = select(select(2, 1, far.y < far.z), 0, far.x < min(far.y, far.z));
    var rows = volume.rows;
    return Mirrored(position + direction * max(far[axis], 0.0), -sign(along[axis]) * rows[axis].xyz, vec3f(0.0));
}

fn ambient_light(response: Response, wall: ptr<function, Mirrored>, position: vec3f, flat_normal: vec3f) -> vec3f {
    let mirrored = reflect(-response.to_eye, response.normal);
    // The sideways term tells walls apart where no light reaches.
    let sideways = 1.0 + response.normal.x * 0.12 - response.normal.z * 0.05;
    var diffuse = mix(view.ambient_down, view.ambient_up, response.normal.y * 0.4 + 0.6);
    var glossy = mix(sky_light(mirrored, response.roughness * response.roughness), diffuse, response.roughness * response.roughness);
    let sharpness = 1.0 - smoothstep(0.1, 0.6, response.roughness);
    for (var index = 0u; index < view.volumes; index++) {
        let volume = volumes[index];
        // From a little in front, so that a wall's outer face is outside a volume that is flush with it.
        let room = volume.half_size - abs(vec4f(position + flat_normal * 0.05, 1.0) * volume.rows);
        let share = saturate(min(room.x, min(room.y, room.z)) / max(volume.soft_edge, 1e-3));
        diffuse = mix(diffuse, volume.ambient * (1.0 + 0.15 * response.normal.y), share);
        var shade = 0.5 + smoothstep(-0.3 - response.roughness, 0.3 + response.roughness, mirrored.y) + 0.25 * mirrored.x;
        if share > 0.0 && sharpness > 0.0 {
            *wall = wall_of(volume, position, mirrored);
            (*wall).share = vec3f(share * sharpness * WALL_ALBEDO * volume.reflections);
            shade = mix(shade, WALL_ALBEDO + dot((*wall).normal, vec3f(0.1, 0.05, -0.06)), sharpness);
        }
        glossy = mix(glossy, volume.ambient * volume.reflections * shade, share);
    }
    let grazing = pow(1.0 - saturate(dot(response.normal, response.to_eye)), 5.0);
    let fresnel = mix(response.specular, max(vec3f(1.0 - response.roughness), response.specular), grazing);
    (*wall).share *= fresnel;
    return response.diffuse * diffuse * sideways + fresnel * glossy;
}

// `occluded` is false for what is translucent, since the occlusion there is that of what lies behind.
fn light_of(surface: Surface, flat_normal: vec3f, pixel: vec2f, occluded: bool) -> vec3f {
    let base = surface.color.rgb;
    let response = Response(surface.normal, normalize(view.eye - surface.position), base * (1.0 - surface.metal), mix(vec3f(0.04), base, surface.metal), surface.roughness);
    var wall: Mirrored;
    var light = ambient_light(response, &wall, surface.position, flat_normal);
    if occluded && view.has_occlusion == 1u {
        let step = vec2f(1.0, -1.0);
        let size = vec2f(textureDimensions(occlusion_map));
        let at = clamp(pixel / view.size * size, vec2f(1.5), size - 1.5);
        // Four filtered taps cover the tile of four by four over which the samples turn.
        light *= (textureSampleLevel(occlusion_map, sky_sampler, (at + step.xx) / size, 0.0).r
            + textureSampleLevel(occlusion_map, sky_sampler, (at + step.xy) / size, 0.0).r
            + textureSampleLevel(occlusion_map, sky_sampler, (at + step.yx) / size, 0.0).r
            + textureSampleLevel(occlusion_map, sky_sampler, (at + step.yy) / size, 0.0).r) / 4.0;
    }
    if dot(response.normal, view.to_sun) > 0.0 {
        light += reflected(response, view.to_sun) * view.sun_light * sun_shadow(surface.position, flat_normal);
    }
    return light + local_light(response, wall, surface.position, flat_normal, pixel);
}
