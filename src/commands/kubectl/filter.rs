//! `--selector` and `--field-selector`.

use super::prelude::*;

/// The fields that each kind can be selected by, besides its name and namespace.
const FIELDS: &[(&Kind, &str)] = &[
    (
        kinds::POD,
        "spec.nodeName spec.restartPolicy spec.schedulerName spec.serviceAccountName spec.hostNetwork status.phase \
         status.podIP status.nominatedNodeName",
    ),
    (
        kinds::EVENT,
        "involvedObject.kind involvedObject.namespace involvedObject.name involvedObject.uid involvedObject.apiVersion \
         involvedObject.resourceVersion involvedObject.fieldPath reason reportingComponent source type",
    ),
    (kinds::NAMESPACE, "status.phase"),
    (kinds::NODE, "spec.unschedulable"),
    (kinds::SECRET, "type"),
    (kinds::SERVICE, "spec.clusterIP spec.type"),
];

#[derive(Clone)]
pub struct Filter {
    pub labels: Selector,
    /// A path, a value, and whether the two must be equal.
    fields: Vec<(String, String, bool)>,
}

impl Filter {
    pub fn parse(kind: &Kind, labels: &str, fields: &str) -> Outcome<Filter> {
        let parse = || Ok(Filter { labels: Selector::parse(labels)?, fields: parse_fields(kind, fields)? });
        parse().map_err(|cause: String| {
            Failure::from(ApiError::bad_request(format!(
                "Unable to find \"{}/{}, Resource={}\" that match label selector {}, field selector {}: {cause}",
                kind.group,
                kind.version,
                kind.plural,
                quote(labels),
                quote(fields)
            )))
        })
    }

    pub fn require(&mut self, path: &str, value: &str) {
        self.fields.push((path.to_owned(), value.to_owned(), true));
    }

    pub fn has_fields_of(&self, document: &Value) -> bool {
        self.fields.iter().all(|(path, wanted, is_equal)| {
            let actual = match (path.as_str(), document.at(path)) {
                ("source", source) => source["component"].text().to_owned(),
                ("spec.hostNetwork" | "spec.unschedulable", flag) => flag.is_true().to_string(),
                (_, Value::Null) => String::new(),
                (_, value) => go_value(value),
            };
            (actual == *wanted) == *is_equal
        })
    }
}

fn parse_fields(kind: &Kind, text: &str) -> Result<Vec<(String, String, bool)>, String> {
    let own = FIELDS.iter().find(|(owner, _)| *owner == kind).map_or("", |(_, fields)| fields);
    let mut terms = Vec::new();
    for term in text.split(',').filter(|term| !term.is_empty()) {
        let (left, right) =
            term.split_once('=').ok_or_else(|| format!("invalid selector: '{text}'; can't understand '{term}'"))?;
        let path = left.strip_suffix('!').unwrap_or(left);
        if !matches!(path, "metadata.name" | "metadata.namespace") && !own.split(' ').any(|field| field == path) {
            return Err(match own {
                "" => format!(
                    "{} is not a known field selector: only \"metadata.name\", \"metadata.namespace\"",
                    quote(path)
                ),
                _ => format!("field label not supported: {path}"),
            });
        }
        terms.push((path.to_owned(), right.strip_prefix('=').unwrap_or(right).to_owned(), path == left));
    }
    Ok(terms)
}
