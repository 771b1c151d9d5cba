//! Taking changes back, and undoing that.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::*;

#[test]
fn the_model_is_told_of_a_revert_and_a_later_rewind_still_works() {
    let shop = Shop::plain();
    shop.write("a.txt", numbered(&[]));
    shop.turn([Step::read("a.txt"), Step::write("a.txt", &numbered(&[2, 20]))]);
    shop.revert("turn", "a.txt", Some(&[1])).unwrap();
    assert_eq!(shop.read("a.txt"), numbered(&[2]).as_bytes());

    shop.turn([]);
    assert!(shop.model.last_request().all_text().contains("The user restored files"));
    let rewind = json!({ "before": { "turn": 2 }, "scope": "both", "leave_out": [], "force": false });
    shop.call::<Value>("sessions.rewind", rewind).unwrap();
    assert_eq!(shop.read("a.txt"), numbered(&[]).as_bytes());
}

#[test]
fn a_revert_is_refused_whole_when_one_file_has_changed_since_it_was_shown() {
    let shop = Shop::repository(&[("a.txt", b"1\n"), ("b.txt", b"1\n")]);
    shop.write("a.txt", "2\n");
    shop.write("b.txt", "2\n");
    let files: Vec<_> = shop.list("tree").iter().map(|summary| json!({ "file": summary.file })).collect();
    shop.write("b.txt", "3\n");

    let refusal = shop.call::<String>("changes.revert", json!({ "scope": "tree", "files": files })).unwrap_err();
    assert_eq!((refusal.code, &*refusal.message), (ErrorCode::ChangeRefused, "b.txt has changed since it was shown."));
    assert_eq!([shop.read("a.txt"), shop.read("b.txt")], [b"2\n", b"3\n"]);
}

#[test]
fn reverts_are_undone_one_by_one_but_never_over_a_later_edit() {
    let shop = Shop::repository(&[("a.txt", numbered(&[]).as_bytes())]);
    shop.write("a.txt", numbered(&[2, 20]));
    shop.write("new.txt", "only copy");
    let reverts = [("a.txt", Some(&[0][..])), ("new.txt", None), ("a.txt", Some(&[0]))];
    let reverts = reverts.map(|(path, hunks)| shop.revert("tree", path, hunks).unwrap());
    assert!(shop.list("tree").is_empty());

    shop.git("commit --allow-empty -m Meanwhile");
    shop.undo(&reverts[2]).unwrap();
    shop.undo(&reverts[1]).unwrap();
    assert_eq!([shop.read("a.txt"), shop.read("new.txt")], [numbered(&[20]).as_bytes(), b"only copy"]);
    shop.write("a.txt", "mine");
    assert_eq!(shop.undo(&reverts[0]).unwrap_err().code, ErrorCode::ChangeRefused);
    assert_eq!(shop.read("a.txt"), b"mine");
}

#[test]
fn reverting_any_hunks_and_undoing_gives_exact_bytes() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [Encode; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let shop = Shop::repository(&[]);
    // Each place differs in its own way, and is far enough from the next to be a hunk of its own.
    let places = prop::collection::vec((0..3_usize, 0..3_usize, any::<bool>()), 1..5);
    let endings = prop::sample::select(&[["\n", "\n"], ["\r\n", "\r\n"], ["\r", "\r"], ["\n", "\r\n"]][..]);
    let cases = (places, 0..encodings.len(), endings, any::<[bool; 2]>());
    let config = Config { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let checked = TestRunner::new(config).run(&cases, |(places, encoding, endings, ends_open)| {
        let file = |is_old: &dyn Fn(usize) -> bool| {
            let mut text = String::new();
            for (place, &(removed, added, _)) in places.iter().enumerate() {
                let is_last = place + 1 == places.len();
                let (word, count) = if is_old(place) { ("vieux é", removed) } else { ("süß", added) };
                let count = count.max(usize::from(is_last || removed + added == 0));
                let shared = (0..8).filter(|_| place > 0).map(|n| format!("même {place} {n}"));
                for (n, line) in shared.chain((0..count).map(|n| format!("{word} {place} {n}"))).enumerate() {
                    text += &(line + endings[n % 2]);
                }
                if is_last && ends_open[usize::from(is_old(place))] {
                    text.truncate(text.trim_end().len());
                }
            }
            encodings[encoding](&text)
        };
        shop.write("a.txt", file(&|_| true));
        shop.git("add .");
        shop.git("commit --allow-empty -m Old");
        shop.write("a.txt", file(&|_| false));
        prop_assert_eq!(shop.summary("tree", "a.txt").hunks.len(), places.len());

        let chosen: Vec<u32> = (0..places.len() as u32).filter(|&place| places[place as usize].2).collect();
        let revert = shop.revert("tree", "a.txt", Some(&chosen)).unwrap();
        prop_assert_eq!(shop.read("a.txt"), file(&|place| places[place].2));
        if !chosen.is_empty() {
            shop.undo(&revert).unwrap();
        }
        prop_assert_eq!(shop.read("a.txt"), file(&|_| false));
        Ok(())
    });
    checked.unwrap();
}
