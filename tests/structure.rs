//! The shape of the source: who may import whom, where threads start, and how large the central types grow.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::Visit;
use syn::{ImplItem, Item, Type, UseTree};

/// Each crate's folder, and what it must not depend on. Those of a lower layer are implied.
const CRATES: [(&str, &[&str]); 18] = [
    ("formats/core", &["transom-", "mlua"]),
    ("formats/level", &["transom-assets", "transom-codecs", "transom-scene", "mlua"]),
    ("formats/scene", &["transom-assets", "transom-codecs", "mlua"]),
    ("formats/codecs", &["transom-assets", "transom-level", "transom-scene", "mlua"]),
    ("formats/assets", &["mlua"]),
    ("runtime/jobs", &["transom-"]),
    ("runtime/geometry", &["transom-", "wgpu", "egui"]),
    ("runtime/world", &["wgpu", "egui", "mlua"]),
    ("runtime/audio", &["wgpu", "egui"]),
    ("runtime/script", &["wgpu", "egui"]),
    ("runtime/render", &["egui"]),
    ("runtime", &["egui"]),
    ("assets", &[]),
    ("editor/bake", &["transom-document", "transom-world", "wgpu", "egui"]),
    ("editor/interop", &["transom-document", "transom-world", "wgpu", "egui"]),
    ("editor/document", &["transom-world", "wgpu", "egui"]),
    ("editor/overlays", &["wgpu", "egui"]),
    ("editor", &[]),
];
const LAYERS: [&str; 4] = ["formats", "runtime", "assets", "editor"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Every path that a file names, outside its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn of(file: &Path) -> Vec<Vec<String>> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
        paths.0
    }

    fn add_tree(&mut self, tree: &UseTree, prefix: &[String]) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&path.tree, &with(&path.ident)),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(prefix.to_vec()),
            UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(item, prefix)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Use(import) => self.add_tree(&import.tree, &[]),
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

/// For each top-level module of a crate, the others that it imports, directly or by a re-export of the root.
fn imports(source: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let module_of = |file: &Path| {
        let relative = file.strip_prefix(source).unwrap().with_extension("");
        Vec::from_iter(relative.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod"))
    };
    let mut files = Vec::from_iter(sources(source).into_iter().map(|file| (module_of(&file), file)));
    files.retain(|(module, _)| !["lib", "main", "bin"].contains(&module[0].as_str()));
    let mut owners = BTreeMap::from_iter(files.iter().map(|(module, _)| (module[0].clone(), module[0].clone())));
    for path in Paths::of(&source.join("lib.rs")) {
        if let Some(owner) = path.iter().find(|part| *part != "self").and_then(|first| owners.get(first)).cloned() {
            owners.entry(path.last().unwrap().clone()).or_insert(owner);
        }
    }
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, file) in &files {
        let targets = Paths::of(file).into_iter().filter_map(|path| {
            let ups = path.iter().take_while(|part| *part == "super").count();
            let at = if path[0] == "crate" { 1 } else { (ups == module.len()).then_some(ups)? };
            owners.get(path.get(at)?).cloned()
        });
        imports.entry(module[0].clone()).or_default().extend(targets.filter(|target| *target != module[0]));
    }
    imports
}

#[test]
fn no_top_level_modules_import_each_other_in_a_circle() {
    let mut circles = BTreeMap::new();
    let mut count = 0;
    for (folder, _) in CRATES {
        let mut left = imports(&root().join(folder).join("src"));
        count += left.values().flatten().count();
        while let Some(leaf) = left.keys().find(|module| left[*module].iter().all(|other| !left.contains_key(other))) {
            left.remove(&leaf.clone());
        }
        if !left.is_empty() {
            circles.insert(folder, left);
        }
    }
    assert!(count > 100, "only {count} imports were found");
    assert!(circles.is_empty(), "these are in a circle, or import one: {circles:#?}");
}

#[test]
fn crates_depend_only_on_what_lies_below_them() {
    let manifest = |folder: &str| std::fs::read_to_string(root().join(folder).join("Cargo.toml")).unwrap();
    let layer = |folder: &str| LAYERS.iter().position(|layer| folder.starts_with(layer)).unwrap();
    let members = manifest("").split_once("members = [").unwrap().1.split_once(']').unwrap().0.matches(',').count();
    assert_eq!(members, CRATES.len());
    for (folder, forbidden) in CRATES {
        let own = manifest(folder);
        let dependencies = own.split_once("[dependencies]").map_or("", |(_, rest)| rest.split("\n[").next().unwrap());
        let above = CRATES.iter().filter(|(other, _)| layer(other) > layer(folder));
        let above = above.map(|(other, _)| format!("{}.", manifest(other).split('"').nth(1).unwrap()));
        for name in above.chain(forbidden.iter().map(|name| name.to_string())) {
            assert!(!dependencies.lines().any(|line| line.starts_with(&name)), "{folder} depends on {name}");
        }
    }
}

#[test]
fn threads_start_only_in_the_job_system_and_the_watcher() {
    let starts_thread = |path: &Vec<String>| {
        path.windows(2).any(|pair| pair[0] == "thread" && ["spawn", "scope", "Builder"].contains(&pair[1].as_str()))
    };
    let files = CRATES.iter().flat_map(|(folder, _)| sources(&root().join(folder).join("src")));
    let starters = Vec::from_iter(files.filter(|file| Paths::of(file).iter().any(starts_thread)));
    let is_allowed = |file: &PathBuf| file.starts_with(root().join("runtime/jobs")) || file.ends_with("watch.rs");
    assert!(!starters.is_empty() && starters.iter().all(is_allowed), "{starters:#?}");
}

/// Counts the functions in a type's inherent `impl` blocks, outside tests.
struct Methods {
    owner: &'static str,
    count: usize,
}

impl Visit<'_> for Methods {
    fn visit_item(&mut self, item: &Item) {
        if let Item::Impl(block) = item
            && block.trait_.is_none()
            && let Type::Path(owner) = &*block.self_ty
            && owner.path.segments.last().is_some_and(|segment| segment.ident == self.owner)
        {
            self.count += block.items.iter().filter(|member| matches!(member, ImplItem::Fn(_))).count();
        }
        if !matches!(item, Item::Mod(module) if module.ident == "tests") {
            syn::visit::visit_item(self, item);
        }
    }
}

#[test]
fn the_central_types_have_at_most_sixty_methods_in_six_files() {
    for (owner, folder) in [("World", "runtime/world"), ("Document", "editor/document"), ("App", "editor")] {
        let counts = sources(&root().join(folder).join("src")).into_iter().filter_map(|file| {
            let mut methods = Methods { owner, count: 0 };
            methods.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
            (methods.count > 0).then_some((file, methods.count))
        });
        let by_file = BTreeMap::from_iter(counts);
        let total: usize = by_file.values().sum();
        assert!((1..=60).contains(&total) && by_file.len() <= 6, "{owner} has {total} methods: {by_file:#?}");
    }
}
