#import transom::screen::{ScreenCorner, screen_corner}
#import transom::view::view

@group(1) @binding(0) var depths: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

// Relative to the eye.
fn position_at(texel: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(depths));
    let held = clamp(texel, vec2i(0), size - 1);
    let at = (vec2f(held) + 0.5) / vec2f(size) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let position = view.from_clip * vec4f(at, max(textureLoad(depths, held, 0).r, 1e-6), 1.0);
    return position.xyz / position.w;
}

// Toward whichever neighbour lies on the same surface.
fn slope(texel: vec2i, step: vec2i, position: vec3f) -> vec3f {
    let ahead = position_at(texel + step) - position;
    let behind = position - position_at(texel - step);
    let is_ahead = dot(ahead, ahead) < dot(behind, behind) && dot(ahead, ahead) > 0.0 || dot(behind, behind) == 0.0;
    return select(behind, ahead, is_ahead);
}

const OCCLUSION_REACH = 0.9;
const OCCLUSION_SAMPLES = 12;

@fragment
fn occlusion(pixel: ScreenCorner) -> @location(0) vec4f {
    let texel = vec2i(pixel.clip.xy);
    let position = position_at(texel);
    let normal = normalize(cross(slope(texel, vec2i(0, 1), position), slope(texel, vec2i(1, 0), position)));
    let size = f32(textureDimensions(depths).y);
    let reach = min(OCCLUSION_REACH * size / length(position), size * 0.2);
    let turn = f32(((texel.x & 3) * 5 + (texel.y & 3) * 12 + (texel.y & 3) / 2) & 15) / 16.0;
    var hidden = 0.0;
    for (var index = 0; index < OCCLUSION_SAMPLES; index++) {
        let angle = f32(index) * 2.4 + turn * 6.2832;
        let offset = vec2f(cos(angle), sin(angle)) * (1.0 + reach * (f32(index) + turn) / f32(OCCLUSION_SAMPLES));
        let toward = position_at(texel + vec2i(round(offset))) - position;
        let distance = length(toward) + 1e-4;
        hidden += saturate(dot(normal, toward) / distance - 0.12) * saturate(1.5 - distance / OCCLUSION_REACH);
    }
    return vec4f(saturate(1.0 - 2.2 * hidden / f32(OCCLUSION_SAMPLES)));
}
