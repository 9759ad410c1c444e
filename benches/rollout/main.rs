//! Times whole sessions through the command language, at one size and at ten times that size.
//!
//! `./dev bench` also asks it for a case's scripts (`scripts NAME SIZE`) and times (`measure NAME SIZE RUNS`), as JSON.

mod cases;

use nix::sys::resource::{UsageWho, getrusage};
use nix::time::ClockId;
use rollout_lab::session::Session;
use serde_json::json;

use cases::{CASES, Scripts};

const RUNS: u64 = 15;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["scripts", name, size] => {
            let (set_up, timed) = scripts(name, size);
            println!("{}", json!({"setUp": set_up, "timed": timed}));
        }
        ["measure", name, size, runs] => {
            let milliseconds = median_milliseconds(&scripts(name, size), runs.parse().expect("RUNS is a number"));
            println!("{}", json!({"milliseconds": milliseconds, "bytes": peak_bytes()}));
        }
        _ => print_table(&words.concat()),
    }
}

fn scripts(name: &str, size: &str) -> Scripts {
    let case = CASES.iter().find(|case| case.name == name).expect("NAME is in cases.rs");
    (case.scripts)(size.parse().expect("SIZE is a number"))
}

fn print_table(filter: &str) {
    println!("{:<36}{:>6}{:>10}{:>8}{:>10}{:>8}", "CPU time, median of 15 runs", "size", "ms", "size", "ms", "ratio");
    for case in CASES.iter().filter(|case| case.name.contains(filter)) {
        let (name, sizes) = (case.name, [case.size, case.size * 10]);
        let [small, large] = sizes.map(|size| median_milliseconds(&(case.scripts)(size), RUNS));
        println!("{name:<36}{:>6}{small:>10.2}{:>8}{large:>10.2}{:>8.1}", sizes[0], sizes[1], large / small);
    }
}

fn median_milliseconds(scripts: &Scripts, runs: u64) -> f64 {
    let mut times: Vec<f64> = (0..runs).map(|seed| milliseconds(scripts, seed)).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn milliseconds((set_up, timed): &Scripts, seed: u64) -> f64 {
    let mut session = Session::new(seed);
    run(&mut session, set_up);
    let start = cpu_milliseconds();
    run(&mut session, timed);
    cpu_milliseconds() - start
}

fn run(session: &mut Session, script: &str) {
    let outcome = session.run(script);
    assert_eq!(outcome.status, 0, "{}", outcome.output);
}

/// In the program and in the kernel for it.
fn cpu_milliseconds() -> f64 {
    let time = ClockId::CLOCK_THREAD_CPUTIME_ID.now().expect("the system has a CPU clock");
    std::time::Duration::from(time).as_secs_f64() * 1000.0
}

fn peak_bytes() -> i64 {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).expect("a process may ask about itself").max_rss() * unit
}
