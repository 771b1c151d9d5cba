//! Generated command lines. Those for bash are also run, in a scratch folder, with programs that only note their name.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use protocol::Trust;

use crate::Scene;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "aa", "aa ", "aa ", " ", " ", "zz", "zz ", " zz", "\n", "\n", ";", "&", "&&", "|", "(", ")", "$(", "`", "'", "'", "\"", "\"", "\\", "\\",
    "\\\n", "#", "$", "${x:-", "{", "}", ",", ">", "<", "2>&1", ">&", "&>", ">/dev/null ", "<<'E'\n", "<<E\n", "\nE\n", "\nE", "=", "x",
    "*", "[", "]", "!", "é", "\r", "\t", "$'", "-", "1", "@",
];

fn scraps() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..10).prop_map(|pieces| format!("aa {}", pieces.concat()))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn any_text_gets_a_verdict_whose_marks_lie_within_it(line in scraps(), shell in select(&["bash", "PowerShell 7", "cmd"][..])) {
        let scene = Scene { shell, ..Scene::new(Trust::Ask) };
        let marked = crate::referral(scene.run(&line)).marked;
        prop_assert!(marked.iter().all(|(start, end)| start <= end && *end as usize <= line.chars().count()));
    }
}

#[cfg(unix)]
mod against_bash {
    use std::{fs, os::unix::fs::symlink};

    use process::{Environment, Launch};
    use proptest::test_runner::TestRunner;

    use super::*;
    use crate::word;

    #[rustfmt::skip]
    const FORMS: &[&str] = &[
        "% && %", "%; %", "% | %", "%\n%", "( % )", "{ %; }", "aa $( % )", "aa \"$( % )\"", "% 2>&1", "% >/dev/null", "% >out",
        "if %; then %; fi", "for x in 1; do %; done", "case x in x) %;; esac", "aa ${x:-$( % )}", "aa <<E\n$( % )\nE\naa",
        "aa <<'E'\n%\nE\naa", "aa ^", "eval ^", "/bin/sh -c ^",
    ];

    fn programs() -> impl Strategy<Value = String> {
        let prefixes = select(&["", "", "", "", "", "x=1 ", "command ", "/usr/bin/env ", "time "][..]);
        let names = select(&["aa", "aa", "aa", "'aa'", "a\\a", "zz", "\\zz", "z\"z\"", "$'zz'", "z\\\nz", "`zz`"][..]);
        let arguments = select(&["", " x", " zz", " 'x; zz'", " \"x\\\" zz\"", " x\\;zz", " x#x", " *"][..]);
        let simple = (prefixes, names, arguments).prop_map(|(prefix, name, rest)| [prefix, name, rest].concat());
        simple.prop_recursive(3, 8, 2, |inner| {
            (select(FORMS), inner.clone(), inner).prop_map(|(form, first, second)| {
                let quoted = format!("'{}'", first.replace('\'', "'\\''"));
                form.replacen('%', &first, 1).replace('%', &second).replace('^', &quoted)
            })
        })
    }

    #[derive(Debug, Default, PartialEq)]
    struct Trace {
        ran_zz: bool,
        sought_another_program: bool,
        wrote: bool,
    }

    /// Only `aa` and `zz` are on the PATH.
    fn run(line: &str) -> Trace {
        let folder = tempfile::TempDir::new().unwrap();
        let [bin, work, ran] = ["bin", "work", "ran"].map(|name| folder.path().join(name));
        [&bin, &work].map(fs::create_dir).into_iter().for_each(Result::unwrap);
        symlink("/bin/true", bin.join("aa")).unwrap();
        fs::write(bin.join("zz"), format!("#!/bin/sh\n: > '{}'\n", ran.display())).unwrap();
        fs::set_permissions(bin.join("zz"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let launch = Launch::shell(line, &work, &Environment::inherited().with("PATH", &bin).with("LC_ALL", "C"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let output = runtime.block_on(launch.capture(10_000)).unwrap();
        let sought_another_program = String::from_utf8_lossy(&output.stderr).contains("not found");
        Trace { ran_zz: ran.exists(), sought_another_program, wrote: work.read_dir().unwrap().next().is_some() }
    }

    /// Runs each line that gets the verdict `run`, and gives their number.
    fn check_what_runs(
        scene: &Scene,
        lines: impl Strategy<Value = String>,
        cases: u32,
        fine: fn(Trace) -> bool,
    ) -> u32 {
        let count = std::cell::Cell::new(0);
        let check = |line: String| {
            if word(&scene.run(&line)) == "run" {
                count.set(count.get() + 1);
                prop_assert!(fine(run(&line)));
            }
            Ok(())
        };
        TestRunner::new(config(cases)).run(&lines, check).unwrap();
        count.get()
    }

    #[test]
    fn what_an_allow_rule_lets_through_runs_nothing_else_and_writes_no_file() {
        assert_eq!(run("yy; zz >x"), Trace { ran_zz: true, sought_another_program: true, wrote: true });
        let clean = |trace| trace == Trace::default();
        let scene = Scene::new(Trust::Ask).allowing(&["shell(aa)"]);
        assert!(check_what_runs(&scene, scraps(), 2000, clean) > 100);
        assert!(check_what_runs(&scene, programs(), 1000, clean) > 20);
    }

    #[test]
    fn what_a_deny_rule_lets_through_never_runs_the_denied_program() {
        let scene = Scene::new(Trust::Full).denying(&["shell(zz)"]);
        assert!(check_what_runs(&scene, programs(), 600, |trace| !trace.ran_zz) > 50);
    }
}
