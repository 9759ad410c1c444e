//! The foot of a Job's or a CronJob's card.

use rollout_lab::cluster::scene::{BatchState, BatchView, WorkloadView};
use rollout_lab::words::say;

use super::StageProps;
use crate::markup::{Tag, command_button, div, icon, span, tag};

pub fn summary(props: &StageProps, workload: &WorkloadView, batch: &BatchView) -> Tag {
    let (class, shape) = match batch.state {
        BatchState::Running => ("state busy", "creating"),
        BatchState::Suspended => ("state busy", "pause"),
        BatchState::Complete => ("state good", "pass"),
        BatchState::Failed => ("state bad", "crashing"),
    };
    let state = tag("span", class).attr("title", &batch.waiting_for.as_ref().unwrap_or(&batch.words).said());
    let head = div("row heading")
        .child(props.title(workload.kind, &workload.namespace, &workload.name))
        .child(state.child(icon(shape)).child(span("words", &batch.words.said())));
    let (name, kind) = (&workload.name, workload.kind.to_ascii_lowercase());
    let run = |label: &str, command: String| command_button(label, &props.dispatch, &workload.namespace, command);
    let suspends = batch.state != BatchState::Suspended;
    let switch = matches!(batch.state, BatchState::Running | BatchState::Suspended).then(|| {
        let command = format!(r#"kubectl patch {kind}/{name} -p '{{"spec":{{"suspend":{suspends}}}}}'"#);
        run(if suspends { say("Suspend") } else { say("Resume") }, command)
    });
    let by_hand = (kind == "cronjob")
        .then(|| run(say("Run now"), format!("kubectl create job {name}-manual-$(date +%M%S) --from=cronjob/{name}")));
    let foot = div("row wraps").child(span("muted", &batch.facts.said())).maybe(switch).maybe(by_hand);
    div("rollout batch").child(head).child(foot)
}
