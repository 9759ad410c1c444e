//! ConfigMaps and Secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use super::{METADATA_ONLY, Rules, fill, metadata};
use crate::api::conform::json_type;
use crate::api::field::Field;
use crate::api::names;
use crate::manifest::json::{Json, decoder_error};

const MAX_DATA_BYTES: usize = 1 << 20;

pub const CONFIG_MAP: Rules = Rules { validate: validate_config_map, ..METADATA_ONLY };
pub const SECRET: Rules = Rules { default: default_secret, validate: validate_secret, ..METADATA_ONLY };

fn validate_config_map(root: &Field, old: Option<&Value>) {
    keep_frozen(root, old);
    let size = data_size(&root.at("data")) + data_size(&root.at("binaryData")) / 4 * 3;
    for (key, entry) in root.at("data").entries().filter(|(key, _)| root.get("binaryData").get(key).is_some()) {
        entry.invalid_as("", &format!("\"{key}\""), "duplicate of key present in binaryData");
    }
    metadata::at_most_bytes(root, "[]", size, MAX_DATA_BYTES);
}

fn default_secret(document: &mut Value, _: Option<&Value>) {
    fill(document, "type=Opaque");
    for (key, text) in document.unset("stringData").entries() {
        document.slot("data").put(key, BASE64.encode(text.text()).into());
    }
}

fn validate_secret(root: &Field, old: Option<&Value>) {
    root.immutable("type", old);
    keep_frozen(root, old);
    metadata::at_most_bytes(root, "data", data_size(&root.at("data")) / 4 * 3, MAX_DATA_BYTES);
    let is_absent = |key: &&str| root.get("data").get(key).is_none();
    let needed: &[&str] = match root.text("type").strip_prefix("kubernetes.io/") {
        Some("tls") => &["tls.crt", "tls.key"],
        Some("dockerconfigjson") => &[".dockerconfigjson"],
        Some("dockercfg") => &[".dockercfg"],
        Some("ssh-auth") => &["ssh-privatekey"],
        Some("basic-auth") if ["username", "password"].iter().all(is_absent) => &["username", "password"],
        _ => &[],
    };
    for key in needed.iter().filter(|key| is_absent(key)) {
        root.missing(&format!("data[{key}]"), "");
    }
    if let [key @ (".dockerconfigjson" | ".dockercfg")] = needed
        && let Some(why) = root.get("data").get(key).and_then(unreadable_json)
    {
        root.invalid_as(&format!("data[{key}]"), "\"<secret contents redacted>\"", &why);
    }
    const ACCOUNT: &str = "kubernetes.io/service-account.name";
    if root.text("type") == "kubernetes.io/service-account-token"
        && root.get("metadata.annotations")[ACCOUNT].text().is_empty()
    {
        root.missing(&format!("metadata.annotations[{ACCOUNT}]"), "");
    }
    if root.text("type") == "kubernetes.io/tls" {
        let is_pem = |key: &str| decoded(&root.get("data")[key]).is_some_and(|text| text.contains("-----BEGIN "));
        if let Some((_, noun)) = [("tls.crt", "certificate"), ("tls.key", "key")].iter().find(|(key, _)| !is_pem(key)) {
            root.warn_plainly(format!("tls: failed to find any PEM data in {noun} input"));
        }
    }
}

fn decoded(encoded: &Value) -> Option<String> {
    Some(String::from_utf8_lossy(&BASE64.decode(encoded.text()).ok()?).into_owned())
}

fn unreadable_json(encoded: &Value) -> Option<String> {
    let text = decoded(encoded)?;
    match serde_json::from_str(&text) {
        Ok(Value::Object(_) | Value::Null) => None,
        Ok(other) => Some(format!(
            "json: cannot unmarshal {} into Go value of type map[string]interface {{}}",
            json_type(&other)
        )),
        Err(error) => Some(decoder_error(&error, &text)),
    }
}

/// Checks the keys, and gives the length of all the values.
fn data_size(data: &Field) -> usize {
    let mut size = 0;
    for (key, entry) in data.entries() {
        entry.name_as("", key, names::config_key);
        size += entry.text("").len();
    }
    size
}

fn keep_frozen(root: &Field, old: Option<&Value>) {
    for key in ["immutable", "data", "binaryData"] {
        if old.is_some_and(|old| old["immutable"].is_true() && old[key] != *root.get(key)) {
            root.forbidden(key, "field is immutable when `immutable` is set");
        }
    }
}
