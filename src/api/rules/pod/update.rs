//! The little that may change in a pod.

use serde_json::Value;

use crate::api::field::Field;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;

pub fn validate(spec: &Field, old: &Value) {
    let mut changed = spec.value.clone();
    for key in ["containers", "initContainers"] {
        if spec.get(key).items().len() != old[key].items().len() {
            return spec.forbidden(key, "pod updates may not add or remove containers");
        }
        for (earlier, container) in
            old[key].items().iter().zip(changed.get_mut(key).map_or(&mut [][..], Json::items_mut))
        {
            container.put("image", earlier["image"].clone());
        }
    }
    validate_deadline_update(spec, old);
    let timeless = |one: &Value| ["key", "operator", "value", "effect"].map(|key| one[key].to_string()).concat();
    let tolerations = Seen::of(spec.get("tolerations").items(), &timeless);
    if !old["tolerations"].items().iter().all(|earlier| tolerations.has(&timeless(earlier))) {
        spec.forbidden("tolerations", "existing toleration can not be modified except its tolerationSeconds");
    }
    let gates = Seen::of(old["schedulingGates"].items(), &|gate| gate["name"].text().to_owned());
    for gate in spec.at("schedulingGates").items().filter(|gate| !gates.has(gate.text("name"))) {
        gate.forbidden(
            "name",
            &format!("only deletion is allowed, but found new scheduling gate '{}'", gate.text("name")),
        );
    }
    for key in ["activeDeadlineSeconds", "tolerations", "schedulingGates"] {
        changed.put(key, old[key].clone());
    }
    let rule = "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,\
        `spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),\
        `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";
    // The server undoes what may change in the new spec, so its difference shows the old values of those fields.
    spec.replaced(&changed).must_stay(old, rule);
}

fn validate_deadline_update(spec: &Field, old: &Value) {
    const KEY: &str = "activeDeadlineSeconds";
    match (old[KEY].as_i64(), spec.has(KEY)) {
        (Some(_), false) => spec.invalid(KEY, "must not update from a positive integer to nil value"),
        (Some(earlier), true) => spec.within(KEY, 0, earlier, "must be less than or equal to previous value"),
        (None, _) => {}
    }
}
