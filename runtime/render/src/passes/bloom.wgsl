#import transom::color::composite
#import transom::screen::{ScreenCorner, screen_corner}

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var layer: texture_2d<f32>;
@group(1) @binding(2) var source_sampler: sampler;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> ScreenCorner {
    return screen_corner(index);
}

fn around(image: texture_2d<f32>, uv: vec2f, reach: f32) -> vec4f {
    let step = vec4f(1.0, 1.0, -1.0, -1.0) * reach / vec2f(textureDimensions(image)).xyxy;
    return (textureSample(image, source_sampler, uv + step.xy) + textureSample(image, source_sampler, uv + step.xw)
        + textureSample(image, source_sampler, uv + step.zy) + textureSample(image, source_sampler, uv + step.zw)) / 4.0;
}

// Only what is brighter than white glares, so the editor's marks never do.
@fragment
fn threshold(pixel: ScreenCorner) -> @location(0) vec4f {
    let light = composite(around(source, pixel.uv, 1.0).rgb, around(layer, pixel.uv, 1.0));
    let brightest = max(light.r, max(light.g, light.b));
    return vec4f(light * clamp(brightest - 1.1, 0.0, 12.0) / max(brightest, 1e-4), 1.0);
}

@fragment
fn downsample(pixel: ScreenCorner) -> @location(0) vec4f {
    return vec4f(around(source, pixel.uv, 1.0).rgb, 1.0);
}

// Added to what is there.
@fragment
fn upsample(pixel: ScreenCorner) -> @location(0) vec4f {
    return vec4f(around(source, pixel.uv, 0.8).rgb, 0.0);
}
