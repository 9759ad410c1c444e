//! Ingresses and HTTPRoutes, read into one form: rules that match a request and name its backends.

use serde_json::Value;

use super::{Port, count, strings};
use crate::manifest::json::Json;

#[derive(Default)]
pub struct RouteSpec {
    pub rules: Vec<Rule>,
}

pub struct Rule {
    /// None stands for any. One may start with `*.`.
    pub hosts: Vec<String>,
    /// `None` for an Ingress's default backend.
    pub path: Option<Pattern>,
    pub method: Option<String>,
    pub headers: Vec<(String, Pattern)>,
    pub query: Vec<(String, Pattern)>,
    pub backends: Vec<Backend>,
}

pub enum Pattern {
    Exact(String),
    /// By whole path segments.
    Prefix(String),
    /// With the text that it was written as. An invalid one matches nothing.
    Regex(String, Option<regex_lite::Regex>),
}

pub struct Backend {
    pub service: String,
    pub port: Port,
    pub weight: u32,
}

impl RouteSpec {
    pub fn of_ingress(spec: &Value) -> RouteSpec {
        let rule = |host: &Value, path: Option<Pattern>, backend: &Value| {
            let port = backend.at("service.port");
            let port = Port::read(port.get("name").unwrap_or(&port["number"]));
            let backends = vec![Backend { service: backend.at("service.name").text().to_owned(), port, weight: 1 }];
            let hosts = Vec::from_iter(host.as_str().map(str::to_owned));
            Rule { hosts, path, method: None, headers: Vec::new(), query: Vec::new(), backends }
        };
        let mut rules = Vec::new();
        for host in spec["rules"].items() {
            for path in host.at("http.paths").items() {
                let pattern =
                    Pattern::read(if path["pathType"] == "Exact" { "Exact" } else { "PathPrefix" }, &path["path"]);
                rules.push(rule(&host["host"], Some(pattern), &path["backend"]));
            }
        }
        rules.extend(spec.get("defaultBackend").map(|backend| rule(&Value::Null, None, backend)));
        RouteSpec { rules }
    }

    /// Each match of a rule becomes a rule of its own.
    pub fn of_http_route(spec: &Value) -> RouteSpec {
        let backend = |reference: &Value| Backend {
            service: reference["name"].text().to_owned(),
            port: Port::read(&reference["port"]),
            weight: count(&reference["weight"]),
        };
        let named = |list: &Value| {
            let term =
                |term: &Value| (term["name"].text().to_owned(), Pattern::read(term["type"].text(), &term["value"]));
            list.items().iter().map(term).collect()
        };
        let mut rules = Vec::new();
        for rule in spec["rules"].items() {
            rules.extend(rule["matches"].items().iter().map(|matcher| Rule {
                hosts: strings(&spec["hostnames"]),
                path: Some(Pattern::read(matcher.at("path.type").text(), matcher.at("path.value"))),
                method: matcher["method"].as_str().map(str::to_owned),
                headers: named(&matcher["headers"]),
                query: named(&matcher["queryParams"]),
                backends: rule["backendRefs"].items().iter().map(backend).collect(),
            }));
        }
        RouteSpec { rules }
    }
}

impl Pattern {
    fn read(kind: &str, value: &Value) -> Pattern {
        let text = value.text().to_owned();
        match kind {
            "PathPrefix" => Pattern::Prefix(text),
            "RegularExpression" => {
                Pattern::Regex(text, regex_lite::Regex::new(&format!("^(?:{})$", value.text())).ok())
            }
            _ => Pattern::Exact(text),
        }
    }

    pub fn text(&self) -> &str {
        let (Pattern::Exact(text) | Pattern::Prefix(text) | Pattern::Regex(text, _)) = self;
        text
    }

    pub fn matches(&self, given: &str) -> bool {
        match self {
            Pattern::Exact(text) => given == text,
            Pattern::Prefix(text) => given
                .strip_prefix(text.trim_end_matches('/'))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
            Pattern::Regex(_, regex) => regex.as_ref().is_some_and(|regex| regex.is_match(given)),
        }
    }
}
