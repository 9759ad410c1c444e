//! The shell alone, against tables of scripts and their output.
//!
//! In a table, `$ ` starts a script, `> ` continues it, and `? N` is a status other than 0. A `%` ends output that has
//! no final newline. `cargo test --test shell -- --ignored` rewrites the recorded tables from real bash and BusyBox.

mod host;

use std::process::{Command, Stdio};
use std::{env, fs};

use host::{Bench, Place};
use rollout_lab::manifest::time::SECOND;
use rollout_lab::shell::{Poll, Shell, is_incomplete};

/// The recorded tables, and the shells that must agree with each.
const RECORDED: [(&str, &[Place]); 4] = [
    ("language", &[Place::Terminal, Place::Container]),
    ("utilities", &[Place::Terminal, Place::Container]),
    ("bash", &[Place::Terminal]),
    ("busybox", &[Place::Container]),
];

fn path(table: &str) -> String {
    format!("{}/tests/shell/{table}.txt", env!("CARGO_MANIFEST_DIR"))
}

/// Each script with what it should show.
fn cases(table: &str) -> Vec<(String, String)> {
    let mut cases: Vec<(String, String)> = Vec::new();
    for line in fs::read_to_string(path(table)).unwrap().split_terminator('\n') {
        match (line.strip_prefix("$ "), line.strip_prefix("> "), cases.last_mut()) {
            (Some(script), ..) => cases.push((script.into(), String::new())),
            (_, Some(more), Some((script, _))) => *script += &format!("\n{more}"),
            (.., Some((_, shown))) => *shown += &format!("{line}\n"),
            (.., None) => panic!("{table} starts with no script"),
        }
    }
    assert!(!cases.is_empty());
    cases
}

fn shown(output: &str, status: i32) -> String {
    let end = if output.is_empty() || output.ends_with('\n') { "" } else { "%\n" };
    format!("{output}{end}{}", if status == 0 { String::new() } else { format!("? {status}\n") })
}

fn failures(table: &str, places: &[Place]) -> String {
    let mut failures = Vec::new();
    for (script, expected) in cases(table) {
        for place in places {
            let mut bench = Bench::new(*place, &script);
            let status = bench.finish();
            let actual = shown(&bench.output, status);
            if actual != expected {
                failures.push(format!("{place:?} $ {script}\n--- expected\n{expected}--- actual\n{actual:.2000}"));
            }
        }
    }
    failures.concat()
}

#[test]
fn agrees_with_real_shells() {
    let failures = RECORDED.map(|(table, places)| failures(table, places)).concat();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn keeps_its_own_rules() {
    let failures = failures("own", &[Place::Terminal]);
    assert!(failures.is_empty(), "{failures}");
}

fn run_for_real(place: Place, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let shell = if place == Place::Terminal { "bash" } else { "busybox sh" };
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec {shell} -c \"$0\" 2>&1"), script]).current_dir(&folder).stdin(Stdio::null());
    let result = command.env_clear().env("PATH", env::var("PATH").unwrap()).output().unwrap();
    let line_number = regex_lite::Regex::new(r"(?m)^(bash|sh): (-c: )?line \d+:").unwrap();
    shown(&line_number.replace_all(&String::from_utf8_lossy(&result.stdout), "$1:"), result.status.code().unwrap())
}

#[test]
#[ignore = "rewrites the tables, and needs bash, GNU coreutils and BusyBox"]
fn record() {
    for (table, places) in RECORDED {
        let render = |(script, _): &(String, String)| {
            format!("$ {}\n{}", script.replace('\n', "\n> "), run_for_real(places[0], script))
        };
        fs::write(path(table), cases(table).iter().map(render).collect::<String>()).unwrap();
    }
}

#[test]
fn a_saved_script_runs_as_a_clean_one() {
    let script = "cat <<EOF | grep \\\n  a\na $((1 + 1))\nEOF\nfor x in 1; do\n  echo \"$x\"\ndone\n";
    let mut bench = Bench::new(Place::Terminal, &format!("\u{feff}{}", script.replace('\n', "\r\n")));
    assert_eq!((bench.finish(), bench.output.as_str()), (0, "a 2\n1\n"));
}

