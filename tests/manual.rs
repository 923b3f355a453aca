//! The manual's links, pictures and commands, and the way to it from the window.

use std::collections::BTreeSet;
use std::process::Stdio;

use egui::{Key, OutputCommand};
use pulldown_cmark::{Event, Tag};
use transom::manual;

use crate::compiling::running;
use crate::support::driver::Driver;
use crate::support::{program, transom, wait_until, write};

fn pages() -> impl Iterator<Item = (String, &'static str)> {
    let pages = manual::files().filter(|(path, _)| path.ends_with(".md"));
    pages.map(|(path, bytes)| (path, std::str::from_utf8(bytes).unwrap()))
}

#[test]
fn no_link_is_broken_and_every_picture_is_shown() {
    let (mut broken, mut illustrated, mut linked) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let repository = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (path, text) in pages() {
        for event in manual::parse(text) {
            let Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) = &event else { continue };
            let (Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = tag else { continue };
            let own = path.strip_prefix("docs/").map_or(format!("../{path}"), str::to_owned);
            let link = match dest_url.strip_prefix("docs/") {
                _ if dest_url.starts_with("https://") => continue,
                _ if dest_url.starts_with('#') => format!("{own}{dest_url}"),
                _ if path.starts_with("docs/") => dest_url.to_string(),
                in_docs => in_docs.map_or(format!("../{dest_url}"), str::to_owned),
            };
            let is_source =
                link.starts_with("../") && link.matches('/').count() > 1 && repository.join(&link[3..]).exists();
            broken.extend((!manual::has(&link) && !is_source).then(|| format!("{path}: {dest_url}")));
            illustrated.extend(matches!(tag, Tag::Image { .. }).then(|| path.clone()));
            linked.insert(format!("docs/{}", link.split('#').next().unwrap()));
        }
    }
    assert_eq!(broken, [""; 0]);
    assert!(illustrated.len() >= 15, "{illustrated:?}");
    let is_for_readers = |path: &String| {
        path.starts_with("docs/") && [".md", ".png", ".jpg", ".gif"].iter().any(|end| path.ends_with(end))
    };
    let orphans = manual::files().map(|(path, _)| path).filter(|path| is_for_readers(path) && !linked.contains(path));
    assert_eq!(Vec::from_iter(orphans), [""; 0]);
}

#[test]
fn the_printed_commands_run() {
    let folder = running::project();
    std::fs::rename(folder.path().join("a.map"), folder.path().join("e1m1.map")).unwrap();
    crate::games::write_game(&folder.path().join(".TrenchBroom/games/Quake"));
    assert!(transom(folder.path(), "new . --template works").status.success());
    write(&folder.path().join("castle.level.json"), transom_level::write(&crate::support::template("room")));
    // The real player of a debug build is too large to zip in a test.
    write(&folder.path().join("player"), "\x7fELF");
    let lines = pages()
        .flat_map(|(_, text)| text.lines())
        .filter_map(|line| line.trim_start_matches(' ').strip_prefix("transom ").filter(|_| line.starts_with("    ")));
    let commands = Vec::from_iter(lines.map(|line| line.split('#').next().unwrap().trim()));
    assert!(commands.len() >= 6, "{commands:?}");
    for command in commands {
        if command.contains("--watch") {
            let mut watch = program(folder.path(), command).stderr(Stdio::null()).spawn().unwrap();
            wait_until("it exports", || folder.path().join("castle.tpack").exists());
            watch.kill().and_then(|()| watch.wait()).unwrap();
            continue;
        }
        let command = match command.split(' ').next() {
            Some("compile") => running::accepting(folder.path(), command),
            Some("ship") => format!("{command} --player player"),
            _ => command.replace('~', "."),
        };
        let output = transom(folder.path(), &command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn f1_opens_the_page_for_what_is_under_the_pointer() {
    let mut editor = Driver::with("Empty");
    let mut page_for = |label: &str| {
        editor.move_to(editor.find(label));
        editor.settle();
        editor.key_state(Key::F1, true);
        let opened = editor.harness.output().platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::OpenUrl(open) => Some(url::Url::parse(&open.url).unwrap()),
            _ => None,
        });
        editor.key_state(Key::F1, false);
        let (url, page) = opened.map(|url| (url.clone(), url.to_file_path().unwrap())).unwrap();
        let heading = url.fragment().map_or("<h1".into(), |id| format!("id=\"{id}\""));
        assert!(std::fs::read_to_string(&page).unwrap().contains(&heading), "{url}");
        url.as_str().rsplit('/').next().unwrap().to_owned()
    };
    assert_eq!(page_for("Find asset"), "assets.html");
    assert_eq!(page_for("Sculpt terrain"), "landscape.html");
    assert_eq!(page_for("Player start class"), "reference.html#player-start-player_start");
    assert_eq!(page_for("Level view"), "editing.html");
    assert_eq!(page_for("Window"), "README.html#documentation");
}
