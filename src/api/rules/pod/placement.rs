//! What says where a pod may run: affinity, spread and tolerations.

use crate::api::field::Field;
use crate::api::names;
use crate::api::rules::metadata::{label_selector, requirement};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const EMPTY: &str = "can not be empty";

pub fn affinity(affinity: &Field) {
    let nodes = affinity.at("nodeAffinity");
    let required = nodes.at(REQUIRED);
    if required.has("") && !required.has("nodeSelectorTerms") {
        required.missing("nodeSelectorTerms", "must have at least one node selector term");
    }
    required.at("nodeSelectorTerms").items().for_each(|term| node_term(&term));
    preferences(&nodes, "preference", node_term);
    for key in ["podAffinity", "podAntiAffinity"] {
        let pods = affinity.at(key);
        pods.at(REQUIRED).items().for_each(|term| pod_term(&term));
        preferences(&pods, "podAffinityTerm", pod_term);
    }
}

fn preferences(owner: &Field, term_key: &str, validate_term: fn(&Field)) {
    for preference in owner.at(PREFERRED).items() {
        preference.within("weight", 1, 100, "must be in the range 1-100");
        validate_term(&preference.at(term_key));
    }
}

fn node_term(term: &Field) {
    term.at("matchExpressions").items().for_each(|expression| requirement(&expression));
}

fn pod_selector(owner: &Field) {
    label_selector(&owner.at("labelSelector"));
    if !owner.has("labelSelector") {
        owner.warn("labelSelector", "a null labelSelector results in matching no pod");
    }
}

fn pod_term(term: &Field) {
    pod_selector(term);
    if !term.has("topologyKey") {
        term.missing("topologyKey", EMPTY);
    }
    term.name("topologyKey", names::qualified_name);
}

pub fn spread(constraints: &Field) {
    for constraint in constraints.items() {
        constraint.at_least("maxSkew", 1, "must be greater than zero");
        if !constraint.has("topologyKey") {
            constraint.missing("topologyKey", EMPTY);
        }
        constraint.choice("whenUnsatisfiable");
        pod_selector(&constraint);
    }
}

pub fn toleration(toleration: &Field) {
    let text_of = |key| format!("\"{}\"", toleration.text(key));
    let is_exists = toleration.text("operator") == "Exists";
    toleration.name("key", names::qualified_name);
    if !toleration.has("key") && !is_exists {
        let why = "operator must be Exists when `key` is empty, which means \"match all values and all keys\"";
        toleration.invalid_as("operator", &text_of("operator"), why);
    }
    if toleration.has("tolerationSeconds") && toleration.text("effect") != "NoExecute" {
        toleration.invalid_as(
            "effect",
            &text_of("effect"),
            "effect must be 'NoExecute' when `tolerationSeconds` is set",
        );
    }
    if is_exists && toleration.has("value") {
        toleration.invalid_as("operator", &text_of("value"), "value must be empty when `operator` is 'Exists'");
    }
    if !is_exists {
        toleration.name_as("operator", toleration.text("value"), names::label_value);
    }
    toleration.choice("operator");
    toleration.choice("effect");
}
