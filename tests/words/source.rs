//! Finds the texts to translate in the source, as xgettext would.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use regex_lite::Regex;

/// Functions, and which of their arguments is the English.
const FUNCTIONS: [(&str, usize); 4] = [("say", 0), ("say_with", 0), ("sentence", 0), ("marked", 0)];
/// These take a count, then a singular and a plural.
const COUNTING: [&str; 2] = ["say_count", "plural"];
const INQUIRY_METHODS: [(&str, usize); 4] =
    [("say", 1), ("advise", 2), ("advise_template", 2), ("advise_container", 2)];

pub struct Text {
    pub english: String,
    pub plural: Option<String>,
    pub file: PathBuf,
}

#[derive(Default)]
pub struct Found {
    pub marked: Vec<Text>,
    /// Every other string in the Rust.
    pub unmarked: Vec<Text>,
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut all: Vec<PathBuf> =
        paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] }).collect();
    all.retain(|path| path.extension().is_some_and(|own| own == extension));
    all.sort();
    all
}

pub fn find() -> Found {
    let mut found = Found::default();
    for file in files(Path::new("src"), "rs").into_iter().filter(|file| !file.ends_with("tests.rs")) {
        found.read(fs::read_to_string(&file).unwrap().parse().unwrap(), &file, false);
    }
    let call = Regex::new(r#"\b(?:say|failure)\(\s*("(?:[^"\\]|\\.)*")"#).unwrap();
    for file in files(Path::new("static"), "ts") {
        for captures in call.captures_iter(&fs::read_to_string(&file).unwrap()) {
            let english = serde_json::from_str(&captures[1]).unwrap();
            found.marked.push(Text { english, plural: None, file: file.clone() });
        }
    }
    found
}

fn string(token: &TokenTree) -> Option<String> {
    syn::parse2::<syn::LitStr>(token.clone().into()).ok().map(|literal| literal.value())
}

impl Found {
    /// Within a marked argument, each branch of an `if` or a `match` counts too.
    fn read(&mut self, stream: TokenStream, file: &Path, is_marked: bool) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        for (place, token) in tokens.iter().enumerate() {
            let before = |steps: usize| match place.checked_sub(steps).map(|place| &tokens[place]) {
                Some(TokenTree::Group(_)) | None => String::new(),
                Some(token) => token.to_string(),
            };
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
                    self.read_call(&before(1), before(2) == ".", group.stream(), file)
                }
                TokenTree::Group(group) => self.read(group.stream(), file, is_marked),
                // A comment is an attribute by now.
                _ if before(2) == "doc" => {}
                _ => {
                    let text = string(token).map(|english| Text { english, plural: None, file: file.into() });
                    if is_marked { &mut self.marked } else { &mut self.unmarked }.extend(text);
                }
            }
        }
    }

    fn read_call(&mut self, name: &str, is_method: bool, stream: TokenStream, file: &Path) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut arguments: Vec<&[TokenTree]> =
            tokens.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',')).collect();
        if let [_, [one], [many], ..] = arguments[..]
            && COUNTING.contains(&name)
            && let Some(english) = string(one)
        {
            self.marked.push(Text { english, plural: string(many), file: file.into() });
            arguments.drain(1..3);
        }
        let keywords: &[_] = match is_method {
            true if file.starts_with("src/cluster/why") => &INQUIRY_METHODS,
            true => &[],
            false => &FUNCTIONS,
        };
        for (place, argument) in arguments.into_iter().enumerate() {
            self.read(argument.iter().cloned().collect(), file, keywords.contains(&(name, place)));
        }
    }
}
