//! `git`: questions about the repository, which never write.

use std::path::{Path, PathBuf};

use gate::{Effect, Permit};
use serde::Deserialize;
use serde_json::json;
use workspace::git::Query;

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

pub(super) const GIT: Tool = Tool {
    name: "git",
    description: "Look at the repository without changing it. diff is against HEAD unless rev is given.",
    parameters: || {
        let query = json!({"type": "string", "enum": ["status", "diff", "log", "show", "blame", "branches"]});
        input::object(json!({"query": query, "rev": {"type": "string"}, "path": {"type": "string"}}), &["query"])
    },
    understand: |given, root| {
        let Input { query, rev, path } = input::parse(given)?;
        Ok(Box::new(Git { query, rev, path: path.map(|path| workspace::resolve(root, &path)).transpose()? }))
    },
};

#[derive(Deserialize)]
struct Input {
    query: Query,
    rev: Option<String>,
    path: Option<String>,
}

struct Git {
    query: Query,
    rev: Option<String>,
    path: Option<PathBuf>,
}

impl Action for Git {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        self.path.iter().cloned().map(Effect::Read).collect()
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let Self { query, rev, path } = *self;
            let (root, environment) = (&context.bench.root, context.bench.surroundings.environment().await);
            let withheld = |file: &Path| context.withholds(file, path.as_deref());
            let answer = workspace::git::query(
                root,
                &environment,
                query,
                rev.as_deref(),
                path.as_deref(),
                &withheld,
                context.budget(),
            );
            Ok(Output::ok(answer.await?))
        })
    }
}
