//! What Tiller itself tells the model: the opening snapshot, the project's instructions, and nudges.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use protocol::{Entry, Mode, Note, NoteKind, Progress, Setup};
use workspace::Scope;

use super::conversation::Conversation;
use super::room::Window;
use crate::Workbench;

const INSTRUCTIONS_FILE: &str = "AGENTS.md";
const LARGEST_INSTRUCTIONS_READ: u64 = 1 << 20;
const LISTING_BYTES: usize = 1000;
/// After this long the date and the state of git are worth telling again.
const SNAPSHOT_LIFE_MS: u64 = 6 * 60 * 60 * 1000;

pub(crate) const CUT_SHORT: &str = "Your reply was cut off. Go on from exactly where it ended, without repeating.";
pub(crate) const BLANK: &str = "Your reply was empty. Go on with the task, or give your answer.";
pub(crate) const UNVERIFIED: &str = "You changed code and have run nothing since. Check the change now if you can. \
                                     If not, give your whole answer again and say what is unverified.";
pub(crate) const REPEATING: &str = "The same call keeps failing. Do not make it again: read the error, then try \
                                    another way or tell the user what blocks you.";

const PLAN_MODE: &str = "Plan mode. Investigate, but change nothing: edits are denied and commands cannot write. End with a \
                         plan that the user can accept or edit: the steps, the files, the risks, and how you will verify.";
const BUILD_MODE: &str = "Build mode. You may change files.";

pub(crate) fn note(kind: NoteKind, text: &str) -> Entry {
    Entry::Note(Note { kind, text: tagged(text) })
}

pub(crate) fn tagged(text: &str) -> String {
    format!("<tiller>\n{}\n</tiller>", text.trim_end())
}

/// A snapshot, unless the conversation has a fresh one.
pub(crate) async fn snapshot(bench: &Workbench, conversation: &Conversation) -> Option<Entry> {
    // An imported session has moved.
    let place = format!("Workspace: {}\n", bench.root.display());
    let fresh = |(at, told): (u64, &str)| store::now().saturating_sub(at) < SNAPSHOT_LIFE_MS && told.contains(&place);
    if conversation.note(NoteKind::Snapshot).is_some_and(fresh) {
        return None;
    }
    let environment = bench.surroundings.environment().await;
    // Git is started first, and works while the folder is read.
    let (git, project) =
        tokio::join!(workspace::git::state(&bench.root, &environment), async { describe(&bench.root) });
    let git = git.map_or("Not a git repository.".into(), |state| format!("Git status:\n{state}"));
    let text = format!(
        "{place}System: {}. Shell: {}. Date: {}.\n{git}\n{project}",
        std::env::consts::OS,
        process::shell_name(),
        jiff::Zoned::now().date(),
    );
    Some(note(NoteKind::Snapshot, &text))
}

fn describe(root: &Path) -> String {
    let project = workspace::analyze(root);
    let mut text = String::new();
    for (label, values) in [
        ("Languages", &project.languages),
        ("Entry points", &project.entry_points),
        ("Build", &project.build_commands),
        ("Test", &project.test_commands),
    ] {
        if !values.is_empty() {
            let _ = writeln!(text, "{label}: {}", values.join(", "));
        }
    }
    let scope = Scope {
        root,
        path: root,
        glob: None,
        withheld: &workspace::is_secret,
        budget: LISTING_BYTES,
        stopped: &|| false,
    };
    if let Ok(listing) = workspace::list(&scope) {
        let _ = write!(text, "Top level:\n{}", listing.text);
    }
    text
}

/// The mode and the further folders, if they are not what the model was last told or would assume.
pub(crate) fn setup(setup: &Setup, conversation: &Conversation) -> Option<Entry> {
    let mut text = String::from(if setup.mode == Mode::Plan { PLAN_MODE } else { BUILD_MODE });
    if !setup.folders.is_empty() {
        let _ = write!(text, "\nThese folders count as the workspace too: {}", setup.folders.join(", "));
    }
    let told = conversation.note(NoteKind::Setup).map_or(tagged(BUILD_MODE), |(_, told)| told.into());
    (told != tagged(&text)).then(|| note(NoteKind::Setup, &text))
}

/// The project's instructions, if they are not what the model was last told.
pub(crate) fn instructions(bench: &Workbench, conversation: &Conversation, window: Window) -> Option<Entry> {
    let warn = |problem: &str| bench.show(Progress::Warning { message: format!("{INSTRUCTIONS_FILE} {problem}.") });
    let told = conversation.note(NoteKind::Instructions).map(|(_, text)| text);
    let written = read_instructions(&bench.root).unwrap_or_else(|problem| {
        warn(&format!("was not used: {problem}"));
        String::new()
    });
    let written = written.trim();
    let kept = &written[..written.floor_char_boundary(window.result_bytes(1))];
    let mut text = match kept {
        "" if told.is_none() => return None,
        "" => format!("The project's {INSTRUCTIONS_FILE} is gone; its instructions no longer hold."),
        _ => format!("The project's instructions, from {INSTRUCTIONS_FILE}. Follow them.\n\n{kept}"),
    };
    if kept.len() < written.len() {
        text += "\n[Cut here. Read the file for the rest.]";
    }
    bench.surroundings.secrets().mask(&mut text);
    if told == Some(&tagged(&text)) {
        return None;
    }
    if kept.len() < written.len() {
        warn(&format!("is long, so the model was given only its first {} bytes", kept.len()));
    }
    Some(note(NoteKind::Instructions, &text))
}

/// Empty if there are none.
fn read_instructions(root: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let names = fs::read_dir(root)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    // Upper case sorts first, so the usual spelling wins over `agents.md`.
    let Some(name) = names.filter(|name| name.eq_ignore_ascii_case(INSTRUCTIONS_FILE)).min() else {
        return Ok(String::new());
    };
    let path = workspace::resolve(root, &name)?;
    if !workspace::is_within(root, &path) || workspace::is_secret(&path) {
        return Err("it links to a secret file or out of the workspace".into());
    }
    if !path.is_file() {
        return Err("it is not a file".into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_INSTRUCTIONS_READ).read_to_end(&mut bytes)?;
    Ok(workspace::decode(&bytes).ok_or("it is not text")?.replace("\r\n", "\n"))
}
