//! The workspace's `AGENTS.md`.

use tiller_tests::Rig;

use crate::{assert_says, lines, text};

#[test]
fn the_model_reads_the_same_instructions_however_the_file_was_saved() {
    let (rig, clean) = (Rig::connected(), "# Règles\n\nUse tabs.");
    let windows = format!("\u{feff}{clean}\n\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("AGENTS.md", clean.as_bytes()), ("agents.md", windows.as_bytes()), ("Agents.MD", &utf16)] {
        rig.write(name, bytes);
        rig.run("Go.", "").exits(0);
        assert_says(&rig.model.last_request().all_text(), &[&format!("\n{clean}\n")]);
        std::fs::remove_file(rig.workspace.join(name)).unwrap();
    }
}

#[test]
fn instructions_are_told_again_only_when_they_change_and_the_prompt_still_only_grows() {
    let rig = Rig::connected();
    rig.write("AGENTS.md", "Use tabs.");
    rig.run("One.", "").exits(0);
    rig.resume("Two.").exits(0);
    rig.write("AGENTS.md", "Use spaces.");
    rig.resume("Three.").exits(0);
    let requests = rig.model.requests();
    assert_says(requests[2].last_user_text(), &["Use spaces."]);
    assert_eq!(requests[2].all_text().matches("Use tabs.").count(), 1);
    assert!(requests[2].extends(&requests[1]));
}

#[test]
fn long_instructions_are_cut_with_a_warning() {
    let rig = Rig::connected();
    rig.write("AGENTS.md", lines("rule", 4_000));
    assert_says(text(&rig.run("Go.", "").exits(0).event("warning")["message"]), &["AGENTS.md", "40000 bytes"]);
    assert_says(&rig.model.last_request().all_text(), &["rule line 1 ", "Read the file for the rest"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_workspace_is_not_followed() {
    let rig = Rig::connected();
    rig.write("../diary.txt", "Dear diary");
    std::os::unix::fs::symlink("../diary.txt", rig.workspace.join("AGENTS.md")).unwrap();
    assert_says(text(&rig.run("Go.", "").exits(0).event("warning")["message"]), &["AGENTS.md was not used"]);
    assert!(!rig.model.last_request().all_text().contains("Dear diary"));
}
