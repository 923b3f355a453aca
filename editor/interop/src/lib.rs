//! Internal to Transom: other programs' files in, as plain levels, and levels, scenes and models out.

pub mod game;
pub mod map;
pub mod map_keys;

mod environment;
mod export;
mod import;

pub use environment::Environment;
pub use export::compiler::{Compilable, CompilerRequest, for_compiler, is_own_wad};
pub use export::glb::glb;
pub use export::model::{Converted, to_dse, to_glb};
pub use import::{
    ImportRequest, Imported, LoneAsset, MapSummary, import, is_map, is_skyx_level, open_map, read_map_file,
};

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use transom_assets::Assets;
    use transom_geometry::Solid;
    use transom_level::{Brush, Kind, Level, Object};

    use super::*;

    #[test]
    fn an_exported_map_imports_with_its_brush_in_place() {
        let extent = [DVec3::ZERO, DVec3::new(1.0, 2.0, 3.0)];
        let level =
            Level::from_objects([Object::new("", Kind::Brush(Brush::cuboid(extent[0], extent[1], &"brick".into())))]);
        let folder = tempfile::tempdir().unwrap();
        let file = &folder.path().join("a.MAP");
        std::fs::write(file, map::write(&level, None, &Assets::new(Vec::new()))).unwrap();
        assert!(is_map(file));
        let Imported { level, notes, .. } =
            import(&ImportRequest::new(file, folder.path(), &Default::default())).unwrap();
        let brush = level.objects.values().find_map(|object| object.brush()).unwrap();
        assert_eq!((Solid::new(brush.planes()).unwrap().extent(), notes.len()), (extent, 0));
    }

    #[test]
    fn an_import_that_is_cancelled_fails_and_gives_no_part_of_the_map() {
        let (folder, environment, progress) =
            (tempfile::tempdir().unwrap(), Environment::default(), transom_jobs::Progress::default());
        for (name, text) in
            [("a.map", "{\n\"classname\" \"worldspawn\"\n}"), ("a.vmf", "world\n{\n}"), ("a.lvl", "[level]\n")]
        {
            let file = &folder.path().join(name);
            std::fs::write(file, text).unwrap();
            let request = ImportRequest::new(file, folder.path(), &environment);
            assert!(import(&request).is_ok());
            progress.cancel();
            let error = import(&ImportRequest { progress: &progress, ..request }).err().unwrap();
            assert!(error.to_string().ends_with("Cancelled"), "{error}");
        }
    }
}
