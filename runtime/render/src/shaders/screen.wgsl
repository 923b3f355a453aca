// The corners of two triangles that make the unit square.
fn square_corner(index: u32) -> vec2f {
    return vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
}

// The corners of one triangle that covers the screen.
fn screen_triangle(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}

struct ScreenCorner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

fn screen_corner(index: u32) -> ScreenCorner {
    let at = screen_triangle(index);
    return ScreenCorner(vec4f(at, 0.0, 1.0), at * vec2f(0.5, -0.5) + 0.5);
}

// Lines a pixel wide, which fade out as they crowd together.
fn grid_lines(position: vec2f, pixel: vec2f, step: f32) -> f32 {
    let lines = saturate(1.0 - abs(fract(position / step + 0.5) - 0.5) * step / pixel) * saturate(step / pixel / 8.0 - 0.4);
    return max(lines.x, lines.y);
}
