use protocol::SearchService::{self, Brave, Exa, Searxng};
use protocol::{ErrorCode, KeySource, WebSearch};
use serde_json::{Value, json};
use tiller_web::{Results, check_search, search};

use crate::{Server, answer};

const KEY: &str = "key-0123456789";

fn settings(service: SearchService, url: Option<&str>) -> WebSearch {
    WebSearch { service, url: url.map(Into::into), key: KeySource::None }
}

/// The results, and the request that the service saw.
async fn ask(service: SearchService, status: u16, body: impl ToString) -> (Result<Results, String>, String) {
    let server = Server::start(vec![answer(status, "Location: /moved", body.to_string())]).await;
    let key = (service != Exa).then(|| KEY.into());
    let results = search(&settings(service, Some(server.url.as_str())), key.as_ref(), "a&b 中", 1000).await;
    let [request] = server.requests().try_into().unwrap();
    (results, request)
}

fn exa_event(result: Value) -> String {
    format!(": ping\r\n\r\nevent: message\r\ndata: {}\r\n\r\n", json!({"jsonrpc": "2.0", "id": 1, "result": result}))
}

#[tokio::test]
async fn searxng_is_asked_for_json_and_its_results_fit_the_budget() {
    let result = json!({"title": "One\ntwo", "url": "https://a.test/", "content": "word ".repeat(500)});
    let (results, request) = ask(Searxng, 200, json!({"results": vec![result; 30]})).await;
    let results = results.unwrap();
    assert!(request.starts_with("GET /search?q=a%26b+%E4%B8%AD&format=json ") && !request.contains(KEY));
    assert!(results.text.starts_with("1. One two\nhttps://a.test/\nword") && results.text.len() <= 1000);
    assert_eq!(results.count as usize, results.text.matches("a.test").count());
}

#[tokio::test]
async fn brave_gets_its_key_in_a_header_and_its_markup_is_removed() {
    let result = json!({"title": "Vec<T>", "url": "https://a.test/", "description": "<strong>It</strong>&#x27;s here"});
    let (results, request) = ask(Brave, 200, json!({"type": "search", "web": {"results": [result]}})).await;
    assert!(request.starts_with("GET /res/v1/web/search?q=a%26b"));
    assert!(request.contains(&format!("x-subscription-token: {KEY}")));
    assert_eq!(results.unwrap().text, "1. Vec<T>\nhttps://a.test/\nIt's here");
}

#[tokio::test]
async fn exa_is_called_as_an_mcp_tool_without_a_key() {
    let text = "Title: A\nURL: https://a.test/\nPublished: N/A\nAuthor: N/A\nHighlights:\nx\n\n---\n\ny\n\n---\n\n\
        Title: B\nURL: https://b.test/\nPublished: N/A\nAuthor: N/A\nText: z";
    let (results, request) = ask(Exa, 200, exa_event(json!({"content": [{"type": "text", "text": text}]}))).await;
    let call: Value = serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert!(request.starts_with("POST /mcp ") && !request.contains("x-api-key"));
    assert_eq!(call["params"], json!({"name": "web_search_exa", "arguments": {"query": "a&b 中", "numResults": 8}}));
    assert_eq!(results.unwrap().text, "1. A\nhttps://a.test/\nx --- y\n2. B\nhttps://b.test/\nz");
}

#[tokio::test]
async fn finding_nothing_is_not_a_failure() {
    for (service, body) in [
        (Searxng, json!({"results": [], "unresponsive_engines": []}).to_string()),
        (Brave, json!({"type": "search"}).to_string()),
        (Exa, exa_event(json!({"content": [{"text": "No search results found."}]}))),
    ] {
        assert_eq!(ask(service, 200, body).await.0.unwrap().count, 0);
    }
}

#[tokio::test]
async fn a_failure_says_what_to_do_and_never_shows_the_key() {
    for (service, status, body, advice) in [
        (Searxng, 403, String::new(), "search.formats"),
        (Searxng, 200, "<html>".into(), "check its address"),
        (Searxng, 200, json!({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}).to_string(), "CAPTCHA"),
        (Brave, 422, json!({"error": {"detail": format!("Bad token {KEY}.")}}).to_string(), "Bad token [key]."),
        (Brave, 302, String::new(), "correct its address"),
        (Exa, 429, json!({"error": {"message": "Rate limit."}}).to_string(), "Rate limit. Try again later."),
        (Exa, 200, exa_event(json!({"isError": true, "content": [{"text": "Broken"}]})), "failed: Broken"),
    ] {
        let error = ask(service, status, body).await.0.unwrap_err();
        assert!(error.contains(advice) && !error.contains(KEY), "{error}");
    }
}

#[tokio::test]
async fn an_address_needs_no_scheme() {
    let server = Server::start(vec![answer(200, "Connection: close", json!({"results": []}).to_string())]).await;
    let results = search(&settings(Searxng, Some(server.url.authority())), None, "carts", 1000).await;
    assert_eq!(results.unwrap().count, 0);
    assert!(check_search(&settings(Searxng, Some("search.example.test/searx")), false).is_ok());
}

#[test]
fn settings_that_cannot_work_are_refused_before_any_search() {
    let code = |service, url, has_key| check_search(&settings(service, url), has_key).err().map(|error| error.code);
    assert_eq!(code(Searxng, None, false), Some(ErrorCode::InvalidInput));
    assert_eq!(code(Exa, Some("ftp://a.test"), false), Some(ErrorCode::InvalidInput));
    assert_eq!(code(Brave, None, false), Some(ErrorCode::KeyMissing));
    assert_eq!([code(Brave, None, true), code(Exa, None, false)], [None, None]);
}
