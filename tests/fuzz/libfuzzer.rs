//! The libFuzzer program that `./dev fuzz` builds. `TARGET` names the parser to feed.

#![no_main]

mod targets;

use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use libfuzzer_sys::{Corpus, fuzz_target};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = env::var("TARGET").expect("TARGET is set");
    targets::ALL.iter().find(|target| target.0 == name).expect("TARGET is in targets::ALL").1
});

/// The file that the panic in hand is kept in, if it is the first at its place in the source.
static FINDING: Mutex<Option<String>> = Mutex::new(None);

/// libFuzzer would stop at the first panic. Going on gives all of them for one build.
fn note_panic(panic: &panic::PanicHookInfo) {
    let place = panic.location().map_or(String::new(), |place| format!("{}-{}", place.file(), place.line()));
    let file = format!("panic-{}", place.replace('/', "-"));
    if !fs::exists(&file).unwrap() {
        eprintln!("{panic}");
        *FINDING.lock().unwrap() = Some(file);
    }
}

fuzz_target!(
    init: {
        LazyLock::force(&TARGET);
        panic::set_hook(Box::new(note_panic));
    },
    |input: &[u8]| -> Corpus {
        if panic::catch_unwind(|| TARGET(input)).is_ok() {
            return Corpus::Keep;
        }
        if let Some(file) = FINDING.lock().unwrap().take() {
            fs::write(file, input).unwrap();
        }
        Corpus::Reject
    }
);
