//! `kubectl create configmap` and `kubectl create secret`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256};

use super::{generate, name};
use crate::api::names;
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::compact;
use crate::manifest::yaml::decode_text;

type Entries = Vec<(String, Vec<u8>)>;

pub fn config_map(call: &mut Call) -> Outcome {
    let document = config_map_of(name(call)?, Sources::of(call)?.entries(call, "ConfigMap")?)?;
    generate(call, kinds::CONFIG_MAP, document, "configmap:")
}

pub fn config_map_of(name: &str, entries: Entries) -> Outcome<Value> {
    let (name, mut document) = (quote(name), object! {});
    for (key, bytes) in entries {
        if ["data", "binaryData"].iter().any(|field| document[field].get(&key).is_some()) {
            let key = quote(&key);
            return Err(format!(
                "cannot add key {key}, another key by that name already exists in Data for ConfigMap {name}"
            )
            .into());
        }
        match String::from_utf8(bytes) {
            Ok(text) => document.slot("data").put(&key, text.into()),
            Err(binary) => document.slot("binaryData").put(&key, BASE64.encode(binary.as_bytes()).into()),
        }
    }
    Ok(document)
}

pub fn generic_secret(call: &mut Call) -> Outcome {
    name(call)?;
    secret(call, call.args.value("type"), Sources::of(call)?.entries(call, "Secret")?)
}

pub fn registry_secret(call: &mut Call) -> Outcome {
    let (user, password) = (call.args.text("docker-username"), call.args.text("docker-password"));
    if user.is_empty() || password.is_empty() {
        let needed = "--docker-username, --docker-password and --docker-server";
        return Err(format!("either --from-file or the combination of {needed} is required").into());
    }
    let server = quote(call.args.value("docker-server").unwrap_or("https://index.docker.io/v1/"));
    let email = call.args.value("docker-email").map(|email| format!("\"email\":{},", quote(email))).unwrap_or_default();
    let (auth, user, password) =
        (BASE64.encode(format!("{user}:{password}").as_bytes()), Value::from(user), Value::from(password));
    let config =
        format!(r#"{{"auths":{{{server}:{{"username":{user},"password":{password},{email}"auth":"{auth}"}}}}}}"#);
    secret(call, Some("kubernetes.io/dockerconfigjson"), vec![(".dockerconfigjson".to_owned(), config.into_bytes())])
}

fn secret(call: &mut Call, secret_type: Option<&str>, entries: Entries) -> Outcome {
    generate(call, kinds::SECRET, secret_of(secret_type, entries)?, "secret")
}

pub fn secret_of(secret_type: Option<&str>, entries: Entries) -> Outcome<Value> {
    let mut document = object! {"type": secret_type};
    for (key, bytes) in entries {
        if document["data"].get(&key).is_some() {
            return Err(format!("cannot add key {key}, another key by that name already exists").into());
        }
        document.slot("data").put(&key, BASE64.encode(bytes.as_slice()).into());
    }
    Ok(document)
}

/// The name with a hash of the content after it. `hashed_as` stands for the name in what is hashed.
pub fn hashed_name(document: &Value, hashed_as: &str) -> String {
    let mut content =
        object! {"kind": document["kind"].clone(), "name": hashed_as, "binaryData": document["binaryData"].clone()};
    *content.slot("data") = document["data"].clone();
    if document["kind"] == "Secret" {
        content.put("type", document["type"].text().into());
    }
    // Hexadecimal, with other letters for the vowels and the digits that look like them.
    let letter = |digit: u8| char::from(b"gh2k456789mbcdtf"[usize::from(digit)]);
    let hash: String =
        Sha256::digest(compact(&content))[..5].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(letter).collect();
    format!("{}-{hash}", document.at("metadata.name").text())
}

/// Where keys and values come from.
pub struct Sources {
    pub files: Vec<String>,
    pub literals: Vec<String>,
    pub env_files: Vec<String>,
}

impl Sources {
    fn of(call: &Call) -> Outcome<Sources> {
        let [files, literals, env_files] =
            [call.args.list("from-file"), call.args.all("from-literal"), call.args.list("from-env-file")]
                .map(|values| values.into_iter().map(str::to_owned).collect::<Vec<_>>());
        if !env_files.is_empty() && files.len() + literals.len() > 0 {
            return Err("from-env-file cannot be combined with from-file or from-literal".into());
        }
        Ok(Sources { files, literals, env_files })
    }

    pub fn entries(&self, call: &Call, kind: &str) -> Outcome<Entries> {
        let mut entries = Entries::new();
        for source in &self.files {
            add_files(call, source, &mut entries)?;
        }
        for literal in &self.literals {
            let pair = literal.split_once('=').filter(|(key, _)| !key.is_empty());
            let (key, value) = pair.ok_or_else(|| format!("invalid literal source {literal}, expected key=value"))?;
            entries.push((key.to_owned(), value.into()));
        }
        for path in &self.env_files {
            for line in decode_text(&read(call, path)?)
                .lines()
                .map(str::trim_start)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
            {
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                entries.push((key.to_owned(), value.into()));
            }
        }
        for (key, _) in &entries {
            let complaints = names::config_key(key).join(",");
            if !complaints.is_empty() {
                return Err(format!("{} is not a valid key name for a {kind}: {complaints}", quote(key)).into());
            }
        }
        Ok(entries)
    }
}

fn read(call: &Call, path: &str) -> Result<Vec<u8>, String> {
    call.files.read(path).ok_or_else(|| format!("error reading {path}: no such file or directory"))
}

/// `FILE`, `KEY=FILE`, or a folder for all the files in it.
fn add_files(call: &Call, source: &str, entries: &mut Entries) -> Result<(), String> {
    let (key, path) = match source.split_once('=') {
        Some(("", path)) => return Err(format!("key name for file path {path} missing")),
        Some((key, "")) => return Err(format!("file path for key name {key} missing")),
        Some((key, path)) => (Some(key), path),
        None => (None, source),
    };
    match (call.files.list(path), key) {
        (Some(_), Some(_)) => return Err("cannot give a key name for a directory path".to_owned()),
        (Some(names), None) => {
            entries.extend(
                names
                    .into_iter()
                    .filter_map(|name| call.files.read(&format!("{path}/{name}")).map(|bytes| (name, bytes))),
            );
        }
        (None, _) => entries.push((key.or(path.rsplit('/').next()).unwrap_or(path).to_owned(), read(call, path)?)),
    }
    Ok(())
}
