// The crown bends with gusts that cross the wood, and its outer twigs tremble. The root stays put.

fn vertex(before: GreenVertex, given: Given) -> GreenVertex {
    var after = before;
    let up = saturate(before.position.y / before.height);
    let gust = 0.6 + 0.5 * sin(given.time * 1.1 - dot(given.origin.xz, vec2f(0.11, 0.07)));
    let tremble = sin(given.time * 3.7 + dot(before.position + given.origin, vec3f(1.3, 0.9, 1.7)));
    after.position += before.wind * (up * up * before.height * 0.005 * gust);
    after.position.y += tremble * length(before.wind) * min(length(before.position.xz), 3.0) * up * 0.006;
    return after;
}
