//! PriorityClasses.

use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill};
use crate::api::field::Field;

pub const PRIORITY_CLASS: Rules = Rules {
    default: |document, _| fill(document, "value=0 preemptionPolicy=PreemptLowerPriority"),
    validate,
    ..METADATA_ONLY
};

fn validate(root: &Field, old: Option<&Value>) {
    let name = root.text("metadata.name");
    if let Some(old) = old {
        if old["value"] != *root.get("value") {
            root.forbidden("value", "may not be changed in an update.");
        }
        return root.immutable("preemptionPolicy", Some(old));
    }
    if name.starts_with("system-") {
        let rule = "priority class names with 'system-' prefix are reserved for system use only.";
        root.forbidden("metadata.name", &format!("{rule} error: {name} is not a known system priority class"));
    } else if root.int("value") > 1_000_000_000 {
        root.forbidden("value", "maximum allowed value of a user defined priority is 1000000000");
    }
    root.one_of("preemptionPolicy", &["PreemptLowerPriority", "Never"]);
}
