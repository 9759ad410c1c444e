//! The API's own documentation of each field. It is large, so the page fetches it and installs it here.

use std::sync::OnceLock;

static INSTALLED: OnceLock<String> = OnceLock::new();

pub struct Entry {
    /// Empty in the entry of the type itself.
    pub field: &'static str,
    /// `[]Container`
    pub type_name: &'static str,
    pub is_required: bool,
    prose: &'static str,
}

/// Takes the text of the `fields.txt` that build.rs writes.
pub fn install(text: String) {
    let _ = INSTALLED.set(text);
}

fn text() -> Option<&'static str> {
    #[cfg(not(target_arch = "wasm32"))]
    return Some(include_str!(concat!(env!("OUT_DIR"), "/fields.txt")));
    #[cfg(target_arch = "wasm32")]
    INSTALLED.get().map(String::as_str)
}

pub fn are_loaded() -> bool {
    text().is_some()
}

/// A type's own entry and then those of its fields, or none if it is unknown.
pub fn of_type(name: &str) -> Vec<Entry> {
    let read = |line: &'static str| {
        let mut columns = line.strip_prefix(name)?.strip_prefix('\t')?.splitn(4, '\t');
        Some(Entry {
            field: columns.next()?,
            type_name: columns.next()?,
            is_required: !columns.next()?.is_empty(),
            prose: columns.next()?,
        })
    };
    text().unwrap_or_default().split('\n').filter_map(read).collect()
}

impl Entry {
    pub fn description(&self) -> String {
        self.prose.replace('\r', "\n")
    }

    /// The type inside any list or map.
    pub fn inner_type(&self) -> &'static str {
        self.type_name.rsplit(']').next().unwrap_or_default()
    }
}
