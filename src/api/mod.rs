//! What the API server knows without looking at the cluster: kinds, defaults and validation.

mod error;
mod kind;
pub mod kinds;
pub mod names;
mod quantity;
mod selector;

pub use error::{ApiError, Cause, bracketed};
pub use kind::Kind;
pub use quantity::Quantity;
pub use selector::{Labels, Selector, labels_json, labels_of};

/// What a write does about fields that the schema does not have.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum FieldValidation {
    Strict,
    #[default]
    Warn,
    Ignore,
}
