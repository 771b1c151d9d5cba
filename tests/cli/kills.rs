//! However often a run is killed, nothing is lost and nothing happens twice.
//!
//! The choices are seeded, though where a kill lands also depends on timing. `TILLER_KILLS` sets how many there are.

use std::collections::HashMap;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use tiller_tests::Rig;
use tiller_tests::model::Step;

use crate::text;

/// Processes start slowly under Wine.
const KILLS_PER_SESSION: u64 = if cfg!(windows) { 5 } else { 20 };
const SESSIONS_AT_ONCE: usize = 4;
const LEDGER: &str = "ledger.txt";
const LEDGER_END: &str = "END";

/// Replies whose every call writes a label of its own, such as `call-7-0.`, to a file.
fn replies(random: &mut Rng) -> Vec<Step> {
    let mut reply = |number| {
        (0..random.usize(0..4)).fold(Step::text("Working."), |reply, index| {
            let label = format!("call-{number}-{index}.");
            let command = format!("echo {label} >> ran.txt");
            reply.and(match random.u8(0..5) {
                0 | 1 => Step::edit(LEDGER, LEDGER_END, &format!("{label}\n{LEDGER_END}")),
                2 | 3 => Step::shell(&command),
                _ => Step::shell_with("full", &command),
            })
        })
    };
    (0..KILLS_PER_SESSION * 20).map(|number| reply(number).in_chunks([300]).paced(Duration::from_millis(1))).collect()
}

/// The user of one session, and all that Tiller has acknowledged to them.
struct Witness {
    rig: Rig,
    random: Rng,
    messages: Vec<String>,
    /// Whether each answered call was allowed.
    answers: HashMap<String, bool>,
    events: Vec<Value>,
}

impl Witness {
    fn new(seed: u64) -> Self {
        let (rig, mut random) = (Rig::connected(), Rng::with_seed(seed));
        rig.write(LEDGER, LEDGER_END);
        rig.run("Begin.", "").exits(0);
        rig.model.script(replies(&mut random));
        Self { rig, random, messages: vec!["Begin.".into()], answers: HashMap::new(), events: Vec::new() }
    }

    fn send(&mut self) {
        let message = format!("message-{}.", self.messages.len());
        self.rig
            .query(&format!("sessions send latest {message} {}", if self.random.u8(0..4) == 0 { "--now" } else { "" }));
        self.messages.push(message);
    }

    fn answer(&mut self) {
        for approval in self.rig.query("approvals list").as_array().unwrap() {
            let allows = self.random.u8(0..4) > 0;
            let words = format!("approvals {} {} --json", if allows { "allow" } else { "deny" }, text(&approval["id"]));
            match &self.rig.tiller(&words).start().finish().json()["error"] {
                Value::Null => assert_eq!(self.answers.insert(text(&approval["call"]).into(), allows), None),
                // A message withdrew it meanwhile.
                error => assert_eq!(error["code"], "already_answered"),
            }
        }
    }

    /// False if the run ended before the kill.
    fn kill_a_run(&mut self) -> bool {
        let mut run = self.rig.resume("--on-approval wait").start();
        let awaited = self.random.usize(0..9);
        run.wait_for(|events| {
            let steps = events.iter().filter(|event| event["type"] != "text.delta");
            steps.count() >= awaited || events.iter().any(|event| event["type"] == "approval.requested")
        });
        match self.random.u8(0..6) {
            0 => self.send(),
            1 | 2 => self.answer(),
            _ => {}
        }
        let longest = self.random.choice([1_000, 10_000, 60_000]).unwrap();
        sleep(Duration::from_micros(self.random.u64(0..longest)));
        let ended = run.kill();
        assert_eq!(ended.all("run.failed"), [""; 0], "{}", ended.stderr);
        assert!(!ended.stderr.contains("panicked"), "{}", ended.stderr);
        self.events.extend(ended.events());

        let completed = !ended.all("run.completed").is_empty();
        if completed {
            self.send();
        } else if !ended.all("approval.requested").is_empty() && self.random.bool() {
            self.answer();
        }
        !completed
    }

    fn finish(&mut self) {
        self.rig.model.clear_script();
        while self.rig.resume("").start().finish().status == Some(3) {
            self.answer();
        }
        assert_eq!(self.rig.query("sessions show latest")["status"], "completed");
    }

