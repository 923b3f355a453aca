//! `.vmf`, as Hammer and its successors write it.

use glam::DVec3;
use transom_core::{ReadError, text};

use super::tokens::Tokens;
use super::{Displacement, Filing, MapBrush, MapDialect, MapEntity, MapFace, MapFile, all_numbers, uv_axis};

const MAX_DEPTH: usize = 64;

#[derive(Default)]
struct Block<'a> {
    name: &'a str,
    line: u32,
    /// Each with its line.
    keys: Vec<(&'a str, &'a str, u32)>,
    blocks: Vec<Block<'a>>,
}

impl<'a> Block<'a> {
    fn field(&self, key: &str) -> Option<(&'a str, u32)> {
        self.keys.iter().find(|(name, ..)| name.eq_ignore_ascii_case(key)).map(|(_, value, line)| (*value, *line))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.field(key).map(|(value, _)| value.into())
    }

    fn named(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.blocks.iter().filter(move |block| block.name.eq_ignore_ascii_case(name))
    }

    /// The blocks of a name, and those within `hidden` blocks, each with whether it was.
    fn with_hidden(&self, name: &'static str) -> impl Iterator<Item = (&Self, bool)> {
        let hidden = self.named("hidden").flat_map(move |hidden| hidden.named(name));
        self.named(name).map(|block| (block, false)).chain(hidden.map(|block| (block, true)))
    }

    fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        self.keys.iter().map(|(key, value, _)| ((*key).into(), (*value).into()))
    }

    fn filing(&self, hidden: bool) -> Filing {
        let of_editor = |key| self.named("editor").find_map(|editor| editor.get(key));
        Filing { hidden, group: of_editor("groupid"), visgroup: of_editor("visgroupid") }
    }
}

/// Blocks that are still open at the end are closed there.
fn parse<'a>(text: &'a str, warnings: &mut Vec<ReadError>) -> Result<Block<'a>, ReadError> {
    let (mut tokens, mut outer, mut block) = (Tokens::new(text), Vec::<Block>::new(), Block::default());
    let close = |block: &mut Block<'a>, parent| {
        let inner = std::mem::replace(block, parent);
        block.blocks.push(inner);
    };
    while let Some(token) = tokens.next() {
        if let Some(parent) = outer.pop_if(|_| token.is("}")) {
            close(&mut block, parent);
        } else if tokens.accept("{") {
            if outer.len() == MAX_DEPTH {
                return Err(tokens.error(format!("blocks are nested more than {MAX_DEPTH} deep")));
            }
            outer.push(std::mem::replace(&mut block, Block { name: token.text, line: token.line, ..Block::default() }));
        } else if token.quoted && tokens.peek().is_some_and(|value| value.line == token.line) {
            block.keys.extend(tokens.next().map(|value| (token.text, value.text, token.line)));
        } else {
            warnings.push(tokens.error("this line is not understood, and is skipped"));
            tokens.skip_line();
        }
    }
    if !outer.is_empty() {
        warnings.push(tokens.error("the file is cut off here; what came before is kept"));
    }
    outer.into_iter().rev().for_each(|parent| close(&mut block, parent));
    Ok(block)
}

