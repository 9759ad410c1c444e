//! What a browser keeps about one lesson. Later releases must go on reading it.

use serde_json::Value;

use super::Score;
use super::settings::par;
use crate::manifest::json::{Json, compact, object};
use crate::session::Draft;

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Progress {
    /// The step to go on from.
    pub step: usize,
    pub is_finished: bool,
    pub best: Option<Score>,
    /// The editor's tabs.
    pub files: Vec<Draft>,
}

impl Progress {
    /// What cannot be read counts as not begun.
    pub fn read(text: &str) -> Progress {
        let stored: Value = serde_json::from_str(text).unwrap_or_default();
        Progress {
            step: stored["step"].as_u64().unwrap_or_default() as usize,
            is_finished: stored["finished"].is_true(),
            best: par(&stored["best"]),
            files: stored["files"].items().iter().map(|file| (file[0].text().into(), file[1].text().into())).collect(),
        }
    }

    pub fn to_text(&self) -> String {
        let best = self.best.map(|best| object! { "failed": best.failed, "seconds": best.seconds });
        let files: Vec<Value> = self.files.iter().map(|(name, text)| [&**name, &**text][..].into()).collect();
        compact(
            &object! { "version": 1, "step": self.step, "finished": self.is_finished, "best": best, "files": files },
        )
    }

    /// The best score has the most stars, then the fewest failed requests, then the least time.
    pub fn record(&mut self, score: Score, par: Score) {
        let rank = |score: &Score| (3 - score.stars(par), score.failed, score.seconds);
        self.best = self.best.into_iter().chain([score]).min_by_key(rank);
    }
}
