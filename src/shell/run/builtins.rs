//! Finds the command that a name stands for, and runs those that act on the shell itself.

use super::process::{Frame, Process, Program, Streams, Task};
use super::{Halt, Runner, Step};
use crate::manifest::time::{HOUR, MINUTE, SECOND, Time};
use crate::shell::limits::not_simulated;
use crate::shell::scope::Scope;
use crate::shell::syntax::clean;
use crate::shell::utilities::{Call, Started, program_name, read_file};
use crate::shell::{Io, Stream, normal_path};

pub const BUILTINS: &str = ". alias ash bash break cd continue env eval exec exit export kill local nohup printenv pwd \
    read return set sh shift sleep source timeout trap unset wait watch";

/// A builtin's status, or none if it left frames that will give one. `Halt::Fatal` fails only the builtin.
pub(super) type Outcome = Result<Option<i32>, Halt>;

impl Runner<'_> {
    pub(super) fn invoke(&mut self, argv: &[String]) -> Step {
        let Some((path, arguments)) = argv.split_first() else { return self.finish(0) };
        let name = program_name(path);
        if BUILTINS.split(' ').any(|builtin| builtin == name) {
            return match self.builtin(name, arguments) {
                Ok(status) => status.map_or(Ok(()), |status| self.finish(status)),
                Err(Halt::Fatal(message)) => {
                    let is_program =
                        "ash bash env nohup printenv sh sleep timeout watch".split(' ').any(|program| program == name);
                    let message = format!("{name}: {message}");
                    if is_program {
                        self.warn(&message)
                    } else {
                        self.complain(&message)
                    }
                    self.finish(1)
                }
                Err(halt) => Err(halt),
            };
        }
        let mut printed = Io::default();
        if let Some((started, steps)) = Call::start(name, arguments, self.host, &self.process.scope, &mut printed) {
            self.spend(steps);
            self.forward(printed)?;
            return match started {
                Started::Done(status) => self.finish(status),
                Started::Reading(call) => self.start_task(Task::Filter(call)),
                Started::Following(path, offset) => self.start_task(Task::Follow { path, offset }),
            };
        }
        if let Some(id) = self.host.start(&[&[name.to_owned()], arguments].concat()) {
            return self.start_task(Task::Program(Program { id, until: None, postponements: 0 }));
        }
        if path.contains('/') && self.host.files().read(&self.process.scope.path(path)).is_some() {
            return self.invoke(&[&["sh".to_owned()], argv].concat());
        }
        let cause = match self.host.is_container() {
            true => "not found",
            false if path.contains('/') => "No such file or directory",
            false => "command not found",
        };
        self.complain(&format!("{path}: {cause}"));
        self.finish(127)
    }

    fn builtin(&mut self, name: &str, arguments: &[String]) -> Outcome {
        let first = arguments.first().map(String::as_str);
        let number = |default: i64| {
            first.map_or(Ok(default), |text| text.parse().map_err(|_| format!("{text}: numeric argument required")))
        };
        let status = i64::from(self.process.scope.status);
        match name {
            "exit" => return Err(Halt::Exit(number(status)? as u8 as i32)),
            "return" => return self.leave_function(number(status)? as u8 as i32),
            "break" | "continue" => {
                if let Some(depth) = self.loops().take(number(1)?.clamp(1, i32::MAX.into()) as usize).last() {
                    self.unwind(depth + usize::from(name == "continue"));
                }
            }
            "shift" => {
                let (count, arguments) = (number(1)?, &mut self.process.scope.arguments);
                let Some(rest) = usize::try_from(count).ok().and_then(|count| arguments.get(count..)) else {
                    return Ok(Some(1));
                };
                *arguments = rest.to_vec();
                self.spend(self.process.scope.copying_steps());
            }
            "export" | "local" | "unset" => self.declare(name, arguments)?,
            "set" => {
                let rest = set_options(&mut self.process.scope.options, arguments)?;
                if !rest.is_empty() {
                    self.process.scope.arguments = rest.to_vec();
                }
            }
            "trap" => self.set_trap(arguments),
            "cd" => self.change_folder(first.unwrap_or("/"))?,
            "pwd" => self.write(Stream::Out, format!("/{}\n", self.process.scope.folder).as_bytes())?,
            "kill" if arguments.is_empty() => return Err(Halt::Fatal("missing operand".into())),
            "kill" => return self.kill(arguments),
            "printenv" => return self.print_environment(arguments),
            _ => return self.start_builtin(name, arguments).map(|()| None),
        }
        Ok(Some(0))
    }

    /// The builtins that run other commands, or wait.
    fn start_builtin(&mut self, name: &str, arguments: &[String]) -> Step {
        let first = arguments.first().map(String::as_str);
        let now = self.host.now();
        match name {
            "timeout" if arguments.len() < 2 => return Err(Halt::Fatal("missing operand".into())),
            "sh" | "ash" | "bash" => self.start_shell(arguments)?,
            "eval" => self.process.push_script(&arguments.join(" ")),
            "." | "source" => {
                let script = self.script_file(first.unwrap_or_default())?;
                self.process.push_script(&script);
            }
            "alias" => {
                let (alias, text) =
                    first.and_then(|text| text.split_once('=')).ok_or_else(|| not_simulated("listing"))?;
                let escape = if text.split(' ').next() == Some(alias) { "env " } else { "" };
                self.process.push_script(&format!("{alias}() {{ {escape}{text} \"$@\"; }}"));
            }
            "exec" => self.replace_with(arguments),
            "env" | "nohup" => self.run_with_environment(arguments)?,
            "sleep" => {
                let mut lengths = arguments.iter().map(|text| duration(text));
                let first = lengths.next().ok_or_else(|| "missing operand".to_owned())??;
                let length = lengths.try_fold(first, |sum, next| next.map(|next| Some(sum? + next?)))?;
                self.start_task(Task::Sleep(length.map(|length| now + length)))?;
            }
            "timeout" => {
                let length = duration(first.unwrap_or_default())?.filter(|length| *length > 0);
                let child = self.spawn_joined(length.map(|length| now + length))?;
                child.frames.push(Frame::Invoke(arguments[1..].to_vec()));
            }
            "wait" => {
                for job in arguments.iter().rev() {
                    let id = self.job_id(job)?;
                    self.start_task(Task::Wait(Some(id)))?;
                }
                if arguments.is_empty() {
                    self.start_task(Task::Wait(None))?;
                }
            }
            "read" => {
                let call = Call::parse("r", arguments)?;
                let is_raw = call.value('r').is_some();
                let names = if call.operands.is_empty() { vec!["REPLY".into()] } else { call.operands };
                self.start_task(Task::Read { names, is_raw })?;
            }
            _ => {
                let call = Call::parse("+n:dt", arguments)?;
                let interval = call.value('n').unwrap_or("2");
                let pause = if duration(interval)? == Some(0) { "0.1" } else { interval };
                let script = "while :; do echo \"Every $1s: $2\"; eval \"$2\"; echo; sleep $1; done";
                let child = self.spawn_joined(None)?;
                child.scope.arguments = vec![pause.into(), call.operands.join(" ")];
                child.push_script(script);
            }
        }
        Ok(())
    }

    /// `exec`. Dropping frames without unwinding them keeps their redirections.
    fn replace_with(&mut self, argv: &[String]) {
        let frames = &mut self.process.frames;
        if argv.is_empty() {
            frames.truncate(frames.len().saturating_sub(2));
        } else {
            frames.clear();
            self.process.traps.clear();
            if !self.host.is_container() {
                // A terminal outlives its script.
                frames.push(Frame::Restore { streams: Streams::default(), variables: Vec::new(), arguments: None });
            }
        }
        frames.push(Frame::Invoke(argv.to_vec()));
    }

    fn script_file(&mut self, name: &str) -> Result<String, String> {
        let bytes = read_file(self.host.files(), &self.process.scope.path(name));
        Ok(clean(&String::from_utf8_lossy(&bytes.map_err(|cause| format!("{name}: {cause}"))?)))
    }

    fn start_shell(&mut self, arguments: &[String]) -> Step {
        let (options, script, operands) = shell_script(arguments)?;
        let script = match (script, operands.first()) {
            (None, Some(file)) => Some(self.script_file(file)?),
            _ => script.map(str::to_owned),
        };
        // With nothing left to do the process becomes the new shell, so that a container's is process 1.
        let process: &mut Process =
            if self.process.frames.is_empty() { &mut self.process } else { self.spawn_joined(None)? };
        let Scope { mut variables, folder, .. } = std::mem::take(&mut process.scope);
        variables.retain(|variable| variable.is_exported);
        let arguments = operands.get(1..).unwrap_or_default().to_vec();
        process.scope = Scope { variables, folder, options, arguments, ..Scope::default() };
        process.is_tested = false;
        match script {
            Some(script) => process.push_script(&script),
            None => process.frames.push(Frame::Prompt(String::new())),
        }
        Ok(())
    }

    fn leave_function(&mut self, status: i32) -> Outcome {
        let is_call = |frame: &Frame| matches!(frame, Frame::Restore { arguments: Some(_), .. });
        let depth = self.process.frames.iter().rposition(is_call).ok_or(Halt::Exit(status))?;
        self.unwind(depth);
        Ok(Some(status))
    }

    fn change_folder(&mut self, name: &str) -> Result<(), String> {
        let path = self.process.scope.path(name);
        if !self.host.is_container() && !normal_path(&path).is_empty() {
            return Err(not_simulated("leaving the terminal's one folder"));
        }
        self.host.files().list(&path).ok_or_else(|| format!("can't cd to {name}: No such file or directory"))?;
        self.process.scope.folder = normal_path(&path).trim_start_matches("..").into();
        Ok(())
    }
}

