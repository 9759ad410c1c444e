//! The `ImageProfile` format: checking one, and merging those that match an image.

use std::rc::Rc;

use serde_json::Value;

use super::Reference;
use crate::api::model::{count, seconds, strings};
use crate::api::{ApiError, Cause, Quantity, kinds};
use crate::manifest::json::{Json, compact};
use crate::manifest::time::Time;

const USUAL_REQUEST_TIME: Time = 10;

/// What a container of one image does.
#[derive(Default)]
pub struct Profile {
    pub reference: Reference,
    /// Some profile says what the image runs. Otherwise it is assumed healthy.
    pub is_known: bool,
    pub pull_error: Option<PullError>,
    pub command: Vec<String>,
    pub ports: Vec<u16>,
    /// The first that applies answers.
    pub paths: Vec<PathRule>,
    pub other_paths_status: u16,
    pub error_percent: u32,
    /// How long it works on a request from `lab traffic`.
    pub request_time: Time,
    /// The milliseconds of CPU that a request costs it.
    pub request_cpu: u64,
    pub startup: Time,
    pub crash_after: Option<Time>,
    pub hang_after: Option<Time>,
    /// `None` ignores SIGTERM.
    pub shutdown: Option<Time>,
    pub memory: u64,
    pub configuration_paths: Vec<String>,
    pub body: Rc<str>,
    /// While this file exists, it is the body of `/`.
    pub index_file: Option<String>,
    /// At SIGTERM it stops listening, and exits once the requests in hand are done.
    pub finishes_requests: bool,
    /// `host:port`
    pub dependencies: Vec<String>,
    /// The database schema versions that it works with; none if it has no database.
    pub schemas: Vec<u32>,
    pub migrates_to: Option<u32>,
    pub mysql: Option<Mysql>,
    /// It must be merged again for each container's variables.
    pub reads_environment: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mysql {
    Client,
    /// It has the client too.
    Server,
}

#[derive(Clone, Copy)]
pub enum PullError {
    NotFound,
    Unauthorized,
}

pub struct PathRule {
    pub path: String,
    pub status: u16,
    pub while_file_exists: Option<String>,
    pub while_dependency_down: bool,
}

impl Profile {
    pub fn merge(
        reference: Reference,
        specs: &mut dyn Iterator<Item = &Value>,
        environment: &[(String, String)],
    ) -> Profile {
        let (mut spec, mut rules, mut reads_environment) = (Value::Null, Vec::new(), false);
        let variable = |name: &str| environment.iter().rfind(|set| set.0 == name).map(|set| set.1.as_str());
        for layer in specs.filter(|layer| reference.matches(layer["image"].text())) {
            let condition = layer["whenEnv"].text().split_once('=');
            reads_environment |= condition.is_some() || layer.get("dependsOn").is_some();
            if condition
                .is_some_and(|(name, wanted)| variable(name).is_none_or(|value| !value.eq_ignore_ascii_case(wanted)))
            {
                continue;
            }
            layer.entries().for_each(|(field, value)| spec.put(field, value.clone()));
            rules.splice(0..0, layer["paths"].items());
        }
        let status = |status: &Value| status.as_u64().unwrap_or(200) as u16;
        let rule = |rule: &Value| PathRule {
            path: rule["path"].text().to_owned(),
            status: status(&rule["status"]),
            while_file_exists: rule["whileFileExists"].as_str().map(str::to_owned),
            while_dependency_down: rule["whileDependencyDown"].is_true(),
        };
        Profile {
            is_known: spec.get("ports").or(spec.get("command")).is_some(),
            pull_error: spec["pullError"].as_str().map(|error| match error {
                "NotFound" => PullError::NotFound,
                _ => PullError::Unauthorized,
            }),
            command: strings(&spec["command"]),
            ports: spec["ports"].items().iter().map(|port| count(port) as u16).collect(),
            paths: rules.into_iter().map(rule).collect(),
            other_paths_status: status(&spec["otherPathsStatus"]),
            error_percent: count(&spec["errorPercent"]),
            request_time: spec["requestMilliseconds"].as_u64().unwrap_or(USUAL_REQUEST_TIME),
            request_cpu: spec["requestCpuMilliseconds"].as_u64().unwrap_or(USUAL_REQUEST_TIME),
            startup: seconds(&spec["startupSeconds"]),
            crash_after: spec.get("crashAfterSeconds").map(seconds),
            hang_after: spec.get("hangAfterSeconds").map(seconds),
            shutdown: (!spec["ignoresSigterm"].is_true()).then(|| seconds(&spec["shutdownSeconds"])),
            memory: Quantity::parse(spec["memory"].text()).map_or(0, |memory| memory.whole() as u64),
            configuration_paths: strings(&spec["configurationPaths"]),
            body: format!("{} {}\n", reference.short_name(), reference.tag).into(),
            finishes_requests: spec["finishesRequests"].is_true(),
            dependencies: spec["dependsOn"]
                .items()
                .iter()
                .filter_map(|written| address_in(written.text(), &variable))
                .collect(),
            schemas: spec["schemaVersions"].items().iter().map(count).collect(),
            migrates_to: spec.get("migratesTo").map(count),
            mysql: spec["mysql"].as_str().map(|role| if role == "Server" { Mysql::Server } else { Mysql::Client }),
            index_file: spec["indexFile"].as_str().map(str::to_owned),
            reads_environment,
            reference,
        }
    }
}

/// The `host:port` of an address, a URL, or a `$(VARIABLE)` that holds either. An unset variable gives none.
fn address_in<'a>(written: &'a str, variable: &dyn Fn(&str) -> Option<&'a str>) -> Option<String> {
    let name = written.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    let text = name.map_or(Some(written), variable)?;
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let address = rest.split(['/', '?']).next()?.rsplit('@').next().filter(|address| !address.is_empty())?;
    let usual =
        [("mysql", 3306), ("postgresql", 5432), ("redis", 6379)].into_iter().find(|known| scheme.ends_with(known.0));
    Some(if address.contains(':') {
        address.to_owned()
    } else {
        format!("{address}:{}", usual.map_or(80, |known| known.1))
    })
}

