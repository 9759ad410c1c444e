//! What the API server knows without looking at the cluster: kinds, defaults and validation.

mod admit;
pub mod apply;
mod checks;
pub mod conform;
mod decode;
mod error;
mod field;
mod go_struct;
mod kind;
pub mod kinds;
pub mod managed;
pub mod model;
pub mod names;
mod quantity;
mod rules;
mod schedule;
mod selector;
mod time_zone;

pub use admit::{FieldValidation, admit, inspect};
pub use decode::{Manifest, decode, header_error, list_items, recognise};
pub use error::{ApiError, Cause, bracketed};
pub use go_struct::shown_selector;
pub use kind::Kind;
pub use quantity::Quantity;
pub use rules::pod::{DELETION_COST, add_default_tolerations, default_pod, means_latest};
pub use rules::{TEMPLATE_GENERATION, needs_health_port, start_status, volume_source};
pub use schedule::Schedule;
pub use selector::{Labels, Selector, labels_json, labels_of};
pub use time_zone::TimeZone;
