//! Text to documents and back. Knows nothing of the cluster.

pub mod diff;
pub mod json;
pub mod jsonpath;
pub mod order;
pub mod patch;
pub mod schema;
pub mod text;
pub mod time;
pub mod yaml;
