#import transom::color::{SceneOutput, on_layer}
#import transom::screen::{grid_lines, square_corner}
#import transom::view::view

struct Stroke {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    // Over the view's clip plane.
    @location(1) height: f32,
}

fn height_of(position: vec3f) -> f32 {
    return dot(view.clip_plane, vec4f(position, 1.0));
}

// Toward the eye by a share of the distance, so that a line on a surface is not hidden by it.
fn lifted(position: vec3f) -> vec4f {
    let clip = view.to_clip * vec4f(position - view.eye, 1.0);
    return vec4f(clip.xy, clip.z * 1.004, clip.w);
}

// How much of a line from `end` to `other` is cut off at `end` by the near plane.
fn share_behind(end: vec4f, other: vec4f) -> f32 {
    let behind = end.z - end.w;
    return select(0.0, saturate(behind / (behind - other.z + other.w)), behind > 0.0);
}

@vertex
fn line_corner(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
) -> Stroke {
    let corner = square_corner(index);
    let cut = vec2f(share_behind(lifted(start), lifted(end)), share_behind(lifted(end), lifted(start)));
    let a = mix(lifted(start), lifted(end), cut.x);
    let b = mix(lifted(end), lifted(start), cut.y);
    let along = normalize((b.xy / b.w - a.xy / a.w) * view.size + vec2f(1e-6, 0.0));
    let across = vec2f(-along.y, along.x) * (corner.y * 2.0 - 1.0) * width * view.pixels_per_point / view.size;
    let clip = mix(a, b, corner.x);
    let height = height_of(mix(start, end, mix(cut.x, 1.0 - cut.y, corner.x)));
    return Stroke(vec4f(clip.xy + across * clip.w, clip.zw), color, height);
}

@vertex
fn triangle_corner(@location(0) position: vec3f, @location(1) color: vec4f) -> Stroke {
    return Stroke(lifted(position), color, height_of(position));
}

@fragment
fn fill(stroke: Stroke) -> SceneOutput {
    return on_layer(vec4f(stroke.color.rgb, 1.0) * stroke.color.a * step(0.0, stroke.height));
}

struct Ground {
    @builtin(position) clip: vec4f,
    // From the eye.
    @location(0) position: vec2f,
}

fn grid_reach() -> f32 {
    return 40.0 + abs(view.eye.y) * 14.0;
}

@vertex
fn grid_corner(@builtin(vertex_index) index: u32) -> Ground {
    let position = (square_corner(index) * 2.0 - 1.0) * grid_reach();
    // Away from the eye, so that a floor at height 0 hides it cleanly.
    let pushed = vec3f(position.x, -view.eye.y, position.y) * 1.002;
    return Ground(view.to_clip * vec4f(pushed, 1.0), position);
}

@fragment
fn grid(ground: Ground) -> SceneOutput {
    let pixel = fwidth(ground.position) * view.pixels_per_point;
    let step = abs(view.grid_step);
    let at = ground.position + fract(view.eye.xz / (step * 32.0)) * step * 32.0;
    let fine = max(grid_lines(at, pixel, step) * 0.06, grid_lines(at, pixel, step * 4.0) * 0.12);
    let lines = max(fine, grid_lines(at, pixel, step * 32.0) * 0.18);
    let axes = saturate(1.3 - abs(ground.position + view.eye.xz) / pixel) * 0.75;
    let along_z = select(vec4f(0.35, 0.55, 1.0, 1.0), vec4f(0.52, 0.82, 0.29, 1.0), view.is_z_up == 1u);
    let color = mix(mix(vec4f(lines), along_z, axes.x), vec4f(0.95, 0.35, 0.38, 1.0), axes.y);
    return on_layer(color * (1.0 - smoothstep(0.3, 1.0, length(ground.position) / grid_reach())));
}
