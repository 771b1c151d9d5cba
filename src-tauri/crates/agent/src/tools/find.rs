//! `search`, `list` and `symbols`: three questions about the files under a path.

use std::path::{Path, PathBuf};

use gate::{Effect, Permit};
use protocol::Detail;
use serde::Deserialize;
use serde_json::{Value, json};
use workspace::{Found, Scope};

use super::{Action, Context, Footprint, Output, Pending, Tool, Understood, input};
use crate::Workbench;

pub(super) const SEARCH: Tool = Tool {
    name: "search",
    description: "Find lines matching a regular expression, skipping ignored files. (?i) ignores case. glob such as *.rs.",
    parameters: || {
        let properties = json!({"pattern": {"type": "string"}, "path": {"type": "string"}, "glob": {"type": "string"}});
        input::object(properties, &["pattern"])
    },
    understand: |given, root| {
        #[derive(Deserialize)]
        struct Input {
            pattern: String,
        }
        find(Question::Lines(input::parse::<Input>(given.clone())?.pattern), given, root)
    },
};

pub(super) const LIST: Tool = Tool {
    name: "list",
    description: "List a folder, or with glob (such as **/*.py) the matching files below it, skipping ignored files.",
    parameters: || input::object(json!({"path": {"type": "string"}, "glob": {"type": "string"}}), &[]),
    understand: |given, root| find(Question::Files, given, root),
};

pub(super) const SYMBOLS: Tool = Tool {
    name: "symbols",
    description: "Outline the source file at path, or find where name is defined.",
    parameters: || input::object(json!({"path": {"type": "string"}, "name": {"type": "string"}}), &[]),
    understand: |given, root| {
        #[derive(Deserialize)]
        struct Input {
            name: Option<String>,
        }
        find(Question::Symbols(input::parse::<Input>(given.clone())?.name), given, root)
    },
};

enum Question {
    Lines(String),
    Files,
    Symbols(Option<String>),
}

struct Find {
    question: Question,
    path: PathBuf,
    glob: Option<String>,
}

fn find(question: Question, given: Value, root: &Path) -> Understood {
    #[derive(Deserialize)]
    struct Input {
        path: Option<String>,
        glob: Option<String>,
    }
    let Input { path, glob } = input::parse(given)?;
    Ok(Box::new(Find { question, path: input::resolve(root, path.as_deref())?, glob }))
}

impl Action for Find {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        vec![Effect::Read(self.path.clone())]
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(context.blocking(move |context| {
            let scope = Scope {
                root: &context.bench.root,
                path: &self.path,
                glob: self.glob.as_deref(),
                withheld: &|file| context.withholds(file, Some(&self.path)),
                budget: context.budget(),
                stopped: &|| context.stop.is_cancelled(),
            };
            let Found { text, count, cut } = match &self.question {
                Question::Lines(pattern) => workspace::search(&scope, pattern),
                Question::Files => workspace::list(&scope),
                Question::Symbols(name) => workspace::symbols(&scope, name.as_deref()),
            }?;
            Ok(Output::detailed(text, Detail::Found { count, cut }))
        }))
    }
}
