//! `lab fault`.

use super::{Call, Outcome, Verb};
use crate::api::kinds;
use crate::cluster::Fault;
use crate::manifest::text::quote;

pub const VERBS: &[Verb] = &[Verb {
    name: "fault",
    usage: "pod/NAME unready|hang|crash|heal",
    summary: "Break a pod's app, or mend it. Its probes notice in their own time.",
    run,
}];

fn run(call: &mut Call) -> Outcome<String> {
    let (pod, word) = (call.name_of(kinds::POD, 1)?, call.words.concat());
    let fault = Fault::ALL.into_iter().find(|fault| fault.word() == word);
    if fault.is_none() && word != "heal" {
        return Err(call.misuse(&format!("there is no fault {}", quote(&word))));
    }
    if !call.context.cluster.set_fault(&call.namespace, pod, fault)? {
        call.context.io.eprintln(&format!("Warning: {pod} has no probe for this, so Kubernetes will not notice"));
    }
    let result = match fault {
        Some(Fault::Unready) => "now fails its readiness checks",
        Some(Fault::Hang) => "now hangs",
        Some(Fault::Crash) => "now crashes",
        None => "healed",
    };
    Ok(format!("pod/{pod} {result}"))
}
