//! Random edits by tools, commands and the user, then a rewind and its undo.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

#[derive(Clone, Debug)]
enum Edit {
    Write(String, u8),
    Remove(String),
    Folder(String),
    Move(String, String),
    #[cfg(unix)]
    Link(String),
    #[cfg(unix)]
    Mode(String),
}

#[derive(Clone, Debug)]
enum Turn {
    Tool(String, u8),
    Command(Vec<Edit>),
    /// To names of the user's own, beside the agent's.
    User(Edit),
    /// To any file that is there.
    Meddle(String),
    Restart,
}

fn edit(names: &'static str) -> BoxedStrategy<Edit> {
    let portable = prop_oneof![
        4 => (names, 0..4u8).prop_map(|(name, content)| Edit::Write(name, content)),
        2 => names.prop_map(Edit::Remove),
        1 => names.prop_map(Edit::Folder),
        2 => (names, names).prop_map(|(from, to)| Edit::Move(from, to)),
    ];
    #[cfg(unix)]
    let portable = prop_oneof![6 => portable, 1 => names.prop_map(Edit::Link), 1 => names.prop_map(Edit::Mode)];
    portable.boxed()
}

const NAMES: &str = "[ab](/[ab]){0,2}";

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let turn = prop_oneof![
        3 => (NAMES, 0..4u8).prop_map(|(name, content)| Turn::Tool(name, content)),
        6 => prop::collection::vec(edit(NAMES), 1..5).prop_map(Turn::Command),
        3 => edit("[uv](/[uv])?").prop_map(Turn::User),
        1 => NAMES.prop_map(Turn::Meddle),
        1 => Just(Turn::Restart),
    ];
    prop::collection::vec(turn, 1..10)
}

/// Puts real folders on the way to the name, and nothing at it.
fn clear(site: &Site, name: &str) -> PathBuf {
    for folder in name.match_indices('/').map(|(end, _)| site.at(&name[..end])) {
        fs::remove_file(&folder).ok();
        fs::create_dir_all(folder).unwrap();
    }
    if site.at(name).symlink_metadata().is_ok() {
        site.remove(name);
    }
    site.at(name)
}

fn perform(site: &Site, edit: &Edit) {
    let exists = |name| site.at(name).symlink_metadata().is_ok();
    match edit {
        Edit::Write(name, content) if site.at(name).is_file() => site.put(name, [*content]),
        Edit::Write(name, content) => fs::write(clear(site, name), [*content]).unwrap(),
        Edit::Remove(name) if exists(name) => site.remove(name),
        Edit::Folder(name) => fs::create_dir(clear(site, name)).unwrap(),
        Edit::Move(from, to) if exists(from) && !to.starts_with(from) && !from.starts_with(to) => {
            fs::rename(site.at(from), clear(site, to)).unwrap();
        }
        #[cfg(unix)]
        Edit::Link(name) => std::os::unix::fs::symlink("nowhere", clear(site, name)).unwrap(),
        #[cfg(unix)]
        Edit::Mode(name) if site.at(name).exists() => {
            fs::set_permissions(site.at(name), std::os::unix::fs::PermissionsExt::from_mode(0o750)).unwrap();
        }
        _ => {}
    }
}

/// Plays the turns. Gives the tree that is expected once the agent's are taken back, or `None` if the user and the
/// agent changed the same path, so that the rewind may be refused.
fn play(site: &mut Site, turns: &[Turn]) -> Option<Tree> {
    let (mut expected, mut last) = (site.tree(), site.tree());
    let (mut users, mut agents) = (BTreeSet::new(), BTreeSet::new());
    for turn in turns {
        take(site, turn);
        let now = site.tree();
        for path in now.keys().chain(last.keys()).filter(|&path| now.get(path) != last.get(path)) {
            if let Turn::User(_) | Turn::Meddle(_) = turn {
                users.insert(path.clone());
                expected.remove(path);
                expected.extend(now.get(path).map(|node| (path.clone(), node.clone())));
            } else {
                agents.insert(path.clone());
            }
        }
        last = now;
    }
    users.is_disjoint(&agents).then_some(expected)
}

fn take(site: &mut Site, turn: &Turn) {
    match turn {
        Turn::Tool(name, content) => {
            let path = site.at(name);
            let is_free = |folder: &Path| folder.is_dir() || folder.symlink_metadata().is_err();
            if path.ancestors().skip(1).all(is_free) && !path.is_dir() && !path.is_symlink() {
                site.write(name, [*content]);
            }
        }
        Turn::Command(edits) => drop(site.command(|| edits.iter().for_each(|edit| perform(site, edit)))),
        Turn::User(edit) => perform(site, edit),
        Turn::Meddle(name) if site.at(name).is_file() => site.put(name, new_id()),
        Turn::Meddle(_) => {}
        Turn::Restart => site.checkpoints = site.other_process(),
    }
}

fn check(site: &mut Site, earlier: &[Turn], rewound: &[Turn]) {
    earlier.iter().for_each(|turn| take(site, turn));
    site.ids.take();
    let expected = play(site, rewound);
    let (after, calls) = (site.tree(), site.ids.borrow().len());
    if expected.is_none() && site.preview().files.iter().any(|file| file.conflict) {
        site.refusal(false);
    }
    site.apply(site.plan_all(), expected.is_none());
    expected.inspect(|expected| assert_tree(site, expected));
    if site.ids.borrow().len() > calls {
        site.undo();
    }
    assert_tree(site, &after);
}

fn config(cases: u32) -> Config {
    // Each look at a file is many times slower under Wine.
    let cases = if cfg!(windows) { cases / 10 } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 200, ..Config::default() }
}

proptest! {
    #![proptest_config(config(150))]
    #[test]
    fn a_rewind_and_its_undo_give_exactly_the_expected_trees(earlier in turns(), rewound in turns()) {
        check(&mut Site::new(&[("a/a", "0"), ("b", "0")]), &earlier, &rewound);
    }
}

#[test]
fn they_do_so_too_in_a_tree_that_is_watched() {
    let site = RefCell::new(Site::new(&[]).enlarged());
    proptest!(config(40), |(rewound in turns())| check(&mut site.borrow_mut(), &[], &rewound));
}
