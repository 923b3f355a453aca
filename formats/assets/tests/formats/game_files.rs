//! Files of Quake and its heirs, byte by byte. Each model is the same triangle, which faces up.

/// In map units, clockwise from above.
const CORNERS: [[u8; 3]; 3] = [[0, 0, 0], [0, 32, 0], [64, 0, 0]];

/// Writes little-endian fields at offsets.
#[derive(Default)]
struct File(Vec<u8>);

impl File {
    fn at<T: bytemuck::Pod>(mut self, offset: usize, fields: &[T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(fields);
        self.0.resize(self.0.len().max(offset + bytes.len()), 0);
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    fn then<T: bytemuck::Pod>(self, fields: &[T]) -> Self {
        let end = self.0.len();
        self.at(end, fields)
    }
}

fn packed() -> [[u8; 4]; 3] {
    CORNERS.map(|[x, y, z]| [x, y, z, 0])
}

/// Its second skin is a group, its frame is one too, and its triangle is on the back.
pub fn quake() -> Vec<u8> {
    let header = File::default().then(b"IDPO").then(&[6]).then(&[1f32, 1.0, 1.0]).at(48, &[2, 4, 1, 3, 1, 1, 0, 0, 0]);
    let skins = header.then(&[0]).then(&[15u8; 4]).then(&[1, 2, 0, 0]).then(&[251u8; 8]);
    skins
        .then(&[1, 0, 0, 0, 1, 0, 0, 0, 0])
        .then(&[0, 0, 1, 2])
        .then(&[1, 1, 0, 0, 0])
        .then(&[0u8; 24])
        .then(&packed())
        .0
}

/// Its second frame is 32 units higher.
pub fn quake_with_raised_frame() -> Vec<u8> {
    File(quake()).at(68, &[2]).then(&[0]).then(&[0u8; 24]).then(&CORNERS.map(|[x, y, _]| [x, y, 32, 0])).0
}

pub fn md2() -> Vec<u8> {
    let header = File::default().then(b"IDP2").then(&[8, 4, 4, 52, 1, 3, 1, 1, 0, 1, 68, 132, 136, 148]);
    let lists = header.at(68, b"models/a/skin.pcx").at(132, &[2i16, 1]).then(&[0u16, 1, 2, 0, 0, 0]);
    lists.then(&[1f32, 1.0, 1.0, 0.0, 0.0, 0.0]).then(&[0u8; 16]).then(&packed()).0
}

pub fn md3() -> Vec<u8> {
    let header = File::default().then(b"IDP3").then(&[15]).at(84, &[1, 0, 0, 0, 108]).at(112, b"body");
    let surface = header.at(184, &[1, 3, 1, 108, 120, 188, 212, 236]).then(&[0, 1, 2]).then(b"textures/plate");
    surface.at(296, &[0f32; 6]).then(&CORNERS.map(|[x, y, z]| [x, y, z, 0].map(|units| i16::from(units) * 64))).0
}

pub fn bsp() -> Vec<u8> {
    let lumps = [(2, 124, 49), (3, 176, 36), (6, 212, 40), (7, 252, 20), (12, 272, 16), (13, 288, 12), (14, 300, 64)];
    let header =
        lumps.iter().fold(File::default().then(&[29]), |file, (lump, at, size)| file.at(4 + lump * 8, &[*at, *size]));
    let textures = header.at(124, &[1, 8]).then(b"box").at(148, &[1, 1, 40, 0, 0, 0]).then(&[15u8]);
    let mapped =
        textures.at(176, &CORNERS.map(|corner| corner.map(f32::from))).then(&[1f32, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    mapped.at(256, &[0]).then(&[3u16, 0]).at(272, &[0u16, 0, 0, 1, 2, 1, 2, 0]).then(&[1, -2, 3]).at(356, &[0, 1]).0
}

/// Its one bone rises by 32 units in the second frame of `lift`.
pub fn half_life() -> Vec<u8> {
    let header = File::default().then(b"IDST").then(&[10]).at(140, &[1, 244]).at(164, &[1, 356]);
    let header = header.at(180, &[1, 532, 0, 1, 1, 612, 1, 616]);
    let bone = header.at(244, b"root").at(276, &[-1]).at(332, &[1f32; 6]);
    let sequence = bone.at(356, b"lift").at(388, &[10f32]).then(&[1]).at(412, &[2]).at(480, &[824]);
    let skin = sequence.at(532, b"a.bmp").at(596, &[0, 1, 1, 924]).at(680, &[1, 1, 692]);
    let model = skin.at(764, &[1, 804, 3, 872, 876, 1, 0, 912]).at(804, &[1, 844, 0]);
    let samples = model.at(824, &[0u16, 0, 12, 0, 0, 0]).then(&[2u8, 2]).then(&[0i16, 32]);
    let strip = samples.at(844, &[3i16, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0]);
    strip
        .at(876, &CORNERS.map(|corner| corner.map(f32::from)))
        .then(&[0f32, 0.0, 1.0])
        .then(&[0u8, 9, 8, 7])
        .at(1692, &[0u8])
        .0
}

pub fn pcx() -> Vec<u8> {
    let header = File::default().then(&[10u8, 5, 1, 8]).then(&[0u16, 0, 1, 0]).at(65, &[1u8]).then(&[2u16]);
    header.at(128, &[0xc2u8, 1, 12, 0, 0, 0, 5, 6, 7]).at(898, &[0u8]).0
}

/// All of colour 1.
pub fn wal() -> Vec<u8> {
    File::default().at(32, &[2, 2, 100]).at(100, &[1u8; 4]).0
}

/// With one texture, all of colour 1. A WAD3 has that colour in a palette of its own.
pub fn wad_of(name: &str, color: Option<[u8; 4]>) -> Vec<u8> {
    let (magic, kind) = if color.is_some() { (b"WAD3", 0x43) } else { (b"WAD2", 0x44) };
    let texture = File::default().then(magic).then(&[1, 400]).at(28, &[16, 16, 40, 296, 360, 376]).then(&[1u8; 340]);
    let directory = texture.then(&[2u16]).at(397, &color.unwrap_or_default()[..3]).then(&[12, 388, 388, kind]);
    directory.then(name.as_bytes()).at(431, &[0u8]).0
}

pub fn pak(files: &[(&str, &[u8])]) -> Vec<u8> {
    let start = 12 + files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
    let (mut file, mut place) = (File::default().then(b"PACK").then(&[start as u32, files.len() as u32 * 64]), 12);
    for (entry, (name, bytes)) in (start..).step_by(64).zip(files) {
        file = file.at(place, bytes).at(entry, name.as_bytes()).at(entry + 56, &[place as u32, bytes.len() as u32]);
        place += bytes.len();
    }
    file.0
}
