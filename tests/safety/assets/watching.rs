use transom::Watcher;

use super::*;

/// More often than a watch signals by itself, as it begins or is renewed.
fn saves_are_seen(watcher: &Watcher, file: &Path) {
    for _ in 0..4 {
        write(file, "");
        wait_until("the save is seen", || watcher.take_changed());
    }
}

#[test]
fn a_wad_a_root_that_is_made_later_and_a_new_folder_are_watched() {
    let folder = Folder::new();
    folder.write("wads/t.wad", "");
    let mut level = Level::default();
    std::sync::Arc::make_mut(&mut level.settings).asset_roots = vec!["../wads/t.wad".into(), "../later/art".into()];
    let watcher =
        Watcher::new(transom_document::query::asset_roots(&folder.save_and_open("p/a.level.json", &level)), || {});
    for file in ["wads/t.wad", "later/art/a.png", "p/new/deep/a.png"] {
        saves_are_seen(&watcher, &folder.path(file));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn build_output_and_hidden_folders_take_no_watch() {
    use std::os::unix::fs::MetadataExt;
    let folder = Folder::new();
    let names = ["p/art", "p/target/debug", "p/.git/objects", "p/game/target"];
    names.iter().for_each(|name| std::fs::create_dir_all(folder.path(name)).unwrap());
    std::os::unix::fs::symlink("..", folder.path("p/art/circle")).unwrap();
    let watcher = Watcher::new(vec![folder.path("p")], || {});
    wait_until("the watch begins", || watcher.take_changed());
    let descriptors = std::fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
    let watches = String::from_iter(descriptors.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()));
    let is_watched = |name| watches.contains(&format!(" ino:{:x} sdev:", folder.path(name).metadata().unwrap().ino()));
    assert_eq!(names.map(is_watched), [true, false, false, false]);
}
