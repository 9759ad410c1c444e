//! Makes mistakes in manifests, and sends them to the server as dry runs.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::format::Step;
use crate::workload::{apply, pick};

/// Mutants for each seed. They share a namespace.
pub const BATCH: usize = 25;

/// Kinds that can be created for real, to be changed, without a trace outside the namespace.
const UPDATED_KINDS: &str = "ConfigMap CronJob DaemonSet Deployment HorizontalPodAutoscaler Ingress Job NetworkPolicy \
    PersistentVolumeClaim Pod PodDisruptionBudget ReplicaSet RoleBinding Secret StatefulSet";

const NUMBERS: [i64; 10] = [-1, 0, 0, 1, 2, 101, 1000, 65536, 100_000, 3_000_000_000];
const TEXTS: [&str; 20] = [
    "",
    "",
    "web",
    "Web_1",
    "two words",
    "-a",
    "a.b",
    "a/b/c",
    "../up",
    "/root",
    "10",
    "50%",
    "150%",
    "1.5Gb",
    "-1",
    "*",
    "None",
    "Always",
    "10.1.2.3",
    "http://a.example",
];

/// Every object in the YAML files under a folder, without its namespace.
pub fn read_bases(folder: &Path) -> Vec<Value> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut bases = Vec::new();
    for path in paths {
        if path.is_dir() {
            bases.extend(read_bases(&path));
        } else if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
            let text = fs::read_to_string(path).unwrap();
            let documents = serde_yaml::Deserializer::from_str(&text).map_while(|part| Value::deserialize(part).ok());
            bases.extend(documents.filter(|document| document["metadata"].is_object()));
        }
    }
    bases.iter_mut().for_each(|base| drop(base["metadata"].as_object_mut().unwrap().remove("namespace")));
    bases
}

/// Three seeds in four try new objects and print them with their defaults. The fourth tries changes to live ones.
pub fn batch(seed: u64, bases: &[Value]) -> Vec<Step> {
    let rng = &mut Rng::with_seed(seed);
    let (mut bases, mut steps): (Vec<&Value>, Vec<Step>) = (bases.iter().collect(), Vec::new());
    let mut flags = "--dry-run=server -o yaml";
    if seed.is_multiple_of(4) {
        bases.retain(|base| UPDATED_KINDS.split(' ').any(|kind| base["kind"] == kind));
        bases = rng.choose_multiple(bases, 3);
        steps.extend(bases.iter().map(|base| apply("", base)));
        flags = "--dry-run=server";
    }
    // A base is drawn as often as it has fields.
    let weighted: Vec<&Value> = bases.iter().flat_map(|base| vec![*base; pointers(base, "").len()]).collect();
    assert!(!weighted.is_empty(), "there are no manifests to mutate");
    for _ in 0..BATCH {
        let mut mutant = pick(rng, &weighted).clone();
        for _ in 0..pick(rng, &[1, 1, 1, 2]) {
            mutate(rng, &mut mutant);
        }
        steps.push(apply(flags, &mutant));
    }
    steps
}

/// A JSON pointer to everything inside a value.
fn pointers(value: &Value, prefix: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => {
            map.iter().map(|(key, child)| (key.replace('~', "~0").replace('/', "~1"), child)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child): (String, &Value)| {
        let pointer = format!("{prefix}/{key}");
        pointers(child, &pointer).into_iter().chain([pointer])
    };
    children.into_iter().flat_map(below).collect()
}

/// Makes one mistake.
pub fn mutate(rng: &mut Rng, document: &mut Value) {
    let all = pointers(document, "");
    let pointer = &all[rng.usize(..all.len())];
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let key = key.replace("~1", "/").replace("~0", "~");
    let old = document.pointer(pointer).unwrap().clone();
    let alike = all.iter().map(|other| document.pointer(other).unwrap());
    let alike: Vec<&Value> =
        alike.filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&old)).collect();
    let borrowed = pick(rng, &alike).clone();
    match (rng.u8(..20), document.pointer_mut(parent).unwrap()) {
        (0..4, Value::Object(map)) => drop(map.remove(&key)),
        (0..2, Value::Array(items)) => drop(items.remove(key.parse().unwrap())),
        (2..8, Value::Array(items)) => items.push(old),
        (4, Value::Object(map)) => {
            map.remove(&key);
            map.insert(misspelt(rng, &key), old);
        }
        (5, Value::Object(map)) => {
            map.remove(&key);
            // As if it were indented too little.
            let outer = document.pointer_mut(parent.rsplit_once('/').map_or("", |(outer, _)| outer));
            outer.and_then(Value::as_object_mut).map(|outer| outer.insert(key, old));
        }
        (6..8, _) => *document.pointer_mut(pointer).unwrap() = of_another_type(rng, old),
        (8..10, _) if !old.is_object() && !old.is_array() => *document.pointer_mut(pointer).unwrap() = borrowed,
        _ => *document.pointer_mut(pointer).unwrap() = of_the_same_type(rng, old),
    }
}

fn misspelt(rng: &mut Rng, word: &str) -> String {
    match rng.u8(..5) {
        0 => word.to_uppercase(),
        1 if word != word.to_lowercase() => word.to_lowercase(),
        2 => word.chars().skip(1).collect(),
        3 => format!("{word} "),
        _ => format!("{word}s"),
    }
}

fn of_another_type(rng: &mut Rng, old: Value) -> Value {
    match (rng.u8(..6), old) {
        (0, _) => Value::Null,
        (1, old) => json!([old]),
        (2, Value::Number(_)) => json!(1.5),
        (2, Value::String(_)) => json!(true),
        (_, Value::String(_)) => json!(8080),
        (_, Value::Array(items)) => items.into_iter().next().unwrap_or_default(),
        (_, Value::Object(_)) => json!("web"),
        (_, old) => json!(old.to_string()),
    }
}

fn of_the_same_type(rng: &mut Rng, old: Value) -> Value {
    match old {
        Value::Bool(flag) => json!(!flag),
        Value::Number(_) => json!(pick(rng, &NUMBERS)),
        Value::String(text) => match rng.u8(..12) {
            0..3 => json!(misspelt(rng, &text)),
            3 => json!("x".repeat(pick(rng, &[16, 64, 254]))),
            _ => json!(pick(rng, &TEXTS)),
        },
        Value::Array(_) => json!([]),
        Value::Object(_) | Value::Null => json!({}),
    }
}
