//! Flags, read as pflag reads them.
//!
//! A verb declares its flags as words: `name` or `name,n` is a switch; a suffix gives it a value: `=` text, `=#` an
//! integer, `=~` a duration, `=?` text that may be left out. `!` in front marks a real flag that is not simulated, and
//! `@group` stands for a group below. The first declaration of a name wins.

use super::failure::{Failure, Outcome, not_simulated};
use crate::manifest::text::quote;
use crate::manifest::time::Time;
use crate::manifest::time::parse_duration;

const GROUPS: &[(&str, &str)] = &[
    ("@files", "filename,f= recursive,R kustomize,k="),
    ("@output", "output,o= template= allow-missing-template-keys show-managed-fields"),
    ("@write", "dry-run=? field-manager= @output"),
    ("@create", "validate=? save-config"),
    (
        "@global",
        "namespace,n= help,h context= request-timeout= cache-dir= disable-compression insecure-skip-tls-verify \
         match-server-version !v,v= !as= !as-group= !as-uid= !certificate-authority= !client-certificate= \
         !client-key= !cluster= !kubeconfig= !kuberc= !log-flush-frequency= !password= !profile= !profile-output= \
         !server,s= !tls-server-name= !token= !user= !username= !vmodule= !warnings-as-errors",
    ),
];

/// The value of a `=?` flag that was given none.
pub const BARE: &str = "\0";

#[derive(Clone, Copy)]
pub struct Flag {
    pub name: &'static str,
    pub short: &'static str,
    /// `None` for a switch, else what follows `=` in the declaration.
    pub value: Option<&'static str>,
    pub is_simulated: bool,
}

pub fn declared(declarations: &'static str) -> Vec<Flag> {
    let mut flags = Vec::new();
    for word in declarations.split_ascii_whitespace() {
        if let Some((_, group)) = GROUPS.iter().find(|(name, _)| *name == word) {
            flags.append(&mut declared(group));
            continue;
        }
        let (names, value) = word.split_once('=').map_or((word, None), |(names, value)| (names, Some(value)));
        let (name, short) = names.split_once(',').unwrap_or((names, ""));
        flags.push(Flag { name: name.trim_start_matches('!'), short, value, is_simulated: !name.starts_with('!') });
    }
    flags
}

pub fn with_globals(declarations: &'static str) -> Vec<Flag> {
    let mut flags = declared(declarations);
    flags.append(&mut declared("@global"));
    flags
}

impl Flag {
    pub fn needs_value(&self) -> bool {
        self.value.is_some_and(|value| value != "?")
    }

    /// `-o, --output`
    pub fn spelling(&self) -> String {
        if self.short.is_empty() { format!("--{}", self.name) } else { format!("-{}, --{}", self.short, self.name) }
    }

    fn check(&self, value: &str) -> Result<(), String> {
        let syntax = |parser: &str| format!("strconv.{parser}: parsing {}: invalid syntax", quote(value));
        let cause = match self.value {
            None if parse_switch(value).is_none() => syntax("ParseBool"),
            Some("#") if value.parse::<i64>().is_err() => syntax("ParseInt"),
            Some("~") => parse_duration(value).err().unwrap_or_default(),
            _ => String::new(),
        };
        if cause.is_empty() {
            return Ok(());
        }
        Err(format!("invalid argument {} for \"{}\" flag: {cause}", quote(value), self.spelling()))
    }
}

fn parse_switch(value: &str) -> Option<bool> {
    match value {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
        _ => None,
    }
}

#[derive(Clone, Default)]
pub struct Args {
    /// What is neither a flag nor the verb, up to `--`.
    pub words: Vec<String>,
    command: Vec<String>,
    flags: Vec<(Flag, String)>,
}

