//! The `list` tool: one level of a folder, or every path that a glob matches.

use std::{
    collections::BTreeMap,
    fs::{self, FileType},
    path::{Path, PathBuf},
    sync::Mutex,
};

use crate::{
    Found, Refusal, Scope,
    page::{Page, clip, shown},
    walk::locked,
};

const MAX_ENTRIES: usize = 500;
const MAX_FOLDERS_NAMED: usize = 5;

pub fn list(scope: &Scope) -> Result<Found, Refusal> {
    // A glob that reaches every depth finds the files themselves, so their folders would only repeat them.
    let with_folders = scope.glob().is_none_or(|glob| !glob.ends_with("**") && !glob.ends_with("**/*"));
    let listing = Mutex::new(Listing::default());
    let omissions = scope.walk(scope.glob().is_none().then_some(1), || {
        |path: &Path, kind: FileType| {
            if with_folders || !kind.is_dir() {
                locked(&listing).add(scope.path, path, kind);
            }
            Ok(())
        }
    })?;
    Ok(std::mem::take(&mut *locked(&listing)).report(scope, omissions.notes(scope.root)))
}

/// Keeps the shallowest entries, which say most about a tree, and counts the rest by top folder.
#[derive(Default)]
struct Listing {
    count: u64,
    shallowest: BTreeMap<(usize, PathBuf), FileType>,
    left_out: BTreeMap<PathBuf, u64>,
}

impl Listing {
    fn add(&mut self, folder: &Path, path: &Path, kind: FileType) {
        self.count += 1;
        self.shallowest.insert((path.components().count(), path.into()), kind);
        if self.shallowest.len() > MAX_ENTRIES
            && let Some(((_, deepest), _)) = self.shallowest.pop_last()
        {
            self.leave_out(folder, &deepest);
        }
    }

    fn leave_out(&mut self, folder: &Path, path: &Path) {
        let inner = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()?.iter().next());
        *self.left_out.entry(inner.map_or_else(|| folder.into(), |inner| folder.join(inner))).or_default() += 1;
    }

    fn report(mut self, scope: &Scope, mut notes: Vec<String>) -> Found {
        let mut page = Page::new(scope.budget);
        let entries = std::mem::take(&mut self.shallowest).into_iter();
        let mut lines: Vec<_> =
            entries.map(|((_, path), kind)| (path.clone(), line(scope.root, &path, kind))).collect();
        for (path, _) in lines.split_off(page.fitting(lines.iter().map(|(_, line)| line))) {
            self.leave_out(scope.path, &path);
        }
        lines.sort();
        for (_, line) in &lines {
            page.push(line);
        }
        let cut = !self.left_out.is_empty();
        if cut {
            let mut folders: Vec<_> = self.left_out.iter().collect();
            folders.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let named = folders.iter().take(MAX_FOLDERS_NAMED);
            let named: Vec<_> = named.map(|(path, count)| format!("{count} in {}/", shown(scope.root, path))).collect();
            let (shown, all, rest) = (lines.len(), self.count, named.join(", "));
            notes.insert(
                0,
                format!("Showing {shown} of {all}. Narrow the path or glob for more: {}.", clip(&rest, 200)),
            );
        } else if lines.is_empty() {
            let nothing = if scope.glob().is_some() { "No path matches" } else { "The folder is empty" };
            page.push(&format!("{nothing}, apart from any that git ignores."));
        }
        Found { text: page.finish(&notes), count: self.count, cut }
    }
}

fn line(root: &Path, path: &Path, kind: FileType) -> String {
    let name = shown(root, path);
    match kind.is_symlink().then(|| fs::read_link(path)) {
        Some(Ok(target)) => format!("{name} -> {}", shown(root, &target)),
        _ if kind.is_dir() => name + "/",
        _ => name,
    }
}
