//! `web_fetch` and `web_search`.

use gate::{Effect, Permit};
use protocol::{Detail, Preview};
use serde::Deserialize;
use serde_json::json;
use url::Url;
use web::Fetched;
use workspace::Refusal;

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

pub(super) const WEB_FETCH: Tool = Tool {
    name: "web_fetch",
    description: "Get a web page as Markdown. offset continues a page that was cut.",
    parameters: || input::object(json!({"url": {"type": "string"}, "offset": {"type": "integer"}}), &["url"]),
    understand: |given, _| {
        #[derive(Deserialize)]
        struct Input {
            url: String,
            #[serde(default)]
            offset: usize,
        }
        let Input { url, offset } = input::parse(given)?;
        Ok(Box::new(Fetch { url: web::parse_url(&url).map_err(Refusal)?, offset }))
    },
};

pub(super) const WEB_SEARCH: Tool = Tool {
    name: "web_search",
    description: "Search the web.",
    parameters: || input::object(json!({"query": {"type": "string"}}), &["query"]),
    understand: |given, _| Ok(Box::new(input::parse::<Search>(given)?)),
};

struct Fetch {
    url: Url,
    offset: usize,
}

impl Action for Fetch {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        vec![Effect::Fetch { host: self.url.host_str().unwrap_or_default().into() }]
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn preview<'a>(&'a self, _: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async { Ok(Preview::Url { url: self.url.to_string() }) })
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            Ok(match web::fetch(self.url, self.offset, context.budget()).await.map_err(Refusal)? {
                Fetched::Page { url, title, text } => Output::detailed(text, Detail::Page { url: url.into(), title }),
                // A call of its own takes the new host through the gate.
                Fetched::Redirect(url) => {
                    Output::ok(format!("That address redirects to another host. To follow, fetch {url}"))
                }
            })
        })
    }
}

#[derive(Deserialize)]
struct Search {
    query: String,
}

impl Action for Search {
    /// The user chose the service, and with that where queries go.
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        Vec::new()
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let settings = context.bench.web_search.as_ref().ok_or_else(|| Refusal("Web search is off.".into()))?;
            let key =
                context.bench.surroundings.key(&settings.key).await.map_err(|error| Refusal(error.to_string()))?;
            let results = web::search(settings, key.as_ref(), &self.query, context.budget()).await.map_err(Refusal)?;
            Ok(Output::detailed(results.text, Detail::Found { count: results.count, cut: false }))
        })
    }
}