pub fn read_vmf(bytes: &[u8]) -> Result<MapFile, ReadError> {
    let text = text::decode(bytes);
    let mut map = MapFile { dialect: MapDialect::Source, ..MapFile::default() };
    let file = parse(&text, &mut map.warnings)?;
    let world = file.named("world").next().ok_or_else(|| ReadError::new("not a .vmf file: it has no world block"))?;
    let mut visgroups: Vec<_> = file
        .named("visgroups")
        .flat_map(|all| all.named("visgroup"))
        .map(|visgroup| (visgroup, String::new()))
        .collect();
    while let Some((visgroup, outer)) = visgroups.pop() {
        let name = outer + &visgroup.get("name").unwrap_or_default();
        visgroups.extend(visgroup.named("visgroup").map(|inner| (inner, format!("{name} / "))));
        map.visgroups.extend(visgroup.get("visgroupid").map(|id| (id, name)));
    }
    map.groups =
        world.with_hidden("group").filter_map(|(group, _)| Some((group.get("id")?, group.filing(false)))).collect();
    for (block, hidden) in std::iter::once((world, false)).chain(file.with_hidden("entity")) {
        let mut entity = MapEntity {
            line: block.line,
            keys: block.pairs().collect(),
            connections: block.named("connections").flat_map(Block::pairs).collect(),
            filing: block.filing(hidden),
            ..MapEntity::default()
        };
        for (solid, hidden) in block.with_hidden("solid") {
            match solid.named("side").map(|side| read_side(side, &mut map.warnings)).collect() {
                Ok(faces) => entity.brushes.push(MapBrush { line: solid.line, faces, filing: solid.filing(hidden) }),
                Err(error) => {
                    map.warnings.push(error);
                    map.skipped += 1;
                }
            }
        }
        map.entities.push(entity);
    }
    if map.entities[0].get("classname").is_none() {
        map.entities[0].keys.push(("classname".into(), "worldspawn".into()));
    }
    Ok(map)
}

/// None if the key is absent or makes no sense. A decimal comma is understood. Either fault leaves a warning.
fn read_numbers<const N: usize>(block: &Block, key: &str, warnings: &mut Vec<ReadError>) -> Option<[f64; N]> {
    let (text, line) = block.field(key)?;
    super::numbers(text).or_else(|| {
        let read = super::numbers(&text.replace(',', "."));
        let outcome = if read.is_some() { "its commas are read as points" } else { "it is ignored" };
        warnings.push(ReadError::at_line(line, format!("{key} \"{text:.80}\" is not {N} numbers; {outcome}")));
        read
    })
}

fn read_side(side: &Block, warnings: &mut Vec<ReadError>) -> Result<MapFace, ReadError> {
    let plane = read_numbers::<9>(side, "plane", warnings);
    let plane = plane.ok_or_else(|| ReadError::at_line(side.line, "a side has no plane; the brush is skipped"))?;
    let axes = [("uaxis", [1.0, 0.0, 0.0, 0.0, 0.25]), ("vaxis", [0.0, -1.0, 0.0, 0.0, 0.25])].map(|(key, default)| {
        let [x, y, z, offset, scale] = read_numbers(side, key, warnings).unwrap_or(default);
        uv_axis([x, y, z, offset], scale)
    });
    Ok(MapFace {
        points: [0, 3, 6].map(|at| DVec3::from_slice(&plane[at..])),
        material: side.get("material").unwrap_or_default().to_lowercase(),
        axes,
        in_images: false,
        flags: None,
        displacement: side.named("dispinfo").next().map(|info| read_displacement(info, warnings).into()),
    })
}

fn read_displacement(info: &Block, warnings: &mut Vec<ReadError>) -> Displacement {
    let [power] = read_numbers(info, "power", warnings).unwrap_or([2.0]);
    let side = (1 << (power as u32).clamp(1, 5)) + 1;
    // Whatever is missing counts as zeros.
    let table = |name: &'static str, width: usize| -> Vec<f64> {
        let row = |row| {
            info.named(name).find_map(|rows| all_numbers(rows.field(&format!("row{row}"))?.0)).unwrap_or_default()
        };
        (0..side).flat_map(|index| row(index).into_iter().chain(std::iter::repeat(0.0)).take(side * width)).collect()
    };
    let (normals, offsets, distances) = (table("normals", 3), table("offsets", 3), table("distances", 1));
    let shift =
        |at: usize| DVec3::from_slice(&normals[at * 3..]) * distances[at] + DVec3::from_slice(&offsets[at * 3..]);
    Displacement {
        side,
        start: read_numbers(info, "startposition", warnings).unwrap_or_default().into(),
        elevation: read_numbers(info, "elevation", warnings).map_or(0.0, |[elevation]| elevation),
        shifts: (0..side * side).map(shift).collect(),
    }
}
