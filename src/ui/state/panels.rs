//! Which parts of the page are on show. static/styles/layout.css arranges any choice of them.

use rollout_lab::lesson::PANELS;
use rollout_lab::words::say_with;

/// In the order of `PANELS`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Editor,
    Stage,
    /// The whole side column.
    Why,
    Terminal,
    Timeline,
    Header,
    Lesson,
    Controls,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Panels(u8);

impl Panels {
    pub const ALL: Self = Self(u8::MAX);

    /// Reads names between spaces or commas. The error names the first unknown one.
    pub fn named(names: &str) -> Result<Self, String> {
        let mut chosen = 0;
        for name in names.split([' ', ',', '\n', '\t']).filter(|name| !name.is_empty()) {
            let unknown = || say_with("There is no panel named {}. Choose from: {}.", &[&name, &PANELS.join(", ")]);
            chosen |= 1 << PANELS.iter().position(|known| *known == name).ok_or_else(unknown)?;
        }
        Ok(if chosen == 0 { Self::ALL } else { Self(chosen) })
    }

    pub fn with(self, part: Part, is_shown: bool) -> Self {
        Self(self.0 & !(1 << part as u8) | u8::from(is_shown) << part as u8)
    }

    pub fn has(self, part: Part) -> bool {
        self.0 & 1 << part as u8 != 0
    }
}
