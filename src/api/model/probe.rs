//! Probes and lifecycle hooks, and the ports that they name.

use std::fmt;

use serde_json::Value;

use super::{count, seconds, strings};
use crate::manifest::json::Json;
use crate::manifest::time::Time;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProbeKind {
    Startup,
    Readiness,
    Liveness,
}

pub struct Probe {
    pub handler: Handler,
    pub initial_delay: Time,
    pub period: Time,
    pub timeout: Time,
    pub success_threshold: u32,
    pub failure_threshold: u32,
    pub grace: Option<Time>,
}

/// What a probe or a lifecycle hook does.
pub enum Handler {
    Http { port: Port, path: String, is_tls: bool },
    Tcp(Port),
    Grpc(Port),
    Exec(Vec<String>),
    Sleep(Time),
}

#[derive(Clone, PartialEq)]
pub enum Port {
    Number(u16),
    Name(String),
}

impl ProbeKind {
    pub const ALL: [ProbeKind; 3] = [ProbeKind::Startup, ProbeKind::Readiness, ProbeKind::Liveness];

    pub fn title(self) -> &'static str {
        ["Startup", "Readiness", "Liveness"][self as usize]
    }

    pub fn word(self) -> &'static str {
        ["startup", "readiness", "liveness"][self as usize]
    }
}

impl Probe {
    pub(super) fn read(probe: &Value) -> Option<Probe> {
        Some(Probe {
            handler: Handler::read(probe)?,
            initial_delay: seconds(&probe["initialDelaySeconds"]),
            period: seconds(&probe["periodSeconds"]),
            timeout: seconds(&probe["timeoutSeconds"]),
            success_threshold: count(&probe["successThreshold"]),
            failure_threshold: count(&probe["failureThreshold"]),
            grace: probe.get("terminationGracePeriodSeconds").map(seconds),
        })
    }
}

impl Handler {
    pub(super) fn read(holder: &Value) -> Option<Handler> {
        holder.entries().find_map(|(name, action)| {
            let port = || Port::read(&action["port"]);
            Some(match name.as_str() {
                "httpGet" => Handler::Http {
                    port: port(),
                    path: format!("/{}", action["path"].text().trim_start_matches('/')),
                    is_tls: action["scheme"].text() == "HTTPS",
                },
                "tcpSocket" => Handler::Tcp(port()),
                "grpc" => Handler::Grpc(port()),
                "exec" => Handler::Exec(strings(&action["command"])),
                "sleep" => Handler::Sleep(seconds(&action["seconds"])),
                _ => return None,
            })
        })
    }

    pub fn port(&self) -> Option<&Port> {
        match self {
            Handler::Http { port, .. } | Handler::Tcp(port) | Handler::Grpc(port) => Some(port),
            Handler::Exec(_) | Handler::Sleep(_) => None,
        }
    }
}

impl Port {
    pub fn read(port: &Value) -> Port {
        port.as_str().map_or(Port::Number(count(port) as u16), |name| Port::Name(name.to_owned()))
    }
}

impl fmt::Display for Port {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Port::Number(number) => number.fmt(out),
            Port::Name(name) => out.write_str(name),
        }
    }
}
