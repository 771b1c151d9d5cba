//! Measuring a folder without reading or storing a file, so that one past the limits is given up quickly.

use std::path::PathBuf;
use std::time::Instant;

use super::coverage::{Coverage, Reach};
use crate::fault::{Result, go_on};
use crate::limits::{SMALL_TREE_BYTES, SMALL_TREE_ENTRIES, SURVEY_TIME, TREE_BYTES, TREE_ENTRIES};
use crate::state::is_git;

#[derive(Default)]
pub(super) struct Survey {
    pub entries: u64,
    pub uncovered: Vec<PathBuf>,
    bytes: u64,
    untracked_bytes: u64,
}

impl Survey {
    /// `None` if the folder is too large.
    pub(super) fn of(coverage: &mut Coverage) -> Result<Option<Self>> {
        if coverage.is_home(coverage.root) {
            return Ok(None);
        }
        let (mut survey, start) = (Self::default(), Instant::now());
        let mut pending = vec![(coverage.root.to_owned(), false)];
        while let Some((folder, in_ignored)) = pending.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                go_on(coverage.stopped)?;
                let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
                survey.entries += 1;
                if path.file_name().is_some_and(is_git) {
                    continue;
                } else if metadata.is_dir() {
                    match coverage.reach(&path, in_ignored)? {
                        Reach::Everything => pending.push((path, false)),
                        Reach::Tracked => pending.push((path, true)),
                        Reach::Nothing => survey.uncovered.push(path),
                    }
                } else if coverage.admits(&path, metadata.len(), in_ignored)? {
                    survey.bytes += metadata.len();
                    // Git is asked only once the answer could matter.
                    if survey.bytes <= coverage.home.copy_limit().min(SMALL_TREE_BYTES) || !coverage.tracks(&path)? {
                        survey.untracked_bytes += metadata.len();
                    }
                } else {
                    survey.uncovered.push(path);
                }
                let too_much = survey.bytes > TREE_BYTES || survey.untracked_bytes > coverage.home.copy_limit();
                if too_much || survey.entries > TREE_ENTRIES || start.elapsed() > SURVEY_TIME {
                    return Ok(None);
                }
            }
        }
        Ok(Some(survey))
    }

    pub(super) fn is_worth_lending(&self) -> bool {
        self.entries > SMALL_TREE_ENTRIES || self.untracked_bytes < self.bytes
    }
}
