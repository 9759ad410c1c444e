//! `kubectl create poddisruptionbudget` and `priorityclass`.

use super::{generate, name};
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::omit_empty;

pub fn budget(call: &mut Call) -> Outcome {
    name(call)?;
    if call.args.text("selector").is_empty() {
        return Err("a selector must be specified".into());
    }
    let (flag, field) = match ["min-available", "max-unavailable"].map(|flag| call.args.text(flag).is_empty()) {
        [true, true] => return Err("one of min-available or max-unavailable must be specified".into()),
        [false, false] => return Err("min-available and max-unavailable cannot be both specified".into()),
        [false, true] => ("min-available", "minAvailable"),
        [true, false] => ("max-unavailable", "maxUnavailable"),
    };
    let amount = call.args.text(flag);
    let number = amount.strip_suffix('%').unwrap_or(amount).parse::<u32>();
    let number = number.map_err(|_| format!("invalid format specified for {flag}"))?;
    let mut spec = object! {"selector": Selector::parse(call.args.text("selector"))?.to_label_selector()?};
    spec.put(field, if amount.ends_with('%') { amount.into() } else { number.into() });
    let status = object! {"currentHealthy": 0, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0};
    generate(call, kinds::POD_DISRUPTION_BUDGET, object! {"spec": spec, "status": status}, "poddisruptionbudgets:")
}

pub fn priority_class(call: &mut Call) -> Outcome {
    let args = call.args;
    let class = object! {
        "value": args.int("value").unwrap_or_default(), "globalDefault": omit_empty(args.is_on("global-default").into()),
        "description": args.value("description"),
        "preemptionPolicy": args.value("preemption-policy").unwrap_or("PreemptLowerPriority"),
    };
    generate(call, kinds::PRIORITY_CLASS, class, "priorityclass:")
}
