//! One page as text: its redirects, its kind and charset, and the part of it that fits a budget.

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reqwest::Response;
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, HeaderName, LOCATION};
use url::Url;

use crate::http::{allowed, failure, in_time, read_body};
use crate::{html, one_line};

const MAX_BODY: usize = 5_000_000;
const MAX_REDIRECTS: usize = 10;
/// Room for the line that says how to read on.
const NOTICE_BYTES: usize = 120;
/// How much of a body is looked at to tell what it is.
const OPENING_BYTES: usize = 4096;

#[derive(Debug, PartialEq)]
pub enum Fetched {
    Page {
        url: Url,
        title: Option<String>,
        text: String,
    },
    /// The page has moved to another host or port, which has not been asked.
    Redirect(Url),
}

/// Gives at most `budget` bytes of the page's text, from byte `offset` of that text.
pub async fn fetch(mut url: Url, offset: usize, budget: usize) -> Result<Fetched, String> {
    in_time(async move {
        for _ in 0..=MAX_REDIRECTS {
            let client = net::client(&url).map_err(|error| failure(&url, error))?;
            let request = client.get(url.clone()).header(ACCEPT_ENCODING, "identity");
            let request = request.header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8");
            let response = request.send().await.map_err(|error| failure(&url, error))?;
            let Some(location) = header(&response, LOCATION).filter(|_| response.status().is_redirection()) else {
                return read(response, url, offset, budget).await;
            };
            let target = url.join(&location).map_err(|error| format!("The address is not valid: {error}."));
            let target = target.and_then(allowed).map_err(|reason| format!("A redirect was not followed. {reason}"))?;
            if !is_same_site(&url, &target) {
                return Ok(Fetched::Redirect(target));
            }
            url = target;
        }
        Err(format!("The page redirects more than {MAX_REDIRECTS} times; it may need cookies. Try another source."))
    })
    .await
}

/// The same host and port, or the usual step up to https.
fn is_same_site(from: &Url, to: &Url) -> bool {
    from.origin() == to.origin()
        || (from.host() == to.host() && to.scheme() == "https" && from.port().is_none() && to.port().is_none())
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).into_owned())
}

async fn read(response: Response, url: Url, offset: usize, budget: usize) -> Result<Fetched, String> {
    let status = response.status();
    let kind = header(&response, CONTENT_TYPE).and_then(|kind| kind.parse::<Mime>().ok());
    let packed = header(&response, CONTENT_ENCODING).is_some_and(|packing| matches!(&*packing, "gzip" | "br" | "zstd"));
    let page = if packed {
        Err(not_text("compressed"))
    } else if let Some(kind) = kind.as_ref().filter(|kind| is_binary(kind)) {
        Err(not_text(&one_line(kind.essence_str(), 100)))
    } else {
        let (body, cut) = read_body(response, MAX_BODY).await?;
        let base = url.clone();
        let converted = tokio::task::spawn_blocking(move || convert(&body, cut, kind.as_ref(), &base)).await;
        converted.map_err(|_| "The page could not be converted to text. Try another source.")?
    };
    if !status.is_success() {
        let said = page.map(|page| one_line(&page.text, 500)).unwrap_or_default();
        return Err(format!("The server answered {status}. {said}").trim_end().to_owned());
    }
    let page = page?;
    Ok(Fetched::Page { url, title: page.title, text: excerpt(&page.text, offset, budget)? })
}

/// Only what is surely not text: servers give source files all sorts of types, such as `video/mp2t` for `.ts`.
fn is_binary(kind: &Mime) -> bool {
    (matches!(kind.type_().as_str(), "image" | "font") && kind.suffix() != Some(mime::XML))
        || matches!(kind.subtype().as_str(), "pdf" | "zip" | "gzip" | "wasm" | "mp4" | "mpeg")
}

fn not_text(what: &str) -> String {
    format!("The answer is not text ({what}). To use it, download it with a shell command.")
}

fn convert(body: &[u8], cut: bool, kind: Option<&Mime>, url: &Url) -> Result<html::Page, String> {
    let opening = String::from_utf8_lossy(&body[..body.len().min(OPENING_BYTES)]).to_ascii_lowercase();
    let is_html = match kind {
        Some(kind) => matches!(kind.subtype().as_str(), "html" | "xhtml"),
        None => opening.contains("<html") || opening.contains("<!doctype html"),
    };
    let declared = kind.and_then(charset).or_else(|| is_html.then(|| html::declared_charset(&opening))?);
    let (text, ..) = declared.unwrap_or(UTF_8).decode(body);
    if text.bytes().take(OPENING_BYTES).any(|byte| byte == 0) || text.starts_with("%PDF-") {
        return Err(not_text("binary data"));
    }
    let mut page = if is_html { html::read(&text, url)? } else { html::Page { title: None, text: text.into_owned() } };
    if page.text.trim().is_empty() {
        let cause = if is_html { " It may need JavaScript, which is not run." } else { "" };
        page.text = format!("[The page has no text.{cause}]");
    }
    if cut {
        page.text += "\n[Only the first 5 MB were downloaded. For the rest, use a shell command.]";
    }
    Ok(page)
}

pub(crate) fn charset(kind: &Mime) -> Option<&'static Encoding> {
    Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes())
}

fn excerpt(text: &str, offset: usize, budget: usize) -> Result<String, String> {
    let total = text.len();
    if offset >= total {
        return Err(format!("Offset {offset} is past the end: the page has {total} bytes of text."));
    }
    let start = text.floor_char_boundary(offset);
    let rest = &text[start..];
    if rest.len() <= budget {
        return Ok(rest.to_owned());
    }
    let fitting = &rest[..rest.floor_char_boundary(budget.saturating_sub(NOTICE_BYTES))];
    let shown = fitting.rfind('\n').filter(|&end| end > fitting.len() / 2).map_or(fitting, |end| &fitting[..=end]);
    let next = start + shown.len();
    Ok(format!("{shown}\n[Cut at byte {next} of {total}. To read on, fetch again with offset {next}.]"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_the_step_up_to_https_may_change_the_port() {
        let same = |from, to| is_same_site(&Url::parse(from).unwrap(), &Url::parse(to).unwrap());
        assert!(same("http://a.test/", "https://a.test/x"));
        assert!(!same("https://a.test/", "http://a.test/") && !same("http://a.test/", "https://a.test:8443/"));
        assert!(!same("http://a.test:81/", "https://a.test/") && !same("https://a.test/", "https://www.a.test/"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

        #[test]
        fn following_the_offsets_gives_every_byte_once(text in "[a世\n😀 ]{1,3000}", budget in 1000..2000usize) {
            let (mut read, mut offset) = (String::new(), 0);
            loop {
                let part = excerpt(&text, offset, budget).unwrap();
                prop_assert!(part.len() <= budget);
                let Some((shown, notice)) = part.split_once("\n[Cut") else { break read += &part };
                read += shown;
                offset = notice.trim_end_matches(".]").rsplit(' ').next().unwrap().parse().unwrap();
            }
            prop_assert_eq!(read, text);
        }
    }
}
