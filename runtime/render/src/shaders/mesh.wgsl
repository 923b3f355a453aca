struct Material {
    color: vec4f,
    cutoff: f32,
    unlit: f32,
    blended: f32,
}

// Each matrix holds the three rows of a transform.
@group(0) @binding(1) var<storage, read> poses: array<mat3x4f>;
@group(0) @binding(2) var shadow_map: texture_depth_2d;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(1) @binding(0) var color_texture: texture_2d<f32>;
@group(1) @binding(1) var color_sampler: sampler;
@group(1) @binding(2) var<uniform> material: Material;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

struct Instance {
    @location(4) row_x: vec4f,
    @location(5) row_y: vec4f,
    @location(6) row_z: vec4f,
    @location(7) clip_plane: vec4f,
    // The first joint, and whether UVs are in texels.
    @location(8) switches: vec4u,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // How far in front of the view's and the instance's clip plane.
    @location(4) heights: vec2f,
    // Across the face, for the grid; the same everywhere on what is no brush.
    @location(5) on_grid: vec2f,
}

// By the cofactor matrix, which is right for uneven and mirrored scales too.
fn turn_normal(rows: mat3x4f, normal: vec3f) -> vec3f {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    return normalize(normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y))) * sign(dot(x, cross(y, z)));
}

fn place(vertex: Vertex, instance: Instance) -> Surface {
    let rows = mat3x4f(instance.row_x, instance.row_y, instance.row_z);
    let position = vec4f(vec4f(vertex.position, 1.0) * rows, 1.0);
    let uv = vertex.uv / select(vec2f(1.0), vec2f(textureDimensions(color_texture)), instance.switches.y == 1u);
    let heights = vec2f(dot(view.clip_plane, position), dot(instance.clip_plane, position));
    let normal = turn_normal(rows, vertex.normal);
    let facing = abs(normal);
    let across = select(select(position.xy, position.zy, facing.x > facing.z), position.xz, facing.y >= max(facing.x, facing.z));
    let on_grid = select(vec2f(0.5), across / view.grid_step, instance.switches.y == 1u && view.grid_step > 0.0);
    let color = vertex.color * material.color;
    return Surface(view.world_to_clip * position, position.xyz, normal, uv, color, heights, on_grid);
}

@vertex
fn rigid(vertex: Vertex, instance: Instance) -> Surface {
    return place(vertex, instance);
}

@vertex
fn skinned(vertex: Vertex, instance: Instance, @location(9) joints: vec4u, @location(10) weights: vec4f) -> Surface {
    let at = joints + instance.switches.x;
    let rows = poses[at.x] * weights.x + poses[at.y] * weights.y + poses[at.z] * weights.z + poses[at.w] * weights.w;
    let posed = Vertex(vec4f(vertex.position, 1.0) * rows, turn_normal(rows, vertex.normal), vertex.uv, vertex.color);
    return place(posed, instance);
}

fn sunlight(position: vec3f, normal: vec3f) -> f32 {
    // Looking up a point a little off the surface keeps it from shadowing itself.
    let at = (view.world_to_shadow * vec4f(position + normal * 0.06 + view.to_sun * 0.02, 1.0)).xyz;
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let step = vec2f(0.5, -0.5) / f32(textureDimensions(shadow_map).x);
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.xx, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.xy, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.yx, at.z)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step.yy, at.z);
    let covered = (1.0 - smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)))) * f32(at.z > 0.0);
    return mix(1.0, lit / 4.0, covered * view.has_shadows);
}

fn albedo(surface: Surface) -> vec4f {
    return textureSample(color_texture, color_sampler, surface.uv) * surface.color;
}

fn is_cut(surface: Surface, alpha: f32) -> bool {
    return alpha < material.cutoff || min(surface.heights.x, surface.heights.y) < 0.0;
}

fn lit(surface: Surface, front: bool, color: vec4f) -> vec4f {
    let normal = normalize(surface.normal) * select(-1.0, 1.0, front);
    // The sideways term tells walls apart where no sun reaches.
    let ambient = mix(view.ambient_down.rgb, view.ambient_up.rgb, normal.y * 0.4 + 0.6) * (1.0 + normal.x * 0.12 - normal.z * 0.05);
    let sun = view.sun_light.rgb * max(dot(normal, view.to_sun), 0.0) * sunlight(surface.position, normal);
    let alpha = mix(1.0, saturate(color.a), material.blended);
    let shaded = encode(color.rgb * mix(ambient + sun, vec3f(1.0), material.unlit));
    let grid = grid_lines(surface.on_grid, max(fwidth(surface.on_grid), vec2f(1e-6)) * view.pixels_per_point, 1.0);
    return vec4f(mix(shaded, vec3f(f32(shaded.g < 0.6)), grid * 0.16) * alpha, alpha);
}

@fragment
fn shade(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return lit(surface, front, albedo(surface));
}

@fragment
fn shade_clipped(surface: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let color = albedo(surface);
    let shaded = lit(surface, front, color);
    if is_cut(surface, color.a) {
        discard;
    }
    return shaded;
}

@fragment
fn occlude(surface: Surface) {
    if is_cut(surface, albedo(surface).a) {
        discard;
    }
}

@fragment
fn cover() -> @location(0) vec4f {
    return vec4f(1.0);
}
