//! The security contexts of pods and containers.

use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::Json;
use crate::manifest::text::Seen;

pub fn of_pod(context: &Field) {
    ["fsGroup", "runAsUser", "runAsGroup"].into_iter().for_each(|key| context.when(key, id));
    context.at("supplementalGroups").items().for_each(|group| id(&group));
    let mut seen = Seen::default();
    for sysctl in context.at("sysctls").items() {
        sysctl.required_name("name", names::sysctl);
        sysctl.unique("name", &mut seen);
    }
    context.when("fsGroupChangePolicy", |policy| policy.choice(""));
    context.when("seccompProfile", seccomp);
    context.when("appArmorProfile", app_armor);
}

pub fn of_container(context: &Field) {
    ["runAsUser", "runAsGroup"].into_iter().for_each(|key| context.when(key, id));
    context.when("seccompProfile", seccomp);
    if context.get("allowPrivilegeEscalation") == false {
        if context.get("privileged").is_true() {
            context.invalid("", "cannot set `allowPrivilegeEscalation` to false and `privileged` to true");
        }
        if context.get("capabilities.add").items().contains(&"CAP_SYS_ADMIN".into()) {
            context.invalid("", "cannot set `allowPrivilegeEscalation` to false and `capabilities.Add` CAP_SYS_ADMIN");
        }
    }
    context.when("appArmorProfile", app_armor);
}

fn id(number: &Field) {
    number.between("", 0, i32::MAX.into());
}

const PROFILE_TYPES: [&str; 3] = ["Localhost", "RuntimeDefault", "Unconfined"];
const FILE: &str = "localhostProfile";

fn seccomp(profile: &Field) {
    profile.required_choice("type", &PROFILE_TYPES, "type is required when seccompProfile is set");
    match (profile.text("type") == "Localhost", profile.get(FILE).is_null()) {
        (true, true) => profile.missing(FILE, "must be set when seccomp type is Localhost"),
        (true, false) => profile.name(FILE, names::relative_path),
        (false, false) => {
            profile.invalid_as(FILE, &profile.shown(""), "can only be set when seccomp type is Localhost")
        }
        (false, true) => {}
    }
}

fn app_armor(profile: &Field) {
    profile.required_choice("type", &PROFILE_TYPES, "type is required when appArmorProfile is set");
    match profile.text("type") {
        "Localhost" if !profile.has(FILE) => profile.missing(FILE, "must be set when AppArmor type is Localhost"),
        "RuntimeDefault" | "Unconfined" if profile.has(FILE) => {
            profile.invalid(FILE, "can only be set when AppArmor type is Localhost");
        }
        _ => {}
    }
}
