use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1252};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use tiller_workspace::Patch;

use crate::{Folder, enveloped, utf16};

struct Form {
    /// Enough of the language for the encoding to be recognised.
    heading: &'static str,
    words: [&'static str; 3],
    encode: fn(&str) -> Vec<u8>,
}

const ENDINGS: &[&[&str]] = &[&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n"]];
const UNICODE: [&str; 3] = ["é", "汉字", "😀"];
const FORMS: [Form; 7] = [
    Form { heading: "#", words: UNICODE, encode: |text| text.into() },
    Form { heading: "\u{feff}#", words: UNICODE, encode: |text| text.into() },
    Form { heading: "\u{feff}#", words: UNICODE, encode: |text| utf16(text, u16::to_le_bytes) },
    Form { heading: "\u{feff}#", words: UNICODE, encode: |text| utf16(text, u16::to_be_bytes) },
    Form {
        heading: "这个文件用来计算订单的总金额",
        words: ["订单", "的", "金额"],
        encode: |text| GBK.encode(text).0.into(),
    },
    Form {
        heading: "注文の合計金額を計算して画面に表示します。",
        words: ["表示", "です", "ソース"],
        encode: |text| SHIFT_JIS.encode(text).0.into(),
    },
    Form {
        heading: "déjà à la crème, garçon",
        words: ["café ", "très ", "où "],
        encode: |text| WINDOWS_1252.encode(text).0.into(),
    },
];

/// A file of distinct lines, of which a run is to be replaced.
#[derive(Debug)]
struct Case {
    form: usize,
    /// Text, trailing space and ending.
    lines: Vec<(String, &'static str, &'static str)>,
    replaced: std::ops::Range<usize>,
    new: Vec<String>,
}

fn cases() -> impl Strategy<Value = Case> {
    let words = || prop::collection::vec(0..6usize, 0..4);
    let line = (words(), prop::sample::select(&["", "", " ", "\t "][..]), any::<Index>());
    let endings = prop::sample::select(ENDINGS);
    let lines = (prop::collection::vec(line, 3..10), prop::collection::vec(words(), 0..4));
    (0..FORMS.len(), lines, endings, any::<(bool, Index, Index)>()).prop_map(|(form, lines, endings, choices)| {
        let ((old, new), (ended, first, length)) = (lines, choices);
        let [a, b, c] = FORMS[form].words;
        let spell = |label: String, words: &[usize]| {
            label + &words.iter().map(|&word| [a, b, c, "$1 ", "\\ ", "\t"][word]).collect::<String>() + ";"
        };
        let mut lines = vec![(FORMS[form].heading.to_owned(), "", endings[0])];
        for (number, (words, space, ending)) in old.iter().enumerate() {
            lines.push((spell(format!("<{number}> "), words), space, *ending.get(endings)));
        }
        if !ended {
            lines.last_mut().unwrap().2 = "";
        }
        // A line on each side is left over, to serve as context.
        let first = 2 + first.index(lines.len() - 3);
        let replaced = first..first + 1 + length.index(lines.len() - 1 - first);
        Case { form, lines, replaced, new: new.iter().map(|words| spell("new ".into(), words)).collect() }
    })
}

impl Case {
    fn stored(&self, lines: std::ops::Range<usize>) -> String {
        self.lines[lines].iter().map(|(text, space, ending)| format!("{text}{space}{ending}")).collect()
    }

    fn folder(&self) -> Folder {
        Folder::with(&[("f", (FORMS[self.form].encode)(&self.stored(0..self.lines.len())))])
    }

    /// The lines as a model would type them, with one of context on each side.
    fn typed(&self, kept: &str, removed: Option<&str>, added: Option<&str>) -> String {
        let old = self.lines[self.replaced.clone()].iter().filter_map(|line| Some(format!("{}{}", removed?, line.0)));
        let new = self.new.iter().filter_map(|line| Some(format!("{}{line}", added?)));
        let context = |line: usize| [format!("{kept}{}", self.lines[line].0)];
        let lines =
            context(self.replaced.start - 1).into_iter().chain(old).chain(new).chain(context(self.replaced.end));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// Each new line ends as the line that it replaces did, and any further ones as the last of those.
    fn expected(&self) -> Vec<u8> {
        let ending = |index: usize| self.lines[(self.replaced.start + index).min(self.replaced.end - 1)].2;
        let middle: String = self.new.iter().enumerate().map(|(index, line)| line.clone() + ending(index)).collect();
        let (before, after) = (self.stored(0..self.replaced.start), self.stored(self.replaced.end..self.lines.len()));
        (FORMS[self.form].encode)(&(before + &middle + &after))
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_leaves_all_other_bytes(case in cases()) {
        let mut folder = case.folder();
        folder.edit("f", &case.typed("", Some(""), None), &case.typed("", None, Some("")))?;
        prop_assert_eq!(folder.bytes("f"), case.expected());
    }

    #[test]
    fn a_patch_leaves_all_other_bytes(case in cases()) {
        let mut folder = case.folder();
        folder.patch(&format!("*** Update File: f\n@@\n{}", case.typed(" ", Some("-"), Some("+"))))?;
        prop_assert_eq!(folder.bytes("f"), case.expected());
    }

    #[test]
    fn an_edit_of_any_span_is_plain_replacement(before in "[ab \né]{0,12}", old in "[ab \né]{0,6}", after in "[ab \né]{0,12}", new in "[ab \né]{0,8}", crlf: bool, at: Index) {
        let stored = |text: String| if crlf { format!("\n{text}").replace('\n', "\r\n") } else { text };
        let mut old = old;
        old.insert(old.floor_char_boundary(at.index(old.len() + 1)), '@');
        let mut folder = Folder::with(&[("f", stored(format!("{before}{old}{after}")))]);
        folder.edit("f", &old, &new)?;
        prop_assert_eq!(folder.text("f"), stored(format!("{before}{new}{after}")));
    }

    #[test]
    fn a_rewrite_gives_the_text_asked_for(old in "[ab \né]{0,20}", new in "[ab \né]{0,20}") {
        let mut folder = Folder::with(&[("f", old)]);
        folder.read("f")?;
        folder.write("f", &new)?;
        prop_assert_eq!(folder.text("f"), new);
    }

    #[test]
    fn an_added_file_holds_its_lines_even_if_they_look_like_a_patch(lines in prop::collection::vec(r"\*\*\* End Patch|\*\*\* Delete File: f|@@|\PC{0,8}", 0..6)) {
        let mut folder = Folder::with(&[("f", "")]);
        folder.patch(&format!("*** Add File: g\n{}", lines.iter().map(|line| format!("+{line}\n")).collect::<String>()))?;
        prop_assert_eq!(folder.text("g"), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    #[test]
    fn any_patch_is_applied_or_leaves_everything_as_it_was(text in "[ab \r\né]{0,10}", lines in prop::collection::vec(r"\*\*\* (Add File|Update File|Delete File|Move to): [fg]|\*\*\* End of File|@@ ?[ab]?|[-+ ][abé]?|[-+][ab]|é|", 0..7)) {
        let mut folder = Folder::with(&[("f", &text)]);
        let sections = format!("*** Update File: f\n{}", lines.join("\n"));
        match folder.patch(&sections) {
            Ok(applied) => {
                let declared = Patch::parse(&enveloped(&sections))?.paths(&folder.root)?;
                prop_assert!(applied.files.iter().all(|file| declared.contains(&folder.path(&file.path))));
            }
            Err(_) => prop_assert_eq!((folder.names(), folder.text("f")), (vec!["f".into()], text)),
        }
    }
}