    /// Gives how many calls were cut off.
    fn check_calls(&self) -> usize {
        let rig = &self.rig;
        // PowerShell writes UTF-16.
        let marks = if rig.has("ran.txt") { rig.read("ran.txt").replace('\0', "") } else { String::new() };
        let (written, results) = (rig.read(LEDGER) + &marks, rig.logged("call_finished"));
        let replies =
            rig.logged("reply").into_iter().map(|reply| serde_json::from_value::<protocol::Reply>(reply).unwrap());
        let (started, mut accounted) = (rig.logged("call_started"), 0);
        for call in replies.flat_map(|reply| reply.calls().cloned().collect::<Vec<_>>()) {
            let input = call.input.to_string();
            let label = input[input.find("call-").unwrap()..].split_inclusive('.').next().unwrap();
            let own: Vec<_> = results.iter().filter(|result| result["call"] == *call.id).collect();
            assert_eq!(own.len(), 1, "{label} has the results {own:?}");
            let (status, times) = (text(&own[0]["status"]), written.matches(label).count());
            assert!(
                matches!((status, times), ("ok", 1) | ("denied", 0) | ("interrupted", 0 | 1)),
                "{label} ran {times} times: {own:?}"
            );
            if let Some(allowed) = self.answers.get(&call.id) {
                assert_eq!(status != "denied", *allowed, "{label}");
            } else if call.input["access"] == "full" {
                assert!(!started.iter().any(|start| start["call"] == *call.id), "{label} ran unasked");
            }
            if (status, times) == ("interrupted", 1) {
                assert!(text(&own[0]["text"]).contains("Files changed"), "{label}: {own:?}");
            }
            accounted += times;
        }
        assert_eq!(written.matches("call-").count(), accounted, "a call ran that the log does not have");
        for event in self.events.iter().filter(|event| event["type"] == "tool.finished") {
            assert!(
                results.iter().any(|result| result["call"] == event["call"] && result["status"] == event["status"])
            );
        }
        let has_started = |result: &&Value| started.iter().any(|start| start["call"] == result["call"]);
        results.iter().filter(has_started).filter(|result| result["status"] == "interrupted").count()
    }

    fn check_messages(&self) {
        let heard = self.rig.model.last_request().all_text();
        assert_eq!(self.rig.logged("user").len(), self.messages.len());
        for message in &self.messages {
            assert_eq!(heard.matches(message).count(), 1, "{message}");
        }
    }

    fn check_that_all_can_be_rewound(&self) {
        self.rig.query("sessions rewind latest --to 1");
        let names: Vec<_> = self.rig.workspace.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert_eq!(names, [LEDGER]);
        assert_eq!(self.rig.read(LEDGER), LEDGER_END);
        assert_eq!(self.rig.query("approvals list"), json!([]));
    }
}

fn play_session(seed: u64) {
    let mut witness = Witness::new(seed);
    witness.send();
    for _ in 0..KILLS_PER_SESSION {
        while !witness.kill_a_run() {}
    }
    witness.finish();
    let cut_off = witness.check_calls();
    witness.check_messages();
    let (messages, answers) = (witness.messages.len(), witness.answers.len());
    println!("seed {seed}: {cut_off} calls cut off, {messages} messages, {answers} answers");
    witness.check_that_all_can_be_rewound();
}

#[test]
fn a_run_that_is_killed_at_random_loses_and_repeats_nothing() {
    let kills = std::env::var("TILLER_KILLS").map_or(2 * KILLS_PER_SESSION, |count| count.parse().expect("a number"));
    let seeds = AtomicU64::new(0);
    let next = || Some(seeds.fetch_add(1, Ordering::Relaxed)).filter(|seed| seed * KILLS_PER_SESSION < kills);
    // A long run goes on after a failure, to find them all.
    let play = || Vec::from_iter(std::iter::from_fn(next).filter(|seed| catch_unwind(|| play_session(*seed)).is_err()));
    let failed_seeds = std::thread::scope(|scope| {
        [(); SESSIONS_AT_ONCE].map(|()| scope.spawn(play)).map(|player| player.join().unwrap()).concat()
    });
    assert_eq!(failed_seeds, [0; 0]);
}
