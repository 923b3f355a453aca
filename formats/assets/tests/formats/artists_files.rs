//! Models in the forms that artists' tools write.

use std::io::{Cursor, Write};

use base64::Engine;
use serde_json::{Value, json};

use super::{floats, png, words};

pub const QUAD: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
const CORNERS: [u32; 6] = [0, 1, 2, 0, 2, 3];

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A quad of one material, to be added to.
pub struct Gltf(pub Value);

impl Gltf {
    pub fn quad() -> Self {
        let mut gltf = Self(json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "materials": [{}],
            "meshes": [{ "primitives": [{ "material": 0 }] }], "buffers": [], "bufferViews": [], "accessors": [],
        }));
        gltf.attribute("POSITION", "VEC3", &QUAD);
        gltf.attribute("NORMAL", "VEC3", &[0.0, 0.0, 1.0].repeat(4));
        gltf.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        gltf.primitive()["indices"] = gltf.accessor(&words(&CORNERS), 5125, "SCALAR", 6).into();
        gltf
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.0[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.0[list] = items.into();
        self.0[list].as_array().unwrap().len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.0["meshes"][0]["primitives"][0]
    }

    fn buffer(&mut self, bytes: &[u8]) -> usize {
        self.push("buffers", json!({ "uri": data_uri(bytes), "byteLength": bytes.len() }))
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let buffer = self.buffer(bytes);
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }

    pub fn vectors(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.accessor(
            &floats(numbers),
            5126,
            kind,
            numbers.len() / kind.strip_prefix("VEC").map_or(1, |width| width.parse().unwrap()),
        )
    }

    pub fn attribute(&mut self, name: &str, kind: &str, numbers: &[f32]) {
        self.primitive()["attributes"][name] = self.vectors(kind, numbers).into();
    }

    /// What a material names it by.
    pub fn texture(&mut self, color: [u8; 4]) -> Value {
        let source = self.push("images", json!({ "uri": data_uri(&png(color)) }));
        json!({ "index": self.push("textures", json!({ "source": source })) })
    }

    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", extension.into());
        self.push("extensionsRequired", extension.into());
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.to_string().into()
    }
}

