//! `grep`.

use super::posix::{Dialect, translate};
use super::regex::Regex;
use super::{Outcome, Run};

pub fn grep(run: &mut Run) -> Outcome {
    let regex = pattern(run)?;
    let around = run.call.number('C')?;
    let (after, before) = (run.call.number('A')?.or(around), run.call.number('B')?.or(around));
    let most = if run.call.has('q') { 1 } else { run.call.number('m')?.unwrap_or(usize::MAX) };
    let (is_inverted, only_parts) = (run.call.has('v'), run.call.has('o'));
    let prints_lines = !run.call.has('c') && !run.call.has('q');
    let text = run.text();
    for line in text.split_terminator('\n') {
        let memory = &mut run.call.memory;
        memory.seen += 1;
        let number = memory.seen;
        let is_selected = memory.matched < most && regex.is_match(line, run.effort)? != is_inverted;
        memory.matched += usize::from(is_selected);
        if !prints_lines {
            continue;
        }
        if is_selected && only_parts {
            for groups in regex.matches(line, run.effort)? {
                let found = &groups?[0];
                if !found.is_empty() {
                    print(run, number, ':', found);
                }
            }
        } else if is_selected {
            let held = std::mem::take(&mut memory.held);
            let context = &held[held.len().saturating_sub(before.unwrap_or(0))..];
            if after.or(before).is_some() && memory.printed > 0 && memory.printed + 1 < number - context.len() {
                run.io.println("--");
            }
            memory.print_until = number + after.unwrap_or(0);
            for (index, earlier) in context.iter().enumerate() {
                print(run, number - context.len() + index, '-', earlier);
            }
            print(run, number, ':', line);
        } else if number <= memory.print_until {
            print(run, number, '-', line);
        } else if let Some(before) = before {
            if memory.held.len() > 2 * before {
                memory.held.drain(..=before);
            }
            memory.held.push(line.into());
        }
    }
    let memory = &mut run.call.memory;
    memory.needs_no_more = memory.matched >= most && memory.seen >= memory.print_until;
    let matched = memory.matched;
    if (run.is_last || memory.needs_no_more) && run.call.has('c') && !run.call.has('q') {
        print(run, 0, ':', &matched.to_string());
    }
    Ok(i32::from(matched == 0))
}

fn pattern(run: &Run) -> Result<Regex, String> {
    let dialect = match run.name {
        _ if run.call.has('F') => Dialect::Fixed,
        "grep" if !run.call.has('E') => Dialect::Basic,
        _ => Dialect::Extended,
    };
    let patterns = run.call.values('e').join("\n");
    let any = patterns.split('\n').map(|pattern| translate(pattern, dialect)).collect::<Vec<_>>().join("|");
    let bounded = match (run.call.has('x'), run.call.has('w')) {
        (true, _) => format!("^(?:{any})$"),
        (_, true) => format!("\\b{{start-half}}(?:{any})\\b{{end-half}}"),
        _ => any,
    };
    Regex::new(&bounded, run.call.has('i'), run.effort)
}

fn print(run: &mut Run, number: usize, mark: char, text: &str) {
    if run.call.files.len() > 1 && !run.call.has('h') {
        run.io.print(&format!("{}{mark}", run.file));
    }
    if run.call.has('n') && number > 0 {
        run.io.print(&format!("{number}{mark}"));
    }
    run.call.memory.printed = number;
    run.io.println(text);
}
