use image::ImageFormat;
use transom_codecs::sprite::Sprite;
use transom_core::Texture;

use crate::fixtures::*;

#[test]
fn every_image_format_gives_its_colours() {
    let first = |bytes: Vec<u8>, extension| Texture::read(&bytes, extension).unwrap().texels[0];
    assert_eq!(first(png([1, 2, 3, 4]), "jpg"), [1, 2, 3, 4], "content counts for more than the ending");
    assert_eq!(first(encoded(ImageFormat::Tga), "tga"), [200, 100, 50, 255]);
    assert!(first(encoded(ImageFormat::Jpeg), "jpg")[0].abs_diff(200) < 4);
    assert_eq!(first(red_dxt1(), "dds"), [255, 0, 0, 255]);
    let bgr = |flags, bits, alpha| dds([flags, 0, bits, 0xff0000, 0xff00, 0xff, alpha], &[1, 2, 3, 4].repeat(16));
    assert_eq!(first(bgr(0x41, 32, 0xff000000), "dds"), [3, 2, 1, 4]);
    assert_eq!(first(bgr(0x40, 32, 0), "dds"), [3, 2, 1, 255]);
    assert_eq!(first(bgr(0x40, 24, 0), "dds"), [3, 2, 1, 255]);
    let grey = |flags, bits, alpha| dds([flags, 0, bits, 0xff, 0, 0, alpha], &[9, 7].repeat(16));
    assert_eq!(first(grey(0x20000, 8, 0), "dds"), [9, 9, 9, 255]);
    assert_eq!(first(grey(0x20001, 16, 0xff00), "dds"), [9, 9, 9, 7]);
}

#[test]
fn a_sprites_format_decides_its_alpha() {
    let texels = |format| Sprite::read(&half_life_sprite(format), "spr").unwrap().images[0].texels.clone();
    assert_eq!(texels(1), [[1, 0, 7, 255], [255, 0, 7, 255]]);
    assert_eq!(texels(2), [[255, 0, 7, 1], [255, 0, 7, 255]]);
    assert_eq!(texels(3), [[1, 0, 7, 255], [0; 4]]);
    let quake = [b"IDSP".to_vec(), words(&[1, 2, 0, 2, 1, 1, 0, 0, 0, 0, 0, 2, 1]), vec![251, 255]].concat();
    assert_eq!(Sprite::read(&quake, "spr").unwrap().images[0].texels, [[255, 0, 0, 255], [0; 4]]);
    assert_eq!(Sprite::read(&Sprite::placeholder().write(), "spr").unwrap(), *Sprite::placeholder());
}

#[test]
fn frames_wrap_and_groups_follow_the_clock() {
    let sprite = Sprite::read(&half_life_sprite(0), "spr").unwrap();
    assert_eq!([0.9, 1.0, 2.0, 2.5, -0.5, 1e30].map(|frame| sprite.image_index(frame, 0.0)), [0, 1, 1, 0, 1, 0]);
    assert_eq!([0.05, 0.2, 0.35].map(|clock| sprite.image_index(1.0, clock)), [1, 2, 1]);
}

#[test]
fn a_wad_gives_its_textures_by_name_with_holes_where_the_name_asks() {
    use transom_assets::Source;
    for half_life in [true, false] {
        let files =
            transom_assets::Memory::from_iter(transom_codecs::wad::read(&crate::fixtures::wad(half_life)).unwrap());
        let path = files.find(&"wad/{GRATE.tga".into()).unwrap();
        let image = transom_core::Texture::read(&files.read(&path).unwrap(), "tga").unwrap();
        assert_eq!((image.width, image.at(0, 0)[3], image.at(1, 0)[3]), (16, 0, 255));
        assert_eq!(image.at(5, 5) == [1, 2, 3, 255], half_life, "only WAD3 has a palette of its own");
    }
}
