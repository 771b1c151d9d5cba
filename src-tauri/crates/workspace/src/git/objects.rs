//! What checkpoints ask of a repository: where HEAD is, what the index lists, and the bytes of objects.

use std::path::Path;

use process::Environment;

use super::{Checkout, Repository};

const SHORT_ID: usize = 7;
const MAX_NAME: usize = 4096;
/// About a million files.
const MAX_LISTING: usize = 128 << 20;
/// The line before an object, and the line feed after it.
const OBJECT_FRAME: usize = 100;

impl Checkout {
    /// Where HEAD is, as `main (1a2b3c4)`, if that can be told without starting git.
    pub fn position_from_files(&self) -> Option<String> {
        Some(position(&self.branch()?, &self.loose_commit()?))
    }

    /// Where HEAD is, in any kind of repository.
    pub async fn position(&self, env: &Environment) -> Option<String> {
        let repository = Repository::open(&self.top, self, env).await.ok()?;
        let branch = repository.text(["branch", "--show-current"], MAX_NAME).await.ok()?;
        let commit = repository.text(["rev-parse", "--quiet", "--verify", "HEAD"], MAX_NAME).await;
        Some(position(&process::plain(branch.trim()), &commit.unwrap_or_default()))
    }

    /// Gives the object id, in hex, and the path from `root`, with `/`, of everything below it in the index.
    pub async fn list_index(&self, root: &Path, env: &Environment, mut each: impl FnMut(&[u8], &[u8])) -> Option<()> {
        let repository = Repository::open(root, self, env).await.ok()?;
        let listing = repository.bytes(["ls-files", "-z", "--stage"], MAX_LISTING).await.ok()?;
        for line in listing.split(|&byte| byte == 0).filter(|line| !line.is_empty()) {
            let (details, path) = line.split_at(memchr::memchr(b'\t', line)?);
            each(details.split(|&byte| byte == b' ').nth(1)?, &path[1..]);
        }
        Some(())
    }

    /// The unconverted bytes of these objects, given by id and size, in order. One that is gone comes back empty.
    pub async fn read_objects(&self, objects: &[(String, usize)], env: &Environment) -> Option<Vec<Vec<u8>>> {
        let repository = Repository::open(&self.top, self, env).await.ok()?;
        let ids: String = objects.iter().flat_map(|(id, _)| [id, "\n"]).collect();
        let limit = objects.iter().map(|(_, size)| size + OBJECT_FRAME).sum();
        let launch = repository.launch(["--no-replace-objects", "cat-file", "--batch=%(objectsize)"]);
        let answer = launch.stdin(ids).capture(limit).await.ok()?.stdout;
        let mut rest = &answer[..];
        let next = |_| {
            let (header, body) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            let size = str::from_utf8(header).ok()?.trim_end().parse::<usize>().ok();
            rest = body.get(size.map_or(0, |size| size + 1)..)?;
            Some(body[..size.unwrap_or(0)].to_vec())
        };
        Some(objects.iter().map_while(next).collect())
    }
}

fn position(branch: &str, commit: &str) -> String {
    match commit.get(..SHORT_ID) {
        Some(commit) if branch.is_empty() || branch == commit => format!("HEAD ({commit})"),
        Some(commit) => format!("{branch} ({commit})"),
        None => format!("{branch} (no commit)"),
    }
}
