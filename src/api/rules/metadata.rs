//! Names, labels, annotations and label selectors.

use serde_json::Value;

use crate::api::conform::shape_of;
use crate::api::field::Field;
use crate::api::names::{self, NameRule};
use crate::manifest::json::Json;
use crate::manifest::schema::Shape;
use crate::manifest::text::quote;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub fn validate(metadata: &Field, name_rule: NameRule, old: Option<&Value>) {
    if metadata.has("generateName") {
        let prefix = metadata.text("generateName");
        for complaint in
            name_rule(&prefix.strip_suffix('-').map_or_else(|| prefix.to_owned(), |stem| format!("{stem}a")))
        {
            metadata.invalid("generateName", &complaint);
        }
    } else if !metadata.has("name") {
        metadata.missing("name", "name or generateName is required");
    }
    metadata.name("name", name_rule);
    labels(&metadata.at("labels"));
    annotations(&metadata.at("annotations"));
    let owners = metadata.at("ownerReferences");
    for owner in owners.items() {
        for key in ["apiVersion", "kind", "name", "uid"].into_iter().filter(|key| !owner.has(key)) {
            owners.invalid_as(
                key,
                "\"\"",
                if key == "apiVersion" { "version must not be empty" } else { "must not be empty" },
            );
        }
    }
    for finalizer in metadata.get("finalizers").items() {
        metadata.name_as("finalizers", finalizer.text(), names::qualified_name);
    }
    // Custom resources may have any finalizer.
    let is_built_in = || shape_of(metadata.parent_value()) != Shape::ANY;
    for finalizer in metadata.at("finalizers").items().filter(|_| is_built_in()) {
        let name = finalizer.text("");
        if !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion") {
            finalizer.invalid("", "name is neither a standard finalizer name nor is it fully qualified");
        }
    }
    if metadata.has("uid") {
        metadata.immutable("uid", old.map(|old| &old["metadata"]));
    }
}

pub fn labels(labels: &Field) {
    for (key, value) in labels.value.entries() {
        labels.name_as("", key, names::qualified_name);
        labels.name_as("", value.text(), names::label_value);
    }
}

pub fn annotations(annotations: &Field) {
    let mut size = 0;
    for (key, value) in annotations.value.entries() {
        for complaint in names::qualified_name(&key.to_ascii_lowercase()) {
            annotations.invalid_as("", &quote(key), &complaint);
        }
        size += key.len() + value.text().len();
    }
    at_most_bytes(annotations, "", size, MAX_ANNOTATION_BYTES);
}

pub fn at_most_bytes(field: &Field, path: &str, size: usize, most: usize) {
    if size > most {
        field.fault(path, "Too long", &format!("may not be more than {most} bytes"));
    }
}

/// Tells whether the selector is valid.
pub fn label_selector(selector: &Field) -> bool {
    let before = selector.fault_count();
    labels(&selector.at("matchLabels"));
    selector.at("matchExpressions").items().for_each(|expression| {
        requirement(&expression);
        expression.each_name("values", names::label_value);
    });
    selector.fault_count() == before
}

/// One of the `matchExpressions` of a label selector or a node selector.
pub fn requirement(expression: &Field) {
    let count = expression.get("values").items().len();
    match expression.text("operator") {
        _ if !expression.is_a_choice("operator") => expression.invalid("operator", "not a valid selector operator"),
        "In" | "NotIn" if count == 0 => {
            expression.missing("values", "must be specified when `operator` is 'In' or 'NotIn'")
        }
        "Exists" | "DoesNotExist" if count > 0 => {
            expression.forbidden("values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'");
        }
        "Gt" | "Lt" if count != 1 => {
            expression.missing("values", "must be specified single value when `operator` is 'Lt' or 'Gt'");
        }
        _ => {}
    }
    expression.name("key", names::qualified_name);
}

/// `holder` is an object or a template.
pub fn warn_of_annotation(holder: &Field, key: &str, why: &str) {
    if holder.get("metadata.annotations").get(key).is_some() {
        holder.warn(&format!("metadata.annotations[{key}]"), why);
    }
}

/// Warns of a name that will not do as a host name. `use_of_name` says where it ends up.
pub fn warn_of_host_name(root: &Field, old: Option<&Value>, use_of_name: &str) {
    let complaints = names::dns_label(root.text("metadata.name"));
    if old.is_none() && root.has("metadata.name") && !complaints.is_empty() {
        let advice = "which can result in surprising behavior; a DNS label is recommended";
        root.warn("metadata.name", &format!("this is used in {use_of_name}, {advice}: [{}]", complaints.join(" ")));
    }
}
