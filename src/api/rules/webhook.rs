//! Webhook configurations, which are checked and stored.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill_each, metadata};
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

pub const CONFIGURATION: Rules = Rules { default, validate, ..METADATA_ONLY };

const DEFAULTS: &str =
    "webhooks failurePolicy=Fail matchPolicy=Equivalent namespaceSelector={} objectSelector={} timeoutSeconds=10
    webhooks.clientConfig.service port=443
    webhooks.rules scope=*";

fn default(document: &mut Value, _: Option<&Value>) {
    fill_each(document, DEFAULTS);
    if document["kind"] == "MutatingWebhookConfiguration" {
        fill_each(document, "webhooks reinvocationPolicy=Never");
    }
}

fn validate(root: &Field, _: Option<&Value>) {
    let mut seen = Seen::default();
    for hook in root.at("webhooks").items() {
        hook.required_name("name", names::subdomain);
        if names::subdomain(hook.text("name")).is_empty() && hook.text("name").split('.').count() < 3 {
            hook.invalid("name", "should be a domain with at least three segments separated by dots");
        }
        hook.at("rules").items().for_each(|entry| rule(&entry));
        hook.one_of("failurePolicy", &["Fail", "Ignore"]);
        hook.one_of("matchPolicy", &["Equivalent", "Exact"]);
        hook.required_choice("sideEffects", &["None", "NoneOnDryRun"], "must specify one of None, NoneOnDryRun");
        hook.within("timeoutSeconds", 1, 30, "the timeout value must be between 1 and 30 seconds");
        metadata::label_selector(&hook.at("namespaceSelector"));
        metadata::label_selector(&hook.at("objectSelector"));
        hook.one_of("reinvocationPolicy", &["IfNeeded", "Never"]);
        let client = hook.at("clientConfig");
        match (client.has("url"), client.has("service")) {
            (true, false) => url(&client.at("url")),
            (false, true) => service(&client.at("service")),
            _ => client.missing("", "exactly one of url or service is required"),
        }
        review_versions(&hook.at("admissionReviewVersions"));
        hook.unique("name", &mut seen);
    }
}

fn rule(rule: &Field) {
    for (key, noun) in [("operations", "operations"), ("apiGroups", "API groups"), ("apiVersions", "API versions")] {
        let list = rule.at(key);
        if list.require("") && list.value.items().len() > 1 && list.value.items().contains(&"*".into()) {
            list.invalid("", &format!("if '*' is present, must not specify other {noun}"));
        }
        for item in list.items() {
            match key {
                "operations" => item.one_of("", &["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]),
                "apiVersions" if !item.has("") => item.missing("", ""),
                _ => {}
            }
        }
    }
    let resources = rule.at("resources");
    resources.require("");
    resources.items().filter(|item| !item.has("")).for_each(|item| item.missing("", ""));
    let listed: Vec<&str> = resources.value.items().iter().map(Json::text).collect();
    if listed.len() > 1 && listed.contains(&"*/*") {
        resources.invalid("", "if '*/*' is present, must not specify other resources");
    }
    if listed.contains(&"*") && listed.iter().any(|name| !matches!(*name, "" | "*") && !name.contains('/')) {
        resources.invalid("", "if '*' is present, must not specify other resources without subresources");
    }
    rule.one_of("scope", &["*", "Cluster", "Namespaced"]);
}

fn url(url: &Field) {
    const FORM: &str = "; desired format: https://host[/path]";
    let (rest, fragment) = url.text("").split_once('#').unwrap_or((url.text(""), ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (scheme, rest) = rest.split_once("://").unwrap_or_default();
    let authority = rest.split('/').next().unwrap_or_default();
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    for (is_wrong, part, why, form) in [
        (!scheme.eq_ignore_ascii_case("https"), scheme, "'https' is the only allowed URL scheme", FORM),
        (host.is_empty(), host, "host must be specified", FORM),
        (!user.is_empty(), user, "user information is not permitted in the URL", ""),
        (!fragment.is_empty(), fragment, "fragments are not permitted in the URL", ""),
        (!query.is_empty(), query, "query parameters are not permitted in the URL", ""),
    ] {
        if is_wrong {
            url.invalid_as("", &quote(part), &format!("{why}{form}"));
        }
    }
}

fn service(service: &Field) {
    service.require("name namespace");
    service.within("port", 1, 65535, "port is not valid: must be between 1 and 65535, inclusive");
    let path = service.text("path");
    if matches!(path, "" | "/") {
        return;
    }
    if !path.starts_with('/') {
        service.invalid("path", "must start with a '/'");
    }
    let steps = path.get(1..).unwrap_or(path);
    for (index, step) in steps.strip_suffix('/').unwrap_or(steps).split('/').enumerate() {
        if step.is_empty() {
            service.invalid("path", &format!("segment[{index}] may not be empty"));
        } else {
            names::subdomain(step).iter().for_each(|why| service.invalid("path", &format!("segment[{index}]: {why}")));
        }
    }
}

fn review_versions(versions: &Field) {
    if !versions.has("") {
        return versions.missing("", "must specify one of v1, v1beta1");
    }
    let mut seen = Seen::default();
    for version in versions.items() {
        if seen.repeats(version.text("")) {
            version.invalid("", "duplicate version");
        } else {
            version.name("", names::service_name);
        }
    }
    if !seen.has("v1") && !seen.has("v1beta1") {
        versions.invalid("", "must include at least one of v1, v1beta1");
    }
}
