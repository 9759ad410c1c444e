//! Differential testing: runs generated cases on the reference cluster and on the simulation, and compares them.
//! `./dev conformance` runs this, and docs/conformance.md tells how to read it.

#[path = "../../transcripts/compare.rs"]
mod compare;
#[path = "../../transcripts/format.rs"]
mod format;
mod mutants;
#[path = "../../transcripts/reference.rs"]
mod reference;
mod sessions;
mod verdict;
mod workload;

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{fs, thread};

use rollout_lab::session::Session;

use crate::format::Step;
use crate::verdict::{Tally, Verdict};

const USAGE: &str = "\
usage: ./dev conformance [--seed N] [--sessions N] [--mutants N] [--manifests FOLDER] [--jobs N] [--recordings N]";

struct Options {
    cache: PathBuf,
    seed: u64,
    sessions: u64,
    mutants: u64,
    manifests: PathBuf,
    jobs: usize,
    /// How often a case may be recorded in all while the simulation differs from it.
    recordings: usize,
}

impl Options {
    fn read() -> Result<Options, pico_args::Error> {
        let mut arguments = pico_args::Arguments::from_env();
        let own_manifests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/conformance/manifests");
        let options = Options {
            cache: arguments.value_from_str("--cache")?,
            seed: arguments.opt_value_from_str("--seed")?.unwrap_or(1),
            sessions: arguments.opt_value_from_str("--sessions")?.unwrap_or(150),
            mutants: arguments.opt_value_from_str("--mutants")?.unwrap_or(1000),
            manifests: arguments.opt_value_from_str("--manifests")?.unwrap_or(own_manifests.into()),
            jobs: arguments.opt_value_from_str("--jobs")?.unwrap_or(4),
            recordings: arguments.opt_value_from_str("--recordings")?.unwrap_or(2),
        };
        let Some(extra) = arguments.finish().pop() else { return Ok(options) };
        Err(pico_args::Error::ArgumentParsingFailed { cause: format!("unknown argument {extra:?}") })
    }

    /// What the reference printed, from the cache if these commands have been recorded that often.
    fn recording(&self, steps: &[Step], number: usize) -> (PathBuf, Vec<Step>) {
        let path = self.cache.join(format!("{:x}-{number}.txt", md5::compute(format::script(steps))));
        if !path.exists() {
            let recorded = reference::run(steps).unwrap_or_else(|error| panic!("recording failed: {error}"));
            fs::write(&path, format::render(&recorded)).unwrap();
        }
        let recorded = format::parse(&fs::read_to_string(&path).unwrap());
        (path, recorded)
    }

    /// Runs a script on both sides. Each of `parts` is a range of its steps, and is judged by itself.
    fn judge(&self, name: &str, seed: u64, steps: &[Step], parts: &[Range<usize>]) -> Vec<Verdict> {
        let simulated = format::answered(steps, &Session::new(seed).run(&format::script(steps)).output);
        let (path, first) = self.recording(steps, 1);
        let mut real = vec![first];
        let verdicts = |real: &[Vec<Step>]| parts.iter().map(|part| Verdict::of(real, &simulated, part)).collect();
        let mut found: Vec<Verdict> = verdicts(&real);
        while real.len() < self.recordings && found.iter().any(Verdict::is_open) {
            real.push(self.recording(steps, real.len() + 1).1);
            found = verdicts(&real);
        }
        for report in found.iter().filter_map(Verdict::report) {
            println!("== {name} ({}): {report}", path.display());
        }
        found
    }

    fn tally(&self, count: u64, judge: impl Fn(u64) -> Vec<Verdict> + Sync) -> Tally {
        let (seeds, tally) = (Mutex::new(self.seed..self.seed + count), Mutex::new(Tally::default()));
        let next = || seeds.lock().unwrap().next();
        thread::scope(|scope| {
            for _ in 0..self.jobs {
                scope.spawn(|| {
                    while let Some(verdicts) = next().map(&judge) {
                        tally.lock().unwrap().add(&verdicts);
                    }
                });
            }
        });
        tally.into_inner().unwrap()
    }
}

fn main() -> ExitCode {
    let Ok(options) = Options::read().inspect_err(|error| eprintln!("{error}\n{USAGE}")) else {
        return ExitCode::from(2);
    };
    fs::create_dir_all(&options.cache).unwrap();
    let bases = mutants::read_bases(&options.manifests);
    let mutants = options.tally(options.mutants.div_ceil(mutants::BATCH as u64), |seed| {
        let steps = mutants::batch(seed, &bases);
        let parts: Vec<_> = (steps.len() - mutants::BATCH..steps.len()).map(|index| index..index + 1).collect();
        options.judge(&format!("mutants {seed}"), seed, &steps, &parts)
    });
    let sessions = options.tally(options.sessions, |seed| {
        let steps = sessions::generate(seed);
        options.judge(&format!("session {seed}"), seed, &steps, std::slice::from_ref(&(0..steps.len())))
    });
    println!("Mutated manifests: {mutants}\nSessions: {sessions}");
    ExitCode::from(u8::from(mutants.differing + sessions.differing > 0))
}
