//! `diff` and `show`: patches and past versions of files, without the content of secret ones.

use std::ffi::OsString;

use super::{Request, commits, fit, refusal};
use crate::Refusal;
use crate::page::clip;

const MAX_NAME_BYTES: usize = 8 << 20;
const COMPARING: [&str; 6] =
    ["--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=dirty", "--submodule=short", "--relative"];
const COMMIT: &str = "--format=commit %H%d%nAuthor: %an <%ae>%nDate: %ai%n%n%B";

impl Request<'_> {
    /// Without a revision, everything that is not committed, staged or not.
    pub(super) async fn diff(&self) -> Result<String, Refusal> {
        let revs = commits(self.rev.unwrap_or("HEAD"))?;
        let patch = match self.patch(&["diff", &revs], &[], &[]).await {
            Err(_) if self.rev.is_none() && self.repository.is_unborn().await => {
                let empty_tree = self.repository.text(["hash-object", "-t", "tree", "--stdin"], 100).await?;
                self.patch(&["diff", empty_tree.trim()], &[], &[]).await?
            }
            patch => patch?,
        };
        Ok(if patch.is_empty() { "No changes to tracked files. status lists untracked ones.".into() } else { patch })
    }

    /// A commit with its patch, or for `REV:PATH` a file as it was then.
    pub(super) async fn show(&self) -> Result<String, Refusal> {
        let rev = self.rev.unwrap_or("HEAD");
        if let Some((rev, path)) = rev.split_once(':') {
            return self.past_version(rev, path).await;
        }
        // `--sparse` keeps a commit whose every file is out of scope. A merge is shown against its first parent.
        let command = ["show", "-m", "--first-parent", "--root", "--sparse", &commits(rev)?];
        let shown = self.patch(&command, &["--format="], &[COMMIT]).await?;
        Ok(if shown.is_empty() { "No commits.".into() } else { shown })
    }

    async fn past_version(&self, rev: &str, path: &str) -> Result<String, Refusal> {
        let path = self.repository.relative(&self.repository.root.join(path))?;
        self.check_readable(&path)?;
        if rev.contains("..") {
            return Err(refusal("REV:PATH takes one commit, not a range."));
        }
        // With no revision it is the staged version.
        let object = format!("{}:./{path}", if rev.is_empty() { String::new() } else { commits(rev)? });
        let bytes = self.repository.bytes(["cat-file", "-p", &object], crate::text::MAX_LOADED as usize).await?;
        let text =
            crate::decode(&bytes).ok_or_else(|| refusal(format!("{path} is a binary file at that revision.")))?;
        let text = if text.is_empty() { "The file is empty.".into() } else { text };
        Ok(fit(&text, self.budget, "For the rest, use git show in shell."))
    }

    /// Lists the files first, so that git can be told to leave out the secret ones.
    async fn patch(&self, command: &[&str], listing: &[&str], showing: &[&str]) -> Result<String, Refusal> {
        let arguments = |options: &[&[&str]]| -> Vec<OsString> {
            let scope = self.repository.scope(self.path.as_deref());
            let words = [command, &COMPARING, &options.concat(), &["--"]].concat();
            words.into_iter().chain(scope.as_deref()).map(Into::into).collect()
        };
        let list = arguments(&[listing, &["--name-only", "--no-renames", "-z"]]);
        let names = self.repository.bytes(list, MAX_NAME_BYTES).await?;
        if names.len() > MAX_NAME_BYTES {
            return Err(refusal("Too many files differ. Give a path."));
        }
        let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        let hidden: Vec<_> = names.filter(|name| self.hides(&String::from_utf8_lossy(name))).collect();
        let exclusions = || hidden.iter().map(|name| exclusion(name));

        let mut patch = arguments(&[showing, &["--patch", "-M", "--src-prefix=a/", "--dst-prefix=b/"]]);
        patch.extend(exclusions());
        let mut text = self.repository.text(patch, self.budget).await?;
        if !hidden.is_empty() {
            let names = String::from_utf8_lossy(&hidden[..hidden.len().min(10)].join(&b", "[..])).into_owned();
            text.insert_str(0, &format!("[Secret files left out: {names}]\n"));
        }
        if text.len() <= self.budget {
            return Ok(text);
        }
        let mut sizes = arguments(&[listing, &["--numstat", "-M"]]);
        sizes.extend(exclusions());
        let sizes = self.repository.text(sizes, self.budget).await?;
        let advice = match sizes.lines().count() {
            1 => "For the rest, use git in shell.".into(),
            _ => format!(
                "Give a path to see one file. Lines added, removed:\n{}",
                clip(sizes.trim_end(), self.budget / 4)
            ),
        };
        Ok(fit(&text, self.budget, &advice))
    }
}

/// A name that is not UTF-8 has to go back to git byte for byte, or it would exclude nothing.
fn exclusion(name: &[u8]) -> OsString {
    let pathspec = [b":(exclude,literal)", name].concat();
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(pathspec);
    #[cfg(windows)]
    return String::from_utf8_lossy(&pathspec).into_owned().into();
}
