// Portals, mirrors and monitors. Each pixel's ray is cut with the portal's plane, so that the near plane never clips
// one, however close the eye comes.

#import transom::color::{SceneOutput, exposed, opaque, over}
#import transom::screen::screen_triangle
#import transom::view::view

struct Portal {
    @builtin(position) clip: vec4f,
    @location(0) near: vec4f,
    // The rows of the transform from about the eye to its own axes.
    @location(1) @interpolate(flat) row_x: vec4f,
    @location(2) @interpolate(flat) row_y: vec4f,
    @location(3) @interpolate(flat) row_z: vec4f,
    // Half its size, its progress, and whether it has a view.
    @location(4) @interpolate(flat) shape: vec4f,
    // And its kind.
    @location(5) @interpolate(flat) color: vec4f,
}

// As in scene.rs.
const BACKGROUND = vec3f(0.01, 0.0116, 0.0153);

const PORTAL = 0.0;
const MIRROR = 1.0;
const MISS = 3.0;
// In metres.
const LIFT = 0.001;
const CORNER = 0.3;

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) row_x: vec4f,
    @location(1) row_y: vec4f,
    @location(2) row_z: vec4f,
    @location(3) shape: vec4f,
    @location(4) color: vec4f,
) -> Portal {
    let at = screen_triangle(index);
    return Portal(vec4f(at, 0.0, 1.0), view.from_clip * vec4f(at, 1.0, 1.0), row_x, row_y, row_z, shape, color);
}

struct Hit {
    at: vec2f,
    // How far outside the outline, in metres, and how much of that a pixel is.
    edge: f32,
    pixel: f32,
    depth: f32,
    is_ahead: bool,
}

fn hit(portal: Portal) -> Hit {
    let near = portal.near.xyz / portal.near.w;
    let along = vec4f(near, 0.0) * mat3x4f(portal.row_x, portal.row_y, portal.row_z);
    let height = max(portal.row_z.w, 1e-6);
    let falling = max(-along.z, 1e-9);
    let at = vec2f(portal.row_x.w, portal.row_y.w) + along.xy * height / falling;
    let is_portal = portal.color.w == PORTAL;
    let half = portal.shape.xy * select(1.0, portal.shape.z, is_portal);
    let radius = select(select(0.0, half.x, portal.color.w == MISS), min(CORNER, min(half.x, half.y)), is_portal);
    let beyond = abs(at) - half + radius;
    let edge = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0) - radius;
    // Depth is 1 at `near`, and falls as the distance grows.
    let depth = falling / max(height - LIFT, 1e-9);
    let pixel = fwidth(edge);
    let slope = fwidth(depth);
    let is_kept = dot(view.clip_plane, vec4f(view.eye + near * height / falling, 1.0)) >= 0.0;
    return Hit(at, edge, min(pixel, 0.25), min(depth + slope + 2e-7, 1.0), along.z < 0.0 && is_kept);
}

struct Shaded {
    @location(0) light: vec4f,
    @location(1) layer: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn inside(portal: Portal) -> f32 {
    let found = hit(portal);
    if !found.is_ahead || found.edge > 0.0 {
        discard;
    }
    return found.depth;
}

@fragment
fn mark(portal: Portal) -> Shaded {
    return Shaded(vec4f(0.0), vec4f(0.0), inside(portal));
}

@fragment
fn mark_depth(portal: Portal) -> @builtin(frag_depth) f32 {
    return inside(portal);
}

@fragment
fn seal(portal: Portal) -> Shaded {
    return Shaded(vec4f(0.0), vec4f(0.0), hit(portal).depth);
}

@fragment
fn clear() -> SceneOutput {
    return opaque(BACKGROUND);
}

fn swirl(at: vec2f) -> f32 {
    let angle = atan2(at.y, at.x);
    let radius = length(at);
    let arms = sin(angle * 3.0 + radius * 9.0 - view.time * 3.0) * 0.6 + sin(angle * 5.0 - radius * 14.0 + view.time * 2.0) * 0.4;
    return 0.12 + radius * radius * 0.3 + smoothstep(-0.4, 1.0, arms) * min(radius * 2.0, 1.0) * 0.45;
}

// The rim or the frame, and all of what has no view.
@fragment
fn rim(portal: Portal) -> Shaded {
    let found = hit(portal);
    let is_shut = 1.0 - portal.shape.w;
    var light = vec3f(0.012, 0.013, 0.016);
    var alpha = max(smoothstep(-0.03 - found.pixel, -0.03, found.edge), max(is_shut, f32(portal.color.w == MIRROR) * 0.05));
    // It is opaque across the outline itself, which hides the steps of the stencil.
    var reach = found.pixel * 1.5;
    if portal.color.w == PORTAL {
        let angle = atan2(found.at.y, found.at.x);
        let wave = sin(angle * 9.0 + view.time * 3.0) * sin(angle * 14.0 - view.time * 2.0);
        let ring = smoothstep(-0.075 - 0.02 * wave - found.pixel, -0.025 - found.pixel * 0.5, found.edge);
        light = portal.color.rgb * mix(swirl(found.at / portal.shape.xy), 2.2 + wave * 0.6, max(ring, portal.shape.w));
        alpha = max(ring, is_shut);
        reach += 0.025;
    } else if portal.color.w == MISS {
        let spokes = 0.5 + 0.5 * sin(atan2(found.at.y, found.at.x) * 11.0);
        light = portal.color.rgb * 2.5;
        alpha = saturate(1.0 - abs(length(found.at) - 0.45 * sqrt(portal.shape.z)) * 14.0) * spokes * (1.0 - portal.shape.z);
    }
    alpha *= 1.0 - smoothstep(found.pixel * 0.5, reach + 1e-5, found.edge);
    if !found.is_ahead || alpha <= 0.0 {
        discard;
    }
    let color = over(exposed(light), alpha);
    return Shaded(color.light, color.layer, min(found.depth * 1.0001, 1.0));
}
