//! Getting a container to run: the sandbox, back-off, the pull, and its configuration.

use std::rc::Rc;

use super::container::{Blocked, ContainerId};
use super::room::weight_of_variables;
use super::sync::Action;
use crate::api::model::PullPolicy;
use crate::cluster::events::Note;
use crate::cluster::images::{Profile, PullError, Reference};
use crate::cluster::reasons::Reason;
use crate::cluster::store::Id;
use crate::cluster::{Cluster, delays};
use crate::manifest::text::quote;
use crate::manifest::time::{Time, go_duration};

impl Cluster {
    pub(super) fn make_sandbox(&mut self, id: Id) {
        if !self.assign_address(id) {
            let message = "Failed to create pod sandbox: no IP addresses available in range set";
            self.record(id, Note::warning("FailedCreatePodSandBox", message, "".into()));
            self.interrupt_sync(id);
            self.pods[id].worker.has_failed = true;
            return;
        }
        let wait = self.wait_for(id, delays::SANDBOX);
        self.then(id, &[wait]);
        self.sync_at(id, self.next_relist(id, self.now() + delays::SANDBOX));
    }

    pub(super) fn start_container(&mut self, id: ContainerId, last_exit: Option<Time>) {
        if last_exit.is_some_and(|time| self.backs_off(id, time)) {
            return;
        }
        let (now, spec) = (self.now(), self.container_spec(id).clone());
        let profile = match self.load_profile(&spec.image) {
            Ok(profile) => profile,
            Err(cause) => {
                let image = quote(&spec.image);
                let message =
                    format!("Failed to apply default image tag {image}: couldn't parse image name {image}: {cause}");
                return self.fail_start(id, "InvalidImageName", Note::warning("InspectFailed", "{}", message.into()));
            }
        };
        self.warn_of_missing_pull_secrets(id.pod);
        let back_off = self.container(id).pull_back_off;
        if spec.pull_policy != PullPolicy::Always && self.build_at_hand(id, &profile).is_some() {
            let template = "Container image \"{}\" already present on machine";
            self.record_for(id, Note::normal("Pulled", template, spec.image.clone()));
            self.create_soon(id);
        } else if spec.pull_policy == PullPolicy::Never {
            let template = "Container image \"{}\" is not present with pull policy of Never";
            self.fail_start(id, "ErrImageNeverPull", Note::warning("ErrImageNeverPull", template, spec.image.clone()));
        } else if let Some(cause) =
            self.pull_error(id.pod, &profile).filter(|_| now < back_off.updated + back_off.delay_after(now))
        {
            self.record_for(id, Note::normal("BackOff", "Back-off pulling image \"{}\"", spec.image.clone()));
            self.block(
                id,
                "ImagePullBackOff",
                format!("Back-off pulling image \"{}\": ErrImagePull: {cause}", spec.image),
            );
            self.record_failure(id, "ImagePullBackOff");
        } else {
            self.record_for(id, Note::normal("Pulling", "Pulling image \"{}\"", spec.image.clone()));
            let wait = self.wait_for(id.pod, delays::PULL);
            self.then(id.pod, &[wait, Action::FinishPull(id)]);
        }
    }

    /// The build of the image that the container's node has.
    pub(super) fn build_at_hand(&self, id: ContainerId, profile: &Profile) -> Option<u32> {
        self.images.registry.build_on(&profile.reference, self.node_of(id))
    }

    fn pull_error(&self, pod: Id, profile: &Profile) -> Option<String> {
        self.pull_refusal(pod, profile).map(|error| in_containerd_words(error, &profile.reference))
    }

    fn node_of(&self, id: ContainerId) -> Id {
        self.pods[id.pod].node.unwrap_or_default()
    }

    /// The first restart is at once. Each one after it waits twice as long as the one before.
    fn backs_off(&mut self, id: ContainerId, last_exit: Time) -> bool {
        let (now, delay) = (self.now(), self.container(id).restart_back_off.delay_after(last_exit));
        if now >= last_exit + delay {
            self.container_mut(id).restart_back_off.lengthen(last_exit, now);
            return false;
        }
        let (container, pod) = (self.container_spec(id).name.clone(), self.long_name(id.pod));
        let detail = format!("{container} in pod {pod}");
        self.record_for(id, Note::warning("BackOff", "Back-off restarting failed container {}", detail.into()));
        let wait = go_duration(delay);
        if self.block(
            id,
            "CrashLoopBackOff",
            format!("back-off {wait} restarting failed container={container} pod={pod}"),
        ) {
            self.kubelet_decides(id.pod, Reason::BackingOff { delay });
        }
        true
    }

