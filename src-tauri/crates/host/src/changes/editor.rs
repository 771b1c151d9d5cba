//! Opening a file at a line in the user's editor.

use std::ffi::OsString;
use std::path::Path;

use agent::Surroundings;
use protocol::{Error, ErrorCode, OpenInEditor, Result};

use crate::Host;

/// Editors with a window of their own, in the order in which they are looked for, and how each is told the line.
const EDITORS: &[(&str, &[&str])] = &[
    ("code code-insiders codium cursor windsurf", &["--goto", "{file}:{line}"]),
    ("zed zeditor subl sublime_text", &["{file}:{line}"]),
    ("idea idea64 pycharm pycharm64 webstorm goland clion rustrover kate", &["--line", "{line}", "{file}"]),
    ("gnome-text-editor gedit geany gvim emacs", &["+{line}", "{file}"]),
    ("notepad++", &["-n{line}", "{file}"]),
    ("notepad", &["{file}"]),
];

impl Host {
    pub async fn open_in_editor(&self, OpenInEditor { session, path, line }: OpenInEditor) -> Result<()> {
        // Being absolute, it cannot be taken for an option.
        let file = Path::new(&self.store()?.session(&session)?.workspace).join(&path);
        if !file.is_file() {
            let message = format!("{} is not a file.", process::plain(&path));
            return Err(Error::new(ErrorCode::InvalidInput, message, "It may have been deleted."));
        }
        let unavailable = |message: String| {
            Error::new(ErrorCode::NoEditor, message, "Name yours with `tiller config set editor PROGRAM`.")
        };
        let (environment, home) = (self.environment().await, self.0.home.create()?);
        let find = |name: &str| environment.find(name.as_ref(), &home);
        let program = match self.config()?.settings.editor {
            Some(name) => find(&name).map_err(|error| unavailable(error.to_string()))?,
            None => (EDITORS.iter().flat_map(|(names, _)| names.split(' ')).find_map(|name| find(name).ok()))
                .ok_or_else(|| unavailable("No editor that Tiller knows is on the PATH.".into()))?,
        };
        self.open_for_user(&program, &arguments(&program, &file, line.max(1)))
            .map_err(|error| unavailable(format!("{} could not be started: {error}.", program.display())))
    }
}

fn arguments(program: &Path, file: &Path, line: u32) -> Vec<OsString> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let known = EDITORS.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
    let fill =
        |word: &&str| word.replace("{line}", &line.to_string()).replace("{file}", &file.to_string_lossy()).into();
    known.map_or(&["{file}"][..], |(_, words)| words).iter().map(fill).collect()
}
