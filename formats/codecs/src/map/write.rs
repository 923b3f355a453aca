use std::fmt::Write;

use super::{MapEntity, MapFace};

/// Valve 220, with every number in the shortest form that reads back to the same bits.
pub fn write_map(entities: &[MapEntity]) -> Vec<u8> {
    let mut out = String::from("// Format: Valve\n");
    for entity in entities {
        out += "{\n";
        for (key, value) in entity.keys.iter().chain(&entity.connections) {
            writeln!(out, "\"{}\" \"{}\"", escaped(key), escaped(value)).ok();
        }
        for brush in &entity.brushes {
            out += "{\n";
            for face in &brush.faces {
                write_face(&mut out, face);
            }
            out += "}\n";
        }
        out += "}\n";
    }
    transom_core::text::encode(&out)
}

/// Backslashes are kept as they are, so only a bare quote or a line's end needs one.
fn escaped(text: &str) -> String {
    text.replace("\\\"", "\"").replace('"', "\\\"").replace('\n', "\\n")
}

fn write_face(out: &mut String, face: &MapFace) {
    for [x, y, z] in face.points.map(|point| (point + 0.0).to_array()) {
        write!(out, "( {x} {y} {z} ) ").ok();
    }
    let needs_quotes = face.material.len() < 2
        || face.material.contains(char::is_whitespace)
        || face.material.starts_with([';', '/', '"']);
    *out += &if needs_quotes { format!("\"{}\"", escaped(&face.material)) } else { face.material.clone() };
    for uv in face.axes {
        let [x, y, z] = (uv.axis + 0.0).to_array();
        write!(out, " [ {x} {y} {z} {} ]", uv.offset + 0.0).ok();
    }
    write!(out, " 0 {} {}", face.axes[0].scale, face.axes[1].scale).ok();
    face.flags.iter().flatten().for_each(|flag| *out += &format!(" {flag}"));
    *out += "\n";
}
