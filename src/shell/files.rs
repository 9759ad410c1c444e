//! Files kept in memory. A clone shares their contents, so a checkpoint is cheap.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Files;
use super::limits::{MAX_BYTES, MAX_STORED_BYTES};

/// What a file takes besides its contents, which bounds their number.
const ENTRY_BYTES: usize = 16 << 10;
/// What it really takes.
const ENTRY_WEIGHT: usize = 256;
/// Linux's `PATH_MAX`.
const LONGEST_PATH: usize = 4096;

#[derive(Clone, Default)]
pub struct MemoryFiles {
    contents: BTreeMap<String, Rc<Vec<u8>>>,
    revision: u64,
    size: usize,
}

impl MemoryFiles {
    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Roughly the memory that they take.
    pub fn weight(&self) -> u64 {
        self.contents.iter().map(|(path, bytes)| Self::weight_of(path, bytes)).sum()
    }

    pub fn weight_of(path: &str, bytes: &[u8]) -> u64 {
        (ENTRY_WEIGHT + path.len() + bytes.len()) as u64
    }

    pub fn contains(&self, path: &str) -> bool {
        self.contents.contains_key(&key(path))
    }

    /// The path of every file, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.contents.keys().map(String::as_str).filter(|path| !path.ends_with('/'))
    }
}

/// `./a//b/../c` and `/a/c` are both `a/c`: the working folder is the root.
pub fn normal_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A path that ends in a slash stands for an empty folder. Other folders exist through their files.
fn key(path: &str) -> String {
    normal_path(path) + if path.ends_with('/') { "/" } else { "" }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        // Probes ask this of containers, which seldom have a file.
        if self.contents.is_empty() {
            return None;
        }
        self.contents.get(&normal_path(path)).map(|bytes| bytes.to_vec())
    }

    fn write(&mut self, path: &str, bytes: &[u8], append: bool) -> Result<(), &'static str> {
        let key = key(path);
        let old_size = self.contents.get(&key).map(|file| file.len());
        let new_size = bytes.len() + old_size.filter(|_| append).unwrap_or(0);
        let size = self.size + ENTRY_BYTES + new_size - old_size.map_or(0, |size| ENTRY_BYTES + size);
        if key.len() > LONGEST_PATH {
            return Err("File name too long");
        }
        if new_size > MAX_BYTES {
            return Err("File too large");
        }
        if size > MAX_STORED_BYTES {
            return Err("No space left on device");
        }
        self.size = size;
        let file = self.contents.entry(key).or_default();
        if append {
            Rc::make_mut(file).extend_from_slice(bytes);
        } else {
            *file = Rc::new(bytes.to_vec());
        }
        self.revision += 1;
        Ok(())
    }

    fn remove(&mut self, path: &str) -> bool {
        let Some(file) = self.contents.remove(&key(path)) else { return false };
        self.size -= ENTRY_BYTES + file.len();
        self.revision += 1;
        true
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let folder = normal_path(folder);
        let prefix = if folder.is_empty() { folder } else { folder + "/" };
        let onward = self.contents.range(prefix.clone()..);
        let inside = onward.map_while(|(path, _)| path.strip_prefix(&prefix)?.split('/').next());
        let mut names: Vec<String> = inside.map(str::to_owned).collect();
        names.dedup();
        let exists = prefix.is_empty() || !names.is_empty();
        names.retain(|name| !name.is_empty());
        exists.then_some(names)
    }
}
