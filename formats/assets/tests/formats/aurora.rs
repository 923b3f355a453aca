use transom_codecs::aurora::{Part, ParticleType, Range, read, rename_sprite, study};
use transom_core::Dialect::{self, Spirit, Xash};
use transom_core::Place;

use crate::fixtures::SCRIPT;

fn block(keys: &str, dialect: Dialect) -> ParticleType {
    read(format!("maintype a {{ name a {keys} }}").as_bytes(), dialect).unwrap().types.remove(0)
}

#[test]
fn numbers_are_read_as_the_games_read_them() {
    let cases =
        [("0.5..1.5", 0.5, 1.5), ("40..-40", 40.0, -40.0), ("1...5", 1.0, 0.5), ("..5", 0.0, 5.0), ("5..", 5.0, 0.0)];
    let odd =
        [("14\"", 14.0, 14.0), ("\"0,5\"", 0.0, 0.0), ("\"1 .. 2\"", 1.0, 2.0), ("0x10", 16.0, 16.0), ("é", 0.0, 0.0)];
    for (token, a, b) in cases.into_iter().chain(odd) {
        assert_eq!(
            [Spirit, Xash].map(|dialect| block(&format!("gravity {token}"), dialect).gravity),
            [Range(a, b); 2],
            "{token}"
        );
    }
    assert_eq!(
        [Spirit, Xash].map(|dialect| block("gravity 1e2 drag +3", dialect)).map(|kind| (kind.gravity.0, kind.drag.0)),
        [(100.0, 3.0), (1.0, 0.0)]
    );
}

#[test]
fn an_unknown_key_drops_one_token_so_collision_cancels_bounce() {
    let script =
        read(b"maintype a\n{ name a\n\"collision\" \"bounce\"\n\"bounce\" \"0.5\"\nwindforce 3 }", Spirit).unwrap();
    assert!(!script.types[0].collides);
    let warnings: Vec<_> = script.warnings.iter().map(|warning| warning.clone().in_file("a").to_string()).collect();
    assert!(warnings[0].starts_with("a, line 3: \"collision\""), "{warnings:?}");
    assert_eq!(
        warnings.last().unwrap(),
        "a, line 5: \"windforce\" is not a key of a particle type; is it \"windstrength\"?"
    );
    assert!(block("bounce 0.5 bounce 0", Spirit).collides, "a bounce leaves collision on for good");
}

#[test]
fn names_resolve_in_any_order_and_case_and_the_later_block_wins() {
    let script =
        read(b"{ name C drag 1 } { name b } { spraytype B overlaytype c name a } { name c } MAINTYPE A", Spirit)
            .unwrap();
    let main = &script.types[script.roots[0]];
    let names = [main.sprays[0].child, main.overlay].map(|index| script.types[index.unwrap()].name.as_str());
    assert_eq!((names, script.types[main.overlay.unwrap()].drag), (["b", "c"], Range::fixed(0.0)));
}

#[test]
fn top_level_keys_depend_on_the_dialect() {
    let [spirit, xash] = [Spirit, Xash]
        .map(|dialect| read(b"lifetime 2 lightmodel 1 maintype a { name a sprite c:x }", dialect).unwrap());
    assert_eq!((spirit.lifetime, spirit.lit, spirit.types[0].sprite.clone()), (None, false, Some("c".into())));
    assert_eq!((xash.lifetime, xash.lit, xash.types[0].sprite.clone()), (Some(2.0), true, Some("c:x".into())));
}

