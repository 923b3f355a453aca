//! The manual, embedded, and written out as web pages.

use std::path::Path;

use include_dir::{Dir, include_dir};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use transom_core::{FileError, write_file};

static DOCS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../docs");
const BESIDE_DOCS: [(&str, &str); 4] = [
    ("README.md", include_str!("../../README.md")),
    ("CHANGELOG.md", include_str!("../../CHANGELOG.md")),
    ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
    ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
];

/// By their paths in the repository.
pub fn files() -> impl Iterator<Item = (String, &'static [u8])> {
    let docs = DOCS.files().chain(DOCS.dirs().flat_map(Dir::files));
    let docs = docs.map(|file| (format!("docs/{}", file.path().to_string_lossy().replace('\\', "/")), file.contents()));
    docs.chain(BESIDE_DOCS.map(|(path, text)| (path.into(), text.as_bytes())))
}

/// As GitHub makes it of a heading, so that one link works in both.
pub fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    String::from_iter(kept).to_lowercase().replace(' ', "-")
}

/// Its headings have their anchors as ids.
pub fn parse(markdown: &str) -> Vec<Event<'_>> {
    let mut events = Vec::from_iter(Parser::new_ext(markdown, Options::ENABLE_TABLES));
    let mut words = String::new();
    for event in events.iter_mut().rev() {
        match event {
            Event::End(TagEnd::Heading(_)) => words.clear(),
            Event::Text(text) | Event::Code(text) if words.len() < 200 => words.insert_str(0, text),
            Event::Start(Tag::Heading { id, .. }) => *id = Some(anchor(&words).into()),
            _ => {}
        }
    }
    events
}

/// Whether a link from a page in `docs/` leads anywhere.
pub fn has(link: &str) -> bool {
    let (page, heading) = link.split_once('#').map_or((link, None), |(page, heading)| (page, Some(heading)));
    let path = page.strip_prefix("../").map_or(format!("docs/{page}"), str::to_owned);
    let Some((_, bytes)) = files().find(|(own, _)| *own == path) else { return false };
    let is_it = |event: &Event| matches!(event, Event::Start(Tag::Heading { id, .. }) if id.as_deref() == heading);
    heading.is_none() || parse(&String::from_utf8_lossy(bytes)).iter().any(is_it)
}

fn as_html(link: &str) -> String {
    if link.contains("://") { link.into() } else { link.replacen(".md", ".html", 1) }
}

fn page(path: &str, markdown: &str) -> String {
    let home = if path.starts_with("docs/") { "../README.html" } else { "README.html" };
    let mut page = format!(
        "<!doctype html><meta charset=utf-8><title>Transom manual</title><style>{}</style>\n\
         <nav><a href=\"{home}#documentation\">Transom manual</a></nav>\n",
        include_str!("manual.css")
    );
    let mut events = parse(markdown);
    let mut is_source = false;
    for event in &mut events {
        match event {
            // The source code does not come with the program.
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("../") && !has(dest_url) => {
                (is_source, *event) = (true, Event::Start(Tag::Emphasis))
            }
            Event::End(TagEnd::Link) if std::mem::take(&mut is_source) => *event = Event::End(TagEnd::Emphasis),
            Event::Start(Tag::Link { dest_url, .. }) => *dest_url = as_html(dest_url).into(),
            _ => {}
        }
    }
    html::push_html(&mut page, events.into_iter());
    page
}

/// Leaves alone the files that are as they should be.
pub(crate) fn write(folder: &Path) -> Result<(), FileError> {
    for (path, bytes) in files() {
        let html = path.ends_with(".md").then(|| page(&path, &String::from_utf8_lossy(bytes)));
        let (file, bytes) = (folder.join(as_html(&path)), html.as_ref().map_or(bytes, String::as_bytes));
        if !std::fs::read(&file).is_ok_and(|old| old == bytes) {
            write_file(&file, bytes)?;
        }
    }
    Ok(())
}

/// Of a link from a page in `docs/`, once the manual is in `folder`.
pub(crate) fn url(folder: &Path, link: &str) -> String {
    let docs = url::Url::from_directory_path(transom_assets::absolute(folder).join("docs"));
    docs.ok().and_then(|docs| docs.join(&as_html(link)).ok()).map(String::from).unwrap_or_default()
}
