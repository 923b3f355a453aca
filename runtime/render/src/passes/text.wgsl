// Rounded rectangles in pixels, each filled with a gradient, a text's coverage or a picture.

#import transom::screen::square_corner

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var clamped: sampler;

struct Quad {
    @location(0) corner: vec2f,
    @location(1) size: vec2f,
    @location(2) screen: vec2f,
    @location(3) crop: vec2f,
    @location(4) left: vec4f,
    @location(5) right: vec4f,
    @location(6) radius: f32,
    @location(7) is_picture: u32,
}

struct Pixel {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) from_center: vec2f,
    @location(3) @interpolate(flat) half_size: vec2f,
    @location(4) @interpolate(flat) radius: f32,
    @location(5) @interpolate(flat) is_picture: u32,
}

@vertex
fn corner(@builtin(vertex_index) index: u32, quad: Quad) -> Pixel {
    let share = square_corner(index);
    let at = (quad.corner + quad.size * share) / quad.screen;
    let half_size = quad.size / 2.0;
    return Pixel(
        vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0),
        (share - 0.5) * quad.crop + 0.5,
        mix(quad.left, quad.right, share.x),
        (share - 0.5) * quad.size,
        half_size,
        min(quad.radius, min(half_size.x, half_size.y)),
        quad.is_picture,
    );
}

@fragment
fn shade(pixel: Pixel) -> @location(0) vec4f {
    let texel = textureSampleLevel(image, clamped, pixel.uv, 0.0);
    let beyond = abs(pixel.from_center) - pixel.half_size + pixel.radius;
    let outside = length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0) - pixel.radius;
    let fill = select(vec4f(texel.r), texel, pixel.is_picture != 0u);
    return fill * vec4f(pixel.color.rgb, 1.0) * pixel.color.a * saturate(0.5 - outside);
}
