use std::collections::BTreeSet;
use std::sync::{Arc, Barrier, Mutex};

use transom_assets::{Assets, Folder, Source, Stamp};
use transom_codecs::dse;
use transom_core::Dialect::Spirit;
use transom_core::{AssetKind, AssetPath, Transform};
use transom_level::{Instance, Kind, Level, Object};

use crate::fixtures::*;

struct Project(tempfile::TempDir, Assets);

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let assets = Assets::new(vec![Arc::new(Folder(folder.path().to_owned()))]);
        Self(folder, assets)
    }

    /// Gives the paths of the assets that changed.
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
        transom_core::write_file(&self.0.path().join(name), bytes.as_ref()).unwrap();
        let paths: BTreeSet<_> = self.1.refresh().iter().map(|asset| asset.path.to_string()).collect();
        paths.into_iter().collect()
    }

    fn pool(&self) -> usize {
        self.1.effect(&"a.aur".into(), Spirit).script.pool
    }

    fn complaints(&self) -> String {
        messages(&self.1, AssetKind::Effect(Spirit), "a.aur")
    }
}

#[test]
fn a_broken_or_half_saved_script_keeps_the_last_good_one() {
    let project = Project::new();
    project.write("sprites/dot.png", png([1; 4]));
    project.write("a.aur", SCRIPT);
    assert_eq!((project.pool(), project.complaints().as_str()), (20, ""));
    let newer = SCRIPT.replace("20", "30");
    assert_eq!(project.write("a.aur", &newer[..newer.len() - 20]), ["a.aur"]);
    assert_eq!(project.pool(), 20);
    assert_eq!(
        project.complaints(),
        "error: a.aur, line 8: the block that opens here is never closed (the last good version is still used)\n"
    );
    project.write("a.aur", "");
    assert_eq!(project.pool(), 20);
    project.write("a.aur", &newer);
    assert_eq!((project.pool(), project.complaints().as_str()), (30, ""));
}

#[test]
fn a_script_that_never_closed_its_block_runs_as_in_the_games() {
    let project = Project::new();
    project.write("a.aur", SCRIPT.trim_end_matches("}\n"));
    assert_eq!(project.pool(), 20);
    assert!(project.complaints().contains("warning: a.aur, line 8"));
}

#[test]
fn saves_of_equal_size_in_quick_succession_are_all_seen_and_identical_ones_are_not() {
    let project = Project::new();
    for pool in 10..30 {
        project.write("a.aur", SCRIPT.replace("20", &pool.to_string()));
        assert_eq!(project.pool(), pool);
    }
    assert_eq!(project.write("a.aur", SCRIPT.replace("20", "29")), [""; 0]);
}

#[test]
fn a_texture_that_appears_or_changes_reloads_what_holds_it_and_nothing_else() {
    let project = Project::new();
    project.write("arm.dse", dse::write(&arm()).unwrap());
    project.write("a.aur", SCRIPT);
    let color = || project.1.model(&"arm.dse".into()).skins[0][0].texture.as_ref().unwrap().texels[0];
    assert_eq!((color(), project.pool()), (transom_core::Texture::placeholder().texels[0], 20));
    assert_eq!(project.write("art/dev_skin.png", png([1; 4])), ["arm.dse"]);
    assert_eq!(color(), [1; 4]);
    assert_eq!(project.write("art/dev_skin.png", &png([2; 4])[..30]), ["arm.dse", "art/dev_skin.png"]);
    assert_eq!(color(), [1; 4]);
    project.write("art/dev_skin.png", png([2; 4]));
    assert_eq!(color(), [2; 4]);
    assert_eq!(project.write("sprites/dot.png", png([3; 4])), ["a.aur"]);
}

#[test]
fn a_circle_of_prefabs_is_mended_by_saving_any_of_them() {
    let holding = |inner: &str| {
        let instance = Instance::new(&format!("{inner}.prefab.json").as_str().into(), Transform::default());
        transom_level::write(&Level::from_objects([Object::new("", Kind::Prefab(instance))]))
    };
    for mended in ["a", "b", "c"] {
        let project = Project::new();
        let complaints = || {
            ["a", "b", "c"].map(|name| messages(&project.1, AssetKind::Prefab, &format!("{name}.prefab.json"))).concat()
        };
        for (outer, inner) in [("a", "b"), ("b", "c"), ("c", "a")] {
            project.write(&format!("{outer}.prefab.json"), holding(inner));
        }
        assert!(complaints().contains("circle"));
        project.write(&format!("{mended}.prefab.json"), transom_level::write(&Level::default()));
        assert_eq!(complaints(), "", "{mended}");
    }
}

/// Lets another thread act once, just after a file has been read.
struct Overtaken {
    folder: Folder,
    pause: Mutex<Option<Arc<Barrier>>>,
}

impl Source for Overtaken {
    fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        self.folder.find(path)
    }

    fn read(&self, path: &AssetPath) -> std::io::Result<Arc<[u8]>> {
        let (bytes, pause) = (self.folder.read(path), self.pause.lock().unwrap().take());
        if let Some(barrier) = pause {
            barrier.wait();
            barrier.wait();
        }
        bytes
    }

    fn list(&self) -> Vec<AssetPath> {
        self.folder.list()
    }

    fn stamp(&self, _: &AssetPath) -> Option<Stamp> {
        None
    }
}

#[test]
fn a_file_that_is_saved_while_another_thread_loads_it_is_not_kept_stale() {
    let (folder, barrier) = (tempfile::tempdir().unwrap(), Arc::new(Barrier::new(2)));
    let save = |color| transom_core::write_file(&folder.path().join("a.png"), &png(color)).unwrap();
    let source = Overtaken { folder: Folder(folder.path().to_owned()), pause: Some(barrier.clone()).into() };
    let assets = Assets::new(vec![Arc::new(source)]);
    save([1; 4]);
    std::thread::scope(|scope| {
        scope.spawn(|| assets.texture(&"a.png".into()));
        barrier.wait();
        save([2; 4]);
        assets.refresh();
        barrier.wait();
    });
    assert_eq!(assets.texture(&"a.png".into()).texels[0], [2; 4]);
}
