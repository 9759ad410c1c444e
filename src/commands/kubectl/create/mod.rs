//! `kubectl create`, from a file or from flags.

mod batch;
mod data;
mod ingress;
mod policy;
mod rbac;
mod service;

pub use data::{Sources, config_map_of, hashed_name, secret_of};

use super::prelude::*;
use crate::api::apply::recorded;
use crate::manifest::json::omit_empty;

pub const VERBS: &[Verb] = &[
    Verb {
        name: "create",
        usage: "-f FILE",
        summary: "Create objects that do not exist yet",
        flags: "@files @create @write selector,l= record !edit !raw= !windows-line-endings",
        run: from_files,
    },
    Verb {
        name: "create deployment|deploy",
        usage: "NAME --image=IMAGE [-- COMMAND...]",
        summary: "Create a Deployment",
        flags: "image= port=# replicas,r=# @create @write",
        run: deployment,
    },
    Verb {
        name: "create job",
        usage: "NAME (--image=IMAGE | --from=cronjob/NAME) [-- COMMAND...]",
        summary: "Create a Job",
        flags: "image= from= @create @write",
        run: batch::job,
    },
    Verb {
        name: "create cronjob|cj",
        usage: "NAME --image=IMAGE --schedule=SCHEDULE [-- COMMAND...]",
        summary: "Create a CronJob",
        flags: "image= schedule= restart= @create @write",
        run: batch::cron_job,
    },
    Verb {
        name: "create quota|resourcequota",
        usage: "NAME [--hard=RESOURCE=AMOUNT,...] [--scopes=SCOPE,...]",
        summary: "Create a ResourceQuota",
        flags: "hard= scopes= @create @write",
        run: batch::quota,
    },
    Verb {
        name: "create namespace|ns",
        usage: "NAME",
        summary: "Create a Namespace",
        flags: "@create @write",
        run: |call| generate(call, kinds::NAMESPACE, object! {"spec": object! {}, "status": object! {}}, ""),
    },
    Verb {
        name: "create poddisruptionbudget|pdb",
        usage: "NAME --selector=SELECTOR --min-available=N | --max-unavailable=N",
        summary: "Create a PodDisruptionBudget",
        flags: "selector= min-available= max-unavailable= @create @write",
        run: policy::budget,
    },
    Verb {
        name: "create priorityclass|pc",
        usage: "NAME --value=VALUE",
        summary: "Create a PriorityClass",
        flags: "value=# global-default description= preemption-policy= @create @write",
        run: policy::priority_class,
    },
    Verb {
        name: "create serviceaccount|sa",
        usage: "NAME",
        summary: "Create a ServiceAccount",
        flags: "@create @write",
        run: |call| generate(call, kinds::SERVICE_ACCOUNT, object! {}, "serviceaccount:"),
    },
    Verb {
        name: "create ingress|ing",
        usage: "NAME --rule=HOST/PATH=SERVICE:PORT[,tls[=SECRET]]",
        summary: "Create an Ingress",
        flags: "rule= class= default-backend= annotation= @create @write",
        run: ingress::create,
    },
    Verb {
        name: "create role",
        usage: rbac::ROLE_USAGE,
        summary: "Create a Role",
        flags: "verb= resource= resource-name= @create @write",
        run: |call| rbac::role(call, kinds::ROLE),
    },
    Verb {
        name: "create clusterrole",
        usage: rbac::ROLE_USAGE,
        summary: "Create a ClusterRole",
        flags: "verb= resource= resource-name= @create @write !non-resource-url= !aggregation-rule=",
        run: |call| rbac::role(call, kinds::CLUSTER_ROLE),
    },
    Verb {
        name: "create rolebinding",
        usage: "NAME --role=ROLE | --clusterrole=ROLE [--user=USER] [--serviceaccount=NAMESPACE:NAME]",
        summary: "Create a RoleBinding",
        flags: "role= clusterrole= user= group= serviceaccount= @create @write",
        run: |call| rbac::binding(call, kinds::ROLE_BINDING),
    },
    Verb {
        name: "create clusterrolebinding",
        usage: "NAME --clusterrole=ROLE [--user=USER] [--serviceaccount=NAMESPACE:NAME]",
        summary: "Create a ClusterRoleBinding",
        flags: "clusterrole= user= group= serviceaccount= @create @write",
        run: |call| rbac::binding(call, kinds::CLUSTER_ROLE_BINDING),
    },
    Verb {
        name: "create configmap|cm",
        usage: "NAME [--from-literal=KEY=VALUE] [--from-file=[KEY=]FILE]",
        summary: "Create a ConfigMap",
        flags: "from-literal= from-file= from-env-file= @create @write append-hash",
        run: data::config_map,
    },
    Verb {
        name: "create secret generic",
        usage: "NAME [--from-literal=KEY=VALUE] [--from-file=[KEY=]FILE]",
        summary: "Create a Secret",
        flags: "from-literal= from-file= from-env-file= type= @create @write append-hash",
        run: data::generic_secret,
    },
    Verb {
        name: "create secret docker-registry",
        usage: "NAME --docker-username=USER --docker-password=PASSWORD",
        summary: "Create a Secret for pulling images",
        flags: "docker-server= docker-username= docker-password= docker-email= @create @write !from-file= append-hash",
        run: data::registry_secret,
    },
    Verb {
        name: "create service|svc clusterip",
        usage: service::USAGE,
        summary: "Create a ClusterIP Service",
        flags: "tcp= clusterip= @create @write",
        run: |call| service::create(call, "ClusterIP"),
    },
    Verb {
        name: "create service|svc nodeport",
        usage: service::USAGE,
        summary: "Create a NodePort Service",
        flags: "tcp= node-port=# @create @write",
        run: |call| service::create(call, "NodePort"),
    },
    Verb {
        name: "create service|svc loadbalancer",
        usage: service::USAGE,
        summary: "Create a LoadBalancer Service",
        flags: "tcp= @create @write",
        run: |call| service::create(call, "LoadBalancer"),
    },
    Verb {
        name: "create service|svc externalname",
        usage: "NAME --external-name=HOST",
        summary: "Create an ExternalName Service",
        flags: "tcp= external-name= @create @write",
        run: |call| service::create(call, "ExternalName"),
    },
];

