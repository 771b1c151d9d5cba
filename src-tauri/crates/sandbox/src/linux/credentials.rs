//! Telling credentials from settings, in variables and in files.

use std::fs;
use std::path::Path;

use process::Environment;

const MAX_SETTINGS_BYTES: u64 = 2 << 20;
const SECRET_ENDINGS: &[&str] = &[
    "auth",
    "authident",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "extraheader",
    "key",
    "passphrase",
    "passwd",
    "password",
    "passwords",
    "secret",
    "secrets",
    "token",
];
const SECRET_WORDS: &[&str] = &["bearer", "creds", "dsn", "jwt", "pass", "pat", "pw", "pwd", "webhook"];
/// These lead to the user's services, or to places that the sandbox lacks.
const OUTSIDE: &[&str] = &[
    "CONTAINER_HOST",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_HOST",
    "GPG_AGENT_INFO",
    "TEMP",
    "TILLER_HOME",
    "TMP",
    "TMUX",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    let is_secret = |word: &str| SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end));
    let is_harmless = name == "pwd" || name.starts_with("git_config_key_") || name.starts_with("credential-provider");
    !is_harmless && (name.contains("api_keys") || words.any(is_secret))
}

/// The environment without the user's secrets and services.
pub(super) fn withheld_from(env: &Environment, network: bool) -> Environment {
    let (mut kept, mut names) = (env.clone(), Vec::new());
    for (name, value) in env.variables() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let is_the_way_out = network && name.to_ascii_lowercase().ends_with("_proxy");
        // git refuses to run when one of its numbered settings is missing.
        let git_key = name.strip_prefix("GIT_CONFIG_VALUE_").and_then(|n| env.get(&format!("GIT_CONFIG_KEY_{n}")));
        if is_secret_name(&name) || OUTSIDE.contains(&&*name) || value.contains("PRIVATE KEY-----") {
            names.push(name.into_owned());
        } else if git_key.is_some_and(|key| is_secret_name(&key.to_string_lossy())) {
            kept = kept.with(&*name, "");
        } else if !is_the_way_out && without_logins(&value) != value {
            kept = kept.with(&*name, without_logins(&value));
        }
    }
    kept.without(&names, &[])
}

/// Takes the password or token out of each URL. A bare user name, as in `ssh://git@host`, stays.
fn without_logins(text: &str) -> String {
    let mut pieces = text.split("://");
    let mut clean = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let authority = piece.split(|letter: char| letter == '/' || letter.is_whitespace()).next().unwrap_or_default();
        let is_web = clean.ends_with("http") || clean.ends_with("https");
        let login = authority.rsplit_once('@').map(|(login, _)| login).filter(|login| is_web || login.contains(':'));
        clean.push_str("://");
        clean.push_str(&piece[login.map_or(0, |login| login.len() + 1)..]);
    }
    clean
}

/// Whether the line gives a value to a name like a secret's, in INI, TOML or YAML.
fn sets_a_secret(line: &str) -> bool {
    let line = line.trim_start_matches(|letter: char| letter.is_whitespace() || "#;".contains(letter));
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let signs = line.match_indices('=').chain(line.match_indices(": "));
    let mut names =
        signs.filter_map(|(at, _)| line[..at].trim_end_matches([' ', '\t', '"']).rsplit(|c| !is_name(c)).next());
    names.any(|name| is_secret_name(name) && !name.eq_ignore_ascii_case("signingkey"))
}

/// A file of settings without its comments, the lines that set secrets and the logins in its URLs.
pub(super) fn scrub(text: &str) -> String {
    let mut clean = String::new();
    let mut is_dropping = false;
    let mut is_in_long_string = false;
    for line in text.split_inclusive('\n') {
        is_dropping |= sets_a_secret(line);
        if !is_dropping && !line.trim_start().starts_with(['#', ';']) {
            clean.push_str(&without_logins(line));
        }
        is_in_long_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        is_dropping &= is_in_long_string || line.trim_end().ends_with('\\');
    }
    clean
}

pub(super) fn holds_any(text: &str) -> bool {
    text.lines().any(|line| sets_a_secret(line) || without_logins(line) != line)
}

pub(super) fn read_small(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SETTINGS_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).trim_start_matches('\u{feff}').to_owned())
}

/// Whether the file is named like a secret, and is not one of the two kinds that builds need and that prove harmless.
pub(super) fn is_secret_file(path: &Path) -> bool {
    let is_certificates = |text: String| text.contains("-----BEGIN CERTIFICATE-----") && !text.contains("PRIVATE KEY");
    let is_npm_setting = |line: &str| {
        let starts_well = line.starts_with(|first: char| first.is_ascii_lowercase() || first == '@');
        line.is_empty() || line.starts_with(['#', ';']) || (starts_well && line.contains('='))
    };
    let is_npm_settings = |text: String| !holds_any(&text) && text.lines().map(str::trim).all(is_npm_setting);
    let is_harmless = || match path.extension() {
        Some(extension) => extension == "pem" && read_small(path).is_some_and(is_certificates),
        None => path.ends_with(".npmrc") && read_small(path).is_some_and(is_npm_settings),
    };
    workspace::is_secret(path) && path.is_file() && !is_harmless()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_secret_is_scrubbed_in_every_form_and_its_neighbours_stay(
            secret in "Z[A-Za-z0-9+=]{12}",
            end in "\r?\n",
            form in prop::sample::select(vec![
                "//registry.example/:_authToken=%", "_auth = %", "token = \"%\"", "mine = { token = \"%\" }",
                "token = \"\"\"\n%\n\"\"\"", "npmAuthToken: %", "\textraHeader = Authorization: Bearer %", "# old: %",
                "index-url = https://me:%@example.invalid/simple", "[url \"https://%@example.invalid/\"]",
                "password = \\\n%",
            ]),
        ) {
            let clean = scrub(&format!("name = Ada{end}{}{end}url = ssh://git@host/a{end}", form.replace('%', &secret)));
            prop_assert!(!clean.contains(&secret) && clean.contains("name = Ada") && clean.contains("ssh://git@host/a"));
        }

        #[test]
        fn scrubbed_text_holds_no_credential(text in "(token|https://|[a-c@:=/ é\n\"#]){0,30}") {
            prop_assert!(!holds_any(&scrub(&text)));
        }
    }
}
