//! Command lines for PowerShell and cmd, which have no sandbox.

use protocol::Trust;

use crate::Scene;

fn scene(trust: Trust) -> Scene {
    Scene { shell: "PowerShell 7", sandbox: false, ..Scene::new(trust) }
}

#[test]
fn a_deny_rule_finds_a_cmdlet_under_any_name() {
    let scene = scene(Trust::Full).denying(&["shell(rm)", "shell(git push)", "edit(gen/**)"]);
    #[rustfmt::skip]
    scene.expect("deny", Scene::run, &[
        "Remove-Item a", "ls; DEL a", "ls | % { ri $_ }", "if ($a) { rm b }", "echo \"$(rm a)\"", "$x = rm a", "$x=rm a", "r`m a",
        "& 'C:\\Program Files\\Git\\git.exe' push", "iex 'rm a'", "pwsh -Command \"rm a\"", "cmd /c del a", "echo (rm a)",
        "echo a > gen\\b", "Set-Content -Path gen/b -Value a", "ls\r\nrm a",
    ]);
    scene.expect("run", Scene::run, &["echo 'rm a; it''s'", "git status", "ls # rm a", "echo @'\nrm a\n'@"]);
}

#[test]
fn allow_rules_cover_only_plain_pipelines() {
    let scene = scene(Trust::Ask).allowing(&["shell(git log)", "shell(Select-Object)", "shell(.\\build.ps1)"]);
    #[rustfmt::skip]
    scene.expect("run", Scene::run, &[
        "git log --oneline -5 2>&1 | select-object -First 3", "GIT log 'a b'; git log \"c\" > $null", ".\\build.ps1 -Fast",
    ]);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "git log; ni a", "git log (ni a)", "git log \"$(ni a)\"", "git log > a", "git log $x", "git log @a", "git log\rni a",
        "git log | Select-Object { ni a }", "[IO.File]::Delete('a')", "git log 'a\u{2019}; ni b; \u{2018}c'", "git log .env", "& git log",
        "git log >$null>$null", "git log `\n\n2>&1",
    ]);
}

#[test]
fn cmdlets_that_read_the_workspace_run_unasked() {
    let scene = scene(Trust::WorkspaceAuto);
    #[rustfmt::skip]
    scene.expect("run", Scene::run, &[
        "Get-ChildItem src -Force", "cat src\\main.rs -Tail 5", "gc a.txt | sls main | select -First 1", "pwd; Test-Path a.txt",
    ]);
    #[rustfmt::skip]
    scene.expect("ask", Scene::run, &[
        "cat .env", "cat a.txt,.env", "cat '*'", "cat -Path:.env", "ls -Force | cat", "ls -Force | sls KEY", "echo .env | cat",
        "ls env:", "cat '.e`nv'", "cat ..\\outside\\docs\\c.txt", "sort.exe a.txt /o b", "Remove-Item a.txt",
    ]);
}

#[test]
fn cmd_is_never_understood_but_deny_rules_still_hold() {
    let scene = Scene { shell: "cmd", ..scene(Trust::WorkspaceAuto) }.allowing(&["shell"]).denying(&["shell(del)"]);
    scene.expect("ask", Scene::run, &["dir", "echo del"]);
    scene.expect("deny", Scene::run, &["echo it's & DEL a", "d^el a", "(erase a)"]);
}
