//! `sed`: the commands `s`, `d`, `p` and `q`, on lines chosen by number, pattern or range.

use super::posix::{Dialect, split_delimited, translate};
use super::regex::Regex;
use super::{Outcome, Reads, Run, count};
use crate::shell::effort::Effort;
use crate::shell::limits::{MAX_BYTES, TOO_LARGE, not_simulated};

enum Address {
    Line(usize),
    Last,
    Matching(Regex),
}

struct Command {
    from: Option<Address>,
    to: Option<Address>,
    is_negated: bool,
    letter: char,
    substitution: Option<Substitution>,
}

struct Substitution {
    regex: Regex,
    replacement: String,
    flags: String,
}

pub fn sed(run: &mut Run) -> Outcome {
    let dialect = if run.call.has('E') || run.call.has('r') { Dialect::Extended } else { Dialect::Basic };
    let commands = parse(&run.call.values('e').join("\n"), dialect, run.effort)?;
    if commands.iter().any(|command| matches!(command.from, Some(Address::Last))) {
        run.call.reads = Reads::Everything;
    }
    let (text, is_quiet, mut output) = (run.text(), run.call.has('n'), String::new());
    let memory = &mut run.call.memory;
    memory.open_ranges.resize(commands.len(), false);
    let mut lines = text.split_inclusive('\n').peekable();
    'lines: while let Some(whole) = lines.next().filter(|_| !memory.needs_no_more) {
        let mut line = whole.trim_end_matches('\n').to_owned();
        let end = &whole[line.len()..];
        memory.seen += 1;
        run.effort.spend(commands.len(), 1)?;
        for (command, is_open) in commands.iter().zip(&mut memory.open_ranges) {
            if !command.selects(&line, memory.seen, run.is_last && lines.peek().is_none(), is_open, run.effort)? {
                continue;
            }
            let prints = match &command.substitution {
                Some(substitution) => substitution.apply(&mut line, run.effort)? && substitution.flags.contains('p'),
                None if command.letter == 'd' => continue 'lines,
                None => command.letter == 'p',
            };
            memory.needs_no_more |= command.letter == 'q';
            if prints {
                output = output + &line + "\n";
            }
            if output.len() > MAX_BYTES {
                return Err(TOO_LARGE.into());
            }
        }
        if !is_quiet {
            output = output + &line + end;
        }
    }
    if !run.call.has('i') {
        run.io.print(&output);
    } else if run.file.is_empty() {
        return Err("no input files".into());
    } else {
        run.host.files().write(&run.scope.path(run.file), output.as_bytes(), false)?;
    }
    Ok(0)
}

impl Command {
    fn selects(
        &self,
        line: &str,
        number: usize,
        is_last: bool,
        is_open: &mut bool,
        effort: &Effort,
    ) -> Result<bool, String> {
        let was_open = *is_open;
        let is_selected = was_open
            || match &self.from {
                None => true,
                Some(Address::Line(wanted)) => number == *wanted,
                Some(Address::Last) => is_last,
                Some(Address::Matching(regex)) => regex.is_match(line, effort)?,
            };
        *is_open = is_selected
            && match &self.to {
                None => false,
                Some(Address::Line(last)) => number < *last,
                Some(Address::Last) => true,
                Some(Address::Matching(regex)) => !(was_open && regex.is_match(line, effort)?),
            };
        Ok(is_selected != self.is_negated)
    }
}

impl Substitution {
    /// True if it replaced anything.
    fn apply(&self, line: &mut String, effort: &Effort) -> Result<bool, String> {
        let skipped = count(self.flags.trim_matches(['g', 'p', 'i', 'I'])).unwrap_or(1).saturating_sub(1);
        let most = if self.flags.contains('g') { usize::MAX } else { skipped + 1 };
        let (mut result, mut copied) = (String::new(), None);
        for (index, groups) in self.regex.matches(line, effort)?.take(most).enumerate() {
            let groups = groups?;
            if index < skipped {
                continue;
            }
            effort.spend(self.replacement.len(), 1)?;
            let group = |index| groups.get(index).map_or("", |group| group.as_str());
            let whole = groups.get(0).map_or(0..0, |whole| whole.range());
            result += &line[copied.unwrap_or(0)..whole.start];
            copied = Some(whole.end);
            let mut characters = self.replacement.chars();
            while let Some(character) = characters.next() {
                match (character, if character == '\\' { characters.next() } else { None }) {
                    ('&', _) => result += group(0),
                    (_, Some(digit @ '0'..='9')) => result += group(digit as usize - '0' as usize),
                    (_, Some('n')) => result.push('\n'),
                    (_, Some('t')) => result.push('\t'),
                    (_, Some('r')) => result.push('\r'),
                    (_, Some(letter @ ('x' | 'U' | 'u' | 'L' | 'l'))) => {
                        return Err(not_simulated(&format!("\\{letter}")));
                    }
                    (plain, None) | (_, Some(plain)) => result.push(plain),
                }
                if result.len() > MAX_BYTES {
                    return Err(TOO_LARGE.into());
                }
            }
        }
        if let Some(copied) = copied {
            *line = result + &line[copied..];
        }
        Ok(copied.is_some())
    }
}

fn parse(script: &str, dialect: Dialect, effort: &Effort) -> Result<Vec<Command>, String> {
    let mut commands = Vec::new();
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches([' ', ';', '\n']);
        if rest.is_empty() {
            return Ok(commands);
        }
        let from = address(&mut rest, dialect, effort)?;
        let to = if eat(&mut rest, ',') { address(&mut rest, dialect, effort)? } else { None };
        let is_negated = eat(&mut rest, '!');
        let letter = ['s', 'd', 'p', 'q'].into_iter().find(|letter| eat(&mut rest, *letter));
        let letter = letter.ok_or_else(|| not_simulated(&format!("the command '{rest}'")))?;
        let substitution = if letter == 's' { Some(substitution(&mut rest, dialect, effort)?) } else { None };
        commands.push(Command { from, to, is_negated, letter, substitution });
    }
}

fn eat(rest: &mut &str, character: char) -> bool {
    rest.trim_ascii_start().strip_prefix(character).map(|after| *rest = after).is_some()
}

fn address(rest: &mut &str, dialect: Dialect, effort: &Effort) -> Result<Option<Address>, String> {
    if eat(rest, '$') {
        return Ok(Some(Address::Last));
    }
    if eat(rest, '/') {
        let pattern;
        (pattern, *rest) = split_delimited(rest, '/').ok_or("unterminated address regex")?;
        return Ok(Some(Address::Matching(Regex::new(&translate(&pattern, dialect), false, effort)?)));
    }
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    Ok(count(digits).ok().map(Address::Line))
}

fn substitution(rest: &mut &str, dialect: Dialect, effort: &Effort) -> Result<Substitution, String> {
    const UNTERMINATED: &str = "unterminated `s' command";
    let delimiter = rest.chars().next().ok_or(UNTERMINATED)?;
    let (pattern, after) = split_delimited(&rest[delimiter.len_utf8()..], delimiter).ok_or(UNTERMINATED)?;
    let (replacement, after) = split_delimited(after, delimiter).ok_or(UNTERMINATED)?;
    let flags;
    (flags, *rest) = after.split_at(after.bytes().take_while(|byte| !b" ;\n".contains(byte)).count());
    if !flags.bytes().all(|flag| flag.is_ascii_digit() || b"gpiI".contains(&flag)) {
        return Err("unknown option to `s'".into());
    }
    let regex = Regex::new(&translate(&pattern, dialect), flags.contains(['i', 'I']), effort)?;
    Ok(Substitution { regex, replacement, flags: flags.into() })
}
