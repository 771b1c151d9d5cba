use tiller_web::{Fetched, fetch, parse_url};

use crate::{Server, answer};

async fn text_of(kind: &str, body: impl AsRef<[u8]>) -> Result<String, String> {
    let server = Server::start(vec![answer(200, &format!("Content-Type: {kind}"), body)]).await;
    match tokio::spawn(fetch(server.url, 0, 40_000)).await.unwrap()? {
        Fetched::Page { text, .. } => Ok(text),
        other => panic!("{other:?}"),
    }
}

#[test]
fn only_web_addresses_without_credentials_are_taken() {
    assert_eq!(parse_url(" HTTPS://Example.test/a b\n").unwrap().as_str(), "https://example.test/a%20b");
    for refused in ["file:///etc/passwd", "example.test", "localhost:3000", "http://me:hunter2@example.test", ""] {
        assert!(!parse_url(refused).unwrap_err().contains("hunter2"));
    }
}

#[tokio::test]
async fn a_page_keeps_its_content_and_loses_its_surroundings() {
    let page = "<title> The\n guide </title><script>junk()</script><nav>Home</nav><aside>Advert</aside><main>\
        <h1>Install<a href='#install'>¶</a></h1><p>Run <b>setup</b>, see <a href='../faq?a&amp;b' title=t>the FAQ</a>.\
        <img src='data:image/png;base64,AAAA' alt=' Diagram'><pre><code class=language-sh>a &lt; b\n  c</code></pre>";
    let server = Server::start(vec![answer(200, "Content-Type: text/html", page)]).await;
    let url = server.url.join("/docs/v1/install").unwrap();
    let text = format!(
        "# Install\n\nRun **setup**, see [the FAQ]({}docs/faq?a&b).Diagram\n\n```sh\na < b\n  c\n```",
        server.url
    );
    assert_eq!(fetch(url.clone(), 0, 1000).await, Ok(Fetched::Page { url, title: Some("The guide".into()), text }));
}

#[tokio::test]
async fn a_charset_is_taken_from_the_mark_the_header_or_the_page() {
    for (kind, body) in [
        ("text/plain; charset=\"GBK\"", &b"\xd6\xd0\xce\xc4"[..]),
        ("text/html", b"<meta charset=gb2312><p>\xd6\xd0\xce\xc4"),
        ("text/html", b"<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=Shift_JIS'>\x92\x86\x95\xb6"),
        ("text/html; charset=utf-8", "<meta charset=gbk>中文".as_bytes()),
        ("text/plain; charset=latin1", b"\xff\xfe\x2d\x4e\x87\x65"),
    ] {
        assert_eq!(text_of(kind, body).await.unwrap(), "中文");
    }
}

#[tokio::test]
async fn text_passes_unchanged_and_binary_is_refused_whatever_it_is_called() {
    for kind in ["application/json", "text/markdown", "application/octet-stream", "video/mp2t", "nonsense"] {
        assert_eq!(text_of(kind, "{\"a\":  \"<b>\"}").await.unwrap(), "{\"a\":  \"<b>\"}");
    }
    for (kind, body) in [("image/png", "x"), ("text/html", "PK\x03\x04\0\0"), ("application/octet-stream", "%PDF-1.7")]
    {
        assert!(text_of(kind, body).await.unwrap_err().contains("not text"));
    }
}

#[tokio::test]
async fn a_page_without_text_says_why() {
    assert!(text_of("text/html", "<div id=app></div><script>go()</script>").await.unwrap().contains("JavaScript"));
    assert!(text_of("text/html", "<meta http-equiv=Refresh content='0; URL=/new'>").await.unwrap().ends_with("/new]"));
}

#[tokio::test]
async fn endless_nesting_is_refused_and_deep_nesting_is_read() {
    for tag in ["<div>", "<b>", "<ul><li>", "<table><td>", "<blockquote>"] {
        assert!(text_of("text/html", tag.repeat(200_000)).await.unwrap_err().contains("nested"), "{tag}");
        assert!(text_of("text/html", tag.repeat(100) + "core").await.unwrap().contains("core"), "{tag}");
    }
    let misplaced = format!("<table>{}", "<span>".repeat(1000));
    assert!(text_of("text/html", misplaced).await.unwrap_err().contains("nested"));
}

#[tokio::test]
async fn a_huge_page_is_cut_and_says_so() {
    let server = Server::start(vec![answer(200, "Content-Type: text/plain", "line\n".repeat(1_200_000))]).await;
    let from = async |offset| format!("{:?}", fetch(server.url.clone(), offset, 1000).await);
    assert!(from(0).await.contains("with offset 880."));
    assert!(from(4_999_990).await.contains("first 5 MB"));
    assert!(from(6_000_000).await.contains("past the end"));
}

#[tokio::test]
async fn a_redirect_is_followed_on_its_own_host_and_port_only() {
    let other = Server::start(vec![answer(200, "X: y", "elsewhere")]).await;
    let away = answer(301, &format!("Location: {}", other.url), "");
    let server = Server::start(vec![answer(302, "Location: /next", ""), away]).await;
    assert_eq!(fetch(server.url.clone(), 0, 1000).await, Ok(Fetched::Redirect(other.url.clone())));
    assert!(server.requests()[1].starts_with("GET /next ") && other.requests().is_empty());
}

#[tokio::test]
async fn each_failure_names_its_cause() {
    for (given, cause) in [
        (answer(302, "Location: /", ""), "more than 10 times"),
        (answer(302, "Location: file:///notes", ""), "not followed"),
        (answer(404, "Content-Type: text/html", "<p>No such <i>page</i>"), "404 Not Found. No such *page*"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf".to_vec(), "No whole answer"),
    ] {
        let error = fetch(Server::start(vec![given]).await.url, 0, 1000).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
