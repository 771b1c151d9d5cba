//! Calls and restores that are cut off.

use std::time::Duration;

use crate::*;

#[test]
fn another_process_learns_what_an_interrupted_call_had_changed() {
    let site = Site::new(&[("a", "0"), ("b", "0"), ("later", "0")]);
    let (tool, bracket) = site.open(&site.other_process(), SESSION, Subject::Files(&[site.at("a"), site.at("b")]));
    site.put("a", "1");
    drop(bracket);
    assert_eq!(paths(site.checkpoints.close_interrupted(&tool, &site.env).unwrap()), ["a"]);

    let (command, bracket) = site.open(&site.other_process(), SESSION, Subject::Command("rm b"));
    site.remove("b");
    drop(bracket);
    std::thread::sleep(Duration::from_millis(1_500));
    site.put("later", "user");
    for _ in 0..2 {
        assert_eq!(paths(site.checkpoints.close_interrupted(&command, &site.env).unwrap()), ["b"]);
    }
    assert_eq!(site.checkpoints.close_interrupted("never opened", &site.env).unwrap(), None);
    site.apply(site.plan(&[tool, command], &[]), false);
    assert_eq!(["a", "b", "later"].map(|name| site.get(name)), ["0", "0", "user"]);
}

#[test]
fn a_restore_is_given_again_until_it_is_finished_and_never_done_twice() {
    let site = Site::new(&[("a", "0")]);
    assert!(site.checkpoints.unfinished().unwrap().is_empty() && !site.home.exists());
    site.write("a", "1");
    drop(site.plan_all().apply(SESSION, "rewind", "to turn 2", false).unwrap());
    site.put("a", "1");
    let next = site.other_process();
    assert_eq!(next.unfinished().unwrap(), [SESSION]);
    let restored = next.recover(SESSION, &site.env).unwrap().unwrap();
    assert_eq!((&*restored.note, &*site.get("a")), ("to turn 2", "1"));
    restored.finish().unwrap();
    assert!(next.unfinished().unwrap().is_empty() && next.recover(SESSION, &site.env).unwrap().is_none());
}

#[test]
fn a_restore_that_fails_half_way_is_rolled_back() {
    let site = Site::new(&[("a", "0"), ("z", "damaged")]);
    site.command(|| ["a", "new/b", "z"].iter().for_each(|name| site.put(name, "1")));
    let (restore, after) = (site.plan_all(), site.tree());
    let store = rusqlite::Connection::open(site.home.join("checkpoints.db")).unwrap();
    assert_eq!(store.execute("UPDATE contents SET zstd = x'00' WHERE instr(zstd, CAST('damaged' AS BLOB))", []), Ok(1));
    let error = restore.apply(SESSION, "rewind", "", false).err().unwrap();
    assert!(error.message.starts_with("z could not be restored"), "{error}");
    assert_tree(&site, &after);
    assert!(site.checkpoints.unfinished().unwrap().is_empty());
}

#[test]
fn a_stopped_run_opens_no_checkpoint() {
    let site = Site::new(&[("a", "0")]);
    let opened =
        site.checkpoints.open(SESSION, "id", from_ref(&site.root), Subject::Command("ls"), &site.env, &|| true);
    assert!(opened.is_err());
    assert_eq!(paths(site.command(|| site.remove("a"))), ["a"]);
}

/// The test runs itself as the process that is killed.
#[test]
fn a_restore_killed_half_way_is_finished_around_later_edits() {
    const SITE: &str = "TILLER_TEST_RESTORE_IN";
    const NAME: &str = "crashes::a_restore_killed_half_way_is_finished_around_later_edits";
    if let Some(folder) = std::env::var_os(SITE).map(PathBuf::from) {
        let (checkpoints, env) = (Checkpoints::new(folder.join("home"), CAP), Environment::inherited());
        let restore = checkpoints.plan(&folder.join("workspace"), &["mess".into()], &[], &env).unwrap();
        let first = folder.join("workspace/100");
        std::thread::spawn(move || restore.apply(SESSION, "rewind", "note", false).map(drop));
        while !first.exists() {
            std::thread::yield_now();
        }
        std::process::exit(9);
    }
    let site = Site::new(&[]);
    let names: Vec<_> = (100..600).map(|n| n.to_string()).collect();
    names.iter().for_each(|name| site.put(name, name));
    let mut expected = site.tree();
    let mess =
        site.checkpoints.open(SESSION, "mess", from_ref(&site.root), Subject::Command("rm *"), &site.env, &|| false);
    names.iter().for_each(|name| site.remove(name));
    mess.unwrap().close().unwrap();

    let launch = process::Launch::program(std::env::current_exe().unwrap(), ["--exact", NAME], &site.root, &site.env);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let ran = runtime.block_on(launch.env(SITE, site.folder.path()).capture(10_000)).unwrap();
    assert_eq!(ran.exit, protocol::Exit::Code { code: 9 });

    for name in ["100", "599"] {
        site.put(name, "user");
        expected.insert(name.into(), site.tree()[Path::new(name)].clone());
    }
    assert_eq!(site.checkpoints.unfinished().unwrap(), [SESSION]);
    site.checkpoints.recover(SESSION, &site.env).unwrap().unwrap().finish().unwrap();
    assert_tree(&site, &expected);
}
