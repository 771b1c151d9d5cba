//! Text that cannot drive a terminal.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tiller_process::plain;

#[test]
fn sequences_go_whole_and_the_words_around_them_stay() {
    for (given, kept) in [
        ("\x1b[1;31mred\x1b[0m\tok\r\n", "red\tok\n"),
        ("\x1b]0;title\x07a\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\", "alink"),
        ("\u{9b}2Ja\u{9d}52;c;AAAA\u{9c}b", "ab"),
        ("\x1b(Ba\x1b7b\x1bP+q\x1b\\c\0\x7f", "abc"),
        ("\x1b]never closed\nnext", "\nnext"),
        ("a\u{202e}b\u{2066}c \x1b世界 👩‍💻", "abc 世界 👩‍💻"),
        ("cut\x1b[3", "cut"),
    ] {
        assert_eq!(plain(given), kept);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_control_survives_and_no_line_is_lost(text in "[\\x00-\\x1b\\x1b\\[\\]P;0-9m\\\\ (\n\u{80}-\u{9f}é世\u{202e}]{0,60}") {
        let kept = plain(&text);
        prop_assert!(kept.chars().all(|c| c == '\n' || c == '\t' || !(c.is_control() || c == '\u{202e}')), "{:?}", kept);
        prop_assert_eq!(kept.matches('\n').count(), text.matches('\n').count());
    }
}
