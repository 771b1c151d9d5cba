//! The text of a rule.

use protocol::{Access, Error, ErrorCode, Rule};

use super::{Use, calls::Prefix, paths::PathGlob};
use crate::shell::among;

const MAX_RULE_BYTES: usize = 4096;
const TOOLS: &str = "read edit write apply_patch search list symbols git shell job todo agent skill web_fetch \
    web_search ask memory";
const FORMS: &str = "Write shell(git status), shell(uv sync):network, read(GLOB), edit(GLOB), web_fetch(HOST), or a \
    tool's name.";

/// The rule in its usual spelling.
pub fn check_rule(rule: &Rule) -> protocol::Result<Rule> {
    let check = || {
        let pattern = Pattern::read(&rule.pattern)?;
        if let Pattern::Path(_, glob) = &pattern {
            PathGlob::check(glob)?;
        }
        Ok(Rule { kind: rule.kind, pattern: pattern.to_string() })
    };
    check().map_err(|cause: String| {
        let shown: String = rule.pattern.chars().take(200).collect();
        Error::new(ErrorCode::InvalidRule, format!("{shown:?} is not a rule: {cause}."), FORMS)
    })
}

pub(super) enum Pattern {
    Tool(String),
    Shell(Prefix, Option<Access>),
    Path(Use, String),
    /// A host, or `*.` and a domain.
    Host(String),
}

impl Pattern {
    pub(super) fn read(text: &str) -> Result<Self, String> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if text.len() > MAX_RULE_BYTES || text.contains(|c: char| c.is_control() && c != '\t') {
            return Err(format!("it must be one line of up to {MAX_RULE_BYTES} bytes"));
        }
        let (name, argument, suffix) = match text.split_once('(') {
            Some((name, rest)) => {
                let (argument, suffix) = rest.rsplit_once(')').ok_or("its bracket is not closed")?;
                (name, Some(argument.trim()), suffix.trim())
            }
            None => text.find(':').map_or((text, None, ""), |colon| (&text[..colon], None, &text[colon..])),
        };
        let (name, tool) = (name.trim(), name.trim().to_ascii_lowercase());
        let access = match suffix.strip_prefix(':') {
            None if suffix.is_empty() => None,
            None => return Err(format!("{suffix:?} follows its bracket")),
            Some(_) if tool != "shell" => return Err("only a shell rule names an access".into()),
            Some(access) => Some(access.parse().map_err(|cause| format!("the access {cause}"))?),
        };
        match (&*tool, argument) {
            (_, Some("")) => Err("its brackets are empty".into()),
            ("shell", words) => Ok(Self::Shell(Prefix::read(words.unwrap_or_default())?, access)),
            ("read", Some(glob)) => Ok(Self::Path(Use::Read, glob.into())),
            ("edit" | "write" | "apply_patch", Some(glob)) => Ok(Self::Path(Use::Edit, glob.into())),
            ("web_fetch", Some(host)) => read_host(host).map(Self::Host),
            (_, Some(_)) => Err("only shell, read, edit and web_fetch take brackets".into()),
            _ if among(TOOLS, &tool) => Ok(Self::Tool(tool)),
            _ if name.starts_with("mcp__") && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) => {
                Ok(Self::Tool(name.into()))
            }
            _ => Err("no tool has that name".into()),
        }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Tool(name) => f.write_str(name),
            Self::Path(usage, glob) => write!(f, "{}({glob})", usage.name()),
            Self::Host(host) => write!(f, "web_fetch({host})"),
            Self::Shell(prefix, access) => {
                if prefix.text.is_empty() { f.write_str("shell") } else { write!(f, "shell({})", prefix.text) }?;
                access.map_or(Ok(()), |access| write!(f, ":{access}"))
            }
        }
    }
}

fn read_host(text: &str) -> Result<String, String> {
    let text = text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/');
    let (wildcard, name) = text.strip_prefix("*.").map_or(("", text), |name| ("*.", name));
    let host = plain_host(name).filter(|host| !host.contains('*'));
    let host = host.ok_or("it needs a host with no port or path, such as docs.rs or *.example.com")?;
    Ok(format!("{wildcard}{host}"))
}

/// The one spelling of a host, whatever its letter case, script or final dot.
pub(super) fn plain_host(host: &str) -> Option<String> {
    url::Host::parse(host.trim_end_matches('.')).ok().map(|host| host.to_string())
}
