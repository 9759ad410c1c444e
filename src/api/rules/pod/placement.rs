//! What says where a pod may run: affinity, spread and tolerations.

use serde_json::Value;

use crate::api::field::Field;
use crate::api::model::{PREFERRED, REQUIRED};
use crate::api::names;
use crate::api::rules::metadata::{label_selector, requirement};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

const EMPTY: &str = "can not be empty";

pub fn affinity(affinity: &Field) {
    let nodes = affinity.at("nodeAffinity");
    nodes.when(REQUIRED, node_selector);
    preferences(&nodes, "preference", node_term);
    for key in ["podAffinity", "podAntiAffinity"] {
        let pods = affinity.at(key);
        pods.at(REQUIRED).items().for_each(|term| pod_term(&term));
        preferences(&pods, "podAffinityTerm", pod_term);
    }
}

pub fn node_selector(selector: &Field) {
    if !selector.has("nodeSelectorTerms") {
        selector.missing("nodeSelectorTerms", "must have at least one node selector term");
    }
    for term in selector.at("nodeSelectorTerms").items() {
        node_term(&term);
        term.at("matchExpressions").items().for_each(|expression| expression.each_name("values", names::label_value));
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
    for field in term.at("matchFields").items() {
        if field.get("values").items().len() != 1 {
            field
                .missing("values", "must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
        }
        if field.text("key") != "metadata.name" {
            field.invalid("key", "not a valid field selector key");
        }
    }
}

fn pod_term(term: &Field) {
    label_selector(&term.at("labelSelector"));
    label_selector(&term.at("namespaceSelector"));
    for namespace in term.get("namespaces").items() {
        term.name_as("namespace", namespace.text(), names::dns_label);
    }
    if !term.has("topologyKey") {
        term.missing("topologyKey", EMPTY);
    }
    term.name("topologyKey", names::qualified_name);
}

pub fn spread(constraints: &Field) {
    let identity = |constraint: &Value| {
        format!("{{{}, {}}}", constraint["topologyKey"].text(), constraint["whenUnsatisfiable"].text())
    };
    // A constraint is at fault if a later one repeats it.
    let mut seen = Seen::default();
    let mut repeated: Vec<bool> =
        constraints.value.items().iter().rev().map(|one| seen.repeats(&identity(one))).collect();
    for constraint in constraints.items() {
        constraint.at_least("maxSkew", 1, "must be greater than zero");
        if !constraint.has("topologyKey") {
            constraint.missing("topologyKey", EMPTY);
        }
        constraint.choice("whenUnsatisfiable");
        if repeated.pop() == Some(true) {
            constraint.fault(
                "{topologyKey, whenUnsatisfiable}",
                "Duplicate value",
                &quote(&identity(constraint.value)),
            );
        }
        constraint.at_least("minDomains", 1, "must be greater than zero");
        let action = constraint.text("whenUnsatisfiable");
        if constraint.has("minDomains") && action != "DoNotSchedule" {
            let why = format!("can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}");
            constraint.invalid("minDomains", &why);
        }
        ["nodeAffinityPolicy", "nodeTaintsPolicy"].into_iter().for_each(|key| constraint.choice(key));
        if !constraint.has("labelSelector") {
            constraint.forbid("matchLabelKeys", "must not be specified when labelSelector is not set");
        }
        for key in constraint.at("matchLabelKeys").items() {
            key.name("", names::qualified_name);
            if constraint.get("labelSelector.matchLabels").get(key.text("")).is_some() {
                key.invalid("", "exists in both matchLabelKeys and labelSelector");
            }
        }
        label_selector(&constraint.at("labelSelector"));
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
