//! The user's allow and deny rules.
//!
//! An allow rule opens something guarded only by spelling it out. `edit`, `edit(**)` and `read(**)` stay in the
//! workspace and leave its secret files and protected paths closed; `read(.env)`, `read(certs/*.pem)`,
//! `edit(.claude/**)` and `read(~/notes/**)` open what they name. Only a glob that starts inside Tiller's home opens it.
//! A bare deny rule forbids that tool, and says nothing of what other tools do. `edit` also names `write` and
//! `apply_patch`. A denied host takes its subdomains with it; an allowed one does so only as `*.HOST`.

mod calls;
mod paths;
mod pattern;

use std::path::{Path, PathBuf};

use calls::Prefix;
pub(crate) use paths::Need;
use paths::PathGlob;
pub use pattern::check_rule;
use pattern::{Pattern, plain_host};
use protocol::{Access, Rule, RuleKind};
use workspace::{is_secret, is_within};

use crate::shell::{Call, Form, Script};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Use {
    Read,
    Edit,
}

impl Use {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Edit => "edit",
        }
    }
}

#[derive(Clone, Debug)]
enum Target {
    Tool(String),
    Shell(Prefix, Option<Access>),
    Path(Use, PathGlob),
    Host(String),
}

#[derive(Clone, Debug)]
pub struct Rules {
    root: PathBuf,
    allowed: Vec<Target>,
    /// Each with its text.
    denied: Vec<(Target, String)>,
}

impl Rules {
    /// Leaves out any rule that [`check_rule`] refuses.
    pub fn new(rules: &[Rule], root: &Path) -> Self {
        let mut all = Self { root: root.into(), allowed: Vec::new(), denied: Vec::new() };
        for rule in rules {
            all.add(rule.kind, &rule.pattern);
        }
        all
    }

    pub(crate) fn also_allowing(&self, patterns: &[String]) -> Self {
        let mut all = self.clone();
        for pattern in patterns {
            all.add(RuleKind::Allow, pattern);
        }
        all
    }

    fn add(&mut self, kind: RuleKind, text: &str) {
        let target = match Pattern::read(text) {
            Ok(Pattern::Tool(name)) => Some(Target::Tool(name)),
            Ok(Pattern::Shell(prefix, access)) => Some(Target::Shell(prefix, access)),
            Ok(Pattern::Host(host)) => Some(Target::Host(host)),
            Ok(Pattern::Path(usage, glob)) => {
                PathGlob::new(&glob, kind, &self.root).map(|glob| Target::Path(usage, glob))
            }
            Err(_) => None,
        };
        match kind {
            RuleKind::Allow => self.allowed.extend(target),
            RuleKind::Deny => self.denied.extend(target.map(|target| (target, text.to_owned()))),
        }
    }

    /// What `read` rules add to the sandbox's view: whole folders and single files outside the workspace, and secret
    /// files within it. A glob that picks among a folder's files shows nothing.
    pub fn shown_folders(&self) -> Vec<PathBuf> {
        let wholes = self.allowed.iter().filter_map(|target| match target {
            Target::Path(Use::Read, glob) => glob.whole(),
            _ => None,
        });
        let hidden = |path: &&Path| !is_within(&self.root, path) || is_secret(path) && path.is_file();
        wholes.filter(hidden).filter(|path| path.exists() && !self.denies_reading(path)).map(Path::to_owned).collect()
    }

    pub fn denies_reading(&self, path: &Path) -> bool {
        self.path_denial(Use::Read, path).is_some()
    }

    pub fn has_read_denials(&self) -> bool {
        self.denial(|target| matches!(target, Target::Path(Use::Read, _))).is_some()
    }

    pub fn denies_writing(&self, path: &Path) -> bool {
        self.path_denial(Use::Edit, path).is_some()
    }

    pub fn has_write_denials(&self) -> bool {
        self.denial(|target| matches!(target, Target::Path(Use::Edit, _))).is_some()
    }

    pub(crate) fn has_command_denials(&self) -> bool {
        self.denial(|target| matches!(target, Target::Shell(..))).is_some()
    }

