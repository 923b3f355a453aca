// Waves, and what is seen in water and through it.

#import transom::view::view

// All that is opaque in the picture: its light, and in alpha how far ahead it is.
@group(0) @binding(18) var backdrop: texture_2d<f32>;

const TAU = 6.2831853;
// The sky is further ahead than this.
const FAR = 50000.0;
// Over this depth it fades in at the shore, in metres.
const SHORE = 0.06;
// Where there is no backdrop to tell, in metres.
const USUAL_DEPTH = 1.5;

struct Water {
    clarity: f32,
    waves: f32,
    wavelength: f32,
    flow: f32,
}

// Its slope along U and V, and its height from about -1 to 1. Each wave bends the next, so no pattern repeats.
fn waves_at(metres: vec2f, water: Water) -> vec3f {
    var at = (metres - vec2f(water.flow * view.time, 0.0)) * TAU / water.wavelength;
    let footprint = length(fwidth(at));
    let pace = view.time * sqrt(7.0 / water.wavelength);
    var sum = vec3f(0.0);
    var direction = vec2f(0.94, 0.34);
    var frequency = 1.0;
    for (var wave = 0; wave < 8; wave++) {
        let phase = dot(at, direction) * frequency - pace * sqrt(frequency) + f32(wave) * 1.7;
        // One that is finer than a pixel would only sparkle.
        let shown = 1.0 - smoothstep(0.8, 2.4, frequency * footprint);
        sum += vec3f(direction * cos(phase) * 0.14 * water.waves, sin(phase) * 0.3) * shown;
        at += direction * sin(phase) * 0.55 / frequency;
        direction = mat2x2f(-0.737, 0.676, -0.676, -0.737) * direction;
        frequency *= 1.37;
    }
    return sum;
}

fn backdrop_at(pixel: vec2f) -> vec4f {
    return textureLoad(backdrop, vec2i(clamp(pixel, vec2f(0.0), view.size - 1.0)), 0);
}

// A point's pixel, and how far ahead it is.
fn on_screen(point: vec3f) -> vec3f {
    let clip = view.to_clip * vec4f(point, 1.0);
    return vec3f((clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size, clip.w);
}

// What a ray meets in the picture, and in alpha how sure that is.
fn mirrored_in_picture(origin: vec3f, direction: vec3f) -> vec4f {
    var near = 0.0;
    var far = 0.25;
    var last = on_screen(origin);
    var found = vec4f(0.0);
    for (var step = 0; step < 30; step++) {
        var at = on_screen(origin + direction * far);
        let margins = min(at.xy, view.size - at.xy) / view.size;
        if at.z <= 0.0 || min(margins.x, margins.y) < 0.0 {
            return vec4f(0.0);
        }
        let seen = backdrop_at(at.xy);
        let sureness = saturate(min(margins.x * 40.0, margins.y * 12.0));
        // What is much nearer only hides the ray.
        if seen.a < at.z && at.z - seen.a < abs(at.z - last.z) * 2.0 + 0.5 {
            for (var halving = 0; halving < 4; halving++) {
                let middle = on_screen(origin + direction * (near + far) / 2.0);
                if backdrop_at(middle.xy).a < middle.z {
                    far = (near + far) / 2.0;
                    at = middle;
                } else {
                    near = (near + far) / 2.0;
                }
            }
            return vec4f(backdrop_at(at.xy).rgb, sureness);
        }
        found = vec4f(seen.rgb, sureness * f32(seen.a > FAR));
        last = at;
        near = far;
        far *= 1.33;
    }
    return found;
}

struct Optics {
    // What lies straight behind the pixel, and where the waves bend its ray.
    behind: vec3f,
    bent: vec3f,
    // The share of that which comes through the water, and the share of all that the surface does not mirror.
    clear: vec3f,
    entering: f32,
    mirrored: vec4f,
    // Under the surface, in metres.
    depth: f32,
    // 0 at the shore.
    coverage: f32,
}

// Both normals are on the eye's side. `color` is that of its depths.
fn optics_at(position: vec3f, normal: vec3f, flat_normal: vec3f, water: Water, color: vec3f, from_below: bool) -> Optics {
    let to_eye = normalize(-position);
    var cosine = saturate(dot(normal, to_eye));
    if from_below {
        // Beyond 49 degrees nothing gets out.
        cosine = sqrt(max(1.0 - 1.78 * (1.0 - cosine * cosine), 0.0));
    }
    var optics: Optics;
    optics.entering = 0.96 * (1.0 - pow(1.0 - cosine, 5.0));
    optics.depth = USUAL_DEPTH;
    optics.coverage = 1.0;
    var path = USUAL_DEPTH;
    var absorption = vec3f(1.0);
    if view.has_backdrop == 1u {
        let here = on_screen(position);
        let stretch = length(position) / here.z;
        let behind = backdrop_at(here.xy);
        let thickness = max(behind.a - here.z, 0.0) * stretch;
        let lean = vec2f(dot(normal - flat_normal, view.right), -dot(normal - flat_normal, view.up));
        var bent = backdrop_at(here.xy + lean * min(thickness, 1.5) * 0.5 / max(here.z, 1.5) * view.size.y);
        // Nothing that stands in front of the water shows in it.
        bent = select(bent, behind, bent.a < here.z);
        let steepness = max(dot(flat_normal, to_eye), 0.1);
        path = max(bent.a - here.z, 0.0) * stretch;
        optics.depth = path * steepness;
        optics.coverage = saturate(thickness * steepness / SHORE);
        optics.behind = behind.rgb;
        optics.bent = bent.rgb;
        absorption = 1.8 - color / max(max(color.r, color.g), max(color.b, 1e-4));
        let mirrored = reflect(-to_eye, normal);
        optics.mirrored = mirrored_in_picture(position, mirrored + flat_normal * max(0.02 - dot(mirrored, flat_normal), 0.0));
    }
    // Light goes down to the bed, and then toward the eye. From below, the murk has done this already.
    optics.clear = select(exp(-absorption * (path + optics.depth) / water.clarity), vec3f(1.0), from_below);
    return optics;
}
