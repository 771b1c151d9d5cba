//! The store, through real SQLite files and real locks.

use protocol::*;
use serde_json::json;
use tempfile::TempDir;
use tiller_store::{Durability, Store, blank_session};

fn session(id: &str) -> Session {
    blank_session(id.into(), "/project".into(), Setup { model: "m".into(), trust: Trust::Ask, effort: None })
}

fn open() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

fn append(store: &Store, entries: Vec<Entry>) -> Result<Vec<Record>> {
    store.append(&session("s"), None, entries, Durability::Process).map(|appended| appended.records)
}

fn said(text: &str) -> Entry {
    Entry::User(UserMessage { text: text.into(), attachments: vec![] })
}

fn reply(cost: Option<f64>) -> Entry {
    let usage = Usage { input: 100, cached: 40, cache_write: 0, output: 10 };
    Entry::Reply(Reply { parts: vec![], stop: StopReason::End, usage, cost, first_output_ms: 0, duration_ms: 0 })
}

fn result(text: String) -> Entry {
    let (call, status) = ("c".into(), CallStatus::Ok);
    Entry::CallFinished(CallResult { call, status, text, image: None, detail: None, sightings: vec![], duration_ms: 0 })
}

fn question() -> Entry {
    Entry::ApprovalRequested(Approval {
        id: "a".into(),
        session: "s".into(),
        call: "c".into(),
        tool: "shell".into(),
        input: json!({"command": "ls"}),
        concern: Concern::Command,
        reason: String::new(),
        preview: Preview::Command { command: "ls".into() },
    })
}

fn answer(answer: Answer) -> Entry {
    Entry::ApprovalAnswered { approval: "a".into(), answer }
}

#[test]
fn what_was_appended_is_there_after_reopening() {
    let (folder, store) = open();
    let entries = vec![said("\n  修复 the bug\nin detail"), reply(None), result("长".repeat(5000)), reply(Some(0.25))];
    let written = append(&store, entries).unwrap();
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.records_after("s", 0).unwrap(), written);
    let summary = store.session("s").unwrap();
    assert_eq!((summary.title.as_str(), summary.steps, summary.cost), ("修复 the bug", 2, Some(0.25)));
    assert_eq!((summary.usage.input, summary.context_tokens), (200, 110));
}

#[test]
fn the_same_long_output_is_stored_once() {
    let (folder, store) = open();
    let noise: String = (0..2000u32).map(|n| blake3::hash(&n.to_le_bytes()).to_hex().to_string()).collect();
    append(&store, (0..100).map(|_| result(noise.clone())).collect()).unwrap();
    drop(store);
    assert!(std::fs::metadata(folder.path().join("tiller.db")).unwrap().len() < 3 * noise.len() as u64);
}

#[test]
fn a_runner_meets_what_another_process_appended() {
    let (folder, runner) = open();
    append(&runner, vec![question()]).unwrap();
    append(&Store::open(folder.path()).unwrap(), vec![answer(Answer::Allow { remember: false })]).unwrap();

    let met = runner.append(&session("s"), Some(1), vec![said("next")], Durability::Power).unwrap().records;
    assert_eq!(met.iter().map(|record| record.seq).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(met[0].entry, answer(Answer::Allow { remember: false }));
}

#[test]
fn only_the_first_answer_to_an_approval_counts() {
    let (_folder, store) = open();
    append(&store, vec![question()]).unwrap();
    assert_eq!(store.pending_approvals().unwrap().len(), 1);
    append(&store, vec![answer(Answer::Deny { reason: String::new() })]).unwrap();

    let late = append(&store, vec![answer(Answer::Allow { remember: true })]).unwrap_err();
    assert_eq!(late.code, ErrorCode::AlreadyAnswered);
    assert_eq!(append(&store, vec![answer(Answer::Withdrawn)]).unwrap(), []);
    assert_eq!((store.pending_approvals().unwrap().len(), store.records_after("s", 0).unwrap().len()), (0, 2));
}

#[test]
fn a_run_whose_lease_is_gone_shows_as_interrupted() {
    let (_folder, store) = open();
    let lease = store.lease("s").unwrap();
    append(&store, vec![Entry::RunStarted]).unwrap();
    assert_eq!(store.session("s").unwrap().status, SessionStatus::Running);
    assert_eq!(store.lease("s").err().map(|error| error.code), Some(ErrorCode::SessionBusy));

    drop(lease);
    assert_eq!(store.sessions(Some("/project"), None).unwrap()[0].status, SessionStatus::Interrupted);
    assert!(store.lease("s").is_ok());
}

#[test]
fn pages_start_at_replies_and_together_are_the_whole_log() {
    let (_folder, store) = open();
    let steps = (0..300).flat_map(|_| [reply(None), Entry::CallStarted { call: "c".into() }, result("ok".into())]);
    let all = append(&store, [said("go")].into_iter().chain(steps).collect()).unwrap();

    let mut paged = store.page("s", None).unwrap();
    assert!(paged.len() < all.len());
    while paged[0].seq > 1 {
        assert!(matches!(paged[0].entry, Entry::Reply(_)));
        paged.splice(0..0, store.page("s", Some(paged[0].seq)).unwrap());
    }
    assert_eq!(paged, all);
}

#[test]
fn first_launches_at_the_same_moment_all_open_the_store() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for n in 0..8 {
            let folder = folder.path();
            scope.spawn(move || {
                let store = Store::open(folder).unwrap();
                store.append(&session(&n.to_string()), None, vec![said("hi")], Durability::Process).unwrap();
            });
        }
    });
    assert_eq!(Store::open(folder.path()).unwrap().sessions(None, None).unwrap().len(), 8);
}

#[test]
fn a_store_from_a_newer_tiller_is_refused_and_not_altered() {
    let (folder, store) = open();
    drop(store);
    let file = folder.path().join("tiller.db");
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(&file).unwrap();

    assert_eq!(Store::open(folder.path()).err().map(|error| error.code), Some(ErrorCode::StoreTooNew));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}
