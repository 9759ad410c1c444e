//! `test`, `[` and `[[`.

use super::{Outcome, Run, read_file};
use crate::shell::arithmetic::compare;
use crate::shell::limits::not_simulated;
use crate::shell::pattern::matches;

const COMPARISONS: [(&str, &str); 6] =
    [("-eq", "=="), ("-ne", "!="), ("-lt", "<"), ("-le", "<="), ("-gt", ">"), ("-ge", ">=")];

pub fn test(run: &mut Run) -> Outcome {
    let operands = std::mem::take(&mut run.call.operands);
    let mut words: Vec<&str> = operands.iter().map(String::as_str).collect();
    if run.name == "[" && words.pop() != Some("]") {
        return Err("missing `]'".into());
    }
    // With so few words, `-a` and `-o` may be what is compared.
    let has_joints = words.len() > 3 || matches!(words[..], [_, "-a" | "-o", _]);
    let mut holds = false;
    for alternative in words.split(|word| has_joints && *word == "-o") {
        let mut all = !holds;
        for term in alternative.split(|word| has_joints && *word == "-a") {
            let negations = term.iter().take(term.len().saturating_sub(1)).take_while(|word| **word == "!").count();
            all = all && primary(run, &term[negations..])? != (negations % 2 == 1);
        }
        holds |= all;
    }
    Ok(i32::from(!holds))
}

fn primary(run: &mut Run, words: &[&str]) -> Result<bool, String> {
    let number = |text: &str| text.trim_ascii().parse().map_err(|_| format!("{text}: integer expression expected"));
    Ok(match *words {
        [] => false,
        [text] | ["-n", text] => !text.is_empty(),
        ["-z", text] => text.is_empty(),
        [operator @ ("-e" | "-f" | "-d" | "-s" | "-r"), name] => {
            let path = run.scope.path(name);
            let is_folder = !name.is_empty() && run.host.files().list(&path).is_some();
            let file = read_file(run.host.files(), &path);
            run.call.bytes_read += file.as_ref().map_or(0, Vec::len);
            match operator {
                "-d" => is_folder,
                "-f" => file.is_ok(),
                "-s" => is_folder || file.is_ok_and(|bytes| !bytes.is_empty()),
                _ => is_folder || file.is_ok(),
            }
        }
        [operator, _] if operator.len() == 2 && operator.starts_with('-') => return Err(not_simulated(operator)),
        [first, _] => return Err(format!("{first}: unary operator expected")),
        [left, operator @ ("=" | "==" | "!="), right] => {
            (if run.name == "[[" { matches(right, left, run.effort)? } else { left == right }) != (operator == "!=")
        }
        [left, operator, right] => {
            let comparison = COMPARISONS.iter().find(|comparison| comparison.0 == operator);
            compare(comparison.ok_or_else(|| not_simulated(operator))?.1, number(left)?, number(right)?)
        }
        _ => return Err("too many arguments".into()),
    })
}
