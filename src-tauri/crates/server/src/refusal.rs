//! An error as an HTTP response: a status, and the protocol's error as JSON.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use protocol::{Error, ErrorCode};

pub(crate) struct Refusal(StatusCode, Error);

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>, hint: &str) -> Self {
        Self(status, Error::new(ErrorCode::InvalidInput, message, hint))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let ours = matches!(error.code, ErrorCode::Internal | ErrorCode::Storage | ErrorCode::StoreTooNew);
        Self(if ours { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::BAD_REQUEST }, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let body = serde_json::json!({ "error": self.1 }).to_string();
        (self.0, [(CONTENT_TYPE, "application/json")], body).into_response()
    }
}
