//! A utility's flags, as getopt reads them.

use super::{Call, count};
use crate::shell::limits::not_simulated;

const LONG_FLAGS: [(&str, &str); 5] =
    [("--decode", "-d"), ("--ignore-case", "-i"), ("--line-buffered", "-"), ("--color", "-"), ("--color=auto", "-")];

impl Call {
    pub fn parse(known: &str, arguments: &[String]) -> Result<Call, String> {
        let mut call = Call::default();
        let mut are_flags_over = known == "*";
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            if are_flags_over || !argument.starts_with('-') || argument == "-" {
                call.operands.push(argument.clone());
                are_flags_over |= known.starts_with('+');
                continue;
            }
            are_flags_over = argument == "--";
            let short = LONG_FLAGS.iter().find(|(long, _)| long == argument).map_or(argument.as_str(), |flag| flag.1);
            let mut letters = if are_flags_over { "" } else { &short[1..] }.chars();
            if known.starts_with('#') && letters.as_str().parse::<usize>().is_ok() {
                call.flags.push(('n', letters.as_str().into()));
                continue;
            }
            while let Some(letter) = letters.next() {
                let position = known.find(letter).filter(|_| letter.is_ascii_alphanumeric());
                let position = position.ok_or_else(|| not_simulated(&format!("the option {argument}")))?;
                if !known[position + 1..].starts_with(':') {
                    call.flags.push((letter, String::new()));
                    continue;
                }
                let value = if letters.as_str().is_empty() {
                    arguments.next().map(String::as_str)
                } else {
                    Some(letters.as_str())
                };
                call.flags
                    .push((letter, value.ok_or_else(|| format!("option requires an argument -- '{letter}'"))?.into()));
                break;
            }
        }
        Ok(call)
    }

    pub(super) fn has(&self, flag: char) -> bool {
        self.value(flag).is_some()
    }

    pub fn value(&self, flag: char) -> Option<&str> {
        self.flags.iter().rfind(|found| found.0 == flag).map(|found| found.1.as_str())
    }

    pub(super) fn values(&self, flag: char) -> Vec<&str> {
        self.flags.iter().filter(|found| found.0 == flag).map(|found| found.1.as_str()).collect()
    }

    pub(super) fn number(&self, flag: char) -> Result<Option<usize>, String> {
        self.value(flag).map(count).transpose()
    }
}
