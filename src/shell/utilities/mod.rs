//! The small programs: their table, and how they get their input.

mod awk;
mod date;
mod files;
mod flags;
mod grep;
mod posix;
mod print;
mod regex;
mod sed;
mod test;
mod text;
mod trial;

pub use files::read_file;

use super::effort::Effort;
use super::limits::{BYTES_PER_STEP, MAX_BYTES, TOO_LARGE, not_simulated};
use super::scope::{Scope, weight_of};
use super::{Host, Io, Stream};

/// How a utility takes its input.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Reads {
    #[default]
    Nothing,
    Bytes,
    Lines,
    Everything,
}

/// A status, or the message of a failure.
type Outcome = Result<i32, String>;

struct Utility {
    name: &'static str,
    /// As for getopt: `:` follows a flag that takes a value, and a leading `+` ends flags at the first operand.
    /// `#` allows `-5` for `-n 5`. With `*`, the utility reads its own flags.
    flags: &'static str,
    reads: Reads,
    run: fn(&mut Run) -> Outcome,
}

const fn utility(name: &'static str, flags: &'static str, reads: Reads, run: fn(&mut Run) -> Outcome) -> Utility {
    Utility { name, flags, reads, run }
}

static UTILITIES: [Utility; 32] = [
    utility(":", "*", Reads::Nothing, |_| Ok(0)),
    utility("true", "*", Reads::Nothing, |_| Ok(0)),
    utility("false", "*", Reads::Nothing, |_| Ok(1)),
    utility("[", "*", Reads::Nothing, test::test),
    utility("[[", "*", Reads::Nothing, test::test),
    utility("test", "*", Reads::Nothing, test::test),
    utility("echo", "*", Reads::Nothing, print::echo),
    utility("printf", "*", Reads::Nothing, print::printf),
    utility("seq", "*", Reads::Nothing, print::seq),
    utility("date", "uRI", Reads::Nothing, date::date),
    utility("ls", "1aA", Reads::Nothing, files::ls),
    utility("touch", "", Reads::Nothing, files::touch),
    utility("chmod", "*", Reads::Nothing, files::chmod),
    utility("mkdir", "p", Reads::Nothing, files::mkdir),
    utility("rm", "frR", Reads::Nothing, files::rm),
    utility("cp", "f", Reads::Nothing, files::copy),
    utility("mv", "f", Reads::Nothing, files::copy),
    utility("cat", "", Reads::Bytes, text::cat),
    utility("tee", "a", Reads::Bytes, files::tee),
    utility("tr", "ds", Reads::Bytes, text::tr),
    utility("head", "#n:c:", Reads::Bytes, text::head),
    utility("cut", "d:f:c:", Reads::Lines, text::cut),
    utility("grep", "cviEFoqwxnhsA:B:C:m:e:", Reads::Lines, grep::grep),
    utility("egrep", "cvioqwxnhsA:B:C:m:e:", Reads::Lines, grep::grep),
    utility("sed", "inEre:", Reads::Lines, sed::sed),
    utility("awk", "F:", Reads::Lines, awk::awk),
    utility("tail", "#n:fF", Reads::Everything, text::tail),
    utility("wc", "lwc", Reads::Everything, text::wc),
    utility("sort", "urnk:t:", Reads::Everything, text::sort),
    utility("uniq", "cdu", Reads::Everything, text::uniq),
    utility("base64", "dw:", Reads::Everything, text::base64),
    utility("xargs", "+rn:I:", Reads::Everything, text::xargs),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    UTILITIES.iter().map(|utility| utility.name)
}

/// `/bin/sh` is `sh`.
pub fn program_name(path: &str) -> &str {
    ["/bin/", "/usr/bin/"].into_iter().find_map(|folder| path.strip_prefix(folder)).unwrap_or(path)
}

/// A utility's arguments, and what it remembers between one piece of input and the next.
#[derive(Clone, Default)]
pub struct Call {
    index: usize,
    flags: Vec<(char, String)>,
    pub operands: Vec<String>,
    files: Vec<String>,
    pub reads: Reads,
    memory: Memory,
    /// Bytes of files that it has read.
    bytes_read: usize,
    /// Spent on the latest piece of input.
    pub effort: Effort,
    /// Commands for the shell to run afterwards.
    pub script: String,
}

#[derive(Clone, Default)]
struct Memory {
    /// Lines or bytes seen.
    seen: usize,
    matched: usize,
    /// The last line printed, and the last that is due to be.
    printed: usize,
    print_until: usize,
    held: Vec<String>,
    open_ranges: Vec<bool>,
    needs_no_more: bool,
}

/// A utility at work on one piece of input.
struct Run<'a> {
    name: &'static str,
    call: &'a mut Call,
    input: &'a [u8],
    is_last: bool,
    /// The file that the input is from.
    file: &'a str,
    host: &'a mut dyn Host,
    scope: &'a Scope,
    effort: &'a Effort,
    io: &'a mut Io,
}

pub enum Started {
    Done(i32),
    Reading(Call),
    /// `tail -f`: the file, and how much of it has been seen.
    Following(String, usize),
}

