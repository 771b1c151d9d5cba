//! A glance at a project: its languages, manifests, entry points, and how it is built and tested.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs,
    path::Path,
};

use protocol::Project;

use crate::{syntax::Language, text};

const MAX_FOLDERS: usize = 40;
const MAX_ENTRIES_PER_FOLDER: usize = 200;
const MAX_ENTRIES: usize = 1_000;
const MAX_MANIFEST_BYTES: u64 = 200_000;
const MAX_OF_EACH: usize = 6;
/// Folders of other people's code and of build output. Reading the ignore rules would take longer than all the rest.
const FOREIGN: &[&str] =
    &["node_modules", "target", "build", "dist", "out", "obj", "vendor", "third_party", "venv", "__pycache__"];
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "app", "cmd", "main"];
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "CMakeLists.txt",
    "meson.build",
    "Makefile",
    "Gemfile",
    "composer.json",
];
const ENTRY_STEMS: &[&str] = &["main", "Main", "__main__", "Program", "manage"];
/// These are entry points only at the top or in `src`.
const SHALLOW_ENTRY_STEMS: &[&str] = &["index", "app", "server", "cli", "lib"];

pub fn analyze(root: &Path) -> Project {
    let files = shallow_files(root);
    let all: BTreeSet<&str> = files.iter().map(String::as_str).collect();
    let mut project = Project::default();
    let mut languages = BTreeMap::<_, usize>::new();
    let mut manifests = Vec::new();
    for file in &files {
        let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        if (MANIFESTS.contains(&name) || matches!(extension, "sln" | "slnx" | "csproj"))
            && folder.matches('/').count() < 2
        {
            manifests.push((folder, name));
            add(&mut project.manifests, file.clone());
        }
        // A header does not tell C from C++.
        let Some(language) = Language::of(Path::new(name)).filter(|_| extension != "h") else { continue };
        *languages.entry(language.name).or_default() += 1;
        if ENTRY_STEMS.contains(&stem) || SHALLOW_ENTRY_STEMS.contains(&stem) && matches!(folder, "" | "src") {
            add(&mut project.entry_points, file.clone());
        }
    }
    let mut languages: Vec<_> = languages.into_iter().collect();
    languages.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    project.languages = languages.into_iter().take(MAX_OF_EACH).map(|(name, _)| name.into()).collect();

    // A manifest further down belongs to the one of its kind at the top, if there is one.
    let stands_alone = |&(folder, name): &(&str, &str)| {
        let plain = folder.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !folder.starts_with('-');
        folder.is_empty() || plain && !all.contains(name) && !matches!(folder, "doc" | "docs" | "examples")
    };
    for (folder, name) in manifests.into_iter().filter(stands_alone).take(MAX_OF_EACH) {
        let beside = |name: &str| all.contains(name) || all.contains(&*format!("{folder}/{name}"));
        let content = || {
            let bytes = text::load(root, &root.join(folder).join(name), MAX_MANIFEST_BYTES).ok()??;
            Some(text::decode(&bytes)?.into_owned())
        };
        let (build, test) = commands(name, beside, || content().unwrap_or_default());
        for (list, command) in [(&mut project.build_commands, build), (&mut project.test_commands, test)] {
            if let Some(command) = command {
                add(list, if folder.is_empty() { command } else { format!("cd {folder} && {command}") });
            }
        }
    }
    project
}

fn add(list: &mut Vec<String>, item: String) {
    if list.len() < MAX_OF_EACH && !list.contains(&item) {
        list.push(item);
    }
}

/// The build and the test command that a manifest stands for.
fn commands(
    manifest: &str,
    beside: impl Fn(&str) -> bool,
    content: impl Fn() -> String,
) -> (Option<String>, Option<String>) {
    let both = |tool: &str, build: &str, test: &str| (Some(format!("{tool} {build}")), Some(format!("{tool} {test}")));
    let first = |choices: &[(&str, &'static str)], otherwise| {
        choices.iter().find(|(file, _)| beside(file)).map_or(otherwise, |&(_, choice)| choice)
    };
    let script = |tool: &str, name: &str| {
        let manifest: serde_json::Value = serde_json::from_str(&content()).ok()?;
        let script = &manifest["scripts"][name];
        let placeholder = script.as_str().is_some_and(|script| script.contains("no test specified"));
        (!script.is_null() && !placeholder).then(|| format!("{tool} {name}"))
    };
    match manifest {
        "Cargo.toml" => both("cargo", "build", "test"),
        "go.mod" => both("go", "build ./...", "test ./..."),
        "pom.xml" => both(first(&[("mvnw", "./mvnw")], "mvn"), "compile", "test"),
        "build.gradle" | "build.gradle.kts" => both(first(&[("gradlew", "./gradlew")], "gradle"), "assemble", "test"),
        "meson.build" => both("meson", "compile -C build", "test -C build"),
        "CMakeLists.txt" => {
            (Some("cmake -B build && cmake --build build".into()), Some("ctest --test-dir build".into()))
        }
        "package.json" => {
            let locks =
                [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun run"), ("bun.lockb", "bun run")];
            let tool = first(&locks, "npm run");
            (script(tool, "build"), script(if tool == "npm run" { "npm" } else { tool }, "test"))
        }
        "composer.json" => (None, script("composer", "test")),
        "pyproject.toml" | "setup.py" | "requirements.txt" => {
            let tool = first(&[("uv.lock", "uv run"), ("poetry.lock", "poetry run")], "python -m");
            let django = beside("manage.py") && !beside("pytest.ini") && !beside("conftest.py");
            (None, Some(if django { "python manage.py test".into() } else { format!("{tool} pytest") }))
        }
        "Gemfile" => (None, Some(first(&[(".rspec", "bundle exec rspec")], "bundle exec rake test").into())),
        "Makefile" => {
            let rules = content();
            let has = |target: &&str| {
                rules.lines().any(|line| line.split_once(':').is_some_and(|(name, _)| name.trim_end() == *target))
            };
            (Some("make".into()), ["test", "check"].into_iter().find(has).map(|target| format!("make {target}")))
        }
        _ => both("dotnet", "build", "test"),
    }
}

/// Files near the top, breadth first, except that the usual source folders go ahead of their neighbours.
fn shallow_files(root: &Path) -> Vec<String> {
    let mut files = Vec::new();
    let mut pending = VecDeque::from([String::new()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop_front().filter(|_| files.len() < MAX_ENTRIES) else { break };
        let most = if folder.is_empty() { MAX_ENTRIES } else { MAX_ENTRIES_PER_FOLDER };
        let entries = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten().take(most);
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
            .collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, kind) in entries.into_iter().filter(|(name, _)| !name.contains(char::is_control)) {
            if kind.is_file() {
                files.push(format!("{folder}{name}"));
            } else if kind.is_dir() && SOURCE_FOLDERS.contains(&&*name) {
                pending.push_front(format!("{folder}{name}/"));
            } else if kind.is_dir() && !name.starts_with('.') && !FOREIGN.contains(&&*name) {
                pending.push_back(format!("{folder}{name}/"));
            }
        }
    }
    // A very large top folder is not read to its end, and its manifests matter most.
    if files.len() >= MAX_ENTRIES / 2 {
        let missed = |name: &&&str| !files.iter().any(|file| file == **name) && root.join(name).is_file();
        files.extend(MANIFESTS.iter().filter(missed).map(|name| name.to_string()).collect::<Vec<_>>());
    }
    files.sort_by_key(|file| file.matches('/').count());
    files
}
