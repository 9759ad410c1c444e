//! A container's log. It keeps only its latest lines, as a rotated log does.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::manifest::time::Time;

const LINES_KEPT: usize = 1000;
const LONGEST_LINE: usize = 16 * 1024;

#[derive(Clone, Default)]
pub struct LogBuffer {
    lines: VecDeque<(Time, Rc<str>)>,
    dropped: u64,
    /// A line whose end has not come yet.
    partial: Vec<u8>,
}

impl LogBuffer {
    pub fn write(&mut self, bytes: &[u8], now: Time) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n').flat_map(|line| line.chunks(LONGEST_LINE)) {
            self.partial.extend_from_slice(piece);
            if self.partial.pop_if(|last| *last == b'\n').is_some() || self.partial.len() >= LONGEST_LINE {
                self.end_line(now);
            }
        }
    }

    pub fn close(&mut self, now: Time) {
        if !self.partial.is_empty() {
            self.end_line(now);
        }
    }

    fn end_line(&mut self, now: Time) {
        if self.lines.len() == LINES_KEPT {
            self.lines.pop_front();
            self.dropped += 1;
        }
        if self.lines.is_empty() {
            // Most logs stay at one line.
            self.lines.reserve_exact(1);
        }
        self.lines.push_back((now, String::from_utf8_lossy(&std::mem::take(&mut self.partial)).into()));
    }

    /// How many lines it has ever had.
    pub fn count(&self) -> u64 {
        self.dropped + self.lines.len() as u64
    }

    pub fn after(&self, seen: u64) -> Vec<(Time, String)> {
        let first = seen.clamp(self.dropped, self.count()) - self.dropped;
        self.lines.range(first as usize..).map(|(time, line)| (*time, line.to_string())).collect()
    }
}
