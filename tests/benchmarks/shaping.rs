//! Dragging a bevel over 200 edges, and editing one of a real map's patches. `TRANSOM_MAPS` names a folder that holds
//! `plat23.map` (Unvanquished).

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;

use cpu_time::ThreadTime;
use glam::{DVec3, Vec2, Vec3};
use timing::Spread;
use transom::{Session, Setup};
use transom_document::storage::import_map;
use transom_document::tools::{Pointer, Tool, Tools};
use transom_document::{Document, Viewport, ops};
use transom_geometry::Camera;
use transom_interop::ImportRequest;
use transom_interop::map::{reshaped_sheet, sheet_handles};
use transom_interop::{CompilerRequest, for_compiler};
use transom_level::{Brush, Kind, Level, Object};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// 17 boxes have 204 edges.
fn bevel(setup: &Setup, segments: u32) -> Result<()> {
    let corners = (0..17).map(|index| DVec3::new(f64::from(index % 6), 0.0, f64::from(index / 6)) * -3.0);
    let boxes = corners.map(|corner| Brush::cuboid(corner, corner + 2.0, &"starter/materials/brick.png".into()));
    let level = Level::from_objects(boxes.map(|brush| Object::new("", Kind::Brush(brush))));
    let document = Document::new(level, "no project".as_ref(), &setup.environment);
    let (mut session, mut tools) = (Session::new(document, &setup.registry, Default::default()), Tools::default());
    ops::select_all(&mut session.document);
    tools.choose(Tool::Bevel);
    (tools.options.bevel_segments, tools.options.snapping.on) = (segments, false);
    let camera = Camera::looking_at(Vec3::new(5.0, 4.0, 6.0), Vec3::new(2.0, 2.0, 1.0));
    let viewport = Viewport::new(camera, Vec2::new(1280.0, 720.0), 0.0);
    let mut pointer =
        Pointer { viewport, pixel: viewport.size / 2.0, ctrl: false, shift: true, to_corner: false, fit: None };
    tools.press(&mut session.document, &pointer)?;
    let mut times = Vec::new();
    for step in 0..100 {
        pointer.pixel.x = viewport.size.x / 2.0 + 5.0 + step as f32 / 2.0;
        let start = ThreadTime::now();
        tools.moved(&mut session.document, &pointer)?;
        assert_eq!(session.sync().objects.len(), 17);
        std::hint::black_box(session.document.problems());
        times.push(start.elapsed());
    }
    println!("a step of a bevel on 204 edges, of {segments} segments: {}", Spread::of(times));
    Ok(())
}

fn exported(document: &Document) -> Vec<u8> {
    let (assets, project) = (document.assets(), document.file().project());
    let (level, schemas, environment, wad) =
        (document.level(), document.schemas(), &document.environment, &project.join("own.wad"));
    let request =
        CompilerRequest { level, assets, schemas, environment, project, wad, is_absolute: false, is_open: false };
    transom_interop::map::write(&for_compiler(&request).level, None, assets)
}

fn patches(setup: &Setup, map: &Path) -> Result<()> {
    let count = |text: &[u8]| String::from_utf8_lossy(text).matches("patchDef2").count();
    let (mut document, _) = import_map(&ImportRequest::new(map, "no project".as_ref(), &setup.environment))?;
    let meshes = document.level().objects.iter().filter(|(_, object)| matches!(object.kind, Kind::Mesh(_)));
    let (meshes, before) = (Vec::from_iter(meshes.map(|(id, _)| *id)), exported(&document));
    document.edit("Move corners", |tx| {
        tx.change(meshes.first().copied(), |object| {
            if let Kind::Mesh(sheet) = &mut object.kind {
                let held = sheet_handles(sheet)[1];
                *sheet = reshaped_sheet(sheet, |point| if point == held { point + DVec3::Y } else { point });
            }
        })
    })?;
    let after = exported(&document);
    let lines = |text: &[u8]| Vec::from_iter(String::from_utf8_lossy(text).lines().map(str::to_owned));
    let changed = lines(&before).into_iter().zip(lines(&after)).filter(|(old, new)| old != new).count();
    let counts = [count(&std::fs::read(map)?), meshes.len(), count(&after)];
    println!("patches in the file, imported and exported: {counts:?}; moving a control point changes {changed} lines");
    Ok(())
}

fn main() -> Result<()> {
    let setup = Setup::new(&[]);
    [1, 3].into_iter().try_for_each(|segments| bevel(&setup, segments))?;
    let folder = std::env::var_os("TRANSOM_MAPS").ok_or("set TRANSOM_MAPS to a folder that holds plat23.map")?;
    patches(&setup, &Path::new(&folder).join("plat23.map"))
}
