// Blades lean in waves of wind, and the tuft shrinks toward its root with distance.

fn vertex(before: GreenVertex, given: Given) -> GreenVertex {
    var after = before;
    let up = saturate(before.position.y / before.height);
    let wave = 0.5 + 0.6 * sin(given.time * 2.3 - dot(given.origin.xz, vec2f(0.6, 0.4)));
    after.position += before.wind * (up * up * before.height * 0.06 * wave);
    after.position *= saturate((before.fade.y - distance(given.eye, given.origin)) / (before.fade.y - before.fade.x));
    return after;
}
