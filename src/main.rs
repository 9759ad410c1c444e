//! The native command: runs a script against a simulated cluster, in virtual time, or checks lessons.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::rc::Rc;

use rollout_lab::lesson;
use rollout_lab::manifest::yaml::decode_text;
use rollout_lab::session::{Folder, Session, seed_of};
use rollout_lab::shell::MAX_BYTES;

const DEFAULT_SEED: u64 = 1;

const USAGE: &str = "\
A simulated Kubernetes 1.34 cluster, in virtual time.

Usage: rollout-lab run [--seed N] FILE|-
       rollout-lab check [--seed N] LESSON.md...

  run         Runs a shell script: a file, or - for standard input
  check       Takes each lesson, and exits with 1 unless all can be finished
  --seed N    Decides generated names and timing (default 1, or a downloaded session's own)
  --help      Print this help
  --version   Print the version

A script reads files from the working folder. Files that it writes stay in memory.
Its output and its errors both go to standard output, and its exit status is the command's.
";

enum Request {
    Print(&'static str),
    Run { path: String, seed: Option<u64> },
    Check { paths: Vec<String>, seed: u64 },
}

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    parse(arguments).and_then(serve).unwrap_or_else(|message| {
        eprintln!("rollout-lab: {message}");
        ExitCode::from(2)
    })
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Request, String> {
    let misuse = |message: String| format!("{message}\nSee 'rollout-lab --help'.");
    let (mut words, mut seed) = (Vec::new(), None);
    while let Some(argument) = arguments.next() {
        let (flag, value) =
            argument.split_once('=').map_or((argument.as_str(), None), |(flag, value)| (flag, Some(value)));
        match flag {
            "-h" | "--help" => return Ok(Request::Print(USAGE)),
            "-V" | "--version" => return Ok(Request::Print(concat!("rollout-lab ", env!("CARGO_PKG_VERSION"), "\n"))),
            "--seed" => {
                let value = value.map(str::to_owned).or_else(|| arguments.next()).unwrap_or_default();
                seed = Some(value.parse().map_err(|_| misuse(format!("--seed needs a whole number, not '{value}'")))?);
            }
            _ if flag.len() > 1 && flag.starts_with('-') => return Err(misuse(format!("unknown option '{flag}'"))),
            _ => words.push(argument),
        }
    }
    match words.as_slice() {
        [command, path] if command == "run" => Ok(Request::Run { path: path.clone(), seed }),
        [command, ..] if command == "run" => {
            Err(misuse("run needs one script: a file, or - for standard input".into()))
        }
        [command] if command == "check" => Err(misuse("check needs a lesson's file".into())),
        [command, paths @ ..] if command == "check" => {
            Ok(Request::Check { paths: paths.to_vec(), seed: seed.unwrap_or(DEFAULT_SEED) })
        }
        [command, ..] => Err(misuse(format!("unknown command '{command}'"))),
        [] => Err(misuse("missing command".into())),
    }
}

fn serve(request: Request) -> Result<ExitCode, String> {
    let mut stdout = io::stdout().lock();
    let mut print = |bytes: &[u8]| stdout.write_all(bytes).and_then(|()| stdout.flush()).is_ok();
    match request {
        Request::Print(text) => Ok(ExitCode::from(u8::from(!print(text.as_bytes())))),
        Request::Run { path, seed } => {
            let script = read_text(&path).map_err(|cause| format!("{path}: {cause}"))?;
            let own_seed = seed_of(&script).map_err(|cause| format!("{path}: the session {cause}"))?;
            let seed = seed.or(own_seed).unwrap_or(DEFAULT_SEED);
            let status = Session::in_folder(seed, Rc::new(WorkingFolder)).stream(&script, &mut print);
            Ok(ExitCode::from(status as u8))
        }
        Request::Check { paths, seed } => {
            let mut has_failed = false;
            for path in paths {
                let verdict = read_text(&path).and_then(|text| lesson::check(&text, seed));
                has_failed |= verdict.is_err();
                let (word, detail) = verdict.map_or_else(|cause| ("FAILED", cause), |summary| ("ok", summary));
                print(format!("{word} {path}: {}\n", detail.trim_end()).as_bytes());
            }
            Ok(ExitCode::from(u8::from(has_failed)))
        }
    }
}

fn read_text(path: &str) -> Result<String, String> {
    let bytes = if path == "-" { read_bounded(io::stdin()) } else { File::open(path).and_then(read_bounded) };
    let bytes = bytes.map_err(|error| error.to_string())?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("a file may hold at most {} MiB", MAX_BYTES >> 20));
    }
    Ok(decode_text(&bytes))
}

/// Reads one byte past the limit, which is enough for the reader to refuse it.
fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

struct WorkingFolder;

impl Folder for WorkingFolder {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        // Opening a device or a named pipe could block.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        File::open(path).and_then(read_bounded).ok()
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        let entries = fs::read_dir(if path.is_empty() { "." } else { path }).ok()?;
        Some(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
    }
}
