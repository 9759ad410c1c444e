//! The filters that need no regular expression.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Outcome, Run, count};
use crate::manifest::order;
use crate::shell::escapes::{Escapes, unescape};
use crate::shell::limits::{MAX_BYTES, TOO_LARGE, not_simulated};
use crate::shell::syntax::quote;

pub fn cat(run: &mut Run) -> Outcome {
    run.write(run.input);
    Ok(0)
}

fn print_heading(run: &mut Run) {
    if run.call.files.len() > 1 {
        let gap = if run.call.files[0] == run.file { "" } else { "\n" };
        run.io.println(&format!("{gap}==> {} <==", run.file));
    }
}

pub fn head(run: &mut Run) -> Outcome {
    if run.call.value('n').is_some_and(|lines| lines.starts_with('-')) {
        return Err(not_simulated("a negative count"));
    }
    let bytes = run.call.number('c')?;
    let most = bytes.or(run.call.number('n')?).unwrap_or(10);
    print_heading(run);
    let memory = &mut run.call.memory;
    let mut length = 0;
    while length < run.input.len() && memory.seen < most {
        memory.seen += usize::from(bytes.is_some() || run.input[length] == b'\n');
        length += 1;
    }
    memory.needs_no_more = memory.seen >= most;
    run.write(&run.input[..length]);
    Ok(0)
}

pub fn tail(run: &mut Run) -> Outcome {
    let text = run.text();
    let wanted = run.call.value('n').unwrap_or("10");
    let lines = count(wanted.trim_start_matches('-'))?;
    let skipped = if wanted.starts_with('+') {
        lines.saturating_sub(1)
    } else {
        text.split_inclusive('\n').count().saturating_sub(lines)
    };
    print_heading(run);
    text.split_inclusive('\n').skip(skipped).for_each(|line| run.io.print(line));
    Ok(0)
}

pub fn wc(run: &mut Run) -> Outcome {
    if run.call.files.len() > 1 {
        return Err(not_simulated("more than one file"));
    }
    let lines = run.input.iter().filter(|byte| **byte == b'\n').count();
    let counts = [('l', lines), ('w', run.text().split_ascii_whitespace().count()), ('c', run.input.len())];
    let width = match run.call.flags.len() {
        1 => 0,
        _ if run.host.is_container() => 9,
        _ if run.file.is_empty() => 7,
        _ => run.input.len().to_string().len(),
    };
    let chosen = counts.iter().filter(|(flag, _)| run.call.flags.is_empty() || run.call.has(*flag));
    let line: String = chosen.map(|(_, count)| format!("{count:width$} ")).collect();
    run.io.println((line + run.file).trim_ascii_end());
    Ok(0)
}

pub fn sort(run: &mut Run) -> Outcome {
    let key = run.call.value('k').unwrap_or("1");
    let is_numeric = run.call.has('n') || key.contains('n');
    let is_reversed = run.call.has('r') || key.contains('r');
    let key = key.replace("n", "").replace("r", "");
    let (first, last) = key.split_once(',').unwrap_or((&key, "1000000"));
    let (first, last) = (count(first)?.max(1), count(last)?);
    let separator = run.call.value('t').and_then(|text| text.bytes().next());
    let text = run.text();
    let mut rows: Vec<(i64, &str, &str)> = Vec::new();
    for line in text.split_terminator('\n') {
        let start = field_end(line, first - 1, separator) + usize::from(first > 1 && separator.is_some());
        let key = line.get(start..field_end(line, last, separator)).unwrap_or_default();
        rows.push(if is_numeric { (leading_number(key), "", line) } else { (0, key, line) });
    }
    let is_unique = run.call.has('u');
    order::sort(&mut rows, &|left, right| {
        let (left, right) = if is_reversed { (right, left) } else { (left, right) };
        (left.0, left.1)
            .cmp(&(right.0, right.1))
            .then_with(|| if is_unique { std::cmp::Ordering::Equal } else { left.2.cmp(right.2) })
    });
    let mut previous = None;
    for (number, key, line) in rows {
        if previous.replace((number, key)) != Some((number, key)) || !is_unique {
            run.io.println(line);
        }
    }
    Ok(0)
}

/// Where the first `fields` fields end. Without a separator, a field owns the blanks before it.
fn field_end(line: &str, fields: usize, separator: Option<u8>) -> usize {
    let bytes = line.as_bytes();
    let is_end = |index: &usize| match separator {
        Some(separator) => bytes[*index] == separator,
        None => *index > 0 && bytes[*index].is_ascii_whitespace() && !bytes[*index - 1].is_ascii_whitespace(),
    };
    fields.checked_sub(1).map_or(0, |skipped| (0..bytes.len()).filter(is_end).nth(skipped).unwrap_or(bytes.len()))
}

/// In thousandths.
fn leading_number(text: &str) -> i64 {
    let text = text.trim_ascii_start();
    let number = &text[..text.bytes().take_while(|byte| b"-.0123456789".contains(byte)).count()];
    let mut parts = number.split('.');
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    [whole, &[fraction, "000"].concat()[..3]].concat().parse().unwrap_or(0)
}

pub fn uniq(run: &mut Run) -> Outcome {
    let text = run.text();
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    for group in lines.chunk_by(|left, right| left == right) {
        if !run.call.has(if group.len() == 1 { 'd' } else { 'u' }) {
            if run.call.has('c') {
                run.io.print(&format!("{:7} ", group.len()));
            }
            run.io.println(group[0]);
        }
    }
    Ok(0)
}

