//! A container's log. It keeps only its latest lines, as a rotated log does.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::manifest::time::Time;

const LINES_KEPT: usize = 1000;
const LONGEST_LINE: usize = 16 * 1024;
/// A line's room besides its text.
const LINE_BYTES: u64 = 48;

#[derive(Clone, Default)]
pub struct LogBuffer {
    lines: VecDeque<(Time, Rc<str>)>,
    dropped: u64,
    /// A line whose end has not come yet.
    partial: Vec<u8>,
    /// The length of the whole lines together. `LINES_KEPT` of the longest fit.
    length: u32,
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
            self.drop_line();
        }
        if self.lines.is_empty() {
            // Most logs stay at one line.
            self.lines.reserve_exact(1);
        }
        let line: Rc<str> = String::from_utf8_lossy(&std::mem::take(&mut self.partial)).into();
        self.length += line.len() as u32;
        self.lines.push_back((now, line));
    }

    fn drop_line(&mut self) {
        if let Some((_, line)) = self.lines.pop_front() {
            self.length -= line.len() as u32;
            self.dropped += 1;
        }
    }

    /// Roughly the memory that it takes.
    pub fn weight(&self) -> u64 {
        u64::from(self.length) + self.partial.len() as u64 + LINE_BYTES * self.lines.len() as u64
    }

    pub fn shrink_to(&mut self, weight: u64) {
        while self.weight() > weight && !self.lines.is_empty() {
            self.drop_line();
        }
        self.lines.shrink_to_fit();
        if self.weight() > weight {
            self.partial = Vec::new();
        }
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
