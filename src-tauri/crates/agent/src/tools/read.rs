//! `read`: numbered lines of a text file, or an image.

use std::path::PathBuf;

use gate::{Effect, Permit};
use protocol::{Attachment, Detail};
use serde::Deserialize;
use serde_json::json;
use workspace::{Picture, Reading, Refusal};

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

pub(super) const READ: Tool = Tool {
    name: "read",
    description: "Read a text file as numbered lines, or see an image. offset is the first line, limit the number of lines.",
    parameters: || {
        let properties =
            json!({"path": {"type": "string"}, "offset": {"type": "integer"}, "limit": {"type": "integer"}});
        input::object(properties, &["path"])
    },
    understand: |given, root| {
        let Input { path, offset, limit } = input::parse(given)?;
        let positive = |number: &u64| *number > 0;
        Ok(Box::new(Read {
            path: workspace::resolve(root, &path)?,
            offset: offset.filter(positive),
            limit: limit.filter(positive),
        }))
    },
};

#[derive(Deserialize)]
struct Input {
    path: String,
    offset: Option<u64>,
    limit: Option<u64>,
}

struct Read {
    path: PathBuf,
    offset: Option<u64>,
    limit: Option<u64>,
}

impl Action for Read {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        vec![Effect::Read(self.path.clone())]
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn perform(self: Box<Self>, context: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async move {
            let name = workspace::display(&context.bench.root, &self.path);
            let reading = context.blocking(move |context| {
                workspace::read(&context.bench.root, &self.path, self.offset, self.limit, context.budget())
            });
            match reading.await? {
                Reading::Text { text, first, last, sighting } => Ok(Output {
                    sightings: Vec::from_iter(sighting),
                    ..Output::detailed(text, Detail::Lines { first, last })
                }),
                Reading::Image(picture) if context.vision => show(context, name, &picture),
                Reading::Image(picture) => transcribe(context, &name, &picture).await,
            }
        })
    }
}

fn show(context: &Context, name: String, picture: &Picture) -> Result<Output, Refusal> {
    let blob = context.bench.store.put_blob(&picture.bytes).map_err(|error| Refusal(error.message))?;
    let text = format!("The image {name}:");
    let image = Attachment { name, media_type: picture.media_type.into(), blob, bytes: picture.bytes.len() as u64 };
    Ok(Output { image: Some(image), ..Output::ok(text) })
}

async fn transcribe(context: &Context, name: &str, picture: &Picture) -> Result<Output, Refusal> {
    let words = workspace::ocr::recognise(&picture.bytes, &context.bench.surroundings.environment().await).await?;
    let text = match words.trim() {
        "" => format!("You cannot see images, and OCR found no text in {name}."),
        words => format!("You cannot see images. OCR, which may misread, found this text in {name}:\n{words}"),
    };
    Ok(Output::detailed(text, Detail::Ocr))
}
