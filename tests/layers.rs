//! Each module uses only those above it in the table of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

use fancy_regex::Regex;

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match path.extension() {
        None => fs::read_dir(&path).unwrap().flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Some(ending) => Vec::from_iter((ending == "rs").then_some(path.clone())),
    }
}

fn captures<'a>(pattern: &Regex, text: &'a str) -> Vec<&'a str> {
    pattern.captures_iter(text).map(|found| found.unwrap().get(1).unwrap().as_str()).collect()
}

#[test]
fn modules_use_only_those_above_them() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let [manual, library] =
        ["docs/architecture.md", "src/lib.rs"].map(|file| fs::read_to_string(root.join(file)).unwrap());
    let table = manual.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let layers = captures(&Regex::new(r"(?m)^\| `(\w+)`").unwrap(), table);
    let declared = captures(&Regex::new(r"pub mod (\w+);").unwrap(), &library);
    assert_eq!(layers, [&declared[..], &["ui"]].concat(), "the table and src/lib.rs differ");

    for (place, layer) in declared.iter().enumerate() {
        let later = layers[place + 1..].join("|");
        let forbidden = Regex::new(&format!(r"\bcrate::(?:\{{(?:[^;]*?,)?\s*)?({later})\b")).unwrap();
        for file in sources(root.join("src").join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            assert_eq!(captures(&forbidden, &text), [""; 0], "{} uses a later module", file.display());
        }
    }
}
