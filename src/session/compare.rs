//! Two variants of a manifest that run the same commands on one clock.

use super::journey::{Journey, Traveller, advance, own};
use super::{Position, Session};
use crate::manifest::diff;
use crate::manifest::time::{SECOND, Time};
use crate::words::marked;

const COMPARED_FILE: &str = "app.yaml";
/// How long both variants get to come up before the commands start, and the steps that each may take for it.
const LONGEST_START: Time = 120 * SECOND;
const MAX_START_STEPS: u64 = 20_000;

const MANIFEST: &str = include_str!("compare.yaml");
const STRATEGY: &str = "    type: RollingUpdate\n";
const PROBE: &str = "          readinessProbe:\n            httpGet: {path: /ready, port: 8080}\n            initialDelaySeconds: 3\n            periodSeconds: 2\n";
const PRE_STOP: &str = "          lifecycle:\n            preStop:\n              sleep: {seconds: 5}\n";

#[derive(Clone, PartialEq)]
pub struct Comparison {
    pub titles: [&'static str; 2],
    pub manifests: [String; 2],
    pub commands: String,
}

/// The first variant is the second with one passage replaced.
pub struct Preset {
    pub name: &'static str,
    titles: [&'static str; 2],
    passage: &'static str,
    replacement: &'static str,
    release: &'static str,
}

pub const PRESETS: [Preset; 3] = [
    Preset {
        name: marked("Strategy"),
        titles: ["Recreate", "RollingUpdate"],
        passage: STRATEGY,
        replacement: "    type: Recreate\n",
        release: "demo:v2",
    },
    Preset {
        name: marked("Readiness probe"),
        titles: [marked("No probe"), marked("With a probe")],
        passage: PROBE,
        replacement: "",
        release: "demo:slow",
    },
    Preset {
        name: "preStop",
        titles: [marked("No preStop"), marked("With preStop")],
        passage: PRE_STOP,
        replacement: "",
        release: "demo:v2",
    },
];

impl Preset {
    pub fn comparison(&self) -> Comparison {
        Comparison {
            titles: self.titles,
            manifests: [MANIFEST.replace(self.passage, self.replacement), MANIFEST.into()],
            commands: commands(Some("web"), &["kubectl set image deployment/web web=", self.release].concat()),
        }
    }
}

fn commands(service: Option<&str>, release: &str) -> String {
    let traffic = service.map(|name| ["lab traffic service/", name, " --rate 20\n"].concat());
    [&traffic.unwrap_or_default(), release, "\n"].concat()
}

impl Comparison {
    /// Two copies of a manifest, for the user to make different, and commands that roll out what it holds.
    pub fn of(manifest: &str) -> Comparison {
        let mut session = Session::new(0);
        session.write_file(COMPARED_FILE, manifest);
        let objects = session.query(&["kubectl apply --dry-run=client -o name -f ", COMPARED_FILE].concat()).output;
        let first = |prefix: &str| objects.lines().find_map(|line| line.strip_prefix(prefix));
        let restart = ["kubectl rollout restart deployment/", first("deployment.apps/").unwrap_or("NAME")].concat();
        Comparison {
            titles: [marked("Variant A"), marked("Variant B")],
            manifests: [manifest.into(), manifest.into()],
            commands: commands(first("service/"), &restart),
        }
    }

    /// For each variant, the lines that the other lacks, with their numbers.
    pub fn differences(&self) -> [Vec<(usize, &str)>; 2] {
        let [first, second] = &self.manifests;
        diff::differing_lines(first, second)
    }

    /// Applies each variant to a new session, lets both come up, and starts the commands on both at the same moment.
    pub async fn start(&self, sides: [&Traveller<'_>; 2]) {
        for (side, manifest) in sides.iter().zip(&self.manifests) {
            own(side).write_file(COMPARED_FILE, manifest);
            own(side).start(1, &["kubectl apply -f ", COMPARED_FILE].concat());
        }
        let (mut time, mut is_endless) = (0, false);
        while time < LONGEST_START && !is_endless && (time == 0 || !sides.iter().all(|side| is_rolled_out(&own(side))))
        {
            time += 5 * SECOND;
            for side in sides {
                is_endless = is_endless || !advance(side, time, MAX_START_STEPS).await;
            }
        }
        let time = own(sides[0]).now().max(own(sides[1]).now());
        for side in sides {
            advance(side, time, u64::MAX).await;
        }
        sides.iter().for_each(|side| _ = own(side).start(1, &self.commands));
    }
}

fn is_rolled_out(side: &Session) -> bool {
    let scene = side.cluster().outline();
    let mut newest = scene.workloads.iter().flat_map(|workload| &workload.groups).filter(|group| group.is_newest);
    newest.all(|group| group.available >= group.desired)
}

/// Makes a journey on both sides, and leaves both where the shorter one ended. False if neither moved.
pub async fn move_together(sides: [&Traveller<'_>; 2], journey: Journey) -> bool {
    let start = own(sides[0]).now();
    let mut nearest: Option<Time> = None;
    for side in sides {
        // The sides share times but not steps, so a move within one millisecond does not count.
        let (mut left, mut here) = (None, own(side).position());
        while here.time == start && left.replace(here) != Some(here) {
            journey.go(side).await;
            here = own(side).position();
        }
        let distance = here.time.abs_diff(start);
        if distance > 0 && nearest.is_none_or(|time| distance < time.abs_diff(start)) {
            nearest = Some(here.time);
        }
    }
    for side in sides {
        Journey::Seek(Position::at(nearest.unwrap_or(start))).go(side).await;
    }
    nearest.is_some()
}
