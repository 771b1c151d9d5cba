//! `edit`, `write` and `apply_patch`: three ways to ask for one kind of change.

use std::path::PathBuf;
use std::sync::Arc;

use gate::{Effect, Permit};
use protocol::{Detail, Preview};
use serde::Deserialize;
use serde_json::json;
use workspace::{Applied, Change, Edit, Patch, Refusal};

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

pub(super) const EDIT: Tool = Tool {
    name: "edit",
    description: "Replace text in a file: all edits or none. Each old must match exactly once, unless all is set. \
                  Leave out read's line numbers.",
    parameters: || {
        let fields = json!({"old": {"type": "string"}, "new": {"type": "string"}, "all": {"type": "boolean"}});
        let edits = json!({"type": "array", "items": input::object(fields, &["old", "new"])});
        input::object(json!({"path": {"type": "string"}, "edits": edits}), &["path", "edits"])
    },
    understand: |given, root| {
        #[derive(Deserialize)]
        struct Input {
            path: String,
            edits: Vec<Edit>,
        }
        let Input { path, edits } = input::parse(given)?;
        Ok(Box::new(Arc::new(Request::Edit(workspace::resolve(root, &path)?, edits))))
    },
};

pub(super) const WRITE: Tool = Tool {
    name: "write",
    description: "Create a file, with its folders, or replace one that you have read whole.",
    parameters: || {
        input::object(json!({"path": {"type": "string"}, "content": {"type": "string"}}), &["path", "content"])
    },
    understand: |given, root| {
        #[derive(Deserialize)]
        struct Input {
            path: String,
            content: String,
        }
        let Input { path, content } = input::parse(given)?;
        Ok(Box::new(Arc::new(Request::Write(workspace::resolve(root, &path)?, content))))
    },
};

pub(super) const APPLY_PATCH: Tool = Tool {
    name: "apply_patch",
    description: "Change files: all or none. The input looks like:\n*** Begin Patch\n*** Add File: a.txt\n+line\n\
                  *** Delete File: b.txt\n*** Update File: c.py\n*** Move to: d.py (optional)\n@@ def near():\n context\n\
                  -old\n+new\n*** End Patch",
    parameters: || input::object(json!({"input": {"type": "string"}}), &["input"]),
    understand: |given, root| {
        #[derive(Deserialize)]
        struct Input {
            input: String,
        }
        let patch = Patch::parse(&input::parse::<Input>(given)?.input)?;
        Ok(Box::new(Arc::new(Request::Patch(patch.paths(root)?, patch))))
    },
};

enum Request {
    Edit(PathBuf, Vec<Edit>),
    Write(PathBuf, String),
    Patch(Vec<PathBuf>, Patch),
}

impl Request {
    fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Edit(path, _) | Self::Write(path, _) => std::slice::from_ref(path),
            Self::Patch(paths, _) => paths,
        }
    }

    fn plan(&self, context: &Context) -> Result<Change, Refusal> {
        let (root, seen) = (&context.bench.root, &context.seen);
        match self {
            Self::Edit(path, edits) => Change::edit(root, path, edits, seen),
            Self::Write(path, content) => Change::write(root, path, content, seen),
            Self::Patch(_, patch) => Change::patch(root, patch, seen),
        }
    }
}

impl Action for Arc<Request> {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        // A file that exists is also read, and a refusal may quote it.
        let effects =
            |path: &PathBuf| [path.exists().then(|| Effect::Read(path.clone())), Some(Effect::Write(path.clone()))];
        self.paths().iter().flat_map(effects).flatten().collect()
    }

    fn footprint(&self) -> Footprint {
        Footprint::Files(self.paths().to_vec())
    }

    fn preview<'a>(&'a self, context: &'a Context) -> Pending<'a, Preview> {
        let request = Arc::clone(self);
        Box::pin(context.blocking(move |context| Ok(Preview::Changes { files: request.plan(context)?.diffs() })))
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(context.blocking(move |context| {
            let Applied { text, files, sightings } = self.plan(context)?.apply()?;
            Ok(Output { sightings, ..Output::detailed(text, Detail::Changes { files }) })
        }))
    }
}
