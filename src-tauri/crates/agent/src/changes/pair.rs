//! One changed file with both its sides: how it is shown, and what reverting it writes.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use checkpoints::Replacement;
use protocol::{ChangeDetail, ChangeSummary, ContentKind, Error, ErrorCode, FileChange, Result, ShownFile};
use workspace::{COMPARED_BYTES, Comparison, Version, display};

use crate::Secrets;

const SHOWN_LINE_BYTES: usize = 2_000;

pub(super) struct Pair {
    pub path: PathBuf,
    pub moved_from: Option<PathBuf>,
    pub old: Version,
    pub new: Version,
}

impl Pair {
    pub(super) fn is_added(&self) -> bool {
        self.old == Version::Absent
    }

    pub(super) fn is_deleted(&self) -> bool {
        self.new == Version::Absent
    }

    pub(super) fn move_from(&mut self, source: Self) {
        (self.moved_from, self.old) = (Some(source.path), source.old);
    }

    pub(super) fn shown(&self, root: &Path) -> ShownFile {
        ShownFile {
            path: display(root, &self.path),
            moved_from: self.moved_from.as_ref().map(|path| display(root, path)),
            version: Version::fingerprint(&self.old, &self.new),
        }
    }

    fn compare(&self) -> (ContentKind, Option<Comparison<'_>>) {
        let either = |holds: fn(&Version) -> bool| holds(&self.old) || holds(&self.new);
        if self.old == Version::Unkept {
            return (ContentKind::Unkept, None);
        }
        if either(|side| matches!(side, Version::Unread { .. }) || side.size() > COMPARED_BYTES) {
            return (ContentKind::Large, None);
        }
        match Comparison::of(self.old.bytes(), self.new.bytes()) {
            None if either(Version::is_image) => (ContentKind::Image, None),
            None => (ContentKind::Binary, None),
            lines if either(|side| matches!(side, Version::Link { .. })) => (ContentKind::Link, lines),
            lines => (ContentKind::Text, lines),
        }
    }

    pub(super) fn summary(&self, root: &Path) -> ChangeSummary {
        let (content, lines) = self.compare();
        let (added, removed, hunks) = lines.map(|it| (it.added(), it.removed(), it.lengths())).unwrap_or_default();
        let change = match self {
            _ if self.is_added() => FileChange::Added,
            _ if self.is_deleted() => FileChange::Deleted,
            _ => FileChange::Modified,
        };
        ChangeSummary {
            file: self.shown(root),
            change,
            content,
            added: added as u32,
            removed: removed as u32,
            hunks,
            old_bytes: self.old.size(),
            new_bytes: self.new.size(),
            mode_changed: matches!(
                (&self.old, &self.new),
                (Version::File { mode: old, .. }, Version::File { mode: new, .. }) if old != new
            ),
        }
    }

    pub(super) fn detail(&self, root: &Path, secrets: &Secrets) -> ChangeDetail {
        let mut hunks = self.compare().1.map(|lines| lines.hunks()).unwrap_or_default();
        // Before lines are cut, which could leave half of a key.
        secrets.mask(&mut hunks);
        for line in hunks.iter_mut().flat_map(|it| it.hunk.lines.iter_mut().chain([&mut it.title])) {
            if line.len() > SHOWN_LINE_BYTES {
                line.replace_range(line.floor_char_boundary(SHOWN_LINE_BYTES).., "…");
            }
        }
        ChangeDetail { file: self.shown(root), hunks, old_image: image(&self.old), new_image: image(&self.new) }
    }

    /// What takes back these hunks, or everything.
    pub(super) fn reverted(self, hunks: Option<&[u32]>) -> Result<Vec<Replacement>> {
        let no_such = || Error::new(ErrorCode::InvalidInput, "The file has no such hunk.", "Revert the whole file.");
        let wanted = match (hunks, &self.old, &self.new) {
            (None, ..) => None,
            (Some(hunks), Version::File { .. }, Version::File { mode, .. }) => {
                let bytes = self.compare().1.and_then(|lines| lines.without(hunks)).ok_or_else(no_such)?;
                Some(Version::File { bytes, mode: *mode })
            }
            // A file that is new or gone is one hunk.
            (Some([0]), ..) => None,
            _ => return Err(no_such()),
        };
        let Self { path, moved_from, old, new: found } = self;
        Ok(match (wanted, moved_from) {
            (None, Some(source)) => vec![
                Replacement { path, found, wanted: Version::Absent },
                Replacement { path: source, found: Version::Absent, wanted: old },
            ],
            (wanted, _) => vec![Replacement { path, found, wanted: wanted.unwrap_or(old) }],
        })
    }
}

fn image(side: &Version) -> Option<String> {
    let picture = workspace::picture(side.is_image().then(|| side.bytes().to_vec())?).ok()??;
    Some(format!("data:{};base64,{}", picture.media_type, BASE64_STANDARD.encode(picture.bytes)))
}
