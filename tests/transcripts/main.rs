//! Every transcript is a test: the simulation must print what real Kubernetes did, whatever the seed.
//!
//!     cargo test --test transcripts                   all of them
//!     cargo test --test transcripts rollouts/undo     those whose name holds this
//!     SEEDS=50 cargo test --test transcripts          with more seeds
//!     RECORD=1 cargo test --test transcripts NAME     rewrite from the reference cluster (tests/reference)

mod compare;
mod format;
mod record;
mod reference;
#[path = "../session/slicing.rs"]
mod slicing;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use rollout_lab::session::Session;

const SEEDS: u64 = 3;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts");
    let action = if env::var_os("RECORD").is_some() { record::record } else { check };
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || Ok(action(&path)?))
    };
    let trials: Vec<Trial> =
        entries(&root).iter().filter(|path| path.is_dir()).flat_map(|folder| entries(folder)).map(trial).collect();
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(path: &Path) -> Result<(), String> {
    let steps = format::parse(&fs::read_to_string(path).unwrap());
    assert!(!steps.is_empty(), "the transcript has no commands");
    for seed in 1..=env::var("SEEDS").map_or(SEEDS, |count| count.parse().expect("SEEDS is a number")) {
        let mut session = Session::new(seed);
        let printed = session.run(&format::script(&steps)).output;
        let wrong = compare::differences(&steps, &format::answered(&steps, &printed));
        if !wrong.is_empty() {
            return Err(format!("with seed {seed} (- real, + simulated):\n{}", wrong.concat()));
        }
        if seed == 1
            && slicing::play(&mut Session::replay(seed, session.log().to_vec()), session.now(), seed) != printed
        {
            return Err("a replay in random slices of time printed something else".into());
        }
    }
    Ok(())
}