pub fn cut(run: &mut Run) -> Outcome {
    let list = run.call.value('f').or(run.call.value('c')).ok_or("you must specify a list of characters or fields")?;
    let mut ranges = Vec::new();
    for range in list.split(',') {
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        let bound = |text: &str, open| if text.is_empty() { Ok(open) } else { count(text) };
        ranges.push((bound(from, 1)?, bound(to, usize::MAX)?));
    }
    order::sort(&mut ranges, &|left, right| left.0.cmp(&right.0));
    // Each takes the furthest end so far, so that the last to begin decides.
    for place in 1..ranges.len() {
        ranges[place].1 = ranges[place].1.max(ranges[place - 1].1);
    }
    let is_listed = |index: usize| {
        ranges[..ranges.partition_point(|range| range.0 <= index + 1)].last().is_some_and(|range| index < range.1)
    };
    let delimiter = run.call.value('d').and_then(|text| text.chars().next()).unwrap_or('\t');
    for line in run.text().split_terminator('\n') {
        let mut kept = String::new();
        if run.call.has('c') {
            kept.extend(
                line.chars().enumerate().filter(|(index, _)| is_listed(*index)).map(|(_, character)| character),
            );
        } else if line.contains(delimiter) {
            for (_, field) in line.split(delimiter).enumerate().filter(|(index, _)| is_listed(*index)) {
                kept += field;
                kept.push(delimiter);
            }
            kept.pop();
        } else {
            kept += line;
        }
        run.io.println(&kept);
    }
    Ok(0)
}

pub fn tr(run: &mut Run) -> Outcome {
    let from = byte_set(run.call.operands.first().ok_or("missing operand")?)?;
    let to = run.call.operands.get(1).map(|set| byte_set(set)).transpose()?.unwrap_or_default();
    let (deletes, squeezes) = (run.call.has('d'), run.call.has('s'));
    if to.is_empty() && !deletes && !squeezes {
        return Err("missing operand".into());
    }
    let mut becomes: [Option<u8>; 256] = std::array::from_fn(|byte| Some(byte as u8));
    for (index, byte) in from.iter().enumerate() {
        becomes[usize::from(*byte)] = (!deletes).then(|| *to.get(index).or(to.last()).unwrap_or(byte));
    }
    let mut is_squeezed = [false; 256];
    for byte in if to.is_empty() { &from } else { &to } {
        is_squeezed[usize::from(*byte)] = squeezes;
    }
    let mut output = Vec::new();
    for byte in run.input.iter().filter_map(|byte| becomes[usize::from(*byte)]) {
        // The last byte written, plus one.
        let is_repeat = std::mem::replace(&mut run.call.memory.printed, usize::from(byte) + 1) == usize::from(byte) + 1;
        if !(is_repeat && is_squeezed[usize::from(byte)]) {
            output.push(byte);
        }
    }
    run.write(&output);
    Ok(0)
}

fn byte_set(text: &str) -> Result<Vec<u8>, String> {
    let classes = [
        ("[:upper:]", "A-Z"),
        ("[:lower:]", "a-z"),
        ("[:digit:]", "0-9"),
        ("[:space:]", "\t-\r "),
        ("[:blank:]", "\t "),
    ];
    let text = classes.iter().fold(text.to_owned(), |text, (name, range)| text.replace(*name, range));
    if text.contains("[:") || text.len() > 256 {
        return Err(not_simulated("this set"));
    }
    let (bytes, mut set) = (unescape(&text, Escapes::Format), Vec::new());
    let mut rest = bytes.as_slice();
    while let [first, b'-', last, after @ ..] | [first @ last, after @ ..] = rest {
        set.extend(*first..=*last);
        rest = after;
    }
    Ok(set)
}

pub fn base64(run: &mut Run) -> Outcome {
    if run.call.has('d') {
        let text: Vec<u8> = run.input.iter().copied().filter(|byte| *byte != b'\n').collect();
        run.write(&STANDARD.decode(text).map_err(|_| "invalid input")?);
        return Ok(0);
    }
    let text = STANDARD.encode(run.input);
    match run.call.number('w')?.unwrap_or(76) {
        0 => run.io.print(&text),
        width => text.as_bytes().chunks(width).for_each(|line| run.write(&[line, b"\n"].concat())),
    }
    Ok(0)
}

pub fn xargs(run: &mut Run) -> Outcome {
    let quoted: Vec<String> = run.call.operands.iter().map(|word| quote(word)).collect();
    let command = if quoted.is_empty() { "echo".into() } else { quoted.join(" ") };
    let (text, mark) = (run.text(), run.call.value('I'));
    let items = text.split(|character| character == '\n' || mark.is_none() && matches!(character, ' ' | '\t'));
    let items = items.map(str::trim_ascii_start).filter(|item| !item.is_empty());
    let mut items: Vec<String> = items.map(|item| quote(item.trim_matches(['"', '\'']))).collect();
    if items.is_empty() && mark.is_none() && !run.call.has('r') {
        items.push(String::new());
    }
    let mut script = "xargs_status=0\n".to_owned();
    for group in items.chunks(if mark.is_some() { 1 } else { run.call.number('n')?.unwrap_or(usize::MAX).max(1) }) {
        script += &match mark {
            Some(mark) if command.matches(mark).count().saturating_mul(group[0].len()) > MAX_BYTES => {
                return Err(TOO_LARGE.into());
            }
            Some(mark) => command.replace(mark, &format!("'{}'", group[0])),
            None => format!("{command} {}", group.join(" ")),
        };
        script += " || xargs_status=123\n";
        if script.len() > MAX_BYTES {
            return Err(TOO_LARGE.into());
        }
    }
    run.call.script = script + "exit $xargs_status";
    Ok(0)
}
