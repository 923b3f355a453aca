// Reads a `DataTexture`. An index counts words.

// The four that a word is among.
fn four_at(data: texture_2d<u32>, index: u32) -> vec4u {
    return textureLoad(data, vec2u((index >> 2u) & 1023u, index >> 12u), 0);
}

fn numbers_at(data: texture_2d<u32>, index: u32) -> vec4f {
    return bitcast<vec4f>(four_at(data, index));
}

// The index must be even.
fn pair_at(data: texture_2d<u32>, index: u32) -> vec2u {
    let four = four_at(data, index);
    return select(four.xy, four.zw, (index & 2u) != 0u);
}

fn word_at(data: texture_2d<u32>, index: u32) -> u32 {
    let pair = pair_at(data, index);
    return select(pair.x, pair.y, (index & 1u) != 0u);
}
