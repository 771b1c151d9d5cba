//! Web search through the service that the user chose: its request, its answer, and one form for the results.

use protocol::{Error, ErrorCode, SearchService, WebSearch};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use crate::http::{failure, in_time, parse_url, read_body};
use crate::one_line;

const MAX_HITS: usize = 8;
const MAX_SNIPPET: usize = 800;
/// Brave's limit, and more than any engine makes use of.
const MAX_QUERY: usize = 400;
const MAX_ANSWER: usize = 2_000_000;

#[derive(Debug)]
pub struct Results {
    pub text: String,
    pub count: u64,
}

struct Hit {
    title: String,
    url: String,
    snippet: String,
}

/// Whether these settings are enough to search with. Nothing is sent.
pub fn check_search(settings: &WebSearch, has_key: bool) -> protocol::Result<()> {
    endpoint(settings)?;
    if settings.service == SearchService::Brave && !has_key {
        let hint = "Give a key from api-dashboard.search.brave.com, or choose another service.";
        return Err(Error::new(ErrorCode::KeyMissing, "Brave Search needs an API key.", hint));
    }
    Ok(())
}

/// An address without a path gets the service's usual one, and SearXNG's is that of the instance's front page.
fn endpoint(settings: &WebSearch) -> protocol::Result<Url> {
    let invalid = |message: String, hint| Error::new(ErrorCode::InvalidInput, message, hint);
    let (own, path) = match settings.service {
        SearchService::Searxng => (None, "/search"),
        SearchService::Brave => (Some("https://api.search.brave.com"), "/res/v1/web/search"),
        SearchService::Exa => (Some("https://mcp.exa.ai"), "/mcp"),
    };
    let given = settings.url.as_deref().filter(|url| !url.trim().is_empty()).or(own);
    let given = given.ok_or_else(|| {
        invalid("SearXNG needs an address.".into(), "Give that of your instance, such as http://localhost:8888.")
    })?;
    let mut url = parse_url(&with_scheme(given.trim()))
        .map_err(|reason| invalid(reason, "Correct the search service's address."))?;
    let base = url.path().trim_end_matches('/');
    if base.is_empty() || own.is_none() {
        url.set_path(&format!("{}{path}", base.trim_end_matches(path)));
    }
    Ok(url)
}

/// People leave it out, as they do in a browser.
fn with_scheme(address: &str) -> String {
    let plain = format!("http://{address}");
    match Url::parse(&plain) {
        _ if address.contains("://") => address.into(),
        Ok(url) if net::is_loopback(&url) => plain,
        _ => format!("https://{address}"),
    }
}

pub async fn search(
    settings: &WebSearch,
    key: Option<&SecretString>,
    query: &str,
    budget: usize,
) -> Result<Results, String> {
    let key = key.map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
    let url = check_search(settings, key.is_some()).and_then(|()| endpoint(settings)).map_err(|e| e.to_string())?;
    let query = query.trim();
    if query.is_empty() || query.chars().count() > MAX_QUERY {
        return Err(format!("Give a query of 1 to {MAX_QUERY} characters."));
    }
    let (status, body) = in_time(async {
        let request = request(settings.service, url.clone(), key, query)?;
        let response = request.send().await.map_err(|error| failure(&url, error))?;
        Ok((response.status(), read_body(response, MAX_ANSWER).await?.0))
    })
    .await?;
    let body = String::from_utf8_lossy(&body);
    // A service that refuses a key may repeat it.
    let body = match key {
        Some(key) if !status.is_success() => body.replace(key, "[key]").into(),
        _ => body,
    };
    let answer = message_in(&body);
    if !status.is_success() {
        return Err(refusal(settings.service, status, &answer));
    }
    let hits = match settings.service {
        SearchService::Searxng => searxng_hits(&answer),
        SearchService::Brave => brave_hits(&answer),
        SearchService::Exa => exa_hits(&answer),
    };
    Ok(list(&hits?, budget))
}

fn request(service: SearchService, mut url: Url, key: Option<&str>, query: &str) -> Result<RequestBuilder, String> {
    let client = net::client(&url).map_err(|error| failure(&url, error))?;
    let (request, key_header) = match service {
        SearchService::Searxng => {
            url.query_pairs_mut().extend_pairs([("q", query), ("format", "json")]);
            return Ok(client.get(url).header(ACCEPT, "application/json"));
        }
        SearchService::Brave => {
            let count = MAX_HITS.to_string();
            let pairs = [("q", query), ("count", &count), ("result_filter", "web"), ("text_decorations", "false")];
            url.query_pairs_mut().extend_pairs(pairs);
            (client.get(url).header(ACCEPT, "application/json"), "X-Subscription-Token")
        }
        // Exa's MCP server keeps no session, so a call needs no handshake.
        SearchService::Exa => {
            let params = json!({"name": "web_search_exa", "arguments": {"query": query, "numResults": MAX_HITS}});
            let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
            let request = client.post(url).header(ACCEPT, "application/json, text/event-stream");
            (request.header(CONTENT_TYPE, "application/json").body(call.to_string()), "x-api-key")
        }
    };
    let Some(key) = key else { return Ok(request) };
    let mut value = HeaderValue::from_str(key).map_err(|_| "The search key holds a character that no key has.")?;
    value.set_sensitive(true);
    Ok(request.header(key_header, value))
}

