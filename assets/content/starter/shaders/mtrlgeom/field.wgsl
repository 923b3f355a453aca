// Bands of light that rise. A shader may define `vertex`, `surface` or both: see docs/materials.md.

fn surface(before: Surface, given: Given) -> Surface {
    var after = before;
    let band = pow(fract(before.position.y * 2.0 - given.time * 0.6), 6.0);
    let rim = 1.0 - abs(dot(before.normal, normalize(given.eye - before.position)));
    after.glow = before.color.rgb * (0.6 + band * 4.0);
    after.color.a *= 0.2 + 0.5 * band + 0.3 * rim * rim;
    return after;
}
