//! The limit on all that users write, which stands in for etcd's quota.

use std::rc::Rc;

use serde_json::Value;

use crate::api::ApiError;
use crate::cluster::Cluster;
use crate::cluster::store::Content;
use crate::manifest::json::Json;

const MAX_WRITTEN_BYTES: u64 = 256 << 20;
/// A value's room besides its text.
const VALUE_BYTES: usize = 32;

impl Cluster {
    /// Gives the size of a document, if there is room for it in place of one of `replaced` bytes.
    pub(super) fn check_room(&self, document: &Value, replaced: u64) -> Result<u64, ApiError> {
        let bytes = size(document) as u64;
        if self.store.written_bytes - replaced + bytes <= MAX_WRITTEN_BYTES {
            return Ok(bytes);
        }
        let limit = MAX_WRITTEN_BYTES >> 20;
        let why =
            format!("etcdserver: mvcc: database space exceeded: Rollout Lab stores at most {limit} MiB of objects");
        Err(ApiError::new("", why))
    }

    pub(super) fn counted_content(&self, document: Value, written_bytes: u64) -> Rc<Content> {
        let mut content = self.store.content(document);
        Rc::make_mut(&mut content).written_bytes = written_bytes;
        content
    }
}

pub fn size(value: &Value) -> usize {
    let fields: usize = value.entries().map(|(key, field)| key.len() + size(field)).sum();
    VALUE_BYTES + value.text().len() + fields + value.items().iter().map(size).sum::<usize>()
}