/// Applies arguments such as `-eu`, `+x` and `-o pipefail`, and gives those that follow them.
fn set_options<'a>(options: &mut String, mut arguments: &'a [String]) -> Result<&'a [String], String> {
    while let Some((flags, rest)) = arguments.split_first().filter(|(flags, _)| flags.starts_with(['-', '+'])) {
        arguments = rest;
        if flags == "--" {
            break;
        }
        for mut letter in flags[1..].chars() {
            if let ('o', [name, rest @ ..]) = (letter, arguments) {
                let long = ["errexit", "nounset", "xtrace", "pipefail"].iter().position(|long| long == name);
                letter = char::from(b"euxp"[long.ok_or_else(|| not_simulated(&format!("the option {name}")))?]);
                arguments = rest;
            } else if !"euxcils".contains(letter) {
                return Err(not_simulated(&format!("the option {flags}")));
            }
            options.retain(|option| option != letter);
            options.extend(flags.starts_with('-').then_some(letter));
        }
    }
    Ok(arguments)
}

/// From the arguments of `sh`: its options, the script of `-c`, and the operands that follow.
pub fn shell_script(arguments: &[String]) -> Result<(String, Option<&str>, &[String]), String> {
    let mut options = String::new();
    let operands = set_options(&mut options, arguments)?;
    if !options.contains('c') {
        return Ok((options, None, operands));
    }
    let (script, operands) = operands.split_first().ok_or("-c requires an argument")?;
    Ok((options, Some(script), operands))
}

/// `1.5`, `2m` and the like. `infinity`, like anything over a century, has no end.
fn duration(text: &str) -> Result<Option<Time>, String> {
    const CENTURY_SECONDS: u64 = 100 * 365 * 24 * 3600;
    let number = text.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(text);
    let unit = match &text[number.len()..] {
        "m" => MINUTE,
        "h" => HOUR,
        "d" => 24 * HOUR,
        _ => SECOND,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return if matches!(text, "inf" | "infinity") {
            Ok(None)
        } else {
            Err(format!("invalid time interval '{text}'"))
        };
    }
    let thousandths = [whole, &[fraction, "000"].concat()[..3]].concat().parse::<u64>().ok();
    Ok(thousandths
        .filter(|count| count / 1000 < CENTURY_SECONDS / (unit / SECOND))
        .map(|count| count * (unit / SECOND)))
}