#[test]
fn no_prefix_of_a_script_panics_or_hangs() {
    for (script, _) in RECORDED.iter().flat_map(|(table, _)| cases(table)) {
        for (end, _) in script.char_indices() {
            let mut bench = Bench::new(Place::Container, &script[..end]);
            bench.poll();
            let was_cut_short = bench.output.contains("unexpected E") || bench.output.contains("unexpected end");
            assert!(!was_cut_short || is_incomplete(&script[..end]), "{}: {}", &script[..end], bench.output);
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["( ", "{ ", "echo $(", "echo \"${a:-", "if true; then ", "f() ", "echo $(( ("] {
        let mut bench = Bench::new(Place::Terminal, &opener.repeat(100_000));
        assert_eq!((bench.finish(), bench.output.as_str()), (2, "bash: nested more than 64 deep\n"), "{opener}");
    }
}

#[test]
fn tells_when_more_lines_are_needed() {
    for script in
        ["echo 'a", "echo \"a", "cat <<EOF\na", "cat <<EOF", "a |", "a &&", "a \\", "for x in 1; do", "echo $(a", "{ a"]
    {
        assert!(is_incomplete(script), "{script}");
    }
    for script in ["", "a", "cat <<EOF\na\nEOF", "echo '\\'", "echo \\\\", "a # it's", "a \\\nb", "done", "a >"] {
        assert!(!is_incomplete(script), "{script}");
    }
}

#[test]
fn understands_only_what_really_runs() {
    let understands =
        |script: &str| Shell::understands(&["/bin/sh".into(), "-ec".into(), script.into()], &|name| name == "wget");
    for script in [
        "touch /tmp/healthy; sleep 30; rm -f /tmp/healthy; sleep 600",
        "while true; do echo \"$(date) $A\" >> /opt/logs.txt; sleep 1; done",
        "until wget -qO- http://web | grep -q ok; do sleep 2; done",
        "trap 'echo bye; exit 0' TERM; sleep infinity & wait",
        "say() { echo \"$@\"; }; say hi; exec tail -F /opt/logs.txt",
    ] {
        assert!(understands(script), "{script}");
    }
    for script in [
        "nginx -s quit",
        "echo $(nodetool status)",
        "grep -P x /etc/hosts",
        "sed 'y/a/b/'",
        "items=(a b)",
        "trap 'nginx -s quit' TERM",
        "exec /start.sh",
        "sh /scripts/run.sh",
        "$COMMAND",
        "if true; then",
    ] {
        assert!(!understands(script), "{script}");
    }
}

#[test]
fn sigterm_needs_a_trap_and_waits_for_the_command_at_hand() {
    for (script, ends_at) in [
        ("sleep 30", None),
        ("trap 'exit 7' TERM; while true; do sleep 5; done", Some(5 * SECOND)),
        ("trap 'sleep 2; exit 7' SIGTERM; sleep 1000 & wait", Some(3 * SECOND)),
        ("trap 'exit 7' TERM; exec sleep 30", None),
    ] {
        let mut bench = Bench::with_command(Place::Container, &["sh", "-c", script]);
        bench.poll();
        bench.host.now = SECOND;
        assert_eq!(bench.shell.terminate(), ends_at.is_some(), "{script}");
        assert_eq!((bench.finish(), bench.host.now), ends_at.map_or((0, 30 * SECOND), |time| (7, time)), "{script}");
    }
}

#[test]
fn a_busy_container_is_throttled() {
    let mut bench = Bench::new(Place::Container, "while true; do echo; done");
    assert_eq!(bench.poll(), Poll::Waiting { until: Some(SECOND), watching: false });
    let burst = bench.output.len();
    bench.host.now = SECOND / 2;
    bench.poll();
    assert_eq!(bench.output.len(), burst);
    bench.host.now = SECOND;
    assert_eq!(bench.poll(), Poll::Waiting { until: Some(2 * SECOND), watching: false });
    assert!((1..burst / 100).contains(&(bench.output.len() - burst)));
}

#[test]
fn a_shell_weighs_what_it_holds() {
    let weight = |script: &str| {
        let mut bench = Bench::new(Place::Container, &format!("{script}; sleep 9"));
        bench.poll();
        bench.shell.weigh() / 100_000
    };
    assert_eq!(weight("printf %300000s | cat >/dev/null"), 0);
    for script in ["A=$(printf %300000s)", "set -- \"$(printf %300000s)\"", "printf %300000s | sleep 9"] {
        assert_eq!(weight(script), 3, "{script}");
    }
}

#[test]
fn a_shell_with_open_input_runs_lines_as_they_come() {
    let mut bench = Bench::with_command(Place::Container, &["sh"]);
    bench.io.is_input_open = true;
    for (typed, output) in [
        ("A=1; mkdir /tmp; cd /tmp; touch f; ls /tmp\n", "f\n"),
        ("for x in a b; do\n", ""),
        ("echo $A$x; done\n", "1a\n1b\n"),
        ("fi\n", "sh: syntax error near unexpected token `fi'\n"),
        ("echo $((1/0))\n", "sh: 1/0: division by 0\n"),
        ("read B\n", ""),
        ("2\necho $B\n", "2\n"),
    ] {
        bench.io.input.extend(typed.bytes());
        assert_eq!(bench.poll(), Poll::Waiting { until: None, watching: false });
        assert!(bench.shell.wants_input(&|_| false));
        assert_eq!(std::mem::take(&mut bench.output), output);
    }
    bench.io.input.extend(b"exit 4\n");
    assert_eq!(bench.finish(), 4);
}

#[test]
fn programs_that_lose_their_reader_or_are_interrupted_are_cancelled() {
    let mut bench = Bench::new(Place::Terminal, "ticks | head -2; ticks | cat");
    bench.poll();
    for second in [1, 2] {
        bench.host.now = second * SECOND;
        bench.poll();
    }
    assert_eq!((bench.output.as_str(), bench.host.programs()), ("tick 0\ntick 1\ntick 2\n", 1));
    bench.shell.interrupt(&mut bench.host);
    assert_eq!((bench.finish(), bench.host.programs()), (130, 0));
}