pub fn check(document: &Value) -> Result<(), ApiError> {
    let mut causes = Vec::new();
    check_fields(&document["spec"], "spec", "image", &mut causes);
    for (place, rule) in document.at("spec.paths").items().iter().enumerate() {
        check_fields(rule, &format!("spec.paths[{place}]"), "path", &mut causes);
    }
    if causes.is_empty() {
        return Ok(());
    }
    Err(ApiError::invalid(kinds::IMAGE_PROFILE, document.at("metadata.name").text(), causes))
}

/// `required` also tells which kind of object this is.
fn check_fields(holder: &Value, at: &str, required: &str, causes: &mut Vec<Cause>) {
    if holder[required].is_null() {
        causes.push(Cause { field: format!("{at}.{required}"), detail: "Required value".to_owned() });
    }
    for (field, value) in holder.entries() {
        let within = |value: &Value, least: i64, most: i64| {
            value.as_i64().is_some_and(|number| (least..=most).contains(&number))
        };
        let all = |is_right: &dyn Fn(&Value) -> bool| value.is_array() && value.items().iter().all(is_right);
        let (is_right, rule) = match (required, field.as_str()) {
            ("image", "image" | "indexFile") | ("path", "whileFileExists") => {
                (!value.text().is_empty(), "must be text")
            }
            ("image", "pullError") => {
                (value == "NotFound" || value == "Unauthorized", "must be NotFound or Unauthorized")
            }
            ("image", "command" | "configurationPaths" | "dependsOn") => {
                (all(&Value::is_string), "must be a list of text")
            }
            ("image", "ports") => (all(&|port| within(port, 1, 65535)), "must be a list of numbers from 1 to 65535"),
            ("image", "paths") => (value.is_array(), "must be a list"),
            ("image", "otherPathsStatus") | ("path", "status") => (within(value, 200, 599), "must be from 200 to 599"),
            ("image", "errorPercent") => (within(value, 0, 100), "must be from 0 to 100"),
            (
                "image",
                "startupSeconds"
                | "crashAfterSeconds"
                | "hangAfterSeconds"
                | "shutdownSeconds"
                | "requestMilliseconds"
                | "requestCpuMilliseconds",
            ) => (within(value, 0, i32::MAX.into()), "must be a whole number, 0 or more"),
            ("image", "whenEnv") => (value.text().contains('='), "must be NAME=VALUE"),
            ("image", "mysql") => (value == "Client" || value == "Server", "must be Client or Server"),
            ("image", "schemaVersions") => {
                (all(&|version| within(version, 1, 1 << 30)), "must be a list of whole numbers above 0")
            }
            ("image", "migratesTo") => (within(value, 1, 1 << 30), "must be a whole number above 0"),
            ("image", "ignoresSigterm" | "finishesRequests") | ("path", "whileDependencyDown") => {
                (value.is_boolean(), "must be true or false")
            }
            ("image", "memory") => (Quantity::parse(value.text()).is_ok(), "must be a quantity, such as 200Mi"),
            ("path", "path") => (value.text().starts_with('/'), "must start with /"),
            _ => (false, "no such field"),
        };
        if !is_right {
            causes.push(Cause {
                field: format!("{at}.{field}"),
                detail: format!("Invalid value: {}: {rule}", compact(value)),
            });
        }
    }
}
