//! A set of ordinals kept as runs, so that finding the first gap does not walk over them.

use std::fmt;

/// Each run is its first number and the one after its last. Runs never touch.
#[derive(Clone, Default, PartialEq)]
pub struct Ranges(Vec<(u32, u32)>);

impl Ranges {
    pub fn set(&mut self, number: u32, is_present: bool) {
        let place = self.0.partition_point(|run| run.1 <= number);
        if self.has(number) == is_present {
        } else if is_present {
            let joins_earlier = place > 0 && self.0[place - 1].1 == number;
            let end = match self.0.get(place) {
                Some(later) if later.0 == number + 1 => self.0.remove(place).1,
                _ => number + 1,
            };
            if joins_earlier { self.0[place - 1].1 = end } else { self.0.insert(place, (number, end)) }
        } else {
            let (start, end) = self.0.remove(place);
            for run in [(number + 1, end), (start, number)].into_iter().filter(|run| run.0 < run.1) {
                self.0.insert(place, run);
            }
        }
    }

    pub fn has(&self, number: u32) -> bool {
        self.first_gap(number) != number
    }

    /// The lowest number from `from` on that is not in the set.
    pub fn first_gap(&self, from: u32) -> u32 {
        let run = self.0.get(self.0.partition_point(|run| run.1 <= from));
        run.filter(|run| run.0 <= from).map_or(from, |run| run.1)
    }

    /// How many numbers of the set are at least `start` and below `end`.
    pub fn count(&self, start: u32, end: u32) -> u32 {
        self.0.iter().map(|run| run.1.min(end).saturating_sub(run.0.max(start))).sum()
    }
}

/// As a Job's status lists indexes: `0,1,4-7`.
impl fmt::Display for Ranges {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (place, &(start, end)) in self.0.iter().enumerate() {
            write!(out, "{}{start}", if place == 0 { "" } else { "," })?;
            if end - start > 1 {
                write!(out, "{}{}", if end - start == 2 { ',' } else { '-' }, end - 1)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_join_and_split() {
        let mut ranges = Ranges::default();
        [5, 1, 7, 0, 4, 6, 9, 6].into_iter().for_each(|number| ranges.set(number, true));
        assert_eq!(ranges.to_string(), "0,1,4-7,9");
        assert_eq!([0, 2, 5].map(|from| ranges.first_gap(from)), [2, 2, 8]);
        assert_eq!(ranges.count(1, 6), 3);
        [5, 9, 3].into_iter().for_each(|number| ranges.set(number, false));
        assert_eq!(ranges.to_string(), "0,1,4,6,7");
    }
}
