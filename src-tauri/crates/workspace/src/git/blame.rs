//! `blame`, with each commit named once for a run of lines.

use std::collections::HashMap;
use std::fmt::Write;

use super::{Request, commits, fit, refusal};
use crate::Refusal;

const MAX_PORCELAIN: usize = 8 << 20;

/// Neighbouring lines that come from one commit.
struct Run<'a> {
    commit: &'a str,
    first: usize,
    lines: Vec<&'a str>,
}

impl Request<'_> {
    pub(super) async fn blame(&self) -> Result<String, Refusal> {
        let path = self.path.as_deref().ok_or_else(|| refusal("blame needs the path of a file."))?;
        self.check_readable(path)?;
        let revs = self.rev.map(commits).transpose()?;
        // `blame.ignoreRevsFile` could name any file, and an error would quote it.
        let mut arguments = vec!["blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file"];
        arguments.extend(revs.as_deref());
        arguments.extend(["--", path]);
        let porcelain = self.repository.text(arguments, MAX_PORCELAIN).await?;
        if porcelain.contains('\0') {
            return Err(refusal(format!("{path} is a binary file. log shows who changed it.")));
        }
        let (runs, facts) = parse(&porcelain);
        let render = |with_lines: bool| {
            let mut text = String::new();
            for Run { commit, first, lines } in &runs {
                let fact = |name| facts.get(&(*commit, name)).copied().unwrap_or_default();
                let last = first + lines.len() - 1;
                let _ = match commit.bytes().all(|digit| digit == b'0') {
                    true => writeln!(text, "{first}-{last} not committed"),
                    false => writeln!(text, "{first}-{last} {commit:.8} {}: {}", fact("author"), fact("summary")),
                };
                for line in lines.iter().filter(|_| with_lines) {
                    let _ = writeln!(text, "\t{line}");
                }
            }
            text
        };
        let whole = render(true);
        let text = match whole.len() {
            0 => "The file is empty.".into(),
            bytes if bytes <= self.budget => whole,
            _ if porcelain.len() > MAX_PORCELAIN => render(false) + "[The file goes on; use git blame -L in shell.]",
            _ => format!("[Line numbers only; read shows the lines.]\n{}", render(false)),
        };
        Ok(fit(&text, self.budget, "For later lines, use git blame -L in shell."))
    }
}

/// The runs, and what git says about each commit by the commit and the fact's name.
fn parse(porcelain: &str) -> (Vec<Run<'_>>, HashMap<(&str, &str), &str>) {
    let (mut runs, mut facts) = (Vec::<Run>::new(), HashMap::new());
    // Each line of the file comes as a header, any new facts about its commit, and its content after a tab.
    let (mut header, mut number) = (None, 0);
    for line in porcelain.lines() {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (header, line.strip_prefix('\t')) {
            (None, _) => header = Some(word),
            (Some(commit), None) => drop(facts.insert((commit, word), rest)),
            (Some(commit), Some(content)) => {
                (header, number) = (None, number + 1);
                match runs.last_mut().filter(|run| run.commit == commit) {
                    Some(run) => run.lines.push(content),
                    None => runs.push(Run { commit, first: number, lines: vec![content] }),
                }
            }
        }
    }
    (runs, facts)
}
