//! Reading images with the real Tesseract.

use process::Environment;
use tiller_workspace::ocr::recognise;

const IMAGE: &[u8] = include_bytes!("images/two-languages.png");

/// Wine has no Tesseract.
#[cfg(unix)]
#[tokio::test]
async fn english_and_chinese_are_read_from_one_image() {
    let text = tokio::spawn(async { recognise(IMAGE, &Environment::inherited()).await }).await.unwrap();
    assert_eq!(text.unwrap(), "Build failed with error 42\n请检查网络连接后重试");
}

#[cfg(unix)]
#[tokio::test]
async fn without_tesseract_the_answer_says_how_to_install_it() {
    let refusal = recognise(IMAGE, &Environment::inherited().with("PATH", "")).await.unwrap_err();
    assert!(refusal.0.contains("install tesseract-ocr"), "{refusal}");
}

#[tokio::test]
async fn a_list_of_files_and_a_broken_image_are_refused() {
    let list = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/images/two-languages.png\n");
    for bytes in [list.as_bytes(), &IMAGE[..100]] {
        assert!(recognise(bytes, &Environment::inherited()).await.is_err());
    }
}
