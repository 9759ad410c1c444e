//! `kubectl autoscale`.

use super::create::with_saved_config;
use super::prelude::*;
use crate::api::Quantity;
use crate::manifest::json::omit_empty;

pub const VERBS: &[Verb] = &[Verb {
    name: "autoscale",
    usage: "TYPE NAME | TYPE/NAME --max=COUNT [--min=COUNT] [--cpu=80%]",
    summary: "Create a HorizontalPodAutoscaler for a workload",
    flags: "min=# max=# cpu= memory= cpu-percent=# name= save-config record @files @write",
    run,
}];

fn run(call: &mut Call) -> Outcome {
    let args = call.args;
    let percent = args.int("cpu-percent").map(|percent| format!("{percent}%"));
    if percent.is_some() {
        call.io.eprintln(
            "Flag --cpu-percent has been deprecated, Use --cpu with percentage or resource quantity format (e.g., '70%' \
             for utilization or '500m' for milliCPU).",
        );
    }
    args.required("max")?;
    let (least, most) = (args.int("min").filter(|least| *least > 0), args.int("max").unwrap_or_default());
    if most < 1 {
        return Err(format!("--max=MAXPODS is required and must be at least 1, max: {most}").into());
    } else if let Some(least) = least.filter(|least| *least > most) {
        return Err(format!("--max=MAXPODS must be larger or equal to --min=MINPODS, max: {most}, min: {least}").into());
    } else if percent.is_some() && args.value("cpu").is_some() {
        return Err("--cpu-percent and --cpu are mutually exclusive".into());
    }
    let mut metrics = Vec::new();
    for (resource, text, unit) in
        [("cpu", percent.as_deref().or(args.value("cpu")), "m"), ("memory", args.value("memory"), "Mi")]
    {
        let Some(text) = text else { continue };
        let target = target(text, unit).ok_or_else(|| format!("invalid resource {resource} value: {text}"))?;
        metrics.push(object! {"type": "Resource", "resource": object! {"name": resource, "target": target}});
    }
    for workload in call.find(&args.words)? {
        let kind = workload.kind;
        if workload.document.at("spec.replicas").is_null() {
            let resource = kind.versioned_resource();
            let cause = format!("could not find scale subresource for {resource} in discovery information");
            return Err(format!("cannot autoscale a {}: {cause}", kind.kind).into());
        }
        let reference = object! {"apiVersion": kind.api_version(), "kind": kind.kind, "name": workload.name()};
        let mut document = object! {
            "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
            "metadata": object! {"name": args.value("name").unwrap_or(workload.name())},
            "spec": object! {
                "scaleTargetRef": reference, "minReplicas": least, "maxReplicas": most,
                "metrics": omit_empty(metrics.clone().into()),
            },
            "status": object! {"desiredReplicas": 0},
        };
        document.slot("status.currentMetrics");
        // On any refusal kubectl tries the older API, which takes only a percentage of CPU, and reports how that went.
        let created =
            call.create(kinds::HORIZONTAL_POD_AUTOSCALER, with_saved_config(call, document)).map_err(|error| {
                let message =
                    "failed to create autoscaling/v2 HPA and the configuration is incompatible with autoscaling/v1";
                if percent.is_some() || args.value("cpu").is_some() {
                    error.into()
                } else {
                    Failure::from(format!("{message}: empty input"))
                }
            })?;
        call.report(kinds::HORIZONTAL_POD_AUTOSCALER, &created, "autoscaled")?;
    }
    Ok(())
}

/// A percentage, a quantity, or a bare number of `unit`.
fn target(text: &str, unit: &str) -> Option<Value> {
    if let Some(percent) = text.strip_suffix('%') {
        let percent = percent.parse::<i32>().ok().filter(|percent| *percent > 0)?;
        return Some(object! {"type": "Utilization", "averageUtilization": percent});
    }
    let unit = if text.ends_with(|last: char| last.is_ascii_digit()) { unit } else { "" };
    Some(object! {"type": "AverageValue", "averageValue": Quantity::parse(&[text, unit].concat()).ok()?.to_string()})
}
