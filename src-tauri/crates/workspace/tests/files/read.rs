use std::io::Cursor;

use image::{ImageEncoder, ImageFormat, RgbImage, codecs::jpeg::JpegEncoder};
use tiller_workspace::{Reading, picture, read};

use crate::{Folder, assert_refused, utf16};

#[test]
fn lines_are_numbered_the_same_whatever_the_files_form() {
    let mut folder = Folder::with(&[("lf", "é\nb\n"), ("crlf", "\u{feff}é\r\nb"), ("cr", "é\rb\r"), ("empty", "")]);
    for name in ["lf", "crlf", "cr"] {
        assert_eq!(folder.read(name).unwrap(), "1\té\n2\tb");
    }
    folder.put("wide", utf16("\u{feff}é\r\n", u16::to_le_bytes));
    assert_eq!(folder.read("wide").unwrap(), "1\té\n[Encoding: UTF-16LE.]");
    assert_eq!(folder.read("empty").unwrap(), "[The file is empty.]");
    assert_eq!(folder.read_part("lf", 1, 1).unwrap(), "1\té\n[Lines 1-1 of 2. Continue with offset=2.]");
    assert_refused(folder.read_part("lf", 3, 1), "only 2 lines");
    assert_refused(folder.read_part("lf", u64::MAX, u64::MAX), "only 2 lines");
}

#[test]
fn pages_fit_the_budget_and_together_show_every_line() {
    let lines: Vec<_> = (0..60).map(|number| "汉".repeat(number * number / 8)).collect();
    let folder = Folder::with(&[("f", lines.join("\n"))]);
    let mut next = 1;
    while next <= 60 {
        let reading = read(&folder.root, &folder.path("f"), Some(next), None, 1_000).unwrap();
        let Reading::Text { text, first, last, .. } = reading else { panic!("not text") };
        assert!(text.len() <= 1_000 && first == next && last >= first && !text.contains('\u{fffd}'), "{text}");
        next = last + 1;
    }
}

#[test]
fn a_line_deep_in_a_streamed_file_is_found() {
    let log: String = (1..=400_000).map(|number| format!("line {number}\n")).collect();
    let mut folder = Folder::with(&[("log", log)]);
    let text = folder.read_part("log", 399_998, 2).unwrap();
    assert!(
        text.starts_with("399998\tline 399998\n399999\tline 399999\n[") && text.contains("offset=400000"),
        "{text}"
    );
}

#[test]
fn what_cannot_be_read_says_what_to_do() {
    let mut folder = Folder::with(&[("src/util/dates.ts", ""), ("blob", "\0\x01")]);
    assert_refused(folder.read("blob"), "binary file (2 bytes)");
    assert_refused(folder.read("src"), "Use list");
    for guess in ["src/util/dates.js", "src/utils/dates.ts", "dates.ts"] {
        assert_refused(folder.read(guess), "Similar: src/util/dates.ts");
    }
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    RgbImage::new(width, height).write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png).unwrap();
    bytes
}

fn sides_as_sent(bytes: Vec<u8>) -> (u32, u32) {
    let image = image::load_from_memory(&picture(bytes).unwrap().unwrap().bytes).unwrap();
    (image.width(), image.height())
}

#[test]
fn a_small_image_passes_unchanged_whatever_its_name() {
    let folder = Folder::with(&[("shot.txt", png(4, 2))]);
    let Ok(Reading::Image(picture)) = read(&folder.root, &folder.path("shot.txt"), None, None, 1_000) else { panic!() };
    assert_eq!((picture.media_type, picture.bytes), ("image/png", png(4, 2)));
}

#[test]
fn a_large_image_shrinks_and_a_turned_one_stands_upright() {
    assert_eq!(sides_as_sent(png(4_000, 10)), (2_000, 5));
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    encoder.encode_image(&RgbImage::new(16, 8)).unwrap();
    assert_eq!(sides_as_sent(bytes), (8, 16));
}

#[test]
fn damaged_and_enormous_images_are_refused_and_text_is_no_image() {
    assert_refused(picture(png(50, 50)[..45].to_vec()), "damaged");
    let enormous_gif = b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
    assert_refused(picture(enormous_gif.to_vec()), "too many pixels");
    assert!(picture(b"BMW parts\n".to_vec()).unwrap().is_none());
}
