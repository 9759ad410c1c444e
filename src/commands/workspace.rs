//! The terminal's files. They live in memory, over a folder that is only ever read.

use std::rc::Rc;

use crate::manifest::order;
use crate::shell::{Files, MemoryFiles, normal_path};

/// Files that the lab does not own, such as those on disk.
pub trait Folder {
    fn read(&self, path: &str) -> Option<Vec<u8>>;
    fn list(&self, path: &str) -> Option<Vec<String>>;
}

#[derive(Clone, Default)]
pub struct Workspace {
    pub memory: MemoryFiles,
    pub below: Option<Rc<dyn Folder>>,
    /// Files of the folder below that have been removed.
    hidden: Vec<String>,
}

impl Workspace {
    fn is_hidden(&self, path: &str) -> bool {
        self.hidden.contains(&normal_path(path))
    }

    fn read_below(&self, path: &str) -> Option<Vec<u8>> {
        self.below.as_ref().filter(|_| !self.is_hidden(path))?.read(path)
    }
}

impl Files for Workspace {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.memory.read(path).or_else(|| self.read_below(path))
    }

    fn write(&mut self, path: &str, bytes: &[u8], append: bool) -> Result<(), &'static str> {
        if append
            && !self.memory.contains(path)
            && let Some(start) = self.read_below(path)
        {
            self.memory.write(path, &start, false)?;
        }
        self.memory.write(path, bytes, append)
    }

    fn remove(&mut self, path: &str) -> bool {
        let is_below = self.read_below(path).is_some();
        self.hidden.extend(is_below.then(|| normal_path(path)));
        self.memory.remove(path) || is_below
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let own = self.memory.list(folder);
        let Some(mut names) = self.below.as_ref().and_then(|below| below.list(folder)) else { return own };
        names.retain(|name| !self.is_hidden(&format!("{folder}/{name}")));
        names.extend(own.unwrap_or_default());
        order::sort(&mut names, &|left, right| left.cmp(right));
        names.dedup();
        Some(names)
    }
}
