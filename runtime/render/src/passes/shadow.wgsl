#import transom::screen::screen_triangle

// Clears the tile that is the viewport.
@vertex
fn furthest(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(screen_triangle(index), 0.0, 1.0);
}