    pub(super) fn finish_pull(&mut self, id: ContainerId) {
        let (now, image) = (self.now(), self.container_spec(id).image.clone());
        let Ok(profile) = self.load_profile(&image) else { return self.start_container(id, None) };
        if let Some(cause) = self.pull_error(id.pod, &profile) {
            self.container_mut(id).pull_back_off.lengthen(now, now);
            self.record_for(
                id,
                Note::warning("Failed", "Failed to pull image {}", format!("\"{image}\": {cause}").into()),
            );
            self.block(id, "ErrImagePull", cause);
            self.record_failure(id, "ErrImagePull");
            let message = format!("the registry does not serve {image}.").into();
            return self.kubelet_decides(id.pod, Reason::Blocked { reason: "ErrImagePull", message });
        }
        let node = self.node_of(id);
        self.images.registry.pull(&profile.reference, node);
        let template = "Successfully pulled image \"{}\" in 20ms (20ms including waiting). Image size: 3543731 bytes.";
        self.record_for(id, Note::normal("Pulled", template, image));
        self.create_soon(id);
    }

    fn create_soon(&mut self, id: ContainerId) {
        let wait = self.wait_for(id.pod, delays::CONTAINER_START);
        self.then(id.pod, &[wait, Action::Create(id)]);
    }

    pub(super) fn create_container(&mut self, id: ContainerId) {
        let spec = self.container_spec(id).clone();
        let Ok(profile) = self.load_profile(&spec.image) else { return self.start_container(id, None) };
        let has_variables = ["env", "envFrom"].iter().any(|key| !spec.written[key].is_null());
        let environment = if has_variables { self.resolve_environment(id) } else { Ok(Vec::new()) };
        let environment = environment.and_then(|environment| {
            self.claim_room(weight_of_variables(&environment))?;
            Ok(environment)
        });
        match environment {
            Ok(environment) => {
                self.record_for(id, Note::normal("Created", "Created container: {}", spec.name.clone()));
                self.record_for(id, Note::normal("Started", "Started container {}", spec.name.clone()));
                self.then(id.pod, &[Action::AwaitHook(id)]);
                self.launch(id, profile, environment);
            }
            Err(message) => {
                self.record_failure(id, &message);
                self.explain_block(id, "CreateContainerConfigError", message);
            }
        }
    }

    fn fail_start(&mut self, id: ContainerId, reason: &'static str, note: Note) {
        let message = note.template.replace("{}", &note.detail);
        self.record_for(id, note);
        self.record_failure(id, reason);
        self.explain_block(id, reason, message);
    }

    fn record_failure(&mut self, id: ContainerId, cause: &str) {
        self.record_for(id, Note::warning("Failed", "Error: {}", cause.into()));
    }

    pub(super) fn explain_block(&mut self, id: ContainerId, reason: &'static str, message: String) {
        let told: Rc<str> = message.as_str().into();
        if self.block(id, reason, message) {
            self.kubelet_decides(id.pod, Reason::Blocked { reason, message: told });
        }
    }

    /// Tells whether this is news.
    fn block(&mut self, id: ContainerId, reason: &'static str, message: String) -> bool {
        self.pods[id.pod].worker.has_failed = true;
        let blocked = Blocked { reason, message: Some(message.into()) };
        self.container_mut(id).blocked.replace(blocked.clone()) != Some(blocked)
    }
}

fn in_containerd_words(error: PullError, image: &Reference) -> String {
    let failed = format!("failed to pull and unpack image \"{image}\": failed to resolve reference \"{image}\"");
    match error {
        PullError::NotFound => format!("rpc error: code = NotFound desc = {failed}: {image}: not found"),
        PullError::Unauthorized => format!(
            "{failed}: pulling from host 10.77.0.1:5000 failed with status code [manifests {}]: 401 Unauthorized",
            image.tag
        ),
    }
}
