//! A lesson's front matter.

use serde_json::Value;

use super::Score;
use crate::manifest::json::Json;
use crate::manifest::text::go_value;
use crate::manifest::yaml;
use crate::words::{say, say_with};

/// The parts of the page. A lesson chooses among the first five, since it needs the others.
pub const PANELS: [&str; 8] = ["editor", "stage", "why", "terminal", "timeline", "header", "lesson", "controls"];
const CHOSEN_PANELS: usize = 5;
/// Each speed's name, and the virtual milliseconds in a real second.
pub const SPEEDS: [(&str, u64); 8] = [
    ("0.25", 250),
    ("0.5", 500),
    ("1", 1000),
    ("2", 2000),
    ("5", 5000),
    ("10", 10_000),
    ("30", 30_000),
    ("60", 60_000),
];

#[derive(Default, PartialEq, Debug)]
pub struct Settings {
    /// Names, with spaces between.
    pub panels: Option<String>,
    pub speed: Option<String>,
    pub is_grouped_by_node: bool,
    /// What a good solution costs. Only a challenge has one.
    pub par: Option<Score>,
}

impl Settings {
    pub(super) fn read(text: &str) -> Result<Settings, String> {
        let stream = yaml::read_text(text);
        if let Some(error) = stream.error {
            return Err(say_with("the front matter is not YAML: {}", &[&error.message]));
        }
        let mut settings = Settings::default();
        for (key, value) in stream.documents.iter().flat_map(|document| document.value.entries()) {
            let words = go_value(value);
            let one_of = |word: &str, known: &[&str]| match known.contains(&word) {
                true => Ok(()),
                false => Err(say_with("{} takes {}, not \"{}\"", &[key, &known.join(", "), &word])),
            };
            match key.as_str() {
                "panels" => {
                    let names = words.trim_matches(['[', ']']);
                    names.split_ascii_whitespace().try_for_each(|name| one_of(name, &PANELS[..CHOSEN_PANELS]))?;
                    settings.panels = Some(names.to_owned());
                }
                "speed" => settings.speed = one_of(&words, &SPEEDS.map(|speed| speed.0)).map(|()| Some(words))?,
                "group" => settings.is_grouped_by_node = one_of(&words, &["node"]).map(|()| true)?,
                "par" => {
                    settings.par = Some(par(value).ok_or(say("par takes two whole numbers: {failed: 0, seconds: 60}"))?)
                }
                _ => return Err(say_with("the front matter takes panels, speed, group and par, not \"{}\"", &[key])),
            }
        }
        Ok(settings)
    }
}

pub(super) fn par(value: &Value) -> Option<Score> {
    Some(Score { failed: value["failed"].as_u64()?, seconds: value["seconds"].as_u64()? })
}
