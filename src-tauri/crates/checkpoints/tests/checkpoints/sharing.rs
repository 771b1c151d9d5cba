//! Several sessions, in several processes, in one folder and one store.

use crate::*;

fn write_as_other(site: &Site, name: &str, text: &str) -> String {
    let (id, bracket) = site.open(&site.other_process(), "other", Subject::Files(&[site.at(name)]));
    site.put(name, text);
    bracket.close().unwrap();
    id
}

#[test]
fn what_another_session_writes_or_rewinds_during_a_command_is_not_that_commands() {
    let site = Site::new(&[("rewound", "0"), ("both", "0")]);
    let earlier = write_as_other(&site, "rewound", "other");
    let made = site.command(|| {
        write_as_other(&site, "theirs/new", "other");
        write_as_other(&site, "both", "other");
        site.plan(&[earlier], &[]).apply("other", &new_id(), "", false).unwrap().finish().unwrap();
        site.put("both", "command");
    });
    assert_eq!(paths(made), ["both"]);
    site.rewind();
    assert_eq!(["theirs/new", "both", "rewound"].map(|name| site.get(name)), ["other", "other", "0"]);
}

#[test]
fn another_sessions_write_between_two_of_a_commands_is_a_conflict() {
    let site = Site::new(&[("a", "0")]);
    site.command(|| {
        site.put("a", "first");
        write_as_other(&site, "a", "other");
        site.put("a", "second");
    });
    assert!(site.refusal(false).contains("changed a."));
}

#[test]
fn a_command_keeps_its_changes_when_another_process_scans_meanwhile() {
    let site = Site::new(&[("early", "0")]).enlarged();
    let made = site.command(|| {
        site.put("early", "1");
        let (_, bracket) = site.open(&site.other_process(), "other", Subject::Command("touch theirs"));
        site.put("theirs", "1");
        assert_eq!(paths(bracket.close().unwrap()), ["theirs"]);
    });
    assert_eq!(paths(made), ["early"]);
    site.rewind();
    assert_eq!(["early", "theirs"].map(|name| site.get(name)), ["0", "1"]);
}

#[test]
fn processes_that_start_together_each_record_their_own_writes() {
    let site = Site::new(&[("a", "0")]);
    let (root, env) = (from_ref(&site.root), &site.env);
    std::thread::scope(|scope| {
        for checkpoints in (0..4).map(|_| site.other_process()) {
            scope.spawn(move || {
                for name in (0..15).map(|_| new_id()) {
                    let open = |id: &str, subject| checkpoints.open(&name, id, root, subject, env, &|| false).unwrap();
                    let path = [root[0].join(&name)];
                    let tool = open(&name, Subject::Files(&path));
                    // As the file tools do it, so that no scan meets half a file.
                    let staged = root[0].join(format!("{}{:0>10}", workspace::STAGED_PREFIX, name.replace('-', "")));
                    fs::write(&staged, &name).unwrap();
                    fs::rename(staged, &path[0]).unwrap();
                    assert_eq!(paths(tool.close().unwrap()), [&*name]);
                    assert_eq!(open(&new_id(), Subject::Command("ls")).close().unwrap(), None);
                }
            });
        }
    });
}

#[test]
fn a_forgotten_sessions_bytes_leave_the_files_unless_another_needs_them() {
    let site = Site::new(&[("shared", "nougat")]);
    site.write("shared", "praline");
    let other = write_as_other(&site, "shared", "toffee");
    site.command(|| site.put("made", "marzipan"));
    let holds = |word: &str| site.stored_bytes().windows(word.len()).any(|bytes| bytes == word.as_bytes());
    assert!(holds("marzipan") && holds("nougat"));
    site.other_process().forget(SESSION).unwrap();
    assert!(!holds("marzipan") && !holds("nougat"));
    assert_eq!(site.preview().expired, 2);
    site.apply(site.plan(&[other], &[]), false);
    assert_eq!(site.get("shared"), "praline");
    assert_eq!(paths(site.command(|| site.remove("made"))), ["made"]);
}

#[test]
fn a_store_from_a_newer_tiller_is_refused() {
    let site = Site::new(&[]);
    site.write("a", "1");
    rusqlite::Connection::open(site.home.join("checkpoints.db"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    assert_eq!(site.other_process().forget(SESSION).unwrap_err().code, ErrorCode::StoreTooNew);
}