#[test]
fn what_would_crash_the_games_is_an_error_with_its_line() {
    let cases = [
        ("{ name a }\n", 1, "no \"maintype\""),
        ("maintype a particles 2000000000 { name a }", 1, "must be from 1"),
        ("\nmaintype b { name a }", 2, "no block defines"),
        ("maintype a\n\nparticles 0 { name a }", 3, "must be from 1"),
        ("maintype a {\nname a overlaytype b } { name b overlaytype a }", 2, "circle"),
        ("\nmaintype \"a\n{ \"name\" a }", 2, "closing quote"),
    ];
    for (text, line, cause) in cases {
        let error = read(text.as_bytes(), Spirit).unwrap_err();
        assert!(error.place == Some(Place::Line(line)) && error.cause.contains(cause), "{text}: {error:?}");
    }
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(SCRIPT.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let cp1251 = [b"// \xe4\xfb\xec\n", SCRIPT.as_bytes()].concat();
    for bytes in [format!("\u{feff}{SCRIPT}").into_bytes(), SCRIPT.replace('\n', "\r\n").into_bytes(), utf16, cp1251] {
        assert_eq!(read(&bytes, Spirit), read(SCRIPT.as_bytes(), Spirit));
    }
}

#[test]
fn renaming_a_sprite_changes_nothing_else() {
    let rename = |path: &transom_core::AssetPath| (path.as_str() == "a.png").then(|| "my b.png".into());
    let renamed = rename_sprite(b"// a.png\n{ SPRITE a.png name a.png sprite \"a.png\" }", rename).unwrap();
    assert_eq!(String::from_utf8(renamed).unwrap(), "// a.png\n{ SPRITE \"my b.png\" name a.png sprite \"my b.png\" }");
    assert_eq!(rename_sprite(SCRIPT.as_bytes(), rename), None);
}

#[test]
fn each_mistake_has_its_line_and_a_fix_that_clears_it() {
    let cases = [
        ("", "", "windforce 3 drag 1", "is it \"windstrength\"", "windstrength 3"),
        ("", "", "startsiez 3", "is it \"startsize\"", "startsize 3"),
        ("", "", "rendermode soild", "is it \"solid\"", "rendermode solid"),
        ("", "", "windstrength 5", "without \"drag\"", "drag 1"),
        (
            "",
            "",
            "\"collision\" \"bounce\"\n\"bounce\" \"0.5\"",
            "cancels the real one",
            "lifetime 1\n\"bounce\" \"0.5\"",
        ),
        ("", "", "overlaytype dto", "no block defines the type \"dto\"; is it \"dot\"", ""),
        ("", "", "overlaytype halo", "no block defines the type", "name halo"),
        ("", "", "} { name spare", "nothing leads", ""),
        ("", "", "startred 255 endred 0..128", "not to 255", "startred 1 endred 0..0.502"),
        ("", "", "gravity \"-0,5\"", "is not a number", "\"-0.5\""),
        ("", "sprayrate 500", "", "held to 64", "sprayexact 1"),
        ("particles 5", "", "", "too small", "particles 12"),
        ("particles 5000", "", "", "far too large", "particles 12"),
    ];
    for (top, source, dot, message, fixed) in cases {
        let text = format!(
            "maintype a {top}\n{{ name a spraytype dot sprayrate 10 {source} }} {{ name dot\nlifetime 1\n{dot}\n}}"
        );
        let line = [top, source, "", dot].iter().position(|text| !text.is_empty()).unwrap() as u32 + 1;
        let found = study(&text, Spirit).advice;
        assert!(found[0].line == line && found[0].message.contains(message), "{text}: {found:?}");
        let mended = found[0].fix.as_ref().unwrap().applied_to(&text);
        let left = study(&mended, Spirit).advice;
        assert!(
            mended.contains(fixed) && left.iter().all(|advice| !advice.message.contains(message)),
            "{mended}: {left:?}"
        );
    }
}

#[test]
fn the_block_that_a_misspelt_name_meant_is_not_offered_for_removal() {
    let advice = study("maintype a { name a spraytype sprak } { name spark lifetime 1 }", Spirit).advice;
    assert_eq!(Vec::from_iter(advice.iter().filter_map(|advice| Some(&*advice.fix.as_ref()?.label))), ["Write spark"]);
}

#[test]
fn no_fix_is_offered_for_the_lines_that_a_missing_quote_garbles() {
    let found = study("maintype a\n{\n\"name\" \"a\n\"sprite\" \"b.spr\"\n\"lifetime\" \"1\"\n}", Spirit);
    assert!(found.advice.iter().all(|advice| advice.line < 3 && advice.fix.is_none()), "{:?}", found.advice);
    let fault = found.script.map_or_else(Some, |script| script.damage).unwrap();
    assert_eq!(fault.cause, "a closing quote is missing");
}

#[test]
fn extensions_are_listed_and_a_classic_script_has_none() {
    let script = read(b"particles auto maintype a\na {\nspraytype a\naddspray a accelx 1 }", Spirit).unwrap();
    assert_eq!(
        Vec::from_iter(script.extensions.iter().map(|extension| extension.place)),
        [1, 4, 4, 2].map(|line| Some(Place::Line(line)))
    );
    assert_eq!(read(SCRIPT.as_bytes(), Spirit).unwrap().extensions, []);
    let named = read(b"maintype a b { name a }", Spirit).unwrap();
    assert!(named.types.len() == 1 && named.extensions.is_empty(), "a block's own name goes first");
}

#[test]
fn a_setting_is_changed_or_added_in_the_manner_of_its_script() {
    let text = "// Дым\r\n\"MainType\" \"a\"\r\n{\r\n\t\"NAME\" \"a\" // it\r\n\t\"Gravity\"\t40..-40\r\n}";
    let layout = study(text, Spirit).layout;
    let set = |part, key, value| layout.set(text, part, key, value).applied_to(text);
    assert_eq!(set(Part::Type(0), "gravity", "40..-3"), text.replace("-40", "-3"));
    assert_eq!(
        set(Part::Spray(0, 0), "spraytype", "a b"),
        text.replace("-40\r\n", "-40\r\n\t\"spraytype\" \"a b\"\r\n")
    );
    assert_eq!(set(Part::Script, "particles", "7"), text.replace("\r\n{", "\r\n\"particles\" \"7\"\r\n{"));
    let utf16: Vec<u8> = "\u{feff}// Дым".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let saved = |bytes: &[u8]| transom_core::text::encode_like(bytes, &transom_core::text::decode(bytes));
    for bytes in [&b"// \xc4\xfb\xec"[..], "\u{feff}// Дым".as_bytes(), "// Дым".as_bytes(), b"a\rb"] {
        assert_eq!(saved(bytes), bytes);
    }
    assert_eq!(saved(&utf16), "// Дым".as_bytes());
}