/// The JSON of the body, or of the event in it that answers the call; null when there is none.
fn message_in(body: &str) -> Value {
    let events = body.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
    let mut answers = events.filter(|event| event.get("id").is_some());
    serde_json::from_str(body).ok().or_else(|| answers.next()).unwrap_or_default()
}

fn refusal(service: SearchService, status: StatusCode, answer: &Value) -> String {
    let error = &answer["error"];
    let said = [&error["detail"], &error["message"], error].into_iter().find_map(Value::as_str).unwrap_or_default();
    let advice = match (service, status.as_u16()) {
        (SearchService::Searxng, 403) => "The user must add json to search.formats in the instance's settings.yml.",
        (_, 429 | 500..) => "Try again later.",
        (_, 300..400 | 404) => "The user must correct its address in Settings.",
        _ => "If the query is not at fault, the user must check the key in Settings.",
    };
    one_line(&format!("The search service answered {status}. {} {advice}", one_line(said, 300)), 600)
}

fn unintelligible() -> String {
    "The answer is not one that the chosen search service gives. The user must check its address in Settings.".into()
}

fn hits_in(results: &Value, snippet: &str) -> Vec<Hit> {
    let hit = |result: &Value| {
        let text = |field| result[field].as_str().unwrap_or_default().to_owned();
        Some(Hit { title: text("title"), url: result["url"].as_str()?.to_owned(), snippet: text(snippet) })
    };
    results.as_array().into_iter().flatten().filter_map(hit).collect()
}

fn searxng_hits(answer: &Value) -> Result<Vec<Hit>, String> {
    let hits = hits_in(answer.get("results").ok_or_else(unintelligible)?, "content");
    match &answer["unresponsive_engines"] {
        failed @ Value::Array(engines) if hits.is_empty() && !engines.is_empty() => {
            Err(format!("No results, but engines failed: {}. Try again later.", one_line(&failed.to_string(), 300)))
        }
        _ => Ok(hits),
    }
}

fn brave_hits(answer: &Value) -> Result<Vec<Hit>, String> {
    if answer["type"] != "search" && answer.get("web").is_none() {
        return Err(unintelligible());
    }
    let mut hits = hits_in(&answer["web"]["results"], "description");
    // Its descriptions are HTML even without decorations.
    for hit in &mut hits {
        hit.snippet = dom_query::Document::fragment(one_line(&hit.snippet, 4 * MAX_SNIPPET)).text().to_string();
    }
    Ok(hits)
}

/// Exa answers in text: per result the lines `Title:`, `URL:`, `Published:` and `Author:`, then its highlights.
fn exa_hits(answer: &Value) -> Result<Vec<Hit>, String> {
    let result = &answer["result"];
    let text = result["content"][0]["text"].as_str().or(answer["error"]["message"].as_str());
    let text = text.ok_or_else(unintelligible)?;
    if result.is_null() || result["isError"] == true {
        return Err(format!("The search failed: {}", one_line(text, 400)));
    }
    let hit = |block: &str| {
        let (title, rest) = block.split_once("\nURL: ")?;
        let (url, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let snippet = rest.split_once("Highlights:").or(rest.split_once("Text:")).map_or("", |(_, snippet)| snippet);
        Some(Hit { title: title.trim_start_matches("Title: ").into(), url: url.into(), snippet: snippet.into() })
    };
    let hits: Vec<_> = text.split("\n---\n\nTitle: ").filter_map(hit).collect();
    if hits.is_empty() && !text.starts_with("No search results") {
        return Err(format!("The search gave no list of results, but: {}", one_line(text, 600)));
    }
    Ok(hits)
}

/// As many whole results as fit, each with its share of the budget.
fn list(hits: &[Hit], budget: usize) -> Results {
    let (mut text, mut count) = (String::new(), 0);
    let snippet_bytes = (budget / MAX_HITS / 2).clamp(100, MAX_SNIPPET);
    for hit in hits.iter().take(MAX_HITS) {
        let (title, url) = (one_line(&hit.title, 200), one_line(&hit.url, usize::MAX));
        let entry = format!("{}. {title}\n{url}\n{}\n", count + 1, one_line(&hit.snippet, snippet_bytes));
        if text.len() + entry.len() <= budget {
            text += &entry;
            count += 1;
        }
    }
    let text = if count == 0 { "No results. Try fewer or other words." } else { text.trim_end() };
    Results { text: text.to_owned(), count }
}
