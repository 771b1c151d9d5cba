//! HTML as Markdown, without the parts of a page that nobody reads.

use std::time::{Duration, Instant};

use dom_query::{Document, NodeRef};
use encoding_rs::Encoding;
use html5ever::tendril::TendrilSink;
use url::Url;

use crate::fetch::charset;
use crate::one_line;

/// Parsing slows with the square of the depth. Browsers stop nesting at about this one.
const MAX_DEPTH: usize = 512;
const MAX_NODES: usize = 500_000;
/// The parsing thread cannot be cancelled, so it keeps its own time.
const PARSE_DEADLINE: Duration = Duration::from_secs(10);
/// How much is parsed between checks of the limits.
const STEP_BYTES: usize = 2048;

const TOO_COMPLEX: &str = "The page's HTML is too deeply nested or too complex. Download it with a shell command.";

const NEVER_READ: &str = "script, style, template, svg, canvas, iframe, object, select, dialog, link, meta, \
    button[class*=copy i], button[id*=copy i], li:has(> a[hreflang][lang])";
/// Hidden tabs and panels stay: documentation keeps the examples for other systems in them.
const SURROUNDINGS: &str = "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], body > footer";

pub(crate) struct Page {
    pub title: Option<String>,
    pub text: String,
}

/// What a `meta` element in the opening of a page says its charset is.
pub(crate) fn declared_charset(opening: &str) -> Option<&'static Encoding> {
    let declared = Document::from(opening).select("meta").nodes().iter().find_map(|meta| match meta.attr("charset") {
        Some(label) => Encoding::for_label(label.as_bytes()),
        None => charset(&meta.attr("content")?.parse().ok()?),
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

pub(crate) fn read(html: &str, url: &Url) -> Result<Page, String> {
    let document = parse(html)?;
    let title = Some(one_line(&document.select_single("head title").text(), 200)).filter(|title| !title.is_empty());
    let base = document.base_uri().and_then(|base| url.join(&base).ok()).unwrap_or_else(|| url.clone());
    let moved = document.select_single("meta[http-equiv=refresh i]").attr("content");
    document.select(NEVER_READ).remove();
    shorten_images(&document);
    resolve_links(&document, &base);

    let markdown = |selector| {
        let parts = document.select(selector);
        let only = parts.nodes().first().filter(|_| parts.length() == 1)?;
        Some(unescape_addresses(only.md(None).trim())).filter(|text| !text.is_empty())
    };
    // A table of contents is all navigation.
    if document.select(SURROUNDINGS).text().trim().len() < document.select("body").text().trim().len() / 10 * 9 {
        document.select(SURROUNDINGS).remove();
    }
    let text = markdown("main, [role=main]:not(main *)").or_else(|| markdown("body")).or_else(|| {
        let target = moved.as_ref()?.split_once('=')?.1.trim_matches([' ', '\'', '"']);
        Some(format!("[The page has moved to {}]", base.join(target).ok()?))
    });
    Ok(Page { title, text: text.unwrap_or_default() })
}

fn parse(mut html: &str) -> Result<Document, String> {
    let mut options = html5ever::ParseOpts::default();
    // What a page offers to a reader without scripts is meant for this one.
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Document::default(), options);
    let began = Instant::now();
    while !html.is_empty() {
        let step;
        (step, html) = html.split_at(html.floor_char_boundary(STEP_BYTES));
        parser.process(step.into());
        let document = &parser.tokenizer.sink.sink;
        document.errors.borrow_mut().clear();
        let too_deep = std::iter::successors(Some(document.root()), NodeRef::last_child).nth(MAX_DEPTH).is_some();
        if too_deep || document.tree.len() > MAX_NODES || began.elapsed() > PARSE_DEADLINE {
            return Err(TOO_COMPLEX.into());
        }
    }
    let document = parser.finish();
    // Misplaced tags are moved off the path that was watched above.
    let mut level = vec![document.root()];
    for _ in 0..MAX_DEPTH {
        level = level.iter().flat_map(|node| node.children_it(false)).collect();
    }
    if level.is_empty() { Ok(document) } else { Err(TOO_COMPLEX.into()) }
}

/// An image leaves its description. Its address is long, and cannot be fetched as text.
fn shorten_images(document: &Document) {
    for image in document.select("img").nodes() {
        image.replace_with(&document.tree.new_text(one_line(&image.attr_or("alt", ""), 200)));
    }
}

/// Makes links whole so that they can be fetched, and unwraps those that lead nowhere else.
fn resolve_links(document: &Document, base: &Url) {
    for link in document.select("a").nodes() {
        let href = link.attr("href").filter(|href| !href.starts_with('#'));
        let target = href.and_then(|href| base.join(&href).ok());
        link.remove_all_attrs();
        match target.filter(|target| matches!(target.scheme(), "http" | "https" | "mailto")) {
            _ if matches!(link.text().trim(), "" | "#" | "¶" | "§" | "\u{200b}") => link.remove_from_parent(),
            // A link that shows its own address need not say it twice.
            Some(target) if link.text().trim().trim_end_matches('/') != target.as_str().trim_end_matches('/') => {
                link.set_attr("href", target.as_str());
            }
            _ => link.rename("span"),
        }
    }
}

/// Markdown writes `&` in an address as `&amp;`, which would be copied into the next fetch.
fn unescape_addresses(markdown: &str) -> String {
    let mut parts = markdown.split("](http");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (address, rest) = part.split_at(part.find([')', ' ', '\n']).unwrap_or(0));
        text.extend(["](http", &address.replace("&amp;", "&"), rest]);
    }
    text
}
