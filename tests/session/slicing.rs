//! Plays a session as a page would, in frames of uneven length.

use rollout_lab::manifest::time::Time;
use rollout_lab::session::{Printed, Session};

/// Advances to `end` in slices of time and work that `seed` decides, and gives what was printed.
pub fn play(session: &mut Session, end: Time, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    loop {
        let longest = 1 << random.u32(..13);
        let to = end.min(session.now() + random.u64(..=longest));
        if session.advance(to, random.u32(1..40)) && to == end {
            return printed(session);
        }
    }
}

pub fn printed(session: &mut Session) -> String {
    let text = |(_, printed)| match printed {
        Printed::Out(text) | Printed::Err(text) => text,
        Printed::Exit(_) | Printed::Replayed(..) => String::new(),
    };
    session.take_output().into_iter().map(text).collect()
}
