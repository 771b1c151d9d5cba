//! Turns an address, as people paste it, into the root that a protocol's routes hang from.

use protocol::{Protocol, Result};
use url::{Host, Url};

use crate::profile::invalid;

const EXAMPLE: &str = "Give the server's address, such as https://api.openai.com/v1 or localhost:11434.";
const KEY_HINT: &str = "Remove it from the address and give it as the key (in Settings, or --key-stdin or --key-env).";
const OLLAMA_PORT: u16 = 11434;
const OPENAI_ROUTES: &[&str] = &["/chat/completions", "/responses", "/completions", "/models"];
/// Hosts whose OpenAI-compatible routes are not under `/v1`.
const OPENAI_ROOTS: &[(&str, &str)] = &[
    ("openrouter.ai", "/api/v1"),
    ("api.groq.com", "/openai/v1"),
    ("openai.azure.com", "/openai/v1"),
    ("generativelanguage.googleapis.com", "/v1beta/openai"),
];

#[derive(Clone, Debug)]
pub(crate) struct Address {
    protocol: Protocol,
    root: Url,
}

impl Address {
    pub(crate) fn parse(protocol: Protocol, text: &str) -> Result<Self> {
        let mut root = parse_url(protocol, text)?;
        let is_secret = |name: &str| {
            let name = name.to_lowercase();
            ["key", "token", "secret", "password"].iter().any(|word| name.ends_with(word))
        };
        if !root.username().is_empty() || root.password().is_some() || root.query_pairs().any(|(n, _)| is_secret(&n)) {
            return Err(invalid("The address holds a key or password, which would be saved as plain text.", KEY_HINT));
        }
        let query = root.query().unwrap_or_default().split('&').filter(|pair| !matches!(*pair, "" | "alt=sse"));
        let query = query.collect::<Vec<_>>().join("&");
        root.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        root.set_fragment(None);
        let mut address = Self { protocol, root };
        let path = address.root_path();
        address.root.set_path(path.trim_end_matches('/'));
        Ok(address)
    }

    fn root_path(&self) -> String {
        let path = self.root.path().trim_end_matches('/');
        let without = |path, endings: &[&str]| endings.iter().find_map(|ending| str::strip_suffix(path, ending));
        let (routes, versions): (&[&str], &[&str]) = match self.protocol {
            Protocol::OpenAiChat | Protocol::OpenAiResponses => {
                let known = OPENAI_ROOTS.iter().find(|(host, _)| self.is_at(host)).map_or("/v1", |&(_, root)| root);
                let is_part_of_known = known.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'));
                return without(path, OPENAI_ROUTES).unwrap_or(if is_part_of_known { known } else { path }).into();
            }
            Protocol::Anthropic => (&["/messages", "/models"], &["/v1"]),
            Protocol::Gemini => (&["/models"], &["/v1beta", "/v1alpha", "/v1"]),
            Protocol::Ollama => (&["/chat/completions", "/chat", "/generate", "/tags"], &["/api", "/v1"]),
        };
        let path = match path.rsplit_once("/models/") {
            Some((before, _)) if self.protocol == Protocol::Gemini => before,
            _ => without(path, routes).unwrap_or(path),
        };
        without(path, versions).unwrap_or(path).into()
    }

    /// The form to save. Parsing it gives the same address again.
    pub(crate) fn canonical(&self) -> String {
        let short = match self.root.query() {
            None => self.root.as_str().trim_end_matches('/'),
            Some(_) => self.root.as_str(),
        };
        // Only the whole route can say that a server has no `/v1`.
        let is_unambiguous = Self::parse(self.protocol, short).is_ok_and(|again| again.root == self.root);
        if is_unambiguous { short.into() } else { self.generate("model").into() }
    }

    pub(crate) fn root(&self) -> &Url {
        &self.root
    }

    pub(crate) fn is_at(&self, domain: &str) -> bool {
        let host = self.root.host_str().unwrap_or_default();
        host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    pub(crate) fn generate(&self, model: &str) -> Url {
        match self.protocol {
            Protocol::OpenAiChat => self.route(&["chat", "completions"]),
            Protocol::OpenAiResponses => self.route(&["responses"]),
            Protocol::Anthropic => self.route(&["v1", "messages"]),
            Protocol::Ollama => self.route(&["api", "chat"]),
            Protocol::Gemini => {
                let mut url = self.route(&["v1beta", "models", &format!("{model}:streamGenerateContent")]);
                url.query_pairs_mut().append_pair("alt", "sse");
                url
            }
        }
    }

    pub(crate) fn models(&self) -> Url {
        self.route(match self.protocol {
            Protocol::OpenAiChat | Protocol::OpenAiResponses => &["models"],
            Protocol::Anthropic => &["v1", "models"],
            Protocol::Gemini => &["v1beta", "models"],
            Protocol::Ollama => &["api", "tags"],
        })
    }

    pub(crate) fn route(&self, segments: &[&str]) -> Url {
        let mut url = self.root.clone();
        url.path_segments_mut().expect("an HTTP address has a path").pop_if_empty().extend(segments);
        url
    }
}

/// Errors do not quote the text, which may be a key pasted into the wrong field.
fn parse_url(protocol: Protocol, text: &str) -> Result<Url> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || "\"'`<>\u{feff}\u{200b}".contains(letter));
    if text.is_empty() {
        return Err(invalid("The address is empty.", EXAMPLE));
    }
    let parse = |text: &str| {
        Url::parse(text).map_err(|error| invalid(format!("The address cannot be read: {error}."), EXAMPLE))
    };
    if text.contains("://") {
        let url = parse(text)?;
        return match url.scheme() {
            "http" | "https" => Ok(url),
            _ => Err(invalid("The address must start with http:// or https://.", EXAMPLE)),
        };
    }
    let mut url = parse(&format!("http://{text}"))?;
    if !is_local(&url) || url.port() == Some(443) {
        return parse(&format!("https://{text}"));
    }
    if protocol == Protocol::Ollama && url.port().is_none() {
        url.set_port(Some(OLLAMA_PORT)).expect("an HTTP address has a port");
    }
    Ok(url)
}

/// On this machine or its own network, where servers seldom have certificates.
fn is_local(url: &Url) -> bool {
    net::is_loopback(url)
        || match url.host() {
            Some(Host::Ipv4(address)) => address.is_private(),
            Some(Host::Ipv6(address)) => address.is_unique_local(),
            Some(Host::Domain(name)) => {
                name.rsplit_once('.').is_none_or(|(_, last)| matches!(last, "local" | "lan" | "internal"))
            }
            None => false,
        }
}
