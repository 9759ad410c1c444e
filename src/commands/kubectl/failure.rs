//! Why a call failed, in the wording that kubectl gives each sort of error.

use crate::api::ApiError;
use crate::manifest::text::quote;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone)]
pub enum Failure {
    /// Printed after `error: `, unless it is one of several.
    Message(String),
    Server(ApiError),
    /// Printed as it stands.
    Verbatim(String),
}

pub fn not_simulated(what: &str) -> Failure {
    Failure::Message(format!("{what} is not simulated in Rollout Lab"))
}

impl Failure {
    /// A server error about an object from a file: `error when deleting "web.yaml": ...`.
    pub fn in_source(mut error: ApiError, action: &str, source: &str) -> Failure {
        if !source.is_empty() {
            error.message = format!("error when {action} {}: {}", quote(source), error.message);
        }
        Failure::Server(error)
    }

    /// The text without any prefix, for quoting inside another message.
    pub fn message(&self) -> &str {
        match self {
            Failure::Message(text) | Failure::Verbatim(text) => text,
            Failure::Server(error) => &error.message,
        }
    }

    pub fn line(&self, is_alone: bool) -> String {
        match self {
            Failure::Message(text) if is_alone && !text.starts_with("error: ") => format!("error: {text}"),
            Failure::Message(text) | Failure::Verbatim(text) => text.clone(),
            Failure::Server(error) if is_alone => error.to_string(),
            Failure::Server(error) => error.server_line(),
        }
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Failure::Server(error)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Failure::Message(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Failure::Message(message.to_owned())
    }
}
