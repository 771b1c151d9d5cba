//! The store, through real SQLite files and real locks.

use protocol::*;
use serde_json::json;
use tempfile::TempDir;
use tiller_store::{Durability, Reach, Store, blank_session};

fn session(id: &str) -> Session {
    let setup =
        Setup { model: "m".into(), trust: Trust::Ask, effort: None, mode: Mode::Build, folders: vec![], rules: vec![] };
    blank_session(id.into(), "/project".into(), setup)
}

fn open() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

fn append_to(store: &Store, id: &str, entries: Vec<Entry>) -> Result<Vec<Record>> {
    let known = store.session(id).is_err().then_some(0);
    store.append(&session(id), known, Durability::Process, |_| Ok(entries)).map(|appended| appended.records)
}

fn append(store: &Store, entries: Vec<Entry>) -> Result<Vec<Record>> {
    append_to(store, "s", entries)
}

fn rewound(head: u64) -> Entry {
    Entry::Rewound(Rewind { head: Some(head), files: None, undo: false })
}

fn seqs(records: &[Record]) -> Vec<u64> {
    records.iter().map(|record| record.seq).collect()
}

fn found(store: &Store, text: &str) -> Vec<String> {
    store.search(text, None, 50).unwrap().into_iter().map(|found| found.session.id).collect()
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
        preview: Preview::Command { command: "ls".into(), marked: vec![] },
        suggested_rules: vec![],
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

    let met = runner.append(&session("s"), Some(1), Durability::Power, |_| Ok(vec![said("next")])).unwrap().records;
    assert_eq!(seqs(&met), [2, 3]);
    assert_eq!(met[0].entry, answer(Answer::Allow { remember: false }));
}

#[test]
fn only_the_first_answer_to_an_approval_counts() {
    let (_folder, store) = open();
    append(&store, vec![question()]).unwrap();
    assert_eq!(store.pending_approvals(None).unwrap().len(), 1);
    append(&store, vec![answer(Answer::Deny { reason: String::new() })]).unwrap();

    let late = append(&store, vec![answer(Answer::Allow { remember: true })]).unwrap_err();
    assert_eq!(late.code, ErrorCode::AlreadyAnswered);
    assert_eq!(append(&store, vec![answer(Answer::Withdrawn)]).unwrap(), []);
    assert_eq!((store.pending_approvals(None).unwrap().len(), store.records_after("s", 0).unwrap().len()), (0, 2));
}

#[test]
fn a_run_whose_lease_is_gone_shows_as_interrupted() {
    let (_folder, store) = open();
    let lease = store.lease("s").unwrap();
    append(&store, vec![Entry::RunStarted]).unwrap();
    assert_eq!(store.session("s").unwrap().status, SessionStatus::Running);
    assert_eq!(store.lease("s").err().map(|error| error.code), Some(ErrorCode::SessionBusy));

    drop(lease);
    assert_eq!(store.sessions(Some("/project"), false, None).unwrap()[0].status, SessionStatus::Interrupted);
    assert!(store.lease("s").is_ok());
}

#[test]
fn pages_start_at_replies_and_together_are_the_whole_conversation() {
    let (_folder, store) = open();
    let steps =
        |count| (0..count).flat_map(|_| [reply(None), Entry::CallStarted { call: "c".into() }, result("ok".into())]);
    append(&store, [said("go")].into_iter().chain(steps(300)).collect()).unwrap();
    append(&store, [rewound(601), said("again")].into_iter().chain(steps(200)).collect()).unwrap();

    for (reach, all) in
        [(Reach::Conversation, store.conversation("s", None)), (Reach::WholeLog, store.records_after("s", 0))]
    {
        let mut paged = store.page("s", None, reach).unwrap();
        assert!(paged.len() < 500);
        while paged[0].seq > 1 {
            assert!(matches!(paged[0].entry, Entry::Reply(_)));
            paged.splice(0..0, store.page("s", Some(paged[0].seq), reach).unwrap());
        }
        assert_eq!(paged, all.unwrap());
    }
}

