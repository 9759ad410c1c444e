use std::fs;
use std::path::{Path, PathBuf};

use rollout_lab::lesson::{Lesson, check};

const FOLDER: &str = "static/lessons";

fn sorted(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn languages() -> Vec<PathBuf> {
    sorted(Path::new(FOLDER)).into_iter().filter(|path| path.is_dir()).collect()
}

fn read(path: &Path) -> Lesson {
    Lesson::read(&fs::read_to_string(path).unwrap()).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

fn check_all(language: &Path, seed: u64) {
    let verdict =
        |path: &PathBuf| check(&fs::read_to_string(path).unwrap(), seed).err().map(|cause| (path.clone(), cause));
    assert_eq!(sorted(language).iter().filter_map(verdict).collect::<Vec<_>>(), []);
}

#[test]
fn every_english_lesson_can_be_finished() {
    check_all(&Path::new(FOLDER).join("en"), 1);
}

/// Each language takes another seed, since the code is the same.
#[test]
fn every_translated_lesson_can_be_finished() {
    let translations = languages().into_iter().filter(|language| !language.ends_with("en"));
    translations.zip(2..).for_each(|(language, seed)| check_all(&language, seed));
}

#[test]
fn each_language_has_the_listed_lessons_and_differs_only_in_words() {
    let index = fs::read_to_string(Path::new(FOLDER).join("index.txt")).unwrap();
    let mut names: Vec<String> = index.lines().map(|name| format!("{name}.md")).collect();
    names.sort();
    assert!(languages().len() > 1);
    for language in languages() {
        assert_eq!(sorted(&language), names.iter().map(|name| language.join(name)).collect::<Vec<_>>());
        for name in &names {
            let (own, english) = (read(&language.join(name)), read(&Path::new(FOLDER).join("en").join(name)));
            assert_eq!(own.code(), english.code(), "{name} in {}", language.display());
            assert_eq!(own.settings, english.settings, "{name} in {}", language.display());
            assert!(own.steps.iter().any(|step| !step.goals.is_empty()), "{name} has no goal");
            assert!(
                own.is_challenge() || own.steps.iter().any(|step| step.question().is_some()),
                "{name} asks nothing"
            );
        }
    }
}
