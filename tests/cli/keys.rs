//! A key goes to its server, and nowhere else.

use protocol::Protocol;
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, command};

const KEY: &str = "made-up-0123456789-wxyz";

fn keyed() -> Rig {
    let rig = Rig::around(ScriptedModel::start().requiring_key(KEY));
    rig.connect("main", Protocol::OpenAiChat, "--key-env SHOP_MODEL");
    rig
}

#[track_caller]
fn assert_not_stored(rig: &Rig) {
    assert_eq!(rig.stored_in(KEY), [""; 0]);
}

#[test]
fn commands_get_no_profiles_key_under_any_name() {
    let rig = keyed();
    rig.connect("unused", Protocol::Gemini, "--key-env SPARE_MODEL");
    rig.model.script([Step::shell(command::LIST_VARIABLES)]);
    let run = rig.run("Go.", "--trust full").env("SHOP_MODEL", KEY).env("SPARE_MODEL", "short");
    run.env("SHOP_COPY", format!("Bearer {KEY}")).env("SHOP_COLOUR", "green").exits(0);
    let variables = rig.model.last_request().results()[0].text.clone();
    assert_says(&variables, &["SHOP_COLOUR=green"]);
    assert!(["SHOP_MODEL", "SPARE_MODEL", "SHOP_COPY"].iter().all(|name| !variables.contains(name)), "{variables}");
}

#[test]
fn a_key_in_a_file_or_a_prompt_is_not_sent_printed_or_stored() {
    let rig = keyed();
    for name in ["notes.txt", "AGENTS.md"] {
        rig.write(name, format!("The key is {KEY}.\n"));
    }
    let edit = json!({ "path": "notes.txt", "edits": [{ "old": "The key", "new": "Our key" }] });
    rig.model.script([Step::read("notes.txt"), Step::shell(&command::print("notes.txt")), Step::call("edit", edit)]);
    let run = rig.run(&format!("Is {KEY} right?"), "--trust full --attach notes.txt").env("SHOP_MODEL", KEY).exits(0);
    let (sent, export) = (rig.model.last_request().all_text(), rig.tiller("sessions export latest").exits(0).stdout);
    assert_says(&sent, &["The key is [key hidden]."]);
    assert!(![sent, export, run.stdout, run.stderr].concat().contains(KEY));
    // A checkpoint is an exact copy of the user's own file.
    assert!(rig.stored_in(KEY).iter().all(|name| name.starts_with("checkpoints.db")), "{:?}", rig.stored_in(KEY));
    assert_eq!(rig.read("notes.txt"), format!("Our key is {KEY}.\n"));
}

#[test]
fn a_key_in_long_output_is_not_stored() {
    let rig = keyed();
    // Ignored, so that no checkpoint copies it.
    rig.write(".gitignore", "*.log\n");
    rig.write("long.log", format!("{0}{KEY}\n{0}", crate::lines("log", 2_000)));
    rig.model.script([Step::shell(&command::print("long.log"))]);
    rig.run("Go.", "--trust full").env("SHOP_MODEL", KEY).exits(0);
    assert_not_stored(&rig);
}

#[test]
fn the_mask_is_never_written_over_the_key() {
    let rig = keyed();
    rig.write("notes.txt", format!("key={KEY}\n"));
    rig.model.script([Step::read("notes.txt"), Step::write("notes.txt", "key=[key hidden]\nmore\n")]);
    assert_eq!(rig.run("Go.", "").env("SHOP_MODEL", KEY).exits(0).statuses(), ["ok", "error"]);
    assert_eq!(rig.read("notes.txt"), format!("key={KEY}\n"));
}

#[test]
fn a_key_is_masked_in_its_profile_and_in_a_servers_error() {
    let rig = keyed();
    let shown = rig.tiller("models show").env("SHOP_MODEL", KEY).exits(0).stdout;
    assert_says(&shown, &["$SHOP_MODEL ••••wxyz"]);
    rig.model.script([Step::error(401, format!("{KEY} was revoked."))]);
    let run = rig.tiller("run Go").env("SHOP_MODEL", KEY).exits(1);
    assert_says(&run.stderr, &["was revoked"]);
    assert!(!(shown + &run.stderr).contains(KEY));
    assert_not_stored(&rig);
}

#[test]
fn no_variable_is_read_unless_the_profile_names_it() {
    let rig = keyed();
    assert_says(&rig.run("Go.", "").env("OPENAI_API_KEY", KEY).exits(2).stderr, &["SHOP_MODEL", "not set"]);
    rig.tiller("models edit main --no-key --no-verify").exits(0);
    assert_eq!(rig.run("Go.", "").env("OPENAI_API_KEY", KEY).exits(1).failure(), "key_refused");
}

#[test]
fn a_key_put_where_a_variables_name_belongs_is_refused_and_not_repeated() {
    let rig = keyed();
    let by_flag = rig.tiller("models edit main --no-verify --key-env").arg(KEY).exits(2);
    rig.write(rig.config(), rig.read(rig.config()).replace("{ env = \"SHOP_MODEL\" }", &format!("{KEY:?}")));
    let by_file = rig.tiller("run Go").exits(2);
    assert_says(&by_file.stderr, &["a key cannot be kept here"]);
    assert!(!(by_flag.stderr + &by_file.stderr).contains(KEY));
}

/// Windows always has a keychain.
#[cfg(target_os = "linux")]
#[test]
fn without_a_keychain_a_key_is_not_saved_at_all() {
    let rig = Rig::connected();
    let refused = rig.adding("other", Protocol::Anthropic, "--key-stdin --no-verify").stdin(KEY).exits(1);
    assert_says(&refused.stderr, &["keychain", "--key-env"]);
    assert_eq!(crate::column(&rig.query("models list"), "name"), ["main"]);
    assert_not_stored(&rig);
}

#[test]
fn a_key_in_a_queued_message_a_reason_or_a_title_is_not_stored() {
    let rig = keyed();
    rig.model.script([Step::write("a.txt", "")]);
    let id = rig.run("Go.", "--trust ask").env("SHOP_MODEL", KEY).exits(3).approvals().remove(0);
    for words in [&format!("approvals deny {id} --reason"), "sessions send latest", "sessions rename latest"] {
        rig.tiller(words).arg(format!("Try {KEY}.")).env("SHOP_MODEL", KEY).exits(0);
        assert_eq!(rig.stored_in(KEY), [""; 0], "{words}");
    }
}

#[test]
fn a_key_that_the_model_writes_out_is_not_printed() {
    let rig = keyed();
    rig.model.script([Step::text(format!("It is {KEY}.")).in_chunks([usize::MAX])]);
    let printed = rig.run("Go.", "").env("SHOP_MODEL", KEY).exits(0).stdout
        + &rig.tiller("sessions show latest").env("SHOP_MODEL", KEY).exits(0).stdout;
    assert!(printed.contains("It is [key hidden].") && !printed.contains(KEY), "{printed}");
}
