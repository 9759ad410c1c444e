//! `echo`, `printf` and `seq`.

use super::{Outcome, Run, count};
use crate::shell::escapes::{Escapes, unescape};
use crate::shell::limits::{MAX_BYTES, TOO_LARGE, not_simulated};

pub fn echo(run: &mut Run) -> Outcome {
    let is_flags = |text: &&String| {
        text.len() > 1 && text.starts_with('-') && text[1..].bytes().all(|byte| b"neE".contains(&byte))
    };
    let (flags, words) = run.call.operands.split_at(run.call.operands.iter().take_while(is_flags).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    run.write(&if flags.contains('e') { unescape(&text, Escapes::Echo) } else { text.into_bytes() });
    run.write(if flags.contains('n') { b"" } else { b"\n" });
    Ok(0)
}

pub fn printf(run: &mut Run) -> Outcome {
    let operands = run.call.operands.strip_prefix(&["--".to_owned()]).unwrap_or(&run.call.operands);
    let (format, mut arguments) = operands.split_first().ok_or("usage: printf format [arguments]")?;
    let mut output = Vec::new();
    loop {
        let (mut rest, unused) = (format.as_str(), arguments.len());
        while let Some((text, directive)) = rest.split_once('%') {
            output.append(&mut unescape(text, Escapes::Format));
            let length = directive.bytes().take_while(|byte| b"-.0123456789".contains(byte)).count();
            let (layout, conversion) =
                (&directive[..length], directive[length..].chars().next().ok_or("`%': missing format character")?);
            rest = &directive[length + conversion.len_utf8()..];
            let argument = if conversion == '%' { None } else { arguments.split_off_first() };
            output.append(&mut convert(layout, conversion, argument.map_or("", String::as_str))?);
            if output.len() > MAX_BYTES {
                return Err(TOO_LARGE.into());
            }
        }
        output.append(&mut unescape(rest, Escapes::Format));
        if arguments.is_empty() || arguments.len() == unused {
            run.write(&output);
            return Ok(0);
        }
    }
}

/// One directive, such as `%-8.3s`, whose layout is `-8.3`.
fn convert(layout: &str, conversion: char, argument: &str) -> Result<Vec<u8>, String> {
    let (width, precision) = layout.split_once('.').unwrap_or((layout, ""));
    let number = || if argument.is_empty() { Ok(0) } else { integer(argument) };
    let mut bytes = match conversion {
        '%' => b"%".to_vec(),
        's' => argument.bytes().take(count(precision).unwrap_or(usize::MAX)).collect(),
        'b' => unescape(argument, Escapes::Echo),
        'd' | 'i' | 'u' => number()?.to_string().into_bytes(),
        'x' => format!("{:x}", number()?).into_bytes(),
        _ => return Err(not_simulated(&format!("%{conversion}"))),
    };
    let missing = count(width.trim_start_matches('-')).unwrap_or(0).min(MAX_BYTES + 1).saturating_sub(bytes.len());
    let (at, fill) = match width.bytes().next() {
        Some(b'-') => (bytes.len(), b' '),
        Some(b'0') if conversion != 's' => (usize::from(bytes.starts_with(b"-")), b'0'),
        _ => (0, b' '),
    };
    let after = bytes.split_off(at);
    Ok([bytes, vec![fill; missing], after].concat())
}

fn integer(text: &str) -> Result<i64, String> {
    text.parse().map_err(|_| format!("{text}: invalid number"))
}

pub fn seq(run: &mut Run) -> Outcome {
    let mut numbers = Vec::new();
    for operand in &run.call.operands {
        numbers.push(integer(operand).map_err(|_| not_simulated(&format!("the argument '{operand}'")))?);
    }
    let (mut next, step, last) = match numbers[..] {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] if step != 0 => (first, step, last),
        _ => return Err("usage: seq [FIRST [INCREMENT]] LAST".into()),
    };
    if last.saturating_sub(next).saturating_div(step) > 1_000_000 {
        return Err("more than 1000000 numbers".into());
    }
    while if step > 0 { next <= last } else { next >= last } {
        run.io.println(&next.to_string());
        let Some(after) = next.checked_add(step) else { break };
        next = after;
    }
    Ok(0)
}