impl Args {
    /// Words after `--` are kept apart if the verb `takes_command`.
    pub fn parse(known: &[Flag], words: &[String], takes_command: bool) -> Result<Args, String> {
        let mut args = Args::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "--" {
                let rest = if takes_command { &mut args.command } else { &mut args.words };
                rest.extend_from_slice(words.as_slice());
                break;
            } else if let Some(long) = word.strip_prefix("--") {
                args.read_long(known, long, &mut words)?;
            } else if word.len() > 1 && word.starts_with('-') {
                args.read_shorthands(known, &word[1..], &mut words)?;
            } else {
                args.words.push(word.clone());
            }
        }
        Ok(args)
    }

    fn read_long(&mut self, known: &[Flag], long: &str, words: &mut std::slice::Iter<String>) -> Result<(), String> {
        if long.starts_with(['-', '=']) {
            return Err(format!("bad flag syntax: --{long}"));
        }
        let (name, mut value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        let flag = known.iter().find(|flag| flag.name == name).ok_or_else(|| format!("unknown flag: --{name}"))?;
        if value.is_none() && flag.needs_value() {
            value = Some(words.next().ok_or_else(|| format!("flag needs an argument: --{name}"))?);
        }
        self.set(flag, value)
    }

    fn read_shorthands(
        &mut self,
        known: &[Flag],
        mut letters: &str,
        words: &mut std::slice::Iter<String>,
    ) -> Result<(), String> {
        while let Some(letter) = letters.chars().next() {
            let (short, rest) = letters.split_at(letter.len_utf8());
            let flag = known.iter().find(|flag| flag.short == short);
            let flag = flag.ok_or_else(|| format!("unknown shorthand flag: '{short}' in -{letters}"))?;
            if rest.len() > 1 && rest.starts_with('=') {
                return self.set(flag, Some(&rest[1..]));
            } else if flag.needs_value() {
                let value = if rest.is_empty() { words.next().map(String::as_str) } else { Some(rest) };
                let value = value.ok_or_else(|| format!("flag needs an argument: '{short}' in -{letters}"))?;
                return self.set(flag, Some(value));
            }
            self.set(flag, None)?;
            letters = rest;
        }
        Ok(())
    }

    fn set(&mut self, flag: &Flag, value: Option<&str>) -> Result<(), String> {
        let value = value.unwrap_or(if flag.value.is_none() { "true" } else { BARE });
        flag.check(value)?;
        self.flags.push((*flag, value.to_owned()));
        Ok(())
    }

    /// Turning off a switch that is not simulated asks for nothing, so it passes.
    pub fn refuse_unsimulated(&self) -> Outcome {
        match self.flags.iter().find(|(flag, _)| !flag.is_simulated && (flag.value.is_some() || self.is_on(flag.name)))
        {
            Some((flag, _)) => Err(not_simulated(&format!("--{}", flag.name))),
            None => Ok(()),
        }
    }

    /// The arguments and then the flags in their long form, as `--record` writes them.
    pub fn spelt_out(&self) -> String {
        let flags: Vec<String> = self.flags.iter().map(|(flag, value)| format!("--{}={value}", flag.name)).collect();
        [self.words.as_slice(), &flags].concat().join(" ")
    }

    pub fn after_dash(&self) -> &[String] {
        &self.command
    }

    /// Every value of a repeated flag.
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.flags.iter().filter(|(flag, _)| flag.name == name).map(|(_, value)| value.as_str()).collect()
    }

    /// Every value of a repeated flag, split at commas.
    pub fn list(&self, name: &str) -> Vec<&str> {
        let mut items = Vec::new();
        for value in self.all(name) {
            items.extend(value.split_terminator(','));
        }
        items
    }

    /// The last value given.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.all(name).pop()
    }

    pub fn text(&self, name: &str) -> &str {
        self.value(name).unwrap_or_default()
    }

    pub fn required(&self, name: &str) -> Outcome<&str> {
        self.value(name).ok_or_else(|| Failure::from(format!("required flag(s) \"{name}\" not set")))
    }

    pub fn is_on(&self, name: &str) -> bool {
        parse_switch(self.text(name)) == Some(true)
    }

    /// For switches that are on unless the user turns them off.
    pub fn is_off(&self, name: &str) -> bool {
        parse_switch(self.text(name)) == Some(false)
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.text(name).parse().ok()
    }

    /// A negative duration, which kubectl takes for "very long", reads as a week.
    pub fn duration(&self, name: &str) -> Option<Time> {
        const WEEK: Time = 168 * crate::manifest::time::HOUR;
        Some(Time::try_from(parse_duration(self.value(name)?).ok()?).unwrap_or(WEEK))
    }
}
