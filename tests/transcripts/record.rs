//! Writes down what a transcript's commands print on the reference cluster.

use std::path::Path;
use std::sync::RwLock;
use std::{fs, thread};

use crate::compare::differences;
use crate::format::{parse, render};
use crate::reference::run;

/// Held for writing by a transcript that touches the nodes or fills them.
static NODES: RwLock<()> = RwLock::new(());

/// Runs the commands twice, keeps the first answers, and fails if the second differ.
pub fn record(path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).unwrap();
    let steps = parse(&text);
    let (first, second) = if text.lines().any(|line| line == "## alone") {
        let _alone = NODES.write();
        (run(&steps), run(&steps))
    } else {
        let _shared = NODES.read();
        thread::scope(|scope| {
            let second = scope.spawn(|| run(&steps));
            (run(&steps), second.join().unwrap())
        })
    };
    let (first, second) = (first?, second?);
    fs::write(path, render(&first)).unwrap();
    let unstable = differences(&first, &second);
    if unstable.is_empty() { Ok(()) } else { Err(format!("two real runs differ:\n{}", unstable.concat())) }
}