fn from_files(call: &mut Call) -> Outcome {
    let objects = call.next_manifests()?;
    if objects.is_empty() && !call.has_failed() {
        return Err("no objects passed to create".into());
    }
    for Object { kind, mut document, source } in objects {
        call.record_cause(&mut document);
        document.unset("metadata.resourceVersion");
        match call.create(kind, with_saved_config(call, document)) {
            Ok(created) => call.report(kind, &created, "created")?,
            Err(error) => call.defer(Failure::in_source(error, "creating", &source)),
        }
    }
    Ok(())
}

pub fn with_saved_config(call: &Call, document: Value) -> Value {
    if call.args.is_on("save-config") { recorded(&document) } else { document }
}

fn name<'a>(call: &Call<'a>) -> Outcome<&'a str> {
    match call.args.words.as_slice() {
        [name] => Ok(name),
        words => Err(call.usage_error(&format!("exactly one NAME is required, got {}", words.len()))),
    }
}

/// Names and creates a document. `noun` follows "failed to create" in an error; with none, the error is the server's.
fn generate(call: &mut Call, kind: &'static Kind, mut document: Value, noun: &str) -> Outcome {
    document.put("apiVersion", kind.api_version().into());
    document.put("kind", kind.kind.into());
    let metadata = document.slot("metadata");
    metadata.put("name", name(call)?.into());
    metadata.put("namespace", call.args.value("namespace").filter(|_| kind.namespaced).into());
    if call.args.is_on("append-hash") {
        *document.slot("metadata.name") = hashed_name(&document, name(call)?).into();
    }
    match call.create(kind, with_saved_config(call, document)) {
        Ok(created) => call.report(kind, &created, "created"),
        Err(error) if noun.is_empty() => Err(error.into()),
        Err(error) => Err(format!("failed to create {noun} {}", error.message).into()),
    }
}

fn deployment(call: &mut Call) -> Outcome {
    call.args.required("image")?;
    let labels = object! {"app": name(call)?};
    let (images, command) = (call.args.list("image"), call.args.after_dash());
    if images.len() > 1 && !command.is_empty() {
        return Err("cannot specify multiple --image options and command".into());
    }
    let container = |image: &&str| {
        object! {"name": container_name(image), "image": *image, "command": omit_empty(command.into()), "resources": object! {}}
    };
    let mut containers: Vec<Value> = images.iter().map(container).collect();
    if let (Some(first), Some(port)) = (containers.first_mut(), call.args.int("port").filter(|port| *port >= 0)) {
        first.put("ports", vec![object! {"containerPort": port}].into());
    }
    let spec = object! {
        "replicas": call.args.int("replicas").unwrap_or(1),
        "selector": object! {"matchLabels": labels.clone()},
        "strategy": object! {},
        "template": object! {"metadata": object! {"labels": labels.clone()}, "spec": object! {"containers": containers}},
    };
    generate(
        call,
        kinds::DEPLOYMENT,
        object! {"metadata": object! {"labels": labels}, "spec": spec, "status": object! {}},
        "deployment:",
    )
}

/// `ghcr.io/acme/shop:1.2` gives `shop`.
fn container_name(image: &str) -> String {
    image.rsplit('/').next().and_then(|last| last.split([':', '@']).next()).unwrap_or_default().replace(['_', '.'], "-")
}
