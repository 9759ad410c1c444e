//! What kubectl can say about the server itself.

use super::config::SERVER;
use super::prelude::*;
use super::text::table;
use crate::manifest::order::sort;

const VERSION: &str = "v1.34.3";

pub const VERBS: &[Verb] = &[
    Verb {
        name: "api-resources",
        usage: "",
        summary: "List the kinds of object; -o wide tells which are simulated",
        flags: "api-group= namespaced no-headers output,o= sort-by= verbs= cached !categories=",
        run: api_resources,
    },
    Verb { name: "api-versions", usage: "", summary: "List the API groups and versions", flags: "", run: api_versions },
    Verb {
        name: "auth can-i",
        usage: "VERB TYPE[/NAME]",
        summary: "Say whether you may do something, which here you always may",
        flags: "all-namespaces,A quiet,q subresource= !list",
        run: can_i,
    },
    Verb { name: "cluster-info", usage: "", summary: "Say where the cluster is", flags: "", run: cluster_info },
    Verb {
        name: "version",
        usage: "",
        summary: "Name the version that is simulated",
        flags: "client @output",
        run: version,
    },
];

fn api_resources(call: &mut Call) -> Outcome {
    const VERBS: &str = "create,delete,deletecollection,get,list,patch,update,watch";
    let args = call.args;
    let mut listed: Vec<&Kind> = kinds::ALL.iter().collect();
    listed.retain(|kind| {
        args.value("api-group").is_none_or(|group| group == kind.group)
            && !(if kind.namespaced { args.is_off("namespaced") } else { args.is_on("namespaced") })
            && args.list("verbs").iter().all(|verb| VERBS.split(',').any(|known| known == *verb))
    });
    match args.text("sort-by") {
        "" => {}
        "name" => sort(&mut listed, &|left, right| left.plural.cmp(right.plural)),
        "kind" => sort(&mut listed, &|left, right| left.kind.cmp(right.kind)),
        _ => return Err("--sort-by accepts only name or kind".into()),
    }
    let output = args.text("output");
    if !matches!(output, "" | "wide" | "name") {
        return Err(not_simulated(&format!("api-resources -o {output}")));
    }
    let wide = |cells: &str| if output == "wide" { format!("\t{cells}\n") } else { "\n".to_owned() };
    let mut text = String::new();
    if output != "name" && !args.is_on("no-headers") {
        text = format!("NAME\tSHORTNAMES\tAPIVERSION\tNAMESPACED\tKIND{}", wide("VERBS\tCATEGORIES\tSIMULATED"));
    }
    for kind in listed {
        let Kind { plural, namespaced, kind: name, in_all, simulated, .. } = kind;
        let more = wide(&format!("{VERBS}\t{}\t{simulated}", if *in_all { "all" } else { "" }));
        text += &match output {
            "name" => kind.resource() + "\n",
            _ => {
                format!("{plural}\t{}\t{}\t{namespaced}\t{name}{more}", kind.short_names.join(","), kind.api_version())
            }
        };
    }
    call.io.print(&table(&text, &mut Vec::new()));
    Ok(())
}

fn api_versions(call: &mut Call) -> Outcome {
    let mut versions: Vec<String> = kinds::ALL.iter().map(Kind::api_version).collect();
    sort(&mut versions, &|left, right| left.cmp(right));
    versions.dedup();
    call.io.println(&versions.join("\n"));
    Ok(())
}

fn can_i(call: &mut Call) -> Outcome {
    if call.args.words.len() != 2 {
        let why = "you must specify two arguments: verb resource or verb resource/resourceName.";
        return Err(format!("{why}\nSee 'kubectl auth can-i -h' for help and examples.").into());
    }
    if !call.args.is_on("quiet") {
        call.io.println("yes");
    }
    Ok(())
}

fn cluster_info(call: &mut Call) -> Outcome {
    call.io.println(&format!("Kubernetes control plane is running at {SERVER}\n\nIt is simulated by Rollout Lab."));
    Ok(())
}

fn version(call: &mut Call) -> Outcome {
    let has_server = !call.args.is_on("client");
    if !call.format.is_default() {
        let version = || object! {"major": "1", "minor": "34", "gitVersion": VERSION};
        return call.print(&object! {"clientVersion": version(), "serverVersion": has_server.then(version)});
    }
    call.io.println(&format!("Client Version: {VERSION}\nKustomize Version: v5.7.1"));
    if has_server {
        call.io.println(&format!("Server Version: {VERSION}"));
    }
    Ok(())
}
