//! What the API server does to a document that is written, as far as that needs no other object.

use serde_json::Value;

use super::conform::{conform, decoding_error};
use super::field::{Field, Report};
use super::rules::{self, metadata};
use super::{ApiError, Kind, kinds};
use crate::manifest::json::Json;
use crate::manifest::text::{Seen, quote};

/// What a write does about fields that the schema does not have.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum FieldValidation {
    Strict,
    #[default]
    Warn,
    Ignore,
}

/// Checks the schema, fills in defaults and validates. `old` is the object that is being replaced. Gives the warnings.
pub fn admit(
    kind: &Kind,
    document: &mut Value,
    old: Option<&Value>,
    validation: FieldValidation,
) -> Result<Vec<String>, ApiError> {
    let written = document.clone();
    let mut warnings = decode_as(kind, document, validation)?;
    let report = inspect_as_written(kind, document, &written, old);
    if !report.causes.is_empty() {
        return Err(ApiError::invalid(kind, document.at("metadata.name").text(), report.causes));
    }
    if old.is_none() {
        rules::start_status(kind, document);
    }
    let mut seen = Seen::default();
    warnings.extend(report.warnings.into_iter().filter(|warning| !seen.repeats(warning)));
    Ok(warnings)
}

fn decode_as(kind: &Kind, document: &mut Value, validation: FieldValidation) -> Result<Vec<String>, ApiError> {
    for (key, value) in [("apiVersion", kind.api_version()), ("kind", kind.kind.to_owned())] {
        if document[key].text().is_empty() {
            document.put(key, value.into());
        }
    }
    let misfits = conform(document);
    let (api_version, name) = (document["apiVersion"].text(), document["kind"].text());
    let error = if Kind::of(api_version, name) == Some(kind) {
        decoding_error(&misfits, validation == FieldValidation::Strict)
    } else {
        let scheme = "pkg/api/legacyscheme/scheme.go:30";
        Some(format!("no kind {} is registered for version {} in scheme \"{scheme}\"", quote(name), quote(api_version)))
    };
    if let Some(error) = error {
        let version = quote(api_version.rsplit('/').next().unwrap_or_default());
        return Err(ApiError::bad_request(format!(
            "{name} in version {version} cannot be handled as a {}: {error}",
            kind.kind
        )));
    }
    Ok(misfits.into_iter().filter(|_| validation == FieldValidation::Warn).map(|misfit| misfit.message).collect())
}

/// Fills in the defaults of a document that fits the schema, and finds all that is wrong with it.
pub fn inspect(kind: &Kind, document: &mut Value, old: Option<&Value>) -> Report {
    inspect_as_written(kind, document, &Value::Null, old)
}

fn inspect_as_written(kind: &Kind, document: &mut Value, written: &Value, old: Option<&Value>) -> Report {
    let rules = rules::of(kind);
    (rules.default)(document, old);
    let mut report = Field::check(document, written, &|root| {
        metadata::validate(&root.at("metadata"), rules.name, old);
        (rules.validate)(root, old);
        root.check_every_choice();
    });
    if kind != kinds::SERVICE
        && old.is_some_and(|old| old.get("spec").is_some() && !kind.is_new_generation(old, document))
    {
        report.warnings.clear();
    }
    report
}