    fn denial(&self, applies: impl Fn(&Target) -> bool) -> Option<&str> {
        self.denied.iter().find(|(target, _)| applies(target)).map(|(_, text)| text.as_str())
    }

    pub(crate) fn tool_denial(&self, tool: &str) -> Option<&str> {
        self.denial(|target| target.names(tool))
    }

    pub(crate) fn path_denial(&self, usage: Use, path: &Path) -> Option<&str> {
        self.denial(
            |target| matches!(target, Target::Path(own, glob) if *own == usage && glob.matches(&self.root, path)),
        )
    }

    pub(crate) fn host_denial(&self, host: &str) -> Option<&str> {
        let host = plain_host(host)?;
        self.denial(|target| {
            matches!(target, Target::Host(own) if *own == host || is_under(own.trim_start_matches("*."), &host))
        })
    }

    /// A rule such as `shell:network`, which denies that access to every command.
    pub(crate) fn access_denial(&self, asked: Option<Access>) -> Option<&str> {
        self.denial(
            |target| matches!(target, Target::Shell(prefix, own) if prefix.text.is_empty() && includes(asked, *own)),
        )
    }

    pub(crate) fn call_denial(&self, call: &Call, asked: Option<Access>) -> Option<&str> {
        self.denial(
            |target| matches!(target, Target::Shell(prefix, own) if includes(asked, *own) && prefix.denies(call)),
        )
    }

    pub(crate) fn allows_tool(&self, tool: &str) -> bool {
        self.allowed.iter().any(|target| target.names(tool))
    }

    pub(crate) fn allows_path(&self, usage: Use, tool: &str, path: &Path, need: &Need) -> bool {
        let ordinary = !(need.outside || need.secret || need.protected);
        ordinary && self.allows_tool(tool)
            || self.allowed.iter().any(|target| {
                matches!(target, Target::Path(own, glob)
                    if *own == usage && glob.matches(&self.root, path) && glob.spells_out(&self.root, path, need))
            })
    }

    pub(crate) fn allows_host(&self, tool: &str, host: &str) -> bool {
        let Some(host) = plain_host(host) else { return false };
        let covers = |own: &str| own.strip_prefix("*.").map_or(own == host, |domain| is_under(domain, &host));
        self.allows_tool(tool) || self.allowed.iter().any(|target| matches!(target, Target::Host(own) if covers(own)))
    }

    /// For each call, whether a rule covers it. A rule for a wrapper covers the wrapped command only by naming it too.
    pub(crate) fn allowed_calls(&self, script: &Script, asked: Option<Access>) -> Vec<bool> {
        let mut named_words: Vec<Option<usize>> = Vec::new();
        for call in &script.calls {
            let own = self.allowed.iter().filter_map(|target| match target {
                Target::Shell(prefix, granted) if includes(*granted, asked) => prefix.allows(call),
                _ => None,
            });
            let inherited = call.wrapper.and_then(|(outer, start)| named_words[outer]?.checked_sub(start));
            let named = own.chain(inherited.filter(|count| *count > 0)).max();
            // A word that is known only when the command runs could turn it into a denied one.
            let denied = |target: &Target| matches!(target, Target::Shell(prefix, _) if prefix.names_program(call));
            let risky = call.words.iter().any(|word| word.form == Form::Computed) && self.denial(denied).is_some();
            named_words.push(named.filter(|_| !risky));
        }
        named_words.iter().map(Option::is_some).collect()
    }
}

impl Target {
    fn names(&self, tool: &str) -> bool {
        match self {
            Self::Tool(name) => name == tool || name == "edit" && matches!(tool, "write" | "apply_patch"),
            Self::Shell(prefix, None) => prefix.text.is_empty() && tool == "shell",
            _ => false,
        }
    }
}

fn includes(wider: Option<Access>, narrower: Option<Access>) -> bool {
    narrower.is_none() || wider == narrower || wider == Some(Access::Full)
}

fn is_under(domain: &str, host: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|start| start.ends_with('.'))
}