/// It rests at half of its first target, which doubles it. In a second its clip takes that to 1, and the second target,
/// which lifts it, from 0 to 1.
pub fn with_morphs() -> Gltf {
    let mut gltf = Gltf::quad();
    let (grow, lift) = (gltf.vectors("VEC3", &QUAD), gltf.vectors("VEC3", &[0.0, 4.0, 0.0].repeat(4)));
    gltf.primitive()["targets"] = json!([{ "POSITION": grow }, { "POSITION": lift }]);
    gltf.0["meshes"][0]["weights"] = json!([0.5, 0]);
    let (times, weights) = (gltf.vectors("SCALAR", &[0.0, 1.0]), gltf.vectors("SCALAR", &[0.0, 0.0, 1.0, 1.0]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    gltf.push("animations", json!({ "samplers": [{ "input": times, "output": weights }], "channels": [channel] }));
    gltf
}

pub fn with_meshopt() -> Gltf {
    let mut gltf = Gltf::quad();
    let lacking = gltf.push(
        "buffers",
        json!({ "byteLength": 48, "extensions": { "EXT_meshopt_compression": { "fallback": true } } }),
    );
    let views = [
        (0, meshopt::encode_vertex_buffer(QUAD.as_chunks::<3>().0).unwrap(), "ATTRIBUTES", 12, 4),
        (3, meshopt::encode_index_buffer(&CORNERS, 4).unwrap(), "TRIANGLES", 4, 6),
    ];
    for (view, bytes, mode, stride, count) in views {
        let packed = json!({ "buffer": gltf.buffer(&bytes), "byteLength": bytes.len(), "byteStride": stride, "count": count, "mode": mode });
        gltf.0["bufferViews"][view] = json!({ "buffer": lacking, "byteLength": stride * count, "extensions": { "EXT_meshopt_compression": packed } });
    }
    gltf.require("EXT_meshopt_compression");
    gltf
}

/// As a GLB, so that a mutation reaches the compressed bytes.
pub fn glb_of(mut gltf: Gltf) -> Vec<u8> {
    let (mut binary, mut starts) = (Vec::new(), Vec::new());
    for buffer in gltf.0["buffers"].as_array().unwrap() {
        starts.push(binary.len());
        let encoded = buffer["uri"].as_str().map_or("", |uri| &uri["data:;base64,".len()..]);
        binary.extend(base64::engine::general_purpose::STANDARD.decode(encoded).unwrap());
        binary.resize(binary.len().next_multiple_of(4), 0);
    }
    for view in gltf.0["bufferViews"].as_array_mut().unwrap() {
        let mut place = |view: &mut Value| {
            (view["byteOffset"], view["buffer"]) = (starts[view["buffer"].as_u64().unwrap() as usize].into(), 0.into())
        };
        view.pointer_mut("/extensions/EXT_meshopt_compression").map(&mut place);
        place(view);
    }
    gltf.0["buffers"] = json!([{ "byteLength": binary.len() }]);
    let json = gltf.bytes();
    [
        b"glTF".to_vec(),
        words(&[2, 0, json.len() as u32]),
        b"JSON".into(),
        json,
        words(&[binary.len() as u32]),
        b"BIN\0".into(),
        binary,
    ]
    .concat()
}

/// The quad's positions and triangles as a sequential Draco stream, with nothing predicted or entropy coded.
pub fn with_draco() -> Gltf {
    let mut stream = Cursor::new(Vec::new());
    let header: &[u8] = b"DRACO\x02\x02\x01\x00\x00\x00";
    let (counts_and_raw_indices, one_float_attribute): (&[u8], &[u8]) = (&[2, 4, 1], &[1, 1, 0, 9, 3, 0, 0, 0]);
    for part in
        [header, counts_and_raw_indices, &CORNERS.map(|corner| corner as u8), one_float_attribute, &floats(&QUAD)]
    {
        stream.write_all(part).unwrap();
    }
    let mut gltf = Gltf::quad();
    let view = gltf.view(stream.get_ref());
    gltf.primitive()["extensions"] =
        json!({ "KHR_draco_mesh_compression": { "bufferView": view, "attributes": { "POSITION": 0 } } });
    for accessor in [0, 3] {
        gltf.0["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");
    }
    gltf.require("KHR_draco_mesh_compression");
    gltf
}

/// In centimetres with Z up: an upright triangle of 2 m, whose tip follows a bone that the clip "Lift" raises by 1 m.
pub const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
P: "UpAxis", "int", "Integer", "",2
P: "UpAxisSign", "int", "Integer", "",1
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "CoordAxis", "int", "Integer", "",0
P: "CoordAxisSign", "int", "Integer", "",1
P: "UnitScaleFactor", "double", "Number", "",1
} }
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *9 { a: 0,0,0,100,0,0,0,0,200 }
PolygonVertexIndex: *3 { a: 0,1,-3 }
}
Model: 2, "Model::Sail", "Mesh" { }
Model: 3, "Model::Tip", "LimbNode" { }
Deformer: 4, "Deformer::", "Skin" { }
Deformer: 5, "SubDeformer::", "Cluster" {
Indexes: *1 { a: 2 }
Weights: *1 { a: 1 }
Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
}
Material: 6, "Material::Canvas", "" { ShadingModel: "lambert" }
Texture: 7, "Texture::", "" {
FileName: "C:\Users\someone\canvas.png"
RelativeFilename: "art\canvas.png"
}
AnimationStack: 8, "AnimStack::Rig|Lift", "" { Properties70: {
P: "LocalStart", "KTime", "Time", "",0
P: "LocalStop", "KTime", "Time", "",46186158000
} }
AnimationLayer: 9, "AnimLayer::", "" { }
AnimationCurveNode: 10, "AnimCurveNode::T", "" { }
AnimationCurve: 11, "AnimCurve::", "" {
KeyTime: *2 { a: 0,46186158000 }
KeyValueFloat: *2 { a: 0,100 }
KeyAttrFlags: *1 { a: 4 }
KeyAttrDataFloat: *4 { a: 0,0,0,0 }
KeyAttrRefCount: *1 { a: 2 }
}
}
Connections: {
C: "OO",2,0
C: "OO",3,0
C: "OO",1,2
C: "OO",4,1
C: "OO",5,4
C: "OO",3,5
C: "OO",6,2
C: "OP",7,6, "DiffuseColor"
C: "OO",9,8
C: "OO",10,9
C: "OP",10,3, "Lcl Translation"
C: "OP",11,10, "d|Z"
}
"#;

/// A KTX2 of 4 by 4 texels in one UASTC block, of the mode that holds a single colour.
pub fn ktx2(color: [u8; 4]) -> Vec<u8> {
    let block = (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
    let header = words(&[0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, 16, 0, 16, 0]);
    let format =
        words(&[44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX]);
    [&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &header, &format, &[0; 12], &block].concat()
}
