//! `config.toml`, as text: reading it, pointing into it, and changing it without disturbing what people wrote.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use protocol::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::Config;
use crate::home::{Home, unwritable};
use agent::internal;

pub(crate) const FILE_NAME: &str = "config.toml";
const REPLACE_ATTEMPTS: u32 = 50;
const REPLACE_PAUSE: Duration = Duration::from_millis(10);
const CORRECT_IT: &str = "Correct the file in an editor. Tiller does not overwrite what it cannot read.";

pub(super) struct Source {
    path: PathBuf,
    document: Document<String>,
}

pub(super) fn read(home: &Home) -> Result<Source> {
    let path = home.path().join(FILE_NAME);
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::new(ErrorCode::InvalidConfig, format!("{} cannot be read: {cause}.", path.display()), CORRECT_IT)
    };
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| unreadable(&error))?,
    };
    let text = workspace::decode(&bytes).ok_or_else(|| unreadable(&"it is not text"))?;
    Source::parse(path, &text)
}

impl Source {
    fn parse(path: PathBuf, text: &str) -> Result<Self> {
        match Document::parse(text.to_owned()) {
            Ok(document) => Ok(Self { path, document }),
            Err(error) => {
                let place = place(&path, text, error.span());
                Err(Error::new(
                    ErrorCode::InvalidConfig,
                    format!("{place} is not TOML: {}.", error.message()),
                    CORRECT_IT,
                ))
            }
        }
    }

    pub(super) fn values(&self) -> Result<Map<String, Value>> {
        toml_edit::de::from_document(self.document.clone()).map_err(|error| self.problem(&[], error.message()))
    }

    pub(super) fn problem(&self, keys: &[&str], problem: &str) -> Error {
        let items = keys.iter().scan(self.document.as_item(), |item, key| {
            *item = item.get(key)?;
            Some(*item)
        });
        let place = place(&self.path, self.document.raw(), items.filter_map(Item::span).last());
        Error::new(ErrorCode::InvalidConfig, format!("{place}, {}: {problem}.", keys.join(".")), CORRECT_IT)
    }
}

fn place(path: &Path, text: &str, span: Option<std::ops::Range<usize>>) -> String {
    let line = span.and_then(|span| text.get(..span.start)).map(|before| before.matches('\n').count() + 1);
    line.map_or(path.display().to_string(), |line| format!("{}, line {line}", path.display()))
}

/// The file while it is being changed.
pub(crate) struct Draft(DocumentMut);

/// Changes the file whole or not at all, one process at a time, and only into something that can be read back.
pub(crate) fn edit(home: &Home, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
    let lock_path = home.create()?.join("config.lock");
    let turn = File::create(&lock_path).and_then(|file| file.lock().map(|()| file));
    let _turn = turn.map_err(|error| unwritable(&lock_path, &error))?;

    let Source { path, document } = read(home)?;
    let crlf = document.raw().contains("\r\n");
    let mut draft = Draft(document.into_mut());
    change(&mut draft)?;
    let text = draft.0.to_string().replace("\r\n", "\n");
    Config::understand(&Source::parse(path.clone(), &text)?)?;
    replace(&path, &if crlf { text.replace('\n', "\r\n") } else { text }).map_err(|error| unwritable(&path, &error))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // People link this file into their dotfiles.
    let path = dunce::canonicalize(path).unwrap_or(path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    let mut file = file.into_temp_path();
    // Windows does not replace a file at the instant that another process is reading it.
    for _ in 0..REPLACE_ATTEMPTS {
        match file.persist(&path) {
            Err(failed) if failed.error.kind() == io::ErrorKind::PermissionDenied => file = failed.path,
            outcome => return Ok(outcome?),
        }
        std::thread::sleep(REPLACE_PAUSE);
    }
    Ok(file.persist(path)?)
}

impl Draft {
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    pub(crate) fn reviewer_model(&self) -> Option<&str> {
        self.0.get("reviewer")?.get("model")?.as_str()
    }

    pub(crate) fn profile_names(&self) -> Vec<String> {
        let profiles = self.0.get("models").and_then(Item::as_table_like);
        profiles.into_iter().flat_map(TableLike::iter).map(|(name, _)| name.to_owned()).collect()
    }

    pub(crate) fn set(&mut self, key: &str, value: &impl Serialize) -> Result<()> {
        put(self.0.as_table_mut(), key, to_toml(value)?);
        Ok(())
    }

    /// Sets a value, or removes it.
    pub(crate) fn replace(&mut self, key: &str, value: Option<&impl Serialize>) -> Result<()> {
        match value {
            Some(value) => self.set(key, value),
            None => {
                self.remove(key);
                Ok(())
            }
        }
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    /// Writes a profile, into the table of `previous` if there is one, whose comments then stay.
    pub(crate) fn set_profile(
        &mut self,
        name: &str,
        fields: &impl Serialize,
        previous: Option<(&str, &impl Serialize)>,
    ) -> Result<()> {
        let table_of = |value: toml_edit::Value| value.as_inline_table().cloned().unwrap_or_default();
        let fields = table_of(to_toml(fields)?);
        let profiles = self.profiles()?;
        if let Some((old_name, _)) = previous.filter(|(old_name, _)| *old_name != name)
            && let Some(table) = profiles.remove(old_name)
        {
            profiles.insert(name, table);
        }
        let table = profiles.entry(name).or_insert(Item::Table(Table::new()));
        let table = table.as_table_like_mut().ok_or_else(not_a_table)?;
        if let Some((_, old_fields)) = previous {
            for (key, _) in table_of(to_toml(old_fields)?).iter().filter(|(key, _)| !fields.contains_key(key)) {
                table.remove(key);
            }
        }
        for (key, value) in fields {
            put(table, &key, value);
        }
        Ok(())
    }

    pub(crate) fn remove_profile(&mut self, name: &str) -> Result<()> {
        self.profiles()?.remove(name);
        Ok(())
    }

    fn profiles(&mut self) -> Result<&mut dyn TableLike> {
        let mut unheaded = Table::new();
        unheaded.set_implicit(true);
        self.0.entry("models").or_insert(Item::Table(unheaded)).as_table_like_mut().ok_or_else(not_a_table)
    }
}

/// Sets a value, and keeps the comments around the one it replaces.
fn put(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    value.decor_mut().clear();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

fn to_toml(value: &impl Serialize) -> Result<toml_edit::Value> {
    // Through JSON, so that enums take the shape in which they are read back.
    let json = serde_json::to_value(value).map_err(internal)?;
    json.serialize(toml_edit::ser::ValueSerializer::new()).map_err(|error| {
        Error::new(
            ErrorCode::InvalidInput,
            format!("{FILE_NAME} cannot hold that value: {error}."),
            "TOML has no null.",
        )
    })
}

fn not_a_table() -> Error {
    Error::new(
        ErrorCode::InvalidConfig,
        format!("In {FILE_NAME}, each model must be a [models.NAME] table."),
        CORRECT_IT,
    )
}
