//! From `TYPE NAME`, `TYPE/NAME`, `-f`, `-l` and `--all` to requests for objects.

use super::filter::Filter;
use super::prelude::*;

#[derive(Clone)]
pub struct Object {
    pub kind: &'static Kind,
    pub document: Value,
    /// The file that named it, or empty.
    pub source: String,
}

impl Object {
    pub fn new(kind: &'static Kind, document: Value) -> Object {
        Object { kind, document, source: String::new() }
    }

    pub fn name(&self) -> &str {
        self.document.at("metadata.name").text()
    }

    pub fn namespace(&self) -> &str {
        self.document.at("metadata.namespace").text()
    }
}

/// One object or, without a name, every object of a kind that the call's selectors match.
#[derive(Clone)]
pub struct Request {
    pub kind: &'static Kind,
    pub namespace: String,
    pub name: Option<String>,
    pub source: String,
}

const NO_RESOURCES: &str = "You must provide one or more resources by argument or filename.\n\
    Example resource specifications include:\n   '-f rsrc.yaml'\n   '--filename=rsrc.json'\n   '<resource> <name>'\n   \
    '<resource>'";

const TYPE_GIVEN_TWICE: &str = "there is no need to specify a resource type as a separate argument when passing \
    arguments in resource/name form (e.g. 'kubectl get resource/<resource_name>' instead of 'kubectl get resource \
    resource/<resource_name>'";

impl Call<'_> {
    /// A bare `TYPE` stands for all of its objects only if the verb `lists_by_default`.
    pub fn requests(&mut self, words: &[String], lists_by_default: bool) -> Outcome<Vec<Request>> {
        if self.has_files() {
            if !words.is_empty() {
                return Err(
                    "when paths, URLs, or stdin is provided as input, you may not specify resource arguments as well"
                        .into(),
                );
            }
            let request = |object: Object| Request {
                kind: object.kind,
                namespace: object.namespace().to_owned(),
                name: Some(object.name().to_owned()),
                source: object.source,
            };
            return Ok(self.read_files()?.into_iter().map(request).collect());
        }
        let has_selector = !self.label_selector().is_empty() || !self.args.text("field-selector").is_empty();
        if has_selector && self.args.is_on("all") {
            return Err("setting 'all' parameter but found a non empty selector. ".into());
        }
        let selects = has_selector || self.args.is_on("all");
        let mut requests = Vec::new();
        for (kind, name) in parse_words(words)? {
            match name {
                Some(_) if selects && words[0].contains('/') => {
                    return Err("selectors and the all flag cannot be used when passing resource/name arguments".into());
                }
                Some(_) if selects => return Err("name cannot be provided when a selector is specified".into()),
                Some(_) if kind.namespaced && self.scope().is_none() => {
                    return Err("a resource cannot be retrieved by name across all namespaces".into());
                }
                Some("") => return Err("resource name may not be empty".into()),
                None if !selects && !lists_by_default => {
                    return Err("resource(s) were provided, but no name was specified".into());
                }
                _ => {}
            }
            let name = name.map(str::to_owned);
            requests.push(Request { kind, namespace: self.namespace(), name, source: String::new() });
        }
        Ok(requests)
    }

    pub(super) fn filter(&self, kind: &Kind) -> Outcome<Filter> {
        Filter::parse(kind, self.label_selector(), self.args.text("field-selector"))
    }

    /// `expose` has a `--selector` too, but that one is the new Service's.
    pub(super) fn label_selector(&self) -> &str {
        if self.verb.name == "expose" { "" } else { self.args.text("selector") }
    }

    pub fn say_none_found(&mut self, is_namespaced: bool) {
        match self.scope().filter(|_| is_namespaced) {
            Some(namespace) => self.io.eprintln(&format!("No resources found in {namespace} namespace.")),
            None => self.io.eprintln("No resources found"),
        }
    }
}

/// Just enough of a document to name its object, and to tell it from a successor.
pub fn identity(document: &Value) -> Value {
    let [name, namespace, uid] = ["name", "namespace", "uid"].map(|key| document["metadata"][key].clone());
    let metadata = object! {"name": name, "namespace": namespace, "uid": uid};
    object! {"apiVersion": document["apiVersion"].clone(), "kind": document["kind"].clone(), "metadata": metadata}
}

pub fn kind_named(word: &str) -> Outcome<&'static Kind> {
    let resource = word.split('.').next().unwrap_or_default();
    if matches!(resource, "cs" | "componentstatus" | "componentstatuses") {
        return Err(not_simulated("ComponentStatus"));
    }
    // Events are served by two groups.
    let word = word.strip_suffix(".events.k8s.io").unwrap_or(word);
    Kind::named(word).ok_or_else(|| format!("the server doesn't have a resource type {}", quote(resource)).into())
}

/// `TYPE/NAME`
pub fn kind_and_name(word: &str) -> Outcome<(&'static Kind, &str)> {
    match word.split_once('/') {
        Some((_, name)) if name.contains('/') => {
            Err("arguments in resource/name form may not have more than one slash".into())
        }
        Some((kind, name)) if !kind.is_empty() && !name.is_empty() && !kind.contains(',') => {
            Ok((kind_named(kind)?, name))
        }
        _ => Err("arguments in resource/name form must have a single resource and name".into()),
    }
}

fn parse_words(words: &[String]) -> Outcome<Vec<(&'static Kind, Option<&str>)>> {
    let (types, names) = words.split_first().ok_or(NO_RESOURCES)?;
    let mut pairs = Vec::new();
    if words.iter().any(|word| word.contains('/')) {
        if !words.iter().all(|word| word.contains('/')) {
            return Err(TYPE_GIVEN_TWICE.into());
        }
        for word in words {
            let (kind, name) = kind_and_name(word)?;
            pairs.push((kind, Some(name)));
        }
        return Ok(pairs);
    }
    if types == "all" && !names.is_empty() {
        return Err("you must specify only one resource".into());
    }
    for kind in kinds_in(types)? {
        pairs.extend(names.iter().map(|name| (kind, Some(name.as_str()))));
        if names.is_empty() {
            pairs.push((kind, None));
        }
    }
    Ok(pairs)
}

fn kinds_in(list: &str) -> Outcome<Vec<&'static Kind>> {
    let mut found = Vec::new();
    for word in list.split(',').filter(|word| !word.is_empty()) {
        let named = if word == "all" { None } else { Some(kind_named(word)?) };
        for kind in &kinds::ALL {
            if named.map_or(kind.in_all, |named| named == kind) && !found.contains(&kind) {
                found.push(kind);
            }
        }
    }
    if found.is_empty() { Err(NO_RESOURCES.into()) } else { Ok(found) }
}

/// Splits `TYPE NAME a=b c-` into the words that name objects and the changes to make.
pub fn split_changes<'a>(words: &'a [String], noun: &str) -> Outcome<(&'a [String], &'a [String])> {
    let is_change = |word: &String| word.find('=').is_some_and(|at| at > 0) || (word.len() > 1 && word.ends_with('-'));
    let (targets, changes) = words.split_at(words.iter().position(is_change).unwrap_or(words.len()));
    match changes.iter().find(|word| !is_change(word)) {
        Some(word) => Err(format!("all resources must be specified before {noun} changes: {word}").into()),
        None => Ok((targets, changes)),
    }
}
