//! Making room in the prompt: by itself, after an overflow, and by hand.

use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::Rig;
use tiller_tests::model::{ScriptedModel, Step};

use crate::{assert_says, column, lines};

const TASK: &str = "Study the files, and never touch vendor/.";
const NOTES: &str = "So far the files were dull.";

/// The server's window need not be the one that the profile claims.
fn with_window(protocol: Protocol, real: u64, claimed: u64) -> Rig {
    let rig = Rig::around(ScriptedModel::start().with_context_window(real));
    rig.connect("main", protocol, &format!("--no-key --context-window {claimed}"));
    rig.model.answer_purpose("compaction", NOTES);
    rig.write("AGENTS.md", "Use tabs.");
    rig.write("data.txt", lines("data", 80));
    rig
}

/// Steps that fill the prompt with the model's own words, which only a summary can shorten.
fn musings(count: usize) -> impl Iterator<Item = Step> {
    (0..count).map(|number| {
        let musing = Step::text(lines(&format!("musing {number}"), 50)).thinking("Hm.");
        musing.and_call("read", json!({ "path": "data.txt", "limit": 20 }))
    })
}

#[test]
fn old_output_is_hidden_first_which_needs_no_model() {
    let rig = with_window(Protocol::Anthropic, 20_000, 20_000);
    rig.model.script(vec![Step::read("data.txt").thinking("Again."); 20]);
    assert_eq!(column(&json!(rig.run(TASK, "").exits(0).all("context.compacted")), "summarised"), [false]);
    assert!(rig.model.side_requests("compaction").is_empty());
    let last = rig.model.last_request();
    assert_says(&last.all_text(), &["Old output, hidden"]);
    assert_says(&last.results()[0].text, &["data line 80 "]);
}

#[test]
fn a_long_run_stays_under_four_fifths_of_8000_tokens_and_keeps_what_matters() {
    for &protocol in Protocol::ALL {
        let rig = with_window(protocol, 8_000, 8_000);
        let plan = Step::call("todo", json!({ "items": [{ "text": "Count the carts", "status": "active" }] }));
        rig.model.script([plan]).script(musings(16));
        let run = rig.run(TASK, "").exits(0);
        assert!((2..=6).contains(&run.all("context.compacted").len()), "{protocol}: {}", run.stdout);
        assert!(rig.model.requests().iter().all(|request| request.tokens() < 6_400), "{protocol}");

        let prompt = rig.model.last_request().all_text();
        assert_says(&prompt, &[TASK, NOTES, "Use tabs.", "Count the carts", "musing 15 "]);
        assert!(!prompt.contains("musing 0 "));
        assert_says(&rig.tiller("sessions export latest").exits(0).stdout, &["musing 0 "]);
    }
}

#[test]
fn a_server_with_less_room_than_the_profile_claims_is_fitted_after_it_refuses() {
    for &protocol in Protocol::ALL {
        let rig = with_window(protocol, 10_000, 200_000);
        rig.model.script(musings(20));
        rig.run(TASK, "").exits(0);
        let refused = rig.model.requests().iter().filter(|request| request.tokens() > 10_000).count();
        assert_eq!((refused, rig.model.steps_left()), (1, 0), "{protocol}");
    }
}

#[test]
fn endless_overflows_end_the_run_after_few_attempts_and_it_resumes() {
    let rig = with_window(Protocol::OpenAiChat, 50_000, 50_000);
    rig.model.script(musings(3)).script(vec![Step::overflow(); 20]);
    assert_eq!(rig.run(TASK, "").exits(1).failure(), "context_overflow");
    assert!(rig.model.steps_left() >= 15);
    rig.model.clear_script();
    rig.resume("").exits(0);
    assert_says(&rig.model.last_request().all_text(), &[TASK]);
}

#[test]
fn compacting_by_hand_passes_the_focus_on_and_a_failure_loses_nothing() {
    let rig = with_window(Protocol::Gemini, 50_000, 50_000);
    rig.model.script(musings(3));
    rig.run(TASK, "").exits(0);

    rig.model.answer_purpose("compaction", Step::error(400, "Not today."));
    assert_says(&rig.tiller("sessions compact latest").exits(1).stderr, &["Not today."]);
    rig.resume("More.").exits(0);
    assert_says(&rig.model.last_request().all_text(), &["musing 0 "]);

    rig.model.answer_purpose("compaction", NOTES);
    rig.tiller("sessions compact latest").arg("the tax rules").exits(0);
    assert_says(&rig.model.side_requests("compaction")[1].all_text(), &["the tax rules", "musing 0 "]);
    assert_eq!(rig.tiller("sessions compact latest --json").exits(1).json()["error"]["code"], "nothing_to_do");
    rig.resume("Next.").exits(0);
    let prompt = rig.model.last_request().all_text();
    assert_says(&prompt, &[TASK, NOTES]);
    assert!(!prompt.contains("musing"));
}

#[test]
fn a_long_session_moves_to_a_model_with_a_small_window() {
    let rig = with_window(Protocol::Anthropic, 200_000, 200_000);
    rig.connect("small", Protocol::Ollama, "--no-key --context-window 8000");
    rig.model.script(musings(40));
    rig.run(TASK, "").exits(0);
    rig.resume("Next. --model small").exits(0);
    let requests = rig.model.side_requests("compaction").into_iter().chain([rig.model.last_request()]);
    assert!(requests.into_iter().all(|request| request.protocol == Protocol::Ollama && request.tokens() < 6_400));
    assert_says(&rig.model.last_request().all_text(), &[TASK, "Next."]);
}

#[test]
fn a_failed_compaction_leaves_the_epoch_alone() {
    let rig = Rig::connected();
    rig.model
        .script([Step::call("list", json!({})).thinking("Hm.")])
        .answer_purpose("compaction", Step::error(400, "No."));
    rig.run("Go.", "").exits(0);
    let before = rig.model.last_request();
    rig.tiller("sessions compact latest").exits(1);
    rig.resume("More.").exits(0);
    assert!(rig.model.last_request().extends(&before));
}

#[test]
fn a_model_that_will_not_summarise_does_not_strand_the_session() {
    let rig = with_window(Protocol::Anthropic, 8_000, 8_000);
    rig.model.answer_purpose("compaction", Step::error(400, "Blocked by the content filter."));
    rig.model.script(musings(12));
    assert_says(&rig.run(TASK, "").exits(0).event("warning").to_string(), &["content filter"]);
    assert_says(&rig.model.last_request().all_text(), &[TASK]);
}

#[test]
fn a_long_task_is_kept_whole_while_there_is_room() {
    let rig = with_window(Protocol::Anthropic, 24_000, 24_000);
    rig.model.script(musings(30));
    let task = format!("{}{TASK}\n{}", lines("before", 150), lines("after", 150));
    assert!(!rig.run(&task, "").exits(0).all("context.compacted").is_empty());
    assert_says(&rig.model.last_request().all_text(), &[NOTES, TASK]);
}
