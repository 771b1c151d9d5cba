//! Requests to the host: any method as JSON, and the import of a file that is on the browser's machine.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use protocol::{Error, ErrorCode};
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use crate::refusal::Refusal;
use crate::{Site, parameter};

/// Room for the largest attachment, in base64.
const LARGEST_CALL_MB: u64 = 48;
const LARGEST_IMPORT_MB: u64 = 512;

pub(crate) async fn call(
    State(site): State<Arc<Site>>,
    Path(method): Path<String>,
    body: Body,
) -> Result<Response, Refusal> {
    let mut bytes = Vec::new();
    receive(body, LARGEST_CALL_MB, &mut bytes).await?;
    let params = serde_json::from_slice(&bytes).map_err(|error| {
        let hint = "Send the method's parameters as a JSON object, or {} for none.";
        Refusal::new(StatusCode::BAD_REQUEST, format!("The request is not JSON: {error}."), hint)
    })?;
    drop(bytes);
    Ok(carry_out(site, method, params).await?)
}

/// The body is the export itself.
pub(crate) async fn import(State(site): State<Arc<Site>>, uri: Uri, body: Body) -> Result<Response, Refusal> {
    let (file, path) = tempfile::NamedTempFile::new().map_err(cannot_keep)?.into_parts();
    receive(body, LARGEST_IMPORT_MB, &mut tokio::fs::File::from_std(file)).await?;
    let kept_at = path.to_string_lossy();
    let params = json!({ "path": kept_at, "workspace": parameter(&uri, "workspace") });
    carry_out(site, "sessions.import".into(), params).await.map_err(|error| {
        let name = parameter(&uri, "name").unwrap_or("The file".into());
        Error { message: error.message.replace(&*kept_at, &name), ..error }.into()
    })
}

/// In a task of its own, so that a connection which drops cannot cut a rewind or a save short.
async fn carry_out(site: Arc<Site>, method: String, params: Value) -> Result<Response, Error> {
    let reply = tokio::spawn(async move { site.host.call(&method, params).await }).await.map_err(|error| {
        Error::new(ErrorCode::Internal, format!("The request failed: {error}."), "Please report this.")
    })??;
    Ok(([(CONTENT_TYPE, "application/json")], Box::<str>::from(reply).into_string()).into_response())
}

async fn receive(body: Body, largest_mb: u64, sink: &mut (impl AsyncWrite + Unpin)) -> Result<(), Refusal> {
    let check = |bytes: u64| {
        if bytes <= largest_mb << 20 {
            return Ok(());
        }
        let message = format!("The request is over {largest_mb} MB.");
        Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message, "Send a smaller file or message."))
    };
    check(body.size_hint().lower())?;
    let (mut chunks, mut received) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|error| {
            Refusal::new(StatusCode::BAD_REQUEST, format!("The request broke off: {error}."), "Send it again.")
        })?;
        received += chunk.len() as u64;
        check(received)?;
        sink.write_all(&chunk).await.map_err(cannot_keep)?;
    }
    Ok(sink.flush().await.map_err(cannot_keep)?)
}

fn cannot_keep(error: std::io::Error) -> Error {
    let hint = "Make room in the server's temporary folder.";
    Error::new(ErrorCode::Storage, format!("The upload cannot be kept: {error}."), hint)
}
