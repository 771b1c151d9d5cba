//! Whatever happens to a session, each of its requests is one that a provider accepts, and it can be finished.
//!
//! The sessions are seeded. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more and others.

use std::time::Duration;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use protocol::{Protocol, Words};
use serde_json::json;
use tiller_tests::model::{ScriptedModel, Step};
use tiller_tests::{Ended, Rig};

use crate::{PICTURE, lines, text};

const WINDOW: u64 = 12_000;
const TASK: &str = "Look after the shop.";
/// Each a tool and its arguments. The last five are broken, each in its own way.
const CALLS: &[(&str, &str)] = &[
    ("read", r#"{"path": "data.txt"}"#),
    ("read", r#"{"path": "dot.gif"}"#),
    ("list", "{}"),
    ("write", r#"{"path": "new.py", "content": "a = 1\n"}"#),
    ("shell", r#"{"command": "echo hello"}"#),
    ("shell", r#"{"command": "sleep 0.1"}"#),
    ("shell", r#"{"command": "echo begun; sleep 0.1"}"#),
    ("todo", r#"{"items": [{"text": "Fix", "status": "active"}]}"#),
    ("read", r#"{"path": "absent.txt"}"#),
    ("read", r#"{"path": "da"#),
    ("read", "[1]"),
    ("read", ""),
    ("no such.tool", "{}"),
];

#[derive(Clone, Debug)]
enum Event {
    Run(Run),
    /// The verb for a waiting approval, if there is one.
    Answer(&'static str),
    Compact,
    /// The flags of `sessions rewind`.
    Rewind(&'static str),
    /// The flags of `sessions fork`. The session goes on in the fork.
    Fork(&'static str),
    /// The session goes on in an import of its export.
    Reimport,
    /// The flags of `sessions send`.
    Send(&'static str),
}

#[derive(Clone, Debug)]
struct Run {
    /// A protocol and a way to call tools; else the model stays.
    model: Option<(Protocol, &'static str)>,
    /// A prompt, an image, both, or nothing.
    message: &'static str,
    trust: &'static str,
    replies: Vec<Reply>,
    max_steps: u32,
    /// After how many events it is ended, and whether by a kill instead of a stop.
    interruption: Option<(usize, bool)>,
}

#[derive(Clone, Debug)]
struct Reply {
    thinks: bool,
    text_lines: usize,
    calls: Vec<(&'static str, &'static str)>,
    mishap: Option<Mishap>,
}

#[derive(Clone, Copy, Debug)]
enum Mishap {
    OutputLimit,
    Overflow,
    Refusal,
    Rejection,
}

fn replies() -> impl Strategy<Value = Reply> {
    use Mishap::*;
    let mishaps = weighted(0.15, select(&[OutputLimit, OutputLimit, Overflow, Refusal, Rejection][..]));
    (any::<bool>(), select(&[0, 0, 1, 120][..]), vec(select(CALLS), 0..4), mishaps)
        .prop_map(|(thinks, text_lines, calls, mishap)| Reply { thinks, text_lines, calls, mishap })
}

fn events() -> impl Strategy<Value = Event> {
    let models = weighted(0.5, (select(Protocol::ALL), select(&["native", "native", "json"][..])));
    let messages = select(&["", "More.", "More.", "--attach dot.gif", "See? --attach dot.gif"][..]);
    let trusts = select(&["full", "full", "ask", "ask --on-approval deny", "read_only"][..]);
    let interruptions = weighted(0.5, (1..8_usize, any::<bool>()));
    let runs = (models, messages, trusts, vec(replies(), 1..6), 1..8_u32, interruptions).prop_map(
        |(model, message, trust, replies, max_steps, interruption)| {
            Event::Run(Run { model, message, trust, replies, max_steps, interruption })
        },
    );
    let rewinds = ["--to 2", "--to 3", "--to 2 --only files", "--to 2 --only conversation", "--undo --force"];
    prop_oneof![
        8 => runs,
        2 => select(&["allow", "deny"][..]).prop_map(Event::Answer),
        1 => Just(Event::Compact),
        3 => select(rewinds.to_vec()).prop_map(Event::Rewind),
        1 => select(&["", "--at 2", "--at 3"][..]).prop_map(Event::Fork),
        1 => Just(Event::Reimport),
        2 => select(&["", "--now"][..]).prop_map(Event::Send),
    ]
}

impl Reply {
    fn step(&self, has_native_calls: bool) -> Step {
        let words = lines("reply", self.text_lines);
        let mut step = match self.calls.first() {
            Some((tool, input)) if !has_native_calls => {
                Step::text(format!(r#"{{"type": "tool_call", "tool": "{tool}", "arguments": {input}}}"#))
            }
            _ => self.calls.iter().fold(Step::text(words), |step, (tool, input)| step.and_raw_call(tool, *input)),
        };
        if self.thinks {
            step = step.thinking("Let me think.");
        }
        // Slow enough for an interruption to land inside the stream.
        step = step.in_chunks([200 + 50 * self.text_lines]).paced(Duration::from_millis(1));
        match self.mishap {
            None => step,
            Some(Mishap::OutputLimit) => step.at_limit(),
            Some(Mishap::Refusal) => step.refused(),
            Some(Mishap::Overflow) => Step::overflow(),
            Some(Mishap::Rejection) => Step::error(400, "Not today."),
        }
    }
}

impl Run {
    fn play(&self, rig: &Rig) -> Ended {
        rig.model.clear_script();
        let steps = self.replies.iter().cloned();
        rig.model.script(steps.map(|reply| Step::with(move |request| reply.step(!request.tools.is_empty()))));
        let model = self.model.map_or(String::new(), |(protocol, calls)| format!("--model {protocol}-{calls}"));
        let Self { message, trust, max_steps, .. } = self;
        let mut run = rig.resume(&format!("{message} {model} --trust {trust} --max-steps {max_steps}")).start();
        let Some((after, kills)) = self.interruption else { return run.finish() };
        run.wait_for(|events| events.iter().filter(|event| event["type"] != "text.delta").count() >= after);
        match kills {
            #[cfg(unix)]
            false => {
                run.signal("INT");
                run.finish()
            }
            _ => run.kill(),
        }
    }
}

fn shop() -> Rig {
    let rig = Rig::around(ScriptedModel::start().with_context_window(WINDOW));
    let profile = |protocol: &Protocol, calls| {
        format!(
            "[models.{protocol}-{calls}]\nprotocol = \"{protocol}\"\nbase_url = \"{}\"\nmodel = \"scripted\"\n\
             context_window = {WINDOW}\ntool_calls = \"{calls}\"\n",
            rig.model.base_url(*protocol)
        )
    };
    let profiles = Protocol::ALL.iter().flat_map(|protocol| ["native", "json"].map(|calls| profile(protocol, calls)));
    rig.write(rig.config(), profiles.collect::<String>());
    rig.write("data.txt", lines("data", 100));
    rig.write("dot.gif", PICTURE);
    rig.run(TASK, "").exits(0);
    rig
}

fn assert_ends_well(rig: &Rig, run: &Ended) {
    assert_eq!(rig.model.take_violations(), [""; 0]);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    for failure in run.all("run.failed") {
        let scripted = ["step_limit", "repeated_failure", "model_refused", "context_overflow"];
        assert!(scripted.contains(&text(&failure["error"]["code"])), "{failure}");
    }
}

/// A verb of `tiller sessions`, which may find no such turn or nothing to do.
fn attempt(rig: &Rig, words: &str) {
    let error = &rig.tiller(&format!("sessions {words} --json")).start().finish().json()["error"];
    let harmless = error.is_null() || error["code"] == "nothing_to_do" || text(&error["message"]).contains("no turn");
    assert!(harmless, "{words}: {error}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        // Processes start slowly under Wine.
        cases: if cfg!(windows) { 6 } else { 16 },
        rng_seed: RngSeed::Fixed(3),
        max_shrink_time: 30_000,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_request_of_any_session_is_valid(events in vec(events(), 5..14)) {
        let rig = shop();
        for event in events {
            match event {
                Event::Run(run) => assert_ends_well(&rig, &run.play(&rig)),
                Event::Answer(verb) => {
                    for approval in rig.query("approvals list").as_array().unwrap() {
                        rig.tiller(&format!("approvals {verb} {}", text(&approval["id"]))).exits(0);
                    }
                }
                Event::Compact => attempt(&rig, "compact latest"),
                Event::Rewind(flags) => attempt(&rig, &format!("rewind latest {flags}")),
                Event::Fork(flags) => attempt(&rig, &format!("fork latest {flags}")),
                Event::Send(flags) => attempt(&rig, &format!("send latest Also. {flags}")),
                Event::Reimport => {
                    rig.write("../export.json", rig.query("sessions export latest").to_string());
                    rig.query("sessions import ../export.json");
                }
            }
        }
        rig.model.clear_script();
        for protocol in Protocol::ALL {
            let run = rig.resume(&format!("Finish. --model {protocol}-native --on-approval deny")).start().finish();
            assert_ends_well(&rig, &run);
            assert_eq!(run.event("run.completed")["text"], "Done.");
            assert!(rig.model.last_request().all_text().contains(TASK));
        }
        assert_eq!(rig.query("sessions queue latest"), json!([]));
    }
}