#[test]
fn a_rewind_leaves_records_behind_and_another_brings_them_back() {
    let (_folder, store) = open();
    append(&store, vec![said("one"), reply(Some(1.0)), said("two"), reply(Some(1.0)), rewound(2), said("three")])
        .unwrap();
    assert_eq!(seqs(&store.conversation("s", None).unwrap()), [1, 2, 5, 6]);
    assert_eq!(seqs(&store.conversation("s", Some(5)).unwrap()), [1, 2, 3, 4]);

    append(&store, vec![rewound(4)]).unwrap();
    assert_eq!(seqs(&store.conversation("s", None).unwrap()), [1, 2, 3, 4, 7]);
    assert_eq!(store.session("s").unwrap().cost, Some(2.0));
}

#[test]
fn words_are_found_in_english_and_inside_chinese_sentences() {
    let (_folder, store) = open();
    append_to(&store, "a", vec![said("Fixed the Rounding of café bills in x-y: 修复购物车数量校验。")]).unwrap();
    append_to(&store, "b", vec![said("购买礼物 y x"), Entry::Renamed { title: "Marzipan".into() }]).unwrap();

    for text in ["round", "ROUNDING fixed", "cafe", "购物", "数量校验", "x-y", "\"bills"] {
        assert_eq!(found(&store, text), ["a"], "{text}");
    }
    assert_eq!(found(&store, "marzipan"), ["b"]);
    for text in ["", "\"", "bills OR marzipan", "NEAR(", "text:bills"] {
        assert_eq!(found(&store, text), [""; 0], "{text}");
    }
    assert!(store.search("购物", None, 1).unwrap()[0].excerpt.contains("修复购物车"));
}

#[test]
fn a_deleted_session_leaves_no_trace_in_the_files_and_takes_nothing_shared() {
    let (folder, store) = open();
    let shared = "shared output ".repeat(200);
    append_to(&store, "keep", vec![said("apples"), result(shared.clone())]).unwrap();
    for _ in 0..50 {
        append(&store, vec![said("zebrafish"), result("zebrafish".into()), result(shared.clone())]).unwrap();
    }
    let own = store.put_blob(b"zebrafish picture").unwrap();
    let attachments =
        vec![Attachment { name: "a".into(), media_type: "text/plain".into(), blob: own.clone(), bytes: 1 }];
    store.save_draft("s", &UserMessage { text: "zebrafish".into(), attachments }).unwrap();

    store.delete("s", store.lease("s").unwrap()).unwrap();
    for file in std::fs::read_dir(folder.path()).unwrap().flatten().filter(|file| file.path().is_file()) {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        assert!(!bytes.windows(8).any(|window| window == b"ebrafish"), "{:?}", file.path());
    }
    assert!(store.blob(&own).is_err() && found(&store, "zebrafish").is_empty());
    assert_eq!(store.records_after("keep", 1).unwrap()[0].entry, result(shared));
    assert_eq!(append_to(&store, "keep", vec![]).map(|_| found(&store, "apples")).unwrap(), ["keep"]);
}

#[test]
fn a_watcher_learns_which_logs_have_grown() {
    let (_folder, store) = open();
    append(&store, vec![said("one")]).unwrap();
    let mut mark = store.mark().unwrap();
    append(&store, vec![said("two"), said("three")]).unwrap();
    assert_eq!(store.changed_since(&mut mark).unwrap(), [("s".to_owned(), 1)]);
    assert_eq!(store.changed_since(&mut mark).unwrap(), []);
}

#[test]
fn first_launches_at_the_same_moment_all_open_the_store() {
    let folder = TempDir::new().unwrap();
    std::thread::scope(|scope| {
        for n in 0..8 {
            let folder = folder.path();
            scope.spawn(move || {
                let store = Store::open(folder).unwrap();
                append_to(&store, &n.to_string(), vec![said("hi")]).unwrap();
            });
        }
    });
    assert_eq!(Store::open(folder.path()).unwrap().sessions(None, false, None).unwrap().len(), 8);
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
