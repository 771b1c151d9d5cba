//! `config.toml`, as Tiller and people write it.

use protocol::Protocol;
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, column};

fn handwritten(rig: &Rig) -> String {
    let address = rig.model.base_url(Protocol::Anthropic);
    format!(
        "# Mine.\ndefault_trust = \"ask\" # careful\n\n# The office's.\n[models.work]\n\
         protocol = \"anthropic_messages\"\nbase_url = \"{address}\"\nmodel = \"scripted\" # cheap\n"
    )
}

#[test]
fn a_setting_takes_effect_until_it_is_unset() {
    let rig = Rig::connected();
    rig.tiller("config set default_trust read_only").exits(0);
    rig.tiller("config set max_steps 1").exits(0);
    rig.model.script([Step::write("a.txt", "")]);
    let run = rig.run("Go.", "").exits(1);
    assert_eq!((run.statuses(), run.failure()), (vec![json!("denied")], json!("step_limit")));
    rig.tiller("config unset max_steps").exits(0);
    assert_eq!(rig.tiller("config get max_steps").exits(0).stdout, "500\n");
}

#[test]
fn a_silent_stream_is_given_up_after_the_idle_timeout() {
    let rig = Rig::connected();
    rig.tiller("config set model_idle_timeout_seconds 2").exits(0);
    rig.model.script([Step::text("Never finished.").stalled_after(40)]);
    let run = rig.run("Go.", "").exits(0);
    assert_eq!(run.event("model.retrying")["attempt"], 2);
    assert_eq!(run.event("run.completed")["text"], "Done.");
}

#[test]
fn a_value_that_makes_no_sense_changes_nothing() {
    let rig = Rig::connected();
    let before = rig.read(rig.config());
    for setting in ["max_steps 0", "max_steps many", "default_trust total", "default_model absent", "colour red"] {
        rig.tiller(&format!("config set {setting}")).exits(2);
    }
    assert_eq!(rig.read(rig.config()), before);
}

#[test]
fn changes_keep_comments_and_line_endings() {
    for ending in ["\n", "\r\n"] {
        let rig = Rig::around(ScriptedModel::start());
        let written = handwritten(&rig).replace('\n', ending);
        rig.write(rig.config(), &written);
        rig.tiller("config set default_trust full").exits(0);
        assert_eq!(rig.read(rig.config()), written.replace("\"ask\"", "\"full\""));

        rig.tiller("models edit work --model larger --rename office --no-verify").exits(0);
        rig.connect("other", Protocol::Ollama, "--no-key");
        let kept = ["# Mine.", &format!("# The office's.{ending}[models.office]"), "\"larger\" # cheap"];
        assert_says(&rig.read(rig.config()), &kept);
    }
}

#[test]
fn the_file_means_the_same_however_an_editor_saved_it() {
    let rig = Rig::around(ScriptedModel::start());
    let clean = handwritten(&rig);
    let meaning = |bytes: &[u8]| {
        rig.write(rig.config(), bytes);
        (rig.query("config show"), rig.query("models list"))
    };
    let expected = meaning(clean.as_bytes());
    assert_eq!(expected.0["default_trust"], "ask");
    let windows = format!("\u{feff}\n{clean}\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shouted = clean.replace("\"ask\"", "\"Ask\"").replace("anthropic_messages", "ANTHROPIC_MESSAGES");
    for bytes in [windows.as_bytes(), &utf16, shouted.as_bytes()] {
        assert_eq!(meaning(bytes), expected);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_pointed_into_and_never_overwritten() {
    let rig = Rig::around(ScriptedModel::start());
    for broken in ["# Mine.\n[models.work\n", "# Mine.\ndefault_trust = \"total\"\n"] {
        rig.write(rig.config(), broken);
        let add = rig.adding("main", Protocol::Ollama, "--no-key --no-verify");
        for command in [rig.tiller("run Go"), rig.tiller("config set max_steps 5"), add] {
            assert_says(&command.exits(2).stderr, &["config.toml, line 2"]);
        }
        assert_eq!(rig.read(rig.config()), broken);
    }
}

#[test]
fn a_broken_profile_or_unknown_setting_is_reported_and_spoils_nothing_else() {
    let rig = Rig::around(ScriptedModel::start());
    rig.write(rig.config(), format!("max_step = 3\n{}[models.bad]\nprotocol = \"smoke\"\n", handwritten(&rig)));
    assert_says(&json!(rig.run("Go.", "").exits(0).all("warning")).to_string(), &["max_step", "models.bad"]);
    assert_eq!(rig.run("Go.", "--model bad").exits(2).failure(), "invalid_config");
}

#[test]
fn processes_that_save_at_once_lose_nothing() {
    let rig = Rig::around(ScriptedModel::start());
    let add = |number| rig.adding(&format!("m{number}"), Protocol::Ollama, "--no-key --no-verify").start();
    let saving: Vec<_> = (0..8).map(add).chain([rig.tiller("config set max_steps 9").start()]).collect();
    for process in saving {
        process.exits(0);
    }
    let defaults = column(&rig.query("models list"), "default");
    assert_eq!((defaults.len(), defaults.iter().filter(|default| **default == true).count()), (8, 1));
    assert_eq!(rig.query("config get max_steps"), 9);
}

#[cfg(unix)]
#[test]
fn a_file_linked_into_dotfiles_stays_a_link() {
    let rig = Rig::connected();
    std::fs::rename(rig.config(), rig.workspace.join("dotfile.toml")).unwrap();
    std::os::unix::fs::symlink(rig.workspace.join("dotfile.toml"), rig.config()).unwrap();
    rig.tiller("config set max_steps 9").exits(0);
    assert_says(&rig.read("dotfile.toml"), &["max_steps = 9"]);
}
