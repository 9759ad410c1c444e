//! Files kept in memory. A clone shares their contents, so a checkpoint is cheap.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Files;

#[derive(Clone, Default)]
pub struct MemoryFiles {
    contents: BTreeMap<String, Rc<Vec<u8>>>,
    revision: u64,
}

impl MemoryFiles {
    /// Grows with every change.
    pub fn revision(&self) -> u64 {
        self.revision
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

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.contents.get(&normal_path(path)).map(|bytes| bytes.to_vec())
    }

    fn write(&mut self, path: &str, bytes: &[u8], append: bool) -> Result<(), &'static str> {
        let file = self.contents.entry(normal_path(path)).or_default();
        if append {
            Rc::make_mut(file).extend_from_slice(bytes);
        } else {
            *file = Rc::new(bytes.to_vec());
        }
        self.revision += 1;
        Ok(())
    }

    fn remove(&mut self, path: &str) -> bool {
        let was_there = self.contents.remove(&normal_path(path)).is_some();
        self.revision += u64::from(was_there);
        was_there
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let folder = normal_path(folder);
        let prefix = if folder.is_empty() { folder } else { folder + "/" };
        let inside = self.contents.keys().filter_map(|path| path.strip_prefix(&prefix)?.split('/').next());
        let mut names: Vec<String> = inside.map(str::to_owned).collect();
        names.dedup();
        (prefix.is_empty() || !names.is_empty()).then_some(names)
    }
}
