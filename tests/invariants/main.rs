//! Random sessions with faults, in which what Kubernetes promises must hold. docs/testing.md states each invariant.
//!
//!     SESSIONS=100000 cargo test --profile checked --test invariants -- --nocapture     the long run
//!     FIRST=17 SESSIONS=1 cargo test --test invariants                                  one session

mod decisions;
mod ending;
mod mirror;
mod moves;
mod play;
mod requests;
mod rest;
mod schedule;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use play::Play;

const INVARIANTS: [&str; 10] =
    ["ceiling", "convergence", "counts", "endpoints", "floor", "ordinals", "orphans", "reapplying", "requests", "room"];

thread_local! {
    /// How often each invariant has been put to the test.
    static CHECKED: RefCell<BTreeMap<&'static str, u64>> = const { RefCell::new(BTreeMap::new()) };
}

/// Ends the session unless the condition holds.
macro_rules! ensure {
    ($invariant:literal, $holds:expr, $($detail:tt)+) => {{
        crate::CHECKED.with_borrow_mut(|checked| *checked.entry($invariant).or_default() += 1);
        assert!($holds, "{}: {}", $invariant, format_args!($($detail)+));
    }};
}
use ensure;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().expect("it is a number"))
}

#[test]
fn invariants_hold_in_random_sessions() {
    let first = setting("FIRST").unwrap_or(0);
    // By invariant: how many sessions broke it, and the story of the first.
    let mut broken: BTreeMap<String, (u64, String)> = BTreeMap::new();
    for seed in first..first + setting("SESSIONS").unwrap_or(150) {
        let mut play = Play::new(seed);
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| play.run())) {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied())
                .unwrap_or_default();
            eprintln!("in the session with seed {seed}");
            let story = || format!("{}# Seed {seed} broke {message}", play.script);
            broken.entry(message.split(':').next().unwrap().into()).or_insert_with(|| (0, story())).0 += 1;
        }
    }
    let checked = CHECKED.take();
    println!("checks made: {checked:?}");
    broken.values().for_each(|(_, story)| println!("\n{story}"));
    let counts: Vec<_> = broken.iter().map(|(invariant, (count, _))| (invariant, count)).collect();
    assert!(counts.is_empty(), "sessions that broke an invariant: {counts:?}");
    assert!(setting("SESSIONS").is_some() || checked.keys().eq(&INVARIANTS), "an invariant was never checked");
}
