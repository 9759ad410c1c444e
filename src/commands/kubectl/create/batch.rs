//! `kubectl create job`, `cronjob` and `quota`.

use super::{generate, name};
use crate::api::Quantity;
use crate::cluster::job_from_cron_job;
use crate::commands::kubectl::prelude::*;
use crate::manifest::json::omit_empty;

fn job_spec(call: &Call, restart_policy: &str) -> Outcome<Value> {
    let container = object! {
        "name": name(call)?, "image": call.args.text("image"), "command": omit_empty(call.args.after_dash().into()),
        "resources": object! {},
    };
    let pod = object! {"containers": vec![container], "restartPolicy": restart_policy};
    Ok(object! {"template": object! {"metadata": object! {}, "spec": pod}})
}

pub fn job(call: &mut Call) -> Outcome {
    name(call)?;
    let mut job = match (call.args.value("image"), call.args.value("from")) {
        (Some(_), None) => object! {"spec": job_spec(call, "Never")?},
        (None, Some(_)) if !call.args.after_dash().is_empty() => return Err("cannot specify --from and command".into()),
        (None, Some(source)) => {
            let requests = call.requests(&[source.to_owned()], false)?;
            let found = call.fetch(requests.first().ok_or("from must be an existing cronjob")?)?;
            match found.as_slice() {
                [one] if one.kind == kinds::CRON_JOB => {
                    job_from_cron_job(&one.document, ("cronjob.kubernetes.io/instantiate", "manual"))
                }
                [one] => return Err(format!("unknown object type *{}.{}", one.kind.version, one.kind.kind).into()),
                _ => return Err("from must be an existing cronjob".into()),
            }
        }
        _ => return Err("either --image or --from must be specified".into()),
    };
    job.put("status", object! {});
    generate(call, kinds::JOB, job, "job:")
}

pub fn cron_job(call: &mut Call) -> Outcome {
    if call.args.value("image").or(call.args.value("schedule")).is_none() {
        return Err("required flag(s) \"image\", \"schedule\" not set".into());
    }
    call.args.required("image").and(call.args.required("schedule"))?;
    let job = job_spec(call, call.args.value("restart").unwrap_or("OnFailure"))?;
    let template = object! {"metadata": object! {"name": name(call)?}, "spec": job};
    let spec = object! {"schedule": call.args.text("schedule"), "jobTemplate": template};
    generate(call, kinds::CRON_JOB, object! {"spec": spec, "status": object! {}}, "cronjob:")
}

pub fn quota(call: &mut Call) -> Outcome {
    let mut spec = object! {"scopes": omit_empty(call.args.list("scopes").into())};
    for pair in call.args.list("hard") {
        let parts = pair.split_once('=').filter(|parts| !parts.1.contains('='));
        let (resource, amount) = parts.ok_or(format!("Invalid argument syntax {pair}, expected <resource>=<value>"))?;
        spec.slot("hard").put(resource, Quantity::parse(amount)?.to_string().into());
    }
    generate(call, kinds::RESOURCE_QUOTA, object! {"spec": spec, "status": object! {}}, "quota:")
}
