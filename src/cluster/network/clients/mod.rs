//! The network programs that containers have.

mod http;
mod names;

use crate::cluster::Cluster;
use crate::cluster::store::Id;
use crate::manifest::time::Time;
use crate::shell::{Files, Io};

pub const CLIENTS: [&str; 5] = ["wget", "curl", "nslookup", "host", "hostname"];

/// All that a program will do, worked out when it starts.
#[derive(Clone, Default)]
pub struct Reply {
    /// When it ends.
    pub at: Time,
    io: Io,
    status: i32,
    download: Option<Download>,
}

/// A file to save once the rest has been printed.
#[derive(Clone)]
struct Download {
    path: String,
    text: String,
    /// What is said if that works.
    report: String,
    /// Otherwise: the status, and the words before the cause if any are said.
    failure: (i32, Option<String>),
}

impl Reply {
    /// Prints and saves, and gives the status.
    pub fn deliver(self, files: &mut dyn Files, io: &mut Io) -> i32 {
        self.io.output.iter().for_each(|(stream, bytes)| io.write(*stream, bytes));
        let Some(Download { path, text, report, failure }) = self.download else { return self.status };
        if let Err(cause) = files.write(&path, text.as_bytes(), false) {
            failure.1.iter().for_each(|lead| io.eprintln(&format!("{lead}: {cause}")));
            return failure.0;
        }
        report.lines().for_each(|line| io.eprintln(line));
        self.status
    }

    fn fail(&mut self, status: i32, message: &str) {
        self.io.eprintln(message);
        self.status = status;
    }
}

impl Cluster {
    /// Runs in a pod or, with `None`, on the user's machine.
    pub(in crate::cluster) fn run_client(&mut self, from: Option<Id>, argv: &[String]) -> Reply {
        let mut reply = Reply { at: self.now(), ..Reply::default() };
        let words: Vec<&str> = argv.iter().map(String::as_str).collect();
        match (&words[..], from) {
            (["wget", arguments @ ..], _) => self.wget(from, arguments, &mut reply),
            (["curl", arguments @ ..], _) => self.curl(from, arguments, &mut reply),
            (["hostname"] | ["hostname", "-s"], Some(pod)) => reply.io.println(self.hostname(pod)),
            (["hostname", "-f"], Some(pod)) => reply.io.println(&self.full_hostname(pod)),
            (["hostname", "-i"], Some(pod)) => {
                self.pods[pod].ip.iter().for_each(|ip| reply.io.println(&ip.to_string()))
            }
            (["nslookup", name], Some(pod)) => self.nslookup(pod, name, &mut reply),
            (["host", name], Some(pod)) => self.host(pod, name, &mut reply),
            _ => reply.fail(1, &format!("{}: this form is not simulated in Rollout Lab", words[0])),
        }
        reply
    }
}
