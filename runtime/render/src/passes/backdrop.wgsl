#import transom::screen::{ScreenCorner, screen_corner}
#import transom::view::view

@group(1) @binding(0) var hdr: texture_2d<f32>;
@group(1) @binding(1) var depths: texture_2d<f32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

@fragment
fn copy(pixel: ScreenCorner) -> @location(0) vec4f {
    let size = vec2i(textureDimensions(depths));
    let at = pixel.clip.xy / view.size * vec2f(size);
    var depth = textureLoad(depths, vec2i(at), 0).r;
    // Coarse depths give the furthest around, so that no edge in front of the water reaches over it.
    if f32(size.x) < view.size.x {
        for (var corner = 0; corner < 4; corner++) {
            depth = min(depth, textureLoad(depths, clamp(vec2i(at - 0.5) + vec2i(corner % 2, corner / 2), vec2i(0), size - 1), 0).r);
        }
    }
    // A depth is the near plane's distance over the distance ahead. Half floats end at 65,504.
    return vec4f(textureLoad(hdr, vec2i(pixel.clip.xy), 0).rgb, min(view.to_clip[3].z / max(depth, 1e-12), 60000.0));
}
