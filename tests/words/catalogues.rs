use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::source::{self, Found, Text};

/// Every string here is for the page, so one that reads like a sentence has been overlooked.
const WORDED_FOLDERS: [&str; 5] =
    ["src/ui", "src/advice", "src/cluster/why", "src/cluster/scene", "src/cluster/explain.rs"];

static SOURCE: LazyLock<Found> = LazyLock::new(source::find);

struct Entry {
    text: Text,
    translations: Vec<String>,
}

fn entries(language: &Path) -> Vec<Entry> {
    let header = fs::read_to_string(language.join("language.po")).unwrap();
    let mut all = Vec::new();
    for file in source::files(language, "po").into_iter().filter(|file| !file.ends_with("language.po")) {
        let whole = [&header, "\n", &fs::read_to_string(&file).unwrap()].concat();
        let catalogue = polib::po_file::parse_from_reader(whole.as_bytes());
        for message in catalogue.unwrap_or_else(|error| panic!("{}: {error}", file.display())).messages() {
            let plural = message.msgid_plural().ok().map(str::to_owned);
            let translations =
                message.msgstr_plural().cloned().unwrap_or_else(|_| vec![message.msgstr().unwrap().into()]);
            if !message.is_fuzzy() && translations.iter().all(|form| !form.is_empty()) {
                all.push(Entry {
                    text: Text { english: message.msgid().into(), plural, file: file.clone() },
                    translations,
                });
            }
        }
    }
    all
}

fn languages() -> Vec<PathBuf> {
    fs::read_dir("static/languages").unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Prints them as a catalogue would, ready to paste.
fn assert_none<'a>(complaint: &str, texts: impl Iterator<Item = &'a Text>) {
    let entry = |Text { english, plural, file }: &Text| match plural {
        Some(plural) => {
            format!("#: {}\nmsgid {english:?}\nmsgid_plural {plural:?}\nmsgstr[0] \"\"\n\n", file.display())
        }
        None => format!("#: {}\nmsgid {english:?}\nmsgstr \"\"\n\n", file.display()),
    };
    let mut seen = BTreeSet::new();
    let listed: String = texts.filter(|text| seen.insert(&text.english)).map(entry).collect();
    assert!(listed.is_empty(), "{complaint}:\n\n{listed}");
}

/// Which values a template shows.
fn places(template: &str) -> BTreeSet<usize> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\d?)\}").unwrap());
    let mut next = 0..;
    PLACE.captures_iter(template).map(|found| found[1].parse().unwrap_or_else(|_| next.next().unwrap())).collect()
}

#[test]
fn every_text_has_its_korean() {
    let korean = entries(Path::new("static/languages/ko"));
    let known: BTreeSet<_> = korean.iter().map(|entry| (&entry.text.english, &entry.text.plural)).collect();
    let missing = SOURCE.marked.iter().filter(|text| !known.contains(&(&text.english, &text.plural)));
    assert_none("Add these to a file in static/languages/ko", missing);
}

#[test]
fn every_sentence_for_the_page_is_marked() {
    let prose = Regex::new(r"^[A-Z][a-z]*( [a-z]+|$)|[a-z] [a-z]+[.?…]$").unwrap();
    let is_for_page = |text: &&Text| WORDED_FOLDERS.iter().any(|folder| text.file.starts_with(folder));
    let is_prose = |text: &&Text| text.english.contains(' ') && prose.is_match(&text.english);
    // The advice looks for these in the server's messages.
    let is_sign =
        |text: &&Text| ["Required value", "Not found", "Duplicate value", "Invalid value: "].contains(&&*text.english);
    let is_own = |text: &&Text| !is_sign(text) && !text.file.ends_with("why/mod.rs");
    assert_none("Pass these through `say`", SOURCE.unmarked.iter().filter(is_for_page).filter(is_prose).filter(is_own));
}

#[test]
fn every_entry_is_used_and_stands_once() {
    let used: BTreeSet<_> = SOURCE.marked.iter().map(|text| &text.english).collect();
    for entries in languages().iter().map(|language| entries(language)) {
        let texts = || entries.iter().map(|entry| &entry.text);
        assert_none("The source no longer has these", texts().filter(|text| !used.contains(&text.english)));
        let mut seen = BTreeMap::new();
        assert_none("These stand in two files", texts().filter(|text| seen.insert(&text.english, ()).is_some()));
    }
}

#[test]
fn translations_keep_the_values_and_the_code() {
    for entries in languages().iter().map(|language| entries(language)) {
        let differs = |Entry { text, translations }: &&Entry| {
            let parts = |template: &str| (places(template), template.matches('`').count());
            translations.iter().any(|translation| parts(translation) != parts(&text.english))
        };
        assert_none(
            "The placeholders or backticks of these differ",
            entries.iter().filter(differs).map(|entry| &entry.text),
        );
    }
}

/// 은/는, 이/가 and their like depend on how the word before them ends, which nobody knows of a value.
#[test]
fn no_korean_particle_depends_on_a_value() {
    let particle = Regex::new(r#"\{\d?\}[`"”>]?(은|는|이|가|을|를|과|와|으로|로)([ ,.]|$)"#).unwrap();
    let korean = entries(Path::new("static/languages/ko"));
    let guessing = korean.iter().filter(|entry| entry.translations.iter().any(|form| particle.is_match(form)));
    assert_none("Put a noun or a counter after the value", guessing.map(|entry| &entry.text));
}
