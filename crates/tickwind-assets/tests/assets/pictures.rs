use crate::fixtures::*;
use png::ColorType;
use serde_json::json;
use tickwind_assets::{Asset, Error, Image, Limits};

fn decode(bytes: &[u8]) -> Result<Image, Error> {
    let mut gltf = Gltf::new(&TRIANGLE);
    let view = gltf.view(bytes);
    gltf.texture(json!({"bufferView": view}));
    gltf.load().map(|mut model| model.images.remove(0))
}

/// A baseline JPEG, 8 pixels wide and of `blocks` grey squares, each with only a DC coefficient.
fn grey_jpeg(blocks: u8) -> Vec<u8> {
    let segment = |marker, body: &[u8]| [&[0xff, marker, 0, body.len() as u8 + 2], body].concat();
    // Each Huffman table has a single code, the bit 0: for DC a 6-bit difference, for AC the end.
    let table = |class, symbol| segment(0xc4, &[&[class, 1][..], &[0; 15], &[symbol]].concat());
    [
        vec![0xff, 0xd8],
        segment(0xdb, &[&[0][..], &[8; 64]].concat()),
        segment(0xc0, &[8, 0, 8 * blocks, 0, 8, 1, 1, 0x11, 0]),
        table(0x00, 6),
        table(0x10, 0),
        segment(0xda, &[1, 1, 0, 0, 63, 0]),
        // Each block is 40 lighter than the last, which at first is 128.
        vec![40 << 1; blocks.into()],
        vec![0xff, 0xd9],
    ]
    .concat()
}

#[test]
fn every_kind_of_png_becomes_rgba() {
    for (color, pixels, rgba) in [
        (ColorType::Grayscale, &[9][..], [9, 9, 9, 255]),
        (ColorType::GrayscaleAlpha, &[9, 4], [9, 9, 9, 4]),
        (ColorType::Rgb, &[1, 2, 3], [1, 2, 3, 255]),
        (ColorType::Rgba, &[1, 2, 3, 4], [1, 2, 3, 4]),
    ] {
        assert_eq!(decode(&png(2, color, &pixels.repeat(6))).unwrap().rgba, rgba.repeat(6));
    }
}

#[test]
fn a_jpeg_is_decoded() {
    let want = [[168, 168, 168, 255].repeat(64), [208, 208, 208, 255].repeat(64)].concat();
    let image = decode(&grey_jpeg(2)).unwrap();
    assert_eq!((image.width, image.height, image.rgba), (8, 16, want.clone()));

    let mut flawed = grey_jpeg(2);
    flawed.splice(71..71, [1; 5]);
    assert_eq!(decode(&flawed).unwrap().rgba, want, "stray bytes between two segments");
    let long = grey_jpeg(30);
    assert_refused(decode(&long[..long.len() - 20]), "it is cut short");
}

#[test]
fn a_webp_is_chosen_over_its_fallback() {
    let mut webp = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut webp);
    encoder.encode(&[1, 2, 3, 4, 5, 6], 2, 1, image_webp::ColorType::Rgb8).unwrap();
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.texture(json!({"uri": "absent.png"}));
    gltf.push("images", json!({"uri": "a.webp"}));
    gltf.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
    let model = read_model(&[("a.glb", &gltf.glb()), ("a.webp", &webp)]).unwrap();
    assert_eq!(
        (&model.images[0].rgba[..], model.warnings.len()),
        (&[1, 2, 3, 255, 4, 5, 6, 255][..], 0)
    );
}

#[test]
fn a_missing_picture_is_a_placeholder_and_one_warning() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.texture(json!({"uri": "skins/lost.png"}));
    gltf.json["materials"][0]["emissiveTexture"] = json!({"index": 0});
    let model = gltf.load().unwrap();
    assert_eq!(
        model.warnings,
        ["picture \"skins/lost.png\" is a placeholder: there is no such file"]
    );
    assert_eq!(model.images[0].rgba, Image::placeholder().rgba);
}

#[test]
fn a_cut_or_oversized_picture_is_refused() {
    let picture = png(9, ColorType::Grayscale, &[7; 81]);
    for cut in [&picture[..45], &grey_jpeg(2)[..100]] {
        assert_refused(decode(cut), "images[0]: picture \"0\": it is cut or corrupt");
    }
    let mut limits = Limits::default();
    limits.image_side = 8;
    assert_refused(Asset::read(&files(&[("a", &picture)]), "a", &limits), "a: it is 9×9 pixels");
}

#[test]
fn bmp_and_tga_are_read_from_the_bottom_row_up() {
    // One column: red at the bottom, and blue above it.
    let words = [62, 0, 54, 40, 1, 2, 1 | 24 << 16, 0, 8, 0, 0, 0, 0_u32].map(u32::to_le_bytes);
    let bmp = [&b"BM"[..], words.as_flattened(), &[0, 0, 255, 0, 255, 0, 0, 0]].concat();
    let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, 0];
    let tga = [&header[..], &[0, 0, 255, 0, 255, 0, 0, 0]].concat();
    for file in [bmp, tga] {
        assert_eq!(decode(&file).unwrap().rgba, [0, 0, 255, 255, 255, 0, 0, 255]);
    }
}
