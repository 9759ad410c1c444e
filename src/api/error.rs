//! The API server's refusals.

use std::fmt;

use super::Kind;
use crate::manifest::text::{Seen, quote};

#[derive(Clone, PartialEq, Debug)]
pub struct ApiError {
    /// `NotFound`, `Invalid` and so on. Empty when the server gives none.
    pub reason: &'static str,
    pub message: String,
    /// What an `Invalid` error is about, such as `Deployment "web"`.
    pub subject: String,
    pub causes: Vec<Cause>,
    /// Those that the server had sent before it refused.
    pub warnings: Vec<String>,
}

/// One fault in one field.
#[derive(Clone, PartialEq, Debug)]
pub struct Cause {
    /// `spec.ports[0].name`
    pub field: String,
    /// `Required value`
    pub detail: String,
}

impl ApiError {
    pub fn new(reason: &'static str, message: String) -> ApiError {
        ApiError { reason, message, subject: String::new(), causes: Vec::new(), warnings: Vec::new() }
    }

    pub fn not_found(kind: &Kind, name: &str) -> ApiError {
        ApiError::new("NotFound", format!("{} {} not found", kind.resource(), quote(name)))
    }

    pub fn no_such_resource() -> ApiError {
        ApiError::new("NotFound", "the server could not find the requested resource".to_owned())
    }

    pub fn already_exists(kind: &Kind, name: &str) -> ApiError {
        ApiError::new("AlreadyExists", format!("{} {} already exists", kind.resource(), quote(name)))
    }

    pub fn conflict(kind: &Kind, name: &str) -> ApiError {
        let why = "the object has been modified; please apply your changes to the latest version and try again";
        ApiError::new(
            "Conflict",
            format!("Operation cannot be fulfilled on {} {}: {why}", kind.resource(), quote(name)),
        )
    }

    pub fn bad_request(message: String) -> ApiError {
        ApiError::new("BadRequest", message)
    }

    pub fn forbidden(kind: &Kind, name: &str, why: &str) -> ApiError {
        ApiError::new("Forbidden", format!("{} {} is forbidden: {why}", kind.resource(), quote(name)))
    }

    pub fn invalid_field(kind: &Kind, name: &str, field: &str, detail: &str) -> ApiError {
        ApiError::invalid(kind, name, vec![Cause { field: field.to_owned(), detail: detail.to_owned() }])
    }

    pub fn invalid(kind: &Kind, name: &str, causes: Vec<Cause>) -> ApiError {
        let message = format!("{} {} is invalid: {}", kind.qualify(kind.kind), quote(name), bracketed(&lines(&causes)));
        ApiError { subject: format!("{} {}", kind.kind, quote(name)), causes, ..ApiError::new("Invalid", message) }
    }

    /// `Error from server (NotFound): ...`, which kubectl also prints for `Invalid` when it has several errors.
    pub fn server_line(&self) -> String {
        match self.reason {
            "" => format!("Error from server: {}", self.message),
            reason => format!("Error from server ({reason}): {}", self.message),
        }
    }
}

fn lines(causes: &[Cause]) -> Vec<String> {
    let mut lines: Vec<String> = causes.iter().map(|cause| format!("{}: {}", cause.field, cause.detail)).collect();
    let mut seen = Seen::default();
    lines.retain(|line| !seen.repeats(line));
    lines
}

/// Several messages as Go's aggregate error joins them.
pub fn bracketed(messages: &[String]) -> String {
    match messages {
        [only] => only.clone(),
        _ => format!("[{}]", messages.join(", ")),
    }
}

/// What kubectl prints when this is its only error.
impl fmt::Display for ApiError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match lines(&self.causes).as_slice() {
            _ if self.reason != "Invalid" => out.write_str(&self.server_line()),
            [] => write!(out, "The request is invalid: {}", self.message),
            [only] => write!(out, "The {} is invalid: {only}", self.subject),
            several => write!(out, "The {} is invalid: \n* {}", self.subject, several.join("\n* ")),
        }
    }
}