impl Call {
    fn prepare(index: usize, arguments: &[String]) -> Result<Call, String> {
        let Utility { name, flags, reads, .. } = UTILITIES[index];
        let mut call = Call { index, reads, ..Call::parse(flags, arguments)? };
        if matches!(name, "grep" | "egrep" | "sed" | "awk") && !call.has('e') {
            let script = call.operands.first().ok_or("missing operand")?.clone();
            call.operands.remove(0);
            call.flags.push(('e', script));
        }
        if reads != Reads::Nothing && !matches!(name, "tr" | "tee" | "xargs") && call.operands != ["-"] {
            call.files = std::mem::take(&mut call.operands);
        }
        if call.files.iter().any(|file| file == "-") {
            return Err(not_simulated("- among other files"));
        }
        Ok(call)
    }

    /// Runs a utility as far as it goes without standard input, and tells how many steps that took.
    /// `None` if there is none by that name.
    pub fn start(
        name: &str,
        arguments: &[String],
        host: &mut dyn Host,
        scope: &Scope,
        io: &mut Io,
    ) -> Option<(Started, usize)> {
        let index = names().position(|known| known == name)?;
        let mut call = match Call::prepare(index, arguments) {
            Ok(call) => call,
            Err(message) => return Some((Started::Done(report(name, &message, host, io)), 0)),
        };
        // A first run without input shows mistakes in the arguments at once.
        let started = match call.reads {
            _ if !call.files.is_empty() => Some(call.read_files(host, scope, io)),
            Reads::Everything => None,
            reads => call.feed(b"", reads == Reads::Nothing, host, scope, io).map(Started::Done),
        };
        let steps = call.bytes_read / BYTES_PER_STEP + call.effort.steps();
        Some((started.unwrap_or(Started::Reading(call)), steps))
    }

    pub fn weight(&self) -> u64 {
        let flags: u64 = self.flags.iter().map(|(_, value)| value.len() as u64).sum();
        flags + weight_of(&self.operands) + weight_of(&self.memory.held)
    }

    /// Gives the utility more input. Its status, if it has ended.
    pub fn feed(
        &mut self,
        input: &[u8],
        is_last: bool,
        host: &mut dyn Host,
        scope: &Scope,
        io: &mut Io,
    ) -> Option<i32> {
        self.effort = Effort::new(host);
        match self.run(input, is_last, "", host, scope, io) {
            Ok(status) => (is_last || self.memory.needs_no_more).then_some(status),
            Err(message) => Some(report(UTILITIES[self.index].name, &message, host, io)),
        }
    }

    fn run(
        &mut self,
        input: &[u8],
        is_last: bool,
        file: &str,
        host: &mut dyn Host,
        scope: &Scope,
        io: &mut Io,
    ) -> Outcome {
        let Utility { name, run, .. } = UTILITIES[self.index];
        let effort = self.effort.clone();
        let outcome = run(&mut Run { name, call: self, input, is_last, file, host, scope, effort: &effort, io });
        self.effort = effort;
        outcome
    }

    fn read_files(&mut self, host: &mut dyn Host, scope: &Scope, io: &mut Io) -> Started {
        let name = UTILITIES[self.index].name;
        let files = self.files.clone();
        let (mut joined, mut best, mut failure) = (Vec::new(), None, None);
        let joins = matches!(name, "sort" | "awk" | "sed") && !self.has('i');
        self.effort = Effort::new(host);
        for (index, file) in files.iter().enumerate() {
            match read_file(host.files(), &scope.path(file)) {
                Ok(mut bytes) => {
                    self.bytes_read += bytes.len();
                    joined.append(&mut bytes);
                }
                Err(cause) => {
                    let mut silenced = Io::default();
                    failure =
                        Some(files::report(name, file, cause, host, if self.has('s') { &mut silenced } else { io }));
                    if !joins {
                        continue;
                    }
                }
            }
            if joins && index + 1 < files.len() {
                continue;
            }
            self.memory = Memory::default();
            let outcome = if self.bytes_read > MAX_BYTES {
                Err(TOO_LARGE.into())
            } else {
                self.run(&joined, true, file, host, scope, io)
            };
            match outcome {
                Ok(status) => best = Some(status.min(best.unwrap_or(status))),
                Err(message) => return Started::Done(report(name, &message, host, io)),
            }
            joined.clear();
        }
        match name {
            "tail" if self.has('F') || self.has('f') && failure.is_none() => {
                Started::Following(scope.path(&files[0]), self.bytes_read)
            }
            "tail" if best.is_none() && host.is_container() => Started::Done(report(name, "no files", host, io)),
            _ => Started::Done(failure.or(best).unwrap_or(0)),
        }
    }
}

/// A whole number. It is cut off where 32 bits would, so that every platform agrees.
fn count(text: &str) -> Result<usize, String> {
    let number: u64 = text.parse().map_err(|_| format!("invalid number '{text}'"))?;
    Ok(number.min(1 << 30) as usize)
}

fn report(name: &str, message: &str, host: &dyn Host, io: &mut Io) -> i32 {
    let is_builtin = matches!(name, "test" | "[" | "[[" | "printf");
    let prefix = if is_builtin { format!("{}: ", super::name(host)) } else { String::new() };
    io.eprintln(&format!("{prefix}{name}: {message}"));
    if matches!(name, "grep" | "egrep" | "test" | "[" | "[[") { 2 } else { 1 }
}

impl<'a> Run<'a> {
    fn text(&self) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(self.input)
    }

    fn write(&mut self, bytes: &[u8]) {
        self.io.write(Stream::Out, bytes);
    }
}
